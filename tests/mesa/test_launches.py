"""Dispatches and draws count at each submission, with their geometry, labels and arguments."""

import struct
from collections import Counter

import pytest

import captured
import tracefile
from captured import checked
from harness import eustall, report
from reports import flowed
from scripted import dispatch_each, draw_each, scene, shader

# Numbers that occur nowhere else.
ARGUMENT, OTHER_ARGUMENT = 0x1357, 0x2468


def pipelines(*names):
    return [f"pipeline:{name},{shader(f'{name}.comp')},named,dispatch-base" for name in names]


def geometries(capture):
    query = """SELECT symbol, size_x, size_y, size_z, count_x, count_y, count_z, sum(launches)
        FROM launches JOIN launched_kernels AS k ON k.id = kernel GROUP BY 1, 2, 3, 4, 5, 6, 7"""
    return {(row[0], row[1:4], row[4:7]): row[7] for row in capture.rows(query)}


def test_dispatches_count_at_each_submission(mesa):
    capture = captured.record(
        mesa,
        *pipelines("saxpy", "matmul", "strided"),
        *["bind:saxpy", "dispatch:64", "dispatch:64", "dispatch:5,base=3", "dispatch:indirect"],
        *["bind:matmul", "dispatch:2,3,4", "submit:times=3", "submit:version=2"],
        # None of these reaches the GPU.
        *["bind:strided", "dispatch:7", "reset", "bind:strided", "dispatch:7", "reset:pool"],
        *["commands:unsent", "bind:strided", "dispatch:7", "commands:freed", "bind:strided"],
        *["dispatch:7", "destroy:freed", "commands:empty", "bind:strided", "dispatch:0", "submit"],
        *["commands:a", "bind:matmul", "dispatch:8", "commands:b", "bind:matmul", "dispatch:9"],
        *["submit:a,b", "submit:b,a,version=2", "submit:b"],
    )
    unknown = None, None, None
    assert geometries(capture) == {
        ("saxpy", (64, 1, 1), (64, 1, 1)): 8,
        ("saxpy", (64, 1, 1), (5, 1, 1)): 4,
        ("saxpy", (64, 1, 1), unknown): 4,
        ("matmul", (16, 16, 1), (2, 3, 4)): 4,
        ("matmul", (16, 16, 1), (8, 1, 1)): 2,
        ("matmul", (16, 16, 1), (9, 1, 1)): 3,
    }
    assert capture.rows("SELECT launches_known, launches_missing FROM traces") == [(1, 0)]


def test_many_different_dispatches_keep_their_own_counts(mesa):
    steps = [f"pipeline:p{i},{shader('saxpy.comp')},0=1{i},named" for i in range(2)]
    grid = [f"repeat:60,dispatch:1#,{y}" for y in range(1, 31)]
    steps += ["bind:p0", *grid, "bind:p1", *grid, "submit:times=3"]
    capture = captured.record(mesa, *steps, truth=False)
    assert geometries(capture) == {
        (name, (64, 1, 1), (int(f"1{x}"), y, 1)): 3
        for name in ("p0", "p1")
        for x in range(60)
        for y in range(1, 31)
    }


def test_secondary_command_buffers_count_each_time_that_they_run(mesa):
    capture = captured.record(
        mesa,
        *pipelines("saxpy", "matmul", "strided"),
        f"pipeline:scene,{scene()},named",
        *["commands:often,secondary,simultaneous", "bind:saxpy", "dispatch:2"],
        *["commands:once,secondary", "bind:matmul", "dispatch:3", *draw_each("scene")],
        *["commands:main", "execute:often,once", "execute:often", "bind:strided", "dispatch:4"],
        "submit:times=2",
    )
    assert {key: count for key, count in geometries(capture).items() if key[2][0]} == {
        ("saxpy", (64, 1, 1), (2, 1, 1)): 4,
        ("matmul", (16, 16, 1), (3, 1, 1)): 2,
        ("strided", (64, 1, 1), (4, 1, 1)): 2,
    }
    assert capture.launch_counts["scene (vertex)"] == 2 and capture.notices == []


def test_a_submission_that_waits_for_a_later_signal(mesa):
    """From then on Mesa submits on a thread of its own."""
    capture = captured.record(
        mesa,
        *pipelines("saxpy", "matmul"),
        *["bind:saxpy", "dispatch:2", "submit:wait=1", "signal"],
        *["bind:matmul", "dispatch:3", "transfer:fill", "submit:times=2"],
    )
    capture.check_samples()
    [notice] = capture.notices
    assert "no push constants or size of workgroup" in notice and notice[:40] in capture.text
    assert {(name, groups): count for (name, _, groups), count in geometries(capture).items()} == {
        ("saxpy", (2, 1, 1)): 1,
        ("matmul", (3, 1, 1)): 2,
    }


def test_a_draw_of_any_kind_counts_once(mesa):
    plain = ["indexed", "indirect", "indexed-indirect", "indirect-count", "indexed-indirect-count"]
    plain += ["byte-count", "multi", "multi-indexed"]
    meshes = ["mesh", "mesh-indirect", "mesh-indirect-count"]
    capture = captured.record(
        mesa,
        *[f"pipeline:plain,{scene()},named", f"pipeline:meshes,{scene('task', 'mesh')},named"],
        *[*draw_each("plain"), *(f"draw:{kind}" for kind in plain)],
        # Binding for compute leaves the pipeline for graphics as it is.
        *[*pipelines("saxpy"), *dispatch_each("saxpy"), "draw:multi,draws=3"],
        *["bind:meshes", *(f"draw:{kind}" for kind in meshes), "submit:times=2"],
    )
    capture.check_samples()
    counts = {"plain": 2 * (1 + len(plain) + 3), "meshes": 2 * len(meshes), "saxpy": 2}
    assert capture.launch_counts == {name: counts[name.split()[0]] for name in capture.launched}
    [process] = report(capture.run.trace)["processes"]
    assert (process["launches"], process["launches_exact"]) == (sum(counts.values()), True)


def test_commands_that_take_addresses_count_too():
    capture = captured.record(
        "sid",
        *[f"pipeline:plain,{scene()},named", "bind:plain", "draw:by-address,draws=3"],
        *[*pipelines("saxpy"), "bind:saxpy", "dispatch:by-address", "submit"],
    )
    assert capture.notices == []
    assert (capture.launch_counts["plain (vertex)"], capture.launch_counts["saxpy"]) == (3, 1)


@pytest.mark.parametrize("options", [[], ["-g"]])
def test_labels_become_ranges(mesa, options):
    capture = captured.record(
        mesa,
        *pipelines("saxpy"),
        *["commands:inner,secondary", "bind:saxpy", "dispatch:1", "label:own", "dispatch:2"],
        *["end-label", "commands:a", "bind:saxpy", "dispatch:3", "label:frame", "dispatch:4"],
        *["label:pass 1", "dispatch:5", "execute:inner", "end-label", "label:open"],
        *["commands:b", "bind:saxpy", "dispatch:6", "end-label", "dispatch:7", "end-label"],
        *["dispatch:8", "submit:a", "submit:b"],
        *["commands:c", "bind:saxpy", "label:step", "dispatch:9", "end-label", "dispatch:10"],
        *["queue-label:queue", "submit", "end-queue-label", "submit"],
        options=options,
    )
    labels = {"own", "frame", "pass 1", "open", "step", "queue"}
    query = """SELECT count_x, ifnull(frames, ''), launches FROM launches
        LEFT JOIN call_stacks AS s ON s.id = stack"""
    found, functions = Counter(), set()
    for groups, frames, launches in capture.rows(query):
        names = [line.split("\t")[0] for line in frames.splitlines()]
        found[groups, "/".join(name for name in names if name in labels)] += launches
        functions |= set(names) - labels
    assert found == Counter(
        [(1, "frame/pass 1"), (2, "frame/pass 1/own"), (3, ""), (4, "frame"), (5, "frame/pass 1")]
        + [(6, "frame/open"), (7, "frame"), (8, "")]
        + [(9, "queue/step"), (9, "step"), (10, "queue"), (10, "")]
    )
    assert "step_submit" in functions if options else not functions
    ranges = report(capture.run.trace, "--by", "range")["ranges"]
    assert {entry["name"]: entry["launches"] for entry in ranges}["pass 1"] == 2


def two_arguments():
    steps = *pipelines("matmul"), "bind:matmul", f"push:{ARGUMENT}", "dispatch:2"
    return *steps, f"push:{OTHER_ARGUMENT}", "dispatch:3", "submit"


def holds(capture, number):
    chunks = tracefile.chunks(capture.run.trace.read_bytes())
    sites = [chunk.content for chunk in chunks if chunk.type == tracefile.SITES]
    return any(struct.pack("<I", number) in content for content in sites)


def test_push_constants_are_the_arguments(mesa):
    capture = checked(mesa, *two_arguments())
    picks = tracefile.picks(capture.run.trace.read_bytes())
    values = {pick.group_count[0]: list(pick.arguments.values()) for pick in picks}
    assert struct.pack("<I", ARGUMENT) in values[2]
    assert struct.pack("<I", OTHER_ARGUMENT) in values[3]
    assert holds(capture, ARGUMENT)


def test_no_arguments_keeps_no_push_constants(mesa):
    capture = checked(mesa, *two_arguments(), options=["--no-arguments"])
    assert capture.launch_counts == {"matmul": 2}
    assert not holds(capture, ARGUMENT) and not holds(capture, OTHER_ARGUMENT)


def test_no_launches_still_names_the_shaders(mesa):
    steps = f"pipeline:scene,{scene()},named", *draw_each("scene"), *two_arguments()
    capture = captured.record(mesa, *steps, options=["--no-launches"])
    capture.check_samples()
    assert {"matmul", "scene (vertex)"} < set(capture.launched)
    assert capture.launch_counts == {} and not holds(capture, ARGUMENT)
    assert capture.rows("SELECT launches_known FROM traces") == [(0,)]


def test_no_symbols_captures_nothing(mesa):
    capture = captured.record(mesa, *two_arguments(), options=["--no-symbols"])
    assert capture.loads == [] and not holds(capture, ARGUMENT)
    assert capture.rows("SELECT DISTINCT kind FROM locations") == [("unknown",)]


@pytest.mark.parametrize(
    "option, words",
    [("--no-launches", "they come with launches"), ("--gpu-time", "does not time Vulkan's")],
)
def test_what_an_option_cannot_give_is_explained_in_terms_of_vulkan(option, words):
    steps = *pipelines("saxpy"), "label:step", *dispatch_each("saxpy"), "end-label", "submit"
    capture = captured.record("sid", *steps, options=[option])
    result = eustall("analyze", capture.run.trace, "--by", "range")
    assert words in flowed(result.stdout + result.stderr)
