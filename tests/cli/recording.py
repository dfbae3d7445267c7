"""Recording from the simulated driver, in the foreground or beside the test."""

import errno
import os
import re
import sqlite3
import subprocess
import time
from contextlib import closing, contextmanager
from pathlib import Path

from harness import EUSTALL, eustall, report
from simulator import report_addresses

TRACE = "t.eustall"
# A step of the simulator after which the order of things no longer depends on the scheduler.
READ = {"await_reader": True}


def record(sim, *options, command=None, env=None, **keywords):
    """Record into TRACE until the command, by default the scenario's workload, is over."""
    command = sim.command() if command is None else command
    return eustall("record", "-o", TRACE, *options, "--", *command, env=env or sim.env, **keywords)


@contextmanager
def recorder(sim, *options, env=None, started="enable", **keywords):
    """A recorder of TRACE in the background, once the simulator has logged `started`."""
    keywords.setdefault("stderr", subprocess.PIPE)
    keywords.setdefault("stdin", subprocess.DEVNULL)
    with subprocess.Popen(
        [EUSTALL, "record", "-o", TRACE, *map(str, options)],
        env={**os.environ, **(env or sim.env)},
        text=True,
        **keywords,
    ) as process:
        try:
            sim.wait_for(started)
            yield process
        finally:
            process.kill()


def finish(process, signal=None, status=0):
    """Wait for a background recorder, and return what is left of its standard error."""
    if signal:
        process.send_signal(signal)
    _, messages = process.communicate(timeout=60)
    assert process.returncode == status, (process.returncode, messages)
    return messages


def wait_until(condition, timeout_s=60):
    deadline = time.monotonic() + timeout_s
    while not (result := condition()):
        assert time.monotonic() < deadline, "timed out"
        time.sleep(0.01)
    return result


def status_field(pid, name):
    return Path(f"/proc/{pid}/status").read_text().split(f"\n{name}:")[1].split()[0]


def record_until(sim, event, status=0):
    """Record some work, and then an event that must end the recording. Returns the messages."""
    with recorder(sim) as process:
        sim.submit({"ms": 20})
        wait_until(lambda: sim.truth().delivered.records)
        sim.submit(event, wait=False)
        return finish(process, status=status)


def exact_report(sim, *traces):
    """The report, checked to hold exactly what the simulator delivered."""
    result, truth = report(*(traces or [TRACE])), sim.truth()
    assert report_addresses(result) == truth.delivered.addresses
    assert result["totals"]["records"] == truth.delivered.records > 0
    return result


def lossless_report(sim, *traces):
    """As exact_report(), where nothing may have been lost or be said to be."""
    result, truth = exact_report(sim, *traces), sim.truth()
    assert truth.delivered.records == truth.generated.records
    assert result["drop_windows"] == []
    return result


def windows(result, cause, stream=None):
    return [
        window
        for window in result["drop_windows"]
        if window["cause"] == cause and stream in (None, window["stream"])
    ]


def query(sql, *traces, status=0):
    """Rows from the database of TRACE."""
    eustall("analyze", "-f", "--db", "query.db", *(traces or [TRACE]), status=status)
    with closing(sqlite3.connect("query.db")) as database:
        return database.execute(sql).fetchall()


def run_times(sim, *names, gpu=None, gt=None):
    """When the simulator logged these events, in the seconds of TRACE.

    Time 0 lies just before the first ENABLE; matching a read in both tells by how much.
    """
    first_gpu, first_gt = min(sim.truth().streams)
    first = sim.truth(first_gpu, first_gt)
    logged = [
        seconds
        for seconds, read in zip(first.times("read"), first.events("read"))
        if read["result"] != -errno.EAGAIN
    ]
    listing = eustall("dump", "--stream", 0, TRACE).stdout
    traced = re.findall(r"^read .* time_s=(\S+)", listing, re.MULTILINE)
    offset = min(float(ours) - theirs for ours, theirs in zip(dict.fromkeys(traced), logged))
    return [seconds + offset for seconds in sim.truth(gpu, gt).times(*names)]


def is_covered(seconds, candidates, slack_s=0.001):
    return any(w["start_s"] - slack_s <= seconds <= w["end_s"] + slack_s for w in candidates)
