"""Reading eustall's reports, and inputs that several tests of them share."""

import fcntl
import json
import os
import pty
import struct
import subprocess
import termios

import jsonschema

from database import MS, Database
from harness import EUSTALL, SOURCE, eustall, report

SCHEMA = json.loads((SOURCE / "schema" / "report.schema.json").read_text())
SCREEN_LINES = 50


def closed(schema):
    """The schema with no keys allowed but its own, so that a new key cannot go undescribed."""
    if not isinstance(schema, dict):
        return schema
    result = {key: closed(value) for key, value in schema.items()}
    return {**result, "additionalProperties": False} if "properties" in schema else result


def validate(result):
    jsonschema.Draft202012Validator(closed(SCHEMA)).validate(result)
    return result


def valid_report(*arguments, **options):
    return validate(report(*arguments, **options))


def text_report(*arguments, **options):
    return eustall("analyze", *arguments, **options).stdout


def flowed(text):
    """The text on one line with single spaces, so that it does not matter where lines wrap."""
    return " ".join(text.split())


def rows(text):
    return [line.split() for line in text.splitlines()]


def on_terminal(*arguments, columns=100, **variables):
    """What eustall writes to a terminal of this width."""
    screen, terminal = pty.openpty()
    fcntl.ioctl(terminal, termios.TIOCSWINSZ, struct.pack("4H", 24, columns, 0, 0))
    environment = {**os.environ, "TERM": "xterm", "NO_COLOR": "", **variables}
    output = b""
    with subprocess.Popen([EUSTALL, *arguments], stdout=terminal, env=environment) as process:
        os.close(terminal)
        try:
            while chunk := os.read(screen, 65536):
                output += chunk
        except OSError:  # how Linux says that the other side has closed
            pass
    os.close(screen)
    assert process.returncode == 0
    return output.decode().replace("\r\n", "\n")


def plain(**trace_columns):
    """A database with one stream, number 0, and no samples yet."""
    db = Database()
    db.stream(db.trace(**trace_columns))
    return db


def gemm(path="/build/src/gemm.cl", text=None, **trace_columns):
    """10,000 samples: 9,000 in gemm, 900 in a second kernel and 100 in unknown code.

    The wait at 0x30 is for the load on line 12. The one at 0x40 is for either load, since a
    branch can skip the first wait.
    """
    db = plain(**trace_columns)
    file = db.file(path, text)
    kernel = db.kernel("gemm", simd_width=32, registers=128, threads_per_eu=8, max_threads_per_eu=8)
    db.instruction(kernel, 0x00, "mov (1|M0) r3 0", file, 10, "gemm")
    db.instruction(kernel, 0x10, "load.ugm (32|M0) r10 [r4] {$1}", file, 11, "gemm")
    db.instruction(kernel, 0x20, "(W) load.ugm (32|M0) r12 [r6] {$2}", file, 12, "gemm")
    db.instruction(kernel, 0x28, "(W&f0.0) jmpi <+0x40>", file, 13, "gemm")
    db.instruction(kernel, 0x30, "sync.nop null {$2.dst}", file, 13, "gemm")
    db.instruction(kernel, 0x40, "sync.allwr ($1,$2)", file, 3, "times")
    db.inlined_call(kernel, 0x40, 1, "accumulate", file, 7)
    db.inlined_call(kernel, 0x40, 2, "gemm", file, 13)
    db.samples(0, kernel, 0x30, sbid=6000)
    db.samples(0, kernel, 0x40, sbid=1001, active=1999)
    other = db.kernel("scale")
    db.instruction(other, 0)
    db.samples(0, other, 0, sbid=300, send=600)
    db.samples(0, address=0x4000, sync=100)
    db.timeline(0, 0, 100 * MS, kernel, sbid=7001, active=999)
    db.timeline(0, 100 * MS, 200 * MS, kernel, active=1000)
    db.timeline(0, 500 * MS, 600 * MS, other, sbid=300, send=600)
    db.timeline(0, 500 * MS, 600 * MS, sync=100)
    return db


def cluster(hosts, gpus=1, counts=lambda host, gpu: None):
    """Hosts n0, n1... whose GPUs each have 8,000 sbid and 2,000 active, unless `counts` differs."""
    db = Database()
    kernel = db.kernel("solve")
    db.instruction(kernel, 0)
    for host in range(hosts):
        trace = db.trace(host=f"n{host}")
        for gpu in range(gpus):
            usual = dict(sbid=8000 + 7 * (host % 9) + gpu, active=2000)
            db.samples(db.stream(trace), kernel, 0, **(counts(host, gpu) or usual))
    return db


def cure_ids():
    return set(SCHEMA["$defs"]["finding"]["properties"]["cure_id"]["enum"]) - {None}
