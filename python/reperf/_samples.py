"""Samples as a stream: of Arrow batches, or of plain objects."""
from __future__ import annotations

import atexit
import time
from collections.abc import Iterable, Iterator
from datetime import datetime, timedelta, timezone
from typing import Any, NamedTuple

from . import _native
from ._calls import Job, words
from ._errors import Error

COLUMNS = tuple(name for name, _ in _native.columns())
DEFAULT_COLUMNS = tuple(name for name, is_default in _native.columns() if is_default)
_EPOCH = datetime.fromtimestamp(0, timezone.utc)
_open_streams: set[Job] = set()


@atexit.register
def _stop_streams() -> None:
    """After a LIMIT or Ctrl-C, DuckDB leaves pyarrow reading on a thread, which crashes if the process ends."""
    for job in list(_open_streams):
        _native.job_cancel(job.handle)
    # One that nobody reads never ends.
    deadline = time.monotonic() + 0.5
    while _open_streams and time.monotonic() < deadline:
        time.sleep(0.01)


class Frame(NamedTuple):
    """One function on a stack. What is unknown is None."""

    function: str | None
    binary: str | None
    address: int | None
    file: str | None
    line: int | None
    inlined: bool
    kernel: bool


class Sample(NamedTuple):
    """What was not recorded is None. The last three are None unless their columns were asked for."""

    time: int | None
    event: str
    period: int
    comm: str
    pid: int | None
    tid: int | None
    cpu: int | None
    host: str | None
    stack: list[str]
    stack_end: str
    recording: str
    cgroup: str | None
    ip: int | None
    data_address: int | None
    state: str | None
    waker: str | None
    timestamp: datetime | None
    frames: list[Frame] | None
    fields: dict[str, int | str | list[int]] | None


class Samples:
    """A table that any Arrow reader takes, and an iterable of Sample. Each use reads the recordings anew.

    After a reading, `notes` has what there was to say, and `bad_recordings` counts the recordings that were
    skipped or read only in part. If it failed, an Arrow reader raises its own exception, and `error` is ours.
    """

    def __init__(self, source: _native.Input, columns: Iterable[str]) -> None:
        self._input = source
        self.columns = tuple(columns)
        self.notes: list[str] = []
        self.bad_recordings = 0
        self.error: Error | None = None
        self._open(Job(), self.columns)

    def __repr__(self) -> str:
        return f"<reperf.Samples with {', '.join(self.columns)}>"

    def _open(self, job: Job, columns: Iterable[str]) -> _native.Samples:
        code, stream = _native.samples_open(job.handle, self._input, words(columns))
        job.finish(code)
        return stream

    def _finish(self, job: Job, code: int) -> None:
        error = job.read_outcome(code)
        # A reader may open one more stream only for its schema, and drop that last.
        if error or job.notes:
            is_news = job.notes != self.notes
            self.error, self.notes, self.bad_recordings = error, job.notes, job.bad_recordings
            if is_news:
                job.warn()

    def __arrow_c_schema__(self) -> object:
        return _native.arrow_schema(self._open(Job(), self.columns))

    def __arrow_c_stream__(self, requested_schema: object = None) -> object:
        def on_end(code: int) -> None:
            _open_streams.discard(job)
            self._finish(job, code)

        job, self.error = Job(), None
        _open_streams.add(job)
        return _native.arrow_stream(job.handle, self._input, words(self.columns), on_end)

    def __iter__(self) -> Iterator[Sample]:
        job, self.error = Job(), None
        stream = self._open(job, dict.fromkeys(DEFAULT_COLUMNS + self.columns))
        has_frames, has_fields = "frames" in self.columns, not {"fields", "numbers"}.isdisjoint(self.columns)
        is_last = False
        while not is_last:
            code, (rows, is_last) = _native.samples_take(job.handle, stream, has_frames)
            for *plain, timestamp, frames, fields in rows:
                rest: list[Any] = [None if timestamp is None else _EPOCH + timedelta(microseconds=timestamp // 1000),
                                   list(map(Frame._make, frames)) if has_frames else None,
                                   dict(fields) if has_fields else None]
                yield Sample._make(plain + rest)
        self._finish(job, code)
        if self.error:
            raise self.error
