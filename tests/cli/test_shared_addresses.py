"""Every process gets the same addresses. Ordinary jobs must keep their names all the same."""

import json
import shlex
from pathlib import Path

import pytest

import gpu_code
from harness import SANITIZERS, report
from programs import PVC_ELF, program, record, run_step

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


# A starved recorder reads rarely, which widens the doubt but must not make a name wrong.
timely = pytest.mark.skipif(bool(SANITIZERS), reason="depends on reads that come in time")


def autotune(delay_ms):
    turns = [step for number in range(6) for step in [*steps(number, 100), "unload"]]
    gpu = {"preset": "pvc", "delay_ms": delay_ms}
    record(program("ze-linked"), *turns, *turns, "rest:150", gpus=[gpu])
    return outcome()


@timely
def test_an_autotuner():
    unnamed, wrong = autotune(0)
    assert unnamed < 0.2 and wrong == 0


@pytest.mark.parametrize("delay_ms", [10, 30, 80])
def test_late_records_give_no_wrong_names(delay_ms):
    unnamed, wrong = autotune(delay_ms)
    assert wrong == 0 and 0 < unnamed < 0.7
    [text] = [s["text"] for s in report("t.eustall")["trust"] if s["topic"] == "ambiguous"]
    assert "took turns" in text


@timely
def test_short_programs_one_after_another():
    record("sh", "-c", "; ".join(command(*steps(number, 200)) for number in range(6)))
    unnamed, wrong = outcome()
    assert unnamed < 0.1 and wrong == 0


def test_a_daemon_that_forks_after_loading():
    daemon = command(
        f"load:{PVC_ELF}", "detach", "rest:300", run_step("gemm_naive+0x290"), "touch:ran"
    )
    record("sh", "-c", f"{daemon}; {command('await:ran')}")
    assert [(ip["kernel"], ip["samples"]) for ip in report("t.eustall")["ips"]] == [
        ("gemm_naive", 100)
    ]
