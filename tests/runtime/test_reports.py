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
    assert "is contiguous" in one["explanation"]
    assert "a stride of 256 bytes" in many["explanation"] and many["cure"] is None
    assert many["explanation"].endswith("touches 32 cache lines where 2 would do")
    assert "the accesses beside it use the rest" in wide["explanation"]
    # This launch fills only the smaller GPU, and so can use up only its bandwidth.
    assert wide["cure_id"] == {"bmg": "move_fewer_bytes", "pvc": None}[gpu]
    assert "irregular addresses, and touches 8 cache lines where 2" in runs["explanation"]

    path = sampled(IN_LOOPS, "active")
    guard = "only 64 of a work-group's 216 work-items run"
    result = report(path, "--kernel", "corner")
    assert {f["kind"] for f in result["findings"]} - {"occupancy"} == {"lanes"}
    assert f"{guard} the loop at reports.cpp:15" in flowed(text_report(path))
    assert f"each time; {guard} it" in flowed(eustall("annotate", path).stdout)
    work, items = result["kernels"][0]["work"], 64 * 256
    assert work["flops"] == 2 * 500 * items
    assert work["loaded_bytes"] == work["stored_bytes"] == 4 * items


def test_without_arguments_a_stride_gets_no_cure():
    record("bmg", "v2", sycl(SYCL / "reports.cpp"), options=["--no-arguments"], env={"AFTER": FEED})
    one, many, _, _ = findings_of_loads().values()
    for finding in one, many:
        assert "may well be 1" in finding["explanation"] and finding["cure"] is None


@pytest.mark.parametrize("gpu", ["pvc", "bmg"])
def test_the_author_of_a_sycl_program_is_told_what_matters(gpu):
    record(gpu, "v2", sycl(SYCL / "advice.cpp", "-g -gdwarf-5"), env={"AFTER": FEED})
    database = modelled("t.eustall", "m.db")

    def about(kernel):
        findings = report(database, "--kernel", f"main::{kernel}")["findings"]
        return [f for f in findings if f["statement"].startswith(f"main::{kernel}:")]

    def first(kernel):
        return about(kernel)[0]

    # A vector would leave too few threads, the hash is no sum, and the window reuses its loads.
    assert "wider_access" not in [finding["cure_id"] for finding in about("column_scan")]
    assert [first(kernel)["cure"] for kernel in ("hash_rows", "window")] == [None, None]

    assert first("blur")["evidence"].endswith("in flight together: 7 contiguous, 1 uniform")
    assert first("blur")["explanation"].startswith("the load at advice.cpp:21 is contiguous")
    assert (first("weighted_lookup")["line"], first("weighted_lookup")["cure"]) == (30, None)
    assert "well tuned" in first("moments")["statement"]
    assert ("only at SIMD16" in first("moments")["explanation"]) == (gpu == "pvc")
    for kernel, cure, words in [
        ("sum_into_memory", "sum_in_variable", "is stored to the same addresses on every turn"),
        ("ordered_sum", "relaxed_order", "memory fences at advice.cpp:77"),
        ("leader_only", "share_the_loop", "only 1 of a work-group's 64 work-items runs"),
        ("flat", "choose_group_size", "an nd_range with a local size that is a multiple of 32"),
        ("cube", "choose_group_size", "the work-groups that the runtime chose"),
        ("remainder_64bit", "avoid_division", "a 64-bit division or remainder is 1"),
        ("accidental_double", "single_precision", "on single-precision data"),
    ]:
        finding = first(kernel)
        assert finding["cure_id"] == cure and words in " ".join(map(str, finding.values())), kernel

    # Only there does the compiler choose 256 registers by itself.
    if gpu == "pvc":
        waits = report(sampled(WAITS_FOR_LOADS, "sbid"), "--kernel", "moments")["findings"]
        [registers] = [finding for finding in waits if finding["kind"] == "registers"]
        assert "grf_size<128>) could hold it only at SIMD16" in registers["explanation"]
        assert registers["cure"] is None
