"""The reader against the corpus's manifest and what the targets' own perf printed."""
import re

import pytest

from support.program import CORPUS, public_recordings, run

PUBLIC = CORPUS / "public"
# Those recorded by perf 6.12, whose text is the model.
RECENT = sorted(path for arch in ("x86_64", "aarch64", "armhf", "riscv64")
                for path in CORPUS.glob(f"{arch}/*/perf.data"))


def name_of(path):
    return str(path.parent.relative_to(CORPUS))


@pytest.mark.parametrize("entry", public_recordings(), ids=lambda entry: entry["file"])
def test_sample_count_and_period_sum(entry):
    result = run("script", "-F", "period", "-i", PUBLIC / entry["file"])
    periods = [int(word) for word in result.stdout.split()]
    assert (len(periods), sum(periods)) == (int(entry["samples"]), int(entry["total period"]))
    assert "damaged" not in result.stderr


@pytest.mark.parametrize("path", RECENT, ids=name_of)
def test_evlist(path):
    assert run("evlist", "-v", "-i", path).stdout == (path.parent / "expected/evlist.txt").read_text()


@pytest.mark.parametrize("path", RECENT, ids=name_of)
def test_header(path):
    def undated(text):
        return re.sub("captured on.*", "", text)

    expected = (path.parent / "expected/header.txt").read_text()
    assert undated(run("script", "--header-only", "-i", path).stdout) == undated(expected)


@pytest.mark.parametrize("name", ["x86_64/system-wide", "s390x/system-wide", "i686/hello-probe"])
def test_tracepoint_payloads(name):
    def payloads(text):
        return re.findall(r"(?:sched:sched_switch|probe:sys_close): (.*)", text)

    expected = payloads((CORPUS / name / "expected/script.txt").read_text())
    assert expected and payloads(run("script", "-i", CORPUS / name / "perf.data").stdout) == expected
