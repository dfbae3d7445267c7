"""Runs each baseline beside eustall on the same synthetic input, and prints ratios."""

import os
import sys
import tempfile
from pathlib import Path

import gate_part
import record_parts
import report_parts

PARTS = dict(
    codec=record_parts.codec,
    addresses=record_parts.addresses,
    scale=record_parts.scale,
    record=record_parts.recording,
    symbols=report_parts.symbols,
    cluster=report_parts.cluster,
    wide=report_parts.wide,
    outputs=report_parts.outputs,
    diff=report_parts.diff,
    ranks=report_parts.ranks,
    launches=report_parts.launches,
    kept=report_parts.kept,
    gate=gate_part.gate,
)


def main(chosen):
    sys.stdout.reconfigure(line_buffering=True)
    if not set(chosen) <= set(PARTS):
        sys.exit(f"the parts are: {' '.join(PARTS)}")
    processor = [x for x in Path("/proc/cpuinfo").read_text().splitlines() if "model name" in x]
    print(len(os.sched_getaffinity(0)), "cores,", processor[0].split(": ")[1] if processor else "")
    print("In brackets, eustall's figure comes first and the baseline's second.")
    for name in chosen or PARTS:
        with tempfile.TemporaryDirectory() as scratch:
            os.chdir(scratch)
            PARTS[name]()


if __name__ == "__main__":
    main(sys.argv[1:])
