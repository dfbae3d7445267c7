"""What reports say of shaders: their names, stages, origins and resources."""

import gpu_code
import pytest
from harness import eustall
from reports import flowed, valid_report
from shaders import DRIVER, FRAGMENT, GALLIUM, OTHER, Run, shader


def kernels_of(*modules):
    run = Run()
    for number, elf in enumerate(modules):
        run.add(elf, samples=1000 - 100 * number)
    return valid_report(run.saved())["kernels"]


def test_the_stage_and_the_source_tell_the_origin():
    kernels = kernels_of(
        shader("xe_eltwise_fwd"),
        shader("driver_1a2b3c4d (fragment SIMD16)", FRAGMENT, DRIVER),
        shader("shader_1a2b3c4d", OTHER, GALLIUM),
        gpu_code.with_code(gpu_code.END_OF_THREAD, "blur"),
    )
    assert [(kernel["stage"], kernel["origin"]) for kernel in kernels] == [
        ("compute", "shader"),
        ("fragment", "library"),
        ("other", "shader"),
        (None, None),
    ]


PLAIN_NAMES = [
    "scene (fragment SIMD16)",
    "saxpy.comp",
    "a::b<c>(d)",
    "void shade<int>(light)",
    "_ZTS4Blur",
    "main::{lambda(int)#1}",
    "__omp_offloading_fe00_b0c114__Z4blur_l2",
]


def test_a_name_is_plain_text_with_or_without_samples():
    run = Run()
    for name in PLAIN_NAMES:
        run.launch(run.add(shader(name)), 1)
        run.launch(run.add(shader(name + "2"), samples=0), 1)
    result = valid_report(run.saved(), "--by", "function")
    for key in "name", "short_name", "label":
        assert sorted(kernel[key] for kernel in result["kernels"]) == sorted(PLAIN_NAMES)
    assert {function["name"] for function in result["functions"]} == set(PLAIN_NAMES)
    unsampled = {kernel["short_name"] for kernel in result["unsampled_kernels"]}
    assert unsampled == {name + "2" for name in PLAIN_NAMES}


def test_a_long_name_keeps_its_stage():
    [kernel] = kernels_of(shader("terrain<" + "layer, " * 20 + "> (fragment SIMD32)", FRAGMENT))
    assert kernel["label"][:-7] == "terrain<layer, layer, lay..., layer, > (fragment SIMD32)"


def test_namesakes_are_labelled_by_what_differs():
    kernels = kernels_of(
        shader("mul", required_work_group_size=[64, 1, 1]),
        shader("mul", required_work_group_size=[128, 1, 1]),
    )
    assert [kernel["label"][8:] for kernel in kernels] == ["-group64", "-group128"]


def test_what_mesa_did_not_tell_stays_unknown():
    """The GPU is unknown, so that no instructions can tell either."""
    kernels = kernels_of(shader("a", product=1), shader("b", product=1, slm_size=0, spill_size=0))
    assert [(k["local_memory_bytes"], k["spill_bytes"], k["threads_per_eu"]) for k in kernels] == [
        (None, None, None),
        (0, 0, None),
    ]


def test_threads_on_xe3_follow_the_blocks_of_registers():
    """The numbers are those of Intel's compute runtime."""
    threads = {32: 10, 96: 10, 97: 8, 128: 8, 160: 6, 192: 5, 193: 4, 256: 4}
    kernels = kernels_of(*(shader("a", product=gpu_code.PTL, grf_count=n) for n in threads))
    assert {kernel["registers"]: kernel["threads_per_eu"] for kernel in kernels} == threads


def test_the_bound_on_a_tiny_dispatch_is_not_zero():
    run = Run()
    elf = shader("sum", grf_count=128, eu_thread_count=8)
    run.launch(run.add(elf), 1, size=(16, 1, 1))
    assert "filling at most 1% of the GPU" in flowed(eustall("annotate", run.saved()).stdout)


@pytest.mark.parametrize(
    "command",
    ["analyze", "analyze --by line", "annotate", "annotate --source-only", "diff run.eustall"],
)
def test_the_lack_of_lines_is_said_once_and_without_advice(command):
    run = Run()
    run.add(shader("_ZTS4Blur"))
    run.add(shader("driver_1a2b3c4d", source=DRIVER))
    result = eustall(*command.split(), run.saved())
    text = flowed(result.stdout + result.stderr)
    assert text.count("Shaders have no source lines, because Mesa keeps none.") == 1
    assert " -g" not in text and "No source line" not in text
