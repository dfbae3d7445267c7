"""The options of analyze that select samples, and what it does with files."""

import ctypes
import json
import os
import resource
import sqlite3
import stat
from pathlib import Path

import pytest

from harness import DATA, eustall, report
from reports import gemm, plain
from tracefile import Trace, record


@pytest.fixture(autouse=True)
def trace(in_scratch_directory):
    trace = Trace()
    trace.event("overflow", 0.200, 0.208)
    trace.event("overflow", 0.208, 0.210)
    trace.reads(
        (0.100, record(0x40, sbid=1)),
        (0.212, record(0x80, send=20)),
        (0.300, record(0x40, sbid=100, active=2)),
        (1.500, record(0x40, sync=200)),
    )
    return trace.save("t.eustall", end=2)


def test_touching_windows_merge():
    [window] = report("t.eustall")["drop_windows"]
    assert (window["cause"], window["start_s"], window["end_s"]) == ("overflow", 0.2, 0.21)


@pytest.mark.parametrize(
    "span, samples, windows",
    [("0,0.3", 21, 1), ("300ms,1s", 102, 0), ("1,", 200, 0), (",150ms", 1, 0), ("1m, 1h", 0, 0)],
)
def test_a_time_range_includes_its_start_but_not_its_end(span, samples, windows):
    result = report("t.eustall", "--time", span)
    assert result["totals"]["samples"] == samples and len(result["drop_windows"]) == windows


def test_excluding_drops_leaves_out_the_reads_that_touch_a_window():
    result = report("t.eustall", "--exclude-drops")
    assert [(entry["ip"], entry["samples"]) for entry in result["ips"]] == [("0x40", 303)]
    assert result["totals"]["records"] == 3 and len(result["drop_windows"]) == 1


def test_slices_hold_each_location_and_add_up():
    eustall("analyze", "t.eustall", "--slice", "250ms", "--db", "t.db")
    rows = sqlite3.connect("t.db").execute(
        "SELECT start_ns / 1000000, end_ns / 1000000, address, samples"
        " FROM slice_samples JOIN locations ON id = location ORDER BY 1, 3"
    )
    assert list(rows) == [
        (0, 250, 0x40, 1),
        (0, 250, 0x80, 20),
        (250, 500, 0x40, 102),
        (1500, 1750, 0x40, 200),
    ]


def test_suspect_reads_count_only_once_acquitted():
    trace = Trace()
    trace.reads((0.1, record(0x40, sbid=1)), (0.9, record(0x40, sbid=10)), suspect=True)
    trace.event("acquittal", 0.1, 0.2)
    result = report(trace.save("suspect.eustall", end=1))
    assert result["totals"]["samples"] == 1
    [window] = result["drop_windows"]
    assert window["cause"] == "reset" and window["inferred"] and window["end_s"] == 0.9


def test_a_database_gives_the_report_of_its_trace_and_stays_unchanged():
    direct = report("t.eustall", "--db", "t.db")
    stored = Path("t.db").read_bytes()
    assert report("t.db") == direct
    assert report("-", input=stored, text=False) == direct
    assert Path("t.db").read_bytes() == stored
    assert sorted(os.listdir()) == ["t.db", "t.eustall"]
    assert stat.S_IMODE(os.stat("t.db").st_mode) == 0o600
    pragmas = "application_id", "user_version", "journal_mode", "integrity_check"
    values = [sqlite3.connect("t.db").execute(f"PRAGMA {name}").fetchone()[0] for name in pragmas]
    assert values == [0x45555354, 3, "delete", "ok"]


@pytest.mark.parametrize("option", ["--time=0,1", "--exclude-drops", "--slice=1"])
def test_a_database_cannot_be_filtered_by_time(option):
    eustall("analyze", "t.eustall", "--db", "t.db")
    assert "needs the trace" in eustall("analyze", "t.db", option, status=1).stderr


def test_each_output_gets_the_format_of_its_extension():
    result = eustall("analyze", "t.eustall", "-o", "r.JSON", "-o", "r.txt")
    assert result.stdout == ""
    assert json.loads(Path("r.JSON").read_text()) == report("t.eustall")
    assert Path("r.txt").read_text() == eustall("analyze", "t.eustall").stdout


def test_data_is_replaced_only_with_force_and_an_input_never():
    original = Path("t.eustall").read_bytes()
    os.symlink("t.eustall", "link.json")
    for option, path in [("--db", "t.eustall"), ("-o", "link.json")]:
        assert "input" in eustall("analyze", "t.eustall", "-f", option, path, status=1).stderr
    assert Path("t.eustall").read_bytes() == original

    eustall("analyze", "t.eustall", "--db", "old.json")
    for option in ("--db", "-o"):
        assert "-f" in eustall("analyze", "t.eustall", option, "old.json", status=1).stderr
    eustall("analyze", "t.eustall", "--db", "old.json", "-f")
    both = eustall("analyze", "t.eustall", "--db", "x.json", "-o", "./x.json", status=1)
    assert "both" in both.stderr


@pytest.mark.parametrize(
    "arguments",
    "--time=3 --time=2,1 --time=1x,2 --top=0 --top=-1 --top=1e3 --slice=0 --slice=nan --format=xml"
    " --by=thread --output=report.xyz --nonsense --top".split(),
)
def test_a_wrong_option_is_a_usage_error(arguments):
    result = eustall("analyze", "t.eustall", arguments, status=2)
    assert result.stdout == "" and "--help" in result.stderr


def test_a_full_device_as_standard_output_is_a_failure():
    with open("/dev/full", "w") as full:
        assert "No space" in eustall("analyze", "t.eustall", stdout=full, status=1).stderr


def test_a_limit_on_file_size_is_an_error_that_leaves_nothing_behind():
    def limit():
        resource.setrlimit(resource.RLIMIT_FSIZE, (1000, 1000))

    for option, path in ("-o", "r.html"), ("--db", "r.db"):
        result = eustall("analyze", "t.eustall", option, path, status=1, preexec_fn=limit)
        assert f"cannot write {path}" in result.stderr
    assert os.listdir() == ["t.eustall"]


@pytest.mark.parametrize("option", ["--time=0,1", "--exclude-drops", "--slice=1"])
def test_imported_records_cannot_be_filtered_by_time_or_drops(option):
    eustall("import", "-", "--layout=xe2", "-o", "i", input=record(0x40, sbid=1), text=False)
    assert "imported records" in eustall("analyze", "i", option, status=1).stderr


def test_a_counter_that_an_input_lacks_stays_unknown_beside_an_idle_stream():
    db = plain()
    db.stream(0)
    db.samples(0, address=0x40, sbid=9)
    with sqlite3.connect(db.save()) as saved:
        saved.execute("UPDATE samples SET other = NULL")
    reasons = report(db.path)["totals"]["reasons"]
    assert (reasons["sbid"], reasons["send"], reasons["other"]) == (9, 0, None)


def test_a_database_keeps_nothing_of_the_kernels_that_a_filter_left_out():
    source = gemm(text="the source of gemm").save()
    eustall("analyze", source, "--kernel", "scale", "--db", "scale.db")
    for secret in b"the source of gemm", b"accumulate", b"load.ugm":
        assert secret in Path(source).read_bytes() and secret not in Path("scale.db").read_bytes()


def test_a_file_that_cannot_be_read_is_replaced_only_with_force():
    def give_up_reading_everything():
        pr_capbset_drop, cap_dac_override, cap_dac_read_search = 24, 1, 2
        for capability in cap_dac_override, cap_dac_read_search:
            ctypes.CDLL(None).prctl(pr_capbset_drop, capability, 0, 0, 0)

    os.chmod(Trace().save("theirs", end=1), 0o200)
    arguments = "analyze", "t.eustall", "--format=text", "-o", "theirs"
    assert "-f would" in eustall(*arguments, status=1, preexec_fn=give_up_reading_everything).stderr


def test_a_forgotten_name_does_not_cost_the_first_input():
    profile = (DATA / "imports/unitrace-u2.csv").read_bytes()
    Path("first.csv").write_bytes(profile)
    assert "another tool's" in eustall("analyze", "-o", "first.csv", "t.eustall", status=1).stderr
    assert Path("first.csv").read_bytes() == profile
    message = eustall("analyze", "--db", "t.eustall", "first.csv", status=1).stderr
    assert "is no database" in message and "add -f" not in message
    assert "needs a value" in eustall("analyze", "-o", "--", "t.eustall", status=2).stderr


def test_its_own_reports_are_replaced_without_force():
    for name in ("r.csv", "r.txt", "r.json", "r.html", "r.folded"):
        eustall("analyze", "t.eustall", "-o", name, "--time", "0,0.15")
        earlier = Path(name).read_text()
        eustall("analyze", "t.eustall", "-o", name)
        assert Path(name).read_text() != earlier


def test_a_report_that_cannot_be_created_is_noticed_before_anything_is_written():
    eustall("analyze", "t.eustall", "--db", "t.db", "-o", "absent/r.txt", status=1)
    assert os.listdir() == ["t.eustall"]


def test_an_option_that_finds_nothing_says_so():
    assert "ends at 2.000 s" in eustall("analyze", "t.eustall", "--time", "5,").stdout
    elf = DATA / "gpu-code/bmg/loaded.elf"
    assert "No sample falls" in eustall("analyze", "t.eustall", "--module", elf).stdout


def test_one_gpu_in_two_traces_is_told_apart_by_file():
    other = Trace()
    other.reads((0.1, record(0x40, sbid=1)))
    text = eustall("analyze", "t.eustall", other.save("u.eustall", end=1)).stdout
    assert "t.eustall 0000:00:00.0 gt0" in text and "u.eustall 0000:00:00.0 gt0" in text


def test_a_trace_is_not_imported_as_records():
    result = eustall("import", "t.eustall", "--layout", "xe2", "-o", "u.eustall", status=1)
    assert "already" in result.stderr


def test_a_time_range_starts_with_the_frequency_then_in_force():
    trace = Trace()
    for start, mhz in (0.4, 400), (0.1, 100), (0.7, 700), (1.5, 1500):
        trace.event("frequency", start, value=mhz)
    events = report(trace.save("f.eustall", end=2), "--time", "0.5,1")["events"]
    assert [(event["start_s"], event["value"]) for event in events] == [(0.5, 400), (0.7, 700)]


def test_rows_without_samples_in_another_tools_file_are_not_counted_as_places():
    rows = "".join(f"0x{16 * n:x},{n % 2}\n" for n in range(6))
    Path("p.csv").write_text("offset,active_count\n" + rows)
    assert "the top 2 of 3" in eustall("analyze", "p.csv", "--top", 2).stdout


def test_a_closed_pipe_does_not_cost_the_files():
    reading, writing = os.pipe()
    os.close(reading)
    result = eustall("analyze", "t.eustall", "-o", "-", "-o", "r.json", stdout=writing, status=None)
    os.close(writing)
    assert result.returncode != 0
    assert json.loads(Path("r.json").read_text()) == report("t.eustall")
