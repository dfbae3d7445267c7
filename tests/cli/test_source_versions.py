"""Reports quote a source file only if it is the one that was compiled."""

import json
import os
import shutil
import time
from pathlib import Path

import pytest

import gpu_code
from diffs import Run, diff
from harness import DATA, eustall
from programs import INTEL_DRIVER, PVC_ELF, program, record, run_step
from reports import flowed, gemm
from tracefile import SOURCE, SOURCE_DIGESTS, Trace, chunks, source_digest
from tracefile import record as stall

TEXT = "".join(f"compiled {number};\n" for number in range(1, 60))
EDITED = TEXT.replace("compiled", "edited")
SAMPLE = run_step("gemm_naive+0x290")
PARTICLES = gpu_code.FIXTURES / "particles"
DRIFT = next(iter(gpu_code.sections(gpu_code.fixture("particles"))))
CHANGED = "kernels.cl has changed since it was compiled"


def write(path, text, changed=None):
    Path(path).parent.mkdir(parents=True, exist_ok=True)
    Path(path).write_bytes(text.encode())
    if changed is not None:
        os.utime(path, (changed, changed))


def annotate(*arguments):
    return flowed(eustall("annotate", *arguments).stdout)


def compiled_here(elf, name="m.elf"):
    Path(name).write_bytes(elf.replace(b"/src\0", b"././\0"))
    return f"load:{name}"


def until_judged(text):
    """A step that lasts until the trace has a file's digest, for which the end waits only briefly.

    The brackets keep the words out of the command, which is in the trace too.
    """
    words = " ".join(f"-e '[{word[0]}]{word[1:]}'" for word in (source_digest(text), "outdated"))
    return f"system:until zstd -dcq t.*eustall 2>&1 | grep -aq {words}; do sleep 0.02; done"


def record_kernels(*steps, options=()):
    write("kernels.cl", TEXT)
    load = compiled_here(PVC_ELF.read_bytes())
    record(program("ze-linked"), load, until_judged(TEXT), *(steps or [SAMPLE]), options=options)


def written_trace(name, digest=None, embedded=None, **settings):
    elf = gpu_code.fixture("bmg")
    sections = gpu_code.sections(elf)
    trace = Trace(**settings)
    module = trace.module(elf)
    trace.load(module, [section.address for section in sections.values()])
    if digest:
        trace.source_digests(module, {"/src/kernels.cl": digest})
    if embedded:
        trace.chunk(SOURCE, b"/src/kernels.cl\0" + embedded.encode())
    trace.reads((0.1, stall(sections["gemm_naive"].address + 0x2A0, sbid=200)))
    return trace.save(name, end=1)


def test_a_trace_has_the_digest_of_a_file_and_not_its_text():
    record_kernels()
    held = list(chunks(Path("t.eustall").read_bytes()))
    [digests] = [chunk.content for chunk in held if chunk.type == SOURCE_DIGESTS]
    assert source_digest(TEXT).encode() in digests
    assert not any(b"compiled 1" in chunk.content for chunk in held)


@pytest.mark.parametrize("command", [["annotate"], ["analyze", "--format", "html"]])
@pytest.mark.parametrize("given", ["t.eustall", "t.db"])
def test_an_edited_file_is_named_and_not_quoted_however_old_it_is(command, given):
    record_kernels()
    eustall("analyze", "t.eustall", "--db", "t.db")
    assert "compiled 12;" in eustall(*command, given).stdout
    write("kernels.cl", EDITED, changed=0)
    output = flowed(eustall(*command, given).stdout)
    assert "edited 12" not in output and CHANGED in output


@pytest.mark.parametrize("ending", ["\n", "\r\n", "\r"])
def test_a_later_checkout_with_other_line_endings_matches(ending):
    record_kernels()
    write("kernels.cl", "\ufeff" + TEXT.replace("\n", ending) + ending, changed=time.time() + 99)
    assert "compiled 12;" in annotate("t.eustall")


def test_the_digest_picks_among_files_of_one_name():
    trace = written_trace("t.eustall", source_digest(TEXT))
    write("src/kernels.cl", EDITED)
    write("a/kernels.cl", "\0")
    write("backup/old/kernels.cl", TEXT)
    text = annotate(trace)
    assert "Source from ./backup/old/kernels.cl" in text and "compiled 13;" in text
    assert "age alone" not in text


def test_each_piece_has_the_digest_of_the_text_that_was_loaded():
    more_pieces = "system:n=$(ls t.part* | wc -l); until [ $(ls t.part* | wc -l) -gt $((n + 2)) ]"
    more_pieces += "; do sleep 0.02; done"
    record_kernels("system:echo >kernels.cl", more_pieces, options=["--switch-output=50ms"])
    pieces = [list(chunks(path.read_bytes())) for path in sorted(Path().glob("t.part*"))]
    found = [chunk.content for piece in pieces for chunk in piece if chunk.type == SOURCE_DIGESTS]
    assert len(found) > 1 and len(set(found)) == 1
    assert SOURCE_DIGESTS in [chunk.type for chunk in pieces[-1]]


@pytest.mark.parametrize("make", [os.mkfifo, os.mkdir, lambda path: os.symlink("/dev/zero", path)])
def test_what_is_no_regular_file_gets_no_digest(make):
    make("kernels.cl")
    record(program("ze-linked"), compiled_here(PVC_ELF.read_bytes()), SAMPLE)
    assert SOURCE_DIGESTS not in [chunk.type for chunk in chunks(Path("t.eustall").read_bytes())]


def test_a_finding_does_not_quote_the_line_that_took_its_place():
    text = (PARTICLES / "particles.cpp").read_text()
    write("particles.cpp", text)
    samples = [{"address": f"@{DRIFT}+0x228", "reasons": {"sbid": 9000}}]
    load = compiled_here(gpu_code.fixture("particles"))
    record(program("ze-linked"), load, until_judged(text), "run:" + json.dumps({"exact": samples}))
    command = ["analyze", "t.eustall", "--asm-dir", PARTICLES]
    assert "p[i].vx has a stride" in eustall(*command).stdout
    lines = text.splitlines(True)
    write("particles.cpp", "".join([*lines[:13], lines[13].replace("x", "y"), *lines[13:]]))
    for options in [], ["--format", "html"]:
        output = flowed(eustall(*command, *options).stdout)
        assert "p[i].v" not in output and "the load at particles.cpp:14 has a stride" in output
        assert output.count("particles.cpp has changed") == 1


@pytest.mark.parametrize(
    "names_kernel, is_older, is_quoted",
    [(True, True, False), (True, False, True), (False, True, True)],
    ids=["edited after the build", "built after the edit", "loaded from elsewhere"],
)
@pytest.mark.parametrize("options", [[], ["--embed-source"]], ids=["plain", "embedded"])
def test_a_file_that_is_newer_than_its_program(names_kernel, is_older, is_quoted, options):
    shutil.copy(program("ze-linked"), "app")
    with open("app", "ab") as app:
        app.write(DRIFT.encode() * names_kernel)
    os.utime("app", (1000, 1000))
    write("particles.cpp", TEXT, changed=None if is_older else 999)
    load = compiled_here(gpu_code.fixture("particles"))
    record("./app", load, until_judged(TEXT), run_step(f"{DRIFT}+0x168"), options=options)
    text = annotate("t.eustall")
    assert ("compiled 14;" in text) == is_quoted
    assert ("particles.cpp seems to have changed after it was compiled" in text) != is_quoted


def test_opencl_is_compiled_from_the_programs_text_and_not_from_the_file():
    text = "".join((DATA / "gpu-code/kernels.cl").read_text().splitlines(True)[:16])
    write("given.txt", text)
    write("k.cl", "// Not what the program was given.\n" + text)
    steps = ["source:given.txt", f"build:-g -s {Path.cwd()}/k.cl", "kernels", until_judged(text)]
    record(program("cl-program"), *steps, run_step("gemm_naive+0x290"), driver=INTEL_DRIVER)
    assert "k.cl has changed" in annotate("t.eustall")
    write("k.cl", text)
    assert "Source from ./k.cl" in annotate("t.eustall")


@pytest.mark.parametrize("version", [2, 3])
@pytest.mark.parametrize("saved", [False, True])
def test_without_a_digest_a_file_must_be_older_than_the_recording(version, saved):
    given = written_trace("t.eustall", version=version, started=5000)
    if saved:
        eustall("analyze", given, "--db", given := "t.db")
    write("kernels.cl", TEXT, changed=4999)
    assert "compiled 13;" in annotate(given) and "age alone" in annotate(given)
    write("kernels.cl", TEXT, changed=5001)
    text = annotate(given)
    assert "compiled 13;" not in text and "kernels.cl is newer than the recording" in text


def test_another_tools_profile_is_as_old_as_its_file_also_once_it_is_saved():
    shutil.copy(DATA / "imports/unitrace-u5.csv", "profile.csv")
    os.utime("profile.csv", (5000, 5000))
    eustall("analyze", "profile.csv", "--db", "saved.db")
    for changed in 4999, 5001:
        write("scale.cpp", TEXT, changed)
        for given in "profile.csv", "saved.db":
            assert ("compiled 8;" in annotate(given)) == (changed < 5000)


def test_imported_records_are_as_old_as_their_trace():
    address = gpu_code.sections(gpu_code.fixture("bmg"))["gemm_naive"].address + 0x2A0
    records = stall(address, sbid=200)
    eustall("import", "-", "--layout", "xe2", "-o", "t.eustall", input=records, text=False)
    os.utime("t.eustall", (5000, 5000))
    for changed in 4999, 5001:
        write("kernels.cl", TEXT, changed)
        text = annotate("t.eustall", "--module", gpu_code.FIXTURES / "bmg/loaded.elf")
        assert ("compiled 13;" in text) == (changed < 5000)


def test_a_database_that_has_no_time_is_as_old_as_its_file():
    path = gemm(file_unix_ns=None).save()
    os.utime(path, (5000, 5000))
    write("gemm.cl", TEXT, changed=5001)
    assert "gemm.cl is newer than the recording" in annotate(path)


def test_embedded_text_of_another_version_is_not_shown():
    trace = written_trace("t.eustall", source_digest(TEXT), embedded=EDITED)
    assert "edited" not in annotate(trace)


@pytest.mark.parametrize("other", [None, "outdated", source_digest(EDITED)])
def test_merging_keeps_the_best_digest_in_any_order(other):
    write("kernels.cl", TEXT)
    written_trace("a.eustall", source_digest(TEXT), started=1)
    written_trace("b.eustall", other, started=1)
    for name in "ab":
        eustall("analyze", f"{name}.eustall", "--db", f"{name}.db")
    pairs = [
        (f"a.{first}", f"b.{last}") for first in ("eustall", "db") for last in ("eustall", "db")
    ]
    quoted = {"compiled 13;" in annotate(*pair[::step]) for pair in pairs for step in (1, -1)}
    assert len(quoted) == 1 and (quoted == {True} or other == source_digest(EDITED))


def run(name, text, samples, embeds=False):
    """A kernel with so many samples on each of these lines of k.cl."""
    result = Run(name)
    row = dict(digest=source_digest(text), text=text if embeds else None)
    file = result.add("files", path="/src/k.cl", **row)
    kernel = result.kernel("k", identity=name)
    for line, count in samples.items():
        result.instruction(kernel, 16 * line, "mad", file=file, line=line)
        result.samples(result.main, kernel, 16 * line, sbid=count)
    return result


def places(before, after):
    [kernel] = diff(before, after)["kernels"]
    keys = "before_line", "after_line", "before", "after"
    return {tuple(place[key] for key in keys) for place in kernel["places"]}


BEFORE = "{\nfloat sum = 0;\nsum += m[i * terms + t];\n}\n"
AFTER = "{\nauto team = it.get_sub_group();\nsum += m[t * terms + i];\n}\n"


def test_diff_compares_an_edited_file_as_a_whole_without_its_earlier_text():
    write("k.cl", AFTER)
    runs = run("a.db", BEFORE, {2: 9000, 3: 1000}), run("b.db", AFTER, {2: 10, 3: 5000})
    assert places(*runs) == {(None, None, 10000, 5010)}
    for options in [], ["--format", "html"]:
        result = eustall("diff", "a.db", "b.db", *options)
        assert "team" not in result.stdout and "k.cl was edited" in result.stderr
    assert "k.cl (edited, so compared as a whole)" in flowed(eustall("diff", "a.db", "b.db").stdout)


def test_the_page_of_a_diff_says_that_a_file_is_compared_as_a_whole(page):
    write("k.cl", AFTER)
    run("a.db", BEFORE, {2: 9000}).save()
    run("b.db", AFTER, {2: 10}).save()
    eustall("diff", "a.db", "b.db", "-o", "report.html")
    page.open("report.html")
    assert "Edited, so compared as a whole" in page.text("#places")


@pytest.mark.parametrize("embeds", [False, True])
def test_diff_pairs_an_edited_line_and_not_one_that_was_replaced(embeds):
    write("k.cl", AFTER)
    write("old/k.cl", "" if embeds else BEFORE)
    runs = run("a.db", BEFORE, {2: 9000, 3: 1000}, embeds), run("b.db", AFTER, {2: 10, 3: 5000})
    assert places(*runs) == {(2, None, 9000, 0), (None, 2, 0, 10), (3, 3, 1000, 5000)}


def test_diff_matches_the_lines_of_two_runs_of_one_text_that_was_edited_since():
    write("k.cl", AFTER)
    runs = run("a.db", BEFORE, {2: 9000}), run("b.db", BEFORE, {2: 100})
    assert places(*runs) == {(2, 2, 9000, 100)}
    result = eustall("diff", "a.db", "b.db")
    assert "team" not in result.stdout and "k.cl has changed" in result.stderr
