"""The Python package, with no Arrow library. tests/readers has the real readers."""
import gzip
import json
import os
import re
import signal
import subprocess
import sys
import warnings
from concurrent.futures import ThreadPoolExecutor

import pytest

import reperf
from support.arrow_reader import count_rows, read_rows
from support.program import ARCHITECTURES, BUILD, FIXTURES, corpus, run, tiny
from support.sums import library_input, named_sums, report_sums

pytestmark = pytest.mark.filterwarnings("ignore::reperf.Note")
WAITS = ["-i", FIXTURES / "s390x/waits/perf.data", "--symfs", FIXTURES / "s390x/symfs"]
TINY = FIXTURES / "s390x/tiny-dwarf/perf.data"
TINY_SAMPLES = 176


def open_input(arguments, **more):
    name, options = library_input(arguments)
    return reperf.open(name, **options, **more)


def jsonl(*arguments):
    return list(map(json.loads, run("export", "--format", "jsonl", *arguments).stdout.splitlines()))


@pytest.mark.parametrize("arch", ARCHITECTURES)
def test_sums_equal_reports(arch):
    profile, sums = open_input(corpus(arch, "mix-dwarf")), report_sums(corpus(arch, "mix-dwarf"))
    assert named_sums((row["stack"][0], row["period"]) for row in read_rows(profile.samples())) == sums
    assert named_sums((sample.stack[0], sample.period) for sample in profile) == sums
    assert named_sums((row.name, row.self_period) for row in profile.functions() if row.self_samples) == sums
    leaves = read_rows(profile.samples(columns=["function", "period"], inline=False))
    assert named_sums(row.values() for row in leaves) == report_sums(corpus(arch, "mix-dwarf"), "sym")


def test_totals_are_reports_children():
    lines = run("report", "--stdio", "-q", "--no-inline", "-g", "none", "-t", "\t", "-s", "sym", *tiny("s390x")).stdout
    shares = {row[2][4:].strip(): row[0].strip() for row in (line.split("\t") for line in lines.splitlines() if line)}
    assert "recurse" in shares
    assert shares == {row.name: f"{row.total_samples / TINY_SAMPLES:.2%}"
                      for row in open_input(tiny("s390x"), inline=False).functions()}


@pytest.mark.parametrize("arguments, flags", [(tiny("armhf"), []), (WAITS, []), (WAITS, ["--wall", "--follow-waits"])])
def test_columns_agree_with_jsonl_and_with_the_iterator(arguments, flags):
    samples = open_input(arguments, **{flag[2:]: True for flag in flags}).samples(*reperf.COLUMNS)
    rows, lines = read_rows(samples), jsonl(*arguments, *flags)
    assert rows
    for row, line, sample in zip(rows, lines, samples, strict=True):
        for name in "time", "event", "period", "comm", "cpu", "cgroup", "state", "waker", "stack_end":
            assert row[name] == line.get(name) == getattr(sample, name), name
        for name in "function", "binary", "file", "line":
            assert [frame[name] for frame in row["frames"]] == [frame.get(name) for frame in line["frames"]]
        assert [frame["inlined"] for frame in row["frames"]] == ["inlined" in frame for frame in line["frames"]]
        assert row["frames"] == [frame._asdict() for frame in sample.frames]
        assert row["stack"] == sample.stack and row["function"] == sample.stack[0]
        for name in "pid", "tid":
            assert row[name] == getattr(sample, name) == (None if line[name] == -1 else line[name])
        assert row["fields"] == {name: str(value) for name, value in sample.fields.items()}
        assert row["numbers"] == {name: value for name, value in sample.fields.items() if isinstance(value, int)}
        assert row["timestamp"] == round(sample.timestamp.timestamp() * 1e6)


def test_fields_are_what_script_prints():
    printed = re.findall(r"prev_comm=(.*) prev_pid=(\d+) .* next_pid=(\d+)", run("script", "-G", *WAITS).stdout)
    assert len(printed) > 100
    assert [(name, int(old), int(new)) for name, old, new in printed] == [
        (sample.fields["prev_comm"], sample.fields["prev_pid"], sample.fields["next_pid"])
        for sample in open_input(WAITS).samples("fields") if sample.event == "sched:sched_switch"]


def test_names_that_are_no_utf8_are_spelled_out(tmp_path):
    path = tmp_path / os.fsdecode(b"odd\xff.data")
    path.write_bytes(TINY.read_bytes().replace(b"tiny\0", b"t\xff\ny\0"))
    row = read_rows(reperf.open(path).samples("recording"))[-1]
    assert row["comm"] == r"t\xff\x0ay" and row["recording"].endswith(r"odd\xff.data")


def test_keywords_are_options():
    profile = open_input(tiny("s390x"), symbols=["rare", "middle"])
    assert count_rows(profile.samples()) == 15
    assert count_rows(profile.samples(symbols="rare")) == 8
    assert count_rows(profile.samples(symbols=None, exclude_comms="other")) == TINY_SAMPLES
    assert profile.samples("ip").columns == (*reperf.DEFAULT_COLUMNS, "ip")


def test_inputs_of_every_kind(tmp_path):
    (tmp_path / "a.data.gz").write_bytes(gzip.compress(TINY.read_bytes(), 1))
    open_input(tiny("s390x")).pack(tmp_path / "b.pack")
    run("archive", "-o", tmp_path / "c.tar.zst", *tiny("s390x"))
    assert [os.path.basename(path) for path, _ in reperf.list_files(tmp_path)] == ["a.data.gz", "b.pack", "c.tar.zst"]
    for inputs in tmp_path, tmp_path / "*.*", sorted(tmp_path.iterdir()):
        assert count_rows(reperf.open(inputs).samples()) == 3 * TINY_SAMPLES
    for name in "b.pack", "c.tar.zst":
        assert reperf.open(tmp_path / name).functions() == open_input(tiny("s390x")).functions()


def test_a_store_scans_a_symdir_once(tmp_path):
    def top(store):
        return reperf.open(TINY, symdir=tmp_path, store=store).functions()[0].name

    store = reperf.Store()
    assert top(store) == "[tiny]"
    (tmp_path / "copy").write_bytes((FIXTURES / "s390x/symfs/opt/demo/tiny").read_bytes())
    assert (top(store), top(reperf.Store()), top(None)) == ("[tiny]", "leaf", "leaf")


@pytest.mark.parametrize("call, kind, words", [
    (lambda: reperf.open("missing.data"), FileNotFoundError, "missing.data"),
    (lambda: reperf.open(__file__), reperf.FormatError, "test_python.py"),
    (lambda: reperf.open([]), reperf.UsageError, "at least one"),
    (lambda: reperf.open(TINY, comm="x"), ValueError, "did you mean --comms"),
    (lambda: reperf.open(TINY, pid=[]), reperf.UsageError, "--pid is empty"),
    (lambda: reperf.open(TINY, symfs=True, inline=False), reperf.UsageError, "--symfs needs a value"),
    (lambda: reperf.open("-", symdir="/missing"), reperf.NotFoundError, "--symdir"),
    (lambda: reperf.open(TINY, symfs="a\0b"), ValueError, "null"),
    (lambda: reperf.open(TINY, off_cpu=True), reperf.NoDataError, "perf record"),
    (lambda: reperf.open(TINY).samples("stak"), reperf.UsageError, "no column 'stak'"),
    (lambda: reperf.open(TINY).export(TINY, format="svg"), reperf.UsageError, "is an input"),
    (lambda: reperf.open(TINY, stitch=True).pack("/missing/x"), reperf.UsageError, "not made with --stitch"),
    (lambda: reperf.open(TINY).collect().export("/missing/x.html"), reperf.UsageError, "only their sums"),
    (lambda: reperf.open(TINY).collect().export("/missing/x.svg", pid=1), reperf.UsageError, "when opening"),
    (lambda: reperf.flame_graph([("main;leaf", 1)]), reperf.UsageError, "list of names"),
])
def test_errors_are_exceptions(call, kind, words):
    with pytest.raises(kind, match=words):
        call()


def test_a_failure_half_way_reaches_the_reader(tmp_path):
    path = tmp_path / "perf.data"
    path.write_bytes(TINY.read_bytes())
    samples = reperf.open(path).samples()
    path.unlink()
    with pytest.raises(OSError, match="perf.data"):
        count_rows(samples)
    assert isinstance(samples.error, reperf.NotFoundError)
    with pytest.raises(reperf.NotFoundError):
        list(samples)


def test_notes_are_warnings(tmp_path):
    (tmp_path / "cut.data").write_bytes(TINY.read_bytes()[:100000])
    (tmp_path / "empty.data").touch()
    samples = reperf.open([TINY, tmp_path]).samples()
    with pytest.warns(reperf.Note, match="(?s)skipped .*empty.data.*tiny is missing") as caught:
        assert TINY_SAMPLES < len(list(samples)) < 2 * TINY_SAMPLES
    assert samples.bad_recordings == 2 and caught[0].filename == __file__
    with warnings.catch_warnings():
        warnings.simplefilter("error")
        assert count_rows(reperf.open([TINY, TINY], symdir=FIXTURES).samples()) == 2 * TINY_SAMPLES


def test_exports_and_comparisons_are_the_programs(tmp_path):
    old, new = open_input(tiny("s390x")), open_input(tiny("x86_64"))
    for sums, name in (old, "a.folded"), (old.collect(), "b.folded"):
        sums.export(tmp_path / name, reverse=True)
        assert (tmp_path / name).read_text() == run("export", "--format=folded", "--reverse", *tiny("s390x")).stdout
    assert old._repr_svg_() == run("export", "--format=svg", *tiny("s390x")).stdout
    assert old._repr_html_().startswith("<iframe ")
    command = ["compare", tiny("s390x")[1], tiny("x86_64")[1], *tiny("s390x")[2:], *tiny("x86_64")[2:]]
    assert reperf.compare(old, new) == json.loads(run(*command, "--json").stdout)
    with pytest.raises(reperf.ThresholdError, match="37.5%") as failure:
        reperf.compare(old, new, fail_above=5)
    assert str(failure.value.comparison) == run(*command).stdout


def test_sums_merge_as_a_set_does():
    sums = open_input(tiny("s390x")).collect()
    sums.merge(open_input(tiny("i686")).collect())
    assert sums.functions() == reperf.open([TINY, tiny("i686")[1]], symdir=FIXTURES).functions()


def test_a_flame_graph_of_rows_has_the_frames_of_the_export():
    def frames(svg):
        return sorted(re.findall(r'data-depth="(\d+)" data-start="\d+" data-weight="(\d+)"><title>(.*)', svg))

    profile = open_input(tiny("s390x"), inline=False)
    graph = reperf.flame_graph((sample.comm, sample.stack, sample.period) for sample in profile)
    assert len(frames(graph.svg)) > 10 and frames(graph.svg) == frames(profile.flame_graph().svg)
    assert "&lt;b&gt;" in reperf.flame_graph([(["<b>"], 1), ([], 2.0)]).svg
    assert "<svg" in reperf.flame_graph([]).svg


def test_a_frames_address_gives_its_chain():
    binary = reperf.Binary(FIXTURES / "s390x/symfs/opt/demo/tiny")
    frames = next(sample.frames for sample in open_input(tiny("s390x")).samples("frames") if sample.frames[1].inlined)
    assert [frame._replace(binary="/opt/demo/tiny") for frame in binary.frames(frames[0].address)] == frames[:3]


def test_threads_share_a_profile():
    profile = open_input(tiny("s390x"), store=reperf.Store())
    with ThreadPoolExecutor(4) as pool:
        assert set(pool.map(lambda _: (count_rows(profile.samples()), profile.functions()[0].name), range(8))) == {
            (TINY_SAMPLES, "leaf")}


@pytest.mark.parametrize("reading", ["count_rows(profile.samples())", "list(profile)", "profile.functions()"])
def test_ctrl_c(reading):
    """Another thread sends the signal, so the GIL is free. No sample passes, so only a wait can notice it."""
    script = f"""if True:
        import os, signal, threading, reperf
        from support.arrow_reader import count_rows
        signal.signal(signal.SIGINT, signal.default_int_handler)
        profile = reperf.open([{str(TINY)!r}] * 10000, pid=1)
        threading.Timer(0.3, os.kill, [os.getpid(), signal.SIGINT]).start()
        {reading}
        print("finished")"""
    result = subprocess.run([sys.executable, "-c", script], capture_output=True, text=True, timeout=60,
                            env={**os.environ, "PYTHONPATH": f"{BUILD}/python:{FIXTURES.parent}"})
    assert (result.returncode, result.stdout) == (-signal.SIGINT, "") and "KeyboardInterrupt" in result.stderr
