"""Measures whole processes, builds the baseline, and prints ratios."""

import functools
import os
import resource
import subprocess
import time
from collections import namedtuple

from harness import BUILD, EUSTALL, SOURCE

REPEATS = 5
BASELINE = "4f6f89f"

Cost = namedtuple("Cost", "wall_s cpu_s memory_mib")


def measure(*command, stdin=os.devnull, env=None):
    """The whole process. GNU time is its parent, so that this script's memory is not counted."""
    before = resource.getrusage(resource.RUSAGE_CHILDREN)
    with open(stdin, "rb") as source:
        start = time.perf_counter()
        result = subprocess.run(
            ["/usr/bin/time", "-f", "%M", *map(str, command)],
            stdin=source,
            stdout=subprocess.DEVNULL,
            stderr=subprocess.PIPE,
            env={**os.environ, **(env or {})},
        )
        wall_s = time.perf_counter() - start
    assert result.returncode == 0, result.stderr
    after = resource.getrusage(resource.RUSAGE_CHILDREN)
    cpu_s = after.ru_utime + after.ru_stime - before.ru_utime - before.ru_stime
    return Cost(wall_s, cpu_s, int(result.stderr.split()[-1]) / 1024)


def in_turns(*commands, repeats=REPEATS, **options):
    """For each, the least time and the most memory. Taking turns evens out the machine's noise."""
    rounds = [[measure(*command, **options) for command in commands] for _ in range(repeats)]
    columns = [tuple(zip(*costs)) for costs in zip(*rounds)]
    return [Cost(min(wall), min(cpu), max(memory)) for wall, cpu, memory in columns]


def best(*command, **options):
    return in_turns(command, **options)[0]


def versus(label, baseline_s, our_s):
    print(f"  {label:<34}{baseline_s / our_s:6.1f}x faster  ({our_s:.3f} s, {baseline_s:.3f} s)")


def show(label, cost):
    print(f"  {label:<34}{cost.wall_s:6.2f} s {cost.memory_mib:5.0f} MiB")


def growth(what, sizes, costs):
    for size, cost in zip(sizes, costs):
        print(f"  {size:>12,} {what:<14}{cost.wall_s:7.3f} s {cost.memory_mib:5.0f} MiB")
    print(f"  ten times the {what} take {costs[1].wall_s / costs[0].wall_s:.1f} times as long")


@functools.cache
def baseline():
    """The program as it was at an earlier commit. It reads only traces of versions 1 and 2."""
    folder = BUILD / "baseline"
    if not (folder / "build/eustall").exists():
        folder.mkdir(exist_ok=True)
        archive = subprocess.check_output(["git", "-C", SOURCE, "archive", BASELINE])
        subprocess.run(["tar", "-xC", folder], input=archive, check=True)
        for arguments in (
            ["-B", "build", "-DCMAKE_BUILD_TYPE=Release", "-DBUILD_TESTING=OFF"],
            ["--build", "build", "--parallel", str(os.cpu_count())],
        ):
            subprocess.run(["cmake", *arguments], cwd=folder, stdout=subprocess.DEVNULL, check=True)
    return folder / "build/eustall"


def compare(label, old_command, new_command, repeats=1):
    """Prints one ratio, and gives the two costs."""
    old, new = in_turns(old_command, new_command, repeats=repeats)
    print(
        f"  {label:<34}{old.wall_s / new.wall_s:6.1f}x faster"
        f"  ({new.wall_s:.3f} s, {old.wall_s:.3f} s;"
        f" {new.memory_mib:.0f} MiB, {old.memory_mib:.0f} MiB)"
    )
    return old, new


def against_baseline(label, *arguments, repeats=1, old_arguments=None):
    old_command = [baseline(), *(old_arguments or arguments)]
    return compare(label, old_command, [EUSTALL, *arguments], repeats)
