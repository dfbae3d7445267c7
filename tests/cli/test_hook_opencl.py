"""OpenCL programs on the real ICD loader and Intel's real driver."""

import sys
from pathlib import Path

import pytest

from harness import DATA, eustall, report
from programs import HOOK, INTEL_DRIVER, PVC_ZEBIN, Code, program, record, run_step

# Left alone, Debian 12's driver gives no ELF for what it compiles.
STOCK_DRIVER = {name: value for name, value in INTEL_DRIVER.items() if "zebin" not in value}
KERNELS = DATA / "gpu-code/kernels.cl"
BINARY = f"binary:{PVC_ZEBIN}"
# Debian 12's compiler gives debug information only for a file with one kernel.
NAIVE_SOURCE = "".join(KERNELS.read_text().splitlines(True)[:16])


def record_steps(*steps, driver=INTEL_DRIVER, **settings):
    Path("naive.cl").write_text(NAIVE_SOURCE)
    return record(program("cl-program"), *steps, driver=driver, **settings)


def test_a_program_gets_kernel_names_and_lines():
    lines = {"gemm_naive+0x290": 12, "gemm_tiled+0x3f0": 30}
    record_steps(BINARY, "build", "kernel:gemm_naive", "kernel:gemm_tiled", run_step(*lines))
    ips = report("t.eustall")["ips"]
    assert {f"{ip['kernel']}+{ip['offset']}": ip["line"] for ip in ips} == lines
    assert len(Code().loads) == 1


@pytest.mark.parametrize(
    "steps",
    [
        ["build:-g", "kernels"],
        ["build-with-callback:-g"],
        ["compile-and-link:-cl-intel-allow-zebin", "kernels"],
    ],
)
def test_every_way_to_build_from_source_is_seen(steps):
    record_steps("source:naive.cl", *steps, run_step("gemm_naive+0x0"))
    assert [(ip["kernel"], ip["offset"]) for ip in report("t.eustall")["ips"]] == [
        ("gemm_naive", "0x0")
    ]


def test_a_driver_without_elf_still_gives_names_lines_and_causes():
    lines = {"gemm_naive": range(4, 17), "gemm_tiled": range(18, 37)}
    places = [f"{name}+{offset:#x}" for name in lines for offset in range(0, 0x2C0, 16)]
    steps = [f"source:{KERNELS}", "build:-g", "kernels", run_step(*places)]
    record_steps(*steps, driver=STOCK_DRIVER, options=["--embed-source"])
    ips = report("t.eustall")["ips"]
    assert {f"{ip['kernel']}+{ip['offset']}" for ip in ips} == set(places)
    for name, own_lines in lines.items():
        found = {ip["line"] for ip in ips if ip["kernel"] == name} - {None}
        assert len(found) > 3 and found <= set(own_lines)
    assert any("load" in cause["instruction"] for ip in ips for cause in ip["waits_on"] or [])
    assert (Code().notices, [text for _, text in Code().sources]) == ([], [KERNELS.read_text()])


def test_a_driver_without_elf_gives_each_kernel_once_and_without_debug_information():
    kernels = ["kernel:gemm_naive", "kernel:gemm_tiled", "kernel:gemm_naive"]
    steps = [f"source:{KERNELS}", "build", *kernels, run_step("gemm_tiled+0x10")]
    record_steps(*steps, driver=STOCK_DRIVER)
    (ip,) = report("t.eustall")["ips"]
    assert (ip["kernel"], ip["offset"], len(Code().loads)) == ("gemm_tiled", "0x10", 2)


def test_an_address_is_not_guessed_for_a_second_device():
    steps = ["source:naive.cl", "build", "kernels"]
    result = record_steps(*steps, driver=STOCK_DRIVER, env={"CreateMultipleRootDevices": "2"})
    assert Code().loads == [] and "gave no ELF" in result.stderr


@pytest.mark.parametrize("driver", [INTEL_DRIVER, STOCK_DRIVER], ids=["elf", "stock"])
def test_only_a_build_that_happens_replaces_the_code(driver):
    steps = ["source:naive.cl", "build", "kernels", "build-in-vain", "release-kernels"]
    record_steps(*steps, "build-with-callback", driver=driver)
    old, new = Code().loads
    assert old["unloaded_ns"] <= new["time_ns"] < new["unloaded_ns"]


def test_processes_that_compile_the_same_source_share_one_module():
    Path("naive.cl").write_text(NAIVE_SOURCE)
    script = 'for i in 1 2 3; do "$0" source:naive.cl build:-g kernels; done'
    record("sh", "-c", script, program("cl-program"), driver=INTEL_DRIVER)
    code = Code()
    assert (code.module_count, len({load["pid"] for load in code.loads})) == (1, 3)


@pytest.mark.parametrize(
    "steps, is_gone",
    [
        (["release-program"], False),
        (["release-kernels"], False),
        (["release-kernels", "release-program"], True),
        (["release-program", "release-kernels"], True),
        (["release-kernels", "build"], True),
    ],
)
def test_code_lives_until_its_program_and_kernels_are_released(steps, is_gone):
    record_steps(BINARY, "build", "kernels", *steps, BINARY, "build", "kernel:gemm_naive")
    first, marker = Code().loads
    assert (first["unloaded_ns"] < marker["time_ns"]) == is_gone


def test_released_code_lives_while_its_launch_is_queued():
    marker = [BINARY, "build", "kernel:gemm_naive"]
    record_steps(
        *marker, "launch", "release-kernels", "release-program", *marker, "finish", *marker
    )
    launched, before_finish, after_finish = Code().loads
    assert before_finish["time_ns"] < launched["unloaded_ns"] < after_finish["time_ns"]


@pytest.mark.parametrize("skipped", [0, 1])
def test_each_device_that_has_code_gets_a_load(skipped):
    steps = ["source:naive.cl", f"skip-devices:{skipped}", "build", "kernel:gemm_naive"]
    record_steps(*steps, env={"CreateMultipleRootDevices": "2"})
    code = Code()
    assert (code.module_count, len(code.loads), code.notices) == (1, 2 - skipped, [])


def test_a_layer_that_is_listed_twice_acts_once():
    record_steps(BINARY, "build", "kernels", env={"OPENCL_LAYERS": str(HOOK)})
    assert len(Code().loads) == 1


def test_a_driver_that_gives_no_elf_is_named_as_the_cause():
    Path("legacy.elf").write_bytes(b"CTNI" + bytes(100))
    result = record(program("ze-linked"), "load:legacy.elf")
    assert "gave no ELF" in result.stderr and "gave no ELF" in Code().notices[0]


def test_the_programs_text_is_embedded_and_not_a_file_that_shares_its_number():
    Path("1").write_text("unrelated")
    record_steps("source:naive.cl", "build:-g", "kernels", options=["--embed-source"])
    assert [text for _, text in Code().sources] == [NAIVE_SOURCE]


def test_the_programs_text_stands_in_for_a_temporary_file():
    record_steps("source:naive.cl", "build:-g -s /gone/t.cl", "kernels", options=["--embed-source"])
    assert Code().sources == [("/gone/t.cl", NAIVE_SOURCE)]


@pytest.mark.parametrize("build", ["build:-g", "build:-g -s /gone/t.cl"])
def test_programs_that_share_a_file_name_do_not_get_each_others_text(build):
    Path("naive.cl").write_text(NAIVE_SOURCE)
    Path("other.cl").write_text("\n" + NAIVE_SOURCE.replace("naive", "other"))
    script = '"$0" source:naive.cl "$2" kernels; "$0" source:other.cl "$2" kernels "$1"'
    command = ["sh", "-c", script, program("cl-program"), run_step("gemm_other+0x0"), build]
    result = record(*command, driver=INTEL_DRIVER, options=["--embed-source"])
    listing = eustall("annotate", "t.eustall").stdout
    assert "got one file name" in result.stderr
    assert "gemm_other" in listing and "gemm_naive" not in listing


def test_the_layer_starts_as_khronoss_loader_starts_it():
    script = f"""
import ctypes as c
target, count, table = (c.c_void_p * 256)(), c.c_uint(), c.POINTER(c.c_void_p)()
start = c.CDLL("{HOOK}").clInitLayerWithProperties
print(start(200, target, c.byref(count), c.byref(table), None), count.value, bool(table[34]))
"""
    assert record(sys.executable, "-c", script).stdout == "0 200 True\n"


def test_a_launch_after_the_exit_handlers_asks_the_driver_nothing_and_is_admitted():
    steps = [BINARY, "build", "kernel:gemm_naive", "launch", "launch-after-exit"]
    record_steps(*steps)
    [kernel] = report("t.eustall")["unsampled_kernels"]
    assert Path("launched").exists() and (kernel["launches"], kernel["launches_exact"]) == (
        1,
        False,
    )
