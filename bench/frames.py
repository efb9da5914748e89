"""Counts the samples and frames of `script`, to show that reperf did the whole job."""
import json
import re
import subprocess
from collections import Counter
from pathlib import Path

from measure import Bench, Command

# For awk. perf's markers for a cut stack are no frames.
IS_FRAME = r"/^\t/ && !/^\t *(0|ffffffffffffffff) /"


def through_awk(bench: Bench, command: Command, program: str) -> str:
    with subprocess.Popen(command, stdout=subprocess.PIPE, stderr=subprocess.DEVNULL,
                          env=bench.environment) as process:
        return subprocess.run(["awk", program], stdin=process.stdout, capture_output=True, text=True,
                              check=True).stdout


def count_samples_and_frames(bench: Bench, command: Command) -> tuple[int, int]:
    program = "/^$/ {s++} " + IS_FRAME + " {f++} END {print s + 0, f + 0}"
    samples, frames = through_awk(bench, command, program).split()
    return int(samples), int(frames)


def count_frames_at_calls(bench: Bench, data: Path) -> int:
    """The frames of perf's -g chains, with llvm-symbolizer's inlined functions at each call.

    perf itself looks at the instruction after the call, and so lists functions that were not running.
    In these position-independent binaries, an offset in the code is also its address.
    """
    program = ("/^$/ {is_caller = 0} " + IS_FRAME + " {n[!!is_caller FS $2]++; is_caller = $2 !~ /kernel/} "
               "END {for (key in n) print n[key], key}")
    chains: Command = [bench.new_perf, "script", "--no-inline", "-F", "ip,dso,dsoff", "-f", "-i", data]
    total, questions = 0, Counter[str]()
    for line in through_awk(bench, chains, program).splitlines():
        if found := re.fullmatch(r"(\d+) ([01]) \((/.*)\+(0x\w+)\)", line):
            questions[f"{found[3]} {int(found[4], 16) - int(found[2])}"] += int(found[1])
        else:
            total += int(line.split()[0])
    answers = subprocess.run(["llvm-symbolizer-19", "--output-style=JSON"], input="\n".join(questions),
                             capture_output=True, text=True, env=bench.environment, check=True).stdout
    return total + sum(count * len(json.loads(answer)["Symbol"])
                       for count, answer in zip(questions.values(), answers.splitlines(), strict=True))
