"""The files that lib/common/gpu/quantities.h cannot generate agree with it.

They are read as text, so that a failure names the file even if eustall cannot start.
"""

import re
import sqlite3

import pytest
from harness import SOURCE
from reports import SCHEMA

LIST = (SOURCE / "lib/common/gpu/quantities.h").read_text().split("EUSTALL_QUANTITIES(X)")[1]
ENTRIES = dict(re.findall(r"\tX\((\w+)(.*?)\)(?: \\\n|\n\n)", LIST, re.DOTALL))
MANUAL = (SOURCE / "man/eustall-report.5.scd").read_text()


def having(member):
    names = [name for name, entry in ENTRIES.items() if member in entry]
    assert names
    return names


@pytest.mark.parametrize("name", having(""))
def test_a_quantity_has_a_column_that_older_databases_may_lack(name):
    db = sqlite3.connect(":memory:")
    db.executescript((SOURCE / "schema/tables.sql").read_text())
    columns = db.execute("SELECT name, type, \"notnull\" FROM pragma_table_info('kernels')")
    assert (name, "INTEGER", 0) in columns, f"add {name} INTEGER to kernels in schema/tables.sql"


@pytest.mark.parametrize("name", having(".in_json"))
def test_a_quantity_in_json_is_in_the_schema(name):
    properties = SCHEMA["$defs"]["kernel"]["properties"]
    assert name in properties, f"add {name} to kernel in schema/report.schema.json"


@pytest.mark.parametrize("name", having(".in_json"))
def test_a_quantity_in_json_is_in_the_manual(name):
    paragraph = MANUAL.split("\n*kernels*\n")[1].split("\n\n")[0]
    assert f"*{name}*" in paragraph, f"add {name} under *kernels* in man/eustall-report.5.scd"


@pytest.mark.parametrize("name", having(".csv"))
def test_a_quantity_in_csv_is_in_the_manual(name):
    columns = MANUAL.split("\n|  kernel\n:  ")[1].split("\n")[0].split(", ")
    assert name in columns, f"add {name} to the CSV columns in man/eustall-report.5.scd"


@pytest.mark.parametrize("name", having(".ze_info_key"))
def test_the_manual_tells_that_a_trace_keeps_a_quantity(name):
    key = re.search(r'ze_info_key = "(\w+)"', ENTRIES[name])[1]
    row = (SOURCE / "man/eustall-trace.5.scd").read_text().split("|  .ze_info\n")[1].split("\n")[0]
    assert key in re.findall(r"\w+", row), f"add {key} to .ze_info in man/eustall-trace.5.scd"


def test_no_quantity_moves_the_columns_of_csv():
    released = ["simd_width", "registers", "spill_bytes", "local_memory_bytes", "threads_per_eu"]
    assert having("EUSTALL_CSV_BEFORE_LAUNCHES") == released, "use EUSTALL_CSV_AT_END"
