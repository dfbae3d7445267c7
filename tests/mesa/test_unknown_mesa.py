"""A driver whose ways differ gives no fault and no wrong address, and the report says so."""

import json
import struct
from pathlib import Path

import pytest

import bed
import captured
import programs
import scripted
from reports import flowed
from scripted import dispatch_each, draw_each, scene, shader
from stack import STACK, built

SYMBOL_BYTES = 24
STATE_BASE_ADDRESS, COMPUTE_WALKER = 0x61010014, 0x72080026


def steps():
    return [
        f"pipeline:saxpy,{shader('saxpy.comp')},named",
        f"pipeline:scene,{scene()},named",
        *[*dispatch_each("saxpy"), *draw_each("scene"), "transfer:fill", "submit:times=2"],
    ]


def changed_driver(mesa, change=None, name="libvulkan_intel.so"):
    """The variables that make a program use a changed copy of the driver."""
    elf = bytearray((STACK / mesa / "usr/lib/x86_64-linux-gnu/libvulkan_intel.so").read_bytes())
    if change:
        change(elf)
    Path(name).write_bytes(elf)
    driver = {"api_version": "1.4.0", "library_path": f"./{name}"}
    Path("icd.json").write_text(json.dumps({"file_format_version": "1.0.1", "ICD": driver}))
    return {"OTHER_DRIVER": str(Path("icd.json").resolve())}


def copy_with_memmove(elf):
    """Gives the import of memcpy the name and the version of that of memmove."""
    spans = {name: struct.unpack_from("<QQ", elf, at + 24) for name, at in programs.sections(elf)}
    (symbols, size), (names, _), (versions, _) = map(
        spans.get, [".dynsym", ".dynstr", ".gnu.version"]
    )
    indexes = {}
    for index in range(size // SYMBOL_BYTES):
        start = names + struct.unpack_from("<I", elf, symbols + SYMBOL_BYTES * index)[0]
        indexes[elf[start : elf.index(0, start)].decode()] = index
    for table, stride, width in (symbols, SYMBOL_BYTES, 4), (versions, 2, 2):
        to, source = (table + stride * indexes[name] for name in ("memcpy", "memmove"))
        elf[to : to + width] = elf[source : source + width]


def renumber(header):
    """As if a later GPU had another command for this."""

    def change(elf):
        old, new = struct.pack("<I", header), struct.pack("<I", header + (0x40 << 16))
        assert old in elf
        elf[:] = elf.replace(old, new)

    return change


def check_notice(capture, words):
    [notice] = [notice for notice in capture.notices if "not recognized" in notice]
    assert words in notice and notice in flowed(capture.text)


@pytest.mark.parametrize(
    "how", [{"change": copy_with_memmove}, {"name": "libvulkan_other.so"}], ids=["memmove", "name"]
)
def test_a_driver_whose_copies_are_not_seen(mesa, how):
    capture = captured.record(mesa, *steps(), env=changed_driver(mesa, **how))
    assert capture.loads == []
    assert capture.rows("SELECT DISTINCT kind FROM locations") == [("unknown",)]
    check_notice(capture, "where this driver puts their code")


def test_a_driver_that_does_not_tell_where_its_heap_is(mesa):
    env = changed_driver(mesa, renumber(STATE_BASE_ADDRESS))
    capture = captured.record(mesa, *steps(), env=env, truth=False)
    assert capture.loads == []
    check_notice(capture, "where this driver puts their code")


def test_a_driver_with_another_command_for_dispatches(mesa):
    usual = captured.checked(mesa, *steps(), trace="usual.eustall")
    env = changed_driver(mesa, renumber(COMPUTE_WALKER))
    capture = captured.record(mesa, *steps(), env=env, truth=False)
    places = [{(load["symbol"], load["start"]) for load in c.loads} for c in (capture, usual)]
    assert places[0] == places[1]
    assert capture.launch_counts == usual.launch_counts
    assert capture.rows("SELECT DISTINCT size_x FROM launches") == [(None,)]
    [notice] = capture.notices
    assert "in a form that was not recognized" in notice


def test_a_driver_that_does_not_use_allocation_callbacks(mesa):
    library = built(
        "no-allocator", *scripted.COMPILER, "-shared", "-fPIC", bed.HERE / "no_allocator.c"
    )
    name = "VK_LAYER_TEST_no_allocator"
    layer = {"name": name, "type": "GLOBAL", "library_path": str(library), "description": ""}
    layer |= {"api_version": "1.4.0", "implementation_version": "1"}
    Path("layer.json").write_text(json.dumps({"file_format_version": "1.2.1", "layer": layer}))
    env = {"VK_ADD_LAYER_PATH": str(Path.cwd()), "VK_INSTANCE_LAYERS": name}
    capture = captured.record(mesa, *steps(), env=env)
    assert capture.launched and all(name.startswith("shader_") for name in capture.launched)
    assert capture.rows("SELECT DISTINCT kind FROM locations") == [("code",)]
    assert capture.launch_counts == {}
    check_notice(capture, "which pipelines they belong to")


def test_the_driver_of_another_device_is_left_alone(mesa):
    env = {"OTHER_DRIVER": str(STACK / mesa / "usr/share/vulkan/icd.d/lvp_icd.json")}
    compute = f"pipeline:saxpy,{shader('saxpy.comp')},named", *dispatch_each("saxpy"), "submit"
    capture = captured.record(mesa, *compute, "destroy-instance", env=env, truth=False)
    assert (capture.loads, capture.notices, capture.launch_counts) == ([], [], {})
