"""Simulated stall counts for any compiled kernel, from a plain model that knows of no finding.

One thread walks through the code in order, down both sides of each branch. It pays to issue each
instruction, and waits for results that are not ready. The EU stalls only while all of its threads
wait, or while their path to memory is full. Nothing here was measured: the cycles are those that
the compiler's scheduler assumes, or guesses.
"""

import argparse
import re
import sqlite3
import tempfile
from collections import Counter, defaultdict
from contextlib import closing
from pathlib import Path

import gpu_code
from harness import REASONS, eustall
from sampled import trace_of

KERNEL_SAMPLES = 100_000
UNKNOWN_TURNS = 64
# No profile of real hardware says under which of these a busy matrix unit is booked.
MULTIPLY_REASONS = "pipestall", "sbid", "active"

# Cycles until a result is ready.
ACCUMULATOR, SOURCES_READ, L1_HIT, L3_HIT, MEMORY = 6, 20, 45, 200, 400
LATENCIES = {
    None: 10,
    "math": 22,
    "matrix": 33,
    "local_load": L1_HIT,
    "local_store": L1_HIT,
    "scratch": 100,
    "barrier": 150,
    "arguments": L3_HIT,
}
# Cycles for which a message occupies the path to memory.
MESSAGE, CACHED_LINE, LINE, CONTENDED_ATOMIC = 2, 1, 8, 100
# Cycles for which 16 lanes occupy a slow pipe. The matrix unit's are for each row.
DOUBLE_PIPE, MATH_PIPE, MATRIX_PIPE = 4, 4, 2
LINE_BYTES = 64
UNKNOWN_LINES = 8

INSTRUCTIONS = """SELECT * FROM instructions LEFT JOIN operations USING (kernel, offset)
    WHERE kernel = ? AND text NOT NULL ORDER BY offset"""
# Where a replay could count all the work, a loop without turns was never entered.
LOOPS = f"""SELECT start_offset, end_offset, coalesce(turns, 0 * work.flops, {UNKNOWN_TURNS})
    FROM loops LEFT JOIN work USING (kernel) WHERE kernel = ?"""
THREADS = """SELECT coalesce(
    (SELECT 1.0 * max_threads_per_eu * resident_threads / capacity_threads FROM geometries
        WHERE kernel_id = id ORDER BY launches * threads DESC), threads_per_eu, 8)
    FROM kernels WHERE id = ?"""
SAMPLED_KERNELS = """SELECT kernel, min(stream) FROM samples JOIN locations ON id = location
    WHERE kernel IN (SELECT kernel FROM instructions WHERE text NOT NULL) GROUP BY kernel"""


def path(code, loops):
    """Each instruction that the thread meets, and for how many executions that stands.

    A loop is walked twice: for its first turn, and for all the others.
    """
    index = {instruction["offset"]: n for n, instruction in enumerate(code)}
    ends = {index[start]: (index[end], turns) for start, end, turns in loops}

    def walk(first, last, times, within=()):
        at = first
        while at <= last:
            if at in ends and at not in within:
                end, turns = ends[at]
                for share in min(turns, 1), turns - 1:
                    if share > 0:
                        yield from walk(at, end, times * share, (*within, at))
                at = end + 1
                continue
            yield code[at], times
            call = re.search(r"\bcall .*<\+(0x\w+)>", code[at]["text"])
            callee = call and index.get(int(call[1], 16))
            if callee and callee > at:
                returns = (n for n in range(callee, len(code)) if " ret " in f" {code[n]['text']}")
                yield from walk(callee, next(returns, callee), times, within)
            at += 1

    return walk(0, len(code) - 1, 1)


def issue_cycles(instruction):
    """The cycles that it takes to issue, and those for which it then keeps a slow pipe busy."""
    text, kind = instruction["text"], instruction["class"]
    if "sync." in text:
        return 0, 0
    width = re.search(r"\((\d+)\|M", text)
    passes = max(1, int(width[1]) / 16) if width else 1
    if kind == "matrix":
        rows = re.search(r"\.\dx(\d)", text)
        return 1, MATRIX_PIPE * int(rows[1] if rows else 8) - 1
    if kind == "math":
        return passes, (MATH_PIPE - 1) * passes
    if ":df" in text:
        return passes, (DOUBLE_PIPE - 1) * passes
    is_long = width and int(width[1]) > 8 and re.search(r":u?q\b", text)
    return 2 * passes if is_long else passes, 0


def cache_lines(message):
    if message["rows"]:
        row_bytes = message["width"] * message["blocks"] * (message["element_bytes"] or 2)
        return message["rows"] * row_bytes / LINE_BYTES
    if message["cache_lines"]:
        return message["cache_lines"]
    return 1 if message["pattern"] in ("uniform", "single") else UNKNOWN_LINES


def memory_cycles(instruction, prefetching_loops):
    """For how long it occupies the path to memory, and how much later its result is ready."""
    kind, text = instruction["class"], instruction["text"]
    if kind in ("local_load", "local_store", "scratch") or kind == "atomic" and ".slm" in text:
        conflicts = instruction["bank_conflicts"] or 1
        return MESSAGE * conflicts, LATENCIES.get(kind, L1_HIT) * conflicts
    if kind == "atomic" and instruction["pattern"] in ("uniform", "single"):
        return CONTENDED_ATOMIC, MEMORY
    if kind in ("global_load", "global_store", "atomic"):
        if kind == "global_load" and instruction["loop"] in prefetching_loops:
            return MESSAGE + CACHED_LINE * cache_lines(instruction), L1_HIT
        is_reused = instruction["loop_invariant"] or instruction["pattern"] == "uniform"
        return MESSAGE + LINE * cache_lines(instruction), L3_HIT if is_reused else MEMORY
    if kind == "fence" and ".slm" in text:
        return MESSAGE, L1_HIT
    return 0, LATENCIES.get(kind, MEMORY if kind in ("fence", "sampler") else SOURCES_READ)


def one_thread(code, loops, waits, multiplies):
    """Its busy and its waiting cycles, by offset and reason, and those on the path to memory."""
    busy, waiting = Counter(), Counter()
    classes = {instruction["offset"]: instruction["class"] for instruction in code}
    prefetching_loops = {i["loop"] for i in code if i["class"] == "prefetch"} - {None}
    issued, ready = {}, {}
    clock = path_free = barrier_open = unbooked = traffic = 0
    for instruction, times in path(code, loops):
        at, kind, text = instruction["offset"], instruction["class"], instruction["text"]
        ends = [(barrier_open, "sync")] if "sync.bar" in text else []
        # The hardware tracks the accumulators by itself, so `waits` does not have them.
        target = re.search(r"\)\s+(?:\(\w+\)\S*\s+)?(acc\d+)", text)
        sources = re.findall(r"acc\d+", text)[bool(target) :]
        ends += [(ready.get(source, 0), "dist_acc") for source in sources]
        for reason, cause, for_sources in waits[at]:
            if cause in issued:
                ends.append((issued[cause] + SOURCES_READ if for_sources else ready[cause], reason))
            if classes.get(cause) == "matrix" and reason == "sbid":
                busy[at, "sbid"] += unbooked
                unbooked = 0
        end, reason = max(ends, default=(0, None))
        if end > clock:
            waiting[at, reason] += times * (end - clock)
            clock = end

        cycles, pipe = issue_cycles(instruction)
        busy[at, "active"] += times * cycles
        if kind == "matrix" and multiplies == "sbid":
            unbooked += times * pipe
        else:
            busy[at, multiplies if kind == "matrix" else "pipestall"] += times * pipe
        clock += cycles + pipe

        transfer, latency = memory_cycles(instruction, prefetching_loops)
        if transfer:
            path_free = max(path_free, clock) + transfer
            traffic += times * transfer
            # Nothing waits for a message without a result, so it holds up the sender.
            has_result = not kind.endswith("store") and not re.search(r"store|\)\s+null", text)
            held = MESSAGE if has_result else transfer
            waiting[at, "send"] += times * held
            clock += held
        issued[at], ready[at] = clock, (path_free if transfer else clock) + latency
        if target:
            ready[target[1]] = clock + ACCUMULATOR
        if kind == "barrier" and "sync.bar" not in text:
            barrier_open, ready[at] = ready[at], clock
    return busy, waiting, traffic


def counts(db, kernel, multiplies):
    """For each offset, the samples of each reason."""
    waits = defaultdict(list)
    query = "SELECT offset, reason, cause_offset, for_sources FROM waits WHERE kernel = ?"
    for offset, *wait in db.execute(query, (kernel,)):
        waits[offset].append(wait)
    code, loops = (db.execute(query, (kernel,)).fetchall() for query in (INSTRUCTIONS, LOOPS))
    busy, waiting, traffic = one_thread(code, loops, waits, multiplies)
    [threads] = db.execute(THREADS, (kernel,)).fetchone()
    all_wait = (waiting.total() / (waiting.total() + busy.total())) ** max(1, threads)
    # More threads hide latency, but share one path to memory.
    stalled = max(all_wait, 1 - busy.total() / max(1, traffic))
    found = defaultdict(Counter)
    for cycles, share in (busy, 1 - stalled), (waiting, stalled):
        scale = KERNEL_SAMPLES * share / (cycles.total() or 1)
        for (offset, reason), some in cycles.items():
            if round(scale * some):
                found[offset][reason] += round(scale * some)
    return found


def replace_samples(db, kernel, stream, found):
    locations = "SELECT id FROM locations WHERE kernel = ?"
    [start] = db.execute(
        "SELECT min(address - offset) FROM locations WHERE kernel = ?", (kernel,)
    ).fetchone()
    db.execute(f"DELETE FROM samples WHERE location IN ({locations})", (kernel,))
    db.execute("DELETE FROM locations WHERE kernel = ?", (kernel,))
    for offset, reasons in sorted(found.items()):
        location = db.execute(
            "INSERT INTO locations (kind, kernel, offset, address) VALUES ('code', ?, ?, ? + ?)",
            (kernel, offset, start, offset),
        ).lastrowid
        values = [location, stream, reasons.total(), *(reasons[r] for r in REASONS)]
        db.execute(
            f"INSERT INTO samples (location, stream, samples, {', '.join(REASONS)})"
            f" VALUES ({', '.join('?' * len(values))})",
            values,
        )


def model(database, multiplies=MULTIPLY_REASONS[0]):
    """Replaces the samples of each disassembled kernel in what `analyze --db` saved."""
    with closing(sqlite3.connect(database)) as db, db:
        db.row_factory = sqlite3.Row
        # These divide the former samples in other ways.
        for table in "timeline", "slice_samples", "xe_core_samples", "unlaunched_samples":
            db.execute(f"DELETE FROM {table}")
        for kernel, stream in db.execute(SAMPLED_KERNELS).fetchall():
            replace_samples(db, kernel, stream, counts(db, kernel, multiplies))
    return database


def modelled(source, database, *options, multiplies=MULTIPLY_REASONS[0]):
    """Saves a modelled database of a module, or of any input of `analyze`, with its options."""
    with tempfile.TemporaryDirectory() as folder:
        if Path(source).is_file() and (elf := Path(source).read_bytes()).startswith(b"\x7fELF"):
            first = {(kernel, 0): {"active": 1} for kernel in gpu_code.sections(elf)}
            source = trace_of(elf, first, path=f"{folder}/simulated.eustall")
        eustall("analyze", source, "-f", "--db", database, *options)
    return model(database, multiplies)


def main():
    parser = argparse.ArgumentParser(description=__doc__, epilog="Other options go to analyze.")
    parser.add_argument("input", help="a trace, a database, or a module (.zebin or .elf)")
    parser.add_argument("database", help="the database to write")
    parser.add_argument("--multiplies", choices=MULTIPLY_REASONS, default=MULTIPLY_REASONS[0])
    known, options = parser.parse_known_args()
    modelled(known.input, known.database, *options, multiplies=known.multiplies)


if __name__ == "__main__":
    main()
