"""What counts among inputs depends neither on their order nor on their names."""

import itertools
import json
import os
import random
import shutil
import sqlite3
from pathlib import Path

import pytest

from harness import DATA, SOURCE, eustall, report
from tracefile import Trace, record

MONITOR = DATA / "imports/intel-monitor.csv"
MONITOR_SAMPLES = sum(int(row.split(",")[-1]) for row in MONITOR.read_text().splitlines()[1:])
# Each tenth of a second has a bit of its own in the total.
WHOLE = 255


def samples_between(first, end):
    return sum(2**tenth for tenth in range(first, end))


def save_database(name, *arguments, status=0):
    eustall("analyze", *arguments, "--db", name, status=status)


@pytest.fixture(scope="module")
def made(tmp_path_factory):
    folder = tmp_path_factory.mktemp("inputs")
    with pytest.MonkeyPatch.context() as patch:
        patch.chdir(folder)
        trace = Trace(streams=2)
        for tenth in range(8):
            trace.reads((tenth / 10 + 0.05, record(0x40, sbid=2**tenth)), stream=tenth % 2)
            if tenth in (2, 5):
                trace.save(f"cut{tenth}")
        trace.save("whole", end=0.8)
        for first, end in ((0, 3), (0, 4), (0, 7), (2, 5), (2, 7), (3, 8), (4, 8)):
            save_database(f"{first}-{end}.db", "whole", "--time", f"0.{first},0.{end}")
        save_database("whole.db", "whole")
        save_database("less.db", "whole", "--exclude-drops")
        save_database("none.db", "whole", "--kernel", "none")
        for piece in range(2):
            trace = Trace(run_id="a" * 32, piece=piece, start=piece, host="other")
            trace.reads((piece + 0.5, record(0x80, send=100) * 10))
            trace.save(f"piece{piece}", end=piece + 1)
        save_database("both.db", "2-5.db", "piece0")
        header, *rows = MONITOR.read_text().splitlines(keepends=True)
        Path("monitor.csv").write_text("".join([header, *rows]))
        Path("sorted.csv").write_text("".join([header, *rows[::-1]]))
        save_database("monitor.db", "monitor.csv")
        Path("empty").touch()
        save_database("lacks.db", "piece0", "empty", status=3)

        # The recorder of version 1 marked reads itself, and --count-suspect overrules it.
        trace = Trace(version=1)
        trace.reads((0.1, record(0x40, sbid=7)))
        trace.reads((0.6, record(0x40, sbid=100)), suspect=True)
        trace.save("reset", end=1)
        save_database("reset.db", "reset")
        save_database("suspect.db", "reset", "--count-suspect")
        save_database("suspect-early.db", "reset", "--count-suspect", "--time", ",0.5")
        save_database("suspect-late.db", "reset", "--count-suspect", "--time", "0.5,")
    return folder


@pytest.fixture
def inputs(made):
    shutil.copytree(made, ".", dirs_exist_ok=True)
    return sorted(path.name for path in made.iterdir())


def outcome(names):
    result = eustall("analyze", *names, "-o", "-", "-o", "r.json", status=None)
    return result.returncode, result.stdout, result.stderr, Path("r.json").read_text()


# The inputs, the samples and the status.
CASES = [
    ("whole 0-3.db 2-5.db", WHOLE, 0),
    ("whole.db 0-3.db 2-5.db", WHOLE, 0),
    ("whole cut2 cut5", WHOLE, 0),
    ("whole less.db 0-3.db none.db", WHOLE, 0),
    ("0-4.db 4-8.db 2-7.db", WHOLE, 0),
    ("0-4.db 4-8.db 0-7.db", WHOLE, 0),
    ("0-4.db 4-8.db 0-3.db 3-8.db", WHOLE, 0),
    ("0-4.db 4-8.db cut5", WHOLE, 0),
    ("cut2 cut5", samples_between(0, 6), 3),
    ("0-3.db 2-5.db", samples_between(2, 5), 3),
    ("0-3.db 2-5.db 4-8.db", samples_between(0, 3) + samples_between(4, 8), 3),
    ("both.db 3-8.db piece1", samples_between(3, 8) + 2000, 3),
    ("both.db whole piece0 piece1", WHOLE + 2000, 0),
    ("suspect.db", 107, 0),
    ("suspect.db reset", 7, 0),
    ("suspect.db reset.db", 7, 0),
    ("suspect-early.db suspect-late.db reset", 7, 0),
    ("monitor.csv sorted.csv monitor.db", MONITOR_SAMPLES, 0),
    ("lacks.db piece1 absent", 2000, 3),
]


@pytest.mark.parametrize("names, samples, status", CASES)
def test_every_order_gives_the_same_right_reports(inputs, names, samples, status):
    [(actual, _, _, text)] = {outcome(order) for order in itertools.permutations(names.split())}
    assert (json.loads(text)["totals"]["samples"], actual) == (samples, status)


@pytest.mark.parametrize("names, samples, status", CASES)
def test_the_names_of_the_files_do_not_decide(inputs, names, samples, status):
    for number, order in enumerate(itertools.permutations(names.split())):
        links = [Path(f"{number}.{position}") for position in range(len(order))]
        for link, name in zip(links, order):
            link.symlink_to(name)
        assert report(*links, status=status)["totals"]["samples"] == samples


@pytest.mark.parametrize("seed", range(12))
def test_mixed_inputs_in_any_order_give_the_same_reports(inputs, seed):
    chance = random.Random(seed)
    names = ["piece1", *chance.choices([*inputs, "absent"], k=4 + seed)]
    assert len({outcome(chance.sample(names, len(names))) for _ in range(5)}) == 1


def test_inputs_that_do_not_count_leave_only_a_notice(inputs):
    result = report("0-3.db", "2-5.db", "cut2", "cut5", "piece0", "whole")
    assert result["notices"] == [
        "whole and cut2 hold the same trace; only whole is counted.",
        "whole and cut5 hold the same trace; only whole is counted.",
        "whole was given more than once, and is counted once.",
    ]
    assert [(s["id"], s["trace"]) for s in result["streams"]] == [(0, 0), (1, 1), (2, 1)]
    assert [trace["path"] for trace in result["traces"]] == ["piece0", "whole"]


def test_an_overlap_names_both_inputs(inputs):
    [left_out] = report("0-3.db", "2-5.db", status=3)["unreadable_inputs"]
    assert left_out["path"] == "0-3.db"
    assert "as 2-5.db (--time 0.2,0.5)" in left_out["error"]


def test_a_trace_counts_rather_than_what_another_release_made_of_it(inputs):
    with sqlite3.connect("whole.db") as database:
        database.execute("UPDATE streams SET records = 2 * records")
        database.execute("UPDATE samples SET sbid = 2 * sbid, samples = 2 * samples")
    assert report("whole.db")["totals"]["samples"] == 2 * WHOLE
    shutil.copy("whole.db", "a.db")
    for name in ("a.db", "whole.db"):
        assert report(name, "whole")["totals"]["samples"] == WHOLE


def test_numbers_in_names_are_ordered_by_value():
    names = [Trace(host=f"n{n}").save(f"n{n}", end=1) for n in (10, 9, 100)]
    assert [trace["host"] for trace in report(*names)["traces"]] == ["n9", "n10", "n100"]


@pytest.mark.parametrize("copy", ["a.csv", "z.csv"])
def test_a_later_copy_of_a_profile_does_not_make_an_edited_source_seem_older(copy):
    for name, changed in ("m.csv", 5000), (copy, 7000):
        shutil.copy(DATA / "imports/unitrace-u5.csv", name)
        os.utime(name, (changed, changed))
    Path("scale.cpp").write_text("edited;\n" * 99)
    for changed in 4000, 6000:
        os.utime("scale.cpp", (changed, changed))
        assert ("edited;" in eustall("annotate", "m.csv", copy).stdout) == (changed < 5000)


@pytest.mark.parametrize("name", ["a.db", "z.db"])
def test_an_input_that_does_not_count_leaves_no_rows_behind(name):
    shutil.copy(SOURCE / "samples/particles.eustall", "m")
    shutil.copy(DATA / "v2/run.eustall", "n")
    shutil.copy(DATA / "v2/run.db", name)
    save_database(f"{name}.part", "m", "--time", "0.1,0.3")
    save_database("alone.db", "m", "n")
    save_database("all.db", "m", "n", name, f"{name}.part")
    with sqlite3.connect("all.db") as database:
        assert database.execute("PRAGMA foreign_key_check").fetchall() == []
        database.execute("ATTACH 'alone.db' AS alone")
        for table in "streams", "timeline", "events", "launches", "launch_times", "arguments":
            counts = f"SELECT count(*), (SELECT count(*) FROM alone.{table}) FROM {table}"
            merged, alone = database.execute(counts).fetchone()
            assert merged == alone > 0, table
