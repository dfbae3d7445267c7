"""What diff says of an edit, with the real compiler and launches, and simulated counts."""

import shutil
from pathlib import Path

from diffs import diff, text
from harness import DATA
from modelled import modelled
from pairs import Buffer, argument_word
from reports import flowed
from stack import record_launches

FLOATS = Buffer("float", 0)


def recorded(version, name):
    """The program is edited in place, so k.cl is always that of the latest run."""
    is_after = version == "after"
    table = {
        "row_sums": ((32768 if is_after else 1024, 1), (256, 1), 2, 64),
        "sums": ((3072, 1), (48 if is_after else 1024, 1), 2, 64),
        "swapped": ((64, 64), (32, 8), 2, 64),
        "reindexed": ((1024, 1), (256, 1), 3, 64),
        "new_end": ((1024, 1), (256, 1), 2, 64),
        "untouched": ((1024, 1), (256, 1), 2, 8),
    }
    launches = [
        {
            "kernel": kernel,
            "dimensions": 2,
            "global_offset": (0, 0, 0),
            "global_size": (*items, 1),
            "group_size": (*group, 1),
            "arguments": map(argument_word, [*[FLOATS] * buffers, number]),
        }
        for kernel, (items, group, buffers, number) in table.items()
    ]
    shutil.copy(DATA / f"gpu-code/edit/{version}.cl", "k.cl")
    flags = f"-cl-std=CL2.0 -g -s {Path('k.cl').resolve()}"
    record_launches("bmg", "k.cl", flags, f"{version}.bin", launches)
    modelled("t.eustall", name)
    Path("t.eustall").unlink()
    return name


def changes(result, *kinds):
    return {
        kernel["name"]: sorted(
            line
            for change in kernel["code_changes"]
            if change["kind"] in kinds or not kinds
            for line in change["lines"]
        )
        for kernel in result["kernels"]
    }


def test_diff_says_what_an_edit_did_to_the_code():
    before = recorded("before", "before.db")
    Path("old").mkdir()
    shutil.copy("k.cl", "old")
    after = recorded("after", "after.db")
    result = diff(before, after)
    import pprint; pprint.pp(changes(result), width=200)
    print(text(before, after, "--top", 20))
    assert 0
