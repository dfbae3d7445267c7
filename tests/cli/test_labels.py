"""What reports call a kernel, and that --kernel takes it back."""

import re
import sqlite3
from pathlib import Path

import pytest

import gpu_code
from database import Database
from gpu_code import UNITRACE_HEADER
from harness import eustall
from reports import on_terminal, report

PACKAGES = "/venv/lib/python3.12/site-packages"


def profile(names, path="u.csv"):
    """The first has the most samples."""
    rows = [f'"{name}", 10, 0, 0, 0, 0, 0, {9000 - i}, 0, 0, 0\n' for i, name in enumerate(names)]
    Path(path).write_text(UNITRACE_HEADER + "".join(rows))
    return path


def labels(*arguments):
    return [kernel["label"] for kernel in report(*arguments)["kernels"]]


def without_hashes(texts):
    return [re.sub(r"#[0-9a-f]+", "#", text) for text in texts]


def tiled(rows, columns, element="float"):
    shape = f"mathlib::Shape<mathlib::C<{rows}>, mathlib::C<{columns}> >"
    return (
        f"mathlib::attention::device::TiledForward<{shape}, {element}, mathlib::RowMajor, {shape} >"
    )


def elementwise(width):
    functor = "at::native::xpu::AddFunctor<float>, at::detail::Array<char*, 3>"
    return f"at::native::xpu::VectorizedElementwiseKernel<{width}, {functor} >"


def kokkos(functor, *traits):
    wrapper = "Kokkos::Impl::FunctorWrapperRangePolicyParallelFor<Kokkos::Impl::SYCLFunctionWrapper"
    return f"{wrapper}<{functor}, false>, Kokkos::RangePolicy<{', '.join(traits)}> >"


TILED = "mathlib::attention::device::TiledForward<...{}...>#"
VARIANTS = {
    tiled(64, 32): TILED.format("64,32"),
    tiled(64, 64): TILED.format("64,64,float"),
    tiled(64, 64, "mathlib::bfloat16"): TILED.format("64,64,bfloat16"),
    tiled(640, 32): TILED.format("640"),
    elementwise(4): "VectorizedElementwiseKernel<AddFunctor<float>>#-4",
    elementwise(16): "VectorizedElementwiseKernel<AddFunctor<float>>#-16",
    kokkos("heat::Relax", "Kokkos::SYCL", "Kokkos::IndexType<int>"): "heat::Relax#-int",
    kokkos("heat::Relax", "Kokkos::SYCL", "Kokkos::IndexType<long>"): "heat::Relax#-long",
    kokkos("heat::Relax", "heat::Relax::Edge"): "heat::Relax.Edge",
}


def test_variants_are_told_apart_by_what_differs():
    assert without_hashes(labels(profile(VARIANTS))) == list(VARIANTS.values())


def test_a_difference_outside_the_cut_arguments_is_not_put_among_them():
    rest = "::run<{}>(sycl::_V1::queue&)::{{lambda()#1}}"
    db = Database()
    stream = db.stream(db.trace())
    for n in (3, 2):
        kernel = db.kernel(tiled(8, 8) + rest.format(n), title="TiledForward<...>::run@a.cpp:7")
        db.samples(stream, kernel=kernel, offset=0, sbid=n)
    assert without_hashes(labels(db.save())) == [
        "TiledForward<...>::run@a.cpp:7#-3",
        "TiledForward<...>::run@a.cpp:7#-2",
    ]


def test_a_variants_label_means_it_in_a_run_with_other_variants():
    together = profile(VARIANTS)
    fewer = list(VARIANTS)[::2]
    apart = profile(fewer, "fewer.csv")
    for name, label in zip(VARIANTS, labels(together)):
        for path, names in [(together, VARIANTS), (apart, fewer)]:
            found = [kernel["name"] for kernel in report(path, "--kernel", label)["kernels"]]
            assert found == [name] * (name in names)


def test_a_label_that_a_table_has_cut_is_accepted():
    names = [start + "a" * 25 + "b" * 25 for start in ("one_", "two_")]
    path = profile(names)
    text = on_terminal("analyze", path, "--by", "ip", columns=60, NO_COLOR="1")
    cut = re.search(r"two_a*\.\.\.b*", text)[0]
    assert labels(path, "--kernel", cut) == names[1:]


def with_lines(name, path):
    """The inputs for a kernel whose instructions are on the first lines of a file."""
    Path("k.elf").write_bytes(gpu_code.generated(20, name, path=path))
    return profile([name]), "--module", "k.elf"


@pytest.mark.parametrize(
    "function, path, label",
    [
        ("_Z11smooth_rows_l2", "/src/k.c", "smooth_rows@k.c:2"),
        ("_ZN6solver5scaleIdEEvPT_i_l16_1", "/src/k.cpp", "solver::scale<double>@k.cpp:16.1"),
        ("fields_mp_smooth_rows__l6", "/src/k.f90", "fields::smooth_rows@k.f90:6"),
    ],
)
def test_an_openmp_region_has_its_function_file_and_line(function, path, label):
    inputs = with_lines(f"__omp_offloading_fe00_b0cedd_{function}", path)
    assert labels(*inputs) == labels(*inputs, "--kernel", label) == [label]


@pytest.mark.parametrize(
    "path, is_library",
    [
        (f"{PACKAGES}/engine/ops/attention.py", 0),
        (f"{PACKAGES}/triton/language/standard.py", 1),
        (f"{PACKAGES}/engine/include/reduce.hpp", 1),
    ],
)
def test_a_kernel_in_python_is_the_users_wherever_it_is_installed(path, is_library):
    eustall("analyze", *with_lines("attention", path), "--db", "k.db")
    with sqlite3.connect("k.db") as sql:
        assert sql.execute("SELECT in_library FROM ip_totals").fetchall() == [(is_library,)]


def builds(path, *shapes):
    """A database with builds of one name. A shape is a group's size and a count of registers."""
    db = Database(f"{len(shapes)}.db")
    stream = db.stream(db.trace())
    for size, registers in shapes:
        group = dict(group_x=size, group_y=1, group_z=1, simd_width=16, registers=registers)
        kernel = db.kernel("matmul", identity=f"{size:04x}{registers:028x}", **group)
        db.instruction(kernel, 0, file=path, line=3)
        db.samples(stream, kernel=kernel, offset=0, sbid=9000 - size - registers)
    return db.save()


@pytest.mark.parametrize(
    "path, words",
    [("/src/ops.py", ["warps4", "warps32"]), ("/src/ops.cl", ["group64", "group512"])],
)
def test_builds_have_their_warps_or_their_groups_and_their_registers(path, words):
    first, second = labels(builds(path, (64, 128), (512, 256)))
    assert (first, second) == (f"matmul#0040-{words[0]}-grf128", f"matmul#0200-{words[1]}-grf256")
    others = builds(path, (64, 128), (128, 128), (256, 128))
    [found] = labels(others, "--kernel", first)
    assert found == f"matmul#0040-{words[0]}"


def test_a_database_without_titles_gets_them_from_another_in_either_order():
    inputs = with_lines("__omp_offloading_fe00_b0cedd__Z4main_l9", "/src/k.c")
    eustall("analyze", *inputs, "--db", "old.db")
    Path("u.csv").write_text(Path("u.csv").read_text().replace("9000", "7000"))
    eustall("analyze", *inputs, "--db", "new.db")
    with sqlite3.connect("old.db") as sql:
        sql.execute("UPDATE kernels SET title = NULL")
    assert labels("old.db") == ["main"]
    assert labels("old.db", "new.db") == labels("new.db", "old.db") == ["main@k.c:9"]
