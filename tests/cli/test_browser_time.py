"""The terminal browser's strip of time, against `report --time`."""
import re

import pytest

from support.listings import annotate
from support.program import run, tiny
from support.runs import write_run
from support.waits import chain_of_three

ROW = r"(?m)^[-+ ] +((?:\d+\.\d\d% +)+\S.*?) *$"


def select(terminal, *keys):
    """Presses each key, waits for the stretch to change, and gives the last one's flag."""
    for key in keys:
        before = re.search(r"--time \S+|$", terminal.screen())[0]
        terminal.press(key)
        flag = terminal.expect(r"(--time \S+) +[\d.]+ s$", absent=before and re.escape(before))[1].split()
    return flag


def expect_rows(terminal, *args):
    expected = [row.split() for row in re.findall(ROW, run("report", "--stdio", "-g", "none", *args).stdout)]
    assert expected
    terminal.wait(lambda: [row.split() for row in re.findall(ROW, terminal.screen())] == expected)


@pytest.mark.parametrize("flags", [[], ["--symbols", "leaf,rare"]])
def test_a_stretch_has_the_figures_of_report_and_annotate(terminal, flags):
    args = [*tiny("s390x"), "--no-children", *flags]
    terminal.start("report", *args, width=120)
    terminal.expect("select a stretch of time")
    for keys in ["]", "]", "."], ["}", "["]:
        flag = select(terminal, *keys)
        expect_rows(terminal, *args, *flag)
    terminal.answer("/", "leaf")
    terminal.press("a")
    hottest = max(one.figures[0] for one in annotate(*tiny("s390x"), *flag, "leaf")[0].instructions)
    terminal.expect_selected(rf"^ *{hottest:.2f} ")
    terminal.press("q", "Left", "Left")
    expect_rows(terminal, *args)
    terminal.press("]", "q")
    terminal.expect_restored(0)


def test_a_stall_shows_and_can_be_zoomed_into(terminal, tmp_path):
    recording = write_run(tmp_path / "a.data", {"main;parse": 400, "main;render": 0})
    recording.newest_time += 100 * 10**6
    write_run(tmp_path / "a.data", {"main;parse": 100, "main;render": 201}, recording=recording)
    terminal.start("report", "-i", tmp_path / "a.data")
    terminal.expect(r"^[▇█]{40} {9,10}▁?[▇█]{30}\n0\.000 s .* 0\.800 s$")
    select(terminal, *"]" * 5)
    terminal.expect("^Samples: 0 ")
    terminal.press("f")
    select(terminal, "]", "}")
    terminal.press("Down", "Down", "Enter", "z")
    terminal.expect(r"^0\.500 s .* 0\.700 s$")
    terminal.expect(r"^ 50\.00% .* parse")
    select(terminal, "{")
    terminal.expect(r"^100\.00% .* parse")


def test_waits_are_cut_to_the_stretch(terminal, tmp_path):
    args = [*chain_of_three().open(tmp_path), "--wall", "--no-children"]
    terminal.start("report", *args, width=120)
    terminal.expect("select a stretch of time")
    expect_rows(terminal, *args, *select(terminal, "]", "]", "}"))
