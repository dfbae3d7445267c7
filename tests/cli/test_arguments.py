"""What a trace keeps of the arguments of launches. The driver is the mock."""

import contextlib
import os
import signal
import struct
import subprocess
from collections import Counter
from pathlib import Path

import pytest

from harness import needs_disassembler
from programs import PVC_ELF, program, record, run_step, start_recording, wait_for_file
from recording import wait_until
from tracefile import ARGUMENTS, Pointer, definitions, picks

pytestmark = needs_disassembler

# Where gemm_naive(a, b, c, n) has these in its payload.
GLOBAL_OFFSET, A, B, C, N = 0, 24, 32, 40, 48
ADDRESS = 0x7F12_3456_7800
LOAD = f"load:{PVC_ELF}"
POINTERS = [f"set:0,8,{ADDRESS:x}", f"set:1,8,{ADDRESS + 100:x}", "set:2,8,0"]
NAIVE = [LOAD, "kernel:gemm_naive", *POINTERS]
SAMPLE = run_step("gemm_naive+0x2c8")


def picks_in(path="t.eustall"):
    return list(picks(Path(path).read_bytes()))


def run(*steps, name="ze-linked", **settings):
    record(program(name), *steps, **settings)
    return picks_in()


def set_n(n):
    return f"set:3,4,{n:x}"


def number(pick, offset=N):
    return struct.unpack("<I", pick.arguments[offset])[0]


def weights(found):
    total = Counter()
    for pick in found:
        total[number(pick)] += pick.weight
    return total


@pytest.mark.parametrize(
    "name, env", [("ze-linked", {}), ("ze-dlopen", {}), ("ze-dlopen", {"DEEPBIND": "1"})]
)
def test_a_number_is_kept_and_of_a_pointer_only_its_place_in_a_cache_line(name, env):
    steps = [*NAIVE, set_n(1000), "offset:5", "launch:1,8,2", SAMPLE]
    [pick] = run(*steps, name=name, env=env)
    assert (pick.symbol, pick.group_count, pick.weight) == ("gemm_naive", (8, 2, 1), 1)
    assert (number(pick), number(pick, GLOBAL_OFFSET)) == (1000, 5)
    assert [pick.arguments[at] for at in (A, B)] == [Pointer(0), Pointer(100 - 64)]
    assert pick.arguments[C] + pick.arguments[C + 4] == bytes(8)
    held = subprocess.check_output(["zstd", "-dc", "t.eustall"])
    assert struct.pack("<Q", ADDRESS)[1:6] not in held


@pytest.mark.parametrize("option", ["--no-arguments", "--no-launches"])
def test_none_is_kept_on_request(option):
    run(*NAIVE, set_n(0x1234567), "launch:1", SAMPLE, options=[option])
    assert ARGUMENTS not in [kind for kind, *_ in definitions(Path("t.eustall").read_bytes())]
    assert struct.pack("<I", 0x1234567) not in subprocess.check_output(["zstd", "-dc", "t.eustall"])


def test_a_kernel_without_samples_leaves_none():
    steps = [*NAIVE, set_n(1), "launch:1", "kernel:gather_sum", *POINTERS, "launch:1", SAMPLE]
    assert [pick.symbol for pick in run(*steps)] == ["gemm_naive"]


def test_cooperative_indirect_and_multiple_launches_have_theirs():
    found = run(*NAIVE, set_n(9), "other-ways", SAMPLE)
    assert [(number(pick), pick.group_count[0]) for pick in found] == [(9, 2)] + [(9, 0)] * 3


def test_a_regular_list_has_those_from_when_it_was_filled():
    fill = [set_n(1), "launch:1", set_n(2), "launch:1", set_n(3)]
    assert weights(run(*NAIVE, "list:regular", *fill, "execute:4", SAMPLE)) == {1: 4, 2: 4}


def test_a_new_kernel_with_an_old_handle_has_none_of_the_old_arguments():
    steps = [*NAIVE, set_n(1), "offset:5", "destroy-kernel", "kernel:gemm_naive", "launch:1"]
    [pick] = run(*steps, SAMPLE)
    assert number(pick, GLOBAL_OFFSET) == 0 and not {A, B, C, N} & set(pick.arguments)


def test_an_argument_can_grow_and_one_that_is_too_large_is_unknown():
    steps = ["set:3,4,1", "launch:1", "set:3,4000,2", "launch:1", "set:3,9000,3", "launch:1"]
    found = run(*NAIVE, *steps, SAMPLE)
    assert [number(pick) for pick in found[:2]] == [1, 2] and N not in found[2].arguments
    assert [pick.arguments[B] for pick in found] == [Pointer(36)] * 3


def test_none_is_known_once_the_program_has_an_unseen_way_to_set_them():
    steps = [set_n(1), "launch:1", "extension:zexMockKernelSetArgumentVariable", "launch:1"]
    assert [bool(pick.arguments) for pick in run(*NAIVE, *steps, SAMPLE)] == [True, False]


def test_a_tracer_of_the_programs_own_sees_the_arguments_too():
    result = record(program("ze-linked"), *NAIVE, "tracer", set_n(6), "launch:1", SAMPLE)
    assert (result.stdout, weights(picks_in())) == ("traced 3\n", {6: 1})


def test_few_launches_stand_for_a_million_whose_arguments_drift():
    count = 1_000_000
    # After so long a silence the recorder may be restarting its stream, and would lose the sample.
    found = run(*NAIVE, SAMPLE, f"sweep:{count},{count}")
    assert [number(pick) for pick in found[:16]] == list(range(16)) and len(found) <= 144
    total = sum(pick.weight for pick in found)
    assert total == pytest.approx(count, rel=1 / 8)
    mean = sum(number(pick) * pick.weight for pick in found) / total
    assert mean == pytest.approx(count / 2, rel=0.1)


@pytest.mark.parametrize("period", [2, 4])
def test_sets_that_take_turns_get_equal_shares_and_are_stored_once(period):
    found = weights(run(*NAIVE, f"sweep:65536,{period}", SAMPLE))
    assert list(found.values()) == pytest.approx([65536 / period] * period, rel=0.001)
    kinds = [kind for kind, *_ in definitions(Path("t.eustall").read_bytes())]
    assert kinds.count(ARGUMENTS) == period


def test_a_forked_child_inherits_the_arguments_and_picks_for_itself():
    steps = [set_n(4), "launch:1000", "fork", "launch:2", set_n(5), "launch:1", "join", "launch:99"]
    found = run(*NAIVE, *steps, SAMPLE)
    assert weights(pick for pick in found if pick.process == 1) == {4: 2, 5: 1}
    assert set(weights(pick for pick in found if pick.process == 0)) == {4}


def test_launches_after_a_pause_are_picked_as_at_the_start():
    for name in "control", "ack":
        os.mkfifo(name)
    resume = "system:echo enable >control; head -1 ack"
    steps = [set_n(1), "launch:100000", resume, set_n(2), "launch:3", SAMPLE]
    found = run(*NAIVE, *steps, options=["-D", "-1", "--control", "fifo:control,ack"])
    assert weights(found)[2] == 3


def test_each_piece_has_arguments_for_a_kernel_that_runs_in_it():
    later = "system:n=$(ls t.part* | wc -l); until [ $(ls t.part* | wc -l) -gt $((n + 1)) ]"
    later += "; do sleep 0.01; done"
    steps = [set_n(1), "launch:5000", SAMPLE, later, set_n(2), "launch:3", SAMPLE, later]
    record(program("ze-linked"), *NAIVE, *steps, options=["--switch-output=100ms"])
    pieces = [picks_in(path) for path in sorted(Path().glob("t.part*"))]
    assert weights(pick for piece in pieces for pick in piece if pick.time_ns)[2] == 3
    assert [(2, 0)] in [[(number(pick), pick.time_ns) for pick in piece] for piece in pieces]


def test_a_killed_recorder_has_written_them():
    def written():
        with contextlib.suppress(AssertionError, struct.error):
            return picks_in()

    steps = [*NAIVE, set_n(8), "launch:2", SAMPLE, "touch:ran", "await:never"]
    with start_recording(program("ze-linked"), *steps) as recorder:
        wait_for_file("ran")
        wait_until(written)
        recorder.send_signal(signal.SIGKILL)
    assert weights(picks_in()) == {8: 2}
