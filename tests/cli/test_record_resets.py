"""Recording through resets, hangs and lost GPUs, reported by the driver or not."""

import signal
from pathlib import Path

import pytest

import tracefile
from harness import eustall, report
from recording import TRACE, exact_report, finish, is_covered, lossless_report, query, record
from recording import record_until, recorder, run_times, windows
from scenarios import compare
from simulator import Simulator, report_addresses

RESET = {"event": "engine_reset"}
FULL_RESET = {"event": "full_reset"}
# Few Xe-cores with small rings, so that they wrap quickly.
RING_RECORDS = 1024
CORES = 4
SMALL = {"preset": "b580", "xe_cores": CORES, "ring_bytes": RING_RECORDS * 64}
SPIN = {"spin": {"address": "0x40", "reasons": {"sync": 1}}}
# Work after a reset has addresses of its own, which shows that sampling resumed.
AFTER = {"addresses": [{"address": "0xaf7e40"}]}
# What a reset replays depends on how far the recorder has read.
READ = {"await_reader": True}
# Sets earlier reads apart from a replay, even if the recorder is held up for a while.
GAP = {"idle_ms": 450}
COUNTS = "SELECT resets, engine_resets, full_resets, hangs FROM streams ORDER BY number"


def laps(count, **keys):
    """Steady work that goes round each ring so often."""
    return {"records": int(count * RING_RECORDS * CORES), "load": 0.5, "patient": True, **keys}


def burst(count, **keys):
    """The same, at once: far more records than there were ticks."""
    return laps(count, speed=100_000, **keys)


def record_until_resumed(sim, *options, enables=2, status=0):
    with recorder(sim, *options) as process:
        sim.wait_for("enable", count=enables, timeout_s=30)
        sim.submit({"ms": 50, **AFTER})
        return finish(process, signal.SIGINT, status)


def app(**keys):
    return [{"name": "app", "child": True, "runs_steps": True, **keys}]


def causes(result):
    return [(window["cause"], window["inferred"]) for window in result["drop_windows"]]


def assert_replay_is_left_out(sim, expected=(("reset", True),)):
    outcome = compare(sim)
    assert sim.truth().replayed.records and 0xAF7E40 in report_addresses(outcome.report)
    assert (outcome.false_samples, outcome.untold_records) == (0, 0)
    assert sorted(causes(outcome.report)) == sorted(expected)
    assert query("SELECT resets FROM streams") == [(expected.count(("reset", True)),)]


CLEARED = {**SMALL, "dirty_page_period": 0}
MOVED = {**SMALL, "ring_start": 333}
GOES_ON = {"load": 0.01}
AT_WORK = [{"ms": 10}, READ, {"ms": 40}]
THIRD_LAP = [laps(2.1), READ, laps(0.3)]


@pytest.mark.parametrize(
    "gpu, workload",
    [
        pytest.param("b580", [*AT_WORK, RESET], id="never-written rings"),
        pytest.param(CLEARED, [*AT_WORK, RESET], id="blank rings"),
        pytest.param(SMALL, [laps(1.3), RESET], id="part of a lap"),
        pytest.param(SMALL, [*THIRD_LAP, RESET], id="two laps"),
        pytest.param(SMALL, [*THIRD_LAP, {**RESET, "scanned": 2}], id="during the worker's scan"),
        pytest.param(SMALL, [laps(1.8, zipf={"count": 4}), RESET], id="few addresses"),
        pytest.param(SMALL, [laps(1.97), READ, {"idle_ms": 150}, RESET], id="a few records"),
        pytest.param(SMALL, [laps(1.3), READ, {"idle_ms": 300}, RESET], id="when idle"),
        pytest.param(
            MOVED, [laps(1.9), READ, laps(0.2), RESET, GOES_ON], id="pointers that began elsewhere"
        ),
    ],
)
def test_a_silent_reset_is_established_and_its_replay_is_not_counted(gpu, workload):
    sim = Simulator(gpu, workload, clients=app())
    assert "restart" in record_until_resumed(sim)
    assert_replay_is_left_out(sim)
    assert report(TRACE, "--count-suspect")["totals"] == report(TRACE)["totals"]


@pytest.mark.parametrize("lap_count", [1.92, 1.96])
def test_a_small_replay_in_one_read_with_many_real_records_is_not_counted(lap_count):
    late = {"event": "starve", "ms": 400}
    sim = Simulator(SMALL, [laps(1.1), READ, late, laps(lap_count - 1.1), RESET], clients=app())
    record_until_resumed(sim)
    outcome = compare(sim)
    assert sim.truth().replayed.records and not outcome.false_samples
    assert windows(outcome.report, "suspect") or windows(outcome.report, "reset")


def test_the_replay_of_a_spin_loop_is_only_suspected():
    sim = Simulator(SMALL, [laps(2.1, **SPIN), READ, laps(0.3, **SPIN), RESET])
    record_until_resumed(sim)
    assert_replay_is_left_out(sim, [("suspect", False), ("restart", False)])


@pytest.mark.parametrize("period", [1, 8])
@pytest.mark.parametrize("rest", [[], [{"idle_ms": 300}]], ids=["at the end", "earlier"])
def test_what_the_rings_held_before_stays_out_of_the_trace(period, rest):
    sim = Simulator({**SMALL, "dirty_page_period": period}, [*AT_WORK, {"ms": 100}, RESET, *rest])
    record(sim)
    assert sim.truth().replayed.records
    assert b"private" not in eustall("dump", "--raw", TRACE, text=False).stdout
    outcome = compare(sim)
    assert causes(outcome.report) == [("reset", True)] and not outcome.false_samples


def test_a_second_silent_reset_is_noticed_too():
    sim = Simulator(SMALL, [*THIRD_LAP, RESET])
    with recorder(sim) as process:
        sim.wait_for("enable", count=2)
        sim.submit(laps(0.1), READ, {"idle_ms": 150}, RESET)
        sim.wait_for("enable", count=3)
        sim.submit({"ms": 50, **AFTER})
        finish(process, signal.SIGINT)
    assert_replay_is_left_out(sim, [("reset", True)] * 2)


def test_a_replay_in_the_last_moments_of_a_run_is_not_counted():
    sim = Simulator(SMALL, [laps(1.3, **AFTER), READ, {"idle_ms": 200}, RESET])
    record(sim)
    outcome = compare(sim)
    assert sim.truth().replayed.records and not outcome.false_samples
    assert causes(outcome.report) in ([("reset", True)], [("suspect", False)])


def test_a_replay_is_left_out_between_rare_reads():
    sim = Simulator(
        MOVED, [laps(1.8, load=0.1), READ, laps(0.3, load=0.1), RESET, GOES_ON], clients=app()
    )
    record_until_resumed(sim, "--interval", "200ms", "--on-drop", "continue")
    assert_replay_is_left_out(sim)


def test_a_replay_is_left_out_of_the_piece_that_it_falls_into():
    sim = Simulator(SMALL, [laps(2.4), READ, GAP, RESET, {"idle_ms": 900}])
    record(sim, "--switch-output", "300ms")
    assert report(*Path().glob("t.part*"))["totals"]["records"] == sim.truth().delivered.records


def test_a_hang_gives_away_a_replay_that_looks_like_a_spin_loop():
    hang = [{"idle_ms": 200}, {"event": "devcoredump"}]
    sim = Simulator(MOVED, [laps(1.8, **SPIN), READ, GAP, RESET, *hang])
    record_until_resumed(sim)
    assert sim.truth().replayed.records
    assert len(windows(exact_report(sim), "reset")) == 1


@pytest.mark.parametrize("gpu, event", [("b580", RESET), ("max1100", FULL_RESET)])
@pytest.mark.parametrize("work", [[GOES_ON], [{"ms": 10}, {"idle_ms": 300}] * 12])
def test_a_reset_that_leaves_no_sign_gives_a_restart_and_no_claim(gpu, event, work):
    sim = Simulator(gpu, [event, *work], clients=app())
    record_until_resumed(sim)
    outcome = compare(sim)
    assert causes(outcome.report) == [("restart", False)] and not outcome.untold_records
    assert outcome.report["streams"][0]["resets"] == 0
    assert "may have been lost" in eustall("analyze", TRACE).stdout


def test_every_tile_is_restarted_when_their_gpu_works_without_records():
    sim = Simulator("max1550", [FULL_RESET, GOES_ON], clients=app())
    record_until_resumed(sim, enables=4)
    assert causes(exact_report(sim)) == [("restart", False)] * 2


def test_work_without_records_at_the_end_of_a_run_is_a_suspicion():
    sim = Simulator(
        "max1100", [{"ms": 30}, {"idle_ms": 300}, FULL_RESET, {"ms": 300}], clients=app()
    )
    record(sim)
    outcome = compare(sim)
    assert len(outcome.report["drop_windows"]) == 1 and not outcome.untold_records
    assert not windows(outcome.report, "reset")


REST = {"idle_ms": 900}


@pytest.mark.parametrize(
    "workload",
    [
        pytest.param([burst(0.99), REST], id="burst"),
        pytest.param([laps(1), READ, {"idle_ms": 30}, burst(0.99), REST], id="work and burst"),
        pytest.param(
            [
                laps(1.2, **SPIN),
                READ,
                {"idle_ms": 30},
                burst(0.8, **SPIN),
                {"idle_ms": 200},
                laps(0.1),
            ],
            id="like a replay, but the stream goes on",
        ),
    ],
)
def test_real_records_before_a_silence_are_counted(workload):
    sim = Simulator(SMALL, workload)
    messages = record(sim).stderr
    lossless_report(sim)
    assert f"{sim.truth().delivered.samples:,} samples" in messages


@pytest.mark.parametrize("before", [[laps(1.2, **SPIN)], [burst(0.9, **SPIN), {"idle_ms": 50}]])
def test_a_burst_of_equal_records_is_at_worst_a_suspicion(before):
    """Whether it is one depends on how the machine's load divides the burst among reads."""
    sim = Simulator(SMALL, [*before, burst(0.9, **SPIN), REST])
    record(sim)
    result = exact_report(sim, TRACE, "--count-suspect")
    assert not windows(result, "reset") and result["streams"][0]["resets"] == 0


def test_new_records_that_happen_to_end_at_a_whole_lap_are_counted():
    sim = Simulator(SMALL, [laps(1), READ, {"idle_ms": 30}, burst(1), REST])
    record(sim)
    assert causes(exact_report(sim)) == [("restart", False)]


def test_a_burst_that_cannot_be_told_from_a_replay_is_called_a_suspicion():
    sim = Simulator(SMALL, [laps(1.25, **SPIN), READ, GAP, burst(0.75, **SPIN), REST])
    record(sim)
    result = report(TRACE)
    (stream,) = result["streams"]
    assert stream["resets"] == 0 and windows(result, "suspect") and not windows(result, "reset")
    assert (stream["records"], stream["suspect_records"]) == (5120, 3072)
    text = " ".join(eustall("analyze", TRACE).stdout.split())
    assert "suspected, but cannot be established" in text and "--count-suspect" in text
    (stream,) = exact_report(sim, TRACE, "--count-suspect")["streams"]
    assert (stream["suspect_records"], stream["counted_suspect_records"]) == (0, 3072)


@pytest.mark.parametrize(
    "start, lap_count, suspect_records",
    [(0.985, 5, 0), (0.985, 3, 8000), (0.7, 5, 8000)],
    ids=["more than a replay", "no more than a replay", "begun before the burst"],
)
def test_a_burst_is_real_if_a_large_backlog_follows_it(start, lap_count, suspect_records):
    replays, lap_bytes, spin = 16 | 32, 2 * (512 << 10), tracefile.record(0x40, sync=1)
    trace = tracefile.Trace(flags=replays)
    trace.reads((0.5, spin * 10), (1, spin * 8000))
    trace.event("backlog", start, 1.5, value=lap_count * lap_bytes)
    (stream,) = report(trace.save(TRACE, end=2))["streams"]
    assert (stream["suspect_records"], stream["records"]) == (
        suspect_records,
        8010 - suspect_records,
    )


def test_a_kernel_that_reports_resets_has_no_read_doubted():
    sim = Simulator(SMALL, [laps(2, **SPIN), REST], kernel="7.2")
    record(sim)
    lossless_report(sim)


BRIEF_WORK = [{"ms": 10}, {"idle_ms": 1500}] * 2
LEADING_COUNTER = [{"idle_ms": 700}, {"idle_ms": 200, "busy": True}, {"ms": 10}] * 3


@pytest.mark.parametrize(
    "gpu, workload, clients",
    [
        pytest.param("b580", BRIEF_WORK, [], id="users unseen"),
        pytest.param("max1100", BRIEF_WORK, app(), id="rests"),
        pytest.param("b580", [{"idle_ms": 1600}, {"ms": 20}], app(from_ms=900), id="opens late"),
        pytest.param("max1100", LEADING_COUNTER, app(), id="counter ahead of the records"),
        pytest.param("max1550", [{"ms": 1500, "gts": [0], **GOES_ON}], app(), id="idle tile"),
    ],
)
def test_a_stream_is_not_restarted_without_a_reason(gpu, workload, clients):
    sim = Simulator(gpu, workload, clients=clients)
    record(sim)
    result = lossless_report(sim)
    assert len(sim.truth().events("enable")) == len(result["streams"])


@pytest.mark.parametrize(
    "gpu, machine", [("b580", {"kernel": "7.2"}), ("max1100", {"cap_sys_admin": True})]
)
def test_where_resets_are_reported_work_without_records_is_told_and_restarts_nothing(gpu, machine):
    sim = Simulator(gpu, [{"idle_ms": 1300, "busy": True}], clients=app(), **machine)
    assert "the GPU was busy" in record(sim).stderr
    assert len(sim.truth().events("enable")) == 1 and report(TRACE)["drop_windows"] == []
    text = eustall("analyze", TRACE).stdout
    assert "was busy" in text and "No data was lost" not in text


def test_an_overflows_window_holds_the_loss_when_the_worker_was_late():
    sim = Simulator(SMALL, [{"ms": 30}, {"event": "starve", "ms": 400}, {"ms": 500, "load": 1}])
    record(sim)
    outcome = compare(sim)
    assert sim.truth().dropped.records and not outcome.untold_records


def test_a_reset_that_xe_reports_gives_a_window_on_its_own_gt():
    sim = Simulator(["b580", "b580"], [{"ms": 50}, {**RESET, "gpus": [1]}], kernel="7.2")
    record_until_resumed(sim, enables=3)
    result = exact_report(sim)
    assert result["drop_windows"] == windows(result, "reset", stream=1)
    assert is_covered(run_times(sim, "engine_reset")[0], result["drop_windows"])
    assert query("SELECT inferred FROM windows") == [(0,)]
    assert [row[0] for row in query(COUNTS)] == [0, 1]
    assert 0xAF7E40 in sim.truth(gpu=1).delivered.addresses


def test_engine_resets_on_i915_are_counted_for_each_tile():
    on_second = {**RESET, "gts": [1]}
    sim = Simulator({"preset": "max1550", "engine_resets": 5}, [{"ms": 30}, on_second, on_second])
    record_until_resumed(sim, enables=3)
    result = exact_report(sim)
    assert [row[1:3] for row in query(COUNTS)] == [(0, None), (2, None)]
    assert all(is_covered(t, windows(result, "reset", 1)) for t in run_times(sim, "engine_reset"))
    assert windows(result, "reset", 0) == []


def test_a_full_reset_on_i915_reopens_the_stream():
    sim = Simulator("max1100", [{"ms": 30}, FULL_RESET], cap_sys_admin=True)
    record_until_resumed(sim)
    result = exact_report(sim)
    assert 0xAF7E40 in report_addresses(result) and query(COUNTS)[0][:3] == (1, 0, 1)
    assert is_covered(run_times(sim, "full_reset")[0], windows(result, "reset"))
    assert sim.truth().forbidden == []


def test_a_hang_and_its_reset_count_once_each():
    sim = Simulator(workload=[{"ms": 30}, {"event": "devcoredump"}, RESET], kernel="7.2")
    assert "hang" in record_until_resumed(sim)
    assert len(windows(exact_report(sim), "reset")) == 1
    assert query(COUNTS) == [(1, None, None, 1)]


@pytest.mark.parametrize(
    "gpu, kernel, event",
    [("b580", "6.17", "wedge"), ("b580", "7.2", "wedge"), ("max1100", "6.17", "unplug")],
)
def test_a_lost_gpu_ends_only_its_own_stream(gpu, kernel, event):
    workload = [{"ms": 30}, {"event": event, "gpus": [0]}, {"ms": 400, "xe_cores": [0]}]
    sim = Simulator([gpu, gpu], workload, kernel=kernel)
    assert "no longer sampled" in record(sim).stderr
    assert exact_report(sim)["traces"][0]["complete"]
    assert query("SELECT failure IS NOT NULL FROM streams ORDER BY number") == [(1,), (0,)]
    assert sim.truth(gpu=1).delivered.records == sim.truth(gpu=1).generated.records


def test_a_recording_without_a_command_ends_with_its_last_gpu():
    sim = Simulator()
    assert "wedged" in record_until(sim, {"event": "wedge"})
    assert exact_report(sim)["traces"][0]["complete"]
