"""Builds and records small programs on this machine."""
import functools
import os
import re
import subprocess

import pytest

REFUSAL = re.compile(rb"perf_event_paranoid|No permission|Permission (denied|error)|not (permitted|implemented)")


def compile_c(folder, source, *flags, name="program", compiler="gcc"):
    path = folder / f"{name}.c"
    path.write_text(source)
    subprocess.run([compiler, "-O2", "-g", path, "-o", folder / name, *flags], check=True)
    return folder / name


@functools.cache
def kernel_refuses_to_record():
    """Asked of a command line that is known to be right, so that no mistake in a test can pass for it."""
    result = subprocess.run(["perf", "record", "-N", "-e", "cpu-clock:u", "--call-graph", "dwarf", "-o", "-", "true"],
                            capture_output=True, env={**os.environ, "LC_ALL": "C"}, timeout=100)
    return bool(result.returncode and REFUSAL.search(result.stderr))


def require_perf_record():
    """After this, a failure of `perf record` is a failure of the test."""
    if kernel_refuses_to_record():
        pytest.skip("the kernel does not let this user record")


def record(program, *options):
    """Gives the recording's path, or skips the test where perf may not record."""
    require_perf_record()
    data = program.with_suffix(".data")
    result = subprocess.run(["perf", "record", "-q", "-N", "-e", "cpu-clock:u", "-o", data, *options,
                             "--", program], capture_output=True, text=True, timeout=100)
    assert result.returncode == 0, f"perf record ended with status {result.returncode}: {result.stderr}"
    return data


def symbols(path):
    """{name: address}, by nm."""
    lines = subprocess.run(["nm", path], capture_output=True, text=True, check=True).stdout.splitlines()
    return {words[2]: int(words[0], 16) for words in map(str.split, lines) if len(words) == 3}
