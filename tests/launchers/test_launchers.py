"""Jobs under a real Slurm and a real Open MPI, on the simulated driver."""

import os
import signal
import subprocess
import sys
from pathlib import Path

import pytest

from harness import EUSTALL, SOURCE, eustall, report
from recording import wait_until
from simulator import Simulator
from slurm import cluster

RANKS = 3
SRUN = ["srun", f"--ntasks={RANKS}", "--kill-on-bad-exit=1"]
MPIRUN = ["mpirun.openmpi", "--allow-run-as-root", "--oversubscribe", "-n", str(RANKS)]
MPIRUN += ["--mca", "oob_tcp_if_include", "lo"]
RECORD = [EUSTALL, "record", "-o", "t.eustall", "--"]

# Notes each SIGUSR1 in a file of its own, until there is a file "go".
LISTENER = """
import os, signal, time
signal.pthread_sigmask(signal.SIG_BLOCK, [signal.SIGUSR1])
with open(f"got.{os.getpid()}", "w", buffering=1) as file:
    while not os.path.exists("go"):
        if signal.sigtimedwait([signal.SIGUSR1], 0.05):
            print("USR1", file=file)
"""
# The last rank to start, which is never the one that records, fails.
FAILING = """rank=${OMPI_COMM_WORLD_RANK:-$SLURM_PROCID}
    [ $rank = 2 ] || exec "$@" sh -c 'touch started; sleep 60'
    until [ -e started ]; do sleep 0.05; done
    exec "$@" sh -c 'exit 7'"""


@pytest.fixture(scope="module", autouse=True)
def slurm(tmp_path_factory):
    with cluster(tmp_path_factory.mktemp("slurm")):
        yield


def signals_received():
    return [path.read_text() for path in Path().glob("got.*")]


@pytest.mark.parametrize("launcher", [SRUN, MPIRUN], ids=["srun", "mpirun"])
def test_a_checkpoint_signal_reaches_every_rank_once_and_the_recording_goes_on(launcher):
    sim = Simulator()
    command = [*launcher, *RECORD, sys.executable, "-c", LISTENER]
    with subprocess.Popen(command, env=sim.environ, stdin=subprocess.DEVNULL) as job:
        try:
            wait_until(lambda: len(signals_received()) == RANKS)
            if launcher is SRUN:
                subprocess.run(["scancel", "--signal=USR1", "--user=root"], check=True)
            else:
                job.send_signal(signal.SIGUSR1)
            wait_until(lambda: all(signals_received()))
            sim.submit({"ms": 300})
        finally:
            Path("go").touch()
    assert job.returncode == 0 and signals_received() == ["USR1\n"] * RANKS
    assert report("t.eustall")["totals"]["records"] == sim.truth().generated.records > 0


@pytest.mark.parametrize("launcher", [SRUN, MPIRUN], ids=["srun", "mpirun"])
def test_a_rank_that_fails_is_in_the_trace(launcher):
    command = [*launcher, "sh", "-c", FAILING, "sh", *RECORD]
    job = subprocess.run(command, env=Simulator().environ, stdin=subprocess.DEVNULL, timeout=50)
    assert job.returncode != 0
    text = eustall("analyze", "t.eustall", status=None).stdout
    assert "rank 2 with status 7" in " ".join(text.split())


def submit_sample(sim, options, command):
    environment = {**sim.environ, "TMPDIR": os.getcwd()}
    environment["PATH"] = f"{EUSTALL.parent}:{os.environ['PATH']}"
    script = [SOURCE / "samples/slurm.sh", *command]
    sbatch = ["sbatch", "--parsable", "--wait", "--ntasks=2", *options, *script]
    job = subprocess.run(sbatch, env=environment, stdout=subprocess.PIPE, text=True, timeout=200)
    return job.stdout.strip(), job.returncode


def test_the_sample_records_reduces_and_merges():
    sim = Simulator()
    job, status = submit_sample(sim, [], sim.command({"ms": 50}))
    assert status == 0
    assert report(f"eustall-{job}/job.db")["totals"]["records"] == sim.truth().generated.records > 0


def test_the_sample_leaves_a_result_when_the_job_hits_its_time_limit():
    sim = Simulator(workload=[{"ms": 50}])
    job, _ = submit_sample(sim, ["--time=1"], ["sleep", "600"])
    assert "DUE TO TIME LIMIT" in Path(f"slurm-{job}.out").read_text()
    result = report(f"eustall-{job}/job.db")
    assert result["traces"][0]["complete"]
    assert result["totals"]["records"] == sim.truth().generated.records > 0
