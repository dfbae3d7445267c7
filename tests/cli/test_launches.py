"""Launches: how often, how wide, and from where. The driver is the mock, unless a test says so."""

import gzip
import json
import os
import re
import shlex
import shutil
import signal
import struct
import subprocess
import sys
from collections import Counter
from pathlib import Path

import pytest

import gpu_code
from faults import Fault
from harness import DATA, SANITIZERS, eustall, report
from programs import (
    BMG_ELF,
    INTEL_DRIVER,
    PVC_ELF,
    PVC_ZEBIN,
    Code,
    finish,
    needs_root,
    program,
    record,
    replaces_worker,
    run_step,
    start_recording,
    wait_for_file,
    wait_until,
)
from reports import validate
from simulator import Simulator

LOAD = f"load:{PVC_ELF}"
NAIVE = [LOAD, "kernel:gemm_naive"]
SAMPLE = 'run:{"exact": [{"address": "@gemm_naive+0x2c8", "reasons": {"sbid": 3000, "active": 1}}]}'


def run(*steps, options=(), **settings):
    record(program("ze-linked"), *steps, options=["-f", *options], **settings)
    return report("t.eustall")


def launches(profile):
    kernels = profile["kernels"] + profile["unsampled_kernels"]
    return {kernel["name"]: kernel["launches"] for kernel in kernels}


def launch_times(*inputs):
    events = json.loads(eustall("analyze", *inputs, "--format", "trace-event").stdout)
    return [event["ts"] / 1e6 for event in events["traceEvents"] if event.get("cat") == "launch"]


def shapes(profile):
    return {
        (tuple(g["group_size"] or ()), tuple(g["group_count"] or ()), g["launches"])
        for g in profile["kernels"][0]["geometries"]
    }


def test_builds_of_one_name_that_were_not_sampled_can_be_told_apart():
    run(
        *NAIVE,
        "launch:1",
        f"load:{BMG_ELF}",
        "kernel:gemm_naive",
        "launch:2",
        run_step("gemm_tiled+0x0"),
    )
    table = eustall("analyze", "t.eustall", "--by", "kernel").stdout
    assert len(set(re.findall(r"not sampled +(gemm_naive\S*)", table))) == 2


def test_launches_have_their_kernel_process_and_geometry():
    steps = [*NAIVE, "local:2048", "launch:600", SAMPLE, "kernel:gemm_tiled", "launch:2"]
    profile = run("start", "subdevice:0", *steps, env={"PMI_RANK": "7"})
    validate(profile)
    [kernel], [unsampled], [process] = (
        profile[key] for key in ("kernels", "unsampled_kernels", "processes")
    )
    assert (kernel["launches"], kernel["gpu_time_s"], kernel["timed_launches"]) == (600, None, None)
    assert kernel["launches_exact"] and unsampled["launches_exact"] and process["launches_exact"]
    assert kernel["samples_per_launch"] == pytest.approx(3001 / 600)
    [geometry] = kernel["geometries"]
    assert (geometry["group_size"], geometry["group_count"]) == ([16, 16, 1], [64, 64, 1])
    assert (geometry["local_memory_bytes"], geometry["threads"]) == (2048, 64 * 64 * 256 // 32)
    assert geometry["resident_threads"] == profile["streams"][0]["topology"]["threads"]
    assert (unsampled["name"], unsampled["launches"]) == ("gemm_tiled", 2)
    assert (process["rank"], process["tile"], process["launches"]) == ("7", 0, 602)
    assert "unlaunched" not in [statement["topic"] for statement in profile["trust"]]
    assert "not sampled" in eustall("analyze", "t.eustall", "--by", "kernel").stdout
    assert "600 times as 64x64 groups of 16x16" in eustall("annotate", "t.eustall").stdout


@pytest.mark.parametrize("option", ["--no-launches", "--no-symbols"])
def test_launches_that_were_not_observed_are_unknown(option):
    profile = run(*NAIVE, "launch:3", SAMPLE, options=[option])
    assert (profile["unsampled_kernels"], profile["stacks"]) == (None, None)
    assert all(kernel["launches"] is None for kernel in profile["kernels"])
    assert "unlaunched" not in [statement["topic"] for statement in profile["trust"]]


def test_a_regular_list_counts_each_time_that_it_runs():
    steps = ["list:regular", "launch:2", "execute:5", "launch:1,8,1", "execute:0", "execute:3"]
    assert shapes(run(*NAIVE, *steps, SAMPLE)) == {((16, 16, 1), (64, 64, 1), 10)}


def test_indirect_launches_have_no_count_and_failed_ones_are_none():
    profile = run(*NAIVE, "other-ways", "launch:4,0,1", SAMPLE)
    assert shapes(profile) == {((16, 16, 1), (2, 1, 1), 1), ((16, 16, 1), (), 3)}


def test_a_group_size_is_the_runtimes_if_it_is_the_latest_that_was_suggested_for_the_kernel():
    steps = [
        *["launch:1,1,1", "suggest:8,8", "launch:1,2,1", "launch:1,3,1"],
        *["suggest:16,16", "launch:1,3,1", "launch:1,4,1", "suggest:0,1", "launch:1,5,1"],
        *["list:regular", "launch:1,6,1", "suggest:8,8", "execute:2", "list:in-order"],
        *["suggest:16,16", "destroy-kernel", "kernel:gemm_naive", "launch:1,7,1"],
        f"launch:1,{2**28},1",
    ]
    run(*NAIVE, *steps, SAMPLE)
    eustall("analyze", "t.eustall", "--db", "t.db")
    # Both chose the shape of 3 groups. For 2^32 work-items, SYCL would not have asked the driver.
    expected = {1: False, 2: False, 3: None, 4: True, 5: True, 6: True, 7: False, 2**28: None}
    for source in "t.eustall", "t.db":
        profile = report(source)
        validate(profile)
        geometries = profile["kernels"][0]["geometries"]
        assert {g["group_count"][0]: g["group_by_runtime"] for g in geometries} == expected


@pytest.mark.parametrize("name", ["run.eustall", "run.db"])
def test_who_chose_a_group_size_is_unknown_in_an_input_that_does_not_say(name):
    kernels = report(DATA / "v2" / name)["kernels"]
    assert {g["group_by_runtime"] for k in kernels for g in k["geometries"] or []} == {None}


def test_opencl_launches_on_intels_driver():
    steps = [f"binary:{PVC_ZEBIN}", "build", "kernel:gemm_naive", "launch", SAMPLE, "finish"]
    record(program("cl-program"), *steps, driver=INTEL_DRIVER)
    assert shapes(report("t.eustall")) == {((16, 16, 1), (1, 1, 1), 1)}


@pytest.mark.parametrize(
    "steps,kind,limit,words",
    [
        (["launch:9,4,1"], "occupancy", "launch", "too few work-items"),
        (["local:70000", "launch:9"], "occupancy", "local_memory", "70,000 bytes"),
        (["kernel:gemm_naive,8,1", "launch:9,999,99"], "lanes", None, "75% of the SIMD32 lanes"),
    ],
)
def test_a_finding_says_which_limit_binds(steps, kind, limit, words):
    profile = run(*NAIVE, *steps, SAMPLE)
    [finding] = [f for f in profile["findings"] if f["kind"] in ("occupancy", "lanes")]
    assert finding["kind"] == kind and words in finding["statement"]
    assert profile["kernels"][0]["geometries"][0]["limited_by"] == limit


def test_millions_of_launches_are_exact_and_small():
    times = 300_000 if SANITIZERS else 3_000_000
    profile = run(*NAIVE, f"launch:{times}", SAMPLE)
    assert launches(profile) == {"gemm_naive": times}
    assert Path("t.eustall").stat().st_size < 500_000
    events = json.loads(eustall("analyze", "t.eustall", "--format", "trace-event").stdout)
    spans = [event for event in events["traceEvents"] if event.get("cat") == "launch"]
    assert sum(span["args"]["launches"] for span in spans) == times and len(spans) < 70_000


@pytest.mark.skipif(bool(SANITIZERS), reason="takes long under a sanitizer")
def test_too_many_geometries_cost_only_the_geometries():
    profile = run(*NAIVE, "launch:300000,1,1,1")
    assert launches(profile) == {"gemm_naive": 300_000}
    assert any("too many different" in notice for notice in profile["notices"])


@pytest.mark.skipif(bool(SANITIZERS), reason="takes long under a sanitizer")
def test_a_module_that_is_loaded_again_and_again_is_counted_exactly():
    Path("tiny.elf").write_bytes(gpu_code.with_code(gpu_code.NOP, "gemm_naive", 0x8000_FF00_0000))
    # More often than a process has sites.
    profile = run("reload:270000,tiny.elf")
    [kernel] = profile["unsampled_kernels"]
    assert (kernel["launches"], kernel["launches_exact"], profile["notices"]) == (270000, True, [])


def test_code_that_was_not_launched_is_no_candidate():
    idle = shlex.join([program("ze-linked"), f"load:{BMG_ELF}", "touch:loaded", "await:done"])
    steps = ["await:loaded", *NAIVE, "launch:1", run_step("gemm_naive+0x0"), "touch:done"]
    record("sh", "-c", f"{idle} & {shlex.join([program('ze-linked'), *steps])}; wait")
    [kernel] = report("t.eustall")["kernels"]
    assert (kernel["name"], kernel["samples"], kernel["launches"]) == ("gemm_naive", 100, 1)


def test_samples_in_code_that_was_not_launched_yet_are_pointed_out():
    steps = [*NAIVE, SAMPLE, "touch:sampled", "await:go", "launch:1", SAMPLE]
    with start_recording(program("ze-linked"), *steps) as recorder:
        wait_for_file("sampled")
        wait_until(lambda: report("t.eustall", status=3)["totals"]["samples"] == 3001)
        Path("go").touch()
        finish(recorder)
    profile = report("t.eustall")
    [statement] = [s for s in profile["trust"] if s["topic"] == "unlaunched"]
    assert statement["severity"] == "warning"
    assert statement["text"].startswith("50.0% of samples") and "gemm_naive" in statement["text"]


@pytest.mark.parametrize("steps", ["list:synchronous launch:1", "list:regular launch:1 execute:1"])
def test_a_call_that_blocks_beyond_the_end_still_vouches_for_its_kernel(steps):
    sim = Simulator("pvc")
    command = [program("ze-linked"), LOAD, "kernel:gemm_tiled", *steps.split()]
    with start_recording(*command, sim=sim, env={"MOCK_GPU": "hung"}) as recorder:
        wait_for_file("hung")
        wait_until(lambda: Code().loads)
        address = int(Code().loads[0]["addresses"][0], 16) & (1 << 48) - 1
        sim.submit({"exact": [{"address": hex(address), "reasons": {"sbid": 100}}]})
        recorder.terminate()
        finish(recorder, status=128 + signal.SIGTERM)
    profile = report("t.eustall")
    assert [(k["name"], k["samples"]) for k in profile["kernels"]] == [("gemm_tiled", 100)]
    assert "unlaunched" not in [statement["topic"] for statement in profile["trust"]]


def test_a_forked_child_launches_its_parents_code():
    profile = run(*NAIVE, "launch:1", "fork", "launch:2", "join", SAMPLE, options=["-g"])
    assert launches(profile) == {"gemm_naive": 3}
    assert sorted(process["launches"] for process in profile["processes"]) == [1, 2]
    assert all(stack["frames"] for stack in profile["stacks"])


def test_launches_survive_splitting_merging_and_time_ranges():
    steps = [step for _ in range(6) for step in ("launch:50", "rest:250")]
    steps.insert(6, "await:t.part0003.eustall")
    record(program("ze-linked"), *NAIVE, *steps, SAMPLE, options=["-g", "--switch-output=150ms"])
    pieces = sorted(Path().glob("t.part*"))
    assert len(pieces) > 2
    assert sum(launches(report(piece)).get("gemm_naive", 0) for piece in pieces) == 300
    whole = report(*pieces, "--db", "whole.db")
    assert [(s["launches"], s["samples"]) for s in whole["stacks"]] == [(300, 3001)]
    starts = launch_times(*pieces)
    middle = f"{(min(starts) + max(starts)) / 2:.3f}"
    for name, times in {"early.db": f",{middle}", "late.db": f"{middle},"}.items():
        assert 0 < launches(report(*pieces, "--time", times, "--db", name))["gemm_naive"] < 300
    for inputs in (["early.db", "late.db"], ["whole.db", *pieces]):
        merged = report(*inputs)
        assert (launches(merged), merged["stacks"]) == (launches(whole), whole["stacks"])
    assert launches(report("whole.db", "--kernel", "other")) == {}


def test_a_kernel_that_was_submitted_before_the_chosen_time_keeps_its_only_stack():
    run(*NAIVE, "launch:5", "rest:10", SAMPLE, options=["-g"])
    [stack] = report("t.eustall", "--time", f"{max(launch_times('t.eustall')) + 0.005:.3f},")[
        "stacks"
    ]
    assert (stack["function"], stack["samples"], stack["launches"]) == ("launch", 3001, 0)
    assert "launch_times" in [s["topic"] for s in report("t.eustall", "--time", "0,99")["trust"]]


ENABLE, DISABLE = (f"system:echo {word} >ctl; read answer <ack" for word in ("enable", "disable"))


def run_paused(*steps, **settings):
    os.mkfifo("ctl")
    os.mkfifo("ack")
    return run(*steps, options=["-D", "-1", "--control=fifo:ctl,ack"], **settings)


def test_launches_right_beside_a_pause_are_counted_exactly_even_beyond_the_log():
    turn = ["launch:70000", ENABLE, "launch:70001", DISABLE]
    assert launches(run_paused(*NAIVE, *turn * 4)) == {"gemm_naive": 4 * 70001}


def test_launches_in_a_pause_do_not_count_but_still_vouch_for_their_code():
    profile = run_paused(*NAIVE, "launch:100000", ENABLE, "launch:7", SAMPLE)
    assert launches(profile) == {"gemm_naive": 7}
    assert "unlaunched" not in [statement["topic"] for statement in profile["trust"]]


def test_a_slow_disk_does_not_move_launches_into_a_pause():
    fault = Fault.block(2, n=2)
    steps = [*NAIVE, "launch:70000", "rest:500", "launch:70000", ENABLE, "launch:7"]
    profile = run_paused(*steps, env=fault.env(Simulator("pvc").env))
    assert fault.fired and launches(profile) == {"gemm_naive": 7}


def test_launches_survive_a_killed_program_and_a_killed_recorder():
    assert launches(run(*NAIVE, "launch:99999", "kill", status=137)) == {"gemm_naive": 99999}
    Path("t.eustall").unlink()
    with start_recording(program("ze-linked"), *NAIVE, "launch:99999", "touch:up", "await:no") as p:
        wait_for_file("up")
        # Launches are unknown until the first of them reach the file.
        wait_until(lambda: report("t.eustall", status=3)["unsampled_kernels"])
        wait_until(lambda: launches(report("t.eustall", status=3)) == {"gemm_naive": 99999})
        p.send_signal(signal.SIGKILL)
    assert launches(report("t.eustall", status=3)) == {"gemm_naive": 99999}


def test_bad_data_costs_only_the_launches_of_its_process():
    good = shlex.join([program("ze-linked"), *NAIVE, "launch:5"])
    bad = shlex.join([program("ze-linked"), LOAD, "kernel:gemm_tiled", "launch:1", "touch:up"])
    with start_recording("sh", "-c", f"{bad} await:go & echo $! >pid; wait; {good}") as recorder:
        wait_for_file("up")
        wait_until(lambda: Path("pid").exists() and Path("pid").read_text().strip())
        process = Path("/proc") / Path("pid").read_text().strip()
        areas = [line for line in (process / "maps").read_text().split("\n") if "eustall (" in line]
        with open(process / "mem", "r+b", buffering=0) as memory:
            memory.seek(int(areas[-1].split()[0].split("-")[1], 16) - (8 << 20))
            memory.write(struct.pack("<Q", 1 << 62))
        Path("go").touch()
        assert "Some launches may be missing" in finish(recorder)
    assert launches(report("t.eustall"))["gemm_naive"] == 5


def two_call_sites(*options):
    return run(*NAIVE, "launch:10,64,64", "elsewhere:5,64,64", SAMPLE, "end", options=options)


def test_samples_are_shared_among_stacks_with_their_total_kept():
    profile = two_call_sites("-g")
    validate(profile)
    first, second = profile["stacks"]
    assert first["frames"][0] == "main" and first["frames"][-1] == "launch"
    assert second["frames"][-2:] == ["launch_elsewhere", "launch"]
    assert (first["samples"], second["samples"]) == (2001, 1000)
    assert first["estimated"] and first["shared_by"] == "threads"
    source = Path(first["file"]).read_text().split("\n")
    assert "REQUIRE(!ZE(zeCommandListAppendLaunchKernel)" in "".join(
        source[first["line"] - 1 :][:1]
    )

    result = eustall("analyze", "t.eustall", "--format", "folded")
    totals = Counter()
    for line in result.stdout.splitlines():
        assert line.startswith("main;") and ";launch;gemm_naive;kernels.cl:13;" in line
        totals["launch_elsewhere" in line] += int(line.split()[-1])
    assert totals == {False: 2001, True: 1000} and "estimates" in result.stderr
    # Both stacks end in one call, for which the sum is exact again.
    ranking = eustall("analyze", "t.eustall", "--by", "stack").stdout
    assert "launch (level_zero.c:" in ranking and "~" not in ranking
    everything = report("t.eustall", "--all-frames")["stacks"][0]["frames"]
    assert everything[0] == "_start" and "libze_tracing_layer" in " ".join(everything)


def test_one_stack_is_exact_and_the_trace_stands_alone():
    shutil.copy(program("ze-linked"), "app")
    record("./app", *NAIVE, "launch:3", SAMPLE, options=["-g"])
    Path("app").unlink()
    [stack] = report("t.eustall")["stacks"]
    assert (stack["function"], stack["samples"], stack["estimated"]) == ("launch", 3001, False)


@replaces_worker
def test_frames_are_still_named_after_the_naming_process_was_killed():
    shutil.copy(program("ze-linked"), "app")
    script = 'pkill -KILL -x -P $PPID eustall && exec ./app "$@"'
    record("sh", "-c", script, "sh", *NAIVE, "launch:3", SAMPLE, options=["-g"])
    Path("app").unlink()
    assert [stack["function"] for stack in report("t.eustall")["stacks"]] == ["launch"]


@needs_root
def test_a_file_of_the_same_path_in_a_container_lends_no_names():
    shutil.copy(program("cl-program"), "app")
    script = 'mount --bind "$0" app && exec ./app "$@"'
    steps = [program("ze-linked"), *NAIVE, "launch:3", SAMPLE]
    result = record("unshare", "--mount", "sh", "-c", script, *steps, options=["-g"])
    assert "show only their file" in result.stderr
    assert set(report("t.eustall")["stacks"][0]["frames"]) == {"[app]"}


def test_unwinding_leaves_alone_the_files_of_a_program_that_reuses_all_descriptors():
    steps = [
        "launch:1",
        "reuse-descriptors:mine",
        "deep:1",
        "system:ls -l /proc/$PPID/fd >fds",
    ]
    profile = run(*NAIVE, *steps, SAMPLE, options=["-g"])
    assert Path("fds").read_text().count("/mine") == 64 and Path("mine").read_bytes() == b""
    assert [stack["frames"][0] for stack in profile["stacks"]] == ["main", "main"]


def test_python_frames_stand_among_the_native_ones():
    Path("train.py").write_text(
        f"""import ctypes
step = ctypes.CDLL("{program('libze-steps.so')}").take_step
def größe():
    step(b"launch:2")
for word in {[LOAD, "kernel:gemm_naive"]}:
    step(word.encode())
größe()
step({SAMPLE.encode()})
"""
    )
    record(sys.executable, "train.py", options=["-g"])
    [stack] = report("t.eustall")["stacks"]
    assert stack["frames"][:2] == ["<module>", "größe"] and stack["frames"][-1] == "launch"
    assert (stack["function"], Path(stack["file"]).name, stack["line"]) == ("größe", "train.py", 4)


def test_an_unknown_python_gives_native_frames_and_a_notice():
    source = 'const char *Py_GetVersion(void) { return "3.99.0"; }'
    command = ["cc", "-shared", "-fPIC", "-xc", "-", "-o", "future.so"]
    subprocess.run(command, input=source, text=True, check=True)
    script = 'LD_PRELOAD=$LD_PRELOAD:./future.so "$@"'
    steps = [program("ze-linked"), *NAIVE, "launch:1", SAMPLE]
    assert "no Python frames" in record("sh", "-c", script, "sh", *steps, options=["-g"]).stderr
    assert report("t.eustall")["stacks"][0]["function"] == "launch"


def test_iaprofs_stacks_are_kept():
    profile = report(DATA / "imports/iaprof.txt")
    assert sum(stack["samples"] for stack in profile["stacks"]) == profile["attribution"]["named"]
    assert all(stack["frames"][0] == "main" for stack in profile["stacks"])


def test_pprof():
    two_call_sites("-g")
    eustall("analyze", "t.eustall", "-o", "t.pb.gz")
    assert b"launch_elsewhere" in gzip.decompress(Path("t.pb.gz").read_bytes())
    if not shutil.which("go"):
        pytest.skip("Go is not installed")
    command = ["go", "tool", "pprof", "-symbolize=none", "-top", "-tagfocus=reason=sbid", "t.pb.gz"]
    rows = [line.split() for line in subprocess.check_output(command, text=True).splitlines()]
    cumulative = {row[5]: int(row[3]) for row in rows if len(row) == 6 and row[3].isdigit()}
    assert cumulative["main"] == cumulative["gemm_naive"] == cumulative["kernels.cl:13"] == 3000
    assert cumulative["launch_elsewhere"] in (999, 1000)


def timed(*steps, **settings):
    [kernel] = run(*NAIVE, *steps, SAMPLE, "end", options=["--gpu-time"], **settings)["kernels"]
    return kernel["launches"], kernel["timed_launches"], kernel["gpu_time_s"]


def test_gpu_time_with_a_clock_that_wraps_and_launches_that_fail():
    assert timed("launch:9000,77,1", "launch:3,0,1") == (9000, 9000, pytest.approx(9000 * 77e-6))
    assert "693 ms (100% timed)" in eustall("analyze", "t.eustall", "--by", "kernel").stdout


@pytest.mark.parametrize("state", ["stalled", "refusing"])
def test_gpu_time_never_waits(state):
    assert timed("launch:9000", env={"MOCK_GPU": state}) == (9000, 0, None)


def test_only_launches_that_can_be_timed_safely_are():
    steps = ["launch:1,10,1", "list:immediate", "launch:2", "list:synchronous", "launch:4"]
    assert timed(*steps, "list:regular", "launch:8", "execute:2") == (23, 1, pytest.approx(1e-5))


def test_gpu_time_leaves_out_the_hooks_own_work():
    assert timed("launch:100,5,1", env={"MOCK_GPU": "idle"}) == (100, 100, pytest.approx(500e-6))


@pytest.mark.parametrize("kind, is_said", [("immediate", True), ("in-order", False)])
def test_the_report_says_why_nothing_was_timed(kind, is_said):
    timed(f"list:{kind}", "launch:4")
    said = [s["text"] for s in report("t.eustall")["trust"] if s["topic"] == "untimed"]
    assert ["SYCL_UR_USE_LEVEL_ZERO_V2=1" in text for text in said] == [True] * is_said


def test_timed_stacks_share_by_time():
    steps = ["launch:1,30,1", "elsewhere:1,10,100", SAMPLE, "end"]
    stacks = run(*NAIVE, *steps, options=["-g", "--gpu-time"])["stacks"]
    assert [(s["samples"], s["shared_by"]) for s in stacks] == [
        (2251, "gpu_time"),
        (750, "gpu_time"),
    ]
