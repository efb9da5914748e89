"""The flame graph and the web report, driven in Chromium."""
import json
import re
from itertools import pairwise

import pytest
from selenium.webdriver import ActionChains, Keys
from selenium.webdriver.common.by import By
from selenium.webdriver.support.select import Select
from support.exports import (FOLDED_NAMES, FOREIGN, MARKUP, SPELLED, Program, export, hostile, long_names,
                             report_totals, two_events)
from support.listings import map_program, objdump, record_samples
from support.program import run, tiny
from support.programs import compile_c, symbols
from support.runs import write_run
from support.waits import chain_of_three

ROW_HEIGHT = 19


class Page:
    def __init__(self, browser, path):
        self.browser = browser
        browser.get(path.as_uri())

    def find(self, selector):
        return self.browser.find_element(By.CSS_SELECTOR, selector)

    def text(self, selector):
        return self.find(selector).get_property("textContent")

    def rows(self, selector):
        return self.browser.execute_script(
            "return Array.from(document.querySelectorAll(`${arguments[0]} tbody tr`),"
            " (row) => Array.from(row.cells, (cell) => cell.textContent))", selector)

    def press(self, *keys):
        ActionChains(self.browser).send_keys(*keys).perform()

    def svg_frame(self, name):
        return self.browser.find_element(
            By.XPATH, f"//*[starts-with(text(), '{name}\n')]/following-sibling::*[local-name()='rect']")


@pytest.fixture
def show(browser, tmp_path):
    return lambda name, *args: Page(browser, export(tmp_path / name, *args))


def test_svg_zooms_and_searches(show, tmp_path):
    page = show("a.svg", *two_events(tmp_path))
    whole = page.svg_frame("all").rect["width"]
    assert page.svg_frame("parse").rect["width"] == pytest.approx(0.3 * whole, abs=2)
    page.svg_frame("parse").click()
    assert page.svg_frame("parse").rect["width"] == pytest.approx(whole, abs=2)
    assert not page.svg_frame("walk").is_displayed()
    page.press(Keys.ESCAPE)
    assert page.svg_frame("walk").is_displayed()

    page.find("#search").click()
    page.browser.switch_to.alert.send_keys("^wal")
    page.browser.switch_to.alert.accept()
    assert page.text("#matched") == "^wal: 70.00%"
    assert len(page.browser.find_elements(By.CSS_SELECTOR, ".match")) == 2


def test_svg_shows_the_totals_of_report(show):
    page = show("a.svg", *tiny(FOREIGN), "--weight", "samples")
    _, samples = report_totals(tiny(FOREIGN))
    for name, count in {"all": samples.total(), "tail_target": samples["tail_target"]}.items():
        ActionChains(page.browser).move_to_element(page.svg_frame(name)).perform()
        assert page.text("#details").startswith(f"{name}: {count} samples")


@pytest.mark.parametrize("order", [[], ["--reverse"]])
def test_a_tall_svg_keeps_its_heading_and_details_in_sight(show, tmp_path, order):
    program = Program()
    program.sample("again " * 200, 1)
    page = show("a.svg", *program.write(tmp_path / "deep.data"), *order)
    ActionChains(page.browser).move_to_element(page.svg_frame("all")).perform()
    assert page.text("#details").startswith("all: ")
    for part in "#heading", "#legend", "#search", "#details":
        assert page.browser.execute_script(
            "const box = arguments[0].getBoundingClientRect(); return box.top >= 0 && box.bottom <= innerHeight",
            page.find(part)), part


def test_template_arguments_give_way_to_the_method(show, tmp_path):
    page = show("a.svg", *long_names(tmp_path))
    texts = [text.text for text in page.browser.find_elements(By.CSS_SELECTOR, "#frames text")]
    assert texts[2:] == list(FOLDED_NAMES.values())
    page = show("a.html", *long_names(tmp_path))
    assert {row[3] for row in page.rows("#functions")} == set(FOLDED_NAMES.values())
    assert page.text("#selected-name") == list(FOLDED_NAMES)[-1]


def test_outer_scopes_give_way_to_the_function(show, tmp_path):
    program = Program()
    program.sample(f"{'outer' * 100}::inner::find {'plain' * 100}::<a::b>", 1)
    texts = show("a.svg", *program.write(tmp_path / "long.data")).browser.find_elements(By.CSS_SELECTOR, "#frames text")
    assert texts[2].text == "…inner::find" and re.fullmatch("plain[a-z]+…", texts[3].text)


def test_svg_with_hostile_names(show, tmp_path):
    page = show("a.svg", *hostile(tmp_path))
    page.find("#frames g:last-child rect").click()
    assert page.text("#details").startswith(f"function {SPELLED}: 5 events")


def test_report_shows_the_totals_of_report(show):
    page = show("a.html", *tiny(FOREIGN))
    lines = run("report", *tiny(FOREIGN), "--stdio", "--children", "-g", "none", "-s", "sym", "-q").stdout
    expected = {name: (own, total) for total, own, name in re.findall(r"(\S+) +(\S+) +\[\.\] (\S+)\n", lines)}
    rows = [row for row in page.rows("#functions") if not row[3].endswith("inlined")]
    assert {name: (own, total) for own, total, _, name, _ in rows} == expected
    assert {row[3]: int(row[2]) for row in rows if int(row[2])} == report_totals(tiny(FOREIGN))[1]
    assert len(rows) < len(page.rows("#functions"))
    page.find("#inlines").click()
    assert page.rows("#functions") == rows


def test_sorting_searching_and_choosing_samples(show, tmp_path):
    page = show("a.html", *two_events(tmp_path))

    def shares():
        return [(name, own, total) for own, total, _, name, _ in page.rows("#functions")]

    assert shares()[:2] == [("visit", "90.00%", "90.00%"), ("walk", "10.00%", "70.00%")]
    page.find("th[data-key=name] button").click()
    assert [row[0] for row in shares()] == ["main", "parse", "visit", "walk"]
    page.press("/", "WALK|parse")
    assert ([row[0] for row in shares()], page.text("#matched")) == (["parse", "walk"], "100.00% matched")
    page.press(Keys.ESCAPE)
    Select(page.find("#thread")).select_by_visible_text("second 2 (30.00%)")
    assert shares() == [("main", "0.00%", "100.00%"), ("parse", "0.00%", "100.00%"),
                        ("visit", "100.00%", "100.00%")]
    Select(page.find("#event")).select_by_visible_text("instructions:P")
    assert page.text("#totals") == "1 sample · 7 events"


def test_callers_and_callees_by_keyboard(show, tmp_path):
    page = show("a.html", *two_events(tmp_path))
    assert page.rows("#callers") == [["60.00%", "walk"], ["30.00%", "parse"]]
    page.press("f", Keys.DOWN, Keys.ENTER)
    assert page.text("#selected-name") == "walk"
    assert page.rows("#callers") == [["70.00%", "main"], ["60.00%", "walk"]]
    assert sorted(page.rows("#callees")) == [["60.00%", "visit"], ["60.00%", "walk"]]
    page.press(Keys.TAB, Keys.ENTER)
    assert page.text("#selected-name") == "main"


def test_flame_graph_by_keyboard_and_mouse(show, tmp_path):
    page = show("a.html", *two_events(tmp_path))
    page.press("g", Keys.DOWN, Keys.RIGHT, Keys.DOWN, Keys.DOWN, Keys.ENTER)
    assert page.text("#frame").startswith("parse: 30.00% · 300 events")
    assert page.text("#selected-name") == "parse" and page.find("#reset-zoom").is_enabled()
    page.press(Keys.ESCAPE)
    assert not page.find("#reset-zoom").is_enabled()

    page.find("#reverse").click()
    canvas = page.find("#flame-canvas")
    y = int(2.5 * ROW_HEIGHT - canvas.rect["height"] / 2)
    ActionChains(page.browser).move_to_element_with_offset(canvas, 0, y).click().perform()
    assert page.text("#frame").startswith("walk: 60.00%")


def test_assembly_and_source_are_those_of_annotate(show):
    page = show("a.html", *tiny(FOREIGN))
    listing = run("annotate", *tiny(FOREIGN), "--stdio", "leaf").stdout
    expected = {address: f"{share}%" for share, address in re.findall(r"(\d+\.\d\d) +: +(\w+):", listing)
                if float(share)}
    assert any("step(x, i)" in row[-1] and row[0] for row in page.rows("#listing"))
    page.press("a")
    assert expected and {row[1]: row[0] for row in page.rows("#listing") if row[0]} == expected


def test_a_sample_in_a_recursion_counts_once_in_the_whole(show, tmp_path):
    program = compile_c(tmp_path, "int main(int depth) {\n  return main(depth - 1) + 1;\n}\n", "-no-pie", "-O0")
    start = symbols(program)["main"]
    code = objdump("objdump", program, "--disassemble=main")
    after_call = next(after for before, after in pairwise(code) if "call" in code[before])
    page = show("a.html", *record_samples(program, "x86_64", [start], callers=[after_call]))
    assert [row[:3] for row in page.rows("#listing")[1:3]] == [["100.00%", "", "1"], ["", "100.00%", "2"]]


def test_functions_of_one_name_are_all_listed(show, tmp_path):
    program = compile_c(tmp_path, "int pick(int x) { return x * 3; }\nint pick(long x) { return x * 5; }\n"
                        "int main() {}\n", "-no-pie", compiler="g++")
    first, second = (symbols(program)[name] for name in ("_Z4picki", "_Z4pickl"))
    page = show("a.html", *record_samples(program, "x86_64", [first, first, first, second]))
    assert page.text("#listing-note") == "2 functions of this name"
    assert [(row[0], row[2]) for row in page.rows("#listing") if len(row) > 1] == [("75.00%", "1"), ("25.00%", "2")]
    page.press("a")
    assert {row[1]: row[0] for row in page.rows("#listing") if len(row) > 1 and row[0]} == {
        f"{first:x}": "75.00%", f"{second:x}": "25.00%"}


def test_functions_without_code_leave_room_for_the_others(show, tmp_path):
    binary = compile_c(tmp_path, "int main() { return 7; }\n", "-no-pie")
    program = Program(arch="x86_64")
    for number in range(200):
        program.sample(f"kernel{number}", 2)
    map_program(program.recording, binary)
    program.recording.sample(1, symbols(binary)["main"], period=1)
    page = show("a.html", *program.write(tmp_path / "perf.data"))
    assert "without its code" in page.text("#listing")
    page.press("/", "main", Keys.ENTER, Keys.ENTER)
    assert "return 7" in page.text("#listing")


def test_source_can_be_left_out(show, tmp_path):
    page = show("a.html", *tiny(FOREIGN), "--no-source")
    assert page.find("#show-assembly").get_attribute("aria-pressed") == "true"
    assert "step(x, i)" not in (tmp_path / "a.html").read_text()


def test_without_objdump_the_page_says_so(browser, tmp_path):
    run("export", *tiny(FOREIGN), "-o", tmp_path / "a.html", env={"PATH": str(tmp_path)})
    page = Page(browser, tmp_path / "a.html")
    assert page.text("#selected-name") == "leaf" and "objdump" in page.text("#listing")


def test_findings_are_those_of_doctor(show):
    without_binaries = tiny(FOREIGN)[:2]
    page = show("a.html", *without_binaries)
    findings = json.loads(run("doctor", *without_binaries, "--json").stdout)["findings"]
    page.find("summary").click()
    assert findings and all(finding["problem"] in page.find("#findings").text for finding in findings)


def test_report_without_samples(show):
    page = show("a.html", *tiny(FOREIGN), "--comms", "nobody")
    page.press("g", Keys.DOWN, Keys.ENTER, "f", "a", "/", "x")
    assert page.text("#totals").startswith("0 samples")


def test_report_with_hostile_names(show, tmp_path):
    page = show("a.html", *hostile(tmp_path))
    assert page.text("#selected-name") == f"function {SPELLED}"
    assert all(SPELLED in page.text(part) for part in ("#title", "#event", "#thread", "#listing .file"))
    assert MARKUP in page.text("#listing .sampled")
    page.press("g", Keys.DOWN, Keys.DOWN, Keys.ENTER, "a")
    assert not page.browser.find_elements(By.TAG_NAME, "img")


def luminance(colour):
    """As WCAG defines it."""
    channels = (int(number) / 255 for number in re.findall(r"\d+", colour)[:3])
    linear = (c / 12.92 if c <= 0.04045 else ((c + 0.055) / 1.055) ** 2.4 for c in channels)
    return sum(weight * value for weight, value in zip((0.2126, 0.7152, 0.0722), linear))


@pytest.mark.parametrize("scheme", ["light", "dark"])
def test_text_has_contrast(scheme, browser, show):
    browser.execute_cdp_cmd("Emulation.setEmulatedMedia",
                            {"features": [{"name": "prefers-color-scheme", "value": scheme}]})
    page = show("a.html", *tiny(FOREIGN))

    def brightness(name):
        return luminance(browser.execute_script(
            "const probe = document.querySelector('footer'); probe.style.color = `var(--${arguments[0]})`;"
            "return getComputedStyle(probe).color", name))

    pairs = [(ink, paper) for ink in ("text", "quiet", "accent", "warning", "good") for paper in ("card", "page")]
    pairs += [("frame-text", kind) for kind in ("user", "inlined", "kernel", "jit", "unnamed", "thread", "match")]
    for pair in pairs:
        darker, lighter = sorted(map(brightness, pair))
        assert (lighter + 0.05) / (darker + 0.05) >= 4.5, pair
    assert (brightness("page") < 0.5) == (scheme == "dark")
    page.find("#theme").click()
    assert (brightness("page") < 0.5) != (scheme == "dark")


def test_the_report_colours_frames_by_their_change(show, tmp_path):
    write_run(tmp_path / "old/run.data", {"main;parse.isra.0": 50, "main;render": 50, "main;gone": 25})
    write_run(tmp_path / "new/run.data", {"clone3;main;parse": 150, "clone3;main;render": 50})
    page = show("a.html", "-i", tmp_path / "new/run.data", "--baseline", tmp_path / "old/run.data")
    assert page.text("#legend").startswith("grewshranksince ")
    page.press("g", *[Keys.ARROW_DOWN] * 3)
    assert re.match(r"main: .*\+60.00%, was 125 ms", page.text("#frame"))
    page.press(Keys.ARROW_DOWN)
    assert re.match(r"parse: .*\+80.00%, was 50 ms", page.text("#frame"))
    page.press(Keys.ARROW_RIGHT)
    assert re.match(r"render: .*\+0.00%, was 50 ms", page.text("#frame"))
    parse, render = page.browser.execute_script("""
        const canvas = document.getElementById("flame-canvas");
        const row = canvas.getContext("2d").getImageData(0, 4.5 * arguments[0] * devicePixelRatio, canvas.width, 1);
        return [0.7, 0.97].map((x) => 4 * Math.floor(x * row.width)).map((at) => [...row.data.slice(at, at + 3)]);
        """, ROW_HEIGHT)
    assert parse[0] > 1.5 * parse[2] and render[0] <= render[2]
    assert "gone" not in page.text("#functions")


def test_web_report_offers_waits_and_tells_their_states(show, tmp_path):
    page = show("a.html", *chain_of_three().open(tmp_path))
    assert "sleeping" not in page.text("#legend")
    Select(page.find("#event")).select_by_visible_text("wall")
    assert "uninterruptible" in page.text("#legend")
    for _ in "forward", "reversed":
        assert "running 44.00%, sleeping 43.33%, uninterruptible 10.00%, runnable 2.67%" in page.text("#frame")
        page.find("#reverse").click()
    Select(page.find("#event")).select_by_visible_text("off-cpu")
    page.find("#flame").send_keys(Keys.DOWN, Keys.DOWN)
    assert re.match(r"main: .* sleeping 98\.77%, runnable 1\.23%", page.text("#frame"))
