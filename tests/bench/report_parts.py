"""The parts whose cost follows the kernels, launches and traces that a report covers."""

import multiprocessing
import os
import sys
import tempfile
from pathlib import Path

import gpu_code
from harness import EUSTALL, report
from ranks import rank_trace
from timing import BASELINE, against_baseline, baseline, best, compare, growth, in_turns
from timing import measure, show
from tracefile import Trace, record
from wide import address, sbid, wide_trace

RANKS = 1000
# Runs of one program differ by about so much, in time and in memory.
NOISE = 1.1
COUNT_ROWS = "import sqlite3, sys; sqlite3.connect(sys.argv[1]).execute(sys.argv[2]).fetchall()"


def long_kernel_trace(path):
    trace = Trace(layout="pvc", version=2)
    trace.load(trace.module(gpu_code.generated(100_000)), [0x100000])
    trace.reads((1, b"".join(record(0x100000 + 16 * n, "pvc", sbid=9) for n in range(100_000))))
    return trace.save(path, end=2)


def symbols():
    print("analyze with names, lines, disassembly and causes")
    elf = gpu_code.fixture("pvc")
    sections = gpu_code.sections(elf).values()
    hits = b"".join(record(s.address + 0x100, "pvc", sbid=9) for s in sections)
    trace = Trace(layout="pvc")
    for number in range(1, 2001):
        module = trace.module(gpu_code.rebuilt(elf, number))
        trace.load(module, [s.address for s in sections], number, until=number + 0.5)
        trace.reads((number + 0.25, hits))
    cost = best(EUSTALL, "analyze", trace.save("t.eustall", end=2002), repeats=2)
    assert len(report("t.eustall")["kernels"]) == 2000 * len(sections)
    show("2,000 modules at one address", cost)

    cost = best(EUSTALL, "analyze", long_kernel_trace("t.eustall"), repeats=2)
    show("100,000 sampled instructions", cost)


def cluster():
    print("analyze of many traces: 2 streams each, the same code at other addresses")
    elf = gpu_code.fixture("pvc")
    sections = gpu_code.sections(elf).values()
    for number in range(1000):
        bases = [0x10000 * (number + 1) + 0x1000 * n for n in range(len(sections))]
        hits = b"".join(record(b + 16 * n, "pvc", sbid=9) for b in bases for n in range(48))
        trace = Trace(streams=2, layout="pvc", host=f"node{number}")
        trace.load(trace.module(elf), bases)
        for stream in range(2):
            trace.reads(*[(0.05 * n, hits) for n in range(1, 20)], stream=stream)
        trace.save(f"n{number}.eustall", end=1)
    sizes = (100, 1000)
    inputs = [[f"n{number}.eustall" for number in range(size)] for size in sizes]
    growth("traces", sizes, in_turns(*[[EUSTALL, "analyze", *paths] for paths in inputs]))


def wide():
    print(f"20,000 kernels with 2 million addresses, against {BASELINE}")
    trace = wide_trace("t.eustall", 20_000, 100)
    commands = {
        "text": ["analyze", trace],
        "html": ["analyze", trace, "--format=html"],
        "diff": ["diff", trace, trace],
    }
    for label, arguments in commands.items():
        against_baseline(label, *arguments, repeats=2)

    print("the same on 12 tiles for 10 hours, in 72 million records")
    wide_trace(trace, 20_000, 100, tiles=12, seconds=36_000, passes=3, at_once=True)
    for label, arguments in commands.items():
        show(label, measure(EUSTALL, *arguments))


def outputs():
    print(f"20,000 kernels of 25 sampled instructions, against {BASELINE}")
    trace = wide_trace("t.eustall", 20_000, 25)
    for name in "json", "csv", "folded", "pprof":
        against_baseline(name, "analyze", trace, "--format", name)
    for name in "line", "loop", "class":
        against_baseline(f"--by {name}", "analyze", trace, "--by", name)


def builds(path, numbers):
    """As an autotuner leaves them: many builds under one name."""
    trace = Trace(layout="pvc", version=2)
    elf = gpu_code.generated(25, "triton_gemm")
    for kernel, number in enumerate(numbers):
        trace.load(trace.module(gpu_code.rebuilt(elf, number)), [address(kernel, 0)])
    places = [(kernel, step) for kernel in range(len(numbers)) for step in (0, 4, 10)]
    trace.reads((1, b"".join(record(address(*p), "pvc", sbid=sbid(*p), active=1) for p in places)))
    return trace.save(path, end=100)


def diff():
    print(f"diff, against {BASELINE}")
    trace = wide_trace("t.eustall", 20_000, 25)
    against_baseline("20,000 kernels, as JSON", "diff", trace, trace, "--format=json")
    runs = builds("a.eustall", range(1, 10_001)), builds("b.eustall", range(10_001, 20_001))
    against_baseline("10,000 rebuilt kernels, as text", "diff", *runs)


def write_rank(rank):
    """In a folder of its own, since writing a trace leaves a scratch file."""
    home = Path.cwd()
    with tempfile.TemporaryDirectory(dir=home) as scratch:
        os.chdir(scratch)
        path = rank_trace(home / f"{rank}.eustall", rank)
        os.chdir(home)
    return path.name


def ranks():
    print(f"{RANKS:,} traces of 500 kernels and 5,000 stacks each, against {BASELINE}")
    with multiprocessing.Pool() as pool:
        traces = pool.map(write_rank, range(RANKS))
    os.sync()
    old, new = against_baseline("text", "analyze", *traces)
    print(f"  {1000 * new.wall_s / RANKS:.1f} ms a trace, against {1000 * old.wall_s / RANKS:.1f}")


def compare_growth(costs):
    """From the baseline's cost and ours, for an input and for one of ten times its size."""
    old, new = (large.wall_s / small.wall_s for small, large in zip(*costs))
    print(f"  ten times the input takes {new:.1f} times as long, against {old:.1f}")


def launches():
    print(f"HTML of one kernel with many launch shapes, against {BASELINE}")
    costs = []
    for count in 1000, 10_000:
        trace = rank_trace("t.eustall", kernels=1, stacks=count, ranges=1, shapes=count)
        costs.append(against_baseline(f"{count:,} shapes", "analyze", trace, "--format=html"))
    compare_growth(costs)

    print(f"the view stack_totals in plain SQLite, against a database from {BASELINE}")
    costs = []
    for count in 5000, 50_000:
        trace = rank_trace("t.eustall", kernels=count // 10, stacks=count, ranges=count // 10)
        queries = []
        for program, database in (baseline(), "old.db"), (EUSTALL, "new.db"):
            measure(program, "analyze", trace, "-f", "--db", database)
            query = "SELECT count(*) FROM stack_totals"
            queries.append([sys.executable, "-S", "-c", COUNT_ROWS, database, query])
        costs.append(compare(f"{count:,} stacks", *queries))
    compare_growth(costs)


def check_kept(label, *arguments, **options):
    old, new = against_baseline(label, *arguments, **options)
    if new.wall_s > NOISE * old.wall_s:
        print("    ^ slower")
    if new.memory_mib > NOISE * old.memory_mib:
        print("    ^ larger")


def small_trace(path):
    """The compiled kernels of one module, with samples on every instruction."""
    elf = gpu_code.fixture("pvc")
    sections = gpu_code.sections(elf).values()
    trace = Trace(layout="pvc", version=2)
    trace.load(trace.module(elf), [section.address for section in sections])
    hits = b"".join(
        record(section.address + offset, "pvc", sbid=1 + offset % 61, active=1)
        for section in sections
        for offset in gpu_code.instruction_offsets(elf, section.name)
    )
    trace.reads(*[(0.05 * number, hits) for number in range(1, 20)])
    return trace.save(path, end=1)


def kept():
    """What no other part compares. None of it may be slower or larger than the baseline."""
    for title, trace, repeats in (
        ("one module", small_trace("small.eustall"), 10),
        ("one kernel of 100,000 instructions", long_kernel_trace("long.eustall"), 1),
        ("500 kernels and 5,000 stacks", rank_trace("rank.eustall"), 1),
        ("20,000 kernels", wide_trace("wide.eustall", 20_000, 25), 1),
    ):
        print(f"{title}, against {BASELINE}")
        for name in "text", "html", "trace-event":
            check_kept(name, "analyze", trace, "--format", name, repeats=repeats)
        check_kept("annotate", "annotate", trace, repeats=repeats)
        for label, arguments in ("--db", [trace, "-f", "--db"]), ("a database as input", []):
            old, new = (["analyze", *arguments, name] for name in ("old.db", "new.db"))
            check_kept(label, *new, old_arguments=old, repeats=repeats)
