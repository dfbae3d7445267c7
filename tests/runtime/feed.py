"""Run by a program under `record`: gives each loaded instruction 90 simulated sbid stalls.

It takes the addresses from the modules in the unfinished trace, which the driver wrote.
"""

import subprocess
import time
from pathlib import Path

import gpu_code
from harness import BUILD, eustall, report
from recording import wait_until


def saved_modules():
    result = eustall("dump", "t.eustall", "--modules", "code", status=None)
    return [Path(path).read_bytes() for path in result.stdout.split()]


def wait_for_flush():
    def written_s():
        return report("t.eustall", status=3)["traces"][0]["duration_s"]

    before_s = written_s()
    wait_until(lambda: written_s() != before_s)


def main():
    deadline = time.monotonic() + 30
    wait_for_flush()
    earlier, modules = None, saved_modules()
    while (not modules or modules != earlier) and time.monotonic() < deadline:
        wait_for_flush()
        earlier, modules = modules, saved_modules()
    rows = [
        f"{(section.address + offset) & 0xFFFF_FFFF_FFFF:#x},90\n"
        for elf in modules
        for section in gpu_code.sections(elf).values()
        for offset in gpu_code.instruction_offsets(elf, section.name)
    ]
    Path("fed.csv").write_text("address,sbid\n" + "".join(rows))
    steps = f'{{"csv": "{Path("fed.csv").resolve()}", "speed": 200}}'
    subprocess.run([BUILD / "tests/sim/sim-submit", steps], check=True)


if __name__ == "__main__":
    main()
