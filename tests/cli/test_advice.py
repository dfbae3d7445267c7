"""What is waited for, where in the user's code, and the cure that fits."""

import csv
import re
from pathlib import Path

import pytest

from gpu_code import FIXTURES, UNITRACE_HEADER
from harness import eustall, needs_disassembler, report, shared_data
from programs import kernel_addresses
from reports import flowed, gemm, plain, text_report, valid_report
from tracefile import record

PARTICLES = FIXTURES / "particles"
PVC = FIXTURES / "pvc"
HEADER = "/opt/intel/include/sycl/detail/spirv.hpp"


def unitrace(*rows, name="u.csv"):
    """Each row is a kernel, an offset, and its sbid stalls."""
    lines = [f'"{k}", {offset:x}, 10, 0, 0, 0, 0, {sbid}, 0, 0, 0\n' for k, offset, sbid in rows]
    Path(name).write_text(UNITRACE_HEADER + "".join(lines))
    return name


def particles(function, offset):
    symbol = re.match(r"//.kernel (\S+)", (PARTICLES / f"{function}.asm").read_text())[1]
    code = ["--module", PARTICLES / "loaded.elf", "--asm-dir", PARTICLES]
    return [unitrace((symbol, offset, 9000), name=f"{function}.csv"), *code]


def listing(*rows, **properties):
    """A database of one kernel. A row is a text, a line, and maybe counts."""
    db = plain()
    kernel = db.kernel("k", simd_width=16, **properties)
    for index, (text, line, *rest) in enumerate(rows):
        db.instruction(kernel, 16 * index, text, line and "k.cl", line)
        if rest:
            db.samples(0, kernel, 16 * index, **rest[0])
    return db


@pytest.mark.parametrize(
    "function, offset, access, expression, cure",
    [
        ("drift", 0x228, ("strided", 24), "p[i].vx has a stride of 24", "structure_of_arrays"),
        ("pull", 0x2C0, ("gather", None), "mass[neighbours[k * n + i]] is a gather", None),
        ("pull", 0x280, ("contiguous", 4), "Code: neighbours[k * n + i] is contiguous", None),
    ],
)
def test_the_cure_fits_the_users_expression(function, offset, access, expression, cure):
    profile = valid_report(*particles(function, offset))
    [cause], [finding] = profile["causes"], profile["findings"]
    assert (cause["access"]["pattern"], cause["access"]["stride_bytes"]) == access
    assert cause["site"]["file"] == finding["file"] == "/src/particles.cpp"
    assert cause["class"] == finding["class"] == "global_load" and finding["cure_id"] == cure
    source = ["--source-dir", PARTICLES]
    assert expression in flowed(text_report(*particles(function, offset), *source))
    annotated = flowed(eustall("annotate", *particles(function, offset), *source).stdout)
    assert expression.removeprefix("Code: ") in annotated


def test_a_source_that_is_missing_is_named_and_one_that_was_edited_is_not_quoted():
    Path("edited").mkdir()
    inputs = [*particles("drift", 0x228), "--source-dir", "edited"]
    assert "particles.cpp was not found beneath edited" in flowed(text_report(*inputs))
    Path("edited/particles.cpp").write_text(("x" * 80 + "\n") * 30)
    assert "Code: the load at particles.cpp:14 has a stride" in text_report(*inputs)


def test_a_lambda_is_known_by_its_function_and_line():
    inputs = [particles("drift", 0x228)[0], *particles("pull", 0x2C0)]
    labels = {kernel["label"] for kernel in report(*inputs)["kernels"]}
    assert labels == {"drift@particles.cpp:12", "pull@particles.cpp:20"}
    for pattern in ("drift", "dri*", "drift@particles.cpp:12", "particles.cpp:12"):
        [kernel] = report(*inputs, "--kernel", pattern)["kernels"]
        assert kernel["label"] == "drift@particles.cpp:12"
    [notice] = [n for n in report(*inputs, "--kernel", "Drfit")["notices"] if "matches" in n]
    assert "The nearest: drift@particles.cpp:12, pull" in notice


@pytest.mark.parametrize(
    "text, name",
    [
        ("load.ugm.d32.a64 (32|M0) r9:2 [r4:4]", "global_load"),
        ("load_block2d.ugm.d16.a64 (1|M0) r9:4 [r3:1]", "global_load"),
        (
            "send.ugm (32|M0) null r4 r9:2 0x0 0x8000584 // wr:4+2, rd:0; store.ugm.d32.a64",
            "global_store",
        ),
        ("sendg.slm (32|M0) r9 r4:2 null:0 0x1000", "local_load"),
        ("store.slm.d32.a32 (32|M0) [r4:2] r9:2", "local_store"),
        ("atomic_fadd.ugm.d32.a64 (32|M0) r9:2 [r4:4] r2:2", "atomic"),
        ("(W) load.ugm.d32x16t.a32 (1|M0) r9:1 ss[a0.2][r4:1-0x40]", "scratch"),
        (
            "(W) send.ugm (1|M0) r9 r0 null:0 0x0 0x210071F // wr:1+0, rd:1; fence.ugm.none.gpu",
            "fence",
        ),
        ("(W) send.gtwy (1|M0) null r9 null:0 0x0 0x4 // wr:1+0, rd:0; signal barrier", "barrier"),
        ("dpas.8x8 (16|M0) r4:f r4:f r17:hf r13.0:hf", "matrix"),
        ("math.exp (32|M0) r9.0<1>:f r4.0<1;1,0>:f", "math"),
        ("(W) load.ugm.d32x16t.a32.ca.ca (1|M0) r4:1 bti[255][r127:1]", "arguments"),
        ("send.smpl (16|M0) r9 r4 null:0 0x0 0x1 // wr:2+0, rd:4; simd16 sample_lz", "sampler"),
        ("add (16|M0) r9.0<1>:df r4.0<1;1,0>:df r6.0<1;1,0>:df", "arithmetic"),
        ("send", "other"),
    ],
)
def test_each_cause_has_its_class_and_no_pattern_is_cured_that_is_not_known(text, name):
    cause = re.sub(r"( //.*)?$", r" {$1}\1", text, count=1)
    path = listing((cause, 1), ("sync.nop null {$1.dst}", 2, dict(sbid=5000))).save()
    profile = valid_report(path, "--by", "class")
    assert [row["class"] for key in ("causes", "classes", "findings") for row in profile[key]] == [
        name
    ] * 3
    # The cures for strides and gathers all speak of neighbouring work-items.
    assert "neighbouring" not in text_report(path)
    assert f"100% 5,000 {name} k" in flowed(text_report(path, "--by", "class"))


def test_many_small_waits_add_up_without_lines():
    rows = []
    for _ in range(50):
        rows.append(("load.ugm.d32.a64 (16|M0) r9:1 [r4:2] {$1}", None))
        rows.append(("sync.nop null {$1.dst}", None, dict(sbid=60, active=40)))
    [finding] = report(listing(*rows).save())["findings"]
    assert "60% of its samples wait for 50 loads, such as at" in finding["statement"]
    assert "most" not in finding["statement"] + finding["evidence"]


@pytest.mark.parametrize(
    "count, words", [(2, "the stores at k.cl:1 and k.cl:3"), (5, "5 stores, such as at k.cl:1,")]
)
def test_a_wait_for_the_operands_of_several_stores_is_a_sentence(count, words):
    rows = []
    for i in range(count):
        rows.append((f"store.ugm.d32.a64 (16|M0) [r12:2] r9:1 {{${i}}}", 2 * i + 1))
        rows.append((f"sync.nop null {{${i}.src}}", 2 * i + 2, dict(sbid=1000)))
    statement = valid_report(listing(*rows).save())["findings"][0]["statement"]
    assert f"wait for {words} to read their operands, not for a result" in statement


def test_a_loop_that_loads_one_address_and_waits_for_its_store():
    """The shape of the one profile that was measured on hardware."""
    path = listing(
        ("load.ugm.d32.a64 (16|M0) r9:1 [r4:2] {$1}", 5),
        ("load.ugm.d32.a64 (16|M0) r10:1 [r6:2] {$2}", 5),
        ("sync.nop null {$1.dst}", 5, dict(sbid=5000)),
        ("add (16|M0) r9.0<1>:f r9.0<1;1,0>:f r10.0<1;1,0>:f {$2.dst}", 5, dict(sbid=500)),
        ("store.ugm.d32.a64 (16|M0) [r12:2] r9:1 {$3}", 5),
        ("(W) mov (1|M0) null<1>:ud r9.0<0;1,0>:ud {$3.src}", 5, dict(sbid=3000, active=1500)),
        ("(W) cmp (16|M0) (lt)f0.0 null<1>:d r3.1<0;1,0>:d r3.2<0;1,0>:d", 4),
        ("(W&f0.0) jmpi <+0x0>", 4),
    ).save()
    profile = valid_report(path, "--by", "loop")
    loads, store = profile["findings"]
    assert (loads["samples"], store["samples"]) == (5500, 3000)
    assert "2 loads are in flight together" in loads["evidence"]
    assert (loads["cure_id"], store["cure_id"]) == ("hoist_load", "sum_in_variable")
    assert "for the store at k.cl:5 to read its operands" in store["statement"]
    [loop] = profile["loops"]
    assert (loop["line"], loop["samples"], loop["end_offset"]) == (4, 10000, "0x70")
    assert "Loop at k.cl:4, to +0x70: 10,000 samples" in eustall("annotate", path).stdout
    [row] = csv.DictReader(text_report(path, "--by", "loop", "--format", "csv").splitlines())
    assert (row["line"], row["samples"]) == ("4", "10000")


def test_a_wait_is_shared_by_how_often_each_path_ran():
    load = "load.ugm.d32.a64 (16|M0) r9:1 [r4:2] {$1}"
    db = listing(
        (load, 1, dict(active=10)),
        ("sync.nop null {$1.dst}", 3, dict(sbid=10_001, active=990)),
        (load, 4, dict(active=990)),
        ("(W&f0.0) jmpi <+0x10>", 2, dict(active=990)),
    )
    causes = {c["line"]: (c["stalls"], c["shared_stalls"]) for c in report(db.save())["causes"]}
    assert causes == {1: (101, 101), 4: (9900, 9900)}


def test_a_branch_back_to_a_shared_exit_is_no_loop():
    rows = [("(W&f0.0) jmpi <+0x20>", 1), ("(W) jmpi <+0x30>", 1), ("(W) jmpi <+0x10>", 2)]
    db = listing(*rows, ("nop", 3, dict(active=5)))
    db.samples(0, 0, 0x10, active=5)
    assert report(db.save(), "--by", "loop")["loops"] == []


@pytest.mark.parametrize("stalls, count", [(3000, 1), (100, 0)])
def test_spills_get_their_measured_share(stalls, count):
    fill = "(W) load.ugm.d32x16t.a32 (1|M0) r9:1 ss[a0.2][r4:1] {$1}"
    counts = dict(sbid=stalls, active=6000, other=1000)
    db = listing((fill, 1), ("sync.nop null {$1.dst}", 1, counts), spill_bytes=512)
    found = [f for f in report(db.save())["findings"] if f["kind"] == "spill"]
    assert [(f["class"], f["samples"]) for f in found] == [("scratch", stalls)] * count


def barriers():
    db = plain()
    kernel = db.kernel("k")
    for offset, line in (0, 51), (16, 54):
        db.instruction(kernel, offset, "(W) sync.bar 0x0", HEADER, 1262, "ControlBarrier")
        db.inlined_call(kernel, offset, 1, "sync", "/src/vendor/sync.h", 7 + offset)
        db.inlined_call(kernel, offset, 2, "k", "/src/app.cpp", line)
        db.samples(0, kernel, offset, sync=4000 + line)
    return db.save()


@pytest.mark.parametrize(
    "options, places",
    [
        ([], ["sync.h:7", "sync.h:23"]),
        (["--library-code", "/vendor/"], ["app.cpp:51", "app.cpp:54"]),
        (["--own-code", "*"], ["spirv.hpp:1262"]),
        (["--own-code", "include/sycl"], ["spirv.hpp:1262"]),
    ],
)
def test_every_output_uses_the_site(options, places):
    path = barriers()
    profile = report(path, "--by", "line", *options)
    assert {Path(ip["file"]).name for ip in profile["ips"]} == {"spirv.hpp"}
    for rows in (profile["lines"], [ip["site"] for ip in profile["ips"]]):
        assert {f"{Path(row['file']).name}:{row['line']}" for row in rows} == set(places)
    assert profile["findings"][0]["statement"].endswith(" and ".join(places))
    for command in (["annotate"], ["analyze"], ["analyze", "--format", "folded"]):
        text = eustall(*command, path, *options).stdout
        assert set(re.findall(r"\w+\.[ch]p*:\d+", text)) == set(places)


def test_builds_of_one_name_get_labels_that_select_them():
    db = plain()
    for simd, count in (16, 3000), (32, 2000):
        db.samples(0, db.kernel("gemm_kernel", simd_width=simd, registers=256), 0, sbid=count)
    db.samples(0, db.kernel("ns::gemm_kernel"), 0, sbid=1000)
    path = db.save()
    first, second, _ = (kernel["label"] for kernel in report(path)["kernels"])
    assert re.fullmatch("gemm_kernel#[0-9a-f]{4}-simd16", first) and second.endswith("-simd32")
    assert report(path, "--kernel", second, "--db", "one.db")["totals"]["samples"] == 2000
    assert report("one.db", "--kernel", second)["totals"]["samples"] == 2000
    assert report("one.db", "--kernel", first)["totals"]["samples"] == 0
    assert report(path, "--kernel", "gemm_kernel")["totals"]["samples"] == 6000
    for options in (["--format", "folded"], ["--format", "csv"], ["--format", "html"], []):
        text = text_report(path, *options)
        assert first in text and second in text


def test_shortening_keeps_what_tells_kernels_apart():
    name = "mathlib::attn::device::TiledForward"
    name += "<mathlib::Shape<{}, 32>, mathlib::Layout<true, false>, {}>"
    rows = [(name.format(n, "mathlib::Epilogue<float, float> "), 0, 9000) for n in (64, 128, 256)]
    labels = [kernel["label"] for kernel in report(unitrace(*rows))["kernels"]]
    assert sorted(int(re.search(r"<\.\.\.(\d+)\.\.\.>", label)[1]) for label in labels) == [
        64,
        128,
        256,
    ]
    rows = [("a" * 25 + letter + "b" * 25, 0x1234A0, 9000) for letter in "xyz"]
    table = text_report(unitrace(*rows), "--by", "ip").split("By address")[1].splitlines()[2:5]
    assert len({row.split()[4] for row in table}) == 3


def test_a_function_is_not_named_by_its_return_type():
    [kernel] = report(unitrace(("_Z5scaleIfEvPT_", 0, 5)))["kernels"]
    assert (kernel["name"], kernel["label"]) == (
        "void scale<float>(float*)",
        "scale<float>(float*)",
    )


def test_annotate_shows_what_matters_and_all_on_request():
    rows = [("mov (16|M0) r9.0<1>:d 0:w", 1 + n, dict(active=1)) for n in range(3000)]
    rows[100] = ("load.ugm.d32.a64 (16|M0) r9:1 [r4:2] {$1}", 101)
    rows[2000] = ("sync.nop null {$1.dst}", 2001, dict(sbid=90000))
    path = listing(*rows).save()
    text = eustall("annotate", path).stdout
    assert len(text.splitlines()) < 70 and "-> waits for +0x640" in text and "<- causes" in text
    shown = len(re.findall(r" \+0x\w+ +(mov|load|sync)", text))
    assert (
        shown + sum(int(n.replace(",", "")) for n in re.findall(r"\.\.\. ([\d,]+) more", text))
        == 3000
    )
    assert len(eustall("annotate", path, "--all").stdout.splitlines()) > 6000


@pytest.mark.parametrize("code", [["--module", PVC / "module.zebin"], []])
def test_another_tools_profile_gets_its_code_by_name(code):
    profile = report(unitrace(("gemm_naive", 0x2C0, 5000)), *code, "--asm-dir", PVC)
    [ip], [cause] = profile["ips"], profile["causes"]
    assert (ip["line"], cause["line"], cause["access"]["pattern"]) == (13, 12, "contiguous")
    assert cause["access"]["assumed_width"] == 32


@pytest.mark.parametrize(
    "row, folder, words",
    [
        (("gemm_naive", 0x298, 50), PVC, "of another build"),
        (("other", 0, 50), PVC, "no code with the name"),
        (("gemm_naive", 0, 50), FIXTURES, "Several builds"),
    ],
)
def test_code_that_does_not_fit_is_not_used_in_silence(row, folder, words):
    profile = report(unitrace(row), "--asm-dir", folder)
    assert profile["ips"][0]["instruction"] is None and words in " ".join(profile["notices"])


@pytest.mark.parametrize(
    "options",
    [
        ["--own-code", "nowhere"],
        ["--library-code", "nowhere"],
        ["--top", "3", "--format", "folded"],
        ["--by", "line", "--format", "html"],
        ["--source-dir", ".", "--format", "csv"],
    ],
)
def test_an_option_without_effect_is_reported(options):
    result = eustall("analyze", gemm().save(), *options, "--db", "saved.db")
    assert re.search(f"{options[0]} ha[sd] no effect", result.stdout + result.stderr)
    assert "no effect" not in text_report("saved.db")


@needs_disassembler
@pytest.mark.parametrize(
    "profile, module, words",
    [
        ("unitrace-naive", "../gpu-code/pvc/module.zebin", "kernels.cl:12 global_load, contiguous"),
        ("monitor-naive", "shared-strings.zebin@0x100000", "kernels.cl:12 global_load, contiguous"),
        ("unitrace-naive", "../gpu-code/pvc/module.zebin", "together: 1 uniform, 1 contiguous"),
        ("spill-waits", "spills.zebin@0x100000", "wait for spilled registers"),
        ("barrier-wait", "../gpu-code/pvc/module.zebin@0x100000", "the barrier at kernels.cl:30"),
    ],
)
def test_profiles_from_the_field(profile, module, words):
    folder = shared_data("field")
    assert words in flowed(text_report(folder / f"{profile}.csv", "--module", folder / module))


def test_the_numbers_that_tell_long_names_apart_stay_whole():
    table = text_report(shared_data("field") / "long-names.csv").split("By address")[1]
    assert re.findall(r"\.\.\.(\d+)\.\.\.", table) == ["64", "128", "256"]


@pytest.mark.parametrize("has_code", [True, False], ids=["whole", "as another tool lists it"])
def test_token_stalls_where_the_code_has_no_wait_cast_doubt_on_the_code(has_code):
    row = ("add (16|M0) r9.0<1>:d r4.0<1;1,0>:d 1:w", 1, dict(sbid=5000))
    path = listing(row, has_code=has_code).save()
    assert ("may be of another build or GPU" in flowed(text_report(path))) == has_code


def test_a_wrapper_that_rounds_a_range_is_named_after_its_kernel():
    module = shared_data("sycl") / "app-bmg.elf"
    rows = [record(int(start, 16) & 0xFFFF_FFFF, active=9) for start in kernel_addresses(module)]
    eustall("import", "-", "--layout", "xe2", "-o", "t.eustall", input=b"".join(rows), text=False)
    inputs = ["t.eustall", "--module", module]
    labels = {kernel["label"] for kernel in report(*inputs, "--kernel", "*.rounded")["kernels"]}
    assert {"main.rounded@app.cpp:84", "demo::Stencil<float, 4>.rounded"} <= labels
    assert len(report(*inputs, "--kernel", "Stencil<float, 4>")["kernels"]) == 2


TURN = [("(W) cmp (16|M0) (lt)f0.0 null<1>:d r3.1<0;1,0>:d r3.2<0;1,0>:d", 2, dict(active=100))]
BACK = ("(W&f0.0) jmpi <+0x0>", 2, dict(active=100))
END = ("(W) send.gtwy (1|M0) null r127 null:0 0x0 0x02000010 {EOT}", 3)


@pytest.mark.parametrize("stores", [False, True])
def test_a_barrier_only_paces_if_no_path_of_its_loop_stores(stores):
    store = "store.slm.d32.a32 (16|M0) [r4:1] r9:1" if stores else "nop"
    rows = [("(W) sync.bar 0x0", 1, dict(sync=5000, active=100))]
    rows += [("(W&f1.0) jmpi <+0x30>", 1, dict(active=100)), (store, 1), *TURN, BACK, END]
    [finding] = report(listing(*rows).save())["findings"]
    assert ("guards no data" in (finding["explanation"] or "")) != stores
    assert finding["cure"] is None


def test_multiplies_in_a_called_function_are_still_a_finding():
    load = ("load.ugm.d32x4.a64 (16|M0) r17:4 [r4:2] {$1}", 1, dict(active=100))
    wait = ("sync.nop null {$1.dst}", 1, dict(sbid=5000, active=100))
    call = ("(W) call (1|M0) r100.0 <+0x60>", 1, dict(active=100))
    callee = [("dpas.8x8 (16|M0) r30:f r30:f r17:hf r13.0:hf {$2}", 9, dict(active=100))]
    callee.append(("(W) ret (1|M0) r100.0", 9, dict(active=100)))
    findings = report(listing(load, wait, call, *TURN, BACK, END, *callee).save())["findings"]
    assert (findings[0]["class"], findings[0]["cure"]) == ("global_load", None)
