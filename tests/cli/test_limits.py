"""Hostile input is refused before it costs memory, and no recording is refused for its size."""

import array
import random
import resource
import sqlite3
import struct
import subprocess
from pathlib import Path

import pytest

import tracefile
from harness import BUILD, SANITIZERS, eustall, report
from tracefile import BLOCK, EVENTS, LAUNCHES, LOADS, MODULE, SITES, Trace, record


def refusal(*arguments, cap_mib=256):
    def cap():
        # Sanitizers reserve terabytes of address space, so there only the refusal is checked.
        if not SANITIZERS:
            resource.setrlimit(resource.RLIMIT_DATA, (cap_mib << 20, cap_mib << 20))

    return eustall("analyze", *arguments, status=1, preexec_fn=cap).stderr


@pytest.mark.parametrize(
    "kind, limit", [(BLOCK, "32.0 MiB"), (EVENTS, "32.0 MiB"), (MODULE, "GiB")]
)
def test_a_chunk_that_claims_a_huge_size(kind, limit):
    trace = Trace()
    trace.chunk(kind, b"small", claimed_size=3 << 30)
    message = refusal(trace.save("t.eustall", end=1))
    assert "over the limit" in message and limit in message


def test_a_frame_that_unpacks_to_more_than_it_claims_is_damage():
    trace = Trace()
    trace.chunk(BLOCK, bytes(300 << 20), claimed_size=1000)
    assert "damaged" in eustall("analyze", trace.save("t.eustall", end=1), status=3).stderr


def test_a_block_that_claims_too_many_records():
    trace = Trace()
    trace.chunk(BLOCK, struct.pack("<6I", 1, 0, 1 << 30, 0, 0, 0))
    assert "records, over the limit" in refusal(trace.save("t.eustall", end=1))


def test_too_many_streams():
    assert "streams, over the limit of 256" in refusal(Trace(streams=257).save("t.eustall", end=1))


def test_too_many_modules():
    trace = Trace()
    for number in range(2**20 + 1):
        trace.chunk(MODULE, b"", subject=number)
    assert "more modules than the limit" in refusal(trace.save("t.eustall", end=1))


def test_too_many_bytes_of_events():
    trace = Trace()
    for _ in range(33):
        trace.chunk(EVENTS, b"small", claimed_size=32 << 20)
    assert "more bytes of events than the limit" in refusal(trace.save("t.eustall", end=1))


def test_too_many_loads_of_kernels():
    trace = Trace()
    kernels = 2**20
    load = bytes(20) + tracefile.string("") + struct.pack("<I", kernels) + bytes(8 * kernels)
    for _ in range(9):
        trace.chunk(LOADS, tracefile.entry(load))
    assert "more loads of kernels than the limit" in refusal(trace.save("t.eustall", end=1))


def test_too_many_drop_windows():
    trace = Trace(streams=256)
    overflow = struct.pack("<IIqqQ", 1, tracefile.ALL_STREAMS, 0, 0, 0) + tracefile.string("")
    trace.chunk(EVENTS, tracefile.entry(overflow) * (2**17 + 1000))
    assert "more drop windows than the limit" in refusal(trace.save("t.eustall", end=1))


def lengthen(trace):
    """Make the file as large as a long recording, with a chunk of a type that readers pass over."""
    trace.chunk(99, random.Random(0).randbytes(8 << 20))


def test_a_long_recording_can_have_more_bytes_of_events():
    trace = Trace()
    trace.reads((1, record(0x40, sbid=7)))
    lengthen(trace)
    # These count towards the limit, but are damaged, and so cost the test no gigabyte.
    for _ in range(33):
        trace.chunk(EVENTS, b"small", claimed_size=32 << 20)
    assert report(trace.save("t.eustall", end=2), status=3)["totals"]["samples"] == 7


def test_a_long_recording_can_have_more_windows():
    trace = Trace(streams=256)
    trace.reads((1, record(0x40, sbid=7)))
    lengthen(trace)
    pause = struct.pack("<IIqqQ", 7, tracefile.ALL_STREAMS, 0, 0, 0) + tracefile.string("")
    trace.chunk(EVENTS, tracefile.entry(pause) * (2**17 + 1000))
    assert eustall("analyze", trace.save("t.eustall", end=2), "--format", "folded").stdout.endswith(
        " 7\n"
    )


@pytest.mark.skipif(bool(SANITIZERS), reason="takes minutes under a sanitizer")
def test_a_recording_with_too_many_addresses_keeps_all_its_samples():
    trace, block, count = Trace(), 2**18, 2**22 + 2**18
    records = bytearray(record(0, sbid=1) * block)
    for first in range(1, count, block):
        memoryview(records).cast("I")[::16] = array.array("I", range(first, first + block))
        trace.reads((1, bytes(records)))
    text = eustall("analyze", trace.save("t.eustall", end=2)).stdout
    assert f"Samples  {count:,} " in text and "too many distinct addresses" in " ".join(
        text.split()
    )


@pytest.mark.skipif(bool(SANITIZERS), reason="takes minutes under a sanitizer")
def test_a_recording_with_too_many_sites_keeps_all_its_launches():
    trace, block, processes = Trace(), 2**17, 2**6 + 1
    site = struct.pack("<III", 6, 0, 0) + tracefile.string("kernel_name") + bytes(16)
    site = tracefile.entry(
        site + 2 * tracefile.string("") + bytes(24) + struct.pack("<6I", *[1] * 6)
    )
    site = tracefile.entry(site[4:] + bytes(-len(site) % 4))
    sites, launches = bytearray(site * block), b""
    words, stride = memoryview(sites).cast("I"), len(site) // 4
    words[3::stride] = array.array("I", range(1, block + 1))
    trace.chunk(SITES, tracefile.entry(struct.pack("<III", 1, 0, 0) + tracefile.string("")))
    for process in range(processes):
        words[2::stride] = array.array("I", [process]) * block
        trace.chunk(SITES, bytes(sites))
        for number in (1, block):
            launches += struct.pack("<IIqqIIQ", process, number, 5, 0, 3, 0, 0)
    trace.chunk(LAUNCHES, launches)
    profile = report(trace.save("t.eustall", end=2))
    [kernel], [notice] = profile["unsampled_kernels"], profile["notices"]
    assert (kernel["launches"], kernel["launches_exact"]) == (6 * processes, True)
    assert "no geometry or stack" in notice


@pytest.mark.skipif(bool(SANITIZERS), reason="takes minutes under a sanitizer")
def test_too_many_rows_of_slices():
    trace = Trace()
    records = b"".join(record(8 * n, sbid=1) for n in range(4096))
    for second in range(1025):
        trace.reads((second + 0.5, records))
    message = refusal(trace.save("t.eustall", end=1025), "--slice", "1s", cap_mib=2048)
    assert "more rows than the limit" in message


def test_too_many_slices():
    trace = Trace()
    trace.reads((1, record(0x40, sbid=1)))
    assert "limit" in refusal(trace.save("t.eustall", end=3600), "--slice", "1ms")


@pytest.mark.skipif(bool(SANITIZERS), reason="takes minutes under a sanitizer")
def test_too_many_distinct_addresses():
    command = [BUILD / "tests/bench/bench-records", "4400000", "random", "1"]
    with subprocess.Popen(command, stdout=subprocess.PIPE) as noise:
        eustall("import", "-", "--layout", "xe3p", "-o", "t.eustall", stdin=noise.stdout)
    message = refusal("t.eustall", cap_mib=2048)
    Path("t.eustall").unlink()
    assert "more distinct addresses than the limit" in message


def edited_database(script):
    trace = Trace()
    trace.reads((0.1, tracefile.record(0x40, sbid=5)))
    eustall("analyze", trace.save("t.eustall", end=1), "--db", "t.db")
    sqlite3.connect("t.db").executescript(script)
    return "t.db"


@pytest.mark.parametrize(
    "script, complaint",
    [
        ("PRAGMA user_version = 4", "version 4"),
        ("PRAGMA application_id = 0", "not one of eustall's"),
        ("DROP TABLE windows", "no such table"),
        ("DELETE FROM locations", "a location that it does not describe"),
        ("DELETE FROM streams", "stream that it does not describe"),
        ("UPDATE samples SET sbid = -5, samples = -5", "do not add up"),
        ("UPDATE samples SET samples = 6", "do not add up"),
        ("UPDATE timeline SET sbid = -5, samples = -5", "do not add up"),
        ("INSERT INTO launches (trace, kernel, given_samples) VALUES (1, 1, -1)", "negative"),
        ("INSERT INTO launches (trace, kernel, launches) VALUES (1, 1, -1)", "negative"),
        (
            "INSERT INTO kernels (identity, has_code, symbol, name, short_name)"
            " VALUES ('', 0, '', hex(zeroblob(600000)), '')",
            "longer than the limit",
        ),
        (
            "DROP TABLE owned_notices; CREATE VIEW owned_notices AS WITH RECURSIVE endless(text) AS"
            " (SELECT 1 UNION ALL SELECT text + 1 FROM endless) SELECT text FROM endless",
            "cannot read",
        ),
        (
            "DROP TABLE owned_notices; CREATE VIEW owned_notices AS SELECT 'text' AS text",
            "prohibited",
        ),
    ],
)
def test_a_database_is_not_trusted(script, complaint):
    assert complaint in refusal(edited_database(script))


def test_the_views_of_an_input_database_are_never_used():
    path = edited_database("DROP VIEW totals; CREATE VIEW totals AS SELECT 999 AS samples")
    assert '"samples":5' in eustall("analyze", path, "--format", "json").stdout.replace(" ", "")


def test_a_database_that_was_cut_short():
    path = Path(edited_database(""))
    path.write_bytes(path.read_bytes()[:20000])
    assert "malformed" in refusal(path)
