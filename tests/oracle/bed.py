"""Judges eustall's answers about other people's kernels against Oclgrind. See README.md."""

import argparse
import os
import sys
from collections import defaultdict
from concurrent.futures import ProcessPoolExecutor
from pathlib import Path

import advice
import ask
import capture
import figures
from judge import RIGHT, judge

GPUS = "bmg", "pvc"
HELD_BACK = "OpenCV"
# Small kernels that were written to go wrong, in EUSTALL_SHARED_DATA.
CASES = "cases"
# Without --all, one routine in so many is run.
PART = 4


def commands_of(suite, is_whole):
    """Each routine's command, and the files that it reads."""
    if suite == CASES:
        folder = Path(os.environ["EUSTALL_SHARED_DATA"]) / "accesses"
        return capture.single_kernels(folder), [folder / "cases.cl"]
    return dict(list(capture.routines(suite).items())[:: 1 if is_whole else PART]), []


def programs_of(pool, suites, options):
    is_full_size = bool(options.findings)
    commands = {suite: pool.submit(commands_of, suite, options.all) for suite in suites}
    captures = defaultdict(dict)
    for suite in suites:
        routines, sources = commands[suite].result()
        for name, command in routines.items():
            captures[suite][name] = pool.submit(capture.capture, command, sources, is_full_size)
    for suite in suites:
        folders = {name: job.result() for name, job in captures[suite].items()}
        for program in capture.programs(suite, folders, is_full_size):
            if program.name.startswith(options.only):
                yield program


def judge_program(program, gpu, keeps_trace=False):
    """The findings for each kernel."""
    by_kernel = capture.launches_of(program)
    trace = ask.trace_of(program, gpu)
    if not (keeps_trace and trace.exists()):
        ask.record(program, sum(by_kernel.values(), []), gpu, trace)
    answers = ask.answers(trace, by_kernel)
    return {kernel: judge(*answers[kernel], by_kernel[kernel]) for kernel in by_kernel}


def describe(program, gpu, kernel, finding):
    text = (
        f"{finding.aspect} {finding.verdict} {program.suite} {ask.trace_of(program, gpu)} {kernel}"
    )
    if finding.where:
        offset, line, column = finding.where
        source = (program.folder / "source.cl").read_text(errors="replace").split("\n")
        text += f" {offset:#x} {line}:{column}\n    source: "
        text += "".join(source[line - 1 : line] if line else []).strip()[:160]
    return f"{text}\n    answer: {finding.answer}\n    truth:  {finding.truth}"


def write_findings(suites, options):
    with ProcessPoolExecutor() as pool:
        jobs = [
            pool.submit(advice.of_program, program, gpu, options.keep_traces)
            for program in programs_of(pool, suites, options)
            for gpu in options.gpu or GPUS[:1]
        ]
        options.findings.write_text("".join(job.result() for job in jobs))


def parse_options():
    parser = argparse.ArgumentParser(prog="run.sh", description=__doc__)
    add = parser.add_argument
    add("--all", action="store_true", help="run every routine, not the fixed part")
    add("--held-back", action="store_true", help=f"add {HELD_BACK}, in a row of its own")
    add("--suite", action="append", choices=[*capture.LIBRARIES, CASES], help="only this suite")
    add("--gpu", action="append", choices=GPUS, help="only this GPU")
    add("--only", default="", metavar="PREFIX", help="only the programs of these routines")
    add("--keep-traces", action="store_true", help="record only what has no trace yet")
    add("--list", type=Path, metavar="FILE", help="write there each answer that is not right")
    add("--findings", type=Path, metavar="FILE", help="only write the advice there, for grading")
    add("--assembly", nargs=2, metavar=("TRACE", "KERNEL"), help="only print this kernel's code")
    return parser.parse_args()


def main():
    options = parse_options()
    if options.assembly:
        return print(*ask.listing(*options.assembly), sep="\n")
    suites = [name for name in capture.LIBRARIES if name != HELD_BACK or options.held_back]
    if options.findings:
        return write_findings(options.suite or suites, options)
    suites = options.suite or suites + [CASES] * bool(os.environ.get("EUSTALL_SHARED_DATA"))
    tallies, listed = defaultdict(lambda: defaultdict(figures.Tally)), []
    with ProcessPoolExecutor() as pool:
        jobs = [
            (program, gpu, pool.submit(judge_program, program, gpu, options.keep_traces))
            for program in programs_of(pool, suites, options)
            for gpu in options.gpu or GPUS
        ]
        for program, gpu, job in jobs:
            for kernel, findings in job.result().items():
                tallies[gpu][program.suite].add(findings)
                listed += [
                    describe(program, gpu, kernel, f) for f in findings if f.verdict != RIGHT
                ]
    if options.list:
        options.list.write_text("".join(f"{text}\n" for text in listed))
    failures = []
    for gpu, by_suite in tallies.items():
        apart = {name: by_suite.pop(name) for name in (HELD_BACK, CASES) if name in by_suite}
        total = sum(by_suite.values(), figures.Tally())
        print(figures.table(gpu, {**by_suite, "together": total, **apart}))
        is_whole = options.all and not (options.suite or options.only)
        failures += [f"{gpu}: {failure}" for failure in figures.failures(total, is_whole)]
    sys.exit("\n".join(failures) or None)


if __name__ == "__main__":
    main()
