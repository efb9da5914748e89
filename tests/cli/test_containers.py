"""Processes with files and pids of their own, and cgroups."""
import json
import os
import platform
import subprocess
from pathlib import Path

import pytest

from support.binaries import build_id, leaves, split_debug
from support.jitdump import Jitdump
from support.namespaces import unshare
from support.packs import assert_pack_answers_alike
from support.program import run
from support.programs import compile_c, symbols
from support.synthetic import DEFAULT_FIELDS, Feature, Field, Recording

JIT_CODE = 0x10000000
SOURCE = """#include <stdio.h>
int NAME(int x) { return x * 7; }
int main(void) { puts("ready"); fflush(stdout); return getchar() != EOF; }"""


def build(folder, function):
    folder.mkdir(exist_ok=True)
    return compile_c(folder, SOURCE, f"-DNAME={function}", "-no-pie", "-Wl,--build-id", name="app")


class Process:
    """A program that runs until its input is closed."""

    def __init__(self, command, is_forked=False, **options):
        self.launcher = subprocess.Popen(command, stdin=subprocess.PIPE, stdout=subprocess.PIPE, **options)
        assert self.launcher.stdout.readline() == b"ready\n"
        self.pid = self.launcher.pid
        if is_forked:
            self.pid = int(Path(f"/proc/{self.pid}/task/{self.pid}/children").read_text())

    def end(self):
        self.launcher.stdin.close()
        self.launcher.stdout.close()
        self.launcher.wait()

    def describe(self, recording):
        """Adds the program's code as the kernel shows it, which is what `perf record -p` does."""
        line = next(line for line in Path(f"/proc/{self.pid}/maps").read_text().splitlines() if "r-xp" in line)
        span, _, offset, device, inode, path = line.split(maxsplit=5)
        start, end = (int(address, 16) for address in span.split("-"))
        recording.mmap(self.pid, start, end - start, path, offset=int(offset, 16), inode=int(inode),
                       device=tuple(int(number, 16) for number in device.split(":")))


@pytest.fixture
def start():
    processes = []

    def start(*args, **options):
        processes.append(Process(*args, **options))
        return processes[-1]

    yield start
    for process in processes:
        process.end()


@pytest.fixture
def contain(tmp_path, start):
    """Runs opt/app in a container whose opt is a copy of the folder `image`, after some commands."""
    def contain(commands="true"):
        (tmp_path / "opt").mkdir(exist_ok=True)
        script = "mount -t tmpfs none opt && cp -a image/. opt && exec 3< opt/app"
        script += f" && {commands} && exec /proc/self/fd/3"
        return start([*unshare("-pf", "--mount-proc"), "sh", "-c", script], is_forked=True, cwd=tmp_path)

    return contain


def local_recording():
    recording = Recording(arch=platform.machine())
    recording.features[Feature.HOSTNAME] = recording.string(platform.node())
    recording.features[Feature.OS_RELEASE] = recording.string(platform.release())
    return recording


@pytest.mark.parametrize("listed", [[], ["opt"], ["opt", "image"]], ids="+".join)
def test_container_and_host_have_other_programs_at_one_path(tmp_path, start, contain, listed):
    inner, outer = build(tmp_path / "image", "inside"), build(tmp_path / "opt", "outside")
    processes, recording = [contain(), start([outer])], local_recording()
    for process in processes:
        process.describe(recording)
        recording.sample(process.pid, symbols(inner)["inside"])
    for folder in listed:
        recording.add_build_id(str(outer), build_id(tmp_path / folder / "app"))
    data = recording.write(tmp_path / "perf.data")
    assert leaves(data) == (["inside", "outside"], "")
    pack = assert_pack_answers_alike(tmp_path, ["-i", data], [["script"], ["report", "--stdio", "-q"]])
    run("archive", data)
    for process in processes:
        process.end()
    outer.unlink()
    assert leaves(f"{data}.tar.zst") == leaves(pack) == (["inside", "outside"], "")


def test_debug_file_and_links_resolve_inside_the_container(tmp_path, contain):
    inner, recording = build(tmp_path / "image", "inside"), local_recording()
    address = symbols(inner)["inside"]
    split_debug(inner, tmp_path / "image/store/app.debug")
    (tmp_path / "image/app.debug").symlink_to(tmp_path / "opt/store/app.debug")
    process = contain()
    process.describe(recording)
    recording.sample(process.pid, address)
    data = recording.write(tmp_path / "perf.data")
    for options in [], ["--addr2line=addr2line"]:
        assert leaves(data, *options, fields="ip,sym,srcline") == (["inside app.c:2"], "")


@pytest.mark.parametrize("how, name", [("echo '{line}' > /tmp/perf-1.map", "inner"),
                                       ("ln -s {secret} /tmp/perf-1.map", "[unknown]"),
                                       ("ln -s ../../../..{secret} /tmp/perf-1.map", "[unknown]"),
                                       ("mkfifo /tmp/perf-1.map", "[unknown]")])
def test_map_file_under_the_inner_pid(tmp_path, contain, how, name):
    build(tmp_path / "image", "inside")
    (tmp_path / "opt").mkdir()
    (secret := tmp_path / "opt/secret").write_text(f"{JIT_CODE:x} 10 of_the_host\n")
    process = contain("mount -t tmpfs none /tmp && " + how.format(line=f"{JIT_CODE:x} 10 inner", secret=secret))
    recording = local_recording()
    process.describe(recording)
    recording.mmap(process.pid, JIT_CODE, 0x1000, "//anon")
    recording.sample(process.pid, JIT_CODE)
    data = recording.write(tmp_path / "perf.data")
    assert leaves(data)[0] == [name]
    run("archive", data)
    process.end()
    assert leaves(f"{data}.tar.zst")[0] == [name]


def test_two_containers_have_jitdumps_of_one_name(tmp_path, contain):
    build(tmp_path / "image", "inside")
    recording, names = local_recording(), ["first", "second"]
    for number, name in enumerate(names):
        dump = Jitdump()
        dump.load(0, JIT_CODE, name, bytes(16))
        (tmp_path / "image/jit-1.dump").write_bytes(dump.data)
        process = contain()
        process.describe(recording)
        recording.mmap(process.pid, 0x1000, 0x1000, f"{tmp_path}/opt/jit-1.dump", device=(0, 900 + number), inode=3)
        recording.sample(process.pid, JIT_CODE)
    data = recording.write(tmp_path / "perf.data")
    run("archive", data)
    assert leaves(data) == leaves(f"{data}.tar.zst") == (names, "")


def test_deleted_program_is_read_from_its_process(tmp_path, start):
    program, recording = build(tmp_path / "opt", "running"), local_recording()
    process, address = start([program]), symbols(program)["running"]
    os.replace(build(tmp_path / "image", "never_ran"), program)
    process.describe(recording)
    recording.sample(process.pid, address)
    data = recording.write(tmp_path / "perf.data")
    assert leaves(data) == (["running"], "")
    run("archive", data)
    process.end()
    assert leaves(data)[0] == ["[unknown]"] and leaves(f"{data}.tar.zst") == (["running"], "")


def test_cgroups(tmp_path):
    recording = Recording()
    recording.add_event(fields=DEFAULT_FIELDS | Field.CGROUP)
    for number, path in enumerate(["/", "/web", "/web/worker", "/webby"], 1):
        recording.cgroup(number, path)
    for number in 1, 2, 3, 3, 4, 5:
        recording.sample(7, 0x1000, cgroup=number)
    source = ["-i", recording.write(tmp_path / "perf.data")]
    script, report = ["script", "-F", "cgroup"], ["report", "--stdio", "-q", "-F", "sample,cgroup", "--sort", "cgroup"]
    assert run(*script, *source).stdout == " /\n /web\n /web/worker\n /web/worker\n /webby\n unknown\n"
    words = run(*report, *source).stdout.split()
    assert dict(zip(words[1::2], words[::2])) == {"/": "1", "/web": "1", "/web/worker": "2", "/webby": "1",
                                                  "unknown": "1"}
    for name in "/web", "web/":
        assert run(*script, "--cgroups", name, *source).stdout.split() == ["/web", "/web/worker", "/web/worker"]
    assert json.loads(run("export", "--format", "jsonl", *source).stdout.splitlines()[1])["cgroup"] == "/web"
    assert_pack_answers_alike(tmp_path, source, [script, report, [*report, "--cgroups", "/webby"]])


@pytest.mark.parametrize("command", ["script -F cgroup", "script --cgroups /", "report --stdio --sort cgroup"])
def test_cgroups_that_were_not_recorded(tmp_path, command):
    recording = Recording()
    recording.sample(7, 0x1000)
    assert "--all-cgroups" in run(*command.split(), "-i", recording.write(tmp_path / "perf.data"), status=None).stderr
