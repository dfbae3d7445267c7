"""Whole reports on the demo's program, against the files in tests/data/expected."""

import os
import shutil
from pathlib import Path

import pytest
from harness import BUILD, DATA, eustall
from sampled import PARTICLES, particles

# Simulated counts: the loads, and the instructions that wait for them.
COUNTS = [
    ("drift", 0x158, dict(sbid=18, active=2)),
    ("drift", 0x1C0, dict(dist_acc=3, active=12)),
    ("drift", 0x210, dict(send=22, active=6)),
    ("drift", 0x228, dict(sbid=230, active=7)),
    ("drift", 0x230, dict(send=16, active=5)),
    ("pull", 0x280, dict(sbid=19, active=2)),
    ("pull", 0x2B0, dict(send=13, active=5)),
    ("pull", 0x2C0, dict(sbid=170, active=5)),
]


@pytest.mark.parametrize("command", ["analyze", "annotate"])
def test_the_whole_report_is_as_expected(command):
    shutil.copy(PARTICLES / "particles.cpp", ".")
    # A library without the disassembler's functions hides any that is installed, so that the
    # instructions' text is always that of the compiler's dumps.
    Path("libiga64.so.2").symlink_to(BUILD / "libeustall-hook.so")
    text = eustall(command, *particles(*COUNTS, repeats=200), env={"LD_LIBRARY_PATH": "."}).stdout
    expected = DATA / "expected" / f"particles-{command}.txt"
    if os.environ.get("EUSTALL_REWRITE_EXPECTED"):
        expected.write_text(text)
    assert text == expected.read_text()
