"""Lists eustall's findings about kernels with simulated stalls, for a grader to work through."""

import json
import re
import shlex
import tempfile
from pathlib import Path

import ask
import capture
from harness import EUSTALL, eustall
from modelled import modelled

# The text report numbers its findings, and indents the rest of each.
FINDING = re.compile(r"^  \d+\. (.*\n(?: {5}.*\n)*)", re.MULTILINE)
# Each part but the statement starts with a label, or with the count of samples.
WRAPPED = re.compile(r"\n {5}(?![A-Z]\w+: |[\d,]+ of [\d,]+ samples|launched )")
MOST_FINDINGS = 5


def findings(database, source_folder):
    """For each finding, its fields in the JSON report and its lines in the text report."""
    with tempfile.TemporaryDirectory() as folder:
        text, document = Path(folder) / "report.txt", Path(folder) / "report.json"
        options = "--source-dir", source_folder, "--top", MOST_FINDINGS
        eustall("analyze", database, *options, "-o", text, "-o", document)
        listed, texts = json.loads(document.read_text()), FINDING.findall(text.read_text())
    for fields, words in zip(listed["findings"], texts, strict=True):
        yield fields, [line.strip() for line in WRAPPED.sub(" ", words).splitlines()]


def sheet(title, database, source):
    """What a grader needs for the one kernel that has samples in the database."""
    annotate = [EUSTALL, "annotate", database, "--source-dir", source.parent]
    lines = [f"## {title}", f"source: {source}", f"code: {shlex.join(map(str, annotate))}", ""]
    for number, (fields, parts) in enumerate(findings(database, source.parent), 1):
        lines += [f"finding: {title} {number}", f"cure_id: {fields.get('cure_id') or 'none'}"]
        lines += [*(f"    {part}" for part in parts), "grade:", ""]
    return "".join(f"{line}\n" for line in lines)


def of_program(program, gpu, keeps_traces):
    """Each kernel is recorded alone, so that all the findings of a report are about it."""
    sheets = []
    for kernel, launches in capture.launches_of(program).items():
        trace = program.folder / f"{kernel}.{gpu}.eustall"
        if not (keeps_traces and trace.exists()):
            ask.record(program, launches, gpu, trace)
        database = modelled(trace, trace.with_suffix(".db"))
        title = f"{program.suite}/{program.name}/{kernel}/{gpu}"
        sheets.append(sheet(title, database, program.folder / "source.cl"))
    return "".join(sheets)
