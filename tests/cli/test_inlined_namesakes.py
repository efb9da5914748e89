"""Inlined functions that share a name are told apart by their declarations."""
import re
import subprocess

import pytest

from support import stacks
from support.compiled import Compiled
from support.known_stacks import rows
from support.program import run

SHARED = "static inline void shared(void) { sink = 0x5ead; }\n"
SOURCES = {
    "shared.h": SHARED,
    "main.cpp": """volatile int sink;
#include "shared.h"
namespace space { void first() {
    auto one = [] { sink = 0x1111; };
    auto two = [] { sink = 0x2222; }; auto three = [] { sink = 0x3333; };
    one(); two(); three(); shared();
} }
extern "C" void start() { sink = 0; }
""",
    **{f"{name}/util.c": f"""extern volatile int sink;
#include "../shared.h"
static inline void step(void) {{ sink = {value}; }}
void {name}(void) {{ step(); shared(); }}
""" for name, value in (("left", 0x4444), ("right", 0x5555))},
}


def build(folder, compiler, *flags):
    """Each store has a sample."""
    # gcc names a split unit's file after its source, whatever the folder.
    sources = {name.replace("left/util", "left/own") if "-gsplit-dwarf" in flags else name: text
               for name, text in SOURCES.items()}
    program = Compiled(folder, "x86_64", compiler, sources, *flags)
    stores = re.findall(r"^ *(\w+):.*\$0x\w{4},", program.tool("objdump", "-d", "--no-show-raw-insn"), re.M)
    assert len(stores) == 8
    return program, [[int(address, 16)] for address in stores]


def innermost(*args):
    text = run("report", *args, "--stdio", "-q", "--no-children", "-g", "none", "-F", "sample,inline").stdout
    return sorted(row.replace("[.] ", "") for row in rows(text))


GCC_ROWS = ["1 operator()"] * 3 + ["1 step"] * 2 + ["3 shared"]


@pytest.mark.parametrize("flags", ["-gdwarf-5", "-gdwarf-4", "-gsplit-dwarf", "dwz"])
def test_rows_follow_declarations(tmp_path, flags):
    program, chains = build(tmp_path, "gcc", flags.replace("dwz", "-g"))
    if flags == "dwz":
        subprocess.run(["dwz", program.path], check=True)
    opening = program.record(chains)
    assert innermost(*opening) == GCC_ROWS
    assert innermost(*opening, "--inline-scopes") == [
        *(f"1 space::first::{{lambda:{line}}}::operator()" for line in (4, 5, 5)), *GCC_ROWS[3:]]


def test_clang(tmp_path):
    program, chains = build(tmp_path, "clang")
    assert [row for row in innermost(*program.record(chains)) if "operator" not in row] == GCC_ROWS[3:]


def test_lambdas_of_clang_with_line_tables_alone(tmp_path):
    program, chains = build(tmp_path, "clang", "-gline-tables-only")
    assert innermost(*program.record(chains)).count("1 operator()") == 3


def test_every_view_and_source_agrees(tmp_path):
    program, chains = build(tmp_path, "gcc")
    opening = program.record(chains)
    children = run("report", *opening, "--stdio", "-q", "-g", "none", "--sort", "sym").stdout
    assert rows(children).count("12.50% 0.00% [.] operator() (inlined)") == 3
    assert [names[0] for names in stacks.names(run("script", *opening).stdout)].count("operator()") == 3
    assert "space::first::{lambda:4}::operator()" in run("export", *opening, "--format", "speedscope").stdout
    assert "lambda" not in run("export", *opening, "--format", "folded").stdout
    # The functions come in another order in the second recording.
    program.record(chains[::-1] + chains[:1], "perf.data.2")
    assert sorted(int(row.split()[0]) for row in innermost("-i", tmp_path / "perf.data*")) == [2, 2, 2, 2, 3, 6]
    run("pack", *opening, "-o", tmp_path / "perf.pack")
    for flags in [], ["--inline-scopes"]:
        assert innermost("-i", tmp_path / "perf.pack", *flags) == innermost(*opening, *flags)
