"""Synthetic traces of programs like PyTorch, which launch many kernels from many stacks."""

import functools
import random
import struct
from array import array

import gpu_code
import tracefile
from tracefile import ALL_STREAMS, BLOCK, FRAME, LAUNCHES, LOADS, NAMES, OBSERVED, SITES, Trace
from tracefile import definition, launches, ns, record, site, stack
from wide import KERNEL_SPACING, encoded, sbid

GPU = "0000:00:00.0"
INSTRUCTIONS = 25
DEPTH = 16
SECONDS = 1
# The recorder writes so many launches and ranges singly, and then sums them.
SINGLE_LAUNCHES = 65_536
CHUNK_BYTES = 1_000_000
PLACEHOLDER = 0x8000_FF00_0000

# Stack n calls left() or right() for each bit of n. These are the numbers of the frames.
HOOK, LAUNCH, LEFT, RIGHT, MAIN, LIBC, FIRST_RANGE = range(1, 8)
NATIVE_FRAMES = {
    HOOK: ("/usr/lib/libeustall-hook.so", "on_launch\t\t0"),
    LAUNCH: ("/home/user/app", "launch\t/home/user/project/src/app.c\t20"),
    LEFT: ("/home/user/app", "left\t/home/user/project/src/app.c\t23"),
    RIGHT: ("/home/user/app", "right\t/home/user/project/src/app.c\t24"),
    MAIN: ("/home/user/app", "main\t/home/user/project/src/main.c\t14"),
    LIBC: ("/usr/lib/libc.so.6", "__libc_start_main\t../csu/libc-start.c\t360"),
}


@functools.cache
def unplaced(kernel):
    return gpu_code.generated(INSTRUCTIONS, f"kernel_{kernel}", PLACEHOLDER)


def load_kernels(trace, count, base):
    entries = []
    for kernel in range(count):
        address = base + KERNEL_SPACING * kernel
        places = (struct.pack("<Q", place) for place in (PLACEHOLDER, address))
        module = trace.module(unplaced(kernel).replace(*places))
        entries.append(trace.load_entry(module, [address], pci_address=GPU, key=module))
    put(trace, LOADS, entries)


@functools.cache
def frames_of(number, ranges):
    calls = [RIGHT - (number >> bit & 1) for bit in range(DEPTH)]
    return [FIRST_RANGE + number % ranges, HOOK, LAUNCH, *calls, MAIN, LIBC]


def put(trace, kind, entries):
    step = CHUNK_BYTES // max(map(len, entries))
    for first in range(0, len(entries), step):
        trace.chunk(kind, b"".join(entries[first : first + step]))


def define_sites(trace, order, kernels, ranges, shapes, rank):
    """Site n + 1 has the n-th stack of `order`, and the sites of the ranges follow those."""
    entries = [definition(OBSERVED)]
    for number, (file, names) in NATIVE_FRAMES.items():
        text = f"n{file}\t{0x100 * number:x}"
        entries.append(definition(FRAME, number, text))
        entries.append(definition(NAMES, 0, text, tracefile.string(names + "\n")))
    for number, chosen in enumerate(order, 1):
        kernel, groups = chosen % kernels, 64 + chosen % shapes
        entries.append(stack(number, frames_of(chosen, ranges)))
        entries.append(site(number, f"kernel_{kernel}", kernel + 1, number, groups, str(rank), GPU))
    for chosen in range(ranges):
        number = len(order) + 1 + chosen
        entries.append(definition(FRAME, FIRST_RANGE + chosen, f"raten::op{chosen}"))
        entries.append(stack(number, [FIRST_RANGE + chosen]))
        entries.append(site(number, "", stack=number))
    put(trace, SITES, entries)


@functools.cache
def single_launches(stacks, ranges, count):
    """As five 64-bit words each. Every launch is followed by the range around it."""
    entries = []
    for number in range(count):
        start = SECONDS * number / count / 2
        entries.append(launches(1 + number % stacks, 1, start))
        entries.append(launches(stacks + 1 + number % ranges, 0, start, start + 2e-6))
    return array("Q", b"".join(entries))


def add_launches(trace, rng, stacks, ranges, singles):
    words = single_launches(stacks, ranges, singles)[:]
    jitter = rng.randbytes(len(words) // 5)
    memoryview(words).cast("B")[8::40] = jitter
    data = words.tobytes()
    for first in range(0, len(data), CHUNK_BYTES):
        trace.chunk(LAUNCHES, data[first : first + CHUNK_BYTES])
    sums = [1 + byte % 26 for byte in rng.randbytes(stacks)]
    put(
        trace,
        LAUNCHES,
        [launches(n, count, SECONDS / 2, SECONDS) for n, count in enumerate(sums, 1)],
    )


def add_samples(trace, rng, kernels, base):
    """One record for each instruction, in random order and with some noise in its count."""
    places = places_of(kernels)
    noise = rng.randbytes(len(places))
    first = int.from_bytes(record(base, "pvc", active=1), "little")
    one = int.from_bytes(record(0, "pvc", sbid=1), "little")
    records = [
        (first + offset + one * (count + extra % 4)).to_bytes(64, "little")
        for (offset, count), extra in zip(places, noise)
    ]
    for count, head, body in encoded(records):
        read = struct.pack("<qqIHH", ns(SECONDS - 0.035), ns(0.03), count, 0, 0)
        trace.chunk(BLOCK, head + read + body, SECONDS - 0.035, SECONDS - 0.005)


@functools.cache
def places_of(kernels):
    """For each instruction, its offset in a record's units and its count of sbid."""
    places = [
        ((KERNEL_SPACING * kernel + 16 * instruction) // 8, sbid(kernel, instruction))
        for kernel in range(kernels)
        for instruction in range(INSTRUCTIONS)
    ]
    random.Random(0).shuffle(places)
    return places


def rank_trace(path, rank=0, kernels=500, stacks=5000, ranges=500, shapes=1):
    """One rank of a job, in trace version 2.

    All ranks have the same kernels and stacks. Each loads its code at other addresses, meets and
    numbers its stacks in another order, and has other times and counts. A stack launches one
    kernel in one of `shapes` geometries, within one of the ranges.
    """
    rng = random.Random(rank)
    trace = Trace(layout="pvc", host=f"node{rank}", version=2)
    base = 0x8000_C000_0000 + 0x10000 * (rank % 4096)
    load_kernels(trace, kernels, base)
    define_sites(trace, rng.sample(range(stacks), stacks), kernels, ranges, shapes, rank)
    add_launches(trace, rng, stacks, ranges, min(SINGLE_LAUNCHES // 2, 7 * stacks))
    add_samples(trace, rng, kernels, base)
    trace.event("exit", SECONDS, stream=ALL_STREAMS)
    return trace.save(path, end=SECONDS)
