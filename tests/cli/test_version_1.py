"""Files of format version 1 must open, whole, in every later release."""

import hashlib
import json
import sqlite3
import subprocess

import pytest

from harness import DATA, SOURCE, eustall, report

V1 = DATA / "v1"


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
def test_the_report_still_holds(inputs):
    assert_holds(report(*inputs, cwd=V1), json.loads((V1 / "report.json").read_text()))


@pytest.mark.parametrize("name", ["run.eustall", "run.db"])
def test_the_embedded_source_is_still_there(name):
    assert "float y = b[k * n + col];" in eustall("annotate", V1 / name).stdout


def test_the_records_still_come_back_exactly():
    dumps = [
        eustall("dump", "--raw", "--stream", n, V1 / "run.eustall", text=False) for n in range(3)
    ]
    digests = [hashlib.sha256(dump.stdout).hexdigest() for dump in dumps]
    assert digests == (V1 / "records.sha256").read_text().split()


def test_every_sample_query_answers_from_the_sample_trace():
    eustall("analyze", SOURCE / "samples/matrix-products.eustall", "--db", "run.db")
    script = (SOURCE / "samples/queries.sql").read_text()
    subprocess.run(["sqlite3", "-bail", "run.db"], input=script, text=True, check=True)
    for query in script.split(";\n")[:-1]:
        assert sqlite3.connect("run.db").execute(query).fetchall(), query
