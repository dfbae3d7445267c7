"""What eustall diff matches, corrects and says. The other test_diff files have the rest."""

import itertools
import json
import re
from pathlib import Path

import pytest

import gpu_code
from diffs import MILLION, Run, diff, growth, kinds, text
from faults import Fault
from harness import DATA, eustall
from tracefile import Trace, record
from wide import address

IMPORTS = DATA / "imports"


def test_kernels_are_matched_by_name_and_never_by_address():
    before = Run("a.db").code("x", {0: MILLION}, address=0x1000).code("y", {0: 500}, address=0x2000)
    after = Run("b.db").code("y", {0: 510}, address=0x1000).code("x", {0: 750_000}, address=0x2000)
    result = diff(before, after)
    assert [(k["name"], growth(k), k["verdict"]) for k in result["kernels"]] == [
        ("x", -25, "fewer"),
        ("y", 2, "noise"),
    ]
    assert result["weaknesses"] == [] and result["regression"] is None
    assert "less time on the GPU: -25.0%" in text(before, after)


def test_a_change_within_the_noise_is_called_that():
    runs = Run("a.db", {"x": 10_000}), Run("b.db", {"x": 10_100})
    assert "The change is within the noise: +1.0%" in text(*runs)


def test_identical_code_is_matched_by_offset_even_if_its_lines_moved():
    before = Run("a.db").code("x", {0: 9000, 16: 9000}, {0: 3, 16: 4}, identity="same")
    after = Run("b.db").code("x", {0: 9000, 16: 27000}, {0: 4, 16: 5}, identity="same")
    (kernel,) = diff(before, after)["kernels"]
    assert kernel["matched_by"] == "offset"
    places = [(p["offset"], p["line"], growth(p), p["verdict"]) for p in kernel["places"]]
    assert places == [("0x10", 5, 200, "more"), ("0x0", 4, 0, "noise")]
    assert re.search(r"\+200.0% .* more +\+0x10 k.cl:5 \(was 4\) mad", text(before, after))


@pytest.mark.parametrize("bare", [0, 1])
def test_identical_code_has_its_instructions_from_whichever_run_knows_them(bare):
    runs = [Run(path).code("x", {0: 9000}, identity="same") for path in ("a.db", "b.db")]
    runs[bare].set("instructions", text=None)
    (kernel,) = diff(*runs)["kernels"]
    assert [place["instruction"] for place in kernel["places"]] == ["mad"]


def test_builds_beyond_the_busiest_are_matched_by_line_too():
    def builds(path, first, sbid):
        trace = Trace(layout="pvc")
        for k in range(100):
            elf = gpu_code.rebuilt(gpu_code.generated(1000, "gemm"), first + k)
            trace.load(trace.module(elf), [address(4 * k, 0)])
        hits = [record(address(4 * k, i), "pvc", sbid=sbid) for k in range(100) for i in (4, 10)]
        trace.reads((1, b"".join(hits)))
        return trace.save(path, end=2)

    (kernel,) = diff(builds("a.eustall", 1, 10), builds("b.eustall", 101, 30))["kernels"]
    places = [(p["file"], p["line"], p["before"], p["after"]) for p in kernel["places"]]
    assert places == [("generated.cl", 5, 1000, 3000), ("generated.cl", 11, 1000, 3000)]


def test_changed_code_is_matched_by_line_across_checkouts():
    before = Run("a.db").code("x", {0: 9000, 16: 8000}, {0: 3, 16: 4}, "/a/k.cl", identity="1")
    after = Run("b.db")
    after.code("x", {0: 1000, 16: 9000, 32: 1000}, {0: 4, 16: 3, 32: 4}, "/b/k.cl", identity="2")
    (kernel,) = diff(before, after)["kernels"]
    assert kernel["matched_by"] == "line"
    places = [(p["file"], p["line"], p["before"], p["after"]) for p in kernel["places"]]
    assert places == [("/b/k.cl", 4, 8000, 2000), ("/b/k.cl", 3, 9000, 9000)]


def test_changed_code_without_lines_is_compared_only_as_a_whole():
    runs = [Run(f"{name}.db").code("x", {0: 9000}, identity=name) for name in "ab"]
    (kernel,) = diff(*runs)["kernels"]
    assert (kernel["matched_by"], kernel["places"], kernel["verdict"]) == (None, [], "noise")


def test_each_reason_has_its_change_in_share_with_an_interval():
    before = Run("a.db").code("x", {0: dict(sbid=60_000, active=30_000, sync=10_000)})
    after = Run("b.db").code("x", {0: dict(sbid=20_000, active=25_000, sync=5_000)})
    result = diff(before, after)
    reasons = result["totals"]["reasons"]
    assert reasons == result["kernels"][0]["reasons"]
    verdicts = [reasons[reason]["verdict"] for reason in ("sbid", "active", "sync", "send")]
    assert verdicts == ["fewer", "more", "noise", "noise"]
    change = reasons["sbid"]["change_points"]
    assert -22 < change["low"] < change["estimate"] == pytest.approx(-20)
    assert -20 < change["high"] < -18
    assert re.search(r"60.0% +40.0% +-20.0 .* fewer +sbid", text(before, after))


@pytest.mark.parametrize(
    "rate, clock_hz, samples", [(251, 19_200_000, 4), (1004, 38_400_000, 2), (502, None, 2)]
)
def test_samples_are_corrected_for_rate_and_clock(rate, clock_hz, samples):
    before = Run("a.db", {"x": MILLION}, rate_cycles=1004, reference_clock_hz=19_200_000)
    after = Run("b.db", {"x": samples * MILLION}, rate_cycles=rate, reference_clock_hz=clock_hz)
    totals = diff(before, after, "--fail-above", 5)["totals"]
    assert (totals["after"], totals["after_corrected"]) == (samples * MILLION, MILLION)
    assert "corrected to the rate of the run before" in text(before, after)


def test_each_stream_is_corrected_by_its_own_rate():
    after = Run("b.db", {"x": MILLION})
    after.samples(after.stream(0, rate_cycles=251), 0, 0, sbid=2 * MILLION)
    assert growth(diff(Run("a.db", {"x": MILLION}), after)["kernels"][0]) == 50


def test_new_and_vanished_kernels_are_listed_and_count_through_the_whole_run():
    before = Run("a.db", {"kept": MILLION, "old_name": MILLION})
    renamed = Run("b.db", {"kept": MILLION, "new_name": MILLION})
    result = diff(before, renamed, "--fail-above", 5)
    statuses = {kernel["name"]: kernel["status"] for kernel in result["kernels"]}
    assert statuses == {"kept": "both", "old_name": "vanished", "new_name": "new"}
    assert re.search(
        r"New kernels\n.*\n.*new_name\n\nVanished kernels\n.*\n.*old_name", text(before, renamed)
    )
    added = Run("c.db", {"kept": MILLION, "old_name": MILLION, "extra": MILLION // 5})
    assert diff(before, added, "--fail-above", 5, status=4)["totals"]["regression"]


def test_large_records_and_a_noisy_machine_widen_the_interval():
    before, after = Run("a.db", {"x": 50_000}), Run("b.db", {"x": 55_000})
    assert diff(before, after)["totals"]["verdict"] == "more"
    assert diff(before, after, "--noise", 5)["totals"]["verdict"] == "noise"
    lumpy = diff(Run("c.db", {"x": 50_000}, records=250), Run("d.db", {"x": 55_000}, records=275))
    assert lumpy["totals"]["verdict"] == "noise" and kinds(lumpy) == {"few_samples"}


def test_scatter_among_instructions_widens_the_interval_but_a_real_change_does_not():
    def compared(path, samples):
        after = Run(path).code("x", dict(zip(range(0, 640, 16), samples)), identity="same")
        return diff(before, after)

    before = Run("a.db").code("x", dict.fromkeys(range(0, 640, 16), 1000), identity="same")
    one_changed = compared("b.db", [5000] + [1000] * 39)
    assert (one_changed["after"]["dispersion"], one_changed["totals"]["verdict"]) == (1, "more")
    assert compared("c.db", [1200] * 40)["after"]["dispersion"] == 1

    # Each instruction is off by several times what independent samples would allow.
    shifts = {16 * n: (200 + n) * (-1) ** n for n in range(40)}
    runs = [
        Run(f"run{sign}.db").code(
            "x", {at: 2000 - at + sign * shift for at, shift in shifts.items()}, identity="same"
        )
        for sign in (1, -1)
    ]
    assert 50 < diff(*runs)["after"]["dispersion"] <= 255


@pytest.mark.parametrize(
    "kind, spoil",
    [
        ("drops", lambda run: run.window(run.main, 5, 9)),
        ("other_gpu", lambda run: run.sql.execute("UPDATE streams SET pci_id = 0xe20c")),
        ("other_gpu", lambda run: run.samples(run.stream(0, records=1 << 50), 0, 0, sbid=1)),
        ("unknown_rates", lambda run: run.sql.execute("UPDATE streams SET rate_cycles = NULL")),
        ("unknown_loss", lambda run: run.sql.execute("UPDATE traces SET loss_known = 0")),
        ("other_filter", lambda run: run.sql.execute("UPDATE traces SET filter = '--time 1,'")),
        ("incomplete", lambda run: run.stream(0, failure="busy")),
        ("paused", lambda run: run.event(None, "pause", 5, 9, trace=0)),
        ("other_clients", lambda run: run.event(run.main, "other_client", 5, 9, 77, "game")),
        ("unnamed_samples", lambda run: run.samples(run.main, address=64, sbid=MILLION)),
    ],
)
def test_what_weakens_a_comparison_is_said(kind, spoil):
    before, after = Run("a.db", {"x": MILLION}), Run("b.db", {"x": MILLION})
    spoil(after)
    (weakness,) = diff(before, after)["weaknesses"]
    assert weakness["kind"] == kind
    assert f"The comparison is weak ! {weakness['text']}" in " ".join(text(before, after).split())


def test_a_damaged_input_gives_status_3_unless_it_regressed_anyway():
    after = Run("b.db", {"x": 2 * MILLION})
    after.sql.execute("UPDATE traces SET complete = 0")
    before = Run("a.db", {"x": MILLION})
    assert kinds(diff(before, after, status=3)) == {"incomplete"}
    diff(before, after, "--fail-above", 5, status=4)


def test_an_unreadable_run_fails_the_comparison_and_is_named():
    good = Run("a.db", {"x": 1000}).save()
    for runs, named in (["x", good], "x"), ([good, "y"], "y"), (["x", "y"], "x"):
        result = eustall("diff", *runs, status=1)
        assert result.stdout == "" and re.findall(r"\b[xy]\b", result.stderr) == [named]


def test_a_counter_that_one_run_lacks_is_left_out_of_both():
    before = Run("a.db").code("x", {0: dict(sbid=MILLION, other=None)})
    after = Run("b.db").code("x", {0: dict(sbid=MILLION, other=MILLION)})
    result = diff(before, after, "--fail-above", 5, status=1)
    assert growth(result["totals"]) == 0 and kinds(result) == {"missing_counter"}
    assert result["totals"]["reasons"]["other"]["after_percent"] is None


def test_against_a_run_without_names_only_the_whole_is_compared():
    bare = Run("a.db")
    bare.samples(bare.main, address=64, sbid=MILLION)
    result = diff(bare, Run("b.db", {"x": 2 * MILLION}))
    assert (growth(result["totals"]), result["kernels"], kinds(result)) == (100, [], {"no_names"})


@pytest.mark.parametrize("order", [1, -1])
def test_a_run_without_samples_cannot_pass_the_check(order):
    runs = [Run("a.db", {"x": MILLION}), Run("b.db")][::order]
    assert "has no samples" in text(*runs)
    result = diff(*runs, "--fail-above", 5, status=1)
    assert result["regression"] is None and result["totals"]["verdict"] is None


def test_iaprof_counts_compare_only_with_their_own_kind():
    iaprof, unitrace = IMPORTS / "iaprof.txt", IMPORTS / "unitrace-u5.csv"
    totals = diff(iaprof, unitrace)["totals"]
    assert totals["verdict"] is None and totals["reasons"]["sync"]["verdict"] == "more"
    assert "iaprof" in eustall("diff", iaprof, unitrace, "--fail-above", 5, status=1).stderr
    assert diff(iaprof, iaprof)["totals"]["verdict"] == "noise"


def test_other_tools_profiles_are_compared_by_name_and_line():
    once = IMPORTS / "unitrace-u5.csv"
    twice = Path("twice.csv")
    twice.write_text(once.read_text() * 2)
    result = diff(once, twice, "--fail-above", 5, status=4)
    assert [(growth(k), k["matched_by"]) for k in result["kernels"]] == [(100, "line")] * 2
    assert kinds(result) == {"unknown_rates", "unknown_loss"}
    assert result["before"]["drop_windows"] is None


def test_the_classes_of_wait_that_grew_or_shrank_are_named():
    def run(path, loads, barriers):
        db = Run(path)
        kernel = db.kernel("x")
        load = "load.ugm.d32.a64 (16|M0) r8:1 [r4:2] {$1}"
        for index, code in enumerate([load, "add (16|M0) r9:f r8:f r8:f {$1.dst}", "sync.bar 0x0"]):
            db.instruction(kernel, 16 * index, code)
        db.samples(db.main, kernel, 16, sbid=loads, active=1000)
        db.samples(db.main, kernel, 32, sync=barriers)
        # Nothing is known to cause these, so they are in no class.
        db.samples(db.main, kernel, 0, sbid=500)
        return db

    runs = run("a.db", 80_000, 10_000), run("b.db", 20_000, 30_000)
    result = diff(*runs)
    assert result["totals"]["classes"] == result["kernels"][0]["classes"]
    classes = [(c["class"], growth(c), c["verdict"]) for c in result["totals"]["classes"]]
    assert classes == [("global_load", -75, "fewer"), ("barrier", 200, "more")]
    assert re.search(r"Waits.*\n.*\n.*fewer +global_load\n.*more +barrier\n", text(*runs))
    runs[0].sql.execute("UPDATE instructions SET text = NULL")
    assert diff(*runs)["totals"]["classes"] is None


def test_reports_go_to_files_but_never_over_an_input():
    runs = Run("a.db", {"x": MILLION}), Run("b.db", {"x": 2 * MILLION})
    assert text(*runs, "-o", "d.txt", "-o", "d.JSON", "--fail-above", 5, status=4) == ""
    assert "Regression" in Path("d.txt").read_text()
    assert json.loads(Path("d.JSON").read_text())["regression"]
    text(*runs, "-o", "a.db", "--format", "json", "-f", status=1)
    assert growth(diff(*runs)["totals"]) == 100


def test_names_stay_text():
    name = b"k\x1b[2J\xff"
    runs = [
        Run(f"{count}.db").code(name, {0: count}, {0: 1}, name) for count in (MILLION, 2 * MILLION)
    ]
    assert "\x1b" not in text(*runs, "--fail-above", 5, status=4)
    assert diff(*runs)["kernels"][0]["name"] == "k\x1b[2J\ufffd"


@pytest.mark.parametrize(
    "arguments",
    [["a"], ["a", "b", "c"], ["-", "-"], ["a", "b", "--format", "csv"], ["a", "b", "-o", "d.csv"]]
    + [["a", "b", "--pair", value] for value in ("x", "x=", "=x")]
    + [["a", "b", "--accept", value] for value in ("pause", "failed_command", "")]
    + [["a", "b", "--fail-above", value] for value in ("-1", "nan", "5x", "2,5", "")],
)
def test_wrong_usage_gives_status_2(arguments):
    eustall("diff", *arguments, status=2)


def test_a_failed_allocation_gives_an_error_or_the_right_answer():
    arguments = ["diff", IMPORTS / "unitrace-u5.csv", IMPORTS / "iaprof.txt", "--format", "json"]
    counter = Fault.allocation(0)
    expected = eustall(*arguments, env=counter.env()).stdout
    # The last allocations are the comparison's; most before them are SQLite's.
    last = range(counter.seen - 3000, counter.seen, 79)
    for n in itertools.chain(last, range(1, counter.seen, counter.seen // 15 + 1)):
        fault = Fault.allocation(max(n, 1))
        result = eustall(*arguments, env=fault.env(), status=None)
        assert (result.returncode, result.stdout) == (0, expected) or (
            result.returncode == 1 and "memory" in result.stderr
        ), (n, result.stderr)
