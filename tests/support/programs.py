"""Builds and records small programs on this machine."""
import subprocess

import pytest


def compile_c(folder, source, *flags, name="program", compiler="gcc"):
    path = folder / f"{name}.c"
    path.write_text(source)
    subprocess.run([compiler, "-O2", "-g", path, "-o", folder / name, *flags], check=True)
    return folder / name


def record(program, *options):
    """Gives the recording's path, or skips the test where perf may not record."""
    data = program.with_suffix(".data")
    result = subprocess.run(["perf", "record", "-q", "-N", "-e", "cpu-clock:u", "-o", data, *options,
                             "--", program], capture_output=True, text=True, timeout=100)
    if result.returncode:
        pytest.skip(f"perf record may not be used here: {result.stderr.strip()[:200]}")
    return data


def symbols(path):
    """{name: address}, by nm."""
    lines = subprocess.run(["nm", path], capture_output=True, text=True, check=True).stdout.splitlines()
    return {words[2]: int(words[0], 16) for words in map(str.split, lines) if len(words) == 3}
