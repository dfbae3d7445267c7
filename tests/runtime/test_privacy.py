"""What real compilers put into a module stays out of the trace, and edits are noticed."""

import os
import shutil
import subprocess
from pathlib import Path

import pytest

import programs
from harness import eustall, report
from reports import flowed
from stack import FEED, HERE, STACK, SYCL, WITH_RUNTIME, built, record

KERNEL = """
__constant char table[] = "private_constant";
__global int private_global;
struct private_type { float private_field; };
inline float helper(float private_parameter) { return private_parameter * 3; }
__kernel void k(__global struct private_type *private_argument) {
    float private_variable = helper(private_argument[0].private_field); // private_comment
    private_argument[1].private_field = table[(int)private_variable] + private_global++;
    printf("private_format %f", private_variable);
}
"""


def held():
    return subprocess.check_output(["zstd", "-dc", "t.eustall"])


def test_opencl_c_keeps_its_names_constants_and_options_to_itself():
    Path("k.cl").write_text(KERNEL)
    steps = ["source:k.cl", "build:-g -cl-std=CL2.0 -DLICENSE_KEY=hunter2 -s k.cl", "kernel:k"]
    record("bmg", "opencl", programs.program("cl-program"), *steps, f"system:{FEED}")
    names = "constant global type field parameter argument variable comment format".split()
    assert [name for name in names if f"private_{name}".encode() in held()] == []
    assert b"hunter2" not in held() and b"helper" in held()
    assert "private_global++" in eustall("annotate", "t.eustall", "--all").stdout


@pytest.mark.parametrize("flags", ["-g", "-gdwarf-5 -gembed-source"])
def test_sycl_keeps_its_command_line_and_an_edit_after_the_build_is_noticed(flags):
    source = Path(shutil.copy(SYCL / "app.cpp", "."))
    compiler = [STACK / "icpx/bin/icpx", "-fsycl", "-O2", "-DLICENSE_KEY=hunter2", *flags.split()]
    subprocess.run([*compiler, "app.cpp", "-o", "app"], check=True)

    def annotated():
        Path("t.eustall").unlink(missing_ok=True)
        record("bmg", "v1", "./app", env={"AFTER": FEED})
        return flowed(eustall("annotate", "t.eustall").stdout)

    assert "Source from ./app.cpp" in annotated()
    assert [text for text in (b"hunter2", b"driver-mode", b"#include") if text in held()] == []
    source.write_text("\n" + source.read_text())
    if "dwarf-5" in flags:
        # The compiler's checksum needs no times.
        os.utime(source, (0, 0))
    assert "app.cpp seems to have changed after it was compiled" in annotated()


def test_ocloc_disassembles_a_saved_module():
    programs.record(programs.program("ze-linked"), f"load:{programs.BMG_ELF}")
    [path] = eustall("dump", "t.eustall", "--modules", "code").stdout.split()
    ocloc = [WITH_RUNTIME, "bmg", "v1", next((STACK / "sid/usr/bin").glob("ocloc-*"))]
    subprocess.run([*ocloc, "disasm", "-file", path, "-dump", "parts"], check=True)
    assert "send" in Path("parts/.text.gemm_naive.asm").read_text()


def test_the_names_of_ranges_are_masked():
    itt, steps = STACK / "itt", Path(programs.program("libze-steps.so"))
    inputs = [HERE / "ranges.cpp", itt / "lib/libittnotify.a", steps, f"-Wl,-rpath,{steps.parent}"]
    programs.record(
        built("ranges", "c++", "-O2", f"-I{itt}/include", *inputs),
        *[f"load:{programs.PVC_ELF}", "kernel:gemm_naive", "push:get token=hunter2 now"],
        *["launch:3", "pop", programs.run_step("gemm_naive+0x0")],
        options=["-g"],
    )
    assert b"hunter2" not in held()
    ranges = report("t.eustall", "--by", "range")["ranges"]
    assert [entry["name"] for entry in ranges] == ["get token=*** now"]
