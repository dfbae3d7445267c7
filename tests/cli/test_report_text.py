"""The text report: its order, its size, and how it looks on a terminal."""

import re

import pytest

from database import MS, Database
from harness import REASONS, eustall
from reports import SCREEN_LINES, cluster, flowed, gemm, on_terminal, plain, rows, text_report
from simulator import Simulator

QUESTIONS = ["What was recorded?", "Can it be trusted?", "Why did it stall?", "Where?"]


def sections(text):
    starts = [text.index(question) for question in QUESTIONS]
    assert starts == sorted(starts)
    return [text[start:end] for start, end in zip(starts, [*starts[1:], None])]


def assert_fits(text, columns=100):
    lines = text.splitlines()
    assert len(lines) <= SCREEN_LINES and max(map(len, lines)) <= columns, text
    assert all(line == line.rstrip() for line in lines)


def test_the_four_questions_are_answered_in_order():
    db = gemm(note="Simulated counts", command=["./app", "-v"])
    db.window(0, 405 * MS, 416 * MS)
    text = text_report(db.save())
    recorded, trusted, why, where = sections(text)
    assert_fits(text)

    assert rows(recorded)[1:3] == [["Note", "Simulated", "counts"], ["Command", "./app", "-v"]]
    assert "Arc B580 at 0000:03:00.0 gt0: 20 Xe-cores, 160 EUs, up to 1,280 threads" in recorded
    assert "10,000 (500 per Xe-core)" in recorded
    assert "1.1% of the run" in trusted and "overflow from 0.405 s to 0.416 s" in trusted
    assert "80.0% of samples are stalls" in why
    assert [row[:4] for row in rows(why)[1:3]] == [
        ["sbid", "73.0%", "7,301", "#" * 15],
        ["send", "6.0%", "600", "#"],
    ]
    assert rows(why.strip())[-1][:3] == ["active", "20.0%", "1,999"]
    assert rows(where)[1][:3] == ["1.", "gemm:", "78%"]
    assert "60.0% 6,000 sbid 100% 0x100030 gemm +0x30 gemm.cl:13 sync.nop" in flowed(where)
    assert "1.0% 100 sync 100% 0x4000 (unknown code)" in flowed(where)


def test_causes_are_ranked_and_shared_ones_say_so():
    path = gemm().save()
    by_instruction = flowed(text_report(path)).split("By cause")[1]
    assert "* one of several" in by_instruction
    assert by_instruction.endswith(
        "65.0% 6,500 sbid * gemm +0x20 gemm.cl:12 global_load "
        "5.0% 501 sbid * gemm +0x10 gemm.cl:11 global_load"
    )
    assert flowed(text_report(path, "--by", "line")).endswith(
        "65.0% 6,500 sbid * gemm gemm.cl:12 5.0% 501 sbid * gemm gemm.cl:11"
    )


@pytest.mark.parametrize(
    "by, row",
    [
        ("kernel", "90.0% 9,000 sbid 78% gemm 32 128 8/8"),
        ("function", "30.0% 3,000 active 67% times gemm"),
        ("line", "30.0% 3,000 active 67% gemm.cl:3 gemm"),
        ("ip", "30.0% 3,000 active 67% 0x100040 gemm +0x40"),
    ],
)
def test_by_chooses_the_ranking(by, row):
    assert row in flowed(text_report(gemm().save(), "--by", by))


def test_top_sets_the_length_of_the_ranking():
    db = plain()
    for number in range(1, 101):
        db.samples(0, address=16 * number, sbid=number)
    for options, count in ([], 10), (["--top", 2], 2), (["--top", 70], 70):
        text = text_report(db.save(), *options)
        listed = re.findall(r"sbid 100% +(0x\w+)", text)
        assert listed == [hex(16 * (100 - n)) for n in range(count)]
        assert f"the top {count} of 100" in text


def test_a_filter_is_named():
    path = gemm().save()
    assert "Filter" not in text_report(path)
    assert "Filter only what passes --kernel sc*" in flowed(text_report(path, "--kernel", "sc*"))
    assert "no samples that pass the filter" in flowed(text_report(path, "--kernel", "none"))


def test_no_samples_is_said_plainly():
    text = text_report(plain().save())
    assert "There are no samples" in text and "--rate" in text and "Where?" not in text


def test_notices_become_hints():
    db = gemm()
    db.insert("owned_notices", text="Install libiga64 to see instructions.")
    text = text_report(db.save())
    assert text.endswith("\nHint: Install libiga64 to see instructions.\n")
    assert_fits(text)


def test_a_counter_that_the_input_lacks_is_unknown():
    db = plain()
    db.samples(0, address=0x40, sbid=5, ps_dep=None, active=None)
    why = sections(text_report(db.save()))[2]
    assert "ps_dep unknown" in why and "no count of active" in why and "are stalls" not in why


def test_twelve_streams_are_each_listed_on_one_screen():
    sim = Simulator([{"preset": "max1550", "count": 6}], [{"records": 3000}])
    eustall("record", "-o", "t.eustall", "--", *sim.command(), env=sim.env)
    text = text_report("t.eustall")
    assert_fits(text)
    assert "6 x Data Center GPU Max 1550, in 12 streams" in text
    for (gpu, gt), truth in sim.truth().streams.items():
        samples = truth.delivered.samples
        assert f"0000:{3 + gpu:02x}:00.0 gt{gt} 64 {samples:,}" in flowed(text)
        assert f"% {samples // 64:,} " in flowed(text)


def test_many_findings_and_windows_fit_the_screen():
    db = gemm()
    for number in range(6):
        kernel = db.kernel("a_kernel_with_a_very_long_name" * 40 + str(number), spill_bytes=64)
        db.instruction(kernel, 0, "add " * 99, "deep/" * 50 + "long_file_name" * 9, 7)
        db.samples(0, kernel, 0, **dict.fromkeys(REASONS, 3000))
    for number in range(500):
        db.window(0, 2 * number * MS, (2 * number + 1) * MS)
    text = text_report(db.save())
    assert_fits(text)
    assert "500 drop windows, covering 50.0% of the run" in text and "497 more windows" in text


def test_a_thousand_traces_fit_the_screen_and_name_the_odd_ones():
    db = cluster(1000, counts=lambda host, gpu: host == 700 and dict(sbid=4000, sync=6000))
    db.window(42, 0, 100 * MS)
    text = text_report(db.save())
    assert_fits(text)
    assert "1,000 files" in text and "on 1,000 hosts" in text and "996 more streams" in text
    assert "1 of 1,000 hosts lost data: n42 (10.0%)" in text
    assert "Hosts that stand out: n700 (sync 60%, typically 0%)." in text


def test_colour_is_for_terminals_that_want_it():
    path = gemm().save()
    assert text_report(path).isascii() and "\033" not in text_report(path)
    assert "\033[1mWhere?\033[0m" in on_terminal("analyze", path)
    assert on_terminal("analyze", path, NO_COLOR="1") == text_report(path)


@pytest.mark.parametrize("columns", [60, 80, 140])
def test_the_report_keeps_to_the_width_of_the_terminal(columns):
    text = on_terminal("analyze", gemm().save(), columns=columns, NO_COLOR="1")
    assert max(map(len, text.splitlines())) <= columns
    assert "0x100030" in text and ("{$2.dst}" in text) == (columns == 140)


def test_streams_that_failed_or_cannot_tell_are_marked():
    db = Database()
    trace = db.trace()
    db.samples(db.stream(trace), address=0x40, sbid=40)
    db.stream(trace, failure="it is busy", failed_ns=0)
    db.stream(db.trace(loss_known=0))
    table = [row for row in rows(sections(text_report(db.save()))[0]) if "gt0" in row]
    assert [row[-1] for row in table] == ["none", "failed", "unknown"]
