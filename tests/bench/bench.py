"""Runs each baseline beside eustall on the same synthetic input, and prints ratios."""

import itertools
import os
import random
import resource
import subprocess
import sys
import tempfile
import time
from collections import Counter, namedtuple
from pathlib import Path

import gpu_code
import test_diff_noise as noise
from faults import Fault
from harness import BUILD, EUSTALL, SOURCE, eustall, report
from simulator import Simulator
from tracefile import Trace, record
from wide import wide_trace

RECORDS = 16_000_000
REPEATS = 5
SHAPES = ["zipf 100", "zipf 4096", "zipf 200000", "loop 77", "noisy 4096", "random 1"]
GENERATOR = BUILD / "tests/bench/bench-records"
RELEASE_1_COMMIT = "0afa1b1"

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


def compare_analysis():
    ordered_map = BUILD / "tests/bench/bench-ordered-map"
    ours, unpacking, summing = in_turns(
        [EUSTALL, "analyze", "t.eustall"], ["zstd", "-dc", "raw.zst"], [ordered_map], stdin="raw"
    )
    versus("analyze against zstd -d", unpacking.wall_s, ours.wall_s)
    versus("analyze against an ordered map", summing.wall_s, ours.wall_s)
    print(f"  {'analyze, peak memory':<34}{ours.memory_mib:6.0f} MiB")

    with open("raw", "rb") as raw:
        expected = list(map(int, subprocess.check_output(ordered_map, stdin=raw).split()))
    result = report("t.eustall")
    assert [len(result["ips"]), result["totals"]["samples"]] == expected


def codec():
    for shape in SHAPES:
        print(f"{RECORDS:,} records, {shape}")
        with open("raw", "wb") as raw:
            subprocess.run([GENERATOR, str(RECORDS), *shape.split()], stdout=raw, check=True)
        encode = [EUSTALL, "import", "raw", "--layout", "xe2", "-fo", "t.eustall"]
        measure(*encode)
        measure("zstd", "-1", "-f", "raw")
        os.sync()
        # Timed without the disk, which would add its own noise to both.
        baseline, ours = in_turns(["zstd", "-1", "-c", "raw"], [*encode[:-1], "-"])
        versus("import against zstd -1, CPU", baseline.cpu_s, ours.cpu_s)
        size, zstd_size = os.path.getsize("t.eustall"), os.path.getsize("raw.zst")
        print(
            f"  {'size against zstd -1':<34}{size / zstd_size:6.2f}"
            f"          ({size / RECORDS:.2f} and {zstd_size / RECORDS:.2f} bytes a record)"
        )
        with subprocess.Popen([EUSTALL, "dump", "--raw", "t.eustall"], stdout=subprocess.PIPE) as p:
            subprocess.run(["cmp", "-", "raw"], stdin=p.stdout, check=True)
        if not shape.startswith("random"):
            compare_analysis()
    for path in ("raw", "raw.zst", "t.eustall"):
        os.remove(path)


def growth(what, sizes, costs):
    for size, cost in zip(sizes, costs):
        print(f"  {size:>12,} {what:<14}{cost.wall_s:7.3f} s {cost.memory_mib:5.0f} MiB")
    print(f"  ten times the {what} take {costs[1].wall_s / costs[0].wall_s:.1f} times as long")


def scale():
    print("analyze, zipf 4096")
    sizes, costs = (RECORDS, 10 * RECORDS), []
    for count in sizes:
        with subprocess.Popen([GENERATOR, str(count), "zipf", "4096"], stdout=subprocess.PIPE) as p:
            eustall("import", "-", "--layout=xe2", "-fo", "t.eustall", stdin=p.stdout, timeout=None)
        costs.append(best(EUSTALL, "analyze", "t.eustall"))
    growth("records", sizes, costs)


def flood(label, mb_per_s, seconds, fault=None):
    work = {"flood_mb_per_s": mb_per_s, "zipf": {"count": 4096}, "wall_clock": True}
    sim = Simulator({"preset": "pvc", "fused_off": []}, work)
    env = fault.env(sim.env) if fault else sim.env
    cost = measure(EUSTALL, "record", "-fo", "t.eustall", "--duration", seconds, env=env)
    result = report("t.eustall")
    assert not fault or fault.fired
    rate = result["totals"]["records"] * 64 / 1e6 / result["traces"][0]["duration_s"]
    print(
        f"  {label:<24}{rate:6.0f} MB/s kept, {len(result['drop_windows'])} drop windows,"
        f" {cost.cpu_s / cost.wall_s:.2f} cores, {cost.memory_mib:.0f} MiB"
    )


def recording():
    print("record from 64 simulated Xe-cores; the simulator's own work is included")
    for mb_per_s in (800, 2100):
        flood(f"{mb_per_s} MB/s for 5 s", mb_per_s, 5)
    flood("output blocked for 2 s", 100, 4, Fault.block(2, n=3))
    flood("100 MB/s for 3 s", 100, 3)
    flood("100 MB/s for 30 s", 100, 30)
    idle = Simulator(quiet_reads=True)
    cost = measure(EUSTALL, "record", "-fo", "t.eustall", "sleep", 30, env=idle.env)
    print(f"  {'idle GPU for 30 s':<24}{100 * cost.cpu_s / cost.wall_s:6.2f}% of a core")


def symbols():
    print("analyze with names, lines, disassembly and causes")
    elf = gpu_code.fixture("pvc")
    sections = gpu_code.sections(elf).values()
    hits = b"".join(record(s.address + 0x100, "pvc", sbid=9) for s in sections)
    trace = Trace(layout="pvc")
    for number in range(1, 2001):
        module = trace.module(gpu_code.rebuilt(elf, number))
        trace.load(module, [s.address for s in sections], number, until=number + 0.5)
        trace.reads((number + 0.25, hits))
    cost = best(EUSTALL, "analyze", trace.save("t.eustall", end=2002), repeats=2)
    assert len(report("t.eustall")["kernels"]) == 2000 * len(sections)
    print(f"  {'2,000 modules at one address':<34}{cost.wall_s:6.2f} s {cost.memory_mib:5.0f} MiB")

    trace = Trace(layout="pvc")
    trace.load(trace.module(gpu_code.generated(100_000)), [0x100000])
    trace.reads((1, b"".join(record(0x100000 + 16 * n, "pvc", sbid=9) for n in range(100_000))))
    cost = best(EUSTALL, "analyze", trace.save("t.eustall", end=2), repeats=2)
    print(f"  {'100,000 sampled instructions':<34}{cost.wall_s:6.2f} s {cost.memory_mib:5.0f} MiB")


def cluster():
    print("analyze of many traces: 2 streams each, the same code at other addresses")
    elf = gpu_code.fixture("pvc")
    sections = gpu_code.sections(elf).values()
    for number in range(1000):
        bases = [0x10000 * (number + 1) + 0x1000 * n for n in range(len(sections))]
        hits = b"".join(record(b + 16 * n, "pvc", sbid=9) for b in bases for n in range(48))
        trace = Trace(streams=2, layout="pvc", host=f"node{number}")
        trace.load(trace.module(elf), bases)
        for stream in range(2):
            trace.reads(*[(0.05 * n, hits) for n in range(1, 20)], stream=stream)
        trace.save(f"n{number}.eustall", end=1)
    sizes = (100, 1000)
    inputs = [[f"n{number}.eustall" for number in range(size)] for size in sizes]
    growth("traces", sizes, in_turns(*[[EUSTALL, "analyze", *paths] for paths in inputs]))


def build_release_1():
    folder = BUILD / "release-1"
    if not (folder / "build/eustall").exists():
        folder.mkdir(exist_ok=True)
        archive = subprocess.check_output(["git", "-C", SOURCE, "archive", RELEASE_1_COMMIT])
        subprocess.run(["tar", "-xC", folder], input=archive, check=True)
        for arguments in (["-B", "build", "-DBUILD_TESTING=OFF"], ["--build", "build", "-j4"]):
            subprocess.run(["cmake", *arguments], cwd=folder, stdout=subprocess.DEVNULL, check=True)
    return folder / "build/eustall"


def against_release_1(label, old_arguments, arguments, repeats):
    old, new = in_turns([build_release_1(), *old_arguments], [EUSTALL, *arguments], repeats=repeats)
    versus(label, old.wall_s, new.wall_s)
    print(f"  {'':<34}{new.memory_mib:6.0f} MiB")


def wide():
    print("4,096 addresses, against release 1.0.0")
    for program, path in (build_release_1(), "old.eustall"), (EUSTALL, "new.eustall"):
        with subprocess.Popen(
            [GENERATOR, str(RECORDS), "zipf", "4096"], stdout=subprocess.PIPE
        ) as p:
            subprocess.run(
                [program, "import", "-", "--layout=xe2", "-o", path],
                stdin=p.stdout,
                stderr=subprocess.DEVNULL,
                check=True,
            )
    against_release_1("text", ["analyze", "old.eustall"], ["analyze", "new.eustall"], 20)

    print("20,000 kernels with 2 million addresses, against release 1.0.0")
    trace = wide_trace("t.eustall", 20_000, 100, version=1)
    commands = {
        "text": ["analyze", trace],
        "html": ["analyze", trace, "--format=html"],
        "diff": ["diff", trace, trace],
    }
    for label, arguments in commands.items():
        against_release_1(label, arguments, arguments, 2)

    print("the same on 12 tiles for 10 hours, in 72 million records")
    wide_trace(trace, 20_000, 100, tiles=12, seconds=36_000, passes=3, at_once=True)
    for label, arguments in commands.items():
        cost = measure(EUSTALL, *arguments)
        print(f"  {label:<34}{cost.wall_s:6.2f} s {cost.memory_mib:5.0f} MiB")


def gate():
    """Rates, not times. The kernel with a quarter of the samples is the one that grows."""
    shares, pairs = [0.4, 0.25, 0.15, 0.1, 0.05, *[0.01] * 5], 300
    print(f"diff --fail-above 5 on {pairs} seeded pairs each: passed, inconclusive, regression")
    rng = random.Random(1)
    for records, growth in itertools.product([10**4, 10**5, 10**6, 10**7], [1, 1.1, 1.2]):
        gates = Counter()
        for pair in range(pairs):
            before = [round(share * records) for share in shares]
            after = [before[0], round(growth * before[1]), *before[2:]]
            sizes = noise.sizes_of(pair)
            runs = noise.database("a", rng, before, sizes), noise.database("b", rng, after, sizes)
            gates[noise.check(*runs)["gate"]] += 1
        rates = (gates[name] / pairs for name in ("passed", "inconclusive", "regression"))
        print(f"  {records:>10,} records {growth - 1:+4.0%}", *(f"{rate:7.1%}" for rate in rates))


def main(chosen):
    parts = dict(
        codec=codec,
        scale=scale,
        record=recording,
        symbols=symbols,
        cluster=cluster,
        wide=wide,
        gate=gate,
    )
    if not set(chosen) <= set(parts):
        sys.exit(f"the parts are: {' '.join(parts)}")
    processor = [x for x in Path("/proc/cpuinfo").read_text().splitlines() if "model name" in x]
    print(len(os.sched_getaffinity(0)), "cores,", processor[0].split(": ")[1] if processor else "")
    for name in chosen or parts:
        with tempfile.TemporaryDirectory() as scratch:
            os.chdir(scratch)
            parts[name]()
            sys.stdout.flush()


if __name__ == "__main__":
    main(sys.argv[1:])
