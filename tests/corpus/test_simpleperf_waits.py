"""Waits in recordings of simpleperf's, against the figures of its own reports."""
from support.program import CASES, CORPUS, run
from support.waits import table


def test_the_form_with_switch_records():
    recording = ["-i", CORPUS / "public/simpleperf/perf_with_trace_offcpu_v2.data"]
    assert table("state", *recording, "--state", "running") == {"running": 52_000}
    assert round(sum(table("state", *recording, "--off-cpu").values()) * 1000) == 344_124_304


def test_the_older_form():
    data = CASES / "android/perf_with_trace_offcpu.data"
    report = run("report", "--stdio", "--wall", "-g", "none", "-i", data).stdout
    assert [line.split()[0] for line in report.splitlines() if "SleepFunction" in line] == ["38.76%"]
