"""Kernels of OpenMP and Inductor, whose names hold numbers that a new build changes."""

from pathlib import Path

import pytest

from diffs import MILLION, Run, blockers, gate, growth, kinds, text
from gpu_code import UNITRACE_HEADER
from reports import report

RELAX, RESIDUAL = "_ZN6solver5relaxEPfi", "_ZN6solver8residualEPKfi"


def region(function, line, inode=0x4C11A0):
    return f"__omp_offloading_803_{inode:x}_{function}_l{line}"


def profile(path, kernels):
    """A file of unitrace. The amounts are millions of samples."""
    rows = (f'"{k}", 0, {round(n * MILLION)}{", 0" * 8}\n' for k, n in kernels.items())
    Path(path).write_text(UNITRACE_HEADER + "".join(rows))
    return path


def pairs(result):
    return {(k["before"] / MILLION, k["after"] / MILLION) for k in result["kernels"]}


def test_a_region_that_doubled_in_a_rebuilt_file_is_a_regression():
    before = profile("a.csv", {region(RELAX, 61): 4, region(RESIDUAL, 88): 1})
    after = profile("b.csv", {region(RELAX, 61, 7): 2, region(RESIDUAL, 91, 7): 2})
    result = gate(before, after)
    assert [(k["label"], growth(k), k["gate"], k["paired_by"]) for k in result["kernels"]] == [
        ("solver::residual", 100, "regression", "name_stem"),
        ("solver::relax", -50, "passed", "name_stem"),
    ]
    assert " was " not in text(before, after)


def test_regions_of_one_function_have_their_lines_in_their_labels():
    regions = {region(RELAX, 61): 4, region(RELAX, 70): 3, region(RELAX, "70_1"): 2}
    path = profile("a.csv", {**regions, region(RESIDUAL, 88): 1})

    def labels(*options):
        return [kernel["label"] for kernel in gate(path, path, *options)["kernels"]]

    relax = ["solver::relax:61", "solver::relax:70", "solver::relax:70.1"]
    assert labels() == [*relax, "solver::residual"]
    assert labels("--kernel", "relax") == relax
    assert labels("--kernel", "solver::relax:70") == ["solver::relax:70"]
    assert report(path)["kernels"][0]["name"] == region(RELAX, 61)


NAMES = {
    "openmp": lambda number, build: region("step", number, 5 + build),
    "inductor": lambda number, build: f"triton_poi_fused_add_mul_{number}",
    "old triton": lambda number, build: f"triton_red_fused_sum_{number}_0d1d2{'de' * build}",
}


@pytest.mark.parametrize("name", NAMES.values(), ids=NAMES)
@pytest.mark.parametrize(
    "after, paired, verdict, is_guess",
    [
        # The numbers stay, or all move alike, even onto each other.
        ({10: 2, 11: 2}, {(4, 2), (1, 2)}, "regression", False),
        ({11: 2, 12: 2}, {(4, 2), (1, 2)}, "regression", False),
        ({11: 4, 12: 1}, {(4, 4), (1, 1)}, "passed", False),
        # They move apart. A kernel that kept its samples leaves no doubt about the other.
        ({10: 3, 15: 1}, {(4, 3), (1, 1)}, "passed", True),
        ({10: 4, 15: 2}, {(4, 4), (1, 2)}, "regression", True),
        ({12: 2, 17: 0.5}, {(4, 2), (1, 0.5)}, "inconclusive", True),
        ({12: 1, 17: 4}, {(4, 1), (1, 4)}, "inconclusive", True),
        # A new one comes first or last.
        ({10: 0.1, 11: 2, 12: 1}, {(4, 0.1), (1, 2), (0, 1)}, "inconclusive", True),
        ({10: 4, 11: 1, 12: 0.1}, {(4, 4), (1, 1), (0, 0.1)}, "passed", True),
    ],
)
def test_kernels_that_differ_only_in_a_number(name, after, paired, verdict, is_guess):
    before = profile("a.csv", {name(10, 0): 4, name(11, 0): 1, "kept": 9})
    after = profile("b.csv", {**{name(number, 1): n for number, n in after.items()}, "kept": 9})
    result = gate(before, after)
    assert (pairs(result), result["gate"]) == (paired | {(9, 9)}, verdict)
    assert ("unsure_pairs" in kinds(result)) == is_guess
    assert any(k["paired_by"] == "guess" for k in result["kernels"]) == is_guess
    assert blockers(result) == ({"unsure_pairs"} if verdict == "inconclusive" else set())


def test_small_kernels_that_only_one_run_sampled_shift_nothing():
    name = NAMES["inductor"]
    before = profile("a.csv", {name(0, 0): 1e-5, name(1, 0): 4, name(2, 0): 1})
    after = profile("b.csv", {name(1, 0): 4, name(2, 0): 1, name(3, 0): 1e-5})
    result = gate(before, after)
    assert {(4, 4), (1, 1)} <= pairs(result) and result["gate"] == "passed"


def test_a_users_own_numbers_are_part_of_the_name():
    before = profile("a.csv", {"stage_1": 1, "kept": 1})
    after = profile("b.csv", {"stage_2": 1, "kept": 1})
    assert pairs(gate(before, after)) == {(1, 0), (0, 1), (1, 1)}


def with_sizes(path, *kernels):
    run = Run(path)
    for number, (name, size, samples) in enumerate(kernels):
        run.code(name, {0: int(samples * MILLION)}, size_bytes=size, identity=f"{path}{number}")
    return run


@pytest.mark.parametrize("name", NAMES.values(), ids=NAMES)
def test_the_size_of_the_code_outweighs_the_number(name):
    before = with_sizes("a.db", (name(1, 0), 160, 4), (name(2, 0), 320, 1))
    after = with_sizes("b.db", (name(1, 1), 96, 0.1), (name(2, 1), 160, 2), (name(3, 1), 320, 2))
    result = gate(before, after)
    assert (pairs(result), result["gate"]) == ({(0, 0.1), (4, 2), (1, 2)}, "regression")
    assert not kinds(result)


def test_code_of_one_size_is_not_paired_by_a_number_that_moved():
    name = NAMES["inductor"]
    before = with_sizes("a.db", (name(1, 0), 160, 4), (name(2, 0), 160, 1))
    after = with_sizes("b.db", (name(2, 0), 160, 4), (name(3, 0), 160, 1))
    assert pairs(gate(before, after)) == {(4, 4), (1, 1)}


@pytest.mark.parametrize("name", ["triton_", "triton__0d1d2de"])
def test_kernels_that_inductor_left_without_a_name_do_not_make_up_for_each_other(name):
    before = with_sizes("a.db", (name, 160, 4), (name, 320, 1))
    result = gate(before, with_sizes("b.db", (name, 176, 2), (name, 336, 2)))
    assert blockers(result) == {"unsure_pairs"} and "UNIQUE_KERNEL_NAMES" in result["gate_text"]
    assert gate(before, with_sizes("c.db", (name, 176, 2), (name, 320, 1)))["gate"] == "passed"
