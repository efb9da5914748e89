"""This build prints what the release printed, apart from the listed differences."""
import gzip
import itertools
from pathlib import Path

import pytest

from release.case import Case, opening
from release.cases import CORPUS_CASES
from release.comparison import check, occurs
from release.differences import DIFFERENCES
from release.flag_cases import FLAG_CASES, NOT_IN_CASES, TINY
from release.programs import RELEASED, commands, execute, options, output
from release.word_cases import VOCABULARIES, accepted_cases
from support.program import REPERF

CASES = list(dict.fromkeys(CORPUS_CASES + FLAG_CASES))
SUFFIXES = {"folded": ".folded .collapsed .folded.gz", "svg": ".svg .svgz", "pprof": ".pprof .pb.gz .prof",
            "firefox": ".json .json.gz", "speedscope": ".speedscope.json", "jsonl": ".jsonl .ndjson", "html": ".html"}


@pytest.mark.parametrize("case", CASES, ids=lambda case: case.name)
def test_same_output(case):
    check(case)


@pytest.mark.parametrize("vocabulary", VOCABULARIES)
def test_words_and_their_abbreviations(vocabulary):
    for case in accepted_cases(vocabulary):
        check(case)


def test_every_listed_difference_still_occurs():
    def cases():
        return itertools.chain(CASES, itertools.chain.from_iterable(map(accepted_cases, VOCABULARIES)))

    assert [difference.wrong for difference in DIFFERENCES if not occurs(difference, cases())] == []


@pytest.mark.parametrize("command", commands(RELEASED))
def test_every_released_flag_has_a_case(command):
    excused = " ".join(NOT_IN_CASES.values()).split()
    given = {word.replace("--no-", "--") for case in CASES if case.words[0] == command for word in case.words}
    assert [name for name in options(RELEASED, command) if f"--{name}" not in given
            and not {command, f"--{name}", f"{command}:--{name}"}.intersection(excused)] == []


@pytest.mark.parametrize("line", ["report", "annotate leaf", "diff i686/tiny-dwarf/perf.data"])
def test_settings(line, monkeypatch):
    case = Case(TINY, line)
    usual = output(RELEASED, *case.words)
    monkeypatch.setenv("PERF_CONFIG", str(Path(__file__).with_name("perfconfig")))
    assert output(RELEASED, *case.words) != usual
    check(case)


@pytest.mark.parametrize("form", SUFFIXES)
def test_the_name_of_an_export_chooses_its_format(tmp_path, form):
    def unzipped(data):
        return (True, gzip.decompress(data)) if data.startswith(b"\x1f\x8b") else (False, data)

    for suffix in SUFFIXES[form].split():
        path, are_zipped = tmp_path / f"out{suffix}", set()
        for program in RELEASED, REPERF:
            output(program, "export", *opening(TINY), "-o", path)
            is_zipped, data = unzipped(path.read_bytes())
            assert data == unzipped(execute(program, "export", *opening(TINY), "--format", form).stdout)[1]
            are_zipped.add(is_zipped)
            path.unlink()
        assert len(are_zipped) == 1


@pytest.mark.parametrize("line, status", [
    ("script -i absent.data", 1), ("report -i public/LICENSES.txt", 1), (f"script -i {TINY}/perf.data -F cpu", 1),
    (f"script -i {TINY}/perf.data -F brstack", 1), (f"annotate -i {TINY}/perf.data absent", 1),
    ("addr2line -e absent 0", 1), ("report --absent", 2), ("absent", 2), ("", 2),
    ("--version", 0), ("version", 0), ("help report", 0), (f"--no-pager --buildid-dir . evlist -i {TINY}/perf.data", 0),
    *((f"generate {kind}", 0) for kind in ("man", "man report", "bash", "zsh", "fish")),
])
def test_exit_status(line, status):
    assert [execute(program, *line.split()).returncode for program in (RELEASED, REPERF)] == [status, status]
