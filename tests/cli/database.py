"""Databases with exactly the contents that a test needs, to give to eustall as input.

    db = Database()
    stream = db.stream(db.trace(host="n1"))
    kernel = db.kernel("gemm")
    db.instruction(kernel, 0x10, "load.ugm", file="gemm.cl", line=12)
    db.samples(stream, kernel=kernel, offset=0x10, sbid=900, active=100)
    db.samples(stream, address=0x4000, send=5)
    report(db.save())

Keyword arguments are columns of the table in question.
"""

import hashlib
import sqlite3
from pathlib import Path

from harness import REASONS, SOURCE

MS = 1_000_000
SECOND = 1_000_000_000
CODE_BASE = 0x100000


def digest(text):
    return hashlib.sha256(text if isinstance(text, bytes) else text.encode()).hexdigest()[:32]


def counts(reasons):
    """All ten reasons and their sum. A reason given as None is one the input cannot tell."""
    assert set(reasons) <= set(REASONS)
    row = {**dict.fromkeys(REASONS, 0), **reasons}
    return {**row, "samples": sum(count or 0 for count in row.values())}


class Database:
    def __init__(self, path="made.db"):
        self.path = Path(path)
        self.sql = sqlite3.connect(self.path)
        schema = SOURCE / "schema"
        scripts = [schema / "tables.sql", *sorted((schema / "views").glob("*.sql"))]
        self.sql.executescript(
            "PRAGMA synchronous = OFF; PRAGMA application_id = 0x45555354; PRAGMA user_version = 3;"
            + "BEGIN;"
            + "".join(script.read_text() for script in scripts)
            + "COMMIT;"
        )

    def value(self, query, *parameters):
        row = self.sql.execute(query, parameters).fetchone()
        return row and row[0]

    def insert(self, table, **columns):
        """Returns the row's id. Bytes are stored as text, so that they can be invalid UTF-8."""
        marks = ", ".join(map(placeholder, columns.values()))
        statement = f"INSERT INTO {table} ({', '.join(columns)}) VALUES ({marks})"
        return self.sql.execute(statement, list(columns.values())).lastrowid

    def add(self, table, **columns):
        """As insert(), with ids that count from 0."""
        next_id = self.value(f"SELECT ifnull(max(id) + 1, 0) FROM {table}")
        return self.insert(table, id=next_id, **columns)

    def find_or_add(self, table, **columns):
        tests = " AND ".join(f"{name} IS {placeholder(value)}" for name, value in columns.items())
        found = self.value(f"SELECT id FROM {table} WHERE {tests}", *columns.values())
        return self.add(table, **columns) if found is None else found

    def trace(self, command=("./app",), **columns):
        """By default a whole recording of one second."""
        number = self.value("SELECT count(*) FROM traces")
        if "recording" not in columns:
            columns["recording"] = self.add("recordings", identity=digest(f"{self.path}{number}"))
        defaults = dict(piece=0, path=f"run{number}.eustall", tool="eustall", host="node")
        defaults.update(start_ns=0, end_ns=SECOND, complete=1, loss_known=1, exit_status=0)
        # Later than any source file that a test writes.
        defaults.update(file_unix_ns=1 << 62)
        trace = self.add("traces", **{**defaults, **columns})
        for position, text in enumerate(command):
            self.insert("arguments", trace=trace, position=position, text=text)
        return trace

    def stream(self, trace, **columns):
        """By default a B580, with a PCI address of its own within the trace."""
        number = self.value("SELECT count(*) FROM streams WHERE trace = ?", trace)
        defaults = dict(number=number, device_name="Arc B580", pci_id=0xE20B, driver="xe")
        defaults.update(pci_address=f"0000:{3 + number:02x}:00.0", gt=0, tile=0, layout="xe2")
        defaults.update(rate_cycles=1004, records=1, excluded_records=0, replayed_records=0)
        defaults.update(resets=0, xe_cores=20, eus=160, threads_per_eu=8)
        return self.add("streams", trace=trace, **{**defaults, **columns})

    def kernel(self, name, **columns):
        identity = digest(f"{name!r}{self.value('SELECT count(*) FROM kernels')}")
        defaults = dict(identity=identity, has_code=1, symbol=name, name=name, short_name=name)
        return self.add("kernels", **{**defaults, **columns})

    def file(self, path, text=None):
        """`text` is what record --embed-source would have stored."""
        return self.find_or_add("files", path=path, digest=digest(text) if text else "", text=text)

    def position(self, function, file, line):
        """`file` is a path, or an id from file()."""
        if function is not None:
            function = self.find_or_add("functions", name=function, short_name=function)
        if isinstance(file, (str, bytes)):
            file = self.file(file)
        return dict(function=function, file=file, line=line)

    def instruction(self, kernel, offset, text=None, file=None, line=None, function=None):
        position = self.position(function, file, line)
        self.insert(
            "instructions", kernel=kernel, offset=offset, size_bytes=16, text=text, **position
        )

    def inlined_call(self, kernel, offset, depth, function, file=None, line=None):
        position = self.position(function, file, line)
        self.insert("inlined_calls", kernel=kernel, offset=offset, depth=depth, **position)

    def wait(self, kernel, offset, *cause_offsets):
        """As another tool gives it. The waits of whole code come from its instructions' text."""
        assert not self.value("SELECT has_code FROM kernels WHERE id = ?", kernel)
        for cause in cause_offsets:
            self.insert("waits", kernel=kernel, offset=offset, reason="sbid", cause_offset=cause)

    def location(self, stream, kernel=None, offset=None, address=None, kind="unknown"):
        if kernel is not None:
            address = CODE_BASE * (kernel + 1) + offset if address is None else address
            return self.find_or_add(
                "locations", kind="code", kernel=kernel, offset=offset, address=address
            )
        recording = self.value("SELECT recording FROM traces WHERE id = ?", self.trace_of(stream))
        return self.find_or_add("locations", kind=kind, recording=recording, address=address)

    def samples(self, stream, kernel=None, offset=None, address=None, kind="unknown", **reasons):
        """Counts at an offset of a kernel, or at a bare address. Returns the location."""
        location = self.location(stream, kernel, offset, address, kind)
        self.insert("samples", location=location, stream=stream, **counts(reasons))
        return location

    def timeline(self, stream, start_ns, end_ns, kernel=None, **reasons):
        times = dict(start_ns=start_ns, end_ns=end_ns)
        self.insert("timeline", stream=stream, kernel=kernel, **times, **counts(reasons))

    def window(self, stream, start_ns, end_ns, cause="overflow", inferred=0):
        times = dict(start_ns=start_ns, end_ns=end_ns)
        self.insert("windows", stream=stream, cause=cause, inferred=inferred, **times)

    def event(self, stream, kind, start_ns, end_ns=None, value=None, text=None, trace=None):
        """For an event of a whole trace, `stream` is None and `trace` is given."""
        trace = self.trace_of(stream) if trace is None else trace
        times = dict(start_ns=start_ns, end_ns=start_ns if end_ns is None else end_ns)
        self.insert(
            "events", trace=trace, stream=stream, kind=kind, value=value, text=text, **times
        )

    def trace_of(self, stream):
        return self.value("SELECT trace FROM streams WHERE id = ?", stream)

    def save(self):
        """Returns the path. More can be added and saved afterwards."""
        self.sql.commit()
        return self.path


def placeholder(value):
    return "CAST(? AS TEXT)" if isinstance(value, bytes) else "?"
