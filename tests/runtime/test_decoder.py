"""Our model of an instruction agrees with libiga64's, on code that others generate."""

import json
import re
import subprocess
from collections import Counter

import pytest

import models
from gpu_code import FIXTURES
from harness import eustall, shared_data
from programs import PROGRAMS, program
from stack import PRESETS, clblast, openvino, record

MESA = FIXTURES / "mesa"
# Mesa prints this immediate where it fills in an address later.
MESA_PLACEHOLDER = 0x4A7CC037
REGISTER_BYTES = 64
# The registers that a 2D message fills or stores, where libiga prints how many.
PRINTED_LENGTH = re.compile(
    r"load_block2d\S* \(\S+\) r\d+:(\d+)|rd:([1-9]\d*); load_block2d"
    r"|store_block2d\S* \(\S+\) \[\S+\] r\d+:(\d+)|null \S+ r\d+:(\d+) .* store_block2d"
)


def registers_of(block):
    """Each block starts in a new register, and each of its rows is padded to a power of two."""
    across, down = block["width"], block["rows"]
    if block["form"] == "transposed":
        across, down = down, across
    row_bytes = block["value_bytes"] << (across - 1).bit_length()
    return -(-row_bytes * down // REGISTER_BYTES) * block["blocks"]


class Code:
    """The kernels of some modules, once they have passed the checks that hold for all code."""

    def __init__(self, *arguments):
        output = subprocess.check_output([PROGRAMS / "decoder-check", *arguments])
        self.kernels = [json.loads(line) for line in output.splitlines()]
        self.names = Counter(re.sub(r"_+\d{6}.*", "", kernel["name"]) for kernel in self.kernels)
        self.opcodes = sum((Counter(kernel["opcodes"]) for kernel in self.kernels), Counter())
        self.compared = sum(kernel["compared"] for kernel in self.kernels)
        self.messages = [message for kernel in self.kernels for message in kernel["messages"]]
        self.classes = Counter(message["class"] for message in self.messages)
        self.rectangles = [message for message in self.messages if "block" in message]

        for kernel in self.kernels:
            found = [d for d in kernel["disagreements"] if d["ours"] != MESA_PLACEHOLDER]
            assert found == [], kernel["name"]
            assert kernel["compared"] in (0, sum(kernel["opcodes"].values()))
            assert kernel["live_registers"] > 0, kernel["name"]
            assert kernel["live_registers"] <= kernel["registers"] or not kernel["compared"]
        others = [message["text"] for message in self.messages if message["class"] == "other"]
        assert [text for text in others if "EOT" not in text] == []
        self.measured = sum(map(self.check_length, self.rectangles))

    @staticmethod
    def check_length(message):
        """Returns whether libiga printed one."""
        assert message["block"]["width"], message
        count = registers_of(message["block"])
        if message["class"] == "global_load":
            assert message["result_bytes"] == count * REGISTER_BYTES, message
        printed = PRINTED_LENGTH.search(message["text"])
        if printed:
            # The field for a length has five bits.
            assert int(printed[printed.lastindex]) == min(count, 31), message
        return bool(printed)

    def of(self, name):
        [kernel] = [kernel for kernel in self.kernels if kernel["name"] == name]
        return kernel


def compiled(gpu, *command):
    record(gpu, "opencl", *command, env={"AFTER": "true"}, timeout=600)
    return Code(*eustall("dump", "t.eustall", "--modules", "code").stdout.split())


@pytest.mark.parametrize("gpu", [gpu for gpu in PRESETS if gpu != "pvc"])
def test_onednn(gpu):
    models.write("model.xml")
    code = compiled(gpu, openvino(), "model.xml")
    assert code.names["gemm_kernel"] >= 4 and code.names["gen_conv"] >= 2
    assert code.names["sdpa_micro__prefill"] >= 1
    assert code.compared > 10_000 and len(code.opcodes) >= 25 and code.opcodes["dpas"] > 300
    assert len(code.rectangles) > 200 and code.measured > 20
    assert {"prefetch", "global_load", "local_load", "barrier"} <= set(code.classes)


def test_openvino_refuses_pvc():
    """If this fails, let test_onednn have that GPU too."""
    models.write("model.xml")
    result = record("pvc", "opencl", openvino(), "model.xml", env={"AFTER": "true"}, status=1)
    assert "Context was not initialized" in result.stderr


@pytest.mark.parametrize("gpu", PRESETS)
def test_clblast(gpu):
    code = compiled(gpu, clblast())
    assert {"Xaxpy", "Xnrm2", "Xgemv", "Xher2", "Xgemm", "XgemmUpper"} <= set(code.names)
    assert len(code.kernels) >= 30 and code.compared > 8_000 and len(code.opcodes) >= 20
    assert {"global_load", "global_store", "local_load", "local_store"} <= set(code.classes)


@pytest.mark.parametrize("gpu", PRESETS)
def test_spills_and_private_arrays_are_not_global_memory(gpu):
    steps = [f"source:{FIXTURES}/private.cl", "build:", "kernels"]
    code = compiled(gpu, program("cl-program"), *steps)
    classes = Counter(message["class"] for message in code.of("spills")["messages"])
    # The source has 320 stores and one more load, which the compiler may unroll.
    assert classes["global_store"] == 320 and 321 <= classes["global_load"] < 340
    assert classes["scratch"] > 100
    # The compiler spills only once it has used up the registers.
    assert code.of("spills")["live_registers"] > 0.85 * code.of("spills")["registers"]
    classes = Counter(message["class"] for message in code.of("private_array")["messages"])
    assert classes["global_store"] == 1 and classes["scratch"] >= 4


# As the built-in functions of matrix.cl name them.
LOADED_SHAPES = {
    "tile_tiny": {"16x8x2 plain", "16x32x1 vnni"},
    "no_prefetch": {"16x32x2 plain", "16x32x2 vnni"},
    "small_blocks": {"16x8x1 plain", "16x16x1 vnni"},
    "packs_by_moves": {"16x32x2 plain"},
    "unpack_for_8_rows": {"16x8x2 plain", "16x4x1 plain"},
    "no_blocks": set(),
}


@pytest.mark.parametrize("gpu", ["pvc", "bmg", "cri"])
def test_matrix_kernels(gpu):
    code = Code(*shared_data("matrix").glob(f"*-{gpu}.zebin"))
    assert code.compared > 4_000 and code.measured > 100 and code.classes["prefetch"] >= 9
    for name, shapes in LOADED_SHAPES.items():
        loads = [m for m in code.of(name)["messages"] if m["class"] == "global_load"]
        form = "{width}x{rows}x{blocks} {form}"
        assert {form.format(**load["block"]) for load in loads if "block" in load} == shapes


def test_calls():
    code = Code(*(FIXTURES / name / "loaded.elf" for name in ["bmg-stackcall", "bmg-indirect"]))
    assert {"call", "calla", "ret"} <= set(code.opcodes)


@pytest.mark.parametrize("version", ["25.0.7-bmg", "26.2.6-bmg", "26.2.6-ptl"])
def test_mesas_compute_shaders(version):
    modules = list((MESA / f"compute-{version}").iterdir())
    from_bytes = Code(*modules)
    from_text = Code("--mesa", MESA / f"compute-{version}.txt", *modules)
    assert from_text.compared == from_bytes.compared > 300
    assert {"global_load", "local_load", "local_store", "scratch"} <= set(from_text.classes)
    assert {"if", "break", "while"} <= set(from_text.opcodes)


@pytest.mark.parametrize("version", ["25.0.7-bmg", "26.2.6-bmg"])
def test_mesas_vertices_pixels_and_rays(version):
    modules = list((MESA / f"stages-{version}").iterdir())
    from_bytes = Code(*modules)
    from_text = Code("--mesa", MESA / f"stages-{version}.txt", *modules)
    assert from_text.compared == from_bytes.compared > 400
    assert {"input", "output", "sampler", "ray_tracing", "barrier"} <= set(from_text.classes)
    # The ray query reads its descriptor as other shaders read scratch.
    assert "scratch" not in from_text.classes
