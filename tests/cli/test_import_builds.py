"""Which kernels of other tools' profiles are one, and which files are."""

import itertools
import json
import random
import shutil
import sqlite3
from pathlib import Path

import pytest

from diffs import blockers, gate
from harness import DATA, eustall, report
from test_imports import IAPROF, IMPORTS, MONITOR, PROFILES, SAVED_FORMS, U1, U5, example
from tracefile import record

LOAD = '"scale.py:12",0x80,"sync.nop"'
MULTIPLY = '"scale.py:20",0x80,"mad r1 r2"'
LATER = '"scale.py:13",0x90,"add r1 r2"'
BARE = '"NA",0x80,"unknown"'


def section(place, samples, pid=1, number=1, name="scale"):
    header = "Source,Offset,Instruction,Dependency,Active[Events]"
    return f'\nKernel,Pid,KernelId\n"{name}",{pid},{number}\n{header}\n{place},"NA",{samples}\n'


def save(name, *parts):
    Path(name).write_text("".join(parts))
    return name


def kernel_samples(*inputs):
    return [kernel["samples"] for kernel in report(*inputs)["kernels"]]


def total(*inputs):
    return report(*inputs)["totals"]["samples"]


def test_two_builds_under_one_name_keep_their_lines_and_instructions():
    path = save("p.csv", section(LOAD, 9000), section(MULTIPLY, 3000, number=2))
    result = report(path, "--db", "p.db")
    assert [(ip["samples"], ip["line"], ip["instruction"]) for ip in result["ips"]] == [
        (9000, 12, "sync.nop"),
        (3000, 20, "mad r1 r2"),
    ]
    assert len({kernel["label"] for kernel in result["kernels"]}) == 2
    assert report("p.db") == result
    assert kernel_samples(path, "p.db") == [9000, 3000]
    assert kernel_samples(path, "--kernel", result["kernels"][1]["label"]) == [3000]


@pytest.mark.parametrize(
    "first, second, pid, expected",
    [
        (LOAD, LOAD, 1, [12]),
        (LOAD, LOAD, 2, [12]),
        (LOAD, MULTIPLY, 2, [9, 3]),
        (LOAD, LATER, 2, [12]),
        (LOAD, LATER, 1, [9, 3]),
        (BARE, BARE, 2, [12]),
        (BARE, BARE, 1, [9, 3]),
    ],
)
def test_copies_of_a_kernel_are_summed_and_builds_are_not(first, second, pid, expected):
    path = save("p.csv", section(first, 9), section(second, 3, pid, number=2))
    assert kernel_samples(path, "--db", "p.db") == expected
    assert kernel_samples("p.db") == expected


def test_the_builds_of_several_files_find_each_other():
    save("a.csv", section(LOAD, 100), section(MULTIPLY, 20, number=2))
    save("b.csv", section(MULTIPLY, 3, pid=2), section(LOAD, 400, pid=2, number=2))
    save("c.csv", section(MULTIPLY, 50, pid=3))
    for name in "abc":
        eustall("analyze", f"{name}.csv", "--db", f"{name}.db")
    for endings in itertools.product(("csv", "db"), repeat=3):
        assert kernel_samples(*map(".".join, zip("abc", endings))) == [500, 73]


def test_hundreds_of_builds_stay_apart():
    builds = [section(f'"a.py:{n}",0x80,"mad"', n, number=n) for n in range(1, 301)]
    save("a.csv", *builds)
    save("b.csv", section('"a.py:7",0x80,"mad"', 1000), section('"a.py:999",0x80,"mad"', 500, 1, 2))
    eustall("analyze", "a.csv", "--db", "a.db")
    for first in ("a.csv", "a.db"):
        assert kernel_samples(first, "b.csv") == [1007, 500, *range(300, 7, -1), *range(6, 0, -1)]


def test_a_diff_does_not_pair_builds_by_their_place_in_the_file():
    save("a.csv", section(LOAD, 90_000), section(MULTIPLY, 30_000, number=2))
    save("b.csv", section(MULTIPLY, 30_000), section(LOAD, 90_000, number=2))
    result = json.loads(eustall("diff", "a.csv", "b.csv", "--format", "json").stdout)
    counts = [(k["before"], k["after"]) for k in result["kernels"]]
    assert sorted(counts) == [(30_000, 30_000), (90_000, 90_000)]


def test_a_build_that_doubled_does_not_pass_within_the_sum_of_its_namesakes():
    def profile(name, load, multiply, more=""):
        builds = section(LOAD, load), more, section(MULTIPLY, multiply, number=2), more
        return save(name, *builds, section(LOAD, 5_000_000, number=3, name="other"))

    # Another run samples other instructions, so the builds are not recognised.
    more = f'{LATER},"NA",5\n'
    before = profile("a.csv", 9_000_000, 3_000_000)
    assert gate(before, profile("same.csv", 9_000_000, 3_000_000, more))["gate"] == "passed"
    after = profile("b.csv", 3_000_000, 6_000_000, more)
    assert blockers(gate(before, after)) == {"unsure_pairs"}
    # The build that grew was the smaller one, and is now the larger.
    _, _, old = (kernel["label"] for kernel in report(before)["kernels"])
    new, _, _ = (kernel["label"] for kernel in report(after)["kernels"])
    assert gate(before, after, "--pair", f"{old}={new}")["gate"] == "regression"


def test_iaprof_builds_keep_their_stacks():
    strings = ["app", "main;one", "main;two", "add", "mad", "scale"]
    lines = [f"string\t{n}\t{text}" for n, text in enumerate(strings, 1)] + ["interval\t0\t1.0"]
    for address, stack, mnemonic, samples in ((1, 2, 4, 9), (2, 3, 5, 3), (3, 2, 4, 1)):
        lines.append(f"kernel\t0x{address}000\t1\t42\t{stack}\t0\t6")
        lines.append(f"eustall\t0x80\t{mnemonic}\t{samples}" + "\t0" * 9)
    eustall("analyze", save("p.txt", "\n".join(lines), "\n"), "--db", "p.db")
    for path in ("p.txt", "p.db"):
        result = report(path)
        samples = {kernel["id"]: kernel["samples"] for kernel in result["kernels"]}
        stacks = [(s["frames"][-1], samples[s["kernel_id"]]) for s in result["stacks"]]
        assert stacks == [("one", 10), ("two", 3)]


def test_code_that_fits_two_builds_is_given_to_neither():
    module = DATA / "gpu-code/pvc/module.zebin"
    first = section('"a.cl:1",0x2c0,"sync.nop"', 9, name="gemm_naive")
    for offset, lines in (("0x2c0", [1, 2]), ("0x2c4", [13, 2])):
        second = section(f'"a.cl:2",{offset},"mad"', 3, number=2, name="gemm_naive")
        result = report(save("p.csv", first, second), "--module", module)
        assert [ip["line"] for ip in result["ips"]] == lines
        assert any("fits several builds" in text for text in result["notices"]) == (lines[0] == 1)


def test_namesakes_that_a_file_does_not_tell_apart_are_pointed_out():
    table = 'Kernel, IP[Address], Active[Events]\n"scale", 80, 7\n'
    assert report(save("p.csv", table, table))["notices"] == []
    [notice] = report(save("p.csv", table, '"scale", 80, 5\n'))["notices"]
    assert "share a name" in notice


def shuffled(name):
    """Rows change places within their table, and unitrace's sections among themselves."""
    chance = random.Random(1)
    text = example(name)
    if name == U5:
        banner, *sections = text.split("\nKernel,Pid")
        text = "\nKernel,Pid".join([banner, *sections[::-1]])
    lines = []
    for is_row, group in itertools.groupby(
        text.splitlines(keepends=True),
        lambda line: line.startswith("eustall") if name == IAPROF else line.count(",") > 9,
    ):
        group = list(group)
        head = [line for line in group if not is_row or "Events" in line or "_count" in line]
        rows = group[len(head) :]
        lines += head + chance.sample(rows, len(rows))[::-1]
    assert "".join(lines) != example(name)
    return "".join(lines)


@pytest.mark.parametrize("name", PROFILES)
def test_copies_count_once_in_any_order_and_form(name):
    copies = [save("shuffled", shuffled(name))]
    for number, spaces in enumerate(("", "  ", "\xa0")):
        copies.append(save(f"spaces{number}", example(name).replace(", 4>", f",{spaces}4>")))
    for form, change in SAVED_FORMS.items():
        content = change(shuffled(name))
        Path(form).write_bytes(content if isinstance(content, bytes) else content.encode())
        copies.append(form)
    result = report(IMPORTS / name, *copies)
    assert len(result["traces"]) == 1
    assert result["totals"] == report(IMPORTS / name)["totals"]


def test_runs_that_differ_in_anything_both_count():
    runs = [
        [section(LOAD, 9), section(LATER, 3, name="other")],
        [section(LOAD, 3), section(LATER, 9, name="other")],
        [section(LOAD, 9, name="other"), section(LATER, 3)],
        [section(LOAD, 9, pid=2), section(LATER, 3, pid=2, name="other")],
        [section(MULTIPLY, 9), section(LATER, 3, name="other")],
        ["=== Device #1 Metrics ===\n", section(LOAD, 9), section(LATER, 3, name="other")],
    ]
    assert total(*(save(f"{n}.csv", *run) for n, run in enumerate(runs))) == 12 * len(runs)


# As the release that wrote version 2 worked them out.
FORMER_IDENTITIES = {
    U1: "1cf7a6b8984d039443d457e3c007636d",
    MONITOR: "90667185a624b177b3e877357ff847f8",
    IAPROF: "48ac9bf4b524c9dc25770bbd5d8dc685",
    "ranks": "75be37c61eee9af53251233fe43192c1",
}


@pytest.mark.parametrize("name", FORMER_IDENTITIES)
def test_a_profile_counts_once_beside_its_database_of_version_2(name):
    text = example(U5) + example(U5).replace("4242", "7") if name == "ranks" else example(name)
    eustall("analyze", save("m.csv", text), "--db", "new.db")
    shutil.copy("new.db", "a.db")
    with sqlite3.connect("a.db") as database:
        database.execute("UPDATE recordings SET identity = ?", [FORMER_IDENTITIES[name]])
        database.execute("UPDATE recordings SET former_identity = NULL")
    shutil.copy("a.db", "z.db")
    for inputs in itertools.product(("a.db", "z.db"), ("m.csv", "new.db")):
        assert total(*inputs) == total("m.csv")


def test_the_same_records_count_once_however_often_they_were_imported():
    records = b"".join(record(0x40 + 16 * (n % 999), sbid=1) for n in range(50_000))
    Path("raw").write_bytes(records)
    eustall("import", "raw", "--layout", "xe2", "-o", "once")
    eustall("import", "-", "--layout", "xe2", "-o", "again", input=records, text=False)
    eustall("analyze", "again", "--db", "again.db")
    assert total("once", "again") == total("once", "again.db") == 50_000
    for name in ("a-cut", "z-cut"):
        Path(name).write_bytes(Path("once").read_bytes()[:-10])
        assert total("once", name) == 50_000
    Path("raw").write_bytes(records[:-64] + record(0x40, send=1))
    eustall("import", "raw", "--layout", "xe2", "-o", "other")
    assert total("once", "other") == 100_000
