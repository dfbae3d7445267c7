"""Holds a recording against what the GPU was told."""

import itertools
import sqlite3
import struct
from collections import Counter

import programs
import scripted
import tracefile
from harness import eustall

# The driver patches addresses of constants into the code after it has copied it.
MAX_RELOCATED_BYTES = 16


def symbol_and_code(elf):
    [(name, header)] = [item for item in programs.sections(elf) if item[0].startswith(".text.")]
    offset, size = struct.unpack_from("<QQ", elf, header + 24)
    return name.removeprefix(".text."), elf[offset : offset + size]


def distance(a, b):
    return sum(x != y for x, y in itertools.zip_longest(a, b))


def is_same(a, b):
    return len(a) == len(b) and distance(a, b) <= MAX_RELOCATED_BYTES


def is_drivers(symbol):
    return symbol.startswith("driver_")


class Capture:
    """A trace's `loads`, each with its `symbol` and `code`, and its database."""

    def __init__(self, run):
        self.run = run
        chunks = tracefile.chunks(run.trace.read_bytes())
        modules = {c.subject: c.content for c in chunks if c.type == tracefile.MODULE}
        found = programs.Code(run.trace)
        self.loads, self.notices = found.loads, found.notices
        for load in self.loads:
            load["symbol"], load["code"] = symbol_and_code(modules[load["module"]])
            # The heap's base is a multiple of 4 GiB, and samples do not have those bits.
            load["start"] = int(*load["addresses"], 16) % 2**32
        database = run.trace.with_suffix(".db")
        self.text = eustall("analyze", run.trace, "--db", database).stdout
        self.sql = sqlite3.connect(database)
        self.sql.row_factory = sqlite3.Row
        self.gpus = [row[0] for row in self.rows("SELECT pci_address FROM streams ORDER BY number")]

    def rows(self, query, *parameters):
        return [tuple(row) for row in self.sql.execute(query, parameters)]

    def kernel(self, symbol):
        [row] = self.sql.execute("SELECT * FROM kernels WHERE symbol = ?", [symbol])
        return row

    def load_of(self, program):
        place = self.gpus[program.gpu], program.address
        there = [load for load in self.loads if (load["pci_address"], load["start"]) == place]
        assert there, f"nothing was captured for {program}"
        load = min(there, key=lambda load: distance(load["code"], program.code))
        assert not program.code or is_same(load["code"], program.code)
        return load

    def symbols_of(self, launch):
        return [self.load_of(program)["symbol"] for program in launch.programs]

    @property
    def launched(self):
        """The symbols of all programs of all launches in their order, but for the driver's own."""
        symbols = sum(map(self.symbols_of, self.run.launches), [])
        return list(itertools.filterfalse(is_drivers, symbols))

    @property
    def launch_counts(self):
        query = """SELECT symbol, sum(ifnull(draws, launches)) FROM launches
            JOIN launched_kernels AS k ON k.id = kernel GROUP BY symbol"""
        return dict(self.rows(query))

    def check_samples(self):
        """Each is at its offset in a kernel with the symbol, stage and width of its program."""
        expected = Counter()
        for program, samples in self.run.samples.items():
            symbol = self.load_of(program)["symbol"]
            for offset, count in samples.items():
                expected[symbol, STAGES.index(program.stage), program.simd_width, offset] += count
        query = """SELECT ifnull(symbol, kind), stage, simd_width, offset, sum(samples) FROM samples
            JOIN locations AS l ON l.id = location LEFT JOIN kernels AS k ON k.id = kernel
            GROUP BY 1, 2, 3, 4"""
        assert expected and {row[:4]: row[4] for row in self.rows(query)} == dict(expected)


# By their numbers in eustall-db(5).
STAGES = [None, "other", "compute", "vertex", "tessellation_control", "tessellation_evaluation"]
STAGES += ["geometry", "task", "mesh", "fragment"]


def at_both_ends(program):
    return {offset: {"sbid": 90} for offset in (program.offsets[0], program.offsets[-1])}


def record(mesa, *steps, **settings):
    return Capture(scripted.record(mesa, *steps, samples=at_both_ends, **settings))


def checked(mesa, *steps, **settings):
    """A recording in which all code, samples and counts of launches are as the GPU had them."""
    capture = record(mesa, *steps, **settings)
    assert capture.notices == []
    capture.check_samples()
    assert capture.launch_counts == Counter(capture.launched)
    return capture
