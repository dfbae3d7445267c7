"""Instructions travel in the trace. The disassembler is a stand-in that prints their opcode."""

import contextlib
import subprocess
from pathlib import Path

import pytest

import gpu_code
from harness import SANITIZERS, eustall, report
from programs import BMG_ELF, PVC_ELF, program, record, run_step, start_recording, wait_for_file
from simulator import Simulator

LOAD = f"load:{BMG_ELF}"
NAIVE = "node r1"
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


@pytest.mark.parametrize(
    "before", ["*status = 7; return 0", "*(volatile char *)0 = 0", "sleep(20)"]
)
def test_a_disassembler_that_fails_costs_only_the_instructions(before, incapable):
    result = run(disassembler("node", before), timeout=15)
    assert "could not be disassembled" in result.stderr
    profile = report("t.eustall", env=incapable)
    [ip] = profile["ips"]
    assert (ip["line"], ip["instruction"], profile["traces"][0]["complete"]) == (13, None, True)


@pytest.mark.parametrize("victim", ["getpid()", "getppid()"], ids=["library", "recorder's child"])
def test_a_disassembler_that_is_killed_at_work_is_started_again(victim, incapable):
    once = f'if (access("killed", F_OK)) {{ fclose(fopen("killed", "w")); kill({victim}, 9); }}'
    result = run(disassembler("node", once))
    assert Path("killed").exists() and "disassembled" not in result.stderr
    assert texts("t.eustall", env=incapable) == {"gemm_naive": NAIVE}


def test_a_stuck_disassembler_does_not_keep_the_trace_open_until_a_launchers_sigkill():
    steps = [LOAD, run_step("gemm_naive+0x2a0"), "await:never"]
    settings = dict(sim=Simulator("b580"), env=disassembler("node", "sleep(20)"))
    with start_recording(program("ze-linked"), *steps, **settings) as recorder:
        wait_for_file("decoded")
        recorder.terminate()
        # The wait for instructions would take 3 s.
        with contextlib.suppress(subprocess.TimeoutExpired):
            recorder.wait(2.9)
    assert report("t.eustall")["traces"][0]["complete"]


@pytest.mark.parametrize("order", [1, -1])
def test_one_trace_with_instructions_serves_the_others(order, incapable):
    run(incapable)
    Path("t.eustall").rename("bare.eustall")
    run(disassembler("node"))
    inputs = ["bare.eustall", "t.eustall"][::order]
    assert texts(*inputs, env=incapable) == {"gemm_naive": NAIVE}


def test_every_piece_has_its_instructions(incapable):
    work = 'run:{"ms": 900, "addresses": [{"address": "@gemm_naive+0x2a0"}]}'
    options = ["--switch-output=200ms"]
    record(program("ze-linked"), LOAD, work, gpus="b580", env=disassembler("node"), options=options)
    assert Path("decoded").read_text().count("once") == 1
    found = [texts(piece, env=incapable) for piece in Path().glob("t.part*")]
    assert len(found) > 2 and all(piece in ({}, {"gemm_naive": NAIVE}) for piece in found)


@pytest.mark.skipif(bool(SANITIZERS), reason="the end of a recording waits only for seconds")
def test_two_thousand_kernels_that_all_run_at_the_very_end(incapable):
    steps, rows = [], "address,sbid\n"
    for number in range(2000):
        address = 0x8000_F000_0000 + 0x1000 * number
        code = gpu_code.NOP[:12] + number.to_bytes(4, "little") + gpu_code.NOP * 100
        Path(f"{number}.elf").write_bytes(gpu_code.with_code(code, f"k{number}", address))
        steps.append(f"keep:{number}.elf")
        rows += f"{address + 16:#x},9\n"
    Path("all.csv").write_text(rows)
    work = f'run:{{"csv": "{Path("all.csv").resolve()}", "speed": 100}}'
    record(program("ze-linked"), *steps, work, env=disassembler("node"))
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
