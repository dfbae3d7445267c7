"""CSV, folded stacks and trace events: they agree with the views, and names stay text."""

import csv
import io
import json
import re
import sqlite3
import subprocess
from collections import Counter
from pathlib import Path
from xml.etree import ElementTree

import pytest

import gpu_code
from database import MS
from harness import DATA, REASONS, eustall, report
from reports import gemm, on_terminal, plain, valid_report
from simulator import Simulator

FLAMEGRAPH = Path("/usr/share/perl5/Devel/NYTProf/flamegraph.pl")
GROUPINGS = ["kernel", "function", "line", "ip"]
HOSTILE = [
    b"=cmd|' /C calc'!A0",
    b' @SUM(1);+2;"-3',
    b'a;b 7\nfake;stack 9\r"quoted",comma',
    b"\x1b]0;title\x07\x1b[2J\xc2\x9b31m\xe2\x80\xae",
    b"</script><img src=x onerror=alert(1)>%s%n",
    b"\xff\xfe\xc3 \xed\xa0\x80 caf\xc3\xa9",
]


def export(path, name, *options):
    return eustall("analyze", path, "--format", name, *options, text=False).stdout.decode()


def table(path, *options):
    return list(csv.DictReader(io.StringIO(export(path, "csv", *options), newline="")))


def stacks(path, *options):
    pairs = [line.rsplit(" ", 1) for line in export(path, "folded", *options).splitlines()]
    assert len(dict(pairs)) == len(pairs)
    return {stack: int(count) for stack, count in pairs}


def events(path):
    return json.loads(export(path, "trace-event"))["traceEvents"]


def summed(pairs):
    total = Counter()
    for reason, count in pairs:
        total[reason] += int(count or 0)
    return +total


def test_every_format_and_view_agrees_on_the_totals():
    elf = DATA / "gpu-code" / "pvc" / "loaded.elf"
    base = gpu_code.sections(elf.read_bytes())["gemm_naive"].address % 2**32
    work = {"records": 3000, "zipf": {"count": 400, "base": hex(base), "stride": 8}}
    sim = Simulator("max1550", [work, {"event": "overflow"}, {"records": 500}])
    eustall("record", "-o", "t.eustall", "--", *sim.command(), env=sim.env)
    text = eustall("analyze", "t.eustall", "--module", elf, "--db", "t.db").stdout
    expected = +Counter(sim.truth().delivered.reasons)

    sql = sqlite3.connect("t.db")
    views = "totals stream_totals kernel_totals function_totals line_totals ip_totals"
    for view in [*views.split(), "timeline_totals", "stacks"]:
        sums = sql.execute(f"SELECT sum({'), sum('.join(REASONS)}) FROM {view}").fetchone()
        assert summed(zip(REASONS, sums)) == expected, view
    result = valid_report("t.db")
    assert result["kernels"] and result["attribution"]["unknown"]
    for part in [result["totals"]], result["streams"], result["ips"], result["hosts"]:
        assert summed(pair for row in part for pair in row["reasons"].items()) == expected
    for by in GROUPINGS:
        listed = table("t.db", "--by", by)
        assert summed((name, row[name]) for row in listed for name in REASONS) == expected
        folded = stacks("t.db", "--by", by)
        assert summed((stack.split(";")[-1], n) for stack, n in folded.items()) == expected
    counters = [event for event in events("t.db") if event.get("cat") == "reason"]
    assert summed((event["name"], event["args"]["samples"]) for event in counters) == expected
    assert f"Samples  {sum(expected.values()):,} " in text
    reason, count = expected.most_common(1)[0]
    assert re.search(rf"\n  {reason} +[\d.]+% +{count:,} ", text)


def test_csv_has_a_row_for_each_location():
    path = gemm().save()
    listed = table(path)
    assert [(row["ip"], row["kernel"], row["line"], row["samples"]) for row in listed] == [
        ("0x100030", "gemm", "13", "6000"),
        ("0x100040", "gemm", "3", "3000"),
        ("0x200000", "scale", "", "900"),
        ("0x4000", "", "", "100"),
    ]
    assert table(path, "--top", 2) == listed[:2]


@pytest.mark.parametrize(
    "by, stack",
    [
        ("kernel", "gemm;active"),
        ("function", "gemm;accumulate;times;active"),
        ("line", "gemm;accumulate;times;gemm.cl:3;active"),
        ("ip", "gemm;accumulate;times;gemm.cl:3;+0x40;active"),
    ],
)
def test_stacks_run_from_the_kernel_through_inlined_calls_to_the_reason(by, stack):
    assert stacks(gemm().save(), "--by", by)[stack] == 1999


def test_stacks_without_lines_have_offsets_or_addresses():
    folded = stacks(gemm().save())
    assert (folded["scale;+0x0;send"], folded["[unknown];0x4000;sync"]) == (600, 100)


def test_kernels_with_one_short_name_stay_apart_in_stacks():
    db = plain()
    for kind, count in ("int", 1), ("float", 2):
        db.samples(0, db.kernel(f"k<{kind}>", short_name="k<>"), 0, sbid=count)
    labels = {f"{k['label']};sbid": k["samples"] for k in report(db.save())["kernels"]}
    assert stacks(db.save(), "--by", "kernel") == labels and len(labels) == 2


def test_counters_fall_to_zero_in_silence_and_windows_are_slices():
    db = gemm()
    db.window(0, 405 * MS, 416 * MS, "reset", inferred=1)
    db.event(None, "pause", 700 * MS, 800 * MS, trace=0)
    db.event(0, "frequency", 0, value=1600)
    listed = events(db.save())

    def counter(name):
        return [(e["ts"] / 1000, *e["args"].values()) for e in listed if e["name"] == name]

    assert counter("sbid") == [(0, 7001), (100, 0), (500, 300), (600, 0)]
    assert counter("active") == [(0, 999), (100, 1000), (200, 0)]
    assert counter("frequency") == [(0, 1600)]
    slices = [(e["name"], e["cat"], e["ts"], e["dur"]) for e in listed if e["ph"] == "X"]
    assert slices == [
        ("reset (inferred)", "drop_window", 405000, 11000),
        ("pause", "event", 700000, 100000),
        ("gemm", "kernel", 0, 100000),
        ("gemm", "kernel", 100000, 100000),
        ("scale", "kernel", 500000, 100000),
    ]


def test_a_stream_without_times_says_so_in_trace_events():
    db = plain(start_ns=None, end_ns=None, loss_known=0)
    db.samples(0, address=0x40, sbid=9)
    name, counter, _ = events(db.save())
    assert "times unknown" in name["args"]["name"] and counter["args"] == {"samples": 9}


def test_loss_is_told_where_the_format_cannot_show_it():
    db = gemm()
    assert eustall("analyze", db.save(), "-o", "r.csv").stderr == ""
    db.window(0, 0, MS)
    assert "data was lost" in eustall("analyze", db.save(), "-o", "r.csv", "-o", "r.folded").stderr
    assert eustall("analyze", db.path, "-o", "r.csv", "-o", "r.txt").stderr == ""


@pytest.mark.parametrize(
    "name, format",
    [("r.TXT", "text"), ("r.Json", "json"), ("r.CSV", "csv"), ("r.folded", "folded")]
    + [("r.Trace.JSON", "trace-event"), ("r.perfetto", "trace-event"), ("r.HTM", "html")],
)
def test_an_extension_names_its_format_in_any_letter_case(name, format):
    path = gemm().save()
    eustall("analyze", path, "-o", name)
    assert Path(name).read_text() == export(path, format)


@pytest.fixture
def hostile():
    """Each hostile name in every place that holds text. Kernel n has 2,000 + n samples."""
    db = plain()
    for number, name in enumerate(HOSTILE):
        trace = db.trace([name], path=name, host=name, note=name, filter=name, exit_status=1)
        stream = db.stream(trace, device_name=name, pci_address=name, failure=name, resets=1)
        kernel = db.kernel(name, spill_bytes=8)
        file = db.file(name, name + b"\n" + name)
        db.instruction(kernel, 0, b"load.ugm r9 {$1} // " + name, file, 2)
        db.instruction(kernel, 16, b"add r9 {$1.dst} // " + name, file, 1, name + b"()")
        db.instruction(kernel, 32, name, file, 2)
        db.inlined_call(kernel, 16, 1, name + b"(int)")
        db.samples(stream, kernel, 16, sbid=2000 + number)
        db.timeline(stream, 0, MS, sbid=2000 + number)
        db.window(stream, 0, MS)
        db.event(stream, "other_client", 0, value=1, text=name)
        db.event(stream, "frequency", 0, value=1, text=name)
        db.insert("owned_notices", text=name)
    return db.save()


STEERING = re.compile("[\x00-\x09\x0b-\x1f\x7f-\x9f\u202e]")


def test_no_name_can_steer_a_terminal(hostile):
    outputs = [export(hostile, name, "--top", 99) for name in ("text", "csv", "folded")]
    outputs += [export(hostile, "text", "--by", by) for by in GROUPINGS]
    outputs += [eustall("annotate", hostile).stdout]
    outputs += [
        re.sub(r"\033\[(0|1|2|31|32|36|1;33)m", "", on_terminal(command, hostile))
        for command in ("analyze", "annotate")
    ]
    for output in outputs:
        assert "café" in output and not STEERING.search(output)


def test_json_is_valid_and_keeps_names_whole(hostile):
    for name in "json", "trace-event":
        assert not re.search("[\x00-\x09\x0b-\x1f\x80-\x9f]", export(hostile, name))
    names = [kernel["name"] for kernel in valid_report(hostile)["kernels"]]
    assert names[::-1] == [name.decode(errors="replace") for name in HOSTILE]
    assert any("onerror" in json.dumps(event) for event in events(hostile))


@pytest.mark.parametrize("by", GROUPINGS)
def test_no_name_becomes_a_formula(hostile, by):
    listed = table(hostile, "--by", by)
    assert [int(row["sbid"]) for row in listed] == [2005, 2004, 2003, 2002, 2001, 2000]
    assert listed[-1]["kernel"] == "'" + HOSTILE[0].decode()
    # Also as a spreadsheet splits it that expects semicolons.
    cells = [cell for row in listed for value in row.values() for cell in value.split(";")]
    assert not [cell for cell in cells if re.match(r'[\s"]*[=+@-]', cell)]


def test_no_name_adds_a_frame_or_a_stack(hostile):
    folded = stacks(hostile)
    assert sorted(folded.values()) == [2000, 2001, 2002, 2003, 2004, 2005]
    assert {stack.count(";") for stack in folded} == {4}


@pytest.mark.skipif(not FLAMEGRAPH.exists(), reason="needs libdevel-nytprof-perl")
def test_flamegraph_pl_draws_every_sample(hostile):
    folded = export(hostile, "folded").encode()
    result = subprocess.run(["perl", FLAMEGRAPH], input=folded, capture_output=True, check=True)
    assert b"Ignored" not in result.stderr
    titles = [title.text for title in ElementTree.fromstring(result.stdout).iterfind(".//{*}title")]
    assert "all (12,015 samples, 100%)" in titles
    assert sum(title.startswith("sbid (2,00") for title in titles) == len(HOSTILE)


def test_a_failed_stream_is_told_in_every_export():
    db = plain()
    db.stream(0, failure="the GPU was unplugged")
    path = db.save()
    for name in "csv", "folded":
        assert "a stream failed" in eustall("analyze", path, "--format", name).stderr
    assert "the GPU was unplugged" in export(path, "trace-event")


def test_a_file_that_may_be_cut_is_told_where_no_report_has_room_for_it():
    Path("cut.csv").write_text("offset,active_count\n0x10,12")
    Path("whole.csv").write_text("offset,active_count\n0x10,1234\n")
    caveat = "The file ends without a line break"
    assert caveat in eustall("analyze", "cut.csv", "--format", "csv").stderr
    assert f"after: {caveat}" in eustall("diff", "whole.csv", "cut.csv").stderr
