"""The matrix products of ggml, which is llama.cpp's back end, as its own test program runs them."""

import fcntl
import os
import pickle
from pathlib import Path

import bed
from stack import STACK, SYSTEM

TEST_BACKEND_OPS = STACK / "sid/usr/libexec/x86_64-linux-gnu/ggml/test-backend-ops"
TYPES = "f16", "q4_0", "q8_0", "q4_K", "q6_K"
# One column takes a shader for a vector, and nine take one for a matrix.
CASES = (
    rf"^type_a=({'|'.join(TYPES)}),type_b=f32,m=16,n=[19],k=256,"
    r"bs=\[1,1\],nr=\[1,1\],per=\[0,1,2,3\],k_v=0,o=1"
)


def record(mesa, cases=CASES, **settings):
    # ggml also looks for its back ends in the current folder.
    for name in "libggml-vulkan.so", "libggml-cpu-x64.so":
        if not Path(name).exists():
            Path(name).symlink_to(SYSTEM / "ggml/backends0" / name)
    command = TEST_BACKEND_OPS, "test", "-b", "Vulkan0", "-o", "MUL_MAT", "-p", cases
    # Nothing is computed, so its comparisons, and with them its status, mean nothing.
    run = bed.record(mesa, *command, status=None, **settings)
    assert "backends passed" in run.stdout, run.stdout + run.stderr
    return run


def record_once(mesa, folder):
    """The first process to ask records, and the others get its result."""
    folder.mkdir(exist_ok=True)
    result, before = folder / "run.pickle", Path.cwd()
    with open(folder / "lock", "w") as lock:
        fcntl.flock(lock, fcntl.LOCK_EX)
        if not result.exists():
            os.chdir(folder)
            try:
                result.write_bytes(pickle.dumps(record(mesa, options=["-f"])))
            finally:
                os.chdir(before)
    return pickle.loads(result.read_bytes())
