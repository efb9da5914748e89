"""The filters that follow the stack, those that exclude threads, and --time by the clock."""
import json
import re
from collections import Counter

import pytest

from support.exports import Program
from support.known_stacks import rows
from support.packs import assert_pack_answers_alike
from support.program import run, tiny
from support.synthetic import Feature, Recording

TINY = tiny("x86_64")


def folded(*args):
    lines = run("export", "--format", "folded", "--weight", "samples", *args).stdout.splitlines()
    return Counter({tuple(stack.split(";")): int(count) for stack, count in (line.rsplit(" ", 1) for line in lines)})


def filtered(stacks, focus="", ignore="$^", drop="$^"):
    result = Counter()
    for (thread, *frames), count in stacks.items():
        if any(re.search(focus, name) for name in frames) and not any(re.search(ignore, name) for name in frames):
            result[(thread, *([name for name in frames if not re.search(drop, name)] or frames[:1]))] += count
    return result


def from_jsonl(*args):
    samples = map(json.loads, run("export", "--format", "jsonl", *args).stdout.splitlines())
    return Counter((sample["comm"], *(frame["function"] for frame in reversed(sample["frames"]))) for sample in samples)


def from_script(*args):
    samples = run("script", "-F", "comm,ip,sym", *args).stdout.strip().split("\n\n")
    return Counter((lines[0].strip(), *(line.split()[1] for line in reversed(lines[1:])))
                   for lines in map(str.splitlines, samples))


# step and scramble are inlined into leaf.
@pytest.mark.parametrize("patterns", [
    {"focus": "^middle$"}, {"focus": "scramble|rare"}, {"ignore": "step"}, {"focus": "leaf", "ignore": "recurse"},
    {"drop": "middle|recurse"}, {"drop": "^step$"}, {"drop": "scramble"}, {"drop": "^leaf$"},
    {"drop": "leaf|step|scramble"}, {"drop": "."}, {"focus": "rare", "drop": "rare"},
    {"focus": r"(?i)^(?:RARE|Middle)$"}, {"ignore": r"^mi\d?[]\w]+le$"}, {"focus": r"^mi\d|^r\D[\da]*re$"},
], ids=str)
def test_every_view_has_the_same_stacks(patterns):
    flags = [f"--{name.replace('drop', 'drop-frames')}={pattern}" for name, pattern in patterns.items()]
    expected = filtered(folded(*TINY), **patterns)
    assert expected and expected != folded(*TINY)
    for view in (folded, from_jsonl, from_script):
        assert view(*TINY, *flags) == expected, view.__name__
    flat = run("report", *TINY, *flags, "--no-children", "-g", "none", "-F", "sample,inline").stdout
    leaves = Counter()
    for stack, count in expected.items():
        leaves[stack[-1]] += count
    assert {row.split()[-1]: int(row.split()[0]) for row in rows(flat)} == leaves
    assert json.loads(run("doctor", "--json", *TINY, *flags).stdout)["samples"] == expected.total()


def test_a_view_without_stacks_still_looks_at_them():
    assert len(rows(run("script", *TINY, "-G", "--focus", "recurse").stdout)) == \
        filtered(folded(*TINY), focus="recurse").total()


def test_without_inlines_a_function_takes_its_inlined_code_along():
    plain = [*TINY, "--no-inline"]
    assert folded(*plain, "--drop-frames", "^leaf$") == filtered(folded(*plain), drop="^leaf$")


def test_a_pack_is_filtered_alike(tmp_path):
    flags = ["--focus", "step", "--ignore", "recurse", "--drop-frames", "^leaf$|middle", "--exclude-tid", "1"]
    assert_pack_answers_alike(tmp_path, TINY, [["script", *flags], ["report", *flags]])


def test_mistakes_are_named():
    assert "not a regular expression" in run("script", *TINY, "--focus", "f(", status=2).stderr
    assert "--ignore is empty" in run("script", *TINY, "--ignore", "", status=2).stderr
    assert "--focus and --ignore take" in run("script", *TINY, "--focus", "nothing").stderr


THREADS = {(1, 1): "sha256sum", (1, 2): "worker-1", (1, 3): "worker-12", (4, 4): "pool-1-thread-2", (5, 5): "io7"}


@pytest.mark.parametrize("flags, expected", [
    ("--exclude-comms worker-1,io7", {"sha256sum": 1, "worker-12": 1, "pool-1-thread-2": 1}),
    ("--exclude-pid 1", {"pool-1-thread-2": 1, "io7": 1}),
    ("--pid 1 --exclude-tid 2-3", {"sha256sum": 1}),
    ("--merge-threads", {"sha256sum": 1, "worker-*": 2, "pool-*-thread-*": 1, "io*": 1}),
    ("--merge-threads --comms worker-*", {"worker-*": 2}),
])
def test_threads(tmp_path, flags, expected):
    program = Program()
    for (pid, tid), name in THREADS.items():
        program.recording.comm(pid, name, tid=tid)
        program.sample("work", 1, pid=pid, tid=tid)
    args = [*program.write(tmp_path / "perf.data"), *flags.split()]
    assert folded(*args) == {(name, "work"): count for name, count in expected.items()}
    assert sorted(rows(run("report", *args, "-g", "none", "-F", "sample,comm").stdout)) == \
        sorted(f"{count} {name}" for name, count in expected.items())


def around(tmp_path, epoch_second):
    """Samples at seconds 97 to 103, of which 100 is that moment."""
    recording = Recording(arch="s390x")
    recording.features[Feature.CLOCK_DATA] = recording.pack("IIQQ", 1, 1, epoch_second * 10**9, 100 * 10**9)
    for second in range(97, 104):
        recording.sample(7, 0x1000, time=second * 10**9)
    return ["script", "-F", "time", "-i", recording.write(tmp_path / "perf.data")]


NEW_YEAR_2026 = 1767225600
END_OF_SUMMER_2026 = 1792890000  # Clocks in central Europe go back from 03:00 to 02:00.
EUROPE = "CET-1CEST,M3.5.0,M10.5.0/3"


@pytest.mark.parametrize("moment, zone, times, seconds", [
    (NEW_YEAR_2026, "UTC", "23:59:59,00:00:01", [99, 100, 101]),
    (NEW_YEAR_2026, "UTC", "23:59:58.5,00:00", [99, 100]),
    (NEW_YEAR_2026, EUROPE, "01:00:02,", [102, 103]),
    (NEW_YEAR_2026, "UTC", ",23:59:57 00:00:03,00:00:09", [97, 103]),
    (NEW_YEAR_2026, EUROPE, "2026-01-01T00:00:01Z,2025-12-31 19:00:02 -0500", [101, 102]),
    (NEW_YEAR_2026, "UTC", "Dec 31 23:59:59,Jan  1 00:00:00", [99, 100]),
    (NEW_YEAR_2026, "UTC", "01/Jan/2026:02:00:03 +02:00", [103]),
    (NEW_YEAR_2026, "UTC", "2020-01-01 00:00,23:59:57", [97]),
    (END_OF_SUMMER_2026, EUROPE, "02:59:59,02:00:01", [99, 100, 101]),
])
def test_time_of_day(tmp_path, moment, zone, times, seconds):
    printed = run(*around(tmp_path, moment), "--time", times, env={"TZ": zone}).stdout
    assert [int(line.split(".")[0]) for line in printed.splitlines()] == seconds


@pytest.mark.parametrize("times", ["00:00:02,00:00:01", "25:00,", "00:00:01,123", "00:00:01,00:00:02,00:00:03", ":"])
def test_a_wrong_time_of_day(tmp_path, times):
    assert "times of day" in run(*around(tmp_path, NEW_YEAR_2026), "--time", times, status=2, env={"TZ": "UTC"}).stderr


def test_time_of_day_needs_a_clock():
    assert "-k CLOCK_MONOTONIC" in run("script", *TINY, "--time", "10:00,11:00", status=1).stderr
