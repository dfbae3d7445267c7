"""Which GPUs a report is about: those of the command by default, or those of --device."""

import gzip
import json
import sqlite3
from pathlib import Path

import pytest

import gpu_code
import programs
from database import Database
from faults import Fault
from harness import DATA, EUSTALL, eustall, report
from reports import flowed, valid_report
from shells import SHELLS, complete
from simulator import Simulator
from test_diff_recorded import THEN_WAIT_FOR_CLIENT
from tracefile import Trace, record

ELF = (DATA / "gpu-code/pvc/loaded.elf").read_bytes()
CODE = 0x100000
ADDRESSES = [CODE + 0x1000 * n for n in range(len(gpu_code.sections(ELF)))]
MINE, THEIRS = "0000:00:00.0", "0000:01:00.0"
OWN_SAMPLES, OTHER_SAMPLES = 3000, 9000


def shared_node(loads_on=MINE, seen=(0.1, 0.9), **options):
    """The command works on the first GPU, and a colleague on the second, which loses data."""
    trace = Trace(streams=2, layout="pvc", **options)
    start = options.get("start", 0)
    if loads_on is not None:
        trace.load(trace.module(ELF), ADDRESSES, start, pci_address=loads_on)
        trace.reads((start + 0.5, record(CODE + 0x10, "pvc", sbid=100) * 30))
    if seen:
        trace.event("client", *(start + time for time in seen), stream=1, value=77, text="solver")
    trace.reads((start + 0.6, record(0x5000, "pvc", sync=100) * 90), stream=1)
    trace.event("overflow", start + 0.2, start + 0.3, stream=1)
    trace.event("frequency", start, stream=1, value=300, text="thermal")
    trace.event("failure", start + 0.9, stream=1, text="Bad address")
    return trace


def saved(trace=None, name="t.eustall", end=1):
    return (trace or shared_node()).save(name, end=end)


def topics(result):
    return {statement["topic"]: statement for statement in result["trust"]}


def addresses(result):
    return [stream["device"]["pci_address"] for stream in result["streams"]]


def test_a_gpu_that_only_others_used_is_shown_apart():
    result = valid_report(saved())
    assert (result["totals"]["samples"], result["totals"]["reasons"]["sync"]) == (OWN_SAMPLES, 0)
    assert addresses(result) == [gpu["pci_address"] for gpu in result["gpus"]] == [MINE]
    assert result["findings"] and all(finding["kernel"] for finding in result["findings"])
    assert result["drop_windows"] == result["events"] == []
    assert [s for s in result["trust"] if s["severity"] == "warning"] == []
    [gpu] = result["other_gpus"]
    assert (gpu["pci_address"], gpu["index"], gpu["reasons"]["sync"]) == (THEIRS, 1, OTHER_SAMPLES)
    assert gpu["processes"] == [{"pid": 77, "name": "solver"}]


@pytest.mark.parametrize(
    "arguments",
    [
        *(["analyze", "--format", name] for name in "text json csv html folded".split()),
        *(["analyze", "--format", name] for name in ("pprof", "trace-event")),
        ["annotate"],
        *(["diff", "t.eustall", "--format", name] for name in ("text", "json", "html")),
    ],
    ids=" ".join,
)
def test_every_output_leaves_it_out_and_says_so(arguments):
    def output(*more):
        result = eustall(*arguments, saved(), *more, text=False)
        body = gzip.decompress(result.stdout) if "pprof" in arguments else result.stdout
        return body.decode(errors="replace"), result.stderr.decode()

    body, messages = output()
    sentence = f"It has 9,000 samples. --device {THEIRS} shows it"
    assert sentence in flowed(body) + messages
    everything, messages = output("--device", "all")
    assert sentence not in flowed(everything) + messages
    assert "0x5000" not in body and "Bad address" not in body and body != everything


def test_a_diff_finds_no_weakness_in_a_gpu_that_is_apart():
    def warnings(*options):
        result = eustall("diff", saved(name="a"), saved(name="b"), "--format", "json", *options)
        return {weakness["kind"] for weakness in json.loads(result.stdout)["weaknesses"]}

    assert warnings() == warnings("--device", 0) < warnings("--device", "all")
    assert "other_clients" in warnings("--device", "all") - warnings()


def with_change(change, **options):
    def make():
        trace = shared_node(**options)
        change(trace)
        return trace

    return make


def damage(trace):
    trace.load(1, ADDRESSES, pci_address=THEIRS)
    trace.data[-1] ^= 1


DOUBTFUL = {
    "no process was seen there": lambda: shared_node(seen=None),
    "it has samples long after the other process": with_change(
        lambda trace: trace.reads((2.5, record(0x7000, "pvc", sbid=1)), stream=1)
    ),
    "it has samples before the other process": lambda: shared_node(seen=(0.8, 0.9)),
    "a released recorder noted no clients of the command": lambda: shared_node(version=2),
    "the command was seen only in the counters": with_change(
        lambda trace: trace.event("own_client", 0.1), loads_on=None
    ),
}
NO_EVIDENCE = {
    "the hook saw nothing": lambda: shared_node(loads_on=None),
    "the command's GPU was not recorded": lambda: shared_node(loads_on="0000:09:00.0"),
    "a load has no address": with_change(lambda trace: trace.load(1, ADDRESSES)),
    "the command loaded code there": with_change(
        lambda trace: trace.load(1, ADDRESSES, pci_address=THEIRS)
    ),
    "the command worked there unseen by the hook": with_change(
        lambda trace: trace.event("own_client", 0.7, stream=1)
    ),
    "a load was lost": with_change(damage),
}


@pytest.mark.parametrize("case", [*DOUBTFUL, *NO_EVIDENCE])
def test_work_that_may_be_the_commands_is_never_hidden(case):
    path = saved({**DOUBTFUL, **NO_EVIDENCE}[case](), end=3)
    result = report(path, "--db", "t.db", status=None)
    assert result["totals"]["reasons"]["sync"] == OTHER_SAMPLES and result["other_gpus"] == []
    assert ("doubtful_gpus" in topics(result)) == (case in DOUBTFUL)
    assert any("--device" in statement["text"] for statement in result["trust"])
    assert report("t.db", status=None) == result
    assert "doubtful_gpus" not in topics(report(path, "--device", "all", status=None))


@pytest.mark.parametrize("loads_on, is_told", [(MINE, False), (THEIRS, True), (None, True)])
def test_a_silence_is_told_unless_the_command_worked_only_elsewhere(loads_on, is_told):
    trace = Trace(streams=2, layout="pvc")
    if loads_on:
        trace.load(trace.module(ELF), ADDRESSES, pci_address=loads_on)
    trace.reads((0.5, record(CODE + 0x10, "pvc", sbid=100) * 30))
    trace.event("silence", 0, 1, stream=1)
    assert ("silence" in topics(report(saved(trace)))) == is_told


def test_code_that_is_given_marks_a_gpu_as_the_users():
    module = f"{DATA}/gpu-code/pvc/module.zebin@0x5000"
    assert report(saved(), "--module", module)["other_gpus"] == []


def test_the_time_filter_does_not_hide_that_the_command_used_a_gpu():
    trace = shared_node()
    trace.event("own_client", 0.05, stream=1)
    assert report(saved(trace), "--time", "0.4,")["other_gpus"] == []
    assert len(report(saved(), "--time", "0.4,")["other_gpus"]) == 1


def test_the_pieces_of_a_run_are_judged_together():
    def piece(number, **options):
        return shared_node(run_id="a" * 32, piece=number, start=number, **options)

    saved(piece(0, loads_on=None), "idle", end=1)
    saved(piece(1), "busy", end=2)
    both = piece(2)
    both.event("own_client", 2.5, stream=1)
    saved(both, "both", end=3)
    result = report("idle", "busy", "--db", "two.db")
    assert result["totals"]["samples"] == OWN_SAMPLES
    assert [gpu["samples"] for gpu in result["other_gpus"]] == [2 * OTHER_SAMPLES]
    whole = report("idle", "busy", "both")
    assert whole["totals"]["samples"] == 2 * OWN_SAMPLES + 3 * OTHER_SAMPLES
    assert report("two.db", "both")["totals"] == whole["totals"]


@pytest.mark.parametrize("options", [[], ["--slice", "0.1"], ["--kernel", "gemm*"]])
@pytest.mark.parametrize("device", [[], ["--device", "all"], ["--device", 0], ["--device", 1]])
def test_a_database_keeps_what_is_apart(device, options):
    eustall("analyze", saved(), *options, "--db", "once.db")
    eustall("analyze", "once.db", "--db", "twice.db")
    for name in ("json", "trace-event", "text"):
        expected = eustall("analyze", "t.eustall", *options, *device, "--format", name).stdout
        if "--kernel" in options and device == ["--device", 1]:
            assert report("twice.db", *device)["totals"]["samples"] == 0
        else:
            assert eustall("analyze", "twice.db", *device, "--format", name).stdout == expected


def test_the_views_of_a_database_agree_with_its_report():
    eustall("analyze", saved(), "--db", "t.db")
    with sqlite3.connect("t.db") as database:
        assert database.execute(
            "SELECT (SELECT samples FROM totals), (SELECT count(*) FROM windows),"
            " (SELECT sum(samples) FROM apart_samples)"
        ).fetchall() == [(OWN_SAMPLES, 0, OTHER_SAMPLES)]


@pytest.mark.parametrize(
    "device",
    ["1", THEIRS, "01:00.0", "1:0.0", "01:00", "00000000:01:00.0", "node:1", f"NODE {THEIRS}"],
)
def test_a_gpu_can_be_named_in_many_ways(device):
    result = valid_report(saved(), "--device", device)
    assert (addresses(result), result["totals"]["samples"]) == ([THEIRS], OTHER_SAMPLES)
    assert result["traces"][0]["filter"] == f"--device {THEIRS}"
    assert len(result["drop_windows"]) == 1 and result["kernels"] == result["other_gpus"] == []


def test_letters_in_an_address_may_have_any_case():
    path = saved(Trace(streams=12))
    for device in ("0B:00.0", "0b:00.0"):
        assert addresses(report(path, "--device", device)) == ["0000:0b:00.0"]
    assert len(report(path, "--device", "0,2", "--device", 11)["streams"]) == 3
    assert len(report(path, "--device", 0, "--device", "ALL")["streams"]) == 12


@pytest.mark.parametrize("version, index", [(3, 5), (2, 1)])
def test_an_index_is_the_recording_machines_if_the_trace_has_it(version, index):
    path = saved(shared_node(version=version, first_index=4))
    assert addresses(report(path, "--device", index, "--db", "t.db")) == [THEIRS]
    assert addresses(report("t.db", "--device", index)) == [THEIRS]


@pytest.mark.parametrize("device", ["2", "02:00.0", "0001:01:00.0", "other:1", "/dev/dri/card0"])
def test_a_device_that_matches_nothing_is_an_error_that_lists_the_gpus(device):
    result = eustall("analyze", saved(), "--device", 0, "--device", device, status=1)
    assert f"'{device}' matches no GPU" in result.stderr and result.stdout == ""
    assert f"0 at {MINE} (Test GPU), 1 at {THEIRS} (Test GPU)" in result.stderr


def test_in_a_job_a_gpu_is_chosen_on_every_host_or_on_one():
    paths = [saved(shared_node(host=f"n{n}.example"), f"n{n}") for n in (1, 2, 12)]
    assert f"--device n1.example:{THEIRS} shows the first" in flowed(
        eustall("analyze", *paths).stdout
    )
    assert report(*paths, "--device", 1)["totals"]["samples"] == 3 * OTHER_SAMPLES
    assert report(*paths, "--device", "n1")["totals"]["samples"] == OWN_SAMPLES + OTHER_SAMPLES
    result = report(*paths, "--device", "n2:0", "--device", "n12.example/01:00.0")
    assert result["totals"]["samples"] == OWN_SAMPLES + OTHER_SAMPLES
    assert [trace["filter"] for trace in result["traces"]] == [
        f"--device n2.example:{MINE}",
        f"--device n12.example:{THEIRS}",
    ]
    assert "n12.example:1 at" in eustall("analyze", *paths, "--device", "n3", status=1).stderr


def test_the_devices_of_another_tools_profile_go_by_its_numbers():
    table = '=== Device #{} Metrics ===\nKernel, IP[Address], Active[Events]\n"k", 80, {}\n'
    Path("p.csv").write_text(table.format(2, 7) + table.format(5, 30))
    assert report("p.csv", "--device", 5)["totals"]["samples"] == 30


def test_a_database_of_one_gpu_holds_nothing_of_the_other_and_does_not_pass_for_the_whole():
    options = ["--time", ",0.95", "--kernel", "*"]
    eustall("analyze", saved(), "--device", 0, *options, "--db", "mine.db")
    assert b"solver" not in Path("mine.db").read_bytes()
    [trace] = report("mine.db", "--device", "00:00.0")["traces"]
    assert trace["filter"] == f"--time ,0.95 --device {MINE} --kernel *"
    eustall("analyze", "t.eustall", "--device", 1, "--db", "theirs.db")
    assert b"gemm" not in Path("theirs.db").read_bytes()
    assert report("theirs.db")["totals"]["samples"] == OTHER_SAMPLES
    assert report("theirs.db", "t.eustall")["totals"]["samples"] == OWN_SAMPLES
    eustall("analyze", "mine.db", "theirs.db", status=3)
    difference = json.loads(eustall("diff", "theirs.db", "t.eustall", "--format", "json").stdout)
    assert f"--device {THEIRS}" in json.dumps(difference)


@pytest.mark.parametrize("address, launches", [("0000:04:00.0", 3), (None, None)])
def test_launches_go_with_their_gpu(address, launches):
    db = Database()
    trace = db.trace(launches_known=1)
    kernel = db.kernel("gemm", identity="k")
    names = dict(identity="k", symbol="gemm", name="gemm", short_name="gemm")
    launched = db.add("launched_kernels", **names)
    for where, count in (("0000:03:00.0", 3), (address, 40)):
        db.samples(db.stream(trace), kernel=kernel, offset=0, sbid=100)
        db.add("launches", trace=trace, kernel=launched, pci_address=where, launches=count)
    assert report(db.save())["kernels"][0]["launches"] == 43
    assert report(db.save(), "--device", 0)["kernels"][0]["launches"] == launches


@pytest.mark.parametrize("device", [[], ["--device", "node:1"]])
def test_a_failed_allocation_never_gives_another_choice_of_inputs_or_gpus(device):
    eustall("analyze", saved(), "--time", ",0.7", "--db", "early.db")
    eustall("analyze", "t.eustall", "--time", "0.3,", "--db", "late.db")
    arguments = ["analyze", "early.db", "late.db", "--format", "json", *device]
    counter = Fault.allocation(0)
    expected = eustall(*arguments, env=counter.env(), status=3).stdout
    statuses = set()
    for n in range(1, counter.seen, counter.seen // 60):
        fault = Fault.allocation(n)
        result = eustall(*arguments, env=fault.env(), status=None)
        assert result.returncode == 1 or (result.returncode, result.stdout) == (3, expected), n
        statuses.add(result.returncode)
    assert 1 in statuses


def test_a_recording_keeps_the_index_that_record_took():
    sim = Simulator({"preset": "b580", "count": 3})
    eustall("record", "-o", "t.eustall", "-d", 2, "--", "true", env=sim.env)
    [stream] = report("t.eustall", "--device", 2)["streams"]
    assert stream["device"]["index"] == 2


@pytest.mark.parametrize("has_child", [False, True])
def test_a_simulated_colleagues_gpu_is_set_apart_unless_the_command_works_there_too(has_child):
    # The hook does not see the child, as it would not see a Vulkan program.
    child = {"name": "renderer", "gpu": 1, "child": True, "runs_steps": True}
    clients = [{"name": "colleague", "gpu": 1, "busy": 0.9}, *[child] * has_child]
    sim = Simulator({"preset": "max1100", "count": 2}, clients=clients)
    own = {"gpus": [0], "exact": [{"address": "@gemm_naive+0x2c0", "reasons": {"sbid": 3000}}]}
    other = {"gpus": [1], "exact": [{"address": "0x5000", "reasons": {"sync": 9000}}]}
    steps = [f"load:{programs.PVC_ELF}", "kernel:gemm_naive", "launch:3"]
    steps += ["run:" + json.dumps(work) for work in (own, other)]
    environment = {**sim.env, **programs.MOCK_DRIVER, "ZE_AFFINITY_MASK": "0"}
    command = [
        "sh",
        "-c",
        THEN_WAIT_FOR_CLIENT,
        "t.eustall",
        EUSTALL,
        programs.program("ze-linked"),
    ]
    eustall("record", "-o", "t.eustall", "--", *command, *steps, env=environment)
    result = report("t.eustall", "--db", "t.db")
    assert result["totals"]["samples"] == (12000 if has_child else 3000)
    assert [gpu["samples"] for gpu in result["other_gpus"]] == ([] if has_child else [9000])
    with sqlite3.connect("t.db") as database:
        work = [row[0] for row in database.execute("SELECT work_of FROM streams ORDER BY id")]
    assert work == ["kernels", *["command"] * has_child]


@pytest.mark.parametrize("shell", SHELLS)
def test_shells_offer_all_and_no_node(shell):
    lines = [f"eustall {command} --device " for command in ("analyze", "annotate", "diff")]
    assert complete(shell, lines) == dict.fromkeys(lines, {"all"})
