"""What setup.sh has fetched, and recording a program that runs on it."""

import fcntl
import hashlib
import json
import os
import subprocess
import sys
from pathlib import Path

import programs
from harness import DATA
from simulator import SUBMIT

HERE = Path(__file__).resolve().parent
STACK = Path(os.environ["EUSTALL_RUNTIME_DIR"])
SYSTEM = STACK / "sid/usr/lib/x86_64-linux-gnu"
WITH_RUNTIME = HERE / "with-runtime"
# The simulator's preset for each GPU that the runtime can pretend to have. Nova Lake has none.
PRESETS = {"bmg": "b580", "pvc": "max1100", "ptl": "ptl", "cri": "cri", "nvl-p": "cri"}
SYCL = DATA / "gpu-code/sycl"
FEED = f"{sys.executable} {HERE / 'feed.py'}"
LEAN_LINES = "-gline-tables-only -Xclang -debug-info-kind=line-tables-only"


def built(name, *command):
    """The file that a compiler's command makes with -o. It is kept until an input changes."""
    words = [w.read_bytes() if isinstance(w, Path) else w.encode() for w in command]
    path = STACK / "built" / f"{name}-{hashlib.sha256(b' '.join(words)).hexdigest()[:16]}"
    path.parent.mkdir(exist_ok=True)
    with open(f"{path}.lock", "w") as lock:
        fcntl.flock(lock, fcntl.LOCK_EX)
        if not path.exists():
            subprocess.run([*command, "-o", f"{path}.new"], check=True, capture_output=True)
            os.rename(f"{path}.new", path)
    return path


def sycl(source, flags=LEAN_LINES):
    return built(source.stem, STACK / "icpx/bin/icpx", "-fsycl", "-O2", *flags.split(), source)


def record(gpu, backend, *command, **settings):
    """Record into t.eustall. The first two arguments are those of with-runtime."""
    settings.setdefault("gpus", PRESETS[gpu])
    return programs.record(WITH_RUNTIME, gpu, backend, *command, driver={}, **settings)


def host_program(name):
    """From a C file here that uses Level Zero or OpenCL."""
    flags = ["-O2", "-g", f"-I{STACK}/sid/usr/include/level_zero", "-Wl,--allow-shlib-undefined"]
    libraries = [f"{SYSTEM}/libze_loader.so.1", f"{SYSTEM}/libOpenCL.so"]
    return built(name, "cc", *flags, HERE / f"{name}.c", "-Wl,--as-needed", *libraries)


def launcher():
    return host_program("launches")


def record_launches(gpu, source, options, binary, launches, **settings):
    """Records these launches of an OpenCL program, with samples at the start of each kernel."""
    lines = ""
    for launch in launches:
        sizes = [*launch["global_offset"], *launch["global_size"], *launch["group_size"]]
        words = [launch["kernel"], launch["dimensions"], *sizes, *launch["arguments"]]
        lines += " ".join(map(str, words)) + "\n"
    steps = json.dumps({"csv": "fed.csv", "speed": 200})
    env = {"AFTER": f"{SUBMIT} '{steps}'", "LD_LIBRARY_PATH": str(STACK / "iga")}
    command = host_program("cl_launch"), source, options, binary
    record(gpu, "opencl", *command, env=env, input=lines, **settings)


def opencl_module(source, gpu):
    ocloc = [WITH_RUNTIME, gpu, "v1", str(next((STACK / "sid/usr/bin").glob("ocloc-*")))]
    options = ["-q", "-device", gpu, "-options", "-cl-std=CL2.0"]
    return built(source.stem, *ocloc, "compile", "-file", source, *options)


def arguments_module(gpu="bmg"):
    return opencl_module(HERE / "arguments.cl", gpu)


def openvino():
    [library] = (STACK / "openvino/lib").glob("libopenvino_c.so.????")
    return built("openvino", "cc", HERE / "openvino.c", str(library))


def clblast():
    flags = [f"-idirafter{STACK}/sid/usr/include", "-Wl,--allow-shlib-undefined"]
    libraries = [f"{SYSTEM}/libclblast.so", f"{SYSTEM}/libOpenCL.so"]
    return built("clblast", "cc", *flags, HERE / "clblast.c", *libraries)
