"""Launches and their stacks on today's runtime, from SYCL, Python and ITT."""

import json
from pathlib import Path

import pytest

import programs
from gpu_code import FIXTURES
from harness import eustall, report
from stack import FEED, HERE, STACK, SYCL, built, launcher, record, sycl

BACKENDS = ["v1", "v2", "opencl"]


def kernels(profile):
    return profile["kernels"] + profile["unsampled_kernels"]


def the_kernel(profile, *words):
    found = [k for k in kernels(profile) if k["launches"] and all(w in k["name"] for w in words)]
    assert len(found) == 1 and found[0]["launches_exact"], found
    return found[0]


@pytest.mark.parametrize("backend", BACKENDS)
def test_sycl_launches_come_from_their_lines(backend):
    app = sycl(SYCL / "app.cpp", "-g -DTILED")
    record("bmg", backend, app, options=["-g", "--gpu-time"], env={"AFTER": FEED})
    profile = report("t.eustall")
    gemm = the_kernel(profile, "demo::gemm")
    [geometry] = gemm["geometries"]
    assert (geometry["group_size"], geometry["group_count"]) == ([16, 16, 1], [16, 16, 1])
    assert (gemm["launches"], geometry["local_memory_bytes"]) == (3, 2 * 16 * 16 * 4)
    [plain_range] = the_kernel(profile, "Saxpy")["geometries"]
    assert (geometry["group_by_runtime"], plain_range["group_by_runtime"]) == (False, True)
    stacks = {stack["kernel_id"]: stack for stack in profile["stacks"]}
    assert stacks[gemm["id"]]["frames"] == ["main", "demo::gemm"]
    saxpy = stacks[the_kernel(profile, "Saxpy")["id"]]
    assert (saxpy["frames"], Path(saxpy["file"]).name, saxpy["line"]) == (["main"], "app.cpp", 79)
    assert (stacks[gemm["id"]]["line"], saxpy["launches"], saxpy["estimated"]) == (42, 3, False)


@pytest.mark.parametrize("backend", ["v1", "v2"])
def test_a_sycl_graph_counts_each_time_that_it_runs(backend):
    record("bmg", backend, sycl(SYCL / "more.cpp"), env={"GRAPH": "1"})
    profile = report("t.eustall")
    assert the_kernel(profile, "Spill")["launches"] == 1 + 2 * 5
    assert [the_kernel(profile, name)["launches"] for name in ("Root", "Eventless")] == [1, 1]


@pytest.mark.parametrize("options", [[], ["--gpu-time"]])
@pytest.mark.parametrize(
    "way", ["with-arguments", "appended-lists", "graph", "experimental-graph", "mutable"]
)
def test_every_entry_point(way, options):
    module = FIXTURES / "bmg/module.zebin"
    record("bmg", "v2", launcher(), module, way, options=options, env={"AFTER": FEED})
    profile = report("t.eustall")
    [geometry] = the_kernel(profile, "gemm_naive")["geometries"]
    assert (geometry["group_size"], geometry["group_count"]) == ([16, 16, 1], [4, 2, 1])
    assert geometry["launches"] == 6
    assert sum(kernel["launches"] for kernel in kernels(profile)) == 6 + (way == "mutable")


def run_python(environment, body):
    Path("train.py").write_text(
        f"""import ctypes
step = ctypes.CDLL("{programs.program('libze-steps.so')}").take_step
step(b"load:{programs.PVC_ELF}")
step(b"kernel:gemm_naive")
{body}
step({programs.run_step("gemm_naive+0x0").encode()})
"""
    )
    programs.record(STACK / environment / "bin/python", "train.py", options=["-g"])
    return report("t.eustall", "--by", "range")


PYTHON = """
import threading
class Model:
    def forward(self):
        step(b"launch:1")
def through_native_code(function):
    ctypes.CFUNCTYPE(None)(function)()
def disturb():
    while is_busy:
        compile("x = [" + "1," * 99 + "]", "other", "exec")
is_busy = True
threading.Thread(target=disturb, daemon=True).start()
for _ in range(20):
    through_native_code(Model().forward)
is_busy = False
for name in "ab":
    exec(f"def {name}(): step(b'launch:1')\\n{name}()\\ndel {name}")
"""


@pytest.mark.parametrize("version", ["3.9", "3.10", "3.11", "3.12", "3.13", "3.14"])
def test_python_frames(version):
    busiest, *others = run_python(f"python{version}", PYTHON)["stacks"]
    forward = "forward" if version in ("3.9", "3.10") else "Model.forward"
    assert busiest["frames"][:3] == ["<module>", "through_native_code", forward]
    assert (busiest["function"], busiest["line"], busiest["launches"]) == (forward, 9, 20)
    assert sorted(stack["function"] for stack in others) == ["a", "b"]


def test_itt_ranges_name_launches_and_exceptions_still_work():
    itt, steps = STACK / "itt", Path(programs.program("libze-steps.so"))
    inputs = [HERE / "ranges.cpp", itt / "lib/libittnotify.a", steps, f"-Wl,-rpath,{steps.parent}"]
    programs.record(
        built("ranges", "c++", "-O2", f"-I{itt}/include", *inputs),
        *[f"load:{programs.PVC_ELF}", "kernel:gemm_naive", "push:demo::product", "launch:3", "pop"],
        *["push:warm-up", "launch:1", "pop", "push:idle", "pop", "throw"],
        programs.run_step("gemm_naive+0x0"),
        options=["-g"],
    )
    profile = report("t.eustall", "--by", "range")
    ranges = {entry["name"]: (entry["launches"], entry["samples"]) for entry in profile["ranges"]}
    assert ranges == {"demo::product": (3, 30), "warm-up": (1, 10), None: (6, 60)}
    events = json.loads(eustall("analyze", "t.eustall", "--format", "trace-event").stdout)
    names = {event["name"] for event in events["traceEvents"] if event.get("cat") == "range"}
    assert names == {"demo::product", "warm-up"}


def test_diff_follows_the_gemm_that_was_tiled():
    for name, flags in ("plain", "-g"), ("tiled", "-g -DTILED"):
        program = sycl(SYCL / "app.cpp", flags)
        record("bmg", "v2", program, env={"AFTER": FEED}, options=["-g", "--embed-source"])
        Path("t.eustall").rename(f"{name}.eustall")
    result = eustall("diff", "plain.eustall", "tiled.eustall", "--format", "json")
    kernels = json.loads(result.stdout)["kernels"]
    (gemm,) = (kernel for kernel in kernels if kernel["label"].startswith("demo::gemm"))
    assert (gemm["before_label"], gemm["label"]) == (
        "demo::gemm@app.cpp:31",
        "demo::gemm@app.cpp:44",
    )
    assert (gemm["launches"]["before"], gemm["launches"]["after"]) == (3, 3)
    grown = {change["class"] for change in gemm["classes"] if not change["before"]}
    assert {"local_load", "local_store"} <= grown


@pytest.mark.parametrize("options", [[], ["-g"], ["--gpu-time"]])
def test_a_program_can_exit_while_a_thread_is_in_a_launch_of_todays_loader(options):
    steps = [f"load:{programs.PVC_ELF}", "kernel:gemm_naive", "launch-through-exit"]
    env = {**programs.MOCK_DRIVER, "MOCK_GPU": "hung", "MALLOC_PERTURB_": "165"}
    record("pvc", "v1", programs.program("ze-linked"), *steps, options=options, env=env)
    assert Path("released").exists()
    assert the_kernel(report("t.eustall"), "gemm_naive")["launches"] == 1


def test_todays_loader_is_seen_with_deep_binding():
    steps = [f"load:{programs.PVC_ELF}", "kernel:gemm_naive", "launch:3"]
    record(
        "pvc",
        "v1",
        programs.program("ze-dlopen"),
        *steps,
        env={**programs.MOCK_DRIVER, "DEEPBIND": "1"},
    )
    assert the_kernel(report("t.eustall"), "gemm_naive")["launches"] == 3
