"""Other people's programs under plain `eustall record`, against what the GPU is told to run."""

import os
import re
import subprocess
from collections import Counter
from pathlib import Path

import pytest

import bed
import ggml
from captured import Capture, is_drivers
from harness import report
from programs import background, program
from stack import STACK, SYSTEM, built

FRAMES = 5
KERNEL = """kernel void product(global float *a, global float *b, global float *c, int n) {
    c[get_global_id(0)] = a[get_global_id(0) * n] * b[get_global_id(1)];
}"""


@pytest.fixture
def display():
    """The variables that lead a client to an X server of its own."""
    ready, told = os.pipe()
    command = "Xvfb", "-displayfd", told, "-nolisten", "tcp", "-screen", "0", "640x480x24"
    with background(command, os.environ, pass_fds=[told]) as server, open(ready) as number:
        os.close(told)
        # Xvfb takes no buffers of a GPU, so Mesa copies each image.
        yield {"DISPLAY": f":{int(number.readline())}", "MESA_VK_WSI_DEBUG": "sw"}
        server.terminate()
        server.wait()


def check_vulkan(run):
    """Returns the report, and each launch of the client's own shaders with its first symbol."""
    capture = Capture(run)
    assert capture.notices == []
    capture.check_samples()
    assert capture.launch_counts == Counter(capture.launched)

    firsts = [(launch, capture.symbols_of(launch)[0]) for launch in run.launches]
    own = [(launch, symbol) for launch, symbol in firsts if not is_drivers(symbol)]
    profile = report(run.trace, "--top", 1000)
    [process] = profile["processes"]
    assert (process["launches"], process["launches_exact"]) == (len(own), True)
    return profile, own


def draws_with_vertices(run):
    """The driver's own clears and copies have no vertex shader."""
    return [x for x in run.launches if any(p.stage == "vertex" for p in x.programs)]


@pytest.mark.parametrize("gpu", ["b580", "ptl"])
def test_vkcube(mesa, gpu, display):
    run = bed.record(mesa, "vkcube", "--wsi", "xcb", "--c", FRAMES, gpus=gpu, env=display)
    _, own = check_vulkan(run)
    assert [launch for launch, _ in own] == draws_with_vertices(run) and len(own) == FRAMES
    assert len(run.launches) > FRAMES, "the driver's own shaders are not tested"


def test_direct3d_through_vkd3d(mesa, display):
    pressed = []

    def press_escape_after_some_frames(run):
        if len(draws_with_vertices(run)) >= 3 * FRAMES and not pressed:
            keys = "xdotool", "mousemove", "50", "50", "key", "Escape"
            pressed.append(subprocess.run(keys, env={**os.environ, **display}, check=True))

    run = bed.record(
        mesa, "vkd3d-gears", gpus="lnl", env=display, on_submission=press_escape_after_some_frames
    )
    _, own = check_vulkan(run)
    assert [launch for launch, _ in own] == draws_with_vertices(run) and len(own) >= 3 * FRAMES
    assert all(re.fullmatch(r"\w+_[0-9a-f]{8} \(vertex\)", symbol) for _, symbol in own)


def test_the_products_of_llama_cpp_have_their_names(ggml_products):
    profile, own = check_vulkan(ggml_products)
    shapes = Counter()
    for kernel in profile["kernels"]:
        for g in kernel["geometries"] or []:
            shapes[kernel["name"], *g["group_size"], *g["group_count"]] += g["launches"]
    assert shapes == Counter((name, *x.group_size, *x.group_counts) for x, name in own)

    # The program prints its cases in the order in which it runs them.
    cases = re.findall(r"MUL_MAT\(type_a=(\w+),type_b=f32,m=\d+,n=(\d+)", ggml_products.stdout)
    names = [name for _, name in own if re.match("mul_mat|matmul", name)]
    assert len(names) == len(cases) and {kind for kind, _ in cases} == set(ggml.TYPES)
    for name, (kind, columns) in zip(names, cases):
        # ggml gives one name to the shaders of several quantized matrices.
        start = f"mul_mat_vec_{kind}_" if columns == "1" else f"matmul_({kind}|quant)_"
        assert re.match(start.lower(), name)
    assert "mul_mat_vec_q4_k_f32_f32" in names


def check_gallium(run):
    """iris and rusticl give code, but no names and no launches."""
    capture = Capture(run)
    assert capture.notices == [] and capture.launch_counts == {}
    expected = Counter()
    for launched, samples in run.samples.items():
        symbol = capture.load_of(launched)["symbol"]
        assert re.match("shader_[0-9a-f]{8}", symbol)
        stage = launched.stage if launched.stage in ("compute", "fragment") else "other"
        expected[symbol, stage, launched.simd_width] += sum(samples.values())
    kernels = report(run.trace)["kernels"]
    assert {(k["symbol"], k["stage"], k["simd_width"]): k["samples"] for k in kernels} == expected


def test_opengl_on_iris(mesa):
    flags = f"-idirafter{STACK}/sid/usr/include", "-Wl,--allow-shlib-undefined"
    libraries = f"{SYSTEM}/libEGL.so", f"{SYSTEM}/libOpenGL.so"
    run = bed.record(mesa, built("opengl", "cc", *flags, bed.HERE / "opengl.c", *libraries))
    assert {p.stage for p in run.programs} == {"compute", "vertex", "fragment"}
    check_gallium(run)


def test_opencl_on_rusticl(mesa):
    Path("product.cl").write_text(KERNEL)
    [headers] = (STACK / mesa).glob("usr/lib/llvm-*/lib/clang/*/include")
    steps = "source:product.cl", f"build:-I{headers}", "kernels", "launch", "complete"
    env = {
        "RUSTICL_ENABLE": "iris",
        "OCL_ICD_VENDORS": f"{STACK}/{mesa}/etc/OpenCL/vendors/rusticl.icd",
    }
    run = bed.record(mesa, program("cl-program"), *steps, env=env)
    assert (16, 16, 1) in [launch.group_size for launch in run.launches]
    check_gallium(run)
