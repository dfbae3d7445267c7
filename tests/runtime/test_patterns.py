"""Patterns of access and sites against the truth, in today's compilers. -rP prints the table."""

import sqlite3
import subprocess
from collections import Counter
from pathlib import Path

import pytest

import gpu_code
from harness import eustall, report
from patterns import ARGUMENT, CASES, source
from stack import FEED, LEAN_LINES, STACK, SYCL, WITH_RUNTIME, record, sycl

QUERY = """SELECT site_line, pattern, stride_bytes, loop_invariant, bank_conflicts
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
    path.write_text(text)
    record(gpu, "v2", sycl(path), env={"AFTER": FEED})
    eustall("analyze", "t.eustall", "--db", "t.db")


def judge(case, rows):
    """Of a line's accesses, those of an unrolled loop are alike; otherwise the last counts."""
    rows = rows if case.body.startswith("for") and "x[" not in case.body else rows[:1]
    stride = None if case.stride == ARGUMENT else case.stride
    for _, pattern, stride_bytes, invariant, conflicts in rows:
        if (
            (pattern != "unknown" and pattern != case.pattern)
            or (pattern == "strided" and stride_bytes != stride)
            or (pattern == "contiguous" and stride_bytes not in (stride, None))
            or invariant not in (case.invariant, None)
            or conflicts not in (case.conflicts, None)
        ):
            return "wrong"
    _, pattern, _, invariant, conflicts = rows[0]
    is_whole = (invariant or not case.invariant) and conflicts == case.conflicts
    return "right" if pattern != "unknown" and is_whole else "unknown"


@pytest.mark.parametrize("gpu", ["pvc", "bmg"])
@pytest.mark.parametrize("language", ["opencl", "sycl"])
def test_no_pattern_is_wrong_and_most_are_decided(language, gpu):
    text, cases = source(language)
    (analyze_opencl if language == "opencl" else analyze_sycl)(gpu, text)
    database = sqlite3.connect("t.db")
    found = {
        case.name: database.execute(QUERY, ("@out" not in case.body, line)).fetchall()
        for line, case in cases.items()
    }
    assert [name for name, rows in found.items() if not rows] == []
    verdicts = {case.name: judge(case, found[case.name]) for case in CASES}
    counts = Counter(verdicts.values())
    undecided = [
        c.name for c in CASES if verdicts[c.name] == "unknown" and c.pattern != "irregular"
    ]
    print(f"\n{language} on {gpu}: {dict(counts)}; regular but unknown: {undecided}")
    assert {name: found[name] for name in verdicts if verdicts[name] == "wrong"} == {}
    assert counts["right"] >= 0.85 * len(CASES)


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
