"""The judge, on kernels whose truth is known and on made-up answers. eustall is not run."""

import json
import tempfile
from collections import defaultdict
from functools import cache
from pathlib import Path

import pytest

import capture
from figures import Tally, failures
from judge import MISPLACED, RIGHT, UNKNOWN, UNMATCHED, WRONG, Finding, judge

SOURCE = capture.HERE / "known.cl"
LINES = SOURCE.read_text().split("\n")
LOAD = "load.ugm.d32.a64 (32|M0)"


@cache
def launches_of(kernel):
    """Of 64 work-items in one group, where `data` counts from 0."""
    size = "16 4 1" if kernel == "rows" else "64 1 1"
    buffers = ["<size=16384 float fill=1>"] * 2 + ["<size=256 int range=0:1:63>"]
    with tempfile.NamedTemporaryFile("w") as file:
        print(SOURCE.name, kernel, size, size, *buffers, sep="\n", file=file, flush=True)
        folder = capture.capture(["oclgrind-kernel", Path(file.name)], [SOURCE])
    return [json.loads((folder / "launches.jsonl").read_text())]


def message(kernel, pattern, at=" a[", text=LOAD, **answers):
    """At the first such text in the kernel. A store's position is that of its sign."""
    start = LINES.index(f"KERNEL({kernel})")
    line = next(number for number in range(start, len(LINES)) if at in LINES[number])
    column = LINES[line].index("=") if "store" in text else LINES[line].index(at) + 1
    known = {"class": text.split(".")[0], "callers": "[]", "simd_width": 32, "offset": 0}
    known.update(text=text, pattern=pattern, line=line + 1, column=column + 1, **answers)
    return defaultdict(lambda: None, known)


def verdicts(kernel, *messages, **work):
    return {f.aspect: f.verdict for f in reversed(judge(messages, work, launches_of(kernel)))}


@pytest.mark.parametrize(
    "kernel, true",
    [
        ("contiguous", ["contiguous"]),
        ("strided", ["strided"]),
        ("uniform", ["uniform"]),
        ("runs", ["irregular"]),
        ("rows", ["contiguous"]),
        ("single", ["uniform", "single"]),
        ("by_index", ["contiguous", "gather"]),
        ("by_branch", ["strided", "gather"]),
        ("by_search", ["contiguous", "gather"]),
        ("ragged", ["contiguous"]),
    ],
)
def test_only_true_patterns_are_right(kernel, true):
    for pattern in "uniform", "contiguous", "strided", "single", "irregular", "gather":
        expected = RIGHT if pattern in true else WRONG
        assert verdicts(kernel, message(kernel, pattern))["pattern"] == expected, pattern
    assert verdicts(kernel, message(kernel, "unknown"))["pattern"] == UNKNOWN


@pytest.mark.parametrize(
    "kernel, pattern, aspect, right, wrong",
    [
        ("strided", "strided", "pattern", {"stride_bytes": 128}, {"stride_bytes": 64}),
        ("halves", "strided", "pattern", {}, {"stride_bytes": 128}),
        ("single", "single", "lanes", {"active_lanes": 1}, {"active_lanes": 32}),
        ("single", "single", "items", {"active_items": 1}, {"active_items": 64}),
        ("repeats", "contiguous", "invariance", {"loop_invariant": 1}, {"loop_invariant": 0}),
        ("halves", "strided", "invariance", {"loop_invariant": 0}, {"loop_invariant": 1}),
    ],
)
def test_a_detail_is_right_or_wrong(kernel, pattern, aspect, right, wrong):
    access = message(kernel, pattern)
    access.update(loop_line=access["line"], loop_column=3)
    assert verdicts(kernel, access | right)[aspect] == RIGHT
    assert verdicts(kernel, access | wrong)[aspect] == WRONG


@pytest.mark.parametrize(
    "kernel, text, touched, fewest, verdict",
    [
        ("contiguous", LOAD, 4, 2, RIGHT),
        ("contiguous", LOAD, 4.1, 2, WRONG),
        ("strided", LOAD, 24, 2, RIGHT),
        ("strided", LOAD, 23, 2, WRONG),
        ("strided", LOAD, 32, 4, WRONG),
        ("strided", LOAD, None, None, UNKNOWN),
        ("strided", "load.ugm.d32.a64 (16|M16)", 16, 1, RIGHT),
        ("strided", "load.ugm.d32x4.a64 (32|M0)", 32, 8, RIGHT),
    ],
)
def test_cache_lines_are_those_of_the_message(kernel, text, touched, fewest, verdict):
    access = message(kernel, kernel, text=text, cache_lines=touched, fewest_cache_lines=fewest)
    assert verdicts(kernel, access)["lines"] == verdict


@pytest.mark.parametrize(
    "at, said, verdict",
    [
        ("* 32] =", 8, RIGHT),
        ("* 32] =", 16, WRONG),
        ("* 32] =", 1, WRONG),
        ("* 32] =", None, UNKNOWN),
        ("* 4] =", None, RIGHT),
        ("* 4] =", 4, WRONG),
    ],
)
def test_a_conflict_needs_both_models(at, said, verdict):
    access = message("banks", "strided", at, "store.slm.d32.a32 (32|M0)", bank_conflicts=said)
    assert verdicts("banks", access)["conflicts"] == verdict


def test_copies_of_an_access_may_each_be_of_one_turn_and_the_worst_counts():
    def copies(*strides):
        return [message("halves", "strided", stride_bytes=stride) for stride in strides]

    assert verdicts("halves", *copies(128, 64))["pattern"] == RIGHT
    assert verdicts("halves", *copies(128, 48))["pattern"] == WRONG


def test_only_a_second_message_that_fits_a_neighbour_is_misplaced():
    def verdict(*patterns):
        return verdicts("neighbours", *(message("neighbours", p) for p in patterns))["pattern"]

    assert verdict("contiguous", "uniform") == MISPLACED
    assert verdict("contiguous", "strided") == verdict("uniform") == WRONG


def test_a_message_where_nothing_ran_is_not_judged():
    assert verdicts("runs", message("runs", "irregular", "\tout["))["pattern"] == UNMATCHED


@pytest.mark.parametrize(
    "kernel, loaded, stored, verdict",
    [
        ("repeats", 256, 1280, RIGHT),
        ("repeats", 1280, 256, RIGHT),
        ("repeats", 220, 256, WRONG),
        ("repeats", 256, 1500, WRONG),
        ("repeats", None, 1500, WRONG),
        ("repeats", None, 256, UNKNOWN),
        ("uniform", 512, 256, RIGHT),
        ("uniform", 16, 256, WRONG),
        ("component", 256, 256, RIGHT),
        ("component", 220, 256, WRONG),
        ("atomic", 256, 256, RIGHT),
        ("banks", 0, 0, RIGHT),
    ],
)
def test_bytes_lie_between_the_distinct_and_all_that_are_asked_for(kernel, loaded, stored, verdict):
    assert verdicts(kernel, loaded_bytes=loaded, stored_bytes=stored)["bytes"] == verdict


def test_a_multiply_add_is_two_flops():
    assert verdicts("repeats", flops=64 * 5 * 2)["flops"] == RIGHT
    assert verdicts("repeats", flops=64 * 5)["flops"] == WRONG


@pytest.mark.parametrize(
    "aspect, verdict, most",
    [("pattern", UNKNOWN, 52), ("pattern", WRONG, 3), ("lines", WRONG, 52), ("bytes", WRONG, 52)],
)
def test_the_bed_fails_just_past_each_limit(aspect, verdict, most):
    tally = Tally(counts={(name, RIGHT): 1000 for name in ("pattern", "lines", "bytes")})
    tally.counts[aspect, verdict] = most
    assert list(failures(tally, is_whole=False)) == []
    assert len(list(failures(tally, is_whole=True))) == 1
    tally.add([Finding(aspect, verdict, None, "", "")])
    assert len(list(failures(tally, is_whole=False))) == 1
