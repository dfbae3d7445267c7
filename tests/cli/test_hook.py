"""The hook sees Level Zero modules, and does the program no harm."""

import os
import shutil
import signal
import subprocess
from pathlib import Path

import pytest

from harness import EUSTALL, SANITIZERS, report
from programs import (
    BMG_ELF,
    HOOK,
    INTEL_DRIVER,
    MOCK_DRIVER,
    PVC_ELF,
    PVC_ZEBIN,
    Code,
    finish,
    kernel_addresses,
    needs_root,
    program,
    public_folder,
    record,
    record_with,
    replaces_worker,
    run_step,
    start_recording,
    wait_for_file,
    wait_until,
)

LOAD = f"load:{PVC_ELF}"
LOAD_OTHER = f"load:{BMG_ELF}"


@pytest.mark.parametrize("name", ["ze-linked", "ze-dlopen"])
def test_a_program_on_intels_driver_gets_kernel_names_and_lines(name):
    lines = {"gemm_naive+0x290": 12, "gemm_naive+0x2c8": 13, "gemm_tiled+0x3f0": 30}
    record(program(name), f"load:{PVC_ZEBIN}", run_step(*lines), "unload", driver=INTEL_DRIVER)
    ips = report("t.eustall")["ips"]
    assert {f"{ip['kernel']}+{ip['offset']}": ip["line"] for ip in ips} == lines
    assert {(Path(ip["file"]).name, ip["samples"]) for ip in ips} == {("kernels.cl", 100)}


def test_code_that_intels_driver_loads_twice_is_stored_once():
    record(program("ze-linked"), *[f"load:{PVC_ZEBIN}"] * 2, driver=INTEL_DRIVER)
    code = Code()
    first, second = code.loads
    assert code.module_count == 1 and set(first["addresses"]).isdisjoint(second["addresses"])


@pytest.mark.parametrize("name", ["ze-linked", "ze-dlopen", "ze-tables", "ze-asan"])
def test_loads_have_their_addresses_device_and_lifetime(name):
    steps = [LOAD, "unload", "device:1", LOAD_OTHER]
    record(program(name), *steps, env={"LSAN_OPTIONS": "detect_leaks=0"})
    code = Code()
    first, second = code.loads
    assert (code.module_count, code.notices) == (2, [])
    assert first["addresses"] == kernel_addresses(PVC_ELF)
    assert second["addresses"] == kernel_addresses(BMG_ELF)
    assert (first["pci_address"], second["pci_address"]) == ("0000:03:00.0", "0000:04:00.0")
    assert 0 < first["time_ns"] < first["unloaded_ns"] < second["time_ns"] < second["unloaded_ns"]


def test_a_program_still_finds_its_libraries_and_its_own_loader_by_runpath():
    maps = record(program("ze-dlopen"), LOAD, "print:/proc/self/maps").stdout
    private = Path("private").resolve()
    private.mkdir()
    for name in ("libze_loader.so.1", "libze_tracing_layer.so.1"):
        (path,) = {word for word in maps.split() if name in word}
        shutil.copy(path, private / name)
    shutil.copy(MOCK_DRIVER["ZE_ENABLE_ALT_DRIVERS"], private / "libplugin.so")
    shutil.copy(program("ze-dlopen"), "app")

    steps = ["dlopen:libplugin.so", LOAD, "print:/proc/self/maps"]
    maps = record("./app", *steps, options=["-f"]).stdout
    assert {Path(word).parent for word in maps.split() if "libze_" in word} == {private}
    assert len(Code().loads) == 1


def test_a_program_without_gpu_use_only_gains_the_hook():
    script = "ls /proc/self/fd; grep -o '/.*' /proc/self/maps | sort -u"
    plain = record("sh", "-c", script, options=["--no-symbols"]).stdout.split("\n")
    hooked = record("sh", "-c", script, options=["-f"]).stdout.split("\n")
    assert set(hooked) ^ set(plain) == {str(HOOK.resolve())}
    assert (Code().loads, Code().notices) == ([], [])


def test_the_hook_needs_only_libc_and_exports_only_its_entry_points():
    headers = subprocess.check_output(["objdump", "-p", HOOK], text=True).split("\n")
    assert [line.split()[1] for line in headers if "NEEDED" in line] == ["libc.so.6"]
    exports = subprocess.check_output(["nm", "-Dj", "--defined-only", HOOK], text=True)
    assert set(exports.split()) == {
        "dlopen",
        "__cxa_thread_atexit",
        "__itt_api_init",
        "clGetLayerInfo",
        "clInitLayer",
        "clInitLayerWithProperties",
        "drmGetVersion",
        "vkNegotiateLoaderLayerInterfaceVersion",
    }


def test_a_forked_child_has_its_own_loads_and_cannot_end_its_parents():
    record(program("ze-linked"), LOAD, "fork", "unload", LOAD_OTHER, "join", LOAD)
    inherited, childs, later = Code().loads
    assert inherited["pid"] == later["pid"] != childs["pid"]
    assert inherited["unloaded_ns"] > later["time_ns"]


@pytest.mark.parametrize("ending", ["exec", "kill"])
def test_code_ends_with_its_process_while_the_run_goes_on(ending):
    script = '"$0" "$@"; touch ended; exec "$0" await:go'
    steps = [LOAD, ending, "touch:ended", "await:go"]
    with start_recording("sh", "-c", script, program("ze-linked"), *steps) as recorder:
        wait_for_file("ended")
        wait_until(lambda: any(load["unloaded_ns"] for load in Code().loads))
        Path("go").touch()
        finish(recorder)


def test_a_program_that_reuses_all_descriptors_keeps_its_code_and_its_files():
    steps = [LOAD, "reuse-descriptors:mine", "await:go", LOAD_OTHER]
    with start_recording(program("ze-linked"), *steps) as recorder:
        wait_for_file("mine")
        wait_until(lambda: Code().loads)
        Path("go").touch()
        finish(recorder)
    first, second = Code().loads
    assert first["unloaded_ns"] > second["time_ns"] and Path("mine").read_bytes() == b""


def test_many_threads_and_forks_lose_no_load():
    threads, loads, forks = 8, 250, 20
    record(program("ze-linked"), f"churn:{threads},{loads},{forks},{PVC_ELF}")
    code = Code()
    assert (code.module_count, len(code.loads)) == (1, threads * loads + forks)
    assert all(load["unloaded_ns"] for load in code.loads)


def test_a_load_does_not_wait_for_a_thread_that_is_opening_a_library():
    opening = [f"dlopen-in-background:{program('libwaiting.so')}", "await:waiting"]
    # The simulated driver would wait for that thread too.
    record("env", f"LD_PRELOAD={HOOK}", program("ze-linked"), "start", *opening, LOAD, "join")
    assert len(Code().loads) == 1


def test_a_constructor_can_wait_for_a_threads_first_call():
    steps = [LOAD, f"dlopen:{program('libjoining.so')}"]
    variables = [f"LD_PRELOAD={HOOK}", f"JOINING_MODULE={BMG_ELF}"]
    record("env", *variables, program("ze-linked"), *steps)
    assert Code().module_count == 2


@pytest.mark.parametrize("options", [[], ["-g"], ["--gpu-time"]])
def test_a_program_can_exit_while_a_thread_is_in_a_launch(options):
    steps = [LOAD, "kernel:gemm_naive", "launch-through-exit"]
    # Freed memory is spoilt, so that no use of it can pass by luck.
    env = {"MOCK_GPU": "hung", "MALLOC_PERTURB_": "165"}
    record(program("ze-linked"), *steps, options=options, env=env)
    assert Path("released").exists()
    assert [kernel["launches"] for kernel in report("t.eustall")["unsampled_kernels"]] == [1]


@pytest.mark.skipif(bool(SANITIZERS), reason="sanitizers refuse RTLD_DEEPBIND")
def test_a_loader_that_is_opened_with_deep_binding_is_seen():
    steps = [LOAD, "kernel:gemm_naive", "launch:3", run_step("gemm_naive+0x290")]
    record(program("ze-dlopen"), *steps, env={"DEEPBIND": "1"})
    [kernel] = report("t.eustall")["kernels"]
    assert (kernel["name"], kernel["samples"], kernel["launches"]) == ("gemm_naive", 100, 3)


def pause_then(*steps):
    return [program("ze-linked"), LOAD, "touch:ready", "await:go", *steps, "touch:done"]


def test_a_stopped_recorder_holds_nothing_up_and_loses_nothing():
    with start_recording(*pause_then(f"churn:1,1000,3,{PVC_ELF}")) as recorder:
        wait_for_file("ready")
        recorder.send_signal(signal.SIGSTOP)
        Path("go").touch()
        wait_for_file("done")
        recorder.send_signal(signal.SIGCONT)
        finish(recorder)
    assert len(Code().loads) == 1 + 1000 + 3


def test_a_dead_recorder_costs_the_program_no_memory_and_leaves_no_file():
    steps = pause_then(f"churn:1,1000,3,{PVC_ELF}", "print:/proc/self/maps")
    Path("tmp").mkdir()
    settings = {"env": {"TMPDIR": str(Path("tmp").resolve())}, "stdout": subprocess.PIPE}
    with start_recording(*steps, **settings) as recorder:
        wait_for_file("ready")
        recorder.kill()
        recorder.wait()
        Path("go").touch()
        maps, errors = recorder.communicate(timeout=60)
    assert Path("done").exists() and "libze_loader" in maps and "memfd:eustall" not in maps
    assert "failed" not in errors and not os.listdir("tmp")


def test_a_full_ring_is_admitted_and_then_used_again():
    # The limit makes the ring small. Exceeding it would kill the program.
    steps = pause_then(f"churn:1,100,0,{PVC_ELF}") + ["await:drained"] + [LOAD_OTHER] * 10
    with start_recording("prlimit", f"--fsize={1 << 20}", *steps) as recorder:
        wait_for_file("ready")
        wait_until(lambda: Code().loads)
        recorder.send_signal(signal.SIGSTOP)
        os.waitpid(recorder.pid, os.WUNTRACED)
        Path("go").touch()
        wait_for_file("done")
        recorder.send_signal(signal.SIGCONT)
        wait_until(lambda: Code().notices)
        Path("drained").touch()
        assert "no room" in finish(recorder)
    code = Code()
    assert 10 < len(code.loads) < 100 and code.module_count == 2 and len(code.notices) == 1
    assert [load["addresses"] for load in code.loads[-10:]] == [kernel_addresses(BMG_ELF)] * 10


def test_without_the_hook_the_samples_are_still_recorded():
    result = record_with(shutil.copy(EUSTALL, "."), program("ze-linked"), LOAD)
    assert "libeustall-hook.so" in result.stderr
    assert report("t.eustall")["traces"][0]["complete"] and Code().loads == []


@replaces_worker
@needs_root
@pytest.mark.skipif(not shutil.which("sudo"), reason="sudo is not installed")
def test_root_can_run_the_program_as_another_user_through_sudo():
    driver = MOCK_DRIVER["ZE_ENABLE_ALT_DRIVERS"]
    with public_folder(EUSTALL, HOOK, program("ze-linked"), driver, PVC_ELF) as folder:
        command = ["sudo", "-u", "nobody", f"ZE_ENABLE_ALT_DRIVERS={folder}/libmock-driver.so"]
        command += [f"{folder}/ze-linked", f"load:{folder}/loaded.elf", "print:/proc/self/status"]
        result = record_with(folder / "eustall", *command)
    assert "Uid:\t65534" in result.stdout and len(Code().loads) == 1
    assert report("t.eustall")["traces"][0]["command"] == command


def test_each_piece_has_the_code_that_is_loaded_or_was_just_unloaded():
    steps = [LOAD, LOAD_OTHER, "unload", "touch:ready", "await:go", run_step("gemm_naive+0x290")]
    options = ["--switch-output=200ms"]
    with start_recording(program("ze-linked"), *steps, options=options) as recorder:
        wait_for_file("ready")
        later = len(list(Path().glob("t.part*"))) + 2
        wait_for_file(f"t.part{later + 1:04}.eustall")
        Path("go").touch()
        finish(recorder)

    code = Code(f"t.part{later:04}.eustall")
    kept, unloaded = code.loads
    assert code.module_count == 2 and kept["unloaded_ns"] is None and unloaded["unloaded_ns"]
    earlier = Code(f"t.part{later - 1:04}.eustall").loads
    assert [load["time_ns"] for load in earlier] == [kept["time_ns"], unloaded["time_ns"]]
    ips = [ip for piece in sorted(Path().glob("t.part*"))[later:] for ip in report(piece)["ips"]]
    assert [(ip["kernel"], ip["line"]) for ip in ips] == [("gemm_naive", 12)]
