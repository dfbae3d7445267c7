"""Many inputs in one analysis."""

import csv
import shutil
from pathlib import Path

import gpu_code
from harness import DATA, eustall, report
from tracefile import Trace, record

ELF = (DATA / "gpu-code/pvc/loaded.elf").read_bytes()
KERNEL_COUNT = len(gpu_code.sections(ELF))


def node_trace(number, **options):
    """Each node has the code at other addresses, and samples one bare address too."""
    base = 0x100000 * (number + 1)
    trace = Trace(streams=2, layout="pvc", host=f"node{number}", **options)
    trace.load(trace.module(ELF), [base + 0x1000 * n for n in range(KERNEL_COUNT)])
    trace.event("overflow", 0.1 * number, 0.1 * number + 0.01, stream=1)
    trace.event("frequency", 0, value=1000 + number, text="pl1")
    code = record(base + 0x10, "pvc", sbid=100) + record(base + 0x1020, "pvc", sync=number + 1)
    trace.reads((0.5, code + record(0x40, "pvc", send=7)))
    trace.reads((0.6, code), stream=1)
    return trace


def save_nodes(count):
    return [node_trace(n).save(f"n{n}.eustall", end=1) for n in range(count)]


def test_code_merges_by_identity_and_bare_addresses_do_not():
    result = report(*save_nodes(5))
    assert [e["samples"] for e in result["ips"] if e["kernel"]] == [1000, 30]
    assert [e["samples"] for e in result["ips"] if not e["kernel"]] == [7] * 5
    assert [trace["host"] for trace in result["traces"]] == [f"node{n}" for n in range(5)]
    assert [window["stream"] for window in result["drop_windows"]] == [1, 3, 5, 7, 9]


def test_pieces_of_one_recording_share_their_bare_addresses():
    for piece in range(2):
        node_trace(0, run_id="a" * 32, piece=piece).save(f"p{piece}.eustall", end=1)
    result = report("p0.eustall", "p1.eustall")
    assert [e["samples"] for e in result["ips"] if not e["kernel"]] == [14]


def test_reducing_each_trace_first_gives_the_same_result():
    traces = save_nodes(4)
    for trace in traces:
        eustall("analyze", trace, "--db", f"{trace}.db")
    databases = [f"{trace}.db" for trace in traces]
    eustall("analyze", *databases[:2], "--db", "half.db")
    for name in ("json", "text", "folded", "csv", "trace-event", "html"):
        direct = eustall("analyze", "--format", name, *traces).stdout
        for inputs in (databases, ["half.db", traces[2], databases[3]]):
            assert eustall("analyze", "--format", name, *inputs).stdout == direct


def test_the_same_trace_counts_once_in_any_form():
    [trace] = save_nodes(1)
    alone = report(trace, "--db", "n.db")
    shutil.copy(trace, "copy")
    for inputs in ([trace, trace], [trace, "copy"], ["n.db", trace], [trace, "n.db", "n.db"]):
        result = report(*inputs)
        assert result["totals"] == alone["totals"] and len(result["traces"]) == 1
        assert any("counted" in notice for notice in result["notices"])


def test_of_a_cut_copy_and_the_whole_trace_the_whole_counts():
    trace = node_trace(0)
    trace.save("cut.eustall")
    trace.reads((0.9, record(0x80, "pvc", sbid=50)))
    whole = report(trace.save("whole.eustall", end=1), "--db", "whole.db")
    for second in ("whole.eustall", "whole.db"):
        assert report("cut.eustall", second) == {
            **whole,
            "notices": report("cut.eustall", second)["notices"],
        }
        assert report(second, "cut.eustall")["totals"] == whole["totals"]


def test_an_unreadable_file_among_many_is_named():
    traces = save_nodes(2)
    eustall("analyze", node_trace(7).save("n7", end=1), "--db", "bad.db")
    Path("bad.db").write_bytes(Path("bad.db").read_bytes()[:30000])
    inputs = [traces[0], "absent", "bad.db", traces[1]]
    result = eustall("analyze", *inputs, status=3)
    assert "absent" in result.stderr and "bad.db" in result.stderr
    assert report(*inputs, status=3)["totals"] == report(*traces)["totals"]
    eustall("analyze", "absent", "bad.db", status=1)


def test_bare_addresses_stay_apart_in_every_export():
    traces = [*save_nodes(2), node_trace(1).save("again.eustall", end=1)]
    origins = ["node0", "node1 again.eustall", "node1 n1.eustall"]
    folded = eustall("analyze", "--format", "folded", *traces).stdout.splitlines()
    assert [line for line in folded if "0x40" in line] == [
        f"[unknown];{origin};0x40;send 7" for origin in origins
    ]
    rows = csv.DictReader(eustall("analyze", "--format", "csv", *traces).stdout.splitlines())
    assert sorted(row["origin"] for row in rows if row["ip"] == "0x40") == origins


def test_missing_pieces_of_a_recording_are_told():
    for piece in range(4):
        node_trace(0, run_id="a" * 32, piece=piece).save(f"p{piece}", end=1)

    def said(*pieces):
        return [s["text"] for s in report(*pieces)["trust"] if s["topic"] == "pieces"]

    assert said("p0", "p1", "p2") == []
    assert "2 pieces" in said("p1", "p3")[0]
    eustall("analyze", "p0", "p2", "--db", "part.db")
    assert "lacks pieces" in eustall("diff", "p0", "part.db").stdout


def test_of_two_copies_with_the_same_records_the_complete_one_counts():
    trace = node_trace(0)
    trace.save("cut.eustall")
    whole = report(trace.save("whole.eustall", end=1), "--db", "whole.db")
    for other in ("whole.eustall", "whole.db"):
        for inputs in (["cut.eustall", other], [other, "cut.eustall"]):
            assert report(*inputs)["drop_windows"] == whole["drop_windows"]
