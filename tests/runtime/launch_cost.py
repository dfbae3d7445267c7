"""Prints what observing adds to a launch on Intel's driver. Run it with: run.sh --cost"""

import os
import tempfile

from gpu_code import FIXTURES
from stack import launcher, record

MODES = {"unobserved": ["--no-launches"], "default": [], "with -g": ["-g"]}


def nanoseconds(options):
    arguments = [launcher(), FIXTURES / "bmg/module.zebin", "cost", "300"]
    return int(record("bmg", "v2", *arguments, options=["-f", *options]).stdout)


with tempfile.TemporaryDirectory() as folder:
    os.chdir(folder)
    best = {mode: min(nanoseconds(options) for _ in range(5)) for mode, options in MODES.items()}
for mode, cost in best.items():
    added = cost - best["unobserved"]
    print(f"{mode:12}{cost:6} ns{added:+7} ns{cost / best['unobserved']:7.2f} times")
