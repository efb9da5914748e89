"""compare on recordings whose stacks and sample counts are known by construction."""
import json
import random
import re

import pytest

from support.program import run, tiny
from support.regressions import compare
from support.runs import MILLISECOND, write_run, write_runs
from support.synthetic import Recording

BASE = {"main;parse;hash": 200, "main;parse": 20, "main;render;hash": 200, "main;render": 20, "main;flush": 100}
PARSE_CALLS_MORE = {**BASE, "main;parse;hash": 600}


def pair(tmp_path, old, new, **new_options):
    write_run(tmp_path / "old/run.data", old)
    write_run(tmp_path / "new/run.data", new, pid=7, **new_options)
    return tmp_path / "old/run.data", tmp_path / "new/run.data"


def findings(*args):
    return [(found["function"], round(found["old"] / MILLISECOND), round(found["new"] / MILLISECOND))
            for found in compare(*args)["findings"]]


def under(prefix, counts):
    return {f"{prefix};{stack}": count for stack, count in counts.items()}


def renamed(counts, names):
    return {";".join(names.get(name, name) for name in stack.split(";")): count for stack, count in counts.items()}


def test_the_screen(tmp_path):
    pair(tmp_path, BASE, {**PARSE_CALLS_MORE, "main;flush": 0})
    assert run("compare", "old/run.data", "new/run.data", cwd=tmp_path).stdout == """\
Total: 540.0 ms -> 840.0 ms, +300.0 ms, +55.6% (beyond the noise of 14.2%)
Event: cpu-clock; old: old/run.data; new: new/run.data

     Change         Old         New  Part  Where it starts
  +400.0 ms    200.0 ms    600.0 ms  133%  parse, in its calls of hash
      main > parse
  -100.0 ms    100.0 ms      0.0 ms  -33%  flush, which is gone
      main > flush

With one run a side only the sampling noise is known; runs also differ by themselves.
"""


SHARED = {"main;config;read;split;hash": 150, "main;data;read;split;hash": 150}
STEP = {"main;step;move;math": 100, "main;step;draw;math": 100, "main;idle;math": 200}
THREE_CALLERS = {f"main;{name};hash": 200 for name in "abc"}


@pytest.mark.parametrize("old, changes, expected", [
    pytest.param(BASE, {}, [], id="nothing"),
    pytest.param(BASE, {"main;flush": 115}, [], id="within the sampling noise"),
    pytest.param(BASE, {"main;parse;hash": 600}, [("parse", 200, 600)], id="a caller calls more"),
    pytest.param(BASE, {"main;parse;hash": 400, "main;render;hash": 400}, [("hash", 400, 800)], id="a dearer leaf"),
    pytest.param(BASE, {"main;parse;hash": 500, "main;render;hash": 350}, [("hash", 400, 850)], id="unevenly dearer"),
    pytest.param(BASE, {"main;render": 220}, [("render", 20, 220)], id="own code"),
    pytest.param(BASE, {"main;parse;check;hash": 150}, [("check", 0, 150)], id="a new caller of old code"),
    pytest.param(BASE, {"main;parse;check;scan": 150}, [("check", 0, 150)], id="new code with new callees"),
    pytest.param(BASE, {"worker:collect;hash": 300}, [("collect", 0, 300)], id="a new thread"),
    pytest.param(BASE, {"main;flush": 0, "main;sync": 300}, [("sync", 0, 300), ("flush", 100, 0)], id="replaced"),
    pytest.param(BASE, {"main;parse;hash": 350, "main;render;hash": 50}, [("parse", 200, 350), ("render", 200, 50)],
                 id="moved between callers"),
    pytest.param(BASE, {"main;parse;hash": 500, "main;flush": 250}, [("parse", 220, 520), ("flush", 100, 250)],
                 id="two causes are not main"),
    pytest.param(SHARED, {"main;config;read;split;hash": 450}, [("config", 150, 450)], id="three calls up"),
    pytest.param(STEP, {"main;step;move;math": 300, "main;step;draw;math": 300}, [("step", 200, 600)],
                 id="all that it calls"),
    pytest.param({"main;loop;setup": 300, "main;rest": 200, **{f"main;loop;{name}": 100 for name in "abcde"}},
                 {f"main;loop;{name}": 300 for name in "abcde"}, [("loop", 800, 1800)], id="most of what it calls"),
    pytest.param(THREE_CALLERS, {"main;a;hash": 500, "main;b;hash": 450}, [("a", 200, 500), ("b", 200, 450)],
                 id="two callers of three"),
    pytest.param({"main;walk;walk;leaf": 100, "main;rest": 200}, {"main;walk;walk;walk;leaf": 200},
                 [("leaf", 100, 300)], id="recursion"),
    pytest.param({"main;copy;std::move;__GI_memmove": 100, "main;rest": 200},
                 {"main;copy;std::move;__GI_memmove": 300}, [("copy", 100, 300)], id="the runtime's only caller"),
    *(pytest.param({f"main;count;{name}": 100, "main;rest": 200}, {f"main;count;{name}": 300},
                   [(blamed or name, 100, 300)], id=name)
      for name, blamed in [("<A as core::cmp::Ord>::cmp", "count"), ("<&mut alloc::string::String>::push", "count"),
                           ("hashbrown::raw::find", "count"), ("<app::Key as core::hash::Hash>::hash", None)]),
])
def test_where_a_change_starts(tmp_path, old, changes, expected):
    assert findings(*pair(tmp_path, old, {**old, **changes})) == expected


def test_time_that_moves_within_the_runtime_is_no_change(tmp_path):
    old = {"main;load;__libc_read;__GI_copy_avx": 200, "main;load;__libc_read;__GI_copy_neon": 5, "main;rest": 300}
    new = {**old, "main;load;__libc_read;__GI_copy_avx": 5, "main;load;__libc_read;__GI_copy_neon": 200}
    assert findings(*pair(tmp_path, old, new)) == []


def test_a_finding_says_how_far_down_it_goes(tmp_path):
    old = {"main;a;read;decode": 100, "main;a;read;wait": 400, "main;b;read;decode": 300}
    (found,) = compare(*pair(tmp_path, old, {**old, "main;a;read;decode": 400}))["findings"]
    assert (found["path"], found["callee"], found["down_to"]) == (["main", "a"], "read", "decode")


def test_one_thread_of_several_is_named(tmp_path):
    old = {"work;hash": 300, "worker:work;hash": 100}
    (found,) = compare(*pair(tmp_path, old, {**old, "worker:work;hash": 400}))["findings"]
    assert (found["function"], found["thread"]) == ("hash", "worker")


@pytest.mark.parametrize("old, new, name", [
    ("parse.isra.0", "parse.constprop.3.part.0", "parse"), ("parse", "parse.cold", "parse"),
    ("parse.llvm.123", "parse.__uniq.77.llvm.456", "parse"), ("parse(int) [clone .isra.0]", "parse(int)", "parse(int)"),
    ("app::parse::h0123456789abcdef", "app::parse::hfedcba9876543210", "app::parse"),
    ("app[3c1c0a5f9e2b]::parse", "app[77aa01f2c3d4]::parse", "app::parse"), ("parse@@V_1.0", "parse@V_2", "parse"),
    ("JS:~parse /a.js:10:5", "JS:*parse /a.js:12:5", "JS:parse /a.js"),
    ("App$$Lambda$12/0x0000800c.run", "App$$Lambda$14/0x0000900d.run", "App.run"),
    ("main.part", "main.part", "main.part"),
])
def test_names_match_across_builds(tmp_path, old, new, name):
    sides = pair(tmp_path, renamed(BASE, {"parse": old}), renamed(PARSE_CALLS_MORE, {"parse": new}), arch="s390x")
    assert findings(*sides) == [(name, 200, 600)]


@pytest.mark.parametrize("paths, name", [
    (["/lib/libz.so.1.2", "/lib/libz-1.3.so"], "[libz.so]"), (["//anon", "//anon"], "[JIT]"),
    (["/tmp/jitted-10-4.so", "/tmp/jitted-11-9.so"], "[JIT]"), (["/bin/python3.11", "/bin/python3.12"], "[python]"),
])
def test_code_without_names_matches_by_its_binary(tmp_path, paths, name):
    for index, path in enumerate(paths):
        recording = Recording()
        recording.mmap(10 + index, 0x1000, 0x1000, path)
        for offset in range(100 + 200 * index):
            recording.sample(10 + index, 0x1000 + offset, period=MILLISECOND)
        recording.write(tmp_path / f"{index}.data")
    assert findings(tmp_path / "0.data", tmp_path / "1.data", "--symfs", tmp_path) == [(name, 100, 300)]


DEEP = under("main;run;serve", {"parse;lex;hash": 200, "render;draw;hash": 200, "flush": 100})


def cut(counts, depth, share=1):
    result = {}
    for stack, count in counts.items():
        short = ";".join(stack.split(";")[-depth:])
        result[short] = result.get(short, 0) + round(count * share)
        result[stack] = result.get(stack, 0) + count - round(count * share)
    return result


@pytest.mark.parametrize("other", [
    pytest.param(under("clone3;start_thread", DEEP), id="a thread's entry"),
    pytest.param(renamed(DEEP, {"main": "fiber_entry"}), id="another outermost frame"),
    pytest.param(renamed(DEEP, {"lex": "scan"}), id="renamed"),
    pytest.param({stack.replace(";lex", "").replace(";flush", ""): count for stack, count in DEEP.items()},
                 id="inlined"),
    pytest.param({stack.replace("parse;lex", "lex"): count for stack, count in DEEP.items()}
                 | {"main;run;serve;parse;lex;hash": 4}, id="a caller that is mostly skipped"),
    pytest.param({**DEEP, "main;run;serve;flush": 5, "main;run;serve": 95}, id="inlined at most calls"),
    pytest.param(cut(DEEP, 3), id="all cut"), pytest.param(cut(DEEP, 3, 0.5), id="half cut"),
    pytest.param(cut(DEEP, 1, 0.7), id="mostly leaves"),
])
def test_the_same_work_in_other_stacks_is_no_change(tmp_path, other):
    old, new = pair(tmp_path, DEEP, other)
    assert findings(old, new) == findings(new, old) == []


def test_a_change_is_found_among_cut_stacks(tmp_path):
    slower = {**DEEP, "main;run;serve;parse;lex;hash": 600}
    result = compare(*pair(tmp_path, DEEP, cut(slower, 2, 0.5)))
    assert [(found["function"], found["change"]) for found in result["findings"]] == [("lex", 400 * MILLISECOND)]
    assert any("cut differently" in note for note in result["notes"])


def test_code_whose_stacks_are_always_cut_may_grow_without_cutting_the_others(tmp_path):
    def program(sorts, parses):
        return {"main;sort": 50, **{f"sort;step{n}": sorts for n in range(20)},
                **{f"main;{caller};leaf{n}": count for n in range(20)
                   for caller, count in [("parse", parses), ("draw", 10)]}}
    result = compare(*pair(tmp_path, program(2, 10), program(60, 30)))
    assert [found["function"] for found in result["findings"]] == ["sort", "parse"]
    assert not any("cut differently" in note for note in result["notes"])


def test_a_long_path_keeps_the_programs_nearest_caller(tmp_path):
    library = ";".join(f"std::layer_of_the_library_{n}" for n in range(4))
    old = {f"main;serve;{caller};{library}": count for caller, count in [("load", 300), ("save", 200)]}
    text = run("compare", *pair(tmp_path, old, {stack: 2 * count for stack, count in old.items()})).stdout
    assert "... > load > ... > std::layer_of_the_library_2 > std::layer_of_the_library_3\n" in text


def test_lost_samples_are_said_with_their_side(tmp_path):
    old, new = pair(tmp_path, BASE, BASE)
    recording = write_run(new, BASE, pid=7)
    recording.lost_samples(60)
    recording.write(new)
    assert [note for note in compare(old, new)["notes"] if "lost" in note] == [
        "The new side lost 10% of its samples while recording, and its figures lack them."]


def test_little_in_common_is_said(tmp_path):
    result = run("compare", *pair(tmp_path, BASE, {"other;work": 900}))
    assert "little matches: only 0%" in result.stderr and "other, which is new" in result.stdout


def test_real_builds_for_two_architectures():
    (_, old, _, old_root), (_, new, _, new_root) = tiny("aarch64"), tiny("s390x")
    result = run("compare", "--json", "--relative", old, new, "--symfs", old_root, "--symfs", new_root)
    assert "little matches" not in result.stderr
    assert {found["kind"] for found in json.loads(result.stdout)["findings"]} <= {"own-code", "callee", "spread"}


def stretched(counts, factor):
    return {stack: round(count * factor) for stack, count in counts.items()}


def test_the_spread_of_runs_is_the_noise(tmp_path):
    steady = write_runs(tmp_path / "steady", [stretched(BASE, factor) for factor in (0.98, 1, 1.02)])
    slower = write_runs(tmp_path / "slower", [stretched(BASE, factor) for factor in (1.38, 1.4, 1.42)])
    erratic = write_runs(tmp_path / "erratic", [stretched(BASE, factor) for factor in (0.8, 1.2, 2.2)])
    result = compare(steady, slower)
    assert result["runs"] == {"old": 3, "new": 3} and result["total"]["old"] == 540 * MILLISECOND
    assert result["total"]["beyond_noise"] and not result["notes"]
    assert findings(steady, slower) == [("main", 540, 756)]
    assert findings(steady, erratic, "--fail-above", "5") == []
    assert compare(steady, erratic, "--one-run")["total"]["beyond_noise"]
    assert compare(steady, slower, "--old-one-run")["total"]["old"] == 3 * 540 * MILLISECOND


def test_students_t_decides_about_the_total(tmp_path):
    """Two runs a side, each a factor of 1.1 from their mean: t is 9.925 at 1%, by the tables."""
    counts = {"main": 1000}
    sides = [write_runs(tmp_path / side, [stretched(counts, 1.1), stretched(counts, 1 / 1.1)]) for side in "ab"]
    total = compare(*sides)["total"]
    assert total["noise"] / total["old"] == pytest.approx(9.925 * 0.0953 * 2**0.5, rel=0.005)


def test_runs_in_a_pack_stay_runs_even_under_one_name(tmp_path):
    old, new = pair(tmp_path, BASE, PARSE_CALLS_MORE)
    (tmp_path / "list").write_text(f"{old}\n{old}\n")
    run("pack", "-i", f"@{tmp_path / 'list'}", "-o", tmp_path / "old.pack")
    assert compare(tmp_path / "old.pack", new)["runs"] == {"old": 2, "new": 1}
    assert findings(tmp_path / "old.pack", new) == [("parse", 200, 600)]


def test_many_functions_raise_no_false_alarms(tmp_path):
    chooser = random.Random(1)
    stacks = [f"main;module{index % 10};function{index}" for index in range(200)]

    def noisy_run():
        drawn = chooser.choices(stacks, [1 / (rank + 1) for rank in range(200)], k=round(chooser.gauss(400, 30)))
        return {stack: drawn.count(stack) for stack in stacks}

    sides = [write_runs(tmp_path / str(side), [noisy_run() for _ in range(3)]) for side in range(6)]
    assert [findings(old, new) for index, old in enumerate(sides) for new in sides[:index]] == [[]] * 15


def test_shares(tmp_path):
    result = compare(*pair(tmp_path, {"main;a": 100, "main;b": 200, "main;c": 200},
                           {"main;a": 600, "main;b": 200, "main;c": 200}), "--relative")
    assert result["unit"] == "percent"
    assert [(found["function"], found["old"], found["new"]) for found in result["findings"]] == [("a", 20, 60)]
    assert findings(*pair(tmp_path, BASE, stretched(BASE, 3)), "--relative") == []


def test_the_gate(tmp_path):
    old, new = pair(tmp_path, BASE, PARSE_CALLS_MORE)
    failed = run("compare", old, new, "--fail-above", "50%", status=3)
    assert "parse" in failed.stdout and "grew by 74.1%, and --fail-above allows 50%" in failed.stderr
    run("compare", old, new, "--fail-above", "150")
    run("compare", new, old, "--fail-above", "0")
    run("compare", *pair(tmp_path, BASE, stretched(BASE, 1.08)), "--fail-above", "5")


def test_the_gate_refuses_what_it_cannot_read(tmp_path):
    old, new = (write_runs(tmp_path / side, [BASE, BASE]) for side in ("old", "new"))
    whole = (tmp_path / "new/0.data").read_bytes()
    for damaged in (b"nonsense", whole[:len(whole) // 2]):
        (tmp_path / "new/0.data").write_bytes(damaged)
        run("compare", old, new)
        assert "could not be read whole" in run("compare", old, new, "--fail-above", "5", status=1).stderr
    assert "no samples" in run("compare", *pair(tmp_path, BASE, {}), "--fail-above", "5", status=1).stderr


@pytest.mark.parametrize("flags, message", [
    ("a b --fail-above 5 --relative", "give only one"), ("a b --fail-above much", "takes a percentage"),
    ("a b --json --markdown", "choose one"), ("a", "name two recordings"), ("a --old-time 1,2", "name two recordings"),
    ("- -", "only once"),
])
def test_wrong_command_lines(flags, message):
    assert message in run("compare", *flags.split(), status=2).stderr


def test_unlike_events_are_not_compared(tmp_path):
    assert "no event to compare" in run("compare", *pair(tmp_path, BASE, BASE, event="page-faults"), status=1).stderr


def test_two_stretches_of_one_recording(tmp_path):
    """Two seconds that are a fifth `spike`, then one that is three fifths."""
    path = tmp_path / "perf.data"
    recording = write_run(path, {"main;spike": 400, "main;steady": 1600})
    write_run(path, {"main;spike": 600, "main;steady": 400}, recording=recording)
    stretches = ["--old-time", "1.0005,3.0005", "--new-time", "3.0005,4.0005"]
    assert findings(path, *stretches) == findings("-i", path, *stretches) == [("spike", 200, 600), ("steady", 800, 400)]
    assert "multiplied by 0.5" in run("compare", path, *stretches).stdout
    table = run("diff", path, path, "-q", "-s", "sym", "--time", "1.0005,3.0005:3.0005,").stdout
    assert re.search(r"20.00% +\+40.00% +\[.\] spike", table)
    assert "3 parts" in run("diff", path, path, "--time", "1,2:2,3:3,4", status=2).stderr


def test_filters_apply_to_both_sides(tmp_path):
    sides = pair(tmp_path, BASE, PARSE_CALLS_MORE)
    assert findings(*sides, "--ignore", "parse") == []
    assert findings(*sides, "--drop-frames", "hash") == [("parse", 220, 620)]


def test_names_stay_text_in_markdown(tmp_path):
    name = "a|b `x` <img> \x1b"
    sides = pair(tmp_path, BASE, {**BASE, f"main;{name}z": 300})
    row = next(line for line in run("compare", *sides, "--markdown").stdout.splitlines() if "is new" in line)
    assert row.startswith("| +300.0 ms | 0.0 ms | 300.0 ms | 100% | `` a\\|b `x` <img> \\x1bz ``, which is new | ")


def test_many_findings_fit_a_screen(tmp_path):
    old = {"main;steady": 1000, **{f"main;f{index}": 20 for index in range(12)}}
    sides = pair(tmp_path, old, {**old, **{f"main;f{index}": 100 + 10 * index for index in range(12)}})
    screen = run("compare", *sides).stdout
    assert len(screen.splitlines()) <= 24 and "f11," in screen and "-v lists 5 smaller" in screen
    assert [name for name, _, _ in findings(*sides)] == [f"f{index}" for index in reversed(range(12))]


@pytest.mark.parametrize("flags, status", [("100", 0), ("100 --max-stack 5", 3), ("10 --max-stack 5", 0), ("101", 2)])
def test_doctor_gates_on_whole_stacks(flags, status):
    result = run("doctor", *tiny("x86_64"), "--min-whole", *flags.split(), status=status)
    assert ("Whole stacks" in result.stdout) == (status != 2)
