"""Exports of whole programs, with kernel frames, threads and stitched stacks, agree with report."""
import json
import subprocess
from collections import Counter

import pytest
from support.exports import report_totals
from support.program import ARCHITECTURES, CORPUS, corpus, run


@pytest.mark.parametrize("arch", ARCHITECTURES)
def test_formats_agree(arch):
    recording = [*corpus(arch, "mix-dwarf"), "--stitch"]

    def text(form):
        return run("export", *recording, "--format", form).stdout

    periods, samples = report_totals(recording, "comm")
    lines = [line.rsplit(" ", 1) for line in text("folded").splitlines()]
    folded, streamed, by_thread = Counter(), Counter(), Counter()
    for stack, period in lines:
        thread, *frames = stack.split(";")
        folded[thread, len(frames)] += int(period)
        by_thread[thread] += int(period)
    for sample in map(json.loads, text("jsonl").splitlines()):
        streamed[sample["comm"], len(sample["frames"])] += sample["period"]
    assert by_thread == periods and streamed == folded
    threads, profiles = json.loads(text("firefox"))["threads"], json.loads(text("speedscope"))["profiles"]
    assert sum(thread["samples"]["length"] for thread in threads) == samples.total()
    assert sum(profile["endValue"] for profile in profiles) == periods.total()


@pytest.mark.parametrize("is_piped", [False, True])
@pytest.mark.parametrize("name", ["quipper/perf.data.callgraph-3.8", "quipper/perf.data.i686-3.4",
                                  "simpleperf/perf_with_trace_offcpu_v2.data",
                                  "simpleperf/perf_with_tracepoint_event.data"])
def test_perf_reads_the_exports_of_other_recorders(tmp_path, name, is_piped):
    source, path = ["-i", CORPUS / "public" / name], tmp_path / "out.data"
    piped = run("export", "--format", "perf", *source, "-o", "-" if is_piped else path, text=False).stdout
    theirs = subprocess.run(["perf", "script", "-fG", "-F", "tid", "-i", "-" if is_piped else path], input=piped,
                            capture_output=True, check=True).stdout
    assert [line.split()[0] for line in theirs.decode().splitlines()] == run(
        "script", "-F", "tid", *source).stdout.split()
