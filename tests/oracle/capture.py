"""Runs the hosts on Oclgrind, and keeps what the plugin saw of each program that they built."""

import hashlib
import json
import math
import os
import shutil
import subprocess
from collections import defaultdict, namedtuple
from functools import cache
from pathlib import Path

from stack import STACK, built

HERE = Path(__file__).resolve().parent
KEPT = Path(os.environ.get("EUSTALL_ORACLE_DIR", STACK / "oracle"))
# Without optimization, every access of the source is executed, at its own line and column.
OCLGRIND = {
    "OCLGRIND_BUILD_OPTIONS": "-cl-opt-disable -fgnu89-inline",
    "OCLGRIND_LOCAL_MEM_SIZE": "65536",
    "OCLGRIND_MAX_ERRORS": "3",
}
# The hosts then have problems of a realistic size, and the plugin lets no kernel run.
FULL_SIZE = {"FULL_SIZE": "1", "OCLGRIND_GLOBAL_MEM_SIZE": str(2**32 - 1)}
RUNTIME = "/usr/lib/oclgrind/liboclgrind-rt.so"
# The source of each library's host, and its flags.
LIBRARIES = {
    "CLBlast": ("clblast.cpp", "-lclblast"),
    "clFFT": ("clfft.cpp", "-lclFFT"),
    "ViennaCL": ("viennacl.cpp", ""),
    "Boost.Compute": ("boost_compute.cpp", ""),
    "OpenCV": ("opencv.cpp", "-I/usr/include/opencv4 -lopencv_core -lopencv_imgproc"),
}

# `folder` has source.cl and launches.json. `name` is the routine that built it, and a digest.
Program = namedtuple("Program", "suite name folder")


def digest(*parts):
    data = [part.read_bytes() if isinstance(part, Path) else str(part).encode() for part in parts]
    return hashlib.sha256(b"\0".join(data)).hexdigest()[:16]


def compiled(source, flags, headers=()):
    compiler = ["cc", "-D_GNU_SOURCE"] if source.suffix == ".c" else ["c++"]
    version = f"-DHEADERS={digest(*headers)}"
    return built(source.stem, *compiler, version, source, *flags.split())


@cache
def plugin():
    llvm = subprocess.check_output(
        ["llvm-config-14", "--cppflags", "--ldflags", "--libs"], text=True
    )
    flags = f"-O2 -fno-rtti -shared -fPIC -loclgrind {llvm}"
    return compiled(HERE / "plugin.cpp", flags, sorted(HERE.glob("*.h")))


@cache
def as_gpu():
    flags = f"-shared -fPIC -Wl,--no-as-needed,-rpath,{Path(RUNTIME).parent} {RUNTIME}"
    return compiled(HERE / "as_gpu.c", flags)


@cache
def host(library):
    source, flags = LIBRARIES[library]
    return compiled(HERE / "hosts" / source, f"{flags} -lOpenCL", [HERE / "hosts/routines.h"])


def routines(library):
    """The command for each."""
    names = subprocess.check_output([host(library)], text=True).split()
    return {name: [host(library), name] for name in names}


def single_kernels(folder):
    """The command for each file of launches/, in the format of oclgrind-kernel(1)."""
    return {path.stem: ["oclgrind-kernel", path] for path in sorted(folder.glob("launches/*.sim"))}


def capture(command, sources=(), is_full_size=False):
    """The folder in which the command has run, with copies of the sources."""
    settings = OCLGRIND | FULL_SIZE if is_full_size else OCLGRIND
    folder = KEPT / "captures" / digest(plugin(), as_gpu(), settings, *command, *sources)
    if (folder / "done").exists():
        return folder
    shutil.rmtree(folder, ignore_errors=True)
    folder.mkdir(parents=True)
    for source in sources:
        shutil.copy(source, folder)
    environment = {
        **os.environ,
        **settings,
        "OCLGRIND_PLUGINS": plugin(),
        "LD_PRELOAD": f"{as_gpu()} {RUNTIME}",
        "OPENCV_OPENCL_RUNTIME": as_gpu(),
        "OPENCV_OPENCL_CACHE_ENABLE": "0",
    }
    result = subprocess.run(command, cwd=folder, env=environment, capture_output=True, text=True)
    (folder / "output").write_text(result.stdout + result.stderr)
    # A host that gets no results may give up, and then has the launches that it made before.
    has_failed = result.returncode != 0 and not is_full_size
    assert not has_failed, f"{command} gave {result.returncode}: {result.stderr[-2000:]}"
    assert (folder / "launches.jsonl").exists(), f"{command} launched nothing"
    (folder / "done").touch()
    return folder


def can_be_judged(launch, is_full_size):
    """One work-item has no pattern, and cl_launch.c makes no images."""
    items = math.prod(launch["global_size" if is_full_size else "group_size"])
    return items > 1 and "image:" not in launch["arguments"]


def programs(suite, captures, is_full_size):
    """Each kernel has the launches of the first routine that launched it."""
    found, routine_of = defaultdict(list), {}
    for routine, folder in captures.items():
        for line in (folder / "launches.jsonl").read_text().splitlines():
            launch = json.loads(line)
            key = launch["program"], launch["kernel"]
            is_usable = can_be_judged(launch, is_full_size)
            if is_usable and routine_of.setdefault(key, routine) == routine:
                found[launch["program"]].append((routine, line))
    for name, launches in found.items():
        routine, text = launches[0][0], f"[{','.join(line for _, line in launches)}]"
        folder = KEPT / "programs" / f"{routine}-{digest(text)[:8]}"
        if not (folder / "source.cl").exists():
            folder.mkdir(parents=True, exist_ok=True)
            (folder / "launches.json").write_text(text)
            shutil.copy(captures[routine] / f"{name}.cl", folder / "source.cl")
        yield Program(suite, folder.name, folder)


def launches_of(program):
    """For each kernel."""
    by_kernel = defaultdict(list)
    for launch in json.loads((program.folder / "launches.json").read_text()):
        by_kernel[launch["kernel"]].append(launch)
    return by_kernel
