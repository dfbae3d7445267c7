"""Each cure is given for a shader with its flaw, and no longer once that is changed as it says."""

import hashlib
import re
import sqlite3
from collections import Counter
from contextlib import closing

import bed
import scripted
from harness import report
from modelled import KERNEL_SAMPLES, modelled, replace_samples

FOLDER = bed.HERE / "cures"
STATES = "flawed", "cured"
SIDE = 4096
ALL, FEW = SIDE * SIDE, SIDE * SIDE // 64
OF_KERNELS = re.compile(
    r"work-(item|group)|sub-group|local (memory|array|access)|\bkernel|argument|launch|image read"
    r"|prefetch|block load|build option|__attribute__|sycl|GRF|-cl-|-ze-"
)
OF_COMPUTE = re.compile(r"workgroup|shared memory|dispatch|local_size")


def steps(groups, *constants, width=None):
    """The options of the pipeline, and what uses it. Without groups, that is a draw."""
    use = [f"push:{','.join(map(str, constants))}"] if constants else []
    use.append(f"dispatch:{groups}" if groups else "draw")
    return [f"width={width}"] if width else [], use


def both(*words, **more):
    return steps(*words, **more), steps(*words, **more)


# A file has the name of its cure. test_cure_words.c checks that no cure lacks one.
PAIRS = {
    "wider_access.comp": (steps(ALL // 512), steps(ALL // 2048)),
    "join_pieces.comp": both(ALL // 1024, ALL),
    "split_records.comp": both(SIDE, SIDE // 32),
    "structure_of_arrays.comp": both(ALL // 512),
    "swap_indices.comp": both(f"{SIDE // 32},{SIDE // 8}", SIDE),
    "transpose_in_local_memory.comp": both(f"{SIDE // 16},{SIDE // 16}", SIDE),
    "sub_group_per_row.comp": (steps(512, 128), steps(512 * 32, 128)),
    "hoist_load.comp": both(FEW // 256, 64),
    "sum_in_variable.comp": both(FEW // 256, 64),
    "tile_in_local_memory.comp": both(f"{SIDE // 16},{SIDE // 16}", SIDE),
    "move_fewer_bytes.comp": both(FEW // 256, ALL // 4),
    "pad_local_array.comp": both(ALL // 2048, 64),
    "combine_atomics.comp": both(ALL // 512),
    "reduce_in_sub_group.comp": both(ALL // 512),
    "share_the_loop.comp": both(SIDE, 16384),
    "avoid_division.comp": both(ALL // 512, 49, 96),
    "avoid_division.frag": both(None, 49, 7),
    "independent_sums.comp": both(32, 1024),
    "narrower_simd.comp": (steps(1024, 256, width=32), steps(1024, 256, width=16)),
    "smaller_tile.comp": both(1024, 256),
    "smaller_tile.frag": both(None, 16),
    "constant_indices.comp": both(1024, 256),
    "whole_threads.comp": both(32768, ALL, width=32),
    "more_work_items.comp": (steps(4, ALL), steps(4096, ALL)),
    "less_local_memory.comp": both(32768),
    "more_work_per_item.comp": tuple(steps(n, *[0.5] * 8, ALL // 2) for n in (32768, 1024)),
    "larger_tile.comp": (
        steps(f"{SIDE // 16},{SIDE // 8}", SIDE, width=16),
        steps(f"{SIDE // 32},{SIDE // 16}", SIDE, width=16),
    ),
}


def script():
    # The cache of SPIR-V does not see what a file includes.
    included = hashlib.sha256(b"".join(path.read_bytes() for path in sorted(FOLDER.glob("*.glsl"))))
    vertices = scripted.shader("scene.vert")
    for file, pair in PAIRS.items():
        for is_cured, (options, use) in enumerate(pair):
            flags = f"-DCURED={is_cured}", f"-DINCLUDED={included.hexdigest()}"
            files = [vertices] * file.endswith(".frag") + [bed.spirv(FOLDER / file, *flags)]
            name = name_of(file, STATES[is_cured])
            yield ",".join(map(str, [f"pipeline:{name}", *files, "named", *options]))
            yield from (f"bind:{name}", *use)
    yield f"pipeline:scene,{vertices},{scripted.shader('scene.frag')},named"
    yield from ("bind:scene", "draw", "transfer:clear", "submit")


def name_of(file, state):
    return f"{file.replace('.', '_')}_{state}"


def at_start(_):
    return {0: {"active": 1}}


def given(profile):
    return [finding["cure_id"] for finding in profile["findings"] if finding["cure_id"]]


def words_of(finding):
    """Without the shader's name, which here has that of a cure."""
    fields = "statement", "explanation", "evidence", "summary", "cure"
    return re.sub(r"\w*_(flawed|cured)", "", " ".join(finding[key] or "" for key in fields))


def faults_of(file, database):
    cure, stage = file.split(".")
    flawed, cured = (report(database, "--kernel", f"{name_of(file, s)}*") for s in STATES)
    if cure not in given(flawed):
        yield f"the flawed shader gets only {given(flawed)}"
    if cure in given(cured):
        yield "the cured shader still gets it"
    before, after = (max(k["spill_bytes"] for k in p["kernels"]) for p in (flawed, cured))
    if after > before:
        yield f"the cured shader spills {after} bytes"
    for words in map(words_of, flawed["findings"] + cured["findings"]):
        if OF_KERNELS.search(words) or (stage == "frag" and OF_COMPUTE.search(words)):
            yield f"foreign words: {words}"


def test_every_pair_is_run():
    assert set(PAIRS) == {path.name for path in FOLDER.iterdir() if path.suffix != ".glsl"}


# One test for each Mesa, since all of its shaders come from one recording.
def test_a_cure_removes_its_finding_and_speaks_of_glsl(mesa):
    run = scripted.record(mesa, *script(), samples=at_start)
    database = modelled(run.trace, "all.db")
    faults = [f"{file}: {fault}" for file in PAIRS for fault in faults_of(file, database)]
    assert not faults, "\n".join(faults)
    check_graphics(database)


def findings_with_all_samples_on(database, shader, kind, reason):
    """They go to the last instruction of that class, in each program whose name is like this."""
    with closing(sqlite3.connect(database)) as db, db:
        query = """SELECT kernel, max(offset), (SELECT min(stream) FROM samples)
            FROM operations JOIN kernels ON id = kernel WHERE name GLOB ? AND class = ?
            GROUP BY kernel"""
        for kernel, offset, stream in db.execute(query, (shader, kind)).fetchall():
            replace_samples(db, kernel, stream, {offset: Counter({reason: KERNEL_SAMPLES})})
    return report(database, "--kernel", shader)["findings"]


def check_graphics(database):
    """What the pipeline's state decides is explained, and has no cure."""
    scene, busy = "scene*fragment*", "smaller_tile_frag_cured*fragment*"
    for findings, words in (
        (report(database, "--kernel", scene)["findings"], "texture's format"),
        (findings_with_all_samples_on(database, scene, "output", "send"), "blending"),
        (findings_with_all_samples_on(database, scene, "output", "ps_dep"), "earlier primitives"),
        (report(database, "--kernel", busy)["findings"], "floating-point arithmetic is"),
        (report(database, "--kernel", "driver_*")["findings"], "in the driver's own code"),
    ):
        first = findings[0]
        assert words in words_of(first) and not first["cure"] and first["kind"] != "tuned", first
        assert not OF_KERNELS.search(words_of(first)) and not OF_COMPUTE.search(words_of(first))
