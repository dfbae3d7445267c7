"""What each driver reveals about a GPU, as it reaches a recording."""

import json

import pytest

from blockers import gpu
from harness import eustall
from recording import TRACE, query, record
from simulator import FIRST_CLIENT_PID, Simulator

BRIEF = [{"ms": 20}]


@pytest.mark.parametrize(
    "name",
    ["1", "0000:0a:00.0", "0000:0A:00.0", "0a:00.0", "/dev/dri/renderD129", "/dev/dri/card1"],
)
def test_a_gpu_goes_by_index_address_or_node(name):
    sim = Simulator(["b580", gpu("lnl", pci_address="0000:0a:00.0")])
    record(sim, "-d", name, command=["true"])
    assert list(sim.truth().streams) == [(1, 0)]


@pytest.mark.parametrize("name", ["1", "-1", "0x0", "9" * 30, "/dev/null", "/dev/dri/renderD129"])
def test_anything_else_is_no_gpu(name):
    result = record(Simulator(["b580", "amd"]), "-d", name, command=["true"], status=125)
    assert f"'{name}' is no Intel GPU" in result.stderr


@pytest.mark.parametrize("preset", ["b580", "max1100"])
def test_a_stream_wakes_at_its_first_record_and_has_the_largest_rings(preset):
    sim = Simulator(preset)
    record(sim, "--rate", 1757, command=["true"])
    [opened] = sim.truth().events("open")
    keys = ("rate_cycles", "wait_records", "ring_bytes", "period_ns")
    assert [opened[key] for key in keys] == [1757, 1, 524288, 5_000_000]


@pytest.mark.parametrize(
    "one_gpu,scenario,counts",
    [
        ("b580", {}, (None, None, 0)),
        (gpu("b580", devcoredump=True), {}, (None, None, None)),
        (gpu("max1100", engine_resets=3, full_resets=2), {}, (0, None, None)),
        (gpu("max1100", engine_resets=3, full_resets=2), {"cap_sys_admin": True}, (0, 0, None)),
    ],
)
def test_what_a_driver_hides_is_unknown_and_old_incidents_do_not_count(one_gpu, scenario, counts):
    record(Simulator(one_gpu, BRIEF, **scenario))
    assert query("SELECT engine_resets, full_resets, hangs FROM streams") == [counts]


def test_a_wedged_i915_ends_its_stream():
    record(Simulator("max1100", [*BRIEF, {"event": "wedge"}]), command=[], status=None)
    assert query("SELECT failure FROM streams") == [("the GPU is wedged",)]


@pytest.mark.parametrize("preset", ["pvc", "max1550"])
def test_each_tile_has_its_own_clock(preset):
    slow = {"event": "frequency", "gts": [1], "mhz": 900, "throttle": ["vr_tdc"]}
    record(Simulator(gpu(preset, tiles=2, max_mhz=1500), [slow, *BRIEF]))
    rows = query("SELECT stream, value, text FROM events WHERE kind='frequency' ORDER BY start_ns")
    last = {stream: (mhz, reasons or "") for stream, mhz, reasons in rows}
    assert [last[stream] for stream in sorted(last)] == [(1500, ""), (900, "vr_tdc")]


@pytest.mark.parametrize("preset", ["b580", "max1100"])
def test_only_those_who_compute_on_the_recorded_gpu_are_other_users(preset):
    clients = [
        {"name": "solver", "busy": 0.5},
        {"name": "player", "busy": 0, "video": 0.5},
        {"name": "elsewhere", "busy": 0.5, "gpu": 1},
    ]
    record(Simulator([preset, preset], [{"ms": 300}], clients=clients), "-d", 0)
    others = query("SELECT DISTINCT value, text FROM events WHERE kind = 'other_client'")
    assert others == [(FIRST_CLIENT_PID, "solver")]


def test_a_trace_shows_the_gpus_as_the_machine_did():
    sim = Simulator(["b570", gpu("max1550", fused_off=[9])], BRIEF)
    record(sim)
    live = json.loads(eustall("info", "--format=json", env=sim.env).stdout)["devices"]
    traced = json.loads(eustall("info", "--format=json", TRACE).stdout)["devices"]
    assert [len(device["gts"]) for device in traced] == [1, 2]
    for number, (device, copy) in enumerate(zip(live, traced)):
        assert (copy["name"], copy["pci_address"]) == (device["name"], device["pci_address"])
        for gt, stream in zip(device["gts"], copy["gts"]):
            assert gt.items() <= stream.items() and stream["final_topology"] is None
            assert stream["records"] == sim.truth(number, gt["gt"]).delivered.records > 0


def test_a_gpu_that_was_skipped_is_named_by_record_and_by_the_report():
    messages = record(Simulator(["lnl", "dg2"]), command=["true"]).stderr
    assert "(DG2) at 0000:04:00.0 was skipped" in messages.splitlines()[-1]
    assert messages.count("no samples") == 1
    assert "(DG2) at 0000:04:00.0 was skipped" in " ".join(eustall("analyze", TRACE).stdout.split())


@pytest.mark.parametrize(
    "preset, fused_off, is_off",
    [
        ("b580", [4, 5, 6, 7], True),
        ("b580", [0, 1, 2, 3], True),
        ("b580", [16, 17, 18, 19], False),
        ("b580", [3, 4, 5, 6], False),
        ("cri", [4, 5, 6, 7], False),
    ],
)
def test_a_chip_on_which_the_driver_turns_sampling_off_is_warned_of(preset, fused_off, is_off):
    sim = Simulator({"preset": preset, "fused_off": fused_off})
    texts = [
        eustall("info", env=sim.env).stdout,
        record(sim, command=["true"]).stderr,
        " ".join(eustall("analyze", TRACE).stdout.split()),
    ]
    assert ["turns sampling off" in text for text in texts] == [is_off] * 3
