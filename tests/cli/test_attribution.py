"""Which code a sample belongs to, by address and time."""

import random
from collections import Counter
from pathlib import Path

import pytest

import gpu_code
from harness import DATA, eustall, report
from tracefile import Trace, record

ELF = (DATA / "gpu-code/bmg/loaded.elf").read_bytes()
NAMES = list(gpu_code.sections(ELF))
HEAP = 0xFFFF8000_00000000


def load(trace, module, kernel, address, **options):
    """Put one kernel at this address, and the module's others far away."""
    addresses = [address if name == kernel else 0x70000000 for name in NAMES]
    trace.load(module, [HEAP + value for value in addresses], **options)


def places(trace, *arguments, status=0):
    entries = report(trace.save("t.eustall", end=10), *arguments, status=status)["ips"]
    return {(e["kernel"] or e["kind"], e["offset"] or e["ip"]): e["samples"] for e in entries}


def test_a_reused_address_is_told_apart_by_time():
    trace = Trace()
    module = trace.module(ELF)
    load(trace, module, "gemm_naive", 0x1000, time=1, until=2)
    load(trace, module, "gemm_tiled", 0x1000, time=2, until=3)
    arrivals = {0.5: 1, 1.5: 2, 2.05: 4, 2.5: 8, 3.05: 16, 4: 32}
    trace.reads(*[(time, record(0x1010, sbid=count)) for time, count in arrivals.items()])
    assert places(trace) == {
        ("unknown", "0x1010"): 1 + 32,
        ("gemm_naive", "0x10"): 2,
        ("ambiguous", "0x1010"): 4,
        ("gemm_tiled", "0x10"): 8 + 16,
    }


def test_the_same_code_is_one_location_wherever_and_however_often_it_is_loaded():
    trace = Trace()
    module = trace.module(ELF)
    for address in (0x5000, 0x1000, 0x1000):
        load(trace, module, "gemm_naive", address)
    trace.reads((1, record(0x52A0, sbid=3) + record(0x12A0, sbid=4)))
    [entry] = report(trace.save("t.eustall", end=2))["ips"]
    assert (entry["ip"], entry["offset"], entry["samples"]) == ("0x12a0", "0x2a0", 7)
    assert (entry["kernel"], entry["line"]) == ("gemm_naive", 13)


@pytest.mark.parametrize("layout", ["pvc", "xe2", "xe3p"])
def test_many_addresses_keep_exact_counts_through_blocks_streams_and_changes_of_code(layout):
    """The kernel lies at two addresses, and then another takes one of them. Some sums are large."""
    rng = random.Random(1)
    trace = Trace(streams=2, layout=layout)
    first, second = (trace.module(gpu_code.generated(500, name)) for name in ("first", "second"))
    trace.load(first, [0x10000], time=1, until=4)
    trace.load(first, [0x20000], time=1)
    trace.load(second, [0x10000], time=5)
    # Bare addresses that differ only in their high bits compete for the same table entries.
    addresses = [base + 16 * n for base in (0x10000, 0x20000) for n in range(500)]
    addresses += [0x100000 * high + 8 * low for high in range(1, 200) for low in range(10)]
    expected = Counter()
    for time, at_0x10000 in (2, "first"), (3, "first"), (4.5, None), (6, "second"), (7, "second"):
        for stream in range(2):
            records = []
            for address in rng.choices(addresses, k=4000) + [0x10010, 0x20010, 0x100000] * 300:
                counts = {"sbid": rng.randrange(1, 256), "active": rng.randrange(256)}
                records.append(record(address, layout, **counts))
                kernel = {1: at_0x10000, 2: "first"}.get(address >> 16)
                place = (kernel, hex(address & 0xFFFF)) if kernel else ("unknown", hex(address))
                expected[place] += sum(counts.values())
            trace.reads((time, b"".join(records)), stream=stream)
    assert places(trace) == expected


def test_recorded_and_given_copies_of_a_kernel_share_their_locations():
    elf = gpu_code.generated(7, "twice")
    Path("module.elf").write_bytes(elf)
    trace = Trace(layout="pvc")
    trace.load(trace.module(elf), [0x1000])
    trace.reads((1, record(0x1010, "pvc", sbid=3) + record(0x5010, "pvc", sbid=4)))
    [entry] = report(trace.save("t.eustall", end=2), "--module", "module.elf@0x5000")["ips"]
    assert (entry["kernel"], entry["offset"], entry["samples"]) == ("twice", "0x10", 7)


def test_code_on_one_gpu_does_not_collide_with_code_on_another():
    trace = Trace(streams=2)
    module = trace.module(ELF)
    load(trace, module, "gemm_naive", 0x1000, pci_address="0000:00:00.0")
    load(trace, module, "gemm_tiled", 0x1000, pci_address="0000:01:00.0")
    trace.reads((1, record(0x1000, sbid=1)), stream=0)
    trace.reads((1, record(0x1000, sbid=2)), stream=1)
    assert places(trace) == {("gemm_naive", "0x0"): 1, ("gemm_tiled", "0x0"): 2}


def test_code_on_a_gpu_that_was_not_recorded_takes_no_samples():
    trace = Trace()
    module = trace.module(ELF)
    load(trace, module, "gemm_naive", 0x1000, pci_address="0000:00:00.0")
    for address in (0x1000, 0x5000):
        load(trace, module, "gemm_tiled", address, pci_address="0000:01:00.0")
    trace.reads((1, record(0x1000, sbid=1) + record(0x5000, sbid=2)))
    assert places(trace) == {("gemm_naive", "0x0"): 1, ("unknown", "0x5000"): 2}


def test_xe3p_compares_the_whole_address():
    trace = Trace(layout="xe3p")
    load(trace, trace.module(ELF), "gemm_naive", 0x1000)
    hits = record(0x8000_00001010, "xe3p", sbid=1) + record(0x1010, "xe3p", sbid=2)
    trace.reads((1, hits + record(0x8001_00001010, "xe3p", sbid=4)))
    assert places(trace) == {("gemm_naive", "0x10"): 3, ("unknown", "0x800100001010"): 4}


@pytest.mark.parametrize(
    "broken",
    [b"not an ELF", ELF[:3000], open("/bin/true", "rb").read()],
    ids=["junk", "cut", "foreign"],
)
def test_a_broken_module_costs_only_its_own_names(broken):
    trace = Trace()
    trace.load(trace.module(broken), [0x9000])
    load(trace, trace.module(ELF), "gemm_naive", 0x1000)
    trace.reads((1, record(0x1000, sbid=1) + record(0x9000, sbid=2)))
    assert places(trace) == {("gemm_naive", "0x0"): 1, ("unknown", "0x9000"): 2}
    assert "1 of 2 recorded modules" in eustall("analyze", "t.eustall").stdout


def test_a_kernel_filter_keeps_only_matching_kernels():
    trace = Trace()
    trace.load(trace.module(ELF), [0x1000 * (n + 1) for n in range(len(NAMES))])
    trace.reads((1, b"".join(record(0x1000 * n, sbid=1 + n) for n in range(len(NAMES) + 1))))
    expected = {(name, "0x0"): n + 2 for n, name in enumerate(NAMES) if name.startswith("gemm")}
    assert places(trace, "--kernel", "gemm*") == expected
    assert report("t.eustall", "--kernel", "gemm*")["totals"]["samples"] == sum(expected.values())
    assert "No sampled kernel" in eustall("analyze", "t.eustall", "--kernel", "none").stdout


@pytest.mark.parametrize("runtime", [0, 1, 2])
def test_each_further_runtime_has_its_heap_64_kib_on_with_5_level_paging(runtime):
    heap = 0x8000_00000000 + runtime * ((1 << 40) + 0x10000)
    trace = Trace()
    trace.load(trace.module(ELF), [heap + 0x10000 * (n + 1) for n in range(len(NAMES))])
    trace.reads((1, record(0x20010, sbid=1)))
    assert places(trace) == {(NAMES[1], "0x10"): 1}


def test_candidates_survive_a_database_and_go_with_a_filter():
    trace = Trace()
    module = trace.module(ELF)
    load(trace, module, "gemm_naive", 0x1000)
    load(trace, module, "gemm_tiled", 0x1000)
    trace.reads((1, record(0x1000, sbid=5)))
    candidates = report(trace.save("t.eustall", end=2), "--db", "t.db")["candidates"]
    assert [(c["name"], c["samples"], c["concurrent_samples"]) for c in candidates] == [
        ("gemm_naive", 5, 5),
        ("gemm_tiled", 5, 5),
    ]
    assert report("t.db", "t.eustall")["candidates"] == candidates
    assert report("t.db", "--kernel", "x")["candidates"] == []
