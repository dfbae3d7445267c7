"""Many inputs in one analysis."""

import csv
import shutil
from pathlib import Path

import pytest

import gpu_code
from database import Database
from harness import BUILD, DATA, eustall, report, needs_disassembler
from tracefile import ALL_STREAMS, Trace, record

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


def test_a_deadline_just_after_the_end_of_its_piece_is_kept():
    first = node_trace(0, run_id="a" * 32, piece=0)
    first.event("deadline", 1.001, stream=ALL_STREAMS)
    first.save("p0", end=1)
    node_trace(0, run_id="a" * 32, piece=1).save("p1", end=1)
    eustall("analyze", "p0", "p1", "--db", "run.db")
    assert "fixed end" in eustall("diff", "run.db", "run.db", "--fail-above", 5, status=1).stdout


def test_of_two_copies_with_the_same_records_the_complete_one_counts():
    trace = node_trace(0)
    trace.save("cut.eustall")
    whole = report(trace.save("whole.eustall", end=1), "--db", "whole.db")
    for other in ("whole.eustall", "whole.db"):
        for inputs in (["cut.eustall", other], [other, "cut.eustall"]):
            assert report(*inputs)["drop_windows"] == whole["drop_windows"]


def counts_and_times(result):
    windows = [(w["cause"], w["start_s"], w["end_s"]) for w in result["drop_windows"]]
    return result["totals"], result["ips"], sorted(windows)


def save_ranges(*ranges):
    trace = node_trace(3)
    trace.reads((0.2, record(0x400010, "pvc", sbid=5)))
    trace.save("t.eustall", end=1)
    for number, times in enumerate(ranges):
        eustall("analyze", "t.eustall", "--time", times, "--db", f"{number}.db")
    return [f"{number}.db" for number in range(len(ranges))]


def test_databases_of_adjoining_times_add_up():
    halves = save_ranges(",0.4", "0.4,")
    whole = counts_and_times(report("t.eustall"))
    assert all(0 < report(half)["totals"]["samples"] < whole[0]["samples"] for half in halves)
    assert counts_and_times(report(*halves)) == whole
    assert counts_and_times(report(*halves, "t.eustall")) == whole
    assert counts_and_times(report("t.eustall", *halves)) == whole


def test_databases_of_overlapping_times_are_refused():
    result = eustall("analyze", *save_ranges(",0.55", "0.4,"), status=3)
    assert "some of the same time" in result.stderr


def test_a_database_without_the_reads_next_to_drops_replaces_none_that_has_them():
    trace = DATA / "v1/run.eustall"
    saved = {
        "early.db": ["--time", ",0.3"],
        "less.db": ["--exclude-drops"],
        "kernel.db": ["--kernel", "gemm_naive"],
        "kernel-less.db": ["--kernel", "gemm_naive", "--exclude-drops"],
    }
    totals = {name: report(trace, *saved[name], "--db", name)["totals"] for name in saved}
    assert report("early.db", "less.db", status=3)["totals"] == totals["less.db"]
    for order in (1, -1):
        assert report(*["kernel.db", "kernel-less.db"][::order])["totals"] == totals["kernel.db"]


@pytest.mark.parametrize("order", [1, -1])
def test_a_profile_keeps_the_code_that_it_was_saved_with(order):
    Path("u.csv").write_text('Kernel, IP[Address], Active[Events]\n"gemm_naive", 2c0, 7\n')
    eustall("analyze", "u.csv", "--module", DATA / "gpu-code/pvc/module.zebin", "--db", "u.db")
    [ip] = report(*["u.csv", "u.db"][::order])["ips"]
    assert (ip["line"], ip["samples"]) == (13, 7)


def test_databases_of_different_kernels_of_one_trace_do_not_pass_for_the_whole():
    [trace] = save_nodes(1)
    for name in ("gemm_naive", "gemm_tiled"):
        eustall("analyze", trace, "--kernel", name, "--db", f"{name}.db")
    result = eustall("analyze", "gemm_naive.db", "gemm_tiled.db", status=3)
    assert "--kernel" in result.stderr


def test_a_filter_that_matched_nothing_is_forgotten_beside_the_whole_trace():
    [trace] = save_nodes(1)
    assert "nomatch" in report(trace, "--kernel", "nomatch", "--db", "n.db")["notices"][0]
    assert "nomatch" in report("n.db")["notices"][0]
    for inputs in (["n.db", trace], [trace, "n.db"]):
        result = report(*inputs)
        assert result["totals"] == report(trace)["totals"]
        assert not [text for text in result["notices"] if "matches" in text]


def test_a_file_that_was_missing_is_forgotten_once_it_has_been_read():
    first, second = save_nodes(2)
    Path(second).rename("elsewhere")
    eustall("analyze", first, second, "--db", "n.db", status=3)
    assert [e["path"] for e in report("n.db", status=3)["unreadable_inputs"]] == [second]
    Path("elsewhere").rename(second)
    for inputs in (["n.db", second], [second, "n.db"], ["n.db", Path(second).resolve()]):
        assert report(*inputs)["unreadable_inputs"] == []


@needs_disassembler
def test_the_best_listing_of_a_kernel_wins_in_either_order():
    first, second = save_nodes(2)
    Path("libiga64.so.1").symlink_to(BUILD / "libeustall-hook.so")
    Path("libiga64.so.2").symlink_to(BUILD / "libeustall-hook.so")
    bare = report(first, "--db", "bare.db", env={"LD_LIBRARY_PATH": "."})
    assert bare["notices"] and not bare["ips"][0]["instruction"]
    expected = report(first, second, "--db", "both.db")
    assert expected["ips"][0]["instruction"]
    eustall("analyze", second, "--db", "full.db")
    for inputs in (["bare.db", second], ["bare.db", "full.db"], ["full.db", "bare.db"]):
        result = report(*inputs)
        assert (result["causes"], result["notices"]) == (expected["causes"], [])
        assert result["ips"][0] == expected["ips"][0]


def test_another_file_of_the_same_name_does_not_make_up_for_a_missing_one(monkeypatch):
    [trace] = save_nodes(1)
    eustall("analyze", trace, "node.eustall", "--db", "n.db", status=3)
    Path("elsewhere").mkdir()
    monkeypatch.chdir("elsewhere")
    eustall("analyze", node_trace(5).save("node.eustall", end=1), "--db", "other.db")
    for other in ("node.eustall", "other.db"):
        result = report("../n.db", other, status=3)
        assert [e["path"] for e in result["unreadable_inputs"]] == ["node.eustall"]
    found = report("../n.db", node_trace(1).save("../node.eustall", end=1))
    assert any("node.eustall was left out" in notice for notice in found["notices"])


def test_different_gpus_at_one_address_are_not_pooled():
    db = Database()
    for host in ("n1", "n2", "n3", "n4"):
        db.samples(db.stream(db.trace(host=host)), address=0x40, sbid=20_000)
    other = dict(device_name="Max 1550", pci_id=0x0BD5, xe_cores=64)
    db.samples(db.stream(db.trace(host="n1"), **other), address=0x40, sbid=64_000)
    result = report(db.save())
    assert [gpu["samples"] for gpu in result["gpus"] if gpu["host"] == "n1"] == [64_000, 20_000]
    assert result["outliers"] == []
