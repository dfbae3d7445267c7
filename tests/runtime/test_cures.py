"""Each cure is given for a kernel with its flaw, and no longer once that is changed as it says."""

import pytest

from harness import report
from modelled import MULTIPLY_REASONS, modelled
from pairs import pairs, record_all
from reports import cure_ids

PAIRS = pairs()


def cure_of(pair):
    return pair.partition("/")[0]


def given(profile):
    return [finding["cure_id"] for finding in profile["findings"] if finding["cure_id"]]


def fault_of(pair, database):
    cure = cure_of(pair)
    flawed, cured = (report(database, "--kernel", launch.kernel) for launch in PAIRS[pair])
    [before], [after] = flawed["kernels"], cured["kernels"]
    if cure not in given(flawed):
        return f"the flawed kernel gets only {given(flawed)}"
    if cure in given(cured):
        return "the cured kernel still gets it"
    if after["spill_bytes"] > before["spill_bytes"]:
        return f"the cured kernel spills {after['spill_bytes']} bytes"
    return None


def test_every_cure_has_a_pair():
    assert set(map(cure_of, PAIRS)) == cure_ids()


# One test for each GPU, since all of its kernels come from one recording.
@pytest.mark.parametrize("gpu", ["bmg", "pvc"])
def test_a_cure_removes_its_finding_and_a_tuned_kernel_needs_none(gpu):
    record_all(gpu)
    database = modelled("t.eustall", "all.db")
    faults = {pair: fault for pair in PAIRS if (fault := fault_of(pair, database))}
    for kernel in "tuned", "paced":
        for reason in MULTIPLY_REASONS:
            profile = report(modelled(database, "one.db", "--kernel", kernel, multiplies=reason))
            kinds = [finding["kind"] for finding in profile["findings"]]
            if given(profile) or "tuned" not in kinds:
                faults[kernel, reason] = f"its findings are {kinds}, with {given(profile)}"
    assert not faults, "\n".join(f"{name}: {fault}" for name, fault in faults.items())
