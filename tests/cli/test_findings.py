"""The plain statements that open the "where" part."""

import pytest

import gpu_code
from harness import report, needs_disassembler
from reports import flowed, gemm, plain, text_report
from tracefile import Trace, record


def findings(path):
    found = report(path)["findings"]
    text = flowed(text_report(path))
    for finding in found[:3]:
        code = f" Code: {finding['explanation']}" if finding["explanation"] else ""
        cure = f" Try: {finding['cure']}" if finding["cure"] else ""
        assert f"{finding['statement']} {finding['evidence']}{code}{cure}" in text
    return found


def one_kernel(line=9, counts=None, **properties):
    db = plain()
    kernel = db.kernel("k", **properties)
    db.instruction(kernel, 0x10, "add", line and "src/k.cl", line)
    db.samples(0, kernel, 0x10, **(counts or dict(active=6000, sbid=2000, other=2000)))
    return db


def test_a_wait_is_blamed_on_its_load():
    (finding,) = findings(gemm().save())
    assert finding["statement"] == (
        "gemm: 78% of its samples (70% of all) wait for the loads at gemm.cl:11 and gemm.cl:12"
    )
    assert finding["evidence"].startswith("7,001 of 9,000 samples are sbid stalls")
    assert (finding["kind"], finding["offset"], finding["line"]) == ("wait", "0x20", 12)
    assert (finding["class"], finding["cure"]) == ("global_load", None)


@needs_disassembler
def test_real_code_gives_the_known_cause():
    elf = gpu_code.generated(7)
    trace = Trace(layout="pvc")
    trace.load(trace.module(elf), [0x1000])
    trace.reads((0.1, record(0x1000 + gpu_code.LOOP_WAIT, "pvc", sbid=61, active=39) * 20))
    (finding,) = findings(trace.save("t.eustall", end=1))
    line = gpu_code.LOOP_LOAD // 16 + 1
    assert finding["statement"].endswith(
        f"61% of its samples wait for the load at generated.cl:{line}"
    )


@pytest.mark.parametrize(
    "lines, expected",
    [
        ((4, 5), "wait for the stores at k.cl:4 and k.cl:5 (one of several possible causes)"),
        ((4, 4), "100% of its samples wait for the stores at k.cl:4"),
        ((None, None), "wait for the stores at +0x20 and +0x30 (one of several possible causes)"),
    ],
)
def test_a_cause_that_is_one_of_several_says_so(lines, expected):
    db = plain()
    kernel = db.kernel("k")
    for token, line in zip((2, 3), lines):
        db.instruction(kernel, 16 * token, f"store.ugm {{${token}}}", line and "k.cl", line)
    db.instruction(kernel, 0x40, "sync.allwr ($2,$3)", "src/k.cl", 9)
    db.samples(0, kernel, 0x40, sbid=4000)
    assert findings(db.save())[0]["statement"].endswith(expected)


@pytest.mark.parametrize(
    "reason, line, expected",
    [
        ("sync", 9, "k: 40% of its samples wait for the barrier at k.cl:9"),
        (
            "inst_fetch",
            None,
            "k: 40% of its samples wait for instructions to be fetched, all at +0x10",
        ),
        (
            "sbid",
            9,
            "k: 40% of its samples wait for earlier loads or long operations, all at k.cl:9;"
            " but the code has no such wait there, so it may be of another build or GPU",
        ),
    ],
)
def test_a_dominant_reason_is_a_finding(reason, line, expected):
    (finding,) = findings(one_kernel(line, {reason: 4000, "active": 6000}).save())
    assert (finding["kind"], finding["statement"], finding["samples"]) == (reason, expected, 4000)


def test_spills_whose_cost_cannot_be_measured_are_a_finding():
    db = plain()
    db.samples(0, db.kernel("k", spill_bytes=1536), 0, active=6000, sbid=2000, other=2000)
    (finding,) = findings(db.save())
    assert finding["statement"] == "k: the compiler spills 1,536 bytes of registers to memory"


def test_registers_that_halve_the_threads_are_a_finding():
    (finding,) = findings(one_kernel(registers=256, threads_per_eu=4, max_threads_per_eu=8).save())
    assert finding["statement"] == "k: its 256 registers halve the threads, to 4 of 8 per EU"


@pytest.mark.parametrize("reason", ["send", "pipestall"])
def test_more_threads_are_no_answer_to_instructions_that_contend(reason):
    counts = {reason: 9000, "active": 1000}
    db = one_kernel(counts=counts, registers=256, threads_per_eu=4, max_threads_per_eu=8)
    assert [(f["kind"], f["cure"]) for f in findings(db.save())] == [(reason, None)]


def test_an_unremarkable_kernel_has_none():
    db = one_kernel(spill_bytes=0, registers=128, threads_per_eu=8, max_threads_per_eu=10)
    assert findings(db.save()) == []


@pytest.mark.parametrize("samples, count", [(999, 0), (1000, 1)])
def test_too_few_samples_give_none(samples, count):
    assert len(findings(one_kernel(counts=dict(sync=samples), spill_bytes=64).save())) == count


def test_only_the_five_weightiest_are_made():
    db = plain()
    for number in range(8):
        kernel = db.kernel(f"k{number}")
        db.instruction(kernel, 0)
        db.samples(0, kernel, 0, sync=4000 + 500 * number, active=8000 - 600 * number)
    assert [finding["kernel"] for finding in findings(db.save())] == ["k7", "k6", "k5", "k4", "k3"]


def test_bare_addresses_get_findings_too():
    db = plain()
    db.samples(0, address=0xC08, sbid=7000)
    db.samples(0, address=0xD00, sbid=1000, active=2000)
    (finding,) = findings(db.save())
    assert finding["statement"].startswith("80% of all samples wait for earlier loads")
    assert finding["statement"].endswith("mostly at 0xc08")
