"""The expected texts are perf's."""
import pytest

from support import specimens
from support.program import run

GROUP_TIP = "# Tip: use 'perf evlist -g' to show group information\n"


@pytest.mark.parametrize("options, expected", [
    ([], "leader\nmember\n" + GROUP_TIP),
    (["-F"], "leader: sample_period=1000\nmember: sample_period=1000\n" + GROUP_TIP),
    (["-g"], "pair{leader,member}\n"),
    (["--trace-fields"], "leader: (not a tracepoint)\nmember: (not a tracepoint)\n" + GROUP_TIP),
])
def test_group(tmp_path, options, expected):
    path = specimens.counter_group("s390x").write(tmp_path / "perf.data")
    assert run("evlist", "-i", path, *options).stdout == expected


def test_attributes_and_trace_fields(tmp_path):
    path = specimens.tracepoint("s390x").write(tmp_path / "perf.data")
    assert run("evlist", "-i", path, "-v", "--trace-fields").stdout == (
        "demo:hit: type: 2 (tracepoint), size: 136, config: 0x4d (demo:hit), "
        "{ sample_period, sample_freq }: 1000, sample_type: IP|TID|TIME|CPU|PERIOD|RAW|IDENTIFIER, "
        "sample_id_all: 1, exclude_guest: 1, trace_fields: count,tag,path\n")


def test_group_excludes_the_other_details():
    assert "--group" in run("evlist", "-g", "-v", status=2).stderr


def test_a_pipe_is_read_without_being_named(tmp_path):
    data = specimens.counter_group("s390x").to_bytes(pipe=True)
    assert run("evlist", "-g", input=data, text=False, cwd=tmp_path).stdout == b"pair{leader,member}\n"
