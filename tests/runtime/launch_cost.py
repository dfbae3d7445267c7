"""Prints what recording adds to a launch on Intel's drivers. Run it with: run.sh --cost"""

import os
import subprocess
import tempfile

from stack import WITH_RUNTIME, arguments_module, host_program, record

RUNS = 9
BACKENDS = {"level-zero": "v2", "opencl": "opencl"}
MODES = {"none": None, "--no-arguments": ["--no-arguments"], "default": [], "-g": ["-g"]}


def nanoseconds(api, options):
    command = ["bmg", BACKENDS[api], host_program("launch_cost"), api, arguments_module()]
    if options is None:
        return int(subprocess.check_output([WITH_RUNTIME, *command]))
    return int(record(*command, options=["-f", *options]).stdout)


with tempfile.TemporaryDirectory() as folder:
    os.chdir(folder)
    for api in BACKENDS:
        # In turns, so that a busy spell of the machine does not fall on one of them.
        runs = [{mode: nanoseconds(api, MODES[mode]) for mode in MODES} for _ in range(RUNS)]
        best = {mode: min(run[mode] for run in runs) for mode in MODES}
        for mode, cost in best.items():
            added, ratio = cost - best["none"], cost / best["none"]
            print(f"{api:12}{mode:16}{cost:6} ns{added:+7} ns{ratio:7.2f} times")
