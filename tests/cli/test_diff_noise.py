"""On seeded simulated runs, diff passes unchanged pairs and catches a regression of 20%.

Each run has the noise of counting, in records of uneven size, and besides that its kernels'
times vary by JITTER, as real runs do.
"""

import json
import random
from collections import Counter
from pathlib import Path

import pytest

import gpu_code
from database import Database
from harness import DATA, eustall
from simulator import Simulator

MODULE = DATA / "gpu-code" / "bmg" / "loaded.elf"
KERNELS = list(gpu_code.sections(MODULE.read_bytes()).values())
JITTER = 0.01
# The bit at which each count starts in an Xe2 record.
FIELDS = {"send": 61, "sbid": 77, "active": 101}

# How often a record holds each number of samples.
SIZES = {
    "small": {size: 0.75**size for size in range(1, 25)},
    "even": {size: 1 for size in range(1, 256)},
    "rarely full": {1: 60, 2: 20, 5: 12, 255: 8},
}


def draw(rng, records, places, sizes):
    """{(place, samples in the record): records}, with places as in Zipf's law."""
    mean = records * rng.gauss(1, JITTER)
    count = max(0, round(rng.gauss(mean, mean**0.5)))
    where = rng.choices(range(places), [1 / (rank + 1) for rank in range(places)], k=count)
    return Counter(zip(where, rng.choices(list(sizes), list(sizes.values()), k=count)))


def imported(path, rng, records, sizes):
    """A trace of raw records in the kernels of MODULE."""
    raw = []
    for kernel, count in zip(KERNELS, records):
        for (place, samples), repeats in draw(rng, count, 24, sizes).items():
            ip = (kernel.address + 16 * place & 0xFFFFFFFF) >> 3
            field = list(FIELDS.values())[place % len(FIELDS)]
            raw.append((ip | samples << field).to_bytes(64, "little") * repeats)
    Path("raw").write_bytes(b"".join(raw))
    eustall("import", "raw", "--layout", "xe2", "--rate", 1004, "-f", "-o", path)
    return path


def database(path, rng, records, sizes):
    """For more kernels and records than are worth drawing: their sums are nearly normal."""
    size, square = (sum(w * s**n for s, w in sizes.items()) / sum(sizes.values()) for n in (1, 2))
    Path(path).unlink(missing_ok=True)
    db = Database(path)
    stream = db.stream(db.trace(), records=sum(records), dispersion=square / size)
    for number, count in enumerate(records):
        mean = count * rng.gauss(1, JITTER)
        samples = max(0, round(rng.gauss(mean * size, (mean * square) ** 0.5)))
        db.samples(stream, db.kernel(f"k{number}"), 0, sbid=samples)
    return db.save()


def check(before, after, *options):
    """The report, whose verdict is also the exit status."""
    result = eustall(
        "diff", before, after, "--fail-above", 5, "--format", "json", *options, status=None
    )
    report = json.loads(result.stdout)
    statuses = {"passed": 0, "inconclusive": 1, "regression": 4}
    assert result.returncode == statuses[report["gate"]], result.stderr
    return report


def regressions(report):
    return {kernel["name"] for kernel in report["kernels"] if kernel["regression"]}


def sizes_of(pair):
    return list(SIZES.values())[pair % len(SIZES)]


def test_at_most_1_of_100_unchanged_pairs_fails():
    rng = random.Random(1)
    failures = beyond_the_limit = 0
    for pair in range(100):
        runs = [imported(path, rng, [8000, 1500, 200], sizes_of(pair)) for path in "ab"]
        report = check(*runs, "--module", MODULE)
        assert len(report["kernels"]) == len(KERNELS)
        failures += report["gate"] == "regression"
        beyond_the_limit += any(k["change_percent"]["estimate"] > 5 for k in report["kernels"])
    # The noise is such that a plain threshold would fail often.
    assert failures <= 1 and beyond_the_limit >= 25


def test_at_most_1_of_100_unchanged_pairs_fails_with_many_kernels():
    rng = random.Random(2)
    records = [1_000_000 // rank**2 for rank in range(1, 31)]
    gates = Counter()
    for pair in range(100):
        runs = [database(path, rng, records, sizes_of(pair)) for path in ("a.db", "b.db")]
        gates[check(*runs)["gate"]] += 1
    assert gates["regression"] <= 1 and gates["passed"] >= 90


@pytest.mark.parametrize(
    "sizes, records", [("small", 6000), ("even", 6000), ("rarely full", 40000)]
)
def test_a_regression_of_20_percent_is_caught_in_the_right_kernel(sizes, records):
    rng = random.Random(3)
    for _ in range(5):
        before = imported("a", rng, [2 * records, records, 200], SIZES[sizes])
        after = imported("b", rng, [2 * records, 1.2 * records, 200], SIZES[sizes])
        assert regressions(check(before, after, "--module", MODULE)) == {KERNELS[1].name}


@pytest.mark.parametrize("repeats, tolerance", [(10, 1e-9), (3000, 0.2)])
def test_the_dispersion_follows_from_the_sizes_of_the_records(repeats, tolerance):
    sizes = ([1] * 8 + [200]) * repeats
    random.Random(4).shuffle(sizes)
    records = ((0x100 | size << FIELDS["sbid"]).to_bytes(64, "little") for size in sizes)
    Path("raw").write_bytes(b"".join(records))
    eustall("import", "raw", "--layout", "xe2", "-o", "t")
    eustall("analyze", "t", "--db", "t.db")
    report = check("t", "t.db")
    expected = pytest.approx(1.5 * sum(size**2 for size in sizes) / sum(sizes), rel=tolerance)
    assert report["before"]["dispersion"] == report["after"]["dispersion"] == expected


def recorded(seed, rate, slowdown=1):
    steps = [
        {"ms": ms, "load": 0.5, "zipf": {"count": 24, "base": hex(kernel.address)}}
        for kernel, ms in zip(KERNELS, [100, round(100 * slowdown), 50])
    ]
    sim = Simulator("b580", seed=seed)
    path = f"{seed}.eustall"
    eustall("record", "--rate", rate, "-o", path, "--", *sim.command(*steps), env=sim.env)
    return path


@pytest.mark.parametrize("rate_before, rate_after", [(1004, 502), (753, 1757)])
def test_recordings_at_different_rates_differ_only_if_the_work_did(rate_before, rate_after):
    before = recorded(1, rate_before)
    same = check(before, recorded(2, rate_after), "--module", MODULE)
    totals = same["totals"]
    assert totals["after"] / totals["before"] == pytest.approx(rate_before / rate_after, rel=0.05)
    assert (totals["verdict"], regressions(same), same["weaknesses"]) == ("noise", set(), [])

    slower = check(before, recorded(3, rate_after, slowdown=1.2), "--module", MODULE)
    assert regressions(slower) == {KERNELS[1].name}
    change = slower["kernels"][0]["change_percent"]
    assert change["low"] < 20 < change["high"]
