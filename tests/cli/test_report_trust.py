"""What a report says about its own reliability, and that it keeps quiet otherwise."""

import random

import pytest

from database import MS, SECOND, Database
from harness import eustall, report
from reports import cluster, flowed, plain, text_report
from simulator import Simulator
from tracefile import Trace, record


def statements(path, **options):
    """The sentences by topic. The text report must have them too."""
    text = flowed(text_report(path, **options))
    said = {}
    for statement in report(path, **options)["trust"]:
        topic = statement["topic"]
        assert statement["text"] in text or topic == "lossy_streams"
        said[topic] = f"{said.get(topic, '')} {statement['text']}".strip()
    return said


@pytest.fixture
def db():
    """A run of one second with nothing to remark on."""
    db = cluster(1)
    for slice in range(100):
        db.timeline(0, slice * 10 * MS, (slice + 1) * 10 * MS, sbid=100)
    return db


def test_a_clean_run_gets_one_line(db):
    db.event(0, "frequency", 0, value=2400)
    db.event(0, "frequency", 500 * MS, value=2300)
    assert statements(db.save()) == {"loss": "No data was lost: there are no drop windows."}


def test_the_share_affected_counts_overlaps_once_and_leaves_pauses_out(db):
    db.window(0, 100 * MS, 200 * MS)
    db.window(0, 120 * MS, 150 * MS, "backlog")
    db.window(0, 180 * MS, 300 * MS, "reset", inferred=1)
    db.event(None, "pause", 500 * MS, SECOND, trace=0)
    said = statements(db.save())
    assert "3 drop windows, covering 40.0% of the run" in said["loss"]
    assert "could not be written fast enough" in said["advice"]
    assert "reset (inferred) from 0.180 s to 0.300 s" in text_report(db.path)


def test_a_pause_is_no_loss(db):
    db.event(None, "pause", 0, 250 * MS, trace=0)
    said = statements(db.save())
    assert said["loss"].startswith("No data was lost")
    assert said["pause"] == "Sampling was paused on request from 0.000 s to 0.250 s."


def test_unknown_loss_is_never_called_none():
    said = statements(plain(loss_known=0, path="other.csv").save())
    assert said["loss"] == "Whether data was lost is unknown: other.csv cannot tell."


def test_a_cut_trace_is_named():
    db = plain(complete=0, path="/a/long/way" * 20 + "/cut.eustall")
    db.window(0, SECOND, None, "truncation")
    assert "cut.eustall is damaged or cut short" in statements(db.save(), status=3)["incomplete"]
    assert "truncation from 1.000 s on" in text_report(db.path, status=3)


@pytest.mark.parametrize(
    "rate, intervals, advice",
    [
        (251, [], "Try record --rate 502."),
        (1004, [], "Try record --rate 1757."),
        (1757, [], "at the slowest --rate"),
        (251, [(None, 0, 500)], "every 500 ms. Try a shorter record --interval."),
        (251, [(None, 0, 500), (0, 700, 5)], "every 500 ms. Try a shorter record --interval."),
        (251, [(None, 0, 500), (0, 300, 5)], "Try record --rate 502."),
    ],
)
def test_overflows_get_the_remedy_that_fits(rate, intervals, advice):
    db = Database()
    db.window(db.stream(db.trace(), rate_cycles=rate), 600 * MS, 690 * MS)
    for stream, start_ms, interval_ms in intervals:
        db.event(stream, "interval", start_ms * MS, value=interval_ms * MS, trace=0)
    assert advice in statements(db.save())["advice"]


@pytest.mark.parametrize(
    "options, advice",
    [([], "--rate 1757"), (["--interval", "200ms", "--on-drop", "continue"], "--interval")],
)
def test_a_recording_tells_whether_the_interval_was_raised(options, advice):
    sim = Simulator(workload=[{"ms": 30}, {"event": "overflow"}, {"ms": 30}])
    eustall("record", "-o", "t.eustall", *options, "--", *sim.command(), env=sim.env)
    assert advice in statements("t.eustall")["advice"]


def test_failed_streams_are_named_with_their_reason(db):
    db.stream(0, failure="another profiler holds it", failed_ns=0)
    for _ in range(2):
        db.stream(0, failure="the GPU was unplugged", failed_ns=250 * MS)
    said = statements(db.save())
    assert "0000:04:00.0 gt0 failed at the start: another profiler holds it." in said["failure"]
    assert "0000:05:00.0 gt0 and 0000:06:00.0 gt0 failed after 0.25 s: the GPU" in said["failure"]
    assert "No data was lost" not in said["loss"]


def test_many_different_failures_are_counted(db):
    for number in range(10):
        db.insert("unreadable_inputs", path=f"bad{number}", error=f"error {number}")
    said = statements(db.save(), status=3)["unreadable"]
    assert said.startswith("bad0 was left out: error 0.") and "7 more could not be read" in said


def test_reset_counts_say_unknown_where_the_driver_does_not_tell(db):
    db.stream(0, resets=2, engine_resets=2, full_resets=0, hangs=None, replayed_records=16384)
    said = statements(db.save())["reset"]
    assert "0000:04:00.0 gt0 had 2 resets (engine resets 2, full resets 0, hangs unknown)" in said
    assert "not counted: 16,384 records" in said


@pytest.mark.parametrize("samples, warned", [(100, True), (999, True), (1000, False)])
def test_too_few_samples_get_a_warning(samples, warned):
    db = plain()
    db.samples(0, address=0x40, sbid=samples)
    assert (f"Too few samples ({samples})" in statements(db.save()).get("samples", "")) == warned


def test_unknown_ambiguous_and_misaligned_shares_are_given(db):
    db.samples(0, address=0x40, sbid=1)
    db.samples(0, address=0x40, kind="ambiguous", sbid=5999)
    db.samples(0, 0, 0x8, sbid=4000)
    said = statements(db.save())
    shares = [said[topic].split()[0] for topic in ("unknown", "ambiguous", "misaligned")]
    assert shares == ["<0.1%", "30.0%", "20.0%"]


def test_mixed_rates_get_a_warning(db):
    db.samples(db.stream(db.trace(), rate_cycles=251), 0, 0, sbid=5)
    assert "from 251 to 1004 cycles" in statements(db.save())["rates"]


@pytest.mark.parametrize(
    "samples, expected",
    [
        ([2400, 2500, 2550, 2550], None),
        ([1000, 1000, 7000, 1000], "Xe-core 2 has 2.8 times the mean samples."),
        ([3400, 3300, 3300, 0], "and 1 of the 4 enabled have none."),
    ],
)
def test_uneven_xe_cores_are_pointed_out(db, samples, expected):
    for core, count in enumerate(samples):
        db.insert("xe_core_samples", stream=0, xe_core=core, samples=count, overflows=core // 2)
    said = statements(db.save())
    assert said["imbalance"].endswith(expected) if expected else "imbalance" not in said
    assert "Xe-core 2 once and Xe-core 3 once" in said["xe_core_overflow"]


@pytest.mark.parametrize(
    "start_ms, mhz, why, topic, expected",
    [
        (700, 800, "pl1 thermal", "throttling", "(pl1 thermal) for 30.0% of its samples, at 800"),
        (500, 1200, None, "frequency", "1200 to 2400 MHz"),
        (990, 800, "pl1", None, None),
        (1000, 300, None, None, None),
    ],
)
def test_frequency_is_mentioned_when_samples_were_affected(db, start_ms, mhz, why, topic, expected):
    db.event(0, "frequency", 0, value=2400)
    db.event(0, "frequency", start_ms * MS, value=mhz, text=why)
    said = statements(db.save())
    assert set(said) == {"loss", topic} - {None}
    assert topic is None or expected in said[topic]


def test_other_processes_and_a_failed_command_are_mentioned():
    db = plain(exit_status=139)
    db.event(0, "other_client", 0, 400 * MS, value=77, text="blender")
    said = statements(db.save())
    assert "blender (pid 77)" in said["other_processes"] and "status 139" in said["exit_status"]


def test_hosts_and_gpus_that_are_alike_do_not_stand_out():
    assert set(statements(cluster(8, 4).save())) == {"loss"}


def test_a_wide_spread_has_no_outliers():
    db = cluster(9, counts=lambda host, gpu: dict(sbid=4000 + 1000 * host))
    assert "outliers" not in statements(db.save())


def test_a_host_that_stands_out_is_named_once():
    db = cluster(6, 2, lambda host, gpu: host == 4 and dict(sbid=16000, active=4000))
    said = statements(db.save())["outliers"]
    assert said == "Hosts that stand out: n4 (2.00 times the typical samples)."


def test_a_gpu_that_stands_out_is_named():
    db = cluster(1, 6, lambda host, gpu: gpu == 2 and dict(sbid=5000, send=3000, active=2000))
    said = statements(db.save())["outliers"]
    assert said == "GPUs that stand out: n0 0000:05:00.0 (send 30%, typically 0%)."


def test_another_rate_or_size_does_not_make_a_gpu_stand_out():
    db = cluster(4)
    stream = db.stream(db.trace(host="big"), rate_cycles=502, xe_cores=40)
    db.samples(stream, 0, 0, sbid=32000, active=8000)
    assert "outliers" not in statements(db.save())


def test_hosts_and_streams_that_lost_data_are_named():
    db = cluster(8, 2)
    db.window(7, 0, 500 * MS)
    said = statements(db.save())
    assert said["lossy_hosts"] == "1 of 8 hosts lost data: n3 (25.0%)."
    assert said["lossy_streams"] == "1 of 16 streams lost data: n3 0000:04:00.0 gt0 (50.0%)."
    assert said["lossy_streams"] in text_report(db.path)


@pytest.mark.parametrize(
    "backlog, is_replay",
    [(None, True), ((0.01, 1 << 16), True), ((0.01, 3 << 20), False), ((0.9, 1 << 16), False)],
    ids=["none", "the rest of a replay", "more than the rings hold", "longer than a replay"],
)
def test_reads_that_a_backlog_follows_are_no_replay(backlog, is_replay):
    """A late reader finds the rings full, and a steady workload repeats itself, like a replay."""
    chance, replays, aligned = random.Random(1), 16 | 32, 4
    lap = b"".join(record(16 * chance.randrange(1 << 20), sbid=1) for _ in range(2 * 8192))
    trace = Trace(flags=replays)
    trace.reads((0.1, lap))
    trace.reads((1, lap), suspect=aligned)
    if backlog:
        trace.event("backlog", 1, 1 + backlog[0], value=backlog[1])
    result = report(trace.save("t.eustall", end=2))
    assert result["totals"]["records"] == (1 if is_replay else 2) * 2 * 8192
