"""record --embed-source."""

import os
from pathlib import Path

import pytest

from harness import eustall
from programs import (
    NOBODY,
    PVC_ELF,
    Code,
    needs_root,
    program,
    public_folder,
    record,
    run_step,
)

TEXT = "".join(f"text of line {number}\n" for number in range(1, 60))
UNDER_SUDO = {"SUDO_UID": str(NOBODY), "SUDO_GID": str(NOBODY)}


def record_in(folder, *steps, options=("--embed-source",), **settings):
    """Two modules that name ./kernels.cl, loaded by a program that runs in `folder`."""
    elf = PVC_ELF.read_bytes().replace(b"/src\0", b"././\0")
    Path("first.elf").write_bytes(elf)
    Path("second.elf").write_bytes(elf.replace(b"gather_sum", b"gather_two"))
    loads = [f"load:{Path(name).resolve()}" for name in ("first.elf", "second.elf")]
    command = ["env", "-C", folder, program("ze-linked"), *loads, *steps]
    return record(*command, options=options, **settings)


@pytest.fixture
def source():
    Path("project").mkdir()
    return Path("project/kernels.cl")


def test_source_is_left_out_by_default(source):
    source.write_text(TEXT)
    record_in("project", options=[])
    assert (Code().module_count, Code().sources) == (2, [])


def test_a_file_is_embedded_once_and_annotate_shows_it_when_it_is_gone(source):
    source.write_text(TEXT)
    record_in("project", "unload", run_step("gemm_naive+0x290"))
    assert [text for _, text in Code().sources] == [TEXT]
    source.unlink()
    assert "text of line 12" in eustall("annotate", "t.eustall").stdout


@pytest.mark.parametrize(
    "make",
    [
        lambda path: None,
        os.mkfifo,
        os.mkdir,
        lambda path: path.symlink_to("/dev/zero"),
        lambda path: path.symlink_to("/proc/self/status"),
        lambda path: path.write_bytes(b"binary\0data"),
        lambda path: path.write_bytes(b"x" * ((16 << 20) + 1)),
    ],
    ids="missing fifo directory device proc binary huge".split(),
)
def test_only_regular_text_files_are_embedded(source, make):
    make(source)
    result = record_in("project")
    assert Code().sources == [] and "not embedded" in result.stderr


@needs_root
@pytest.mark.parametrize("mode, is_embedded", [(0o644, True), (0o640, False)])
def test_under_sudo_files_are_read_as_the_invoking_user(mode, is_embedded):
    with public_folder() as folder:
        (folder / "kernels.cl").write_text(TEXT)
        (folder / "kernels.cl").chmod(mode)
        record_in(folder, env=UNDER_SUDO)
    assert bool(Code().sources) == is_embedded


def test_each_piece_has_the_source(source):
    source.write_text(TEXT)
    record_in("project", 'run:{"ms": 400}', options=["--embed-source", "--switch-output=100ms"])
    pieces = [code for code in map(Code, Path().glob("t.part*")) if code.loads]
    assert len(pieces) > 1
    assert all([text for _, text in piece.sources] == [TEXT] for piece in pieces)


def test_source_cannot_be_embedded_without_symbols():
    result = record("true", options=["--embed-source", "--no-symbols"], status=2)
    assert "--no-symbols" in result.stderr
