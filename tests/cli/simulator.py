"""Scenarios for the simulated driver, and the truth it writes down. See tests/sim/README.md."""

import json
import os
import struct
import subprocess
import tempfile
import time
from collections import Counter
from functools import cached_property
from pathlib import Path

from harness import BUILD, REASONS

LIBRARY = BUILD / "tests/sim/libeustall-sim.so"
SUBMIT = BUILD / "tests/sim/sim-submit"

# These and REASONS are in the order of tests/sim/sim.h.
FATES = (
    "generated delivered dropped lost_at_disable lost_at_reset replayed delivered_in_replay"
    " unsampled"
).split()
MAX_CORES = 128
HEADER = struct.Struct(f"={2 + len(FATES) + 3 * MAX_CORES}Q")
ENTRY = struct.Struct(f"={1 + len(FATES) * len(REASONS)}Q")

FIRST_CLIENT_PID = 4200001


class Counts:
    """The records that met one fate. `addresses` maps an address to a count for each reason."""

    def __init__(self):
        self.records = 0
        self.addresses = {}

    def add(self, address, counts):
        known = self.addresses.setdefault(address, dict.fromkeys(REASONS, 0))
        for reason, count in zip(REASONS, counts):
            known[reason] += count

    @property
    def reasons(self):
        return {r: sum(counts[r] for counts in self.addresses.values()) for r in REASONS}

    @property
    def samples(self):
        return sum(self.reasons.values())


class Truth:
    """What happened on some GTs. Each name in FATES is an attribute that holds Counts."""

    def __init__(self, directory, gpu=None, gt=None):
        self._directory, self.gpu, self.gt = directory, gpu, gt
        self.read_count = 0
        self.xe_cores = {}
        self._fates = {fate: Counts() for fate in FATES}
        self.__dict__.update(self._fates)
        for path in self._files("tally"):
            self._add_tally(path.read_bytes())

    def _files(self, suffix):
        gpu, gt = ("*" if number is None else number for number in (self.gpu, self.gt))
        return sorted(self._directory.glob(f"truth/{gpu}.{gt}.*.{suffix}"))

    def _add_tally(self, data):
        if len(data) < HEADER.size:
            return
        entry_count, reads, *rest = HEADER.unpack_from(data)
        self.read_count += reads
        for counts in self._fates.values():
            counts.records += rest.pop(0)
        for core in range(MAX_CORES):
            figures = dict(zip(("records", "samples", "overflows"), rest[3 * core :]))
            if any(figures.values()):
                self.xe_cores.setdefault(core, Counter()).update(figures)
        entries = data[HEADER.size : HEADER.size + entry_count * ENTRY.size]
        for address, *values in ENTRY.iter_unpack(entries):
            for index, counts in enumerate(self._fates.values()):
                row = values[index * len(REASONS) : (index + 1) * len(REASONS)]
                if any(row):
                    counts.add(address, row)

    @cached_property
    def log(self):
        return read_log(self._directory, self.gpu, self.gt)

    def events(self, *names):
        return [entry for entry in self.log if entry["event"] in names]

    def times(self, *names):
        """Seconds from the first ENABLE on any GT."""
        start = min(e["ns"] for e in read_log(self._directory) if e["event"] == "enable")
        return [(entry["ns"] - start) / 1e9 for entry in self.events(*names)]

    @property
    def forbidden(self):
        return [entry["what"] for entry in self.events("forbidden")]

    @property
    def bytes(self):
        """All that read() returned, if the scenario has keep_bytes."""
        return b"".join(path.read_bytes() for path in self._files("bytes"))

    @property
    def streams(self):
        """{(gpu, gt): Truth} for each GT that was ever enabled."""
        keys = sorted({(entry["gpu"], entry["gt"]) for entry in self.events("enable")})
        return {key: Truth(self._directory, *key) for key in keys}


def read_log(directory, gpu=None, gt=None):
    path = directory / "log"
    whole_lines = path.read_text().split("\n")[:-1] if path.exists() else []
    entries = map(json.loads, whole_lines)
    return [e for e in entries if gpu in (None, e["gpu"]) and gt in (None, e["gt"])]


class Simulator:
    """One simulated machine, kept in a new folder beneath the current directory."""

    def __init__(self, gpus="b580", workload=None, **scenario):
        scenario.update(gpus=gpus if isinstance(gpus, list) else [gpus], workload=workload)
        self.directory = Path(tempfile.mkdtemp(prefix=".sim-", dir=".")).resolve()
        self.scenario = self.directory / "scenario.json"
        self.scenario.write_text(json.dumps(scenario, default=str))

    @property
    def env(self):
        """The variables to add to the environment."""
        return {
            "LD_PRELOAD": str(LIBRARY),
            "EUSTALL_SIM": str(self.scenario),
            "EUSTALL_SIM_DIR": str(self.directory),
        }

    @property
    def environ(self):
        """A whole environment, for subprocess."""
        return {**os.environ, **self.env}

    def command(self, *steps, wait=True):
        """A command that runs the steps, or without any waits for the scenario's own to end."""
        job = [json.dumps(steps, default=str)] if steps else []
        return [str(SUBMIT), *([] if wait else ["--no-wait"]), *job]

    def submit(self, *steps, wait=True):
        """Run the steps now, on the streams of a recorder that is running."""
        subprocess.run(self.command(*steps, wait=wait), env=self.environ, check=True)

    def wait_for(self, event, count=1, gpu=None, gt=None, timeout_s=60):
        """Wait until the log has so many of these events, and return them."""
        deadline = time.monotonic() + timeout_s
        while True:
            found = [e for e in read_log(self.directory, gpu, gt) if e["event"] == event]
            if len(found) >= count:
                return found
            assert time.monotonic() < deadline, f"only {len(found)} of {count} {event} events"
            time.sleep(0.005)

    def truth(self, gpu=None, gt=None):
        return Truth(self.directory, gpu, gt)


def report_addresses(report):
    """The "ips" of a JSON report, in the form of Counts.addresses."""
    counts = Counts()
    for entry in report["ips"]:
        counts.add(int(entry["ip"], 16), [entry["reasons"][reason] or 0 for reason in REASONS])
    return counts.addresses
