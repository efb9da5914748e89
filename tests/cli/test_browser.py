"""The terminal browser, driven through tmux. Its figures are compared with the text commands'."""
import os
import random
import re
import signal
import subprocess

import pytest

from support.exports import FOLDED_NAMES, long_names
from support.known_stacks import KnownStacks
from support.listings import annotate, record_samples
from support.program import run, tiny
from support.programs import compile_c, symbols
from support.synthetic import Field, Recording

ROW = r"(?m)^[-+ ] +((?:\d+\.\d\d% +)+\S.*?) *$"


def expect_rows_of_text(terminal, *args):
    text = run("report", "--stdio", "-g", "none", *args).stdout
    expected = [row.split() for row in re.findall(ROW, text)]
    assert expected
    terminal.wait(lambda: [row.split() for row in re.findall(ROW, terminal.screen())] == expected)


@pytest.mark.parametrize("arch", ["aarch64", "s390x"])
def test_from_the_report_to_the_cold_part_and_back(terminal, arch):
    terminal.start("report", *tiny(arch), "--no-children")
    terminal.expect_selected(r"\[\.\] leaf\b")
    terminal.press("a")
    terminal.expect("^leaf  /opt/demo/tiny")
    hottest = max(i.figures[0] for i in annotate(*tiny(arch), "leaf")[0].instructions)
    terminal.expect_selected(rf"^ *{hottest:.2f} ")
    terminal.answer("/", "leaf.cold")
    terminal.expect_selected(r"→ \w+ +leaf\.cold")
    terminal.press("Enter")
    terminal.expect(r"^leaf\.cold  /opt/demo/tiny(?s:.*)→ .*rare")
    terminal.press("Left")
    terminal.expect("^leaf  /opt/demo/tiny")
    terminal.expect_selected(r"→ \w+ +leaf\.cold")
    terminal.press("q")
    terminal.expect("^Samples: ")
    terminal.press("q")
    terminal.expect_restored(0)


def test_children_inlines_and_sort_keys_change_as_the_options_do(terminal):
    arguments = tiny("riscv64")
    terminal.start("report", *arguments, width=120)
    expect_rows_of_text(terminal, *arguments)
    terminal.press("I")
    expect_rows_of_text(terminal, *arguments, "--no-inline")
    terminal.press("I", "T")
    expect_rows_of_text(terminal, *arguments, "--no-children")
    terminal.press("s", "End")
    terminal.answer("Enter", "srcline")
    expect_rows_of_text(terminal, *arguments, "--no-children", "--sort", "srcline")
    terminal.press("s", "End")
    terminal.answer("Enter", "nonsense")
    terminal.expect("nonsense", absent="Keys, as for")


@pytest.mark.parametrize("locale, mark", [("C.UTF-8", "…"), ("C", "..")])
def test_template_arguments_give_way_to_the_method(terminal, tmp_path, locale, mark):
    folded = [name.replace("…", mark) for name in FOLDED_NAMES.values()]
    terminal.start("report", *long_names(tmp_path), "-s", "sym", LC_ALL=locale)
    terminal.wait(lambda: sorted(re.findall(r"\[k\] (\S+)", terminal.screen())) == sorted(folded))
    terminal.press("Right")
    terminal.expect("map<std::basic_string<char>,")
    terminal.press("Left", "f")
    terminal.expect("\n.".join(map(re.escape, folded)))


def test_the_kernels_name_is_whole_on_80_columns(terminal, tmp_path):
    known = KnownStacks(["schedule"])
    known.add(["schedule"])
    arguments = known.write(tmp_path / "recording")
    terminal.start("report", *arguments)
    expect_rows_of_text(terminal, *arguments)


def test_branches_have_no_children(terminal, tmp_path):
    known = KnownStacks(["a", "b"], fields=Field.BRANCH_STACK)
    known.add(["a"], branches=[(known.address("a"), known.address("b"), {})])
    terminal.start("report", *known.write(tmp_path / "recording"), "-b")
    terminal.expect("Source Symbol")
    terminal.press("T")
    terminal.expect("Branches have no children", absent="Children")


def test_call_graphs_fold_and_turn_round(terminal):
    terminal.start("report", *tiny("ppc64le"), "--no-children", "--no-inline")
    terminal.expect(r"^\+ .*\] leaf$")
    terminal.press("+")
    terminal.expect(r"^- .*\] leaf\n +- [\d.]+% leaf\n +\+ [\d.]+% middle\n +\+ [\d.]+% recurse$")
    terminal.press("Down", "Down", "+")
    terminal.expect(r"- [\d.]+% middle\n +outer\n +main\n +_start\n +\+ [\d.]+% recurse$")
    terminal.press("Up", "+")
    terminal.expect(r"^ +\+ [\d.]+% leaf\n\+ ")
    terminal.press("o")
    terminal.expect(r"^- .*\] leaf\n +- [\d.]+% _start\n +main\n +\+ [\d.]+% outer$")
    terminal.press("C")
    terminal.expect(r"^\+ .*\] leaf$", absent="_start")
    terminal.press("E")
    terminal.expect(r"^- .*\] leaf\n(?s:.*)^- ", absent=r"^ *\+ ")
    terminal.press("e")
    terminal.expect(r"^\+ .*\] leaf\n- ")


def test_a_hierarchy_unfolds_level_by_level(terminal):
    terminal.start("report", *tiny("i686"), "-H", "--sort", "comm,sym")
    terminal.expect(r"^\+ +100.00% +tiny$", absent="leaf")
    terminal.press("+")
    terminal.expect(r"^- +100.00% +tiny\n +\+ +[\d.]+% +\[\.\] leaf$")


@pytest.fixture
def two_of_each(tmp_path):
    """Two events, threads and binaries."""
    recording = Recording()
    cycles, faults = recording.add_event("cycles"), recording.add_event("faults")
    for pid, name in (1, "alpha"), (2, "beta"):
        recording.comm(pid, name)
        recording.mmap(pid, 0x1000, 0x1000, "/first.so")
        recording.mmap(pid, 0x2000, 0x1000, "/second.so")
    for pid, address, count in (1, 0x1000, 4), (2, 0x1000, 3), (1, 0x2000, 2), (2, 0x2000, 1):
        for _ in range(count):
            recording.sample(pid, address, event=cycles)
    recording.sample(2, 0x2000, event=faults)
    return ["-i", recording.write(tmp_path / "perf.data"), "--sort", "comm,dso"]


def test_the_flame_graph_shows_a_groups_events_in_turn(terminal, two_of_each):
    terminal.start("report", *two_of_each, "--group")
    terminal.expect("'cycles, faults'")
    terminal.press("f")
    terminal.expect("Flame graph of 'cycles'(?s:.*)first.so")
    terminal.press("Tab")
    terminal.expect("Flame graph of 'faults'(?s:.*)second.so", absent="first.so")
    terminal.press("Tab")
    terminal.expect("Flame graph of 'cycles'(?s:.*)first.so")


def test_zooming_and_switching_events(terminal, two_of_each):
    terminal.start("report", *two_of_each, width=100)
    terminal.expect("'cycles' .1 of 2.(?s:.*)10.00% +beta +second.so")
    terminal.press("d")
    terminal.expect("DSO: first.so(?s:.*)30.00% +beta", absent="second")
    terminal.press("Down", "t")
    terminal.expect(r"Thread: beta\(2\)(?s:.*)30.00% +beta", absent="alpha")
    terminal.press("F")
    terminal.expect("100.00% +beta +first.so")
    terminal.press("F", "Left")
    terminal.expect("alpha +first.so", absent="Thread|second")
    terminal.press("Left")
    terminal.expect("alpha +second.so", absent="DSO")
    terminal.press("Tab")
    terminal.expect("'faults'(?s:.*)100.00% +beta +second.so", absent="alpha")
    terminal.press("a")
    terminal.expect("No function of second.so is known")


def test_filter_help_and_menu(terminal):
    terminal.start("report", *tiny("armhf"), "--no-children")
    terminal.expect("leaf")
    terminal.answer("/", "nothing")
    terminal.expect("No row is selected")
    terminal.press("a", "E", "d", "End", "Enter")
    terminal.answer("/", "rar")
    terminal.expect(r"Filter: rar(?s:.*)\] rare$", absent="leaf")
    for key in "h?":
        terminal.press(key)
        terminal.expect("Annotate the selected function")
        terminal.press("q")
        terminal.expect("Filter: rar")
    terminal.press("Enter")
    terminal.expect_selected("Annotate rare")
    terminal.press("Enter")
    terminal.expect("^rare  /opt/demo/tiny")


def test_keys_of_the_annotation(terminal):
    arguments = tiny("x86_64")
    figures = sorted((i.figures[0] for i in annotate(*arguments, "leaf")[0].instructions), reverse=True)
    terminal.start("annotate", *arguments, height=60)
    for key, rank in ("H", 0), ("Tab", 1), ("Tab", 2), ("BTab", 1):
        terminal.press(key)
        terminal.expect_selected(rf"^ *{figures[rank]:.2f} ")
    terminal.expect("inlined from scramble")
    terminal.press("s")
    terminal.answer("/", "jne")
    terminal.expect(r"10: ┌> .*\n(.*│.*\n)+.*└─↑ jne +10", absent="scramble")
    terminal.press("Enter")
    terminal.expect_selected(" 10: ")
    terminal.press("Left")
    terminal.expect_selected("jne")
    terminal.press("L")
    terminal.expect_selected(r"for \(unsigned i")
    terminal.press("H")
    terminal.expect_selected(r"x = step\(x, i\)")
    terminal.press("Enter", "o")
    terminal.expect_selected("400220: +add")
    terminal.press("Left")
    terminal.expect(r"^Functions(?s:.*)% +rare +\(tiny\)")
    terminal.press("q")
    terminal.expect_restored(0)


def test_flame_graph(terminal):
    terminal.start("report", *tiny("mips64el"), "--no-inline")
    stacks = run("script", *tiny("mips64el"), "--no-inline", "-F", "ip,sym").stdout.strip().split("\n\n")
    share = 100 * sum(bool(re.search(r" middle\n.* outer\n", stack)) for stack in stacks) / len(stacks)
    terminal.expect("leaf")
    terminal.press("f", *["Down"] * 3, "Right", "Left", "Down")
    terminal.expect(rf"^ *{share:.2f}% .* middle  tiny", absent="scramble")
    start, end = terminal.expect(r"^(.*?)(▏middle +)▏").span(2)
    assert abs(end - start - share * 0.8) <= 1
    terminal.press("Enter")
    terminal.expect("^▏middle$", absent="recurse")
    terminal.press("a")
    terminal.expect("^middle  /opt/demo/tiny")
    terminal.press("q", "I")
    terminal.expect("▏step")
    terminal.press("o")
    terminal.expect("^Reversed(?s:.*)▏all.*\n.*▏step")
    terminal.press("q")
    terminal.expect("^Samples: ")


def test_resizing(terminal):
    terminal.start("report", *tiny("x86_64"))
    terminal.press("E", "End")
    for keys in ["Home", "End"], ["a"], ["q", "f"], ["h"]:
        terminal.press(*keys)
        terminal.resize(1, 1)
        terminal.press("Down", "Up")
        for width, height in (132, 40), (60, 10):
            terminal.resize(width, height)
            terminal.expect(rf"\A(.*\n){{{height - 1}}}(h help|Arrows scroll).*\n\Z")
    terminal.press("q", "q", "q")
    terminal.expect_restored(0)


@pytest.mark.parametrize("variables, has_colour", [({}, True), ({"NO_COLOR": "1"}, False)])
def test_colour(terminal, variables, has_colour):
    terminal.start("report", *tiny("x86_64"), **variables)
    terminal.expect_selected("tiny")
    terminal.expect("h help")
    assert bool(re.search(r"\x1b\[[\d;]*\b[34][0-7]m", terminal.screen("-e"))) == has_colour


def test_the_c_locale_gets_ascii(terminal):
    terminal.start("annotate", *tiny("x86_64"), "--no-source", "leaf", height=40, LC_ALL="C")
    terminal.answer("/", "jne")
    terminal.expect(r"10: \+> (?s:.*)\| > je +leaf\.cold(?s:.*)\+-\^ jne(?s:.*)< ret")
    assert terminal.screen().isascii()


@pytest.fixture
def odd_names(tmp_path):
    program = compile_c(tmp_path, "int wide(void) { return 1; }\nint sly(void) { return 2; }\nint main() {}\n",
                        "-no-pie", "-O0")
    addresses = symbols(program)
    subprocess.run(["objcopy", "--redefine-sym", "wide=関数e\u0301", "--redefine-sym",
                    "sly=\x1b]2;owned\x07\x1b[2J\u009b", program], check=True)
    return record_samples(program, "x86_64", [addresses[name] for name in ("wide", "wide", "sly", "main")])


@pytest.mark.parametrize("locale, name, columns", [("C.UTF-8", "関数e\u0301", 5), ("C", "??e?", 4)])
def test_wide_characters_line_up_and_escape_codes_stay_text(terminal, odd_names, locale, name, columns):
    terminal.start("report", *odd_names, "--sort", "sym,comm", width=120, LC_ALL=locale)
    gap = terminal.expect(rf"\] {re.escape(name)}( +)program")[1]
    assert columns + len(gap) == len(terminal.expect(r"\] (main +)program")[1])
    terminal.answer("/", "owned")
    terminal.expect(r"\\x1b\]2;owned\\x07\\x1b\[2J", absent="main")
    terminal.press("a")
    terminal.expect(r"^\\x1b\]2;owned.*/program")
    terminal.press("q", "f")
    terminal.expect(r"^Flame(?s:.*)\\x1b\]2;owned")
    assert "owned" not in terminal.tmux("display-message", "-p", "#{pane_title}")


@pytest.mark.parametrize("number", [signal.SIGINT, signal.SIGTERM, signal.SIGHUP])
def test_a_signal_leaves_the_terminal_restored(terminal, number):
    terminal.start("report", *tiny("s390x"))
    terminal.expect("h help")
    if number == signal.SIGINT:
        terminal.press("C-c")
    else:
        os.kill(terminal.pid(), number)
    terminal.expect_restored(128 + number)


def test_a_recording_from_a_pipe_leaves_the_keys_to_the_terminal(terminal, tmp_path):
    recording = Recording()
    recording.comm(1, "piped")
    recording.sample(1, 0x1000)
    terminal.start("report", "-i", "-", feed=recording.write(tmp_path / "pipe.data", pipe=True))
    terminal.expect("piped(?s:.*)h help")
    terminal.press("q")
    terminal.expect_restored(0)


@pytest.mark.parametrize("args, variables, status, text", [
    (["report", "--stdio", "-g", "none"], {}, 0, "# Children"),
    (["report", "-g", "none"], {"TERM": "dumb"}, 0, "# Children"),
    (["annotate", "--stdio2", "rare"], {}, 0, "Percent"),
    (["annotate", "--no-group", "rare"], {}, 0, "Percent"),
    (["annotate", "--tui", "-l"], {}, 2, "--print-line is for text"),
    (["report", "--tui", "--header"], {}, 2, "--header is for text"),
    (["annotate", "lef"], {}, 1, "nearest"),
    (["report", "--tui"], {"TERM": "no-such-terminal"}, 1, "use --stdio"),
    (["report", "--tui"], {"TERM": "dumb"}, 1, "use --stdio"),
])
def test_when_the_browser_does_not_open(terminal, args, variables, status, text):
    # A stale pointer on the stack would hide a leak from the sanitizer on most runs.
    terminal.start(*args, *tiny("i686"), width=200, height=60, LSAN_OPTIONS="use_stacks=0:use_registers=0",
                   **variables)
    terminal.expect_restored(status)
    terminal.expect(text)


def test_a_setting_turns_the_browser_off_but_not_on(terminal, home):
    (home / ".perfconfig").write_text("[tui]\nreport = off\nannotate = on\n")
    assert "Percent" in run("annotate", *tiny("i686"), "leaf").stdout
    terminal.start("report", "-g", "none", *tiny("i686"), height=60)
    terminal.expect_restored(0)
    terminal.expect("# Children")


def test_tui_without_a_terminal_is_an_error():
    assert "needs a terminal" in run("report", "--tui", *tiny("i686"), status=1, start_new_session=True,
                                     stdin=subprocess.DEVNULL).stderr


@pytest.mark.parametrize("seed", range(3))
def test_any_keys_leave_it_working(terminal, seed):
    keys = [*"+ecECamdtsoTIfnFLjRpbHN/<>h1", *"Up Down Left Right NPage PPage Home End Tab BTab".split() * 2,
            "Enter", "Enter", "BSpace"]
    generator = random.Random(seed)
    terminal.start("report", *tiny("armhf"), *["-H"] * (seed == 0))
    terminal.expect("h help")
    for _ in range(4):
        terminal.press(*generator.choices(keys, k=100))
    terminal.wait(lambda: terminal.press("Enter", "q", "q", "q") or "status" in terminal.screen())
    assert "status 0, settings kept" in terminal.screen()
