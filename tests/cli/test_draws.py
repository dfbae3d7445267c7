"""A draw runs several shaders, and counts once."""

import csv
import json
import sqlite3
from pathlib import Path

import pytest
from harness import eustall
from reports import flowed, rows, text_report, valid_report
from sampled import page_data
from shaders import DRIVER, FRAGMENT, GALLIUM, RAY_TRACING, VERTEX, Run, shader


def frames(count=10, vertex_samples=1000, wide_samples=8000, path="run.eustall"):
    """Each frame has a dispatch, 3 draws in the label shadows and 1 in the label scene."""
    run = Run()
    programs = [
        run.add(shader("mesh (vertex)", VERTEX), vertex_samples),
        run.add(shader("mesh (fragment SIMD16)", FRAGMENT), 0),
        run.add(shader("mesh (fragment SIMD32)", FRAGMENT), wide_samples),
    ]
    run.draw(programs, 3 * count, stack=run.stack("shadows", "frame"))
    run.draw(programs, count, stack=run.stack("scene", "frame"))
    run.launch(run.add(shader("blur"), 500), count)
    return run.saved(path)


def counts_of(result):
    kernels = result["kernels"] + result["unsampled_kernels"]
    return {kernel["name"]: (kernel["launches"], kernel["draws"]) for kernel in kernels}


@pytest.mark.parametrize("is_saved", [False, True])
def test_only_the_first_stage_has_the_launches(is_saved):
    source = frames()
    if is_saved:
        eustall("analyze", source, "--db", source := "run.db")
    result = valid_report(source)
    assert counts_of(result) == {
        "mesh (vertex)": (40, 40),
        "mesh (fragment SIMD16)": (0, 40),
        "mesh (fragment SIMD32)": (0, 40),
        "blur": (10, None),
    }
    assert [process["launches"] for process in result["processes"]] == [50]
    assert sum(stack["launches"] for stack in result["stacks"]) == 50
    assert [(k["samples_per_launch"], len(k["geometries"])) for k in result["kernels"]] == [
        (200, 0),
        (25, 0),
        (50, 1),
    ]


def test_merged_runs_add_their_draws():
    result = valid_report(frames(), frames(5, path="more.eustall"))
    assert counts_of(result)["mesh (fragment SIMD32)"] == (0, 60)


@pytest.mark.parametrize("vertex_samples", [0, 1000])
def test_a_label_has_the_samples_of_all_stages_and_each_draw_once(vertex_samples):
    result = valid_report(frames(vertex_samples=vertex_samples), "--by", "range")
    quarter = (8000 + vertex_samples) // 4
    assert [(r["name"], r["launches"], r["samples"]) for r in result["ranges"]] == [
        ("shadows", 30, 3 * quarter),
        ("scene", 10, quarter),
        (None, 10, 500),
    ]


def test_every_output_counts_a_draw_once():
    trace = frames()
    eustall("analyze", trace, "--by=kernel", "--db=run.db", "-o", "run.csv")
    db = sqlite3.connect("run.db")
    for table in "launches", "launch_times", "kernel_launches", "stack_totals":
        assert db.execute(f"SELECT sum(launches) FROM {table}").fetchone() == (50,)
    table = list(csv.DictReader(Path("run.csv").read_text().splitlines()))
    assert [(row["stage"], row["launches"], row["draws"]) for row in table] == [
        ("fragment", "0", "40"),
        ("vertex", "40", "40"),
        ("compute", "10", ""),
    ]
    events = json.loads(eustall("analyze", trace, "--format=trace-event").stdout)["traceEvents"]
    assert sum(event["args"]["launches"] for event in events if event.get("cat") == "launch") == 50
    page = page_data(trace)
    assert page["launchCount"] == sum(row["launches"] for row in page["launches"]) == 50
    assert sum(row["launches"] for row in page["timeline"]["launches"] if not row["id"]) == 50


def test_text_calls_them_draws_and_brackets_those_of_later_stages():
    trace = frames()
    assert "50 including 40 draws" in flowed(text_report(trace))
    table = rows(text_report(trace, "--by", "kernel"))
    assert "(40) 200 mesh (fragment SIMD32) draws of an earlier stage".split() in table
    assert "40 25 mesh (vertex) draws".split() in table
    *drawn, dispatched = eustall("annotate", trace).stdout.split("% of all\n")
    assert "Part of 40 draws, with 200 samples each" in drawn[1]
    assert "dispatch" not in "".join(drawn).lower() and "Dispatched 10 times" in dispatched


def test_a_later_stage_keeps_its_draws_when_it_is_chosen_alone():
    result = valid_report(frames(), "--kernel", "*SIMD32*", "--by", "range")
    assert counts_of(result) == {"mesh (fragment SIMD32)": (0, 40)}
    assert [(r["name"], r["samples"]) for r in result["ranges"]] == [
        ("shadows", 6000),
        ("scene", 2000),
    ]
    text = text_report("run.eustall", "--kernel", "*SIMD32*", "--by", "range")
    assert "~6,000 (30) shadows" in flowed(text)


def test_the_draws_of_several_later_stages_are_not_given_as_one_number():
    run = Run()
    vertex = run.add(shader("mesh (vertex)", VERTEX))
    stack = run.stack("pass")
    for name, count in ("a", 10), ("b", 7):
        run.draw([vertex, run.add(shader(f"{name} (fragment)", FRAGMENT))], count, stack=stack)
    text = flowed(text_report(run.saved(), "--kernel", "*fragment*", "--by", "range"))
    assert "2,000 pass" in text and "(10)" not in text


def test_a_shader_that_was_launched_only_at_another_time_has_no_launches():
    run = Run()
    run.launch(run.add(shader("blur")), 5)
    [kernel] = valid_report(run.saved(), "--time", "0.3,1")["kernels"]
    assert kernel["launches"] == 0


def test_diff_divides_each_stage_by_its_draws():
    runs = frames(path="old.eustall"), frames(20, 2000, 16000, path="new.eustall")
    kernels = json.loads(eustall("diff", *runs, "--format=json").stdout)["kernels"]
    [wide] = [kernel["launches"] for kernel in kernels if "SIMD32" in kernel["name"]]
    assert (wide["before"], wide["after"], wide["are_draws"]) == (40, 80, True)
    assert wide["per_launch_change_percent"]["estimate"] == 0
    assert "per draw (40, then 80 draws)" in eustall("diff", *runs).stdout


def test_shaders_that_run_unobserved_have_unknown_launches_and_raise_no_doubt():
    run = Run()
    run.launch(run.add(shader("blur"), 4000), 1)
    run.add(shader("driver_1a2b3c4d", source=DRIVER))
    run.add(shader("shader_1a2b3c4d", source=GALLIUM))
    run.add(shader("rays (ray tracing)", RAY_TRACING))
    result = valid_report(run.saved())
    assert [kernel["launches"] for kernel in result["kernels"]] == [1, None, None, None]
    assert [kernel["launches"] for kernel in page_data("run.eustall")["kernels"]][1:] == [None] * 3
    assert [item for item in result["trust"] if item["severity"] == "warning"] == []


def test_labels_alone_make_flames_but_no_call_sites():
    trace = frames()
    folded = eustall("analyze", trace, "--format=folded", "--by=kernel").stdout
    assert {line.split(";mesh")[0].split(";blur")[0] for line in folded.splitlines()} == {
        "frame;shadows",
        "frame;scene",
        "[no range]",
    }
    assert "record with -g" in eustall("analyze", trace, "--by=stack").stderr


def test_the_hint_on_ranges_fits_vulkan():
    run = Run()
    run.launch(run.add(shader("blur")), 1)
    hint = eustall("analyze", run.saved(), "--by=range").stderr
    assert "vkCmdBeginDebugUtilsLabelEXT" in hint and " -g" not in hint


def test_the_call_site_is_the_programs_own_submission():
    run = Run()
    stack = run.stack(
        "shadows",
        ("libeustall-hook.so", "submit"),
        ("libVkLayer_khronos_validation.so", "QueueSubmit"),
        ("libvulkan.so.1", "vkQueueSubmit"),
        ("libvulkan_helpers.so", "vk::Queue::submit"),
        ("libvulkan_helpers.so", "end_frame"),
        ("game", "main"),
    )
    run.launch(run.add(shader("blur")), 1, stack=stack)
    [found] = valid_report(run.saved())["stacks"]
    assert (found["frames"], found["function"]) == (["main", "end_frame", "shadows"], "end_frame")


def test_the_page_brackets_the_draws_of_a_later_stage(page):
    eustall("analyze", frames(), "-o", "report.html")
    page.open("report.html")
    assert "(40) 200" in flowed(page.find("#kernels tr", "SIMD32").text)
    assert page.find("#launch-scope", "50 launches")
    assert "40 draws" in page.find("#code").text
