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

from harness import SANITIZERS, needs_disassembler, report
from programs import (
    HOOK,
    MOCK_DRIVER,
    NOBODY,
    PVC_ELF,
    Code,
    as_nobody,
    finish,
    kernel_addresses,
    needs_root,
    program,
    start_recording,
    wait_for_file,
)
from recording import status_field, wait_until
from simulator import Simulator
from tracefile import picks

GRANULE = 65536
LOAD, UNLOAD, RELEASE = 1, 2, 3
SITE, PICK = 7, 8
ELF = PVC_ELF.read_bytes()


def message(kind=LOAD, elf=ELF, size=None, handle=1, time_ns=None, pci=b"0000:03:00.0", key=0):
    size = len(elf) if size is None else size
    time_ns = time.monotonic_ns() if time_ns is None else time_ns
    return struct.pack("=II24xQq16sQ16x", kind, size, handle, time_ns, pci, key) + elf


def make_ring(content, written=None, sealed=True, granules=16):
    ring = os.memfd_create("ring", os.MFD_ALLOW_SEALING)
    os.ftruncate(ring, granules * GRANULE)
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
def recording(sim=None):
    """A recording that lasts as long as the block, and must end well."""
    script = "printenv EUSTALL_HOOK >new; mv new address; until [ -e go ]; do sleep 0.01; done"
    with start_recording("sh", "-c", script, sim=sim) as recorder:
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


def about_gemm(kind, definition, site=1):
    name = b"gemm_naive"
    head = struct.pack("=I12xI4xI4xQq16xQ16x", kind, len(name), len(definition), site, 0, 1)
    return head + name + definition


def pick(weight=1, numbers=0, count=4, size=4, offset=88, site=1, cut=None):
    """Of a launch with three null pointers and the number 77."""
    items = [(8, 0, 1)] * 3 + [(size, offset, 2)]
    content = struct.pack("=4I16x", weight, numbers, 0, count)
    content += b"".join(struct.pack("=IH2xI4x", *item) for item in items) + struct.pack("=I", 77)
    return about_gemm(PICK, content[:cut], site)


@needs_disassembler
def test_a_bad_pick_ends_the_launches_of_its_process_and_no_more():
    faults = [{"weight": 0}, {"site": 2}, {"count": 2**28}, {"size": 5}, {"size": 2**32 - 1}]
    faults += [{"offset": 65535}, {"numbers": 15}, {"numbers": 2**29}, {"cut": 7}, {"cut": 9}]
    start = message(key=1) + about_gemm(SITE, bytes(60)) + pick()
    sample = {"exact": [{"address": kernel_addresses(PVC_ELF)[1], "reasons": {"sbid": 1}}]}
    sim = Simulator("pvc")
    with recording(sim) as door:
        for fault in faults:
            door.send(make_ring(start + pick(**fault) + pick(), granules=1024))
        sim.submit(sample)
    found = list(picks(Path("t.eustall").read_bytes()))
    assert sorted(each.process for each in found) == list(range(len(faults)))
    assert {each.arguments[48] for each in found} == {struct.pack("<I", 77)}
    [notice] = Code().notices
    assert "bad data" in notice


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
            environment["EUSTALL_HOOK"] = f"{name},{'0' * 32},{expected_uid},-1,-1,0"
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
