"""A test bed that cannot be downloaded is named as skipped, and any other failure still counts."""

import os
import subprocess
from pathlib import Path

import pytest

from harness import SOURCE

EXPIRED = """#!/bin/sh
[ "$1" != indextargets ] || exec echo http://localhost/debian
echo "E: Release file for sid is expired" >&2
exit 100
"""


def gate(*commands):
    steps = "".join(f"unless_not_fetched {command}; " for command in commands)
    script = f"set -eu; . {SOURCE}/tests/beds.sh; {steps}name_skipped"
    here = Path.cwd()
    environment = {**os.environ, "BUILD_DIR": str(here), "PATH": f"{here}:{os.environ['PATH']}"}
    return subprocess.run(["bash", "-c", script], env=environment, capture_output=True, text=True)


@pytest.fixture(autouse=True)
def apt_with_an_expired_index():
    Path("apt-get").write_text(EXPIRED)
    Path("apt-get").chmod(0o755)


def test_an_expired_index_skips_the_bed_and_the_next_one_runs():
    result = gate(SOURCE / "tests/xe/run.sh", "touch ran")
    assert result.returncode == 0 and Path("ran").exists() and "is expired" in result.stderr
    (line,) = result.stdout.splitlines()
    assert line.startswith("SKIPPED") and line.endswith("tests/xe/run.sh")


def test_a_source_that_was_fetched_earlier_is_used():
    Path("version").write_text("7.2")
    result = gate(f"{SOURCE}/tests/xe/fetch.sh .")
    assert (result.returncode, result.stdout) == (0, "") and "stays" in result.stderr


def test_a_bed_that_fails_ends_the_gate():
    assert gate("false", "touch ran").returncode == 1 and not Path("ran").exists()
