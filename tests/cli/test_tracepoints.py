"""Payloads are printed by their format, and neither a bad format nor a bad payload does harm."""
import pytest

from support.program import run
from support.specimens import tracepoint

MISMATCH = "[payload does not match its format]"


def trace(tmp_path, recording, **options):
    return run("script", "-F", "event,trace", "-i", recording.write(tmp_path / "perf.data", **options))


@pytest.mark.parametrize("arch", ["x86_64", "s390x"])
@pytest.mark.parametrize("pipe", [False, True])
def test_payload(tmp_path, arch, pipe):
    assert trace(tmp_path, tracepoint(arch), pipe=pipe).stdout.strip() == (
        r"demo:hit: count=-5 tag=abc path=/a\x1bb")


@pytest.mark.parametrize("fault", [
    dict(payload_size=12),
    dict(path_place=60000),
    dict(print_format='"%s", __print_hex(REC->tag, REC->count)', count=2**30),
    dict(print_format='"%d", REC->tag[REC->count]', count=2**30),
])
def test_a_payload_is_never_read_past_its_end(tmp_path, fault):
    assert MISMATCH in trace(tmp_path, tracepoint("x86_64", **fault)).stdout


@pytest.mark.parametrize("print_format", [
    '"%d", 1 / REC->count',
    '"%d", ' + "(" * 200000 + "1" + ")" * 200000,
    '"%s", __print_flags(REC->count, "|", { 1 / 0, "A" })',
    '"%s %s %d", REC->',
], ids=["division", "nesting", "constant division", "cut"])
def test_a_bad_format_costs_only_the_payload(tmp_path, print_format):
    assert trace(tmp_path, tracepoint("x86_64", print_format, count=0)).stdout.split()[0] == "demo:hit:"


def test_report_has_a_row_for_each_payload(tmp_path):
    recording = tracepoint("s390x", count=1)
    recording.records += tracepoint("s390x", count=2).records * 3
    args = ["report", "--stdio", "-q", "-i", recording.write(tmp_path / "perf.data")]
    rows = [line.split()[:2] for line in run(*args).stdout.splitlines() if line]
    assert rows == [["75.00%", "count=2"], ["25.00%", "count=1"]]
    assert run(*args, "--sort", "dso").stdout.split()[0] == "100.00%"
