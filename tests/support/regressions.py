"""Regressions that are planted in recipe/src/regress.c, for the tests and for tools/compare-trials."""
import json
import subprocess
from dataclasses import dataclass
from pathlib import Path

from support.program import ROOT, run

ON_CPU = ("-e", "cpu-clock:u", "-F", "4000", "--call-graph", "dwarf,8192")
WITH_WAITS = ("-e", "cpu-clock/freq=2000/", "-e", "context-switches/period=1/", "--switch-events",
              "--call-graph", "dwarf,2048")


@dataclass(frozen=True)
class Regression:
    function: str  # The one that the first finding must name.
    new: str  # The compiler's flags.
    old: str = ""
    view: str = ""  # The flags for compare, if it is about waits.


REGRESSIONS = {
    "dearer leaf": Regression("hash", "-DHASH_ROUNDS=200"),
    "caller that calls more": Regression("parse", "-DPARSE_CALLS=300"),
    "caller further up": Regression("load_config", "-DCONFIG_PARSES=5"),
    "dearer own code": Regression("layout", "-DLAYOUT_STEPS=50000"),
    "new function": Regression("validate", "-DVALIDATE"),
    "replaced function": Regression("bubble_sort", "-DBUBBLE_SORT"),
    "lost inlining": Regression("wrap", "-DNO_INLINING"),
    "lost inlining without debug data": Regression("wrap", "-DNO_INLINING -g0", "-g0"),
    "more library calls": Regression("log_line", "-DFORMATS=800"),
    "deeper recursion": Regression("visit", "-DDEPTH=14"),
    "one thread of many": Regression("flush_cache", "-DFLUSH_STEPS=40000"),
    "longer wait": Regression("query_database", "-DQUERY_MICROSECONDS=40000", "-DQUERY_MICROSECONDS=2000",
                              "--off-cpu --state sleeping"),
}


def build(program: Path, flags: str) -> Path:
    subprocess.run(["gcc", "-O2", "-g", "-pthread", *flags.split(), ROOT / "tests/recipe/src/regress.c", "-o", program],
                   check=True)
    return program


def record(program: Path, data: Path, with_waits: bool = False) -> Path:
    data.parent.mkdir(exist_ok=True)
    subprocess.run(["perf", "record", "-q", "-B", "--no-bpf-event", *(WITH_WAITS if with_waits else ON_CPU),
                    "-o", data, "--", program], check=True, timeout=100)
    return data


def compare(*args: object) -> dict:
    return json.loads(run("compare", "--json", *args).stdout)
