"""`script -s` gives a script what perf's Python interface gives it."""
import ast
import os
import signal
import struct
import subprocess
import sys
import textwrap
from collections import Counter
from pathlib import Path

import pytest

from support import stacks
from support.program import REPERF, run, tiny
from support.specimens import tracepoint
from support.synthetic import DEFAULT_FIELDS, TRACEPOINT, USER, Field, Read, Recording
from support.tracepoints import every_field, format_file

PERF_SCRIPTS = Path("/usr/lib/perf-core/scripts/python")
THROTTLE, UNTHROTTLE = 5, 6
COMMON = "name, context, cpu, secs, nsecs, pid, comm"


@pytest.fixture(autouse=True)
def this_python(monkeypatch, tmp_path):
    monkeypatch.setenv("PATH", f"{Path(sys.executable).parent}:{os.environ['PATH']}")
    monkeypatch.setenv("PYTHONDONTWRITEBYTECODE", "1")
    monkeypatch.chdir(tmp_path)


def script(source, *args, **options):
    """args may start with a recording."""
    Path("it.py").write_text(textwrap.dedent(source))
    if isinstance(args[0], Recording):
        args = ("-i", args[0].write("perf.data"), *args[1:])
    return run("script", "-s", "it.py", *args, **options)


def values(*args, **options):
    return [ast.literal_eval(line) for line in script(*args, **options).stdout.splitlines()]


@pytest.mark.parametrize("arch", ["x86_64", "s390x"])
def test_a_tracepoint_handler_gets_each_field(arch):
    recording = every_field(arch, sample_fields=Field.CALLCHAIN, chain=[USER, 0x1234], time=3 * 10**9 + 5, cpu=2)
    recording.comm(7, "demo", time=1)
    assert values(f"""
        import struct
        from Core import *
        from perf_trace_context import *
        def demo__all({COMMON}, chain, small, big, owner, own_comm, args, deltas, path, near, cpus, state, rest, all):
            print((name, cpu, secs, nsecs, pid, comm, chain, common_flags(context), common_pc(perf_script_context)))
            print((small, big, owner, own_comm, struct.unpack("2Q", args), struct.unpack("2h", deltas), path, near))
            print((flag_str(name, "state", 3), flag_str(name, "state", 0), all["callchain"] is chain, all["ev_name"]))
        """, recording) == [("demo__all", 2, 3, 5, 7, "demo", [{"ip": 0x1234}], 9, 2),
                            (2**16 - 2, 2**64 - 1, 0x1000, "a b", (1, 2), (-1, 3), "/tmp", "rel"),
                            ("S | D", "R", True, "demo:all")]


@pytest.mark.parametrize("source, expected", [
    ("def trace_unhandled(name, context, fields): print([fields['tag'], fields['common_callchain']])",
     ["abc", [{"ip": 0x99}]]),
    ("def trace_unhandled(name, context, fields, sample): print([sample['sample']['tid']])", [7]),
    (f"def demo__hit({COMMON}, chain, count, tag): print([locals()['chain']])", [[{"ip": 0x99}]]),
    (f"def demo__hit({COMMON}, chain, count, tag): print([(lambda: chain)()])", [[{"ip": 0x99}]]),
    ("def demo__hit(*all): print([len(all), all[7]])", [10, [{"ip": 0x99}]]),
    (f"def demo__hit({COMMON}, chain, tag): print([tag])", ["abc"]),
    (f"def demo__hit({COMMON}, count, tag): print([count, tag])", [5, "abc"]),
], ids=["unhandled", "unhandled with dict", "locals", "closure", "any number", "fewer fields", "no stack"])
def test_forms_of_handlers(source, expected):
    recording = Recording()
    recording.add_event(None, DEFAULT_FIELDS | Field.RAW | Field.CALLCHAIN, type=TRACEPOINT, config=1)
    recording.set_tracepoints({"demo": [format_file("hit", 1, [("int count", 4, 1), ("char tag[4]", 4, 0)], '""')]})
    recording.sample(7, 0x99, chain=[USER, 0x99], raw=struct.pack("HBBii4s", 1, 0, 0, 7, 5, b"abc"))
    assert values(source, recording) == [expected]


def test_bytes_that_are_no_text_stay_bytes_and_short_payloads_are_left_out():
    source = "def trace_unhandled(name, context, fields): print(fields['path'])"
    assert script(source, tracepoint("x86_64")).stdout == "bytearray(b'/a\\x1bb\\x00')\n"
    result = script(source, tracepoint("x86_64", payload_size=12))
    assert not result.stdout and "without its fields" in result.stderr


@pytest.mark.parametrize("arch", ["aarch64", "s390x"])
def test_stacks_are_those_of_the_other_views_also_from_a_pack(arch):
    source = """
        def process_event(sample):
            print(([frame["sym"]["name"] for frame in sample["callchain"]], sample["comm"], sample["sample"]["period"]))
            for frame in sample["callchain"]:
                frame["sym"]["name"] = frame["ip"] = "changed by the script"
        """
    run("pack", *tiny(arch), "-o", "pack")
    folded = dict(line.rsplit(" ", 1) for line in run("export", "--format", "folded", *tiny(arch)).stdout.splitlines())
    for args in tiny(arch), ["-i", "pack"]:
        sums = Counter()
        for names, comm, period in values(source, *args):
            sums[";".join([comm, *reversed(names)])] += period
        assert {stack: str(total) for stack, total in sums.items()} == folded


def test_lines_and_instructions_are_asked_for_when_wanted():
    got = values("""
        from perf_trace_context import *
        def process_event(sample):
            file, line = perf_sample_srcline(perf_script_context)
            print(f"{sample['sample']['ip']:x} {file}:{line} insn: {perf_sample_insn(perf_script_context).hex(' ')}"
                  .split())
        """, *tiny("aarch64"))
    text = run("script", "-G", "-F", "ip,srcline,insn", "--full-source-path", *tiny("aarch64")).stdout
    assert got and sum(got, []) == text.split()


def test_the_dict_of_a_sample():
    recording = Recording("s390x")
    fields = DEFAULT_FIELDS | Field.ADDR | Field.READ | Field.WEIGHT | Field.BRANCH_STACK
    event = recording.add_event("page-faults", fields, config=2, read_format=Read.ID)
    recording.mmap(7, 0x1000, 0x2000, "/bin/demo", offset=0x500, build_id="ab" * 20)
    recording.sample(7, 0x1234, tid=8, address=0x1800, weight=9, counters=[(event, 50)],
                     branches=[(0x1100, 0x9000, {"mispredicted": 1, "cycles": 4})])
    [got] = values("def process_event(sample): print(sample)", recording)
    assert got.items() >= {"dso": "/bin/demo", "dso_bid": "ab" * 20, "dso_map_start": 0x1000, "dso_map_end": 0x3000,
                           "map_pgoff": 0x500, "callchain": [], "attr": event.attr, "raw_buf": b""}.items()
    assert "symbol" not in got
    assert got["sample"].items() >= {"id": event.id, "pid": 7, "tid": 8, "ip": 0x1234, "addr": 0x1800, "weight": 9,
                                     "values": [(event.id, 50)], "cpumode": 2, "addr_dso": "/bin/demo"}.items()
    assert got["brstack"] == [{"from": 0x1100, "to": 0x9000, "mispred": True, "predicted": False, "in_tx": False,
                               "abort": False, "cycles": 4, "from_dsoname": "/bin/demo", "to_dsoname": "[unknown]"}]
    assert got["brstacksym"][0]["pred"] == "M"


def test_switches_and_throttling_in_order_over_several_recordings():
    recording = Recording()
    recording.switch(7, is_out=True, is_preempted=True, time=10, cpu=1)
    recording.side_band(THROTTLE, recording.words([20, 100, 101]), 7, time=20)
    recording.sample(7, 0x10, time=25)
    recording.side_band(UNTHROTTLE, recording.words([30, 100, 101]), 7, time=30)
    Path("set").mkdir()
    run("pack", "-i", recording.write("set/a.data"), "-o", "set/b.pack")
    assert values("""
        def trace_begin(): print([])
        def context_switch(a, b, c, d, e, f, g, h, i): print([a, b, c, d, e, f, g, h, i])
        def throttle(*all): print(all)
        def unthrottle(*all): print(all[0])
        def process_event(sample): print(sample["sample"]["time"])
        def trace_end(): print({})
        """, "-i", "set/*") == [[], *[[10, 1, 7, 7, -1, -1, -1, True, True], (20, 100, 101, 0, 7, 7), 25, 30] * 2, {}]


def test_arguments_and_modules():
    Path("Util.py").write_text("mine = 1")
    Path("it.py").write_text("import os, sys, Core, EventClass, Util\n"
                             "print([__name__, Util.mine, 'PERF_EXEC_PATH' in os.environ, *sys.argv])")
    result = run("script", *tiny("x86_64"), "-s", "python:it.py", "first", "-i", "x")
    assert ast.literal_eval(result.stdout) == ["__main__", 1, True, "it.py", "first", "-i", "x"]
    assert "has no handler" in result.stderr


@pytest.mark.parametrize("source, message", [
    ("def process_event(sample): 1 / 0\ndef trace_end(): print('end')", 'File "it.py", line 1, in process_event'),
    ("def broken(", "SyntaxError"),
    ("import sys; sys.exit('usage')", "it.py failed with status 1"),
    ("import os\ndef process_event(sample): os.kill(os.getpid(), 9)", "ended by a signal"),
])
def test_a_failing_script_fails_the_command(source, message):
    result = script(source, *tiny("x86_64"), status=1)
    assert message in result.stderr and "<reperf>" not in result.stderr and not result.stdout


def test_what_is_missing_is_named():
    assert "install Python 3" in script("", *tiny("x86_64"), status=1, env={"PATH": "/nowhere"}).stderr
    assert "cannot read the script none.py" in run("script", "-s", "none.py", status=1).stderr
    assert "Perl scripts are not supported" in run("script", "-s", "it.pl", status=None).stderr


def test_lang_lists_the_languages():
    heading, *languages = filter(None, run("script", "-s", "lang").stdout.splitlines())
    assert heading.startswith("Scripting language extensions")
    assert [line.split() for line in languages] == [["Python", "[Python]"], ["py", "[Python]"]]


def test_ctrl_c_ends_a_live_recording_with_the_summary():
    Path("it.py").write_text("def process_event(sample): print('sample', flush=True)\ndef trace_end(): print('end')")
    recording = Recording()
    for _ in range(3):
        recording.sample(7, 0x10)
        recording.round()
    with subprocess.Popen([REPERF, "script", "-i", "-", "-s", "it.py"], stdin=subprocess.PIPE, stdout=subprocess.PIPE,
                          start_new_session=True, preexec_fn=lambda: signal.signal(signal.SIGINT, signal.SIG_DFL)) as p:
        p.stdin.write(recording.to_bytes(pipe=True))
        p.stdin.flush()
        assert p.stdout.readline() == b"sample\n"
        os.killpg(p.pid, signal.SIGINT)
        p.stdin.close()
        assert p.stdout.read().endswith(b"end\n") and p.wait() == 0


def test_the_skeleton_runs_whatever_the_fields_are_called():
    recording = Recording()
    for number in 1, 2:
        event = recording.add_event(None, DEFAULT_FIELDS | Field.RAW, type=TRACEPOINT, config=number)
        recording.sample(7, 0x10, event=event, raw=struct.pack("HBBii", number, 0, 0, 7, 1))
    symbolic = '"%s", __print_symbolic(REC->from, { 1, "one" })'
    recording.set_tracepoints({"demo": [format_file("hit", 1, [("int from", 4, 1)], symbolic)],
                               "xhci-hcd": [format_file("hit", 2, [("int count", 4, 1)], '""')]})
    recording.write("perf.data")
    run("script", "-g", "python")
    lines = run("script", "-s", "perf-script.py").stdout.splitlines()
    assert [line.split()[-1] for line in lines] == ["trace_begin", "from=one", "count=1", "trace_end"]


def test_a_skeleton_can_have_any_name():
    assert "own.py" in run("script", "-g", "own.py", *tiny("s390x")).stderr
    assert run("script", "-s", "own.py", *tiny("s390x")).stdout.endswith("in trace_end\n")


def test_a_script_may_be_named_without_a_flag():
    Path("own.py").write_text("import sys; print(sys.argv)")
    assert run("script", *tiny("s390x"), "own.py", "word").stdout == "['own.py', 'word']\n"


def test_perfs_starter_of_a_script_says_whose_the_options_are(tmp_path, monkeypatch):
    monkeypatch.setenv("PERF_EXEC_PATH", str(tmp_path))
    (folder := tmp_path / "scripts/python/bin").mkdir(parents=True)
    (folder.parent / "own.py").write_text("import sys; print(sys.argv[1:])")
    assert run("script", *tiny("s390x"), "report", "own", "--ns").stdout == "[]\n"
    (folder / "own-report").write_text('perf script -s own.py -- "$@"')
    assert run("script", *tiny("s390x"), "report", "own", "--ns").stdout == "['--ns']\n"


def test_the_tables_of_a_database_join_to_the_stacks():
    rows = values("""
        perf_db_export_mode = perf_db_export_callchains = True
        for table in "evsel", "thread", "comm", "dso", "symbol", "call_path", "sample":
            globals()[f"{table}_table"] = lambda *row, table=table: print((table, row))
        def process_event(sample): print("not called in this mode")""", *tiny("s390x"), "--no-inline")
    tables = {name: {row[0]: row for table, row in rows if table == name} for name, _ in rows}

    def names(path):
        _, parent, symbol, _ = tables["call_path"][path]
        return [tables["symbol"][symbol][5], *names(parent)] if parent else []

    wanted = stacks.names(run("script", *tiny("s390x"), "--no-inline").stdout)
    assert [names(sample[21]) for sample in tables["sample"].values()] == wanted
    assert [tables["symbol"][sample[6]][5] for sample in tables["sample"].values()] == [stack[0] for stack in wanted]
    assert [row[1] for row in tables["comm"].values()] == ["tiny"] and len(tables["thread"]) == 1


@pytest.mark.parametrize("name", ["syscall-counts", "syscall-counts-by-pid", "stackcollapse"])
def test_perfs_own_scripts_print_what_they_print_under_perf(name):
    recording = Recording(attr_size=128)
    clock = recording.add_event("cpu-clock", DEFAULT_FIELDS | Field.CALLCHAIN)
    calls = recording.add_event("raw_syscalls:sys_enter", DEFAULT_FIELDS | Field.RAW, type=TRACEPOINT, config=1)
    recording.set_tracepoints({"raw_syscalls": [
        format_file("sys_enter", 1, [("long id", 8, 1), ("unsigned long args[6]", 48, 0)], '"NR %ld", REC->id')]})
    recording.comm(7, "my demo")
    for number in 0, 1, 1, 39:
        recording.sample(7, 0x10, event=calls, raw=struct.pack("HBBiq48x", 1, 0, 0, 7, number))
        recording.sample(7, 0x10, event=clock, chain=[USER, 0x10, 0x20][:2 + number % 2])
    recording.write("perf.data")
    ours = run("script", "report", name).stdout
    theirs = subprocess.run(["perf", "script", "-i", "perf.data", "-s", PERF_SCRIPTS / f"{name}.py"],
                            capture_output=True, text=True, check=True).stdout
    # Without python3-audit, perf starts with a paragraph of advice.
    assert len(ours.splitlines()) > 1 and ours == theirs.rpartition("  etc.\n\n")[2]
