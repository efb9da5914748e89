"""The export command, and the formats that light tools can read. tests/viewers has the others."""
import json
import os
import random
import re
import shutil
import subprocess
import zlib
from collections import Counter
from xml.etree import ElementTree

import pytest
from support.binaries import tool
from support.exports import (FOREIGN, FORMATS, HOSTILE, MARKUP, SPELLED, Program, export, hostile,
                             report_totals, two_events)
from support.program import ARCHITECTURES, FIXTURES, run, tiny
from support.programs import symbols
from support.runs import write_run
from support.synthetic import DEFAULT_FIELDS, HARDWARE, KERNEL, MODE_KERNEL, USER, Feature, Field, Recording

FLAMEGRAPH = "/usr/share/perl5/Devel/NYTProf/flamegraph.pl"
SVG = "{http://www.w3.org/2000/svg}"


def text(form, *args):
    return run("export", "--format", form, *args).stdout


def folded(*args):
    lines = [line.rsplit(" ", 1) for line in text("folded", *args).split("\n")[:-1]]
    assert len(dict(lines)) == len(lines)
    return {stack: int(weight) for stack, weight in lines}


def svg_frames(*args):
    """Each frame's element, by its path of names."""
    frames, path = {}, []
    for frame in ElementTree.fromstring(text("svg", *args)).find(f"{SVG}g[@id='frames']"):
        path[int(frame.get("data-depth")):] = [frame.findtext(f"{SVG}title").split("\n")[0]]
        frames[";".join(path)] = frame
    return frames


def flamegraph_titles(stacks):
    result = subprocess.run(["perl", FLAMEGRAPH], input=stacks, capture_output=True, text=True, check=True)
    assert not result.stderr
    return [title.text for title in ElementTree.fromstring(result.stdout).iter(f"{SVG}title")]


def gunzip_one_member(data):
    """Browsers refuse anything after the first member."""
    inflater = zlib.decompressobj(wbits=31)
    plain = inflater.decompress(data)
    assert inflater.eof and not inflater.unused_data
    return plain


@pytest.fixture(scope="module")
def large(tmp_path_factory):
    """Enough for many batches, and for many compressed chunks."""
    generator, program = random.Random(8), Program()
    for _ in range(6000):
        stack = (f"function_{generator.randrange(3 ** depth)}" for depth in range(generator.randint(1, 7)))
        program.sample(" ".join(stack), generator.randint(1, 10**6), pid=generator.randint(1, 5))
    return program.write(tmp_path_factory.mktemp("large") / "perf.data")


@pytest.mark.parametrize("arch", ARCHITECTURES)
def test_folded_has_the_stacks_of_script(arch):
    expected = Counter()
    for sample in run("script", *tiny(arch), "-F", "comm,period,ip,sym").stdout.strip().split("\n\n"):
        heading, *frames = map(str.split, sample.splitlines())
        expected[";".join([heading[0], *(frame[1] for frame in reversed(frames))])] += int(heading[1])
    assert folded(*tiny(arch)) == expected


def test_flamegraph_pl_shows_the_totals_of_report():
    periods, _ = report_totals(tiny(FOREIGN))
    titles = flamegraph_titles(text("folded", *tiny(FOREIGN), "--no-inline", "--reverse"))
    for name, period in {"all": sum(periods.values()), **periods}.items():
        assert any(title.startswith(f"{name} ({period:,} samples") for title in titles)


def test_folded_options(tmp_path):
    recording = two_events(tmp_path)
    assert list(folded(*recording).items()) == [
        ("first;main;walk", 100), ("first;main;walk;walk;visit", 600), ("second;main;parse;visit", 300)]
    assert folded(*recording, "--weight", "samples", "--pid", "2") == {"second;main;parse;visit": 1}
    assert folded(*recording, "--reverse", "--comms", "second") == {"visit;parse;main;second": 300}
    assert folded(*recording, "--event", "instructions", "--mark-kinds") == {"first;main_[k];parse_[k]": 7}


def test_unnamed_places_of_a_binary_merge_and_kinds_are_told_apart(tmp_path):
    recording = Recording()
    recording.add_event(fields=DEFAULT_FIELDS | Field.CALLCHAIN)
    recording.comm(1, "app")
    recording.mmap(1, 0x1000, 0x1000, "/absent/libx.so")
    recording.mmap(1, 0x5000, 0x1000, "//anon")
    recording.ksymbol(0xffffffffc0000000, 0x100, "filter")
    for place in (0x1010, 0x1020):
        recording.sample(1, 0xffffffffc0000010, mode=MODE_KERNEL,
                         chain=[KERNEL, 0xffffffffc0000010, USER, 0x5010, place])
    frames = svg_frames("-i", recording.write(tmp_path / "perf.data"))
    assert [frame.get("class").split()[0] for frame in frames.values()] == [
        "thread", "thread", "unnamed", "jit", "kernel"]
    assert frames["all;app;[libx.so]"].get("data-weight") == "2000"
    assert "inlined" in svg_frames(*tiny(FOREIGN))["all;tiny;_start;main;outer;middle;leaf;step"].get("class")


def test_svg_frames_lie_over_their_callers(tmp_path):
    boxes = {path: [float(frame.find(f"{SVG}rect").get(key)) for key in ("x", "y", "width")]
             for path, frame in svg_frames(*two_events(tmp_path)).items()}
    left, bottom, width = boxes["all"]
    x, y, visit_width = boxes["all;second;main;parse;visit"]
    assert ((x - left) / width, visit_width / width) == pytest.approx((0.7, 0.3), abs=0.002)
    assert y < boxes["all;second"][1] < bottom


def test_baseline_matches_names_across_architectures_and_programs(tmp_path):
    old, new = Program(["cycles:u"], "s390x"), Program(["cpu_core/cycles/P"], "x86_64")
    old.recording.comm(1, "app-old")
    for stack, period in {"main slower": 10, "main faster": 40, "main steady": 40, "main gone": 10}.items():
        old.sample(stack, period)
    for stack, period in {"main steady": 400, "main added": 100, "main faster": 50, "main slower": 450}.items():
        new.sample(stack, period)
    frames = svg_frames(*new.write(tmp_path / "new"), "--baseline", old.write(tmp_path / "old")[1])
    assert {path: frame.get("class").split()[0] for path, frame in frames.items()} == {
        "all": "same", "all;main": "same", "all;main;added": "grew", "all;main;faster": "shrank",
        "all;main;slower": "grew", "all;main;steady": "same"}
    assert "45.00% (+35.00%); was 10 events" in frames["all;main;slower"].findtext(f"{SVG}title")


def test_a_baseline_may_have_another_name_for_the_event(tmp_path):
    old, new = Program(["instructions", "cpu-cycles"]), Program(["cycles:P"])
    old.sample("other", 5, event="instructions")
    old.sample("main", 1, event="cpu-cycles")
    new.sample("main", 1)
    frames = svg_frames(*new.write(tmp_path / "new"), "--baseline", old.write(tmp_path / "old")[1])
    assert frames["all;main"].get("class") == "same"


def test_a_baseline_of_another_event_is_refused(tmp_path):
    old, new = Program(["cpu/instructions/"]), Program(["cpu/cycles/"])
    for program in (old, new):
        program.sample("main", 1)
    result = run("export", "--format", "svg", *new.write(tmp_path / "new"),
                 "--baseline", old.write(tmp_path / "old")[1], status=1)
    assert "no event to compare with cpu/cycles/" in result.stderr and not result.stdout


def test_baseline_has_its_own_symfs():
    _, recording, _, symfs = tiny("aarch64")
    frames = svg_frames(*tiny(FOREIGN), "--baseline", recording, "--baseline-symfs", symfs)
    assert frames["all;_start;main"].get("class") == "same"


def changes(tmp_path, old, new, *flags):
    """By path, the class of each frame and what it weighed before."""
    write_run(tmp_path / "old/run.data", old)
    write_run(tmp_path / "new/run.data", new)
    frames = svg_frames("-i", tmp_path / "new/run.data", "--baseline", tmp_path / "old/run.data", *flags)
    return {path: (frame.get("class").split()[0], float(frame.findtext(f"{SVG}title").split()[-2]))
            for path, frame in frames.items()}


def test_a_function_that_only_lost_share_did_not_shrink(tmp_path):
    old = {"main;parse;hash": 50, "main;render;hash": 50, "main;gone;hash": 10}
    new = {"main;parse;hash": 150, "main;render;hash": 50}
    found = changes(tmp_path, old, new)
    assert [found[path] for path in ("all;main", "all;main;parse", "all;main;render")] == [
        ("grew", 110), ("grew", 50), ("same", 50)]
    assert changes(tmp_path, old, new, "--relative")["all;main;render"] == ("shrank", 50)
    assert changes(tmp_path, old, new, "--reverse")["all;hash"] == ("grew", 110)


@pytest.mark.parametrize("old", [
    {"main;parse.isra.0;lex;hash": 50, "main;render;hash": 50}, {"main;parse;hash": 50, "main;render;hash": 50},
    {"lex;hash": 50, "render;hash": 50},
], ids=["a clone, and no thread entry", "inlined", "cut"])
def test_a_baseline_is_matched_as_compare_does(tmp_path, old):
    found = changes(tmp_path, old, {"clone3;main;parse;lex;hash": 50, "clone3;main;render;hash": 50})
    assert {kind for kind, _ in found.values()} == {"same"} and found["all;clone3;main;parse;lex"][1] == 50


def test_a_new_callee_is_not_taken_for_an_inlined_one(tmp_path):
    old = {"main;parse": 50, "main;render": 50}
    assert changes(tmp_path, old, {**old, "main;parse;check": 40})["all;main;parse;check"] == ("grew", 0)


def test_jq_finds_the_totals_of_report():
    query = """map({name: (.frames | map(select(.inlined | not))[0].function), period})
               | group_by(.name) | map({(.[0].name): (map(.period) | add)}) | add"""
    totals = subprocess.check_output(["jq", "-s", query], input=text("jsonl", *tiny(FOREIGN)), text=True)
    assert json.loads(totals) == report_totals(tiny(FOREIGN))[0]


def test_jsonl_has_the_addresses_and_lines_of_script():
    ours = [(frame["address"][2:], frame["function"], f"{frame.get('file', '??')}:{frame.get('line', 0)}")
            for line in text("jsonl", *tiny(FOREIGN)).splitlines() for frame in json.loads(line)["frames"]]
    words = run("script", *tiny(FOREIGN), "-F", "ip,sym,srcline", "--full-source-path").stdout
    words = words.replace("(inlined)", "").split()
    assert ours == list(zip(words[::3], words[1::3], words[2::3]))


def test_jsonl_fields(tmp_path):
    recording = Recording(arch=FOREIGN)
    recording.add_event(fields=DEFAULT_FIELDS | Field.CALLCHAIN)
    for pid in (1, 2):
        recording.comm(pid, "app")
        recording.mmap(pid, pid << 16, 0x1000, "/absent/app", offset=0x2000)
        recording.sample(pid, (pid << 16) + 8, cpu=3, period=9, time=pid * 10**10,
                         chain=[USER, (pid << 16) + 8])
    recording.sample(2, 0x42, chain=[USER, 0x42])
    lines = text("jsonl", "-i", recording.write(tmp_path / "perf.data")).splitlines()
    assert json.loads(lines[1]) == {
        "event": "cpu-clock", "period": 9, "comm": "app", "pid": 2, "tid": 2, "time": 2 * 10**10, "cpu": 3,
        "stack_end": "as-recorded",
        "frames": [{"address": "0x20008", "function": None, "binary": "/absent/app", "offset": "0x2008"}]}
    assert json.loads(lines[2])["frames"] == [{"address": "0x42", "function": None}]


def test_firefox_frames_have_inline_depths_lines_and_libraries():
    profile = json.loads(text("firefox", *tiny(FOREIGN)))
    shared = profile["shared"]
    frames, functions, stacks = (shared[name] for name in ("frameTable", "funcTable", "stackTable"))
    strings = shared["stringArray"]
    files = dict(enumerate(strings[name] for name in shared["sources"]["filename"]))
    ours = []
    for stack in profile["threads"][0]["samples"]["stack"]:
        while stack is not None:
            frame, stack = stacks["frame"][stack], stacks["prefix"][stack]
            function = frames["func"][frame]
            library = profile["libs"][shared["resourceTable"]["lib"][functions["resource"][function]]]
            ours.append((strings[functions["name"][function]], files.get(functions["source"][function]),
                         frames["line"][frame], frames["inlineDepth"][frame] > 0, library["path"]))
    assert ours == [(frame["function"], frame.get("file"), frame.get("line"), "inlined" in frame,
                     frame["binary"])
                    for line in text("jsonl", *tiny(FOREIGN)).splitlines()
                    for frame in json.loads(line)["frames"]]
    assert profile["libs"][0]["codeId"] in subprocess.check_output(
        ["readelf", "-n", FIXTURES / FOREIGN / "symfs/opt/demo/tiny"], text=True)


@pytest.mark.parametrize("form", ["folded", "svg", "firefox", "speedscope"])
def test_a_format_of_one_event_says_which_it_chose(form, tmp_path):
    chosen = run("export", "--format", form, *two_events(tmp_path))
    asked = run("export", "--format", form, *two_events(tmp_path), "--event", "cycles:P")
    assert "cycles:P was exported; --event chooses instructions:P" in chosen.stderr
    assert "--event" not in asked.stderr and asked.stdout == chosen.stdout


def test_the_default_event_has_samples(tmp_path):
    program = Program(["idle", "busy"])
    program.sample("main", 3, event="busy")
    assert folded(*program.write(tmp_path / "perf.data")) == {":1;main": 3}


def test_hostile_names_stay_text(tmp_path):
    recording = hostile(tmp_path)
    name = SPELLED.replace(";", ":").replace(" 12", "_12")
    assert folded(*recording) == {f"thread {name};function {name}": 5}
    assert flamegraph_titles(text("folded", *recording))
    assert list(svg_frames(*recording))[-1] == f"all;thread {SPELLED};function {SPELLED}"

    sample = json.loads(text("jsonl", *recording))
    frame, = sample["frames"]
    assert (sample["event"], sample["comm"]) == (f"event {SPELLED}", f"thread {SPELLED}")
    assert frame["function"] == f"function {SPELLED}"
    assert (frame["binary"], frame["file"]) == tuple(f"{tmp_path}/{n} {SPELLED}" for n in ("binary", "source"))
    assert f"function {SPELLED}" in json.loads(text("firefox", *recording))["shared"]["stringArray"]
    assert json.loads(text("speedscope", *recording))["shared"]["frames"][0]["name"] == f"function {SPELLED}"
    pprof = gunzip_one_member(export(tmp_path / "a.pprof", *recording).read_bytes())
    assert SPELLED.encode() in pprof and HOSTILE not in pprof
    page = text("html", *recording)
    assert MARKUP not in page and page.count("</script") == 2 and "<!--" not in page


def test_svg_is_xml_whatever_the_characters_and_wherever_a_name_is_cut(tmp_path):
    program = Program()
    for length in range(1, 17):
        program.sample("\ufffe\uffff&é<" * length, length)
    assert "all;:1;\ufffd\ufffd&é<" in svg_frames(*program.write(tmp_path / "perf.data"))


@pytest.mark.parametrize("form", FORMATS)
def test_bytes_are_the_same_for_any_thread_count_and_compress_losslessly(form, large, tmp_path):
    one, many = (export(tmp_path / f"{jobs}.gz", *large, "--format", form, "-j", jobs).read_bytes()
                 for jobs in (1, 7))
    plain = run("export", *large, "--format", form, "-j", 3, text=False).stdout
    assert one == many
    assert gunzip_one_member(one) == (gunzip_one_member(plain) if form == "pprof" else plain)


@pytest.mark.parametrize("form", FORMATS)
def test_no_samples(form, tmp_path):
    result = run("export", *tiny(FOREIGN), "--format", form, "--comms", "nobody", "-o", tmp_path / "out.gz")
    assert "no samples" in result.stderr
    assert b"scramble(" not in gunzip_one_member((tmp_path / "out.gz").read_bytes())


@pytest.mark.parametrize("name, form", [
    ("a.folded", "folded"), ("a.svg", "svg"), ("a.pb.gz", "pprof"), ("a.json", "firefox"), ("a.html", "html"),
    ("a.speedscope.json", "speedscope"), ("a.jsonl", "jsonl")])
def test_the_name_shows_the_format(name, form, tmp_path):
    expected = run("export", *tiny(FOREIGN), "--format", form, "-o", "-", text=False).stdout
    assert export(tmp_path / name, *tiny(FOREIGN)).read_bytes() == expected


@pytest.mark.parametrize("target", ["perf.data", "link", "hard", "old.data", "names", "symfs/opt/demo/tiny",
                                    "symfs/src/tiny.c"])
def test_an_input_is_never_overwritten(target, tmp_path):
    shutil.copytree(FIXTURES / FOREIGN / "symfs", tmp_path / "symfs")
    for copy in ("perf.data", "old.data"):
        shutil.copy(tiny(FOREIGN)[1], tmp_path / copy)
    os.symlink("perf.data", tmp_path / "link")
    os.link(tmp_path / "perf.data", tmp_path / "hard")
    (tmp_path / "names").write_text("tiny\n")
    before = (tmp_path / target).read_bytes()
    form = ["html"] if target.endswith(".c") else ["svg", "--baseline", "old.data"]
    result = run("export", "--symfs", "symfs", "--comms", "file://names", "-o", target, "--format", *form,
                 cwd=tmp_path, status=None)
    assert result.returncode and "an input" in result.stderr
    assert (tmp_path / target).read_bytes() == before


@pytest.mark.parametrize("args, message", [
    (["-o", "a.png"], "give --format"), (["--format", "png"], "folded, svg"),
    (["-o", "a.svg", "--weight", "time"], "period or samples"),
    (["-o", "a.svg", "--event", "cycles"], "one of cpu-clock"),
    (["-o", "a.html", "--reverse"], "not for html"),
    (["-o", "a.svg", "--baseline", "absent"], "absent"),
    (["-o", "absent/a.svg"], "cannot write absent/a.svg"),
    (["--format", "jsonl", "-o", "/dev/full"], "No space")])
def test_errors_leave_no_file(args, message, tmp_path):
    result = run("export", *tiny(FOREIGN), *args, cwd=tmp_path, status=None)
    assert result.returncode > 0 and message in result.stderr
    assert not list(tmp_path.iterdir())


def test_the_page_takes_annotates_options_and_says_when_it_has_no_code():
    page = ["export", *tiny("x86_64"), "--format", "html"]
    assert "%eax" in run(*page).stdout and "%eax" not in run(*page, "-M", "intel").stdout
    assert "no source or assembly: cannot run /absent" in run(*page, "--objdump", "/absent").stderr


def test_svg_merges_thread_names_that_are_too_rare_to_see(tmp_path):
    program = Program()
    for pid in range(1, 12001):
        program.recording.comm(pid, f"job-{pid}")
        program.sample("main work", 1, pid)
    program.recording.comm(20000, "busy")
    program.sample("main rest", 3000, 20000)
    arguments = program.write(tmp_path / "perf.data")
    weights = {path: int(frame.get("data-weight")) for path, frame in svg_frames(*arguments).items()}
    assert weights["all;[12000 rare thread names];main;work"] == 12000 and weights["all;busy;main;rest"] == 3000
    assert "80% ends in frames too narrow to draw" in text("svg", *arguments, "--no-merge-rare-threads")


def firefox_meta(recording, path):
    os.utime(recording.write(path), (1_700_000_000, 1_700_000_000))
    return json.loads(text("firefox", "-i", path))["meta"]


@pytest.mark.parametrize("event, interval", [({"freq": 1, "period": 500, "type": HARDWARE}, 2),
                                             ({"period": 250_000}, 0.25),
                                             ({"period": 250_000, "type": HARDWARE}, 3)])
def test_firefox_interval_is_that_of_a_running_thread(tmp_path, event, interval):
    recording = Recording()
    recording.add_event("event", **event)
    for gap in [3, 43, 43, 43] * 10:
        recording.sample(1, 0x1000, period=250_000, time=recording.newest_time + gap * 10**6)
    assert firefox_meta(recording, tmp_path / "data")["interval"] == interval


def test_firefox_start_time_is_the_clocks_or_marked_as_an_estimate(tmp_path):
    recording = Recording()
    recording.sample(1, 0x1000, time=5 * 10**9)
    recording.sample(1, 0x1000, time=7 * 10**9)
    meta = firefox_meta(recording, tmp_path / "data")
    assert meta["startTime"] == 1_699_999_998_000 and "estimated" in meta["extra"][0]["entries"][0]["value"]
    recording.features[Feature.CLOCK_DATA] = recording.pack("IIQQ", 1, 1, 1_600_000_000 * 10**9, 4 * 10**9)
    meta = firefox_meta(recording, tmp_path / "data")
    assert meta["startTime"] == 1_600_000_001_000 and "extra" not in meta


@pytest.mark.parametrize("arch", ["x86_64", "mips64el"])
def test_firefox_addresses_count_from_the_first_segment(arch, tmp_path):
    program = FIXTURES / arch / "symfs/opt/demo/tiny"
    base = int(re.search(r"LOAD +\w+ (\w+)", tool("readelf", "-lW", program))[1], 16)
    run("pack", *tiny(arch), "-o", tmp_path / "pack")
    for arguments in tiny(arch), ["-i", tmp_path / "pack"]:
        shared = json.loads(text("firefox", *arguments))["shared"]
        native, frames = shared["nativeSymbols"], shared["frameTable"]
        leaf = native["name"].index(shared["stringArray"].index("leaf"))
        assert base and native["address"][leaf] == symbols(program)["leaf"] - base
        offsets = [address - native["address"][leaf]
                   for address, symbol in zip(frames["address"], frames["nativeSymbol"]) if symbol == leaf]
        assert offsets and 0 <= min(offsets) <= max(offsets) < native["functionSize"][leaf]
