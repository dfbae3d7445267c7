"""A command gets its signals under record as it does without."""

import os
import pty
import signal
import subprocess
import sys
from contextlib import contextmanager
from pathlib import Path

import pytest

from harness import EUSTALL, report
from recording import finish, lossless_report, record, recorder, status_field, wait_until
from simulator import Simulator

# Writes the number of each signal that it gets to the file "got", until there is a file "go".
LISTENER = """
import os, signal, sys
signals = signal.valid_signals() - {signal.SIGCHLD}
signal.pthread_sigmask(signal.SIG_BLOCK, signals)
with open("got", "w", buffering=1) as file:
    while not os.path.exists("go"):
        if info := signal.sigtimedwait(signals, 0.02):
            print(info.si_signo, file=file)
sys.exit(9)
"""
NAMES = "USR1 USR2 XCPU XFSZ ALRM QUIT ABRT PIPE PWR WINCH URG CONT TSTP RTMIN".split()


def listener(sim, *before):
    return recorder(sim, "--", *before, sys.executable, "-c", LISTENER, start_new_session=True)


def received():
    return [int(word) for word in Path("got").read_text().split()]


def assert_each_arrives_once(sim, process, send, numbers):
    wait_until(Path("got").exists)
    for count, number in enumerate(numbers):
        send(process.pid, number)
        wait_until(lambda: len(received()) > count)
    # Signals are passed on in turn, so a second copy of the others would come before this.
    process.send_signal(signal.SIGRTMAX)
    wait_until(lambda: signal.SIGRTMAX in received())
    sim.submit({"ms": 30})
    Path("go").touch()
    finish(process, status=9)
    assert received() == [*numbers, signal.SIGRTMAX]
    lossless_report(sim)


@pytest.mark.parametrize("send", [os.kill, os.killpg], ids=["to the recorder", "to the group"])
def test_a_signal_reaches_the_command_once_and_the_recording_goes_on(send):
    sim = Simulator()
    with listener(sim) as process:
        numbers = [signal.Signals["SIG" + name] for name in NAMES]
        assert_each_arrives_once(sim, process, send, numbers)


@pytest.mark.parametrize("order", [1, -1])
def test_a_stop_and_a_continuation_in_quick_succession_keep_their_order(order):
    sim = Simulator()
    with listener(sim) as process:
        assert_each_arrives_once(sim, process, os.killpg, [signal.SIGTSTP, signal.SIGCONT][::order])


def test_a_command_that_left_the_group_gets_the_groups_signal():
    sim = Simulator()
    with listener(sim, "setsid") as process:
        assert_each_arrives_once(sim, process, os.killpg, [signal.SIGUSR1])


def test_a_termination_of_the_whole_group_reaches_the_command_once():
    with listener(Simulator()) as process:
        wait_until(Path("got").exists)
        os.killpg(process.pid, signal.SIGTERM)
        assert "samples" in process.stderr.readline()
        Path("go").touch()
        finish(process, status=9)
    assert received() == [signal.SIGTERM]


def test_a_signal_that_ends_the_command_gives_its_status_and_a_whole_trace():
    sim = Simulator()
    with recorder(sim, "--", "sh", "-c", "touch ran; exec sleep 60") as process:
        wait_until(Path("ran").exists)
        sim.submit({"ms": 30})
        finish(process, signal.SIGUSR2, status=128 + signal.SIGUSR2)
    assert lossless_report(sim)["traces"][0]["exit_status"] == 128 + signal.SIGUSR2


def test_a_signal_from_the_command_to_its_parent_does_not_come_back():
    record(Simulator(), command=["sh", "-c", "kill -USR1 $PPID; sleep 0.3"])


def test_a_flood_of_signals_does_not_hold_up_the_end():
    script = "trap '' USR1 USR2; touch ran; until [ -e go ]; do sleep 0.05; done"
    with recorder(Simulator(), "--", "sh", "-c", script) as process:
        wait_until(Path("ran").exists)

        def has_ended():
            process.send_signal(signal.SIGUSR1)
            process.send_signal(signal.SIGUSR2)
            Path("go").touch()
            return process.poll() is not None

        wait_until(has_ended)
        finish(process)


def test_ctrl_c_stops_a_shells_loop():
    script = '"$0" record -o t.eustall -- sh -c "touch ran; exec sleep 60"; touch went-on'
    environment = Simulator().environ
    pid, terminal = pty.fork()
    if pid == 0:
        os.execvpe("bash", ["bash", "-c", script, EUSTALL], environment)
    wait_until(Path("ran").exists)
    os.write(terminal, b"\x03")
    status = os.waitpid(pid, 0)[1]
    os.close(terminal)
    assert os.waitstatus_to_exitcode(status) == -signal.SIGINT and not Path("went-on").exists()
    assert report("t.eustall")["traces"][0]["complete"]


def test_without_a_command_a_checkpoint_signal_is_ignored():
    sim = Simulator()
    with recorder(sim) as process:
        process.send_signal(signal.SIGUSR1)
        sim.submit({"ms": 100})
        finish(process, signal.SIGQUIT)
    lossless_report(sim)


def is_stopped(pid):
    return status_field(pid, "State") == "T"


@contextmanager
def sleeping_job():
    """The recorder, and the pid of its command."""
    command = ["sh", "-c", "echo $$ >pid; exec sleep 100"]
    with recorder(Simulator(), "--", *command, preexec_fn=os.setpgrp) as process:
        yield process, wait_until(lambda: Path("pid").exists() and Path("pid").read_text().strip())
        finish(process, signal.SIGTERM, status=143)


def test_the_recorder_stops_and_continues_with_its_command():
    with sleeping_job() as (process, pid):
        process.send_signal(signal.SIGTSTP)
        assert os.WSTOPSIG(os.waitpid(process.pid, os.WUNTRACED)[1]) == signal.SIGTSTP
        assert is_stopped(pid)
        process.send_signal(signal.SIGCONT)
        wait_until(lambda: not is_stopped(pid))


def test_a_continuation_before_the_recorder_has_stopped_is_not_lost():
    with sleeping_job() as (process, pid):
        # The recorder waits for its witness before it acts on a signal.
        witness = int(subprocess.check_output(["pgrep", "-P", str(process.pid), "signal-witness"]))
        os.kill(witness, signal.SIGSTOP)
        wait_until(lambda: is_stopped(witness))
        os.killpg(process.pid, signal.SIGTSTP)
        wait_until(lambda: is_stopped(pid))
        wait_until(lambda: not int(status_field(process.pid, "ShdPnd"), 16) >> signal.SIGTSTP - 1)
        process.send_signal(signal.SIGCONT)
        os.kill(witness, signal.SIGKILL)
        wait_until(lambda: not is_stopped(pid))


def test_the_command_ignores_what_the_user_made_it_ignore():
    def ignore():
        for number in signal.SIGCHLD, signal.SIGUSR1:
            signal.signal(number, signal.SIG_IGN)

    result = record(Simulator(), command=["grep", "SigIgn", "/proc/self/status"], preexec_fn=ignore)
    ignored = int(result.stdout.split()[1], 16)
    assert ignored >> signal.SIGCHLD - 1 & ignored >> signal.SIGUSR1 - 1 & 1
