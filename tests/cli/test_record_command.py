"""Recording: the command, signals, the output file and the terminal."""

import os
import pty
import re
import signal
import socket
import stat
import subprocess
import sys
from pathlib import Path

import pytest

from harness import EUSTALL, eustall, report
from recording import TRACE, exact_report, finish, lossless_report, query, record, recorder
from recording import wait_until
from simulator import Simulator

# Writes the number of each signal that it gets to the file "got", until its input ends.
LISTENER = """
import signal, sys
def note(number, frame):
    with open("got", "a") as file:
        print(number, file=file)
for number in signal.SIGINT, signal.SIGTERM, signal.SIGHUP:
    signal.signal(number, note)
open("got", "w").close()
sys.stdin.read()
sys.exit(9)
"""


def visible_files():
    return sorted(path.name for path in Path().iterdir() if not path.name.startswith(".sim-"))


@pytest.mark.parametrize("script, status", [("exit 0", 0), ("exit 42", 42), ("kill -9 $$", 137)])
def test_the_commands_status_is_passed_on_and_kept(script, status):
    record(Simulator(), command=["sh", "-c", script], status=status)
    assert query("SELECT exit_status FROM traces") == [(status,)]
    assert report(TRACE)["traces"][0]["command"] == ["sh", "-c", script]


def test_the_status_survives_an_ignored_sigchld():
    def ignore():
        signal.signal(signal.SIGCHLD, signal.SIG_IGN)

    record(Simulator(), command=["sh", "-c", "exit 7"], status=7, preexec_fn=ignore)


def test_the_command_keeps_its_streams_and_inherits_nothing_else():
    script = "cat; echo err >&2; ls /proc/$$/fd; exec grep SigBlk /proc/self/status"
    plain = subprocess.run(["sh", "-c", script], input="in\n", text=True, capture_output=True)
    result = record(Simulator(), command=["sh", "-c", script], input="in\n")
    assert result.stdout == plain.stdout and result.stdout.startswith("in\n")
    assert result.stderr.startswith("err\n")


@pytest.mark.parametrize("number", [signal.SIGINT, signal.SIGTERM, signal.SIGHUP])
def test_a_signal_ends_the_recording_and_reaches_the_command(number):
    sim = Simulator()
    with recorder(sim, "--", sys.executable, "-c", LISTENER, stdin=subprocess.PIPE) as process:
        wait_until(Path("got").exists)
        sim.submit({"ms": 20})
        process.send_signal(number)
        assert "samples" in process.stderr.readline()
        lossless_report(sim)
        wait_until(Path("got").read_text)
        finish(process, status=9)
    assert Path("got").read_text() == f"{number:d}\n"


def test_a_hangup_is_ignored_under_nohup():
    sim = Simulator()
    with recorder(sim, preexec_fn=lambda: signal.signal(signal.SIGHUP, signal.SIG_IGN)) as process:
        process.send_signal(signal.SIGHUP)
        sim.submit({"ms": 100})
        finish(process, signal.SIGTERM)
    lossless_report(sim)
    assert sim.truth().unsampled.records == 0


def read_terminal(fd, until):
    text = ""
    while not re.search(until, text):
        text += os.read(fd, 4096).decode()
    return text


def test_a_terminal_shows_a_status_line_and_its_ctrl_c_reaches_the_command_once():
    sim = Simulator(workload=[{"ms": 30}, {"event": "overflow"}, {"ms": 30}])
    arguments = [EUSTALL, "record", "-o", TRACE, "--", sys.executable, "-c", LISTENER]
    pid, terminal = pty.fork()
    if not pid:
        os.execve(EUSTALL, arguments, {**sim.environ, "TERM": "xterm"})
    read_terminal(terminal, r"\rRecording [\d.]+ s, [1-9][\d,]* samples, [\d.]+ \w+, 1 drop")
    wait_until(Path("got").exists)
    os.write(terminal, b"\x03")
    read_terminal(terminal, "next: eustall analyze")
    wait_until(Path("got").read_text)
    os.write(terminal, b"\x04")
    assert os.waitstatus_to_exitcode(os.waitpid(pid, 0)[1]) == 9
    os.close(terminal)
    assert Path("got").read_text() == f"{signal.SIGINT:d}\n"


def test_duration_ends_the_recording_and_leaves_the_command_to_finish():
    sim = Simulator(workload=[{"wall_clock": True}])
    command = ["sh", "-c", "cat; exit 5"]
    with recorder(sim, "--duration", "200ms", "--", *command, stdin=subprocess.PIPE) as process:
        while "waiting for sh" not in (line := process.stderr.readline()):
            assert line
        assert exact_report(sim)["traces"][0]["duration_s"] >= 0.2
        assert sim.truth().events("close")
        finish(process, status=5)


OUTLASTS_RECORDING = """until grep -q '"close"' "$EUSTALL_SIM_DIR/log"; do sleep 0.05; done"""


@pytest.mark.parametrize("command", [[], ["sh", "-c", OUTLASTS_RECORDING]])
def test_a_run_that_the_duration_ended_cannot_pass_a_gate(command):
    record(Simulator(workload=[{}]), "--duration", "200ms", command=command)
    assert [e["kind"] for e in report(TRACE, "--db", "t.db")["events"]].count("deadline") == 1
    result = eustall("diff", "t.db", TRACE, "--fail-above", "5", status=1)
    assert "--duration gives each run a fixed end" in result.stdout
    assert "Not checked" in result.stdout


def test_a_duration_that_is_not_reached_is_no_fixed_end():
    sim = Simulator(workload=[{"ms": 20}])
    record(sim, "--duration", "1h")
    assert "fixed end" not in eustall("diff", TRACE, TRACE).stdout
    with recorder(Simulator(workload=[{}]), "-f", "--duration", "1h") as process:
        process.send_signal(signal.SIGINT)
        finish(process)
    assert "fixed end" not in eustall("diff", TRACE, TRACE).stdout


def test_a_trace_can_go_down_a_pipe_without_the_commands_output():
    sim = Simulator(workload=[{"ms": 20}])
    command = ["sh", "-c", 'echo hello; exec "$0"', *sim.command()]
    result = record(sim, "-o", "-", command=command, text=False)
    assert result.stderr.startswith(b"hello\n")
    Path(TRACE).write_bytes(result.stdout)
    lossless_report(sim)


def test_a_trace_is_not_written_to_a_terminal():
    ours, theirs = pty.openpty()
    for output in "-", os.ttyname(theirs):
        result = record(
            Simulator(), "-o", output, command=["touch", "ran"], stdout=theirs, status=125
        )
        assert "terminal" in result.stderr and visible_files() == []
    os.close(ours)
    os.close(theirs)


def test_messages_stay_out_of_the_trace_when_standard_error_is_closed():
    sim = Simulator(workload=[{"ms": 20}, {"event": "overflow"}, {"ms": 50}])
    record(sim, preexec_fn=lambda: os.close(2))
    exact_report(sim)


def test_the_default_name_is_new_each_time():
    names = [eustall("record", "true", env=Simulator().env).stderr for _ in range(2)]
    assert len(visible_files()) == 2
    assert all(any(name in text for text in names) for name in visible_files())


def test_placeholders_are_expanded_and_the_next_command_is_quoted():
    sim = Simulator(workload=[{"ms": 10}])
    env = {**sim.env, "JOB": "it's 7"}
    with recorder(sim, "-o", "%h-%p-%q{JOB}-100%%.eustall", "--", *sim.command(), env=env) as run:
        hint = finish(run).split("next: eustall analyze ")[1]
    name = f"{socket.gethostname()}-{run.pid}-it's 7-100%.eustall"
    assert visible_files() == [name]
    assert subprocess.check_output("printf %s " + hint, shell=True, text=True) == name


def test_an_existing_file_is_replaced_only_with_force_and_is_private():
    Path(TRACE).write_text("precious")
    os.chmod(TRACE, 0o644)
    assert "-f" in record(Simulator(), command=["touch", "ran"], status=125).stderr
    assert Path(TRACE).read_text() == "precious"
    sim = Simulator(workload=[{"ms": 10}])
    record(sim, "-f", umask=0)
    lossless_report(sim)
    assert stat.S_IMODE(os.stat(TRACE).st_mode) == 0o600 and visible_files() == [TRACE]


@pytest.mark.parametrize(
    "gpu, command, status",
    [
        ("b580", "./no-such-command", 127),
        ("b580", "./" + TRACE, 126),
        ("dg2", "true", 125),
        ({"preset": "b580", "open_errno": "EBUSY"}, "true", 125),
        ({"preset": "b580", "enable_errno": "ETIMEDOUT"}, "true", 125),
    ],
)
def test_a_recording_that_cannot_start_touches_no_file(gpu, command, status):
    Path(TRACE).write_text("precious")
    record(Simulator(gpu), "-f", command=[command], status=status)
    record(Simulator(gpu), "-o", "new.eustall", command=[command], status=status)
    assert Path(TRACE).read_text() == "precious" and visible_files() == [TRACE]


def test_under_sudo_the_trace_belongs_to_the_invoking_user():
    sim = Simulator()
    record(sim, command=["true"], env={**sim.env, "SUDO_UID": "1234", "SUDO_GID": "4321"})
    status = os.stat(TRACE)
    expected = (1234, 4321) if os.geteuid() == 0 else (os.geteuid(), os.getegid())
    assert (status.st_uid, status.st_gid, stat.S_IMODE(status.st_mode)) == (*expected, 0o600)


def test_a_script_without_an_interpreter_line_runs_as_from_a_shell():
    Path("job").write_text('echo "$1" > ran; exit 7\n')
    Path("job").chmod(0o755)
    messages = record(Simulator(), command=["./job", "two words"], status=7).stderr
    assert Path("ran").read_text() == "two words\n"
    assert "no samples: the command ended with status 7" in messages


def test_a_forgotten_name_does_not_invite_replacing_the_program():
    Path(TRACE).write_text("a program")
    assert "is no trace" in record(Simulator(), command=["true"], status=125).stderr
