"""--mesa-dump, on what Mesa really printed, and with what gets mixed into that."""

import re
import tarfile
from pathlib import Path

import pytest
from gpu_code import FIXTURES
from harness import eustall
from reports import flowed
from test_symbols import AS_SAVED, Analysis, sample

MESA = FIXTURES / "mesa"
DRAW = (MESA / "draw-26.2.6-bmg.txt").read_text()
VERTEX = "VS 0xb367bdab948a2ebc"
NARROW, WIDE = "FS SIMD16 0x3ece04533597f12d", "FS SIMD32 0x3ece04533597f12d"
SYNTAXES = {"old": (MESA / "stages-25.0.7-bmg.txt").read_text(), "new": DRAW}
NEEDS_NO_DUMP = "eustall record -- ./app"


def analyze(text, clean=None):
    """With samples on each instruction of `clean`."""
    addresses = [int(found, 16) for found in re.findall(r"(?m)^(0x\w{8}):", clean or text)]
    Path("shaders.txt").write_bytes(text.encode())
    return Analysis(sample(addresses), "--mesa-dump", "shaders.txt")


def listings(analysis):
    """For each shader, its offsets and texts."""
    found = {}
    for name, offset, text in analysis.rows(
        "SELECT name, offset, text FROM instructions JOIN kernels AS k ON k.id = kernel"
    ):
        found.setdefault(name, {})[offset] = text
    return found


def without_text(listing):
    return dict.fromkeys(listing)


def refusal(data):
    Path("shaders.txt").write_bytes(data)
    message = eustall("analyze", sample([0]), "--mesa-dump", "shaders.txt", status=1).stderr
    assert "shaders.txt" in message
    return message


def test_shaders_get_names_stages_widths_text_and_causes():
    analysis = analyze(DRAW)
    assert set(analysis.rows("SELECT name, stage, shader_source, simd_width FROM kernels")) == {
        (VERTEX, 3, 1, 16),
        (NARROW, 9, 1, 16),
        (WIDE, 9, 1, 32),
    }
    listing = listings(analysis)[NARROW]
    assert listing[0xF8].endswith("using sampler index 0") and "<+0x78>" in listing[0x128]
    assert analysis.causes(NARROW)[0x108] == [0xF8]
    assert analysis.notices == ["Shaders have no source lines, because Mesa keeps none."]


def test_the_older_syntax_has_a_sends_marks_on_a_second_line():
    analysis = analyze(SYNTAXES["old"])
    stages = dict(analysis.rows("SELECT rtrim(substr(name, 1, 4), ' S0'), stage FROM kernels"))
    assert stages == {"V": 3, "TC": 4, "TE": 5, "F": 9, "C": 2, "RGEN": 10}
    name = "FS SIMD16 0xe2c2b700"
    listing = listings(analysis)[name]
    [(offset, token)] = [
        (offset, re.search(r"\$\d+", text)[0])
        for offset, text in listing.items()
        if "sampl" in text
    ]
    wait = min(at for at, text in listing.items() if at > offset and f"{token}.dst" in text)
    assert analysis.causes(name)[wait] == [offset]


def with_prefix(text):
    return re.sub("(?m)^", "Dec 31 12:00:01 app[77]: ", text)


def with_listings_from_0(text):
    """As with INTEL_DEBUG=shaders-lineno,vs, which prints a shader once more before its heading."""
    first = re.search(r"(?s)\n(0x00000000:.*?)\nDumping", text)[1]
    return text.replace("\nDumping", f"Native code for unnamed vertex shader\n{first}\nDumping")


MESA_AS_SAVED = {
    **AS_SAVED,
    "prefixed": with_prefix,
    "chatty and prefixed": lambda text: with_prefix(AS_SAVED["console"](text)),
    "hex": lambda text: re.sub("(?m)^0x.{8}: ", r"\g<0>61 00 ad de 20 42 05 7f    ", text),
    "listed twice": with_listings_from_0,
    "parted heading": lambda text: text.replace(" (src_hash", "Loading\n (src_hash"),
    "text after marks": lambda text: re.sub(r"(?m)\};?$", r"\g<0>app: frame 3\n", text),
}


@pytest.mark.parametrize("syntax", SYNTAXES)
def test_dumps_as_users_save_them(syntax):
    text = SYNTAXES[syntax]
    expected = listings(analyze(text))
    for name, save in MESA_AS_SAVED.items():
        assert listings(analyze(save(text), text)) == expected, name


def test_the_archive_is_read_like_the_console_output():
    expected = listings(analyze(DRAW))
    archive = MESA / "draw-26.2.6-bmg.mda.tar"
    assert listings(Analysis("run.eustall", "--mesa-dump", archive)) == expected
    with tarfile.open(archive) as members:
        member = members.extractfile("anv-shaders.mda/0xb367bdab948a2ebc-VS").read().decode()
    assert listings(analyze(member)) == {"shaders.txt": expected[VERTEX]}


def test_a_shader_with_other_output_in_a_line_keeps_only_its_name_and_place():
    clean = (MESA / "compute-26.2.6-bmg.txt").read_text()
    expected = listings(analyze(clean))
    analysis = analyze((MESA / "mixed-26.2.6-bmg.txt").read_text(), clean)
    for name in "CS 0xa1d153b7bd6de71b", "CS 0xdb1594db9b30b004":
        expected[name] = without_text(expected[name])
    assert listings(analysis) == expected
    [notice] = [text for text in analysis.notices if NEEDS_NO_DUMP in text]
    assert "2 of the 7 shaders in shaders.txt, first at line 102" in notice


# Instructions of the vertex shader, with what is left of them and what goes to a later line.
CUTS = {
    "marks": ("r3:d            ", "{Compacted}"),
    "one mark": ("{Compacted", "}"),
    "a token": ("{A@1,", "$0}"),
    "an operand": ("r13:f             ", "r2.9<0>:f"),
    "a type": ("r127          r1", ":d"),
    "all": ("0x00000010:", "         mov"),
}


@pytest.mark.parametrize("other", ["app: frame 11\n", "\n", "\nWarning\n", "42\n", "[3]"])
def test_no_instruction_loses_a_part_silently(other):
    expected = listings(analyze(DRAW))
    expected[VERTEX] = without_text(expected[VERTEX])
    for name, (left, rest) in CUTS.items():
        text = DRAW.replace(left + rest, left + other + rest, 1)
        assert listings(analyze(with_prefix(text), DRAW)) == expected, name


def test_a_spoiled_comment_is_left_out():
    expected = listings(analyze(DRAW))
    expected[VERTEX][0x180] = expected[VERTEX][0x180].split(" //")[0]
    text = DRAW.replace("store.urb.d32x8", "store.urb.d32app: frame 3\nx8")
    assert listings(analyze(text)) == expected


def test_a_shader_that_is_cut_off_has_no_text():
    analysis = analyze(DRAW[: DRAW.index("0x000005a8")])
    assert not any(listings(analysis)[WIDE].values())
    assert any("the dump stops early" in text for text in analysis.notices)


def test_a_heap_range_that_two_shaders_used_is_ambiguous():
    analysis = analyze(DRAW + DRAW.replace("VS (src_hash 0xb", "VS (src_hash 0xc"), DRAW)
    assert set(listings(analysis)) == {NARROW, WIDE}
    text = " ".join(eustall("analyze", "run.db").stdout.split())
    assert "a dump does not say when a shader was freed" in text and NEEDS_NO_DUMP in text


def test_addresses_out_of_order_are_an_error():
    lines = DRAW.splitlines(keepends=True)
    for text, line in (
        (re.sub("0x00000008.*\n", "", DRAW), 5),
        (re.sub("0x00000000:.*\n", "", DRAW), 4),
        (re.sub("0x00000190.*\n", "", DRAW), 31),
        ("".join(line + line for line in lines), 4),
        ("".join(lines[:10] + lines + lines[10:]), 12),
    ):
        message = refusal(text.encode())
        assert f"line {line}:" in message and "two processes" in message


def test_a_file_without_shaders_is_told_which_mesa_prints_them():
    for data in b"", b"MESA: warning: something\n", DRAW.encode("utf-16"):
        message = refusal(data)
        assert "Mesa 25.1" in message and "UTF-8" in message and NEEDS_NO_DUMP in message
    assert "line 2 has no-break spaces" in refusal(DRAW.replace(" ", "\xa0").encode())


@pytest.mark.parametrize("version", ["25.0.7", "26.2.6"])
def test_what_mesa_adds_for_rays_is_not_blamed_on_the_author(version):
    dump = MESA / f"stages-{version}-bmg.txt"
    addresses = [int(found, 16) for found in re.findall(r"(?m)^(0x\w{8}):", dump.read_text())]
    analysis = Analysis(sample(addresses), "--mesa-dump", dump)
    query = "SELECT DISTINCT name FROM operations JOIN kernels ON id = kernel WHERE class = ?"
    tracers = analysis.rows(query, "ray_tracing")
    assert len(tracers) == 2
    for (name,) in analysis.rows("SELECT name FROM kernels"):
        listing = flowed(eustall("annotate", "run.db", "--kernel", name).stdout)
        assert ("may be one of Mesa's own" in listing) == ((name,) in tracers), name
