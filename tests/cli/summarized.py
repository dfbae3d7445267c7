"""What the summaries of the compiled matrix and vector kernels must say, on any GPU."""

import functools

from harness import report, shared_data
from sampled import places, trace_of

HALF = 2
# From matrix.cl: a sub-group's rows and columns, the depth of a turn, the bytes of an element of
# B, and the loads.
TILES = {
    "tile_tiny": (8, 16, 32, HALF, 2),
    "no_prefetch": (32, 64, 32, HALF, 3),
    "tuned": (32, 64, 32, HALF, 3),
    "paced": (32, 64, 32, HALF, 3),
    "spills": (32, 64, 32, HALF, 3),
    "small_blocks": (32, 64, 32, HALF, 16),
    "packs_by_moves": (32, 64, 32, HALF, 3),
    "no_blocks": (16, 32, 16, HALF, 48),
    "unpack_for_8_rows": (8, 16, 32, 0.5, 2),
    "unpack_for_32_rows": (32, 16, 32, 0.5, 2),
}


def summaries(elf):
    """The loops and the bodies of a module's kernels, by name."""
    result = report(trace_of(elf, {place: dict(sbid=1) for place in places(elf)}))
    loops = {loop["kernel"]: loop for loop in result["loops"]}
    return loops, {kernel["name"]: kernel["body"] for kernel in result["kernels"]}


@functools.cache
def compiled(name):
    return summaries((shared_data("matrix") / f"{name}.zebin").read_bytes())


def a_turn_of_a_matrix_product_follows_from_its_tile(gpu):
    loops, _ = compiled(f"matrix-{gpu}")
    for name, (rows, columns, depth, weight_bytes, loads) in TILES.items():
        accumulators = rows * columns // (8 * 16)
        expected = dict(
            flops=2 * rows * columns * depth,
            loaded_bytes=depth * (rows * HALF + columns * weight_bytes),
            stored_bytes=0,
            multiplies=accumulators * depth // 16,
            multiply_type="f16",
            accumulators=accumulators,
            prefetches=3 if name in ("tuned", "paced", "spills") else 0,
            barriers=int(name == "paced"),
        )
        assert {key: loops[name][key] for key in expected} == expected, name
        assert loops[name]["mix"]["load"] == loads, name
        assert sum(loops[name]["mix"].values()) == loops[name]["instructions"], name
    # The accumulators and both operands, at 64 bytes a register, and a few for addresses.
    assert 0 <= loops["tuned"]["live_registers"] - (32 * 64 * 4 + 6144) / 64 <= 16
    spills = {name: loop["spills"] for name, loop in loops.items() if loop["scratch_accesses"]}
    assert spills == {"bmg": {"spills": 120}, "pvc": {"spills": 112}, "cri": {}}[gpu]


def shapes_and_purposes_are_those_of_the_source(gpu):
    loops, _ = compiled(f"matrix-{gpu}")
    assert loops["tuned"]["block_shapes"] == [
        dict(width=16, rows=32, blocks=2, form=form, element_bytes=HALF, loads=loads)
        for form, loads in (("vnni", 2), ("plain", 1))
    ]
    # One move for each row of 16 columns of B.
    assert loops["packs_by_moves"]["purposes"]["reordering"] == 32 * 64 / 16
    # For each of 32 rows a shift, a mask, an addition and a conversion, of which two in eight
    # lack the shift or the mask. Before Xe3p, a move joins each pair.
    for name in "unpack_for_8_rows", "unpack_for_32_rows":
        assert loops[name]["purposes"]["unpacking"] == 32 * 4 - 8 + 16 * (gpu != "cri")
    assert [loops["tuned"]["purposes"][name] for name in ("reordering", "unpacking")] == [0, 0]


def a_body_is_summarized_with_the_turns_of_its_loops(gpu):
    loops, bodies = compiled(f"vector-{gpu}")
    for name, elements in ("narrow", 32), ("wide", 32 * 8):
        figures = [bodies[name][key] for key in ("flops", "loaded_bytes", "stored_bytes")]
        assert figures == [elements, elements * HALF, elements * HALF]
    assert (loops["tree"]["barriers"], bodies["tree"]["barriers"]) == (1, 10)
    assert bodies["divides"]["purposes"]["division"] > bodies["divides"]["instructions"] / 2
    assert bodies["multiplies"]["purposes"]["division"] == 0


CHECKS = [
    a_turn_of_a_matrix_product_follows_from_its_tile,
    shapes_and_purposes_are_those_of_the_source,
    a_body_is_summarized_with_the_turns_of_its_loops,
]
