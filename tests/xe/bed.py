"""Recording over the real driver, and comparing the report with what the hardware did."""

import json
import os
import socket
import sqlite3
import struct
import subprocess
import sys
import time
from contextlib import closing, contextmanager
from pathlib import Path

HERE = Path(__file__).resolve().parent
BUILD = Path(os.environ.get("EUSTALL_BUILD_DIR", HERE.parents[1] / "build"))
EUSTALL = BUILD / "eustall"
BED = BUILD / "xe" / "bed"

CALL_ORDER = 5
GPUS = {
    "bmg": {"pci_id": 0xE20C, "version": 2001, "cores": 0xFB7FF},
    "ptl": {"pci_id": 0xB080, "version": 3000, "cores": 0xFFF},
    "cri": {"pci_id": 0x674C, "version": 3511, "cores": 2**64 - 1},
}
# What the rings' pages held before.
PAGES = {
    "random": lambda: os.urandom(4 << 20),
    "sparse": lambda: bytes(127 << 12) + os.urandom(4096),
    "program": lambda: Path(sys.executable).read_bytes(),
    "text": lambda: b"Another user's private words.\n" * 1000,
}
# The truth has its losses by the millisecond.
SLACK_NS = 1_000_000


class Machine:
    def __init__(self, environment):
        self.environment = environment

    def order(self, text):
        with socket.socket(socket.AF_UNIX, socket.SOCK_DGRAM) as client:
            client.bind("")
            call = struct.pack("4Q96s", CALL_ORDER, 0, 0, 0, text.encode())
            client.sendto(call, self.environment["XE_SOCKET"])
            client.recv(8)

    def eustall(self, *arguments):
        """A shell is process 1, because that process cannot be sent SIGSTOP."""
        private = ["unshare", "--mount", "--pid", "--fork", "--mount-proc", "--kill-child"]
        shell = ["sh", "-c", '"$@"; exit $?', "sh"]
        command = [*private, sys.executable, HERE / "machine.py", *shell, EUSTALL, *arguments]
        return subprocess.run(
            command, env=self.environment, capture_output=True, text=True, timeout=190
        )

    def record(self, steps, options=""):
        program = [sys.executable, "-S", HERE / "program.py", *steps.split(";")]
        return self.eustall("record", "-f", "-o", "run.eustall", *options.split(), "--", *program)


@contextmanager
def machine(silent=False, gpu="bmg", pages=None, **more):
    """A running kernel process, with its files in the current folder."""
    settings = {**GPUS[gpu], "silent": int(silent), "release": "6.17.0" if silent else "7.2.0"}
    settings.update(more, socket="kernel.socket", shim=BED / "shim.so", eustall=EUSTALL)
    if pages:
        settings["pages"] = "pages"
        Path("pages").write_bytes(PAGES[pages]())
    for name in ("ctl", "ack"):
        os.mkfifo(name)
    environment = {**os.environ, **{f"XE_{k.upper()}": str(v) for k, v in settings.items()}}
    command = [BED / "kernel", settings["socket"]]
    with open("log", "w") as log, subprocess.Popen(command, env=environment, stdout=log) as kernel:
        try:
            while not Path(settings["socket"]).exists():
                assert kernel.poll() is None
                time.sleep(0.01)
            yield Machine(environment)
        finally:
            kernel.kill()


class Outcome:
    """The report of run.eustall beside the truth in the log."""

    def __init__(self, messages):
        self.messages = messages
        self.log = []
        for line in Path("log").read_text().splitlines():
            time_ns, *words = line.split()
            self.log = [] if words == ["order", "forget"] else self.log
            self.log.append((int(time_ns), *words))
        analyze = [EUSTALL, "analyze", "run.eustall", "--format", "json", "--db", "run.db"]
        self.report = json.loads(subprocess.run(analyze, stdout=subprocess.PIPE, check=True).stdout)
        with closing(sqlite3.connect("run.db")) as database:
            (started_ns,) = database.execute("SELECT started_unix_ns FROM traces").fetchone()
        self.origin_ns = started_ns - time.time_ns() + time.monotonic_ns()

        true = {int(address): int(samples) for _, address, samples in self.entries("address")}
        counted = {int(row["ip"], 16): row["samples"] for row in self.report["ips"]}
        errors = [counted.get(address, 0) - true.get(address, 0) for address in {*true, *counted}]
        self.false_samples = sum(error for error in errors if error > 0)
        self.excluded_samples = -sum(error for error in errors if error < 0)
        self.untold_records = sum(
            int(count) for time_ns, count in self.entries("lost") if not self.is_told(time_ns)
        )

    def entries(self, name):
        return [(time_ns, *rest) for time_ns, first, *rest in self.log if first == name]

    def total(self, fate):
        return next(int(count) for _, name, count in self.entries("total") if name == fate)

    def records_around_resets(self):
        """The real ones in the last two reads before each reset, and from there to the restart."""
        total, delivered, is_dead = 0, [0, 0, 0], False
        for _, name, *words in self.log:
            if name == "read" and int(words[0]) > 0:
                delivered.append(int(words[1]))
                total += delivered[-1] - delivered[-2] if is_dead else 0
            elif name == "reset":
                total += delivered[-1] - delivered[-3]
            is_dead = name == "reset" or is_dead and name != "on"
        return total

    def causes(self):
        return [window["cause"] for window in self.report["drop_windows"]]

    def is_told(self, time_ns):
        return any(
            span["start_s"] * 1e9 - SLACK_NS
            <= time_ns - self.origin_ns
            <= span["end_s"] * 1e9 + SLACK_NS
            for span in self.report["drop_windows"] + self.report["pauses"]
        )


def play(steps, options="", before=None, **settings):
    """`before` has the steps of an earlier recording, which leaves the pointers where they are."""
    with machine(**settings) as gpu:
        if before:
            gpu.record(before)
            gpu.order("forget")
        recording = gpu.record(steps, options)
        gpu.order("truth")
    assert recording.returncode == 0, recording.stderr
    return Outcome(recording.stderr)
