"""The bound on the threads that a launch can have on the GPU at once."""

import sqlite3
from contextlib import closing

import pytest

from harness import eustall
from launched import k, launched, module
from programs import record
from reports import valid_report
from tracefile import launches

KIB = 1024
XE_CORES = 2


def run(path="t.eustall", items=32, local_bytes=0, core_kib=0, elf=None, **options):
    sites = [k(1, groups=9999, size=(items, 1, 1), local_bytes=local_bytes)]
    trace = launched(
        sites, [launches(1, 5, 0.5)], elf, local_memory_bytes=core_kib * KIB, **options
    )
    return trace.save(path, end=10)


def bound(*inputs):
    """The groups on one Xe-core, and what limits them."""
    [shape] = valid_report(*inputs)["kernels"][0]["geometries"]
    threads = shape["group_size"][0] // 32
    return shape["resident_threads"] / XE_CORES / threads, shape["limited_by"]


@pytest.mark.parametrize(
    "layout,core_kib,local_bytes,groups",
    [
        ("pvc", 128, 9 * KIB, 8),
        ("pvc", 128, 33 * KIB, 2),
        ("pvc", 128, 32 * KIB, 4),
        ("pvc", 128, 16 * KIB + 1, 5),
        ("pvc", 128, 128 * KIB, 1),
        ("xe2", 160, 33 * KIB, 3),
        ("xe2", 128, 33 * KIB, 2),
        ("xe3p", 384, 9 * KIB, 42),
        ("xe3p", 384, 129 * KIB, 2),
        # Without the firmware's figure, only the largest Xe-core gives a bound.
        ("pvc", 0, 9 * KIB, 8),
        ("pvc", 0, 33 * KIB, 2),
        ("xe2", 0, 33 * KIB, 4),
        ("xe3p", 0, 33 * KIB, 8),
    ],
)
def test_local_memory_comes_in_fixed_sizes(layout, core_kib, local_bytes, groups):
    trace = run(layout=layout, core_kib=core_kib, local_bytes=local_bytes)
    eustall("analyze", trace, "--db", "t.db")
    assert bound(trace) == bound("t.db") == (groups, "local_memory")


@pytest.mark.parametrize(
    "barriers,items,local_bytes,expected",
    [
        (None, 32, 0, (64, None)),
        (1, 32, 0, (32, "barriers")),
        (1, 64, 0, (32, None)),
        (5, 64, 0, (6, "barriers")),
        (1, 32, 2 * KIB, (32, "barriers")),
        (1, 32, 8 * KIB, (16, "local_memory")),
        (99, 32, 0, (1, "barriers")),
    ],
)
def test_an_xe_core_has_32_barriers(barriers, items, local_bytes, expected):
    elf = module(barrier_count=barriers) if barriers else module()
    trace = run(items=items, local_bytes=local_bytes, elf=elf)
    assert bound(trace) == expected
    assert valid_report(trace)["kernels"][0]["barrier_count"] == barriers


def test_a_tiny_launch_fills_less_than_a_hundredth_but_not_nothing():
    sites = [k(1, size=(16, 1, 1))]
    eustall("analyze", launched(sites, [launches(1, 5, 0.5)]).save("t", end=10), "--db", "t.db")
    with closing(sqlite3.connect("t.db")) as db, db:
        db.execute("UPDATE streams SET xe_cores = 56, eus = 448")
    text = " ".join(eustall("analyze", "t.db").stdout.split())
    assert "it can fill less than 1% of the GPU" in text


def test_a_finding_names_the_barriers():
    text = " ".join(eustall("analyze", run(elf=module(barrier_count=1))).stdout.split())
    assert "at most 50% of the GPU, because its groups use up an Xe-core's barriers" in text
    assert "let one larger work-group do the work of several" in text


@pytest.mark.parametrize("small,large", ["ab", "ba"])
def test_gpus_with_different_memory_have_the_bound_of_the_larger(small, large):
    run(small, layout="xe2", core_kib=128, local_bytes=33 * KIB)
    run(large, layout="xe2", core_kib=160, local_bytes=33 * KIB)
    assert bound("a", "b") == (3, "local_memory")


@pytest.mark.parametrize("old,new", ["ab", "ba"])
def test_a_newer_trace_adds_the_barriers_that_an_older_one_left_out(old, new):
    run(old, version=2)
    run(new, elf=module(barrier_count=1))
    for name in "ab":
        eustall("analyze", name, "--db", f"{name}.db")
    assert bound("a", "b") == bound("a.db", "b.db") == bound("a", "b.db") == (32, "barriers")


@pytest.mark.parametrize("preset", ["pvc", "b580"])
def test_the_recorder_keeps_the_firmwares_figure(preset):
    record("true", gpus={"preset": preset, "local_memory_kib": 96})
    eustall("analyze", "t.eustall", "--db", "t.db", status=None)
    with closing(sqlite3.connect("t.db")) as db:
        assert set(db.execute("SELECT core_local_memory_bytes FROM streams")) == {(96 * KIB,)}
