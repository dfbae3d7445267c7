"""What a kernel's author is told, for a program whose arguments were really captured."""

import sqlite3
from contextlib import closing

import pytest

from harness import eustall, report
from modelled import modelled
from reports import flowed, text_report
from stack import FEED, SYCL, record, sycl

KERNELS = "by_one", "by_many", "wide", "runs"
WAITS_FOR_LOADS = """SELECT l.id FROM locations AS l JOIN waits AS w USING (kernel, offset)
    JOIN operations AS o ON (o.kernel, o.offset) = (w.kernel, cause_offset)
    WHERE class = 'global_load' AND NOT for_sources"""
IN_LOOPS = """SELECT id FROM locations JOIN loops USING (kernel)
    WHERE offset BETWEEN start_offset AND end_offset"""


def sampled(places, reason):
    """The recording, with simulated samples of one reason at these places alone."""
    eustall("analyze", "t.eustall", "-f", "--db", "t.db")
    with closing(sqlite3.connect("t.db")) as db, db:
        db.execute(f"DELETE FROM samples WHERE location NOT IN ({places})")
        db.execute(f"UPDATE samples SET sbid = 0, {reason} = 5000, samples = 5000")
    return "t.db"


def findings_of_loads():
    path = sampled(WAITS_FOR_LOADS, "sbid")
    found = {name: report(path, "--kernel", name)["findings"] for name in KERNELS}
    return {name: next(f for f in found[name] if f["class"] == "global_load") for name in found}


@pytest.mark.parametrize("gpu", ["pvc", "bmg"])
def test_advice_follows_from_the_launch(gpu):
    record(gpu, "v2", sycl(SYCL / "reports.cpp"), env={"AFTER": FEED})
    one, many, wide, runs = findings_of_loads().values()
    assert one["explanation"].endswith("is contiguous") and one["cure"] is None
    assert "a stride of 256 bytes" in many["explanation"] and "swap the indices" in many["cure"]
    assert many["explanation"].endswith("touches 32 cache lines where 2 would do")
    assert "the accesses beside it use the rest" in wide["explanation"] and wide["cure"] is None
    assert "irregular addresses, and touches 8 cache lines where 2" in runs["explanation"]
    assert "share cache lines" in runs["cure"]

    path = sampled(IN_LOOPS, "active")
    guard = "only 64 of a work-group's 216 work-items run"
    result = report(path, "--kernel", "corner")
    assert {f["kind"] for f in result["findings"]} - {"occupancy"} == {"lanes"}
    assert f"{guard} the loop at reports.cpp:15" in flowed(text_report(path))
    assert f"each time; {guard} it" in flowed(eustall("annotate", path).stdout)
    work, items = result["kernels"][0]["work"], 64 * 256
    assert work["flops"] == 2 * 500 * items
    assert work["loaded_bytes"] == work["stored_bytes"] == 4 * items


def test_without_arguments_a_stride_is_only_to_be_checked():
    record("bmg", "v2", sycl(SYCL / "reports.cpp"), options=["--no-arguments"], env={"AFTER": FEED})
    one, many, _, _ = findings_of_loads().values()
    for finding in one, many:
        assert "may well be 1" in finding["explanation"]
        assert finding["cure"].startswith("check the argument")


@pytest.mark.parametrize("gpu", ["pvc", "bmg"])
def test_the_author_of_a_sycl_program_is_told_what_matters(gpu):
    record(gpu, "v2", sycl(SYCL / "advice.cpp"), env={"AFTER": FEED})
    modelled("t.eustall", "/tmp/cases/hpc-" + gpu + ".db")
