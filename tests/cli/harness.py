"""Running the built binary, and where things are."""

import ctypes.util
import json
import os
import subprocess
from pathlib import Path

import pytest

SOURCE = Path(__file__).resolve().parents[2]
DATA = SOURCE / "tests" / "data"
BUILD = Path(os.environ.get("EUSTALL_BUILD_DIR", SOURCE / "build"))
EUSTALL = BUILD / "eustall"
SANITIZERS = os.environ.get("EUSTALL_SANITIZE", "")
REASONS = "active sbid send dist_acc pipestall sync control inst_fetch ps_dep other".split()

# A sanitizer's report must not pass for one of eustall's own exit statuses.
for variable in ("ASAN_OPTIONS", "UBSAN_OPTIONS", "TSAN_OPTIONS"):
    os.environ[variable] = os.environ.get(variable, "") + ":exitcode=99"
# It would otherwise sleep for a second in every process.
os.environ["TSAN_OPTIONS"] += ":atexit_sleep_ms=0"


def eustall(*arguments, status=0, env=None, text=True, **options):
    """Run eustall and check its exit status, unless that is None. `env` adds variables."""
    options.setdefault("stdout", subprocess.PIPE)
    options.setdefault("stderr", subprocess.PIPE)
    options.setdefault("timeout", 120)
    if "input" not in options:
        options.setdefault("stdin", subprocess.DEVNULL)
    result = subprocess.run(
        [EUSTALL, *map(str, arguments)], env={**os.environ, **(env or {})}, text=text, **options
    )
    assert status is None or result.returncode == status, (result.returncode, result.stderr)
    return result


def report(*arguments, **options):
    """The JSON report of `eustall analyze`."""
    return json.loads(eustall("analyze", "--format", "json", *arguments, **options).stdout)


def shared_data(name):
    """A file of third-party data. The test is skipped where that is not provided."""
    folder = os.environ.get("EUSTALL_SHARED_DATA")
    if not folder:
        pytest.skip("EUSTALL_SHARED_DATA is not set")
    return Path(folder) / name


needs_disassembler = pytest.mark.skipif(
    not ctypes.util.find_library("iga64"), reason="libiga64 is not installed"
)
