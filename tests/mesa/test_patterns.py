"""The replay of real shaders, against the answers that were built into them."""

import sqlite3
import struct
from collections import Counter

import pytest

import scripted
from harness import eustall

GPUS = "b580", "ptl"
ACCESSES = """SELECT class, pattern, ifnull(stride_bytes, unknown_because), row_lanes, cache_lines
    FROM operations JOIN kernels ON id = kernel WHERE symbol = ? AND pattern NOT NULL"""
LOAD, STORE = "global_load", "global_store"
GROUPS = 8

# For 32 lanes, and 1024 as the first push constant.
KNOWN = {
    "saxpy": [(LOAD, "contiguous", 4, None, 2)] * 2 + [(STORE, "contiguous", 4, None, 2)],
    "strided": [(LOAD, "strided", 64, None, 32), (STORE, "contiguous", 4, None, 2)],
    "matmul": [
        (LOAD, "uniform", 0, 16, 2),
        (LOAD, "contiguous", 4, 16, 1),
        (STORE, "contiguous", 4, 16, 2),
    ],
    "transpose": [
        (LOAD, "contiguous", 4, None, 2),
        ("local_store", "contiguous", 4, None, None),
        ("local_load", "strided", 128, None, None),
        (STORE, "contiguous", 4, None, 2),
    ],
    "gather": [
        (LOAD, "contiguous", 4, None, 2),
        (LOAD, "gather", None, None, None),
        ("atomic", "single", None, None, 1),
    ],
    "pointer": [
        (LOAD, "uniform", 0, None, 1),
        (LOAD, "strided", 8, None, 4),
        (STORE, "contiguous", 4, None, 2),
    ],
    "spill": [
        (LOAD, "contiguous", 4, None, 2),
        (LOAD, "irregular", None, None, 1),
        (STORE, "contiguous", 4, None, 2),
    ],
}


def at_start(program):
    return {0: {"sbid": 90}}


def analyze(trace, *options):
    eustall("analyze", trace, "--db", "t.db", "-f", *options)
    return sqlite3.connect("t.db")


def record(mesa, gpu, steps):
    return analyze(scripted.record(mesa, *steps, "submit", gpus=gpu, samples=at_start).trace)


def launch(name, spirv, push, options="width=32", dispatch=GROUPS):
    pipeline = f"pipeline:{name},{spirv},named,{options}"
    return pipeline, f"bind:{name}", f"push:{push}", f"dispatch:{dispatch}"


def accesses(database, name):
    return Counter(database.execute(ACCESSES, (name,)))


def of_kernel(database, name, columns, table):
    query = f"SELECT {columns} FROM {table} JOIN kernels ON id = kernel WHERE symbol = ?"
    return database.execute(query, (name,)).fetchall()


@pytest.mark.parametrize("gpu", GPUS)
def test_each_shader_gets_its_known_answer(mesa, gpu):
    pushes = {"pointer": ",".join(["0"] * 16 + ["@0", "@4096"] + ["0"] * 12)}
    steps = [
        step
        for name in KNOWN
        for step in launch(name, scripted.shader(f"{name}.comp"), pushes.get(name, 1024))
    ]
    database = record(mesa, gpu, steps)
    assert {name: accesses(database, name) for name in KNOWN} == {
        name: Counter(answers) for name, answers in KNOWN.items()
    }
    bases = "SELECT DISTINCT basis FROM operations WHERE pattern NOT NULL"
    assert database.execute(bases).fetchall() == [("launch",)]
    assert ("arguments",) in of_kernel(database, "pointer", "class", "operations")
    assert of_kernel(database, "matmul", "turns", "loops") == [(1024,)]
    items = GROUPS * 16 * 16
    assert of_kernel(database, "matmul", "flops, loaded_bytes, stored_bytes", "work") == [
        (2 * 1024 * items, 8 * 1024 * items, 4 * items)
    ]


@pytest.mark.parametrize("gpu", GPUS)
def test_patterns_follow_the_push_constants_and_the_shape_of_the_group(mesa, gpu):
    rows, factor = scripted.shader("rows.comp"), 1234.5
    # The GPU writes the ids only where both sizes are powers of two.
    shapes = {"64x1": 3, "8x8": 5, "96x1": 7, "24x4": 9, "12x5": 11}
    steps = []
    for name, step in shapes.items():
        options = "width=16,0={},1={}".format(*name.split("x"))
        steps += launch(name, rows, f"{step},4096,65536,{factor}", options)
    steps += launch("base", rows, "1,200,0,1.0", "0=32,1=1,dispatch-base", f"{GROUPS},base=5")
    image = scripted.shader("rows.comp", "-DIMAGE")
    steps += launch("tiled", image, "3,4096,65536,1.0", "0=16,1=16")
    database = record(mesa, gpu, steps)

    for name, step in shapes.items():
        width, height = map(int, name.split("x"))
        assert {access[:3] for access in accesses(database, name)} == {
            (LOAD, "strided", 4 * step),
            (STORE, "contiguous", 4),
        }, name
        assert of_kernel(database, name, "stored_bytes", "work") == [(4 * GROUPS * width * height,)]
    assert of_kernel(database, "base", "stored_bytes", "work") == [(4 * (200 - 5 * 32),)]
    assert accesses(database, "tiled") == {
        (LOAD, "unknown", "lane_order", None, None): 1,
        (STORE, "unknown", "lane_order", None, None): 1,
        (LOAD, "unknown", "unsized", None, None): 1,
    }

    kept = " ".join(text for (text,) in database.execute("SELECT arguments FROM picks"))
    assert struct.pack("<I", 65536).hex() in kept
    assert struct.pack("<f", factor).hex() not in kept


@pytest.mark.parametrize("gpu", GPUS)
def test_the_code_tells_what_the_statistics_would(mesa, gpu):
    shaders = {name: scripted.shader(f"{name}.comp") for name in ("crowded", "saxpy")}
    steps = [step for name, spirv in shaders.items() for step in launch(name, spirv, 64)]
    found = []
    # Under a validation layer the capture asks for no statistics.
    for env in {}, scripted.VALIDATION:
        settings = {"gpus": gpu, "samples": at_start, "env": env, "options": ["-f"]}
        database = analyze(scripted.record(mesa, *steps, "submit", **settings).trace)
        query = "SELECT symbol, registers, threads_per_eu, spill_bytes FROM kernels ORDER BY 1"
        found.append(database.execute(query).fetchall())
        assert {access[1] for access in accesses(database, "crowded")} == {"contiguous"}
    assert found[0] == found[1]
    assert [spills > 0 for *_, spills in found[0]] == [True, False]


def test_most_accesses_in_the_matrix_products_of_ggml_have_a_pattern(ggml_products):
    """Every load and store of global and shared memory counts, also those that no launch runs."""
    query = """SELECT pattern FROM operations JOIN kernels ON id = kernel
        WHERE (symbol GLOB 'mul_mat*' OR symbol GLOB 'matmul*') AND pattern NOT NULL"""
    patterns = Counter(pattern for (pattern,) in analyze(ggml_products.trace).execute(query))
    assert patterns.total() > 1000
    assert patterns["unknown"] <= 0.15 * patterns.total()
    # None of their addresses depends on what they load.
    assert not patterns["gather"]
