"""The web report's timeline, against `report --time`."""
import random
import re

import pytest
from selenium.webdriver import Keys
from selenium.webdriver.support.select import Select
from support.exports import FOREIGN, Program, export, report_totals
from support.page import Page, reported_functions
from support.program import run, tiny
from support.schedules import random_schedule
from support.synthetic import Feature
from support.waits import chain_of_three

SECOND, MILLISECOND = 10**9, 10**6
START = 100 * SECOND
STACKS = ["main parse hash", "main parse", "main render hash", "main render draw draw"]


def busy(seconds=4, host="synthetic", stalls=lambda millisecond: False):
    """Threads 1 and 2 of process 1, and process 3, with a sample on each millisecond in which they do not stall."""
    program, generator = Program(), random.Random(1)
    program.recording.features[Feature.HOSTNAME] = program.recording.string(host)
    threads = [(1, 1, "server"), (1, 2, "worker"), (3, 3, "other")]
    for pid, tid, name in threads:
        program.recording.comm(pid, name, tid=tid)
    for function in " ".join(STACKS).split():
        program.address(function)
    for millisecond in range(seconds * 1000):
        pid, tid, _ = generator.choices(threads, [3, 2, 1])[0]
        if not stalls(millisecond):
            program.sample(generator.choice(STACKS), generator.randrange(900, 1100), pid=pid, tid=tid,
                           time=START + millisecond * MILLISECOND)
    return program


def time_flag(page):
    return page.text("#time-argument").split()


def test_a_dragged_stretch_has_the_figures_of_report(show, tmp_path):
    recording = busy(stalls=lambda at: 2000 <= at < 2300).write(tmp_path / "a.data")
    page = show("a.html", *recording)
    whole = page.functions()
    assert [page.ink("#activity", x, 0.95)[3] for x in (0.45, 0.54, 0.6)] == [255, 0, 255]
    for start, end in (0.1, 0.3), (0.9, 0.52):
        page.drag("#activity", [start], [end])
        first, last = map(float, time_flag(page)[1].split(","))
        assert (first, last) == pytest.approx(sorted([100 + 4 * start, 100 + 4 * end]), abs=0.01)
        assert page.functions() == reported_functions(*recording, *time_flag(page)) != whole
        periods, _ = report_totals([*recording, *time_flag(page)])
        assert page.text("#frame") == f"all: 100.00% · {periods.total():,} events"
    page.go("time=1,1.005&function=hash")
    assert time_flag(page) == ["--time", "101,101.004999999"] and page.text("#totals").startswith("5 samples")
    assert sum(float(share[:-1]) for share, _ in page.rows("#callers")) == pytest.approx(
        float(page.functions()["hash"][1][:-1]), abs=0.011)
    page.click("#clear-time")
    assert page.functions() == whole


def test_threads_are_grouped_by_process_and_can_be_chosen(show, tmp_path):
    recording = busy().write(tmp_path / "a.data")
    page = show("a.html", *recording)
    assert page.texts("#lanes button") == ["server1", "server1", "worker2", "other3"]
    assert page.texts("#lanes .member") == ["server1", "worker2"]
    page.drag("#lanes .lane:last-child canvas", [0.2], [0.4])
    for lane, flags in (1, ["--pid", "1"]), (3, ["--tid", "2"]):
        page.click(f"#lanes .lane:nth-child({lane}) button")
        assert page.functions() == reported_functions(*recording, *time_flag(page), *flags, "--percentage", "relative")


def test_many_processes_of_one_name_share_a_lane_and_many_threads_are_offered(show, tmp_path):
    program = Program()
    threads = [(pid, pid, "cc1") for pid in range(10, 16)] + [(20, tid, "linker") for tid in range(20, 30)]
    for millisecond, (pid, tid, name) in enumerate(threads):
        program.recording.comm(pid, name, tid=tid)
        program.sample(f"main {name}", 100 - tid, pid=pid, tid=tid, time=START + millisecond * MILLISECOND)
    page = show("a.html", *program.write(tmp_path / "a.data"))
    assert page.texts("#lanes button") == ["linker20", *(f"linker{tid}" for tid in range(20, 26)), "4 more threads",
                                           "cc1×6", *(f"cc1{pid}" for pid in range(10, 16))]
    page.click("#lanes .lane:nth-child(8) button")
    assert len(page.texts("#lanes .member")) == 10
    page.click("#lanes .lane:nth-child(12) button")
    assert page.text("#totals") == "6 samples · 525 events"
    assert page.browser.switch_to.active_element.get_property("textContent") == "cc1×6"


def test_an_edge_can_be_dragged_and_a_bar_tells_its_figures(show, tmp_path):
    recording = busy().write(tmp_path / "a.data")
    page = show("a.html", *recording)
    page.go("time=1,2")
    page.drag("#activity", [0.5], [0.75])
    first, last = map(float, time_flag(page)[1].split(","))
    assert first == 101 and last == pytest.approx(103, abs=0.01)
    page.point(page.actions(), "#lanes .lane:last-child canvas", 0.1).perform()
    start, end, events = re.fullmatch(r"(\S+) s to (\S+) s .* ([\d,]+) eventsother 3", page.text("#tooltip")).groups()
    periods, _ = report_totals([*recording, "--tid", "3", "--time",
                                f"{100 + float(start):.4f},{100 + float(end) - 1e-6:.6f}"])
    assert events == f"{periods.total():,}"


def test_even_sampling_is_drawn_without_gaps(show, tmp_path):
    program = Program()
    for number in range(300):
        program.sample("main", 1, time=START + number * SECOND // 99)
    page = show("a.html", *program.write(tmp_path / "a.data"))
    assert page.run("const canvas = document.getElementById('activity');"
                    "return canvas.getContext('2d').getImageData(0, canvas.height / 2, canvas.width - 20, 1)"
                    ".data.every((value, index) => index % 4 < 3 || value)")


def test_stretches_by_keyboard_and_zoom(show, tmp_path):
    page = show("a.html", *busy(5).write(tmp_path / "a.data"))
    page.press("t", Keys.RIGHT, Keys.RIGHT, Keys.RIGHT)
    page.actions().key_down(Keys.SHIFT).send_keys(Keys.RIGHT).key_up(Keys.SHIFT).perform()
    assert page.text("#stretch") == "0.2 s to 0.4 s (200 ms)"
    page.press("+")
    assert page.texts("#axis span")[:2] == ["0.2 s", "0.22 s"]
    page.drag("#activity", [0.001], [0.5])
    assert float(time_flag(page)[1].split(",")[1]) == pytest.approx(100.3, abs=0.002)
    page.go("time=1.3,1.4&range=1,1.4")
    page.press(Keys.RIGHT)
    assert page.text("#stretch") == "1.308 s to 1.408 s (100 ms)" and "range=1.008,1.408" in page.browser.current_url
    page.press("-", Keys.ESCAPE)
    assert page.texts("#axis span")[0] == "0 s" and not time_flag(page)


def test_the_time_of_day(show, tmp_path):
    program = busy(2)
    program.recording.features[Feature.CLOCK_DATA] = program.recording.pack("IIQQ", 1, 1, 1767268800 * SECOND, START)
    page = show("a.html", *program.write(tmp_path / "a.data"))
    page.go("time=0.25,1.5")
    assert re.fullmatch(r"2026-01-0[12] \d\d:\d\d:00.250 to \d\d:\d\d:01.500 \S+", page.text("#time-of-day"))
    page = show("b.html", *busy(2).write(tmp_path / "b.data"))
    page.go("time=0.25,1.5")
    assert page.text("#time-of-day") == ""


def test_the_heat_map_lines_up_periodic_stalls(show, tmp_path):
    recording = busy(5, stalls=lambda at: 600 <= at % 1000 < 640).write(tmp_path / "a.data")
    page = show("a.html", *recording)
    page.click("#heat")
    for second in range(5):
        assert [bool(page.ink("#heat-map", (second + 0.5) / 5, 1 - at)[3]) for at in (0.57, 0.62, 0.67)] == [
            True, False, True]
    page.drag("#heat-map", [0.3, 1 - 0.51], [0.5, 1 - 0.09])
    assert page.text("#stretch") == "1.5 s to 2.1 s (600 ms)"
    assert page.functions() == reported_functions(*recording, *time_flag(page))


def test_listings_follow_the_stretch(show):
    page = show("a.html", *tiny(FOREIGN))
    page.go("code=assembly")
    whole = page.rows("#listing")
    page.drag("#activity", [0.2], [0.5])
    listing = run("annotate", *tiny(FOREIGN), *time_flag(page), "--stdio", page.text("#selected-name")).stdout
    expected = {address: f"{share}%" for share, address in re.findall(r"(\d+\.\d\d) +: +(\w+):", listing)
                if float(share)}
    assert page.rows("#listing") != whole
    assert expected and {row[2]: row[0] for row in page.rows("#listing") if row[0]} == expected


@pytest.mark.parametrize("event", ["wall", "off-cpu"])
def test_waits_are_cut_to_the_stretch_and_coloured_by_state(show, tmp_path, event):
    names = Program()
    chains = [[names.address(name) for name in stack.split()] for stack in ("lock main", "read fetch main")]
    schedule = random_schedule(3, chains=chains)
    for name, address in names.addresses.items():
        schedule.recording.ksymbol(address, 0x100, name, time=0)
    recording = ["-i", schedule.write(tmp_path / "a.data")]
    page = show("a.html", *recording)
    assert {"running", "runnable", "sleeping", "uninterruptible"} <= set(page.texts("#states > span"))
    assert len({tuple(page.ink("#lanes canvas", x / 20, 0.9)) for x in range(20)}) > 2
    Select(page.find("#event")).select_by_value(event)
    for start, end in (0.3, 0.6), (0.7, 0.71):
        page.drag("#activity", [start], [end])
        expected = reported_functions(*recording, f"--{event}", *time_flag(page))
        # How many samples a wait is cut into has no meaning.
        assert {name: row[:2] for name, row in page.functions().items()} == {
            name: row[:2] for name, row in expected.items()}


def test_the_heat_map_of_wall_has_the_time_on_the_cpu(show, tmp_path):
    page = show("a.html", *chain_of_three().open(tmp_path))
    page.go("event=wall")
    whole, running = re.search(r"(\S+) ms · .*running ([\d.]+)%", page.text("#frame")).groups()
    page.click("#heat")
    drawn = 0
    for row in range(8):
        page.point(page.actions(), "#heat-map", 0.5, 1 - (row + 0.5) / 50).perform()
        drawn += sum(map(float, re.findall(r"running (\S+) ms", page.text("#tooltip"))))
    assert drawn == pytest.approx(float(whole) * float(running) / 100, rel=0.01)


def test_hosts_of_one_name_are_told_apart(show, tmp_path):
    (tmp_path / "set").mkdir()
    for arch in "aarch64", "x86_64":
        program = Program(arch=arch)
        program.recording.features[Feature.HOSTNAME] = program.recording.string("localhost")
        program.sample(f"main on_{arch}", 1)
        program.write(tmp_path / "set" / f"{arch}.data")
    page = show("a.html", "-i", tmp_path / "set")
    Select(page.find("#host")).select_by_value("localhost #2")
    assert set(page.functions()) == {"main", "on_x86_64"}


def test_hosts_and_recordings_can_be_chosen(show, tmp_path):
    (tmp_path / "set").mkdir()
    for name, host, seconds in ("a", "one", 1), ("b", "two", 2), ("c", "two", 3):
        busy(seconds, host).write(tmp_path / "set" / f"{name}.data")
    page = show("a.html", "-i", tmp_path / "set")
    page.go("time=0.5,1.5")
    assert page.text("#totals").startswith("2,500 samples") and not time_flag(page)
    Select(page.find("#host")).select_by_value("two")
    assert page.functions() == reported_functions("-i", tmp_path / "set", "--host", "two", *time_flag(page))
    assert len(page.texts("#recording option")) == 3
    Select(page.find("#recording")).select_by_index(2)
    assert page.functions() == reported_functions("-i", tmp_path / "set" / "c.data", *time_flag(page))


def test_a_longer_recording_gets_longer_steps(browser, tmp_path):
    sizes = {}
    for step, distance in ("1 ms", MILLISECOND), ("1 s", SECOND):
        program = Program()
        for number in range(15000):
            program.sample(STACKS[number % 4], 1, time=START + number * distance)
        path = export(tmp_path / "a.html", *program.write(tmp_path / "a.data"))
        page = Page(browser, path)
        assert page.text("#resolution").startswith(f"Steps of {step}")
        assert page.find("#heat").is_enabled() == (distance < SECOND)
        sizes[step] = path.stat().st_size
    assert sizes["1 s"] < 1.01 * sizes["1 ms"]
