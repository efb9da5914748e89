"""The comparison can fail. Here "this build" is the release with its output changed."""
import pytest

from release import comparison
from release.case import Case
from release.comparison import check, occurs, outputs
from release.differences import NEW_DEFAULTS_OFF, Difference, Resummed, digest
from release.flag_cases import TINY
from release.programs import RELEASED

SCRIPT = Case(TINY, "script")
RENAME = "| sed s/middle/centre/"


@pytest.fixture
def change(tmp_path, monkeypatch):
    """Gives the program more arguments, or a filter for its output."""
    def apply(ending):
        program = tmp_path / "reperf"
        program.write_text(f'#!/bin/sh\n"{RELEASED}" "$@" {ending}\n')
        program.chmod(0o755)
        monkeypatch.setattr(comparison, "REPERF", program)

    for view in NEW_DEFAULTS_OFF:
        monkeypatch.setitem(NEW_DEFAULTS_OFF, view, [])
    return apply


def is_accepted(case, *differences):
    try:
        check(case, differences)
    except pytest.fail.Exception:
        return False
    return True


@pytest.mark.parametrize("ending", ["--time 0%-99%", "--max-stack 3"])
@pytest.mark.parametrize("form", ["folded", "pprof", "jsonl", *NEW_DEFAULTS_OFF])
def test_a_lost_sample_or_frame_is_noticed(change, form, ending):
    change(ending)
    assert not is_accepted(Case(TINY, f"export --format {form}"))


@pytest.mark.parametrize("line", ["export --format jsonl", "doctor --json"])
def test_json_may_gain_a_field_but_not_lose_one(change, line):
    change("| jq -c '.added = 1'")
    assert is_accepted(Case(TINY, line))
    change("| jq -c 'del(.frames)'")
    assert not is_accepted(Case(TINY, line))


def test_a_difference_hides_no_other_and_must_occur(change):
    change(RENAME)
    differences = [Difference("A wrong name", ".*: script", "middle", "centre"),
                   Resummed("A wrong name", {SCRIPT.name: digest(outputs(SCRIPT)[1])})]
    assert all(is_accepted(SCRIPT, difference) and occurs(difference, [SCRIPT]) for difference in differences)
    change(f"{RENAME} | sed s/outer/other/")
    assert not any(is_accepted(SCRIPT, difference) for difference in differences)
    change("")
    assert not any(occurs(difference, [SCRIPT]) for difference in differences)
