"""Compiled kernels of the shared data, each with its right answer, under simulated counts."""

import re
import sqlite3
from contextlib import closing

import pytest

from harness import eustall, report, shared_data
from modelled import MULTIPLY_REASONS, modelled
from reports import cure_ids, flowed, text_report
from sampled import places, trace_of

LAYOUTS = {"pvc": "pvc", "bmg": "xe2"}


def advice(database, kernel):
    """Each cure's id, or the kind of a finding that has none, with all the words of the finding."""
    return {
        f["cure_id"] or f["kind"]: " ".join(f[key] or "" for key in ("explanation", "summary"))
        for f in reversed(report(database, "--kernel", kernel)["findings"])
        if f["kernel"] == kernel
    }


MATRIX_ANSWERS = {
    "tile_tiny": ("larger_tile", "small tile.* into 1 accumulator.* 5.3 flop/byte; no prefetch"),
    "no_prefetch": ("prefetch", "32 f16 multiplies into 16 accumulators.*; no prefetch"),
    "tuned": ("tuned", "needs its 256 registers, with up to 23.* 3 prefetches"),
    "paced": ("tuned", "needs its 256 registers.* 1 barrier"),
    "spills": ("more_registers", "spills 7,680 bytes.* 1(20|12) spill"),
    "small_blocks": ("larger_blocks", "16 messages where 3 would do"),
    "packs_by_moves": ("load_interleaved", "12[89] moves that reorder operands for 32 multiplies"),
    "no_blocks": ("use_block_loads", "without block loads.* 48 loads"),
    "unpack_for_8_rows": ("more_rows", "13[67] instructions that unpack operands for 2 multiplies"),
    "unpack_for_32_rows": ("matrix", "13[67] instructions that unpack operands for 8 multiplies"),
}


@pytest.mark.parametrize(
    "gpu, multiplies", [("pvc", "pipestall"), *(("bmg", reason) for reason in MULTIPLY_REASONS)]
)
def test_a_matrix_kernel_gets_one_answer_however_its_multiplies_are_booked(gpu, multiplies):
    elf = (shared_data("matrix") / f"matrix-{gpu}.zebin").read_bytes()
    trace = trace_of(elf, {place: dict(sbid=1) for place in places(elf)}, LAYOUTS[gpu])
    database = modelled(trace, "m.db", multiplies=multiplies)
    for kernel, (answer, words) in MATRIX_ANSWERS.items():
        found = advice(database, kernel)
        assert list(found) == [answer] and re.search(words, found[answer]), (kernel, found)


@pytest.mark.parametrize(
    "folder, module, answers",
    [
        (
            "matrix",
            "vector-bmg.zebin",
            {
                "narrow": {"wider_access"},
                "wide": {"move_fewer_bytes"},
                "in_pieces": {"join_pieces"},
                "records": {"split_records"},
                "planes": set(),
                "divides": {"avoid_division"},
                "multiplies": set(),
                "tree": {"reduce_in_sub_group"},
                "two_steps": set(),
            },
        ),
        (
            "accesses",
            "cases.bmg.elf",
            {
                "step_is_one": set(),
                "only_one_lane": set(),
                "wide_element": {"move_fewer_bytes"},
                "padded_element": set(),
                "narrow_matrix": {"sub_group_per_row"},
                "own_segment": {"sub_group_per_row"},
                "sorted_indices": set(),
                "flat_local_array": set(),
                "constant_runs": set(),
            },
        ),
    ],
)
def test_a_kernel_without_multiplies_gets_only_the_cures_that_fit(folder, module, answers):
    elf = (shared_data(folder) / module).read_bytes()
    trace = trace_of(elf, {place: dict(sbid=1) for place in places(elf)}, "xe2")
    database = modelled(trace, "m.db")
    assert {kernel: set(advice(database, kernel)) & cure_ids() for kernel in answers} == answers


@pytest.mark.parametrize(
    "name, cure, words",
    [("tiles", "larger_tile", "1 prefetch"), ("gemv", "move_fewer_bytes", "may be the limit")],
)
def test_loads_that_are_prefetched_or_stream_are_not_told_to_prefetch(name, cure, words):
    stem = shared_data("reports") / name
    inputs = [f"{stem}.csv", "--module", f"{stem}.zebin"]
    assert [finding["cure_id"] for finding in report(*inputs)["findings"]] == [cure]
    assert words in flowed(text_report(*inputs))


def test_a_loop_whose_spills_cost_little_still_has_its_finding():
    elf = (shared_data("matrix") / "matrix-bmg.zebin").read_bytes()
    counts = {place: dict(active=9) for place in places(elf) if place[0] == "spills"}
    eustall("analyze", trace_of(elf, counts, "xe2"), "--db", "m.db")
    with closing(sqlite3.connect("m.db")) as db, db:
        db.execute(
            """UPDATE samples SET pipestall = 5000, samples = 5009 WHERE location IN (
            SELECT id FROM locations JOIN operations USING (kernel, offset)
            WHERE class = 'matrix')"""
        )
    assert list(advice("m.db", "spills")) == ["matrix"]
