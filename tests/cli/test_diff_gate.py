"""The verdicts of --fail-above. test_diff_noise.py has their rates of error."""

import re

import pytest

from database import SECOND
from diffs import MILLION, Run, diff, growth, kinds, text
from reports import flowed

GATE = ("--fail-above", 5)


def named(result, name):
    (kernel,) = (kernel for kernel in result["kernels"] if kernel["name"] == name)
    return kernel


@pytest.mark.parametrize(
    "before, after, limit, status",
    [
        (MILLION, 1_060_000, "5", 4),
        (MILLION, 1_050_000, "5", 0),
        (MILLION, 1_040_000, "5%", 0),
        (MILLION, 1_048_000, "4.5", 4),
        (MILLION, 500_000, "0", 0),
    ],
)
def test_failing_takes_growth_beyond_both_the_limit_and_the_noise(before, after, limit, status):
    runs = Run("a.db", {"x": before}), Run("b.db", {"x": after})
    assert diff(*runs, "--fail-above", limit, status=status)["regression"] == bool(status)
    assert ("Regression" if status else "Passed") in text(
        *runs, "--fail-above", limit, status=status
    )


def test_a_limit_within_the_noise_between_runs_is_pointed_out():
    runs = Run("a.db", {"x": MILLION}), Run("b.db", {"x": 1_020_000})
    assert kinds(diff(*runs, "--fail-above", 1, status=1)) == {"limit_within_noise"}
    assert kinds(diff(*runs, "--fail-above", 1, "--noise", 0.2, status=4)) == set()


def test_one_kernel_fails_the_check_even_if_the_run_got_faster_and_top_hides_it():
    before = Run("a.db", {"big": 100 * MILLION, "small": MILLION, "smaller": MILLION})
    after = Run("b.db", {"big": 50 * MILLION, "small": 1_300_000, "smaller": 1_200_000})
    output = text(before, after, "--fail-above", 5, "--top", 1, status=4)
    assert "and 2 more" in output
    assert re.search(
        r"Regression\n.* small and smaller.\n.*\n.*\+30.0% .* small\n.*\+20.0% .* smaller\n$",
        output,
    )
    assert len(diff(before, after, "--top", 2)["kernels"]) == 2
    diff(before, after, "--fail-above", 5, "--kernel", "big")


@pytest.mark.parametrize("samples", [MILLION // 2, 2 * MILLION])
@pytest.mark.parametrize("order", [1, -1])
@pytest.mark.parametrize(
    "kind, words, spoil",
    [
        ("failed_command", "137", lambda r: r.sql.execute("UPDATE traces SET exit_status = 137")),
        ("failed_ranks", "rank 3", lambda r: r.event(None, "rank_exit", 5, 5, 9, "3", trace=0)),
        ("other_launches", "changed: x from", lambda r: r.launched("x", 10)),
    ],
)
def test_other_work_is_said_first_and_cannot_be_checked(kind, words, spoil, order, samples):
    runs = [Run("a.db", {"x": MILLION}), Run("b.db", {"x": samples})]
    spoil([run.launched("x", 100) for run in runs][1])
    result = diff(*runs[::order], *GATE, status=1)
    assert result["weaknesses"][0]["kind"] == kind
    assert (result["gate"], result["regression"]) == ("not_comparable", None)
    output = text(*runs[::order], *GATE, status=1)
    assert output.startswith("The runs did not do the same work")
    assert output.index(words) < output.index("Before")
    assert "time on the GPU" not in output and "Passed" not in output
    assert "did not do the same work" in text(*runs[::order])


def test_a_kernel_that_is_no_longer_launched_is_other_work_unless_one_takes_its_place():
    before = Run("a.db", {"x": MILLION, "y": MILLION}).launched("x", 9).launched("y", 9)
    after = Run("b.db", {"x": MILLION}).launched("x", 9)
    assert "did not launch y" in text(before, after, *GATE, status=1)
    diff(before, after, *GATE, "--pair", "[xy]=x")
    diff(before, after.code("z", {0: MILLION}).launched("z", 9), *GATE)


def test_runs_without_a_common_kernel_are_checked_only_when_paired():
    runs = Run("a.db", {"x": MILLION}), Run("b.db", {"y": MILLION // 2})
    result = diff(*runs, *GATE, status=1)
    assert (result["gate"], kinds(result)) == ("not_comparable", {"other_kernels"})
    assert "time on the GPU" not in text(*runs)
    diff(*runs, *GATE, "--pair", "x=y")


def test_runs_on_different_gpus_are_not_checked():
    runs = (Run(f"{n}.db", {"x": MILLION}, pci_id=n, device_name=f"GPU {n}") for n in (1, 2))
    assert "different GPUs" in diff(*runs, *GATE, status=1)["gate_text"]


@pytest.mark.parametrize(
    "typed, status", [("--time 0,1.5", 1), ("--time ,.5s", 1), ("--time 1, --kernel f<1,2>", 0)]
)
def test_runs_that_are_cut_at_a_fixed_time_are_not_checked(typed, status):
    runs = Run("a.db", {"x": MILLION}), Run("b.db", {"x": MILLION})
    for run in runs:
        run.sql.execute("UPDATE traces SET filter = ?", [typed])
    assert ("fixed_end" in kinds(diff(*runs, *GATE, status=status))) == bool(status)


def test_samples_per_launch_show_what_a_killed_run_hides():
    before = Run("a.db", {"x": MILLION}).launched("x", 100)
    after = Run("b.db", {"x": 650_000}, exit_status=137).launched("x", 50)
    launches = diff(before, after)["kernels"][0]["launches"]
    assert (launches["before"], launches["after"], launches["per_launch_verdict"]) == (
        100,
        50,
        "more",
    )
    assert launches["per_launch_change_percent"]["estimate"] == pytest.approx(30)
    assert re.search(
        r"10,000 +13,000 +\+30.0% .* more +per launch \(100, then 50 ", text(before, after)
    )


@pytest.mark.parametrize("launches, status", [(20, 0), (10, 4)])
def test_a_small_kernel_is_checked_per_launch(launches, status):
    before = Run("a.db", {"big": MILLION, "small": 10_000}).launched("small", 10)
    after = Run("b.db", {"big": MILLION, "small": 20_000}).launched("small", launches)
    diff(before.launched("big", 5), after.launched("big", 5), *GATE, status=status)


def test_one_kernel_that_moves_its_stalls_does_not_hide_the_growth_of_another():
    def run(path, sign, samples):
        shifts = {16 * n: 20_000 + sign * (9000 + 50 * n) * (-1) ** n for n in range(40)}
        return Run(path, {"grows": samples}).code("moves", shifts, identity="same")

    result = diff(run("a.db", 1, 20_000), run("b.db", -1, 25_000), *GATE, status=4)
    calm = diff(run("c.db", 1, 20_000), run("d.db", 1, 25_000), *GATE, status=4)
    assert named(result, "grows") == named(calm, "grows")
    assert result["after"]["dispersion"] > 100 > calm["after"]["dispersion"]


@pytest.mark.parametrize("after, status", [(128, 4), (100, 0)])
def test_too_few_samples_are_inconclusive_and_the_advised_length_settles_it(after, status):
    runs = Run("a.db", {"x": 200}), Run("b.db", {"x": 2 * after})
    result = diff(*runs, *GATE, status=1)
    assert (result["gate"], result["regression"]) == ("inconclusive", None)
    factor = result["run_longer"]
    output = flowed(text(*runs, *GATE, status=1))
    assert "Inconclusive" in output and f"about {factor} times as long" in output
    assert "Passed" not in output

    def longer(name, times):
        return Run(f"{name}.db", {"x": 200 * times}), Run(f"{name}2.db", {"x": 2 * after * times})

    diff(*longer("c", factor), *GATE, status=status)
    diff(*longer("d", max(factor // 5, 1)), *GATE, status=1)


def test_only_a_main_kernel_can_make_the_gate_inconclusive():
    def runs(name, big):
        return (Run(f"{name}{n}.db", {"big": big + n, "x": 1000 - n}) for n in (0, -80))

    assert named(diff(*runs("a", MILLION), *GATE), "x")["gate"] is None
    result = diff(*runs("b", 15_000), *GATE, status=1)
    assert (result["totals"]["gate"], named(result, "x")["gate"]) == ("passed", "inconclusive")


def shared(path, own, doubtful, kind="ambiguous", lists_candidates=True):
    """Two kernels at one address, with `doubtful` samples that either may own."""
    run = Run(path)
    for name, samples in zip("xy", own):
        run.code(name, {0: samples}, address=0x1000, identity=name)
        if doubtful and lists_candidates:
            names = dict(identity=name, name=name, short_name=name)
            sizes = dict(address=0x1000, size_bytes=64, concurrent_samples=0)
            run.insert("candidates", trace=0, samples=doubtful, **names, **sizes)
    if doubtful:
        run.samples(run.main, address=0x1000, kind=kind, sbid=doubtful)
    return run


@pytest.mark.parametrize(
    "kind, lists_candidates", [("ambiguous", True), ("ambiguous", False), ("unknown", False)]
)
def test_samples_that_gain_a_name_are_no_regression(kind, lists_candidates):
    before = shared("a.db", [730_000, MILLION], 270_000, kind, lists_candidates)
    after = shared("b.db", [MILLION, MILLION], 0)
    result = diff(before, after, *GATE, status=1)
    kernel = named(result, "x")
    assert (kernel["verdict"], kernel["before_possible"]) == ("noise", 270_000)
    assert kernel["change_percent"]["low"] < 0 == growth(result["totals"])
    assert "without a name" in result["gate_text"] and result["run_longer"] is None
    assert named(diff(after, before, *GATE, status=1), "x")["verdict"] == "noise"


@pytest.mark.parametrize("own, status", [(MILLION, 0), (2 * MILLION, 4)])
def test_ambiguity_that_both_runs_share_leaves_a_verdict(own, status):
    before, after = shared("a.db", [MILLION] * 2, 200_000), shared("b.db", [own, MILLION], 200_000)
    diff(before, after, *GATE, status=status)


@pytest.mark.parametrize("lost, samples, status", [(0.3, 0.8, 1), (0.3, 0.6, 0), (0.3, 1.2, 4)])
def test_what_the_run_after_lost_counts_against_a_pass(lost, samples, status):
    before, after = Run("a.db", {"x": MILLION}), Run("b.db", {"x": int(samples * MILLION)})
    after.window(after.main, 0, int(lost * SECOND))
    output = text(before, after, *GATE, status=status)
    assert ("less time on the GPU" in output) == (status == 0)


@pytest.mark.parametrize("window_ms, status", [(1, 0), (4, 1)])
def test_loss_weighs_as_much_as_the_busiest_stretch(window_ms, status):
    runs = Run("a.db", {"x": MILLION}), Run("b.db", {"x": MILLION})
    for run in runs:
        run.timeline(run.main, 0, SECOND // 50, sbid=MILLION)
    runs[1].window(runs[1].main, 0, window_ms * SECOND // 2000)
    diff(*runs, *GATE, status=status)


def test_loss_on_the_only_busy_tile_is_not_spread_over_the_idle_ones():
    before, after = Run("a.db", {"x": MILLION}), Run("b.db", {"x": MILLION})
    for _ in range(11):
        after.stream(0)
    after.window(after.main, 0, SECOND // 5)
    assert "record again" in diff(before, after, *GATE, status=1)["gate_text"]


def test_all_that_was_lost_may_belong_to_one_kernel():
    before, after = (Run(path, {"big": 90 * MILLION, "x": 10 * MILLION}) for path in "ab")
    after.window(after.main, 0, SECOND // 50)
    result = diff(before, after, *GATE, status=1)
    assert [named(result, name)["gate"] for name in ("big", "x")] == ["passed", "inconclusive"]


def test_loss_in_the_run_before_does_not_let_a_minor_regression_pass():
    before = Run("a.db", {"big": 99 * MILLION, "x": MILLION})
    after = Run("b.db", {"big": 99 * MILLION, "x": 2 * MILLION})
    before.window(before.main, 0, SECOND // 50)
    assert "record again" in diff(before, after, *GATE, status=1)["gate_text"]


def test_a_run_that_was_cut_short_neither_passes_nor_makes_the_other_regress():
    whole, cut = Run("a.db", {"x": MILLION}), Run("b.db", {"x": MILLION // 2})
    cut.sql.execute("UPDATE traces SET complete = 0")
    for runs in (whole, cut), (cut, whole):
        assert "record again" in diff(*runs, *GATE, status=1)["gate_text"]
        assert "time on the GPU" not in text(*runs, status=3)
