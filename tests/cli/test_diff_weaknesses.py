"""A weakness keeps the gate from each verdict that it could have brought about."""

import re

import pytest

from database import MS, SECOND
from diffs import MILLION, SCHEMA, Run, blockers, diff, gate, kinds, text
from harness import SOURCE
from reports import flowed

GPU, OTHER_GPU = "0000:03:00.0", "0000:04:00.0"
BEFORE, AFTER = 0, 1


def pair(after_samples=MILLION, name=""):
    return [Run(f"{name}a.db", {"x": MILLION}), Run(f"{name}b.db", {"x": after_samples})]


def shared_for(run, duration_ns, measured_ns=None):
    run.event(run.main, "other_client", 0, duration_ns, 77, "game")
    run.set("streams", other_busy_ns=measured_ns)


def without_command(run):
    run.set("traces", exit_status=None).sql.execute("DELETE FROM arguments")


def skipping_a_gpu(run):
    run.insert("owned_notices", trace=0, kind="gpu_skipped", text="Skipped.", detail="Skipped.")


def with_excluded_reads(run):
    run.window(run.main, 0, 1000)
    run.set("streams", excluded_records=5)


def at_frequency(run, mhz, throttled=None):
    run.event(run.main, "frequency", 0, 0, mhz, throttled)
    run.timeline(run.main, 0, SECOND, sbid=MILLION)


# What a run lacks makes it look faster, and what it has in surplus slower.
LACKS = {
    "drops": ("drops", lambda r: r.window(r.main, 0, SECOND)),
    "suspect": ("drops", lambda r: r.window(r.main, 0, SECOND, "suspect")),
    "excluded reads": ("drops", with_excluded_reads),
    "work without records": ("drops", lambda r: r.set("streams", busy_without_records_ns=SECOND)),
    "cut short": ("incomplete", lambda r: r.set("traces", complete=0)),
    "missing piece": ("incomplete", lambda r: r.set("traces", piece=1)),
    "unreadable": ("incomplete", lambda r: r.insert("unreadable_inputs", path="p", error="e")),
    "failed stream": ("incomplete", lambda r: r.stream(0, failure="busy")),
    "skipped GPU": ("unsampled_gpu", skipping_a_gpu),
    "skipped tile": ("unsampled_gpu", lambda r: r.set("streams", gpu_is_partial=1)),
    "pause": ("paused", lambda r: r.event(None, "pause", 0, 9, trace=0)),
    "ended early": ("open_end", lambda r: r.set("traces", exit_status=None)),
    "filter": ("other_filter", lambda r: r.set("traces", filter="--kernel x")),
}
SURPLUSES = {
    "other process": ("other_clients", lambda r: shared_for(r, SECOND)),
    "measured process": ("other_clients", lambda r: shared_for(r, SECOND, SECOND)),
    "replay": ("resets", lambda r: r.set("streams", suspect_records=0, counted_suspect_records=5)),
    "not launched": (
        "other_clients",
        lambda r: r.insert(
            "unlaunched_samples",
            trace=0,
            identity=r.value("SELECT identity FROM kernels"),
            samples=MILLION // 2,
        ),
    ),
}
EITHER = {
    "no command": ("open_end", without_command),
    "reset": ("resets", lambda r: r.set("streams", resets=1)),
    "hang": ("resets", lambda r: r.set("streams", hangs=1)),
    "tool": ("other_tool", lambda r: r.set("traces", tool="unitrace")),
    "layout": ("other_gpu", lambda r: r.set("streams", layout="xe3p")),
}


@pytest.mark.parametrize("side", [BEFORE, AFTER])
@pytest.mark.parametrize("flaw", {**LACKS, **SURPLUSES, **EITHER})
def test_a_flaw_blocks_the_verdict_that_it_favours_and_no_other(flaw, side):
    kind, spoil = {**LACKS, **SURPLUSES, **EITHER}[flaw]
    favoured = "passed" if (flaw in LACKS) == (side == AFTER) else "regression"
    for verdict, samples in ("passed", MILLION), ("regression", 1_200_000):
        runs = pair(samples, verdict)
        spoil(runs[side])
        result = gate(*runs)
        assert kind in kinds(result)
        if verdict != favoured and flaw not in EITHER:
            assert (result["gate"], blockers(result)) == (verdict, set())
            continue
        assert (result["gate"], blockers(result)) == ("inconclusive", {kind})
        assert re.search(f"To settle it, .* add --accept {kind}\\.$", result["gate_text"])
        accepted = gate(*runs, "--accept", kind)
        assert accepted["gate"] == verdict and f"takes {kind} to be" in accepted["gate_text"]


@pytest.mark.parametrize("flaw", sorted(set(LACKS) - {"filter"}))
def test_a_lack_is_not_excused_by_the_same_in_the_other_run(flaw):
    runs = pair()
    for run in runs:
        LACKS[flaw][1](run)
    assert gate(*runs)["gate"] == "inconclusive"


@pytest.mark.parametrize(
    "before_ms, after_ms, verdict",
    [(20, 900, "inconclusive"), (900, 900, "passed"), (20, 400, "passed"), (900, 20, "passed")],
)
def test_a_silence_that_only_the_run_after_has_may_be_a_reset(before_ms, after_ms, verdict):
    runs = pair()
    for run, silent_ms in zip(runs, (before_ms, after_ms)):
        run.set("streams", silence_start_ns=SECOND - silent_ms * MS, silence_end_ns=SECOND)
    assert gate(*runs)["gate"] == verdict
    assert gate(*runs, "--accept", "silence")["gate"] == "passed"


def test_accepting_one_kind_leaves_the_others():
    before, after = pair()
    for flaw in "pause", "cut short":
        LACKS[flaw][1](after)
    result = gate(before, after, "--accept", "paused")
    assert [(w["kind"], w["blocks"], w["accepted"]) for w in result["weaknesses"]] == [
        ("incomplete", True, False),
        ("paused", False, True),
    ]
    after.set("streams", pci_id=1, device_name="Arc B570")
    assert gate(before, after, "--accept", "other_gpu")["gate"] == "not_comparable"


def test_the_manual_lists_every_kind():
    names = SCHEMA["properties"]["weaknesses"]["items"]["properties"]["kind"]["enum"]
    code = (SOURCE / "lib/analyze/judge/diff/weakness.c").read_text()
    assert set(re.findall(r'= \{\s*"(\w+)"', code)) == set(names)
    manual = (SOURCE / "man/eustall-diff.1.scd").read_text()
    assert set(names) <= set(re.findall(r"\w+", manual[manual.index("# WEAKNESSES") :]))


def test_a_time_filter_with_a_start_is_a_delay():
    runs = [run.set("traces", filter="--time 0,") for run in pair()]
    assert "Only what passes --time 0, was checked" in gate(*runs)["gate_text"]
    runs = [run.set("traces", filter="--time .5,", start_ns=SECOND // 2) for run in runs]
    assert blockers(gate(*runs)) == {"paused"}


def test_a_lack_before_is_harmful_if_it_could_be_a_whole_kernel():
    before, after = Run("a.db", {"x": MILLION}), Run("b.db", {"x": 500_000, "y": 400_000})
    assert gate(before, after)["gate"] == "passed"
    before.stream(0, failure="busy")
    assert blockers(gate(before, after)) == {"incomplete"}


@pytest.mark.parametrize("side", [BEFORE, AFTER])
@pytest.mark.parametrize(
    "duration_ns, measured_ns, is_harmless",
    [(SECOND, 10 * MS, True), (SECOND, 300 * MS, False), (10 * MS, None, True)],
)
def test_another_process_weighs_as_much_as_it_worked(side, duration_ns, measured_ns, is_harmless):
    runs = pair(MILLION if side == BEFORE else 1_200_000)
    shared_for(runs[side], duration_ns, measured_ns)
    assert (gate(*runs)["gate"] != "inconclusive") == is_harmless


@pytest.mark.parametrize("flaw", ["failed stream", "skipped GPU", "fewer GPUs"])
def test_launches_show_whether_an_unsampled_gpu_was_idle(flaw):
    before, after = pair()
    if flaw == "fewer GPUs":
        before.stream(0)
    else:
        LACKS[flaw][1](after)
    assert gate(before, after)["gate"] == "inconclusive"
    for run in before, after:
        run.launched("x", 1000, pci_address=GPU)
    assert gate(before, after)["gate"] == "passed"
    assert gate(before, after.set("traces", launches_missing=1))["gate"] == "inconclusive"
    after.set("traces", launches_missing=0).launched("y", 1, pci_address=OTHER_GPU)
    assert gate(before, after)["gate"] == "inconclusive"


@pytest.mark.parametrize("is_marked", [True, False])
@pytest.mark.parametrize("tile, verdict", [(0, "passed"), (1, "inconclusive"), (None, None)])
def test_launches_show_whether_an_unsampled_tile_was_idle(is_marked, tile, verdict):
    """A trace before version 3 has no mark, but the other run shows the GPU's second tile."""
    before, after = (run.launched("x", 9, pci_address=GPU, tile=tile) for run in pair())
    before.stream(0, pci_address=GPU, gt=1, tile=1)
    after.set("streams", gpu_is_partial=is_marked)
    assert gate(before, after)["gate"] == (verdict or "inconclusive")


@pytest.mark.parametrize(
    "mhz, samples, verdict",
    [
        ((1600, 2000), MILLION, "inconclusive"),
        ((1600, 2000), 800_000, "passed"),
        ((1600, 2000), 1_200_000, "regression"),
        ((2000, 1600), MILLION, "passed"),
        ((2000, 1600), 1_200_000, "inconclusive"),
        ((2000, 1600), 1_500_000, "regression"),
    ],
)
def test_a_lower_frequency_explains_at_most_its_own_ratio(mhz, samples, verdict):
    runs = pair(samples)
    for run, frequency in zip(runs, mhz):
        at_frequency(run, frequency)
    result = gate(*runs)
    assert (result["gate"], kinds(result)) == (verdict, {"other_frequency"})


@pytest.mark.parametrize("throttled, verdict", [(None, "passed"), ("thermal", "inconclusive")])
def test_a_low_reading_counts_only_with_throttling(throttled, verdict):
    before, after = pair()
    at_frequency(after, 2000)
    at_frequency(before, 400, throttled)
    before.event(before.main, "frequency", SECOND, SECOND, 2000)
    before.timeline(before.main, SECOND, 2 * SECOND, sbid=MILLION)
    assert gate(before, after)["gate"] == verdict


@pytest.mark.parametrize(
    "after, verdict",
    [
        ({"x": 10, "y": 10}, "passed"),
        ({"x": 5, "y": 10}, "passed"),
        ({"x": 6, "y": 5}, "inconclusive"),
        ({"x": 5, "y": 12}, "regression"),
    ],
)
def test_files_that_tell_neither_rate_nor_loss_pass_only_beside_unchanged_work(after, verdict):
    runs = [
        Run(path, {name: MILLION * n for name, n in kernels.items()}, rate_cycles=None)
        for path, kernels in (("a.db", {"x": 10, "y": 10}), ("b.db", after))
    ]
    result = gate(*(run.set("traces", loss_known=0, exit_status=None) for run in runs))
    assert result["gate"] == verdict
    if verdict == "inconclusive":
        assert blockers(result) == {"unknown_rates", "unknown_loss"}
        assert "less time on the GPU" in text(*runs)
    else:
        assert re.search("assumes equal sampling rates.* no loss", result["gate_text"])


def test_windows_without_times_have_no_bound():
    before, after = pair()
    after.set("traces", loss_known=0, start_ns=None, end_ns=None).window(after.main, None, None)
    assert blockers(gate(before, after)) == {"drops"}


def test_a_pass_says_which_kernels_it_does_not_cover():
    before = Run("a.db", {"big": 1_970_000, "small": 100})
    after = Run("b.db", {"big": 1_969_880, "small": 120, "new": 30_000})
    assert "not shown for 2 kernels that are new or too small, with 1.5%" in flowed(
        text(before, after, "--fail-above", 5)
    )
    assert "not shown" not in gate(*pair(name="whole"))["gate_text"]


def test_a_pass_says_when_nothing_shows_that_the_work_was_equal():
    before, after = pair()
    assert "assumes equal work" in gate(before, after)["gate_text"]
    before.launched("x", 5)
    assert blockers(gate(before, after)) == blockers(gate(after, before)) == {"short_launches"}
    assert "assumes" not in gate(before, after.launched("x", 5))["gate_text"]
    paired = gate(before.launched("x", 5), after, "--pair", "x=x")
    assert paired["gate"] == "passed" and "assumes equal work" in paired["gate_text"]


@pytest.mark.parametrize(
    "short, launches, samples, verdict",
    [
        ([AFTER], 50, MILLION, "inconclusive"),
        ([AFTER], 100, MILLION, "passed"),
        ([AFTER], 100, 2 * MILLION, "inconclusive"),
        ([AFTER], 200, MILLION, "not_comparable"),
        ([BEFORE], 100, MILLION, "inconclusive"),
        ([BEFORE], 100, 2 * MILLION, "regression"),
        ([BEFORE], 200, 2 * MILLION, "inconclusive"),
        ([BEFORE, AFTER], 100, MILLION, "inconclusive"),
    ],
)
def test_a_short_count_of_launches_is_only_a_lower_bound(short, launches, samples, verdict):
    runs = [run.launched("x", count) for run, count in zip(pair(samples), (100, launches))]
    for side in short:
        runs[side].set("traces", launches_missing=1)
    result = gate(*runs)
    assert result["gate"] == verdict and "short_launches" in kinds(result)
    counts = result["kernels"][0]["launches"]
    assert [counts["before_exact"], counts["after_exact"]] == [s not in short for s in (0, 1)]
    assert counts["per_launch_verdict"] is None
    assert set(counts["per_launch_change_percent"].values()) == {None}


def test_a_short_count_is_marked_in_text_and_makes_no_small_kernel_regress():
    before, after = (Run(path, {"big": MILLION, "x": 10_000}) for path in "ab")
    before.launched("big", 5).launched("x", 100)
    after.launched("big", 5).launched("x", 50)
    diff(before, after, "--fail-above", 5, status=4)
    after.set("traces", launches_missing=1)
    output = flowed(text(before, after, "--fail-above", 5, "--accept", "short_launches"))
    assert "launches: 100, then at least 50" in output and "per launch" not in output


def test_a_kernel_that_was_launched_without_a_sample_before_is_checked():
    before = Run("a.db", {"x": MILLION}).launched("x", 5).launched("y", 5)
    after = Run("b.db", {"x": 500_000, "y": 400_000}).launched("x", 5).launched("y", 5)
    assert "noise in y." in gate(before, after)["gate_text"]


def spread_over(path, groups, gpu_ns=None):
    """A GPU of 160 EUs, and a thread in each group."""
    run = Run(path).code("x", {0: MILLION}, simd_width=16, threads_per_eu=8, max_threads_per_eu=8)
    sizes = dict(size_x=16, size_y=1, size_z=1, count_x=groups, count_y=1, count_z=1)
    run.launched("x", 10, **sizes, timed_launches=10 if gpu_ns else 0, gpu_ns=gpu_ns)
    return run.set("traces", launches_timed=bool(gpu_ns))


@pytest.mark.parametrize(
    "before, after, passes",
    [
        ([4000], [200], True),
        ([40], [4000], True),
        ([4000], [40], False),
        ([4000, SECOND], [40, SECOND], True),
        ([4000, SECOND], [4000, 2 * SECOND], False),
    ],
)
def test_the_same_samples_on_fewer_eus_take_longer(before, after, passes):
    result = gate(spread_over("a.db", *before), spread_over("b.db", *after))
    assert blockers(result) == (set() if passes else {"less_parallel"})
    assert (result["gate"] == "passed") == passes


def test_the_same_samples_on_fewer_tiles_take_longer():
    two, one = Run("a.db", {"x": MILLION}), Run("b.db", {"x": 2 * MILLION})
    two.samples(two.stream(0, records=1 << 50), 0, 0, sbid=MILLION)
    one.stream(0)
    assert blockers(gate(two, one)) == {"less_parallel"}
    assert gate(one, two)["gate"] == "passed"


def with_bare(path, kernels, *amounts):
    run = Run(path, kernels)
    for number, samples in enumerate(amounts):
        run.samples(run.main, address=0x1000 * (number + 1), sbid=samples)
    return run


@pytest.mark.parametrize(
    "after, verdict",
    [((40, 10), "passed"), ((20, 10), "passed"), ((20, 20), "inconclusive"), ((60, 10), None)],
)
def test_without_names_no_stretch_of_addresses_may_grow(after, verdict):
    before = with_bare("a.db", {}, 4 * MILLION, MILLION)
    result = gate(before, with_bare("b.db", {}, *(100_000 * n for n in after)))
    assert result["gate"] == (verdict or "regression")
    assert blockers(result) == ({"no_names"} if verdict == "inconclusive" else set())


def test_names_in_only_one_run_leave_its_kernels_unchecked():
    runs = with_bare("a.db", {}, MILLION), Run("b.db", {"x": MILLION})
    assert blockers(gate(*runs)) == blockers(gate(*runs[::-1])) == {"no_names"}


@pytest.mark.parametrize(
    "kernels, unnamed, passes",
    [
        ({"x": 50}, 20, True),
        ({"x": 100}, 1, True),
        ({"x": 50}, 40, False),
        ({"x": 100, "new": 19}, 1, False),
    ],
)
def test_named_and_unnamed_samples_do_not_make_up_for_each_other(kernels, unnamed, passes):
    before = with_bare("a.db", {"x": MILLION}, 200_000)
    after = with_bare("b.db", {name: 10_000 * n for name, n in kernels.items()}, 10_000 * unnamed)
    assert blockers(gate(before, after)) == (set() if passes else {"unnamed_samples"})


@pytest.mark.parametrize(
    "new, passes", [((1, 1), True), ((2, 2), False), ((4, 1), False), ((0.5, 0.1), True)]
)
def test_a_new_kernel_is_held_against_the_smallest_vanished_one(new, passes):
    before = Run("a.db", {"kept": MILLION, "a": 4 * MILLION, "b": MILLION})
    after = Run("b.db", {"kept": MILLION, "c": int(new[0] * MILLION), "d": int(new[1] * MILLION)})
    assert blockers(gate(before, after)) == (set() if passes else {"unpaired_kernels"})
    paired = gate(before, after, "--pair", "a=c", "--pair", "b=d")
    assert paired["gate"] == ("regression" if new[1] > 1 else "passed")


def test_a_minor_kernel_cannot_double_under_a_new_name():
    before = Run("a.db", {"kept": 99 * MILLION, "a": MILLION})
    after = Run("b.db", {"kept": 99 * MILLION, "b": 2 * MILLION})
    assert "a vanished and b is new" in gate(before, after)["gate_text"]
