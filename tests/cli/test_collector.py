"""The recorder's end of lib/record/hook/protocol.h, given what the hook would never send."""

import contextlib
import fcntl
import os
import socket
import struct
import subprocess
import time
from pathlib import Path

import pytest

from harness import SANITIZERS, report
from programs import (
    HOOK,
    MOCK_DRIVER,
    NOBODY,
    PVC_ELF,
    Code,
    as_nobody,
    finish,
    needs_root,
    program,
    start_recording,
    wait_for_file,
)
from recording import status_field, wait_until

GRANULE = 65536
LOAD, UNLOAD, RELEASE = 1, 2, 3
ELF = PVC_ELF.read_bytes()


def message(kind=LOAD, elf=ELF, size=None, handle=1, time_ns=None, pci=b"0000:03:00.0"):
    size = len(elf) if size is None else size
    time_ns = time.monotonic_ns() if time_ns is None else time_ns
    return struct.pack("=II24xQq16s24x", kind, size, handle, time_ns, pci) + elf


def make_ring(content, written=None, sealed=True):
    ring = os.memfd_create("ring", os.MFD_ALLOW_SEALING)
    os.ftruncate(ring, 16 * GRANULE)
    os.pwrite(ring, struct.pack("=Q", len(content) if written is None else written), 0)
    os.pwrite(ring, content, GRANULE)
    if sealed:
        fcntl.fcntl(ring, fcntl.F_ADD_SEALS, fcntl.F_SEAL_SHRINK)
    return ring


def new_socket():
    return socket.socket(socket.AF_UNIX, socket.SOCK_SEQPACKET)


class Door:
    def __init__(self, address):
        self.name, self.token = address.split(",")[:2]

    def send(self, *descriptors, token=None):
        with new_socket() as connection:
            connection.connect("\0" + self.name)
            hello = struct.pack("=I32s", 2, (token or self.token).encode())
            socket.send_fds(connection, [hello], descriptors)
        for descriptor in descriptors:
            os.close(descriptor)


@contextlib.contextmanager
def recording():
    """A recording that lasts as long as the block, and must end well."""
    script = "printenv EUSTALL_HOOK >new; mv new address; until [ -e go ]; do sleep 0.01; done"
    with start_recording("sh", "-c", script) as recorder:
        wait_for_file("address")
        yield Door(Path("address").read_text())
        Path("go").touch()
        finish(recorder)
    assert report("t.eustall")["traces"][0]["complete"]


def test_malformed_rings_cost_only_their_own_code():
    with recording() as door:
        door.send(make_ring(message(size=2**32 - 1)))
        door.send(make_ring(message()[:-1]))
        door.send(make_ring(message(), written=2**63))
        door.send(make_ring(message(kind=77)))
        door.send(make_ring(message(handle=0)))
        door.send(make_ring(message(elf=ELF[:5000]) + message(handle=2)))
    code = Code()
    about_code, about_launches = sorted(code.notices)
    assert len(code.loads) == 1 and "malformed" in about_code and "bad data" in about_launches


def test_only_sealed_memory_with_the_token_is_read():
    with recording() as door, new_socket() as silent:
        silent.connect("\0" + door.name)
        door.send(make_ring(message()), token="0" * 32)
        door.send(make_ring(message(), sealed=False))
        door.send(*os.pipe())
        door.send()
        door.send(make_ring(message(pci=b"0000:07:00.0")))
    assert [load["pci_address"] for load in Code().loads] == ["0000:07:00.0"]


@pytest.mark.parametrize("token, notices", [(None, 1), ("0" * 32, 0)])
def test_a_ring_that_cannot_be_used_is_admitted_unless_it_is_a_strangers(token, notices):
    with recording() as door:
        door.send(make_ring(message(), sealed=False), token=token)
    assert ["could not reach" in notice for notice in Code().notices] == [True] * notices


def test_wild_times_and_names_are_tamed():
    started_ns = time.monotonic_ns()
    with recording() as door:
        door.send(make_ring(message(time_ns=-(2**63), pci=b"\x1b[2J" * 4)))
        door.send(make_ring(message(time_ns=2**63 - 1)))
    early, late = Code().loads
    assert (early["time_ns"], early["pci_address"]) == (0, "")
    assert late["time_ns"] <= late["unloaded_ns"] <= time.monotonic_ns() - started_ns


def test_released_code_ends_when_other_code_takes_its_place():
    with recording() as door:
        steps = [message(), message(RELEASE, b""), message(handle=2, pci=b"0000:04:00.0")]
        door.send(make_ring(b"".join([*steps, message(handle=3)])))
    released, _, replacement = Code().loads
    assert released["unloaded_ns"] == replacement["time_ns"]


@needs_root
def test_the_hook_sends_nothing_to_another_user_who_took_the_recorders_name():
    name = f"eustall-test-{os.getpid()}"
    environment = {**os.environ, **MOCK_DRIVER, "LD_PRELOAD": HOOK, "ZE_ENABLE_TRACING_LAYER": "1"}
    for expected_uid, is_sent in ((0, False), (NOBODY, True)):
        with new_socket() as listener:
            with as_nobody():
                listener.bind("\0" + name)
                listener.listen()
            environment["EUSTALL_HOOK"] = f"{name},{'0' * 32},{expected_uid},-1,0"
            subprocess.run([program("ze-linked"), f"load:{PVC_ELF}"], env=environment, check=True)
            listener.settimeout(60)
            with listener.accept()[0] as connection:
                assert bool(connection.recv(100)) == is_sent


@pytest.mark.skipif(bool(SANITIZERS), reason="sanitizers hold on to freed memory")
def test_memory_does_not_grow_with_the_number_of_loads():
    def peak_kib(loads):
        steps = [f"churn:1,{loads},0,{PVC_ELF}", f"touch:{loads}", f"await:{loads}.seen"]
        with start_recording(program("ze-linked"), *steps, options=["-f"]) as recorder:
            wait_for_file(str(loads))
            wait_until(lambda: len(Code().loads) == loads)
            peak = int(status_field(recorder.pid, "VmHWM"))
            Path(f"{loads}.seen").touch()
            finish(recorder)
        Path("t.eustall").unlink()
        return peak

    assert peak_kib(5000) < peak_kib(500) + 2048
