"""Analysis that runs out of memory or disk leaves what was there before, and nothing else."""

import itertools
import json
import os
import sqlite3
from pathlib import Path

import pytest

import gpu_code
from faults import Fault
from harness import DATA, SANITIZERS, eustall, report
from tracefile import Trace, record

OUTPUTS = ["out.db", "out.json", "out.html"]
COMMAND = ["analyze", "t.eustall", "other.db", "-f", "--db", "out.db"]
COMMAND += ["-o", "out.json", "-o", "out.html"]


@pytest.fixture
def expected():
    elf = (DATA / "gpu-code/bmg/loaded.elf").read_bytes()
    trace = Trace()
    trace.load(trace.module(elf), [0x1000 * (n + 1) for n in range(len(gpu_code.sections(elf)))])
    trace.event("overflow", 0.1, 0.2)
    trace.reads((0.3, record(0x22A0, sbid=200) + record(0x90000, sync=9)))
    trace.save("t.eustall", end=1)
    other = Trace()
    other.reads((0.1, record(0x40, send=5)))
    eustall("analyze", other.save("other.eustall", end=1), "--db", "other.db")
    return report("t.eustall", "other.db")


def check_outcome(fault, expected):
    for path in OUTPUTS:
        Path(path).write_text("earlier")
    before = sorted(os.listdir())
    result = eustall(*COMMAND, env={**fault.env(), "TMPDIR": "."}, status=None)
    assert result.returncode in (0, 1), result.stderr
    assert result.returncode == 0 or result.stderr.startswith("eustall: ")
    assert sorted(os.listdir()) == before

    written = [path for path in OUTPUTS if Path(path).read_bytes() != b"earlier"]
    assert result.returncode == 1 or written == OUTPUTS
    if "out.db" in written:
        database = sqlite3.connect("out.db")
        assert database.execute("PRAGMA integrity_check").fetchone() == ("ok",)
        assert database.execute("SELECT samples FROM totals").fetchone() == (214,)
    if "out.json" in written:
        assert json.loads(Path("out.json").read_text()) == expected
    if "out.html" in written:
        assert Path("out.html").read_text().rstrip().endswith("</html>")
    return result


def test_any_write_may_fail(expected):
    for n in itertools.count(1):
        fault = Fault.write(n)
        result = check_outcome(fault, expected)
        if not fault.fired:
            break
        assert result.returncode == 1 and "Input/output error" in result.stderr, n
    assert n > 6


def test_the_disk_may_fill_at_any_point(expected):
    for size in itertools.count(0, 7001):
        fault = Fault.disk_full(size)
        result = check_outcome(fault, expected)
        if not fault.fired:
            break
        assert result.returncode == 1 and "No space left" in result.stderr, size
    assert size > 50000


@pytest.mark.parametrize("lasting", [False, True])
def test_any_allocation_may_fail(expected, lasting):
    counter = Fault.allocation(0)
    check_outcome(counter, expected)
    assert counter.seen > 1000
    # Most allocations are SQLite's. EUSTALL_EXHAUSTIVE=1 fails every one, which takes long.
    step = (
        1 if os.environ.get("EUSTALL_EXHAUSTIVE") else counter.seen // (60 if SANITIZERS else 400)
    )
    failures = 0
    for n in range(1, counter.seen, step):
        failures += check_outcome(Fault.allocation(n, lasting), expected).returncode
    assert failures > 30
