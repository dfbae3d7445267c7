"""What Oclgrind saw, as it would appear in a message of a given form."""

import math
import re
from collections import Counter, defaultdict, namedtuple
from functools import cache, cached_property, partial
from itertools import groupby

LINE_BYTES = 64
# Rows of a work-group that are wider than this are judged one by one.
SHORT_ROW = 4
# So that the edges of an array may differ, a stride need hold only for so many.
SHARE_OF_ROWS, SHARE_OF_LANES = 0.5, 0.9
# The lanes that ask at once, the banks, and the bytes of each.
BANK_MODELS = (16, 16, 4), (32, 64, 8)

# Which lanes of a thread a message serves, and the bytes of each. A block has one address.
Form = namedtuple("Form", "simd_width first_lane lanes bytes is_block")


def form_of(text, simd_width):
    """From the instruction, so that nothing of it rests on eustall's own reading."""
    lanes, first_lane = map(int, re.search(r"\((\d+)\|M(\d+)\)", text).groups())
    bits, count, channels = re.search(
        r"\.d(\d+)(?:u32h?)?(?:x(\d+))?t?(?:\.([xyzw]+))?\.", text
    ).groups()
    size = int(bits) // 8 * (len(channels) if channels else int(count or 1))
    if "(W" in text:
        return Form(simd_width, 0, simd_width, size, lanes == 1)
    return Form(simd_width, first_lane, lanes, size, False)


def mean(weights, function):
    return sum(function(item) * weight for item, weight in weights.items()) / weights.total()


@cache
def steps_of(lanes):
    return Counter((b - a) / (j - i) for (i, a), (j, b) in zip(lanes, lanes[1:]))


def units_of(lanes, offset, size, unit_bytes):
    """The numbers of the bytes, words or lines that these lanes touch."""
    starts = {address + offset for _, address in lanes}
    return {
        unit
        for start in starts
        for unit in range(start // unit_bytes, (start + size - 1) // unit_bytes + 1)
    }


@cache
def touched_lines(lanes, offset, size):
    return len(units_of(lanes, offset, size, LINE_BYTES))


@cache
def fewest_lines(lanes, offset, size):
    return math.ceil(len(units_of(lanes, offset, size, 1)) / LINE_BYTES)


@cache
def conflicts_of(model, lanes, offset, size):
    """How many times as long it takes as the same words would without conflicts."""
    at_once, banks, bank_bytes = model
    together = groupby(lanes, lambda lane: lane[0] // at_once)
    parts = [units_of(part, offset, size, bank_bytes) for _, part in together]
    taken = sum(max(Counter(word % banks for word in words).values()) for words in parts)
    return taken / sum(math.ceil(len(words) / banks) for words in parts)


class Truth:
    """Of some executions. Each is a tuple of (lane, address), counted whole and row by row."""

    def __init__(self, site, form, is_of_turn, executions, rows):
        self.site, self.form, self.is_of_turn = site, form, is_of_turn
        self.executions, self.rows = executions, rows

    @cached_property
    def is_single(self):
        return mean(self.rows, lambda lanes: len(lanes) == 1) >= SHARE_OF_LANES

    @cached_property
    def steps(self):
        """How often each row that has neighbours occurs, or else each whole execution."""
        for weights in self.rows, self.executions:
            if found := Counter({lanes: n for lanes, n in weights.items() if len(lanes) > 1}):
                return found
        return Counter()

    @cached_property
    def strides(self):
        """The one stride that holds; else the several, if each row has one; else none."""
        all_steps, pure = Counter(), Counter()
        for lanes, weight in self.steps.items():
            for step, count in steps_of(lanes).items():
                all_steps[step] += count * weight
            if len(steps_of(lanes)) == 1:
                pure[step] += weight
        for usual, count in all_steps.most_common(1):
            if (
                pure[usual] >= SHARE_OF_ROWS * self.steps.total()
                and count >= SHARE_OF_LANES * all_steps.total()
            ):
                return [usual]
        return sorted(pure) if pure.total() >= SHARE_OF_LANES * self.steps.total() else []

    def patterns(self, size):
        """Those of the addresses, for elements of this size. Turns or launches may differ."""
        if not self.steps:
            return {"single"}
        names = {
            "uniform" if not stride else "contiguous" if abs(stride) <= size else "strided"
            for stride in self.strides
        }
        return names or {"irregular"}

    @cached_property
    def is_gather(self):
        return self.site.is_gather(self.form.simd_width)

    @cached_property
    def active_lanes(self):
        return mean(self.executions, len)

    def costs(self, *functions):
        """Their means, for each offset that the message may have if it was split or merged."""
        size, whole, executions = self.form.bytes, self.site.bytes, self.executions
        if self.form.is_block and self.strides not in ([], [0]) and not self.is_single:
            # Each lane gets its own element of the block, which may serve only some of them.
            executions = Counter()
            for lanes, weight in self.executions.items():
                executions[lanes[: max(1, size // whole)]] += weight
            size = whole
        least, most = sorted((0, whole - size))
        return [
            [mean(executions, lambda lanes: cost(lanes, offset, size)) for cost in functions]
            for offset in range(least, most + 1, max(min(size, whole, 4), (most - least) // 4))
        ]

    @cached_property
    def cache_lines(self):
        return self.costs(touched_lines, fewest_lines)

    @cached_property
    def conflicts(self):
        return self.costs(*(partial(conflicts_of, model) for model in BANK_MODELS))

    def __str__(self):
        names = "single" if self.is_single else "/".join(sorted(self.patterns(self.form.bytes)))
        strides = ",".join(f"{stride:g}" for stride in self.strides[:6])
        name = "conflicts" if self.site.is_local else "cache_lines"
        cost = f"{name}=" + ",".join(sorted({f"{a:.1f}/{b:.1f}" for a, b in getattr(self, name)}))
        words = [
            f"gather ({names})" if self.is_gather else names,
            strides,
            cost,
            f"lanes={self.active_lanes:.1f} items={min(self.site.item_counts)}-"
            f"{max(self.site.item_counts)} moves={self.site.moves} bytes={self.site.bytes}",
            "guarded by data" * self.site.is_guarded,
        ]
        return " ".join(filter(None, words))


class Site:
    """One access of the source, over all launches of its kernel."""

    def __init__(self, record):
        for key in "position", "callers", "loops", "kind", "is_local", "bytes":
            setattr(self, key, record[key])
        self.threads, self.address_loads, self.item_counts = [], set(), set()
        self.moves, self.is_guarded = [None] * len(self.loops), False

    def add(self, record, row_items, sites):
        self.threads += [(*thread, row_items) for thread in record["threads"]]
        self.address_loads.update(sites[number] for number in record["address_loads"])
        self.item_counts.update(record["item_counts"])
        self.is_guarded |= record["is_guarded"]
        self.moves = [a if b is None else a or b for a, b in zip(self.moves, record["moves"])]

    @cache
    def executions(self, simd_width, first_lane, count):
        """As (weight, turns, lanes, rows)."""
        found = []
        for weight, turns, column, addresses, row_items in self.threads:
            for start in range(first_lane, len(addresses), simd_width):
                numbered = enumerate(addresses[start : start + count], start)
                lanes = tuple(
                    (i - start, address) for i, address in numbered if address is not None
                )
                rows = defaultdict(list)
                for lane in lanes:
                    is_wide = row_items > SHORT_ROW
                    rows[is_wide and (column + start + lane[0]) // row_items].append(lane)
                if lanes:
                    found.append((weight, turns, lanes, [tuple(row) for row in rows.values()]))
        return found

    @cache
    def differs_by_lane(self, simd_width):
        executions = self.executions(simd_width, 0, simd_width)
        return any(len({address for _, address in lanes}) > 1 for _, _, lanes, _ in executions)

    def is_gather(self, simd_width):
        return any(s.kind == "atomic" or s.differs_by_lane(simd_width) for s in self.address_loads)

    @cache
    def truths(self, form, by_turn=False):
        """That of all executions, or one for each turn of each loop."""
        parts = defaultdict(lambda: (Counter(), Counter()))
        for weight, turns, lanes, rows in self.executions(*form[:3]):
            for key in [*enumerate(turns), tuple(turns)] if by_turn else [None]:
                parts[key][0][lanes] += weight
                for row in rows:
                    parts[key][1][row] += weight
        return [Truth(self, form, by_turn, *part) for part in parts.values()]


def sites_of(launches):
    """Of one kernel."""
    by_name = {}
    for launch in launches:
        sites = [by_name.setdefault(record["name"], Site(record)) for record in launch["sites"]]
        for site, record in zip(sites, launch["sites"]):
            site.add(record, launch["row_items"], sites)
    return list(by_name.values())
