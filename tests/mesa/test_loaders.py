"""How newer Vulkan loaders, and one of 32 bits, meet the layer."""

import errno
import json
import os
import subprocess
import termios
from pathlib import Path

import pytest

import bed
from harness import BUILD, SOURCE
from programs import Code, install, layers_loaded, program, record, record_with
from stack import STACK, built

I386 = STACK / "trixie/usr/lib/i386-linux-gnu"
NOTICE = "A 32-bit process used the GPU"


@pytest.mark.parametrize(
    "given, count",
    [
        ({}, 1),
        ({"VK_IMPLICIT_LAYER_PATH": "/opt/layers"}, 1),
        ({"VK_ADD_IMPLICIT_LAYER_PATH": str(BUILD / "share/vulkan/implicit_layer.d")}, 1),
        ({"VK_LOADER_LAYERS_DISABLE": "~all~"}, 1),
        ({"VK_LOADER_LAYERS_DISABLE": "*eustall*"}, 0),
        ({"EUSTALL_NO_VULKAN_LAYER": "1"}, 0),
    ],
)
def test_the_layer_is_loaded_once_unless_it_is_turned_off_by_name(mesa, given, count):
    env = {"VK_LOADER_DEBUG": "layer", **given}
    run = bed.record(mesa, program("vk-instance"), env=env, truth=False)
    assert len(layers_loaded(run.stderr)) == count


def test_the_loader_gives_the_program_no_warning(mesa):
    run = bed.record(mesa, program("vk-instance"), truth=False)
    assert run.stdout == "an instance of 64 bits\n"


@pytest.fixture
def of_32_bits(monkeypatch):
    """A command that makes an instance on Debian's loader for i386."""
    if not (BUILD / "preload").exists():
        pytest.skip("this compiler builds no 32-bit code")
    compiler = "cc", "-m32", "-ffreestanding", "-nostdlib", "-fno-stack-protector"
    sources = SOURCE / "tests/programs"
    driver = built("null-icd-32", *compiler, "-shared", "-fPIC", sources / "null_icd.c")
    libraries = f"{I386}/libvulkan.so.1", f"{I386}/libc.so.6", f"-Wl,-rpath-link,{I386}"
    client = built("vk-instance-32", *compiler, "-estart", sources / "vk_instance.c", *libraries)
    icd = {"library_path": str(driver), "api_version": "1.0.0"}
    Path("icd.json").write_text(json.dumps({"file_format_version": "1.0.0", "ICD": icd}))
    monkeypatch.setenv("VK_DRIVER_FILES", str(Path("icd.json").resolve()))

    linker = f"{I386}/ld-linux.so.2"
    try:
        subprocess.run([linker, "--version"], check=True, capture_output=True)
    except OSError as error:
        if error.errno != errno.ENOEXEC:
            raise
        pytest.skip("this kernel runs no 32-bit programs")
    # The simulator, which comes first in LD_PRELOAD, has 64 bits.
    script = f'LD_PRELOAD=${{LD_PRELOAD#*:}} LD_LIBRARY_PATH={I386}:$LD_LIBRARY_PATH exec "$@" 2>&1'
    return "sh", "-c", script, "sh", linker, client


def test_a_32_bit_program_that_gives_the_gpu_no_work_runs_as_before_without_a_notice(of_32_bits):
    Path("input").write_text("12345")
    with open("input") as stdin:
        result = record(*of_32_bits, env={"REQUEST": str(termios.FIONREAD)}, stdin=stdin)
    assert result.stdout == "an instance of 32 bits\nioctl: 5\n"
    assert "32-bit" not in result.stderr and Code().notices == []


def drm_request(direction, number, size):
    return str(direction << 30 | size << 16 | ord("d") << 8 | 0x40 + number)


SUBMISSIONS = {
    "xe": drm_request(1, 0x09, 56),
    "i915": drm_request(1, 0x29, 64),
    "i915-with-a-fence": drm_request(3, 0x29, 64),
}
SUBMITTED = f"an instance of 32 bits\nioctl: {os.strerror(errno.ENOTTY)}\n"


@pytest.mark.parametrize("driver", SUBMISSIONS)
def test_a_32_bit_program_that_submits_runs_as_before_with_a_notice(of_32_bits, driver):
    result = record(*of_32_bits, env={"REQUEST": SUBMISSIONS[driver]})
    [notice] = Code().notices
    assert result.stdout == SUBMITTED and NOTICE in notice and notice in result.stderr


@pytest.mark.parametrize("folder", ["plain", "with space", "with: colon"])
def test_a_moved_installation_finds_its_stub(of_32_bits, folder):
    result = record_with(install(folder), *of_32_bits, env={"REQUEST": SUBMISSIONS["xe"]})
    assert result.stdout == SUBMITTED and NOTICE in result.stderr
