"""What a kernel was written in, and whether its user can edit it."""

import gpu_code
import pytest
from gpu_code import FIXTURES
from harness import eustall, report
from sampled import trace_of
from tracefile import Trace, record

TORCH = "_ZTSN2at6native3xpu27VectorizedElementwiseKernelILi4E5TwiceEE"
CUTLASS = "_ZTSN7cutlass4gemm6kernel13GemmUniversalIfEE"
OPENMP = "__omp_offloading_fe00_b0c114_"
SYCL_HEADER = "/opt/intel/include/sycl/reduction.hpp"

# A symbol, the file of all its lines or None, and the origin.
CASES = [
    ("blur", "/src/blur.cl", "opencl"),
    ("blur", "/src/1", "opencl"),
    ("blur", None, None),
    ("_ZTS4Blur", "/src/blur.cpp", "sycl"),
    ("_ZTS4Blur", None, "sycl"),
    ("_ZTS4Blur", SYCL_HEADER, "library"),
    ("_ZTS4Blur", "/src/tla/include/cute/arch/copy_xe_2d.hpp", "sycl_tla"),
    (CUTLASS, None, "sycl_tla"),
    (CUTLASS, "/src/tla/include/cutlass/gemm/kernel/xe_gemm.hpp", "sycl_tla"),
    ("_ZTS4BlurIN7cutlass10bfloat16_tEE", "/src/blur.cpp", "sycl"),
    ("matmul", "/src/model.py", "triton"),
    ("matmul", "/venv/lib/python3.12/site-packages/tuned/matmul.py", "triton"),
    ("triton_poi_fused_div_0", None, "triton"),
    ("_ZN8__main__4blurEv", "/src/numba_blur.py", None),
    (OPENMP + "_Z4blur_l2", "/src/blur.c", "openmp"),
    (OPENMP + "_Z4blur_l2", None, "openmp"),
    (OPENMP + "fields_mp_blur__l6", None, "fortran"),
    (OPENMP + "bound_to_c_l6", "/src/blur.F90", "fortran"),
    (TORCH, None, "library"),
    (TORCH, "/src/extension.cpp", "sycl"),
    ("_ZTSN6oneapi3mkl3rng6KernelE", None, "library"),
    ("xe_eltwise_fwd", None, "library"),
    ("xe_eltwise_fwd", "/src/mine.cl", "opencl"),
    ("permute_ref_4376355801560752312_0_0", None, "library"),
    ("sdpa_micro__prefill_4398366916415522003", None, "library"),
    ("blur_20270104", None, None),
    ("CopyBufferToBufferMiddle", None, "library"),
    ("CopyBuffer", None, None),
    ("gemm_kernel", None, None),
    ("gemm_kernel", "/src/gemm.cl", "opencl"),
    ("gemm_kernel", "/src/gemm.py", "triton"),
    ("ref_gemm", None, None),
]


def origin_of(elf, *options):
    [symbol] = gpu_code.sections(elf)
    trace = trace_of(elf, {(symbol, 0): {"active": 1}})
    [kernel] = report(trace, *options)["kernels"]
    return kernel["origin"]


def module(symbol, path=None):
    if path:
        return gpu_code.generated(2, symbol, path=path)
    return gpu_code.with_code(gpu_code.END_OF_THREAD, symbol)


@pytest.mark.parametrize("symbol, path, origin", CASES)
def test_names_and_lines_tell_the_origin(symbol, path, origin):
    assert origin_of(module(symbol, path)) == origin


def test_the_options_move_the_boundary():
    assert origin_of(module("blur", "/src/blur.cl"), "--library-code", "/src/") == "library"
    assert origin_of(module("blur", "/src/blur.py"), "--library-code", "/src/") == "library"
    assert origin_of(module("_ZTS4Blur", SYCL_HEADER), "--own-code", "/sycl/") == "sycl"


def test_a_generated_module_is_a_librarys_in_a_saved_database_too():
    """nGEN, oneDNN's assembler, is known by what it calls the table of its sections' names."""
    marked = [(".shstrtab", gpu_code.STRTAB, b"\0")]
    elf = gpu_code.with_code(gpu_code.END_OF_THREAD, "gemm_kernel", extra_sections=marked)
    assert origin_of(elf) == "library"
    eustall("analyze", "run.eustall", "--db", "run.db")
    assert [kernel["origin"] for kernel in report("run.db")["kernels"]] == ["library"]


def test_shaders_are_their_users():
    trace = Trace()
    trace.reads((0.1, b"".join(record(at, active=1) for at in range(0, 0x4000, 0x40))))
    dump = FIXTURES / "mesa/draw-26.2.6-bmg.txt"
    kernels = report(trace.save("run.eustall", end=1), "--mesa-dump", dump)["kernels"]
    assert len(kernels) > 1 and {kernel["origin"] for kernel in kernels} == {"shader"}
