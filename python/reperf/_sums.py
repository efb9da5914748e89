"""Samples added up by thread and stack."""
from __future__ import annotations

import os
from collections.abc import Iterable
from typing import Any, NamedTuple

from . import _native
from ._calls import Option, Path, call, option_words, words
from ._errors import UsageError
from ._flame_graph import FlameGraph


class Function(NamedTuple):
    """Its cost in one event: `self` where it is a stack's first frame, and `total` where it is any."""

    event: str
    name: str
    binary: str
    inlined: bool
    self_samples: int
    self_period: int
    total_samples: int
    total_period: int


class Sums:
    """The result of Profile.collect(). It needs no file any more."""

    def __init__(self, handle: _native.Profile) -> None:
        self._handle = handle

    def merge(self, other: Sums) -> None:
        """Add the other's samples to these. No other thread may use these meanwhile."""
        if other._handle is self._handle:
            raise UsageError("sums cannot be merged into themselves")
        _native.profile_merge(self._handle, other._handle)

    def functions(self) -> list[Function]:
        """Event by event, the highest self_period first. pandas and Polars take the list as a table."""
        return list(map(Function._make, _native.profile_functions(self._handle)))

    def export(self, path: Path, **options: Option) -> None:
        """As `reperf export`, for the formats folded, svg and pprof."""
        call(lambda job: _native.profile_export(job, self._handle, os.fsencode(path), option_words(options)))

    def flame_graph(self, **options: Option) -> FlameGraph:
        return FlameGraph(lambda path: self.export(path, **options))


def _rows_of(table: Any) -> Iterable[Any]:
    if hasattr(table, "fetchall"):  # DuckDB, or any database's cursor
        return list(table.fetchall())
    if hasattr(table, "toLocalIterator"):  # Spark
        return list(table.collect())
    if hasattr(table, "iter_rows"):  # Polars
        return list(table.iter_rows())
    if hasattr(table, "itertuples"):  # pandas
        return list(table.itertuples(index=False))
    if hasattr(table, "to_pylist"):  # pyarrow
        return zip(*(column.to_pylist() for column in table.columns))
    return list(table)


def _read_row(row: Any) -> tuple[bytes, tuple[bytes, ...], int]:
    *comm, stack, weight = row
    if len(comm) > 1 or isinstance(stack, str) or not isinstance(stack, Iterable) or not weight >= 0:
        raise UsageError(f"a row is (stack, weight) or (comm, stack, weight), where the stack is a list of names "
                         f"and the weight is not negative; not {row!r}")
    return os.fsencode(str(comm[0]) if comm else "samples"), words(name or "[unknown]" for name in stack), round(weight)


def flame_graph(rows: Any, *, event: str = "weight", **options: Option) -> FlameGraph:
    """From rows of (stack, weight) or (comm, stack, weight), with the leaf first in each stack.

    They may be an iterable, or a result of DuckDB, Spark, Polars, pandas or pyarrow. `event` names the weight.
    """
    sums = Sums(_native.profile_of_stacks(event.encode(), tuple(map(_read_row, _rows_of(rows)))))
    options.setdefault("title", "Flame graph")
    return sums.flame_graph(**options)
