"""Summaries of code for the GPUs that need today's disassembler, and of integer divisions."""

import pytest

from stack import HERE, opencl_module
from summarized import CHECKS, summaries

# What else a turn does, on 32 lanes: two additions in two halves, the counter, its test, a branch.
OTHER_INSTRUCTIONS = 7


@pytest.mark.parametrize("gpu", ["bmg", "cri"])
@pytest.mark.parametrize("check", CHECKS)
def test_compiled_kernels(check, gpu):
    check(gpu)


@pytest.mark.parametrize("gpu", ["bmg", "pvc", "cri"])
def test_a_division_is_nearly_all_of_its_loop(gpu):
    loops, _ = summaries(opencl_module(HERE / "divisions.cl", gpu).read_bytes())
    for name in "remainder_32", "remainder_64", "quotient_32", "quotient_64":
        loop, purposes = loops[name], loops[name]["purposes"]
        own, other = ("long_division", "division")[:: 1 if name.endswith("64") else -1]
        rest = loop["instructions"] - purposes[own]
        assert 4 <= rest <= OTHER_INSTRUCTIONS + 0.1 * loop["instructions"], name
        assert (purposes[other], loop["flops"], loop["mix"]["double"]) == (0, 0, 0), name
    for name in "by_constant", "through_floats":
        assert loops[name]["purposes"]["division"] == 0, name
