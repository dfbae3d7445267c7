"""Raw records through import, dump and analyze."""

import json
import random
import subprocess
from pathlib import Path

import pytest

import tracefile
from harness import BUILD, DATA, REASONS, eustall, report, shared_data

VECTORS = json.loads((DATA / "decode-vectors.json").read_text())["layouts"]


def import_records(records, layout):
    Path("records.bin").write_bytes(records)
    eustall("import", "records.bin", "--layout", layout, "-o", "t.eustall", "-f")


def as_reasons(counts):
    return {reason: counts.get("tdr" if reason == "ps_dep" else reason, 0) for reason in REASONS}


def dumped_records(trace):
    lines = eustall("dump", trace).stdout.splitlines()
    return [dict(pair.split("=") for pair in x.split()) for x in lines if x.startswith("  ")]


def check_against(vector, dumped):
    assert dumped["ip"] == vector["byte_address"]
    assert {r: int(dumped.get(r, 0)) for r in REASONS} == as_reasons(vector["counts"])
    for key in ("ex_id", "end_flag"):
        assert dumped.get(key) == (str(int(vector[key])) if key in vector else None)


@pytest.mark.parametrize("layout", ["pvc", "xe2", "xe3p"])
def test_every_vector_decodes_and_sums(layout):
    expected = {}
    import_records(b"".join(bytes.fromhex(v["raw"]) for v in VECTORS[layout]), layout)
    for vector, dumped in zip(VECTORS[layout], dumped_records("t.eustall"), strict=True):
        check_against(vector, dumped)
        sums = expected.setdefault(vector["byte_address"], dict.fromkeys(REASONS, 0))
        for reason, count in as_reasons(vector["counts"]).items():
            sums[reason] += count

    found = {entry["ip"]: entry["reasons"] for entry in report("t.eustall")["ips"]}
    assert found == {ip: sums for ip, sums in expected.items() if any(sums.values())}


def test_the_trailer_of_the_out_of_tree_driver_decodes():
    trace = tracefile.Trace(layout="pvc", flags=1)
    trace.reads((0.01, b"".join(bytes.fromhex(v["raw"]) for v in VECTORS["pvc_i915"])))
    dumped = dumped_records(trace.save("t.eustall", end=1))
    for vector, record in zip(VECTORS["pvc_i915"], dumped, strict=True):
        check_against(vector, record)
        assert int(record["xe_core"]) == vector["subslice"]
        assert int(record["overflow"]) == vector["overflow"]


def test_level_zeros_own_cases_give_its_sums():
    cases = json.loads(shared_data("level-zero-vectors.json").read_text())["cases"]
    assert len(cases) == 20
    for case in cases:
        import_records(b"".join(map(bytes.fromhex, case["records"])), case["layout"])
        found = {int(e["ip"], 16): e["reasons"] for e in report("t.eustall")["ips"]}
        assert found == {e["ip"] << 3: as_reasons(e["counts"]) for e in case["expected"]}


@pytest.mark.parametrize("shape", ["zipf 100", "zipf 200000", "noisy 4096", "loop 77", "random 1"])
def test_every_input_comes_back_exactly(shape):
    command = [BUILD / "tests/bench/bench-records", "300000", *shape.split()]
    records = subprocess.run(command, stdout=subprocess.PIPE, check=True).stdout
    import_records(records, "xe2")
    assert eustall("dump", "--raw", "t.eustall", text=False).stdout == records
    subprocess.run(["zstd", "-tq", "t.eustall"], check=True)


@pytest.mark.parametrize("layout", tracefile.LAYOUTS)
def test_a_reader_written_from_the_manual_gets_the_records(layout):
    dice = random.Random(layout)
    records = bytearray()
    for number in range(2000):
        counts = {reason: dice.randrange(256) for reason in dice.sample(REASONS[:8], 2)}
        records += tracefile.record(dice.randrange(400) << 25, layout, **counts)
        records[-64 + 48] = number // 100
        records[-64 + (18 if layout == "xe3p" else 14)] |= dice.randrange(8)
    import_records(records, layout)

    chunks = tracefile.chunks(Path("t.eustall").read_bytes())
    blocks = [chunk.content for chunk in chunks if chunk.type == tracefile.BLOCK]
    assert [block[0] for block in blocks] == [1]
    assert tracefile.block_records(blocks[0], layout) == records


def test_imported_records_have_no_times_and_unknown_loss():
    import_records(tracefile.record(0x40, sbid=3), "XE2")
    result = report("t.eustall")
    assert result["drop_windows"] is None and result["traces"][0]["duration_s"] is None
    assert "no times" in eustall("analyze", "t.eustall", "--time", "0,1", status=1).stderr


def test_raw_dump_of_several_streams_needs_a_choice():
    trace = tracefile.Trace(streams=2)
    trace.reads((0.1, tracefile.record(0x40, sbid=1)), stream=0)
    trace.reads((0.1, tracefile.record(0x80, sync=2)), stream=1)
    trace.save("t.eustall", end=1)
    assert "--stream" in eustall("dump", "--raw", "t.eustall", status=2).stderr
    assert "last stream" in eustall("dump", "--stream", 2, "t.eustall", status=2).stderr
    raw = eustall("dump", "--raw", "--stream", 1, "t.eustall", text=False).stdout
    assert raw == tracefile.record(0x80, sync=2)


def test_records_from_a_pipe_need_no_temporary_copy():
    records = b"".join(tracefile.record(8 * n, sbid=1 + n % 200) for n in range(9000))
    arguments = "import", "-", "--layout", "xe2", "-o", "t.eustall"
    eustall(*arguments, input=records, text=False, env={"TMPDIR": "/nonexistent"})
    assert eustall("dump", "--raw", "t.eustall", text=False).stdout == records
