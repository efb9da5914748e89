"""A folder, a pattern or a list of recordings is read as one profile."""
import gzip
import json
import lzma
import os
import re
import shutil
import subprocess
from collections import Counter

import pytest

from support.known_stacks import KnownStacks, rows
from support.listings import annotate, map_program
from support.program import ARCHITECTURES, FIXTURES, run, tiny
from support.programs import compile_c, symbols
from support.synthetic import HARDWARE, RAW_EVENT, Feature, Field, Recording

NAMES = ["main", "work", "rest"]
TINY = FIXTURES / "x86_64/tiny-dwarf/perf.data"
SYMFS = ["--symfs", FIXTURES / "x86_64/symfs"]


def on_host(recording, host):
    recording.features[Feature.HOSTNAME] = recording.string(host)
    return recording


def table(*args, fields="sample,sym", **options):
    return rows(run("report", "--stdio", "--no-children", "-g", "none", "-F", fields, *args, **options).stdout)


@pytest.fixture
def fleet(tmp_path, monkeypatch):
    """The folder fleet/, with recordings of 1, 2 and 4 samples. Gives the options that name their functions."""
    monkeypatch.chdir(tmp_path)
    (tmp_path / "fleet").mkdir()
    for name, host, arch, leaves in [("a.data.9", "web1", "x86_64", ["work"]),
                                     ("a.data.10", "web1", "x86_64", ["work", "rest"]),
                                     ("b.data", "db", "s390x", ["work", "work", "work", "rest"])]:
        stacks = KnownStacks(NAMES, arch=arch)
        on_host(stacks.recording, host)
        for leaf in leaves:
            stacks.add(["main", leaf])
        stacks.write(tmp_path)
        os.rename("perf.data", f"fleet/{name}")
    return ["--kallsyms", "kallsyms"]


WHOLE = ["5 [k] work", "2 [k] rest"]


@pytest.mark.parametrize("name", ["fleet", "fleet/", "fleet/*", "fleet/{a,b}.dat?*", "fl*", "@list"])
def test_each_form_names_the_same_recordings(fleet, tmp_path, name):
    (tmp_path / "list").write_text("fleet/a.*\nfleet/b.data\n")
    assert table("-i", name, *fleet) == WHOLE
    assert run("doctor", "-i", name, *fleet).stderr.endswith(f"reperf: used 3 of 3 recordings in {name}\n")


@pytest.mark.parametrize("text", [
    "\ufefffleet/a.data.9\r\nfleet/a.data.10\r\nfleet/b.data",
    "# Tuesday\n\n  fleet/a.data.9\t\n\"fleet/a.data.10\"\n'fleet/b.data' \n\n",
    "fleet\n",
])
def test_lists_as_people_save_them(fleet, tmp_path, text):
    (tmp_path / "list").write_bytes(text.encode())
    assert table("-i", "@list", *fleet) == table("-i", "@-", *fleet, input=text) == WHOLE


def test_an_existing_name_comes_first(fleet, tmp_path):
    (tmp_path / "list").write_text("fleet\n")
    for name in "@list", "fleet/*":
        shutil.copy("fleet/a.data.9", name)
        assert table("-i", name, *fleet) == ["1 [k] work"]
    shutil.copy("fleet/a.data.9", "fleet/data")
    assert table("-i", "fleet", *fleet) == ["1 [k] work"]


@pytest.mark.parametrize("name, status, words", [
    ("nothing*", 1, "matches it as a pattern"), ("@absent", 1, "cannot open absent"),
    ("@/dev/null", 1, "holds no recordings"), ("@fleet/b.data", 2, "leave out the @"),
    (".", 1, "'./*' names them too"),
])
def test_a_name_without_recordings_is_an_error(fleet, name, status, words):
    assert words in run("report", "-i", name, status=status).stderr


def test_a_repeated_input_keeps_the_last(fleet):
    result = run("script", "-F", "period", "-i", "fleet/b.data", "-i", "fleet/a.data.9")
    assert len(result.stdout.split()) == 1
    assert "only the last -i, fleet/a.data.9, is read" in result.stderr and "@FILE" in result.stderr


@pytest.mark.parametrize("command", ["report", "script", "doctor", "evlist", "export --format jsonl"])
def test_what_cannot_be_read_is_named_and_skipped(fleet, tmp_path, command):
    whole = run(*command.split(), "-i", "fleet").stdout
    (tmp_path / "fleet/0.data").write_bytes(b"")
    (tmp_path / "fleet/a.data.9b").write_bytes(b"PERFILE2")
    (tmp_path / "fleet/gone").symlink_to("nowhere")
    (tmp_path / "fleet/README").write_text("About these")
    (tmp_path / "fleet/perf-7.map").write_text("")
    os.mkfifo(tmp_path / "fleet/pipe.data")
    result = run(*command.split(), "-i", "fleet")
    assert result.stdout == whole
    assert re.findall(r"skipped (fleet\S+):", result.stderr) == ["fleet/0.data", "fleet/a.data.9b", "fleet/gone"]
    assert "no recording in fleet/: README, pipe.data\n" in result.stderr
    assert result.stderr.endswith("used 3 of 6 recordings in fleet; 3 skipped\n")
    assert "no recording in fleet/[0g]* can be used" in run(*command.split(), "-i", "fleet/[0g]*", status=1).stderr


def test_host_and_recording_keys(fleet):
    assert table("-i", "fleet", *fleet, fields="sample,host,sym") == [
        "3 db [k] work", "2 web1 [k] work", "1 db [k] rest", "1 web1 [k] rest"]
    assert table("-i", "fleet", fields="sample,recording") == [
        "4 fleet/b.data", "2 fleet/a.data.10", "1 fleet/a.data.9"]
    assert table("-i", "fleet/b.data", fields="sample,host,recording") == ["4 db fleet/b.data"]


@pytest.mark.parametrize("selection, expected", [
    ("--hosts db", 4), ("--host web*", 3), ("--hosts db,web1", 7), ("--recordings a.data.10", 2),
    ("--recording fleet/a.* --hosts web1", 3), ("--recordings a.data.9,b.data", 5),
])
def test_host_and_recording_filters(fleet, selection, expected):
    args = ["-i", "fleet", *selection.split()]
    assert table(*args, fields="overhead,sample,comm") == [f"100.00% {expected} one"]
    assert len(run("script", "-F", "period", *args).stdout.split()) == expected


def test_filters_that_leave_no_recording_say_so(fleet):
    assert "passes --hosts" in run("report", "-i", "fleet", "--hosts", "web", status=1).stderr
    assert "2 left out by the filters" in run("report", "-i", "fleet", "--hosts", "db").stderr
    assert "none of the 7 samples in fleet passes" in run("report", "-i", "fleet", "--pid", "9").stderr


def test_equal_ids_on_two_hosts_stay_apart(fleet, tmp_path):
    for key in "pid", "tgid":
        assert table("-i", "fleet", fields=f"sample,{key}") == ["4 1:one", "3 1:one"]
    assert table("-i", "fleet", fields="sample,comm") == ["7 one"]

    def export(kind):
        return run("export", "-i", "fleet", "--format", kind).stdout
    threads = json.loads(export("firefox"))["threads"]
    assert [(t["processName"], t["pid"], t["samples"]["length"]) for t in threads] == [
        ("one on web1", "1", 3), ("one on db", "1@1", 4)]
    assert [(p["name"], p["endValue"]) for p in json.loads(export("speedscope"))["profiles"]] == [
        ("one 1/1 on web1 (cpu-clock)", 3), ("one 1/1 on db (cpu-clock)", 4)]
    assert [(sample["host"], sample["recording"]) for sample in map(json.loads, export("jsonl").splitlines())] == [
        ("web1", "fleet/a.data.9"), *[("web1", "fleet/a.data.10")] * 2, *[("db", "fleet/b.data")] * 4]
    page = json.loads(re.search(r'id="data">(.*?)</script>', export("html"), re.DOTALL)[1])
    assert (page["host"], page["machine"], page["diagnosis"]["samples"]) == ("web1, db", "x86_64, s390x", 7)
    assert (page["hosts"], page["tasks"]) == (["web1", "db"], [["one", 1, 1, 0], ["one", 1, 1, 1]])


def test_a_thread_is_in_time_order_whatever_its_files_are_called(tmp_path):
    for name, time, leaf in ("a.data", 5 * 10**9, "rest"), ("b.data", 2 * 10**9, "work"):
        stacks = KnownStacks(NAMES)
        stacks.add([leaf], time=time)
        args = stacks.write(tmp_path)
        args[1].rename(tmp_path / name)
    page = json.loads(run("export", "--format", "speedscope", "-i", tmp_path, *args[2:]).stdout)
    assert [page["shared"]["frames"][i]["name"] for i, in page["profiles"][0]["samples"]] == ["work", "rest"]


def test_text_of_one_recording_follows_another(fleet):
    names = ["fleet/a.data.9", "fleet/a.data.10", "fleet/b.data"]
    assert run("script", "-i", "fleet", *fleet).stdout == "".join(run("script", "-i", n, *fleet).stdout for n in names)
    for command in "evlist", "report --stats", "report --tasks", "report --header-only", "script --header":
        assert run(*command.split(), "-i", "fleet").stdout == "".join(
            f"# recording : {name}\n" + run(*command.split(), "-i", name).stdout for name in names)
    assert re.findall("# recording : (.*)", run("report", "--header", "-i", "fleet").stdout) == names


def test_unlike_events_are_never_added(tmp_path):
    cycles = {"type": HARDWARE, "config": 0}
    for number, (arch, name, attr) in enumerate([
            ("x86_64", "cycles", cycles), ("aarch64", "cycles:P", cycles),
            ("x86_64", "cycles:u", {**cycles, "exclude_kernel": 1}), ("x86_64", "cpu-clock", {}),
            *[(arch, "r11", {"type": RAW_EVENT, "config": 0x11}) for arch in ("x86_64", "aarch64", "x86_64")]]):
        recording = Recording(arch)
        recording.add_event(name, **attr)
        recording.sample(1, 0x10, period=2**number)
        recording.write(tmp_path / f"{number}.data")
    text = run("report", "-i", tmp_path).stdout
    assert re.findall(r"of event '(.*)'\n.*: (\d+)", text) == [
        ("cycles", "3"), ("cycles:u", "4"), ("cpu-clock", "8"), ("r11", "80"), ("r11", "32")]


def test_stacks_in_any_recording_give_call_graphs(fleet):
    flat = KnownStacks(NAMES, fields=Field(0))
    flat.add(["rest"])
    flat.recording.write("fleet/0.data")
    text = run("report", "-i", "fleet", *fleet, "-s", "sym", "-g", "none").stdout
    assert rows(text) == ["87.50% 0.00% [k] main", "62.50% 62.50% [k] work", "37.50% 37.50% [k] rest"]


def test_branches_are_not_added_to_samples(fleet):
    recording = Recording()
    recording.add_event(fields=Field.IP | Field.TID | Field.BRANCH_STACK)
    recording.sample(1, 0x10, branches=[(0x10, 0x20)])
    recording.write("fleet/0.data")
    assert "used 1 of 4" in run("report", "-i", "fleet").stderr
    assert "used 4 of 4" in run("report", "-i", "fleet", "--no-branch-stack").stderr


@pytest.fixture
def builds(tmp_path):
    """Three builds of one source, the last under another name, each with a sample in `hot`."""
    (tmp_path / "all").mkdir()
    for number, name in enumerate(["program", "program", "renamed"]):
        (tmp_path / str(number)).mkdir()
        program = compile_c(tmp_path / str(number), f"""
            int before(int x) {{ return x {'* x ' * 9 * number}; }}
            int hot(int x) {{ return x + {0x550 + number}; }}
            int main(void) {{ return 0; }}""", "-O1", "-no-pie", name=name)
        recording = Recording(os.uname().machine)
        map_program(recording, program)
        recording.sample(1, symbols(program)["hot"])
        recording.write(tmp_path / f"all/{number}.data")
    return ["-i", tmp_path / "all"]


def test_functions_match_by_name_and_code_by_build(builds):
    assert table(*builds) == ["3 [.] hot"]
    assert table(*builds, fields="sample,dso,sym") == ["2 program [.] hot", "1 renamed [.] hot"]
    text = run("annotate", "--stdio", *builds, "hot").stdout
    assert re.findall(r"Disassembly of (\w+)(?: as in \S*/(\S+))? for .*\((\d) samples", text) == [
        ("program", "0.data", "1"), ("program", "1.data", "1"), ("renamed", "", "1")]
    assert re.findall(r"0x55\d\b", text) == ["0x550", "0x551", "0x552"]


@pytest.fixture
def copies(tmp_path):
    (tmp_path / "copies").mkdir()
    for number in range(7):
        shutil.copy(TINY, tmp_path / f"copies/perf.data.{number}")
    return ["-i", tmp_path / "copies", *SYMFS]


def test_copies_multiply_the_counts_and_change_no_share(copies):
    def folded(*args):
        return [line.rpartition(" ") for line in run("export", "--format", "folded", *args).stdout.splitlines()]
    one = tiny("x86_64")
    assert folded(*copies) == [(stack, " ", str(7 * int(weight))) for stack, _, weight in folded(*one)]
    assert rows(run("report", *copies).stdout) == rows(run("report", *one).stdout)
    assert annotate(*copies, "leaf")[0].instructions == annotate(*one, "leaf")[0].instructions
    single, many = (json.loads(run("doctor", "--json", *args).stdout) for args in (one[:2], copies[:2]))
    assert many["frames"] == 7 * single["frames"] and single["findings"]
    assert many["findings"] == [{**finding, "samples": 7 * finding["samples"]} for finding in single["findings"]]
    assert len(re.findall("is missing", run("report", *copies[:2]).stderr)) == 1
    assert run("buildid-list", *copies[:2]).stdout == run("buildid-list", *one[:2]).stdout


@pytest.mark.parametrize("command", ["report -s recording,pid,sym", "export --format firefox", "doctor"])
def test_the_result_is_the_same_for_any_thread_count(command, tmp_path):
    names = [FIXTURES / arch / "tiny-dwarf/perf.data" for arch in ARCHITECTURES] + ["absent"]
    (tmp_path / "list").write_text("".join(f"{name}\n" for name in names * 2))
    results = [run(*command.split(), "-i", f"@{tmp_path}/list", *SYMFS, "-j", jobs) for jobs in (1, 3, 40)]
    assert len({(result.stdout, result.stderr) for result in results}) == 1


def test_sets_are_compared(fleet):
    text = run("diff", *fleet, "-s", "sym", "fleet/a.*", "fleet").stdout
    assert sorted(rows(text)) == ["33.33% -4.76% [k] rest", "66.67% +4.76% [k] work"]
    picture = run("export", "--format", "svg", *fleet, "-i", "fleet", "--baseline", "fleet/a.*")
    assert "fleet/a.*" in picture.stdout and "used 2 of 2" in picture.stderr and "used 3 of 3" in picture.stderr


def test_no_member_of_a_set_is_overwritten(fleet, tmp_path):
    (tmp_path / "list").write_text("fleet\n")
    for output in "fleet/b.data", "list":
        assert "is an input" in run("export", "--format", "svg", "-i", "@list", "-o", output, status=2).stderr
    for _ in range(2):
        assert "used 3 of 3" in run("export", "-i", "fleet", "-o", "fleet/all.data.pb.gz").stderr
    assert "holds one recording" in run("archive", "fleet", status=2).stderr


def test_the_browser_zooms_into_one_hosts_thread(fleet, terminal, tmp_path):
    terminal.start("report", "-i", tmp_path / "fleet", "-s", "host,comm", "--no-children")
    terminal.expect(r"in 3 recordings(?s:.*)57\.14% +db +one(?s:.*)42\.86% +web1 +one")
    terminal.press("t")
    terminal.expect(r"Thread: one\(1\) on db")
    assert "web1" not in terminal.screen()


def zstd(data):
    return subprocess.run(["zstd", "-1c"], input=data, capture_output=True, check=True).stdout


each_compression = pytest.mark.parametrize("compress", [
    pytest.param(lambda data: gzip.compress(data, 1), id="gz"),
    pytest.param(lambda data: lzma.compress(data, preset=0), id="xz"), pytest.param(zstd, id="zst")])


@each_compression
def test_compressed_recordings_archives_and_packs(fleet, tmp_path, monkeypatch, compress):
    (tmp_path / "temporary").mkdir()
    monkeypatch.setenv("TMPDIR", str(tmp_path / "temporary"))
    run("archive", "fleet/b.data", *fleet, "-o", "archive")
    run("pack", "-i", "fleet", *fleet, "-o", "pack")
    data = (tmp_path / "fleet/b.data").read_bytes()
    (tmp_path / "small").mkdir()
    (tmp_path / "small/recording").write_bytes(compress(data[:100]) + compress(data[100:]))
    for name in "archive", "pack":
        (tmp_path / "small" / name).write_bytes(compress((tmp_path / name).read_bytes()))
    assert table("-i", "small", *fleet) == ["11 [k] work", "4 [k] rest"]
    assert table("-i", "small/pack", fields="sample,recording") == table("-i", "fleet", fields="sample,recording")
    assert not os.listdir(tmp_path / "temporary")


@each_compression
def test_damaged_compression(tmp_path, compress):
    data = compress(TINY.read_bytes() + os.urandom(300_000))
    path = tmp_path / "perf.data.z"

    def report(content, status):
        path.write_bytes(content)
        return run("report", "-i", path, *SYMFS, status=status)
    cut = report(data[:-100], 0)
    assert cut.stdout == run("report", *tiny("x86_64")).stdout and f"{path} is cut off" in cut.stderr
    assert f"{path} is damaged" in report(data[:-50] + bytes(8) + data[-42:], 1).stderr
    assert "no recording" in report(compress(b"text" * 1000), 1).stderr
    assert f"{path} is cut off inside its header" in report(compress(b"PERFILE2"), 1).stderr
    assert "times over" in report(compress(compress(compress(compress(b"PERFILE2")))), 1).stderr


def test_archives_of_every_architecture_are_one_profile(tmp_path):
    for arch in ARCHITECTURES:
        run("archive", *tiny(arch), "--source", "-o", tmp_path / f"{arch}.tar.zst")

    def in_leaf(*args):
        return [int(row.split()[0]) for row in table(*args) if row.endswith(" leaf")]
    by_event = Counter()
    for arch in ARCHITECTURES:
        by_event[run("evlist", *tiny(arch)[:2]).stdout] += in_leaf(*tiny(arch))[0]
    assert sorted(in_leaf("-i", tmp_path)) == sorted(by_event.values())
    chosen = ["-i", tmp_path, "--recordings", "x86_64*,s390x*", "leaf"]
    assert sorted(len(listing.instructions) for listing in annotate(*chosen)) == sorted(
        len(annotate(*tiny(arch), "leaf")[0].instructions) for arch in ("x86_64", "s390x"))
