"""What a reader can see: long names, inlined code, small screens and themes."""
import re

import pytest
from selenium.webdriver import Keys
from support.exports import FILLER, FOREIGN, Program, two_events
from support.listings import objdump, record_samples
from support.program import tiny
from support.programs import compile_c, symbols
from support.runs import write_run

METHODS = ["_M_dfs", "_M_handle_repeat", "_M_handle_match"]
LONG = "long_" * 200
INLINING = f"""static inline __attribute__((always_inline)) long mix(long h, long c) {{
  h *= c;
  return (h ^ 5) / c;
}}
__attribute__((noinline)) void {LONG}(void) {{ asm volatile(""); }}
long {LONG}host(long h, long c) {{
  {LONG}();
  return mix(h, c) + 1;
}}
int main() {{}}
"""
CLIPPED = """return Array.from(document.querySelectorAll(`html, ${arguments[0]}`))
    .filter((one) => one.scrollWidth > one.clientWidth).map((one) => one.textContent)"""


def executor(folder):
    program = Program()
    for period, method in enumerate(reversed(METHODS), 1):
        program.sample(f"main std::__detail::_Executor<{FILLER * 8}true>::{method}", period)
    return program.write(folder / "a.data")


@pytest.fixture
def inlining(tmp_path):
    """Three samples in line 3 and one in line 2 of the inlined mix, and four in its host's own code."""
    program = compile_c(tmp_path, INLINING, "-no-pie", "-O1")
    code = objdump("objdump", program, f"--disassemble={LONG}host")
    multiply, divide = (next(address for address in code if word in code[address]) for word in ("imul", "idiv"))
    return record_samples(program, "x86_64", [multiply, *[divide] * 3, *[symbols(program)[f"{LONG}host"]] * 4])


def test_an_inlined_function_has_its_own_source(show, inlining):
    page = show("a.html", *inlining)
    assert 'self 100.00%, of which "Leaves first" shows 50.00%' in page.text("#selected-facts")
    page.go("function=mix")
    assert [(row[0], row[2]) for row in page.rows("#listing") if len(row) > 1] == [
        ("", "1"), ("25.00%", "2"), ("75.00%", "3")]
    page.press("a")
    assert [(row[0], row[1], row[3].split()[0]) for row in page.rows("#listing") if len(row) > 1 and row[0]] == [
        ("25.00%", "2", "imul"), ("75.00%", "3", "idiv")]


def test_the_zoom_outlasts_a_change_of_inlines(show, inlining):
    page = show("a.html", *inlining)
    page.point_at_frame(3, 0.1).click().perform()
    assert page.text("#frame").startswith("mix: 50.00%")
    page.click("#inlines")
    assert page.text("#frame").startswith("long_")
    page.click("#inlines")
    assert page.text("#frame").startswith("mix: 50.00%")


def test_a_long_name_leaves_room_for_the_listing(emulate, show, inlining):
    emulate(1280, 720)
    page = show("a.html", *inlining)
    page.press("a")
    assert page.box("#listing")["height"] > 200
    assert page.is_inside("#listing .sampled td:nth-child(2)", "#listing")
    page.run("document.getElementById('listing').scrollLeft = 500")
    assert page.find("#listing").get_property("scrollLeft") == 500
    page.press("s")
    assert page.find("#listing").get_property("scrollLeft") == 0
    page.go("function=mix")
    assert page.text("#listing-note").startswith("Inlined in long_") and page.box("#listing")["height"] > 200


@pytest.mark.parametrize("width, height", [(1280, 720), (390, 844)])
def test_long_names_differ_and_leave_room_for_figures(emulate, show, tmp_path, width, height):
    emulate(width, height)
    page = show("a.html", *executor(tmp_path))
    assert [name.split("::")[-1].lstrip("…") for name in page.texts("#functions .name")] == [*METHODS, "main"]
    assert page.run(CLIPPED, "td.name") == []
    page.press("g", Keys.DOWN, Keys.DOWN, Keys.DOWN)
    page.run("document.getElementById('flame').scrollIntoView({block: 'center'})")
    page.point_at_frame(3, 0.3).perform()
    assert "50.00%" in page.text("#tooltip") and page.is_inside("#tooltip")
    assert "50.00%" in page.text("#frame :last-child") and page.is_inside("#frame :last-child")

    page = show("a.svg", *executor(tmp_path))
    assert page.run("return innerWidth") == width
    page.point(page.actions(), "#frames g:last-child rect", 0.5).perform()
    assert "%" in page.text("#details") and page.is_inside("#details")


@pytest.mark.parametrize("width, height", [(1280, 720), (390, 844)])
def test_compared_figures_are_whole(emulate, show, tmp_path, width, height):
    emulate(width, height)
    write_run(tmp_path / "old.data", {"main;parse": 10})
    write_run(tmp_path / "new.data", {"main;parse": 2000})
    page = show("a.html", "-i", tmp_path / "new.data", "--baseline", tmp_path / "old.data", "--no-relative")
    assert "+1990.0 ms" in page.rows("#functions")[0]
    assert page.run(CLIPPED, "#functions td:not(.binary), #changes td, #frame span") == []


def test_a_function_without_code_says_why(show, tmp_path):
    program = Program()
    for number in range(100):
        program.sample(f"caller kernel{number}", 100 - number)
    page = show("a.html", *program.write(tmp_path / "a.data"))
    page.go("function=caller")
    assert "without its code" in page.text("#listing") and page.text("#listing code") == "perf record --kcore"
    assert "`" not in page.text("main")


def luminance(colour):
    """As WCAG defines it."""
    channels = (int(number) / 255 for number in re.findall(r"\d+", colour)[:3])
    linear = (c / 12.92 if c <= 0.04045 else ((c + 0.055) / 1.055) ** 2.4 for c in channels)
    return sum(weight * value for weight, value in zip((0.2126, 0.7152, 0.0722), linear))


def is_legible(*luminances):
    return (max(luminances) + 0.05) / (min(luminances) + 0.05) >= 4.5


@pytest.mark.parametrize("scheme", ["light", "dark"])
def test_text_has_contrast_and_the_theme_is_kept(scheme, emulate, show, tmp_path):
    emulate(scheme=scheme)
    page = show("a.html", *tiny(FOREIGN))

    def brightness(name):
        return luminance(page.run("const probe = document.querySelector('footer');"
                                  "probe.style.color = `var(--${arguments[0]})`;"
                                  "return getComputedStyle(probe).color", name))

    pairs = [(ink, paper) for ink in ("text", "quiet", "accent", "warning", "good") for paper in ("card", "page")]
    pairs += [("frame-text", kind) for kind in "user inlined kernel jit unnamed thread match grew shrank".split()]
    for pair in pairs:
        assert is_legible(*map(brightness, pair)), pair
    for is_dark in scheme == "dark", scheme != "dark":
        assert (brightness("page") < 0.5) == is_dark
        page.click("#theme")
        page.browser.refresh()

    page = show("a.svg", *two_events(tmp_path))
    paper, ink, frame = (luminance(page.find(part).value_of_css_property("fill"))
                         for part in ("#background", "#frames text", "#frames .kernel rect"))
    assert (paper < 0.5) == (scheme == "dark") and is_legible(ink, frame)
