"""The check of the layers passes a tidy tree, and names each kind of fault."""

import subprocess
from pathlib import Path

import pytest

from harness import SOURCE

TIDY = {
    "lib/common/base/text.h": "",
    "lib/record/device/device.h": '#include "base/text.h"\n',
    "lib/analyze/store/store.h": '#include <sqlite3.h>\n#include "base/text.h"\n',
    "lib/analyze/store/store.c": 'char *sql = "SELECT name FROM kernels";\n',
    "lib/analyze/judge/trust.h": '#include "store/store.h"\n',
    "lib/analyze/judge/trust.c": "void judge(void)\n{\n}\n",
    "lib/analyze/render/text.h": '#include "judge/trust.h"\n',
    "lib/analyze/render/text.c": "/* No SELECT, no sqlite3. */\n"
    'void show(void)\n{\n\tjudge();\n\tputs("Where? Try sqlite3 or select a tile.");\n}\n',
    "cmd/main.c": '#include "device/device.h"\n#include "render/text.h"\n',
}


def check(additions):
    for name in {*TIDY, *additions}:
        path = Path("tree", name)
        path.parent.mkdir(parents=True, exist_ok=True)
        path.write_text(TIDY.get(name, "") + additions.get(name, ""))
    return subprocess.run([SOURCE / ".ci/check-layers", "tree"], capture_output=True, text=True)


def test_a_tidy_tree_passes():
    result = check({})
    assert (result.returncode, result.stderr) == (0, "")


@pytest.mark.parametrize(
    "name, text, fault",
    [
        ("cmd/main.c", 'run("SELECT 1");', "cmd/main.c:3: SQL belongs in"),
        ("cmd/main.c", 'run("select name from kernels");', "SQL belongs in"),
        ("cmd/main.c", 'run("DELETE "\n\t"FROM traces");', "SQL belongs in"),
        ("lib/analyze/render/text.h", '#define RANK "ORDER BY samples"', "SQL belongs in"),
        ("lib/analyze/judge/trust.c", "#include <sqlite3.h>", "may use SQLite"),
        ("lib/analyze/judge/trust.c", "int a = sqlite3_step(b);", "may use SQLite"),
        ("lib/analyze/judge/trust.c", '#include "render/text.h"', "judge may not include"),
        ("lib/common/base/text.c", '#include "store/store.h"', "base may not include"),
        ("lib/record/device/device.h", '#include "store/store.h"', "device may not include"),
        ("lib/analyze/store/store.c", '#include "../../record/device/device.h"', "may not include"),
        ("lib/analyze/extra/extra.c", "", "lib/analyze/extra has no place"),
        ("lib/analyze/store/store.h", '#include "judge/trust.h"', "a circle: "),
        ("lib/analyze/judge/trust.c", "void again(void)\n{\n\tshow();\n}\n", "trust.c calls"),
    ],
)
def test_a_fault_is_named(name, text, fault):
    result = check({name: text})
    assert result.returncode == 1 and fault in result.stderr
