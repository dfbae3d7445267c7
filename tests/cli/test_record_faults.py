"""Recording when things break: a kill, the disk, the pipe, memory and a driver gone wrong."""

import itertools
import json
import os
import re
import signal
import subprocess
from pathlib import Path

import pytest

from faults import Fault
from harness import eustall, report
from recording import TRACE, exact_report, finish, lossless_report, query, record, recorder
from recording import READ, record_until, wait_until, windows
from simulator import Simulator, report_addresses

TINY = {"preset": "b580", "xe_cores": 2}


def assert_only_true_counts(sim, result):
    delivered = sim.truth().delivered.addresses
    for address, reasons in report_addresses(result).items():
        assert all(count <= delivered[address][reason] for reason, count in reasons.items())


def cut_short_report(sim):
    result = report(TRACE, status=3)
    assert windows(result, "truncation") and not result["traces"][0]["complete"]
    assert_only_true_counts(sim, result)
    return result


def test_a_growing_trace_can_be_analyzed_and_a_kill_loses_nothing_that_was_in_it():
    def samples_in_trace():
        result = eustall("analyze", "--format", "json", TRACE, status=None)
        return result.returncode == 3 and json.loads(result.stdout)["totals"]["samples"]

    sim = Simulator(TINY)
    with recorder(sim) as process:
        for _ in range(2):
            sim.submit({"ms": 20}, READ)
            wait_until(lambda: samples_in_trace() == sim.truth().delivered.samples)
        finish(process, signal.SIGKILL, status=-signal.SIGKILL)
    assert cut_short_report(sim)["totals"]["samples"] == sim.truth().generated.samples > 0


def assert_clean_outcome(sim, result):
    """Either nothing is amiss, or the error is clear and what was written is true."""
    assert not list(Path().glob(".eustall-*"))
    if result.returncode == 0:
        lossless_report(sim)
        return
    assert result.returncode == 125 and result.stderr.startswith("eustall: "), result.stderr
    if Path(TRACE).read_bytes() != b"precious":
        assert_only_true_counts(sim, left := report(TRACE, status=None))
        if left["traces"][0]["complete"]:
            exact_report(sim)


def record_with(fault, gpu="b580"):
    Path(TRACE).write_text("precious")
    sim = Simulator({**TINY, "preset": gpu}, [{"records": 20}])
    result = record(sim, "-f", env=fault.env(sim.env), status=None)
    assert_clean_outcome(sim, result)
    return result


@pytest.mark.parametrize("lasting", [False, True])
def test_any_failed_write_gives_an_error_and_a_readable_trace(lasting):
    for n in itertools.count(1):
        result = record_with(fault := Fault.write(n, lasting))
        if not fault.fired:
            break
        assert result.returncode == 125 and "Input/output error" in result.stderr
    assert n > 4


@pytest.mark.parametrize("gpu", ["b580", "max1100"])
def test_any_failed_allocation_gives_an_error_and_a_readable_trace(gpu):
    n = 1
    while True:
        result = record_with(fault := Fault.allocation(n), gpu)
        if not fault.fired:
            break
        assert result.returncode == 0 or re.search("memory|start the thread", result.stderr)
        # Looking for xe's other users takes the same allocation once for every process.
        n += 25 if gpu == "b580" and "gone unnoticed" in result.stderr else 1
    if n == 1:
        pytest.skip("the sanitizer's allocator cannot be made to fail")


def test_when_the_disk_fills_the_command_is_left_to_finish():
    sim = Simulator(TINY, [{"load": 1}])
    fault = Fault.disk_full(8000)
    env = fault.env(sim.env)
    with recorder(
        sim, "--", "sh", "-c", "cat; touch done", stdin=subprocess.PIPE, env=env
    ) as process:
        assert "No space left" in process.stderr.readline()
        assert sim.truth().events("close") and not Path("done").exists()
        finish(process, status=125)
    assert Path("done").exists()
    cut_short_report(sim)


def test_a_closed_pipe_is_an_error_and_not_a_death():
    sim = Simulator(TINY, [{}])
    with recorder(sim, "-o", "-", stdout=subprocess.PIPE) as process:
        Path(TRACE).write_bytes(os.read(process.stdout.fileno(), 1 << 20))
        process.stdout.close()
        assert "Broken pipe" in process.stderr.read()
        assert process.wait() == 125
    cut_short_report(sim)


def flood(megabytes, per_second):
    return {"records": megabytes * 10**6 // 64, "flood_mb_per_s": per_second, "pool": 4096}


def record_behind_blocked_output(sim):
    """The trace goes to a full pipe, which is read only after the workload has ended."""
    ours, theirs = os.pipe()
    with recorder(sim, "-o", "-", stdout=theirs) as process:
        os.close(theirs)
        sim.submit()
        process.send_signal(signal.SIGINT)
        sim.wait_for("close")
        with open(ours, "rb") as pipe:
            Path(TRACE).write_bytes(pipe.read())
        return finish(process)


def test_output_that_blocks_for_200_mb_loses_nothing():
    work = {**flood(200, 100), "patient": True}
    sim = Simulator({"preset": "b580", "xe_cores": 64}, [work])
    record_behind_blocked_output(sim)
    result = report(TRACE)
    assert result["drop_windows"] == []
    assert result["totals"]["records"] == sim.truth().generated.records


def test_a_full_queue_is_a_backlog_window():
    sim = Simulator({"preset": "b580", "xe_cores": 64}, [{**flood(500, 500), "patient": True}])
    assert "backlog" in record_behind_blocked_output(sim)
    result = report(TRACE)
    assert windows(result, "backlog")
    assert 200 << 20 < result["totals"]["records"] * 64 < sim.truth().delivered.records * 64


def test_a_second_signal_abandons_an_output_that_never_unblocks():
    sim = Simulator(workload=[flood(50, 200)])
    with recorder(sim, "-o", "-", stdout=subprocess.PIPE) as process:
        sim.submit()
        wait_until(lambda: process.send_signal(signal.SIGINT) or process.poll() is not None)
        assert "gave up" in process.stderr.read() and process.returncode == 125


@pytest.mark.parametrize(
    "step", [{"endless": 1}, {"event": "read_error", "errno": "EIO"}], ids=["never dry", "EIO"]
)
def test_a_driver_that_always_answers_neither_stalls_stopping_nor_causes_spinning(step):
    sim = Simulator(TINY, [step])
    with recorder(sim) as process:
        sim.wait_for("read", count=200)
        finish(process, signal.SIGINT)
    result, truth = report(TRACE), sim.truth()
    assert result["totals"]["records"] == truth.delivered.records
    assert bool(windows(result, "overflow")) == ("event" in step)
    # A handful of reads in each of the driver's periods.
    assert truth.read_count < 16 * (result["traces"][0]["duration_s"] / 0.005 + 5)


@pytest.mark.parametrize("errno", ["EFAULT", "ENODEV"])
def test_an_error_that_lasts_ends_the_stream_without_spinning(errno):
    sim = Simulator(TINY)
    assert "no stream is left" in record_until(sim, {"event": "read_error", "errno": errno}, 125)
    assert exact_report(sim)["traces"][0]["complete"]
    assert query("SELECT count(failure) FROM streams") == [(1,)]
    assert sim.truth().read_count < 1000


def test_an_error_that_passes_costs_nothing():
    error = {"event": "read_error", "errno": "EFAULT", "count": 2}
    sim = Simulator(TINY, [{"ms": 30}, error, {"ms": 30}, READ])
    record(sim)
    lossless_report(sim)
    assert eustall("dump", TRACE).stdout.count("errno=14") == 2
