"""pprof, the Firefox Profiler and speedscope's schema accept our files, and find report's totals."""
import json
import os
import re
import subprocess
import tempfile
from collections import Counter
from pathlib import Path

import jsonschema
import pytest
from support.exports import FOREIGN, SPELLED, export, hostile, report_totals, two_events
from support.program import FIXTURES, tiny
from support.waits import chain_of_three

MODULES = Path(__file__).parent / "node_modules"


def pprof(path, *args):
    return subprocess.check_output(["go", "tool", "pprof", "-symbolize=none", *args, path], text=True)


def pprof_flat(path, *args):
    rows = re.findall(r"^ *(\d+)(?:ns)? +\S+% +\S+% +\S+ +\S+% +(.*)$",
                      pprof(path, "-top", "-nodefraction=0", "-noinlines", *args), re.MULTILINE)
    return {name: int(flat) for flat, name in rows if int(flat)}


def test_pprof_shows_the_totals_of_report(tmp_path):
    path = export(tmp_path / "a.pb.gz", *tiny(FOREIGN))
    periods, samples = report_totals(tiny(FOREIGN))
    assert pprof_flat(path, "-unit=ns") == periods
    assert pprof_flat(path, "-sample_index=cpu-clock_samples") == samples


def test_pprof_has_mappings_and_inlined_lines(tmp_path):
    raw = pprof(export(tmp_path / "a.pprof", *tiny(FOREIGN)), "-raw")
    notes = subprocess.check_output(["readelf", "-n", FIXTURES / FOREIGN / "symfs/opt/demo/tiny"], text=True)
    assert f"/opt/demo/tiny {re.search(r'Build ID: (.*)', notes)[1]} [FN][FL][LN][IN]" in raw
    assert re.search(r"M=1 scramble /src/tiny.c:\d+.*\n +step /src/tiny.c:\d+.*\n +leaf /src/tiny.c:\d+", raw)


def test_pprof_keeps_events_and_threads_apart(tmp_path):
    path = export(tmp_path / "a.pprof", *two_events(tmp_path))
    assert pprof_flat(path) == {"visit": 900, "walk": 100}
    assert pprof_flat(path, "-sample_index=instructions:P") == {"parse": 7}
    assert pprof_flat(path, "-tagfocus=thread=second") == {"visit": 300}


def test_pprof_with_hostile_names(tmp_path):
    assert pprof_flat(export(tmp_path / "a.pprof", *hostile(tmp_path))) == {f"function {SPELLED}": 5}


# On a busy machine `load` gives up on its daemon after half a second, though that goes on starting.
PROFILER_SESSION = """
profile=$1
shift
trap '"$@" stop --all >&2' EXIT
"$@" load "$profile" >&2
for _ in $(seq 60); do
    answer=$("$@" thread functions --json --limit 0) && echo "$answer" && exit
    sleep 0.5
done
exit 1
"""


def firefox_functions(path):
    """Of the busiest thread. The profiler runs without a network."""
    isolation = ["unshare", "-n"] if os.geteuid() == 0 else ["unshare", "-rn"]
    with tempfile.TemporaryDirectory() as home:  # Short enough for a socket's path.
        answer = subprocess.check_output(
            [*isolation, "bash", "-c", PROFILER_SESSION, "-", path, MODULES / ".bin/profiler-cli"],
            env={**os.environ, "HOME": home})
    return {function["name"]: function["selfSamples"] for function in json.loads(answer)["functions"]
            if function["selfSamples"]}


def test_firefox_shows_the_totals_of_report(tmp_path):
    periods, samples = report_totals(tiny(FOREIGN))
    assert firefox_functions(export(tmp_path / "a.json.gz", *tiny(FOREIGN), "--no-inline")) == samples
    timed = export(tmp_path / "b.json", *tiny(FOREIGN), "--no-inline", "--weight", "period")
    assert firefox_functions(timed) == pytest.approx({name: period / 1e6 for name, period in periods.items()})


def test_firefox_with_inlines(tmp_path):
    shown = firefox_functions(export(tmp_path / "a.json.gz", *tiny(FOREIGN)))
    assert shown["scramble"] + shown["step"] + shown["leaf"] == report_totals(tiny(FOREIGN))[1]["leaf"]


def test_firefox_takes_waits_for_idle_time(tmp_path):
    """Its list of functions leaves that out."""
    path = export(tmp_path / "a.json", *chain_of_three().open(tmp_path), "--wall", "--comms", "front")
    assert firefox_functions(path) == pytest.approx({"prepare": 0.1, "show": 0.09})


def test_firefox_with_hostile_names(tmp_path):
    name, = firefox_functions(export(tmp_path / "a.json", *hostile(tmp_path)))
    assert name.endswith(f"function {SPELLED}")


def speedscope_leaves(path):
    """The weights of each profile's leaves."""
    file = json.loads(path.read_text())
    schema = MODULES / "speedscope/dist/release/file-format-schema.json"
    jsonschema.validate(file, {**json.loads(schema.read_text()), "$ref": "#/definitions/FileFormat.File"})
    leaves = {}
    for profile in file["profiles"]:
        leaves[profile["name"]] = weights = Counter()
        for stack, weight in zip(profile["samples"], profile["weights"], strict=True):
            weights[file["shared"]["frames"][stack[-1]]["name"]] += weight
        assert profile["endValue"] == weights.total()
    return leaves


def test_speedscope_has_the_totals_of_report(tmp_path):
    leaves, = speedscope_leaves(export(tmp_path / "a.speedscope.json", *tiny(FOREIGN), "--no-inline")).values()
    assert leaves == report_totals(tiny(FOREIGN))[0]


def test_speedscope_has_a_profile_for_each_thread(tmp_path):
    assert speedscope_leaves(export(tmp_path / "a.speedscope.json", *two_events(tmp_path))) == {
        "first 1/1 (cycles:P)": {"visit": 600, "walk": 100}, "second 2/2 (cycles:P)": {"visit": 300}}
