"""Traces of compiled kernels with simulated counts, and the data of a page about them."""

import json
import random
import re
from pathlib import Path

import gpu_code
from gpu_code import FIXTURES
from harness import eustall
from tracefile import Trace, record

PARTICLES = FIXTURES / "particles"
KERNEL_SPACING = 0x10000


def kernel_starts(elf):
    starts, address = {}, KERNEL_SPACING
    for name, section in gpu_code.sections(elf).items():
        starts[name] = address
        address += KERNEL_SPACING * (1 + section.size // KERNEL_SPACING)
    return starts


def places(elf):
    """Each instruction, as its kernel's symbol and its offset."""
    kernels = gpu_code.sections(elf)
    return [(name, at) for name in kernels for at in gpu_code.instruction_offsets(elf, name)]


def noise(elf, seed, share=1):
    """Random counts for this share of the instructions. Some have none of a reason."""
    chance = random.Random(seed)
    reasons = "active", "sbid", "dist_acc", "send", "sync"
    return {
        place: {r: chance.randrange(1, 256) for r in chance.sample(reasons, chance.randint(2, 5))}
        for place in places(elf)
        if chance.random() < share
    }


def trace_of(elf, counts, layout="pvc", repeats=1, path="run.eustall"):
    """`counts` has the reasons of one record for each place. A place without a kernel is bare."""
    starts = kernel_starts(elf)
    trace = Trace(layout=layout)
    trace.load(trace.module(elf), list(starts.values()))
    records = [record(starts.get(k, 0) + at, layout, **some) for (k, at), some in counts.items()]
    trace.reads((0.1, b"".join(records) * repeats))
    return trace.save(path, end=1)


def particles(*waits, repeats=40):
    """Inputs for the demo's program. A wait is drift or pull, an offset, and its reasons."""
    elf = gpu_code.fixture("particles")
    symbols = {
        function: re.match(r"//.kernel (\S+)", (PARTICLES / f"{function}.asm").read_text())[1]
        for function in ("drift", "pull")
    }
    counts = {(symbols[function], offset): reasons for function, offset, reasons in waits}
    return [trace_of(elf, counts, repeats=repeats), "--asm-dir", PARTICLES]


def page_data(*arguments):
    """What the page's script reads, with each table as a list of dictionaries."""

    def expand(item):
        is_table = {"columns", "rows"} <= set(item)
        return [dict(zip(item["columns"], row)) for row in item["rows"]] if is_table else item

    eustall("analyze", *arguments, "-o", "data.html")
    html = Path("data.html").read_text()
    data = re.search(r'(?s)<script id="data"[^>]*>(.*?)</script>', html)[1]
    return json.loads(data, object_hook=expand)
