"""What the HTML report holds, as a real browser shows it."""

import http.server
import itertools
import math
import re
import sqlite3
import threading
from pathlib import Path

import pytest
from browser import GECKODRIVER
from database import MS, SECOND, Database
from faults import Fault
from gpu_code import FIXTURES
from harness import REASONS, eustall
from harness import SOURCE as ROOT
from pages import SELECTED, SOURCE, kernel_rows, number, reason_rows, show, two_phases
from recording import wait_until
from selenium.webdriver.common.keys import Keys
from simulator import Simulator
from wide import wide_trace

only_chromium = pytest.mark.skipif(bool(GECKODRIVER), reason="it needs Chromium's own protocol")


def test_totals_equal_the_views(page):
    db = two_phases()
    other = db.stream(0)
    db.samples(other, address=0x4000, **{reason: 7 + i for i, reason in enumerate(REASONS)})
    db.samples(other, address=0x5000, kind="ambiguous", send=3)
    show(page, db, "--db", "kept.db")
    views = sqlite3.connect("kept.db")
    totals = views.execute(f"SELECT {', '.join(REASONS)} FROM totals").fetchone()
    assert {name: number(n) for name, n in reason_rows(page).items()} == dict(zip(REASONS, totals))
    assert f"{sum(totals):,} samples" in page.texts("#facts li")
    by_kernel = """SELECT ifnull(short_kernel, 'Unknown code and ambiguous code'), sum(samples)
        FROM kernel_totals GROUP BY kernel_id"""
    assert kernel_rows(page) == dict(views.execute(by_kernel))
    by_stream = [row[0] for row in views.execute("SELECT samples FROM stream_totals ORDER BY id")]
    assert [number(row[2]) for row in page.cells("#stream-table tbody tr")] == by_stream
    assert not views.execute("SELECT * FROM sqlite_schema WHERE name LIKE 'page%'").fetchall()


def test_a_recording_shows_what_the_simulated_driver_delivered(page):
    sim = Simulator("max1550", [{"ms": 60}, {"event": "overflow", "gts": [1]}, {"ms": 60}])
    eustall("record", "-o", "run.eustall", "--", *sim.command(), env=sim.env)
    show(page, "run.eustall")
    delivered = [truth.delivered.samples for truth in sim.truth().streams.values()]
    assert [number(row[2]) for row in page.cells("#stream-table tbody tr")] == delivered
    assert len(page.texts(".track:has(.drop)")) == 2 and len(page.texts(".track")) == 3
    page.find("#plot").send_keys(Keys.SHIFT, Keys.END)
    assert " to " in page.text("#scope")
    assert kernel_rows(page) == {"Unknown code": sum(delivered)}


def test_a_note_stands_at_the_top_and_a_small_page_leaves_nothing_out(page):
    show(page, two_phases(note="Simulated counts"))
    assert page.find("header .note", "Simulated counts").is_displayed()
    assert page.text("#omissions p") == "Nothing."


def test_a_click_on_a_wait_leads_to_its_cause(page):
    show(page, two_phases())
    assert page.texts(SELECTED) == [hex(16 * 250)]
    assert "in multiply at gemm.cl:260, inlined in gemm at gemm.cl:5" in page.text("#detail")
    assert page.text("#source .related .text") == "statement 260;"
    page.find("#assembly .wait").click()
    assert page.texts(SELECTED) == [hex(16 * 2)]
    assert page.text("#source .related .text") == "statement 12;"
    assert "Causes 6,000 stalls" in page.text("#detail")
    page.find("#detail button", "sync.nop").click()
    page.find("#source .wait").click()
    assert page.texts(f"#source {SELECTED}") == ["12"]
    assert page.text("#assembly .related .text") == "load.ugm r22 {$1}"


def test_a_finding_leads_to_its_place(page):
    show(page, two_phases())
    page.find("#kernel-table button", "reduce").click()
    assert page.text("#code-title") == "reduce"
    page.find("#findings button", "gemm.cl:12").click()
    assert page.text("#code-title") == "gemm"
    assert (
        page.text("#source .related .text, #source [aria-selected=true] .text") == "statement 12;"
    )


def test_kernels_can_be_sorted_and_searched_by_their_full_names(page):
    show(page, two_phases())
    assert list(kernel_rows(page)) == ["gemm", "reduce"]
    page.find("#kernel-table th button", "Registers").click()
    assert list(kernel_rows(page)) == ["reduce", "gemm"]
    page.find("#kernel-table th button", "Registers").click()
    assert list(kernel_rows(page)) == ["gemm", "reduce"]
    page.find("#search").send_keys("BLAS:: float")
    assert kernel_rows(page) == {"gemm": 7000, "All others": 2000}


def test_a_time_range_filters_the_kernels(page):
    show(page, two_phases())
    page.drag("#plot", 0.705, 0.405)
    assert page.text("#scope").startswith("0.4 s to 0.71 s")
    assert kernel_rows(page) == {"gemm": 10 * 140, "reduce": 21 * 40}
    page.drag("#plot", 0.605, 0.995)
    assert kernel_rows(page) == {"reduce": 40 * 40}
    page.find("#whole-run").click()
    assert kernel_rows(page) == {"gemm": 7000, "reduce": 2000}


def test_a_range_holds_whole_slices_of_every_trace(page):
    db = Database()
    for slice_ms in 20, 50:
        stream, kernel = db.stream(db.trace()), db.kernel(f"k{slice_ms}")
        db.samples(stream, kernel, 0, sbid=1000)
        for start in range(0, 1000, slice_ms):
            db.timeline(stream, start * MS, (start + slice_ms) * MS, kernel, sbid=slice_ms)
    show(page, db)
    page.drag("#plot", 0.26, 0.44)
    assert page.text("#scope").startswith("0.2 s to 0.5 s")
    assert kernel_rows(page) == {"k20": 300, "k50": 300}


def test_kernels_without_rows_of_their_own_do_not_pass_for_unknown_code_in_a_range(page):
    db = Database()
    stream, large, small = db.stream(db.trace()), db.kernel("large"), db.kernel("small")
    db.samples(stream, large, 0, sbid=1000)
    db.samples(stream, small, 0, sbid=100)
    db.samples(stream, address=0x40, sbid=10)
    for start in range(0, 1000, 100):
        db.timeline(stream, start * MS, (start + 100) * MS, large, sbid=100)
        db.timeline(stream, start * MS, (start + 100) * MS, sbid=11)
    show(page, db)
    page.drag("#plot", 0.21, 0.39)
    assert kernel_rows(page) == {"large": 200, "All others": 22}
    assert "count as “All others” once a time range" in page.text("#omission-list")


def test_the_keyboard_alone_does_everything(page):
    def tab_to(label):
        stops = page.run(
            """const all = [...document.querySelectorAll("a, button, input, summary, [tabindex]")]
                .filter(element => element.offsetParent && element.tabIndex >= 0);
            return all.slice(all.indexOf(document.activeElement) + 1)
                .map(element => element.id || element.textContent)"""
        )
        page.press(Keys.TAB * (stops.index(label) + 1))

    show(page, two_phases())
    tab_to("plot")
    page.press(Keys.END, Keys.SHIFT, Keys.LEFT, Keys.LEFT)
    assert kernel_rows(page) == {"reduce": 3 * 40}
    assert "40 samples · sync 100.0%" in page.text("#readout")
    page.press(Keys.ESCAPE, "/", "e")
    assert page.find("#search").get_property("value") == "e"
    tab_to("gemm")
    page.press(Keys.ENTER)
    for key, index in (Keys.ENTER, 2), (Keys.DOWN, 3), (Keys.UP, 2), (Keys.BACKSPACE, 250):
        page.press(key)
        wait_until(lambda: page.texts(SELECTED) == [hex(16 * index)])
    for key, index in ("n", 100), ("p", 250), (Keys.END, 299):
        page.press(key)
        assert page.texts(SELECTED) == [hex(16 * index)]


def test_each_stream_has_a_track_with_its_windows_and_frequency(page):
    db = two_phases()
    streams = [0] + [db.stream(0) for _ in range(11)]
    db.window(streams[3], 200 * MS, 300 * MS)
    db.window(streams[5], 600 * MS, 800 * MS, "reset", inferred=1)
    db.event(streams[0], "frequency", 0, value=2400)
    db.event(streams[0], "frequency", 500 * MS, value=900, text="thermal")
    db.event(None, "pause", 900 * MS, SECOND, trace=0)
    show(page, db)
    shades = page.run(
        """return [...document.querySelectorAll(".track .area")].map(area =>
            [...area.querySelectorAll(".shade")].map(shade => [shade.classList[1],
                ...[shade.offsetLeft, shade.offsetWidth].map(x =>
                    Math.round(100 * x / area.offsetWidth))]))"""
    )
    pause, drop, reset = ["pause", 90, 10], ["drop", 20, 10], ["reset", 60, 20]
    expected = [[pause] + {3: [drop], 5: [reset]}.get(stream, []) for stream in streams]
    assert shades == [[pause, drop, reset], *expected]
    assert page.texts(".frequency .label") == ["900–2400 MHz"]
    assert ["reset (inferred)", "0.6 s", "0.8 s"] in [
        r[1:] for r in page.cells("#trust-details tr")
    ]
    page.find("#plot").send_keys(Keys.END, Keys.DOWN)
    assert "900 MHz · throttled: thermal" in page.text("#readout")


def test_the_topology_shows_what_is_fused_off(page):
    db = two_phases()
    shape = dict(max_slices=2, max_subslices=2, max_eus=8, slices_enabled_mask="0x1")
    stream = db.stream(0, device_name="Holey", **shape)
    for index, mask in enumerate(["0x2", "0x0"]):
        where = dict(stream=stream, slice=index)
        db.insert("topology_slices", **where, enabled=index == 0, subslices_enabled_mask=mask)
        for subslice in range(2):
            on = (index, subslice) == (0, 1)
            eus = dict(enabled=on, eus_enabled_mask="0x3d" if on else "0x0", eus=5 * on)
            db.insert("topology_subslices", **where, subslice=subslice, **eus)
    db.samples(stream, address=16, send=9)
    db.insert("xe_core_samples", stream=stream, xe_core=1, samples=9, overflows=4)
    show(page, db)
    page.find("#stream-table td", "Holey").click()
    assert [len(page.texts(f"#topology {s}")) for s in (".slice.off", ".core.off")] == [1, 3]
    eus = page.run("return [...document.querySelectorAll('.core:not(.off) .eu')]")
    assert ["off" not in eu.get_attribute("class") for eu in eus] == [1, 0, 1, 1, 1, 1, 0, 0]
    assert page.text(".core:not(.off)") == "100.0%! 4"


def test_what_an_import_cannot_tell_is_unknown(page):
    db = Database()
    unknown = dict.fromkeys(["host", "start_ns", "end_ns", "complete", "exit_status"])
    trace = db.trace(command=[], tool="unitrace", loss_known=0, **unknown)
    stream = db.add("streams", trace=trace, number=0)
    db.samples(stream, db.kernel("gemm", has_code=0), 0x40, sbid=5000, ps_dep=None)
    show(page, db)
    assert "no times" in page.text("#timeline")
    assert reason_rows(page) == {"sbid": "5,000", "ps_dep": "unknown", "active": "0"}
    assert set(page.cells("#stream-table tbody tr")[0][4:]) == {"unknown"}
    assert not page.texts("#trust .good")
    assert page.texts(SELECTED) == ["0x40"]
    cells = page.texts("#stream-table td:not(.wide), #inputs td, #reasons .number")
    assert "" not in cells + page.texts("#kernel-table tbody td:not(.wide)")
    assert not re.search("null|undefined|NaN", page.text("header, main"))


def test_a_run_without_samples_says_so(page):
    db = Database()
    db.window(db.stream(db.trace(complete=0)), 500 * MS, None, "truncation")
    show(page, db, status=3)
    assert "no samples" in page.text("#findings") and "no samples" in page.text("#code")
    assert len(page.texts(".area .drop")) == 1
    assert not re.search("null|undefined|NaN", page.text("header, main"))


def test_names_stay_text(page):
    markup = '</script><!--<script><img src=x onerror="alert(1)">&amp;@SCRIPT@'
    name, shown = markup.encode() + b"\xff\x1b\xe2\x80\xae", markup + 3 * "\ufffd"
    db = Database()
    trace = db.trace(command=[name], host=name, note=name, path=name, filter=name)
    stream = db.stream(trace, device_name=name, pci_address=name, failure=name, driver=name)
    kernel = db.kernel(name)
    db.instruction(kernel, 0, name, db.file(name, name), 1, name)
    db.samples(stream, kernel, 0, sync=5000)
    db.timeline(stream, 0, SECOND, kernel, sync=5000)
    db.insert("owned_notices", text=name)
    show(page, db)
    places = "#title #facts #notes #trust #tracks #kernel-table #source #assembly #detail #hardware"
    assert [place for place in places.split() if shown not in page.text(place)] == []
    assert "</script>" in page.text("#flame-graph")
    assert len(page.texts("script")) == 2 and not page.texts("img")


@only_chromium
def test_the_policy_forbids_requests(page):
    class Handler(http.server.BaseHTTPRequestHandler):
        def do_GET(self):
            self.send_response(204)
            self.end_headers()

    fetch = "return fetch(arguments[0], {mode: 'no-cors'}).then(() => 'sent', () => 'refused')"
    with http.server.ThreadingHTTPServer(("127.0.0.1", 0), Handler) as server:
        threading.Thread(target=server.serve_forever, daemon=True).start()
        address = f"http://127.0.0.1:{server.server_port}/"
        Path("plain.html").write_text("<!DOCTYPE html>")
        page.open("plain.html")
        assert page.run(fetch, address) == "sent"
        # The browser's log can lag, and this request must not be charged to the report.
        wait_until(lambda: address in page.requests())
        show(page, two_phases())
        assert page.run(fetch, address) == "refused"
        server.shutdown()
    assert "Content Security Policy" in " ".join(page.console())


def add_counts(db, stream):
    """Give every location counts of its own, in all ten reasons."""
    columns = ", ".join(f"1000 + (id * 7919) % 100003 AS {reason}" for reason in REASONS)
    db.sql.execute(
        f"""INSERT INTO samples SELECT *, {" + ".join(REASONS)}
        FROM (SELECT id, {stream}, {columns} FROM locations)"""
    )


def test_100000_bare_addresses_fit_and_the_hottest_are_shown(page):
    db = Database()
    stream = db.stream(db.trace())
    rows = ((0x8000FF000000 + 16 * index,) for index in range(100_000))
    db.sql.executemany("INSERT INTO locations VALUES (NULL, 'unknown', NULL, NULL, 0, ?)", rows)
    add_counts(db, stream)
    show(page, db)
    top = "SELECT address FROM samples JOIN locations ON id = location ORDER BY samples DESC"
    assert page.texts(SELECTED) == [hex(db.value(top))]
    assert sum(kernel_rows(page).values()) == db.value("SELECT sum(samples) FROM samples")
    assert "of 100,000 addresses, the least sampled" in page.text("#omissions")


@pytest.mark.parametrize("kernel_count", [1, 5000])
def test_100000_instructions_with_long_names_and_sources_fit(page, kernel_count):
    db = Database()
    stream = db.stream(db.trace())
    file = db.file("big.cpp", f"{'<' * 60}\n" * 50_000)
    names = [f"k{index}{'<' * 2000}" for index in range(kernel_count)]
    for index, name in enumerate(names):
        db.timeline(stream, 0, SECOND, db.kernel(name, identity=str(index)), sbid=1)
    places = [(i % kernel_count, 16 * (i // kernel_count), 1 + i // 2) for i in range(100_000)]
    text = "mad (32|M0) r14.0<1>:f r14.0<1;0>:f r22.0<1;0>:f r31.0<1>:f {Compacted,$2.dst}"
    db.sql.executemany(
        "INSERT INTO instructions (kernel, offset, size_bytes, text, file, line)"
        f" VALUES (?, ?, 16, '{text}', {file}, ?)",
        places,
    )
    db.sql.execute("UPDATE instructions SET text = 'load.ugm r22 [r4] {$2}' WHERE offset = 0")
    db.sql.execute(
        "INSERT INTO locations SELECT NULL, 'code', kernel, offset, NULL, 0 FROM instructions"
    )
    add_counts(db, stream)
    show(page, db)
    assert sum(kernel_rows(page).values()) == db.value("SELECT sum(samples) FROM samples")
    assert "<" * 60 in page.texts("#source .text")
    left_out = "instructions of 1 large kernel" if kernel_count == 1 else "of 5,000 kernels"
    assert left_out in page.text("#omissions")
    page.find("#assembly").send_keys(Keys.ENTER)
    assert page.texts(SELECTED) == ["0x0"]


def test_20000_kernels_fit_and_any_can_be_found(page):
    wide_trace("wide.eustall", 20_000, 2)
    show(page, "wide.eustall")
    assert "of 20,000 kernels, the least sampled" not in page.text("#omissions")
    assert len(page.texts("#kernel-table tbody tr")) == 100 and len(page.texts(".frame")) < 2000
    page.find("#search").send_keys("*19999*")
    page.find("#kernel-table td button").click()
    assert "19999" in page.text("#code-title")


def test_the_code_shows_classes_patterns_and_the_expression_that_is_waited_for(page):
    folder = FIXTURES / "particles"
    show(page, ROOT / "samples/particles.eustall", "--source-dir", folder)
    assert "Code: p[i].vx has a stride of 24 bytes" in page.text("#findings")
    assert "200 launches as 4096 groups of 256" in page.text("#code-remarks")
    assert "p[i].vx" in page.texts("#source .related mark")
    page.find("#findings button", "pull").click()
    assert "".join(page.texts("#source mark")).startswith("mass[neighbours[k * n + i]]")
    assert re.search(r"Loop at particles.cpp:\d+ 0x\w+ to 0x\w+, [\d.]+%", page.text("#assembly"))
    page.find("#code-remarks button", "global_load").click()
    assert page.text("#assembly [aria-selected=true] .operation") == "global_load, gather"
    assert "is a gather" in page.text("#detail") and "Try:" not in page.text("#detail")


def test_the_code_is_shown_at_the_users_line_and_not_in_a_header(page):
    db = Database()
    stream, kernel = db.stream(db.trace()), db.kernel("k")
    db.instruction(kernel, 0, "sync.bar", "/opt/intel/include/sycl/spirv.hpp", 1262, "barrier")
    db.inlined_call(kernel, 0, 1, "k", db.file("/src/gemm.cl", SOURCE), 51)
    db.samples(stream, kernel, 0, sync=5000)
    show(page, db)
    assert page.cells("#source .related")[0][::2] == ["100.0%", "51"]
    assert "spirv" not in page.text("#source")
    assert "in barrier at spirv.hpp:1262, inlined in k at gemm.cl:51" in page.text("#detail")


def with_launches():
    """Two stacks launch gemm, three times as often from step as from warm_up."""
    db = two_phases(launches_known=1)
    names = dict(symbol="gemm", name="gemm", short_name="gemm")
    identity = db.value("SELECT identity FROM kernels WHERE id = 0")
    gemm = db.add("launched_kernels", identity=identity, **names)
    for function, launches, size, start_ms in ("warm_up", 10, 8, 100), ("step", 30, 16, 300):
        frames = f"main\tapp.cpp\t7\n{function}\tapp.cpp\t20\n"
        stack = db.add("call_stacks", frames=frames, site_function=function)
        shape = dict(size_x=size, size_y=size, size_z=1, count_x=4, count_y=1, count_z=1)
        launch = db.add("launches", trace=0, kernel=gemm, stack=stack, launches=launches, **shape)
        times = dict(trace=0, start_ns=start_ms * MS, end_ns=(start_ms + 5) * MS)
        db.insert("launch_times", launch=launch, launches=launches, **times)
        db.insert("ranges", pid=1, thread=1, name=f"aten::{function}", **times)
    return db


def test_launches_geometries_and_ranges_stand_beside_the_timeline(page):
    def launches():
        return {row[2]: row[1] for row in page.cells("#launch-table tbody tr")}

    show(page, with_launches())
    assert launches() == {"4 groups of 8x8": "10", "4 groups of 16x16": "30"}
    assert page.texts(".range") == ["aten::warm_up", "aten::step"]
    page.drag("#plot", 0.505, 0.305)
    assert launches() == {"4 groups of 16x16": "30"}
    assert "30 × gemm, 4 groups of 16x16 · in aten::step" in page.text("#readout")


def test_the_flame_graph_runs_from_the_stack_to_the_reason_with_zoom_and_search(page):
    def width(name):
        return page.find(".frame", name).size["width"] / page.find(".frame.root").size["width"]

    show(page, with_launches())
    assert width("main") == pytest.approx(7 / 9, abs=0.01)
    assert width("step") == pytest.approx(7 / 12, abs=0.01)
    page.find("#flame-search").send_keys("gemm*")
    assert "Found in 7,000 samples, 77.8%" in page.text("#flame-scope")
    assert "reduce" not in page.text(".found")
    page.find(".frame", "warm_up").click()
    assert width("warm_up") == 1 and "step" not in page.text(".frame")
    assert "about 1,750 samples" in page.text("#flame-detail")
    page.press(Keys.DOWN * 5)
    assert page.text("#flame-detail").startswith("sbid about 1,500 samples")
    page.press(Keys.TAB, Keys.ENTER)
    assert page.texts(f"#source {SELECTED}") == ["260"]
    page.find("#flame-reset").click()
    assert "step" in page.text(".frame")


def test_1000_traces_show_the_sum_and_the_one_in_trouble(page):
    db = Database()
    kernel = db.kernel("gemm")
    for index in range(1000):
        stream = db.stream(db.trace(host=f"node{index}"))
        db.samples(stream, kernel, 0, sbid=2000 - index)
        db.timeline(stream, 0, 500 * MS, kernel, sbid=2000 - index)
    db.window(stream, 100 * MS, 200 * MS)
    show(page, db)
    assert page.text(".track .label").startswith("All 1,000 streams")
    assert "node999" in page.text(".track:has(.drop)") and "node999" in page.text("#stream-table")
    assert "976 of 1,000 streams have no track" in page.text("#omissions")
    page.drag("#plot", 0.1, 0.9)
    assert kernel_rows(page) == {"gemm": sum(2000 - index for index in range(1000))}


def test_only_source_near_the_code_and_beneath_the_directory_enters_the_page(page):
    Path("src").mkdir()
    Path("src/gemm.cl").write_text(SOURCE)
    Path("secret.cl").write_text("secret text\n")
    db = Database()
    stream, kernel = db.stream(db.trace()), db.kernel("gemm")
    db.instruction(kernel, 0, "add", "/build/gemm.cl", 100)
    db.instruction(kernel, 16, "add", str(Path("secret.cl").resolve()), 1)
    db.samples(stream, kernel, 0, sbid=1)
    show(page, db, "--source-dir", "src")
    text = Path("report.html").read_text()
    assert sorted(map(int, re.findall(r"statement (\d+);", text))) == list(range(96, 105))
    assert "secret text" not in text and "secret.cl" in page.text("#code-remarks")


def linear_colours(page, names):
    """The page's colours of these names, as linear red, green and blue."""
    script = """return arguments[0].map(name => {
        document.body.style.outlineColor = `var(--${name})`;
        return getComputedStyle(document.body).outlineColor.match(/\\d+/g).map(Number) })"""
    return [[(value / 255) ** 2.2 for value in colour] for colour in page.run(script, names)]


def transform(matrix, vector):
    return [sum(a * b for a, b in zip(row, vector)) for row in matrix]


def to_lab(colour):
    to_xyz = [[0.4339, 0.3762, 0.1899], [0.2126, 0.7152, 0.0722], [0.0177, 0.1095, 0.8728]]
    x, y, z = (max(value, 0.009) ** (1 / 3) for value in transform(to_xyz, colour))
    return 116 * y - 16, 500 * (x - y), 200 * (y - z)


# Normal vision, and Machado, Oliveira and Fernandes's (2009) protanopia, deuteranopia, tritanopia.
VISIONS = [
    [[1, 0, 0], [0, 1, 0], [0, 0, 1]],
    [[0.152, 1.053, -0.205], [0.115, 0.786, 0.099], [-0.004, -0.048, 1.052]],
    [[0.367, 0.861, -0.228], [0.280, 0.673, 0.047], [-0.012, 0.043, 0.969]],
    [[1.256, -0.077, -0.179], [-0.078, 0.931, 0.148], [0.005, 0.691, 0.304]],
]


@only_chromium
@pytest.mark.parametrize("scheme", ["dark", "light"])
def test_colours_follow_the_system_and_differ_for_colour_blind_readers(page, scheme):
    page.prefer(scheme)
    show(page, two_phases())
    names = [*REASONS, "card"]
    colours = linear_colours(page, names)
    assert (colours[-1][1] > 0.5) == (scheme == "light")
    for vision in VISIONS:
        seen = {name: to_lab(transform(vision, colour)) for name, colour in zip(names, colours)}
        pairs = itertools.combinations(names, 2)
        assert [(a, b) for a, b in pairs if math.dist(seen[a], seen[b]) < 10] == []
        marks = linear_colours(page, ["sync", "drop", "throttled"])
        pairs = itertools.combinations((to_lab(transform(vision, mark)) for mark in marks), 2)
        assert min(math.dist(a, b) for a, b in pairs) > 25
    page.find("#theme").click()
    assert (linear_colours(page, ["card"])[0][1] > 0.5) == (scheme == "dark")


def test_a_failed_allocation_gives_an_error_or_the_whole_page():
    path = two_phases().save()

    def analyze(output, fault, *more):
        return eustall("analyze", path, "-o", output, *more, env=fault.env(), status=None)

    counter = Fault.allocation(0)
    analyze("whole.html", counter, "-o", "again.html")
    whole = Path("whole.html").read_bytes()
    assert Path("again.html").read_bytes() == whole
    for n in range(1, counter.seen // 2, max(1, counter.seen // 100)):
        Path("report.html").write_bytes(b"old")
        result = analyze("report.html", Fault.allocation(n))
        assert result.returncode in (0, 1), result.stderr
        assert Path("report.html").read_bytes() == (b"old" if result.returncode else whole)
