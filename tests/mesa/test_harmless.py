"""A program that is recorded does what it does otherwise."""

from pathlib import Path

import bed
import scripted
from captured import Capture
from scripted import VALIDATION, dispatch_each, draw_each, scene, shader

NO_DISK_CACHE = {"MESA_SHADER_CACHE_DISABLE": "true"}


def making(options="named"):
    return [
        f"pipeline:a,{shader('saxpy.comp')},{options},with-next",
        f"pipeline:b,{shader('transpose.comp')},inline,{options}",
        f"pipeline:c,{scene('vert', 'geom')},{options}",
        f"pipeline:front,{scene()},input-part,vertex-part,{options}",
        f"pipeline:back,{scene()},fragment-part,output-part,{options}",
        f"pipeline:d,link=front,link=back,optimize,{options}",
    ]


def using(mesa, options="named"):
    steps = ["label:all", *dispatch_each("a", "b"), *draw_each("c", "d"), "transfer:copy"]
    if mesa != "trixie":
        steps += [f"shaders:e,{scene()},linked,binary,{options}", *draw_each("e")]
    return [*steps, "end-label", "submit"]


def both_ways(mesa, *steps, **settings):
    """The program's standard error goes to a file, to keep the recorder's own words apart."""
    command = bed.WITH_MESA, mesa, scripted.program(), *steps
    runs = []
    for start in bed.run, bed.record:
        runs.append(start(mesa, "/bin/sh", "-c", '"$@" 2>errors', "sh", *command, **settings))
        runs[-1].stderr = Path("errors").read_text()
    assert "a" in Capture(runs[1]).launch_counts
    return runs


def test_the_gpu_gets_the_same_code_and_launches(mesa):
    steps = *making(), *using(mesa)
    plain = scripted.run(mesa, *steps, env=NO_DISK_CACHE)
    recorded = scripted.record(mesa, *steps, env=NO_DISK_CACHE, samples=None)
    assert "a" in Capture(recorded).launch_counts
    assert len(plain.programs) > 6 and recorded.launches == plain.launches


def disk_cache():
    return {path: path.stat().st_size for path in Path().glob("mesa_shader_cache*/*/*")}


def test_caches_are_hit_as_often(mesa):
    scripted.run(mesa, "cache", *making(), "save-cache:saved", "destroy-instance", truth=False)
    files = disk_cache()
    env = {"MESA_SHADER_CACHE_SHOW_STATS": "true"}
    from_disk = "cache", *making("named,feedback"), *dispatch_each("a"), "submit", "destroy-device"
    from_file = "cache:saved", *making("named,feedback"), "destroy-instance"
    plain, recorded = both_ways(mesa, *from_disk, *from_file, env=env, truth=False)
    assert (recorded.stdout, recorded.stderr) == (plain.stdout, plain.stderr)
    assert "a hit\nb hit\nc hit\n" in plain.stdout
    assert "misses = 0" in plain.stdout + plain.stderr
    assert files and disk_cache() == files


def test_the_validation_layer_has_nothing_to_say_and_the_output_is_the_same(mesa):
    old = f"pipeline:p,{shader('saxpy.comp', '--target-env', 'vulkan1.0')}", *dispatch_each("p")
    steps = [*making(), *using(mesa), "destroy-instance"]
    steps += ["instance:1.0", *old, "submit", "destroy-instance"]
    # One mistake of the program's shows that the validation layer is at work.
    steps += [*old, "dispatch:1,base=1"]
    plain, recorded = both_ways(mesa, *steps, env=VALIDATION, truth=False)
    for run in plain, recorded:
        [message] = [line for line in run.stdout.splitlines() if line.startswith("Validation")]
        assert "VUID-vkCmdDispatchBase-baseGroupX" in message
    assert recorded.stderr == plain.stderr == ""


def test_the_programs_allocation_callbacks_get_every_allocation(mesa):
    options = "named,allocator"
    steps = "instance:allocator", "device:allocator", *making(options), *using(mesa, options)
    runs = both_ways(
        mesa, *steps, "destroy-instance", "allocations", env=NO_DISK_CACHE, truth=False
    )
    plain, recorded = (
        {name: (int(made), int(freed)) for name, made, freed in map(str.split, lines)}
        for lines in (run.stdout.splitlines() for run in runs)
    )
    assert all(made == freed > 0 for made, freed in recorded.values())
    assert recorded["object"] == plain["object"]
    # The loader has one more layer to keep.
    assert recorded["device"] >= plain["device"] and recorded["instance"] >= plain["instance"]
    assert [run.stderr for run in runs] == ["", ""]
