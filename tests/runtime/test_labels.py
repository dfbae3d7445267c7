"""Kernels behind wrappers are called after their bodies, with the compiler's real line tables."""

import pytest

from harness import report
from stack import FEED, LEAN_LINES, SYCL, record, sycl


@pytest.mark.parametrize("flags", ["-g", LEAN_LINES], ids=["full", "lean"])
def test_wrappers_are_seen_through(flags):
    record("pvc", "v1", sycl(SYCL / "wrappers.cpp", flags), env={"AFTER": FEED})

    def labels(*options):
        return {kernel["label"] for kernel in report("t.eustall", *options)["kernels"]}

    bodies = {
        "step@wrappers.cpp:111",
        "step@wrappers.cpp:113",
        "Relax@wrappers.cpp:102",
        "step@wrappers.cpp:118",
        "launch<32,widen>@wrappers.cpp:132",
        "launch<44,widen>@wrappers.cpp:132",
    }
    assert labels() == bodies | {"for_cells<Relax>@grid.h:13"}
    assert labels("--library-code", "grid.h") == bodies | {"for_cells<Relax>@wrappers.cpp:102"}

    def suggestions(*options):
        return [text for text in report("t.eustall", *options)["notices"] if "functor" in text]

    (suggestion,) = suggestions()
    assert "--library-code grid.h" in suggestion
    assert not suggestions("--library-code", "grid.h")
    for label in bodies:
        assert not suggestions("--kernel", label), label
    sites = {ip["site"]["file"] for ip in report("t.eustall")["ips"] if ip["site"]}
    assert sites == {"/src/wrappers.cpp", "/src/grid.h"}
