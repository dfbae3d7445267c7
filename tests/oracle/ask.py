"""Records a program's launches on Intel's runtime, and reads eustall's answers about them."""

import contextlib
import sqlite3
import tempfile
from pathlib import Path

import stack
from capture import KEPT, digest
from harness import eustall

MESSAGES = """SELECT o.*, i.text, i.line, i.column, simd_width,
        e.line AS loop_line, e.column AS loop_column,
        (SELECT json_group_array(ifnull(line, 0)) FROM inlined_calls c
            WHERE c.kernel = o.kernel AND c.offset = o.offset) AS callers
    FROM operations o JOIN instructions i USING (kernel, offset) JOIN kernels k ON k.id = o.kernel
    LEFT JOIN loops l ON l.kernel = o.kernel AND start_offset = o.loop
    LEFT JOIN instructions e ON e.kernel = o.kernel AND e.offset = end_offset
    WHERE symbol = ? AND (class GLOB 'global_*' OR class GLOB 'local_*' OR class = 'atomic')
    ORDER BY o.offset"""
WORK = "SELECT work.* FROM work JOIN kernels ON id = kernel WHERE symbol = ?"
LISTING = """SELECT offset, line, column, text FROM instructions JOIN kernels ON id = kernel
    WHERE symbol = ? ORDER BY offset"""
DISASSEMBLER = {"LD_LIBRARY_PATH": str(stack.STACK / "iga")}


def trace_of(program, gpu):
    return program.folder / f"{gpu}.eustall"


def record(program, launches, gpu, trace):
    # Oclgrind has groups of one work-item where the library leaves their size open.
    launches = [x if x["row_items"] > 1 else {**x, "group_size": [0, 0, 0]} for x in launches]
    source = program.folder / "source.cl"
    options = f"{launches[0]['options']} -gline-tables-only -s {source.name}"
    binary = KEPT / "binaries" / digest(source, options, gpu)
    binary.parent.mkdir(exist_ok=True)
    with tempfile.TemporaryDirectory(dir=KEPT) as scratch, contextlib.chdir(scratch):
        stack.record_launches(gpu, source, options, binary, launches, timeout=1800)
        Path("t.eustall").rename(trace)


@contextlib.contextmanager
def analysis(trace, *options):
    with tempfile.TemporaryDirectory() as folder:
        path = Path(folder) / "t.db"
        eustall("analyze", trace, "--db", path, *options, env=DISASSEMBLER)
        with contextlib.closing(sqlite3.connect(path)) as database:
            database.row_factory = sqlite3.Row
            yield database


def answers(trace, kernels):
    """For each kernel, its messages and its work."""
    found = {}
    with analysis(trace) as database:
        for kernel in kernels:
            assert database.execute(LISTING, (kernel,)).fetchone(), f"{trace} lacks {kernel}"
            messages = [dict(row) for row in database.execute(MESSAGES, (kernel,))]
            work = database.execute(WORK, (kernel,)).fetchone()
            found[kernel] = messages, dict(work or {})
    return found


def listing(trace, kernel):
    with analysis(trace) as database:
        rows = database.execute(LISTING, (kernel,))
        return [f"{at:#7x} {f'{line}:{column}':>9}  {text}" for at, line, column, text in rows]
