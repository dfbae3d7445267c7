"""Payload layouts and captured arguments, on their way from traces into databases."""

import shutil
import sqlite3
import struct
from contextlib import closing
from pathlib import Path

import pytest

from gpu_code import FIXTURES, UNITRACE_HEADER, fixture, sections
from harness import eustall, needs_disassembler, report
from launched import ADDRESS, PAYLOAD, k, launched, module
from tracefile import ALL_STREAMS, ARGUMENTS, LAUNCHES, OBSERVED, SITES, Pointer, Trace
from tracefile import arguments, definition, launches, pick, record, site

A, B, C = (f"16@0 24=0{n}000000" for n in (1, 2, 3))
DEFINED = [arguments(n, {16: Pointer(0), 24: struct.pack("<I", n)}) for n in (1, 2, 3)]
LAYOUT = [(0, 12, "global_offset"), (16, 8, "pointer"), (24, 4, "value")]


def save(definitions, counts, path="t.eustall", end=10, **options):
    return launched(DEFINED + definitions, counts, **options).save(path, end=end)


def query(sql, *inputs):
    eustall("analyze", *inputs, "-f", "--db", "out.db")
    with closing(sqlite3.connect("out.db")) as db:
        return db.execute(sql).fetchall()


def shares(*inputs):
    """Launches by their number of groups and their arguments, or "no pick"."""
    sql = """SELECT count_x, arguments, sum(p.launches) FROM picks AS p JOIN launches ON id = launch
        GROUP BY 1, 2 UNION ALL SELECT count_x, 'no pick', sum(launches) FROM launches
        WHERE NOT has_picks GROUP BY 1"""
    return {(groups, text): count for groups, text, count in query(sql, *inputs)}


def layout(*inputs):
    return query("SELECT offset, size_bytes, kind FROM payload_parts ORDER BY 1", *inputs)


def test_picks_share_the_launches_that_were_counted_by_their_weights():
    picks = [pick(1, 1, 10), pick(1, 2, 20), pick(1, 1, 40), pick(1, 0, 30)]
    trace = save([k(1), *picks], [launches(1, 1000, 1)])
    assert shares(trace) == {(1, A): 500, (1, B): 200, (1, None): 300}


def test_equal_picks_are_counted_and_last_groups_are_kept_also_through_a_database():
    sites = [k(1, last=(3, 0, 0)), k(2, last=(0, 5, 0)), k(3)]
    picks = [pick(1, 1), pick(1, 2), pick(1, 1), pick(2, 1), pick(3, 1)]
    trace = save(sites + picks, [launches(n, 30, 1) for n in (1, 2, 3)])
    eustall("analyze", trace, "--db", "t.db")
    sql = """SELECT last_x, last_y, last_z, arguments, picks
        FROM picks JOIN launches ON id = launch ORDER BY 1, 2, 4"""
    for source in trace, "t.db":
        assert query(sql, source) == [
            (None, None, None, A, 1),
            (None, 5, None, A, 1),
            (3, None, None, A, 2),
            (3, None, None, B, 1),
        ]


def test_each_geometry_keeps_its_exact_count():
    picks = [pick(1, 1, 50), pick(2, 2, 25), pick(2, 3, 25)]
    trace = save([k(1), k(2, groups=2), *picks], [launches(1, 10, 1), launches(2, 90, 1)])
    assert shares(trace) == {(1, A): 10, (2, B): 45, (2, C): 45}


def test_a_few_picks_stand_for_many_geometries():
    sites = [k(n, groups=n) for n in range(1, 100)]
    picks = [pick(n, 1, 33) for n in (17, 50, 83)]
    trace = save(sites + picks, [launches(n, 1, 1) for n in range(1, 100)])
    assert shares(trace) == {(17, A): 33, (50, A): 33, (83, A): 33}


def test_picks_do_not_stand_for_launches_of_quite_another_size():
    sites = [k(1), k(2, groups=5000), pick(1, 1, 100)]
    trace = save(sites, [launches(1, 99, 1), launches(2, 1, 1)])
    assert shares(trace) == {(1, A): 99, (5000, "no pick"): 1}


def test_ranks_count_by_their_own_launches():
    sites = [k(1, process=n) for n in range(3)] + [pick(1, 1, 999), pick(1, 2, process=1)]
    save(sites, [launches(1, 10 * (n + 1), 1, process=n) for n in range(3)], "a")
    save([k(1), pick(1, 2)], [launches(1, 7, 1)], "b")
    assert shares("a", "b") == {(1, A): 10, (1, B): 27, (1, "no pick"): 30}
    assert shares("b", "b") == {(1, B): 7}


def phases(*numbers):
    """100 launches at each of the seconds 1, 5 and 9, with a pick where the number is not None."""
    times = (1, 5, 9)
    picks = [pick(1, n, 100, time) for n, time in zip(numbers, times) if n is not None]
    return launched([*DEFINED, k(1), *picks], [launches(1, 100, time) for time in times])


@pytest.mark.parametrize(
    "numbers,expected",
    [
        ((1, 2, 3), {(1, B): 100}),
        ((1, None, 1), {(1, A): 100}),
        ((1, None, 3), {(1, "no pick"): 100}),
    ],
)
def test_a_stretch_of_time_has_its_own_picks_or_those_that_never_changed(numbers, expected):
    assert shares(phases(*numbers).save("t", end=10), "--time", "4,6") == expected


def test_picks_in_a_pause_do_not_count():
    trace = phases(1, 2, 3)
    trace.event("pause", 4, 6, stream=ALL_STREAMS)
    assert shares(trace.save("t", end=10)) == {(1, A): 100, (1, C): 100}


@pytest.mark.parametrize(
    "later,expected", [([], {(1, A): 30}), ([pick(1, 2, time=11)], {(1, A): 10, (1, B): 20})]
)
def test_a_pick_from_an_earlier_piece_serves_only_without_a_later_one(later, expected):
    first = [k(1), pick(1, 1, time=1)]
    save(first, [launches(1, 10, 1)], "0", run_id="run")
    save(first + later, [launches(1, 20, 11)], "1", 20, run_id="run", piece=1, start=10)
    assert shares("0", "1") == expected


def test_a_gpu_that_is_left_out_takes_its_picks_along():
    sites = [k(n + 1, pci_address=f"0000:0{n}:00.0") for n in range(2)] + [pick(1, 1), pick(2, 2)]
    trace = save(sites, [launches(1, 10, 1), launches(2, 20, 1)], streams=2)
    assert shares(trace, "--device", "1") == {(1, B): 20}


def test_databases_merge_to_what_their_traces_give():
    save([k(1), k(2, groups=900), pick(1, 1), pick(1, 0)], [launches(n, 8, 1) for n in (1, 2)], "a")
    save([k(1), pick(1, 1), pick(1, 3, 3)], [launches(1, 40, 1)], "b")
    for name in "ab":
        eustall("analyze", name, "--db", f"{name}.db")
    expected = {(1, A): 14, (1, None): 4, (1, C): 30, (900, "no pick"): 8}
    for inputs in ("a", "b"), ("a.db", "b.db"), ("a.db", "b"), ("a", "a.db", "b.db"):
        assert shares(*inputs) == expected
        assert layout(*inputs) == LAYOUT
        assert report(*inputs)["kernels"] == report("a", "b")["kernels"]


@pytest.mark.parametrize("old,new", ["ab", "ba"])
def test_a_newer_trace_adds_the_layout_that_an_older_one_left_out(old, new):
    save([], [], old, elf=module(payload=""), version=2)
    save([], [], new, elf=module(inline_data_payload_size=32))
    eustall("analyze", old, "--db", f"{old}.db")
    assert layout(old) == []
    for inputs in (old, new), (f"{old}.db", new):
        assert layout(*inputs) == LAYOUT
        assert query("SELECT inline_payload_bytes FROM kernels", *inputs) == [(32,)]


def test_a_given_module_has_its_layout():
    trace = Trace(layout="pvc")
    trace.reads((1, record(ADDRESS, "pvc", sbid=9)))
    given = f"{FIXTURES}/pvc/module.zebin@{ADDRESS:#x}"
    kinds = [kind for _, _, kind in layout(trace.save("t", end=2), "--module", given)]
    assert (kinds.count("pointer"), kinds.count("value")) == (3, 1)


@pytest.mark.parametrize(
    "ze_info,expected",
    [
        (f"kernels:\n  - name: gemm_naive\n{PAYLOAD}", LAYOUT),
        (f"kernels:\n  - name: another\n{PAYLOAD}", []),
        ("kernels: [", []),
        ("", []),
    ],
    ids=["whole", "of-another-kernel", "damaged", "empty"],
)
def test_a_dump_has_the_layout_that_the_compiler_wrote_beside_it(ze_info, expected):
    Path("dumps").mkdir()
    shutil.copy(FIXTURES / "pvc/gemm_naive.asm", "dumps/OCL_asm1f_simd32_entry_0001.asm")
    Path("dumps/OCL_asm1f.zeinfo").write_text(ze_info)
    Path("u.csv").write_text(UNITRACE_HEADER + '"gemm_naive", 0, 100, 0, 0, 0, 0, 0, 0, 0, 0\n')
    assert query("SELECT has_code FROM kernels", "u.csv", "--asm-dir", "dumps") == [(1,)]
    assert layout("u.csv", "--asm-dir", "dumps") == expected


@needs_disassembler
@pytest.mark.parametrize("picks_all", [True, False])
def test_a_replay_takes_the_mean_over_the_picks(picks_all):
    """Each work-item of gemm_naive does n multiply-adds."""
    elf = fixture("pvc")
    addresses = [section.address for section in sections(elf).values()]
    entries = [definition(OBSERVED), site(1, "gemm_naive", key=1, size=(32, 1, 1))]
    for number, (n, weight) in enumerate([(100, 3), (500, 1)], 1):
        values = {0: bytes(12), 24: Pointer(0), 32: Pointer(0), 40: Pointer(0)}
        entries.append(arguments(number, {**values, 48: struct.pack("<I", n)}))
        entries += [pick(1, number, 1)] * 10 * weight if picks_all else [pick(1, number, weight)]
    trace = Trace(layout="pvc")
    trace.load(trace.module(elf), addresses, key=1)
    trace.chunk(SITES, b"".join(entries))
    trace.chunk(LAUNCHES, launches(1, 40, 1))
    trace.reads((1, record(sections(elf)["gemm_naive"].address % 2**32, "pvc", sbid=9)))
    eustall("analyze", trace.save("t", end=2), "--db", "t.db")
    [kernel] = report("t")["kernels"]
    # Two picks that differ so much are too few to stand for 40 launches.
    assert kernel["work"]["flops"] == (32 * 2 * (3 * 100 + 500) / 4 if picks_all else None)
    assert report("t.db")["kernels"] == [kernel]


def raw_arguments(number, data, states):
    return definition(ARGUMENTS, number, "", struct.pack("<I", len(data)) + data + states)


@pytest.mark.parametrize(
    "data,states,text",
    [
        (b"", b"", ""),
        (b"\xff" * 16, b"\2" * 16, "0@63 8@63"),
        (b"\xff" * 6, b"\2\2\2\0\1\1", "4=ffff"),
        (bytes(8192), bytes(8191) + b"\1", "8191=00"),
        (bytes(8193), bytes(8193), None),
        (bytes(4), b"\3" * 4, None),
    ],
    ids=["none", "pointers", "part-of-a-pointer", "largest", "too-large", "unknown-state"],
)
def test_odd_arguments_lose_only_what_is_odd(data, states, text):
    trace = save([k(1), raw_arguments(9, data, states), pick(1, 9)], [launches(1, 5, 1)])
    eustall("analyze", trace, "--db", "t.db")
    assert shares(trace) == shares("t.db") == {(1, text): 5}


def test_picks_of_no_site_are_ignored_and_huge_weights_do_not_overflow():
    picks = [
        pick(7, 3),
        pick(1, 3, process=4),
        *[pick(1, n % 2 + 1, 2**32 - 1) for n in range(999)],
    ]
    trace = save([k(1), *picks], [launches(1, 999, 1)])
    assert shares(trace) == {(1, A): 500, (1, B): 499}


def tampered(statement):
    eustall("analyze", save([k(1), pick(1, 1)], [launches(1, 5, 1)]), "--db", "t.db")
    with closing(sqlite3.connect("t.db")) as db:
        db.executescript(statement)
    return "t.db"


@pytest.mark.parametrize(
    "change",
    [
        "launches = -1",
        "arguments = '8190=00000000'",
        "arguments = '99999999999999999999=00'",
        "arguments = '0@64'",
        "arguments = '4=00 0=00'",
        "arguments = '0=0'",
        "arguments = '0=00 '",
    ],
)
def test_a_database_with_malformed_picks_is_refused(change):
    database = tampered(f"UPDATE picks SET {change}")
    assert "picks are malformed" in eustall("analyze", database, status=1).stderr


@pytest.mark.parametrize(
    "statement",
    [
        "UPDATE picks SET launch = 77",
        "UPDATE launches SET size_x = -5, count_x = 1 << 40",
        "UPDATE payload_parts SET size_bytes = 9223372036854775807",
        "UPDATE payload_parts SET offset = offset - 9223372036854775807, kind = 'new'",
        "UPDATE kernels SET inline_payload_bytes = 1 << 40, barrier_count = -1",
    ],
)
def test_a_database_with_other_nonsense_keeps_its_samples(statement):
    assert report(tampered(statement))["kernels"][0]["samples"] == 12000
