"""Adds verdicts up, and holds the sums against what is required of eustall."""

from collections import Counter

from judge import MISPLACED, RIGHT, UNKNOWN, UNMATCHED, VERDICTS, WRONG

LEAST_RIGHT, MOST_WRONG = 0.95, 0.003
LEAST_KERNELS, LEAST_ACCESSES = 150, 1500
# These are judged where they are given.
ASPECTS = "lines", "bytes", "lanes", "items", "invariance", "conflicts", "flops"


class Tally:
    def __init__(self, kernels=0, counts=()):
        self.kernels, self.counts = kernels, Counter(counts)

    def __add__(self, other):
        return Tally(self.kernels + other.kernels, self.counts + other.counts)

    def add(self, findings):
        self.kernels += any(f.aspect == "pattern" and f.verdict in VERDICTS for f in findings)
        self.counts.update((finding.aspect, finding.verdict) for finding in findings)

    def count(self, aspect, verdicts=VERDICTS):
        return sum(self.counts[aspect, verdict] for verdict in verdicts)

    def share(self, aspect, verdicts, among=VERDICTS):
        total = self.count(aspect, among)
        return self.count(aspect, verdicts) / total if total else 0

    def share_right_where_given(self, aspect):
        return self.share(aspect, [RIGHT], [RIGHT, WRONG])


def failures(tally, is_whole):
    if is_whole and (tally.kernels < LEAST_KERNELS or tally.count("pattern") < LEAST_ACCESSES):
        yield f"fewer than {LEAST_KERNELS} kernels or {LEAST_ACCESSES} accesses were judged"
    if tally.share("pattern", [RIGHT]) < LEAST_RIGHT:
        yield f"fewer than {LEAST_RIGHT:.0%} of the patterns are right"
    if tally.share("pattern", [WRONG]) >= MOST_WRONG:
        yield f"{MOST_WRONG:.1%} of the patterns or more are wrong"
    for aspect in "lines", "bytes":
        if tally.share_right_where_given(aspect) < LEAST_RIGHT:
            yield f"fewer than {LEAST_RIGHT:.0%} of the answers about {aspect} are right"


def pattern_cells(tally):
    shares = [
        f"{tally.count('pattern', [verdict])} ({tally.share('pattern', [verdict]):.1%})"
        for verdict in (RIGHT, UNKNOWN, WRONG)
    ]
    apart = [tally.count("pattern", [verdict]) for verdict in (MISPLACED, UNMATCHED)]
    return [tally.kernels, tally.count("pattern"), *shares, *apart]


def aspect_cells(tally):
    for aspect in ASPECTS:
        given, share = tally.count(aspect, [RIGHT, WRONG]), tally.share_right_where_given(aspect)
        yield f"{f'{share:.1%}' if given else '-'} of {given}/{tally.count(aspect)}"


def aligned(rows):
    widths = [max(len(str(cell)) for cell in column) for column in zip(*rows)]
    return "".join(
        "  ".join([f"{name:{widths[0]}}", *(f"{c:>{w}}" for c, w in zip(cells, widths[1:]))]) + "\n"
        for name, *cells in rows
    )


def table(gpu, tallies):
    patterns = [[gpu, "kernels", "accesses", RIGHT, UNKNOWN, WRONG, MISPLACED, UNMATCHED]]
    patterns += [[name, *pattern_cells(tally)] for name, tally in tallies.items()]
    others = [["right of given/all", *ASPECTS]]
    others += [[name, *aspect_cells(tally)] for name, tally in tallies.items()]
    return f"{aligned(patterns)}\n{aligned(others)}"
