"""eustall annotate, and where it may take source text from."""

import itertools
import os
import tempfile
from pathlib import Path

import pytest

import gpu_code
from database import MS
from faults import Fault
from harness import DATA, eustall
from reports import flowed, gemm, plain
from tracefile import Trace, record


def source(word):
    return "".join(f"\t{word} {number};\n" for number in range(1, 20))


def write(path, text):
    Path(path).parent.mkdir(parents=True, exist_ok=True)
    Path(path).write_bytes(text.encode())


def annotate(*arguments, **options):
    return flowed(eustall("annotate", *arguments, **options).stdout)


def test_source_and_assembly_are_interleaved_with_counts_and_pointers():
    write("gemm.cl", source("line"))
    text = annotate(gemm().save(), "--kernel", "gemm")
    assert "gemm 9,000 samples, 100% of all SIMD32, 128 registers, 8 of 8 threads per EU" in text
    assert "66.7% 6,000 sbid 100% gemm.cl:13 line 13;" in text
    assert text.endswith(
        flowed(
            """Share sbid active Offset
            gemm.cl:10 line 10;
                +0x0 mov (1|M0) r3 0
            gemm.cl:11 line 11;
                +0x10 load.ugm (32|M0) r10 [r4] {$1}
                    <- causes about 501 sbid stalls (5.6%), with the loads from +0x10
                       it has an unknown pattern, because the replay met an instruction that it
                       does not understand
            gemm.cl:12 line 12;
                +0x20 (W) load.ugm (32|M0) r12 [r6] {$2}
                    <- causes about 6,500 sbid stalls (72.2%), with the loads from +0x10
                       it has an unknown pattern, because the replay met an instruction that it
                       does not understand
            gemm.cl:13 line 13;
                +0x28 (W&f0.0) jmpi <+0x40>
                66.7% 6,000 +0x30 sync.nop null {$2.dst}
                    -> waits for +0x20 at gemm.cl:12
            gemm.cl:3 in times line 3;
                33.3% 1,001 1,999 +0x40 sync.allwr ($1,$2)
                    -> waits for one of several: +0x10 at gemm.cl:11 or +0x20 at gemm.cl:12"""
        )
    )


def test_every_count_is_shown_however_many_reasons_there_are():
    db = plain()
    db.samples(0, db.kernel("k"), 0x8, sbid=50, send=40, sync=30, other=20, control=10)
    assert annotate(db.save()).endswith(
        "Share sbid send sync Offset 100% 50 40 30 +0x8 (inside an instruction)"
        " // other 20, control 10"
    )


def test_kernels_come_busiest_first_and_unknown_code_has_its_addresses():
    path = gemm().save()
    text = annotate(path)
    assert text.index("gemm 9,000") < text.index("scale 900") < text.index("(unknown code) 100")
    assert text.endswith("100% 100 0x4000")
    cut = annotate(path, "--top", 1)
    assert "scale" not in cut and "2 more kernels" in cut


def test_notes_and_loss_come_first():
    db = gemm(note="simulated")
    db.window(0, 0, MS)
    assert annotate(db.save()).startswith("Note simulated ! Data was lost in 1 drop window")


def test_compiled_code_is_shown_beside_its_source():
    elf = gpu_code.fixture("bmg")
    sections = gpu_code.sections(elf)
    trace = Trace()
    trace.load(trace.module(elf), [section.address for section in sections.values()])
    trace.reads((0.1, record(sections["gemm_naive"].address + 0x2A0, sbid=200)))
    text = annotate(trace.save("t.eustall", end=1), "--source-dir", DATA)
    line = (DATA / "gpu-code" / "kernels.cl").read_text().splitlines()[12].strip()
    assert f"kernels.cl:13 {line} 100% 200 +0x2a0" in text


def test_another_tools_profile_is_annotated():
    write("scale.cpp", source("line"))
    os.utime("scale.cpp", (0, 0))
    text = annotate(DATA / "imports" / "unitrace-u5.csv")
    assert "Whether data was lost is unknown" in text
    assert "scale.cpp:8 line 8;" in text and "+0x80 add (16|M0)" in text
    assert "0x4010" in annotate(DATA / "imports" / "intel-monitor.csv")


def test_embedded_source_wins_over_files():
    write("gemm.cl", source("local"))
    text = annotate(gemm(text=source("embedded")).save())
    assert "embedded 13;" in text and "from the trace" in text and "local" not in text


@pytest.mark.parametrize(
    "files",
    [
        ["a/b/gemm.cl"],
        ["v2/src/gemm.cl", "gemm.cl", "old/gemm.cl"],
        ["gemm.cl", "old/gemm.cl", "xsrc/gemm.cl"],
        ["build/src/gemm.cl", "src/gemm.cl"],
    ],
)
@pytest.mark.parametrize("path", ["/build/src/gemm.cl", "x/../build//src/./gemm.cl"])
def test_the_longest_shared_end_wins(files, path):
    for file in files:
        write(f"tree/{file}", source("right" if file == files[0] else "wrong"))
    text = annotate(gemm(path).save(), "--source-dir", "tree")
    assert f"Source from tree/{files[0]}" in text and "right 13;" in text and "wrong" not in text


def test_equal_matches_are_ambiguous_unless_they_are_copies():
    path = gemm().save()
    write("a/gemm.cl", source("first"))
    write("b/gemm.cl", source("first"))
    assert "first 13;" in annotate(path)
    write("b/gemm.cl", source("other"))
    text = annotate(path)
    assert "ambiguous: a/gemm.cl and b/gemm.cl" in text and "first" not in text
    assert "other 13;" in annotate(path, "--source-dir", "b")


def test_a_missing_or_short_file_is_explained():
    path = gemm().save()
    assert "gemm.cl was not found beneath the current directory" in annotate(path)
    write("gemm.cl", "one line")
    assert "too short to be what was compiled" in annotate(path)
    assert "nowhere" in eustall("annotate", path, "--source-dir", "nowhere", status=1).stderr


@pytest.mark.skipif(not os.access("/dev/shm", os.W_OK), reason="takes too long on a disk")
def test_the_search_for_sources_ends_at_its_limit():
    with tempfile.TemporaryDirectory(dir="/dev/shm") as crowd:
        write(f"{crowd}/deeper/gemm.cl", source("far"))
        write(f"{crowd}/0", "")
        # Links are cheaper to make than files.
        for number in range(1, 500_000):
            os.link(f"{crowd}/0", f"{crowd}/{number}")
        text = flowed(annotate(gemm().save(), "--source-dir", crowd))
    assert "too large to search in full" in text and "far 13;" not in text


@pytest.mark.parametrize("ending", ["\r\n", "\r"])
def test_other_line_endings_and_a_byte_order_mark_change_nothing(ending):
    db = gemm()
    db.instruction(0, 0x50, "nop", "/build/src/gemm.cl", 1)
    write("gemm.cl", source("line"))
    clean = annotate(db.save())
    write("gemm.cl", "\ufeff" + source("line").replace("\n", ending))
    assert annotate(db.path) == clean and "line 1;" in clean


@pytest.mark.parametrize(
    "path",
    ["../outside/secret.cl", "{root}/outside/secret.cl", "sub/../../outside/secret.cl"]
    + ["link.cl", "linked/secret.cl", "id_rsa", "server.pem", "notes.txt", ".env", ".hidden.cl"]
    + [".ssh/keys.cl", "binary.cl", "pipe.cl", "folder.cl", "", "/", "allowed.cl"],
)
def test_a_trace_cannot_pull_in_other_files(path, tmp_path):
    private = "id_rsa server.pem notes.txt .env .hidden.cl .ssh/keys.cl ../outside/secret.cl"
    Path("tree/sub").mkdir(parents=True)
    for name in *private.split(), "allowed.cl":
        write(f"tree/{name}", source("PRIVATE"))
    write("tree/binary.cl", source("PRIVATE") + "\0")
    Path("tree/link.cl").symlink_to("../outside/secret.cl")
    Path("tree/linked").symlink_to(tmp_path / "outside")
    Path("tree/folder.cl").mkdir()
    os.mkfifo("tree/pipe.cl")
    database = gemm(path.format(root=tmp_path)).save().resolve()
    for command in ["annotate"], ["analyze", "--format", "html"]:
        output = eustall(*command, database, cwd="tree").stdout
        assert "sync.nop" in output and ("PRIVATE" in output) == (path == "allowed.cl")


def test_a_full_disk_is_a_failure():
    with open("/dev/full", "w") as full:
        assert "No space" in eustall("annotate", gemm().save(), stdout=full, status=1).stderr


@pytest.mark.parametrize(
    "command",
    [["annotate"], ["annotate", "--source-only"]]
    + [["analyze", "--format", name] for name in ("text", "csv", "folded", "trace-event")],
)
def test_without_memory_the_output_is_whole_or_the_status_says_so(command):
    write("src/gemm.cl", source("line"))
    write("copy/src/gemm.cl", source("line"))
    command = [*command, gemm().save()]
    counter = Fault.allocation(0)
    whole = eustall(*command, env=counter.env()).stdout
    # Reports come last, and most allocations are SQLite's.
    step = 1 if os.environ.get("EUSTALL_EXHAUSTIVE") else max(counter.seen // 60, 1)
    for n in itertools.islice(range(counter.seen, 0, -step), None if step == 1 else 40):
        fault = Fault.allocation(n)
        result = eustall(*command, env=fault.env(), status=None)
        failed = result.returncode == 1 and "memory" in result.stderr
        assert failed or (result.returncode, result.stdout) == (0, whole), (n, result.stderr)
