"""Mesa's own text of its shaders leads to the same analysis as the captured code."""

import pytest

import scripted
from test_symbols import Analysis, sample

COMPUTE = "gather", "matmul", "pointer", "saxpy", "spill", "strided", "transpose"
QUERIES = {
    "shaders": "SELECT id, stage, simd_width FROM kernels",
    "instructions": "SELECT kernel, offset, size_bytes, text IS NULL FROM instructions",
    "classes": "SELECT kernel, offset, class, loop, flight FROM operations",
    "causes": "SELECT kernel, offset, reason, cause_offset, for_sources FROM waits",
    "patterns": "SELECT kernel, offset, pattern FROM operations WHERE pattern != 'unknown'",
}


def findings_by_address(analysis):
    starts = {
        ip["kernel"]: int(ip["ip"], 16) % 2**32
        for ip in analysis.report["ips"]
        if ip["offset"] == "0x0"
    }
    start_of = {
        id: starts[name]
        for id, name in analysis.rows("SELECT id, short_name FROM kernels WHERE shader_source = 1")
    }
    return {
        what: {(start_of[row[0]], *row[1:]) for row in analysis.rows(query) if row[0] in start_of}
        for what, query in QUERIES.items()
    }


@pytest.mark.parametrize("gpu", ["b580", "ptl"])
def test_a_dump_agrees_with_the_capture(gpu):
    steps = [f"pipeline:{name},{scripted.shader(f'{name}.comp')},named" for name in COMPUTE]
    steps += [f"pipeline:scene,{scripted.scene('vert', 'tesc', 'tese', 'geom')},named"]
    steps += [*scripted.dispatch_each(*COMPUTE), *scripted.draw_each("scene"), "submit"]
    # The log also gets the batches, whose shaders are printed once more and counted from 0.
    run = scripted.record("sid", *steps, gpus=gpu, env={"INTEL_DEBUG": "shaders-lineno"})
    addresses = [p.address + offset for p, offsets in run.samples.items() for offset in offsets]
    everything = "--top", len(addresses)
    captured = findings_by_address(Analysis(run.trace, *everything))
    dumped = findings_by_address(
        Analysis(sample(addresses), "--mesa-dump", run.batch_log, *everything)
    )

    assert len(captured["shaders"]) >= len(COMPUTE) + 5 and len(captured["causes"]) > 300
    assert len(captured["patterns"]) > 15
    assert dumped == captured
