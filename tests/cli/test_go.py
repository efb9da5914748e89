"""Go programs, whose runtime's table outlasts stripping."""
import os

import pytest

from support import stacks
from support.binaries import tool
from support.program import run
from support.programs import record

SOURCE = """package main

var sink int

//go:noinline
func spin() { for i := 0; i < 100000000; i++ { sink += i } }

//go:noinline
func descend(n int) int {
    var room [40]int
    if room[n] = n; n == 0 { spin() } else { descend(n - 1) }
    return room[sink & 7]
}

func main() { descend(2) }
"""


@pytest.mark.parametrize("flags", [[], ["-ldflags=-s -w"], ["-ldflags=-s -w -linkmode=external"]])
def test_names_and_whole_stacks(tmp_path, flags):
    (tmp_path / "main.go").write_text(SOURCE)
    tool("go", "build", *flags, "-o", "program", "main.go", cwd=tmp_path,
         env={**os.environ, "GOCACHE": str(tmp_path / "cache")})
    data = record(tmp_path / "program", "-F", "499", "--call-graph", "dwarf,2048")
    text = run("script", "-i", data, "--no-inline", "-F", "+unwind").stdout.replace(".abi0", "")
    found = {(sample.header.split("unwind:")[1].strip(), *(frame.name for frame in sample.frames))
             for sample in stacks.parse(text) if sample.frames[0].name == "main.spin"}
    assert found == {("whole", "main.spin", *["main.descend"] * 3, "main.main", "runtime.main", "runtime.goexit")}
