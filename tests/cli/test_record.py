"""Recording: exact counts, overflow windows, several streams, and the run's context."""

import csv
import signal
import subprocess
import time

import pytest

from harness import eustall, report, shared_data
from recording import (
    READ,
    TRACE,
    exact_report,
    finish,
    is_covered,
    lossless_report,
    query,
    record,
    recorder,
    run_times,
    windows,
)
from simulator import FIRST_CLIENT_PID, Simulator, report_addresses

OVERFLOW = {"event": "overflow"}


@pytest.mark.parametrize(
    "gpu, layout", [("pvc", "pvc"), ("b580", "xe2"), ("cri", "xe3p"), ("max1100", "pvc")]
)
def test_counts_and_bytes_equal_the_truth(gpu, layout):
    work = {"ms": 100, "zipf": {"count": 300, "base": "0x8000ffbe0000"}}
    sim = Simulator(gpu, [work], keep_bytes=True)
    messages = record(sim, "--gt", 0).stderr
    result, truth = lossless_report(sim), sim.truth()
    assert [stream["layout"] for stream in result["streams"]] == [layout]
    assert eustall("dump", "--raw", TRACE, text=False).stdout == truth.bytes
    assert f"{truth.delivered.samples:,} samples" in messages and "no drops" in messages
    assert messages.endswith(f"next: eustall analyze {TRACE}\n")
    assert truth.forbidden == []


@pytest.mark.parametrize("gpu", ["b580", "max1100"])
def test_a_20_ms_command_loses_no_record(gpu):
    sim = Simulator(gpu)
    record(sim, command=sim.command({"ms": 20}))
    lossless_report(sim)
    assert sim.truth().unsampled.records == 0


@pytest.mark.parametrize("gpu, hz", [("b580", 250), ("b580", 100), ("max1100", 250)])
def test_short_kernels_with_gaps_come_through_whole_on_coarse_scheduler_ticks(gpu, hz):
    def kernel(number):
        return {"ms": 1 + number % 3, "zipf": {"count": 2}, "samples": 1}

    steps = [step for n in range(16) for step in ({"idle_ms": 3 * n}, kernel(n))]
    sim = Simulator(gpu, steps, hz=hz)
    record(sim, "--rate", 1757)
    lossless_report(sim)


def test_a_profile_from_real_hardware_comes_through_whole():
    counts = shared_data("pvc-capture/counts.csv")
    sim = Simulator("max1100", [{"csv": counts}])
    record(sim)
    result = lossless_report(sim)
    with open(counts, newline="") as file:
        assert len(result["ips"]) == len(list(csv.DictReader(file))) == 77
    totals = result["totals"]
    assert totals["samples"] == 521_533
    assert (totals["reasons"]["sbid"], totals["reasons"]["active"]) == (429_847, 56_018)
    assert (result["ips"][0]["ip"], result["ips"][0]["samples"]) == ("0x100c08", 270_085)


@pytest.mark.parametrize("gpu", ["b580", "max1100"])
def test_each_overflow_has_a_window_of_its_own_even_after_idleness(gpu):
    busy, rest, overflow = [{"ms": 100}, READ], [{"idle_ms": 100}, READ], [OVERFLOW, READ]
    sim = Simulator(gpu, [*busy, *overflow, *busy, *overflow, *busy, *rest, *overflow, *busy])
    record(sim)
    found = windows(exact_report(sim), "overflow")
    for seconds, window in zip(run_times(sim, "overflow"), found, strict=True):
        assert is_covered(seconds, [window])
    assert len(found) == 3


@pytest.mark.parametrize("gpu", ["b580", "max1100"])
def test_rings_that_fill_while_the_recorder_is_stopped_give_a_window(gpu):
    sim = Simulator(gpu, [{"load": 1, "speed": 4, "xe_cores": [1], "wall_clock": True}])
    with recorder(sim, "--rate", 251) as process:
        sim.wait_for("read", count=3)
        process.send_signal(signal.SIGSTOP)
        time.sleep(0.2)
        process.send_signal(signal.SIGCONT)
        sim.wait_for("overflow")
        # The user hears of it while the recording runs.
        assert "overflow" in process.stderr.readline() + process.stderr.readline()
        finish(process, signal.SIGINT)
    assert is_covered(run_times(sim, "overflow")[0], windows(exact_report(sim), "overflow"))


def test_six_gpus_of_two_tiles_go_into_one_trace():
    sim = Simulator({"preset": "max1550", "count": 6}, [{"ms": 40, "load": 0.05}])
    record(sim)
    streams = lossless_report(sim)["streams"]
    truths = sim.truth().streams
    assert len(streams) == len(truths) == 12
    for stream, ((gpu, gt), truth) in zip(streams, truths.items()):
        assert (stream["device"]["pci_address"], stream["gt"]) == (f"0000:{3 + gpu:02x}:00.0", gt)
        assert stream["samples"] == truth.delivered.samples


@pytest.mark.parametrize(
    "options, expected",
    [
        ([], [(1, 0), (1, 1), (2, 0)]),
        (["-d", "2"], [(2, 0)]),
        (["-d", "0000:04:00.0", "-d", "/dev/dri/renderD129"], [(1, 0), (1, 1)]),
        (["--gt", "1"], [(1, 1)]),
    ],
)
def test_device_and_gt_narrow_the_recording(options, expected):
    sim = Simulator(["dg2", "max1550", "b580"])
    record(sim, *options, command=sim.command({"ms": 10}))
    assert list(sim.truth().streams) == expected
    assert len(lossless_report(sim)["streams"]) == len(expected)


@pytest.mark.parametrize(
    "options, status, words",
    [
        (["--rate", "1000"], 2, "251, 502, 753, 1004, 1255, 1506, 1757"),
        (["--gt", "7"], 2, "no GT 7"),
        (["--on-drop", "never"], 2, "adapt, continue or stop"),
        (["-D", "-1"], 2, "needs --control"),
        (["--switch-max-files", "2"], 2, "needs --switch-output"),
        (["--switch-output", "5X"], 2, "a size such as"),
        (["--switch-output", "1M", "-o", "-"], 2, "needs a file name"),
        (["-o", "%x"], 2, "must be followed by"),
        (["-o", "%q{EUSTALL_UNSET}"], 2, "'EUSTALL_UNSET' is not set"),
        (["--control", "fifo:missing"], 125, "mkfifo"),
        (["-o", "missing/t.eustall"], 125, "cannot create missing/t.eustall"),
    ],
)
def test_bad_options_are_refused_before_the_command_runs(options, status, words, tmp_path):
    sim = Simulator()
    assert words in record(sim, *options, command=["touch", "ran"], status=status).stderr
    assert list(tmp_path.glob("[!.]*")) == []


def test_the_rate_and_the_note_reach_the_driver_and_the_trace():
    sim = Simulator(workload=[{"ms": 10}])
    record(sim, "--rate", 251, "--note", "tiled, 16 x 16")
    assert [entry["rate_cycles"] for entry in sim.truth().events("open")] == [251]
    assert query("SELECT rate_cycles, note FROM streams, traces") == [(251, "tiled, 16 x 16")]


def test_a_busy_or_failing_stream_does_not_end_the_others():
    broken = {"event": "read_error", "errno": "EFAULT", "gpus": [1]}
    sim = Simulator(
        {"preset": "b580", "count": 3},
        [{"ms": 30}, broken, {"ms": 60}],
        clients=[{"name": "unitrace", "gpu": 0, "holds_gts": [0]}],
    )
    messages = record(sim).stderr
    exact_report(sim)
    (busy,), (failing,), (healthy,) = query("SELECT failure FROM streams ORDER BY number")
    assert "unitrace" in busy and "Bad address" in failing and healthy is None
    assert busy in messages and failing in messages
    assert sim.truth(gpu=2).delivered.records == sim.truth(gpu=2).generated.records


def test_no_samples_is_said_plainly():
    messages = record(Simulator(), command=["true"]).stderr
    assert "no samples" in messages and "--rate 251" in messages
    assert report_addresses(report(TRACE)) == {}


# One Xe-core fills its ring in 430 ms.
HOT_CORE = {"ms": 1000, "load": 1, "xe_cores": [2]}
INTERVALS = (
    "SELECT value, text FROM events WHERE kind = 'interval' AND stream >= 0 ORDER BY start_ns"
)


def test_adapt_shortens_the_interval_while_a_ring_fills():
    sim = Simulator(workload=[{**HOT_CORE, "patient": True}])
    record(sim, "--interval", "1h")
    lossless_report(sim)
    assert {why for _, why in query(INTERVALS)} == {"a ring was filling up"}


def test_adapt_goes_to_the_floor_after_a_drop():
    light = {"ms": 100, "xe_cores": [0]}
    sim = Simulator(workload=[light, OVERFLOW, light])
    record(sim, "--interval", "100ms")
    assert query(INTERVALS)[-1] == (
        sim.truth().events("open")[0]["period_ns"],
        "records were dropped",
    )


def test_continue_keeps_the_interval_and_shows_the_loss():
    sim = Simulator(workload=[HOT_CORE])
    record(sim, "--interval", "1h", "--on-drop", "continue")
    assert windows(exact_report(sim), "overflow") and sim.truth().dropped.records
    assert query(INTERVALS) == []


@pytest.mark.parametrize("script", ["exec sleep 100", "trap '' TERM; exec sleep 100"])
def test_stop_ends_the_command_at_the_first_drop(script):
    sim = Simulator(workload=[{"ms": 100}, OVERFLOW, {}])
    record(sim, "--on-drop", "stop", command=["sh", "-c", script], status=3, timeout=50)
    result = exact_report(sim)
    assert result["traces"][0]["complete"] and len(windows(result, "overflow")) == 1


def test_frequency_throttling_and_other_processes_are_noted():
    sim = Simulator(
        workload=[{"event": "frequency", "mhz": 800, "throttle": ["pl1", "thermal"]}, {"ms": 300}],
        clients=[
            {"name": "blender", "busy": 0.5},
            {"name": "a-colleagues", "busy": 0.5, "uid": 4321},
            {"name": "desktop", "busy": 0},
            {"name": "our-own", "busy": 0.5, "child": True},
        ],
    )
    record(sim)
    clocks = query("SELECT value, text FROM events WHERE kind = 'frequency' ORDER BY start_ns")
    assert (clocks[-1][0], set(clocks[-1][1].split())) == (800, {"pl1", "thermal"})
    others = query("SELECT DISTINCT value, text FROM events WHERE kind = 'other_client'")
    assert sorted(others) == [(FIRST_CLIENT_PID, "blender"), (FIRST_CLIENT_PID + 1, None)]


@pytest.mark.parametrize("gpu", ["b580", "max1100"])
def test_the_names_of_other_users_processes_stay_out_of_the_trace(gpu):
    clients = [{"name": "a-colleagues", "busy": 0.5, "uid": 4321, "holds_gts": [0]}]
    clients.append({**clients[0], "gpu": 1, "holds_gts": []})
    record(Simulator([gpu, gpu], [{"ms": 300}], clients=clients))
    content = subprocess.check_output(["zstd", "-dc", TRACE])
    assert b"another user's process (pid" in content and b"colleague" not in content
    assert (FIRST_CLIENT_PID + 1,) in query("SELECT value FROM events WHERE kind = 'other_client'")
