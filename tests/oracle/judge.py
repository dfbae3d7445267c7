"""Holds eustall's answers about one kernel against the truth. README.md has the rules."""

import json
from collections import Counter, defaultdict, namedtuple
from statistics import mean

from truth import form_of, sites_of

# From the worst. An aspect that does not apply has no verdict.
WRONG, MISPLACED, UNKNOWN, RIGHT = VERDICTS = "wrong", "misplaced", "unknown", "right"
UNMATCHED = "unmatched"

# `where` is a message's offset, line and column, or None for the whole kernel.
Finding = namedtuple("Finding", "aspect verdict where answer truth")


def right_if(condition):
    return RIGHT if condition else WRONG


def is_near(said, true):
    return abs(said - true) <= max(1, 0.25 * true)


def judge_pattern(message, truth):
    said, stride = message["pattern"], message["stride_bytes"]
    if said in (None, "unknown"):
        return UNKNOWN
    if said == "gather":
        return right_if(truth.is_gather)
    if said == "single":
        return right_if(truth.is_single)
    if not truth.steps and truth.site.is_guarded:
        # The data left one lane at a time, which refutes no pattern and confirms none.
        return None
    if not truth.steps:
        # The compiler may load for all lanes what only one of them needs.
        return right_if(said == "uniform")
    # A lane's element is that of the message, or that of the source which was split into several.
    patterns = truth.patterns(truth.site.bytes if truth.form.is_block else truth.form.bytes)
    in_source = truth.patterns(max(truth.form.bytes, truth.site.bytes))
    if said == "irregular":
        return right_if(not truth.is_gather and (patterns == {said} or len(patterns) > 1))
    if len(truth.strides) > 1:
        # Where the stride varies, "strided" without a number says just that.
        return right_if(stride is None and (patterns == {said} or said == "strided"))
    is_named = {said} == patterns or ({said} == in_source and not truth.form.is_block)
    return right_if(is_named and (stride is None or [stride] == truth.strides))


def judge_lines(message, truth):
    said = message["cache_lines"], message["fewest_cache_lines"]
    if truth.site.is_local or (said[0] is None and truth.is_gather):
        return None
    if said[0] is None:
        return UNKNOWN
    return right_if(any(all(map(is_near, said, true)) for true in truth.cache_lines))


def judge_lanes(message, truth):
    if message["active_lanes"] is None:
        return None if truth.site.is_guarded else UNKNOWN
    return right_if(is_near(message["active_lanes"], truth.active_lanes))


def judge_items(message, truth):
    said, counts = message["active_items"], truth.site.item_counts
    if truth.is_of_turn:
        return None
    if said is None:
        return None if truth.site.is_guarded else UNKNOWN
    return right_if(0.9 * min(counts) <= said <= 1.1 * max(counts))


def judge_invariance(message, truth):
    """In the loop of the source at which the machine's loop branches back."""
    end, loops = [message["loop_line"] or 0, message["loop_column"] or 0], truth.site.loops
    levels = [i for i, (first, _) in enumerate(loops) if first == end]
    levels = levels or [i for i, (first, last) in enumerate(loops) if first <= end <= last]
    moves = truth.site.moves[levels[-1]] if levels else None
    if moves is None:
        return None
    if message["loop_invariant"] is None:
        return UNKNOWN
    return right_if(message["loop_invariant"] != moves)


def judge_conflicts(message, truth):
    said = message["bank_conflicts"]
    if not truth.site.is_local or (said is None and truth.is_gather):
        return None
    if said is None:
        return RIGHT if any(min(c) < 2 and max(c) > 1 for c in truth.conflicts) else UNKNOWN
    milder = [min(by_model) for by_model in truth.conflicts]
    return right_if(any(said / 2 < ways < said * 2 and (ways > 1 or said == 1) for ways in milder))


JUDGES = {
    "pattern": judge_pattern,
    "lines": judge_lines,
    "lanes": judge_lanes,
    "items": judge_items,
    "invariance": judge_invariance,
    "conflicts": judge_conflicts,
}


def rank(verdict):
    return VERDICTS.index(verdict or RIGHT)


def place_of(message):
    kind = message["class"].split("_")[-1]
    return kind, ".slm" in message["text"], message["line"], message["column"]


def sites_at(message, sites):
    wanted = *place_of(message), sorted(json.loads(message["callers"]))
    return [s for s in sites if (s.kind, s.is_local, *s.position, sorted(s.callers)) == wanted]


def judge_message(message, sites, is_copy):
    """The verdict on each aspect, and the truth. Of several that it may stand for, the best."""
    form = form_of(message["text"], message["simd_width"])
    # Where a loop was unrolled, a message may stand for only some of its turns.
    is_unrolled = is_copy or any(form.bytes > site.bytes for site in sites)
    best = [], {}, None
    for by_turn in (False, True)[: 1 + is_unrolled]:
        for truth in (truth for site in sites for truth in site.truths(form, by_turn)):
            verdicts = {aspect: judge(message, truth) for aspect, judge in JUDGES.items()}
            ranks = [rank(verdict) for verdict in verdicts.values()]
            if ranks > best[0] and (verdicts["pattern"] or not by_turn):
                best = ranks, verdicts, truth
            if best[1] and WRONG not in best[1].values():
                return best[1:]
    return best[1:]


def is_misplaced(message, is_shared, sites, unclaimed):
    """Whether an answer that is wrong about the access at its position is about another."""
    kind, is_local, line, _ = place_of(message)
    alike = [site for site in sites if (site.kind, site.is_local) == (kind, is_local)]
    on_line = {site for site in alike if site.position[0] == line}
    if message["pattern"] == "gather":
        # Of `a[i] > a[j] ? a[i] : a[j]`, the compiler selects the address and loads once.
        if sum(site.is_guarded for site in on_line & unclaimed) >= 2:
            return True
    others = [site for site in alike if site in on_line or site in unclaimed]
    verdicts, _ = judge_message(message, others, False)
    return is_shared and verdicts.get("pattern") == RIGHT and WRONG not in verdicts.values()


def answer_of(message):
    keys = """stride_bytes cache_lines fewest_cache_lines active_lanes active_items loop_invariant
        bank_conflicts basis unknown_because"""
    given = {key: message[key] for key in keys.split() if message[key] is not None}
    words = [f"{k}={round(v, 1) if isinstance(v, float) else v}" for k, v in given.items()]
    return f"{message['pattern']} {' '.join(words)} | {message['text']}"


def judge_place(messages, sites, unclaimed):
    """For each message at one position of the source, its verdicts and the truth."""
    copies = Counter(
        (m["callers"], form_of(m["text"], m["simd_width"]).first_lane) for m in messages
    )
    is_copy = max(copies.values()) > 1
    results = [(m, *judge_message(m, sites_at(m, sites), is_copy)) for m in messages]
    is_shared = any(verdicts.get("pattern") == RIGHT for _, verdicts, _ in results)
    for message, verdicts, truth in results:
        if verdicts.get("pattern") == WRONG and is_misplaced(message, is_shared, sites, unclaimed):
            verdicts = {"pattern": MISPLACED}
        yield message, verdicts, truth


def finding_of(aspect, verdict, message, truth):
    where = message["offset"], message["line"], message["column"]
    return Finding(
        aspect, verdict, where, answer_of(message), "" if verdict == RIGHT else str(truth)
    )


def judge_accesses(messages, sites):
    """One finding for each aspect of each access of the source: that of its worst message."""
    places = defaultdict(list)
    for message in messages:
        places[place_of(message)].append(message)
    unclaimed = set(sites) - {site for m in messages for site in sites_at(m, sites)}
    for alike in places.values():
        results = list(judge_place(alike, sites, unclaimed))
        if not any(verdicts for _, verdicts, _ in results):
            yield finding_of("pattern", UNMATCHED, alike[0], "nothing ran there")
        for aspect in JUDGES:
            judged = [(v[aspect], message, truth) for message, v, truth in results if v.get(aspect)]
            if judged:
                yield finding_of(aspect, *min(judged, key=lambda result: rank(result[0])))


def judge_work(work, launches):
    for aspect, keys in ("bytes", ["loaded_bytes", "stored_bytes"]), ("flops", ["flops"]):
        bounds = {
            key: [mean(launch[key][i] for launch in launches) for i in (0, 1)] for key in keys
        }
        said = {key: work[key] for key in keys if work.get(key) is not None}
        if not all(0.9 * bounds[key][0] <= said[key] <= 1.1 * bounds[key][1] for key in said):
            verdict = WRONG
        else:
            verdict = RIGHT if len(said) == len(keys) else UNKNOWN
        answer = f"{said} {work.get('unknown_because') or ''}"
        yield Finding(aspect, verdict, None, answer, str(bounds))


def judge(messages, work, launches):
    return [*judge_accesses(messages, sites_of(launches)), *judge_work(work, launches)]
