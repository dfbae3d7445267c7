"""How eustall diff finds a kernel, and its lines, again after an edit."""

from pathlib import Path

import pytest

from diffs import MILLION, Run, blockers, diff, gate, growth, text
from gpu_code import UNITRACE_HEADER, sections
from harness import eustall, shared_data


def pairs(result):
    return {(k["before_label"], k["label"], k["paired_by"]) for k in result["kernels"]}


def with_lambdas(path, *lambdas, source=None):
    """Each lambda is its function, its line, and its size, which its samples follow."""
    run = Run(path)
    file = run.file("/src/app.cpp", source)
    for number, (function, line, size) in enumerate(lambdas):
        columns = dict(
            title=f"{function}@app.cpp:{line}", size_bytes=size, identity=f"{path}{number}"
        )
        name = f"{function}::lambda{number}"
        run.code(name, {0: 1000 * size}, {0: line}, file, **columns)
    return run


def test_builds_of_one_name_stay_apart_where_both_runs_have_them():
    before = Run("a.db").code("x", {0: 400_000}, identity="1").code("x", {0: 600_000}, identity="2")
    after = Run("b.db").code("x", {0: 400_000}, identity="2").code("x", {0: 600_000}, identity="1")
    result = diff(before, after, "--fail-above", 5, status=4)
    assert [(k["label"], growth(k)) for k in result["kernels"]] == [("x#1", 50), ("x#2", -100 / 3)]


def test_changed_builds_of_one_name_are_told_apart_by_their_shape_or_else_joined():
    before, after = Run("a.db"), Run("b.db")
    for number, (old_size, new_size) in enumerate([(160, 160), (320, 336), (480, 496)]):
        before.code("x", {0: 1000 << number}, identity=f"a{number}", size_bytes=old_size)
        after.code("x", {0: 3000 << number}, identity=f"b{number}", size_bytes=new_size)
    kernels = diff(before, after)["kernels"]
    assert [(k["before"], k["after"]) for k in kernels] == [(6000, 18000), (1000, 3000)]
    assert kernels[0]["label"] == "x"
    assert text(before, after).count("the sum of several builds") == 1


def test_the_tiled_gemm_is_compared_with_the_plain_one():
    for name in "app", "tiled":
        module = shared_data(f"sycl/{name}-bmg.elf")
        rows = [
            f'"{symbol}", 0, 9000, 0, 0, 0, 0, 0, 0, 0, 0\n'
            for symbol in sections(module.read_bytes())
        ]
        Path("u.csv").write_text(UNITRACE_HEADER + "".join(rows))
        eustall("analyze", "u.csv", "--module", module, "--db", f"{name}.db")
    result = diff("app.db", "tiled.db")
    assert {kernel["status"] for kernel in result["kernels"]} == {"both"}
    renamed = {pair for pair in pairs(result) if pair[0] != pair[1]}
    assert renamed == {("demo::gemm@app.cpp:31", "demo::gemm@app.cpp:44", "source_site")}
    assert "was demo::gemm@app.cpp:31" in text("app.db", "tiled.db")


def test_a_new_lambda_that_renumbers_the_others_does_not_mix_them_up():
    before = with_lambdas("a.db", ("main", 10, 160), ("main", 20, 320))
    after = with_lambdas("b.db", ("main", 10, 96), ("main", 15, 160), ("main", 25, 320))
    assert pairs(diff(before, after)) == {
        (None, "main@app.cpp:10", None),
        ("main@app.cpp:10", "main@app.cpp:15", "source_site"),
        ("main@app.cpp:20", "main@app.cpp:25", "source_site"),
    }


def test_with_the_source_even_edited_and_renumbered_lambdas_are_found():
    before = with_lambdas("a.db", ("main", 1, 160), ("main", 2, 320), source="one\ntwo\n")
    lambdas = ("main", 1, 96), ("main", 2, 176), ("main", 3, 336)
    after = with_lambdas("b.db", *lambdas, source="new\none\ntwo\n")
    found = {(k["before"], k["after"]) for k in diff(before, after)["kernels"]}
    assert found == {(0, 96_000), (160_000, 176_000), (320_000, 336_000)}


def test_an_edited_lambda_whose_number_a_new_one_took_does_not_pass_as_faster():
    before = with_lambdas("a.db", ("main", 10, 160)).code("other", {0: MILLION})
    after = with_lambdas("b.db", ("main", 8, 16), ("main", 15, 320)).code("other", {0: 500_000})
    result = gate(before, after)
    assert ("main@app.cpp:10", "main@app.cpp:8", "guess") in pairs(result)
    assert blockers(result) == {"unsure_pairs"}
    assert gate(before, after, "--pair", "*:10=*:15")["gate"] == "regression"


def test_a_function_with_several_kernels_does_not_pair_the_odd_ones_out():
    before = with_lambdas("a.db", ("main", 10, 160), ("main", 20, 320))
    after = with_lambdas("b.db", ("main", 10, 160), ("other", 15, 16), ("main", 30, 640))
    statuses = sorted(kernel["status"] for kernel in diff(before, after)["kernels"])
    assert statuses == ["both", "new", "new", "vanished"]


@pytest.mark.parametrize("other_site, rule", [(("setup", 3), "launch_site"), (("step", 9), None)])
def test_kernels_are_paired_by_a_launch_site_that_is_theirs_alone(other_site, rule):
    before = Run("a.db", {"old": MILLION, "other": 9}).launched("old", 5, ("step", 9))
    after = Run("b.db", {"new": MILLION, "other": 9}).launched("new", 5, ("step", 12))
    runs = (run.launched("other", 1, other_site) for run in (before, after))
    assert (rule and "old", "new", rule) in pairs(diff(*runs))


def test_pairs_can_be_given_and_fused_kernels_add_up():
    before = Run("a.db", {"ns::f": MILLION, "operator=": MILLION, "kept": MILLION})
    after = Run("b.db", {"ns::fused": 3 * MILLION, "kept": MILLION})
    options = "--pair", "f=fused", "--pair", "operator==*fused"
    kernel = diff(before, after, *options, "--fail-above", 5, status=4)["kernels"][0]
    assert (kernel["paired_by"], growth(kernel)) == ("option", 50)
    assert kernel["before_label"] == "ns::f + operator="


def test_two_kernels_of_one_run_can_be_compared():
    run = Run("a.db", {"plain": MILLION, "tiled": 250_000})
    kernels = diff(run, run, "--pair", "plain=tiled")["kernels"]
    assert [growth(kernel) for kernel in kernels if kernel["status"] == "both"] == [-75]


@pytest.mark.parametrize("pair, words", [("z=y", "before has the first"), ("x=z", "after has the")])
def test_a_pair_that_names_no_kernel_is_an_error(pair, words):
    runs = Run("a.db", {"x": 9}).save(), Run("b.db", {"y": 9}).save()
    assert words in eustall("diff", *runs, "--pair", pair, status=1).stderr


OLD = ["load(a);", "}", "load(b);", "gone();", "y();", "x = 1;", "store();"]
NEW = ["// new", "for (;;) {", "  load(a);", "  }", "  load(b);", "y();", "x = 2;", "store();"]


def edited(path, file, lines, text=None):
    run = Run(path)
    samples = {16 * line: 10_000 * weight for line, weight in lines.items()}
    file = run.file(file, text and "\n".join(text))
    kernel = run.kernel("x", identity=path)
    for offset, count in samples.items():
        run.instruction(kernel, offset, "mad", file, offset // 16)
        run.samples(run.main, kernel, offset, sbid=count)
    return run


def edited_runs(old_text, new_text):
    before = edited("a.db", "/old/k.cl", {1: 1, 2: 2, 3: 3, 4: 4, 6: 6, 7: 7}, old_text)
    return before, edited("b.db", "/new/k.cl", {2: 9, 3: 1, 4: 2, 5: 3, 7: 6, 8: 7}, new_text)


@pytest.mark.parametrize("old_text, new_text", [(OLD, NEW), (OLD, None), (None, None)])
def test_lines_that_an_edit_shifted_are_followed(old_text, new_text):
    for folder, lines in ("old", OLD), ("new", NEW):
        Path(folder).mkdir()
        Path(folder, "k.cl").write_text("\r\n".join(lines))
    runs = edited_runs(old_text, new_text)
    places = diff(*runs)["kernels"][0]["places"]
    changed = {(p["before_line"], p["after_line"]) for p in places if p["before"] != p["after"]}
    assert changed == {(4, None), (None, 2)} and len(places) == 7
    assert "k.cl:4 (removed) gone();" in text(*runs)


def test_one_file_on_the_disk_is_not_taken_for_the_source_of_both_runs():
    Path("k.cl").write_text("\n".join(NEW))
    places = diff(*edited_runs(None, None))["kernels"][0]["places"]
    assert all(place["before_line"] in (None, place["line"]) for place in places)
