"""Every program that the GPU is told to run is captured, with its address, name and resources."""

import json
import re

import pytest

import captured
import scripted
from captured import checked, is_drivers
from scripted import dispatch_each, draw_each, scene, shader

COMPUTE = "saxpy strided matmul transpose gather pointer spill".split()
# By Vulkan's bit for each.
STAGE_WORDS = {
    0x01: "vertex",
    0x02: "tessellation control",
    0x04: "tessellation evaluation",
    0x08: "geometry",
    0x40: "task",
    0x80: "mesh",
}
FRAGMENT = 0x10
XE2_REGISTERS, XE3_REGISTER_BLOCK = 128, 32
HEAP_BUFFER_BYTES = 2 << 20
# Until then, a sample could still be one of the code that was unloaded.
AWAIT_LATE_SAMPLES = "rest:250"


def titles(capture):
    """Those of the program's own launches, with each stage of a draw once."""
    names = [re.sub(r" SIMD\d+", "", symbol) for symbol in capture.launched]
    return [b for a, b in zip([None, *names], names) if a != b or "(fragment)" not in b]


def stages(vertex, fragment=None):
    return [f"{vertex} (vertex)", f"{fragment or vertex} (fragment)"]


def saxpy(name, *options):
    return ",".join([f"pipeline:{name}", str(shader("saxpy.comp")), *options])


def symbol_of(statistics):
    if statistics["stages"] == FRAGMENT:
        return f"{statistics['id']} (fragment SIMD{statistics['width']})"
    word = STAGE_WORDS.get(statistics["stages"])
    return f"{statistics['id']} ({word})" if word else statistics["id"]


@pytest.mark.parametrize(
    "mesa, gpu", [("trixie", "b580"), ("sid", "b580"), ("trixie", "ptl"), ("sid", "ptl")]
)
def test_all_stages_have_the_resources_that_the_driver_reports(mesa, gpu):
    files = {name: shader(f"{name}.comp") for name in COMPUTE}
    files["narrow"] = f"{files['saxpy']},width=16"
    dispatches = dispatch_each(*files)
    files |= {"patches": scene("vert", "tesc", "tese", "geom"), "meshes": scene("task", "mesh")}
    making = [f"pipeline:{name},{file},named" for name, file in files.items()]
    asking = [f"{step},statistics" for step in making] + [f"statistics:{name}" for name in files]
    answer = scripted.run(mesa, "device:statistics", *asking, gpus=gpu, truth=False).stdout
    reported = {symbol_of(row): row for row in map(json.loads, answer.splitlines())}

    draws = *draw_each("patches"), "bind:meshes", "draw:mesh"
    capture = checked(mesa, *making, *dispatches, *draws, "submit", gpus=gpu)
    assert sorted(capture.launched) == sorted(reported)
    for symbol, row in reported.items():
        kernel = capture.kernel(symbol)
        spills = row.get("Spill Count", row.get("Spills"))
        assert kernel["spill_bytes"] == (row["Scratch Memory Size"] if spills else 0), symbol
        assert kernel["local_memory_bytes"] == row.get("Workgroup Memory Size", 0), symbol
        if gpu == "b580":
            assert kernel["registers"] == XE2_REGISTERS
        elif "GRF registers" in row:
            assert 0 <= kernel["registers"] - row["GRF registers"] < XE3_REGISTER_BLOCK, symbol
    assert capture.kernel("spill")["spill_bytes"] > 0
    assert capture.kernel("transpose")["local_memory_bytes"] == 32 * 32 * 4
    for launch in capture.run.launches:
        if not launch.is_draw:
            kernel = capture.kernel(*capture.symbols_of(launch))
            assert tuple(kernel[f"group_{axis}"] for axis in "xyz") == launch.group_size
            if gpu == "ptl":
                blocks = launch.fields["Registers Per Thread"] + 1
                assert kernel["registers"] == blocks * XE3_REGISTER_BLOCK


def test_pipelines_of_one_call_keep_their_own_names(mesa):
    strided = shader("strided.comp")
    capture = checked(
        mesa,
        "cache",
        saxpy("base", "0=3,named,base,with-next"),
        f"pipeline:other,{strided},named,inline,with-next",
        saxpy("derived", "0=5,named,derived,flags2"),
        saxpy("missing", "0=7,named,cached-only,with-next"),
        saxpy("after", "0=9,named"),
        saxpy("before", "0=11,named,with-next"),
        saxpy("failing", "0=13,named,cached-only,early-return,with-next"),
        saxpy("skipped", "0=15,named"),
        saxpy("unused", "0=17,named"),
        saxpy("known", "0=19"),
        saxpy("identified", "0=19,named,identifier"),
        f"pipeline:first,{scene()},named,with-next",
        f"pipeline:second,{scene('vert', 'geom')},named,inline",
        *dispatch_each("derived", "other", "base", "after", "before", "identified"),
        *draw_each("second", "first"),
        "submit",
    )
    assert capture.run.stdout == "missing not made\nfailing not made\nskipped not made\n"
    assert titles(capture) == [
        *["derived", "other", "base", "after", "before", "identified"],
        *["second (vertex)", "second (geometry)", "second (fragment)", *stages("first")],
    ]
    assert "unused" not in [load["symbol"] for load in capture.loads]


def test_a_shader_that_pipelines_share_lives_as_long_as_any(mesa):
    capture = checked(
        mesa,
        *[saxpy("first", "named"), saxpy("second", "named"), *dispatch_each("first"), "submit"],
        *[
            "destroy:first",
            saxpy("other", "0=3,named"),
            *dispatch_each("second", "other"),
            "submit",
        ],
    )
    # One address can have only one name.
    assert capture.launched == ["first", "first", "other"]


def test_linked_libraries(mesa):
    capture = checked(
        mesa,
        f"pipeline:input,{scene()},input-part",
        f"pipeline:front,{scene()},vertex-part,named",
        f"pipeline:back,{scene()},fragment-part,named",
        f"pipeline:output,{scene()},output-part",
        "pipeline:fast,link=input,link=front,link=back,link=output",
        "pipeline:optimized,link=input,link=front,link=back,link=output,optimize",
        f"pipeline:partly,{scene('vert', 'geom')},input-part,vertex-part,complete,named,"
        "link=back,link=output",
        *draw_each("fast", "optimized", "partly"),
        "submit",
    )
    assert titles(capture) == [
        *stages("front", "back") * 2,
        *["partly (vertex)", "partly (geometry)", "back (fragment)"],
    ]


def test_shader_objects():
    capture = checked(
        "sid",
        f"shaders:single,{shader('transpose.comp')},named",
        f"shaders:saved,{shader('saxpy.comp')},named,binary",
        f"shaders:saxpy,{shader('saxpy.comp', '-g')},0=3",
        f"shaders:apart,{scene()},named",
        f"shaders:linked,{scene('vert', 'geom')},named,linked",
        f"shaders:loaded,{scene('task', 'mesh')},named,linked,binary",
        f"pipeline:pipeline,{shader('strided.comp')},named",
        *dispatch_each("single", "pipeline", "saved", "saxpy"),
        *draw_each("linked", "apart"),
        *["bind:loaded", "draw:mesh", "submit", "destroy:single"],
    )
    assert titles(capture) == [
        *["single", "pipeline", "saved", "saxpy.comp"],
        *["linked (vertex)", "linked (geometry)", "linked (fragment)", *stages("apart")],
        *["loaded (task)", "loaded (mesh)", "loaded (fragment)"],
    ]
    assert capture.kernel("single")["local_memory_bytes"] == 32 * 32 * 4


def test_shaders_from_warm_caches(mesa):
    def steps(name):
        return [saxpy(name, "named,feedback"), f"pipeline:{name}s,{scene()},named,feedback"]

    def use(name):
        return [*steps(name), *dispatch_each(name), *draw_each(f"{name}s"), "submit"]

    scripted.run(mesa, "cache", *steps("a"), "save-cache:saved", "destroy-instance", truth=False)
    from_disk = checked(mesa, *use("a"), trace="disk.eustall")
    env = {"MESA_SHADER_CACHE_DISABLE": "true"}
    from_file = checked(mesa, "cache:saved", *use("a"), env=env)
    assert from_file.run.stdout == "a hit\nas hit\n"
    assert titles(from_disk) == titles(from_file) == ["a", *stages("as")]


def test_an_address_that_is_used_again_goes_to_each_shader_in_its_time(mesa):
    # A cache keeps its shaders, so each turn begins with a new one.
    turn = ["cache", saxpy("p#", "0=1#,named"), *dispatch_each("p#"), "submit", "destroy:p#"]
    capture = checked(mesa, "repeat:3," + ";".join([*turn, "cache", AWAIT_LATE_SAMPLES]))
    assert capture.launched == ["p0", "p1", "p2"]
    loads = [load for load in capture.loads if not is_drivers(load["symbol"])]
    assert len({load["start"] for load in loads}) == 1
    assert all(a["unloaded_ns"] <= b["time_ns"] for a, b in zip(loads, loads[1:]))


def copies(name, count):
    """Of a pipeline with the id NAME. Each new cache has its own copy of the shader."""
    file = shader(f"{name}.comp")
    again = f"repeat:{count},cache:{name};pipeline:{name}#,{file},named"
    return "cache", f"pipeline:{name},{file},named", f"save-cache:{name}", again


def test_shaders_with_constants_and_beyond_the_first_buffer_of_the_heap(mesa):
    # The second has an offset that equals its size, and that the driver patches into its code.
    used = ["spill", "spill0", "table29", "table30", "table31", "saxpy"]
    making = *copies("spill", 1), *copies("table", 32), saxpy("saxpy", "named")
    capture = checked(mesa, *making, *dispatch_each(*used), "submit")
    assert capture.launched == used
    assert capture.run.programs[-2].address >= HEAP_BUFFER_BYTES


def test_many_threads(mesa):
    turn = ";".join([saxpy("t%_#", "0=1%#,named"), "bind:t%_#", "dispatch:1%#", "submit"])
    capture = checked(mesa, "cache", f"threads:6,repeat:4,{turn}")
    launches = [launch for launch in capture.run.launches if not launch.is_draw]
    assert {launch.group_counts[0]: capture.symbols_of(launch) for launch in launches} == {
        int(f"1{thread}{turn}"): [f"t{thread}_{turn}"] for thread in range(6) for turn in range(4)
    }


def test_threads_that_make_the_same_shaders_at_once(mesa):
    turn = ";".join([saxpy("t%_#", "0=1#"), "bind:t%_#", "dispatch:1"])
    run = scripted.record(mesa, "cache", f"threads:4,repeat:60,{turn}|submit", truth=False)
    capture = captured.Capture(run)
    assert (capture.notices, sum(capture.launch_counts.values())) == ([], 240)


def test_a_shared_shader_has_the_name_under_which_it_first_ran(mesa):
    making = [saxpy(name, "named") for name in ("second", "first", "unused")]
    launching = ["bind:first", "dispatch:1", "bind:second", "dispatch:1", "submit"]
    assert checked(mesa, "cache", *making, *launching).launch_counts == {"first": 2}


def test_linked_binaries_in_any_order_keep_their_stages():
    making = f"shaders:x,{scene('vert', 'geom')},named,linked,binary,backwards"
    assert titles(checked("sid", making, *draw_each("x"), "submit")) == [
        f"x ({stage})" for stage in ("vertex", "geometry", "fragment")
    ]


def test_without_the_layer_no_shader_passes_for_the_drivers(mesa):
    steps = saxpy("p", "named"), *dispatch_each("p")
    run = scripted.record(mesa, *steps, truth=False, env={"EUSTALL_NO_VULKAN_LAYER": "1"})
    assert captured.Capture(run).loads == []


def on_a_new_device(name, gpu=0):
    device = f"device:gpu={gpu}"
    return [device, f"pipeline:{name},{shader(f'{name}.comp')},named", *dispatch_each(name)]


def test_two_gpus(mesa):
    steps = *on_a_new_device("saxpy", gpu=0), *on_a_new_device("matmul", gpu=1)
    capture = checked(mesa, *steps, "submit", "use-device:0", "submit", gpus=["b580", "lnl"])
    assert capture.launched == ["matmul", "saxpy"]
    assert {program.gpu for program in capture.run.programs} == {0, 1}


def test_two_devices_on_one_gpu_have_the_same_addresses_so_samples_are_ambiguous(mesa):
    first, second = on_a_new_device("saxpy"), on_a_new_device("matmul")
    capture = captured.record(mesa, *first, "submit", *second, "submit")
    assert capture.launched == ["saxpy", "matmul"]
    assert capture.launch_counts == {"saxpy": 1, "matmul": 1}
    query = """SELECT symbol, offset, sum(samples) FROM samples JOIN locations AS l
        ON l.id = location LEFT JOIN kernels AS k ON k.id = kernel GROUP BY 1, 2"""
    truth = {
        (capture.load_of(program)["symbol"], offset, count)
        for program, samples in capture.run.samples.items()
        for offset, count in samples.items()
    }
    assert {row for row in capture.rows(query) if row[0]} < truth
    assert capture.rows("SELECT short_name FROM candidates ORDER BY 1") == [("matmul",), ("saxpy",)]


def test_a_second_device_and_instance_after_the_first(mesa):
    capture = checked(
        mesa,
        *[*on_a_new_device("saxpy"), "submit", "destroy-device", AWAIT_LATE_SAMPLES],
        *[*on_a_new_device("matmul"), "submit", "destroy-instance", AWAIT_LATE_SAMPLES],
        *[*on_a_new_device("gather"), "submit", "destroy-instance"],
        gpus="lnl",
    )
    assert capture.launched == ["saxpy", "matmul", "gather"]
    assert all(load["unloaded_ns"] for load in capture.loads)


def test_the_drivers_own_shaders(mesa):
    transfers = [f"transfer:{kind}" for kind in ("fill", "copy", "clear")]
    capture = checked(mesa, *transfers, "submit")
    assert len(capture.run.programs) >= 2 and capture.launched == []
    assert capture.rows("SELECT DISTINCT shader_source FROM kernels") == [(2,)]


def test_names(mesa):
    odd = ["a b/c.d", "_Z3foov", 'é "→" <b>%s%n', "x" * 256]
    capture = checked(
        mesa,
        f"pipeline:0,{shader('saxpy.comp', '-g')},0=10,module-name=module",
        "name:0,replaced",
        "name:0,pipeline",
        f"pipeline:1,{shader('saxpy.comp', '-g')},0=11,module-name=module",
        f"pipeline:2,{shader('saxpy.comp', '-g')},0=12",
        f"pipeline:3,{shader('matmul.comp', '-gVS')},inline",
        f"pipeline:4,{shader('gather.comp', '-g')},named",
        "name:4,",
        f"pipeline:5,{shader('transpose.comp', '-g')},named",
        "name:5",
        saxpy("6", "0=16"),
        f"pipeline:7,{shader('strided.comp', '-e', 'other', '--source-entrypoint', 'main')}",
        saxpy("8", "0=18"),
        f"name:8,{'y' * 3000}",
        *[
            step
            for i, name in enumerate(odd)
            for step in (saxpy(f"o{i}", f"0=2{i}"), f"name:o{i},{name}")
        ],
        *dispatch_each(*range(9), *(f"o{i}" for i in range(len(odd)))),
        "submit",
    )
    names = capture.launched
    assert names[:6] == "pipeline module saxpy.comp matmul.comp gather.comp transpose.comp".split()
    assert re.fullmatch(r"main_[0-9a-f]{8} other_[0-9a-f]{8} y{256}", " ".join(names[6:9]))
    assert names[9:] == odd
    assert [capture.kernel(name)["name"] for name in odd] == odd


def test_a_program_of_vulkan_1_0(mesa):
    old = shader("saxpy.comp", "--target-env", "vulkan1.0", "-g")
    capture = checked(mesa, "instance:1.0", f"pipeline:p,{old}", *dispatch_each("p"), "submit")
    assert capture.launched == ["saxpy.comp"]


def test_a_child_process_makes_a_device_of_its_own(mesa):
    child = "fork", *on_a_new_device("matmul"), "submit", "destroy-device", "join"
    parent = *on_a_new_device("saxpy"), "submit"
    capture = checked(
        mesa, "instance", *child, AWAIT_LATE_SAMPLES, *parent, "forks:2,rest:0", "submit"
    )
    assert capture.launched == ["matmul", "saxpy", "saxpy"]
    assert len({load["pid"] for load in capture.loads}) == 2
