"""record --embed-source."""

import os
from pathlib import Path

import pytest

from harness import BUILD, EUSTALL, eustall
from programs import (
    MOCK_DRIVER,
    NOBODY,
    PVC_ELF,
    Code,
    background,
    finish,
    needs_root,
    program,
    public_folder,
    record,
    replaces_worker,
    run_step,
    start_recording,
    wait_for_file,
    wait_until,
)
from simulator import Simulator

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


@replaces_worker
@needs_root
@pytest.mark.parametrize("mode, is_embedded", [(0o644, True), (0o600, False)])
def test_plain_root_reads_files_as_the_user_whose_code_names_them(mode, is_embedded):
    driver = MOCK_DRIVER["ZE_ENABLE_ALT_DRIVERS"]
    with public_folder(EUSTALL, BUILD / "libeustall-hook.so", program("ze-linked"), driver) as here:
        (here / "m.elf").write_bytes(PVC_ELF.read_bytes().replace(b"/src\0", b"././\0"))
        (here / "kernels.cl").write_text(TEXT)
        (here / "kernels.cl").chmod(mode)
        command = ["setpriv", f"--reuid={NOBODY}", "env", "-C", here, "./ze-linked", "load:m.elf"]
        env = {**Simulator("pvc").environ, "ZE_ENABLE_ALT_DRIVERS": here / Path(driver).name}
        arguments = [here / "eustall", "record", "-o", "t.eustall", "--embed-source", *command]
        with background(arguments, env) as process:
            finish(process)
    assert len(Code().loads) == 1 and bool(Code().sources) == is_embedded


@needs_root
def test_modules_are_parsed_by_a_process_without_privilege():
    script = "touch started; until [ -e seen ]; do sleep 0.05; done"
    with start_recording("sh", "-c", script, options=["--embed-source"], env=UNDER_SUDO) as process:
        wait_for_file("started")
        children = Path(f"/proc/{process.pid}/task/{process.pid}/children").read_text().split()
        statuses = [Path(f"/proc/{pid}/status") for pid in children]
        helpers = [path for path in statuses if "Name:\teustall\n" in path.read_text()]
        expected = [f"Uid:\t{NOBODY}\t{NOBODY}\t{NOBODY}", "CapPrm:\t" + "0" * 16, "NoNewPrivs:\t1"]
        assert len(helpers) == 3, "one reads modules, one source files, and one disassembles"
        wait_until(lambda: all(line in path.read_text() for line in expected for path in helpers))
        Path("seen").touch()
        finish(process)


@replaces_worker
@pytest.mark.parametrize("name", ["KILL", "ALRM"])
def test_code_is_still_captured_after_the_parsing_process_was_killed(name):
    script = f'pkill -{name} -x -P $PPID eustall && exec "$0" load:{PVC_ELF}'
    record("sh", "-c", script, program("ze-linked"))
    assert (Code().module_count, Code().notices) == (1, [])
