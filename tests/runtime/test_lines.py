"""What reports make of the lines that today's compilers give."""

import pytest

from harness import report
from modelled import modelled
from sampled import page_data
from stack import STACK, SYCL, WITH_RUNTIME, built

SOURCE = SYCL / "lines.cpp"


@pytest.fixture
def database(monkeypatch):
    flags = "-fsycl -O2 -g -fsycl-device-only -fsycl-device-obj=spirv".split()
    spirv = built("lines", STACK / "icpx/bin/icpx", *flags, SOURCE)
    ocloc = [WITH_RUNTIME, "bmg", "v1", str(next((STACK / "sid/usr/bin").glob("ocloc-*")))]
    options = ["-q", "-device", "bmg", "-options", "-g", "-spirv_input", "-file", spirv]
    module = built("lines", *ocloc, "compile", *options)
    monkeypatch.setenv("LD_LIBRARY_PATH", str(STACK / "iga"))
    return modelled(module, "lines.db")


def test_an_access_has_its_own_line_and_expression_or_none(database):
    lines = SOURCE.read_text().splitlines()
    causes = report(database, "--kernel", "multiply*", "--top", 999)["causes"]
    loads = [cause["site"] for cause in causes if cause["class"] == "global_load"]
    assert loads
    assert all(not site or "joint_matrix_load" in lines[site["line"] - 1] for site in loads)

    listings = page_data(database, "--source-dir", SYCL)["listings"]
    causes = [cause for listing in listings for cause in listing["causes"]]
    assert {cause["expression"] for cause in causes if cause["class"] == "global_load"} == {
        "the left operand of the multiply",
        "the right operand of the multiply",
        "pick[i]",
        "rows[pick[i]]",
    }
