"""Long recordings: the delay, the control pipe, pieces and memory."""

import os
import signal
from contextlib import contextmanager
from pathlib import Path

import pytest

from harness import SANITIZERS, report
from recording import exact_report, finish, lossless_report, query, record, recorder
from recording import status_field, wait_until
from simulator import Simulator

PAUSES = "SELECT start_ns / 1e9, end_ns / 1e9 FROM events WHERE kind = 'pause' ORDER BY 1"


@contextmanager
def controlled(sim, *options):
    """A recorder that starts paused, and a function that gives it a command."""
    os.mkfifo("ctl")
    os.mkfifo("ack")
    with recorder(sim, "-D", -1, "--control=fifo:ctl,ack", *options, started="open") as process:
        with open("ack") as answers:

            def tell(text):
                Path("ctl").write_text(text)
                return answers.readline()

            yield process, tell


def pieces():
    return sorted(Path().glob("t.part*.eustall"))


def record_pieces(sim, least_number, *options):
    """Keep the GPU at work until the piece with this number has begun. Returns the messages."""
    with recorder(sim, *options) as process:
        while not pieces() or pieces()[-1].name < f"t.part{least_number:04}":
            assert process.poll() is None
            sim.submit({"ms": 100, "xe_cores": [0, 1, 2, 3]})
        return finish(process, signal.SIGINT)


def test_a_delay_is_a_pause_and_the_duration_follows_it():
    sim = Simulator()
    record(sim, "-D", "300ms", "--duration", "200ms", command=[])
    ((start_s, end_s),) = query(PAUSES)
    ((deadline_s,),) = query("SELECT start_ns / 1e9 FROM events WHERE kind = 'deadline'")
    # No timer fires early, however busy the machine is.
    assert start_s == 0 and end_s >= 0.3 and deadline_s >= 0.5
    names = [entry["event"] for entry in sim.truth().events("open", "enable", "disable")]
    assert names == ["open", "enable", "disable"]


@pytest.mark.parametrize("gpu", ["b580", "max1100"])
def test_the_control_pipe_chooses_what_is_sampled(gpu):
    def work_at(address):
        sim.submit({"ms": 20, "addresses": [{"address": address}]})

    sim = Simulator(gpu)
    with controlled(sim) as (process, tell):
        work_at("0x100")
        assert tell("enable\n") == "ack\n"
        work_at("0x200")
        assert tell("disable\r\n") == tell("disable\n") == "ack\n"
        work_at("0x300")
        assert tell("resume\n") == "error\n"
        assert tell("enable") == "ack\n"
        work_at("0x400")
        assert tell("stop\n") == "ack\n"
        assert {entry["ip"] for entry in lossless_report(sim)["ips"]} == {"0x200", "0x400"}
        assert "unknown control command 'resume'" in finish(process)
    assert len(query(PAUSES)) == 2


@pytest.mark.parametrize("limit", ["150ms", "4K"])
def test_each_piece_is_complete_and_they_add_up(limit):
    sim = Simulator("max1550")
    messages = record_pieces(sim, 3, "--switch-output", limit)
    whole = lossless_report(sim, *pieces())
    parts = [report(piece) for piece in pieces()]
    assert len(parts) >= 3 and all(part["traces"][0]["complete"] for part in parts)
    assert sum(part["totals"]["samples"] for part in parts) == whole["totals"]["samples"]
    assert f"in {len(parts)} pieces" in messages and "analyze t.part*.eustall" in messages
    assert {piece.stat().st_mode & 0o777 for piece in pieces()} == {0o600}


def test_a_pause_and_a_failed_stream_show_in_every_piece():
    sim = Simulator(["b580", {"preset": "b580", "open_errno": "EBUSY"}])
    with controlled(sim, "--switch-output", "50ms") as (process, tell):
        wait_until(lambda: len(pieces()) >= 3)
        tell("stop\n")
        finish(process)
    for piece in pieces():
        assert query(PAUSES, piece) == query(
            "SELECT start_ns / 1e9, end_ns / 1e9 FROM traces", piece
        )
        assert query("SELECT count(failure) FROM streams", piece) == [(1,)]


def test_only_the_newest_pieces_are_kept():
    messages = record_pieces(Simulator(), 4, "--switch-output", "50ms", "--switch-max-files", 2)
    count = int(messages.split(" pieces")[0].split()[-1])
    assert count > 2 and "only the last 2 kept" in messages
    assert [piece.name for piece in pieces()] == [
        f"t.part{number:04}.eustall" for number in (count - 1, count)
    ]


def test_pieces_of_an_earlier_run_never_mix_with_new_ones():
    for name in "t.part0007.eustall", "t.part7.eustall", "t.part0007.txt":
        Path(name).write_text("old")
    sim = Simulator(workload=[{"ms": 10}])
    assert "t.part0007.eustall exists" in record(sim, "--switch-output", "1h", status=125).stderr
    record(sim, "--switch-output", "1h", "-f")
    names = sorted(path.name for path in Path().glob("t.*"))
    assert names == ["t.part0001.eustall", "t.part0007.txt", "t.part7.eustall"]
    exact_report(sim, names[0])


@pytest.mark.skipif(bool(SANITIZERS), reason="sanitizers hold on to freed memory")
def test_memory_stays_flat_over_a_run_ten_times_longer():
    def resident_kib():
        return int(status_field(process.pid, "VmRSS"))

    work = {"flood_mb_per_s": 100, "pool": 4096, "patient": True}
    sim = Simulator({"preset": "b580", "xe_cores": 8})
    with recorder(sim, "--switch-output", "500ms") as process:
        sim.submit({"records": 500_000, **work})
        early_kib = resident_kib()
        sim.submit({"records": 4_500_000, **work})
        # The queue grows while the test machine is busy, and must shrink again.
        wait_until(lambda: resident_kib() < early_kib + 24 * 1024)
        finish(process, signal.SIGINT)
    assert sim.truth().delivered.records == 5_000_000
