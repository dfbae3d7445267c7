"""How often the gate of diff passes, fails or cannot tell."""

import itertools
import random
from collections import Counter

import test_diff_noise as noise


def gate():
    """Rates, not times. The kernel with a quarter of the samples is the one that grows."""
    shares, pairs = [0.4, 0.25, 0.15, 0.1, 0.05, *[0.01] * 5], 300
    print(f"diff --fail-above 5 on {pairs} seeded pairs each: passed, inconclusive, regression")
    rng = random.Random(1)
    for records, growth in itertools.product([10**4, 10**5, 10**6, 10**7], [1, 1.1, 1.2]):
        gates = Counter()
        for pair in range(pairs):
            before = [round(share * records) for share in shares]
            after = [before[0], round(growth * before[1]), *before[2:]]
            sizes = noise.sizes_of(pair)
            runs = noise.database("a", rng, before, sizes), noise.database("b", rng, after, sizes)
            gates[noise.check(*runs)["gate"]] += 1
        rates = (gates[name] / pairs for name in ("passed", "inconclusive", "regression"))
        print(f"  {records:>10,} records {growth - 1:+4.0%}", *(f"{rate:7.1%}" for rate in rates))
