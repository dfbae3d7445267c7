"""What diff says of an edit, with the real compiler and launches, and simulated counts."""

import shutil
import sqlite3
from contextlib import closing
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
        "padded": ((64, 64), (32, 32), 2, 64),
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


def lines_of(result, name):
    [kernel] = (kernel for kernel in result["kernels"] if kernel["name"] == name)
    return {(place["before_line"], place["after_line"]) for place in kernel["places"]}


def test_diff_says_what_an_edit_did_to_the_code():
    before = recorded("before", "before.db")
    Path("old").mkdir()
    shutil.copy("k.cl", "old")
    after = recorded("after", "after.db")
    result = diff(before, after)
    assert changes(result, "simd_width", "launch", "access", "accesses") == {
        "row_sums": [
            "all loads: 1 strided, now 1 contiguous",
            "launched as 4 groups of 256, now as 128 groups of 256",
            "the store y[i] was contiguous, now y[row] is uniform",
        ],
        "sums": ["SIMD32, now SIMD16", "launched as 3 groups of 1024, now as 64 groups of 48"],
        "swapped": [
            "the load a[row * n + column] was strided by 256 bytes, now contiguous",
            "the store out[row * n + column] was strided by 256 bytes, now contiguous",
        ],
        # Either of the new loads of b could be either of the old ones.
        "reindexed": [
            "all loads: 3 strided, now 3 contiguous",
            "the load a[k * n] was strided by 256 bytes, now a[k] is contiguous",
        ],
        "new_end": [],
        "untouched": [],
        "padded": [
            "the local memory load tile[get_local_id(0)][get_local_id(1)] was strided by 128 bytes"
            " with bank conflicts, now strided by 132 bytes with no known bank conflicts"
        ],
    }
    loops = changes(result, "loop")
    assert loops["new_end"] == loops["untouched"] == []
    for kernel, line, start, traffic in [
        ("row_sums", 1, "before, the loop at k.cl:8: 64 turns;", "128 B in 1 load"),
        ("row_sums", 0, "after, the loop at k.cl:10: 2 turns;", "128 B in 1 load"),
        ("sums", 0, "after, the loop at k.cl:19: 64 turns;", "64 B in 1 load"),
        ("reindexed", 0, "after, the body:", " 3 load"),
    ]:
        assert loops[kernel][line].startswith(start) and traffic in loops[kernel][line]
    shown = flowed(text(before, after))
    assert all(line in shown for lines in changes(result).values() for line in lines)

    # The old load and the new "int lane" both stand on line 9.
    assert {(9, None), (None, 9)} <= lines_of(result, "row_sums")
    assert (9, 9) not in lines_of(result, "row_sums")

    # Without the old text, neither lines nor single accesses can be matched.
    shutil.rmtree("old")
    result = diff(before, after)
    assert lines_of(result, "row_sums") == {(None, None)}
    assert changes(result, "access", "accesses")["swapped"] == [
        "all loads: 1 strided, now 1 contiguous",
        "all stores: 1 strided, now 1 contiguous",
    ]

    # Other samples weigh the paths of a loop anew, and assumed arguments give other patterns.
    shutil.copy(after, "other.db")
    with closing(sqlite3.connect("other.db")) as db, db:
        db.execute(
            "UPDATE samples SET samples = samples + 9 * active, active = 10 * active"
            " WHERE location % 3 = 0"
        )
        db.execute("DELETE FROM picks")
        db.execute("UPDATE launches SET has_picks = 0")
    assert not any(changes(diff(after, "other.db")).values())
