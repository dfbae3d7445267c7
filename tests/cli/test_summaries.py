"""What one turn of a hot loop does, in every report."""

import contextlib
import json
import sqlite3

import pytest
from harness import eustall, needs_disassembler, report
from pages import SELECTED, show
from reports import flowed, plain, text_report, valid_report
from summarized import CHECKS

LOAD = "load.ugm.d32.a64 (16|M0) r9:1 [r4:2]"
MULTIPLY = "dpas.8x8 (16|M0) r10:f r10:f r40:bf r50.0:bf"
ADD = "add (16|M0) r1.0<1>:f r2.0<1;1,0>:f r3.0<1;1,0>:f"
END = "(W) send.gtwy (1|M0) null r112 null:0 0x0 0x02000010 {EOT}"
TURN = "1 bf16 multiply into 1 accumulator; 64 B in 1 load, 64 flop/byte; no prefetch"


@needs_disassembler
@pytest.mark.parametrize("check", CHECKS)
def test_compiled_kernels(check):
    check("pvc")


def kernel_of(*rows, name="k", db=None, **columns):
    """A row is a text and its active samples, and lies on the line of its number from 1."""
    db = db or plain()
    kernel = db.kernel(name, **columns)
    for index, (text, active) in enumerate(rows):
        db.instruction(kernel, 16 * index, text, "k.cl", index + 1)
        if active:
            db.samples(0, kernel, 16 * index, active=active)
    return db


def looping(outside=1, inside=100, **options):
    turn = [LOAD, MULTIPLY, "(W&f0.0) jmpi <+0x10>"]
    return kernel_of((ADD, outside), *((text, inside) for text in turn), (END, outside), **options)


def test_every_report_has_the_summary_of_a_hot_loop():
    path = looping().save()
    details = "Mix of 3 instructions: 1 matrix, 1 load, 1 branch; "
    assert f"In k, the loop at k.cl:4: {TURN}." in flowed(text_report(path))
    listed = f"k, the loop at k.cl:4, with 99.3% of its samples Each turn: {TURN}"
    assert f"{listed} {details}" in flowed(text_report(path, "--by", "loop"))
    by_kernel = flowed(text_report(path, "--by", "kernel"))
    assert listed in by_kernel and details not in by_kernel
    annotated = flowed(eustall("annotate", path).stdout)
    assert f"Each turn: {TURN} {details}" in annotated and "The body" not in annotated

    [loop] = valid_report(path, "--db", "saved.db")["loops"]
    assert (loop["hot"], loop["flops"], loop["loaded_bytes"]) == (True, 2 * 8 * 16 * 16, 64)
    with contextlib.closing(sqlite3.connect("saved.db")) as db:
        db.row_factory = sqlite3.Row
        [row] = map(dict, db.execute("SELECT * FROM loops"))
    for key in row.keys() - {"kernel", "start_offset", "end_offset"}:
        assert row[key] == loop[key], key


@pytest.mark.parametrize("inside, is_hot", [(1, False), (20, True)])
def test_the_body_is_summarized_where_it_has_most_of_the_samples(inside, is_hot):
    text = eustall("annotate", looping(outside=100, inside=inside).save()).stdout
    assert "The body: " in text and ("Each turn: " in text) == is_hot


def test_a_loop_is_not_hot_for_the_samples_of_a_hot_loop_in_it():
    rows = (LOAD, 10), (ADD, 900), ("(W&f0.0) jmpi <+0x10>", 900), ("(W&f0.0) jmpi <+0x0>", 10)
    outer, inner = report(kernel_of(*rows).save())["loops"]
    assert (outer["hot"], inner["hot"], outer["mix"]["float"]) == (False, True, 90)


def test_a_kernel_with_few_samples_has_its_summary_in_json_and_in_a_long_ranking():
    db = looping(inside=1, name="rare")
    for number in range(20):
        kernel_of((ADD, 100_000), name=f"busy{number}", db=db)
    path = db.save()
    text = eustall("analyze", path, "--by", "loop", "--top", 1).stdout
    assert f"Each turn: {TURN}" in flowed(text) and "The body" not in text
    eustall("analyze", path, "-o", "report.txt", "-o", "report.json")
    with open("report.json") as file:
        assert json.load(file)["loops"][0]["multiplies"] == 1


def test_a_part_of_a_kernel_has_no_summary():
    path = looping(has_code=0).save()
    assert valid_report(path)["kernels"][0]["body"] is None
    for command in ["annotate"], ["analyze"], ["analyze", "--by", "loop"]:
        assert "accumulator" not in eustall(*command, path).stdout


def test_the_page_summarizes_a_hot_loop_and_leads_to_it(page):
    turn = (LOAD, 100), (MULTIPLY, 798), ("(W&f0.0) jmpi <+0x10>", 100)
    show(page, kernel_of((ADD, 1), *turn, (END, 1)))
    title = "In the loop at k.cl:4, with 99.8% of its samples."
    assert page.text("#code-remarks .summary").startswith(f"{title} Each turn: {TURN}. Mix of 3")
    assert page.text(f"#assembly {SELECTED}") == "0x20"
    page.find("#code-remarks .summary button").click()
    assert page.text(f"#assembly {SELECTED}") == "0x10"
