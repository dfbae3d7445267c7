"""Traces that were cut short or damaged, and files that are no trace."""

import json
import random
import struct
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

import pytest

import tracefile
from harness import SANITIZERS, eustall, report
from simulator import Simulator
from tracefile import BLOCK, RUN, Trace, record


def samples_in(block):
    records = tracefile.block_records(block.content, "xe2")
    values = (int.from_bytes(records[i : i + 64], "little") for i in range(0, len(records), 64))
    return sum(value >> 29 + 8 * field & 0xFF for value in values for field in range(10))


@pytest.fixture
def small_trace():
    work = {"records": 6, "zipf": {"count": 3}}
    sim = Simulator("b580", [work, {"idle_ms": 700}, work, {"event": "overflow"}, work])
    eustall("record", "-o", "small.eustall", "--", *sim.command(), env=sim.env)
    data = Path("small.eustall").read_bytes()
    chunks = list(tracefile.chunks(data))
    blocks = [chunk for chunk in chunks if chunk.type == BLOCK]
    assert len(blocks) >= 2 and sum(map(samples_in, blocks)) == sim.truth().delivered.samples
    return data, chunks, blocks


def places(data):
    """Every byte, except under a sanitizer, where a process is slow to start."""
    return range(0, len(data), 7 if SANITIZERS else 1)


def analyze_each(variants):
    def analyze(data):
        result = eustall("analyze", "--format", "json", "-", input=data, text=False, status=None)
        return result.returncode, json.loads(result.stdout or "null"), result.stderr.decode()

    with ThreadPoolExecutor(2) as pool:
        yield from pool.map(analyze, variants)


def covers(windows, cause, block):
    """The block's last read lies in a window of that cause."""
    time_s = block.last_ns / 1e9
    return any(
        w["start_s"] <= time_s + 1e-6 and (w["end_s"] is None or time_s - 1e-6 <= w["end_s"])
        for w in windows
        if w["cause"] == cause
    )


def test_a_cut_at_any_byte_keeps_everything_before_it(small_trace):
    data, chunks, blocks = small_trace
    results = analyze_each(data[:size] for size in places(data))
    for size, (status, result, message) in zip(places(data), results):
        if size < chunks[0].end:
            assert status == 1 and message, size
            continue
        assert status == 3 and result["traces"][0]["complete"] is False, size
        assert result["totals"]["samples"] == sum(samples_in(b) for b in blocks if b.end <= size)
        causes = [window["cause"] for window in result["drop_windows"]]
        assert "truncation" in causes and "damage" not in causes, size
        for block in blocks:
            assert block.end <= size or covers(result["drop_windows"], "truncation", block), size


def test_a_flipped_bit_at_any_byte_costs_only_its_chunk(small_trace):
    data, chunks, blocks = small_trace
    dice = random.Random(1)
    results = analyze_each(
        data[:at] + bytes([data[at] ^ 1 << dice.randrange(8)]) + data[at + 1 :]
        for at in places(data)
    )
    for at, (status, result, message) in zip(places(data), results):
        if at < len(tracefile.MAGIC):
            assert status == 1 and message, at
            continue
        assert status == 3, (at, message)
        lost = [block for block in blocks if block.offset <= at < block.end]
        kept = sum(samples_in(block) for block in blocks if block not in lost)
        assert result["totals"]["samples"] == kept, at
        assert {"damage", "truncation"} & {w["cause"] for w in result["drop_windows"]}, at
        assert all(covers(result["drop_windows"], "damage", block) for block in lost), at


def three_blocks():
    trace = Trace()
    for second, count in enumerate((1, 10, 100)):
        trace.reads((second + 0.5, record(0x40, sbid=count)))
        trace.mark(second + 1)
    data = Path(trace.save("t.eustall", end=3)).read_bytes()
    return data, [chunk for chunk in tracefile.chunks(data) if chunk.type == BLOCK][1]


@pytest.mark.parametrize("harm", ["removed", "shortened", "zeroed", "repeated", "padded"])
def test_missing_or_extra_bytes_never_change_other_blocks(harm):
    data, block = three_blocks()
    whole = data[block.offset : block.end]
    replacement, samples = {
        "removed": (b"", 101),
        "shortened": (whole[:-20], 101),
        "zeroed": (bytes(len(whole)), 101),
        "repeated": (whole * 2, 111),
        "padded": (whole + bytes(200000), 111),
    }[harm]
    Path("t.eustall").write_bytes(data[: block.offset] + replacement + data[block.end :])
    result = report("t.eustall", status=3)
    assert result["totals"]["samples"] == samples
    [window] = result["drop_windows"]
    assert window["cause"] == "damage" and 1 <= window["start_s"] <= 1.5 <= window["end_s"] <= 2
    assert "damaged" in eustall("dump", "t.eustall", status=3).stderr


@pytest.mark.skipif(not Path("/proc/self/io").exists(), reason="the kernel counts no reads")
def test_chunks_that_overlap_are_not_read_over_and_over():
    """Each header claims most of the file as its payload."""
    trace = Trace()
    for sequence in range(1, 4001):
        fields = tracefile.MAGIC, 1, BLOCK, 0, sequence, 77, 0, 0, 1 << 20, 100, 0
        header = tracefile.HEADER.pack(*fields)
        trace.data += header + struct.pack("<I", tracefile.checksum(header)) + b"-"
    trace.data += bytes(1 << 20)
    trace.save("t.eustall")

    def bytes_read():
        # This includes the children that have ended.
        return int(Path("/proc/self/io").read_text().split()[1])

    before = bytes_read()
    assert report("t.eustall", status=3)["totals"]["samples"] == 0
    assert bytes_read() - before < 20 * len(trace.data)


def test_a_time_range_does_not_read_the_blocks_outside_it():
    data, block = three_blocks()
    Path("t.eustall").write_bytes(data[: block.end - 8] + bytes(8) + data[block.end :])
    assert report("t.eustall", "--time", "2,")["totals"]["samples"] == 100
    assert report("t.eustall", status=3)["totals"]["samples"] == 101


def test_two_traces_in_one_file_are_refused():
    data, _ = three_blocks()
    Path("both").write_bytes(data + Path(Trace().save("other", end=1)).read_bytes())
    assert "several traces" in eustall("analyze", "both", status=1).stderr


def test_unknown_chunks_and_events_are_skipped():
    trace = Trace()
    trace.chunk(99, b"from a later release")
    trace.event(999, 0.1)
    trace.reads((0.5, record(0x40, sbid=7)))
    result = report(trace.save("t.eustall", end=1))
    assert result["totals"]["samples"] == 7 and result["drop_windows"] == []


def test_a_newer_format_is_refused_by_name():
    trace = Trace()
    trace.data.clear()
    trace.version = 4
    trace.chunk(RUN, b"anything")
    message = eustall("analyze", trace.save("t.eustall"), status=1).stderr
    assert "version 4" in message and "upgrade" in message


@pytest.mark.parametrize("command", ["analyze", "dump", "info"])
def test_a_file_that_is_no_trace_is_named_as_such(command):
    Path("noise").write_bytes(random.Random(1).randbytes(5000))
    Path("nothing").touch()
    assert "not an eustall trace" in eustall(command, "noise", status=1).stderr
    assert "empty" in eustall(command, "nothing", status=1).stderr
    assert "No such file" in eustall(command, "absent", status=1).stderr
    assert "directory" in eustall(command, ".", status=1).stderr
