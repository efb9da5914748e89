"""How soon a web report is drawn in Chromium, and how soon it follows a selection."""
import os
import re
import shutil
import statistics
import sys
from collections import defaultdict
from pathlib import Path
from typing import Any

from measure import Bench
from selenium.webdriver import Chrome, ChromeOptions
from selenium.webdriver.chrome.service import Service

MEASURES = ["File MB", "Step", "Opens in", "Follows a selection in", "The slowest selection", "Findings in"]
# As shares of the recording's length.
STRETCHES = [(0.1, 0.2), (0.5, 0.52), (0.02, 0.98), (0.3, 0.8), (0.6, 0.9), (0.4, 0.41), (0, 0.5)]

# Changes the address if one is given. Gives the milliseconds from then, or from the page's start, until it is drawn.
TIME_UNTIL_DRAWN = """
    const [address, done] = arguments;
    const start = address ? performance.now() : 0;
    if (address) {
        history.pushState(null, "", address);
        dispatchEvent(new PopStateEvent("popstate"));
    }
    (async () => {
        do {
            await new Promise((drawn) => requestAnimationFrame(() => setTimeout(drawn)));
        } while (document.querySelector("[aria-busy]"));
        done(performance.now() - start);
    })();"""
TEXTS = "return Array.from(document.querySelectorAll(arguments[0]), (one) => one.textContent)"
DURATION = "return JSON.parse(document.getElementById('data').textContent).duration"
# Self, total, samples, and "NAME (BINARY)".
ROWS = """return Array.from(document.querySelectorAll("#functions tbody tr"),
    (row) => [...Array.from(row.cells, (cell) => cell.textContent).slice(0, 3), row.cells[3].title,
              row.querySelector(".swatch").style.background]).filter((row) => !/inlined|unnamed/.test(row.pop()))"""


def start_chromium() -> Any:
    options: Any = ChromeOptions()
    sandbox = ["--no-sandbox"] if os.geteuid() == 0 else []
    for argument in "--headless", "--window-size=1280,720", "--host-resolver-rules=MAP * ~NOTFOUND", *sandbox:
        options.add_argument(argument)
    return Chrome(service=Service(shutil.which("chromedriver") or "chromedriver"), options=options)


def check_figures(bench: Bench, browser: Any, data: Path) -> None:
    """Fails unless `report --time` has the figures of the table's real, named functions."""
    flag = browser.execute_script(TEXTS, "#time-argument")[0].split()
    text = bench.output([bench.reperf, "report", "-f", "-i", data, *flag,
                         *"--stdio --children -n -g none -s dso,sym -q --find-functions".split()]).stdout
    reported = defaultdict(list)
    for total, own, samples, binary, name in re.findall(r"(\S+%) +(\S+%) +(\d+) +(\S+) +\[.\] (.*?) *\n", text):
        reported[f"{name} ({binary})"].append((own, total, int(samples)))
    rows = browser.execute_script(ROWS)
    for own, total, samples, name in rows:
        # The page has one row for all overloads, and of their figures only the samples add up.
        count, expected = int(samples.replace(",", "")), reported[name]
        if count != sum(row[2] for row in expected) or (len(expected) == 1 and expected != [(own, total, count)]):
            sys.exit(f"{data.name} {' '.join(flag)}: the page and `report` differ on {name}")
    if not rows:
        sys.exit(f"{data.name}: the page lists no function")


def measure_once(browser: Any, page: Path) -> list[float]:
    browser.get("about:blank")
    browser.get(page.as_uri())
    opening = browser.execute_async_script(TIME_UNTIL_DRAWN, "")
    seconds = browser.execute_script(DURATION) / 1e9
    addresses = [f"#time={start * seconds},{end * seconds}" for start, end in STRETCHES]
    follows = [browser.execute_async_script(TIME_UNTIL_DRAWN, address) for address in addresses]
    findings = browser.execute_async_script(TIME_UNTIL_DRAWN, f"{addresses[0]}&against=rest")
    browser.execute_async_script(TIME_UNTIL_DRAWN, addresses[0])
    return [opening, statistics.median(follows), max(follows), findings]


def measure_page(bench: Bench, browser: Any, name: str) -> list[str]:
    """A cell for each of MEASURES."""
    page = Path(bench.home) / f"{name}.html"
    bench.once([bench.reperf, "export", "-f", "-i", bench.data(name), "-o", page])
    runs = [measure_once(browser, page) for _ in range(bench.runs)]
    check_figures(bench, browser, bench.data(name))
    step = " ".join(browser.execute_script(TEXTS, "#resolution")[0].split()[2:4])
    return [f"{page.stat().st_size / 2**20:.1f}", step, *(f"{statistics.median(times):.0f} ms" for times in zip(*runs))]
