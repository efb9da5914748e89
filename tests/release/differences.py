"""Where this build means to differ from the release. Any other difference fails the comparison."""
import hashlib
import re
from dataclasses import dataclass

# For each view for people, the flags that turn off what it has come to do by default. This build
# must draw the release's stacks with them, and the release's totals without them.
NEW_DEFAULTS_OFF = {
    "svg": ["--no-merge-rare-threads"],
    "firefox": [],
    "speedscope": [],
    "html": [],
}


@dataclass(frozen=True)
class Difference:
    """A wrong result of the release. With it corrected, the outputs must be the same to the byte."""
    wrong: str  # What the release got wrong, in a sentence.
    cases: str  # A pattern for the whole name of each case in which it shows: "RECORDING: COMMAND LINE".
    old: str  # A pattern for the release's text, in which ^ and $ match at each line.
    new: str  # What stands in its place, as for re.sub.

    def applies_to(self, case):
        return re.fullmatch(self.cases, case.name) is not None

    def correct(self, case, released, current):
        return re.sub(self.old, self.new, released, flags=re.MULTILINE)


def digest(text):
    return hashlib.sha256(text.encode()).hexdigest()[:12]


@dataclass(frozen=True)
class Resummed:
    """For a correction that no pattern can describe, such as a longer stack that moves all of a report's figures.

    It accepts one output for each case, so the next change to that output fails again. Show the
    correction itself with a Difference in `script`, or in a test against an independent answer.
    """
    wrong: str
    digests: dict  # By the name of the case. A failing case prints its entry.

    def applies_to(self, case):
        return case.name in self.digests

    def correct(self, case, released, current):
        return current if digest(current) == self.digests[case.name] else released


# A row that corrects nothing fails. For example:
#   Difference("A thread that is named by exec kept its parent's name",
#              r"x86_64/compat: script.*", r"^sh( +212 )", r"mix\1"),
DIFFERENCES = [
]
