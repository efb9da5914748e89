"""This build prints what the release printed, apart from the listed differences."""
import pytest

from release.cases import CORPUS_CASES
from release.comparison import check, outputs
from release.differences import DIFFERENCES

CASES = CORPUS_CASES


@pytest.mark.parametrize("case", CASES, ids=lambda case: case.name)
def test_same_output(case):
    check(case)


def test_every_listed_difference_still_occurs():
    def occurs(difference):
        olds = (outputs(case)[0] for case in CASES if difference.applies_to(case))
        return any(difference.correct(old) != old for old in olds)

    assert [difference.wrong for difference in DIFFERENCES if not occurs(difference)] == []
