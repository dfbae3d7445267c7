"""Finding one's way through the HTML report in a real browser."""

import pytest
from database import MS, Database
from pages import SELECTED, kernel_rows, show, two_phases
from recording import wait_until
from selenium import webdriver
from selenium.webdriver.common.keys import Keys

NARROW = (800, 720)


def is_in_view(page, selector):
    """Whether the window shows all of it, and no box around it cuts it."""
    script = """const element = document.querySelector(arguments[0]);
        const box = element.getBoundingClientRect();
        const limits = [{top: 0, left: 0, bottom: innerHeight, right: innerWidth}];
        for (let up = element.parentElement; up !== document.body; up = up.parentElement)
            if (getComputedStyle(up).overflow !== "visible")
                limits.push(up.getBoundingClientRect());
        return element.scrollWidth <= element.clientWidth + 1 && box.height > 0 && limits.every(l =>
            box.top > l.top - 2 && box.bottom < l.bottom + 2 && box.right < l.right + 2)"""
    return page.run(script, selector)


def fragment(page, part):
    wait_until(lambda: part in page.driver.current_url)
    return "#" + page.driver.current_url.split("#")[1]


def test_a_view_survives_a_reload_and_can_be_opened_elsewhere(page):
    def view():
        sort = page.texts("#kernel-table [aria-sort=ascending]")
        search = page.find("#search").get_property("value")
        texts = [page.text(part) for part in ("#code-title", SELECTED, "#scope", ".frame")]
        return sort, search, kernel_rows(page), texts, page.find("#selection").is_displayed()

    db = two_phases()
    db.instruction(1, 16, "add r1")
    show(page, db)
    first = view()
    page.find(".frame", "reduce").click()
    page.drag("#plot", 0.405, 0.705)
    page.find("#search").send_keys("r*e")
    page.find("#kernel-table th button", "Samples").click()
    page.find("#kernel-table button", "reduce").click()
    page.press(Keys.DOWN)
    chosen, address = view(), fragment(page, "0x10")
    assert all(old != new for old, new in zip(first[:3] + (*first[3],), chosen[:3] + (*chosen[3],)))
    page.driver.refresh()
    assert view() == chosen
    page.open("report.html", address, NARROW)
    assert view() == chosen and is_in_view(page, SELECTED)


def test_an_address_that_does_not_fit_the_page_says_so(page):
    show(page, two_phases(), fragment="#kernel=other&row=0x9999&from=x&zoom=99&sort=constructor")
    assert "no kernel named other" in page.text("#code-remarks")
    assert "does not hold 0x9999" in page.text("#detail")
    assert kernel_rows(page) == {"gemm": 7000, "reduce": 2000}


def test_back_and_backspace_return_to_where_one_came_from(page):
    def wait_for(kernel, place):
        wait_until(lambda: (page.text("#code-title"), page.text(SELECTED)) == (kernel, place))

    db = two_phases()
    db.sql.execute("UPDATE instructions SET text = 'add {$1.dst}' WHERE offset = 16 * 249")
    db.samples(0, 0, 16 * 249, sbid=500)
    show(page, db)
    page.find("#findings button", "reduce").click()
    page.driver.back()
    wait_for("gemm", hex(16 * 250))
    wait_until(lambda: is_in_view(page, "#findings"))
    page.find("#assembly").send_keys(Keys.UP, Keys.ENTER)
    wait_for("gemm", "0x20")
    page.press(Keys.BACKSPACE)
    wait_for("gemm", hex(16 * 249))
    page.press(Keys.BACKSPACE)
    page.find("#assembly [aria-selected=true] .wait").click()
    wait_for("gemm", "0x20")
    page.driver.back()
    wait_for("gemm", hex(16 * 249))


def test_a_key_that_is_held_down_leaves_the_last_row_in_the_address(page):
    show(page, two_phases())
    page.find("#assembly").send_keys(Keys.UP * 230)
    assert "row=0x140" in fragment(page, hex(16 * 20))


def test_each_waiter_of_a_line_has_its_own_count(page):
    db = Database()
    stream, kernel = db.stream(db.trace()), db.kernel("k")
    for offset, line, stalls in (0, 5, 0), (16, 5, 3000), (32, 6, 1400), (48, None, 70):
        text = "add {$1.dst}" if stalls else "load.ugm r22 {$1}"
        db.instruction(kernel, offset, text, line and "k.cl", line)
        if stalls:
            db.samples(stream, kernel, offset, sbid=stalls)
    show(page, db, fragment="#row=k.cl:5")
    waiters = ["itself (3,000)", "k.cl:6 (1,400)", "other places (70)"]
    assert ["Causes 4,470 stalls, at", *waiters] in page.cells("#detail p")


def test_a_finding_about_unknown_code_leads_to_the_address_that_it_names(page):
    db = Database()
    stream = db.stream(db.trace())
    db.samples(stream, address=0x100, active=5000)
    db.samples(stream, db.kernel("known"), 0, active=9)
    for address, samples in (0x200, 4000), (0x300, 3000):
        db.samples(stream, address=address, sync=samples)
    show(page, db)
    page.find("#findings button", "0x200").click()
    assert page.texts(SELECTED) == ["0x200"]
    assert page.text("#findings button").startswith(
        page.text("#kernel-table [aria-current=true] button")
    )


@pytest.mark.parametrize("size", [NARROW, (1280, 600)])
def test_the_row_and_its_detail_stay_in_view(page, size):
    show(page, two_phases(), size=size)
    page.find("#findings button", "gemm").click()
    for keys in "", Keys.DOWN * 25, Keys.PAGE_DOWN * 9, Keys.UP * 30, Keys.END, "n", Keys.ENTER:
        page.press(keys)
        for part in ".row[aria-selected=true]", ".row.related", "#detail":
            assert is_in_view(page, part), (keys, part)


def long_lines():
    db = Database()
    stream, kernel = db.stream(db.trace()), db.kernel("k")
    lines = ["first line;", "x = " + " + ".join(f"term{n}" for n in range(60)) + ";", "last line;"]
    file = db.file("/a/long/way/down" * 12 + "/kernel.cpp", "\n".join(lines))
    for line, text in enumerate(["math.inv {$1}", "add {$1.dst}", "add"], 1):
        db.instruction(kernel, 16 * line, text, file, line)
        db.samples(stream, kernel, 16 * line, sbid=900 if line == 2 else 50)
    return db, lines


def test_a_long_line_and_its_files_name_are_shown_whole(page):
    db, lines = long_lines()
    show(page, db, fragment="#at=code", size=(1280, 800))
    assert page.text("#source .related .text") == lines[1]
    assert page.text("#source .heading b") == "kernel.cpp"
    for part in "#source", "#source .heading", "#source .related .body", "#source .related .place":
        assert is_in_view(page, part), part


def test_the_text_of_source_lines_can_be_selected_alone(page):
    db, lines = long_lines()
    show(page, db, fragment="#at=code")
    start, end = (page.find("#source .text", line) for line in (lines[0], lines[2]))
    actions = webdriver.ActionChains(page.driver, duration=0)
    actions.move_to_element_with_offset(start, 1 - start.size["width"] // 2, 0).click_and_hold()
    actions.move_to_element_with_offset(end, end.size["width"] // 2, 0).release().perform()
    assert list(filter(None, page.run("return String(getSelection())").splitlines())) == lines
    webdriver.ActionChains(page.driver).double_click(page.find("#source .text", "last")).perform()
    assert page.texts(SELECTED) == ["3"]
    assert page.run("return String(getSelection())").strip() in ("last", "line", "")


def test_tiles_hosts_and_inputs_can_be_told_apart_in_a_narrow_window(page):
    db = Database()
    for host in "compute-node-0001.cluster.example", *["compute-node-0002.cluster.example"] * 2:
        trace = db.trace(host=host, path="run.eustall")
        for gt in 0, 1:
            model = dict(device_name="Data Center GPU Max 1550", pci_address="0000:3a:00.0")
            stream = db.stream(trace, gt=gt, **model)
            db.samples(stream, address=16, sbid=9)
            db.timeline(stream, 0, 100 * MS, sbid=9)
    show(page, db, size=NARROW)
    for selector in ".track:not(:first-child) .name", "#stream-table td button":
        assert len(set(page.texts(selector))) == 6
        cut = """return [...document.querySelectorAll(arguments[0])]
            .map(label => label.scrollWidth > label.clientWidth)"""
        assert not any(page.run(cut, selector))
    page.drag("#plot", 0.05, 0.5)
    assert "all 6 streams: 54 samples" in page.text("#scope")


def test_the_panes_have_headings_and_links_say_where_they_lead(page):
    show(page, two_phases(), size=NARROW)
    assert [title.split()[0] for title in page.texts("#panes h3")] == ["Source", "Instructions"]
    assert page.texts("#panes .wait") == ["waits for line 12", "waits for 0x20"]
    assert page.find("#reasons .meaning").is_displayed()


def test_next_hottest_starts_with_the_hottest(page):
    show(page, two_phases())
    page.find("#findings button", "gemm").click()
    for index in 250, 100, 250:
        page.find("#next-hottest").click()
        assert page.texts(SELECTED) == [hex(16 * index)]


def test_a_filtered_page_does_not_speak_of_the_whole_run(page):
    show(page, two_phases(filter="--time 0.2,0.6"))
    assert "whole run" not in page.text("main").lower() and "filtered run" in page.text("#scope")


def many_kernels(*names):
    db = Database()
    stream = db.stream(db.trace())
    for rank, name in enumerate(names):
        db.samples(stream, db.kernel(name), 0, sbid=1000 - rank)
    return db


def test_the_search_takes_globs(page):
    names = ["gemm_nt", "ns::gemm_tn<float*>", "batched_gemm", "a" * 200]
    show(page, many_kernels(*names))
    box = page.find("#search")
    searches = {"GEMM*": [0, 1], "*gemm": [2], "gemm_[m-o]?": [0], "<float*>": [1], "[z-a]": []}
    for search, found in {**searches, "a*" * 20 + "b": []}.items():
        box.clear()
        box.send_keys(search)
        assert page.texts("#kernel-table td button") == [names[index] for index in found], search


def test_the_table_of_kernels_takes_two_tab_stops(page):
    show(page, many_kernels(*(f"k{n}" for n in range(400))))
    page.find("#search").send_keys(Keys.TAB)
    page.press(Keys.TAB)
    page.press(Keys.DOWN)
    page.press(Keys.DOWN)
    page.press(Keys.ENTER)
    assert page.text("#code-title") == "k2"
    stops = "return [...document.querySelectorAll('#kernel-table button')].map(e => e.tabIndex)"
    assert page.run(stops).count(0) == 2


def test_the_dark_setting_survives_a_reload(page):
    show(page, two_phases())
    first = page.find("#theme").get_attribute("aria-pressed")
    page.find("#theme").click()
    page.driver.refresh()
    assert page.find("#theme").get_attribute("aria-pressed") != first
