"""Each cure is given for a kernel with its flaw, and no longer once that is changed as it says."""

import sqlite3
from contextlib import closing

import pytest

from harness import report
from modelled import MULTIPLY_REASONS, modelled
from pairs import misleading, pairs, record_all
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
    for cure, launch in misleading().items():
        profile = report(database, "--kernel", launch.kernel)
        if cure in given(profile) or not profile["findings"]:
            faults[
                launch.kernel
            ] = f"it gets {given(profile)} in {len(profile['findings'])} findings"
    assert not faults, "\n".join(f"{name}: {fault}" for name, fault in faults.items())
    # Its sums are independent already, and wait for their terms.
    assert "independent_sums" not in given(report(database, "--kernel", "narrower_simd_cured"))
    check_rates(database)
    check_origins(database)


def changed(database, change):
    with closing(sqlite3.connect(database)) as db, db:
        db.execute(change)


def check_rates(database):
    """With simulated times, a stream is told of bandwidth only if it comes near the peak."""
    changed(database, "UPDATE traces SET launches_timed = 1")
    changed(database, "UPDATE launches SET pci_address = (SELECT pci_address FROM streams)")

    def at(share, kernel):
        changed(database, "UPDATE launches SET timed_launches = launches, gpu_ns = launches")
        work = report(database, "--kernel", kernel)["kernels"][0]["work"]
        time_ns = round(work["bytes_per_s"] / work["published_bytes_per_s"] / share)
        changed(database, f"UPDATE launches SET gpu_ns = launches * {time_ns}")
        return report(database, "--kernel", kernel)["findings"][0]

    near = at(0.9, "move_fewer_bytes_flawed")
    assert near["cure_id"] == "move_fewer_bytes" and "GB/s of a published" in near["explanation"]
    assert at(0.1, "move_fewer_bytes_flawed")["cure_id"] is None
    assert at(0.1, "wider_access_flawed")["cure_id"] == "wider_access"
    assert at(0.9, "wider_access_flawed")["cure_id"] == "move_fewer_bytes"


def check_origins(database):
    """The same code gets no cure as a library's, and Triton's knobs as Triton's."""
    for pair in "larger_tile", "more_registers", "more_work_items", "avoid_division":
        profile = report(database, "--kernel", PAIRS[pair][0].kernel, "--library-code", "*.cl")
        assert profile["findings"] and not given(profile), pair
    changed(database, "UPDATE files SET path = replace(path, '.cl', '.py')")
    assert "num_warps" in report(database, "--kernel", "larger_tile_flawed")["findings"][0]["cure"]
