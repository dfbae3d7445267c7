"""Recording through resets, hangs and lost GPUs. tests/schedules has all that depends on timing."""

import signal
from pathlib import Path

import pytest

import programs
import tracefile
from harness import eustall, report
from recording import READ, TRACE, exact_report, finish, is_covered, lossless_report, query, record
from recording import record_until, recorder, run_times, wait_until, windows
from simulator import Simulator, report_addresses

RESET = {"event": "engine_reset"}
FULL_RESET = {"event": "full_reset"}
# Few Xe-cores with small rings, so that they wrap quickly.
RING_RECORDS = 1024
CORES = 4
SMALL = {"preset": "b580", "xe_cores": CORES, "ring_bytes": RING_RECORDS * 64}
# The rings of i915 always hold 8,192 records.
SMALL_I915 = {"preset": "max1100", "xe_cores": 2, "fused_off": []}
SPIN = {"spin": {"address": "0x40", "reasons": {"sync": 1}}}
# Work after a reset has addresses of its own, which shows that sampling resumed.
AFTER = {"addresses": [{"address": "0xaf7e40"}]}
# Sets earlier reads apart from a replay, so that no real record need be left out.
GAP = [READ, {"idle_ms": 150}, READ]
GOES_ON = {"load": 0.01}
COUNTS = "SELECT resets, engine_resets, full_resets, hangs FROM streams ORDER BY number"


def laps(count, **keys):
    """Steady work that goes round each ring so often."""
    return {"records": int(count * RING_RECORDS * CORES), "load": 0.5, "patient": True, **keys}


def record_until_resumed(sim, *options, enables=2, status=0):
    with recorder(sim, *options) as process:
        sim.wait_for("enable", count=enables)
        sim.submit({"ms": 50, **AFTER})
        return finish(process, signal.SIGINT, status)


def app(**keys):
    return [{"name": "app", "child": True, "runs_steps": True, **keys}]


def causes(result):
    return sorted((window["cause"], window["inferred"]) for window in result["drop_windows"])


def text_report(*arguments):
    return " ".join(eustall("analyze", TRACE, *arguments).stdout.split())


def assert_only_the_replay_is_left_out(sim, *expected):
    result = exact_report(sim)
    assert sim.truth().replayed.records and causes(result) == sorted(expected)
    assert b"private" not in eustall("dump", "--raw", TRACE, text=False).stdout
    return result


@pytest.mark.parametrize(
    "gpu, work",
    [
        pytest.param("b580", {"ms": 50}, id="never-written rings"),
        pytest.param({**SMALL, "dirty_page_period": 8}, {"ms": 50}, id="partly blank rings"),
        pytest.param({**SMALL, "dirty_page_period": 0}, {"ms": 50}, id="blank rings"),
        pytest.param(SMALL, laps(1.3), id="part of a lap"),
        pytest.param(SMALL, laps(2.4), id="two laps"),
    ],
)
def test_a_silent_reset_on_xe_is_established_and_its_replay_is_not_counted(gpu, work):
    sim = Simulator(gpu, [work, *GAP, RESET])
    assert "restart" in record_until_resumed(sim)
    result = assert_only_the_replay_is_left_out(sim, ("reset", True))
    assert 0xAF7E40 in report_addresses(result) and query(COUNTS)[0][0] == 1
    assert report(TRACE, "--count-suspect")["totals"] == result["totals"]


def test_a_replay_is_left_out_of_the_piece_that_it_falls_into():
    sim = Simulator(SMALL, [laps(2.4), *GAP, RESET])
    record_until_resumed(sim, "--switch-output", "300ms")
    assert report(*Path().glob("t.part*"))["totals"]["records"] == sim.truth().delivered.records


def test_the_replay_of_a_spin_loop_is_a_suspicion_that_the_user_can_overrule():
    sim = Simulator(SMALL, [laps(1.25, **SPIN), *GAP, RESET])
    record_until_resumed(sim)
    result = assert_only_the_replay_is_left_out(sim, ("suspect", False), ("restart", False))
    (stream,) = result["streams"]
    assert (stream["resets"], stream["suspect_records"]) == (0, 3072)
    assert "suspected, but cannot be established" in text_report()
    assert "--count-suspect" in text_report()
    (counted,) = report(TRACE, "--count-suspect")["streams"]
    assert (counted["suspect_records"], counted["counted_suspect_records"]) == (0, 3072)
    assert counted["records"] == stream["records"] + 3072


@pytest.mark.parametrize("uncounted", [False, True])
def test_old_memory_that_i915_replays_stays_out_of_the_trace(uncounted):
    gpu = {**SMALL_I915, "ring_start": 9000}
    sim = Simulator(gpu, [{"ms": 50}, *GAP, {**RESET, "uncounted": uncounted}])
    assert "reset" in record_until_resumed(sim)
    truth, result = sim.truth(), report(TRACE)
    # A recorder that sees the count first restarts the stream, and never reads the replay.
    assert truth.replayed.records or not uncounted
    assert causes(result) == [("reset", uncounted)]
    assert b"private" not in eustall("dump", "--raw", TRACE, text=False).stdout
    # The last read before a counted reset is left out too.
    replayed = result["streams"][0]["replayed_records"]
    assert replayed <= (0 if uncounted else largest_real_read(truth))
    assert result["totals"]["records"] == truth.delivered.records - replayed


def largest_real_read(truth):
    """On the last stream, which is the one that is reset."""
    *_, stream = truth.streams.values()
    totals = [0] + [read["records_so_far"] for read in stream.events("read")]
    return max(later - earlier for earlier, later in zip(totals, totals[1:]))


def assert_at_most_a_read_is_left_out(sim, result):
    truth = sim.truth()
    for address, reasons in report_addresses(result).items():
        assert all(n <= truth.delivered.addresses[address][r] for r, n in reasons.items())
    assert 0 <= truth.delivered.records - result["totals"]["records"] <= largest_real_read(truth)


def test_the_records_that_i915_replays_are_not_counted():
    work = {"records": 2 * 10_000, "load": 1, "speed": 4, "patient": True}
    sim = Simulator(SMALL_I915, [work, *GAP, RESET])
    record_until_resumed(sim)
    result = report(TRACE)
    assert sim.truth().replayed.records in (0, 2 * (2 * 8192 - 10_000))
    assert_at_most_a_read_is_left_out(sim, result)
    assert causes(result) == [("reset", False)] and 0xAF7E40 in report_addresses(result)


def test_the_replay_that_an_older_recorder_kept_on_i915_is_left_out():
    names_xe_cores, counts_engine_resets = 1, 2
    trace = tracefile.Trace(layout="pvc", flags=names_xe_cores | counts_engine_resets, version=2)
    sizes = [4000 if number == 50 else 100 for number in range(100)]
    record = tracefile.record(0x40, "pvc", sbid=1)
    trace.reads(*((0.005 * (1 + number), record * size) for number, size in enumerate(sizes)))
    trace.event("reset", 0.18, 0.4, value=1)
    (stream,) = report(trace.save(TRACE, end=1))["streams"]
    assert (stream["records"], stream["replayed_records"]) == (9900, 4000)


@pytest.mark.parametrize("gpu", ["b580", "max1100"])
@pytest.mark.parametrize("bits", [1 << 40, 2**64 - 1], ids=["a flag", "data"])
def test_a_gpu_that_uses_the_unused_bytes_loses_no_sample(gpu, bits):
    sim = Simulator({"preset": gpu, "unused_bits": hex(bits)}, [{"ms": 3}, *GAP], keep_bytes=True)
    record(sim)
    lossless_report(sim)
    is_flag = bits.bit_count() == 1
    assert (eustall("dump", "--raw", TRACE, text=False).stdout == sim.truth().bytes) == is_flag
    assert ("leaves data in the unused bytes" in text_report()) != is_flag


@pytest.mark.parametrize("gpu, event", [("b580", RESET), ("max1100", FULL_RESET)])
def test_work_without_records_gives_a_restart_and_no_claim(gpu, event):
    sim = Simulator(gpu, [event, GOES_ON], clients=app())
    assert "the GPU was busy and no records came" in record_until_resumed(sim)
    result = exact_report(sim)
    assert causes(result) == [("restart", False)] and result["streams"][0]["resets"] == 0
    assert "may have been lost" in text_report()


def test_a_launch_without_records_gives_a_restart_where_no_process_is_visible():
    sim = Simulator("max1100", [FULL_RESET])
    command = [programs.program("ze-linked"), f"load:{programs.PVC_ELF}", "kernel:gemm_naive"]
    command += ["launch:1", "await:restarted", programs.run_step("gemm_naive+0x290")]
    with recorder(sim, "--", *command, env={**sim.env, **programs.MOCK_DRIVER}) as process:
        sim.wait_for("enable", count=2)
        Path("restarted").touch()
        assert "kernels were launched and no records came" in finish(process)
    result = report(TRACE)
    assert causes(result) == [("restart", False)] and result["totals"]["samples"] == 100


@pytest.mark.parametrize("machine, is_told", [({}, False), ({"cap_sys_admin": True}, True)])
def test_a_silence_is_no_proof_unless_the_driver_reports_resets(machine, is_told):
    record(Simulator("max1100", [{"ms": 30}, READ, {"idle_ms": 600}], **machine))
    assert ("No data was lost" in text_report()) == is_told
    assert ("cannot be ruled out" in text_report()) != is_told


def test_each_piece_tells_of_the_silence_that_it_ends_with():
    with recorder(Simulator("max1100"), "--switch-output", "600ms") as process:
        wait_until(Path("t.part0003.eustall").exists)
        finish(process, signal.SIGINT)
    assert "silence" in [said["topic"] for said in report("t.part0002.eustall")["trust"]]


def test_where_resets_are_reported_work_without_records_is_told():
    sim = Simulator("b580", [{"idle_ms": 1300, "busy": True}], clients=app(), kernel="7.2")
    assert "the GPU was busy" in record(sim).stderr
    assert report(TRACE)["drop_windows"] == []
    assert "was busy" in text_report() and "No data was lost" not in text_report()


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
    sim = Simulator(
        {"preset": "max1550", "engine_resets": 5}, [{"ms": 30}, READ, on_second, on_second]
    )
    record_until_resumed(sim, enables=3)
    result = report(TRACE)
    assert_at_most_a_read_is_left_out(sim, result)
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


def test_a_hang_is_taken_for_a_reset():
    sim = Simulator(workload=[{"ms": 30}, {"event": "devcoredump"}], kernel="7.2")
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
