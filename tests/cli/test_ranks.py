"""Many ranks of one job, whose modules, stacks and launches the analysis shares where it can."""

import json
from collections import Counter

import pytest

import gpu_code
import tracefile
from faults import Fault
from harness import SANITIZERS, eustall, report
from ranks import rank_trace
from tracefile import FRAME, LAUNCHES, OBSERVED, SITES, Trace, definition, launches, record

GPUS = ["0000:00:00.0", "0000:01:00.0"]


def launching(path, sites, process=0, timed=False, **options):
    """One kernel, and for each site its number, Python function, GPU and count of launches."""
    trace = Trace(streams=2, layout="pvc", **options)
    trace.load(trace.module(gpu_code.generated(7, "gemm")), [0x1000], key=1)
    entries, counts = [definition(OBSERVED, timed)], []
    for number, function, gpu, count in sites:
        entries += [
            definition(FRAME, number, f"p{function}\t/home/user/train.py\t1", process=process),
            tracefile.stack(number, [number], process),
            tracefile.site(number, "gemm", 1, number, pci_address=GPUS[gpu], process=process),
        ]
        counts.append(launches(number, count, 0.5, gpu_ns=1000 * timed, process=process))
    trace.chunk(SITES, b"".join(entries))
    trace.chunk(LAUNCHES, b"".join(counts))
    trace.reads((1, record(0x1040, "pvc", sbid=100)))
    return trace.save(path, end=2)


def launches_by_function(result):
    return {stack["frames"][-1]: stack["launches"] for stack in result["stacks"]}


def test_stacks_are_known_by_their_frames_and_not_by_their_numbers():
    first = launching("a", [(1, "forward", 0, 3), (2, "backward", 0, 50)], host="a")
    second = launching("b", [(1, "backward", 0, 700), (2, "step", 0, 9000)], host="b")
    result = report(first, second)
    assert launches_by_function(result) == {"forward": 3, "backward": 750, "step": 9000}
    assert [process["launches"] for process in result["processes"]] == [53, 9700]


@pytest.mark.parametrize("process", [0, 77, 2**32 - 101])
def test_definitions_may_have_any_numbers_in_any_order(process):
    numbers = [2**32 - 1, 40, *range(39, 0, -1), 41, 2**31]
    trace = launching("t", [(n, f"f{n}", 0, 1 + n % 99) for n in numbers], process)
    assert launches_by_function(report(trace)) == {f"f{n}": 1 + n % 99 for n in numbers}


def test_modules_are_shared_only_if_they_differ_in_nothing_but_their_address():
    elf = gpu_code.generated(7, "gemm")
    modules = [
        elf,
        gpu_code.moved(elf, 0x8000_F000_0000),
        gpu_code.rebuilt(elf, 1),
        elf.replace(b"generated.cl", b"elsewhere.cl"),
        elf.replace(b"gemm", b"gemv"),
    ]
    for number, module in enumerate(modules):
        trace = Trace(layout="pvc", host=f"node{number}")
        trace.load(trace.module(module), [0x1000])
        trace.reads((1, record(0x1040, "pvc", sbid=2**number)))
        trace.save(f"{number}.eustall", end=2)
    kernels = report(*(f"{number}.eustall" for number in range(len(modules))))["kernels"]
    assert Counter(kernel["samples"] for kernel in kernels) == Counter([1 + 2, 4, 8, 16])


@pytest.mark.parametrize(
    "options", [[], ["--kernel=kernel_1"], ["--device=node1"], ["--device=0"], ["--by=range"]]
)
def test_keeping_each_ranks_rows_for_a_database_does_not_change_the_report(options):
    traces = [rank_trace(f"{rank}.eustall", rank, 5, 40, 3, shapes=3) for rank in range(3)]
    sites = [(1, "forward", 0, 3), (2, "backward", 1, 50), (3, "never", 1, 0)]
    traces += [launching("a", sites, host="a"), launching("b", sites, host="b", timed=True)]
    shared = report(*traces, traces[0], *options)
    apart = eustall("analyze", *traces, traces[0], *options, "--db=t.db", "--format=json")
    assert shared["stacks"] and shared == json.loads(apart.stdout)


def test_an_allocation_that_fails_gives_an_error_or_the_whole_report():
    traces = [rank_trace(f"{rank}.eustall", rank, 2, 6, 2) for rank in range(3)]
    command = ["analyze", *traces, "--by=kernel", "--format=csv"]
    counter = Fault.allocation(0)
    whole = eustall(*command, env=counter.env()).stdout
    failures = 0
    for number in range(1, counter.seen, counter.seen // (30 if SANITIZERS else 150)):
        fault = Fault.allocation(number)
        result = eustall(*command, env=fault.env(), status=None)
        assert (result.returncode, result.stdout) == (0, whole) or (
            result.returncode == 1 and result.stderr.startswith("eustall: ")
        ), number
        failures += result.returncode
    assert failures > 10
