"""What blocks a recording is named before the command starts or a file is touched."""

import os
import subprocess
from pathlib import Path

import pytest

from blockers import each_blocker, gpu
from harness import EUSTALL, eustall, report
from simulator import Simulator, report_addresses


def refusal(sim, *options):
    """The message of a recording that must fail without a trace."""
    Path("old.eustall").write_text("precious")
    before = set(os.listdir())
    arguments = ["-f", "-o", "old.eustall", *options, "--", "touch", "started"]
    result = eustall("record", *arguments, env=sim.env, status=125)
    assert set(os.listdir()) == before
    assert Path("old.eustall").read_text() == "precious"
    assert sim.truth().forbidden == []
    return result.stderr


@each_blocker
def test_the_cause_and_its_remedy_are_named(gpus, scenario, name, words):
    message = refusal(Simulator(gpus, **scenario))
    assert [word for word in words if word not in message] == []
    assert name in message or "another profiler" in message


@pytest.mark.parametrize("gpus", [[], ["amd", "nvidia"]])
def test_no_intel_gpu_is_said(gpus):
    assert "no Intel GPU" in refusal(Simulator(gpus))


def test_an_old_gpu_does_not_hide_why_the_new_one_is_blocked():
    message = refusal(Simulator(["haswell", "b580"], paranoid=True))
    assert "Haswell" in message and "observation_paranoid" in message


def test_a_gpu_that_cannot_sample_is_passed_over_unless_asked_for():
    sim = Simulator(["haswell", gpu("b580", node_errno="EACCES"), "lnl"])
    assert "Haswell" in refusal(sim, "-d", "0", "-d", "2")
    eustall("record", "-o", "t.eustall", "--", "true", env=sim.env)
    assert list(sim.truth().streams) == [(2, 0)]


@pytest.mark.parametrize(
    "changes,words",
    [
        ({"open_errno": "ENOMEM"}, "cannot open the stall stream: Cannot allocate memory"),
        ({"enable_errno": "ETIMEDOUT"}, "cannot start sampling: Connection timed out"),
    ],
)
def test_any_other_refusal_of_the_driver_is_passed_on(changes, words):
    assert words in refusal(Simulator(gpu("b580", **changes)))


@pytest.mark.parametrize("preset", ["b580", "max1100"])
def test_a_running_recorder_is_named_and_not_disturbed(preset):
    sim = Simulator(preset)
    command = [EUSTALL, "record", "-o", "first.eustall", "--", "cat"]
    with subprocess.Popen(command, env=sim.environ, stdin=subprocess.PIPE) as first:
        sim.wait_for("enable")
        holder = f"eustall (pid {first.pid})"
        assert holder in eustall("info", env=sim.env).stdout
        arguments = ["-o", "second.eustall", "--", "touch", "started"]
        assert holder in eustall("record", *arguments, env=sim.env, status=125).stderr
        sim.submit({"records": 500})
    assert first.returncode == 0
    assert not Path("started").exists() and not Path("second.eustall").exists()
    assert sim.truth().delivered.records == 500
    assert report_addresses(report("first.eustall")) == sim.truth().delivered.addresses
