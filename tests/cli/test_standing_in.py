"""reperf in perf's place: what is handed to perf, the tools that run it, and the list of what is refused."""
import os
import re
import shutil
import signal
import struct
import subprocess

import pytest

from support.manual import refused_flags
from support.program import REPERF, ROOT, run, tiny
from support.programs import compile_c, require_perf_record, symbols
from support.synthetic import BRANCH_ANY, DEFAULT_FIELDS, Field, Recording

LLVM = "/usr/lib/llvm-19/bin"
PROGRAM = """__attribute__((noipa)) int step(int x) { return x * 3 + 1; }
int main(void) { int x = 0; for (int i = 0; i < 30000000; i++) x = step(x); return x == 5; }
"""


def script_named_perf(folder, body):
    folder.mkdir()
    (folder / "perf").write_text(f"#!/bin/sh\n{body}\n")
    (folder / "perf").chmod(0o755)
    return folder


def link_named_perf(folder):
    folder.mkdir()
    (folder / "perf").symlink_to(REPERF)
    return folder


@pytest.fixture
def mock_perf(tmp_path):
    return script_named_perf(tmp_path / "real", 'printf "[%s]" "$@"; exit 7')


def with_path(*folders):
    return {**os.environ, "PATH": os.pathsep.join(map(str, folders))}


@pytest.mark.parametrize("words", [
    ["record", "-g", "--", "a b", ""], ["stat"], ["--buildid-dir", "x", "--no-pager", "record"], ["sched", "record"],
    ["--debug", "verbose=1", "top"], ["c2c", "record"], ["sched", "-i", "latency", "map"]], ids=" ".join)
def test_perfs_jobs_are_handed_over_as_they_are(mock_perf, words):
    assert run(*words, status=7, env=with_path(mock_perf)).stdout == "".join(f"[{word}]" for word in words)


@pytest.mark.parametrize("words, text", [
    (["sched", "lat", "--help"], "--hist-mode"), (["--version"], "reperf"), (["c2c", "report"], "perf itself"),
    (["recrod"], "unknown command")])
def test_the_rest_is_not(mock_perf, words, text):
    result = run(*words, status=None, env=with_path(mock_perf))
    assert text in result.stdout + result.stderr


def test_it_never_hands_over_to_itself(tmp_path, mock_perf):
    link, copy = link_named_perf(tmp_path / "link"), tmp_path / "copy"
    wrapper = script_named_perf(tmp_path / "wrapper", f'{REPERF} "$@"')
    copy.mkdir()
    shutil.copy(REPERF, copy / "perf")
    assert run("stat", status=7, env=with_path(link, wrapper, copy, link, mock_perf)).stdout == "[stat]"
    assert "perf's job" in run("stat", status=2, env=with_path(link, wrapper, copy)).stderr
    assert subprocess.run(["perf", "--version"], env=with_path(link, mock_perf), capture_output=True).returncode == 7


def test_a_recorded_program_may_run_perf_too(tmp_path):
    real = script_named_perf(tmp_path / "real", 'echo "$1"; [ "$1" = stat ] || perf stat')
    assert run("record", env=with_path(link_named_perf(tmp_path / "link"), real)).stdout == "record\nstat\n"


def test_perf_gets_the_signal_settings_that_reperf_got(tmp_path):
    real = script_named_perf(tmp_path / "real", "exec /bin/grep SigIgn /proc/self/status")
    assert not int(run("record", env=with_path(real)).stdout.split()[1], 16) >> (signal.SIGXFSZ - 1) & 1


@pytest.fixture
def branches(tmp_path):
    """A program, and a recording of its loop's branches."""
    program = compile_c(tmp_path, PROGRAM, "-O1", "-no-pie", "-Wl,-q")
    listing = subprocess.run(["objdump", "-d", "--no-show-raw-insn", program], capture_output=True, text=True).stdout
    call = int(re.search(r"(\w+):\s+call +\w+ <step>", listing)[1], 16)
    ret = int(re.search(r"<step>:\n(?:.*\n)*? +(\w+):\s+ret", listing)[1], 16)
    jump, top = (int(word, 16) for word in re.search(r"(\w+):\s+jne +(\w+) <main", listing).groups())
    loop = [(jump, top, {"predicted": 1}), (ret, call + 5, {"predicted": 1}),
            (call, symbols(program)["step"], {"mispredicted": 1})]
    recording = Recording(attr_size=128)  # The most that Debian 12's perf reads.
    recording.add_event("cycles:u", DEFAULT_FIELDS | Field.BRANCH_STACK, branch_type=BRANCH_ANY)
    recording.features[7] = struct.pack("II", 1, 1)
    recording.comm(7, "program", is_exec=True)
    recording.mmap(7, 0x401000, 0x1000, str(program), offset=0x1000)
    for _ in range(20):
        recording.sample(7, top, branches=loop * 4)
    return program, recording.write(tmp_path / "perf.data")


def with_perf_and_with_reperf(tmp_path, *command):
    """What the command writes to the file `profile`, each time."""
    profiles = []
    for environment in os.environ, with_path(link_named_perf(tmp_path / "link"), os.environ["PATH"]):
        subprocess.run(command, cwd=tmp_path, env=environment, check=True, capture_output=True)
        profiles.append(sorted((tmp_path / "profile").read_text().splitlines()))
        (tmp_path / "profile").unlink()
    return profiles


on_x86 = pytest.mark.skipif(os.uname().machine != "x86_64", reason="the generated code is x86-64")


@on_x86
@pytest.mark.parametrize("flags, line", [([], "1 step 0 80 80"), (["-nl"], " 20")])
def test_perf2bolt(tmp_path, branches, flags, line):
    program, data = branches
    theirs, ours = with_perf_and_with_reperf(tmp_path, f"{LLVM}/perf2bolt", *flags, "-p", data, "-o", "profile",
                                             program)
    assert ours == theirs and any(found.endswith(line) for found in ours)


@on_x86
def test_llvm_profgen(tmp_path, branches):
    program, data = branches
    theirs, ours = with_perf_and_with_reperf(tmp_path, f"{LLVM}/llvm-profgen", f"--perfdata={data}",
                                             f"--binary={program}", "--format=text", "--output=profile")
    assert ours == theirs and any(line.startswith("step:") for line in ours)


def test_cargo_flamegraphs_command_lines(tmp_path):
    require_perf_record()
    program = compile_c(tmp_path, PROGRAM)
    run("record", "-F", "997", "--call-graph", "dwarf,16384", "-g", "-o", "perf.data", program, cwd=tmp_path)
    for flags in [], ["--force", "--no-inline", "-i", "perf.data"]:
        assert re.search(r" main\+0x.*\n(\t.*\n)*.* _start", run("script", *flags, cwd=tmp_path).stdout)


@pytest.mark.parametrize("command, flag", refused_flags())
def test_what_the_manual_lists_as_refused_is(command, flag):
    assert f"{flag} is an option of perf that" in run(command, flag, status=2).stderr


def test_the_manual_lists_the_fields_and_keys_that_are_refused():
    page = (ROOT / "docs/compatibility.md").read_text()
    listed = [(command, flag, word) for command, flag, words in re.findall(r"(?m)^\| `(\w+) (-\w)` \|(.*?)\|", page)
              for word in re.findall(r"`(.*?)`", words)]
    for command, flag, word in listed:
        assert "not support" in run(command, flag, word, *tiny("x86_64"), status=2).stderr
    fields = re.search(r'perf_only_fields\[\] =([^;]*);', (ROOT / "src/text/script/fields.c").read_text())[1]
    assert set(re.findall(r"[\w-]+", fields)) == {word for _, flag, word in listed if flag == "-F"}


def test_the_manual_lists_all_that_is_refused():
    table = re.sub(r'"\s+"', "", (ROOT / "src/cli/command_table.c").read_text())
    rows = re.findall(r'\{ "([\w-]+)",[^{}]*",\s*"([^"]*)",\s*\.run =', table)
    assert {(command, "--" + word.split("/")[0]) for command, words in rows for word in words.split()} == set(
        refused_flags())


@pytest.mark.parametrize("command, flags", [
    ("script", "--unwind-style=libdw -a --merge-callchains --no-itrace --demangle-kernel"),
    ("report", "--unwind-style libunwind --addr2line-style llvm -m --skip-empty --no-itrace"),
    ("annotate", "-m --skip-missing --skip-empty")])
def test_flags_that_change_nothing(command, flags):
    assert run(command, *flags.split(), *tiny("x86_64")).stdout == run(command, *tiny("x86_64")).stdout != ""
