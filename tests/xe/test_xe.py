"""The shipped binary over the kernel's own driver code, with resets told and silent."""

import subprocess

import pytest

from bed import EUSTALL, machine, play
from scenarios import WITH_RESET, WITHOUT_RESET, YOUNG

each_kernel = pytest.mark.parametrize("silent", [False, True], ids=["told", "silent"])


@each_kernel
@pytest.mark.parametrize("name", reversed(WITHOUT_RESET))
def test_without_a_reset_the_counts_are_exact_and_every_loss_is_told(name, silent):
    run = play(**WITHOUT_RESET[name], silent=silent)
    assert (run.false_samples, run.excluded_samples, run.untold_records) == (0, 0, 0)
    assert not {"reset", "suspect"} & set(run.causes())
    if name.startswith("rest-"):
        assert len(run.entries("on")) == 1 and run.causes() == []


@each_kernel
@pytest.mark.parametrize("name", WITH_RESET)
def test_after_a_reset_nothing_is_false_and_every_loss_is_told(name, silent):
    run = play(**WITH_RESET[name], silent=silent)
    assert (run.false_samples, run.untold_records) == (0, 0)
    discarded = run.total("delivered") - run.report["totals"]["records"]
    assert discarded <= (run.records_around_resets() if silent else 0)
    if run.total("unsampled"):
        assert run.entries("on")[-1][0] > run.entries("reset")[-1][0]


def test_what_the_pages_held_before_stays_out_of_the_trace():
    run = play(YOUNG + "reset;work 1", pages="text", silent=True)
    records = subprocess.run([EUSTALL, "dump", "--raw", "run.eustall"], capture_output=True).stdout
    assert run.total("unwritten") and records and b"private" not in records
    assert run.causes() == ["reset"]


def test_a_second_profiler_is_refused_and_disturbs_nothing():
    run = play("start 2;eustall record -o second.eustall --duration 0.2s;eustall info;work 0.5")
    assert "inner status 125" in run.messages
    assert (run.false_samples, run.excluded_samples, run.untold_records) == (0, 0, 0)


@pytest.mark.parametrize(
    "settings, cause", [({"perfmon": 0}, "observation_paranoid"), ({"vf": 1}, "virtual function")]
)
def test_a_refusal_names_its_cause(settings, cause):
    with machine(**settings) as gpu:
        recording = gpu.record("work 0.1")
    assert recording.returncode == 125 and cause in recording.stderr


@each_kernel
def test_a_chip_on_which_the_driver_turns_sampling_off_is_named(silent):
    run = play("work 2", chicken=1, cores=0xFFF0F, silent=silent)
    assert "turns sampling off" in run.messages
    assert run.messages.splitlines()[-1].startswith("eustall: no samples: the GPU was busy")
    assert "reset" not in run.causes() and run.report["streams"][0]["busy_without_records_s"] > 0
