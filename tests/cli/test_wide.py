"""Runs of many kernels, tiles and seconds, of which a report looks at only a part in detail."""

import json
import re

import pytest

from harness import eustall, report, needs_disassembler
from tracefile import Trace, record
from wide import address, load_kernels, sbid, wide_trace


def samples_of(kernel, instructions):
    return sum(sbid(kernel, instruction) + 1 for instruction in range(instructions))


def test_thousands_of_kernels_on_twelve_tiles_need_no_options():
    kernels, tiles = 1800, 12
    trace = wide_trace("t.eustall", kernels, 7, tiles, seconds=1000, at_once=True)
    total = tiles * sum(samples_of(kernel, 7) for kernel in range(kernels))
    assert f"Samples  {total:,} in" in eustall("analyze", trace).stdout
    assert f"kernel_0  {tiles * samples_of(0, 7):,} samples" in eustall("annotate", trace).stdout
    assert "within the noise" in eustall("diff", trace, trace).stdout


def test_a_timeline_that_is_too_large_gives_up_kernels_but_no_samples():
    trace = Trace(streams=12, layout="pvc")
    load_kernels(trace, 1000)
    hits = [record(address(k, 4), "pvc", sbid=sbid(k, 4)) for k in range(1000)]
    for stream in range(12):
        trace.reads(*[(5 + 10 * n, b"".join(hits)) for n in range(100)], stream=stream)
    result = eustall("analyze", trace.save("t.eustall", end=1000), "--format=trace-event")
    events = json.loads(result.stdout)["traceEvents"]
    counted = sum(event["args"]["samples"] for event in events if event["name"] == "sbid")
    assert counted == 1200 * sum(sbid(k, 4) for k in range(1000))
    assert '"kernelsShareRows":true' in eustall("analyze", "t.eustall", "--format=html").stdout


def test_hundreds_of_thousands_of_addresses_on_twelve_tiles_need_no_options():
    trace = Trace(streams=12)
    hits = b"".join(record(16 * n, sbid=1 + (n == 77)) for n in range(360_000))
    for stream in range(12):
        trace.reads((1, hits), stream=stream)
    text = eustall("analyze", trace.save("t.eustall", end=2)).stdout
    assert re.search(r"top \d+ of 360,000:\n.*\n.* 24  sbid 100% +0x4d0\n", text)


@pytest.mark.parametrize(
    "options",
    [
        pytest.param([], marks=needs_disassembler),
        pytest.param(["--top", "30"], marks=needs_disassembler),
        ["--by", "kernel"],
    ],
)
def test_the_detail_that_other_outputs_need_does_not_change_the_text(options):
    trace = wide_trace("t.eustall", 400, 100)
    alone = eustall("analyze", trace, *options).stdout
    beside = eustall("analyze", trace, *options, "--db", "t.db").stdout
    assert ("in the 200 busiest kernels" in alone) == ("--by" not in options)
    assert alone == beside
    assert eustall("analyze", "t.db", *options).stdout == alone


@needs_disassembler
def test_the_busiest_address_is_found_in_a_kernel_that_is_not_among_the_busiest():
    trace = Trace(layout="pvc")
    load_kernels(trace, 300, instructions=100)
    hits = [record(address(k, n), "pvc", sbid=10) for k in range(299) for n in range(100)]
    trace.reads((1, b"".join(hits) + record(address(299, 4), "pvc", sbid=99)))
    text = eustall("analyze", trace.save("t.eustall", end=2)).stdout
    assert re.search(r"By address.*\n.*\n.* 99 .* kernel_299 +\+0x40 +generated.cl:5 +add", text)


@needs_disassembler
def test_json_has_every_kernel_and_place():
    trace = wide_trace("t.eustall", 300, 100)
    result = report(trace)
    expected = {f"kernel_{k}": samples_of(k, 100) for k in range(300)}
    assert {k["name"]: k["samples"] for k in result["kernels"]} == expected
    assert len(result["ips"]) == 30_000 and all(ip["instruction"] for ip in result["ips"])
    diff = json.loads(eustall("diff", trace, trace, "--format=json").stdout)
    assert sum(bool(p["instruction"]) for k in diff["kernels"] for p in k["places"]) == 30_000
