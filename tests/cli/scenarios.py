"""Random scenarios that hardware could produce, and comparing a report with the truth."""

import random
import sqlite3
import time
from contextlib import closing
from dataclasses import dataclass

from harness import report
from recording import TRACE
from simulator import Simulator, report_addresses

# Between an event in the simulator and its line in the log.
SLACK_S = 0.002


@dataclass
class Outcome:
    report: dict
    false_samples: int
    excluded_samples: int
    untold_records: int


def compare(sim):
    """What the report of TRACE counts too much and too little, and what loss it does not tell."""
    result, truth = report(TRACE, "-f", "--db", "compare.db"), sim.truth()
    counted, true = report_addresses(result), truth.delivered.addresses
    errors = [
        counted.get(address, {}).get(reason, 0) - true.get(address, {}).get(reason, 0)
        for address in {*counted, *true}
        for reason in counted.get(address) or true[address]
    ]
    with closing(sqlite3.connect("compare.db")) as database:
        (started_ns,) = database.execute("SELECT started_unix_ns FROM traces").fetchone()
    origin_ns = started_ns - time.time_ns() + time.monotonic_ns()

    untold = 0
    for number, stream in enumerate(truth.streams.values()):
        told = [w for w in result["drop_windows"] if w["stream"] == number] + result["pauses"]
        # What the GPU does after the recording's last read is no loss.
        last_read_ns = stream.events("read")[-1]["ns"]
        for loss in stream.events("missed", "overflow"):
            seconds = (loss["ns"] - origin_ns) / 1e9
            is_told = any(w["start_s"] - SLACK_S <= seconds <= w["end_s"] + SLACK_S for w in told)
            untold += 0 if is_told or loss["ns"] > last_read_ns else loss["records"]
    false, excluded = sum(e for e in errors if e > 0), -sum(e for e in errors if e < 0)
    return Outcome(result, false, excluded, untold)


def random_work(rng, cores, least_ms):
    """At most one record for each tick, of a clock that is up to 20% off."""
    spin = {"spin": {"address": "0x40", "reasons": {"sync": 1}}}
    step = spin if rng.random() < 0.15 else {"zipf": {"count": rng.choice([4, 30, 300])}}
    step.update(ms=least_ms + rng.choice([3, 20, 100, 300, 600]), speed=rng.uniform(0.8, 1.2))
    step.update(load=rng.choice([0.02, 0.1, 0.5, 1]))
    if rng.random() < 0.3:
        step["xe_cores"] = rng.sample(range(cores), rng.randint(1, cores))
    if rng.random() < 0.6:
        step["imbalance"] = [rng.uniform(0.5, 1) for _ in range(cores)]
    return step


def random_steps(rng, cores):
    steps = []
    for _ in range(rng.randint(1, 3)):
        if rng.random() < 0.15:
            steps.append({"event": "starve", "ms": rng.choice([20, 40])})
        steps.append(random_work(rng, cores, 0))
        steps.append({"idle_ms": rng.choice([0, 0, 30, 150, 700])})
    return steps


def random_scenario(seed, driver, with_reset):
    """A simulator, and the options of record."""
    rng = random.Random(f"{seed} {driver} {with_reset}")
    cores = rng.choice([4, 6, 8])
    steps = random_steps(rng, cores)
    if with_reset:
        kind = rng.choice(["engine_reset", "full_reset"])
        steps.append({"event": kind, "scanned": rng.choice([0, 0, 0, cores // 2])})
        if driver == "xe" and rng.random() < 0.25:
            steps.append({"event": "devcoredump"})
        steps.append({"idle_ms": rng.choice([20, 300])})
        # A full reset on i915 can be found only by later work, which must last long enough.
        if rng.random() < 0.75 or (driver, kind) == ("i915", "full_reset"):
            steps += [random_work(rng, cores, 700), *random_steps(rng, cores)]

    if driver == "xe":
        gpu = {
            "preset": "b580",
            "xe_cores": cores,
            "ring_start": rng.choice([0, rng.randrange(16384)]),
        }
        gpu["dirty_page_period"] = rng.choice([0, 1, 16])
        machine = {"kernel": rng.choice(["6.17", "6.17", "6.17", "7.2"])}
    else:
        gpu = {"preset": rng.choice(["max1100", "max1550"]), "xe_cores": cores, "fused_off": []}
        machine = {"cap_sys_admin": rng.random() < 0.3}
    machine.update(seed=seed + 1, hz=rng.choice([100, 250, 1000]))
    options = ["--rate", rng.choice([251, 251, 502, 1004])]
    if rng.random() < 0.2:
        options += ["--interval", rng.choice(["50ms", "200ms"])]
    clients = [{"name": "app", "child": True, "runs_steps": True}]
    return Simulator(gpu, steps, clients=clients, **machine), options
