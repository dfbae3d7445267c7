"""No report gives a line or an expression that the compiler got wrong."""

from collections import Counter

import pytest
from diffs import diff
from harness import eustall
from reports import flowed, plain, valid_report
from sampled import page_data

END = "(W) send.gtwy (1|M0) null r127 null:0 0x0 0x02000010 {EOT}"
NOTICE = "are shown without a line"
MATMUL = """def matmul(a_desc, b_desc, bias, K):
    for k in range(0, K, 16):
        total += tl.dot(a_desc.load([0, k]), b_desc.load([k, 0]))
    total += tl.load(bias + columns, mask)
"""
LOOP, BIAS = (2, 5), (4, 37)
# As Triton leaves them, all at the loop's position but for the plain load.
TRITON_CODE = [
    ("(W) mov (1|M0) r2.0<1>:d 0:w", LOOP),
    ("(W) mov (1|M0) r90.7<1>:ud 0x70F:uw", LOOP),
    ("(W) mov (1|M0) r91.7<1>:ud 0xF0F:uw", LOOP),
    ("load_block2d.ugm.d16.a64 (1|M0) r10:4 [r90:1] {$1}", LOOP),
    ("load_block2d.ugm.d16v.a64 (1|M0) r20:8 [r91:1] {$2}", LOOP),
    ("sync.allwr ($1,$2)", LOOP),
    ("dpas.8x8 (16|M0) r30:f r30:f r20:bf r10.0:bf {$3}", LOOP),
    ("(W) add (1|M0) r2.0<1>:d r2.0<0;1,0>:d 16:w", LOOP),
    ("(W&f0.0) jmpi <+0x30>", LOOP),
    ("load.ugm.d32.a64 (16|M0) r40:1 [r4:2] {$4}", BIAS),
    ("add (16|M0) r30.0<1>:f r30.0<1;1,0>:f r40.0<1;1,0>:f {$4.dst}", BIAS),
    (END, BIAS),
]
MISPLACED = range(1, 7)


def add_kernel(db, name, path, source, code, samples=1000):
    """An instruction is its text, and a line with a column. Each gets the same stalls."""
    kernel = db.kernel(name, simd_width=16)
    for index, (text, (line, column)) in enumerate(code):
        db.instruction(kernel, 16 * index, text, db.file(path, source), line)
        db.sql.execute(
            "UPDATE instructions SET column = ? WHERE kernel = ? AND offset = ?",
            (column, kernel, 16 * index),
        )
        db.samples(0, kernel, 16 * index, sbid=samples)
    return kernel


def program(*arguments):
    db = plain()
    add_kernel(db, *arguments)
    return db.save()


def without_line(profile):
    """The numbers of those instructions. One that has no site has no position either."""
    assert all((ip["line"] is None) == (ip["site"] is None) for ip in profile["ips"])
    return sorted(int(ip["offset"], 16) // 16 for ip in profile["ips"] if ip["line"] is None)


@pytest.mark.parametrize(
    "name, path, expected",
    [
        ("matmul", "/src/matmul.py", MISPLACED),
        ("matmul", "/venv/site-packages/torch/_inductor/kernel/mm.py", MISPLACED),
        ("Gemm<cute::tuple<int>>", "/src/gemm.cpp", MISPLACED),
        ("matmul", "/src/matmul.cl", []),
    ],
)
def test_blocks_and_multiplies_lose_their_line_only_where_it_is_a_neighbours(name, path, expected):
    profile = valid_report(program(name, path, MATMUL, TRITON_CODE), "--by", "ip", "--top", 99)
    assert without_line(profile) == list(expected)
    assert any(NOTICE in notice for notice in profile["notices"]) == bool(expected)
    assert [loop["line"] for loop in profile["loops"]] == [2]


def test_a_load_without_a_line_is_named_by_its_role():
    database = program("matmul", "/src/matmul.py", MATMUL, TRITON_CODE)
    annotated = flowed(eustall("annotate", database, "--all").stdout)
    assert "the left operand of the multiply is a 2D block of 8 rows" in annotated
    assert "the right operand of the multiply is a 2D block of 16 rows" in annotated
    assert "-> waits for one of several: +0x30 or +0x40 " in annotated
    assert "tl.load(bias + columns, mask) has" in annotated
    [listing] = page_data(database)["listings"]
    assert {cause["offset"]: cause["expression"] for cause in listing["causes"]} == {
        0x30: "the left operand of the multiply",
        0x40: "the right operand of the multiply",
        0x60: "",
        0x90: "tl.load(bias + columns, mask)",
    }
    assert "load at matmul.py:2" not in flowed(eustall("analyze", database).stdout)


def test_a_saved_database_gives_the_same_report():
    database = program("matmul", "/src/matmul.py", MATMUL, TRITON_CODE)
    first = valid_report(database, "--top", 99, "--db", "saved.db")
    again = valid_report("saved.db", "--top", 99)
    assert (again["ips"], again["notices"]) == (first["ips"], first["notices"])


def test_diff_distrusts_the_lines_of_kernels_beyond_the_busiest_too():
    def run(name, samples):
        db = plain()
        for number in range(40):
            add_kernel(db, f"matmul{number}", "/src/matmul.py", MATMUL, TRITON_CODE, samples)
        return db.save().rename(name)

    result = diff(run("before.db", 1000), run("after.db", 2000), "--top", 999)
    lines = [Counter(place["line"] for place in kernel["places"]) for kernel in result["kernels"]]
    assert lines == [{None: len(MISPLACED), 2: 3, 4: 3}] * 40


@pytest.mark.parametrize(
    "header, line",
    [
        ("/opt/include/sycl/ext/oneapi/matrix/matrix-unified.hpp", None),
        ("/tla/include/cute/arch/copy_xe_2d.hpp", None),
        ("/opt/include/sycl/reduction.hpp", 5),
    ],
)
def test_only_code_that_a_library_adds_counts_for_the_first_line(header, line):
    db = plain()
    kernel = db.kernel("_ZTS4Gemm")
    db.instruction(kernel, 0, None, "/src/gemm.cpp", 5)
    db.instruction(kernel, 16, None, header, 266)
    db.samples(0, kernel, 16, sbid=1000)
    [ip] = valid_report(db.save())["ips"]
    assert (ip["site"] and ip["site"]["line"]) == line


FORTRAN = "b(i) = 2 * a(i)\n"
TARGET, VALUE = (1, 1), (1, 12)
# As ifx leaves them: the descriptor of a has the column of b, and so has the load of a(i).
DESCRIPTOR_CODE = [
    ("(W) mov (1|M0) r4.4<1>:q 4096:w", TARGET),
    ("(W) mov (16|M0) r1.0<1>:uw 0x76543210:uv", TARGET),
    ("(W) mov (1|M0) r8.0<1>:uq r4.4<0;1,0>:uq", TARGET),
    ("(W) load.ugm.d64.a64 (1|M0) r10:1 [r8:1] {$1}", TARGET),
    ("(W) mov (4|M0) r5.0<1>:w 0x3210:uv", VALUE),
    ("(W) mul (4|M0) r6.0<1>:ud r5.0<1;1,0>:w 0x8:uw", VALUE),
    ("(W) add (4|M0) r12.0<1>:q r4.4<0;1,0>:q r6.0<1;1,0>:ud", VALUE),
    ("(W) load.ugm.d64.a64 (4|M0) r14:1 [r12:1+0x38] {$2}", VALUE),
    ("mul (16|M0) r16.0<1>:q r1.0<1;1,0>:uw r14.0<0;1,0>:d {$2.dst}", TARGET),
    ("add (16|M0) r18.0<1>:q r16.0<1;1,0>:q r10.0<0;1,0>:q {$1.dst}", TARGET),
    ("load.ugm.d64.a64 (16|M0) r20:2 [r18:2] {$3}", TARGET),
    ("mul (16|M0) r22.0<1>:df r20.0<1;1,0>:df r20.0<1;1,0>:df {$3.dst}", VALUE),
    (END, TARGET),
]
# The same load brings an index, which is scaled and added to an argument.
INDEX_CODE = [
    *DESCRIPTOR_CODE[:4],
    ("shl (16|M0) r16.0<1>:q r10.0<0;1,0>:q 3:w {$1.dst}", TARGET),
    ("add (16|M0) r18.0<1>:q r16.0<1;1,0>:q r4.5<0;1,0>:q", TARGET),
    *DESCRIPTOR_CODE[-3:],
]


def loads_on_the_page(path, code):
    [listing] = page_data(program("scale", path, FORTRAN, code))["listings"]
    loads = sorted(listing["causes"], key=lambda cause: cause["offset"])
    return [(load["expression"], load["access"]) for load in loads]


def test_fortrans_descriptors_are_told_from_its_data():
    descriptor = "reads an array's descriptor (its address, bounds or strides), not its elements"
    stride = "has a stride that comes from the array's descriptor, whose value is not known"
    expected = [("", descriptor), ("", descriptor), ("a(i)", stride)]
    assert loads_on_the_page("/src/scale.f90", DESCRIPTOR_CODE) == expected


@pytest.mark.parametrize("path, code", [("scale.f90", INDEX_CODE), ("scale.cl", DESCRIPTOR_CODE)])
def test_an_index_is_no_descriptor_and_other_languages_have_none(path, code):
    loads = loads_on_the_page(path, code)
    assert len(loads) >= 2 and not any("descriptor" in access for _, access in loads)
