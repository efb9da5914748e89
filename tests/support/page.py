"""A page of reperf's in a browser that Selenium drives."""
import re

from selenium.webdriver import ActionChains
from selenium.webdriver.common.by import By
from selenium.webdriver.support.wait import WebDriverWait
from support.program import run

PATIENCE = 30
ROW_HEIGHT = 19


class Page:
    def __init__(self, browser, path, address=""):
        self.browser = browser
        browser.get("about:blank")
        browser.get(path.as_uri() + address)

    def run(self, script, *args):
        return self.browser.execute_script(script, *args)

    def find(self, selector):
        return self.browser.find_element(By.CSS_SELECTOR, selector)

    def click(self, selector):
        element = self.find(selector)
        # Firefox's driver takes a table's row for something that cannot be clicked.
        (element.find_element(By.CSS_SELECTOR, "td") if element.tag_name == "tr" else element).click()

    def text(self, selector):
        return self.find(selector).get_property("textContent")

    def texts(self, selector):
        return self.run("return Array.from(document.querySelectorAll(arguments[0]), (one) => one.textContent)",
                        selector)

    def rows(self, selector):
        return self.run("return Array.from(document.querySelectorAll(`${arguments[0]} tbody tr`),"
                        " (row) => Array.from(row.cells, (cell) => cell.textContent))", selector)

    def functions(self):
        """{name: (self, total, samples)} of the table's real functions."""
        return {name: (own, total, int(samples.replace(",", ""))) for own, total, samples, name, _
                in self.rows("#functions") if not name.endswith("inlined")}

    def wait(self, condition):
        return WebDriverWait(self.browser, PATIENCE, poll_frequency=0.02).until(lambda _: condition())

    def actions(self):
        return ActionChains(self.browser, duration=0)

    def press(self, *keys):
        self.actions().send_keys(*keys).perform()

    def go(self, address):
        """As typing into the address bar does."""
        self.browser.execute_async_script(
            "addEventListener('hashchange', () => arguments[1](), {once: true}); location.hash = arguments[0]", address)

    def travel(self, steps):
        """Back or Forward."""
        self.browser.execute_async_script(
            "addEventListener('popstate', () => arguments[1](), {once: true}); history.go(arguments[0])", steps)

    def box(self, selector):
        return self.run("return document.querySelector(arguments[0]).getBoundingClientRect().toJSON()", selector)

    def is_inside(self, selector, outer=None):
        """Whether all of it is within the outer element, or the window."""
        box = self.box(selector)
        room = self.box(outer) if outer else self.run(
            "return {left: 0, top: 0, right: innerWidth, bottom: innerHeight}")
        return box["width"] > 0 and all(box[side] >= room[side] - 1 for side in ("left", "top")) and all(
            box[side] <= room[side] + 1 for side in ("right", "bottom"))

    def ink(self, canvas, x, y):
        """The red, green, blue and opacity at these shares of a canvas."""
        return self.run("const [canvas, x, y] = arguments; const pen = new OffscreenCanvas(1, 1).getContext('2d');"
                        "pen.drawImage(canvas, -Math.floor(x * canvas.width), -Math.floor(y * canvas.height));"
                        "return Array.from(pen.getImageData(0, 0, 1, 1).data)", self.find(canvas), x, y)

    def point(self, actions, selector, x, y=0.5):
        """Adds a move to these shares of the element's width and height."""
        box = self.box(selector)
        actions.w3c_actions.pointer_action.move_to_location(round(box["left"] + x * box["width"]),
                                                            round(box["top"] + y * box["height"]))
        return actions

    def drag(self, selector, start, end):
        """Each place is a tuple of the shares that point() takes."""
        self.point(self.point(self.actions(), selector, *start).click_and_hold(), selector, *end).release().perform()

    def point_at_frame(self, row, x=0.5):
        return self.point(self.actions(), "#flame-canvas", x,
                          (row + 0.5) * ROW_HEIGHT / self.box("#flame-canvas")["height"])

    def offered_threads(self, sought=""):
        if not self.find("#thread").get_property("open"):
            self.click("#thread-choice")
            self.wait(lambda: self.browser.switch_to.active_element == self.find("#thread-search"))
        self.press(sought)
        return self.texts("#thread-list button > :first-child")

    def choose_thread(self, text):
        self.click(f"#thread-list button:nth-child({self.offered_threads().index(text) + 1})")

    def svg_frame(self, name):
        return self.browser.find_element(
            By.XPATH, f"//*[starts-with(text(), '{name}\n')]/following-sibling::*[local-name()='rect']")


def reported_functions(*args):
    """What Page.functions() must give for these arguments of `report`."""
    text = run("report", *args, "--stdio", "--children", "-n", "-g", "none", "-s", "sym", "-q").stdout
    return {name: (own, total, int(samples))
            for total, own, samples, name in re.findall(r"(\S+) +(\S+) +(\d+) +\[.\] (.*?) *\n", text)
            if not name.endswith("(inlined)")}
