"""Seeded random scenarios, whose reports must agree with the simulator's truth."""

import os

import pytest

from recording import record
from scenarios import compare, random_scenario

SEEDS = range(int(os.environ.get("EUSTALL_SEEDS", 8)))


@pytest.mark.parametrize("driver", ["xe", "i915"])
@pytest.mark.parametrize("with_reset", [False, True], ids=["steady", "reset"])
@pytest.mark.parametrize("seed", SEEDS)
def test_nothing_is_false_and_nothing_is_lost_in_silence(seed, with_reset, driver):
    sim, options = random_scenario(seed, driver, with_reset)
    record(sim, *options)
    outcome = compare(sim)
    assert (outcome.false_samples, outcome.untold_records) == (0, 0)
    causes = {window["cause"] for window in outcome.report["drop_windows"]}
    if not with_reset:
        assert outcome.excluded_samples == 0 and not causes & {"reset", "suspect"}
