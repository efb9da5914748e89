"""A pack answers as its recording does, with the binaries gone."""
import pytest

from support.packs import assert_pack_answers_alike
from support.program import ARCHITECTURES, CORPUS, corpus, public_recordings

RECORDINGS = [(arch, path.parent.name) for arch in ARCHITECTURES
              for path in sorted((CORPUS / arch).glob("*/perf.data"))]
COMMANDS = [["script"], ["report", "--stdio"], ["export", "--format", "folded"]]


@pytest.mark.parametrize("arch, recording", RECORDINGS)
def test_corpus(tmp_path, arch, recording):
    assert_pack_answers_alike(tmp_path, corpus(arch, recording), [*COMMANDS, ["doctor", "--json"]])


@pytest.mark.parametrize("row", public_recordings(), ids=lambda row: row["file"])
def test_public(tmp_path, row):
    everything = ["script", "--header", "-I", "--ns", "--show-task-events", "--show-mmap-events",
                  "--show-switch-events", "--show-lost-events"]
    assert_pack_answers_alike(tmp_path, ["-i", CORPUS / "public" / row["file"]],
                              [*COMMANDS, everything, ["report", "--stats"]])
