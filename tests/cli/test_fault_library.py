"""The fault library strikes where it is told to, shown on ordinary programs."""

import os
import subprocess
import time
from pathlib import Path

import pytest
from faults import Fault

COPY = ["dd", "if=/dev/zero", "of=out", "bs=100", "count=5"]


def run(fault, *command):
    environ = {**os.environ, **fault.env(), "LC_ALL": "C"}
    return subprocess.run(command, env=environ, capture_output=True, text=True, timeout=60)


def test_the_nth_write_fails():
    fault = Fault.write(3, program="dd")
    assert "Input/output error" in run(fault, *COPY).stderr
    assert fault.fired and Path("out").stat().st_size == 200


def test_a_fault_that_is_never_reached_says_so():
    fault = Fault.write(7, program="dd")
    assert run(fault, *COPY, "conv=fsync").returncode == 0
    assert not fault.fired and fault.seen == 6


@pytest.mark.parametrize("lasting, output", [(False, "1\n3\n"), (True, "1\n")])
def test_a_fault_strikes_once_or_from_then_on(lasting, output):
    fault = Fault.write(2, lasting, program="sh")
    assert run(fault, "sh", "-c", "echo 1; echo 2; echo 3").stdout == output


def test_the_disk_fills_at_the_exact_byte_even_through_stdio():
    result = run(Fault.disk_full(5, program="seq"), "seq", "100")
    assert result.stdout == "1\n2\n3" and "No space left" in result.stderr


def test_a_failed_rename_leaves_the_file():
    Path("a").touch()
    assert run(Fault.write(1, True, program="mv"), "mv", "a", "b").returncode == 1
    assert os.listdir() == ["a"]


def test_a_blocked_write_succeeds_late():
    start = time.monotonic()
    assert run(Fault.block(0.2, program="dd"), *COPY).returncode == 0
    assert time.monotonic() - start >= 0.2 and Path("out").stat().st_size == 500


def test_allocations_fail_in_the_named_program_only():
    assert "memory exhausted" in run(Fault.allocation(1, True, program="dd"), *COPY).stderr
    assert run(Fault.allocation(1, True), *COPY).returncode == 0
