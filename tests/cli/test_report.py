"""report against perf's text for the fixtures, and against stacks known by construction."""
import os
import pty
import random
import re
import subprocess
from collections import Counter

import pytest

from support.known_stacks import KnownStacks, rows
from support.program import FIXTURES, REPERF, run, tiny
from support.synthetic import BRANCH_ANY, KERNEL, MODE_KERNEL, USER, Field, Recording

FLAT = ["--no-children", "-g", "none"]
PERF_COMMANDS = {
    "callee": ["--no-children", "-g", "callee"],
    "caller": ["--no-children", "-g", "caller"],
    "children": [],
    "srcline": [*FLAT, "--sort", "srcline"],
}


def report(*args):
    return run("report", "--stdio", *args).stdout


@pytest.fixture
def small(tmp_path):
    """Its periods add up to 100."""
    known = KnownStacks(["main", "parse", "draw", "copy"])
    known.add(["main", "parse", "copy"], 40, cpu=0, time=2_000_000_000)
    known.add(["main", "parse", "parse"], 25, cpu=1, time=2_050_000_000)
    known.add(["main", "draw", "copy"], 20, pid=2, cpu=1, offset=9, time=2_100_000_000)
    known.add(["main", "draw"], 10, pid=2, cpu=1, time=2_150_000_000)
    known.add(["main"], 5, cpu=0, time=2_250_000_000)
    return known.write(tmp_path)


@pytest.mark.parametrize("view", PERF_COMMANDS)
@pytest.mark.parametrize("arch", ["i686", "x86_64", "s390x"])
def test_perfs_text(arch, view):
    expected = (FIXTURES / arch / f"tiny-dwarf/expected/report-{view}.txt").read_text()
    without_tip = re.sub(r"#\n# \(.*\)\n#\n$", "", expected)
    assert report(*tiny(arch), "--no-inline", *PERF_COMMANDS[view]) == without_tip


@pytest.mark.parametrize("args, expected", [
    ("-s sym -g none", ["100.00% 5.00% [k] main", "65.00% 25.00% [k] parse", "60.00% 60.00% [k] copy",
                        "30.00% 10.00% [k] draw"]),
    ("-s sym -g none --percent-limit 62", ["100.00% 5.00% [k] main", "65.00% 25.00% [k] parse"]),
    ("-s sym -g none --max-stack 1", ["60.00% 60.00% [k] copy", "25.00% 25.00% [k] parse",
                                      "10.00% 10.00% [k] draw", "5.00% 5.00% [k] main"]),
    ("-s comm,sym -g none -S draw", ["10.00% 0.00% two", "10.00% 10.00% two"]),
    ("-s sym -g none -c two", ["30.00% 0.00% [k] main", "30.00% 10.00% [k] draw", "20.00% 20.00% [k] copy"]),
    ("-s sym -g none --symbol-filter ars", ["65.00% 25.00% [k] parse"]),
    ("-F overhead_children,sym -g none -S main,draw", ["15.00% [k] main", "10.00% [k] draw"]),
])
def test_children(small, args, expected):
    assert sorted(rows(report(*small, *args.split()))) == sorted(expected)


@pytest.mark.parametrize("args, expected", [
    ("-s comm -n --show-total-period", ["70.00% 3 70 one", "30.00% 2 30 two"]),
    ("-s pid", ["70.00% 1:one", "30.00% 2:two"]),
    ("-s tid --tid 2", ["30.00% 2:two"]),
    ("-s tgid --pid 2 --percentage relative", ["100.00% 2:two"]),
    ("-s cpu", ["55.00% 001", "45.00% 000"]),
    ("-s cpu -C 0", ["100.00% 000"]),
    ("-s dso --show-cpu-utilization", ["100.00% 100.00% 0.00% [kernel.kallsyms]"]),
    ("-s symoff -S copy", ["40.00% [k] copy+0x8", "20.00% [k] copy+0x9"]),
    ("-s addr -S draw", ["10.00% 0xffffffff81000308"]),
    ("-s symbol_size", ["100.00% 256"]),
    ("-s time", ["65.00% 2.000000", "30.00% 2.100000", "5.00% 2.200000"]),
    ("-s time --time-quantum 1s --ns", ["100.00% 2.000000000"]),
    ("-s time,overhead,comm --time 2.1,", ["85.71% 2.100000 two", "14.29% 2.200000 one"]),
    ("-s parent -p ^(parse|draw)$", ["65.00% parse", "30.00% draw", "5.00% [other]"]),
    ("-s sym -p draw -x", ["20.00% [k] copy draw", "10.00% [k] draw draw"]),
    ("-s +cpu -S main", ["5.00% one [kernel.kallsyms] 000"]),
    ("-F comm,period", ["one 70", "two 30"]),
    ("-F sample,comm -s comm -t ;", ["3 ;one", "2 ;two"]),
    ("-s sym -w 8,6 -S parse,copy", ["60.00% [k] co", "25.00% [k] pa"]),
    ("-s comm,sym -H", ["70.00% one", "40.00% [k] copy", "25.00% [k] parse", "5.00% [k] main",
                        "30.00% two", "20.00% [k] copy", "10.00% [k] draw"]),
    ("-s comm,sym -H --percent-limit 28", ["70.00% one", "40.00% [k] copy", "30.00% two",
                                           "no entry >= 28.00%"]),
    ("-s comm,sym -H --children -c two --percent-limit 25",
     ["30.00% 30.00% two", "30.00% 10.00% [k] draw", "30.00% 0.00% [k] main"]),
])
def test_keys_and_flags(small, args, expected):
    assert rows(report(*small, *FLAT, *args.split())) == expected


@pytest.mark.parametrize("style, expected", [
    ("graph,15", """
            |
            ---main
               |$
               |--65.00%--parse
               |          |$
               |          |--40.00%--copy
               |          |$
               |           --25.00%--parse
               |$
                --30.00%--draw
                          |$
                           --20.00%--copy

"""),
    ("fractal,40,period", """
            |
            ---main
               |$
               |--65--parse
               |          |$
               |          |--40--copy
               |           --25--[...]
                --35--[...]

"""),
    ("flat,0,1,callee", """
           40.00%
                copy
                parse
                main

"""),
    ("folded,20,count", """
1 main;parse;copy
1 main;parse;parse
1 main;draw;copy
"""),
    ("folded,30,address", """
40.00% main +8;parse +8;copy +8
"""),
])
def test_graph_styles(small, style, expected):
    text = report(*small, "-q", "-s", "dso", "-g", style)
    assert text == "   100.00%   100.00%  [kernel.kallsyms]" + expected.replace("$", " " * 10) + "\n\n"


def test_inverted_is_caller_order(small):
    inverted = report(*small, "--no-children", "-G")
    assert inverted == report(*small, "--no-children", "-g", "caller") != report(*small, "--no-children")


def test_a_graph_does_not_repeat_the_symbol_that_leads_its_row(small):
    assert rows(report(*small, "--no-children", "-s", "sym", "-S", "draw")) == [
        "10.00% [k] draw", "|", "---main"]


def random_stacks(folder):
    choose = random.Random(1)
    names = [f"f{n}" for n in range(9)]
    known, stacks = KnownStacks(names), Counter()
    trunks = [choose.choices(names, k=30) for _ in range(4)]
    for _ in range(3000):
        stack = choose.choice(trunks)[:choose.randrange(30)] + choose.choices(names, k=choose.randint(1, 3))
        period = choose.randint(1, 1000)
        known.add(stack, period, pid=choose.randint(1, 2), offset=choose.randint(1, 3))
        stacks[tuple(stack)] += period
    return known.write(folder), stacks


@pytest.mark.parametrize("order", ["caller", "callee"])
def test_random_recursive_stacks(tmp_path, order):
    args, stacks = random_stacks(tmp_path)
    expected, found = {}, {}
    for stack, period in stacks.items():
        path = stack if order == "caller" else stack[::-1]
        for name in set(stack):
            start = 0 if name == stack[-1] else path.index(name)
            expected.setdefault(name, Counter())[";".join(path[start:])] += period
    for line in rows(report(*args, "-s", "sym", "-g", f"folded,0,{order},period")):
        if "[k]" in line:
            children, _, _, name = line.split()
            assert children == f"{100 * sum(expected[name].values()) / sum(stacks.values()):.2f}%"
        else:
            found.setdefault(name, Counter())[line.split()[1]] += int(line.split()[0])
    assert found == expected


def test_any_thread_count_gives_the_same_text(tmp_path):
    args, _ = random_stacks(tmp_path)
    assert len({report(*args, "-s", "pid,symoff", "-g", "0,count", "-j", jobs) for jobs in (1, 2, 7)}) == 1


@pytest.mark.parametrize("arch", ["i686", "x86_64", "s390x"])
def test_inlined_functions(arch):
    script = run("script", *tiny(arch), "-F", "ip,sym").stdout
    stacks = [[line.split()[1] for line in sample.splitlines() if line] for sample in script.split("\n\n")]
    stacks = [stack for stack in stacks if stack]

    def counts(*args):
        return {row.split()[3]: int(row.split()[1]) for row in rows(report(*tiny(arch), *FLAT, "-n", *args))}

    assert counts("-s", "inline") == Counter(stack[0] for stack in stacks) != counts("-s", "sym")
    folded = rows(report(*tiny(arch), "-s", "comm", "-g", "folded,0,callee,count"))[1:]
    assert any("(inlined)" in line for line in folded)
    assert sorted(line.replace(" (inlined)", "") for line in folded) == sorted(
        f"{count} {stack}" for stack, count in Counter(map(";".join, stacks)).items())


def test_source_keys():
    assert rows(report(*tiny("x86_64"), *FLAT, "-s", "srcfile")) == ["100.00% tiny.c"]
    assert rows(report(*tiny("x86_64"), *FLAT, "-s", "srcfile", "--full-source-path")) == [
        "100.00% /src/tiny.c"]
    assert "--leaf tiny.c:18\n" in report(*tiny("x86_64"), "--no-inline", "--no-children", "-g", "srcline")


def test_unwind_key():
    assert rows(report(*tiny("x86_64"), *FLAT, "-s", "unwind")) == ["100.00% whole"]
    assert len(rows(report(*tiny("x86_64"), *FLAT, "-s", "unwind", "--max-stack", "5"))) == 2


def test_a_filter_with_one_value_replaces_its_column(small):
    text = report(*small, *FLAT, "-c", "two")
    assert "# comm: two\n" in text and "Command" not in text


def two_events():
    known = KnownStacks(["a", "b"], events=["cpu-clock", "task-clock"])
    for name, event, period in ("a", 0, 3), ("b", 0, 1), ("b", 1, 5):
        known.add([name], period, event=known.events[event])
    return known


APART = ["75.00% [k] a", "25.00% [k] b", "100.00% [k] b"]
TOGETHER = ["75.00% 0.00% [k] a", "25.00% 100.00% [k] b"]


def test_events_side_by_side(tmp_path):
    args = [*two_events().write(tmp_path), *FLAT, "-s", "sym"]
    assert rows(report(*args)) == APART
    assert rows(report(*args, "--group")) == TOGETHER
    assert "# Samples: 3  of events 'cpu-clock, task-clock'\n" in report(*args, "--group")
    assert rows(report(*args, "--group", "--group-sort-idx", "1")) == TOGETHER[::-1]


def test_recorded_group(tmp_path):
    known = two_events()
    known.recording.add_group(known.events)
    args = [*known.write(tmp_path), *FLAT, "-s", "sym"]
    assert "events 'anon group { cpu-clock, task-clock }'" in report(*args)
    assert rows(report(*args)) == TOGETHER
    assert rows(report(*args, "--no-group")) == APART


def test_branches(tmp_path):
    known = KnownStacks(["a", "b"], fields=Field.BRANCH_STACK, branch_type=BRANCH_ANY)
    a, b = known.address("a"), known.address("b", 0)
    known.add(["a"], 1000, branches=[(a, b, {"cycles": 7})] * 3 + [(b, a, {"mispredicted": 1})])
    args = known.write(tmp_path)
    assert rows(report(*args)) == ["75.00% one [kernel.kallsyms] [k] a [k] b 7",
                                   "25.00% one [kernel.kallsyms] [k] b [k] a -"]
    assert rows(report(*args, "-b", "-s", "addr_from,dso_to,srcline_to,mispredict")) == [
        "75.00% [k] a+0x8 [kernel.kallsyms] b+0 N", "25.00% [k] b+0x0 [kernel.kallsyms] a+8 Y"]
    assert rows(report(*args, "-s", "sym")) == ["75.00% [k] b", "25.00% [k] a"]
    assert rows(report(*args, "--no-branch-stack", "-s", "sym")) == ["100.00% [k] a"]


@pytest.mark.parametrize("is_packed", [False, True])
def test_a_stray_address_is_the_kernels_only_in_its_part_of_a_chain(tmp_path, is_packed):
    known = KnownStacks(["a"])
    sampled, caller, in_system_call, in_user_mode = (0xffffffffc0000000 + offset for offset in (1, 2, 3, 4))
    known.recording.sample(1, sampled, mode=MODE_KERNEL,
                           chain=[KERNEL, sampled, known.address("a"), caller, USER, 0x1234, in_system_call])
    known.recording.sample(1, 0x1234, chain=[USER, 0x1234, in_user_mode])
    args = known.write(tmp_path)
    if is_packed:
        run("pack", *args, "-o", tmp_path / "pack")
        args = ["-i", tmp_path / "pack"]
    marks = {int(address, 16): mark for mark, address in re.findall(r"\[(.)\] 0x(\w+)", report(*args, "-g", "none"))}
    assert marks == {sampled: "k", caller: "k", 0x1234: ".", in_system_call: ".", in_user_mode: "."}


def test_unresolved_addresses_and_lost_samples(tmp_path):
    known = KnownStacks(["a"])
    known.add(["a"], 1)
    known.recording.sample(1, 0x1234, period=3)
    known.recording.lost_samples(6)
    args = [*known.write(tmp_path), *FLAT, "-s", "sym"]
    assert rows(report(*args)) == ["75.00% [.] 0x0000000000001234", "25.00% [k] a"]
    assert rows(report(*args, "-U")) == ["100.00% [k] a"]
    assert "# Total Lost Samples: 6\n" in report(*args)


def test_stats(small):
    assert report(*small, "--stats") == """
Aggregated stats:
               TOTAL events:          8
                COMM events:          2  (25.0%)
              SAMPLE events:          5  (62.5%)
               MMAP2 events:          1  (12.5%)
cpu-clock stats:
              SAMPLE events:          5
"""


def test_tasks(tmp_path):
    recording = Recording()
    recording.comm(7, "shell")
    recording.fork(8, 7)
    recording.fork(9, 7)
    recording.comm(8, "make", is_exec=True)
    recording.fork(8, 8, tid=10)
    assert report("-i", recording.write(tmp_path / "perf.data"), "--tasks") == """\
#      pid      tid     ppid  comm
         0        0       -1 |swapper
         7        7       -1 | shell
         8        8        7 |  make
         8       10        8 |   make
         9        9        7 |  shell
"""


def test_header(small):
    header = report(*small, "--header-only")
    assert header.startswith("# ========") and "Samples" not in header
    assert report(*small, "--header").startswith(header + "#\n# Total Lost Samples")


@pytest.mark.parametrize("args", ["", "-H", "-t ,", "-g folded", "-s pid,symoff,parent -p .", "--tasks"])
def test_names_stay_text(tmp_path, args):
    known = KnownStacks(["main"], events=["event\x1b[2J"])
    known.recording.comm(1, b"a\x1b[31m,\n\xff")
    known.recording.ksymbol(0xffffffffc0000000, 0x100, "evil\x1b]0;title\x07")
    known.recording.sample(1, 0xffffffffc0000010, mode=MODE_KERNEL)
    output = run("report", *known.write(tmp_path), *args.split(), text=False).stdout.decode("ascii")
    assert r"a\x1b[31m" in output and not re.search(r"[\x00-\x09\x0b-\x1f]", output)


def on_terminal(args, **environment):
    ours, theirs = pty.openpty()
    subprocess.run([REPERF, "report", "--stdio", *args], stdout=theirs, check=True,
                   env={**os.environ, "TERM": "xterm", **environment})
    text = os.read(ours, 4096).decode()
    os.close(ours)
    os.close(theirs)
    return text


def test_colour(small):
    args, red = [*small, *FLAT, "-q", "-s", "comm"], "\x1b[31m  70.00%\x1b[m"
    assert red in on_terminal(args) and red in report(*args, "--stdio-color", "always")
    for plain in report(*args), on_terminal(args, NO_COLOR="1"), on_terminal([*args, "--stdio-color=never"]):
        assert "   70.00%  one" in plain


def test_a_recording_without_samples(tmp_path):
    assert "no samples" in run("report", "-i", Recording().write(tmp_path / "perf.data")).stderr


@pytest.mark.parametrize("args, complaint", [
    ("-s nonsense", "nonsense"), ("-F ,", "--fields"), ("-g graph,1,2,3", "'3'"), ("-g 101", "'101'"),
    ("-g twig", "'twig'"), ("-t .", "separator"), ("-w 1,x", "'x'"), ("-p (", "regular expression"),
    ("--percentage half", "half"), ("--time-quantum 0ms", "0ms"), ("--stdio-color pink", "pink"),
    ("-b", "perf record -b"), ("-s symbol_to", "needs -b"), ("--mem-mode", "perf mem record"),
])
def test_bad_options(small, args, complaint):
    result = run("report", *small, *args.split(), status=None)
    assert result.returncode > 0 and complaint in result.stderr and not result.stdout


def test_each_of_thousands_of_events_has_its_own_table(tmp_path):
    recording = Recording()
    events = [recording.add_event(f"e{number}", config=number) for number in range(3000)]
    for turn in range(2):
        for number, event in enumerate(events):
            recording.sample(1, 0x1000 + 8 * number + turn, event=event, period=number + 1)
    text = run("report", "--stdio", "-i", recording.write(tmp_path / "data"), "--sort", "sym").stdout
    tables = re.findall(r"event 'e(\d+)'\n# Event count \(approx.\): (\d+)\n(?:#.*\n)*((?: .*\n)+)", text)
    assert [(int(number), int(count), rows.count("50.00%")) for number, count, rows in tables] == [
        (number, 2 * (number + 1), 2) for number in range(3000)]
