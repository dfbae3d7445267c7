"""The classes of the messages in compiled kernels and in shaders that Mesa printed."""

import re
from collections import Counter
from pathlib import Path

import gpu_code
import pytest
from gpu_code import FIXTURES
from harness import eustall, report
from tracefile import record

# What messages.cl asks for. A fence beside a barrier counts as part of it.
KERNELS = {
    "blocks": dict(global_load=2, prefetch=1, matrix=1, global_store=1),
    "private_array": dict(global_load=1, global_store=1, scratch=2),
    "shared": dict(local_store=1, barrier=3, local_load=1, atomic=1),
}
ALIGNMENTS = {"pvc": 64, "bmg": 256, "cri": 256}
START = 0x10000


def classes(addresses, *arguments):
    """For each kernel, how many of these instructions have each class, other than `other`."""
    Path("raw").write_bytes(b"".join(record(address, send=1) for address in addresses))
    eustall("import", "raw", "--layout", "xe2", "-f", "-o", "run.eustall")
    found = {}
    for row in report("run.eustall", *arguments, "--by", "class", "--top", "100")["classes"]:
        found.setdefault(row["kernel"], Counter())[row["class"]] += row["stalls"]
    return found


@pytest.mark.parametrize("gpu", ALIGNMENTS)
def test_each_message_of_a_kernel_has_the_class_of_its_source(gpu):
    folder = FIXTURES / "messages" / gpu
    elf = (folder / "module.zebin").read_bytes()
    addresses, start = [], START
    for name, section in gpu_code.sections(elf).items():
        addresses += [start + offset for offset in gpu_code.instruction_offsets(elf, name)]
        start += section.size + -section.size % ALIGNMENTS[gpu]
    found = classes(addresses, "--module", f"{folder}/module.zebin@{START:#x}", "--asm-dir", folder)
    # How many loads fetch the arguments is up to the compiler.
    assert found["shared"]["arguments"] > 0
    for counts in found.values():
        del counts["arguments"], counts["arithmetic"]
    assert found == KERNELS


# The words in which Mesa's two printers explain a descriptor. The first that fits counts.
EXPLANATIONS = {
    "scratch": r"\.d32\.a32\.ss\[| ss \)",
    "atomic": r"atomic_",
    "local_load": r"load\.slm|slm MsgDesc: \( load",
    "local_store": r"store\.slm|slm MsgDesc: \( store",
    "input": r"load\.urb|urb MsgDesc: \( load",
    "output": r"store\.urb|rt_write|urb MsgDesc: \( store|RT write",
    "sampler": r"using sampler|sampler MsgDesc",
    "ray_tracing": r"trace_ray|spawn|rt accel",
    "arguments": r"load, a32, d32, V\d+, transpose.* flat",
    # Mesa 26.2 has the same words for a block of push constants as for any other.
    "global_load": r"load(_cmask)?\.[ut]gm(?!\.d32x\d+t\.a64)|[ut]gm MsgDesc: \( load",
    "global_store": r"store(_cmask)?\.[ut]gm|[ut]gm MsgDesc: \( store",
}


@pytest.mark.parametrize(
    "name, among",
    [
        ("compute-25.0.7-bmg", {"scratch", "local_load", "local_store", "arguments"}),
        ("compute-26.2.6-bmg", {"scratch", "local_load", "local_store", "atomic"}),
        ("compute-26.2.6-ptl", {"scratch", "local_load", "local_store", "global_store"}),
        ("draw-26.2.6-bmg", {"output", "sampler"}),
        ("stages-25.0.7-bmg", {"input", "output", "sampler", "ray_tracing", "atomic"}),
        ("stages-26.2.6-bmg", {"input", "output", "sampler", "ray_tracing", "atomic"}),
    ],
)
def test_each_message_of_a_shader_is_what_mesa_says_it_is(name, among):
    dump = FIXTURES / "mesa" / f"{name}.txt"
    sends = re.findall(r"(?m)^(0x\w+):(.*send.*(?:\n.*MsgDesc.*)?)", dump.read_text())
    addresses = {}
    for address, text in sends:
        fitting = [name for name, words in EXPLANATIONS.items() if re.search(words, text)]
        if fitting:
            addresses.setdefault(fitting[0], []).append(int(address, 16))
    assert among <= set(addresses)
    for expected, some in addresses.items():
        assert sum(classes(some, "--mesa-dump", dump).values(), Counter()) == {expected: len(some)}
