"""From addresses to names, lines, instructions and causes: --module and --asm-dir."""

import os
import random
import re
import shutil
import sqlite3
import subprocess
from pathlib import Path

import gpu_code
import pytest
from faults import Fault
from gpu_code import FIXTURES, fixture
from harness import eustall, report, needs_disassembler
from tracefile import Trace, record

LOADED = sorted(path.parent.name for path in FIXTURES.glob("*/loaded.elf"))
LOADED.remove("particles")  # The others are built from kernels.cl and dpas.cl.
SOURCE_LINES = {
    "gemm_naive": range(4, 17),
    "gemm_tiled": range(18, 37),
    "gather_sum": range(38, 59),
    "Intel_Symbol_Table_Void_Program": range(38, 49),
    "xmx": range(3, 11),
}
NAMES_A_TOKEN = re.compile(r"\$\d+\.(src|dst)|sync\.all(rd|wr)")


def sample(addresses, layout="xe2"):
    """A trace with 90 sbid stalls at each address."""
    Path("raw").write_bytes(b"".join(record(address, layout, sbid=90) for address in addresses))
    eustall("import", "raw", "--layout", layout, "-f", "-o", "run.eustall")
    return "run.eustall"


class Analysis:
    def __init__(self, *arguments, **options):
        self.report = report(*arguments, "-f", "--db", "run.db", **options)
        self._database = sqlite3.connect(":memory:")
        sqlite3.connect("run.db").backup(self._database)
        self.notices = [text for text, in self.rows("SELECT text FROM notices")]

    def rows(self, query, *values):
        return self._database.execute(query, values).fetchall()

    def listing(self, kernel):
        """For each offset: text, function, file and line."""
        rows = self.rows(
            "SELECT offset, i.text, n.name, f.path, line FROM instructions AS i "
            "JOIN kernels AS k ON k.id = i.kernel LEFT JOIN functions AS n ON n.id = i.function "
            "LEFT JOIN files AS f ON f.id = i.file WHERE k.name = ? ORDER BY offset",
            kernel,
        )
        return {row[0]: row[1:] for row in rows}

    def texts(self, kernel):
        return [row[0] for row in self.listing(kernel).values()]

    def causes(self, kernel, reason="sbid"):
        found = {}
        for offset, cause in self.rows(
            "SELECT offset, cause_offset FROM waits JOIN kernels AS k ON k.id = kernel "
            "WHERE k.name = ? AND reason = ? ORDER BY 1, 2",
            kernel,
            reason,
        ):
            found.setdefault(offset, []).append(cause)
        return found


def analyze(elf, *arguments, address=None, **options):
    """With a sample at the start of each kernel, so that all of them are described."""
    Path("module.elf").write_bytes(elf)
    if address:
        return Analysis(sample([address]), "--module", f"module.elf@{address:#x}", *arguments)
    trace = sample(section.address for section in gpu_code.sections(elf).values())
    return Analysis(trace, "--module", "module.elf", *arguments, **options)


@pytest.fixture(scope="module")
def iga(tmp_path_factory):
    """The environment in which libiga64 is a stand-in whose kv_create() has the given body."""

    def build(body):
        folder = tmp_path_factory.mktemp("iga")
        source = "int nothing;"
        if body:
            source = "void kv_get_inst_syntax(){} void kv_get_inst_size(){} void kv_delete(){}"
            source += "void *kv_create(int platform, char *code, long size, int *status)"
            source += "{" + body + "; return 0;}"
        command = ["cc", "-shared", "-fPIC", "-x", "c", "-", "-o", folder / "libiga64.so.2"]
        subprocess.run(command, input=source, text=True, check=True)
        return {"LD_LIBRARY_PATH": str(folder)}

    return build


@pytest.fixture(scope="module")
def no_iga(iga):
    return iga(None)


@pytest.mark.parametrize("folder", LOADED)
def test_every_kernel_gets_its_own_lines_and_its_waits_a_cause(folder, no_iga):
    elf = fixture(folder)
    # The whole tree has up to seven dumps of each name, for other GPUs and other builds.
    analysis = analyze(elf, "--asm-dir", FIXTURES, env=no_iga)
    waits = explained = 0
    for kernel in gpu_code.sections(elf):
        listing = analysis.listing(kernel)
        assert all(text and function for text, function, _, _ in listing.values())
        lines = {line for _, _, _, line in listing.values() if line}
        if folder == "bmg-nodebug":
            assert not lines
        else:
            assert len(lines) >= 4 and lines <= set(SOURCE_LINES[kernel])
        waiting = {offset for offset, row in listing.items() if NAMES_A_TOKEN.search(row[0])}
        waits += len(waiting)
        explained += len(waiting & analysis.causes(kernel).keys())
    assert explained >= 0.95 * waits > 0
    hints = ["-gline-tables-only" in notice for notice in analysis.notices]
    assert hints == ([True] if folder == "bmg-nodebug" else [])


def test_the_report_names_the_line_and_the_load_that_is_waited_for():
    start = gpu_code.sections(fixture("bmg"))["gemm_naive"].address
    trace = sample(start + offset for offset in (0x260, 0x270, 0x2A0, 0x2A8, 0x308))
    result = report(trace, "--module", FIXTURES / "bmg/loaded.elf", "--asm-dir", FIXTURES / "bmg")
    ips = {int(ip["offset"], 16): ip for ip in result["ips"]}
    lines = {offset: ip["line"] for offset, ip in ips.items()}
    assert lines == {0x260: 11, 0x270: 12, 0x2A0: 13, 0x2A8: 13, 0x308: 15}
    assert {(ip["kernel"], ip["file"]) for ip in ips.values()} == {
        ("gemm_naive", "/src/kernels.cl")
    }
    for wait, load in (0x2A0, 0x270), (0x2A8, 0x260):
        loads = [cause for cause in ips[wait]["waits_on"] if "load" in cause["instruction"]]
        assert [(cause["offset"], cause["line"]) for cause in loads] == [(hex(load), lines[load])]


def test_subroutines_inlined_calls_and_causes_across_branches():
    analysis = analyze(fixture("bmg"), "--asm-dir", FIXTURES / "bmg")
    listing = analysis.listing("gather_sum")
    assert listing[0x200][1:] == ("squash", "/src/kernels.cl", 40)
    assert listing[0x350][1:] == ("fetch", "/src/kernels.cl", 46)
    assert "<+0x350>" in listing[0x1F0][0]
    assert analysis.rows(
        "SELECT offset, depth, name, line FROM inlined_calls JOIN functions ON id = function"
    ) == [(0x200, 1, "gather_sum", 56), (0x210, 1, "gather_sum", 56)]
    assert analysis.causes("gather_sum")[0x3F0] == [0x3C0]
    assert analysis.causes("gather_sum", "dist_acc")[0x230] == [0x210]


def without_dwarf(elf):
    return elf.replace(b".debug_", b".other_")


@pytest.mark.parametrize("change", [bytes, without_dwarf])
@pytest.mark.parametrize(
    "folder, kernel, starts",
    [
        ("bmg-stackcall", "gather_sum", {0: "gather_sum", 0x600: "fetch", 0x7F0: "squash"}),
        (
            "bmg-indirect",
            "Intel_Symbol_Table_Void_Program",
            {0x90: "__intel_memfence_optnone", 0x1250: "fetch", 0x1430: "squash"},
        ),
    ],
)
def test_called_functions_are_named_with_or_without_dwarf(folder, kernel, starts, change):
    listing = analyze(change(fixture(folder))).listing(kernel)
    assert {offset: listing[offset][1] for offset in starts} == starts


def test_units_are_paired_with_kernels_that_have_other_names():
    elf = fixture("lnl")
    _, info = gpu_code.section_headers(elf)[".debug_info"]
    end = info.offset + info.size
    renamed = elf[: info.offset] + elf[info.offset : end].replace(b"gemm_", b"self_") + elf[end:]
    assert renamed != elf
    for kernel in "gemm_naive", "gemm_tiled":
        assert analyze(renamed).listing(kernel) == analyze(elf).listing(kernel)


def test_a_zebin_with_an_address_is_like_the_loaded_module():
    loaded = gpu_code.sections(fixture("pvc"))
    trace = sample((section.address + 0x60 for section in loaded.values()), "pvc")
    placed = f"{FIXTURES}/pvc/module.zebin@{loaded['gemm_tiled'].address:#x}"
    ips = report(trace, "--module", placed)["ips"]
    assert {ip["kernel"] for ip in ips} == set(loaded)
    assert ips == report(trace, "--module", FIXTURES / "pvc/loaded.elf")["ips"]


def resources(elf, kernel, address=None):
    return analyze(elf, address=address).rows(
        "SELECT simd_width, registers, spill_bytes, local_memory_bytes, threads_per_eu, "
        "max_threads_per_eu FROM kernels WHERE name = ?",
        kernel,
    )[0]


def test_resources_come_from_ze_info():
    assert resources(fixture("bmg"), "gemm_tiled") == (32, 128, 0, 2048, 8, 8)
    assert resources(fixture("ptl"), "gemm_naive") == (32, 64, 0, 0, 10, 10)
    assert resources(fixture("bmg-stackcall"), "gather_sum") == (16, 128, 256, 0, 8, 8)
    # The compiler gives the stack that it reserves for indirect calls as the spill size.
    assert resources(fixture("bmg-indirect"), "gather_sum")[2] is None
    broken = fixture("bmg").replace(b"kernels:", b"kernels[")
    assert resources(broken, "gemm_tiled") == (None, None, None, None, None, 8)


def test_an_older_compilers_large_register_file_halves_the_threads():
    elf = fixture("pvc-igc1", "module.zebin")
    assert resources(elf, "gemm_naive", 0x10000) == (32, 128, 0, 0, 8, 8)
    large = re.sub(rb"(grf_count: +)128", rb"\g<1>256", elf)
    assert resources(large, "gemm_naive", 0x10000) == (32, 256, 0, 0, 4, 8)


@needs_disassembler
def test_libiga64_and_the_compilers_dump_agree(no_iga):
    decoded = analyze(fixture("pvc"))
    dumped = analyze(fixture("pvc"), "--asm-dir", FIXTURES / "pvc", env=no_iga)
    assert decoded.notices == dumped.notices == []

    def without_floats(texts):
        return [re.sub(r"(0x\w+|\d+\.\d+):f", "", text) for text in texts]

    for kernel in gpu_code.sections(fixture("pvc")):
        assert without_floats(decoded.texts(kernel)) == without_floats(dumped.texts(kernel))
        for reason in "sbid", "dist_acc":
            assert decoded.causes(kernel, reason) == dumped.causes(kernel, reason) != {}


@pytest.mark.parametrize(
    "body, hint",
    [
        (None, "install libiga64"),
        ("*status = 10", "on Xe-HPC, install a newer libiga64"),
        ("*status = 4", "cannot decode"),
        ("*(volatile int *)0 = 0", "cannot decode"),
        ('__builtin_printf("noise\\n"); __builtin_exit(0)', "cannot decode"),
    ],
)
def test_without_a_working_disassembler_only_text_and_causes_are_lost(iga, body, hint):
    complete = analyze(fixture("pvc"))
    analysis = analyze(fixture("pvc"), env=iga(body))
    (notice,) = analysis.notices
    assert hint in notice and ("install" in notice) == ("install" in hint)
    for kernel in gpu_code.sections(fixture("pvc")):
        expected = {offset: (None, *row[1:]) for offset, row in complete.listing(kernel).items()}
        assert analysis.listing(kernel) == expected
    assert max(analysis.listing("gather_sum")) == 0x408, "the rest is padding"


def test_a_disassembler_that_never_returns_is_given_up(iga):
    analysis = analyze(gpu_code.generated(10), env=iga("for (;;)"))
    assert analysis.texts("generated") == [None] * 10


@needs_disassembler
def test_garbage_code_costs_only_its_own_text():
    generator = random.Random(1)
    arguments, addresses = [], []
    for number in range(40):
        addresses.append(0x100000 * (number + 1))
        elf = gpu_code.with_code(generator.randbytes(64), f"junk{number}", addresses[-1])
        if number % 10 == 9:
            elf = gpu_code.generated(7, f"good{number}", addresses[-1])
        Path(f"{number}.elf").write_bytes(elf)
        arguments += ["--module", f"{number}.elf"]
    analysis = Analysis(sample(addresses), *arguments)
    assert len(analysis.report["kernels"]) == 40
    assert all(analysis.causes(f"good{number}") == {0x40: [0x10]} for number in (9, 19, 29, 39))
    assert not any("install" in notice for notice in analysis.notices)


def test_broken_and_foreign_modules_in_a_trace_cost_only_their_own_names():
    good = gpu_code.generated(7)
    trace = Trace()
    modules = [fixture("bmg")[:9000], Path("/bin/sh").read_bytes(), b"CTNI" + bytes(99), good]
    addresses = [0x10000 * (i + 1) for i in range(len(modules))]
    for module, address in zip(modules, addresses):
        trace.load(trace.module(module), [address])
    trace.reads((0.5, b"".join(record(address, sbid=9) for address in addresses)))
    result = report(trace.save("run.eustall", end=1))
    assert result["totals"]["samples"] == 9 * len(modules)
    assert {int(ip["ip"], 16): ip["kernel"] for ip in result["ips"] if ip["kernel"]} == {
        addresses[-1]: "generated"
    }


@pytest.mark.parametrize("section", [".debug_info", ".debug_abbrev", ".debug_line"])
@needs_disassembler
def test_broken_dwarf_costs_only_the_lines(section):
    elf = bytearray(fixture("pvc"))
    _, header = gpu_code.section_headers(elf)[section]
    elf[header.offset : header.offset + header.size] = b"\xff" * header.size
    analysis = analyze(bytes(elf))
    assert analysis.texts("gemm_naive") == analyze(fixture("pvc")).texts("gemm_naive")
    assert {row[1:] for row in analysis.listing("gemm_naive").values()} == {
        ("gemm_naive", None, None)
    }
    assert ["damaged" in notice for notice in analysis.notices] == [True]


def test_a_module_cannot_make_libdw_open_another_file():
    # Opening a pipe that has no writer would block.
    os.mkfifo("secret")
    link = os.path.abspath("secret").encode() + b"\0" + bytes(20)
    # A unit with one function at 0, whose name has the form DW_FORM_GNU_strp_alt.
    abbreviations = bytes.fromhex("01 1101 0000  02 2e00 03a13e 1101 0000  00")
    info = bytes.fromhex("16000000 0400 00000000 08  01  02 00000000 0000000000000000  00")
    parts = {".gnu_debugaltlink": link, ".debug_abbrev": abbreviations, ".debug_info": info}
    extra = [(name, gpu_code.PROGBITS, data) for name, data in parts.items()]
    elf = gpu_code.with_code(gpu_code.END_OF_THREAD, extra_sections=extra)
    assert list(analyze(elf, timeout=30).listing("generated")) == [0]


def test_a_mangled_kernel_is_demangled_and_shortened():
    symbol = "_ZTSZZ4mainENKUlRN4sycl3_V17handlerEE_clES2_E6MatMul"
    analysis = analyze(gpu_code.generated(7, symbol))
    ((stored, name, short),) = analysis.rows("SELECT symbol, name, short_name FROM kernels")
    assert stored == symbol and name.startswith("main::{lambda(sycl::_V1::handler&)#1}")
    assert short.startswith("main::lambda1::MatMul#")


@needs_disassembler
def test_a_kernel_of_100000_instructions_gets_all_lines_and_causes():
    analysis = analyze(gpu_code.generated(100_000))
    assert [row[3] for row in analysis.listing("generated").values()] == list(range(1, 100_001))
    loops = range(0, 99_999 // 6 * gpu_code.LOOP_BYTES, gpu_code.LOOP_BYTES)
    assert analysis.causes("generated") == {
        start + gpu_code.LOOP_WAIT: [start + gpu_code.LOOP_LOAD] for start in loops
    }


@needs_disassembler
def test_branches_keep_their_targets_across_thousands_of_distinct_instructions():
    count = 10_000
    adds = [
        bytes.fromhex("400000806086050304030005") + (n * 0x10001).to_bytes(4, "little")
        for n in range(count)
    ]
    jump = bytes.fromhex("200000840040000000000000")
    forward, back = (
        jump + (16 * n).to_bytes(4, "little", signed=True) for n in (count + 1, -count)
    )
    elf = gpu_code.with_code(forward + b"".join(adds) + back + gpu_code.END_OF_THREAD)
    first, *middle, last, _ = analyze(elf).texts("generated")
    assert first.endswith(f"<+{16 * (count + 1):#x}>") and last.endswith("<+0x10>")
    assert [int(text.split()[-1].split(":")[0], 0) for text in middle] == list(range(count))


def with_console_text(text):
    chatter = ["", "[100%] Built target app", "loaded (3) files", "WARNING:", "0x00007f12ab: bad"]
    lines = text.splitlines()
    return "".join(f"{chatter[i % len(chatter)]}\n{line}\n" for i, line in enumerate(lines))


AS_SAVED = {
    "crlf": lambda text: text.replace("\n", "\r\n"),
    "bom": lambda text: "\ufeff" + text.lstrip(),
    "console": with_console_text,
    "padded": lambda text: text.replace("\n", " \t\n").rstrip(),
    "twice": lambda text: text + text,
}


def naive_texts(dumps, env):
    Path("dumps/app_1").mkdir(parents=True, exist_ok=True)
    for number, text in enumerate(dumps):
        Path(f"dumps/app_1/OCL_asm{number}_simd32_entry_0001.asm").write_bytes(text.encode())
    analysis = analyze(fixture("bmg"), "--asm-dir", "dumps", env=env)
    shutil.rmtree("dumps")
    return analysis.texts("gemm_naive"), " ".join(analysis.notices)


NAIVE_DUMP = (FIXTURES / "bmg/gemm_naive.asm").read_text()


@pytest.mark.parametrize("saved", AS_SAVED)
def test_igc_dumps_as_users_save_them(saved, no_iga):
    expected, _ = naive_texts([NAIVE_DUMP], no_iga)
    assert all(expected)
    assert naive_texts([AS_SAVED[saved](NAIVE_DUMP)], no_iga)[0] == expected


@pytest.mark.parametrize(
    "old, new",
    [
        ("0x18329A4D", "0x18329A4E"),
        ("r22:2", "r90:2"),
        ("$3.dst", "$2.dst"),
        ("I@4", "I@5"),
        ("shl (16|M0)", "shr (16|M0)"),
        ("(lt)f1.0", "(le)f1.0"),
        ("0:w", "7:w"),
        ("{Compacted}", ""),
        ("(W)     jmpi", "// jmpi"),
        ("L816:", "nop"),
    ],
)
def test_a_stale_dump_gives_no_text_and_does_not_hide_the_right_one(old, new, no_iga):
    assert old in NAIVE_DUMP
    stale = NAIVE_DUMP.replace(old, new)
    texts, notices = naive_texts([stale], no_iga)
    assert not any(texts) and "another build" in notices
    assert all(naive_texts([stale, NAIVE_DUMP, stale], no_iga)[0])


def test_differing_dumps_that_both_fit_are_not_chosen_between(no_iga):
    texts, notices = naive_texts([NAIVE_DUMP, NAIVE_DUMP.replace("M16", "M0")], no_iga)
    assert not any(texts) and "differing dumps" in notices


def test_a_folder_without_dumps_is_an_error():
    Path("empty").mkdir()
    trace = sample([0x100])
    for folder, cause in ("empty", "IGC_ShaderDumpEnable=1"), ("absent", "No such file"):
        message = eustall("analyze", trace, "--asm-dir", folder, status=1).stderr
        assert folder in message and cause in message


def test_running_out_of_memory_is_never_taken_for_missing_symbols(no_iga):
    start = gpu_code.sections(fixture("bmg"))["gather_sum"].address
    arguments = ["analyze", sample([start + 0x200, start + 0x3F0, 0x2C8]), "--format", "json"]
    arguments += ["--module", FIXTURES / "bmg/loaded.elf", "--asm-dir", FIXTURES / "bmg"]
    arguments += ["--mesa-dump", FIXTURES / "mesa/draw-26.2.6-bmg.txt"]
    never = Fault.allocation(0)
    expected = eustall(*arguments, env=never.env(no_iga)).stdout
    if not never.seen:
        pytest.skip("this build's allocator is out of reach")
    failures = 0
    for n in range(1, never.seen, never.seen // 60):
        fault = Fault.allocation(n)
        result = eustall(*arguments, env=fault.env(no_iga), status=None)
        if result.returncode:
            assert result.returncode == 1 and "memory" in result.stderr, (n, result.stderr)
            failures += 1
        else:
            assert result.stdout == expected, n
    assert failures


def test_debug_strings_may_lie_over_the_section_names():
    """oneDNN's generator writes such modules."""
    elf = bytearray(gpu_code.with_code(gpu_code.NOP, "gemm", 0x1000, [(".debug_str", 1, b"x")]))
    headers = gpu_code.section_headers(elf)
    (place, strings), (_, names) = headers[".debug_str"], headers[".strtab"]
    gpu_code.HEADER.pack_into(elf, place, *strings._replace(offset=names.offset, size=names.size))
    Path("module").write_bytes(elf)
    trace = Trace(layout="pvc")
    trace.reads((1, record(0x1000, "pvc", sbid=1)))
    assert (
        report(trace.save("t.eustall", end=2), "--module", "module")["ips"][0]["kernel"] == "gemm"
    )


def test_the_compilers_own_stub_needs_no_lines():
    elf = fixture("bmg-indirect").replace(b".debug_line", b".other_line")
    Path("module.elf").write_bytes(elf)
    for name, section in gpu_code.sections(elf).items():
        notices = report(sample([section.address]), "--module", "module.elf")["notices"]
        is_damaged = any("is damaged" in text for text in notices)
        assert is_damaged == (name != "Intel_Symbol_Table_Void_Program"), name
