"""The gate on recordings in which a part of the work goes unsampled, or another's is counted."""

import json

import pytest

from diffs import blockers, gate
from harness import DATA, EUSTALL, eustall
from programs import MOCK_DRIVER, PVC_ELF, program
from simulator import Simulator

SAMPLES = 2_000_000
LAUNCH = [f"load:{PVC_ELF}", "kernel:gemm_naive", "launch:100"]
LAUNCH_ON_SECOND_GPU = ["device:1", LAUNCH[0], "list:in-order", *LAUNCH[1:]]
# A command that is over at once could end before the recorder has looked for other processes.
THEN_WAIT_FOR_CLIENT = """tool=$1; shift; "$@" || exit
until "$tool" analyze "$0" --device all --format json 2>/dev/null | grep -q 'other_clien[t]'
do sleep 0.2; done"""


def recorded(path, *options, factor=1, steps=LAUNCH, gpus="max1550", **scenario):
    reasons = {"sbid": round(factor * SAMPLES / 16)}
    exact = [{"address": f"@gemm_naive+{16 * n:#x}", "reasons": reasons} for n in range(16)]
    command = program("ze-linked"), *steps, "run:" + json.dumps({"exact": exact, "load": 0.25})
    if any(client["busy"] for client in scenario.get("clients", [])):
        command = "sh", "-c", THEN_WAIT_FOR_CLIENT, path, EUSTALL, *command
    sim = Simulator(gpus, quiet_reads=True, cap_sys_admin=True, **scenario)
    eustall("record", "-o", path, *options, "--", *command, env={**sim.env, **MOCK_DRIVER})
    return path


def test_whole_runs_get_a_verdict_that_assumes_nothing():
    before = recorded("a")
    same = gate(before, recorded("b"))
    assert (same["gate"], same["weaknesses"]) == ("passed", [])
    assert "assumes" not in same["gate_text"]
    assert gate(before, recorded("c", factor=1.2))["gate"] == "regression"


def test_a_tile_that_was_left_out_blocks_a_pass_even_if_both_runs_lack_it():
    whole, half = recorded("a"), recorded("b", "--gt", 0, factor=1.2)
    assert "unsampled_gpu" in blockers(gate(whole, half))
    assert blockers(gate(half, half)) == {"unsampled_gpu"}
    assert gate(half, half, "--accept", "unsampled_gpu")["gate"] == "passed"


def test_a_tile_that_another_profiler_holds_blocks_a_pass():
    clients = [{"name": "vtune", "gpu": 0, "busy": 0, "holds_gts": [1]}]
    assert "incomplete" in blockers(gate(recorded("a"), recorded("b", factor=1.2, clients=clients)))


@pytest.mark.parametrize(
    "options, flaw",
    [(["-d", 0], {}), ([], {"node_errno": "EACCES"}), ([], {"open_errno": "EPERM"})],
)
def test_an_unsampled_gpu_blocks_a_pass_only_if_the_command_used_it(options, flaw):
    gpus = [{"preset": "max1100"}, {"preset": "max1100", **flaw}]
    idle = recorded("a", *options, gpus=gpus)
    assert gate(idle, idle)["gate"] == "passed"
    used = recorded("b", *options, gpus=gpus, steps=LAUNCH + LAUNCH_ON_SECOND_GPU)
    assert blockers(gate(used, used)) == {"incomplete" if "open_errno" in flaw else "unsampled_gpu"}


def test_another_process_in_the_baseline_blocks_a_pass():
    clients = [{"name": "other-job", "gpu": 0, "busy": 1}]
    before = recorded("a", factor=1.5, clients=clients)
    assert blockers(gate(before, recorded("b", factor=1.2))) == {"other_clients"}


def test_a_desktop_that_hardly_works_lets_a_run_pass():
    clients = [{"name": "compositor", "gpu": 0, "busy": 1e-5}]
    run = recorded("a", clients=clients)
    result = gate(run, run)
    assert result["gate"] == "passed"
    assert {weakness["kind"] for weakness in result["weaknesses"]} == {"other_clients"}


@pytest.mark.parametrize("version", [1, 2])
def test_released_files_are_weighed_alike_as_traces_and_databases(version):
    trace, database = (DATA / f"v{version}" / name for name in ("run.eustall", "run.db"))
    assert {"drops"} <= blockers(gate(trace, trace)) == blockers(gate(database, database))
