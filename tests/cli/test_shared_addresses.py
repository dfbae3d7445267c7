"""Every process gets the same addresses. Ordinary jobs must keep their names all the same."""

import itertools
import json
import random
import shlex
import struct
from pathlib import Path

import pytest

import gpu_code
from harness import report
from programs import (
    PVC_ELF,
    Code,
    finish,
    program,
    record,
    run_step,
    start_recording,
    wait_for_file,
)
from recording import wait_until
from tracefile import BLOCK, Trace
from tracefile import record as make_record

ADDRESS = 0x8000_FF00_0000
COMPACT = bytes.fromhex("6100002000000000")


def variant(number):
    """A kernel like an autotuner's: as large as the others, but with instructions in other places.

    Gives its step to load it, and its step to run it. Its samples are all of one reason.
    """
    code, starts = b"", []
    for i in range(60):
        starts.append(len(code))
        code += COMPACT if (i * i + number * i) % 7 < 2 else gpu_code.NOP
    Path(f"{number}.elf").write_bytes(gpu_code.with_code(code, f"k{number}", ADDRESS))
    return f"load:{number}.elf", starts[10:40]


REASONS = ["sbid", "send", "sync", "control", "active", "pipestall"]


def steps(number, ms, **work):
    load, offsets = variant(number)
    addresses = [{"address": hex(ADDRESS + o), "reasons": {REASONS[number]: 1}} for o in offsets]
    return [load, "run:" + json.dumps({"ms": ms, "addresses": addresses, **work})]


def outcome():
    """The share of samples without a name, and of those with a wrong one."""
    result = report("t.eustall")
    total = result["totals"]["samples"]
    right = sum(k["reasons"][REASONS[int(k["name"][1:])]] for k in result["kernels"])
    named = result["attribution"]["named"]
    return 1 - named / total, (named - right) / total


def command(*words):
    return shlex.join([program("ze-linked"), *words])


@pytest.mark.parametrize("hierarchy,choice", [("FLAT", "device"), ("COMPOSITE", "subdevice")])
def test_one_rank_per_tile(hierarchy, choice):
    ranks = []
    for tile in range(2):
        load, run = steps(tile, 200, gts=[tile])
        both_loaded = [f"touch:{tile}.loaded", f"await:{1 - tile}.loaded"]
        ranks.append(command(f"{choice}:{tile}", load, *both_loaded, run))
    env = {"ZE_FLAT_DEVICE_HIERARCHY": hierarchy}
    record("sh", "-c", f"{ranks[0]} & {ranks[1]}; wait", gpus="max1550", env=env)
    assert outcome() == (0, 0)


def test_processes_that_share_a_tile_are_told_what_to_do():
    first = command("await:loaded", *steps(0, 300), "touch:ran", "await:done")
    second = command(variant(1)[0], "touch:loaded", "await:ran", "rest:50", "touch:done")
    record("sh", "-c", f"{second} & {first}; wait")
    unnamed, wrong = outcome()
    result = report("t.eustall")
    assert 0.1 < unnamed < 0.9 and wrong == 0
    ambiguous = result["attribution"]["ambiguous"]
    assert [(c["name"], c["samples"]) for c in result["candidates"]] == [
        ("k0", ambiguous),
        ("k1", ambiguous),
    ]
    [text] = [s["text"] for s in result["trust"] if s["topic"] == "ambiguous"]
    assert "k0 and k1" in text and "ZE_AFFINITY_MASK" in text


def run_in_turns(make_command):
    """Six variants, each of which is unloaded only once its samples are in the trace."""
    turns = []
    for number in range(6):
        load, offsets = variant(number)
        exact = [{"address": hex(ADDRESS + o), "reasons": {REASONS[number]: 10}} for o in offsets]
        turns.append(
            [
                load,
                "run:" + json.dumps({"exact": exact}),
                f"touch:{number}.ran",
                f"await:{number}.seen",
            ]
        )
    with start_recording(*make_command(turns)) as recorder:
        for number in range(6):
            wait_for_file(f"{number}.ran")
            wait_until(
                lambda: report("t.eustall", status=3)["totals"]["samples"] == 300 * (number + 1)
            )
            Path(f"{number}.seen").touch()
        finish(recorder)
    result = report("t.eustall")
    assert outcome()[1] == 0 and result["attribution"]["unknown"] == 0
    assert sorted(kernel["name"] for kernel in result["kernels"]) == [f"k{n}" for n in range(6)]
    return list(itertools.pairwise(Code().loads))


def test_an_autotuner():
    pairs = run_in_turns(
        lambda turns: [program("ze-linked"), *[s for turn in turns for s in [*turn, "unload"]]]
    )
    assert all(old["unloaded_ns"] < new["time_ns"] for old, new in pairs)


def test_short_programs_one_after_another():
    """A program's code ends at its exit, unless the recorder hears of that over 250 ms later."""
    script = "; ".join(command(variant(number)[0]) for number in range(6))
    record("sh", "-c", script, options=["-f"])
    for old, new in itertools.pairwise(Code().loads):
        assert old["unloaded_ns"] < new["time_ns"] or old["unloaded_ns"] > old["time_ns"] + 250e6
    Path("t.eustall").unlink()
    run_in_turns(lambda turns: ["sh", "-c", "; ".join(command(*turn) for turn in turns)])


def write_turns(turn_ms, delay_ms, stall_ms, seed, gap_ms=0):
    """The trace of variants that take turns, on a machine that stalls for up to so long at a time.

    Records reach the rings `delay_ms` after their work. A read gets those that the driver's worker
    has seen, which looks every 10 ms, and after a stall only once the recorder has read again.
    """
    chance, trace, due = random.Random(seed), Trace(layout="pvc"), []
    variants = [(variant(n)[1], trace.module(Path(f"{n}.elf").read_bytes())) for n in range(6)]
    for turn in range(12):
        offsets, module = variants[turn % 6]
        start = 10 + turn * (turn_ms + gap_ms)
        trace.load(module, [ADDRESS], start / 1e3, (start + turn_ms) / 1e3)
        for ms in range(start, start + turn_ms):
            places = chance.sample(offsets, 8)
            counts = {REASONS[turn % 6]: 1}
            due.append(
                (
                    ms + 0.5 + delay_ms,
                    b"".join(make_record(ADDRESS + o, "pvc", **counts) for o in places),
                )
            )
    now, looked, flushed, reads = 0, 0, 0, []
    while due:
        stalls = stall_ms and looked == now and chance.random() < 0.4
        since, stall = now, chance.randint(1, stall_ms) if stalls else 0
        now += 5 + stall
        # The worker may just have looked when the stall came, so that the next read is not empty.
        looked = since + 5 if stall and chance.random() < 0.5 else looked
        looked = looked if stall or now - looked < 10 else now
        seen = b"".join(records for arrival, records in due if arrival <= looked)
        due = [entry for entry in due if entry[0] > looked]
        if seen:
            reads.append((since, now, seen))
        if reads and (now - flushed >= 400 or not due):
            write_block(trace, reads)
            flushed, reads = now, []
    trace.save("t.eustall", end=now / 1e3 + 0.2)


def write_block(trace, reads):
    """Each read is the two times between which it came, in ms, and its records."""
    table, previous = b"", 0
    for since, time, records in reads:
        table += struct.pack(
            "<qqI4x", (since - previous) * 10**6, (time - since) * 10**6, len(records) // 64
        )
        previous = time
    values = b"".join(records for *_, records in reads)
    head = struct.pack("<6I", 0, len(reads), len(values) // 64, 0, 0, len(values))
    trace.chunk(BLOCK, head + table + values, reads[0][0] / 1e3, previous / 1e3)


@pytest.mark.parametrize("turn_ms, gap_ms, most_unnamed", [(100, 0, 0.2), (200, 5, 0.1)])
def test_turns_on_a_quiet_machine_keep_most_names(turn_ms, gap_ms, most_unnamed):
    write_turns(turn_ms, 0, 0, 0, gap_ms)
    unnamed, wrong = outcome()
    assert unnamed < most_unnamed and wrong == 0


@pytest.mark.parametrize("stall_ms", [0, 30, 80])
@pytest.mark.parametrize("delay_ms", [10, 30, 80])
def test_late_records_give_no_wrong_names(delay_ms, stall_ms):
    for seed in range(16 if stall_ms else 1):
        write_turns(100, delay_ms, stall_ms, seed)
        unnamed, wrong = outcome()
        assert wrong == 0 and 0 < unnamed < (0.8 if stall_ms else 0.7), seed
    [text] = [s["text"] for s in report("t.eustall")["trust"] if s["topic"] == "ambiguous"]
    assert "took turns" in text


def test_a_daemon_that_forks_after_loading():
    daemon = command(
        f"load:{PVC_ELF}", "detach", "rest:300", run_step("gemm_naive+0x290"), "touch:ran"
    )
    record("sh", "-c", f"{daemon}; {command('await:ran')}")
    assert [(ip["kernel"], ip["samples"]) for ip in report("t.eustall")["ips"]] == [
        ("gemm_naive", 100)
    ]
