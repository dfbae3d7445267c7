"""The parts whose cost follows the records: encoding, summing and recording."""

import os
import subprocess

from faults import Fault
from harness import BUILD, EUSTALL, eustall, report
from simulator import Simulator
from timing import BASELINE, REPEATS, against_baseline, baseline, best, growth, in_turns
from timing import measure, versus

RECORDS = 16_000_000
SHAPES = ["zipf 100", "zipf 4096", "loop 77", "noisy 4096", "random 1"]
GENERATOR = BUILD / "tests/bench/bench-records"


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


def compare_shape(shape):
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


def codec():
    for shape in SHAPES:
        compare_shape(shape)


def addresses():
    compare_shape("zipf 200000")
    measure(baseline(), "import", "raw", "--layout=xe2", "-o", "old.eustall")
    old = ["analyze", "old.eustall"]
    label = f"analyze against {BASELINE}"
    against_baseline(label, "analyze", "t.eustall", old_arguments=old, repeats=REPEATS)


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
