"""Files of every released format version must open, whole, in every later release."""

import hashlib
import json
import sqlite3
import subprocess
from collections import Counter

import jsonschema
import pytest

from harness import DATA, SOURCE, eustall, report, needs_disassembler
from reports import SCHEMA

FILE_NUMBERS = [
    ("instructions", "site_file"),
    ("files", "id"),
    ("instructions", "file"),
    ("inlined_calls", "file"),
]


@pytest.fixture(params=["v1", "v2", "v3"])
def pinned(request):
    return DATA / request.param


def assert_holds(actual, expected, where="report"):
    """Later releases may add keys, but not change or drop one."""
    if isinstance(expected, dict):
        for key, value in expected.items():
            assert_holds(actual[key], value, f"{where}.{key}")
    elif isinstance(expected, list):
        for index, pair in enumerate(zip(actual, expected, strict=True)):
            assert_holds(*pair, f"{where}[{index}]")
    else:
        assert actual == expected, where


@pytest.mark.parametrize("inputs", [["run.eustall", "--slice", "200ms"], ["run.db"]])
@needs_disassembler
def test_the_report_still_holds(pinned, inputs):
    assert_holds(report(*inputs, cwd=pinned), json.loads((pinned / "report.json").read_text()))


def test_the_schema_requires_no_key_that_the_last_release_lacks():
    released = json.loads((DATA / "v2/report.json").read_text())
    complaints = {e.message for e in jsonschema.Draft202012Validator(SCHEMA).iter_errors(released)}
    not_pinned = "instruction", "trust", "findings", "notices"
    assert complaints == {f"'{key}' is a required property" for key in not_pinned}


@pytest.mark.parametrize("name", ["run.eustall", "run.db"])
def test_the_embedded_source_is_still_there(pinned, name):
    assert "float y = b[k * n + col];" in eustall("annotate", pinned / name).stdout


def test_info_warns_of_whole_modules(pinned):
    warning = eustall("info", pinned / "run.eustall").stderr
    assert ("its modules are whole" in warning) == (pinned.name < "v3")


def test_the_records_still_come_back_exactly(pinned):
    dumps = [
        eustall("dump", "--raw", "--stream", n, pinned / "run.eustall", text=False)
        for n in range(3)
    ]
    digests = [hashlib.sha256(dump.stdout).hexdigest() for dump in dumps]
    assert digests == (pinned / "records.sha256").read_text().split()


def assert_same_rows(database, source, names=None):
    """What is saved from the source has the pinned database's rows, in the columns that it has."""
    before = database.read_bytes()
    eustall("analyze", source, "--db", "new.db")
    assert database.read_bytes() == before
    old = sqlite3.connect(f"file:{database}?immutable=1", uri=True)
    new = sqlite3.connect("new.db")
    if not names:
        everything = "SELECT name FROM sqlite_schema WHERE type IN ('table', 'view')"
        names = [name for (name,) in old.execute(everything)]
        assert len(names) > 40
    for name in names:
        columns = [row[1] for row in old.execute(f"PRAGMA table_info({name})")]
        # Files are numbered anew. The views that give their paths show that nothing is mixed up.
        columns = [
            c for c in columns if not c.endswith("file_id") and (name, c) not in FILE_NUMBERS
        ]
        # This is worked out anew, and is now null where a pattern goes on from row to row.
        columns = [c for c in columns if (name, c) != ("operations", "row_lanes")]
        query = f"SELECT {', '.join(columns)} FROM {name}"
        assert Counter(new.execute(query)) == Counter(old.execute(query)), name


def test_every_view_and_column_still_answers_the_same(pinned):
    assert_same_rows(pinned / "run.db", pinned / "run.db")


@pytest.mark.parametrize("name", ["arguments.eustall", "arguments.db"])
def test_arguments_are_still_read(name):
    folder = DATA / "v3"
    assert_holds(report(name, cwd=folder), json.loads((folder / "arguments.json").read_text()))
    tables = ["streams", "kernels", "payload_parts", "launches", "picks"]
    assert_same_rows(folder / "arguments.db", folder / name, tables)


@pytest.mark.parametrize("name", ["shaders.eustall", "shaders.db"])
def test_shaders_are_still_read(name):
    folder = DATA / "v3"
    kernels = report(name, cwd=folder)["kernels"]
    assert [(k["name"], k["stage"], k["samples"], k["launches"], k["draws"]) for k in kernels] == [
        ("matmul", "compute", 100, 3, None),
        ("scene (vertex)", "vertex", 50, 6, 6),
        ("scene (fragment SIMD32)", "fragment", 25, 0, 6),
    ]
    # Each of 4,096 invocations does as many multiply-adds as the push constant says.
    assert kernels[0]["work"]["flops"] == 4096 * 64 * 2
    tables = ["kernels", "payload_parts", "launches", "picks", "call_stacks"]
    assert_same_rows(folder / "shaders.db", folder / name, tables)


def test_a_database_and_its_trace_count_once(pinned):
    alone, both = report("run.db", cwd=pinned), report("run.eustall", "run.db", cwd=pinned)
    # The trace's modules have what older databases did not keep.
    for kernel in alone["kernels"] + both["kernels"]:
        del kernel["barrier_count"], kernel["work"]
    assert (both["totals"], both["kernels"]) == (alone["totals"], alone["kernels"])


def test_every_sample_query_answers_from_the_sample_trace():
    eustall("analyze", SOURCE / "samples/particles.eustall", "--db", "run.db")
    script = (SOURCE / "samples/queries.sql").read_text()
    subprocess.run(["sqlite3", "-bail", "run.db"], input=script, text=True, check=True)
    for query in script.split(";\n")[:-1]:
        assert sqlite3.connect("run.db").execute(query).fetchall(), query
