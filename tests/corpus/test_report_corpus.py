"""report against perf's counts for the public recordings."""
import csv
from collections import Counter

import pytest

from support.program import CORPUS, run

PUBLIC = CORPUS / "public"


def table(name):
    return list(csv.reader((PUBLIC / name).read_text().splitlines()[1:], delimiter="\t"))


def count(counts, comm, binary, samples, period):
    # perf has no binary for a kernel address that no record maps; reperf has the kernel.
    binary = "[unknown]" if binary == "[kernel.kallsyms]" else binary
    # simpleperf maps compiled Java from a temporary file, which perf takes for a binary.
    binary = "JIT" if "_jit_app_cache" in binary or binary.startswith("[JIT") else binary
    counts[comm, binary, "samples"] += int(samples)
    counts[comm, binary, "period"] += int(period)


def reported_counts(path):
    """One table for each event. Events go by their order, as perf misnames simpleperf's."""
    text = run("report", "-i", path, "--no-children", "--no-group", "--no-branch-stack", "-g", "none",
               "-F", "comm,dso,sample,period", "-t", "\t").stdout
    events = []
    for line in text.splitlines():
        if line.startswith("# Samples: "):
            events.append(Counter())
        elif line and line[0] != "#":
            cells = [cell.strip() for cell in line.split("\t")]
            count(events[-1], *cells)
            count(events[-1], "*", "*", *cells[2:])
    return events


def perfs_counts(name):
    events = {}
    for file, event, comm, binary, samples, period, _ in table("COUNTS.tsv"):
        if file == name and int(samples):
            count(events.setdefault(event, Counter()), comm, binary, samples, period)
    return list(events.values())


@pytest.mark.parametrize("name", [entry[0] for entry in table("MANIFEST.tsv")])
def test_public_recording(name):
    run("report", "--stdio", "-i", PUBLIC / name)
    reported, expected = reported_counts(PUBLIC / name), perfs_counts(name)
    assert len(reported) == len(expected)
    for ours, perfs in zip(reported, expected):
        assert {key: ours[key] for key in perfs} == dict(perfs)
