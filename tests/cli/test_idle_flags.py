"""A flag that selects nothing or changes nothing says so."""
import pytest

from support.program import run, tiny
from support.synthetic import DEFAULT_FIELDS, Field, Recording


@pytest.fixture
def bare(tmp_path):
    """One sample without a stack, a CPU or a time."""
    recording = Recording()
    recording.add_event(fields=DEFAULT_FIELDS & ~Field.CPU & ~Field.TIME)
    recording.sample(7, 0x1000)
    return ["-i", recording.write(tmp_path / "perf.data")]


@pytest.mark.parametrize("command, given, taken_back", [
    ("script", ["--comms", "other"], "--no-comms"),
    ("script", ["-F", "comm"], "--no-fields"),
    ("report", ["--stdio-color", "always"], "--no-stdio-color"),
    ("report", ["-p", "main"], "--no-parent"),
    ("report", ["--percent-limit", "50"], "--no-percent-limit"),
])
def test_no_takes_a_value_back(command, given, taken_back):
    args = [command, *tiny("x86_64")]
    assert run(*args, *given, taken_back).stdout == run(*args).stdout != run(*args, *given).stdout


@pytest.mark.parametrize("option", ["--comms", "--pid", "--tid", "--cpu", "--dsos", "--symbols", "--time"])
def test_an_empty_filter_is_refused(option):
    assert f"{option} is empty" in run("script", *tiny("x86_64"), option, "", status=2).stderr


@pytest.mark.parametrize("command", ["script", "report"])
@pytest.mark.parametrize("option, value, advice", [
    ("--comms", "other", "--tasks"), ("--symbols", "_start", "not its callers"), ("--time", "1,2", "run from"),
])
def test_a_filter_that_nothing_passes(command, option, value, advice):
    count = len(run("script", *tiny("x86_64"), "-F", "tid").stdout.split())
    notes = run(command, *tiny("x86_64"), option, value).stderr
    assert f"none of the {count} samples" in notes and advice in notes


@pytest.mark.parametrize("args, note", [
    ("report -g caller", "--call-graph has no effect: no stacks"),
    ("report -G", "--inverted has no effect"),
    ("report --children", "--children has no effect"),
    ("report -p main", "--parent has no effect"),
    ("report -x", "-p REGEX"),
    ("report -s cpu", "--sample-cpu"),
    ("report -s time", "perf record -T"),
    ("report --time-quantum 1s", "--time-quantum has no effect"),
    ("report --group-sort-idx 1", "--group-sort-idx has no effect"),
    ("report --stats --pid 1", "--pid has no effect"),
    ("report -F overhead,sym -n", "add sample to the columns of -F"),
    ("report -F sym --show-total-period", "add period to"),
    ("report -F sym --show-cpu-utilization", "add overhead_sys"),
    ("report -I", "--show-info has no effect"),
    ("script -I", "--show-info has no effect"),
    ("script -F comm,sym", "only with ip"),
    ("script --show-switch-events", "--switch-events"),
    ("script --reltime", "--reltime has no effect"),
])
def test_a_flag_that_the_recording_gives_no_use(bare, args, note):
    assert note in run(*args.split(), *bare).stderr


def test_flags_that_have_a_use_get_no_note(bare):
    assert run("report", *bare, "-g", "none", "--no-children", "--pid", "7", "-n", "-I", "--header").stderr == ""
    assert run("report", *tiny("x86_64"), "-G", "-g", "flat", "--children", "-xp", "main", "-s", "time",
               "--time-quantum", "1s").stderr == ""
    assert run("script", *tiny("x86_64"), "-F", "time,ip,sym", "--reltime").stderr == ""


def test_stats_or_tasks(bare):
    assert "choose one" in run("report", *bare, "--stats", "--tasks", status=2).stderr
