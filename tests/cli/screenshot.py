"""Makes samples/report.png from the sample trace, whose counts are simulated.

It needs the test packages and pngquant: /usr/bin/python3 tests/cli/screenshot.py [PICTURE]
"""

import os
import subprocess
import sys
import tempfile
from pathlib import Path

from browser import Chromium
from gpu_code import FIXTURES
from harness import SOURCE, eustall

WIDTH = 1320
SHORT_CODE = "document.getElementById('code').style.maxHeight = '560px'"
HEIGHT = "return document.getElementById('hardware').offsetTop - 1"


def main(picture):
    with tempfile.TemporaryDirectory() as directory:
        os.chdir(directory)
        trace = SOURCE / "samples" / "particles.eustall"
        eustall("analyze", trace, "--source-dir", FIXTURES / "particles", "-o", "report.html")
        browser = Chromium()
        browser.driver.execute_cdp_cmd("Emulation.setScrollbarsHidden", dict(hidden=True))
        browser.open("report.html", size=(WIDTH, 1000))
        browser.run(SHORT_CODE)
        browser.resize(WIDTH, browser.run(HEIGHT))
        browser.find("#findings button", "pull").click()
        browser.driver.save_screenshot("full.png")
        browser.driver.quit()
        subprocess.run(["pngquant", "--nofs", "-f", "-o", picture, "full.png"], check=True)


if __name__ == "__main__":
    main(Path(sys.argv[1]).resolve() if sys.argv[1:] else SOURCE / "samples" / "report.png")
