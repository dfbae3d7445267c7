"""Every report reads one view of a kernel, and the SQL views of a saved database agree with it."""

import csv
import json
import shutil
import sqlite3
from collections import Counter
from pathlib import Path

import gpu_code
import pytest
from gpu_code import FIXTURES
from harness import DATA, REASONS, eustall, needs_disassembler, report, shared_data
from reports import plain
from sampled import noise, page_data, particles, places, trace_of

SUMS = ", ".join(["samples", *REASONS])
GROUPINGS = "kernel", "function", "line", "ip", "loop", "class"


def hexadecimal(column):
    return f"iif({column} IS NULL, NULL, printf('0x%x', {column})) AS {column}"


OFFSET = hexadecimal("offset")
RANGE = f"{hexadecimal('start_offset')}, {hexadecimal('end_offset')}"
IP = f"ip, kind, kernel, {OFFSET}, function, file, line, instruction, site_file, site_line, {SUMS}"
ACCESS = """pattern, stride_bytes, element_bytes, loop_invariant, bank_conflicts, row_lanes,
    assumed_width, width, rows, blocks, form"""

# For each array of the JSON report, the grouping that brings it and the query that gives its rows.
JSON_QUERIES = {
    "ips": ("ip", f"SELECT {IP}, site_column, misaligned, recording FROM ip_totals"),
    "causes": (
        "ip",
        f"""SELECT kernel, reason, {OFFSET}, instruction, file, line, stalls, shared_stalls,
        source_stalls, site_file, site_line, site_column, class, {hexadecimal("loop")},
        {hexadecimal("flight")}, {ACCESS} FROM cause_totals""",
    ),
    "cause_lines": (
        "ip",
        "SELECT kernel, reason, file, line, stalls, shared_stalls FROM cause_line_totals",
    ),
    "classes": (
        "class",
        "SELECT kernel, class, stalls, shared_stalls, source_stalls FROM class_totals",
    ),
    "lines": ("line", f"SELECT kernel, file, line, {SUMS} FROM line_totals WHERE kind = 'code'"),
    "functions": (
        "function",
        f"SELECT kernel, function AS name, {SUMS} FROM function_totals WHERE kind = 'code'",
    ),
    "loops": ("loop", f"SELECT kernel, file, line, depth, {RANGE}, {SUMS} FROM loop_totals"),
}
LABEL = "short_kernel AS label"
CSV_QUERIES = {
    "kernel": f"SELECT kind, kernel, {LABEL}, {SUMS} FROM kernel_totals",
    "function": f"SELECT kind, kernel, {LABEL}, function, {SUMS} FROM function_totals",
    "line": f"SELECT kind, kernel, {LABEL}, file, line, {SUMS} FROM line_totals",
    "ip": f"SELECT {IP}, {LABEL} FROM ip_totals",
    "loop": f"SELECT kernel, {LABEL}, file, line, depth, {RANGE}, {SUMS} FROM loop_totals",
    "class": f"SELECT kernel, {LABEL}, class, stalls, source_stalls FROM class_totals",
}
FOLDED_FRAMES = {
    "kernel": "root",
    "function": "root || calls",
    "line": "root || calls || ';' || ifnull(line, place)",
    "ip": "root || calls || ifnull(';' || line, '') || ';' || place",
}


def flat(row):
    """A row of the JSON report, with the members of its objects beside its own."""
    site, access = row.get("site") or {}, row.get("access") or {}
    site = {f"site_{key}": value for key, value in site.items()}
    return {**row, **row.get("reasons", {}), **site, **access, **(access.get("block") or {})}


def assert_same(rows, sql, query, cell=lambda value: value):
    """The same rows in any order, in the columns of the query."""
    found = sql.execute(query)
    columns = [column[0] for column in found.description]
    expected = Counter(tuple(map(cell, row)) for row in found)
    assert Counter(tuple(row.get(column) for column in columns) for row in rows) == expected, query


def as_in_csv(value):
    return "" if value is None else str(value)


def gpu_flames(path, roots):
    """The counts of a folded report, without the CPU's frames."""
    counts = Counter()
    for line in Path(path).read_text().splitlines():
        stack, count = line.rsplit(" ", 1)
        frames = stack.split(";")
        counts[";".join(frames[[f in roots for f in frames].index(True) :])] += int(count)
    return counts


def assert_sql_agrees(*inputs):
    """Returns the database. The reports come from runs that save none."""
    eustall("analyze", *inputs, "--db", "run.db")
    sql = sqlite3.connect("run.db")
    for by in GROUPINGS:
        outputs = [f"--output={by}.{ending}" for ending in ("json", "csv", "folded")]
        eustall("analyze", *inputs, "--by", by, *outputs)
    for key, (by, query) in JSON_QUERIES.items():
        assert_same(map(flat, json.loads(Path(f"{by}.json").read_text())[key]), sql, query)
    for by, query in CSV_QUERIES.items():
        rows = csv.DictReader(Path(f"{by}.csv").read_text().splitlines())
        assert_same(rows, sql, query, as_in_csv)
    roots = {root for (root,) in sql.execute("SELECT root FROM stacks")}
    for by, frames in FOLDED_FRAMES.items():
        expected = Counter()
        for stack, _, *counts in sql.execute(f"SELECT {frames}, {SUMS} FROM stacks"):
            expected.update({f"{stack};{name}": n for name, n in zip(REASONS, counts) if n})
        assert gpu_flames(f"{by}.folded", roots) == expected, by

    # Only the page has the part of each single wait, and the instructions without samples.
    listings = [listing for listing in page_data(*inputs)["listings"] if "waits" in listing]

    def rows_of(table):
        return [{**row, "kernel_id": one["kernel"]} for one in listings for row in one[table]]

    assert_same(
        rows_of("waits"),
        sql,
        """SELECT kernel_id, offset, reason, cause_offset AS cause, stalls, candidates
        FROM blame WHERE cause_offset IS NOT NULL""",
    )
    assert_same(
        [row for row in rows_of("instructions") if row["text"]],
        sql,
        """SELECT kernel_id, offset, size_bytes, instruction AS text, site_file_id AS file,
        site_line AS line FROM listing WHERE instruction IS NOT NULL""",
    )
    return sql


def has_rows(sql, source):
    return sql.execute(f"SELECT count(*) FROM {source}").fetchone()[0] > 0


def noisy_traces(elf, layout):
    """Counts on and inside instructions, and at bare addresses that two recordings share."""
    every = set(places(elf))
    inside = [(kernel, at + 8) for kernel, at in sorted(every) if (kernel, at + 8) not in every]
    strays = {place: dict(sbid=31, sync=5) for place in [*inside[::40], (None, 0x40), (None, 0x80)]}
    return [
        trace_of(elf, {**noise(elf, seed), **strays}, layout, path=f"{seed}.eustall")
        for seed in (1, 2)
    ]


WEIGHTED = "waits JOIN blame USING (offset, cause_offset) WHERE weight BETWEEN 2 AND 9999"
LIBRARY_CODE = "instructions WHERE site_depth > 0"


@pytest.mark.parametrize(
    "folder, layout, options, features",
    [
        ("bmg", "xe2", [], [WEIGHTED, "inlined_calls", "loop_totals"]),
        ("bmg-nodebug", "xe2", [], [WEIGHTED, "blame WHERE several_lines"]),
        ("particles", "pvc", [], [LIBRARY_CODE, "cause_totals WHERE source_stalls"]),
        ("particles", "pvc", ["--own-code", "*"], ["stacks WHERE calls LIKE ';%;%'"]),
    ],
    ids=["inlined", "without lines", "library code", "library code as one's own"],
)
def test_sql_gives_the_rows_of_the_reports(folder, layout, options, features):
    traces = noisy_traces(gpu_code.fixture(folder), layout)
    sql = assert_sql_agrees(*traces, "--asm-dir", FIXTURES / folder, *options)
    for feature in *features, "ip_totals WHERE misaligned", "ip_totals WHERE kind = 'unknown'":
        assert has_rows(sql, feature), feature


def test_sql_gives_the_rows_of_the_reports_where_lines_are_not_trusted():
    elf = gpu_code.fixture("bmg-dpas").replace(b"dpas.cl", b"dpas.py")
    sql = assert_sql_agrees(*noisy_traces(elf, "xe2"), "--asm-dir", FIXTURES / "bmg-dpas")
    assert has_rows(sql, "cause_totals WHERE class = 'matrix' AND line IS NULL")
    assert has_rows(sql, "instructions WHERE site_depth = -2 AND line = 8")


@needs_disassembler
def test_sql_gives_the_rows_of_the_reports_on_a_sycl_program():
    elf = (shared_data("sycl") / "app-pvc.elf").read_bytes()
    sql = assert_sql_agrees(trace_of(elf, noise(elf, 3)))
    for feature in WEIGHTED, LIBRARY_CODE, "instructions WHERE site_depth = -1":
        assert has_rows(sql, feature), feature


@pytest.mark.parametrize("name", ["iaprof.txt", "unitrace-u5.csv"])
def test_sql_gives_the_rows_of_the_reports_on_an_import(name):
    assert has_rows(assert_sql_agrees(DATA / "imports" / name), "cause_totals")


@pytest.mark.parametrize("part, is_unused", [("particles.cpp", False), ("elsewhere", True)])
@pytest.mark.parametrize("option", ["--own-code", "--library-code"])
def test_whether_an_option_had_an_effect_is_judged_after_the_listings(option, part, is_unused):
    notices = report(*particles(("drift", 0x228, dict(sbid=9))), option, part)["notices"]
    assert any(f"{option} had no effect" in notice for notice in notices) == is_unused


def without(keys, value):
    if isinstance(value, dict):
        return {key: without(keys, item) for key, item in value.items() if key not in keys}
    return [without(keys, item) for item in value] if isinstance(value, list) else value


@needs_disassembler
@pytest.mark.parametrize("version", ["v1", "v2"])
@pytest.mark.parametrize(
    "change", ["DELETE FROM waits", "UPDATE OR REPLACE waits SET cause_offset = 0"]
)
def test_the_waits_of_a_saved_database_are_worked_out_anew(version, change):
    # A database has the text of its day's disassembler. Version 1 kept no columns and no launches.
    of_geometry = {"row_lanes", "assumed_width", "active_lanes", "active_items", "group_items"}
    unlike = {"instruction"} | ({"column", *of_geometry} if version == "v1" else set())

    def waits(path):
        result = report(path)
        return [without(unlike, result[key]) for key in ("causes", "cause_lines", "ips")]

    shutil.copyfile(DATA / version / "run.db", "old.db")
    with sqlite3.connect("old.db") as old:
        assert old.execute(change).rowcount > 0
    old.close()
    expected = waits(DATA / version / "run.eustall")
    assert expected[0][0]["class"] == "global_load"
    assert waits("old.db") == expected


def heavy_kernels(count=20):
    """Kernels that rank first, and whose stated sizes use up the room for whole views."""
    db = plain()
    for number in range(count):
        kernel = db.kernel(f"heavy{number}", size_bytes=1 << 30)
        db.instruction(kernel, 0, "nop")
        db.samples(0, kernel, 0, active=30_000)
    return db.save()


@pytest.mark.parametrize(
    "folder, layout, source",
    [
        ("bmg", "xe2", "run.db"),
        pytest.param("particles", "pvc", "run.eustall", marks=needs_disassembler),
    ],
)
def test_a_kernel_far_down_a_run_is_reported_as_one_of_the_first(folder, layout, source):
    """Its view is trimmed to what has samples or causes stalls, and made again for a listing."""
    elf = gpu_code.fixture(folder)
    trace = trace_of(elf, noise(elf, 4, share=0.2), layout)
    eustall("analyze", trace, "--asm-dir", FIXTURES / folder, "--db", "run.db")
    alone = [source]
    wide = [*alone, heavy_kernels()]
    names = [kernel["name"] for kernel in report(*alone)["kernels"]]
    assert [kernel["name"] for kernel in report(*wide)["kernels"]][20:] == names

    def rows(inputs, by):
        result = without({"kernel_id"}, report(*inputs, "--by", by))
        keys = [key for key, (grouping, _) in JSON_QUERIES.items() if grouping == by]
        return {key: [row for row in result[key] if row["kernel"] in names] for key in keys}

    for by in GROUPINGS[1:]:
        first = rows(alone, by)
        assert all(first.values()) and rows(wide, by) == first, by

    def listings(inputs):
        """From the first of these kernels on, without the lines that give their shares of all."""
        options = ["--all", "--top", 99, "--source-dir", FIXTURES]
        lines = eustall("annotate", *inputs, *options).stdout.splitlines()
        titles = [n for n, line in enumerate(lines) if line.endswith("% of all")]
        return [line for n, line in enumerate(lines) if n > titles[-len(names)] and n not in titles]

    first = listings(alone)
    assert sum(" +0x" in line for line in first) >= len(places(elf))
    assert listings(wide) == first

    def pages(inputs):
        """The page alone would end before these kernels. The JSON report needs them all."""
        listings = page_data(*inputs, "--source-dir", FIXTURES, "-o", "all.json")["listings"]
        return without({"kernel", "file", "function"}, listings[-len(names) :])

    assert pages(wide) == pages(alone)
