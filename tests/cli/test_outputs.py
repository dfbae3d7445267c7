"""An output destroys nothing."""

import os
import shutil
import stat
import subprocess
from pathlib import Path

import pytest

from harness import DATA, EUSTALL, eustall
from simulator import Simulator
from tracefile import MAGIC, record

TRACE = DATA / "v1/run.eustall"
WRITERS = {
    "report": ["analyze", TRACE, "--format", "text", "-o"],
    "database": ["analyze", TRACE, "--db"],
    "import": ["import", "raw", "--layout", "xe2", "-o"],
    "record": ["record", "--duration", "10ms", "-o"],
}


def write(kind, path, *options, **keywords):
    Path("raw").write_bytes(record(0x40, sbid=1))
    env = Simulator().env if kind == "record" else None
    return eustall(*WRITERS[kind], path, *options, env=env, **keywords)


def refusal(kind, path, **keywords):
    return write(kind, path, "-f", status=125 if kind == "record" else 1, **keywords).stderr


@pytest.mark.parametrize("name", ["/dev/stdout", "/dev/fd/1", "/proc/self/fd/1", "link"])
@pytest.mark.parametrize("kind, start", [("report", b"What"), ("import", MAGIC), ("record", MAGIC)])
def test_a_name_for_standard_output_appends_to_the_log(kind, start, name):
    os.symlink("/dev/stdout", "link")
    Path("log").write_text("before\n")
    with open("log", "a") as log:
        write(kind, name, "-f", stdout=log)
    assert Path("log").read_bytes().startswith(b"before\n" + start)


def test_a_descriptor_goes_on_from_where_the_shell_is():
    script = '{ echo first >&7; "$0" analyze "$1" --format csv -o /dev/fd/7; echo last >&7; } 7>log'
    subprocess.run(["sh", "-c", script, EUSTALL, TRACE], check=True)
    report = eustall("analyze", TRACE, "--format", "csv").stdout
    assert Path("log").read_text() == f"first\n{report}last\n"


def test_a_database_does_not_take_the_place_of_a_log():
    Path("log").write_text("before\n")
    with open("log", "a") as log:
        assert "ordinary file" in refusal("database", "/dev/stdout", stdout=log)
    assert Path("log").read_text() == "before\n"


@pytest.mark.parametrize("output", ["-", "/dev/stdout"])
def test_a_report_is_not_appended_to_its_input(output):
    shutil.copy(TRACE, "t.eustall")
    with open("t.eustall", "a") as trace:
        eustall("analyze", "t.eustall", "--format=text", "-o", output, stdout=trace, status=1)
    assert Path("t.eustall").read_bytes() == TRACE.read_bytes()


@pytest.mark.parametrize("kind", WRITERS)
def test_a_read_only_file_is_never_replaced(kind):
    Path("notes").write_text("mine")
    os.chmod("notes", 0o444)
    assert "read-only" in refusal(kind, "notes")
    assert Path("notes").read_text() == "mine"


def test_a_read_only_piece_of_an_earlier_run_is_never_removed():
    Path("t.part0002").write_text("mine")
    os.chmod("t.part0002", 0o444)
    assert "read-only" in write("record", "t", "-f", "--switch-output=1s", status=125).stderr
    assert Path("t.part0002").read_text() == "mine"


@pytest.mark.parametrize("kind", WRITERS)
def test_a_broken_link_is_never_replaced(kind):
    os.symlink("unmounted/file", "link")
    assert "is a link" in refusal(kind, "link")
    assert os.readlink("link") == "unmounted/file"


@pytest.mark.skipif(os.geteuid() != 0, reason="needs root")
@pytest.mark.parametrize("kind", WRITERS)
def test_a_disk_is_never_written(kind):
    # No driver has this number, which is reserved for local use.
    os.mknod("disk", stat.S_IFBLK | 0o600, os.makedev(60, 0))
    assert "block device" in refusal(kind, "disk")


@pytest.mark.skipif(os.geteuid() != 0, reason="needs root")
def test_a_report_that_root_replaces_keeps_its_owner():
    Path("report").write_text("old")
    os.chown("report", 65534, 65534)
    write("report", "report")
    assert (os.stat("report").st_uid, Path("report").read_text()[:4]) == (65534, "What")
