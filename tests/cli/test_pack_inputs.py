"""Packs that come through pipes, and packs whose recordings have one name."""
import gzip
import os
import subprocess

import pytest

from support.known_stacks import KnownStacks, rows
from support.program import REPERF, run

KALLSYMS = ["--kallsyms", "kallsyms"]


def table(*args, fields="sample,recording", **options):
    return rows(run("report", "--stdio", "--no-children", "-g", "none", "-F", fields, *args, **options).stdout)


@pytest.fixture
def packs(tmp_path, monkeypatch):
    """one.pack and two.pack, with that many samples, each made of a file called perf.data."""
    monkeypatch.chdir(tmp_path)
    (tmp_path / "temporary").mkdir()
    monkeypatch.setenv("TMPDIR", str(tmp_path / "temporary"))
    stacks = KnownStacks(["main", "work"])
    for name in "one", "two":
        stacks.add(["main", "work"])
        stacks.write(tmp_path)
        run("pack", "perf.data", *KALLSYMS, "-o", f"{name}.pack")
    return tmp_path


@pytest.mark.parametrize("name", ["two.pack", "two.pack.gz", "perf.data.gz", "archive"])
@pytest.mark.parametrize("line", [
    '"$@" -i - < "$0"',
    'cat "$0" | "$@" -i -',
    '"$@" -i <(cat "$0")',
    '{ head -c 3 "$0"; sleep 0.1; tail -c +4 "$0"; } | "$@" -i /dev/stdin',
])
def test_standard_input_takes_what_a_file_may_hold(packs, name, line):
    if name == "archive":
        run("archive", *KALLSYMS, "-o", name)
    elif name.endswith(".gz"):
        (packs / name).write_bytes(gzip.compress((packs / name.removesuffix(".gz")).read_bytes()))
    assert table(*KALLSYMS, fields="sample,sym", launcher=["bash", "-c", line, name]) == ["2 [k] work"]
    assert not os.listdir(packs / "temporary")


@pytest.mark.parametrize("data, cause", [(b"REP", "- is"), (b"\x1f\x8b", "- is cut off"),
                                         (b"REPERFPK\1\0\0\0", "- is a damaged pack")])
def test_errors_name_the_pipe_and_not_its_copy(packs, data, cause):
    errors = run("script", "-i", "-", input=data, text=False, status=1).stderr.decode()
    assert cause in errors and "temporary" not in errors


def test_a_pack_is_piped_from_one_command_to_the_next(packs):
    with subprocess.Popen([REPERF, "pack", "one.pack", "two.pack", "-o", "-"], stdout=subprocess.PIPE) as writer:
        assert table("-i", "-", fields="sample,sym", stdin=writer.stdout) == ["3 [k] work"]


def test_recordings_of_one_name_stay_apart(packs):
    apart = ["2 two.pack/perf.data", "1 one.pack/perf.data"]
    run("pack", "one.pack", "two.pack", "-o", "both")
    assert table("-i", "*.pack") == table("-i", "both") == apart
    assert table("-i", "both", "--recordings", "perf.data") == apart
    assert table("-i", "both", "--recordings", "one.pack/*") == apart[1:]
    assert table("-i", "*.pack", "--recordings", "one.pack") == apart[1:]
    assert table("-i", "one.pack") == ["1 perf.data"]


def test_a_recording_beside_its_pack_is_pointed_out(packs):
    assert "perf.data is read, and two.pack has" in run("script", "-i", "{perf.data,two.pack}").stderr
    assert "counts twice" not in run("script", "-i", "*.pack").stderr


def test_a_skipped_member_is_named_once_and_its_pack_is_not_blamed(packs):
    run("pack", "one.pack", "two.pack", "-o", "both")
    assert "skipped one.pack/perf.data: its samples" in run("script", "-i", "both", "-F", "+addr", status=1).stderr
    errors = run("report", "--stdio", "-i", "both", "--off-cpu", status=1).stderr
    assert "one.pack/perf.data does not record" in errors and "both does not" not in errors


@pytest.mark.parametrize("bad", ["none.data", "empty.data", "cut.pack"])
@pytest.mark.parametrize("order", [1, -1])
def test_an_operand_that_cannot_be_read_fails_the_pack(packs, bad, order):
    (packs / "empty.data").write_bytes(b"")
    (packs / "cut.pack").write_bytes(b"REPERFPK\1\0\0\0")
    assert bad in run("pack", *["perf.data", bad][::order], "-o", "both", status=1).stderr
    assert not (packs / "both").exists()


def test_a_bad_recording_of_a_set_is_left_out_of_the_pack(packs):
    (packs / "empty.data").write_bytes(b"")
    assert "skipped empty.data" in run("pack", "*.data", "-o", "both").stderr
    assert table("-i", "both") == ["2 perf.data"]
