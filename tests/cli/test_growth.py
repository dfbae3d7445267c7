"""Work grows with the input and no faster. It is counted in SQLite's steps, and never timed."""

import contextlib
import os
import sqlite3
from pathlib import Path

import pytest

from harness import BUILD, eustall
from ranks import rank_trace
from tracefile import ALL_STREAMS, Trace, record

FACTOR = 6
# A sum of a fixed part and a linear one stays below FACTOR. This leaves room for rounding.
MOST_GROWTH = 1.25 * FACTOR
STEPS_PER_CALL = 100


def troubled_trace(number, seconds):
    """Two GPUs, on which every kind of incident happens in every second."""
    trace = Trace(streams=2, host=f"node{number}")
    trace.event("interval", 0, stream=ALL_STREAMS, value=10**7)
    for second in range(seconds):
        trace.event("pause", second + 0.8, second + 0.9, ALL_STREAMS)
        for stream in range(2):
            trace.reads((second + 0.1, record(16 * second, sbid=200) * 6), stream=stream)
            for kind in "overflow", "hang", "interval", "frequency", "client":
                trace.event(kind, second + 0.2, second + 0.3, stream, value=1000 + second)
    return trace.save(f"{number}.eustall", end=seconds)


GROWING = {
    "incidents": lambda n: [troubled_trace(0, 30 * n)],
    "troubled_traces": lambda n: [troubled_trace(number, 1) for number in range(30 * n)],
    "shapes": lambda n: [rank_trace("t.eustall", 0, 1, 150 * n, 1, shapes=150 * n)],
    "stacks": lambda n: [rank_trace("t.eustall", 0, 40 * n, 160 * n, 40 * n)],
    "traces": lambda n: [rank_trace(f"{r}.eustall", r, 2, 12, 2, 4) for r in range(30 * n)],
}
OUTPUTS = [
    *(f"--format={name}" for name in "text html json csv folded pprof trace-event".split()),
    *(f"--by={name}" for name in "kernel stack range".split()),
    "--kernel=kernel_*",
]


@pytest.fixture(scope="module", params=GROWING)
def sizes(request, tmp_path_factory):
    """The traces and the database of a small input, and of one that is FACTOR times as large."""
    made = []
    for size in 1, FACTOR:
        with contextlib.chdir(tmp_path_factory.mktemp(request.param)):
            traces = [os.path.abspath(path) for path in GROWING[request.param](size)]
            eustall("analyze", *traces, "--db", "t.db")
            made.append((traces, os.path.abspath("t.db")))
    return made


def steps_of_query(database, query):
    calls = []
    with contextlib.closing(sqlite3.connect(database)) as connection:
        connection.set_progress_handler(lambda: calls.append(None), STEPS_PER_CALL)
        connection.execute(query).fetchall()
    return STEPS_PER_CALL * (len(calls) + 1)


def steps_of_program(*arguments):
    library = BUILD / "tests/sim/libeustall-sql-steps.so"
    eustall(*arguments, env={"LD_PRELOAD": str(library), "EUSTALL_SQL_STEPS": "steps"}, text=False)
    steps = int(Path("steps").read_text())
    os.remove("steps")
    return steps


def test_every_view_is_linear(sizes):
    with contextlib.closing(sqlite3.connect(sizes[0][1])) as connection:
        views = connection.execute("SELECT name FROM sqlite_schema WHERE type = 'view'").fetchall()
    assert ("stack_totals",) in views
    steps = {
        view: [steps_of_query(database, f"SELECT * FROM {view}") for _, database in sizes]
        for (view,) in views
    }
    assert {view: s for view, s in steps.items() if s[1] > MOST_GROWTH * s[0]} == {}


@pytest.mark.parametrize("option", OUTPUTS)
def test_every_report_is_linear(sizes, option):
    small, large = (steps_of_program("analyze", *traces, option) for traces, _ in sizes)
    assert large <= MOST_GROWTH * small


def test_a_comparison_of_databases_is_linear(sizes):
    small, large = (steps_of_program("diff", saved, saved, "--format=json") for _, saved in sizes)
    assert large <= MOST_GROWTH * small


def test_further_ranks_cost_sqlite_nothing_for_their_stacks():
    def added_by_ten_ranks(stacks):
        traces = [rank_trace(f"{rank}.eustall", rank, 2, stacks, 2) for rank in range(22)]
        # With very few samples no geometry is read, and that cost comes only once.
        return steps_of_program("analyze", *traces) - steps_of_program("analyze", *traces[:12])

    assert added_by_ten_ranks(1000) < added_by_ten_ranks(10) + 10 * 1000
