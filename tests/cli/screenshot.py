"""Makes samples/report.png: real compiled kernels, with counts from the simulated driver.

It needs the test packages and pngquant: /usr/bin/python3 tests/cli/screenshot.py [PICTURE]
"""

import os
import sqlite3
import subprocess
import sys
import tempfile
from pathlib import Path

from browser import Chromium
from harness import DATA, SOURCE, eustall
from simulator import Simulator

CODE = DATA / "gpu-code" / "bmg"
BASES = dict(gemm_tiled=0x8000FFBE0000, gemm_naive=0x8000FFBE0800, gather_sum=0x8000FFBE0C00)
LOOP_LINES = {*range(10, 14), *range(27, 34), *range(40, 48), 55, 56}
NOTE = "Simulated counts on real compiled code. Nothing here was measured on a GPU."


def record(workload, *outputs):
    sim = Simulator("b570", workload)
    Path("matmul").write_text(f"#!/bin/sh\nexec {sim.command()[0]}\n")
    Path("matmul").chmod(0o755)
    eustall("record", "-f", "-o", "run.eustall", "--note", NOTE, "./matmul", env=sim.env)
    symbols = ["--module", CODE / "loaded.elf", "--asm-dir", CODE, "--source-dir", DATA]
    eustall("analyze", "run.eustall", *symbols, "-f", *outputs)


def reasons_of(text, awaited):
    """Made-up weights that suit an instruction and what it waits for."""
    reasons = dict(active=4, pipestall=2 * ("mad" in text), dist_acc=3 * ("@" in text))
    reasons["sbid"] = 260 if "ugm" in awaited else 8 if "slm" in awaited else 0
    reasons["send"] = 25 * ("ugm" in text)
    reasons["sync"] = 240 * ("sync.bar" in text)
    reasons["control"] = 12 * any(word in text for word in ("jmpi", "goto", "call", "ret"))
    return reasons


def loop_addresses(db, kernel):
    rows = db.execute(
        """SELECT offset, line, text, (SELECT ifnull(group_concat(instruction), '')
            FROM wait_causes AS w WHERE (kernel_id, w.offset, reason) = (id, i.offset, 'sbid')
            AND instruction NOT LIKE '%bti%')
        FROM instructions AS i JOIN kernels ON id = kernel WHERE name = ?""",
        [kernel],
    )
    weights = {BASES[kernel] + row[0]: reasons_of(*row[2:]) for row in rows if row[1] in LOOP_LINES}
    return [dict(address=hex(a), weight=sum(r.values()), reasons=r) for a, r in weights.items()]


def make_report():
    record([dict(ms=50, addresses=[dict(address=hex(a)) for a in BASES.values()])], "--db", "db")
    db = sqlite3.connect("db")

    def run(kernel, ms, load):
        return dict(ms=ms, load=load, samples=4, addresses=loop_addresses(db, kernel))

    rest = dict(idle_ms=80)
    workload = [rest, run("gemm_naive", 800, 0.5), dict(event="overflow")]
    workload += [run("gemm_naive", 600, 0.5), dict(event="frequency", mhz=1500, throttle=["pl1"])]
    workload += [run("gemm_naive", 500, 0.33), dict(event="frequency", mhz=2500), rest]
    workload += [run("gemm_tiled", 400, 0.42), rest, run("gather_sum", 200, 0.3), rest] * 2
    record(workload, "-o", "report.html")


def main(picture):
    with tempfile.TemporaryDirectory() as directory:
        os.chdir(directory)
        make_report()
        browser = Chromium()
        send = browser.driver.execute_cdp_cmd
        screen = dict(width=1320, height=1000, deviceScaleFactor=1, mobile=False)
        send("Emulation.setScrollbarsHidden", dict(hidden=True))
        send("Emulation.setDeviceMetricsOverride", screen)
        browser.open("report.html")
        screen["height"] = browser.run("return document.getElementById('hardware').offsetTop - 1")
        send("Emulation.setDeviceMetricsOverride", screen)
        browser.driver.save_screenshot("full.png")
        browser.driver.quit()
        subprocess.run(["pngquant", "--nofs", "-f", "-o", picture, "full.png"], check=True)


if __name__ == "__main__":
    main(Path(sys.argv[1]).resolve() if sys.argv[1:] else SOURCE / "samples" / "report.png")
