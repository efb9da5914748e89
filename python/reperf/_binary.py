from __future__ import annotations

import operator
import os

from . import _native
from ._calls import Job, Option, Path, call, option_words
from ._profile import Store
from ._samples import Frame


class Binary:
    """A program, a library or a debug file, for turning its addresses into source lines."""

    def __init__(self, path: Path, *, store: Store | None = None, **options: Option) -> None:
        images = store._handle if store else None
        self._handle = call(lambda job: _native.binary_open(job, images, os.fsencode(path), option_words(options)))

    def frames(self, address: int) -> list[Frame]:
        """The inline chain, innermost first. It is empty if nothing is known there."""
        job = Job()
        code, rows = _native.binary_frames(job.handle, self._handle, operator.index(address))
        job.finish(code)
        return list(map(Frame._make, rows))
