"""Patterns of access and sites against the truth, in today's compilers."""

import sqlite3
import subprocess
from itertools import product
from pathlib import Path

import pytest

import gpu_code
from harness import eustall, report
from patterns import CASES, source
from stack import FEED, LEAN_LINES, STACK, SYCL, WITH_RUNTIME, record, sycl

QUERY = """SELECT site_line, pattern, stride_bytes, loop_invariant, bank_conflicts,
        cache_lines - fewest_cache_lines, active_items
    FROM operations JOIN instructions USING (kernel, offset) JOIN files ON id = site_file
    WHERE pattern NOT NULL AND NOT is_library AND (class GLOB '*load') = ? AND site_line = ?
    ORDER BY offset DESC"""


def analyze_opencl(gpu, text):
    Path("cases.cl").write_text(text)
    ocloc = [WITH_RUNTIME, gpu, "v1", next((STACK / "sid/usr/bin").glob("ocloc-*"))]
    options = ["-file", "cases.cl", "-device", gpu, "-options", "-gline-tables-only"]
    subprocess.run([*ocloc, "compile", "-q", *options, "-output_no_suffix"], check=True)
    rows = [f'"{case.name}_", 0, 100, 0, 0, 0, 0, 0, 0, 0, 0\n' for case in CASES]
    Path("cases.csv").write_text(gpu_code.UNITRACE_HEADER + "".join(rows))
    disassembler = {"LD_LIBRARY_PATH": str(STACK / "iga")}
    eustall("analyze", "cases.csv", "--module", "cases.bin", "--db", "t.db", env=disassembler)


def analyze_sycl(gpu, text):
    # In a place that lasts, so that the build is kept.
    path = STACK / "built" / f"patterns-{gpu}.cpp"
    path.parent.mkdir(exist_ok=True)
    path.write_text(text)
    record(gpu, "v2", sycl(path), env={"AFTER": FEED})
    eustall("analyze", "t.eustall", "--db", "t.db")


def has_costs(case, extra_lines, items):
    return case.items in (None, items) and (
        case.extra_lines is None or (extra_lines is not None and extra_lines <= case.extra_lines)
    )


def is_right(case, rows, has_arguments):
    """Of a line's accesses, those of an unrolled loop are alike; otherwise the last counts."""
    rows = rows if case.body.startswith("for") and "x[" not in case.body else rows[:1]
    answers = [case.answer(has_arguments)]
    if answers[0][0] == "contiguous":
        # A block has no stride.
        answers.append(("contiguous", None))
    return bool(rows[0][3]) == case.invariant and all(
        (pattern, stride) in answers
        and invariant in (case.invariant, None)
        and conflicts == case.conflicts
        and (not has_arguments or has_costs(case, *costs))
        for _, pattern, stride, invariant, conflicts, *costs in rows
    )


# OpenCL C is only compiled, so its arguments are assumed. SYCL is launched and recorded.
# The runtime aborts on that program for cri, with or without eustall.
@pytest.mark.parametrize(
    "language, gpu",
    [*product(["opencl", "sycl"], ["pvc", "bmg", "ptl"]), ("opencl", "cri")],
)
def test_each_pattern_is_the_one_that_was_built_in(language, gpu):
    text, cases = source(language)
    (analyze_opencl if language == "opencl" else analyze_sycl)(gpu, text)
    database = sqlite3.connect("t.db")
    found = {
        case.name: database.execute(QUERY, ("@out" not in case.body, line)).fetchall()
        for line, case in cases.items()
    }
    assert [name for name, rows in found.items() if not rows] == []
    wrong = [c.name for c in CASES if not is_right(c, found[c.name], language == "sycl")]
    assert {name: found[name] for name in wrong} == {}


def sites(name, flags, kind):
    """The lines of the causes of this class, in a program's kernels."""
    record("bmg", "v2", sycl(SYCL / name, flags), env={"AFTER": FEED})
    profile = report("t.eustall")
    labels = {kernel["id"]: kernel["label"] for kernel in profile["kernels"]}
    return {
        (labels[c["kernel_id"]].split("@")[0], Path(c["site"]["file"]).name, c["site"]["line"])
        for c in profile["causes"]
        if c["class"] in kind
    }


def test_barriers_and_reductions_are_at_the_users_lines():
    found = sites("app.cpp", "-g -DTILED", ["barrier"])
    assert {line for name, _, line in found if name == "demo::gemm"} == {51, 54}
    assert {name for name, _, _ in found} == {"demo::gemm", "main.reduction"}
    assert {file for _, file, _ in found} == {"app.cpp"}


def test_matrix_multiplies_and_atomics_are_at_the_users_lines():
    assert sites("more.cpp", LEAN_LINES, ["matrix", "atomic"]) == {
        ("main::Xmx", "more.cpp", 46),
        ("main::Atomic", "more.cpp", 57),
    }
