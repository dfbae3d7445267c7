"""Reports to open in a browser, and ways to read them."""

from pathlib import Path

from database import MS, Database
from harness import eustall

SIZE_LIMIT = 10_000_000
SOURCE = "".join(f"statement {line};\n" for line in range(1, 401))
SELECTED = ".row[aria-selected=true] .place"


def show(page, source, *arguments, status=0, **how):
    path = source.save() if isinstance(source, Database) else source
    eustall("analyze", path, "-o", "report.html", *arguments, status=status)
    assert Path("report.html").stat().st_size < SIZE_LIMIT
    page.open("report.html", **how)


def number(text):
    return int(text.replace(",", ""))


def kernel_rows(page):
    rows = page.cells("#kernel-table tbody tr, #kernel-table tfoot tr")
    return {row[0]: number(row[1]) for row in rows}


def reason_rows(page):
    return {row[0]: row[1] for row in page.cells("#reasons tr")}


def two_phases(**trace):
    """gemm runs in the first half of a second, and reduce in the second."""
    db = Database()
    stream = db.stream(db.trace(**trace))
    file = db.file("/src/gemm.cl", SOURCE)
    gemm = db.kernel("void blas::gemm<float>(int)", short_name="gemm", registers=128)
    for index in range(300):
        text = {2: "load.ugm r22 {$1}", 250: "sync.nop null {$1.dst}"}.get(index, f"add r{index}")
        db.instruction(gemm, 16 * index, text, file, 10 + index, "multiply")
    db.inlined_call(gemm, 16 * 250, 1, "gemm", file, 5)
    db.samples(stream, gemm, 16 * 250, sbid=6000)
    db.samples(stream, gemm, 16 * 100, active=1000)
    reduce = db.kernel("reduce", registers=256)
    db.instruction(reduce, 0, "sync.bar")
    db.samples(stream, reduce, 0, sync=2000)
    for start in range(0, 500 * MS, 10 * MS):
        db.timeline(stream, start, start + 10 * MS, gemm, sbid=120, active=20)
        db.timeline(stream, start + 500 * MS, start + 510 * MS, reduce, sync=40)
    return db
