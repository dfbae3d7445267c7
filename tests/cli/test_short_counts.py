"""A count of launches that may be short is marked wherever it is shown, and divides nothing."""

import csv
import json
import os
import shutil
import signal
import sqlite3
import subprocess
from contextlib import closing
from pathlib import Path

import pytest

import tracefile
from harness import DATA, SANITIZERS, eustall, report
from pages import show
from programs import PVC_ELF, finish, needs_root, program, record, start_recording, wait_for_file
from recording import wait_until
from reports import validate

NAIVE = [f"load:{PVC_ELF}", "kernel:gemm_naive"]
SAMPLE = 'run:{"exact": [{"address": "@gemm_naive+0x2c8", "reasons": {"sbid": 3000}}]}'
# A child launches, and has no descriptor with which to tell of it.
LOSE_SOME = "without-descriptors:forks:1,launch:7"
# It cannot run under strace.
NO_LEAK_CHECK = {"LSAN_OPTIONS": "detect_leaks=0"}
UNREACHED = "could not reach the recorder"


def run(*steps, options=()):
    return record(program("ze-linked"), *NAIVE, *steps, options=["-f", *options])


def counts(*inputs, **settings):
    profile = report(*inputs, **settings)
    kernels = profile["kernels"] + profile["unsampled_kernels"]
    return [(kernel["launches"], kernel["launches_exact"]) for kernel in kernels]


def words(*arguments):
    return " ".join(eustall(*arguments).stdout.split())


def test_every_report_marks_the_count_and_divides_nothing_by_it():
    run("launch:1200", LOSE_SOME, SAMPLE, "end", options=["-g", "--gpu-time"])
    profile = report("t.eustall", "--db", "t.db")
    validate(profile)
    [kernel], [process], [stack] = (profile[key] for key in ("kernels", "processes", "stacks"))
    for counted in (kernel, process, stack):
        assert (counted["launches"], counted["launches_exact"]) == (1200, False)
    assert kernel["samples_per_launch"] is None
    assert (stack["function"], stack["samples"], stack["estimated"]) == ("launch", 3000, True)
    assert [s["severity"] for s in profile["trust"] if s["topic"] == "launches_missing"] == [
        "warning"
    ]

    for arguments in (
        ["analyze"],
        ["analyze", "--by=kernel"],
        ["analyze", "--by=stack"],
        ["annotate"],
    ):
        text = words(*arguments, "t.eustall").replace("; 1,200 timed", "")
        assert text.count("1,200") == text.count("at least 1,200") > 0, arguments
        assert (
            "amples each" not in text.replace("Launches Samples each", "") and " 2.5 " not in text
        )
        assert "% timed" not in text
    assert "~3,000" in words("analyze", "--by=stack", "t.eustall")

    for by in ("kernel", "stack"):
        result = eustall("analyze", "t.eustall", "--format=csv", "--by", by)
        [row] = csv.DictReader(result.stdout.splitlines())
        assert (row["launches"], row["launches_exact"]) == ("1200", "0")
    for name in ("t.folded", "t.pb.gz"):
        assert "lower bounds" in eustall("analyze", "t.eustall", "-o", name).stderr
    events = json.loads(eustall("analyze", "t.eustall", "--format=trace-event").stdout)
    marks = {e["args"]["launches_exact"] for e in events["traceEvents"] if e.get("cat") == "launch"}
    assert marks == {False}
    with closing(sqlite3.connect("t.db")) as database:
        for view in ("kernel_launches", "geometries", "stack_totals"):
            rows = database.execute(f"SELECT launches, launches_exact FROM {view}").fetchall()
            assert rows == [(1200, 0)]
    assert counts("t.db") == [(1200, False)]


@pytest.mark.parametrize("loss", [[], [LOSE_SOME]])
def test_the_page(page, loss):
    run("launch:1200", *loss, SAMPLE)
    show(page, "t.eustall")
    text = page.text("body")
    assert text.count("1,200") >= 4
    assert text.count("at least 1,200") == (text.count("1,200") if loss else 0)
    assert ("Samples each" in page.text("#kernel-table")) == (not loss)


def test_samples_are_not_shared_among_stacks():
    run("launch:10", "elsewhere:5", LOSE_SOME, SAMPLE, options=["-g"])
    [stack] = report("t.eustall")["stacks"]
    assert (stack["frames"], stack["launches"], stack["samples"]) == (None, 15, 3000)
    [line] = eustall("analyze", "t.eustall", "--format=folded").stdout.splitlines()
    assert "launch" not in line and line.endswith(" 3000")


@pytest.mark.parametrize(
    "steps, evidence",
    [([], ["launched at least 9 times"]), (["launch:1,2,1"], [])],
    ids=["one geometry", "two"],
)
def test_no_finding_rests_on_which_geometry_was_launched_most(steps, evidence):
    run("launch:9,4,1", *steps, LOSE_SOME, SAMPLE)
    findings = [f for f in report("t.eustall")["findings"] if f["kind"] == "occupancy"]
    assert [finding["evidence"].split(" as ")[0] for finding in findings] == evidence


def test_one_short_trace_marks_the_sum():
    run("launch:3", LOSE_SOME, SAMPLE)
    Path("t.eustall").rename("short.eustall")
    run("launch:4", SAMPLE)
    assert counts("t.eustall") == [(4, True)]
    assert (
        counts("t.eustall", "short.eustall") == counts("short.eustall", "t.eustall") == [(7, False)]
    )


@pytest.mark.parametrize("options", [[], ["-g"]])
@pytest.mark.skipif(not shutil.which("strace"), reason="strace is not installed")
def test_a_process_without_a_ring_is_admitted_and_tries_again_only_rarely(options):
    watched = ["strace", "-o", "calls", "-e", "trace=memfd_create", "prlimit", "--fsize=100000"]
    command = [*watched, program("ze-linked"), *NAIVE, "launch:5000"]
    assert UNREACHED in record(*command, options=options, env=NO_LEAK_CHECK).stderr
    assert 0 < Path("calls").read_text().count("memfd_create") < 200
    assert "launches_missing" in [s["topic"] for s in report("t.eustall")["trust"]]


def test_a_process_is_heard_once_it_has_descriptors_again():
    steps = ["fork", "without-descriptors:launch:10", "launch:1000", "join"]
    assert UNREACHED in run(*steps).stderr
    [(launches, is_exact)] = counts("t.eustall")
    assert 980 <= launches <= 1000 and not is_exact


def test_a_process_whose_ring_has_no_room_for_launches():
    command = ["prlimit", f"--fsize={1 << 20}", program("ze-linked"), *NAIVE, "launch:5", SAMPLE]
    record(*command)
    assert counts("t.eustall") == [(0, False)]


@needs_root
def test_a_process_in_another_network_namespace_is_admitted():
    if subprocess.run(["unshare", "--net", "true"]).returncode:
        pytest.skip("there are no network namespaces here")
    assert UNREACHED in record("unshare", "--net", program("ze-linked"), *NAIVE).stderr


def segments_of(recorder):
    rows = [line.split() for line in Path("/proc/sysvipc/shm").read_text().splitlines()[1:]]
    return [int(mode, 8) & 0o777 for _, _, mode, _, pid, *_ in rows if int(pid) == recorder.pid]


@pytest.mark.skipif(not Path("/proc/sysvipc/shm").exists(), reason="segments are not listed")
def test_nobody_can_write_to_the_alarms_and_a_killed_recorder_does_not_leave_them_behind():
    with start_recording(program("ze-linked"), *NAIVE, "touch:ready", "await:go") as recorder:
        wait_for_file("ready")
        modes = segments_of(recorder)
        recorder.kill()
        recorder.wait()
        left = segments_of(recorder)
        Path("go").touch()
    assert modes == [0o400 if os.geteuid() else 0o444] * 2 and not left


@pytest.mark.parametrize("children", [100, 4200])
def test_a_stopped_recorder_counts_all_launches_or_says_so(children):
    if SANITIZERS and children > 100:
        pytest.skip("takes long under a sanitizer")
    steps = [*NAIVE, "touch:ready", "await:go", f"forks:{children},launch:10", "touch:done"]
    with start_recording(program("ze-linked"), *steps) as recorder:
        wait_for_file("ready")
        recorder.send_signal(signal.SIGSTOP)
        os.waitpid(recorder.pid, os.WUNTRACED)
        Path("go").touch()
        wait_for_file("done")
        recorder.send_signal(signal.SIGCONT)
        messages = finish(recorder)
    [(launches, is_exact)] = counts("t.eustall")
    # The queue of a socket holds 4,096 processes at most.
    assert (
        is_exact == (launches == 10 * children) == (UNREACHED not in messages) == (children == 100)
    )


@pytest.mark.parametrize("name, is_exact", [("zexAppendLaunchMock", False), ("zexMock", True)])
def test_a_way_to_launch_that_the_hook_cannot_see(name, is_exact):
    run(f"extension:{name}", "launch:2")
    assert counts("t.eustall") == [(2, is_exact)]


BLOCKING = ["list:synchronous launch:1", "list:regular launch:1 execute:1,synchronous"]


@pytest.mark.parametrize("steps", BLOCKING)
@pytest.mark.parametrize("end", ["returns", "is killed", "outlives the recording"])
def test_a_call_that_blocks(steps, end):
    script = '"$@" >log 2>&1 & echo $! >pid; until [ -e go ]; do sleep 0.01; done'
    script += "" if end == "outlives the recording" else "; wait"
    command = ["sh", "-c", script, "sh", program("ze-linked"), *NAIVE, "launch:2", *steps.split()]
    with start_recording(*command, env={"MOCK_GPU": "hung"}) as recorder:
        wait_for_file("hung")
        try:
            if end == "returns":
                Path("hung").unlink()
            elif end == "is killed":
                wait_until(lambda: Path("pid").exists() and Path("pid").read_text())
                os.kill(int(Path("pid").read_text()), signal.SIGKILL)
            Path("go").touch()
            messages = finish(recorder)
        finally:
            Path("hung").unlink(missing_ok=True)
    assert counts("t.eustall") == [(3, True) if end == "returns" else (2, False)]
    assert ("still waiting" in messages) == (end != "returns")


def test_a_call_that_still_blocks_when_a_recording_in_pieces_ends():
    script = '"$@" >log 2>&1 & until [ -e go ]; do sleep 0.01; done'
    command = ["sh", "-c", script, "sh", program("ze-linked"), *NAIVE, "launch:2"]
    command += BLOCKING[0].split()
    options = ["--switch-output=50ms"]
    with start_recording(*command, options=options, env={"MOCK_GPU": "hung"}) as recorder:
        wait_for_file("hung")
        try:
            Path("go").touch()
            finish(recorder)
        finally:
            Path("hung").unlink()
    assert counts(*sorted(Path().glob("t.part*"))) == [(2, False)]


def test_a_trace_that_is_cut_short_or_damaged():
    run("launch:2", SAMPLE)
    data = Path("t.eustall").read_bytes()
    chunks = list(tracefile.chunks(data))
    Path("cut.eustall").write_bytes(data[: chunks[-1].offset])
    assert counts("cut.eustall", status=3) == [(2, False)]
    end = next(chunk.end for chunk in chunks if chunk.type == 11)
    Path("bad.eustall").write_bytes(data[: end - 4] + b"oops" + data[end:])
    [(launches, is_exact)] = counts("bad.eustall", status=3)
    assert launches < 2 and not is_exact


@pytest.mark.parametrize(
    "evidence, is_exact",
    [
        ("SELECT 1", True),
        ("UPDATE traces SET complete = 0", False),
        (
            "INSERT INTO owned_notices (text, trace) VALUES"
            " ('Some launches are missing, because a process had no room for them"
            " or sent bad data.', 0)",
            False,
        ),
    ],
)
def test_a_database_of_version_2_is_judged_by_its_evidence(evidence, is_exact):
    shutil.copy(DATA / "v2/run.db", "old.db")
    Path("old.db").chmod(0o644)
    with closing(sqlite3.connect("old.db")) as database:
        database.executescript(evidence)
    assert {exact for _, exact in counts("old.db", status=None)} == {is_exact}
