"""spark.read.format("reperf"): the table of samples, read by Spark's own executors. It needs Spark 4."""
from __future__ import annotations

import functools
import json
import os
import warnings
from collections.abc import Iterator, Mapping
from dataclasses import dataclass, field

import pyarrow
from pyspark import TaskContext
from pyspark.sql.datasource import DataSource, DataSourceReader, InputPartition
from pyspark.sql.pandas.types import from_arrow_schema, to_arrow_schema
from pyspark.sql.types import StructType

import reperf
from reperf._calls import Option

_OWN_OPTIONS = {"path", "paths", "columns", "mode", "table", "partition_size"}
_PARTITION_SIZE = 128 << 20
_COST_OF_OPENING = 4 << 20  # What a file counts for beyond its size, as in Spark's own sources.
# The others would be the same for the next recording, or say nothing about this one.
_FAULTS_OF_RECORDINGS = (reperf.AccessError, reperf.FormatError, reperf.LimitError, reperf.NoDataError,
                         reperf.NotFoundError)
_NO_INPUT = "-"  # Standard input is not touched until samples are read.
_RECORDINGS_SCHEMA = "path string, size long, samples long, is_bad boolean, notes array<string>"


@dataclass
class _File:
    """A recording, an archive or a pack, and what became of reading it."""

    path: str
    size: int
    is_bad: bool = False
    notes: list[str] = field(default_factory=list)


def _group(files: list[_File], most: int) -> Iterator[list[_File]]:
    """Neighbours stay together, since they are likely to need the same binaries."""
    group: list[_File] = []
    size = 0
    for file in files:
        if group and size + file.size + _COST_OF_OPENING > most:
            yield group
            group, size = [], 0
        group.append(file)
        size += file.size + _COST_OF_OPENING
    yield group


@functools.cache
def _store() -> reperf.Store:
    """Spark keeps an executor's Python workers from task to task, and with them this."""
    return reperf.Store()


def _read_value(text: str) -> Option:
    """Spark gives every option as text."""
    if text.lower() in ("true", "false"):
        return text.lower() == "true"
    try:
        return [str(item) for item in json.loads(text)] if text.startswith("[") else text
    except ValueError:
        return text  # Such as [kernel.kallsyms]


def _local_path(path: str) -> str:
    if "://" in path and not path.startswith("file://"):
        raise reperf.UsageError(f"{path} is no file; recordings are mapped, so mount the storage on every machine")
    return path.removeprefix("file://")


def _signed(kind: pyarrow.DataType) -> pyarrow.DataType:
    """Spark has no unsigned numbers, so an address keeps its bits in a signed one."""
    if pyarrow.types.is_list(kind):
        return pyarrow.list_(_signed(kind.value_type))
    if pyarrow.types.is_struct(kind):
        return pyarrow.struct([member.with_type(_signed(member.type)) for member in kind])
    return pyarrow.int64() if kind == pyarrow.uint64() else kind


def _signed_schema(schema: pyarrow.Schema) -> pyarrow.Schema:
    return pyarrow.schema([column.with_type(_signed(column.type)) for column in schema])


def _columns(options: Mapping[str, str]) -> list[str]:
    return options.get("columns", "").replace(",", " ").split()


def _lists_recordings(options: Mapping[str, str]) -> bool:
    return _choose(options, "table", "samples", "recordings") == "recordings"


def _choose(options: Mapping[str, str], name: str, *choices: str) -> str:
    value = options.get(name, choices[0]).lower()
    if value not in choices:
        raise reperf.UsageError(f"the option {name} is {' or '.join(choices)}, not '{options[name]}'")
    return value


class _Reader(DataSourceReader):
    """It is made on the driver, and pickled for the executors."""

    def __init__(self, options: Mapping[str, str], schema: StructType) -> None:
        self.paths = json.loads(options.get("paths", "[]")) + ([options["path"]] if "path" in options else [])
        self.partition_size = int(options.get("partition_size", _PARTITION_SIZE))
        self.fails_fast = _choose(options, "mode", "permissive", "failfast") == "failfast"
        self.lists_recordings = _lists_recordings(options)
        self.columns = (_columns(options) or ["period"]) if self.lists_recordings else schema.fieldNames()
        self.options = {name: _read_value(text) for name, text in options.items() if name not in _OWN_OPTIONS}
        self.schema = schema

    def partitions(self) -> list[InputPartition]:
        files = [_File(os.path.abspath(path), size) for path, size in reperf.list_files(map(_local_path, self.paths))]
        return [InputPartition(group) for group in _group(files, self.partition_size)]

    def _open(self, path: str) -> reperf.Profile:
        task = TaskContext.get()
        return reperf.open(path, store=_store(), **{"jobs": task.cpus() if task else 1, **self.options})

    def _batches_of(self, file: _File) -> Iterator[pyarrow.RecordBatch]:
        samples = self._open(file.path).samples(columns=self.columns)
        try:
            yield from pyarrow.RecordBatchReader.from_stream(samples)
        except OSError as error:
            raise samples.error or error from None
        finally:
            file.is_bad, file.notes = samples.bad_recordings > 0, samples.notes
        if file.is_bad and self.fails_fast:
            raise reperf.FormatError(f"{file.path} could not be read whole: {'; '.join(file.notes)}")

    def _read_file(self, file: _File) -> Iterator[pyarrow.RecordBatch]:
        try:
            yield from self._batches_of(file)
        except _FAULTS_OF_RECORDINGS as error:
            if isinstance(error, reperf.NoDataError) and "passes --hosts and --recordings" in str(error):
                return
            if self.fails_fast:
                raise
            file.is_bad, file.notes = True, [*file.notes, str(error)]
            warnings.warn(f"skipped {file.path}: {error}", reperf.Note)

    def _describe(self, file: _File, schema: pyarrow.Schema) -> pyarrow.RecordBatch:
        count = sum(batch.num_rows for batch in self._read_file(file))
        return pyarrow.RecordBatch.from_pylist([{**vars(file), "samples": count}], schema)

    def read(self, partition: InputPartition) -> Iterator[pyarrow.RecordBatch]:
        schema = to_arrow_schema(self.schema)
        # A wrong option, such as a symdir that is not mounted here, must not pass for a bad recording.
        self._open(_NO_INPUT)
        for file in partition.value:
            if self.lists_recordings:
                yield self._describe(file, schema)
            else:
                yield from (batch.cast(_signed_schema(batch.schema), safe=False).cast(schema)
                            for batch in self._read_file(file))


class ReperfDataSource(DataSource):
    """Spark finds it by itself if the package is installed. Else give it to spark.dataSource.register()."""

    @classmethod
    def name(cls) -> str:
        return "reperf"

    def schema(self) -> StructType | str:
        if _lists_recordings(self.options):
            return _RECORDINGS_SCHEMA
        samples = reperf.open(_NO_INPUT).samples(columns=_columns(self.options) or reperf.DEFAULT_COLUMNS)
        return from_arrow_schema(_signed_schema(pyarrow.schema(samples)))

    def reader(self, schema: StructType) -> DataSourceReader:
        return _Reader(self.options, schema)
