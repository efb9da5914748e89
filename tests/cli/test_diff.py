"""diff on recordings whose shares are known by construction."""
import re
import shutil

import pytest

from support.exports import Program
from support.known_stacks import KnownStacks, rows
from support.program import FIXTURES, run, tiny
from support.synthetic import HARDWARE, Recording

NAMES = ["grows", "shrinks", "gone", "new"]


def write(folder, event="cpu-clock", **periods):
    known = KnownStacks(NAMES, events=[event])
    for name, period in periods.items():
        known.add([name], period, pid=1 + (name == "shrinks"))
    return known.write(folder)


@pytest.fixture
def pair(tmp_path):
    old = write(tmp_path / "old", grows=20, shrinks=70, gone=10)
    new = write(tmp_path / "new", grows=100, shrinks=60, new=40)
    return [*old[2:], old[1], new[1]]


def test_perfs_layout(pair):
    assert run("diff", *pair).stdout.replace(" \n", " $\n") == """\
# Event 'cpu-clock'
#
# Baseline  Delta Abs  Shared Object      Symbol     $
# ........  .........  .................  ...........
#
    70.00%    -40.00%  [kernel.kallsyms]  [k] shrinks
    20.00%    +30.00%  [kernel.kallsyms]  [k] grows
              +20.00%  [kernel.kallsyms]  [k] new
    10.00%             [kernel.kallsyms]  [k] gone
"""


@pytest.mark.parametrize("args, expected", [
    ("-c delta", ["20.00% +30.00% grows", "+20.00% new", "70.00% -40.00% shrinks", "10.00% gone"]),
    ("-c ratio", ["20.00% 5.000000 grows", "70.00% 0.857143 shrinks", "N/A new", "10.00% gone"]),
    ("-c wdiff:2,1", ["20.00% 60 grows", "70.00% -80 shrinks", "N/A new", "10.00% gone"]),
    ("-b -p", ["70.00% 70 -40.00% 60 shrinks", "20.00% 20 +30.00% 100 grows"]),
    ("-o 0", ["70.00% -40.00% shrinks", "20.00% +30.00% grows", "10.00% gone", "+20.00% new"]),
    ("-S grows -t ,", ["20.00 ,+30.00% ,grows"]),
    ("-C two", ["70.00% -40.00% shrinks"]),
    ("--pid 2 --percentage relative", ["100.00% +0.00% shrinks"]),
    ("-s comm -o 0", ["70.00% -40.00% two", "30.00% +40.00% one"]),
])
def test_flags(pair, args, expected):
    text = run("diff", "-q", "-s", "sym", *args.split(), *pair).stdout
    assert "#" not in text and rows(text.replace("[k] ", "")) == expected


def test_three_recordings(pair, tmp_path):
    third = write(tmp_path / "third", grows=1, gone=9)[1]
    text = run("diff", "-s", "sym", "-o", "2", *pair, third).stdout
    assert f"#  [2] {third} \n" in text and "# Baseline/0  Delta Abs/1  Delta Abs/2  Symbol" in text
    assert rows(text)[:2] == ["10.00% +80.00% [k] gone", "20.00% +30.00% -10.00% [k] grows"]


def test_default_files(pair, tmp_path):
    shutil.copy(pair[2], tmp_path / "perf.data.old")
    shutil.copy(pair[3], tmp_path / "perf.data")
    expected = run("diff", *pair).stdout
    assert run("diff", *pair[:2], cwd=tmp_path).stdout == expected
    assert run("diff", *pair[:2], pair[3], cwd=tmp_path).stdout == expected


def test_functions_match_across_architectures():
    def shares(arch):
        text = run("report", *tiny(arch), "--no-children", "-g", "none", "-s", "sym").stdout
        return {row.split()[2]: float(row.split("%")[0]) for row in rows(text)}

    old, new = shares("x86_64"), shares("s390x")
    text = run("diff", "-b", "-s", "sym", *tiny("x86_64")[1:], *tiny("s390x")[1:]).stdout
    changes = {row.split()[3]: float(row.split()[1].rstrip("%")) for row in rows(text)}
    assert "leaf" in changes
    assert changes == pytest.approx({name: new[name] - old[name] for name in old if name in new}, abs=0.02)


def test_versions_and_hashes_do_not_keep_functions_apart(tmp_path):
    def write_names(name, *functions):
        program = Program()
        for function in functions:
            program.sample(function, 1)
        return program.write(tmp_path / name)[1]

    old = write_names("old", "free@GLIBC_2.2", "pow@@GLIBC_2.29", "sort.llvm.17", "puts", "run@App/a.js")
    new = write_names("new", "free@GLIBC_2.17", "pow", "sort.llvm.5230", "puts@plt", "run@App/b.js")
    assert sorted(row.split()[-1] for row in rows(run("diff", "-b", "-s", "sym", old, new).stdout)) == [
        "free@GLIBC_2.2", "pow@@GLIBC_2.29", "sort.llvm.17"]
    graph = run("export", "--format", "svg", "-i", new, "--baseline", old).stdout
    assert re.findall(r'class="same".*<title>(.*)', graph) == ["all", "free", "pow", "sort"]


def test_each_recording_has_its_own_kernel(pair, tmp_path):
    rebuilt = KnownStacks(NAMES[::-1])
    for name, period in ("grows", 100), ("shrinks", 60), ("new", 40):
        rebuilt.add([name], period)
    new = rebuilt.write(tmp_path / "rebuilt")[1:]
    assert run("diff", *pair[:3], *new).stdout == run("diff", *pair).stdout
    assert "--kallsyms once for all" in run("diff", *pair, *new, status=2).stderr


def test_events_match_by_kind_when_their_names_differ(pair, tmp_path):
    renamed = write(tmp_path / "renamed", "cpu-clock:pppH", grows=100, shrinks=60, new=40)[1]
    assert run("diff", *pair[:3], renamed).stdout == run("diff", *pair).stdout


def write_events(path, *names):
    """The Nth event has one sample, of period N."""
    recording = Recording()
    events = [recording.add_event(name, type=HARDWARE, exclude_user=name.endswith(":k"),
                                  exclude_kernel=name.endswith(":u")) for name in names]
    for period, event in enumerate(events, 1):
        recording.sample(1, 0x1000, event=event, period=period)
    return recording.write(path)


@pytest.mark.parametrize("old, new, periods", [
    ("cycles cycles", "cycles cycles", ["1", "2"]),
    ("cycles:u cycles:k", "cycles:p:k cycles:p:u", ["2", "1"]),
    ("cycles cycles:u", "cycles:u", ["", "1"]),
])
def test_each_event_meets_its_own_counterpart(tmp_path, old, new, periods):
    text = run("diff", "-q", "-p", "-t", "|", "-s", "dso", write_events(tmp_path / "old", *old.split()),
               write_events(tmp_path / "new", *new.split())).stdout
    assert [line.split("|")[3].strip() for line in text.splitlines()] == periods


def test_user_time_is_not_compared_with_the_kernels(tmp_path):
    old, new = write_events(tmp_path / "old", "cycles:u"), write_events(tmp_path / "new", "cycles:k")
    assert "no event in common" in run("diff", old, new, status=1).stderr
    assert "no event to compare" in run("export", "--format", "svg", "-i", new, "--baseline", old, status=1).stderr


def test_unlike_events_are_not_compared(pair, tmp_path):
    recording = Recording()
    recording.add_event("cycles", type=HARDWARE)
    result = run("diff", *pair[:3], recording.write(tmp_path / "cycles"), status=1)
    assert "no event in common" in result.stderr


@pytest.mark.parametrize("args, complaint", [
    (["-c", "wdiff:1"], "wdiff:WEIGHT,WEIGHT"), (["-s", "time"], "time"), (["-o", "2"], "order"),
    (["--symfs", FIXTURES] * 3, "once for each"), (["/none/perf.data"], "/none/perf.data.*diff OLD NEW"),
])
def test_bad_options(pair, args, complaint):
    result = run("diff", *pair, *args, status=None)
    assert result.returncode > 0 and re.search(complaint, result.stderr) and not result.stdout
