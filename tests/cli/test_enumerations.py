"""Columns that hold one of a few words, when their database is an input."""

import re

import pytest
from database import MS, Database
from harness import SOURCE, eustall
from reports import valid_report

TABLES = (SOURCE / "schema/tables.sql").read_text()
CAUSES = re.split(", | or ", re.search(r"\tcause TEXT NOT NULL, -- (.*)", TABLES)[1])
EVENTS = re.findall(r"^-- (\w+)", TABLES.split("-- kind  ")[1].split("CREATE")[0], re.MULTILINE)


def run():
    db = Database()
    db.samples(db.stream(db.trace()), address=0x4000, sbid=5000)
    return db


def test_every_documented_word_survives_a_merge():
    db = run()
    for number, cause in enumerate(CAUSES):
        db.window(0, number * MS, (number + 1) * MS, cause)
    for kind in EVENTS:
        db.event(0, kind, 0, MS, value=1, text="1")
    db.samples(0, address=0x5000, kind="ambiguous", sbid=7)
    eustall("analyze", db.save(), "--db", "copy.db")
    result = valid_report("copy.db")
    assert (len(CAUSES), len(EVENTS)) == (7, 8)
    assert {window["cause"] for window in result["drop_windows"]} == set(CAUSES)
    assert {event["kind"] for event in result["events"]} == set(EVENTS) - {"pause"}
    assert len(result["pauses"]) == 1
    assert [ip["kind"] for ip in result["ips"]] == ["unknown", "ambiguous"]


@pytest.mark.parametrize("word", ["", "Overflow", "%s%n", b"\xff"])
def test_an_unknown_cause_is_still_a_loss_and_an_unknown_event_is_left_out(word):
    db = run()
    db.window(0, MS, 2 * MS, word)
    db.event(0, word, MS)
    result = valid_report(db.save())
    assert [(w["cause"], w["end_s"]) for w in result["drop_windows"]] == [("damage", 0.002)]
    assert (result["events"], result["totals"]["samples"]) == ([], 5000)


def test_a_location_of_an_unknown_kind_is_refused():
    db = run()
    db.sql.execute("UPDATE locations SET kind = 'other'")
    assert "neither in a kernel" in eustall("analyze", db.save(), status=1).stderr
