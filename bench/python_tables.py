"""The Python package, perf's scripts and Spark. The package is that of a build with its tests."""
import os
import sys
from pathlib import Path

from measure import Bench, Command, Rows, command, print_table, ratio, read_into_cache

TESTS = Path(__file__).resolve().parents[1] / "tests"
PERF_SCRIPTS = Path("/usr/lib/perf-core/scripts/python")
FLEET_COPIES = 40
# pyarrow.table() imports pandas on its first call.
RUN_AFTER_IMPORTS = """import sys, time, warnings, pandas, pyarrow, reperf
warnings.simplefilter("ignore")
start = time.perf_counter()
samples = reperf.open(sys.argv[1]).samples()
{}
print(time.perf_counter() - start)"""
READ_TABLE = RUN_AFTER_IMPORTS.format("pyarrow.table(samples)")
READ_STREAM = RUN_AFTER_IMPORTS.format("for batch in pyarrow.RecordBatchReader.from_stream(samples): pass")
QUERY_FLEET = """import pathlib, sys, time
from support.cluster import Cluster
cluster = Cluster(pathlib.Path(sys.argv[2]))
try:
    cluster.start(worker_count=2)
    for columns, key in [("stack,period", "stack[0]"), ("stack,period", "stack[0]"), ("comm,period", "comm")]:
        start = time.perf_counter()
        cluster.spark.read.format("reperf").option("columns", columns).load(sys.argv[1]).createOrReplaceTempView("s")
        cluster.spark.sql(f"select {key}, sum(period) from s group by 1").collect()
        print(time.perf_counter() - start)
finally:
    cluster.stop()"""


def python(bench: Bench, source: str, *arguments: str | Path) -> Command:
    build, prefix = bench.reperf.resolve().parent, bench.folder / "python"
    return ["env", f"PYTHONPATH={build}/python:{TESTS}", f"REPERF_BUILD={build}", f"JAVA_HOME={prefix}/lib/jvm",
            prefix / "bin/python", "-c", source, *arguments]


def arrow_rows(bench: Bench) -> Rows:
    for label, source, name in [("`pyarrow.table()`", READ_TABLE, "python"), ("A stream", READ_STREAM, "python"),
                                ("A stream", READ_STREAM, "tenfold/python")]:
        data = bench.data(name)
        read_into_cache(data)
        run = python(bench, source, data)
        seconds = sorted(float(bench.output(run).stdout) for _ in range(bench.runs))[bench.runs // 2]
        report = bench.seconds(command(bench.reperf, "report --stdio", data))
        yield [label, name, f"{seconds:.3f}", f"{report:.3f}", f"{bench.megabytes(run):.0f}"]


def arrow(bench: Bench) -> None:
    if (bench.folder / "python").exists():
        print_table(["Samples into pyarrow", "Recording", "Seconds", "`report`", "Peak MB"], arrow_rows(bench))


def script_rows(bench: Bench) -> Rows:
    """Debian 12's perf and Python, so that both run the script in the same interpreter."""
    for script, name in ("syscall-counts", "syscalls"), ("stackcollapse", "cxx"), ("stackcollapse", "fp"):
        read_into_cache(bench.data(name))
        runs = [["env", f"PATH=/usr/bin:{os.environ['PATH']}",
                 *command(program, f"script --no-inline -s {PERF_SCRIPTS / script}.py", bench.data(name))]
                for program in (bench.reperf, Path("perf"))]
        yield [f"`{script}.py`", name, ratio(*bench.in_turns(runs))]


def scripts(bench: Bench) -> None:
    print_table(["`script -s`", "Recording", "Against Debian 12's perf"], script_rows(bench))


def spark(bench: Bench) -> None:
    if not (bench.folder / "python").exists():
        return
    data, fleet = bench.data("python"), Path(bench.home) / "fleet"
    fleet.mkdir()
    for copy in range(FLEET_COPIES):
        (fleet / f"{copy}.data").symlink_to(data)
    read_into_cache(data)
    gigabytes = FLEET_COPIES * data.stat().st_size / 1e9
    print("starting Spark", file=sys.stderr)
    _, *times = map(float, bench.output(python(bench, QUERY_FLEET, fleet, bench.home)).stdout.split()[-3:])
    print_table([f"Spark with two workers, {gigabytes:.0f} GB of python", "Seconds", "Core-seconds for a gigabyte"], (
        [label, f"{seconds:.1f}", f"{2 * seconds / gigabytes:.2f}"]
        for label, seconds in zip(["The top functions", "The top threads, without stacks"], times)))
