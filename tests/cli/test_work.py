"""What reports say of a launch's work, of the cost of its accesses, and of what is unknown."""

import re
import sqlite3
import struct
from contextlib import closing

import pytest

from gpu_code import FIXTURES
from harness import SOURCE, eustall, report
from pages import show
from reports import SCHEMA, flowed, plain, text_report, valid_report
from sampled import kernel_starts, page_data, places
from tracefile import LAUNCHES, OBSERVED, SITES, Pointer, Trace, arguments, definition, launches
from tracefile import pick, record, site

FOLDER = FIXTURES / "pvc"
N = 256
# gemm_naive loads two floats and does one multiply-add for each of N^3 turns.
FLOPS, LOADED, STORED = 2 * N**3, 8 * N**3, 4 * N**2
CAVEAT = "These are bytes asked for, not traffic to memory."


def gemm(*launched, has_arguments=True, size=(16, 16, 1), tiles=0):
    """Each of `launched` is a multiple of N^2 work-items, a count, and their time in ns."""
    elf = (FOLDER / "module.zebin").read_bytes()
    starts = kernel_starts(elf)
    trace = Trace(layout="pvc")
    trace.load(trace.module(elf), list(starts.values()), key=1)
    values = {24: Pointer(0), 32: Pointer(0), 40: Pointer(0), 48: struct.pack("<I", N)}
    definitions, counts = [definition(OBSERVED, 1), arguments(1, values)], []
    where = dict(key=1, size=size, pci_address="0000:00:00.0", tiles=tiles)
    for number, (multiple, count, gpu_ns) in enumerate(launched or [(1, 10, 0)], 1):
        definitions.append(site(number, "gemm_naive", groups=multiple * N * N // 256, **where))
        definitions += [pick(number, 1, count)] * has_arguments
        counts.append(launches(number, count, 0, gpu_ns=gpu_ns))
    trace.chunk(SITES, b"".join(definitions))
    trace.chunk(LAUNCHES, b"".join(counts))
    at = [starts[name] + offset for name, offset in places(elf) if name == "gemm_naive"]
    trace.reads((0.1, b"".join(record(address, "pvc", sbid=200) for address in at)))
    return [trace.save("t.eustall", end=1), "--asm-dir", FOLDER]


def work_of(*inputs):
    [kernel] = valid_report(*inputs)["kernels"]
    return kernel["work"]


def everywhere(*inputs):
    """The work as the text report, annotate and the page give it."""
    [listing] = page_data(*inputs)["listings"]
    annotated = eustall("annotate", *inputs).stdout
    return flowed(text_report(*inputs)), flowed(annotated), listing["work"]


def saved(inputs, *changes):
    eustall("analyze", *inputs, "--db", "run.db")
    with closing(sqlite3.connect("run.db")) as db, db:
        for change in changes:
            db.execute(change)
    return "run.db"


def test_a_launch_has_its_work_in_every_report():
    inputs = gemm()
    no_rates = dict.fromkeys(["flops_per_s", "bytes_per_s", "published_bytes_per_s"])
    figures = dict(flops=FLOPS, loaded_bytes=LOADED, stored_bytes=STORED, unknown_because=None)
    assert work_of(*inputs) == {**figures, **no_rates}
    for text in everywhere(*inputs):
        assert f"loads 134 MB, stores 262 kB and does 33.6 MFLOP. {CAVEAT}" in text
    table = flowed(text_report(*inputs, "--by", "kernel"))
    assert f"134 MB 262 kB 33.6 MFLOP gemm_naive {CAVEAT}" in table
    with closing(sqlite3.connect(saved(inputs))) as db:
        assert db.execute(f"SELECT {', '.join(figures)} FROM work").fetchall() == [
            tuple(figures.values())
        ]
        assert db.execute("SELECT turns FROM loops").fetchall() == [(N,)]


def test_a_loop_has_its_turns_in_every_report(page):
    inputs = gemm()
    [loop] = valid_report(*inputs)["loops"]
    assert (loop["turns"], loop["site"]["line"]) == (N, 10)
    assert (loop["active_items"], loop["group_items"]) == (256, 256)
    assert "kernels.cl:10 1 256 +0x" in flowed(text_report(*inputs, "--by", "loop"))
    assert "256 turns each time\n" in eustall("annotate", *inputs).stdout
    show(page, *inputs, fragment=f"#row={loop['start_offset']}")
    assert "of the samples; 256 turns each time" in page.text("#code")
    assert "A launch loads 134 MB" in page.text("#code-remarks")


def test_timed_launches_give_rates_beside_the_published_bandwidth():
    inputs = gemm((1, 10, 2_000_000))
    work = work_of(*inputs)
    assert work["flops_per_s"] == pytest.approx(FLOPS / 200e-6)
    assert work["bytes_per_s"] == pytest.approx((LOADED + STORED) / 200e-6)
    assert work["published_bytes_per_s"] == 456e9
    for text in everywhere(*inputs):
        assert "That is 168 GFLOP/s and 672 GB/s; the published bandwidth of the GPU's" in text
        assert f"is 456 GB/s. {CAVEAT} Caches serve some, so the rate can exceed" in text
    assert "33.6 MFLOP 168 672 456 gemm_naive" in flowed(text_report(*inputs, "--by", "kernel"))


@pytest.mark.parametrize(
    "pci_id, tiles, published, words",
    [
        (0x0BD5, 0, 3276.8e9, "the GPU's memory is 3,277 GB/s"),
        (0x0BD5, 1, 1638.4e9, "one stack's memory is 1,638 GB/s"),
        (0x0BDA, 1, 1228.8e9, "the GPU's memory is 1,229 GB/s"),
        (0x64A0, 0, None, "and 672 GB/s. These"),
    ],
    ids=["two stacks", "one of two stacks", "the only stack", "integrated"],
)
def test_the_published_bandwidth_is_that_of_what_the_kernel_ran_on(pci_id, tiles, published, words):
    path = saved(gemm((1, 10, 2_000_000), tiles=tiles), f"UPDATE streams SET pci_id = {pci_id}")
    assert work_of(path)["published_bytes_per_s"] == published
    assert words in flowed(text_report(path))


def test_each_geometry_is_timed_by_its_own_launches():
    inputs = gemm((1, 10, 2_000_000), (4, 10, 8_000_000))
    change = "UPDATE launches SET timed_launches = 1, gpu_ns = gpu_ns / 10 WHERE count_x > 256"
    assert work_of(saved(inputs, change))["flops_per_s"] == pytest.approx(FLOPS / 200e-6)


@pytest.mark.parametrize(
    "change",
    [
        "UPDATE launches SET timed_launches = 0, gpu_ns = 0 WHERE count_x > 256",
        "UPDATE traces SET launches_missing = 1",
    ],
    ids=["a geometry was not timed", "launches are missing"],
)
def test_times_that_do_not_stand_for_all_launches_give_no_rate(change):
    path = saved(gemm((1, 10, 2_000_000), (4, 10, 8_000_000)), change)
    assert work_of(path)["flops_per_s"] is None
    assert "GB/s" not in text_report(path) + text_report(path, "--by", "kernel")


def test_work_that_is_unknown_has_its_reason():
    inputs = gemm((1, 10, 2_000_000), has_arguments=False)
    work = work_of(*inputs)
    assert (work["flops"], work["flops_per_s"], work["unknown_because"]) == (None, None, "argument")
    for text in *everywhere(*inputs), flowed(text_report(*inputs, "--by", "kernel")):
        assert "because it depends on an argument whose value was not recorded" in text


def load_of_a(*inputs):
    """Each work-item of a tall group reads its own row, in a[row * n + k]."""
    [cause] = [c for c in valid_report(*inputs)["causes"] if c["access"] and c["line"] == 11]
    return cause["access"]


def test_a_stride_that_an_argument_sets_is_known_from_the_launch_and_else_in_doubt():
    inputs = gemm(size=(1, 256, 1))
    access = load_of_a(*inputs)
    assert (access["stride_bytes"], access["basis"], access["active_lanes"]) == (
        4 * N,
        "launch",
        32,
    )
    assert (access["cache_lines"], access["fewest_cache_lines"]) == (32, 2)
    assert "touches 32 cache lines where 2 would do" in everywhere(*inputs)[1]
    assert "assumed" not in everywhere(*inputs)[1]

    inputs = gemm(size=(1, 256, 1), has_arguments=False)
    access = load_of_a(*inputs)
    assert (access["stride_bytes"], access["basis"], access["cache_lines"]) == (
        None,
        "assumed",
        None,
    )
    assert "whose value is not known and may well be 1" in everywhere(*inputs)[1]


def waiting_kernel(db, name, samples, **columns):
    kernel = db.kernel(name, simd_width=16, **columns)
    db.instruction(kernel, 0, "load.ugm.d32.a64 (16|M0) r9:1 [r4:2] {$1}")
    db.instruction(kernel, 16, "sync.nop null {$1.dst}")
    db.samples(0, kernel, 16, sbid=samples)
    return kernel


def reasons_of(name, *inputs):
    result = valid_report(*inputs)
    [kernel] = [kernel for kernel in result["kernels"] if kernel["name"] == name]
    [cause] = [cause for cause in result["causes"] if cause["kernel"] == name]
    assert (cause["access"]["pattern"], cause["access"]["basis"]) == ("unknown", None)
    return {kernel["work"]["unknown_because"], cause["access"]["unknown_because"]}


def test_a_kernel_with_few_samples_says_so_and_can_be_selected():
    db = plain()
    for number in range(12):
        waiting_kernel(db, f"busy{number}", 100_000)
    waiting_kernel(db, "rare", 10)
    assert reasons_of("rare", db.save()) == {"few_samples"}
    assert "too few of the samples" in flowed(eustall("annotate", db.path, "--top", 13).stdout)
    assert report(db.path, "--kernel", "rare")["causes"][0]["access"]["basis"] == "assumed"


def test_a_kernel_beyond_the_budget_for_code_says_so():
    db = plain()
    waiting_kernel(db, "first", 9000, size_bytes=800_000)
    waiting_kernel(db, "second", 5000, size_bytes=800_000)
    assert reasons_of("second", db.save()) == {"code_budget"}
    reason = "has an unknown pattern, because the kernel's code does not fit"
    assert reason in flowed(text_report(db.path))
    assert page_data(db.path)["listings"][1]["causes"][0]["access"].startswith(reason)


def test_a_kernel_that_another_tool_listed_in_part_says_so():
    db = plain()
    db.wait(waiting_kernel(db, "k", 5000, has_code=0), 16, 0)
    assert reasons_of("k", db.save()) == {"no_code"}


@pytest.mark.parametrize(
    "text, reason", [("load.tgm.d32.a32", "unsized"), ("load.ugm", "undecoded")]
)
def test_a_message_without_addresses_to_follow_says_so(text, reason):
    db = plain()
    waiting_kernel(db, "k", 5000)
    change = "UPDATE instructions SET text = replace(text, 'load.ugm.d32.a64', ?)"
    db.sql.execute(change, [text])
    [cause] = valid_report(db.save())["causes"]
    assert (cause["access"]["pattern"], cause["access"]["unknown_because"]) == ("unknown", reason)


def test_the_schema_and_the_manual_have_the_name_of_every_reason():
    source = (SOURCE / "lib/analyze/view/obstacles.c").read_text()
    names = re.findall(r'= \{\s*"(\w+)"', source)
    assert SCHEMA["$defs"]["obstacle_or_null"]["enum"] == [*names, None]
    manual = (SOURCE / "man/eustall-stalls.7.scd").read_text()
    assert [name for name in names if f"*{name}*" not in manual] == []
