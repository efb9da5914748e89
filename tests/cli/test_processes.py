"""Threads and address spaces over time, on synthetic recordings."""
import random

import pytest

from support import stacks
from support.program import run
from support.synthetic import DEFAULT_FIELDS, KERNEL, MODE_KERNEL, USER, Field, Recording


@pytest.fixture(params=["x86_64", "s390x"])
def recording(request):
    return Recording(arch=request.param)


def lines(recording, tmp_path, fields, *args):
    text = run("script", "-i", recording.write(tmp_path / "perf.data"), "-F", fields, *args).stdout
    return [" ".join(line.split()) for line in text.splitlines()]


def test_fork_exec_and_rename(recording, tmp_path):
    recording.comm(7, "parent")
    recording.mmap(7, 0x1000, 0x1000, "/none/parent")
    recording.fork(8, 7)
    recording.fork(7, 7, tid=9)
    recording.mmap(7, 0x2000, 0x1000, "/none/plugin")
    for pid, tid in (8, 8), (7, 9):
        recording.sample(pid, 0x1010, tid=tid)
        recording.sample(pid, 0x2010, tid=tid)
    recording.comm(8, "child", is_exec=True)
    recording.comm(7, "worker", tid=9)
    recording.sample(8, 0x1010)
    recording.sample(7, 0x1010, tid=9)
    recording.sample(7, 0x1010)
    recording.sample(50, 0x1010)
    assert lines(recording, tmp_path, "comm,tid,ip,dso") == [
        "parent 8 1010 (/none/parent)", "parent 8 2010 ([unknown])",
        "parent 9 1010 (/none/parent)", "parent 9 2010 (/none/plugin)",
        "child 8 1010 ([unknown])", "worker 9 1010 (/none/parent)", "parent 7 1010 (/none/parent)",
        ":50 50 1010 ([unknown])"]


def test_reused_pid_starts_afresh(recording, tmp_path):
    recording.comm(1, "init")
    recording.comm(7, "old")
    recording.mmap(7, 0x1000, 0x1000, "/none/old")
    recording.exit(7)
    recording.sample(7, 0x1010)
    recording.fork(7, 1)
    recording.sample(7, 0x1010)
    assert lines(recording, tmp_path, "comm,ip,dso") == [":7 1010 (/none/old)", "init 1010 ([unknown])"]


@pytest.mark.parametrize("jobs", [1, 2, 7])
def test_each_sample_sees_the_mappings_of_its_time(recording, tmp_path, jobs):
    rng, pages, expected = random.Random(1), {1: {}}, []
    for step in range(4000):
        pid, page = rng.choice(list(pages)), rng.randrange(1, 200)
        if step % 500 == 499:
            recording.fork(step, pid)
            pages[step] = dict(pages[pid])
        elif rng.random() < 0.3:
            count, first = rng.randrange(1, 12), rng.randrange(50)
            recording.mmap(pid, page << 12, count << 12, f"/none/{step}", offset=first << 12)
            pages[pid].update({page + i: f"/none/{step}+{first + i << 12:#x}" for i in range(count)})
        else:
            recording.sample(pid, page << 12)
            expected.append(f"{pid} {page << 12:x} ({pages[pid].get(page, '[unknown]')})")
    assert lines(recording, tmp_path, "pid,ip,dsoff", "-j", jobs) == expected


def test_other_records(recording, tmp_path):
    recording.comm(7, "demo", is_exec=True)
    recording.mmap(7, 0x1000, 0x2000, "/none/demo", offset=0x3000, version=1)
    recording.fork(8, 7)
    recording.switch(7, True)
    recording.lost(12, 7)
    recording.exit(8, 7)
    shown = [f"--show-{kind}-events" for kind in ("task", "mmap", "switch", "lost")]
    assert lines(recording, tmp_path, "event", *shown) == [
        "PERF_RECORD_COMM exec: demo:7/7", "PERF_RECORD_MMAP 7/7: [0x1000(0x2000) @ 0x3000]: x /none/demo",
        "PERF_RECORD_FORK(8:8):(7:7)", "PERF_RECORD_SWITCH OUT", "PERF_RECORD_LOST lost 12",
        "PERF_RECORD_EXIT(8:8):(7:7)"]
    assert lines(recording, tmp_path, "event") == []


def test_cpu_filter(recording, tmp_path):
    for cpu in range(6):
        recording.sample(7, 0x1000, cpu=cpu)
    assert lines(recording, tmp_path, "cpu", "-C", "0,3-4") == ["[000]", "[003]", "[004]"]


def test_kernel_chain_is_named_across_a_reboot(recording, tmp_path):
    (tmp_path / "kallsyms").write_text("".join(
        f"{0xffffffff81000000 + offset:x} T {name}\n"
        for offset, name in [(0, "_text"), (0x100, "callee"), (0x200, "ends_in_a_call"), (0x300, "next")]))
    base = 0xffffffff9a000000
    recording.add_event(fields=DEFAULT_FIELDS | Field.CALLCHAIN)
    recording.mmap(-1, base, 0x1000, "[kernel.kallsyms]_text", offset=base, mode=MODE_KERNEL, version=1)
    recording.sample(7, base + 0x110, mode=MODE_KERNEL, chain=[KERNEL, base + 0x110, base + 0x300, USER, 64])
    data = recording.write(tmp_path / "perf.data")
    [sample] = stacks.parse(run("script", "-i", data, "--kallsyms", tmp_path / "kallsyms").stdout)
    assert [frame[1:3] for frame in sample.frames] == [
        ("callee", 0x10), ("ends_in_a_call", 0x100), ("[unknown]", 0)]
    assert "--kallsyms FILE" in run("script", "-i", data).stderr


def test_unknown_architecture_keeps_its_leaf(tmp_path):
    recording = Recording(arch="sparc64", big_endian=True)
    recording.add_event(fields=DEFAULT_FIELDS | Field.CALLCHAIN | Field.REGS_USER | Field.STACK_USER,
                        register_mask=3, stack_size=16)
    recording.sample(7, 0x1234, registers=[1, 2], stack=bytes(16))
    result = run("script", "-i", recording.write(tmp_path / "perf.data"))
    assert [frame.address for frame in stacks.parse(result.stdout)[0].frames] == [0x1234]
    assert result.stderr.count("cannot unwind") == 1 and "sparc64" in result.stderr


def test_names_stay_text(recording, tmp_path):
    recording.comm(7, "a\033[2J\nb")
    recording.mmap(7, 0x1000, 0x1000, "/none/\033]0;x\a")
    recording.sample(7, 0x1000)
    result = run("script", "-i", recording.write(tmp_path / "perf.data"))
    assert r"a\x1b[2J\x0ab" in result.stdout
    assert "\033" not in result.stdout + result.stderr
