"""program.py STEP...: the recorded command. README.md lists the steps."""

import ctypes
import os
import resource
import signal
import subprocess
import sys
import time

WORK_DEFAULTS = ["", "2000", "f" * 16, "300"]
nodes = []


def order(text):
    """Returns the CLOCK_MONOTONIC time at which the hardware will have carried it out."""
    function = ctypes.CDLL(None).xe_order
    function.restype = ctypes.c_long
    return function(text.encode())


def start(*words):
    return order(" ".join(["work", *words, *WORK_DEFAULTS[len(words) :]]))


def work(*words):
    time.sleep(max(0, start(*words) - time.monotonic_ns()) / 1e9)


def control(word):
    with open("ctl", "w") as commands:
        print(word, file=commands)
    with open("ack") as answers:
        answers.readline()


def eustall(*words):
    status = subprocess.run([os.environ["XE_EUSTALL"], *words]).returncode
    print("inner status", status, file=sys.stderr)


def open_node():
    nodes.append(os.open("/dev/dri/renderD128", os.O_RDWR))


def move_node():
    nodes.append(os.dup(nodes[0]))
    os.close(nodes.pop(0))


def hold_files(count):
    resource.setrlimit(resource.RLIMIT_NOFILE, (int(count) + 100,) * 2)
    for _ in range(int(count)):
        os.dup(0)


STEPS = {
    "work": work,
    "start": start,
    "idle": lambda seconds: time.sleep(float(seconds)),
    "hang": lambda: os.mkdir("/sys/class/drm/card0/device/devcoredump"),
    "signal": lambda name: os.kill(os.getppid(), signal.Signals[name]),
    "control": control,
    "eustall": eustall,
    "nonode": lambda: None,
    "node": open_node,
    "move-node": move_node,
    "hold-files": hold_files,
}

if __name__ == "__main__":
    if "nonode" not in sys.argv:
        open_node()
    for step in sys.argv[1:]:
        verb, *words = step.split()
        if verb in STEPS:
            STEPS[verb](*words)
        else:
            order(step)
    # Python's own way out takes long enough to move the end of a scenario.
    os._exit(0)
