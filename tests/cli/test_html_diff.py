"""The page of eustall diff, in a real browser."""

import re
from pathlib import Path

from diffs import MILLION, Run, text
from pages import SIZE_LIMIT
from recording import wait_until
from wide import wide_trace


def show(page, before, after, *options, status=0):
    text(before, after, "-o", "report.html", *options, status=status)
    assert Path("report.html").stat().st_size < SIZE_LIMIT
    page.open("report.html")
    assert not re.search("null|undefined|NaN", page.text("header, h2, p, td:not(.text)"))


def edited(path, name, lines):
    run = Run(path, {"other": MILLION})
    file = run.file("k.cl", "\n".join(lines))
    samples = {16 * index: count for index, count in enumerate(lines.values())}
    return run.code(name, samples, {at: 1 + at // 16 for at in samples}, file, identity=path)


def test_the_lines_of_a_kernel_stand_side_by_side(page):
    before = edited("a.db", "plain", {"start();": 1000, "slow();": 90_000, "end();": 2000})
    after = edited("b.db", "tiled", {"start();": 1000, "a();": 10, "b();": 20, "end();": 4000})
    show(page, before, after, "--fail-above", 5)
    assert page.text("#before").startswith("a.db") and page.text("#gate").startswith("Passed")
    assert page.text("#pair-title") == "tiled" and "it is plain" in page.text("#pair-facts")
    assert [row[:3] + row[5:8] for row in page.cells("#places tbody tr")] == [
        ["1", "start();", "1,000", "1,000", "1", "start();"],
        ["2", "slow();", "90,000", "0", "", ""],
        ["", "", "0", "10", "2", "a();"],
        ["", "", "0", "20", "3", "b();"],
        ["3", "end();", "2,000", "4,000", "4", "end();"],
    ]
    page.find("#kernel-table button", "other").click()
    page.driver.refresh()
    assert page.text("#pair-title") == "other"
    page.driver.back()
    wait_until(lambda: page.text("#pair-title") == "tiled")


def test_what_changed_in_the_code_stands_above_the_lines(page):
    before, after = (
        Run(path, {"same": MILLION}).code("k", {0: samples}, simd_width=width, registers=2 * width)
        for path, samples, width in [("a.db", MILLION, 32), ("b.db", 2 * MILLION, 16)]
    )
    show(page, before, after)
    assert page.texts("#code-changes li") == ["SIMD32, now SIMD16", "64 registers, now 32"]
    page.find("#kernel-table button", "same").click()
    assert page.texts("#code-changes li") == []


def test_other_work_stands_at_the_top_and_names_stay_text(page):
    name = "</script><img src=x>@SCRIPT@"
    after = Run("b.db", {name: MILLION // 2}, exit_status=137)
    show(page, Run("a.db", {name: MILLION}), after, "--fail-above", 5, status=1)
    assert "status 137" in page.text("header .note")
    assert "less time" not in page.text("main") and "Not checked" in page.text("#gate")
    assert page.texts("#kernel-table button") == [name] and not page.texts("img")


def test_a_short_count_of_launches_is_marked_and_divides_nothing(page):
    before, after = (Run(path, {"x": MILLION}).launched("x", 100) for path in "ab")
    show(page, before, after)
    assert "100 before, 100 after" in page.text("#pair-facts")
    assert "per launch" in page.text("#pair-measures")
    show(page, before, after.set("traces", launches_missing=1))
    assert "100 before, at least 100 after" in page.text("#pair-facts")
    assert "per launch" not in page.text("#pair-measures")


def test_runs_without_samples_or_names_give_a_page(page):
    bare = Run("b.db")
    bare.samples(bare.main, address=64, sbid=MILLION)
    show(page, Run("a.db"), bare)
    assert "cannot be compared" in page.text("#answer")


def test_20000_kernels_fit_and_can_be_searched(page):
    wide_trace("wide.eustall", 20_000, 2)
    show(page, "wide.eustall", "wide.eustall")
    assert page.text("#scope").startswith("20,000 kernels")
    page.find("#search").send_keys("*19999*")
    page.find("#kernel-table button").click()
    assert "19999" in page.text("#pair-title") and len(page.texts("#kernel-table button")) == 1
