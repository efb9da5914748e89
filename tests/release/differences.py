"""Where this build means to differ from the release. Any other difference fails the comparison."""
import re
from dataclasses import dataclass

# For each view for people, the flags that turn off what it has come to do by default. This build
# must draw the release's stacks with them, and the release's totals without them.
NEW_DEFAULTS_OFF = {
    "svg": [],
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

    def correct(self, text):
        return re.sub(self.old, self.new, text, flags=re.MULTILINE)


# A row that corrects nothing fails. For example:
#   Difference("A thread that is named by exec kept its parent's name",
#              r"x86_64/compat: script.*", r"^sh( +212 )", r"mix\1"),
DIFFERENCES = [
]
