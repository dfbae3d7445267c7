"""machine.py COMMAND...: lay out /dev and /sys for one GPU, and run COMMAND over the shim.

It mounts over both, so it must run in a mount namespace of its own.
"""

import os
import stat
import subprocess
import sys
import tempfile
from pathlib import Path

ADDRESS = "0000:03:00.0"
DRM_MAJOR = 226


def put(path, text):
    path.parent.mkdir(parents=True, exist_ok=True)
    path.write_text(f"{text}\n")


def link(path, target):
    Path(path).parent.mkdir(parents=True, exist_ok=True)
    Path(path).symlink_to(target)


def mount_empty(folder):
    subprocess.run(["mount", "-t", "tmpfs", "none", folder], check=True)


def make_node(path, major, minor):
    os.mknod(path, stat.S_IFCHR | 0o666, os.makedev(major, minor))


def lay_out_dev():
    dev = tempfile.mkdtemp(dir=".")
    mount_empty(dev)
    for name, minor in {"null": 3, "zero": 5, "full": 7, "random": 8, "urandom": 9}.items():
        make_node(f"{dev}/{name}", 1, minor)
    for name, target in {"fd": "", "stdin": "/0", "stdout": "/1", "stderr": "/2"}.items():
        link(f"{dev}/{name}", f"/proc/self/fd{target}")
    for name in ("shm", "dri"):
        os.mkdir(f"{dev}/{name}")
    subprocess.run(["mount", "--bind", dev, "/dev"], check=True)


def add_gpu():
    pci = Path("/sys/devices/pci0000:00") / ADDRESS
    ids = {"vendor": 0x8086, "device": int(os.environ["XE_PCI_ID"]), "revision": 0}
    for name, value in {**ids, "subsystem_vendor": 0x8086, "subsystem_device": 1}.items():
        put(pci / name, f"{value:#06x}")
    put(pci / "uevent", f"DRIVER=xe\nPCI_SLOT_NAME={ADDRESS}")
    put(pci / "tile0/gt0/freq0/act_freq", 2400)
    put(pci / "tile0/gt0/freq0/throttle/status", 0)
    link(pci / "subsystem", "/sys/bus/pci")
    link(pci / "driver", "/sys/bus/pci/drivers/xe")
    link(f"/sys/bus/pci/devices/{ADDRESS}", pci)
    for name, minor in {"card0": 0, "renderD128": 128}.items():
        node = pci / "drm" / name
        make_node(f"/dev/dri/{name}", DRM_MAJOR, minor)
        put(node / "uevent", f"MAJOR={DRM_MAJOR}\nMINOR={minor}\nDEVNAME=dri/{name}")
        link(node / "device", pci)
        link(f"/sys/dev/char/{DRM_MAJOR}:{minor}", node)
        link(f"/sys/class/drm/{name}", node)


if __name__ == "__main__":
    lay_out_dev()
    mount_empty("/sys")
    mount_empty("/proc/sys/dev")
    put(Path("/proc/sys/dev/xe/observation_paranoid"), int(os.environ.get("XE_PERFMON") == "0"))
    add_gpu()
    os.environ["LD_PRELOAD"] = os.environ["XE_SHIM"]
    os.execvp(sys.argv[1], sys.argv[1:])
