"""Mesa gives every process's shaders the same addresses, so others' samples can fall on them."""

import json

import gpu_code
import pytest
from harness import eustall
from recording import query, record
from reports import flowed, text_report, valid_report
from shaders import GALLIUM, PROGRAM, Run, shader
from simulator import Simulator


def blur(source=PROGRAM, elf=None):
    run = Run()
    run.launch(run.add(elf or shader("blur", source=source), 50_000), 10)
    run.event("exit", 1, stream=0xFFFFFFFF)
    return run


def statement(run, topic="shared_addresses"):
    found = [item for item in valid_report(run.saved())["trust"] if item["topic"] == topic]
    return found and (found[0]["severity"], found[0]["text"])


def weaknesses():
    clean = blur().saved("clean.eustall")
    result = json.loads(eustall("diff", clean, "run.eustall", "--format=json").stdout)
    return [weakness["kind"] for weakness in result["weaknesses"]]


def with_compositor(run):
    run.event("client", 0, 1, value=7, text="gamescope")
    run.event("other_work", 0, 1, value=60_000_000)
    return run


def test_nothing_is_said_without_evidence():
    run = blur()
    run.sample(0xFFFE0000, 5000)
    run.sample(0x4000, 100)
    assert not statement(run) and "other_clients" not in weaknesses()


@pytest.mark.parametrize("source, api", [(PROGRAM, "Vulkan"), (GALLIUM, "OpenGL or rusticl")])
def test_a_process_that_was_seen_is_named_with_its_work(source, api):
    run = with_compositor(blur(source))
    severity, text = statement(run)
    assert "gamescope (pid 7)" in flowed(text_report("run.eustall"))
    assert severity == "warning" and "up to 6.0% of the time" in text and f"uses {api} too" in text
    assert "other_clients" in weaknesses()


def test_unknown_samples_beside_the_shaders_are_evidence():
    run = blur()
    run.sample(0x4000, 12_500)
    severity, text = statement(run)
    assert severity == "warning" and text.startswith("20.0% of the samples near")
    assert "other_clients" in weaknesses()


def test_that_evidence_outlasts_the_choice_of_a_kernel():
    run = blur()
    run.sample(0x4000, 12_500)
    clean = blur().saved("clean.eustall")
    eustall("analyze", run.saved(), "--kernel", "blur", "--db", "chosen.db")
    for inputs in ["run.eustall", "--kernel", "blur"], ["chosen.db"]:
        assert "20.0% of the samples near" in flowed(text_report(*inputs))
    gate = "--kernel", "blur", "--fail-above", 5, "--format=json"
    result = json.loads(eustall("diff", clean, "run.eustall", *gate, status=1).stdout)
    assert "other_clients" in [weakness["kind"] for weakness in result["weaknesses"]]


def test_a_hidden_compositor_is_only_a_possibility():
    run = blur()
    run.event("unseen_display", 0, 1)
    severity, text = statement(run)
    assert severity == "note" and "hidden from the recorder" in text
    assert "other_clients" in weaknesses()


def test_kernels_are_not_where_a_compositors_shaders_are():
    run = blur(elf=gpu_code.with_code(gpu_code.END_OF_THREAD, "blur"))
    run.event("unseen_display", 0, 1)
    run.sample(0x4000, 12_500)
    assert not statement(run) and "other_clients" not in weaknesses()


def test_the_advice_on_colliding_shaders_fits_vulkan():
    run = Run()
    for name in "first", "second":
        run.launch(run.add(shader(name), offset=0), 1)
    _, text = statement(run, "ambiguous")
    assert "every VkDevice" in text and "ZE_AFFINITY_MASK" not in text


@pytest.mark.parametrize(
    "clients, is_noted",
    [
        ([], False),
        ([{"name": "mutter", "compositor": True}], False),
        ([{"name": "kwin", "compositor": True, "hidden": True}, {"name": "browser"}], True),
    ],
)
def test_the_recorder_notes_a_display_whose_compositor_it_cannot_see(clients, is_noted):
    record(Simulator(workload=[{"ms": 50}], clients=clients))
    assert bool(query("SELECT 1 FROM events WHERE kind = 'unseen_display'")) == is_noted
