"""The arguments of launches on today's runtime, and what stays out of the trace."""

import sqlite3
import struct
import subprocess
from contextlib import closing
from pathlib import Path

import pytest

from gpu_code import FIXTURES
from harness import eustall, report
from stack import FEED, SYCL, arguments_module, host_program, launcher, record, sycl
from tracefile import Pointer, picks

MARKER = struct.pack("<f", 12345.678)


def picks_of(name):
    return [pick for pick in picks(Path("t.eustall").read_bytes()) if name in pick.symbol]


def held():
    return subprocess.check_output(["zstd", "-dc", "t.eustall"])


def values(pick):
    """In the order of the payload: each pointer, and each number of 4 bytes."""
    return [
        value if isinstance(value, Pointer) else int.from_bytes(value, "little", signed=True)
        for _, value in sorted(pick.arguments.items())
    ]


@pytest.mark.parametrize(
    "way", ["with-arguments", "appended-lists", "graph", "experimental-graph", "mutable"]
)
def test_every_entry_point_of_level_zero(way):
    record("bmg", "v2", launcher(), FIXTURES / "bmg/module.zebin", way, env={"AFTER": FEED})
    first, second = ([Pointer(0), Pointer(0), Pointer(20), n] for n in (100, 101))
    found = [pick.arguments and values(pick)[-4:] for pick in picks_of("gemm_naive")]
    assert found == ([first] * 3 + [None] * 3 if way == "mutable" else [first, second] * 3)
    assert [pick.arguments for pick in picks_of("gemm_tiled")] == [None] * (way == "mutable")


def record_opencl(gpu):
    """Returns the address of the shared memory that the kernels were given."""
    command = [host_program("cl_arguments"), arguments_module(gpu)]
    return int(record(gpu, "opencl", *command, env={"AFTER": FEED}).stdout, 16)


def test_pointers_and_values_that_are_only_computed_with_stay_out():
    shared = record_opencl("bmg")
    assert picks_of("eight") and picks_of("by_value")
    assert struct.pack("<Q", shared)[1:6] not in held()
    assert MARKER not in held()
    [in_pieces] = picks_of("in_pieces")
    assert set(values(in_pieces)) - {0} == {Pointer(0), 5_000_000, 100_000, Pointer(40)}


@pytest.mark.parametrize("gpu", ["bmg", "pvc", "cri"])
def test_every_way_of_opencl(gpu):
    record_opencl(gpu)
    original, clone = map(values, picks_of("eight"))
    rest = [Pointer(12), Pointer(16), 500, 3, -2, -1]
    assert original[-8:] == [Pointer(0), Pointer(8), *rest]
    assert clone[-9:] == [Pointer(0), 0, 0, *rest]

    [by_value] = picks_of("by_value")
    expected = {Pointer(0), Pointer(8), 5, 4096, 16384, Pointer(24)}
    assert set(values(by_value)) - {0} == expected

    [local] = picks_of("local_arguments")
    # The compiler knows that the first is at 0.
    assert values(local) == [80, Pointer(0)]

    chosen, task, *ragged = picks_of("shape")
    assert chosen.group_size[0] * chosen.group_count[0] == 6000 and 1 in values(chosen)
    assert (task.group_size, task.group_count) == ((1, 1, 1), (1, 1, 1)) and task.arguments
    if gpu != "cri":
        assert (ragged[0].group_size, ragged[0].group_count) == ((64, 1, 1), (2, 1, 1))
        assert {9, 2} <= set(values(ragged[0]))


@pytest.mark.parametrize("options", [[], ["--no-arguments"]])
def test_a_smaller_last_group_is_part_of_the_geometry(options):
    command = [host_program("cl_arguments"), arguments_module("pvc")]
    record("pvc", "opencl", *command, options=options, env={"AFTER": FEED})
    eustall("analyze", "t.eustall", "--db", "t.db")
    sql = """SELECT size_x, count_x, last_x, last_y, last_z FROM launches
        WHERE coalesce(last_x, last_y, last_z) NOT NULL"""
    with closing(sqlite3.connect("t.db")) as db:
        assert db.execute(sql).fetchall() == [(64, 2, 100 - 64, None, None)]
    for source in "t.eustall", "t.db":
        [kernel] = report(source, "--kernel", "shape")["kernels"]
        chosen = [g for g in kernel["geometries"] if g["group_by_runtime"] is not False]
        assert [
            (g["group_size"][0] * g["group_count"][0], g["group_by_runtime"]) for g in chosen
        ] == [(6000, True)]
        assert kernel["work"]["stored_bytes"] == pytest.approx(4 * (6000 + 1 + 100) / 3, abs=1)


@pytest.mark.parametrize("backend", ["v1", "v2", "opencl"])
def test_a_sycl_kernel_has_what_it_captured_but_no_address(backend):
    record("bmg", backend, sycl(SYCL / "app.cpp", "-g -DTILED"), env={"AFTER": FEED})
    first, *others = (values(pick) for pick in picks_of("gemm"))
    assert others == [first] * 2
    assert first.count(Pointer(0)) == 3 and 256 in first
    assert all(value == Pointer(0) or 0 <= value <= 1024 for value in first)
