"""Prints what recording adds to pipelines and dispatches on Mesa. Run it with: run.sh --cost"""

import os
import tempfile

import scripted
from bed import MESAS
from scripted import shader

RUNS = 7
PIPELINES = 200
DISPATCHES = {
    "bare dispatch": ",bare",
    "with bind, push and barrier": "",
    "with those, submitted alone": ",batch=1,rounds=5",
    "with those and a label": ",labels",
}


def cases(mesa):
    """For each, the steps of a process whose last line of output is the time."""
    saxpy = shader("saxpy.comp")
    kinds = {"compute": saxpy, "graphics": f"{shader('scene.vert')},{shader('scene.frag')}"}
    for kind, files in kinds.items():
        make, saved = f"time-pipelines:{PIPELINES},{files}", f"{mesa}-{kind}.cache"
        # It fills the disk cache too, whose thread has finished once the instance is gone.
        fill = "cache", make, f"save-cache:{saved}", "destroy-instance"
        scripted.run(mesa, *fill, truth=False)
        yield f"{kind}, disk cache", [make]
        yield f"{kind}, pipeline cache", [f"{make},cache={saved}"]
        yield f"{kind}, made before", [f"{make},cache={saved}", make]
        if kind == "compute":
            yield f"{kind}, pipeline cache, used once", [f"{make},cache={saved},use"]
    pipelines = [f"pipeline:{name},{saxpy},0={value}" for name, value in (("a", 3), ("b", 5))]
    for name, options in DISPATCHES.items():
        yield name, [*pipelines, f"time-dispatches:a,b{options}"]


def nanoseconds(mesa, steps, is_recorded):
    if is_recorded:
        run = scripted.record(mesa, *steps, truth=False, options=["-f"])
    else:
        run = scripted.run(mesa, *steps, truth=False)
    return int(run.stdout.split()[-1])


with tempfile.TemporaryDirectory() as folder:
    os.chdir(folder)
    for mesa in MESAS:
        for name, steps in cases(mesa):
            # In turns, so that a busy spell of the machine does not fall on one of them.
            runs = [[nanoseconds(mesa, steps, way) for way in (False, True)] for _ in range(RUNS)]
            plain, recorded = map(min, zip(*runs))
            figures = f"{plain:8} ns{recorded - plain:+8} ns{recorded / plain:7.2f} times"
            print(f"{mesa:8}{name:36}{figures}", flush=True)
