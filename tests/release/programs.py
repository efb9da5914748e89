"""The two programs that are compared."""
import os
import re
import subprocess
from pathlib import Path

from support.program import CORPUS, ROOT

RELEASED = Path(os.environ.get("REPERF_RELEASED", ROOT / "build/released/reperf")).resolve()


def execute(program, *words, cwd=CORPUS, **options):
    """The finished process, with its output as bytes. Paths are relative to the corpus."""
    return subprocess.run([program, *map(str, words)], capture_output=True, timeout=120, cwd=cwd, **options)


def output(program, *words, **options):
    """The text that a command prints, which must succeed."""
    result = execute(program, *words, **options)
    assert result.returncode == 0, f"{program}: {result.stderr.decode(errors='replace')}"
    return result.stdout.decode(errors="backslashreplace")


def commands(program):
    return output(program, "generate", "commands").split()


def options(program, command):
    """{long name: (letter, the name of its value)}, with "" for either if it has none."""
    rows = re.findall(r"^  (?:-(\w),|   ) --([\w-]+)(?: (\S+))?", output(program, command, "--help"), re.MULTILINE)
    return {name: (letter, value) for letter, name, value in rows}
