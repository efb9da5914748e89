"""The address, the search and the ways from one part of a page to another."""
from urllib.parse import urlencode

import pytest
from selenium.webdriver import Keys
from selenium.webdriver.common.by import By
from selenium.webdriver.support.select import Select
from support.exports import MARKUP, SPELLED, Program, hostile, two_events
from support.page import Page

CONTROLS = ["#frame", "#totals", "#selected-name", "#thread-choice", "#matched", "#stretch", "#functions tbody"]


def view(page):
    return [page.text(part) for part in CONTROLS] + [
        page.find(part).get_property("value") for part in ("#event", "#search")]


def test_the_address_holds_the_view_and_back_undoes_a_step(show, tmp_path):
    page = show("a.html", *two_events(tmp_path))
    steps = [lambda: page.point_at_frame(3, 0.2).click().perform(),
             lambda: page.click("#callers tr"),
             lambda: page.choose_thread("second 2"),
             lambda: page.press("/", "i"),
             lambda: page.click("th[data-key=name] button"),
             lambda: Select(page.find("#event")).select_by_value("instructions:P")]
    views, addresses = [view(page)], [""]
    for step in steps:
        step()
        assert view(page) not in views
        views.append(view(page))
        addresses.append(page.run("return location.hash"))
    for distance, expected in [(-1, one) for one in reversed(views[:-1])] + [(1, one) for one in views[1:]]:
        page.travel(distance)
        assert view(page) == expected
    page.travel(-4)
    page.browser.refresh()
    assert view(page) == views[2]
    assert view(Page(page.browser, tmp_path / "a.html", addresses[5])) == views[5]


def test_an_address_is_only_text(show, tmp_path):
    page = show("a.html", *hostile(tmp_path))
    page.click("#functions tbody tr")
    page.browser.refresh()
    assert page.text("#selected-name") == f"function {SPELLED}"
    page = show("b.html", *two_events(tmp_path))
    keys = "event host recording time against range heat zoom function namesake sort code reverse __proto__".split()
    for value in MARKUP, "constructor", "-1,1e99", "9.9.9":
        page.go(urlencode({key: value for key in keys}))
        assert page.text("#selected-name") == "visit"
    page.go(urlencode({"comm": MARKUP, "search": MARKUP}))
    assert page.text("#thread-choice") == page.find("#search").get_property("value") == MARKUP
    assert not page.browser.find_elements(By.TAG_NAME, "img")


def test_the_svg_keeps_its_view_in_the_address(show, tmp_path):
    page = show("a.svg", *two_events(tmp_path))
    page.svg_frame("parse").click()
    page.browser.refresh()
    assert not page.svg_frame("walk").is_displayed()
    page.travel(-1)
    assert page.svg_frame("walk").is_displayed()


@pytest.mark.parametrize("name", ["a.html", "a.svg"])
def test_a_search_is_for_text_and_counts_every_frame(show, tmp_path, name):
    program = Program()
    for stack, period in {"main [vdso]": 10000, "main operator*": 20000, "main operator+ sounds": 59000,
                          "main dict_get": 10000}.items():
        program.sample(stack, period)
    for number in range(500):  # Each is too narrow for the SVG to draw.
        program.sample(f"main f{number} dict_get dict_hash", 2)
    page = show(name, *program.write(tmp_path / "a.data"))
    for text, share in {"[vdso]": 10, "operator*": 20, "[unknown]": 0, "dict": 11, "/^(op|dict_h)/": 80}.items():
        page.go(urlencode({"search": text}))
        assert f" {share}.00%" in " " + page.text("#matched"), text


def test_a_key_goes_to_the_next_match(show, tmp_path):
    program = Program()
    program.sample("main idle", 9000)
    for depth, period in (60, 700), (3, 290), (20, 10):
        program.sample(f"main {f'deep{depth} ' * depth} needle", period)
    page = show("a.html", *program.write(tmp_path / "a.data"))
    page.press("/", "needle", Keys.ENTER)
    for key, share in ("n", "7.00"), ("n", "2.90"), ("n", "0.10"), ("n", "7.00"), ("N", "0.10"):
        page.press(key)
        assert page.text("#frame").startswith(f"needle: {share}%")
    assert page.find("#reset-zoom").is_enabled()
    page.go("function=deep3")
    page.press("n")
    assert page.text("#frame").startswith("deep3: 2.90%")


def test_the_table_shows_the_caller_that_was_followed(show, tmp_path):
    program = Program()
    program.sample("main caller hot", 1000)
    for number in range(400):
        program.sample(f"main other{number}", 2)
    page = show("a.html", *program.write(tmp_path / "a.data"))
    for address in "function=hot", "function=hot&search=hot":
        page.go(address)
        page.click("#callers tr")
        assert page.text("#functions [aria-current] .name") == "caller"
        assert page.is_inside("#functions [aria-current]", ".scroller")
    page.go("")
    count = len(page.rows("#functions"))
    page.run("document.getElementById('more').scrollIntoView()")
    page.wait(lambda: len(page.rows("#functions")) > count)


def test_callers_add_up_to_the_total(show, tmp_path):
    program = Program()
    for stack, period in {"main walk walk": 50, "main parse walk": 20, "walk visit": 10, "main": 20}.items():
        program.sample(stack, period)
    page = show("a.html", *program.write(tmp_path / "a.data"))
    assert page.rows("#callers") == [["50.00%", "main"], ["20.00%", "parse"], ["10.00%", "(no caller was recorded)"],
                                     ["50.00%", "walkrecursion"]]
    assert "total 80.00%" in page.text("#selected-facts")


def test_the_lightest_of_many_callers_share_a_row_that_opens(show, tmp_path):
    program = Program()
    for number in range(25):
        program.sample(f"main caller{number} hot", 1)
    page = show("a.html", *program.write(tmp_path / "a.data"))
    for table, function, last in ("#callers", "hot", "20.00%"), ("#callees", "main", ""):
        page.go(f"function={function}")
        assert page.rows(table)[20:] == [[last, "(5 others)"]]
        page.find(f"{table} tr:last-child").send_keys(Keys.ENTER)
        assert [share for share, _ in page.rows(table)] == ["4.00%"] * 25


def test_many_threads_are_a_short_list_with_a_search(show, tmp_path):
    program = Program()
    for tid in range(1000, 1580):
        program.recording.comm(tid, f"pool{tid % 20}")
        program.sample("main work", 1 + tid % 20, pid=tid)
    page = show("a.html", *program.write(tmp_path / "a.data"))
    offered = page.offered_threads()
    assert len(offered) == 12 and offered[:2] == ["All threads", "pool19, all 29"]
    assert page.offered_threads("1234") == ["pool14 1234"]
    page.press(Keys.ENTER)
    assert page.text("#totals") == "1 sample · 15 events"
    page.offered_threads("pool3")
    page.press(Keys.DOWN, Keys.ENTER)
    assert (page.text("#thread-choice"), page.text("#totals")) == ("pool3", "29 samples · 116 events")


def test_the_zoom_outlasts_a_change_of_thread(show, tmp_path):
    program = Program()
    for pid, name, period in (1, "first", 600), (2, "second", 200):
        program.recording.comm(pid, name)
        program.sample("main parse", period, pid=pid)
        program.sample("main walk", 100, pid=pid)
    page = show("a.html", *program.write(tmp_path / "a.data"))
    page.point_at_frame(3, 0.1).click().perform()
    assert page.text("#frame").startswith("parse: 60.00%")
    page.choose_thread("second 2")
    assert page.text("#frame").startswith("parse: 66.67%")
