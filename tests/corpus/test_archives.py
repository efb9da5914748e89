"""An archive answers as its originals do."""
import pytest

from support.program import corpus, run


@pytest.mark.parametrize("arch, recording", [("x86_64", "mix-dwarf"), ("armhf", "mix-dwarf"), ("x86_64", "threads"),
                                             ("x86_64", "compat")])
def test_archive_prints_the_same(tmp_path, arch, recording):
    run("archive", *corpus(arch, recording), "--source", "-o", tmp_path / "archive")
    commands = [["script"], ["report", "--stdio"], ["annotate", "--stdio", "--percent-limit", "2"]]
    for command in commands if recording == "mix-dwarf" else commands[:1]:
        assert run(*command, "-i", tmp_path / "archive").stdout == run(*command, *corpus(arch, recording)).stdout
