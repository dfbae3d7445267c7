"""What setup.sh has fetched, and recording a program that runs on it."""

import os
from pathlib import Path

import programs

HERE = Path(__file__).resolve().parent
STACK = Path(os.environ["EUSTALL_RUNTIME_DIR"])
WITH_RUNTIME = HERE / "with-runtime"
# The simulator's preset for each GPU that the runtime can pretend to have.
PRESETS = {"bmg": "b580", "pvc": "max1100", "ptl": "ptl", "cri": "cri"}


def record(gpu, backend, *command, **settings):
    """Record into t.eustall. The first two arguments are those of with-runtime."""
    settings.setdefault("gpus", PRESETS[gpu])
    return programs.record(WITH_RUNTIME, gpu, backend, *command, driver={}, **settings)
