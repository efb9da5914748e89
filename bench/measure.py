"""Runs a command several times, and prints Markdown tables."""
import os
import statistics
import subprocess
import tempfile
import time
from collections.abc import Callable, Iterable, Iterator, Sequence
from dataclasses import dataclass
from pathlib import Path

Command = Sequence[str | Path]
Rows = Iterator[list[str]]
RECORDINGS = ["python", "cxx", "build", "fp"]
TURN_SECONDS = 0.5
MOST_RUNS_A_TURN = 8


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
        return self.in_turns([command], stdin, before)[0]

    def in_turns(self, commands: Sequence[Command], stdin: Path = Path(os.devnull),
                 before: Callable[[], None] = lambda: None) -> list[float]:
        """Each one's median wall time.

        They take turns, so that a change in the machine's speed meets them all. Short commands run
        several times a turn, as they vary more.
        """
        times: list[list[float]] = [[] for _ in commands]
        for _ in range(self.runs):
            for command, own in zip(commands, times):
                turn: list[float] = []
                while sum(turn) < TURN_SECONDS and len(turn) < MOST_RUNS_A_TURN:
                    before()
                    turn.append(self.once(command, stdin))
                own += turn
        return [statistics.median(own) for own in times]

    def usage(self, command: Command, form: str) -> list[float]:
        """The figures that this format of time(1) names."""
        with tempfile.NamedTemporaryFile("r") as report:
            self.once(["/usr/bin/time", "-o", report.name, "-f", form, *command])
            return [float(word) for word in report.read().split()]

    def cpu_seconds(self, command: Command) -> float:
        return statistics.median(sum(self.usage(command, "%U %S")) for _ in range(self.runs))

    def megabytes(self, command: Command) -> float:
        """Peak resident memory, mapped files included."""
        return self.usage(command, "%M")[0] / 1024

    def output(self, command: Command) -> subprocess.CompletedProcess[str]:
        return subprocess.run(command, capture_output=True, text=True, env=self.environment, check=True)


def command(program: str | Path, words: str, data: Path) -> Command:
    return [program, *words.split(), "-f", "-i", data]


def ratio(ours: float, theirs: float) -> str:
    return f"{theirs / ours:.1f}x ({ours:.3f} / {theirs:.2f})"


def read_into_cache(path: Path) -> None:
    subprocess.run(["cat", *(path.iterdir() if path.is_dir() else [path])], stdout=subprocess.DEVNULL, check=True)


def drop_from_cache(path: Path) -> None:
    with path.open() as file:
        os.fsync(file)
        os.posix_fadvise(file.fileno(), 0, 0, os.POSIX_FADV_DONTNEED)


def print_table(heading: Sequence[str], rows: Iterable[Sequence[str]]) -> None:
    print(f"| {' | '.join(heading)} |\n|{'---|' * len(heading)}", flush=True)
    for row in rows:
        print(f"| {' | '.join(row)} |", flush=True)
    print()
