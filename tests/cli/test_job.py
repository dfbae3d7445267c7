"""The ranks of a job on one node share a recording."""

import contextlib
import os
import shutil
import signal
import socket
import subprocess
import uuid
from pathlib import Path

import pytest

from harness import EUSTALL, needs_disassembler, report
from programs import (
    MOCK_DRIVER,
    PVC_ELF,
    Code,
    as_nobody,
    background,
    finish,
    needs_root,
    program,
    run_step,
    wait_for_file,
    wait_until,
)
from simulator import Simulator
from tracefile import picks

LOAD = f"load:{PVC_ELF}"
WORK = run_step("gemm_naive+0x290")
needs_mpirun = pytest.mark.skipif(not shutil.which("mpirun.mpich"), reason="MPICH is missing")

LAUNCHERS = {
    "srun": "SLURM_JOB_ID={job} SLURM_STEP_ID=0 SLURM_LOCALID={rank} SLURM_NODEID=2"
    " SLURM_STEP_TASKS_PER_NODE=1(x2),{count},1",
    "open-mpi": "PMIX_NAMESPACE={job} OMPI_COMM_WORLD_LOCAL_RANK={rank}"
    " OMPI_COMM_WORLD_LOCAL_SIZE={count}",
    "pals": "PALS_APID={job} PALS_LOCAL_RANKID={rank} PALS_LOCAL_SIZE={count}",
    "torchrun-under-srun": "TORCHELASTIC_RUN_ID=none MASTER_ADDR={job} MASTER_PORT=29500"
    " RANK={rank} LOCAL_WORLD_SIZE={count}"
    " SLURM_JOB_ID=7 SLURM_STEP_ID=0 SLURM_LOCALID=0 SLURM_STEP_TASKS_PER_NODE=1",
}


class Job(contextlib.ExitStack):
    """Starts ranks with the environment that a launcher would give them."""

    def __init__(self, count=2, launcher="srun", sim=None):
        super().__init__()
        self.count, self.settings = count, LAUNCHERS[launcher]
        self.id, self.sim = uuid.uuid4().hex, sim or Simulator("pvc")

    def start(self, rank, *steps, options=("-o", "t.eustall"), command=None, wrapper=()):
        settings = self.settings.format(job=self.id, rank=rank, count=self.count).split()
        environment = {**self.sim.environ, **MOCK_DRIVER, **dict(s.split("=") for s in settings)}
        command = command or [program("ze-linked"), *steps]
        arguments = [*wrapper, EUSTALL, "record", *options, "--", *command]
        return self.enter_context(background(arguments, environment))

    def start_held(self, rank, *steps, **settings):
        """A rank that exists, and so is waited for, but runs eustall only after release()."""
        script = (
            f'until [ -e {self.id}.{rank} ]; do sleep 0.01; done; rm {self.id}.{rank}; exec "$@"'
        )
        return self.start(rank, *steps, wrapper=["sh", "-c", script, "sh"], **settings)

    def release(self, rank):
        Path(f"{self.id}.{rank}").touch()

    def start_all(self, *steps, **settings):
        ranks = [self.start_held(rank, *steps, **settings) for rank in range(self.count)]
        for rank in range(self.count):
            self.release(rank)
        return ranks

    def start_host(self, **settings):
        """Rank 0, whose command lasts until there is a file "go"."""
        Path("ready").unlink(missing_ok=True)
        host = self.start(0, "touch:ready", "await:go", **settings)
        wait_for_file("ready")
        return host


def mpirun(*arguments):
    environment = {**Simulator("pvc").environ, **MOCK_DRIVER}
    command = ["mpirun.mpich", "-launcher", "fork", *arguments]
    return background(command, environment)


def samples_by_kernel(path="t.eustall"):
    return {kernel["name"]: kernel["samples"] for kernel in report(path)["kernels"]}


def failed_ranks(status=0):
    events = report("t.eustall", status=status)["events"]
    return [(event["text"], event["value"]) for event in events if event["kind"] == "rank_exit"]


@needs_mpirun
@pytest.mark.parametrize("options", [[], ["-o", "%h.eustall"]])
def test_ranks_of_mpirun_share_one_trace(options):
    with mpirun(
        "-n", 6, EUSTALL, "record", *options, "--", program("ze-linked"), LOAD, WORK
    ) as job:
        finish(job)
    (trace,) = Path().glob("*.eustall")
    code = Code(trace)
    assert (code.module_count, len({load["pid"] for load in code.loads})) == (1, 6)
    assert samples_by_kernel(trace) == {"gemm_naive": 6 * 100}


@needs_mpirun
def test_a_rank_behind_a_wrapper_may_start_after_the_first_has_finished():
    # Later than the time for which ranks are expected without a sign of them.
    script = """[ $PMI_RANK = 0 ] || { until [ -e done ]; do sleep 0.01; done; sleep 4; }
        "$0" record -o t.eustall -- "$@" touch:done; true"""
    with mpirun("-n", 2, "sh", "-c", script, EUSTALL, program("ze-linked"), LOAD, WORK) as job:
        finish(job)
    assert samples_by_kernel() == {"gemm_naive": 2 * 100}


@needs_mpirun
def test_ranks_that_do_not_use_eustall_are_not_waited_for_for_ever():
    with mpirun("-n", 1, EUSTALL, "record", "-o", "t.eustall", "true", ":", "-n", 1, "true") as job:
        finish(job)
    assert report("t.eustall")["traces"][0]["complete"]


@needs_mpirun
def test_two_runs_of_mpirun_do_not_join():
    app = ["--", program("ze-linked"), LOAD, "touch:ready", "await:go"]
    with mpirun("-n", 2, EUSTALL, "record", "-o", "a.eustall", *app) as first:
        wait_for_file("ready")
        with mpirun("-n", 2, EUSTALL, "record", "-o", "b.eustall", *app) as second:
            wait_for_file("b.eustall")
            Path("go").touch()
            finish(second)
        finish(first)
    assert len(Code("a.eustall").loads) == len(Code("b.eustall").loads) == 2


@pytest.mark.parametrize("launcher", LAUNCHERS)
def test_each_rank_has_its_own_status_and_the_recording_lasts_until_the_last(launcher):
    with Job(3, launcher) as job:
        failing = job.start_held(1, command=["sh", "-c", "exit 7"])
        last = job.start_held(2, LOAD, WORK)
        host = job.start(0, LOAD, "touch:first")
        wait_for_file("first")
        job.release(1)
        finish(failing, status=7)
        job.release(2)
        finish(last)
        finish(host)
    assert len(Code().loads) == 2 and samples_by_kernel() == {"gemm_naive": 100}
    assert failed_ranks() == [("1", 7)]


@pytest.mark.parametrize("number", [signal.SIGUSR1, signal.SIGKILL])
def test_a_signal_to_a_rank_that_does_not_record_ends_its_command_and_the_rank_alike(number):
    with Job() as job:
        host = job.start_host()
        guest = job.start(1, command=["sh", "-c", "touch joined; exec sleep 600"])
        wait_for_file("joined")
        guest.send_signal(number)
        # This also waits for the command, which holds the rank's standard error.
        finish(guest, status=-number)
        Path("go").touch()
        finish(host)
    assert failed_ranks() == [("1", 128 + number)]


def test_a_ranks_failure_is_in_the_file_before_its_launcher_hears_of_it():
    with Job() as job:
        host = job.start_host()
        finish(job.start(1, command=["sh", "-c", "exit 7"]), status=7)
        host.kill()
        Path("go").touch()
    assert failed_ranks(status=3) == [("1", 7)]


@needs_root
def test_a_rank_that_the_recorder_cannot_see_is_waited_for():
    container = ["unshare", "--pid", "--fork", "--mount-proc"]
    if subprocess.run([*container, "true"]).returncode:
        pytest.skip("there are no process id namespaces here")
    with Job() as job:
        host = job.start(0, "touch:ready", "await:joined", "touch:ended", wrapper=container)
        wait_for_file("ready")
        finish(job.start(1, LOAD, "touch:joined", "await:ended", 'run:{"idle_ms": 200}', WORK))
        finish(host)
    assert samples_by_kernel() == {"gemm_naive": 100}


def test_a_guests_missing_command_has_the_usual_status():
    with Job() as job:
        host = job.start_host()
        assert "no-such-program" in finish(job.start(1, command=["./no-such-program"]), status=127)
        Path("go").touch()
        finish(host)


@pytest.mark.parametrize("count", [1, 2])
def test_unrelated_runs_do_not_join(count):
    with Job(count) as job, Job(count, sim=job.sim) as other:
        if count == 1:
            other.id = job.id  # Two commands typed into one interactive step.
        job.start_host()
        finish(other.start(count - 1, "touch:ran", options=["-o", "other.eustall"]), status=125)
    assert not Path("ran").exists()


def test_a_ranks_second_command_goes_into_the_next_recording():
    with Job() as job:
        host = job.start_host()
        finish(job.start(1))
        again = job.start(1, LOAD, options=["-o", "next.eustall"])
        wait_until(lambda: socket_names(host.pid, "eustall-job")[1:])
        Path("go").touch()
        finish(host)
        finish(job.start(0, LOAD, options=["-o", "next.eustall"]))
        finish(again)
    assert (len(Code().loads), len(Code("next.eustall").loads)) == (0, 2)


def test_every_rank_tells_why_there_can_be_no_recording():
    with Job(4, sim=Simulator("dg2")) as job:
        for rank in job.start_all("touch:ran"):
            assert "Xe2" in finish(rank, status=125)
    assert not Path("ran").exists()


def test_a_killed_recorder_hangs_neither_a_rank_nor_the_next_job():
    with Job() as job:
        host = job.start_host()
        guest = job.start(1, LOAD, "touch:joined", "await:killed", LOAD)
        wait_for_file("joined")
        host.kill()
        host.wait()
        Path("killed").touch()
        finish(guest)
        for rank in job.start_all(LOAD, options=["-o", "next.eustall"]):
            finish(rank)
    assert len(Code("next.eustall").loads) == 2


def test_a_failed_host_does_not_wait_for_ranks_that_wait_for_it():
    with Job() as job:
        guest = job.start_held(1, "await:never")
        host = job.start(0, command=["sh", "-c", "touch ready; exit 5"])
        wait_for_file("ready")
        job.release(1)
        assert "other ranks" in finish(host, status=5)
        assert guest.poll() is None
    assert report("t.eustall")["traces"][0]["complete"]


def test_on_drop_stop_ends_every_rank():
    with Job() as job:
        host = job.start_host(options=["-o", "t.eustall", "--on-drop", "stop"])
        guest = job.start(1, "touch:joined", "await:never")
        wait_for_file("joined")
        job.sim.submit({"ms": 20}, {"event": "overflow"}, {"ms": 20}, wait=False)
        finish(host, status=3)
        finish(guest, status=-signal.SIGTERM)


def socket_names(pid, prefix):
    """The abstract names of a process's sockets."""
    own = set()
    for link in Path(f"/proc/{pid}/fd").iterdir():
        with contextlib.suppress(FileNotFoundError):
            own.add(os.readlink(link))
    rows = [row.split() for row in Path("/proc/net/unix").read_text().splitlines()]
    return [
        "\0" + row[-1][1:]
        for row in rows
        if f"socket:[{row[6]}]" in own and row[-1].startswith("@" + prefix)
    ]


def test_a_rank_that_gave_up_waiting_has_not_failed():
    with Job(3) as job:
        host = job.start_host()
        (name,) = socket_names(host.pid, "eustall-job")
        with socket.socket(socket.AF_UNIX, socket.SOCK_SEQPACKET) as impatient:
            impatient.connect(name)
            impatient.shutdown(socket.SHUT_RD)
            impatient.send((1).to_bytes(4, "little") * 2)
        finish(job.start(2))
        Path("go").touch()
        finish(host)
    assert failed_ranks() == []


@needs_root
def test_another_user_is_not_let_in():
    with Job() as job, socket.socket(socket.AF_UNIX, socket.SOCK_SEQPACKET) as stranger:
        (name,) = socket_names(job.start_host().pid, "eustall-job")
        with as_nobody():
            stranger.connect(name)
        with contextlib.suppress(ConnectionError):
            stranger.send((1).to_bytes(4, "little"))
            assert stranger.recv(8192) == b""


@needs_root
@pytest.mark.parametrize("listens", [True, False])
def test_another_user_who_holds_the_name_gets_nothing_and_stops_nothing(listens):
    with Job() as job, socket.socket(socket.AF_UNIX, socket.SOCK_SEQPACKET) as squatter:
        host = job.start_host(options=["-o", "earlier.eustall"])
        (name,) = socket_names(host.pid, "eustall-job")
        host.kill()
        # A child that has not run yet still holds the socket.
        wait_until(lambda: "@" + name[1:] not in Path("/proc/net/unix").read_text())
        with as_nobody():
            squatter.bind(name)
            if listens:
                squatter.listen()
        for rank in job.start_all(LOAD):
            finish(rank)
        for _ in range(2 * listens):
            with squatter.accept()[0] as connection:
                assert connection.recv(100) == b""
    assert len(Code().loads) == 2


@needs_disassembler
def test_a_rank_can_keep_its_arguments_to_itself():
    steps = [LOAD, "kernel:gemm_naive", "launch:1", WORK]
    with Job(3) as job:
        host = job.start_host()
        finish(job.start(1, *steps, options=["--no-arguments"]))
        finish(job.start(2, *steps, "launch:1"))
        Path("go").touch()
        finish(host)
    assert report("t.eustall")["kernels"][0]["launches"] == 3
    assert len(list(picks(Path("t.eustall").read_bytes()))) == 2
