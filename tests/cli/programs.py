"""The programs of tests/programs, their drivers, and the GPU code in a trace."""

import contextlib
import json
import os
import re
import shutil
import signal
import struct
import subprocess
import tempfile
from pathlib import Path

import pytest

from harness import BUILD, DATA, EUSTALL, SANITIZERS, eustall
from recording import wait_until
from simulator import Simulator

PROGRAMS = BUILD / "tests/programs"
HOOK = BUILD / "libeustall-hook.so"
PVC_ZEBIN = DATA / "gpu-code/pvc/module.zebin"
PVC_ELF = DATA / "gpu-code/pvc/loaded.elf"
BMG_ELF = DATA / "gpu-code/bmg/loaded.elf"
NOBODY = 65534

MOCK_DRIVER = {"ZE_ENABLE_ALT_DRIVERS": str(PROGRAMS / "libmock-driver.so")}
NULL_ICD = {"VK_DRIVER_FILES": str(PROGRAMS / "null-icd.json")}
# Intel's own driver, as a Data Center GPU Max that compiles and places code but runs none.
INTEL_DRIVER = {
    "NEOReadDebugKeys": "1",
    "SetCommandStreamReceiver": "1",
    "UseAubStream": "0",
    "UseExternalAllocatorForSshAndDsh": "0",
    "ProductFamilyOverride": "pvc",
    "HardwareInfoOverride": "8x8x8",
    "InjectInternalBuildOptions": "-cl-intel-allow-zebin",
}

needs_root = pytest.mark.skipif(os.geteuid() != 0, reason="only root can become another user")
# Unlike glibc's, the allocator of gcc 12's AddressSanitizer has no handler for fork().
replaces_worker = pytest.mark.skipif(
    "address" in SANITIZERS, reason="a child that is forked beside threads can find malloc locked"
)


def program(name):
    if not (PROGRAMS / name).exists():
        pytest.skip(f"{name} was not built")
    return str(PROGRAMS / name)


def run_step(*places):
    """A step that gives 100 samples to each place, written as KERNEL+OFFSET."""
    exact = [{"address": "@" + place, "reasons": {"sbid": 100}} for place in places]
    return "run:" + json.dumps({"exact": exact})


def sections(elf):
    """Yields the name of each section and the offset of its header."""
    (table,) = struct.unpack_from("<Q", elf, 0x28)
    count, names_index = struct.unpack_from("<HH", elf, 0x3C)
    (names,) = struct.unpack_from("<Q", elf, table + 64 * names_index + 24)
    for header in range(table, table + 64 * count, 64):
        start = names + struct.unpack_from("<I", elf, header)[0]
        yield elf[start : elf.index(0, start)].decode(), header


def kernel_addresses(path):
    elf = Path(path).read_bytes()
    return [
        hex(struct.unpack_from("<Q", elf, header + 16)[0])
        for name, header in sections(elf)
        if name.startswith(".text.")
    ]


class Code:
    """What a trace holds. Each load has "unloaded_ns", which may be None."""

    def __init__(self, path="t.eustall"):
        found = json.loads(subprocess.check_output([PROGRAMS / "trace-code", path]))
        unloads = dict(found["unloads"])
        assert len(unloads) == len(found["unloads"]), "a load ended twice"
        self.module_count, self.notices = found["module_count"], found["notices"]
        self.sources = [(source["path"], source["text"]) for source in found["sources"]]
        self.loads = sorted(found["loads"], key=lambda load: load["time_ns"])
        for load in self.loads:
            load["unloaded_ns"] = unloads.get(load["id"])


def record(*command, options=(), driver=MOCK_DRIVER, env=None, gpus="pvc", **settings):
    """Record into t.eustall."""
    if "NEOReadDebugKeys" in driver and not Path("/etc/OpenCL/vendors/intel.icd").exists():
        pytest.skip("Intel's driver is not installed")
    env = {**Simulator(gpus).env, **driver, **(env or {})}
    return eustall("record", "-o", "t.eustall", *options, "--", *command, env=env, **settings)


def record_with(binary, *command, env=None):
    """As record(), for a copy of eustall. Returns the result."""
    return subprocess.run(
        [binary, "record", "-o", "t.eustall", "--", *command],
        env={**Simulator("pvc").environ, **MOCK_DRIVER, **(env or {})},
        stdin=subprocess.DEVNULL,
        capture_output=True,
        text=True,
        check=True,
    )


def install(folder):
    """The program of an installation that was moved there."""
    for part in ("cmd", "lib/record/hook"):
        command = ["cmake", "--install", BUILD / part, "--prefix", "first"]
        subprocess.run(command, check=True, capture_output=True)
    shutil.move("first", folder)
    return f"{folder}/bin/eustall"


def layers_loaded(log):
    """The path of the hook for each time that it is a layer, from VK_LOADER_DEBUG=layer."""
    return re.findall(r'Insert instance layer "VK_LAYER_EUSTALL_capture" \((.*)\)', log)


@contextlib.contextmanager
def background(command, env, **settings):
    """A process in a group of its own, which is killed on the way out."""
    settings.setdefault("stderr", subprocess.PIPE)
    with subprocess.Popen(
        list(map(str, command)),
        env=env,
        stdin=subprocess.DEVNULL,
        text=True,
        start_new_session=True,
        **settings,
    ) as process:
        try:
            yield process
        finally:
            with contextlib.suppress(ProcessLookupError):
                os.killpg(process.pid, signal.SIGKILL)


def start_recording(*command, options=(), sim=None, env=None, **settings):
    environment = {**(sim or Simulator("pvc")).environ, **MOCK_DRIVER, **(env or {})}
    arguments = [EUSTALL, "record", "-o", "t.eustall", *options, "--", *command]
    return background(arguments, environment, **settings)


def finish(process, status=0):
    """Wait for a process in the background, and return its standard error."""
    errors = process.communicate(timeout=60)[1]
    assert process.returncode == status, errors
    return errors


def wait_for_file(name):
    wait_until(Path(name).exists)


@contextlib.contextmanager
def public_folder(*files):
    """Copies that every user can run, wherever the build tree is."""
    with tempfile.TemporaryDirectory() as name:
        os.chmod(name, 0o755)
        for file in files:
            os.chmod(shutil.copy(file, name), 0o755)
        yield Path(name)


@contextlib.contextmanager
def as_nobody():
    """Sockets remember the effective user that connected them or began to listen."""
    os.seteuid(NOBODY)
    try:
        yield
    finally:
        os.seteuid(0)
