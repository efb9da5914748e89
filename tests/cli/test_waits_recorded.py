"""Waits in real recordings of tests/recipe/src/waits.c, which times its own functions."""
import fcntl
import os
import re
import subprocess

import pytest

from support.program import FIXTURES, ROOT, run, tiny
from support.programs import compile_c, require_perf_record
from support.waits import FOREIGN_WAITS, folded, inclusive, own_times, table

TICK = 1e6 / os.sysconf("SC_CLK_TCK")  # The unit of /proc/stat, in microseconds.
THREADS = ["--comms", "waits,middle,holder"]
WAITING = ["nap", "read_pipe", "compete", "take_lock", "take_chained_lock", "relay", "hold_asleep"]


def check_times(recording, text, has_cpu_samples=True, stolen=0):
    """The program counts time that a hypervisor stole from it as off the CPU, but no switch shows that."""
    wall, off_cpu = own_times(text)
    found_wall, found_off_cpu = (inclusive(folded(*recording, flag)) for flag in ("--wall", "--off-cpu"))
    for function in WAITING:
        assert 0.97 * off_cpu[function] - stolen <= found_off_cpu[function] <= 1.03 * off_cpu[function], function
    for function in wall if has_cpu_samples else []:
        assert found_wall[function] == pytest.approx(wall[function], rel=0.03), function


def check_following(recording):
    stacks = folded(*recording, "--wall", "--follow-waits")
    for function, wakers in ("take_lock", ["holder"]), ("take_chained_lock", ["middle", "holder"]):
        own = {stack: time for stack, time in stacks.items() if f";{function};" in stack}
        held = [time for stack, time in own.items() if re.search(";hold_(busy|asleep)", stack) and
                re.findall(r"\[woken by (\w+)\]", stack) == wakers]
        assert sum(held) >= 0.9 * sum(own.values()) > 0, function


def test_a_foreign_recording():
    check_times(FOREIGN_WAITS, (FIXTURES / "s390x/waits/expected/times.txt").read_text())
    check_following(FOREIGN_WAITS)


def test_self_time_is_where_the_kernel_was_entered():
    times = table("sym", *FOREIGN_WAITS, "--off-cpu", *THREADS)
    assert sorted(times, key=times.get)[-2:] == ["[.] spin", "[.] enter_kernel"]


def test_annotate_charges_the_call():
    listing = run("annotate", "--stdio", "--off-cpu", *FOREIGN_WAITS, "read_pipe").stdout
    assert re.search(r"^ +100\.00 .*brasl.*<enter_kernel>", listing, re.MULTILINE), listing


def advised_flags():
    error = run("report", "--wall", *tiny("x86_64"), status=1).stderr
    return re.search("`perf (.*)`", error)[1].split()


def stolen_microseconds():
    with open("/proc/stat") as stat:
        return int(stat.readline().split()[8]) * TICK


def may_trace():
    return subprocess.run(["perf", "record", "-a", "-N", "-e", "sched:sched_switch", "-o", "-", "true"],
                          capture_output=True, timeout=100).returncode == 0


@pytest.fixture(scope="module")
def program(tmp_path_factory):
    require_perf_record()
    if not may_trace():
        pytest.skip("the kernel does not let this user record")
    return compile_c(tmp_path_factory.mktemp("waits"), (ROOT / "tests/recipe/src/waits.c").read_text(), "-O1",
                     "-fno-omit-frame-pointer", "-fno-optimize-sibling-calls", "-pthread", name="waits")


@pytest.mark.parametrize("flags", [
    None, "record --switch-events -e cpu-clock/freq=1999/ -e context-switches/period=1/ --call-graph dwarf,2048",
    "sched record -g"], ids=["advised", "counter", "sched"])
def test_each_source(program, tmp_path, flags):
    data = tmp_path / "perf.data"
    # A recording of all CPUs would also hold the threads of a run in another test.
    with open(__file__) as turn:
        fcntl.flock(turn, fcntl.LOCK_EX)
        before = stolen_microseconds()
        text = subprocess.run(["perf", *(flags.split() if flags else advised_flags()), "-q", "-N", "-o", data, "--",
                               program], capture_output=True, text=True, check=True, timeout=100).stdout
        stolen = stolen_microseconds() - before + (TICK if before else 0)
    check_times(["-i", data, *THREADS], text, has_cpu_samples=flags != "sched record -g", stolen=stolen)
    if not flags:
        check_following(["-i", data, *THREADS])
