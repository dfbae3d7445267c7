"""GPU code for tests and benchmarks: the compiled fixtures, variants of them, and new kernels."""

import struct
from collections import namedtuple
from pathlib import Path

FIXTURES = Path(__file__).resolve().parents[1] / "data" / "gpu-code"

Section = namedtuple("Section", "name address size")
Header = namedtuple("Header", "name type flags address offset size link info align entry_size")
HEADER = struct.Struct("<IIQQQQIIQQ")
SYMBOL = struct.Struct("<IBBHQQ")
PROGBITS, SYMTAB, STRTAB, NOTE = 1, 2, 3, 7
TEXT = ".text."
PVC, PTL = 0x4F7, 0x514


def fixture(folder, name="loaded.elf"):
    """The bytes of a fixture: loaded.elf has addresses, module.zebin has none."""
    return (FIXTURES / folder / name).read_bytes()


def section_headers(elf):
    """For each section's name, where its header is and what it says."""
    (table,) = struct.unpack_from("<Q", elf, 0x28)
    count, names = struct.unpack_from("<HH", elf, 0x3C)
    places = [table + i * HEADER.size for i in range(count)]
    headers = [Header(*HEADER.unpack_from(elf, place)) for place in places]
    starts = [headers[names].offset + header.name for header in headers]
    return {
        elf[start : elf.index(b"\0", start)].decode(errors="replace"): (place, header)
        for start, place, header in zip(starts, places, headers)
    }


def sections(elf):
    """The kernels by name, in file order. Addresses have all 64 bits; samples have the low 32."""
    found = [
        Section(name[len(TEXT) :], header.address, header.size)
        for name, (_, header) in section_headers(elf).items()
        if name.startswith(TEXT)
    ]
    return {section.name: section for section in found}


def moved(elf, address):
    """The same loaded module, with its first kernel at `address`."""
    shift = address - next(iter(sections(elf).values())).address
    result = bytearray(elf)
    headers = section_headers(elf)
    kernels = set()
    for index, (name, (place, header)) in enumerate(headers.items()):
        if name.startswith(TEXT):
            kernels.add(index)
            HEADER.pack_into(result, place, *header._replace(address=header.address + shift))
    _, table = headers[".symtab"]
    for place in range(table.offset, table.offset + table.size, SYMBOL.size):
        name, info, other, section, value, size = SYMBOL.unpack_from(elf, place)
        if section in kernels:
            SYMBOL.pack_into(result, place, name, info, other, section, value + shift, size)
    return bytes(result)


def rebuilt(elf, number):
    """Other code under the same names and lines: each kernel's first immediate is `number`.

    Every `number` from 1 gives each kernel another identity.
    """
    result = bytearray(elf)
    for name, (_, header) in section_headers(elf).items():
        if name.startswith(TEXT):
            struct.pack_into("<I", result, header.offset + 12, number)
    return bytes(result)


# One loop of a generated kernel, for PVC. The offsets of its load and of the wait for that:
LOOP_BYTES, LOOP_LOAD, LOOP_WAIT = 0x60, 0x10, 0x40
NOP = bytes.fromhex("60000000000000000000000000000000")
END_OF_THREAD = bytes.fromhex("31000080040000000c70203000000000")


def _loop(token):
    return bytes.fromhex(
        "400010007007050a040c100704040000"  # add r10:q r12 r4
        f"312{token:x}130000000c14140a00fb00000000"  # load r20 [r10] {I@1,$token}
        "40000080608605030403000501000100"  # add r3:d r3 1
        "70191080600601000403005644040000"  # cmp (lt)f0.0 r3 r4.4 {I@1}
        f"408{token:x}1000a00a050e040e100a04141000"  # add r14:f r14 r20 {$token.dst}
        "200000840040000000000000b0ffffff"  # (f0.0) jmpi to the first
    )


def _debug_sections(name, count, path):
    """DWARF 4 that puts instruction n on line n + 1 of a file."""
    # A unit with its line table and length, and in it a function with its name and length.
    abbreviations = bytes.fromhex("01 1101 1017 1101 1201 0000  02 2e00 0308 1101 1201 0000  00")
    extent = struct.pack("<QQ", 0, count * 16)
    unit = struct.pack("<HIBBI", 4, 0, 8, 1, 0) + extent + b"\2" + name + b"\0" + extent + b"\0"
    # With a line base of 0 and a range of 2, opcode 16 is one instruction and one line on.
    header = bytes.fromhex("10 01 01 00 02 0d 000101010000000100000001")
    header += b"\0" + path.encode() + bytes(5)
    program = b"\0\x09\2" + bytes(8) + b"\1" + b"\x10" * (count - 1) + b"\2\1" + b"\0\1\1"
    lines = struct.pack("<HI", 4, len(header)) + header + program
    return [
        (".debug_abbrev", PROGBITS, abbreviations),
        (".debug_info", PROGBITS, struct.pack("<I", len(unit)) + unit),
        (".debug_line", PROGBITS, struct.pack("<I", len(lines)) + lines),
    ]


def with_code(code, name="generated", address=0x8000_FF00_0000, extra_sections=(), product=PVC):
    """An ELF with one kernel. `extra_sections` holds (name, type, bytes)."""
    product = struct.pack("<III8sI", 8, 4, 1, b"IntelGT", product)
    # Its name is the end of its section's name, which is the first string.
    function = SYMBOL.pack(1 + len(TEXT), 2, 0, 1, address, len(code))
    parts = [
        (TEXT + name, PROGBITS, code),
        (".symtab", SYMTAB, bytes(SYMBOL.size) + function),
        (".note.intelgt.compat", NOTE, product),
        *extra_sections,
    ]
    names = [part[0].encode() + b"\0" for part in parts] + [b".strtab\0"]
    parts.append((".strtab", STRTAB, b"\0" + b"".join(names)))

    body, table, name_offset = b"", bytes(HEADER.size), 1
    for (_, kind, data), section_name in zip(parts, names):
        header = Header(name_offset, kind, 0, 0, 64 + len(body), len(data), 0, 0, 4, 0)
        if not body:
            header = header._replace(flags=6, address=address)
        if kind == SYMTAB:
            header = header._replace(link=len(parts), entry_size=SYMBOL.size)
        table += HEADER.pack(*header)
        body += data + bytes(-len(data) % 8)
        name_offset += len(section_name)
    fields = (2, 205, 1, 0, 0, 64 + len(body), 0, 64, 0, 0, HEADER.size, len(parts) + 1, len(parts))
    return struct.pack("<16sHHIQQQIHHHHHH", b"\x7fELF\2\1\1", *fields) + body + table


def generated(count, name="generated", address=0x8000_FF00_0000, path="generated.cl"):
    """An ELF for PVC with one kernel of `count` instructions of 16 bytes, each on its own line.

    It is a row of loops that each load and wait, then nops, then the end of the thread.
    """
    loops, nops = divmod(count - 1, LOOP_BYTES // 16)
    code = b"".join(_loop(i % 16) for i in range(loops)) + NOP * nops + END_OF_THREAD
    return with_code(code, name, address, _debug_sections(name.encode(), count, path))


def instruction_offsets(elf, kernel):
    """Where the kernel's instructions start."""
    _, header = section_headers(elf)[TEXT + kernel]
    offset = 0
    while offset + 8 <= header.size:
        (bits,) = struct.unpack_from("<Q", elf, header.offset + offset)
        if bits:
            yield offset
        offset += 8 if not bits or bits & 1 << 29 else 16


UNITRACE_HEADER = (
    "Kernel, IP[Address], Active[Events], ControlStall[Events], PipeStall[Events], "
    "SendStall[Events], DistStall[Events], SbidStall[Events], SyncStall[Events], "
    "InstrFetchStall[Events], OtherStall[Events]\n"
)
