"""Recordings, with the options to read them by."""
from __future__ import annotations

import functools
import os
from collections.abc import Iterable, Iterator, Mapping

from . import _native
from ._calls import Option, Path, call, option_words, words
from ._errors import UsageError
from ._flame_graph import FlameGraph
from ._samples import DEFAULT_COLUMNS, Sample, Samples
from ._sums import Function, Sums


class Store:
    """Keeps what was read from binaries, and what each symdir held, for the profiles that are opened with it."""

    def __init__(self) -> None:
        self._handle = _native.store_new()


class Profile:
    """The result of open(). Each method reads the recordings anew, and its keywords replace those of open()."""

    def __init__(self, inputs: Path | Iterable[Path], store: Store | None, options: Mapping[str, Option]) -> None:
        self._names = words(inputs)
        self._store = store._handle if store else None
        self._options = {keyword: option_words({keyword: value}) for keyword, value in options.items()}
        self._input = self._open(self._options.values())

    def _open(self, options: Iterable[tuple[bytes, ...]]) -> _native.Input:
        spelled = sum(options, ())
        return call(lambda job: _native.open(job, self._store, self._names, spelled))

    def _input_without(self, replaced: Mapping[str, Option], added: tuple[bytes, ...] = ()) -> _native.Input:
        if not added and self._options.keys().isdisjoint(replaced):
            return self._input
        return self._open([*(own for keyword, own in self._options.items() if keyword not in replaced), added])

    def _input_with(self, options: Mapping[str, Option]) -> _native.Input:
        return self._input_without(options, option_words(options))

    def __repr__(self) -> str:
        rest = f" and {len(self._names) - 1} more" if len(self._names) > 1 else ""
        return f"<reperf.Profile of {os.fsdecode(self._names[0])!r}{rest}>"

    def samples(self, *more: str, columns: Iterable[str] = DEFAULT_COLUMNS, **options: Option) -> Samples:
        """The table of samples. `more` adds to its columns; reperf.COLUMNS lists them all."""
        chosen = dict.fromkeys([*([columns] if isinstance(columns, str) else columns), *more])
        if not chosen:
            raise UsageError("name at least one column")
        return Samples(self._input_with(options), chosen)

    def __iter__(self) -> Iterator[Sample]:
        return iter(self.samples())

    def collect(self, **options: Option) -> Sums:
        """Add the samples up, to merge them with others or to ask several questions of one reading."""
        source = self._input_with(options)
        return Sums(call(lambda job: _native.collect(job, source)))

    def functions(self, **options: Option) -> list[Function]:
        """Event by event, the highest self_period first. pandas and Polars take the list as a table."""
        return self.collect(**options).functions()

    def export(self, path: Path, **options: Option) -> None:
        """As `reperf export`. The name's ending or `format` picks the format."""
        source = self._input_without(options)
        call(lambda job: _native.export(job, source, os.fsencode(path), option_words(options)))

    def pack(self, path: Path, **options: Option) -> None:
        """As `reperf pack`."""
        source = self._input_with(options)
        call(lambda job: _native.pack(job, source, os.fsencode(path)))

    def flame_graph(self, **options: Option) -> FlameGraph:
        return FlameGraph(lambda path: self.export(path, **options))

    @functools.cached_property
    def _picture(self) -> FlameGraph:
        return self.flame_graph()

    def _repr_html_(self) -> str:
        return self._picture._repr_html_()

    def _repr_svg_(self) -> str:
        return self._picture.svg


def open(inputs: Path | Iterable[Path] = "perf.data", *, store: Store | None = None, **options: Option) -> Profile:
    """Open a recording, an archive, a pack, a folder, a pattern or "@LIST", or a list of those.

    The keywords are `jobs`, and the options that find binaries, shape stacks or filter.
    """
    return Profile(inputs, store, options)


def list_files(inputs: Path | Iterable[Path]) -> list[tuple[str, int]]:
    """The files that open() would read, each with its size in bytes."""
    names = words(inputs)
    return [(os.fsdecode(path), size) for path, size in call(lambda job: _native.list_files(job, names))]
