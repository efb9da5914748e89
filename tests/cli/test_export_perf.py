"""`export --format perf`: perf and reperf find the same stacks in it, and it loses nothing else."""
import subprocess

import pytest

from support import specimens
from support.program import ARCHITECTURES, run, tiny
from support.schedules import parallel_program
from support.synthetic import DEFAULT_FIELDS, USER, Field, Recording


def export(tmp_path, *source, pipe=False):
    path = tmp_path / "out.data"
    if pipe:
        path.write_bytes(run("export", "--format", "perf", *source, text=False).stdout)
    else:
        run("export", "-o", path, *source)
    return path


@pytest.mark.parametrize("arch, pipe", [(arch, False) for arch in ARCHITECTURES] + [("aarch64", True), ("s390x", True)])
def test_stacks(tmp_path, arch, pipe):
    exported = ["-i", export(tmp_path, *tiny(arch), pipe=pipe), *tiny(arch)[2:]]
    assert run("script", *exported).stdout == run("script", *tiny(arch)).stdout
    fields = ["script", "--no-inline", "-F", "tid,time,ip,sym"]
    by_perf = subprocess.run(["perf", *fields, *exported], capture_output=True, text=True, check=True).stdout
    # perf 6.1 shows a chain's entries by their offsets, and the names are what matters.
    assert [line.split()[1:] for line in by_perf.splitlines()] == [
        line.split()[1:] for line in run(*fields, *tiny(arch)).stdout.splitlines()]
    assert exported[1].stat().st_size < tiny(arch)[1].stat().st_size / 3


@pytest.mark.parametrize("pipe", [False, True])
@pytest.mark.parametrize("arch", ["x86_64", "s390x"])
@pytest.mark.parametrize("make, fields", [
    (specimens.every_field, "+addr,+brstack,+weight,+data_src,+phys_addr"), (specimens.counter_group, "+period"),
    (specimens.tracepoint, "+trace")])
def test_the_rest_is_kept(tmp_path, make, fields, arch, pipe):
    source = ["-i", make(arch).write(tmp_path / "perf.data")]
    exported = export(tmp_path, *source, pipe=pipe)
    script = ["script", "-G", "-F", fields, "--show-task-events", "--show-mmap-events", "--show-switch-events"]
    assert run(*script, "-i", exported).stdout == run(*script, *source).stdout
    assert run("buildid-list", "-i", exported).stdout == run("buildid-list", *source).stdout or pipe


def test_a_pack_exports_what_its_recording_does(tmp_path):
    for source in tiny("armhf"), ["-i", parallel_program().write(tmp_path / "perf.data")]:
        run("pack", *source, "-o", tmp_path / "p.pack")
        assert export(tmp_path, "-i", tmp_path / "p.pack").read_bytes() == export(tmp_path, *source).read_bytes()


def test_filters_leave_the_records_that_name_samples(tmp_path):
    fields = ["script", "-F", "comm,time,ip,sym", *tiny("x86_64")[2:]]
    exported = export(tmp_path, *tiny("x86_64"), "--time", "50%-60%")
    assert run(*fields, "-i", exported).stdout == run(*fields, *tiny("x86_64"), "--time", "50%-60%").stdout != ""


def test_a_long_recording_has_rounds_and_the_longest_chain_fits(tmp_path):
    recording = Recording()
    recording.add_event(fields=DEFAULT_FIELDS & ~Field.PERIOD | Field.CALLCHAIN)
    for _ in range(5000):
        recording.sample(7, 0x10, chain=[USER, 0x10])
    recording.sample(7, 0x10, chain=[USER] + [0x10] * 8183)
    stats = run("report", "--stats", "-i", export(tmp_path, "-i", recording.write(tmp_path / "perf.data"))).stdout
    assert "SAMPLE events:       5001" in stats and "FINISHED_ROUND events:          1" in stats


def test_what_it_cannot_hold(tmp_path):
    for name in "ab":
        parallel_program().write(tmp_path / f"{name}.data")
    assert "one recording" in run("export", "--format", "perf", "-i", tmp_path, status=2).stderr
    assert "not waits" in run("export", "--format", "perf", "--wall", "-i", tmp_path / "a.data", status=2).stderr
