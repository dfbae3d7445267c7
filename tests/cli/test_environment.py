"""The variables that lead the dynamic linker and this system's Vulkan loader to the hook."""

import os
import shutil
from pathlib import Path

import pytest

from harness import BUILD
from programs import (
    HOOK,
    NULL_ICD,
    PVC_ELF,
    Code,
    install,
    layers_loaded,
    needs_root,
    program,
    public_folder,
    record,
    record_with,
)
from simulator import LIBRARY

OUR_DATA = BUILD.resolve() / "share"
SHOW_LAYERS = {**NULL_ICD, "VK_LOADER_DEBUG": "layer"}


@pytest.fixture(autouse=True)
def without_the_users_settings(monkeypatch):
    for name in "XDG_DATA_DIRS", "GGML_VK_DEBUG_MARKERS", "PLATFORM":
        monkeypatch.delenv(name, raising=False)


def seen(name, **given):
    return record("printenv", name, options=["-f"], env=given).stdout.rstrip("\n")


def test_existing_settings_keep_their_precedence():
    assert seen("LD_PRELOAD").split(":")[0] == str(LIBRARY)
    assert seen("OPENCL_LAYERS", OPENCL_LAYERS="mine.so") == f"mine.so:{HOOK.resolve()}"
    assert seen("XDG_DATA_DIRS", XDG_DATA_DIRS="/a b:/c") == f"/a b:/c:{OUR_DATA}"
    assert seen("GGML_VK_DEBUG_MARKERS", GGML_VK_DEBUG_MARKERS="mine") == "mine"


@pytest.mark.parametrize("given", [{}, {"XDG_DATA_DIRS": ""}])
def test_the_default_data_folders_stay(given):
    assert seen("XDG_DATA_DIRS", **given) == f"/usr/local/share:/usr/share:{OUR_DATA}"


def test_no_symbols_leaves_the_environment_alone():
    environment = record("env", options=["--no-symbols"]).stdout
    for word in "eustall-hook EUSTALL_HOOK ZE_ENABLE_TRACING XDG_DATA_DIRS GGML_VK".split():
        assert word not in environment


@pytest.mark.parametrize("folder", ["plain", "with space", "with: colon; and $LIB"])
def test_a_moved_installation_finds_its_hook_and_its_layer(folder):
    script = f"{program('ze-linked')} load:{PVC_ELF} && {program('vk-instance')}"
    result = record_with(install(folder), "sh", "-c", script, env=SHOW_LAYERS)
    assert len(Code().loads) == 1 and "ld.so" not in result.stderr
    assert len(layers_loaded(result.stderr)) == 1 and result.stdout == "an instance of 64 bits\n"


def test_only_the_layer_of_the_inner_of_two_recordings_is_loaded():
    outer = record_with(install("outer"), "printenv", "XDG_DATA_DIRS").stdout.strip()
    os.remove("t.eustall")
    result = record(program("vk-instance"), env={**SHOW_LAYERS, "XDG_DATA_DIRS": outer})
    assert [Path(path).resolve() for path in layers_loaded(result.stderr)] == [HOOK.resolve()]


@needs_root
@pytest.mark.skipif(not shutil.which("sudo"), reason="sudo is not installed")
def test_the_layer_gets_through_sudo():
    driver = program("null-icd.json"), program("libnull-icd.so")
    with public_folder(program("vk-instance"), *driver) as here:
        given = f"VK_DRIVER_FILES={here}/null-icd.json", "VK_LOADER_DEBUG=layer"
        command = "sudo", "-u", "nobody", *given, here / "vk-instance"
        errors = record_with(install(here / "prefix"), *command).stderr
    assert len(layers_loaded(errors)) == 1 and "ld.so" not in errors


@pytest.mark.parametrize(
    "given",
    [
        {},
        {"PLATFORM": "linux"},
        # On Intel's processors this changes what the dynamic linker takes for its platform.
        {"GLIBC_TUNABLES": "glibc.cpu.hwcaps=-AVX2"},
    ],
)
@pytest.mark.parametrize("script", ["LD_LIBRARY_PATH=/opt", 'eval "LD_PRELOAD=$LD_PRELOAD"'])
def test_the_hook_is_still_preloaded_after_a_launchers_script(script, given):
    result = record("sh", "-ac", f"{script}; cat /proc/self/maps", env=given)
    assert str(HOOK.resolve()) in result.stdout and "ld.so" not in result.stderr
