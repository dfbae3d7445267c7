"""A second reader and writer of traces, which follows eustall-trace(5) and not the C code."""

import io
import struct
import uuid
from collections import namedtuple
from pathlib import Path

import xxhash
import zstandard

MAGIC = bytes.fromhex("5e2a4d1838000000") + b"eustall"
HEADER = struct.Struct("<15sBIIIIqqIII")
RUN, BLOCK, EVENTS, LOADS, MODULE, SOURCE, MARK, END, LISTING = range(1, 10)
SITES, LAUNCHES, SOURCE_DIGESTS = range(10, 13)
OBSERVED, INCOMPLETE, FRAME, NAMES, STACK, SITE, ARGUMENTS, PICK = range(1, 9)
MISSING, KNOWN, POINTER = range(3)
DISPATCH, DRAW, SAME_DRAW = range(3)
# In seconds since 1970. This is in 2100, so later than any source file.
STARTED = 4_102_444_800
EVENT_KINDS = (
    "overflow backlog reset hang acquittal interval pause failure frequency client exit unload"
    " notice restart busy unwritten deadline own_client large_read silence other_work"
    " unseen_display"
).split()
ALL_STREAMS = 0xFFFFFFFF
LAYOUTS = ["pvc", "xe2", "xe3p"]
SHARED_FIELDS = "other control pipestall send dist_acc sbid sync inst_fetch".split()

COMPRESSOR = zstandard.ZstdCompressor(level=1, write_checksum=True)

Chunk = namedtuple("Chunk", "offset end type subject first_ns last_ns content")
Pointer = namedtuple("Pointer", "remainder")
Pick = namedtuple("Pick", "process symbol group_size group_count time_ns weight arguments")


def ip_bits(layout):
    return 61 if layout == "xe3p" else 29


def record(address, layout="xe2", **counts):
    fields = ["active", *SHARED_FIELDS] if layout == "pvc" else ["ps_dep", *SHARED_FIELDS, "active"]
    value = (address >> 3) % 2 ** ip_bits(layout)
    for name, count in counts.items():
        value |= count << ip_bits(layout) + 8 * fields.index(name)
    return value.to_bytes(64, "little")


def checksum(data):
    return xxhash.xxh3_64_intdigest(data) & 0xFFFFFFFF


def source_digest(text):
    """For a text whose lines end in LF."""
    return xxhash.xxh3_128_hexdigest(text.rstrip("\n") + "\n")


def ns(seconds):
    return round(seconds * 1e9)


def string(text):
    data = text.encode()
    return struct.pack("<I", len(data)) + data + b"\0"


def entry(data):
    return struct.pack("<I", len(data)) + data


def definition(kind, number=0, text="", rest=b"", process=0):
    return entry(struct.pack("<III", kind, process, number) + string(text) + rest)


def stack(number, frames, process=0):
    """The numbers of the frames come innermost first."""
    return definition(STACK, number, "", struct.pack(f"<{len(frames)}I", *frames), process)


def site(
    number,
    symbol,
    key=0,
    stack=0,
    groups=1,
    rank="",
    pci_address="",
    tiles=0,
    process=0,
    size=(16, 16, 1),
    local_bytes=0,
    last=(),
    kind=DISPATCH,
):
    """Launches of `groups` work-groups. Without a symbol it is a range."""
    fields = struct.pack("<Qq", key, 0) + string(rank) + string(pci_address)
    fields += struct.pack("<6I", 100 + process, 0, tiles, stack, 0, local_bytes)
    fields += struct.pack("<6I", *size, groups, 1, 1)
    rest = (0, 0, 0, 0, kind) if kind else last
    fields += struct.pack(f"<{len(rest)}I", *rest)
    return definition(SITE, number, symbol, fields, process)


def arguments(number, values):
    """The values are bytes or a Pointer, by their offsets in the payload."""
    data, states = bytearray(), bytearray()
    for offset, value in sorted(values.items()):
        state = POINTER if isinstance(value, Pointer) else KNOWN
        value = struct.pack("<Q", value.remainder) if state == POINTER else value
        data += bytes(offset - len(data)) + value
        states += bytes(offset - len(states)) + bytes([state]) * len(value)
    return definition(ARGUMENTS, number, "", struct.pack("<I", len(data)) + data + states)


def pick(site, arguments, weight=1, time=0, process=0):
    return definition(PICK, site, "", struct.pack("<qII", ns(time), weight, arguments), process)


def launches(site, count, start, end=None, gpu_ns=0, process=0):
    span_ns = 0 if end is None else ns(end) - ns(start)
    timed = count if gpu_ns else 0
    return struct.pack("<IIqqIIQ", process, site, ns(start), span_ns, count, timed, gpu_ns)


class Trace:
    """A trace written chunk by chunk. Times are in seconds. Stream N is GPU 0000:0N:00.0."""

    def __init__(
        self,
        streams=1,
        layout="xe2",
        host="node",
        run_id=None,
        piece=0,
        start=0,
        flags=0,
        version=3,
        first_index=0,
        started=STARTED,
        local_memory_bytes=0,
    ):
        self.data = bytearray()
        self.version = version
        self._sequence = self._loads = self._modules = 0
        self._run = string(run_id or uuid.uuid4().hex)
        self._run += struct.pack("<IIqq", piece, 0, ns(start), started * 10**9)
        self._run += string(host) + string("6.17") + string("simulated")
        self._run += struct.pack("<I", 1) + string("./app") + struct.pack("<I", streams)
        for number in range(streams):
            names = string("Test GPU") + string(f"0000:{number:02x}:00.0") + string("xe")
            device = (
                1004,
                19_200_000,
                524288,
                flags,
                LAYOUTS.index(layout),
                0xE20B,
                0,
                20,
                1,
                0,
                0,
            )
            topology = struct.pack("<9H", 1, 2, 8, 1, 1, 2, 1, 8, 4) + b"\x01\x03\xff\xff"
            added = struct.pack("<HI", first_index + number + 1, local_memory_bytes)
            added = added if version >= 3 else b""
            self._run += entry(names + struct.pack("<4I7H", *device) + topology + added)
        self.chunk(RUN, self._run, start)

    def chunk(self, kind, content, first=0, last=None, subject=0, claimed_size=None):
        frame = COMPRESSOR.compress(content) if content else b""
        times = ns(first), ns(first if last is None else last)
        sizes = len(frame), claimed_size or len(content)
        header = HEADER.pack(
            MAGIC, self.version, kind, subject, self._sequence, 77, *times, *sizes, checksum(frame)
        )
        self.data += header + struct.pack("<I", checksum(header)) + frame
        self._sequence += 1

    def reads(self, *reads, stream=0, suspect=False):
        """One block. Each read is (time, records), and follows an empty one 5 ms earlier."""
        table, previous = b"", 0
        for time, records in reads:
            since = ns(time - 0.005)
            table += struct.pack(
                "<qqIHH", since - previous, ns(time) - since, len(records) // 64, 0, suspect
            )
            previous = ns(time)
        values = b"".join(records for _, records in reads)
        head = struct.pack("<6I", 0, len(reads), len(values) // 64, 0, 0, len(values))
        self.chunk(BLOCK, head + table + values, reads[0][0] - 0.005, reads[-1][0], stream)

    def event(self, kind, start, end=None, stream=0, value=0, text=""):
        end = start if end is None else end
        number = EVENT_KINDS.index(kind) + 1 if isinstance(kind, str) else kind
        fields = struct.pack("<IIqqQ", number, stream, ns(start), ns(end), value)
        self.chunk(EVENTS, entry(fields + string(text)), start, end)

    def module(self, elf):
        self._modules += 1
        self.chunk(MODULE, elf, subject=self._modules)
        return self._modules

    def source_digests(self, module, digests):
        content = b"".join(string(path) + string(digest) for path, digest in digests.items())
        self.chunk(SOURCE_DIGESTS, content, subject=module)

    def load_entry(self, module, addresses, time=0, pci_address="", tile_mask=0, key=0):
        self._loads += 1
        fields = struct.pack("<IIIq", self._loads, module, 100, ns(time)) + string(pci_address)
        fields += struct.pack(f"<I{len(addresses)}QIQ", len(addresses), *addresses, tile_mask, key)
        return entry(fields)

    def load(self, module, addresses, time=0, until=None, **options):
        self.chunk(LOADS, self.load_entry(module, addresses, time, **options), time)
        if until is not None:
            self.event("unload", until, stream=ALL_STREAMS, value=self._loads)

    def mark(self, time):
        self.chunk(MARK, b"", time)

    def save(self, path, end=None):
        """Without an end, the trace is one that was cut short."""
        if end is not None:
            self.chunk(END, self._run, end)
        Path(path).write_bytes(self.data)
        return path


def chunks(data):
    offset = 0
    while offset < len(data):
        fields = HEADER.unpack_from(data, offset)
        magic, version, kind, subject, _, _, first, last, stored, size, frame_sum = fields
        assert magic == MAGIC and version in (1, 2, 3)
        assert data[offset + 60 : offset + 64] == struct.pack(
            "<I", checksum(data[offset : offset + 60])
        )
        frame = data[offset + 64 : offset + 64 + stored]
        assert checksum(frame) == frame_sum
        content = zstandard.ZstdDecompressor().decompress(frame) if frame else b""
        assert len(content) == size
        yield Chunk(offset, offset + 64 + stored, kind, subject, first, last, content)
        offset += 64 + stored


def definitions(data):
    """Each as its kind, process, number, text and a file of what follows."""
    for chunk in chunks(data):
        entries = io.BytesIO(chunk.content if chunk.type == SITES else b"")
        while size := entries.read(4):
            rest = io.BytesIO(entries.read(int.from_bytes(size, "little")))
            yield *struct.unpack("<III", rest.read(12)), read_string(rest), rest


def read_string(source):
    return source.read(int.from_bytes(source.read(4), "little") + 1)[:-1].decode()


def read_arguments(source):
    """What arguments() takes, with known bytes in aligned words of 4 at most."""
    size = int.from_bytes(source.read(4), "little")
    data, states = source.read(size), source.read(size)
    values, offset = {}, 0
    while offset < size:
        end = offset + (8 if states[offset] == POINTER else 1)
        while states[offset] == KNOWN and end % 4 and states[end : end + 1] == bytes([KNOWN]):
            end += 1
        if states[offset] == KNOWN:
            values[offset] = data[offset:end]
        elif states[offset] == POINTER:
            values[offset] = Pointer(int.from_bytes(data[offset:end], "little"))
        else:
            assert data[offset] == 0
        offset = end
    return values


def picks(data):
    """The launches that stand for the rest. Arguments that are unknown are None."""
    sites, kept = {}, {0: None}
    for kind, process, number, text, rest in definitions(data):
        if kind == SITE:
            rest.read(16), read_string(rest), read_string(rest)
            numbers = struct.unpack("<12I", rest.read(48))
            sites[process, number] = text, numbers[6:9], numbers[9:]
        elif kind == ARGUMENTS:
            kept[number] = read_arguments(rest)
        elif kind == PICK:
            time_ns, weight, which = struct.unpack("<qII", rest.read(16))
            yield Pick(process, *sites[process, number], time_ns, weight, kept[which])


def block_records(content, layout):
    source = io.BytesIO(content)

    def planes(width, count):
        return [
            int.from_bytes(bytes(value), "little")
            for value in zip(*(source.read(count) for _ in range(width)))
        ]

    codec, reads, count, distinct, changes, _ = struct.unpack("<6I", source.read(24))
    source.read(24 * reads)
    if codec == 0:
        return source.read()
    bits = ip_bits(layout)
    ips, sets = planes((bits + 7) // 8, distinct), planes(2, distinct)
    residues = dict(struct.unpack("<I64s", source.read(68)) for _ in range(changes))
    ids, words = planes(2, count), planes(2, count)

    records, residue = [], b""
    for number, (index, word) in enumerate(zip(ids, words)):
        residue = residues.get(number, residue)
        value = int.from_bytes(residue, "little") | ips[index] | word >> 10 << bits + 80
        for k, field in enumerate(f for f in range(10) if sets[index] >> f & 1):
            if not word >> k & 1:
                value |= source.read(1)[0] << bits + 8 * field
        records.append(value.to_bytes(64, "little"))
    return b"".join(records)
