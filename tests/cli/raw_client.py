"""Speaks to the simulated driver with bare ioctls, to test the simulator without the product."""

import ctypes
import errno
import mmap
import os
import select
import struct

ENABLE, DISABLE = 0x6900, 0x6901
GEM_CLOSE, SYNCOBJ_CREATE = 0x40086409, 0xC00864BF
SYNCOBJ_TIMELINE_WAIT, SYNCOBJ_TIMELINE_SIGNAL = 0xC03064CA, 0xC01864CD
BIG = 64 << 19

libc = ctypes.CDLL(None, use_errno=True)


def buffer(layout, *values):
    data = struct.pack(layout, *values)
    return ctypes.create_string_buffer(data, len(data))


def ioctl(fd, request, argument=None):
    """The result, or -errno."""
    result = libc.ioctl(fd, ctypes.c_ulong(request), argument)
    return result if result >= 0 else -ctypes.get_errno()


def node(gpu=0):
    return os.open(f"/dev/dri/renderD{128 + gpu}", os.O_RDWR)


def xe_query(fd, query, extra_bytes=0):
    sizing = buffer("<QIIQ16x", 0, query, 0, 0)
    if error := ioctl(fd, 0xC0286440, sizing):
        return error
    reply = buffer(f"{struct.unpack_from('<I', sizing, 12)[0] + extra_bytes}x")
    request = buffer("<QIIQ16x", 0, query, len(reply), ctypes.addressof(reply))
    return ioctl(fd, 0xC0286440, request) or reply.raw


def xe_open(fd, properties=((1, 0),)):
    links = []
    for name, value in reversed(properties):
        following = ctypes.addressof(links[-1]) if links else 0
        links.append(buffer("<Q8xI4xQ16x", following, name, value))
    return ioctl(fd, 0x4020644B, buffer("<4Q", 0, 1, 0, ctypes.addressof(links[-1])))


def xe_stream(*properties):
    stream = xe_open(node(), [(1, 0), *properties])
    os.set_blocking(stream, False)
    assert ioctl(stream, ENABLE) == 0
    return stream


def xe_buffer(fd):
    """The handle of a new buffer of one page."""
    request = buffer("<QQ40x", 0, mmap.PAGESIZE)
    assert ioctl(fd, 0xC0386441, request) == 0
    return struct.unpack_from("<I", request, 28)[0]


def xe_map(fd, handle):
    request = buffer("<QI28x", 0, handle)
    assert ioctl(fd, 0xC0286442, request) == 0
    (offset,) = struct.unpack_from("<Q", request, 16)
    return mmap.mmap(fd, mmap.PAGESIZE, offset=offset)


def i915_query(fd, query, flags=0, data=bytes(4096)):
    reply = ctypes.create_string_buffer(data, len(data))
    item = buffer("<QiIQ", query, len(data), flags, ctypes.addressof(reply))
    assert ioctl(fd, 0xC0106479, buffer("<IIQ", 1, 0, ctypes.addressof(item))) == 0
    length = struct.unpack_from("<i", item, 8)[0]
    return length if length < 0 else reply.raw[:length]


def i915_open(fd, properties=((1002, 4),), flags=0x10002):
    pairs = buffer(f"<{2 * len(properties)}Q", *(word for pair in properties for word in pair))
    return ioctl(fd, 0x40106476, buffer("<IIQ", flags, len(properties), ctypes.addressof(pairs)))


def read(stream, size=BIG):
    """The bytes, or -errno."""
    try:
        return os.read(stream, size)
    except OSError as error:
        return -error.errno


def is_readable(stream, timeout_s=30):
    return bool(select.select([stream], [], [], timeout_s)[0])


def drain(stream):
    data = b""
    while (piece := read(stream)) != -errno.EAGAIN:
        data += piece
    return data
