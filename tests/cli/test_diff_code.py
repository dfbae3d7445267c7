"""What diff says of a kernel's resources and launches. tests/runtime has the accesses and loops."""

import pytest

from diffs import MILLION, Run, diff, gate, text
from reports import flowed

RESOURCES = dict(simd_width=32, registers=128, spill_bytes=0, local_memory_bytes=0)


def run(path, **columns):
    return Run(path).code("k", {0: MILLION}, **{**RESOURCES, **columns})


def shape(size, count, **columns):
    return dict(size_x=size, size_y=1, size_z=1, count_x=count, count_y=1, count_z=1, **columns)


def lines(before, after):
    [kernel] = diff(before, after)["kernels"]
    return [line for change in kernel["code_changes"] for line in change["lines"]]


def test_each_resource_that_changed_is_named_and_the_gate_does_not_mind():
    changed = dict(simd_width=16, registers=256, spill_bytes=7680, local_memory_bytes=2048)
    before, after = run("a"), run("b", **changed)
    result = gate(before, after)
    assert result["gate"] == "passed"
    assert {c["kind"]: (c["before"], c["after"]) for c in result["kernels"][0]["code_changes"]} == {
        name: (RESOURCES[name], changed[name]) for name in changed
    }
    assert flowed(text(before, after)).endswith(
        "Code and launches that changed k - SIMD32, now SIMD16 - 128 registers, now 256"
        " - 0 bytes of spills, now 7,680 - 0 bytes of local memory, now 2,048"
    )


def test_nothing_is_said_of_what_stayed_or_is_unknown():
    before = run("a").launched("k", 1, **shape(64, 8))
    after = run("b", registers=None, spill_bytes=None).launched("k", 1, **shape(64, None))
    assert lines(before, after) == [] and "Code" not in text(before, after)


def test_a_change_that_rounds_to_nothing_has_no_sign():
    shown = text(Run("a.db", {"k": MILLION}), Run("b.db", {"k": MILLION - 1}))
    assert " 0.0% " in shown and "-0.0%" not in shown


def test_the_shape_of_most_threads_is_compared_with_its_local_arguments():
    before = run("a").launched("k", 2, **shape(8, 600, group_by_runtime=1, local_memory_bytes=64))
    after = run("b").launched("k", 1, **shape(256, 20, local_memory_bytes=1024))
    after.launched("k", 1, **shape(32, 1, local_memory_bytes=64))
    assert lines(before, after) == [
        "64 bytes of local memory, now 1,024",
        "launched as 600 groups of 8 (the runtime's choice), now chiefly as 20 groups of 256",
    ]


def test_new_kernels_and_sums_of_builds_are_not_compared():
    after = run("b", simd_width=16, identity="other").code("k", {0: MILLION}, simd_width=8)
    after.code("new", {0: MILLION})
    assert [kernel["code_changes"] for kernel in diff(run("a"), after)["kernels"]] == [None, None]


@pytest.mark.parametrize("options, listed, compared", [([], 10, 40), (["--top", 45], 45, 45)])
def test_only_the_first_kernels_are_compared(options, listed, compared):
    before, after = Run("a"), Run("b")
    for number in range(50):
        before.code(f"k{number}", {0: MILLION + number}, simd_width=32)
        after.code(f"k{number}", {0: MILLION + number}, simd_width=16)
    assert text(before, after, *options).count("SIMD32, now SIMD16") == listed
    changes = [kernel["code_changes"] for kernel in diff(before, after, *options)["kernels"]]
    assert all(changes[:compared]) and not any(changes[compared:])
