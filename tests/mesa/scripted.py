"""The scripted Vulkan program, whose steps are in program/README.md, and its shaders."""

import functools

import bed
from stack import STACK, built

COMPILER = "cc", "-O2", "-g", "-Wall", "-Werror", "-D_GNU_SOURCE", f"-I{STACK}/vulkan-headers"
VALIDATION = {"VK_INSTANCE_LAYERS": "VK_LAYER_KHRONOS_validation"}


@functools.cache
def program():
    folder, script = bed.HERE / "program", bed.HERE.parent / "programs/script.c"
    # Naming the headers makes them inputs, so that it is built again when one changes.
    headers = [word for header in sorted(folder.glob("*.h")) for word in ("-include", header)]
    loader = f"{STACK}/trixie/usr/lib/x86_64-linux-gnu/libvulkan.so.1"
    sources = *sorted(folder.glob("*.c")), script
    return built("program", *COMPILER, *headers, *sources, "-Wl,--allow-shlib-undefined", loader)


def shader(name, *flags):
    """The path of the SPIR-V for a file in shaders/."""
    return bed.spirv(bed.HERE / "shaders" / name, *flags)


def run(mesa, *steps, **settings):
    return bed.run(mesa, program(), *steps, **settings)


def record(mesa, *steps, **settings):
    return bed.record(mesa, program(), *steps, **settings)


def scene(*stages):
    """The files of a graphics pipeline that has these stages before its fragment shader."""
    return ",".join(str(shader(f"scene.{suffix}")) for suffix in (*(stages or ["vert"]), "frag"))


def dispatch_each(*ids):
    return [step for name in ids for step in (f"bind:{name}", "push:64", "dispatch:4")]


def draw_each(*ids):
    return [step for name in ids for step in (f"bind:{name}", "push:64", "draw")]
