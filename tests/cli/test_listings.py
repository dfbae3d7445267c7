"""Instructions travel in the trace. The disassembler is a stand-in that prints their opcode."""

import re
import signal
import subprocess
from pathlib import Path

import pytest

import gpu_code
from harness import SANITIZERS, eustall, report
from programs import (
    BMG_ELF,
    PVC_ELF,
    finish,
    program,
    record,
    replaces_worker,
    run_step,
    start_recording,
    wait_for_file,
)
from recording import wait_until
from simulator import Simulator
from tracefile import picks

LOAD = f"load:{BMG_ELF}"
NAIVE = "node r1"
# For longer than any test waits.
STUCK = "sleep(600)"
LIBRARY = """
#include <signal.h>
#include <stdio.h>
#include <unistd.h>
static const unsigned char *code;
void *kv_create(int platform, void *bytes, long size, int *status) {
    FILE *log = fopen("decoded", "a");
    if (log) { fputs("once ", log); fclose(log); }
    BEFORE;
    *status = 0;
    return (void *)(code = bytes);
}
int kv_get_inst_size(void *view, int at) { return code[at + 3] & 0x20 ? 8 : 16; }
long kv_get_inst_syntax(void *view, int at, char *text, long size) {
    return snprintf(text, size, "%s r%d", NAME, code[at]);
}
void kv_delete(void *view) {}
"""


def disassembler(name, before=""):
    Path(name).mkdir()
    command = ["cc", "-shared", "-fPIC", f'-DNAME="{name}"', f"-DBEFORE={before}", "-xc", "-"]
    subprocess.run([*command, "-o", f"{name}/libiga64.so.2"], input=LIBRARY, text=True, check=True)
    return {"LD_LIBRARY_PATH": str(Path(name).resolve())}


def texts(*inputs, **settings):
    return {ip["kernel"]: ip["instruction"] for ip in report(*inputs, **settings)["ips"]}


def run(env, *places, **settings):
    steps = [LOAD, run_step(*places or ["gemm_naive+0x2a0"])]
    return record(program("ze-linked"), *steps, gpus="b580", env=env, **settings)


@pytest.fixture
def incapable():
    return disassembler("incapable", "*status = 7; return 0")


def test_only_sampled_kernels_are_disassembled_and_a_local_library_comes_first(incapable):
    result = run(disassembler("node"), "gemm_naive+0x2a0", "gather_sum+0x0")
    assert "disassembled" not in result.stderr
    assert Path("decoded").read_text().count("once") == 2
    assert texts("t.eustall", env=incapable) == {"gemm_naive": NAIVE, "gather_sum": "node r97"}
    assert report("t.eustall", env=incapable)["notices"] == []
    assert texts("t.eustall", env=disassembler("local"))["gemm_naive"] == NAIVE.replace(
        "node", "local"
    )


@pytest.mark.parametrize("before", ["*status = 7; return 0", "*(volatile char *)0 = 0", STUCK])
def test_a_disassembler_that_fails_costs_only_the_instructions(before, incapable):
    result = run(disassembler("node", before))
    assert "could not be disassembled" in result.stderr
    profile = report("t.eustall", env=incapable)
    [ip] = profile["ips"]
    assert (ip["line"], ip["instruction"], profile["traces"][0]["complete"]) == (13, None, True)


@replaces_worker
@pytest.mark.parametrize("victim", ["getpid()", "getppid()"], ids=["library", "recorder's child"])
def test_a_disassembler_that_is_killed_at_work_is_started_again(victim, incapable):
    once = f'if (access("killed", F_OK)) {{ fclose(fopen("killed", "w")); kill({victim}, 9); }}'
    result = run(disassembler("node", once))
    assert Path("killed").exists() and "disassembled" not in result.stderr
    assert texts("t.eustall", env=incapable) == {"gemm_naive": NAIVE}


# Logs for how many milliseconds the thread that writes the trace is prepared to wait.
WAIT_LOGGER = """
#define _GNU_SOURCE
#include <dlfcn.h>
#include <stdio.h>
#include <string.h>
#include <sys/prctl.h>
#include <unistd.h>
int poll(void *fds, unsigned long count, int timeout_ms) {
    char name[16];
    prctl(PR_GET_NAME, name);
    if (timeout_ms > 0 && gettid() != getpid() && strcmp(name, "eustall-write") == 0)
        dprintf(2, "waits %d\\n", timeout_ms);
    return ((__typeof__(poll) *)dlsym(RTLD_NEXT, "poll"))(fds, count, timeout_ms);
}
"""


def test_a_stuck_disassembler_does_not_keep_the_trace_open_until_a_launchers_sigkill():
    command = ["cc", "-shared", "-fPIC", "-xc", "-", "-o", "logger.so"]
    subprocess.run(command, input=WAIT_LOGGER, text=True, check=True)
    sim = Simulator("b580")
    env = disassembler("node", STUCK)
    env["LD_PRELOAD"] = f"{sim.environ['LD_PRELOAD']}:{Path('logger.so').resolve()}"
    steps = [LOAD, run_step("gemm_naive+0x2a0"), "await:never"]
    with start_recording(program("ze-linked"), *steps, sim=sim, env=env) as recorder:
        wait_for_file("decoded")
        recorder.terminate()
        messages = finish(recorder, status=128 + signal.SIGTERM)
    # One step of the wait for instructions, which would otherwise take seven.
    assert sum(map(int, re.findall(r"waits (\d+)", messages))) <= 401
    assert "could not be disassembled" in messages and report("t.eustall")["traces"][0]["complete"]


@pytest.mark.parametrize("order", [1, -1])
def test_one_trace_with_instructions_serves_the_others(order, incapable):
    run(incapable)
    Path("t.eustall").rename("bare.eustall")
    run(disassembler("node"))
    inputs = ["bare.eustall", "t.eustall"][::order]
    assert texts(*inputs, env=incapable) == {"gemm_naive": NAIVE}


def test_every_piece_has_its_instructions(incapable):
    steps = [LOAD]
    for turn in range(3):
        steps += [run_step("gemm_naive+0x2a0"), f"touch:ran{turn}", f"await:go{turn}"]
    settings = dict(
        sim=Simulator("b580"), env=disassembler("node"), options=["--switch-output=200ms"]
    )
    with start_recording(program("ze-linked"), *steps, **settings) as recorder:
        for turn in range(3):
            wait_for_file(f"ran{turn}")
            # The samples are in the piece that is being written, or in the next.
            wait_for_file(f"t.part{len(list(Path().glob('t.part*'))) + 2:04}.eustall")
            Path(f"go{turn}").touch()
        finish(recorder)
    assert Path("decoded").read_text().count("once") == 1
    found = [named for piece in Path().glob("t.part*") if (named := texts(piece, env=incapable))]
    assert len(found) > 1 and all(piece == {"gemm_naive": NAIVE} for piece in found)


@pytest.mark.skipif(bool(SANITIZERS), reason="takes long under a sanitizer")
def test_two_thousand_kernels_that_all_run_at_once(incapable):
    steps, rows = [], "address,sbid\n"
    for number in range(2000):
        address = 0x8000_F000_0000 + 0x1000 * number
        code = gpu_code.NOP[:12] + number.to_bytes(4, "little") + gpu_code.NOP * 100
        Path(f"{number}.elf").write_bytes(gpu_code.with_code(code, f"k{number}", address))
        steps.append(f"keep:{number}.elf")
        rows += f"{address + 16:#x},9\n"
    Path("all.csv").write_text(rows)
    work = f'run:{{"csv": "{Path("all.csv").resolve()}", "speed": 100}}'
    command = [program("ze-linked"), *steps, work, "touch:ran", "await:go"]
    with start_recording(*command, env=disassembler("node")) as recorder:
        wait_for_file("ran")
        wait_until(
            lambda: Path("decoded").exists() and Path("decoded").read_text().count("once") == 2000
        )
        Path("go").touch()
        finish(recorder)
    assert list(texts("t.eustall", env=incapable).values()) == ["node r96"] * 2000


def test_modules_can_be_saved():
    record(program("ze-linked"), LOAD, f"load:{PVC_ELF}", LOAD)
    for _ in range(2):
        paths = eustall("dump", "t.eustall", "--modules", "code").stdout.split()
        assert [gpu_code.sections(Path(path).read_bytes()) for path in paths] == [
            gpu_code.sections(elf.read_bytes()) for elf in (BMG_ELF, PVC_ELF)
        ]
    assert sorted(map(str, Path("code").iterdir())) == sorted(paths)
    assert "cannot" in eustall("dump", "t.eustall", "--modules", paths[0], status=1).stderr


def test_a_trace_without_code_has_no_modules_to_save():
    record("true")
    assert "no GPU code" in eustall("dump", "t.eustall", "--modules", "code", status=1).stderr
    assert not Path("code").exists()


def test_no_arguments_are_kept_of_a_kernel_that_could_not_be_disassembled(incapable):
    steps = [LOAD, "kernel:gemm_naive", "set:3,4,1234567", "launch:1", run_step("gemm_naive+0x2a0")]
    record(program("ze-linked"), *steps, gpus="b580", env=incapable)
    assert report("t.eustall")["kernels"][0]["launches"] == 1
    assert list(picks(Path("t.eustall").read_bytes())) == []
