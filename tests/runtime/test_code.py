"""Real programs on today's runtime get names, lines, instructions and causes."""

import re
import subprocess
from pathlib import Path

import pytest

import gpu_code
from gpu_code import FIXTURES
from harness import eustall, report, shared_data
from programs import Code, program
from stack import FEED, LEAN_LINES, SYCL, openvino, record, sycl
from tracefile import record as record_of

# An empty path hides today's disassembler, as on the machine where a trace is analyzed.
ELSEWHERE = {"LD_LIBRARY_PATH": ""}
NAMES_A_TOKEN = re.compile(r"\$\d+\.(src|dst)")


def record_and_feed(gpu, backend, *command, env=None):
    """The report, after checking that every instruction has a name, a text and its causes."""
    result = record(gpu, backend, *command, env={"AFTER": FEED, **(env or {})})
    assert "missing" not in result.stderr and "could not" not in result.stderr
    profile = report("t.eustall", env=ELSEWHERE)
    fed = len(Path("fed.csv").read_text().splitlines()) - 1
    assert profile["attribution"]["named"] == profile["totals"]["samples"] == 90 * fed > 0
    assert profile["attribution"]["misaligned"] == 0
    assert all(ip["instruction"] for ip in profile["ips"])
    waits = [ip for ip in profile["ips"] if NAMES_A_TOKEN.search(ip["instruction"])]
    assert sum(bool(ip["waits_on"]) for ip in waits) >= 0.9 * len(waits) > 0
    return profile


def lines_of(profile, file):
    return {ip["line"] for ip in profile["ips"] if (ip["file"] or "").endswith(file)}


@pytest.mark.parametrize("backend", ["v1", "v2", "opencl"])
@pytest.mark.parametrize("gpu", ["bmg", "pvc"])
def test_a_sycl_program(gpu, backend):
    profile = record_and_feed(gpu, backend, sycl(SYCL / "app.cpp"))
    names = " ".join(kernel["short_name"] for kernel in profile["kernels"])
    assert all(name in names for name in ["Saxpy", "Stencil", "gemm"])
    assert {15, 24, 35, 36, 37} <= lines_of(profile, "app.cpp")
    assert profile["notices"] == []
    assert report("t.eustall")["ips"] == profile["ips"]


def test_opencl_that_runs_on_level_zero_inside_the_driver():
    profile = record_and_feed("cri", "opencl", sycl(SYCL / "app.cpp"), env={"EnableLEO": "1"})
    assert {15, 24, 35, 36, 37} <= lines_of(profile, "app.cpp")


@pytest.mark.parametrize("gpu", ["bmg", "cri"])
@pytest.mark.parametrize(
    "steps, is_gone",
    [
        (["release-program"], False),
        (["release-program", "clone-kernel"], False),
        (["release-program", "retain-kernel", "release-kernels"], False),
        (["release-program", "clone-kernel", "release-kernels"], True),
        (["release-kernels"], False),
        (["release-kernels", "release-program"], True),
    ],
)
def test_opencl_code_lives_as_long_as_its_program_or_a_kernel(gpu, steps, is_gone):
    """On cri, the driver leaves kernels out of a program's count of references."""
    load = [f"source:{FIXTURES}/kernels.cl", "build", "kernel:gemm_naive"]
    record(gpu, "opencl", program("cl-program"), *load, *steps, *load)
    first, marker = Code().loads
    assert (first["unloaded_ns"] < marker["time_ns"]) == is_gone


def test_onednns_generated_kernels():
    profile = record_and_feed("bmg", "opencl", openvino(), SYCL / "model.xml")
    assert {"gemm_kernel", "gen_conv"} <= {kernel["name"] for kernel in profile["kernels"]}
    notices = " ".join(profile["notices"])
    assert "oneDNN generated" in notices and "damaged" not in notices


@pytest.mark.parametrize(
    "flags,has_lines", [("-g", True), (LEAN_LINES, True), ("-gline-tables-only", False)]
)
def test_the_flags_for_lines_in_sycl(flags, has_lines):
    profile = record_and_feed("bmg", "v1", sycl(SYCL / "app.cpp", flags))
    assert bool(lines_of(profile, "app.cpp")) == has_lines
    advice = ["Some SYCL kernels have no source lines: compile and link them with -O2 -g."]
    assert profile["notices"] == ([] if has_lines else advice)


@pytest.mark.parametrize("flags", ["-g", "-gline-tables-only", ""])
def test_the_flags_for_lines_in_opencl_c(flags):
    steps = [f"source:{FIXTURES}/kernels.cl", f"build:{flags}", "kernels", f"system:{FEED}"]
    profile = record_and_feed("bmg", "opencl", program("cl-program"), *steps)
    assert ({12, 13} <= lines_of(profile, "")) == bool(flags)
    assert ["-gline-tables-only" in notice for notice in profile["notices"]] == [True] * (not flags)


def test_modules_that_are_linked_come_as_an_archive():
    modules = f"link:{FIXTURES}/bmg/module.zebin,{FIXTURES}/bmg-dpas/module.zebin"
    profile = record_and_feed("bmg", "v1", program("ze-linked"), modules, f"system:{FEED}")
    assert {"gemm_naive", "xmx"} <= {kernel["name"] for kernel in profile["kernels"]}


@pytest.mark.parametrize("hierarchy,choice", [("FLAT", "device"), ("COMPOSITE", "subdevice")])
@pytest.mark.parametrize("tile", [0, 1])
def test_a_load_is_tied_to_its_tile(hierarchy, choice, tile):
    steps = ["start", f"{choice}:{tile}", f"load:{FIXTURES}/pvc/module.zebin"]
    env = {"CreateMultipleSubDevices": "2", "ZE_FLAT_DEVICE_HIERARCHY": hierarchy}
    record("pvc", "v1", program("ze-linked"), *steps, env=env)
    assert [load["tile_mask"] for load in Code().loads] == [1 << tile]


def test_a_constructor_can_wait_for_a_threads_first_call_on_todays_loader():
    module = FIXTURES / "bmg/module.zebin"
    steps = [f"load:{module}", f"dlopen:{program('libjoining.so')}"]
    record("bmg", "v1", program("ze-linked"), *steps, env={"JOINING_MODULE": str(module)})
    assert len(Code().loads) == 2


@pytest.mark.parametrize("folder", ["pvc", "bmg", "lnl", "ptl", "cri", "bmg-dpas", "bmg-stackcall"])
def test_the_library_gives_the_causes_that_the_compilers_dumps_give(folder):
    elf = gpu_code.fixture(folder)
    rows = [
        record_of((section.address + offset) & 0xFFFF_FFFF, sbid=90, dist_acc=90)
        for section in gpu_code.sections(elf).values()
        for offset in gpu_code.instruction_offsets(elf, section.name)
    ]
    eustall("import", "-", "--layout", "xe2", "-o", "t.eustall", input=b"".join(rows), text=False)

    def causes(*options, **settings):
        arguments = ["t.eustall", "--module", FIXTURES / folder / "loaded.elf", *options]
        return {
            ip["ip"]: sorted((wait["reason"], wait["offset"]) for wait in ip["waits_on"])
            for ip in report(*arguments, **settings)["ips"]
        }

    decoded = causes()
    assert sum(map(bool, decoded.values())) > len(rows) / 4
    assert decoded == causes("--asm-dir", FIXTURES, env=ELSEWHERE)


def test_a_column_that_different_accesses_share_names_neither():
    folder, wait = shared_data("sycl"), record_of(0xFFBC2868, sbid=200)
    eustall("import", "-", "--layout", "xe2", "-o", "t.eustall", input=wait * 30, text=False)
    code = ["--module", folder / "more-bmg-1.elf", "--source-dir", folder]
    output = eustall("analyze", "t.eustall", *code).stdout
    assert "main::Spec@more.cpp:62" in output and "the load at more.cpp:64 is contiguous" in output


def test_saved_modules_suit_other_tools():
    record("bmg", "v1", sycl(SYCL / "app.cpp"))
    [path] = eustall("dump", "t.eustall", "--modules", "code").stdout.split()
    assert "Saxpy" in subprocess.check_output(["readelf", "-SW", path], text=True)
