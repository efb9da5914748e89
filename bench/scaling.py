"""Memory and threads: what can be said of many cores on a machine that has few."""
import re
import statistics
import subprocess
from pathlib import Path

from measure import RECORDINGS, Bench, Rows, command, print_table

VIEWS = "script", "report --stdio"
MANY_CORES = 16


def stage_times(bench: Bench, words: str, data: Path) -> dict[str, float]:
    """The median milliseconds of each row of --timing, on one thread."""
    tables = [subprocess.run(command(bench.reperf, f"{words} -j 1 --timing", data), stdout=subprocess.DEVNULL,
                             stderr=subprocess.PIPE, text=True, env=bench.environment, check=True).stderr
              for _ in range(bench.runs)]
    runs = [dict(re.findall(r"^(\D+?) +([\d.]+)", table, re.MULTILINE)) for table in tables]
    return {name: statistics.median(float(run[name]) for run in runs) for name in runs[0]}


def thread_rows(bench: Bench, words: str) -> Rows:
    files = list(map(bench.data, RECORDINGS))
    for jobs in 2, 16, 64:
        runs = [command(bench.reperf, f"{words} -j {jobs}", data) for data in files]
        yield [f"`-j {jobs}`: peak MB, CPU seconds",
               *(f"{bench.megabytes(run):.0f}, {bench.cpu_seconds(run):.2f}" for run in runs)]
    times = [bench.in_turns([command(bench.reperf, f"{words} -j {jobs}", data) for jobs in (1, 2)]) for data in files]
    yield ["Two threads against one", *(f"{one / two:.2f}x" for one, two in times)]
    stages = [stage_times(bench, words, data) for data in files]
    for label, row in ("replay", "replay records, serial *"), ("emit", "write or collect, serial *"):
        yield [f"Under the {label} lock, ms", *(f"{spent[row]:.0f}" for spent in stages)]
    shares = [sum(ms for name, ms in spent.items() if "serial" in name or name == "open") / spent["wall time"]
              for spent in stages]
    yield ["Serial share", *(f"{share:.0%}" for share in shares)]
    floor = bench.seconds(["cat", "/proc/kallsyms"])
    yield [f"Estimate for {MANY_CORES} cores, seconds", *(
        f"{max(floor, one * (share + (1 - share) / MANY_CORES)):.2f}" for (one, _), share in zip(times, shares))]


def scaling(bench: Bench) -> None:
    for words in VIEWS:
        print_table([f"`{words}`", *RECORDINGS], thread_rows(bench, words))
