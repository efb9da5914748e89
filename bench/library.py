"""library.py REPERF DIR [--spark]: the library's figures in docs/performance.md, for the recordings of bench/run.

Run it with a Python that has reperf, pyarrow and DuckDB, and for --spark, pyspark.
"""
import importlib
import os
import statistics
import sys
import tempfile
import time
import warnings
from collections.abc import Callable, Iterator
from pathlib import Path

from measure import Bench, print_table, read_into_cache

import reperf

RECORDINGS = ["python", "cxx", "build", "fp"]
TOP = "select stack[1], sum(period) from samples group by 1"
STREAMS = {
    "pyarrow's batches": "import pyarrow; all(map(len, pyarrow.RecordBatchReader.from_stream(samples)))",
    "a DuckDB query": f"import duckdb; duckdb.sql({TOP!r}).fetchall()",
}
SPARK_COPIES = 4


def seconds(work: Callable[[], object]) -> float:
    start = time.perf_counter()
    work()
    return time.perf_counter() - start


def table_row(bench: Bench, name: str) -> list[str]:
    """The interpreter and its imports are not timed."""
    pyarrow, data = importlib.import_module("pyarrow"), bench.data(name)
    read_into_cache(data)
    turns = [(bench.once([bench.reperf, "report", "--stdio", "-i", data]),
              seconds(lambda: pyarrow.table(reperf.open(data).samples()))) for _ in range(bench.runs)]
    report, reading = (statistics.median(turn[side] for turn in turns) for side in (0, 1))
    table = pyarrow.table(reperf.open(data).samples())
    return [name, f"{table.num_rows}", f"{table.nbytes / 2**20:.0f}", f"{reading:.3f}", f"{report:.3f}",
            f"{reading / report:.2f}"]


def memory_rows(bench: Bench) -> Iterator[list[str]]:
    script = "import reperf, sys; samples = reperf.open(sys.argv[1]).samples(); "
    for label, reading in STREAMS.items():
        yield [label, *(f"{bench.megabytes([sys.executable, '-c', script + reading, bench.data(name)]):.0f}"
                        for name in ("python", "tenfold/python"))]


def spark_rows(bench: Bench) -> Iterator[list[str]]:
    """One task at a time, so a second is about a core's. The first query warms the JVM, and the second counts."""
    os.environ["SPARK_LOCAL_IP"] = "127.0.0.1"
    builder = importlib.import_module("pyspark.sql").SparkSession.builder
    settings = {"spark.ui.enabled": "false", "spark.ui.showConsoleProgress": "false", "spark.sql.shuffle.partitions": 1}
    with builder.master("local[1]").config(map=settings).getOrCreate() as spark:
        for name in "python", "fp":
            data, row = bench.data(name), [name]
            read_into_cache(data)
            for column, key in ("stack", "stack[0]"), ("function", "function"):
                table = spark.read.load([str(data)] * SPARK_COPIES, "reperf", columns=f"period,{column}")
                times = [seconds(table.selectExpr(f"{key} as name", "period").groupBy("name").sum().collect)
                         for _ in range(2)]
                row.append(f"{times[1] / (SPARK_COPIES * data.stat().st_size / 1e9):.1f}")
            yield row


def main() -> None:
    warnings.simplefilter("ignore", reperf.Note)
    with tempfile.TemporaryDirectory() as home:
        bench = Bench(Path(sys.argv[1]), Path(sys.argv[2]).resolve(), 5, home)
        os.environ.update(bench.environment)
        if "--spark" in sys.argv:
            print_table(["Seconds for each GB", "With `stack`", "With `function`"], spark_rows(bench))
            return
        print_table(["", "Samples", "Table MB", "Into pyarrow", "`report --stdio`", "Ratio"],
                    (table_row(bench, name) for name in RECORDINGS))
        print_table(["Peak MB", "python", "tenfold/python"], memory_rows(bench))


if __name__ == "__main__":
    main()
