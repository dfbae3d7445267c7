"""Runs to compare, and the results of eustall diff."""

import json

import jsonschema
import pytest

from database import Database
from harness import SOURCE, eustall

SCHEMA = json.loads((SOURCE / "schema" / "diff.schema.json").read_text())
MILLION = 1_000_000


class Run(Database):
    """One stream, whose records hold one sample each unless `records` says otherwise."""

    def __init__(self, path, kernels=None, exit_status=0, **stream):
        super().__init__(path)
        trace = self.trace(path=path, exit_status=exit_status)
        self.main = self.stream(trace, **{"records": 1 << 50, **stream})
        for name, samples in (kernels or {}).items():
            self.code(name, {0: samples})

    def code(self, name, samples, lines=None, file="k.cl", address=None, **columns):
        """`samples` and `lines` are by offset. A plain number of samples is all sbid."""
        kernel = self.kernel(name, **columns)
        for offset, count in samples.items():
            line = (lines or {}).get(offset)
            self.instruction(kernel, offset, "mad", file=line and file, line=line)
            reasons = count if isinstance(count, dict) else {"sbid": count}
            self.samples(self.main, kernel, offset, address and address + offset, **reasons)
        return self

    def set(self, table, **columns):
        """Changes every row."""
        for name, value in columns.items():
            self.sql.execute(f"UPDATE {table} SET {name} = ?", [value])
        return self

    def launched(self, name, launches, site=None, **columns):
        """`site` is a function and a line of main.cpp."""
        identity = self.value("SELECT identity FROM kernels WHERE name = ?", name) or name
        names = dict(symbol=name, name=name, short_name=name)
        kernel = self.find_or_add("launched_kernels", identity=identity, **names)
        stack = site and self.find_or_add(
            "call_stacks",
            frames=f"{site[0]}\tmain.cpp\t{site[1]}",
            site_function=site[0],
            site_file="main.cpp",
            site_line=site[1],
        )
        self.add("launches", trace=0, kernel=kernel, launches=launches, stack=stack, **columns)
        self.sql.execute("UPDATE traces SET launches_known = 1")
        return self


def paths(*runs):
    return [run.save() if isinstance(run, Database) else run for run in runs]


def diff(before, after, *options, status=0):
    output = eustall("diff", *paths(before, after), "--format", "json", *options, status=status)
    result = json.loads(output.stdout)
    jsonschema.validate(result, SCHEMA)
    return result


def text(before, after, *options, status=0):
    return eustall("diff", *paths(before, after), *options, status=status).stdout


def gate(before, after, *options):
    """The report at a limit of 5%, whose verdict must agree with the exit status."""
    arguments = *paths(before, after), "--fail-above", 5, "--format", "json", *options
    output = eustall("diff", *arguments, status=None)
    result = json.loads(output.stdout)
    jsonschema.validate(result, SCHEMA)
    assert output.returncode in {"passed": (0, 3), "regression": (4,)}.get(result["gate"], (1,))
    return result


def blockers(result):
    return {weakness["kind"] for weakness in result["weaknesses"] if weakness["blocks"]}


def growth(change):
    return pytest.approx(change["change_percent"]["estimate"], abs=1e-6)


def kinds(result):
    return {weakness["kind"] for weakness in result["weaknesses"]}
