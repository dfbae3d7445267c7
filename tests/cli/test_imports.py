"""Other tools' profiles as inputs, also as users save and edit them."""

import csv
import io
import json
import re
from pathlib import Path

import pytest

from harness import DATA, REASONS, eustall, report

IMPORTS = DATA / "imports"
EXPECTED = json.loads((IMPORTS / "expected.json").read_text())
U1, U2, U4 = "unitrace-u1.csv", "unitrace-u2.csv", "unitrace-u4-xe2.csv"
SHORT, U5 = "unitrace-u4-xe2-short.csv", "unitrace-u5.csv"
MONITOR, IAPROF = "intel-monitor.csv", "iaprof.txt"
PROFILES = [U1, U2, U4, SHORT, U5, MONITOR, IAPROF]

CONSOLE = 'Running on "Arc B580", 20 Xe-cores\rstep 1, loss 0.25\n"done", it said\n'
TIMING = """
=== Device Timing Summary ===

    Kernel, Calls, Time (ns), Time (%), Average (ns), Min (ns), Max (ns)
    "scale<float, 4>(float*, int)", 10, 52000, 99.1, 5200, 5000, 5400
"""


def example(name):
    return (IMPORTS / name).read_text()


def saved(content):
    path = Path("profile")
    path.write_bytes(content if isinstance(content, bytes) else content.encode())
    return path


def by_position(rows, factor=1):
    """Rows of a report or of expected.json. Unknown reasons are left out."""
    return {
        (row["kernel"], int(row.get("offset") or row["ip"], 16)): {
            reason: factor * count for reason, count in row["reasons"].items() if count is not None
        }
        for row in rows
    }


def assert_reads_as(content, name, factor=1):
    assert by_position(report(saved(content))["ips"]) == by_position(EXPECTED[name], factor)


def refusal(content):
    result = eustall("analyze", saved(content), status=1)
    assert result.stdout == ""
    return result.stderr


def changed(text, old, new):
    assert old in text
    return text.replace(old, new, 1)


def cells_of(text, **options):
    return list(csv.reader(io.StringIO(text), delimiter="\t" if "\t" in text else ",", **options))


def written(rows, **options):
    out = io.StringIO()
    csv.writer(out, **options).writerows(rows)
    return out.getvalue()


def through_spreadsheet(text, **options):
    """Names split where padding hides their quote, numbers lose their padding, rows are evened."""
    rows = [[c.strip() if c.strip().isdigit() else c for c in row] for row in cells_of(text)]
    width = max(map(len, rows)) + 1
    return written((row + [""] * (width - len(row)) for row in rows), **options)


def with_lines_between(text, between):
    return between + text.replace("\n", "\n" + between)


SAVED_FORMS = {
    "clean": lambda text: text,
    "byte-order mark": lambda text: "\ufeff" + text.lstrip("\n"),
    "CRLF": lambda text: text.replace("\n", "\r\n"),
    "CR": lambda text: text.replace("\n", "\r"),
    "UTF-16": lambda text: text.replace("\n", "\r\n").encode("utf-16"),
    "no last line break": lambda text: text.rstrip("\n"),
    "blank rows": lambda text: with_lines_between(text, "\n,,,\n"),
    "console text": lambda text: with_lines_between(text, CONSOLE) + TIMING,
    "spreadsheet": through_spreadsheet,
    "semicolons": lambda text: through_spreadsheet(text, delimiter=";"),
    "tabs, all quoted": lambda t: through_spreadsheet(t, delimiter="\t", quoting=csv.QUOTE_ALL),
    "upper case": lambda text: re.sub(
        r"(?m)^.*(Events|Pid|_count|Metrics).*$|^[a-z]+\t", lambda m: m[0].upper(), text
    ),
}


@pytest.mark.parametrize("form", SAVED_FORMS)
@pytest.mark.parametrize("name", PROFILES)
def test_a_profile_gives_the_right_counts_however_it_was_saved(name, form):
    assert_reads_as(SAVED_FORMS[form](example(name)), name)


@pytest.mark.parametrize("name", PROFILES)
def test_rows_of_one_position_are_summed(name):
    assert_reads_as(example(name) * 2, name, factor=2)


@pytest.mark.parametrize("name", [U4, MONITOR, IAPROF])
def test_what_a_file_cannot_tell_is_unknown(name):
    result = report("-", input=example(name))
    assert result["drop_windows"] is None
    assert result["traces"][0]["duration_s"] is None
    assert result["streams"][0]["rate_cycles"] is None
    assert result["totals"]["records"] is None
    text = eustall("analyze", IMPORTS / name).stdout.lower()
    assert "unknown" in text and "no data was lost" not in text


def test_a_count_that_old_unitrace_left_out_is_unknown():
    assert report(IMPORTS / SHORT)["totals"]["reasons"]["other"] is None


def test_iaprof_counts_come_with_their_caveat():
    assert "1 record in 100" in eustall("analyze", IMPORTS / IAPROF).stdout


def test_the_third_unitrace_variant_has_no_last_separator():
    assert_reads_as(example(U2).replace(", \n", "\n"), U2)


@pytest.mark.parametrize("name", [U4, MONITOR])
def test_columns_are_matched_by_name(name):
    header, *rows = [r for r in cells_of(example(name), skipinitialspace=True) if len(r) > 1]
    total = ["Total", "", *(str(n) for n in range(12))]
    table = [["Notes", *header[::-1]], *(["a, b", *row[::-1]] for row in rows), total]
    assert_reads_as(written(table), name)


SMALL = "Kernel,IP[Address],Active[Events],SbidStall[Events]\nk,10,1,2\nk,20,1,2\n"


@pytest.mark.parametrize(
    "row, samples",
    [
        ("Total,30,2,4", 6),
        ("Grand total,,2,4", 6),
        ("Total:,,9,9", 6),
        (",,2,4", 6),
        ("k,30,2,4", 12),
        ("sum,30,2,5", 13),
    ],
)
def test_a_row_of_totals_is_told_from_a_kernels(row, samples):
    assert report(saved(f"{SMALL}{row}\n"))["totals"]["samples"] == samples


def test_a_damaged_row_is_refused_although_its_kernel_is_called_sum():
    assert "line 4" in eustall("analyze", saved(f"{SMALL}sum,1.00E+08,7,7\n"), status=1).stderr


@pytest.mark.parametrize("separator", "\t;")
@pytest.mark.parametrize("tear", [lambda line: "progress 50%" + line, lambda line: "kernel"])
def test_a_torn_kernel_line_of_iaprof_is_refused(separator, tear):
    lines = example(IAPROF).replace("\t", separator).split("\n")
    last = max(n for n, line in enumerate(lines) if line.startswith("kernel"))
    lines[last] = tear(lines[last])
    assert "ran into" in eustall("analyze", saved("\n".join(lines)), status=1).stderr


def test_a_profile_with_an_unknown_counter_is_not_overwritten():
    text = example(MONITOR).replace("other_count", "new_count")
    result = eustall(
        "analyze", IMPORTS / IAPROF, "--format", "csv", "-o", path := saved(text), status=1
    )
    assert "another tool's profile" in result.stderr and "new_count" in Path(path).read_text()


@pytest.mark.parametrize("mark, separator", [(",", ","), (".", ";"), ("\u202f", ";")])
def test_thousands_separators_within_a_cell_are_understood(mark, separator):
    rows = [
        [f"{int(cell):,}".replace(",", mark) if cell.isdigit() else cell for cell in row]
        for row in cells_of(example(MONITOR))
    ]
    assert_reads_as(written(rows, delimiter=separator), MONITOR)


@pytest.mark.parametrize("padding", ["", "   "])
@pytest.mark.parametrize("kernel", ['tag<"a", 80, "b">(int)', "a;b", "f(int,int)", "k!0x10"])
def test_a_name_keeps_its_quotes_and_commas(kernel, padding):
    text = f'Kernel, IP[Address], Active[Events]\n{padding}"{kernel}", 1e8, 7\n'
    assert by_position(report(saved(text))["ips"]) == {(kernel, 0x1E8): {"active": 7}}


def test_each_device_is_a_stream_and_other_metrics_are_passed_over():
    other = example("not-a-stall-profile.csv") + '"k",' + ",".join("8" * 12) + "\n"
    result = report(saved(example(U4) + other + changed(example(U2), "#0", "#1")))
    assert [stream["samples"] for stream in result["streams"]] == [
        sum(sum(row["reasons"].values()) for row in EXPECTED[name]) for name in (U4, U2)
    ]


def test_sections_give_lines_instructions_and_dependencies():
    causes = "0x00000080 (C:\\a (1)\\k.cpp:8:3): send.ugm (16|M0) r4 | 0x00000040 (NA)"
    text = changed(example(U5), '"NA",0,7066', f'"{causes}",0,7066')
    row = next(row for row in report(saved(text))["ips"] if row["reasons"]["ps_dep"] == 7066)
    assert (row["file"], row["line"]) == ("scale.cpp", 18)
    assert row["instruction"] == "add (16|M0) r2.0<1>:d r3.0<1;1,0>:d 1:w"
    waits = {wait["offset"]: (wait["file"], wait["line"]) for wait in row["waits_on"]}
    assert waits == {"0x80": ("scale.cpp", 8), "0x40": (None, None)}


def test_an_iaprof_kernel_without_a_symbol_gives_addresses():
    text = example(IAPROF).replace("\t0\t5\n", "\t0\t0\n")
    bare = {row["ip"] for row in report(saved(text))["ips"] if row["kernel"] is None}
    assert bare == {hex(0x8000FFB01000 + offset) for offset in (0x80, 0x120, 0x1B8)}


def test_a_count_that_may_be_cut_off_is_pointed_out():
    assert "without a line break" in eustall("analyze", saved(example(U5)[:-2])).stdout


def test_offsets_that_a_spreadsheet_may_have_changed_are_pointed_out():
    text = changed(example(U4), " 1b8,", "11b8,")
    assert report(saved(text))["notices"] == []
    assert report(saved(through_spreadsheet(example(U4))))["notices"] == []
    assert "10e0" in report(saved(through_spreadsheet(text)))["notices"][0]


def test_annotate_takes_another_tools_profile():
    assert "add (16|M0)" in eustall("annotate", IMPORTS / U5).stdout


@pytest.mark.parametrize(
    "name, old, new, line, cause",
    [
        (U4, " 120,", " 1.00E+08,", 6, "'1.00E+08' is not the hexadecimal offset"),
        (U4, " 120,", " 100000000,", 6, "spreadsheet"),
        (U4, " 120,", " 12,", 6, "spreadsheet"),
        (U2, "0x00000120", "288", 6, "only one has 0x"),
        (MONITOR, "0x00004010", "16400", 3, "spreadsheet"),
        (U4, " 8290,", " 8,290,", 5, "thousands separators"),
        (U4, " 8290,", " 8.000,", 5, "could be 8 or"),
        (U4, " 8290,", " 8.29E+11,", 5, "SbidStall[Events] is '8.29E+11'"),
        (U4, " 8290,", " ,", 5, "SbidStall[Events] is missing"),
        (U4, " 8290,", " 82\x0090,", 5, "NUL"),
        (SHORT, " 2319\n", " 2319, 5\n", 6, "number of counts"),
        (U4, "OtherStall[Events]", "NewStall[Events]", 4, "'NewStall[Events]' is not one"),
        (U4, "OtherStall[Events]", "Others", 4, "no column counts other"),
        (U4, "OtherStall", "SbidStall", 4, "two columns"),
        (U4, "IP[Address]", "Where", 4, "not a stall profile"),
        (MONITOR, ",24024", ",24025", 3, "sum is 24025, but the counts add up to 24024"),
        (U5, '"main::{lambda(auto:1)#2}",4242,1\n', "", 13, "no kernel is named"),
        (U5, '"NA",0,7066', '"soon",0,7066', 9, "dependency 'soon'"),
        (IAPROF, "eustall\t0x80", "eustall\t128", 8, "before March 2026"),
        (IAPROF, "eustall\t0x80", "eustall\tmy_app", 8, "before March 2026"),
        (IAPROF, "eustall\t0x80", "e\t80", 8, "before March 2026"),
        (IAPROF, "string\t3\tadd\n", "", 7, "string 3 is not defined"),
        (IAPROF, "kernel\t0x8000ffb01000", "50%kernel\t0x8000ffb01000", 11, "other output"),
        (U1, "\n     scale", "\n50%     scale", 5, "other output"),
    ],
)
def test_anything_ambiguous_is_an_error_with_line_and_cause(name, old, new, line, cause):
    message = refusal(changed(example(name), old, new))
    assert re.search(rf"profile: line {line}\b", message) and cause in message


@pytest.mark.parametrize("name", [U1, U2, U4, SHORT, U5, MONITOR])
def test_a_row_that_is_cut_off_is_an_error(name):
    text = example(name)
    assert f"line {text.count(chr(10))}: " in refusal(text[:-20])


def test_other_metrics_are_not_taken_for_stalls():
    message = refusal(example("not-a-stall-profile.csv"))
    assert "line 4" in message and "--stall-sampling" in message


def test_two_tools_in_one_file_are_refused():
    assert "its own file" in refusal(example(U4) + example(MONITOR))


def test_too_many_devices_are_refused():
    text = "".join(changed(example(U4), "#0", f"#{number}") for number in range(257))
    assert "limit of 256 devices" in refusal(text)


def igt_counts(text):
    totals = {}
    for line in text.splitlines():
        pairs = {key: int(value, 0) for key, value in re.findall(r"(\w+): (\w+)", line)}
        pairs["ps_dep"] = pairs.pop("tdr", 0)
        counts = totals.setdefault(pairs["ip"] << 3, dict.fromkeys(REASONS, 0))
        for reason in REASONS:
            counts[reason] += pairs[reason]
    return totals


@pytest.mark.parametrize("form", ["clean", "UTF-16", "no last line break", "console text"])
@pytest.mark.parametrize("layout", ["pvc", "xe2"])
def test_igt_text_becomes_a_trace_of_the_layout_that_its_keys_show(layout, form):
    text = example(f"igt-{layout}.txt") * 2000
    eustall("import", saved(SAVED_FORMS[form](text)), "-o", "t.eustall")
    result = report("t.eustall")
    assert (result["streams"][0]["layout"], result["totals"]["records"]) == (layout, 6000)
    assert result["drop_windows"] is None
    assert igt_counts(text) == {
        int(row["ip"], 16): {reason: count or 0 for reason, count in row["reasons"].items()}
        for row in result["ips"]
    }


def test_igt_text_keeps_every_field_of_a_record():
    eustall("import", "-", "--layout", "xe2", "-o", "t.eustall", input=example("igt-xe2.txt"))
    raw = eustall("dump", "--raw", "t.eustall", text=False).stdout
    counts = sum(count << 29 + 8 * (count - 1) for count in range(1, 11))
    assert int.from_bytes(raw[:64], "little") == 0x810 | counts | 5 << 109 | 1 << 112


def test_igt_text_that_may_be_cut_in_its_last_count_is_pointed_out():
    result = eustall("import", saved(example("igt-pvc.txt")[:-2]), "-o", "t.eustall")
    assert "without a line break" in result.stderr


@pytest.mark.parametrize(
    "content, options, status, cause",
    [
        (example("igt-pvc.txt"), ["--layout", "xe2"], 2, "keys of layout pvc, not xe2"),
        (example("igt-pvc.txt") + example("igt-xe2.txt"), [], 1, "line 4: the record has tdr"),
        (example("igt-xe2.txt")[:-13], [], 1, "line 3: the record lacks end_flag"),
        (changed(example("igt-xe2.txt"), "255", "256"), [], 1, "line 2: sbid is '256'"),
        (changed(example("igt-xe2.txt"), "255", "2ok\n55"), [], 1, "line 2: sbid is '2ok'"),
        (example(U4), ["--layout", "xe2"], 1, "give it to eustall analyze"),
        ("x" * 63 + "\n", ["--layout", "xe2"], 1, "is text"),
    ],
    ids=["layout", "mixed", "cut", "too large", "torn", "profile", "other text"],
)
def test_import_refuses_text_that_is_not_whole_records(content, options, status, cause):
    result = eustall("import", saved(content), "-o", "t.eustall", *options, status=status)
    assert cause in result.stderr
    assert [path.name for path in Path().iterdir()] == ["profile"]


def test_analyze_points_igt_text_to_import():
    assert "eustall import" in refusal(example("igt-xe2.txt"))
