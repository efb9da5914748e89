"""`reperf compare`."""
from __future__ import annotations

import json
from collections.abc import Iterable, Mapping
from typing import Any

from . import _native
from ._calls import Job, Option, Path, option_words
from ._errors import THRESHOLD, Error
from ._profile import Profile, open


class Comparison(dict[str, Any]):
    """The fields of `compare --json`. text() and markdown() read the recordings again, and word the same."""

    def __init__(self, old: Profile, new: Profile, options: Mapping[str, Option]) -> None:
        self._sides = [side._input_without(options) for side in (old, new)]
        self._options = option_words(options)
        text, self._failure = self._run(b"--json", warns=True)
        super().__init__(json.loads(text))

    def _run(self, *more: bytes, warns: bool = False) -> tuple[str, str]:
        job = Job()
        code, text = job.run(lambda handle: _native.compare(handle, self._sides[0], self._sides[1],
                                                            self._options + more))
        job.finish(0 if code == THRESHOLD else code, warns)
        return text, job.message

    def text(self) -> str:
        return self._run()[0]

    def markdown(self) -> str:
        return self._run(b"--markdown")[0]

    __str__ = text
    _repr_markdown_ = markdown


class ThresholdError(Error):
    """The total grew by more than `fail_above`."""

    comparison: Comparison


def compare(old: Profile | Path | Iterable[Path], new: Profile | Path | Iterable[Path],
            **options: Option) -> Comparison:
    """Say whether it got slower, and where that starts. Each side keeps the options that it was opened with."""
    comparison = Comparison(old if isinstance(old, Profile) else open(old),
                            new if isinstance(new, Profile) else open(new), options)
    if comparison._failure:
        error = ThresholdError(comparison._failure)
        error.comparison = comparison
        raise error
    return comparison
