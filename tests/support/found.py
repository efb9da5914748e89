"""Holds the functions that reperf finds in stripped files against binutils' reading of their symbols."""
import bisect
import json
import re
import subprocess
from collections import Counter
from dataclasses import dataclass
from pathlib import Path

from support.program import run


def readelf(*arguments):
    return subprocess.run(["readelf", "-W", *arguments], capture_output=True, text=True, errors="replace").stdout


def strip(path):
    subprocess.run(["llvm-strip-19", "--strip-all", path], check=True)


class Symbols:
    """The functions of a file that still has its symbols, or whose debug file lies under root."""

    def __init__(self, root, path):
        build_id = re.search(r"Build ID: (..)(\w+)", readelf("-n", path))
        debug_file = root / f"usr/lib/debug/.build-id/{build_id[1]}/{build_id[2]}.debug"
        thumb_bit = int(bool(re.search(r"Machine: +ARM", readelf("-h", path))))
        rows = re.findall(r"^ *\d+: (\w+) +(\w+) I?FUNC +\w+ +\w+ +(?:\[.*?\] +)?\d+ ([^@\s]+)",
                          readelf("-s", path) + readelf("-s", debug_file), re.M)
        self.extents = sorted({(int(start, 16) & ~thumb_bit, int(size, 0)) for start, size, _ in rows if size != "0"})
        self.segments = [[int(number, 16) for number in row]
                         for row in re.findall(r"LOAD +(\w+) (\w+) \w+ (\w+)", readelf("-l", path))]

    def address_of(self, offset):
        return next(address + offset - start for start, address, size in self.segments if 0 <= offset - start < size)

    def start_of(self, address):
        """None outside all functions, as in a stub of the linker."""
        start, size = self.extents[bisect.bisect(self.extents, (address, 1 << 64)) - 1]
        return start if 0 <= address - start < size else None


@dataclass
class Verdict:
    """Counts of frames. Those that are neither right nor in a neighbour have no name, or a late start."""
    all: int = 0
    found: int = 0
    right: int = 0
    in_neighbour: int = 0


def judge_frames(arguments, root, names):
    """The frames of the binaries of those names, which root holds with their symbols."""
    lines = run("export", "--format", "jsonl", "--no-inline", "--find-functions", *arguments).stdout.splitlines()
    frames = Counter((frame["binary"], int(frame["offset"], 16), frame["function"] or "") for line in lines
                     for frame in json.loads(line)["frames"] if Path(frame.get("binary", "")).name in names)
    symbols = {binary: Symbols(root, root / binary.lstrip("/")) for binary in {binary for binary, _, _ in frames}}
    verdict = Verdict()
    for (binary, offset, name), count in frames.items():
        true_start = symbols[binary].start_of(symbols[binary].address_of(offset))
        if true_start is None:
            continue
        verdict.all += count
        if name.startswith("fun_"):
            verdict.found += count
            verdict.right += count * (int(name[4:], 16) == true_start)
            verdict.in_neighbour += count * (int(name[4:], 16) < true_start)
        elif name:
            verdict.right += count
    return verdict
