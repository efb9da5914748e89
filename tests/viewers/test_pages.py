"""The flame graph and the web report, driven in a browser."""
import json
import re
from itertools import pairwise

import pytest
from selenium.webdriver import ActionChains, Keys
from selenium.webdriver.common.by import By
from selenium.webdriver.support.select import Select
from support.exports import (FOLDED_NAMES, FOREIGN, MARKUP, SPELLED, Program, hostile, long_names,
                             report_totals, two_events)
from support.listings import map_program, objdump, record_samples
from support.page import Page, reported_functions
from support.program import run, tiny
from support.programs import compile_c, symbols
from support.waits import chain_of_three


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
    page.browser.switch_to.alert.send_keys("/^wal/")
    page.browser.switch_to.alert.accept()
    assert page.text("#matched") == "/^wal/: 70.00%"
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
    page.run("arguments[0].scrollIntoView({ block: 'center' })", page.svg_frame("all"))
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
    rows = [row for row in page.rows("#functions") if not row[3].endswith("inlined")]
    assert page.functions() == reported_functions(*tiny(FOREIGN))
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
    page.press("/", "/WALK|parse/")
    assert ([row[0] for row in shares()], page.text("#matched")) == (["parse", "walk"], "100.00% matched")
    page.press(Keys.ESCAPE)
    page.choose_thread("second 2")
    assert shares() == [("main", "0.00%", "100.00%"), ("parse", "0.00%", "100.00%"),
                        ("visit", "100.00%", "100.00%")]
    page.choose_thread("All threads")
    Select(page.find("#event")).select_by_visible_text("instructions:P")
    assert page.text("#totals") == "1 sample · 7 events"


def test_callers_and_callees_by_keyboard(show, tmp_path):
    page = show("a.html", *two_events(tmp_path))
    assert page.rows("#callers") == [["60.00%", "walk"], ["30.00%", "parse"]]
    page.press("f", Keys.DOWN, Keys.ENTER)
    assert page.text("#selected-name") == "walk"
    assert page.rows("#callers") == [["70.00%", "main"], ["60.00%", "walkrecursion"]]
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
    page.point_at_frame(2).click().perform()
    assert page.text("#frame").startswith("walk: 60.00%")


def test_assembly_and_source_are_those_of_annotate(show):
    page = show("a.html", *tiny(FOREIGN))
    listing = run("annotate", *tiny(FOREIGN), "--stdio", "leaf").stdout
    expected = {address: f"{share}%" for share, address in re.findall(r"(\d+\.\d\d) +: +(\w+):", listing)
                if float(share)}
    assert any("step(x, i)" in row[-1] and row[0] for row in page.rows("#listing"))
    page.press("a")
    assert expected and {row[2]: row[0] for row in page.rows("#listing") if row[0]} == expected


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
    assert {row[2]: row[0] for row in page.rows("#listing") if len(row) > 1 and row[0]} == {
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
    page.find("#diagnosis summary").click()
    assert findings and page.find("#findings").is_displayed()
    assert page.texts("#findings b + p") == [finding["problem"].replace("`", "") for finding in findings]


def test_report_without_samples(show):
    page = show("a.html", *tiny(FOREIGN), "--comms", "nobody")
    page.press("g", Keys.DOWN, Keys.ENTER, "f", "a", "/", "x")
    assert page.text("#totals").startswith("0 samples")


def test_report_with_hostile_names(show, tmp_path):
    page = show("a.html", *hostile(tmp_path))
    assert page.text("#selected-name") == f"function {SPELLED}"
    assert all(SPELLED in page.text(part) for part in ("#title", "#event", "#listing .file"))
    assert SPELLED in page.offered_threads()[1]
    page.press(Keys.ESCAPE)
    assert MARKUP in page.text("#listing .sampled")
    page.press("g", Keys.DOWN, Keys.DOWN, Keys.ENTER, "a")
    assert not page.browser.find_elements(By.TAG_NAME, "img")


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
