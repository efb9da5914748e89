"""Waits in a recording of simpleperf's, against the figures of its own reports."""
from support.program import CORPUS
from support.waits import table


def test_the_form_with_switch_records():
    recording = ["-i", CORPUS / "public/simpleperf/perf_with_trace_offcpu_v2.data"]
    assert table("state", *recording, "--state", "running") == {"running": 52_000}
    assert round(sum(table("state", *recording, "--off-cpu").values()) * 1000) == 344_124_304
