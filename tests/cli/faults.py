"""Making allocations and writes fail. See tests/sim/README.md."""

import errno
import struct
import tempfile

from harness import BUILD

LIBRARY = BUILD / "tests/sim/libeustall-faults.so"

# `struct fault` and `enum kind` of tests/sim/faults.c.
LAYOUT = struct.Struct("=7Q64s")
FAIL_ALLOCATION, FAIL_WRITE, FILL_DISK, BLOCK_WRITE = range(1, 5)


class Fault:
    """One fault, for one run of `program`."""

    def __init__(self, kind, at, lasting=False, error=0, block_ms=0, program="eustall"):
        # Not in the test's directory, which is searched for files left behind.
        self._file = tempfile.NamedTemporaryFile(prefix="eustall-fault-", buffering=0)
        self._file.write(LAYOUT.pack(kind, at, lasting, error, block_ms, 0, 0, program.encode()))

    @classmethod
    def allocation(cls, n, lasting=False, **options):
        return cls(FAIL_ALLOCATION, n, lasting, errno.ENOMEM, **options)

    @classmethod
    def write(cls, n, lasting=False, error=errno.EIO, **options):
        return cls(FAIL_WRITE, n, lasting, error, **options)

    @classmethod
    def disk_full(cls, after_bytes, **options):
        return cls(FILL_DISK, after_bytes, error=errno.ENOSPC, **options)

    @classmethod
    def block(cls, seconds, n=1, **options):
        return cls(BLOCK_WRITE, n, block_ms=round(seconds * 1000), **options)

    def env(self, others=None):
        """The variables to add to the environment, merged with `others`."""
        others = others or {}
        preload = f"{LIBRARY} {others.get('LD_PRELOAD', '')}".strip()
        return {**others, "LD_PRELOAD": preload, "EUSTALL_FAULT": self._file.name}

    def _read(self):
        self._file.seek(0)
        return LAYOUT.unpack(self._file.read())

    @property
    def seen(self):
        return self._read()[5]

    @property
    def fired(self):
        return self._read()[6] > 0
