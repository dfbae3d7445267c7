"""`eustall info` on simulated machines and on traces."""

import itertools
import json
import struct
from pathlib import Path

import jsonschema
import pytest

import tracefile
from blockers import each_blocker, gpu
from faults import Fault
from harness import SOURCE, eustall
from simulator import Simulator
from tracefile import Trace, record

SCHEMA = jsonschema.Draft202012Validator(
    json.loads((SOURCE / "schema/info.schema.json").read_text())
)


def info(*arguments, **options):
    result = json.loads(eustall("info", "--format", "json", *arguments, **options).stdout)
    SCHEMA.validate(result)
    return result


def devices(gpus, **scenario):
    sim = Simulator(gpus, **scenario)
    found = info(env=sim.env)["devices"]
    assert sim.truth().forbidden == []
    assert sim.truth().events("open") == []
    return found


def topology(one_gpu):
    return devices(one_gpu)[0]["gts"][0]["topology"]


def text(gpus, **scenario):
    return eustall("info", env=Simulator(gpus, **scenario).env).stdout


def eu_masks(tree):
    """{Xe-core index: mask} of the enabled ones."""
    return {
        part["slice"] * tree["max_subslices"] + core["subslice"]: int(core["eus_enabled_mask"], 16)
        for part in tree["slices"]
        for core in part["subslices"]
        if core["enabled"]
    }


def test_a_b580_is_described():
    [device] = devices("b580")
    [gt] = device.pop("gts")  # Its media GT is left out.
    assert device == {
        "index": 0,
        "name": "Arc B580",
        "pci_id": "0xe20b",
        "pci_address": "0000:03:00.0",
        "node": "/dev/dri/renderD128",
        "driver": "xe",
        "graphics_version": "20.01",
        "can_sample": True,
        "why_not": None,
        "rates_cycles": [251 * n for n in range(1, 8)],
    }
    assert (gt["gt"], gt["why_not"], gt["topology"]["xe_cores"]) == (0, None, 20)


@pytest.mark.parametrize(
    "one_gpu,threads",
    [
        ("haswell-gt1", [70]),
        ("haswell-gt2", [140]),
        ("haswell-gt3", [280]),
        ("b580", [1280]),
        ("max1550", [4096, 4096]),
        (gpu("b580", threads_per_eu=5), [160 * 5]),
        (gpu("ptl", threads_per_eu=0), [96 * 10]),
        (gpu("haswell-gt1", device_id="0x5a84"), [10 * 6]),
        (gpu("b580", device_id="0xfff0", threads_per_eu=0), [None]),
    ],
)
def test_thread_capacity_comes_from_the_hardware_table_or_else_the_platform(one_gpu, threads):
    assert [gt["topology"]["threads"] for gt in devices(one_gpu)[0]["gts"]] == threads


@pytest.mark.parametrize(
    "one_gpu,layout",
    [
        ("pvc", "pvc"),
        ("max1100", "pvc"),
        ("lnl", "xe2"),
        ("ptl", "xe2"),
        ("cri", "xe3p"),
        (gpu("cri", device_id="0xfff0"), "xe3p"),
        (gpu("b580", ip_version="35.10", layout="xe3p"), "xe3p"),
        ("dg2-xe", None),
    ],
)
def test_the_layout_follows_the_main_gt(one_gpu, layout):
    [device] = devices(one_gpu)
    assert device["can_sample"] == bool(layout)
    assert [gt["layout"] for gt in device["gts"]] == [layout]


def test_rates_rings_and_clock_are_the_drivers():
    [device] = devices(gpu("b580", rates=[502, 1004], ring_bytes=131072, reference_clock=25000000))
    assert device["rates_cycles"] == [502, 1004]
    assert device["gts"][0]["ring_bytes"] == 131072
    assert device["gts"][0]["reference_clock_hz"] == 25000000


HOLES = gpu("3x4x8", fused_off=[1, 4, 5, 6, 7, 11], eu_masks={"2": "0x7f", "8": "0xdb"})


def test_a_part_with_holes_keeps_its_masks():
    tree = topology(HOLES)
    assert (tree["max_slices"], tree["max_subslices"], tree["max_eus"]) == (3, 4, 8)
    assert tree["slices_enabled_mask"] == "0x5"
    assert [part["enabled"] for part in tree["slices"]] == [True, False, True]
    assert [part["subslices_enabled_mask"] for part in tree["slices"]] == ["0xd", "0x0", "0x7"]
    assert eu_masks(tree) == {0: 0xFF, 2: 0x7F, 3: 0xFF, 8: 0xDB, 9: 0xFF, 10: 0xFF}
    assert (tree["xe_cores"], tree["eus"], tree["threads"]) == (6, 45, 45 * 7)


def test_the_tree_is_drawn():
    assert text(HOLES).endswith(
        """
  GT 0: 6 Xe-cores, 45 EUs x 7 threads = room for 315 threads
    slices_enabled_mask 0x5 (at most 3 slices x 4 subslices x 8 EUs)
    |- slice0/subslices_enabled_mask 0xd
    |  |- subslice0/eus_enabled_mask 0xff (8 EUs)
    |  |- subslice1: fused off
    |  |- subslice2/eus_enabled_mask 0x7f (7 EUs)
    |  `- subslice3/eus_enabled_mask 0xff (8 EUs)
    |- slice1: fused off
    `- slice2/subslices_enabled_mask 0x7
       |- subslice0/eus_enabled_mask 0xdb (6 EUs)
       |- subslice1/eus_enabled_mask 0xff (8 EUs)
       |- subslice2/eus_enabled_mask 0xff (8 EUs)
       `- subslice3: fused off
"""
    )


def test_equal_neighbours_in_a_wide_slice_share_a_line():
    assert text(gpu("max1100", fused_off=[10, 11])).endswith(
        """
       |- subslice0..9/eus_enabled_mask 0xff (8 EUs each)
       |- subslice10..11: fused off
       `- subslice12..63/eus_enabled_mask 0xff (8 EUs each)
"""
    )


@pytest.mark.parametrize("threads_per_eu,shape", [(8, (5, 4)), (0, (1, 19))])
def test_xe_cores_keep_their_numbers_with_or_without_a_hardware_table(threads_per_eu, shape):
    missing = [2, 8, 9, 10, 11, 19]
    tree = topology(gpu("b580", fused_off=missing, eu_mask="0xbf", threads_per_eu=threads_per_eu))
    assert (tree["max_slices"], tree["max_subslices"]) == shape
    assert eu_masks(tree) == {core: 0xBF for core in range(20) if core not in missing}


@pytest.mark.parametrize("preset", ["max1550", "pvc"])
def test_each_tile_has_its_own_topology(preset):
    tiles = [
        {"gt": 0, "tile": 0, "fused_off": [5], "compute_engines": 3},
        {"gt": 1, "tile": 1, "fused_off": [0, 63], "compute_engines": 1},
    ]
    gts = devices(gpu(preset, gts=tiles))[0]["gts"]
    assert [(gt["gt"], gt["tile"]) for gt in gts] == [(0, 0), (1, 1)]
    for gt, tile in zip(gts, tiles):
        assert set(range(64)) - set(eu_masks(gt["topology"])) == set(tile["fused_off"])


def test_gts_go_by_the_drivers_ids():
    gts = devices(gpu("b580", tiles=2))[0]["gts"]
    assert [(gt["gt"], gt["tile"]) for gt in gts] == [(0, 0), (2, 1)]


def test_a_gpu_before_haswell_has_no_topology():
    assert topology("ivybridge") is None
    assert "topology unknown" in text("ivybridge")


def test_only_intel_gpus_are_listed_in_order_of_address():
    found = devices(
        [
            gpu("b580", pci_address="0000:9a:00.0"),
            "amd",
            gpu("haswell", pci_address="0000:00:02.0"),
            "nvidia",
            gpu("max1100", pci_address="0001:01:00.0"),
        ]
    )
    assert [(device["index"], device["node"], device["can_sample"]) for device in found] == [
        (0, "/dev/dri/renderD130", False),
        (1, "/dev/dri/renderD128", True),
        (2, "/dev/dri/renderD132", True),
    ]


@pytest.mark.parametrize("gpus", [[], ["amd", "nvidia"]])
def test_no_intel_gpu_is_said_and_is_no_failure(gpus):
    assert devices(gpus) == []
    assert "no Intel GPU" in eustall("info", env=Simulator(gpus).env).stderr


@each_blocker
def test_what_blocks_sampling_is_named_with_its_remedy(gpus, scenario, name, words):
    [device] = devices(gpus, **scenario)
    assert name in device["name"] and not device["can_sample"]
    assert [word for word in words if word not in device["why_not"]] == []
    assert f"Cannot sample: {device['why_not']}\n" in text(gpus, **scenario)


@pytest.mark.parametrize("scenario", [{"kernel": "6.14"}, {"paranoid": True}])
def test_a_blocked_gpu_still_shows_its_topology(scenario):
    assert devices("b580", **scenario)[0]["gts"][0]["topology"]["threads"] == 1280


@pytest.mark.parametrize("right", ["cap_perfmon", "cap_sys_admin"])
def test_a_capability_overrides_the_paranoid_setting(right):
    found = devices(["b580", "max1100"], paranoid=True, **{right: True})
    assert [device["can_sample"] for device in found] == [True, True]


def test_one_held_tile_leaves_the_other():
    clients = [{"name": "vtune", "holds_gts": [0]}]
    [device] = devices("max1550", clients=clients)
    assert device["can_sample"]
    assert "vtune" in device["gts"][0]["why_not"] and device["gts"][1]["why_not"] is None
    assert "GT 0 cannot sample now: another profiler" in text("max1550", clients=clients)


def test_a_holders_name_cannot_steer_the_terminal():
    shown = text("b580", clients=[{"name": "a\x1b[2Jb", "holds_gts": [0]}])
    assert "[2Jb (pid" in shown and "\x1b" not in shown


def test_no_failed_allocation_gives_a_wrong_answer():
    # Small ones, as each mask that is printed takes allocations.
    gpus = [gpu(name, xe_cores=1, slices=1, subslices_per_slice=1) for name in ("lnl", "max1550")]
    sim = Simulator([*gpus, gpu("b580", node_errno="EACCES")])
    right = eustall("info", "--format=json", env=sim.env).stdout
    for n in itertools.count(1):
        fault = Fault.allocation(n)
        result = eustall("info", "--format=json", env=fault.env(sim.env), status=None)
        if result.returncode == 0:
            assert result.stdout == right, n
        else:
            assert result.returncode == 1 and "memory" in result.stderr, (n, result.stderr)
        if not fault.fired:
            break


def two_streams():
    trace = Trace(streams=2, host="n17", piece=3, start=1)
    trace.load(trace.module(b"some code"), [0x1000], time=1)
    trace.reads((1.1, record(0x40, sbid=1) * 5), (1.2, record(0x40, sbid=1) * 2), stream=0)
    trace.reads((1.3, record(0x80, sync=1) * 30), stream=1)
    trace.event("failure", 2, stream=1, text="the GPU is wedged")
    trace.mark(2)
    return trace


def stream_records(result):
    return [gt["records"] for device in result["devices"] for gt in device["gts"]]


def test_a_trace_is_described():
    path = two_streams().save("t.eustall", end=3.5)
    result = info(path)
    assert result["trace"] == {
        "path": path,
        "size_bytes": Path(path).stat().st_size,
        "complete": True,
        "cut_short": False,
        "damaged_parts": 0,
        "imported": False,
        "host": "n17",
        "kernel_release": "6.17",
        "command": ["./app"],
        "note": "simulated",
        "started": "2100-01-01T00:00:00Z",
        "piece": 3,
        "start_s": 1,
        "duration_s": 2.5,
        "streams": 2,
        "records": 37,
        "modules": 1,
        "loads": 1,
        "sources": 0,
    }
    gts = [device["gts"][0] for device in result["devices"]]
    assert [(gt["stream"], gt["records"], gt["why_not"]) for gt in gts] == [
        (0, 7, None),
        (1, 30, "the GPU is wedged"),
    ]
    assert [(gt["topology"]["threads"], gt["final_topology"]) for gt in gts] == [(128, None)] * 2

    shown = eustall("info", path).stdout
    for expected in ("complete", "n17", "./app", "2.50 s", "37 in 2 streams", "1 module", "wedged"):
        assert expected in shown
    assert "changed" not in shown


def test_a_trace_can_come_down_a_pipe():
    data = Path(two_streams().save("t.eustall", end=3)).read_bytes()
    assert stream_records(info("-", input=data, text=False)) == [7, 30]


def test_a_trace_cut_short_gives_status_3():
    path = two_streams().save("t.eustall")
    result = info(path, status=3)
    assert (result["trace"]["complete"], result["trace"]["cut_short"]) == (False, True)
    assert stream_records(result) == [7, 30]
    assert "cut short" in eustall("info", path, status=3).stdout


@pytest.mark.parametrize(
    "kind,records,modules", [(tracefile.BLOCK, [0, 30], 1), (tracefile.MODULE, [7, 30], 0)]
)
def test_damage_gives_status_3_and_is_not_counted(kind, records, modules):
    path = Path(two_streams().save("t.eustall", end=3))
    data = bytearray(path.read_bytes())
    data[next(chunk for chunk in tracefile.chunks(data) if chunk.type == kind).end - 6] ^= 1
    path.write_bytes(data)
    result = info(path, status=3)
    assert (result["trace"]["damaged_parts"], result["trace"]["cut_short"]) == (1, False)
    assert (stream_records(result), result["trace"]["modules"]) == (records, modules)
    assert "damaged in 1 place" in eustall("info", path, status=3).stdout


def test_a_topology_that_changed_is_shown_twice():
    trace = Trace()
    run = next(tracefile.chunks(trace.data)).content
    size = struct.pack("<H", 4)
    trace.chunk(tracefile.END, run.replace(size + b"\x01\x03\xff\xff", size + b"\x01\x02\0\x0f"), 1)
    path = trace.save("t.eustall")
    [gt] = info(path)["devices"][0]["gts"]
    assert eu_masks(gt["topology"]) == {0: 0xFF, 1: 0xFF}
    assert eu_masks(gt["final_topology"]) == {1: 0x0F}
    assert "changed during the run. At the end: 1 Xe-core, 4 EUs" in eustall("info", path).stdout


def test_what_imported_records_cannot_tell_is_null():
    Path("records").write_bytes(record(0x40, sbid=1) * 9)
    eustall("import", "records", "--layout", "xe2", "-o", "t.eustall")
    result = info("t.eustall")
    assert [result["trace"][key] for key in ("duration_s", "started", "host")] == [None] * 3
    assert result["devices"][0]["gts"][0]["topology"] is None
    assert stream_records(result) == [9]


def test_text_from_a_trace_stays_text():
    path = Trace(host="n\x1b[31m\n1").save("t.eustall", end=1)
    assert info(path)["trace"]["host"] == "n\x1b[31m\n1"
    assert "n\ufffd[31m\ufffd1\n" in eustall("info", path).stdout


def test_bad_input_and_output_are_errors():
    Path("notes").write_text("not a trace")
    assert "not an eustall trace" in eustall("info", "notes", status=1).stderr
    assert "absent" in eustall("info", "absent", status=1).stderr
    assert "text or json" in eustall("info", "--format", "csv", status=2).stderr
    assert "one trace" in eustall("info", "a", "b", status=2).stderr
    with open("/dev/full", "w") as full:
        assert "cannot write" in eustall("info", env=Simulator().env, stdout=full, status=1).stderr
