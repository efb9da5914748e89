"""Runs a command several times, and prints Markdown tables."""
import os
import statistics
import subprocess
import tempfile
import time
from collections.abc import Callable, Iterable, Sequence
from dataclasses import dataclass
from pathlib import Path

Command = Sequence[str | Path]


@dataclass
class Bench:
    reperf: Path
    folder: Path
    runs: int
    home: str

    def data(self, name: str) -> Path:
        return self.folder / f"{name}.data"

    @property
    def new_perf(self) -> Path:
        return self.folder / "bin/perf-new"

    @property
    def environment(self) -> dict[str, str]:
        return {**os.environ, "HOME": self.home, "DEBUGINFOD_URLS": ""}

    def once(self, command: Command, stdin: Path = Path(os.devnull)) -> float:
        with stdin.open() as source:
            start = time.perf_counter()
            subprocess.run(command, stdin=source, stdout=subprocess.DEVNULL, stderr=subprocess.DEVNULL,
                           env=self.environment, check=True)
            return time.perf_counter() - start

    def seconds(self, command: Command, stdin: Path = Path(os.devnull),
                before: Callable[[], None] = lambda: None) -> float:
        """The median wall time. Short commands run more often, as they vary more."""
        times: list[float] = []
        while len(times) < self.runs or (sum(times) < 1.5 and len(times) < 25):
            before()
            times.append(self.once(command, stdin))
        return statistics.median(times)

    def ratio(self, first: Command, second: Command) -> float:
        """Of their median times. They take turns, so that a change in the machine's speed meets both."""
        turns = [(self.once(first), self.once(second)) for _ in range(5 * self.runs)]
        first_time, second_time = map(statistics.median, zip(*turns))
        return float(first_time / second_time)

    def megabytes(self, command: Command) -> float:
        """Peak resident memory, mapped files included."""
        with tempfile.NamedTemporaryFile("r") as report:
            self.once(["/usr/bin/time", "-o", report.name, "-f", "%M", *command])
            return int(report.read()) / 1024

    def output(self, command: Command) -> subprocess.CompletedProcess[str]:
        return subprocess.run(command, capture_output=True, text=True, env=self.environment, check=True)


def read_into_cache(path: Path) -> None:
    subprocess.run(["cat", path], stdout=subprocess.DEVNULL, check=True)


def drop_from_cache(path: Path) -> None:
    with path.open() as file:
        os.fsync(file)
        os.posix_fadvise(file.fileno(), 0, 0, os.POSIX_FADV_DONTNEED)


def print_table(heading: Sequence[str], rows: Iterable[Sequence[str]]) -> None:
    print(f"| {' | '.join(heading)} |\n|{'---|' * len(heading)}", flush=True)
    for row in rows:
        print(f"| {' | '.join(row)} |", flush=True)
    print()
