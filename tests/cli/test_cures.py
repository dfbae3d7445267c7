"""One cure in every report, and what reports say of prefetches and 2D blocks."""

import re
import sqlite3

import pytest
from gpu_code import FIXTURES
from harness import SOURCE, eustall, needs_disassembler, report, shared_data
from pages import show
from reports import cure_ids, flowed, text_report, valid_report
from sampled import page_data, particles, places, trace_of

STRIDED_WAIT = "drift", 0x228


def page_cures(*inputs):
    """The cure that the page has beside each instruction that holds threads up."""
    [listing] = page_data(*inputs)["listings"]
    causes = sorted(listing["causes"], key=lambda cause: bool(cause["cure"]))
    return {hex(cause["offset"]): cause["cure"] for cause in causes}


@pytest.mark.parametrize(
    "wait, counts, options, load, cure",
    [
        (STRIDED_WAIT, dict(sbid=200), [], "0x210", "use a structure of arrays"),
        (("pull", 0x280), dict(sbid=200), [], "0x270", None),
        (STRIDED_WAIT, dict(sbid=200), ["--library-code", "particles.cpp"], "0x210", None),
        (STRIDED_WAIT, dict(sbid=2, active=200), [], "0x210", None),
    ],
    ids=["a flaw", "no flaw", "in a library", "too small for a finding"],
)
def test_the_page_offers_the_cures_of_the_findings(wait, counts, options, load, cure):
    inputs = [*particles((*wait, counts)), *options]
    chosen = {
        f["offset"]: f["cure"] for f in report(*inputs)["findings"] if f["class"] and f["cure"]
    }
    assert page_cures(*inputs) == {load: None, **chosen}
    assert chosen[load].startswith(cure) if cure else not chosen


def test_the_page_describes_a_librarys_load_and_offers_no_cure(page):
    # The load holds threads up for two reasons, which the page joins in one sentence.
    inputs = particles((*STRIDED_WAIT, dict(sbid=200)), ("drift", 0x210, dict(send=20)))
    for options in [], ["--library-code", "particles.cpp"]:
        show(page, *inputs, *options, fragment="#row=0x210")
        assert "has a stride of 24 bytes" in page.text("#detail")
        for part in "#detail", "#findings":
            assert ("Try: use a structure" in page.text(part)) == (not options), part


def test_a_cure_and_a_summary_are_printed_once_for_a_kernel():
    text = text_report(*particles((*STRIDED_WAIT, dict(sbid=200)), ("drift", 0x230, dict(send=99))))
    counts = [text.count(words) for words in ("Try: use a", "Try: the same as above", "Body:")]
    assert counts == [1, 1, 1]


def pull(wait, prefetches):
    """The demo's loop loads an index at 0x270, and gathers at 0x2b0, here maybe into null."""
    eustall("analyze", *particles(("pull", wait, dict(sbid=200))), "--db", "run.db")
    if prefetches:
        with sqlite3.connect("run.db") as sql:
            change = "SET text = replace(text, 'r20:2', 'null:0') WHERE offset = 0x2b0"
            sql.execute(f"UPDATE instructions {change}")
        sql.close()
    return "run.db"


@pytest.mark.parametrize("prefetches, name", [(False, "global_load"), (True, "prefetch")])
def test_a_prefetch_has_its_class_and_a_gather_no_cure(prefetches, name):
    path = pull(0x2C0, prefetches)
    result = valid_report(path)
    [cause], [finding] = result["causes"], result["findings"]
    assert (cause["offset"], cause["class"], cause["access"]["pattern"]) == (
        "0x2b0",
        name,
        "gather",
    )
    assert (finding["offset"], finding["class"]) == ("0x2b0", name)
    assert finding["cure"] is page_cures(path)["0x2b0"] is None
    assert (
        "is a prefetch, and is a gather" in flowed(eustall("annotate", path).stdout)
    ) == prefetches


BLOCK = "class, pattern, width, rows, blocks, form"
# What messages.cl asks for, with the short and the long words for it.
LOADS = {
    (16, 8, 1, "plain"): ("16x8x1", "is a 2D block of 8 rows of 16 elements (2 bytes each)"),
    (16, 16, 1, "vnni"): (
        "16x16x1 vnni",
        "is a 2D block of 16 rows of 16 elements (2 bytes each), interleaved",
    ),
}


@pytest.mark.parametrize("gpu, layout", [("pvc", "pvc"), ("bmg", "xe2"), ("cri", "xe3p")])
def test_a_2d_block_has_its_shape_in_every_report(gpu, layout):
    folder = FIXTURES / "messages" / gpu
    elf = (folder / "module.zebin").read_bytes()
    code = ["--asm-dir", folder]
    everywhere = {place: dict(sbid=1) for place in places(elf) if place[0] == "blocks"}
    waits = waits_for_loads(trace_of(elf, everywhere, layout), *code)
    inputs = [trace_of(elf, {place: dict(sbid=200) for place in waits}, layout, 20), *code]

    causes = valid_report(*inputs, "--db", "run.db")["causes"]
    accesses = [cause["access"] for cause in causes if cause["class"] == "global_load"]
    assert [access["pattern"] for access in accesses] == ["rectangle"] * 2
    keys = "width", "rows", "blocks", "form"
    assert {tuple(access["block"][key] for key in keys) for access in accesses} == set(LOADS)

    sql = sqlite3.connect("run.db")
    loads = [("global_load", "rectangle", *shape) for shape in LOADS]
    query = f"SELECT {BLOCK} FROM {{}} WHERE form IS NOT NULL ORDER BY offset"
    assert sql.execute(query.format("cause_totals")).fetchall() == loads
    # The compiler asks for the prefetch's two blocks of 16 as one of 32.
    assert sql.execute(query.format("operations")).fetchall() == [
        *loads,
        ("prefetch", "rectangle", 32, 8, 1, "plain"),
        ("global_store", "rectangle", 16, 8, 1, "plain"),
    ]

    text, annotated = flowed(text_report(*inputs)), flowed(eustall("annotate", *inputs).stdout)
    [listing] = page_data(*inputs)["listings"]
    on_page = {cause["operation"]: cause["access"] for cause in listing["causes"]}
    for short, long in LOADS.values():
        assert f"global_load, {short}" in text and long in annotated
        assert on_page[f"global_load, {short}"].startswith(long)


def waits_for_loads(*inputs):
    """The sampled places that wait for the result of a global load."""
    result = report(*inputs)
    loads = {(c["kernel"], c["offset"]) for c in result["causes"] if c["class"] == "global_load"}
    return [
        (ip["kernel"], int(ip["offset"], 16))
        for ip in result["ips"]
        if any(
            (ip["kernel"], w["offset"]) in loads and not w["for_sources"] for w in ip["waits_on"]
        )
    ]


@needs_disassembler
def test_of_two_compiled_twins_the_one_without_prefetches_is_told_to_prefetch():
    elf = (shared_data("matrix") / "matrix-pvc.zebin").read_bytes()
    twins = {place: dict(sbid=1) for place in places(elf) if place[0] in ("no_prefetch", "tuned")}
    waits = waits_for_loads(trace_of(elf, twins))
    result = report(trace_of(elf, {place: dict(sbid=200) for place in waits}, repeats=20))
    cures = {f["kernel"]: f["cure_id"] for f in result["findings"]}
    assert cures == {"no_prefetch": "prefetch", "tuned": None}
    for kernel in "no_prefetch", "tuned":
        causes = [c for c in result["causes"] if c["kernel"] == kernel]
        blocks = [c["access"]["block"] for c in causes if c["class"] == "global_load"]
        assert sorted(blocks, key=lambda block: block["form"]) == [
            dict(width=16, rows=32, blocks=2, form=form) for form in ("plain", "vnni", "vnni")
        ]


def everywhere_in(kernel):
    """The same stalls on every instruction of a compiled matrix kernel."""
    elf = (shared_data("matrix") / "matrix-pvc.zebin").read_bytes()
    counts = {place: dict(sbid=200) for place in places(elf) if place[0] == kernel}
    return elf, counts


@needs_disassembler
def test_the_waits_for_prefetches_are_one_finding():
    elf, counts = everywhere_in("tuned")
    result = report(trace_of(elf, counts))
    prefetches = {c["offset"]: c for c in result["causes"] if c["class"] == "prefetch"}
    assert all(0 < c["source_stalls"] < c["stalls"] for c in prefetches.values())
    waits = {
        ("tuned", int(ip["offset"], 16)): dict(sbid=200)
        for ip in result["ips"]
        if any(wait["offset"] in prefetches for wait in ip["waits_on"])
    }
    findings = report(trace_of(elf, waits, repeats=20))["findings"]
    [finding] = [f for f in findings if f["class"] == "prefetch"]
    assert "operands" not in finding["statement"]


@needs_disassembler
def test_a_macro_with_blocks_of_two_shapes_is_not_given_one_of_them():
    elf, counts = everywhere_in("unpack_for_32_rows")
    waits = waits_for_loads(trace_of(elf, counts))
    trace = trace_of(elf, {place: dict(sbid=200) for place in waits}, repeats=20)
    source = ["--source-dir", shared_data("matrix")]
    annotated = flowed(eustall("annotate", trace, *source).stdout)
    assert "WEIGHTS(4" in annotated and not re.search(r"WEIGHTS\(4[^)]*\) is", annotated)
    assert re.search("operand of the multiply.{0,60}2D block", annotated)


def test_the_schema_and_the_manual_name_every_cure():
    cures = cure_ids()
    table = (SOURCE / "lib/analyze/judge/cures.c").read_text()
    assert set(re.findall(r'\[EUSTALL_CURE_\w+\] = \{\s*"(\w+)"', table)) == cures
    manual = (SOURCE / "man/eustall-cures.7.scd").read_text()
    assert set(re.findall(r"(?m)^\*(\w+)\*$", manual)) == cures
