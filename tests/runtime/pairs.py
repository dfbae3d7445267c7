"""For each cure, the launches of its flawed and its cured kernel in ../data/gpu-code/cures."""

import hashlib
import struct
from collections import namedtuple
from dataclasses import dataclass, replace

from harness import DATA
from stack import STACK, record_launches

FOLDER = DATA / "gpu-code/cures"

# `type` is that of OpenCL C.
Buffer = namedtuple("Buffer", "type count")
Local = namedtuple("Local", "size_bytes")
Long = namedtuple("Long", "value")


@dataclass(frozen=True)
class Launch:
    # The fastest dimension first. Without a group size, the runtime chooses.
    items: tuple
    group: tuple
    arguments: tuple
    # The name of the pair and _flawed or _cured, unless another is given.
    kernel: str = None
    times: int = 1


def launch(items, group, *arguments, **more):
    sizes = [(size,) if isinstance(size, int) else size for size in (items, group)]
    return Launch(*sizes, arguments, **more)


def both(*words):
    return launch(*words), launch(*words)


def reciprocal(divisor):
    """The factor and the shift that stand for a division, of numbers below 2**31."""
    shift = (divisor - 1).bit_length()
    return 2**32 * (2**shift - divisor) // divisor + 1, shift


def pairs(side=4096):
    """By the id of the cure. A second pair for one cure has a slash and a word after that.

    Most kernels work on `side` squared elements. It is a power of two, of at least 256.
    """
    n, few = side * side, side * side // 64
    floats, halves, ints = Buffer("float", n), Buffer("half", n), Buffer("int", n)
    padded, square, tile = Buffer("float", 2 * n), (side, side), (16, 16)
    # One weight of 4 bits for each element, and a scale for every 32.
    rows, vector, records = Buffer("float", side), Buffer("half", side), side // 32
    planes = Buffer("half", n // 32), Buffer("uint", n // 8)
    # For a side of 4096 this is 8 times a prime, so the runtime has no good group size for it.
    awkward = n // 2 - 24

    def product(height, width, kernel=None):
        items = 16 * side // width, side // height
        return launch(items, (32, 1), floats, halves, halves, side, kernel=kernel)

    def neighbours(group, local_bytes):
        return launch(n, group, floats, padded, Local(local_bytes))

    large = product(32, 64)
    tuned, unprefetched = product(32, 64, "tuned"), product(32, 64, "prefetch_flawed")
    table = {
        "wider_access": (launch(n, 256, halves, halves), launch(n // 8, 256, halves, halves)),
        "join_pieces": both(n // 4, 256, floats, floats, n),
        "split_records": (
            launch(16 * side, 16, rows, Buffer("half", 9 * n // 32), vector, records),
            launch(16 * side, 16, rows, *planes, vector, records),
        ),
        "structure_of_arrays": (
            launch(n, 256, floats, Buffer("float", 8 * n)),
            launch(n, 256, floats, floats),
        ),
        "swap_indices": both(square, (32, 8), floats, floats, side),
        "transpose_in_local_memory": both(square, tile, floats, floats, side),
        "sub_group_per_row": (
            launch(n // 128, 256, floats, floats, 128),
            launch(n // 8, 256, floats, floats, 128),
        ),
        "hoist_load": both(few, 256, floats, floats, 64),
        "sum_in_variable": both(few, 256, floats, floats, floats, 64),
        "tile_in_local_memory": both(square, tile, floats, floats, floats, side),
        "move_fewer_bytes": (
            launch(few, 256, floats, 0.5, n // 4, times=64),
            launch(few, 256, floats, 0.5, n // 4),
        ),
        "pad_local_array": both(3 * few, 192, floats, floats),
        "pad_local_array/flat": both(n // 8, 256, floats, floats, 64),
        "reduce_in_sub_group": both(n, 1024, floats, floats),
        "combine_atomics": both(n, 256, ints, ints),
        "relaxed_order": both(n, 256, ints, Buffer("uchar", n)),
        "share_the_loop": both(few, 64, floats, floats, 16384),
        "avoid_division": (
            launch(n, 256, floats, floats, 49, 96),
            launch(n, 256, floats, floats, *reciprocal(49), *reciprocal(96), 96),
        ),
        "single_precision": both(few, 256, floats, 200),
        "simpler_addresses": (
            launch(square, (32, 8), floats, padded, Long(side + 8), Long(1), 32),
            launch(square, (32, 8), floats, padded, Long(side + 8), 32),
        ),
        "independent_sums": both(few, 256, floats, floats, floats, 1024),
        "narrower_simd": both(few // 4, 64, floats, floats, 256),
        "constant_indices": both(few // 4, 64, floats, floats, 256),
        "fewer_registers": both(few, 256, ints, ints, 64),
        "whole_threads": (launch(20 * few, 20, floats, n), launch(20 * few, 32, floats, n)),
        "choose_group_size": (
            launch(awkward, None, floats, awkward),
            launch(n // 2, 256, floats, awkward),
        ),
        "more_work_items": (launch(1024, 256, floats, n), launch(n // 16, 256, floats, n)),
        "less_local_memory": (neighbours(128, 32768), neighbours(128, 4 * 129)),
        "larger_groups": (neighbours(16, 4 * 17), neighbours(256, 4 * 257)),
        "more_work_per_item": (
            launch(n, 256, floats, 1.0, 0.5),
            launch(n // 32, 256, floats, 1.0, 0.5, n),
        ),
        "larger_tile": (product(8, 16), product(16, 32)),
        "use_block_loads": (product(16, 32), product(16, 32)),
        "prefetch": (large, tuned),
        "more_registers": (large, tuned),
        "smaller_tile": (product(32, 128), tuned),
        "larger_blocks": (large, unprefetched),
        "load_interleaved": (large, unprefetched),
        "more_rows": (product(8, 16), product(32, 16)),
    }
    return {
        name: [
            replace(one, kernel=one.kernel or f"{name.replace('/', '_')}_{state}")
            for one, state in zip(pair, ("flawed", "cured"))
        ]
        for name, pair in table.items()
    }


def misleading(n=1 << 24):
    """For each cure that a kernel of misleading.cl must not get, that kernel's launch."""
    floats, chars = Buffer("float", n), Buffer("uchar", n)
    return {
        "more_work_items": launch(4096, 256, floats, floats, n // 16, kernel="adds_carries"),
        "wider_access": launch(n, 256, chars, chars, chars, kernel="copies_some"),
        "share_the_loop": launch(n, 1024, floats, floats, 1024, kernel="substitutes"),
        "structure_of_arrays": launch(n // 4, 256, floats, 3, kernel="scales_by_steps"),
        "reduce_in_sub_group": launch(1024, 1024, floats, floats, kernel="last_stage"),
    }


def all_launches():
    launches = {one.kernel: one for pair in pairs().values() for one in pair}
    return [*launches.values(), replace(launches["tuned"], kernel="paced"), *misleading().values()]


def argument_word(argument):
    """As cl_launch.c reads it."""
    match argument:
        case Buffer():
            return "buffer:"
        case Local(size_bytes):
            return f"local:{size_bytes}"
        case Long(value):
            return f"value:{struct.pack('<q', value).hex()}"
    return f"value:{struct.pack('<f' if isinstance(argument, float) else '<I', argument).hex()}"


def record_all(gpu):
    """Records all the kernels into t.eustall, as one program. Its build is kept."""
    options = f"-cl-std=CL2.0 -gline-tables-only -I {FOLDER}"
    files = sorted(FOLDER.iterdir())
    with open("all.cl", "w") as source:
        source.writelines(f'#include "{file.name}"\n' for file in files if file.suffix == ".cl")
    digest = hashlib.sha256(options.encode() + b"".join(file.read_bytes() for file in files))
    launches = [
        {
            "kernel": one.kernel,
            "dimensions": len(one.items),
            "global_offset": (0, 0, 0),
            "global_size": (*one.items, 1, 1)[:3],
            "group_size": (*(one.group or [0]), 1, 1)[:3],
            "arguments": map(argument_word, one.arguments),
        }
        for one in all_launches()
        for _ in range(one.times)
    ]
    binary = STACK / "built" / f"cures-{gpu}-{digest.hexdigest()[:16]}"
    record_launches(gpu, "all.cl", options, binary, launches)
