"""Prints what recording adds to a launch on Intel's drivers. Run it with: run.sh --cost"""

import os
import subprocess
import tempfile

from stack import WITH_RUNTIME, arguments_module, host_program, record

RUNS = 9
BACKENDS = {
    "level-zero": "v2",
    "with-arguments": "v2",
    "opencl": "opencl",
    "no-group-size": "opencl",
}
MODES = {"none": None, "default": [], "-g": ["-g"]}


def nanoseconds(way, options):
    command = ["bmg", BACKENDS[way], host_program("launch_cost"), way, arguments_module()]
    if options is None:
        return int(subprocess.check_output([WITH_RUNTIME, *command]))
    return int(record(*command, options=["-f", *options]).stdout)


with tempfile.TemporaryDirectory() as folder:
    os.chdir(folder)
    for way in BACKENDS:
        # In turns, so that a busy spell of the machine does not fall on one of them.
        runs = [{mode: nanoseconds(way, MODES[mode]) for mode in MODES} for _ in range(RUNS)]
        best = {mode: min(run[mode] for run in runs) for mode in MODES}
        for mode, cost in best.items():
            added, ratio = cost - best["none"], cost / best["none"]
            print(f"{way:16}{mode:16}{cost:6} ns{added:+7} ns{ratio:7.2f} times")
