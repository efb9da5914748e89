"""What a recording says about its machine, its threads and its binaries, wherever it says it."""
from pathlib import Path

import pytest

from support.program import run
from support.synthetic import DEFAULT_FIELDS, MODE_KERNEL, MODE_USER, Feature, Field, Recording, Type, c_string

CPU_COUNT, CPU_TOPOLOGY, NUMA_TOPOLOGY, CACHE, MEMORY_TOPOLOGY, HYBRID_TOPOLOGY = 7, 13, 14, 20, 22, 30
STAT = 19
TOPOLOGY = """\
# sibling sockets : 0-1
# sibling dies    : 0-1
# sibling threads : 0
# sibling threads : 1
# CPU 0: Core ID 4, Die ID 8, Socket ID 5
# CPU 1: Core ID 6, Die ID 9, Socket ID 7
# node3 meminfo  : total = 200 kB, free = 100 kB
# node3 cpu list : 0-1
# CPU cache info:
#  L1 Data                 32K [0]
# memory nodes (nr 1, block size 0x8000000):
#    3 [640M]: 0-1,3,63-64
# hybrid cpu system:
# cpu_atom cpu list : 1
"""


@pytest.mark.parametrize("arch", ["x86_64", "s390x"])
def test_topology(tmp_path, arch):
    recording = Recording(arch)
    pack, string = recording.pack, recording.string

    def strings(*texts):
        return pack("I", len(texts)) + b"".join(map(string, texts))

    recording.features.update({
        CPU_COUNT: pack("II", 2, 2),
        CPU_TOPOLOGY: strings("0-1") + strings("0", "1") + pack("4I", 4, 5, 6, 7) + strings("0-1")
        + pack("II", 8, 9),
        NUMA_TOPOLOGY: pack("IIQQ", 1, 3, 200, 100) + string("0-1"),
        CACHE: pack("6I", 1, 1, 1, 64, 64, 8) + string("Data") + string("32K") + string("0"),
        MEMORY_TOPOLOGY: recording.words([1, 128 << 20, 1, 3, 65, 65, 1 << 63 | 0b1011, 1]),
        HYBRID_TOPOLOGY: pack("I", 1) + string("cpu_atom") + string("1"),
    })
    recording.add_event(None)
    args = ["--header-only", "-i", recording.write(tmp_path / "perf.data")]
    assert "use -I to display" in run("script", *args).stdout
    assert TOPOLOGY in run("script", "-I", *args).stdout
    assert TOPOLOGY in run("report", "--show-info", *args).stdout


def test_a_record_that_perf_wrote_has_its_subjects_name(tmp_path):
    recording = Recording()
    recording.side_band(Type.COMM, recording.pack("ii", 7, 7) + c_string("server"), 0)
    shown = run("script", "--show-task-events", "-i", recording.write(tmp_path / "perf.data")).stdout
    assert shown.split()[:2] == ["server", "0"]


def test_a_saved_pipe_may_declare_build_ids_late(tmp_path):
    recording = Recording()
    for number in 1, 2:
        recording.mmap(7, number << 20, 0x1000, f"/lib/{number}.so")
    for number in 1, 2:
        recording.add_build_id(f"/lib/{number}.so", f"{number}" * 40)
        recording.records.append(recording.build_ids.pop())
        for _ in range(1000):
            recording.sample(7, number << 20)
            recording.round()
    path = recording.write(tmp_path / "perf.data", pipe=True)
    assert run("buildid-list", "-i", path).stdout == f"{'1' * 40} /lib/1.so\n{'2' * 40} /lib/2.so\n"
    assert "too late" not in run("script", "-i", path).stderr
    assert b"too late" in run("script", "-i", "-", input=path.read_bytes(), text=False).stderr


@pytest.mark.parametrize("growth, release, is_named", [(0, None, True), (16, None, False), (0, "1.0", False)])
def test_a_killed_recorders_kernel_is_known_by_its_bounds(tmp_path, growth, release, is_named):
    lines = map(str.split, Path("/proc/kallsyms").read_text().splitlines())
    at = {line[2]: int(line[0], 16) for line in lines if line[2] in ("_text", "_etext", "schedule")}
    if len(at) < 3 or at["_etext"] % 4096 == 0:
        pytest.skip("the running kernel's bounds are hidden or padded")
    recording = Recording(arch=None)
    recording.features = {Feature.OS_RELEASE: recording.string(release)} if release else {}
    recording.mmap(-1, at["_text"], at["_etext"] - at["_text"] + growth, "[kernel.kallsyms]_text",
                   offset=at["_text"], mode=MODE_KERNEL)
    recording.sample(7, at["schedule"], mode=MODE_KERNEL)
    shown = run("script", "-F", "ip,sym", "-i", recording.write(tmp_path / "perf.data")).stdout
    assert shown.split()[1] == ("schedule" if is_named else "[unknown]")


def test_counts_of_perf_stat_are_said_to_be_skipped(tmp_path):
    recording = Recording()
    recording.features[STAT] = b""
    assert "perf stat report" in run("script", "-i", recording.write(tmp_path / "perf.data")).stderr


def test_a_child_of_the_idle_task_has_its_name(tmp_path):
    recording = Recording()
    recording.fork(1, 0)
    recording.sample(1, 0x1000)
    assert run("script", "-F", "comm", "-i", recording.write(tmp_path / "perf.data")).stdout.strip() == "swapper"


@pytest.mark.parametrize("mode, warns", [(MODE_KERNEL, False), (MODE_USER, True)])
def test_a_sample_inside_exit_is_no_reason_to_warn(tmp_path, mode, warns):
    recording = Recording()
    recording.add_event(fields=DEFAULT_FIELDS | Field.CALLCHAIN | Field.REGS_USER | Field.STACK_USER)
    recording.mmap(7, 0x1000, 0x1000, "[heap]", protection=3)
    recording.sample(7, 0x1000, mode=mode)
    assert ("are cut" in run("script", "-i", recording.write(tmp_path / "perf.data")).stderr) == warns
