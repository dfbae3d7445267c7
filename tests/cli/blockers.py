"""Machines on which nothing can be recorded, and the words that must name cause and remedy."""

import pytest

from simulator import FIRST_CLIENT_PID

NO_HARDWARE = ["no hardware for stall sampling", "PVC", "Xe2", "later"]
HOLDER = [{"name": "unitrace", "holds_gts": [0]}]
HELD = ["another profiler", f"unitrace (pid {FIRST_CLIENT_PID})", "stop it"]


def gpu(preset, **changes):
    return {"preset": preset, **changes}


# Each is the GPU, the rest of the scenario, the GPU's name, and the words.
CASES = {
    "haswell": ("haswell", {}, "Haswell", NO_HARDWARE),
    "dg2_on_i915": ("dg2", {}, "Arc A-series", NO_HARDWARE),
    "dg2_on_xe": ("dg2-xe", {}, "Arc A-series", NO_HARDWARE),
    "dg2_on_out_of_tree_i915": (gpu("dg2", driver="i915-oot"), {}, "Arc A-series", NO_HARDWARE),
    "dg2_that_no_upgrade_helps": ("dg2-xe", {"kernel": "6.12"}, "Arc A-series", NO_HARDWARE),
    "dg2_that_no_group_helps": (gpu("dg2", node_errno="EACCES"), {}, "Arc A-series", NO_HARDWARE),
    "meteor_lake": (
        gpu("dg2-xe", device_id="0x7d55", ip_version="12.71"),
        {},
        "Meteor Lake",
        NO_HARDWARE,
    ),
    "old_kernel": ("b580", {"kernel": "6.14"}, "Arc B580", ["upgrade to Linux 6.15"]),
    "upstream_i915": (gpu("max1100", driver="i915"), {}, "Max 1100", ["out-of-tree i915"]),
    "old_i915": (gpu("max1100", perf_revision=1005), {}, "Max 1100", ["out-of-tree i915"]),
    "no_driver": (
        gpu("max1550", driver="none", nodes=False),
        {},
        "Max 1550",
        ["no driver is bound", "out-of-tree i915"],
    ),
    "other_driver": (
        gpu("b580", driver="vfio-pci", nodes=False),
        {},
        "Arc B580",
        ["vfio-pci", "xe driver of Linux 6.15"],
    ),
    "container": (gpu("b580", nodes=False), {}, "Arc B580", ["no render node", "--device"]),
    "node_of_another_group": (
        gpu("b580", node_errno="EACCES"),
        {},
        "Arc B580",
        ["/dev/dri/renderD128", "Permission denied", "usermod -aG render"],
    ),
    "node_of_another_job": (
        gpu("max1100", node_errno="EPERM"),
        {},
        "Max 1100",
        ["/dev/dri/renderD128", "job scheduler"],
    ),
    "paranoid_xe": (
        "b580",
        {"paranoid": True},
        "Arc B580",
        ["sysctl dev.xe.observation_paranoid=0", "CAP_PERFMON"],
    ),
    "paranoid_i915": (
        "max1550",
        {"paranoid": True},
        "Max 1550",
        ["sysctl dev.i915.perf_stream_paranoid=0", "CAP_PERFMON"],
    ),
    "held_xe": ("b580", {"clients": HOLDER}, "Arc B580", HELD),
    "held_i915": ("max1100", {"clients": HOLDER}, "Max 1100", HELD),
    "held_unseen": (gpu("b580", open_errno="EBUSY"), {}, "Arc B580", ["another profiler"]),
    "vf_xe": (gpu("b580", vf=True), {}, "Arc B580", ["virtual function", "host"]),
    "vf_i915": (gpu("max1100", vf=True), {}, "Max 1100", ["virtual function", "host"]),
    "wedged_xe": (gpu("b580", wedged=True), {}, "Arc B580", ["wedged", "reboot"]),
    "wedged_i915": (gpu("max1100", wedged=True), {}, "Max 1100", ["wedged", "reboot"]),
    "larger_records": (gpu("b580", record_size=128), {}, "Arc B580", ["128 bytes", "newer"]),
    "huge_rings": (gpu("b580", ring_bytes=1 << 30), {}, "Arc B580", ["buffers", "newer"]),
    "no_rates": (gpu("b580", rates=[]), {}, "Arc B580", ["rates", "newer"]),
}

each_blocker = pytest.mark.parametrize("gpus,scenario,name,words", CASES.values(), ids=CASES)
