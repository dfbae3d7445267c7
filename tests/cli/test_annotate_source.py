"""eustall annotate --source-only. All counts are simulated."""

import re
from pathlib import Path

import pytest

import gpu_code
from database import digest
from harness import DATA, eustall, needs_disassembler, report
from reports import flowed, gemm, plain
from sampled import noise, trace_of


def source(word, count=19):
    return "".join(f"{word} {number};\n" for number in range(1, count + 1))


def listing(*arguments):
    """From the titles of the first kernel's columns."""
    text = eustall("annotate", "--source-only", "--top", 1, *arguments).stdout
    end = r"\n+(  \.\.\. and \d+ more kernel|Hint:|$)"
    return re.split(end, text[text.index("   Share") :])[0]


def with_lines(lines, text=None):
    """A kernel with 100 active samples on each of these lines of k.cl."""
    db = plain()
    kernel, file = db.kernel("k"), db.file("k.cl", text)
    for index, line in enumerate(lines):
        db.instruction(kernel, 16 * index, "nop", line and file, line)
        db.samples(0, kernel, 16 * index, active=100)
    return db


def test_lines_come_in_their_order_with_counts_calls_waits_and_causes():
    unknown = (
        "an access has an unknown pattern, because the replay met an\n"
        "                                    instruction that it does not understand"
    )
    assert listing(gemm(text=source("line")).save()) == (
        f"""\
   Share   sbid  active  Line

  Source of gemm.cl from the trace
                            1  line 1;
                            2  line 2;
   33.3%  1,001   1,999     3  line 3;
                                 -> waits for line 11 (about 5.6%) and line 12 (about 5.6%)
                            4  line 4;
                            5  line 5;
                            6  line 6;
                            7  line 7;
                                 calls times, whose lines have 3,000 samples (33.3%) from here
                            8  line 8;
                            9  line 9;
                           10  line 10;
                           11  line 11;
                                 <- its load causes about 501 sbid stalls (5.6%)
                                    {unknown}
                           12  line 12;
                                 <- its load causes about 6,500 sbid stalls (72.2%)
                                    {unknown}
   66.7%  6,000            13  line 13;
                                 calls accumulate, whose lines have 3,000 samples (33.3%) from here
                                 -> waits for line 12 (66.7%)
                           14  line 14;
                           15  line 15;"""
    )


def test_the_calling_file_comes_first_and_each_call_has_its_part():
    db = plain()
    kernel = db.kernel("k")
    header, main = db.file("a.h", source("header")), db.file("z.cl", source("main"))
    for offset, (call, samples) in enumerate([(5, 300), (6, 600)]):
        db.instruction(kernel, 16 * offset, "nop", header, 2, "helper")
        db.inlined_call(kernel, 16 * offset, 1, "helper", header, 3)
        db.inlined_call(kernel, 16 * offset, 2, "helper", header, 3)
        db.inlined_call(kernel, 16 * offset, 3, "k", main, call)
        db.samples(0, kernel, 16 * offset, active=samples)
    db.instruction(kernel, 32, "nop", main, 7, "k")
    db.samples(0, kernel, 32, active=1000)
    db.instruction(kernel, 48, "nop")
    db.samples(0, kernel, 48, active=100)
    assert flowed(listing(db.save())) == flowed(
        """Share active Line
        Source of z.cl from the trace 3 main 3; 4 main 4;
        5 main 5; calls helper, whose lines have 300 samples (15.0%) from here
        6 main 6; calls helper, whose lines have 600 samples (30.0%) from here
        50.0% 1,000 7 main 7; 8 main 8; 9 main 9;
        Source of a.h from the trace 1 header 1; 45.0% 900 2 header 2;
        3 header 3; calls helper, whose lines have 900 samples (45.0%) from here
        4 header 4; 5 header 5;
        5.0% 100 (no line)"""
    )


def test_a_multiply_of_triton_does_not_count_for_the_line_that_it_inherited():
    db = plain()
    kernel, file = db.kernel("k"), db.file("k.py", source("line"))
    codes = "mov (1|M0) r3 0", "dpas.8x8 (16|M0) r10:f r10:f r20:hf r30:hf"
    for offset, code in enumerate(codes):
        db.instruction(kernel, 16 * offset, code, file, 2, "helper")
        db.inlined_call(kernel, 16 * offset, 1, "k", file, 3)
        db.samples(0, kernel, 16 * offset, active=900 if offset else 100)
    assert flowed(listing(db.save())).endswith(
        "10.0% 100 2 line 2; 3 line 3; calls helper, whose lines have 100 samples (10.0%) from here"
        " 4 line 4; 5 line 5; 90.0% 900 (no line)"
        " with 900 samples (90.0%) at matrix multiplies that have no line of their own"
    )


def test_a_long_gap_is_marked_unless_all_is_asked_for():
    def numbers(text):
        return [int(number) for number in re.findall(r"line (\d+);", text)]

    path = with_lines([50, 10, 19], source("line", 51)).save()
    text = listing(path)
    assert numbers(text) == [*range(8, 22), *range(48, 52)]
    assert "line 21; ... 26 more lines 48" in flowed(text)
    assert numbers(listing(path, "--all")) == list(range(8, 52))


@pytest.mark.parametrize(
    "text, problem", [(None, "was not found"), ("edited", "has changed since")]
)
def test_without_the_text_the_lines_keep_their_counts(text, problem):
    db = with_lines([2, 2, 4, 4_000_000_000])
    db.sql.execute("UPDATE files SET digest = ?", [digest(source("line"))])
    if text:
        Path("k.cl").write_text(text)
    shown = flowed(listing(db.save(), "--all"))
    assert "Lines of k.cl, without their text." in shown and problem in shown
    assert shown.endswith(
        "50.0% 200 2 25.0% 100 4 ... 3,999,999,995 more lines 25.0% 100 4000000000"
    )
    assert "edited" not in shown


def test_a_file_that_is_too_short_is_called_so():
    text = flowed(listing(with_lines([1, 30], "only one;\n").save()))
    assert "too short to be what was compiled" in text and text.endswith("50.0% 100 30")


def test_indentation_is_kept_and_text_cannot_steer_or_flood_the_terminal():
    text = "\tif (a)\tb;  \n\x1b[2J\n" + "x\t" * 5000 + "\n" + "y" * 5000 + "\n"
    first, second, *long = listing(with_lines([1, 4], text).save()).splitlines()[-4:]
    assert first.endswith(" 1          if (a)  b;") and second.endswith("\ufffd[2J")
    assert all(200 < len(line) < 240 and line.endswith("...") for line in long)


def test_without_lines_the_instructions_are_listed_and_that_is_said():
    text = flowed(eustall("annotate", "--source-only", with_lines([None]).save()).stdout)
    assert "No source line is known for it, so it is listed by address." in text
    assert "100% 100 +0x0 nop" in text


@needs_disassembler
def test_the_rows_of_compiled_code_agree_with_the_report_by_line():
    elf = gpu_code.fixture("pvc")
    counts = {place: some for place, some in noise(elf, 1).items() if place[0] == "gather_sum"}
    path = trace_of(elf, counts)
    text = listing(path, "--source-dir", DATA)
    lines = (DATA / "gpu-code/kernels.cl").read_text().splitlines()
    rows = {
        int(row[2]): (row[1], row[3])
        for row in re.finditer(
            r"(?m)^ +([\d.]+)%[ \d,]* (\d+)  +([^\d ].*?)(  // \w+ \d.*)?$", text
        )
    }
    [kernel] = (profile := report(path, "--by", "line"))["kernels"]
    expected = {
        row["line"]: (f"{100 * row['samples'] / kernel['samples']:.1f}", lines[row["line"] - 1])
        for row in profile["lines"]
        if row["line"]
    }
    assert len(rows) > 3 and "+0x" not in text and "Loop: " in text
    assert rows == {line: (share, code.strip()) for line, (share, code) in expected.items()}
