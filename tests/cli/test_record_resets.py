"""Recording through resets, hangs and lost GPUs, reported by the driver or not."""

import os
import signal
from pathlib import Path

import pytest

from harness import eustall, report
from recording import TRACE, exact_report, finish, is_covered, lossless_report, query, record
from recording import record_until, recorder, run_times, windows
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


def assert_replay_is_left_out(sim, resets=1):
    result, truth = report(TRACE), sim.truth()
    counted = report_addresses(result)
    mixed = truth.delivered_in_replay.addresses
    # Real records that came in one read with the replay may share its fate. Nothing else may.
    assert set(counted) <= set(truth.delivered.addresses) and 0xAF7E40 in counted
    for address, reasons in truth.delivered.addresses.items():
        for reason, count in reasons.items():
            least = count - mixed.get(address, {}).get(reason, 0)
            assert least <= counted.get(address, {}).get(reason, 0) <= count
    assert len(eustall("dump", "--raw", TRACE, text=False).stdout) == 64 * (
        truth.delivered.records + truth.replayed.records
    )
    assert all(is_covered(t, windows(result, "reset")) for t in run_times(sim, "engine_reset"))
    assert query("SELECT DISTINCT cause, inferred FROM windows") == [("reset", 1)]
    assert query("SELECT resets FROM streams") == [(resets,)]
    assert truth.times("enable")[-1] - truth.times("engine_reset")[-1] < 2


@pytest.mark.parametrize(
    "gpu, workload",
    [
        pytest.param("b580", [{"ms": 50}, RESET], id="never-written rings"),
        pytest.param(SMALL, [laps(1.3), RESET], id="part of a lap"),
        pytest.param(SMALL, [laps(2.4), RESET], id="two laps"),
        pytest.param(SMALL, [laps(1.8, zipf={"count": 4}), RESET], id="few addresses"),
        pytest.param(SMALL, [laps(1.97), {"idle_ms": 50}, RESET], id="a few records, when idle"),
        pytest.param(SMALL, [laps(1.3), {"idle_ms": 300}, RESET], id="when idle"),
        pytest.param(SMALL, [laps(2.4, **SPIN), RESET], id="spin loop, then idle"),
        pytest.param(SMALL, [laps(1.97, **SPIN), {"idle_ms": 50}, RESET, SPIN], id="spin goes on"),
        pytest.param(
            {**SMALL, "ring_start": 333}, [laps(2.1), RESET], id="pointers that began elsewhere"
        ),
    ],
)
def test_a_silent_reset_is_noticed_and_its_replay_is_not_counted(gpu, workload):
    sim = Simulator(gpu, workload)
    messages = record_until_resumed(sim)
    assert sim.truth().replayed.records and "reset (inferred)" in messages
    assert_replay_is_left_out(sim)


def test_a_silent_reset_is_noticed_on_coarse_scheduler_ticks():
    sim = Simulator(SMALL, [laps(2.4), RESET], hz=250)
    record_until_resumed(sim)
    assert_replay_is_left_out(sim)


def test_unread_records_are_picked_out_of_a_replay_of_young_rings():
    sim = Simulator(SMALL, [laps(0.9), RESET])
    messages = record_until_resumed(sim, "--interval", "500ms", "--on-drop", "continue")
    assert sim.truth().delivered_in_replay.records
    assert len(windows(exact_report(sim), "reset")) == 1
    assert f"{sim.truth().delivered.samples:,} samples" in messages


def test_a_second_silent_reset_is_noticed_too():
    sim = Simulator(SMALL, [laps(2.4), RESET])
    with recorder(sim) as process:
        sim.wait_for("enable", count=2)
        sim.submit(laps(0.1), RESET)
        sim.wait_for("enable", count=3)
        sim.submit({"ms": 50, **AFTER})
        finish(process, signal.SIGINT)
    assert_replay_is_left_out(sim, resets=2)


def test_a_replay_in_the_last_moments_of_a_run_is_not_counted():
    sim = Simulator(SMALL, [laps(1.3, **AFTER), {"idle_ms": 30}, RESET])
    record(sim)
    assert sim.truth().replayed.records
    assert len(windows(exact_report(sim), "reset")) == 1


@pytest.mark.parametrize("gpu, event", [("b580", RESET), ("max1100", FULL_RESET)])
def test_a_reset_that_leaves_no_sign_is_found_by_a_rearm(gpu, event):
    sim = Simulator(gpu, [event, {"xe_cores": [0]}])
    record_until_resumed(sim)
    assert sim.truth().replayed.records == 0 and sim.truth().times("enable")[1] < 2
    (window,) = windows(exact_report(sim), "reset")
    assert window["start_s"] < 0.05 and window["end_s"] > 1


def test_real_records_count_when_a_later_reset_finds_every_pointer_at_zero():
    one_core = {"xe_cores": [0]}
    workload = [laps(2 / CORES, **one_core), {"idle_ms": 60}, RESET, one_core]
    sim = Simulator(SMALL, workload)
    record_until_resumed(sim)
    assert sim.truth().replayed.records == 0
    assert len(windows(exact_report(sim), "reset")) == 1


def test_a_hang_gives_away_a_replay_that_looks_like_a_spin_loop():
    workload = [
        laps(1.8, **SPIN),
        {"idle_ms": 50},
        RESET,
        {"idle_ms": 50},
        {"event": "devcoredump"},
    ]
    sim = Simulator({**SMALL, "ring_start": 333}, workload)
    record_until_resumed(sim)
    assert sim.truth().replayed.records
    assert len(windows(exact_report(sim), "reset")) == 1


REST = {"idle_ms": 900}


@pytest.mark.parametrize(
    "workload",
    [
        pytest.param([burst(1), REST], id="burst"),
        pytest.param([laps(1), {"idle_ms": 30}, burst(1), REST], id="burst to a whole lap"),
        pytest.param([burst(1, **SPIN), {"idle_ms": 50}, burst(1, **SPIN), REST], id="twice"),
        pytest.param([laps(2, **SPIN), REST], id="spin loop to a whole lap"),
        pytest.param([laps(1.2, **SPIN), burst(0.9, **SPIN), REST], id="spin loop and burst"),
        pytest.param(
            [laps(1.2, **SPIN), {"idle_ms": 30}, burst(0.8, **SPIN), {"idle_ms": 100}, laps(0.1)],
            id="like a replay, but the stream goes on",
        ),
    ],
)
def test_real_records_before_a_silence_are_counted(workload):
    sim = Simulator(SMALL, workload)
    messages = record(sim).stderr
    lossless_report(sim)
    assert f"{sim.truth().delivered.samples:,} samples" in messages


@pytest.mark.parametrize("gpu", ["b580", "max1100"])
def test_a_needless_rearm_loses_nothing_and_shows_no_reset(gpu):
    sim = Simulator(gpu)
    with recorder(sim) as process:
        sim.wait_for("enable", count=2)
        sim.wait_for("read", count=len(sim.truth().events("read")) + 5)
        sim.submit({"ms": 30})
        finish(process, signal.SIGINT)
    lossless_report(sim)


@pytest.mark.parametrize("gpu", ["b580", "max1100"])
def test_a_command_that_holds_the_gpu_without_using_it_is_not_disturbed(gpu):
    sim = Simulator(gpu, [{"idle_ms": 1700}], clients=[{"name": "a", "busy": 0, "child": True}])
    record(sim)
    assert len(sim.truth().events("enable")) == 1


def app(**keys):
    return [{"name": "app", "child": True, **keys}]


@pytest.mark.parametrize("gpu, event", [("b580", RESET), ("max1100", FULL_RESET)])
def test_a_command_that_rests_between_kernels_does_not_hide_a_dead_stream(gpu, event):
    sim = Simulator(gpu, [event, {"xe_cores": [0]}], clients=app(busy=0.1, every_ms=500))
    record_until_resumed(sim)
    assert len(windows(exact_report(sim), "reset")) == 1


def test_work_without_records_restarts_a_stream_that_gave_no_sign_of_a_reset():
    sim = Simulator(SMALL, [{"records": 100}], clients=app(busy=0.5))
    record_until_resumed(sim)
    assert sim.truth().times("enable")[1] < 5


@pytest.mark.parametrize("gpu", ["b580", "max1100"])
def test_a_command_that_opens_the_gpu_late_is_not_disturbed(gpu):
    sim = Simulator(gpu, [{"idle_ms": 1900}, {"ms": 20}], clients=app(busy=0, from_ms=900))
    record(sim)
    lossless_report(sim)
    assert len(sim.truth().events("enable")) == 1


def test_a_command_that_rests_after_brief_work_without_records_is_not_disturbed():
    sim = Simulator(workload=[{"idle_ms": 1900}], clients=app(busy=0.01, until_ms=700))
    record(sim)
    assert len(sim.truth().events("enable")) == 1


def test_a_dead_stream_is_revived_between_rare_reads():
    sim = Simulator(workload=[RESET, {"xe_cores": [0]}])
    record_until_resumed(sim, "--interval", "900ms", "--", "sleep", "60", status=130)
    assert len(windows(exact_report(sim), "reset")) == 1


def test_an_i915_whose_users_are_all_at_rest_is_not_disturbed():
    sim = Simulator("max1100", clients=[{"name": "server", "busy": 0}])
    record(sim, "--duration", "1.7s", command=[])
    assert len(sim.truth().events("enable")) == 1


def test_work_of_another_process_revives_a_dead_stream():
    sim = Simulator("max1100", [FULL_RESET, {"xe_cores": [0]}], clients=[{"name": "a", "busy": 1}])
    record_until_resumed(sim)
    assert len(windows(exact_report(sim), "reset")) == 1 and sim.truth().times("enable")[1] < 10


def test_a_tile_that_the_command_leaves_idle_is_not_disturbed():
    sim = Simulator("max1550", [{"ms": 1900, "gts": [0], "xe_cores": [0]}], clients=app(busy=0.5))
    record(sim)
    lossless_report(sim)
    assert len(sim.truth().events("enable")) == 2


def test_a_stream_whose_reset_would_show_is_left_alone_in_silence_after_a_pause():
    sim = Simulator(SMALL, [{"records": 100}])
    for name in ("ctl", "ack"):
        os.mkfifo(name)
    with recorder(sim, "--control", "fifo:ctl,ack") as process:
        sim.submit()
        Path("ctl").write_text("disable\nenable\n")
        sim.wait_for("enable", count=2)
        sim.submit({"idle_ms": 1600})
        finish(process, signal.SIGINT)
    assert len(sim.truth().events("enable")) == 2


def test_a_replay_is_noticed_between_rare_reads_wherever_the_pointers_began():
    workload = [laps(2.1, load=0.1), RESET, {"xe_cores": [0], **AFTER}]
    sim = Simulator({**SMALL, "ring_start": 333}, workload)
    record_until_resumed(sim, "--interval", "200ms", "--on-drop", "continue")
    assert sim.truth().replayed.records
    assert_replay_is_left_out(sim)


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
