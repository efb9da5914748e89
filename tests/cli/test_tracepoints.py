"""Payloads are printed by their format, and neither a bad format nor a bad payload does harm."""
import json

import pytest

from support.program import run
from support.specimens import tracepoint
from support.synthetic import DEFAULT_FIELDS, Field, Recording
from support.tracepoints import every_field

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


def exported(*args):
    return [json.loads(line) for line in run("export", "--format", "jsonl", *args).stdout.splitlines()]


@pytest.mark.parametrize("arch", ["x86_64", "s390x", "armhf"])
def test_jsonl_has_typed_fields(tmp_path, arch):
    path = every_field(arch).write(tmp_path / "perf.data")
    run("pack", "-i", path, "-o", tmp_path / "pack")
    for source in path, tmp_path / "pack":
        assert exported("-i", source)[0]["fields"] == {
            "small": -2, "big": 2**64 - 1, "owner": "0x1000", "comm": "a b", "args": [1, 2], "deltas": [-1, 3],
            "path": "/tmp", "near": "rel", "cpus": [5, 6], "state": 1, "rest": "end"}


def test_jsonl_leaves_out_fields_that_do_not_fit(tmp_path):
    [sample] = exported("-i", tracepoint("x86_64", path_place=60000).write(tmp_path / "perf.data"))
    assert "fields" not in sample


def test_jsonl_has_data_addresses_and_switches_on_request(tmp_path):
    recording = Recording()
    recording.add_event("page-faults", DEFAULT_FIELDS | Field.ADDR, config=2, context_switch=1)
    recording.comm(7, "demo")
    recording.sample(7, 0x10, address=0xbeef)
    recording.switch(7, is_out=True, is_preempted=True, time=2 * 10**9, cpu=3)
    recording.switch(8, is_out=False)
    args = ["-i", recording.write(tmp_path / "perf.data")]
    assert [line["data_address"] for line in exported(*args)] == ["0xbeef"]
    assert [line.get("switch") for line in exported(*args, "--show-switch-events")] == [None, "out", "in"]
    assert exported(*args, "--show-switch-events", "--pid", 7)[1:] == [
        {"switch": "out", "comm": "demo", "pid": 7, "tid": 7, "time": 2 * 10**9, "cpu": 3, "preempted": True}]


@pytest.mark.parametrize("keys, titles, first_row", [
    ("all.state", "state", "S"),
    ("state/raw,small", "state|small", "1|-2"),
    ("demo:all.comm,%1.path", "comm|path", "a b|/tmp"),
    ("common_pid,all.near", "common_pid|near", "7|rel"),
    ("trace_fields", "small|big|owner|comm|args|deltas|path|near|cpus|state|rest", "-2|18446744073709551615"),
    ("al.*", "small|big|owner|comm|args|deltas|path|near|cpus|state|rest", "-2|18446744073709551615"),
])
def test_report_sorts_by_fields(tmp_path, keys, titles, first_row):
    recording = every_field("s390x", states=[1, 2, 1, 1])
    recording.sample(7, 0x10, event=recording.add_event("cpu-clock"))
    text = run("report", "--stdio", "-t", "|", "--sort", keys, "-i", recording.write(tmp_path / "perf.data")).stdout
    lines = ["|".join(cell.strip() for cell in line.split("|")) for line in text.splitlines()]
    assert [line for line in lines if "Overhead" in line] == ["# Overhead|" + titles, "# Overhead"]
    share = "75.00%" if "state" in titles else "100.00%"
    assert next(line for line in lines if "%" in line).startswith(f"{share}|{first_row}")


def test_an_unknown_field_is_refused(tmp_path):
    path = every_field("x86_64").write(tmp_path / "perf.data")
    result = run("report", "--stdio", "--sort", "all.none", "-i", path, status=None)
    assert result.returncode and "'all.none' is not supported" in result.stderr
