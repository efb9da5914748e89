"""Calling the library: keywords as options, codes as exceptions, notes as warnings, and Ctrl-C."""
from __future__ import annotations

import os
import sys
import threading
import warnings
from collections.abc import Callable, Iterable, Mapping
from concurrent.futures import Future, wait
from typing import TypeVar, Union

from . import _errors, _native

Path = Union[str, bytes, "os.PathLike[str]", "os.PathLike[bytes]"]
Option = Union[None, bool, int, float, Path, Iterable[Union[int, Path]]]
Result = TypeVar("Result")


def words(names: Path | Iterable[Path]) -> tuple[bytes, ...]:
    return (os.fsencode(names),) if isinstance(names, (str, bytes, os.PathLike)) else tuple(map(os.fsencode, names))


def _spell(value: object) -> bytes:
    return os.fsencode(value if isinstance(value, (bytes, os.PathLike)) else str(value))


def option_words(options: Mapping[str, Option]) -> tuple[bytes, ...]:
    """A list repeats its option. An empty one gives an empty value, so that a filter does not select everything."""
    spelled = []
    for keyword, value in options.items():
        name = keyword.replace("_", "-").encode()
        if isinstance(value, bool):
            spelled.append((b"--" if value else b"--no-") + name)
        elif isinstance(value, Iterable) and not isinstance(value, (str, bytes)):
            spelled += [b"--" + name + b"=" + _spell(item) for item in list(value) or [""]]
        elif value is not None:
            spelled.append(b"--" + name + b"=" + _spell(value))
    return tuple(spelled)


def _users_stack_level() -> int:
    """For warnings.warn() in the caller: the first frame outside this package."""
    level, frame = 1, sys._getframe(1)
    while frame.f_back and frame.f_globals.get("__package__") == __package__:
        level, frame = level + 1, frame.f_back
    return level


class Job:
    def __init__(self) -> None:
        self.handle = _native.job_new()
        self.message = ""
        self.notes: list[str] = []
        self.bad_recordings = 0

    def run(self, call: Callable[[_native.Job], Result]) -> Result:
        """Python sees Ctrl-C only on its main thread and outside C, so a long call runs on another."""
        if threading.current_thread() is not threading.main_thread():
            return call(self.handle)
        outcome: Future[Result] = Future()

        def work() -> None:
            try:
                outcome.set_result(call(self.handle))
            except Exception as error:
                outcome.set_exception(error)

        thread = threading.Thread(target=work, name="reperf", daemon=True)
        try:
            thread.start()
            # The signal may go to one of the library's threads, and then does not end a wait.
            while not wait([outcome], timeout=0.1).done:
                pass
        except BaseException:
            _native.job_cancel(self.handle)
            if thread.is_alive():
                thread.join()
            raise
        return outcome.result()

    def read_outcome(self, code: int) -> _errors.Error | None:
        message, self.notes, self.bad_recordings = _native.job_outcome(self.handle)
        self.message = message.decode(errors="replace")
        return _errors.BY_CODE.get(code, _errors.Error)(self.message) if code else None

    def warn(self) -> None:
        if self.notes:
            warnings.warn("\n".join(self.notes), _errors.Note, stacklevel=_users_stack_level())

    def finish(self, code: int, warns: bool = True) -> None:
        error = self.read_outcome(code)
        if warns:
            self.warn()
        if error:
            raise error


def call(function: Callable[[_native.Job], tuple[int, Result]]) -> Result:
    job = Job()
    code, result = job.run(function)
    job.finish(code)
    return result
