"""The JSON report keeps its contract and its schema."""

import re

import jsonschema
import pytest

from database import MS, Database
from harness import REASONS, SOURCE, eustall, report
from reports import SCHEMA, cluster, gemm, plain, valid_report
from simulator import Simulator
from tracefile import Trace, record


def reasons(**counts):
    return {**dict.fromkeys(REASONS, 0), **counts}


def has(actual, **expected):
    assert {key: actual[key] for key in expected} == expected


def test_the_report_has_the_documented_shape():
    db = gemm(host="n1", command=["./app", "-n", "4"], end_ns=2100 * MS)
    db.window(0, 405 * MS, 416 * MS)
    result = valid_report(db.save())

    has(result, format="eustall-report", version=1)
    (trace,) = result["traces"]
    has(trace, id=0, host="n1", command=["./app", "-n", "4"], complete=True, duration_s=2.1)
    (stream,) = result["streams"]
    has(stream, id=0, trace=0, gt=0, layout="xe2", rate_cycles=1004, records=1, samples=10000)
    has(stream, samples_per_xe_core=500, samples_per_eu=62.5, sampled_s=2.1, affected_s=0.011)
    has(stream["device"], name="Arc B580", pci_id="0xe20b", pci_address="0000:03:00.0", driver="xe")
    has(stream["topology"], xe_cores=20, eus=160, threads_per_eu=8, threads=1280)
    totals = reasons(active=1999, sbid=7301, send=600, sync=100)
    assert result["totals"] == dict(records=1, samples=10000, reasons=totals)
    has(result["kernels"][0], name="gemm", samples=9000, simd_width=32, spill_bytes=None)
    has(result["kernels"][1], name="scale", reasons=reasons(sbid=300, send=600))
    has(result["drop_windows"][0], stream=0, cause="overflow", start_s=0.405, end_s=0.416)

    top = result["ips"][0]
    has(top, ip="0x100030", samples=6000, kernel="gemm", offset="0x30", line=13)
    has(top, file="/build/src/gemm.cl", instruction="sync.nop null {$2.dst}")
    (cause,) = top["waits_on"]
    has(cause, offset="0x20", file="/build/src/gemm.cl", line=12, reason="sbid")
    assert cause["instruction"].startswith("(W) load.ugm")


def test_every_location_is_listed_with_its_own_waits_unless_top_is_given():
    path = gemm().save()
    listed = [
        (ip["samples"], ip["waits_on"] and [cause["offset"] for cause in ip["waits_on"]])
        for ip in valid_report(path)["ips"]
    ]
    assert listed == [(6000, ["0x20"]), (3000, ["0x10", "0x20"]), (900, None), (100, None)]
    cut = valid_report(path, "--top", 1)
    assert [ip["samples"] for ip in cut["ips"]] == [6000] and cut["totals"]["samples"] == 10000


def test_causes_conserve_the_stalls_and_mark_what_is_shared():
    result = valid_report(gemm().save())
    causes = [(c["offset"], c["stalls"], c["shared_stalls"]) for c in result["causes"]]
    assert causes == [("0x20", 6500, 500), ("0x10", 501, 501), (None, 300, 0)]
    lines = [(c["line"], c["stalls"], c["shared_stalls"]) for c in result["cause_lines"]]
    assert lines == [(12, 6500, 500), (11, 501, 501), (None, 300, 0)]


def test_causes_on_one_line_make_that_line_certain():
    db = plain()
    kernel = db.kernel("k")
    # One instruction in each of three pipes, and a wait for the last of every pipe.
    adds = [f"add (16|M0) r9.0<1>:{type} r4.0<1;1,0>:{type} 1:{type}" for type in ("f", "d", "df")]
    for offset, text in zip((0, 16, 32, 48), [*adds, "sync.nop null {A@1}"]):
        db.instruction(kernel, offset, text, "k.cl", 5)
    db.samples(0, kernel, 48, dist_acc=11)
    result = valid_report(db.save())
    assert [(c["stalls"], c["shared_stalls"]) for c in result["causes"]] == [(4, 4), (4, 4), (3, 3)]
    has(result["cause_lines"][0], line=5, reason="dist_acc", stalls=11, shared_stalls=0)


def test_functions_and_lines_come_when_asked_for():
    path = gemm().save()
    assert not {"functions", "lines", "slices"} & set(report(path))
    functions = valid_report(path, "--by", "function")["functions"]
    assert [(f["name"], f["samples"]) for f in functions] == [
        ("gemm", 6000),
        ("times", 3000),
        (None, 900),
    ]
    lines = valid_report(path, "--by", "line")["lines"]
    assert [(row["line"], row["samples"]) for row in lines] == [(13, 6000), (3, 3000), (None, 900)]


def test_counts_stay_exact_beyond_what_a_double_holds():
    db = plain()
    db.samples(0, address=0x40, sbid=2**53 + 1, active=2**60 + 3)
    db.samples(0, address=-8, sbid=2)
    result = valid_report(db.save())
    assert result["totals"]["reasons"]["sbid"] == 2**53 + 3
    assert [ip["samples"] for ip in result["ips"]] == [2**60 + 2**53 + 4, 2]
    assert result["ips"][1]["ip"] == "0xfffffffffffffff8"
    for name in "text", "csv", "folded", "trace-event":
        output = eustall("analyze", db.path, "--format", name).stdout
        assert str(2**60 + 3) in output.replace(",", ""), name


def test_what_an_input_cannot_tell_is_null():
    db = Database()
    unknown = dict.fromkeys(["host", "start_ns", "end_ns", "complete", "exit_status"])
    trace = db.trace(command=(), tool="unitrace", loss_known=0, **unknown)
    db.samples(db.add("streams", trace=trace, number=0), address=0x40, sbid=5, ps_dep=None)
    result = valid_report(db.save())
    has(result, drop_windows=None, pauses=None, events=None)
    has(result["traces"][0], command=None, duration_s=None, complete=None)
    has(result["streams"][0], records=None, resets=None, hangs=None, affected_s=None)
    has(result["totals"], records=None, reasons=reasons(sbid=5, ps_dep=None))
    assert set(result["streams"][0]["topology"].values()) == {None}

    db.stream(db.trace())
    assert valid_report(db.save())["drop_windows"] == []


def test_attribution_gives_each_share():
    db = gemm()
    db.samples(0, address=0x4000, kind="ambiguous", sbid=5000)
    db.samples(0, 0, 0x38, sbid=5000)
    result = valid_report(db.save())
    has(result["attribution"], named=14900, unknown=100, ambiguous=5000, misaligned=5000)
    has(result["attribution"], unknown_share=0.005, ambiguous_share=0.25, misaligned_share=0.25)
    assert [ip["offset"] for ip in result["ips"] if ip["misaligned"]] == ["0x38"]


def test_incidents_and_remarks_are_listed():
    db = cluster(3, counts=lambda host, gpu: host == 2 and dict(sync=10000))
    db.window(1, 5 * MS, 9 * MS, "reset", inferred=1)
    db.window(1, 900 * MS, None, "truncation")
    db.event(None, "pause", 0, 250 * MS, trace=2)
    db.event(0, "frequency", 0, value=800, text="pl1")
    db.insert("owned_notices", text="Install it.")
    db.insert("unreadable_inputs", path="bad", error="bad is empty")
    result = valid_report(db.save(), status=3)
    assert [(w["cause"], w["end_s"], w["inferred"]) for w in result["drop_windows"]] == [
        ("reset", 0.009, True),
        ("truncation", None, False),
    ]
    assert result["pauses"] == [dict(trace=2, stream=None, start_s=0, end_s=0.25)]
    assert [stream["sampled_s"] for stream in result["streams"]] == [1, 1, 0.75]
    has(result["events"][0], kind="frequency", value=800, text="pl1")
    has(result, notices=["Install it."], unreadable_inputs=[dict(path="bad", error="bad is empty")])
    assert [host["windows"] for host in result["hosts"]] == [0, 2, 0]
    assert {outlier["host"] for outlier in result["outliers"]} == {"n2"}


def test_slices_are_listed_when_asked_for():
    trace = Trace()
    trace.reads((0.05, record(0x40, sbid=3)), (0.25, record(0x40, send=4)))
    slices = valid_report(trace.save("t.eustall", end=1), "--slice", "100ms")["slices"]
    assert [(s["start_s"], s["ip"], s["samples"]) for s in slices] == [
        (0, "0x40", 3),
        (0.2, "0x40", 4),
    ]


def test_a_recording_gives_each_stream_its_masks_and_xe_cores():
    gpus = [{"preset": "max1550", "fused_off": [1]}, "b580"]
    sim = Simulator(gpus, [{"records": 2000}])
    eustall("record", "-o", "t.eustall", "--", *sim.command(), env=sim.env)
    streams = valid_report("t.eustall")["streams"]
    assert len(streams) == 3
    for stream in streams:
        topology = stream["topology"]
        subslices = [sub for part in topology["slices"] for sub in part["subslices"]]
        assert len(subslices) == topology["max_slices"] * topology["max_subslices"]
        assert sum(sub["enabled"] for sub in subslices) == topology["xe_cores"]
    for stream in streams[:2]:
        assert not stream["topology"]["slices"][0]["subslices"][1]["enabled"]
        truth = sim.truth(gpu=0, gt=stream["gt"]).xe_cores
        cores = {core["xe_core"]: core["samples"] for core in stream["xe_core_samples"]}
        assert len(cores) == stream["topology"]["xe_cores"]
        assert cores == {index: truth.get(index, {}).get("samples", 0) for index in cores}
    assert streams[2]["xe_core_samples"] is None


def test_a_run_without_samples_is_a_valid_report():
    result = valid_report(plain().save())
    has(result, ips=[], kernels=[], findings=[], drop_windows=[])
    has(result["totals"], samples=0, reasons=reasons())


@pytest.mark.parametrize("wrong", [{"version": 2}, {"ips": None}, {"totals": {"samples": 1}}])
def test_the_schema_refuses_a_wrong_report(wrong):
    with pytest.raises(jsonschema.ValidationError):
        jsonschema.validate({**report(plain().save()), **wrong}, SCHEMA)


def test_the_manual_names_every_key():
    manual = (SOURCE / "man" / "eustall-report.5.scd").read_text()
    objects = [SCHEMA, *SCHEMA["$defs"].values()]
    keys = {key for schema in objects for key in schema.get("properties", ())}
    assert keys - set(REASONS) - set(re.findall(r"\*(\w+)\*", manual)) == set()
