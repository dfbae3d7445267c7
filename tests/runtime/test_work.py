"""The work of SYCL launches of real size, against formulas."""

import pytest

from harness import report
from stack import FEED, SYCL, record, sycl

N, SIDE, STEPS, LENGTH, PADDED = 4000, 300, 1000, 100000007, 4096
PAIRS, INNER, NESTED = PADDED * (PADDED - 1) // 2, (SIDE - 8) ** 3, STEPS * SIDE * (SIDE + 1) // 2
DIVIDED = 2**24 + 2**24 - SIDE * SIDE * 100
# Flops, and floats that are loaded and stored. ... is not checked.
WORK = {
    "triad": (2 * LENGTH, 2 * LENGTH, LENGTH),
    "over_grid": (2 * LENGTH, 2 * LENGTH, 40960),
    "multiply": (2 * N**3, 2 * N**3, N**2),
    "tiled": (2 * N**3, 2 * N**3 // 16, N**2),
    "triangle": (2 * PAIRS, 2 * PAIRS, PADDED),
    "lower_half": (PAIRS + PADDED,) * 3,
    "halo": (2 * INNER, 3 * INNER, INNER),
    "divided": (..., 0, DIVIDED),
    "nested": (1024 * NESTED, 1024 * NESTED, 1024),
    "fractal": (None, ..., ...),
    "until_zero": (0, None, PADDED),
}


@pytest.mark.parametrize("gpu", ["pvc", "bmg", "ptl", "cri"])
def test_the_work_of_large_launches_is_within_a_twentieth(gpu):
    record(gpu, "v2", sycl(SYCL / "work.cpp"), env={"AFTER": FEED})
    found = {}
    for kernel in report("t.eustall")["kernels"]:
        if not kernel["launches"]:
            continue
        [name] = [name for name in WORK if name in kernel["name"]]
        work = kernel["work"]
        floats = [work[key] and work[key] / 4 for key in ("loaded_bytes", "stored_bytes")]
        found[name] = (work["flops"], *floats)
    for name, expected in WORK.items():
        for got, wanted in zip(found[name], expected):
            assert wanted is ... or got == pytest.approx(wanted, rel=0.05), (name, found[name])
