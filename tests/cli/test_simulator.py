"""The simulated driver is as awkward as the real ones, and its truth is true."""

import ctypes
import glob
import json
import os
import pickle
import signal
import struct
import subprocess
import sys
import threading
import time
from errno import EACCES, EAGAIN, EBUSY, ECANCELED, EINVAL, EIO, ENODEV, ENOENT, ENOMEM
from errno import EPERM, ETIME
from pathlib import Path

import pytest
from harness import DATA, REASONS
from raw_client import DISABLE, ENABLE, drain, i915_open, i915_query, ioctl, is_readable, node
from raw_client import GEM_CLOSE, SYNCOBJ_CREATE, SYNCOBJ_TIMELINE_SIGNAL, SYNCOBJ_TIMELINE_WAIT
from raw_client import buffer, read, xe_buffer, xe_map, xe_open, xe_query, xe_stream
from simulator import FIRST_CLIENT_PID, Simulator

RING_RECORDS = 8192
CHILD = """
import pickle, sys, test_simulator
name, arguments = pickle.load(sys.stdin.buffer)
test_simulator.BODIES[name](*arguments)
"""
BODIES = {}


def inside(body):
    """Make calls of `body` run in a process that sees the Simulator given first."""
    BODIES[body.__name__] = body

    def call(sim, *arguments, status=0):
        extra = {"EUSTALL_SIM_EVERYWHERE": "1", "PYTHONPATH": str(Path(__file__).parent)}
        result = subprocess.run(
            [sys.executable, "-c", CHILD],
            input=pickle.dumps((body.__name__, (sim, *arguments))),
            env={**sim.environ, **extra},
            stderr=subprocess.PIPE,
            timeout=120,
        )
        assert result.returncode == status, result.stderr.decode()
        return result.stderr.decode()

    return call


def on(*machine, **scenario):
    """A test that runs inside such a machine."""

    def decorate(body):
        call = inside(body)

        def test():
            call(Simulator(*machine, **scenario))

        return test

    return decorate


def run(sim, *steps):
    """Run the steps, and let the driver's worker see their records."""
    sim.submit(*steps)
    time.sleep(0.011)


def fill(records, core):
    return {"records": records, "xe_cores": [core], "load": 1, "speed": 1000}


@on([{"preset": "b580", "count": 2}, "amd"])
def test_libdrm_finds_every_gpu(sim):
    drm = ctypes.CDLL("libdrm.so.2")
    assert drm.drmGetDevices2(0, (ctypes.c_void_p * 8)(), 8) == 3
    drm.drmGetDeviceNameFromFd2.restype = ctypes.c_char_p
    assert drm.drmGetDeviceNameFromFd2(node(1)) == b"/dev/dri/renderD129"
    drm.drmGetVersion.restype = ctypes.POINTER(ctypes.c_char_p)
    assert drm.drmGetVersion(node(2))[2] == b"amdgpu"


def test_programs_without_libdrm_see_the_real_machine():
    def listing(environ):
        return subprocess.run(["ls", "/dev/dri"], env=environ, capture_output=True).stdout

    assert listing(Simulator().environ) == listing(os.environ)


@on("b570")
def test_queries_need_the_exact_size(sim):
    fd = node()
    assert len(xe_query(fd, 10)) == 136
    assert xe_query(fd, 10, extra_bytes=8) == -EINVAL
    assert len(xe_query(fd, 3)) == 8 + 2 * 96
    assert struct.unpack_from("<HHII", xe_query(fd, 5), 24) == (0, 2, 16, 0xFDFF7)


@inside
def opening_gives(sim, properties, error):
    assert xe_open(node(), properties) == -error


@pytest.mark.parametrize(
    "scenario, properties, error",
    [
        ({"kernel": "6.14"}, [(1, 0)], EINVAL),
        ({"gpus": "dg2-xe", "paranoid": True}, [(1, 0)], ENODEV),
        ({"paranoid": True}, [(1, 0)], EACCES),
        ({}, [(1, 1)], EINVAL),
        ({}, [(1, 0), (2, 4)], EINVAL),
        ({}, [(1, 0), (3, 20 * RING_RECORDS + 1)], EINVAL),
        ({"clients": [{"holds_gts": [0]}]}, [(1, 0)], EBUSY),
        ({"gpus": {"preset": "b580", "open_errno": "ENOMEM"}}, [(1, 0)], ENOMEM),
    ],
)
def test_open_is_refused_with_the_kernels_errno(scenario, properties, error):
    opening_gives(Simulator(**scenario), properties, error)


@on("b580")
def test_dangerous_accesses_are_written_down(sim):
    assert xe_open(node(), [(0, 0)]) == -EINVAL
    assert not os.path.exists("/sys/kernel/debug/dri/0")
    assert sim.truth().forbidden == ["property id 0", "/sys/kernel/debug/dri/0"]


@on("b580")
def test_a_child_that_inherits_the_stream_keeps_the_gt_busy(sim):
    stream = xe_open(node())
    with subprocess.Popen("cat", stdin=subprocess.PIPE, close_fds=False) as child:
        os.close(stream)
        assert xe_open(node()) == -EBUSY
        assert os.readlink(f"/proc/{child.pid}/fd/{stream}") == "anon_inode:[xe_eu_stall]"
    assert xe_open(node()) >= 0


@inside
def encodes_like(sim, vectors, bits):
    stream = xe_stream()
    for vector in vectors:
        reasons = {name.replace("tdr", "ps_dep"): n for name, n in vector["counts"].items()}
        spin = {"address": vector["byte_address"], "reasons": reasons}
        run(sim, {"spin": spin, **fill(1, 0)})
        difference = int.from_bytes(drain(stream), "little") ^ int.from_bytes(
            bytes.fromhex(vector["raw"]), "little"
        )
        assert difference % 2**bits == 0, vector["name"]


@pytest.mark.parametrize(
    "gpu, layout, bits", [("pvc", "pvc", 101), ("b580", "xe2", 109), ("cri", "xe3p", 141)]
)
def test_records_match_the_kernels_structures(gpu, layout, bits):
    vectors = json.loads((DATA / "decode-vectors.json").read_text())["layouts"][layout]
    encodes_like(Simulator(gpu), [v for v in vectors if any(v["counts"].values())], bits)


@on("b580", keep_bytes=True)
def test_exact_totals_arrive_exactly(sim):
    Path("p.csv").write_text("address,sbid,active\n0x800000100c08,70000,5\n0x40,0,1\n")
    stream = xe_stream()
    run(sim, {"csv": Path("p.csv").resolve(), "speed": 20})
    data, truth, zero = drain(stream), sim.truth(), dict.fromkeys(REASONS, 0)
    assert truth.delivered.addresses == {
        0x100C08: {**zero, "sbid": 70000, "active": 5},
        0x40: {**zero, "active": 1},
    }
    assert data == truth.bytes and len(data) == 64 * truth.delivered.records


@inside
def records_scenario(sim):
    stream = xe_stream((2, 251))
    run(sim)
    drain(stream)


def test_a_seed_gives_the_same_counts_within_the_physical_rate():
    sims = [Simulator("lnl", {"ms": 30}, seed=seed) for seed in (1, 1, 2)]
    for sim in sims:
        records_scenario(sim)
    first, same, other = (sim.truth().delivered for sim in sims)
    assert first.addresses == same.addresses != other.addresses
    assert 0 < first.samples <= 0.030 * 19.2e6 / 251 * 8


@on("b580")
def test_reads_are_rounded_and_disable_loses_the_rest(sim):
    stream = xe_stream((3, 10))
    run(sim, fill(9, 0))
    assert not is_readable(stream, 0)
    run(sim, fill(1, 1))
    assert is_readable(stream)
    assert read(stream, 63) == -EINVAL
    assert len(read(stream, 200)) == 192
    assert not is_readable(stream, 0.02)
    ioctl(stream, DISABLE)
    assert read(stream) == -EINVAL
    ioctl(stream, ENABLE)
    assert read(stream) == -EAGAIN
    assert sim.truth().lost_at_disable.records == 7


@on("b580")
def test_overflow_gives_eio_once_and_again_for_leftover_drop_bits(sim):
    stream = xe_stream()
    run(sim, fill(RING_RECORDS + 5, 0), fill(RING_RECORDS + 7, 9))
    assert read(stream) == -EIO
    assert len(read(stream, 64 * RING_RECORDS)) == 64 * RING_RECORDS
    assert read(stream) == -EIO
    assert len(drain(stream)) == 64 * RING_RECORDS
    assert sim.truth().dropped.records == 12


@on({"preset": "b580", "dirty_page_period": 0})
def test_a_silent_reset_replays_the_ring_up_to_one_mebibyte(sim):
    stream = xe_stream()
    run(sim, fill(100, 2))
    original = drain(stream)
    run(sim, {"event": "full_reset"}, {"records": 50})
    unwritten = bytes(64 * (RING_RECORDS - 100))
    assert drain(stream) == unwritten + original + unwritten
    truth = sim.truth()
    assert (truth.replayed.records, truth.unsampled.records) == (2 * RING_RECORDS - 100, 50)
    assert truth.replayed.addresses == truth.delivered.addresses
    ioctl(stream, DISABLE)
    ioctl(stream, ENABLE)
    run(sim, {"records": 3})
    assert len(drain(stream)) == 3 * 64


@on("b580", kernel="7.2")
def test_a_reported_reset_lasts_until_the_stream_is_enabled_again(sim):
    stream = xe_stream()
    run(sim, {"records": 4}, {"event": "engine_reset"})
    for _ in range(2):
        assert is_readable(stream) and read(stream) == -ENODEV
    ioctl(stream, DISABLE)
    ioctl(stream, ENABLE)
    assert read(stream) == -EAGAIN
    assert sim.truth().lost_at_reset.records == 4


@on("b580")
def test_rings_are_not_cleared(sim):
    stream = xe_stream()
    run(sim, fill(100, 2))
    drain(stream)
    run(sim, {"event": "full_reset"}, {"idle_ms": 20})
    assert b"private words" in drain(stream)


@on("b580", kernel="7.2")
def test_a_late_worker_delays_both_records_and_the_report_of_a_reset(sim):
    stream = xe_stream()
    run(sim, {"event": "starve", "ms": 600_000}, {"records": 4}, {"event": "engine_reset"})
    assert read(stream) == -EAGAIN


@on("b580")
def test_pollin_survives_disable_and_enable(sim):
    stream = xe_stream()
    run(sim, {"records": 4})
    assert is_readable(stream)
    run(sim, {"event": "starve", "ms": 600_000})
    ioctl(stream, DISABLE)
    ioctl(stream, ENABLE)
    assert is_readable(stream) and read(stream) == -EAGAIN


@on("b580", events=[{"at_ms": 100, "event": "devcoredump"}])
def test_a_timed_event_comes_however_often_the_stream_is_enabled(sim):
    stream = xe_stream()
    while not sim.truth().events("devcoredump"):
        ioctl(stream, DISABLE)
        ioctl(stream, ENABLE)
        time.sleep(0.01)
    assert sim.truth().times("devcoredump")[0] >= 0.1


@on("pvc")
def test_a_flood_accounts_for_every_record(sim):
    stream = xe_stream()
    run(sim, {"flood_mb_per_s": 64, "ms": 56, "pool": 1000})
    assert len(drain(stream)) == 64 * sim.truth().generated.records > 0


@on("b580")
def test_hang_throttling_wedge_and_unplug_show(sim):
    fd, device = node(), Path("/sys/class/drm/card0/device")
    xe_stream()
    run(sim, {"event": "devcoredump"}, {"event": "frequency", "mhz": 800, "throttle": ["pl1"]})
    assert (device / "devcoredump/failing_device").resolve() == device.resolve()
    assert (device / "tile0/gt0/freq0/act_freq").read_text() == "800\n"
    assert (device / "tile0/gt0/freq0/throttle/reason_pl1").read_text() == "1\n"
    run(sim, {"event": "wedge"})
    assert xe_query(fd, 2) == -ECANCELED
    run(sim, {"event": "unplug"})
    assert xe_query(fd, 2) == -ENODEV and not device.exists()


@on("b580")
def test_a_driver_can_fail_or_deliver_without_end(sim):
    stream = xe_stream()
    run(sim, {"event": "read_error", "errno": "ENOMEM", "count": 2})
    assert [read(stream) for _ in range(3)] == [-ENOMEM, -ENOMEM, -EAGAIN]
    sim.submit({"endless": 2}, wait=False)
    assert is_readable(stream)
    assert {len(read(stream)) for _ in range(100)} == {2 * 20 * 64}


@on({"preset": "max1550", "gts": [{"compute_engines": 3}, {"xe_cores": [0, 9]}]})
def test_i915_numbers_engines_across_tiles(sim):
    fd = node()

    def distance(instance, tile):
        data = struct.pack("<4H16x", 4, instance, 1, tile)
        return struct.unpack_from("<i", i915_query(fd, 0x10005, data=data), 8)[0]

    assert [distance(instance, 1) == 0 for instance in range(7)] == [False] * 3 + [True] * 4
    topology = i915_query(fd, 0x10008, flags=4 | 3 << 8)
    assert len(topology) == 89
    assert struct.unpack_from("<8HBQ", topology) == (0, 1, 64, 8, 1, 8, 9, 1, 1, 0x201)
    assert i915_open(fd, [(1004, 4), (1005, 3)]) >= 0
    assert i915_open(fd, [(1004, 4), (1005, 6)]) == -EBUSY
    assert i915_open(fd, [(1002, 1004)]) == -EINVAL


@on(["haswell", {"preset": "dg2", "driver": "i915-oot"}])
def test_only_pvc_on_the_out_of_tree_i915_samples(sim):
    assert [i915_open(node(gpu)) for gpu in (0, 1)] == [-EINVAL, -EPERM]


@on("max1100")
def test_i915_flags_overflow_inside_records_and_keeps_data_while_disabled(sim):
    stream = i915_open(node())
    run(sim, fill(2049, 3), fill(1, 8))
    ioctl(stream, DISABLE)
    assert read(stream) == -EIO
    ioctl(stream, ENABLE)
    time.sleep(0.011)
    trailers = list(struct.iter_unpack("<48xHH12x", drain(stream)))
    assert trailers == [(3, 0x100)] * 2048 + [(8, 0)]
    run(sim, fill(2, 0))
    assert len(read(stream, 100)) == 100


@on({"preset": "max1100", "dirty_page_period": 0})
def test_i915_delivers_the_rest_of_a_ring_in_its_second_lap_after_an_engine_reset(sim):
    stream = i915_open(node(), [(1001, 131072)])
    for _ in range(3):
        run(sim, fill(1000, 0), fill(10, 1))
        assert len(drain(stream)) == 1010 * 64
    run(sim, {"event": "engine_reset"}, fill(5, 0), fill(5, 1))
    assert len(drain(stream)) == (4096 - 3000 + 10) * 64
    assert sim.truth().replayed.records == 4096 - 3000


@on("max1100", cap_sys_admin=True)
def test_i915_counts_resets_and_needs_a_new_stream_after_a_full_one(sim):
    stream, stats = i915_open(node()), buffer("24x")
    run(sim, {"event": "engine_reset"}, {"records": 2})
    assert len(drain(stream)) == 128
    assert Path("/sys/class/drm/card0/gt/gt0/error_counter/engine_reset").read_text() == "1\n"
    run(sim, {"event": "full_reset"})
    ioctl(stream, DISABLE)
    ioctl(stream, ENABLE)
    run(sim, {"records": 2})
    assert drain(stream) == b""
    assert ioctl(node(), 0xC0186472, stats) == 0 and stats.raw[8] == 1
    os.close(stream)
    stream = i915_open(node())
    run(sim, {"records": 2})
    assert len(drain(stream)) == 128


@on("b580", clients=[{"name": "blender", "busy": 0.5}])
def test_another_client_shows_in_proc_and_grows(sim):
    (fdinfo,) = map(Path, glob.glob(f"/proc/{FIRST_CLIENT_PID // 10}?/fdinfo/3"))
    before = fdinfo.read_text()
    assert "drm-pdev:\t0000:03:00.0" in before
    assert os.readlink(f"/proc/{FIRST_CLIENT_PID}/fd/3") == "/dev/dri/renderD128"
    xe_stream()
    while fdinfo.read_text() == before:
        time.sleep(0.005)


@on([{"preset": "b580", "count": 2}])
def test_each_open_file_has_its_own_buffers_and_a_mapping_outlives_its_handle(sim):
    files = node(0), node(0), node(1)
    assert [xe_buffer(fd) for fd in files] == [1, 1, 1]
    assert xe_buffer(os.dup(files[0])) == 2
    pages = [xe_map(fd, 1) for fd in files]
    for number, page in enumerate(pages):
        page[0] = number + 1
    assert [xe_map(fd, 1)[0] for fd in files] == [1, 2, 3]

    assert ioctl(files[0], GEM_CLOSE, buffer("<Q", 1)) == 0
    assert ioctl(files[0], GEM_CLOSE, buffer("<Q", 1)) == -EINVAL
    assert xe_buffer(files[0]) == 1
    assert (pages[0][0], xe_map(files[0], 1)[0]) == (1, 0)


@on("b580")
def test_a_wait_lasts_until_another_thread_signals_its_point(sim):
    fd, handle = node(), buffer("<II", 0, 0)
    assert ioctl(fd, SYNCOBJ_CREATE, handle) == 0

    def at_point(request, point, layout, *rest):
        points = buffer("<Q", point)
        addresses = map(ctypes.addressof, (handle, points))
        return ioctl(fd, request, buffer("<QQ" + layout, *addresses, *rest))

    def wait(point, deadline_ns):
        return at_point(SYNCOBJ_TIMELINE_WAIT, point, "qII16x", deadline_ns, 1, 2)

    assert wait(5, 0) == -ETIME
    threading.Timer(0.01, at_point, (SYNCOBJ_TIMELINE_SIGNAL, 5, "II", 1, 0)).start()
    assert (wait(5, 2**62), wait(6, 0)) == (0, -ETIME)
    fd = node()
    assert wait(5, 0) == -ENOENT


@inside
def reads_and_dies(sim):
    stream = xe_stream()
    run(sim, {"records": 30})
    read(stream, 640)
    os.kill(os.getpid(), signal.SIGKILL)


def test_the_truth_survives_sigkill():
    sim = Simulator()
    reads_and_dies(sim, status=-signal.SIGKILL)
    assert (sim.truth().generated.records, sim.truth().delivered.records) == (30, 10)
    sim.submit({"ms": 600000})


def test_a_misspelt_scenario_is_refused():
    assert 'unknown key "mss"' in records_scenario(Simulator("b580", {"mss": 5}), status=98)
