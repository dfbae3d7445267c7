"""Synthetic traces of thousands of kernels, as PyTorch and Triton load them."""

import struct
from pathlib import Path

import gpu_code
from harness import eustall
from tracefile import ALL_STREAMS, BLOCK, Trace, chunks, ns, record

KERNEL_SPACING = 0x1000


def address(kernel, instruction):
    return 0x100000 + KERNEL_SPACING * kernel + 16 * instruction


def sbid(kernel, instruction):
    """The count of one record. Each kernel waits most at its first wait, and early kernels more."""
    is_first_wait = 16 * instruction == gpu_code.LOOP_WAIT
    return 1 + (kernel + instruction) % 7 + is_first_wait * (240 // (1 + kernel))


def load_kernels(trace, count, instructions=7):
    for kernel in range(count):
        elf = gpu_code.generated(instructions, f"kernel_{kernel}")
        trace.load(trace.module(elf), [address(kernel, 0)])


def encoded(records):
    """Blocks in the recorder's own encoding: their count of records, head and body."""
    Path("raw").write_bytes(b"".join(records))
    data = eustall("import", "raw", "--layout=pvc", "-o", "-", text=False).stdout
    for chunk in chunks(data):
        if chunk.type == BLOCK:
            codec, reads, count, *rest = struct.unpack_from("<6I", chunk.content)
            yield count, struct.pack("<6I", codec, 1, count, *rest), chunk.content[
                24 + 24 * reads :
            ]


def wide_trace(
    path, kernels, instructions, tiles=1, seconds=100, passes=1, at_once=False, version=2
):
    """In each pass, each tile has one record for every instruction of every kernel.

    The kernels run one after another, or with `at_once` all of them all the time.
    """
    trace = Trace(streams=tiles, layout="pvc", version=version)
    load_kernels(trace, kernels, instructions)
    places = [(k, i) for k in range(kernels) for i in range(instructions)]
    if at_once:
        places.sort(key=lambda place: place[1])
    records = [record(address(*place), "pvc", sbid=sbid(*place), active=1) for place in places]
    step = len(records) // 100 + 1
    blocks = [b for n in range(0, len(records), step) for b in encoded(records[n : n + step])]
    for number, (count, head, body) in enumerate(blocks * passes):
        time = seconds * (number + 1) / (len(blocks) * passes + 1)
        read = struct.pack("<qqIHH", ns(time - 0.005), ns(0.005), count, 0, 0)
        for stream in range(tiles):
            trace.chunk(BLOCK, head + read + body, time - 0.005, time, stream)
    trace.event("exit", seconds, stream=ALL_STREAMS)
    return trace.save(path, end=seconds)
