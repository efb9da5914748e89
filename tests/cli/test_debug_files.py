"""Separate debug files, debuginfod, and files that are not the ones that ran."""
import json
import os
import platform
import shutil
import socket
import subprocess
import sys

import pytest

from support.binaries import build_id, leaves, sampling, split_debug, tool
from support.program import run
from support.programs import compile_c, symbols
from support.synthetic import Feature

SOURCE = "static __attribute__((noipa)) int hidden(int x) { return x * 7; }\nint main(int n) { return hidden(n); }\n"
NAMED = ["hidden program.c:1"]


def lines(data, *args, **options):
    return leaves(data, *args, fields="ip,sym,srcline", **options)


def place(path, destination):
    destination.parent.mkdir(parents=True, exist_ok=True)
    return shutil.move(path, destination)


def target(folder, *flags, has_id=True, link=True):
    """A recording of /opt/bin/program, that program without its names, and its debug file."""
    program = compile_c(folder, SOURCE, *flags, *["-Wl,--build-id=none"] * (not has_id))
    data = sampling(program, ["hidden"], "/opt/bin/program", build_id=has_id and build_id(program))
    split_debug(program, folder / "program.dbg", link)
    return data.write(folder / "perf.data"), program, folder / "program.dbg"


@pytest.mark.parametrize("has_id", [True, False])
@pytest.mark.parametrize("where", ["opt/bin", "opt/bin/.debug", "usr/lib/debug/opt/bin", "."])
def test_debuglink_under_symfs(tmp_path, where, has_id):
    data, program, debug = target(tmp_path, has_id=has_id)
    place(program, tmp_path / "root/opt/bin/program")
    place(debug, tmp_path / "root" / where / debug.name)
    assert lines(data, "--symfs", tmp_path / "root") == (NAMED, "")


@pytest.mark.parametrize("where", ["program.debug", ".debug/.build-id/{}/{}/debug", ".build-id/{}/{}.debug",
                                   "usr/lib/debug/.build-id/{}/{}.debug", "usr/lib/debug/opt/bin/program"])
def test_debug_file_by_id_under_symfs(tmp_path, where):
    data, program, debug = target(tmp_path, link=False)
    identity = build_id(program)
    place(program, tmp_path / f"root/.debug/.build-id/{identity[:2]}/{identity[2:]}/elf")
    place(debug, tmp_path / "root" / where.format(identity[:2], identity[2:]))
    assert lines(data, "--symfs", tmp_path / "root") == (NAMED, "")


def test_debuglink_with_a_wrong_checksum_is_refused(tmp_path):
    data, _, debug = target(tmp_path, has_id=False)
    debug.write_bytes(debug.read_bytes() + b"\0")
    names, notes = leaves(data, "--symfs", tmp_path)
    assert names == ["[unknown]"] and f"{debug} is not used" in notes


def test_debuglink_to_its_own_name_skips_the_stripped_file(tmp_path):
    program = compile_c(tmp_path, SOURCE)
    data = sampling(program, ["hidden"]).write(tmp_path / "perf.data")
    split_debug(program, tmp_path / ".debug/program")
    assert lines(data) == (NAMED, "")


@pytest.mark.parametrize("flags", [["-fuse-ld=bfd"], ["-fuse-ld=gold"], ["-fuse-ld=lld"], ["-fuse-ld=mold"],
                                   ["-no-pie"], ["-fuse-ld=lld", "-no-pie"]])
def test_debug_file_alone_gives_names(tmp_path, flags):
    data, program, debug = target(tmp_path, *flags)
    program.unlink()
    debug.rename(tmp_path / "program.debug")
    names, notes = lines(data, "--symfs", tmp_path)
    assert names == NAMED and "has its names, but not its code" in notes


def test_deleted_suffix(tmp_path):
    program = compile_c(tmp_path, SOURCE)
    data = sampling(program, ["hidden"], f"{program} (deleted)", build_id=build_id(program))
    assert lines(data.write(tmp_path / "perf.data")) == (NAMED, "")


@pytest.mark.parametrize("size, note", [(0, "not an ELF"), (30, "cut off"), (5000, "cut off")])
def test_broken_binary_costs_only_its_own_names(tmp_path, size, note):
    good, broken = (compile_c(tmp_path, SOURCE, "-no-pie", name=name) for name in ("good", "broken"))
    recording = sampling(broken, ["hidden"])
    recording.mmap(7, 0x401000, 0x1000, str(good), offset=0x1000)
    recording.sample(7, symbols(good)["hidden"])
    os.truncate(broken, size)
    names, notes = leaves(recording.write(tmp_path / "perf.data"))
    assert names == ["[unknown]", "hidden"] and f"{broken} is {note}" in notes


def made_here(program, **mmap):
    recording = sampling(program, ["hidden"], arch=platform.machine(), **mmap)
    recording.features[Feature.HOSTNAME] = recording.string(platform.node())
    recording.features[Feature.OS_RELEASE] = recording.string(platform.release())
    return recording.write(program.with_suffix(".data"))


def test_newer_file_is_noticed_but_not_a_copy(tmp_path):
    program = compile_c(tmp_path, SOURCE)
    data = made_here(program)
    assert leaves(data) == (["hidden"], "")
    os.utime(data, (1, 1))
    assert f"{program} is newer than the recording" in leaves(data)[1]
    place(program, tmp_path / "root/program")
    assert leaves(data, "--symfs", tmp_path / "root") == (["hidden"], "")


def test_doctor_blames_the_rebuild_and_not_the_compiler(tmp_path):
    data = made_here(compile_c(tmp_path, SOURCE))
    tool("strip", tmp_path / "program")
    os.utime(data, (1, 1))
    findings = json.loads(run("doctor", "-i", data, "--json").stdout)["findings"]
    (finding,) = (finding for finding in findings if finding["binary"])
    assert finding["cause"] == "doubtful-binary" and "is newer than the recording" in finding["problem"]


def made_elsewhere(program, **mmap):
    recording = sampling(program, ["hidden"], **mmap)
    recording.features[Feature.OS_RELEASE] = recording.string("0.1-elsewhere")
    return recording.write(program.with_suffix(".data"))


def test_foreign_recording_takes_only_proven_files_of_this_machine(tmp_path):
    program = compile_c(tmp_path, SOURCE)
    names, notes = leaves(made_elsewhere(program))
    assert names == ["[unknown]"] and "ran on another machine" in notes
    assert leaves(made_elsewhere(program), "--symfs", "/") == (["hidden"], "")
    assert leaves(made_elsewhere(program, build_id=build_id(program))) == (["hidden"], "")
    names, notes = leaves(made_elsewhere(program, build_id="ab" * 20))
    assert names == ["[unknown]"] and "is missing;" in notes


def test_other_inode_is_noticed(tmp_path):
    program = compile_c(tmp_path, SOURCE)
    status = program.stat()
    device = (os.major(status.st_dev), os.minor(status.st_dev))
    assert leaves(made_here(program, device=device, inode=status.st_ino))[1] == ""
    assert f"{program} has been replaced" in leaves(made_here(program, device=device, inode=status.st_ino + 1))[1]


def test_rebuild_during_the_recording_is_noticed(tmp_path):
    program = compile_c(tmp_path, SOURCE)
    recording = sampling(program, ["hidden"], inode=11)
    recording.add_build_id(str(program), build_id(program))
    recording.mmap(8, 0x1000, 0x1000, str(program), inode=12)
    assert f"{program} was several different files" in leaves(recording.write(tmp_path / "perf.data"))[1]


def test_other_size_is_noticed_under_symfs(tmp_path):
    data = sampling(compile_c(tmp_path, SOURCE), ["hidden"], "/bin/program").write(tmp_path / "perf.data")
    compile_c(tmp_path, SOURCE + 'void pad(void) { __asm__(".skip 50000"); }')
    assert "program does not have the size that was mapped" in leaves(data, "--symfs", tmp_path)[1]


def cross_library(folder, triplet, source):
    (folder / "lib.s").write_text(source)
    tool("llvm-mc-19", f"-triple={triplet}", "-filetype=obj", folder / "lib.s", "-o", folder / "lib.o")
    tool("ld.lld", "-e", "0", folder / "lib.o", "-o", folder / "lib")
    return folder / "lib"


def test_function_descriptors_of_big_endian_ppc64(tmp_path):
    library = cross_library(tmp_path, "powerpc64-linux-gnu", """
        .section .opd, "aw"
        .type described, @function
        described: .quad .Lcode, 0, 0
        .size described, 8
        .text
        .Lcode: nop; blr""")
    start = int(tool("readelf", "-SW", library).split(" .text ")[1].split()[1], 16)
    data = sampling(library, [start + 4], arch="ppc64").write(tmp_path / "perf.data")
    assert leaves(data, fields="ip,sym,symoff")[0] == ["described+0x4"]


SERVER_URL = "http://127.0.0.1:8002"
# debuginfod binds every interface, so it gets a network that has only loopback.
SERVER = 'ip link set lo up && echo isolated && exec debuginfod -d :memory: -p 8002 -c1 -F "$1" >/dev/null 2>&1'
WAIT_FOR_SCAN = """
import contextlib, sys, time, urllib.request
while True:
    with contextlib.suppress(OSError):
        metrics = urllib.request.urlopen(sys.argv[1] + "/metrics").read().decode()
        if 'scanned_files_total{source="file"} ' + sys.argv[2] in metrics and 'thread_busy{role="scan"} 0' in metrics:
            break
    time.sleep(0.05)"""


@pytest.fixture
def serve(monkeypatch):
    """Starts a debuginfod for a folder and lets it scan. Gives the command that runs a client in its network."""
    servers = []

    def start(folder):
        is_root = os.geteuid() == 0
        server = subprocess.Popen(["unshare", "-n" if is_root else "-rn", "sh", "-c", SERVER, "-", folder],
                                  stdout=subprocess.PIPE)
        servers.append(server)
        with server.stdout:
            if not server.stdout.readline():
                pytest.skip("a network namespace may not be made here")
        as_user = [] if is_root else ["--user", "--preserve-credentials"]
        launcher = ["nsenter", f"--target={server.pid}", "--net", *as_user]
        assert [link["ifname"] for link in json.loads(tool(*launcher, "ip", "-j", "link", "show", "up"))] == ["lo"]
        monkeypatch.setenv("DEBUGINFOD_URLS", SERVER_URL)
        monkeypatch.setenv("no_proxy", "127.0.0.1")
        tool(*launcher, sys.executable, "-c", WAIT_FOR_SCAN, SERVER_URL, len(os.listdir(folder)), timeout=60)
        return launcher

    yield start
    for server in servers:
        server.kill()
        server.wait()


def test_debuginfod_serves_only_what_samples_hit(tmp_path, home, serve):
    (served := tmp_path / "served").mkdir()
    program, idle = compile_c(tmp_path, SOURCE), compile_c(tmp_path, "int main() {}", name="idle")
    recording = sampling(program, ["hidden"], "/opt/bin/program", build_id=build_id(program))
    recording.mmap(7, 0x1000, 0x1000, "/opt/bin/idle", build_id=build_id(idle))
    data, identity = recording.write(tmp_path / "perf.data"), build_id(program)
    split_debug(program, served / "program.debug")
    place(program, served / "program")
    place(idle, served / "idle")
    assert leaves(data)[0] == ["[unknown]"]

    launcher = serve(served)
    names, notes = lines(data, launcher=launcher)
    assert names == NAMED
    assert "downloaded program" in notes and "downloaded debug data for program" in notes
    assert [path.parent.name for path in home.rglob("executable")] == [identity]
    assert lines(data, launcher=launcher) == (NAMED, "")


def test_debuginfod_that_is_down_costs_one_note(tmp_path, monkeypatch):
    data, *_ = target(tmp_path)
    with socket.socket() as unheard:
        unheard.bind(("127.0.0.1", 0))
        monkeypatch.setenv("DEBUGINFOD_URLS", f"http://127.0.0.1:{unheard.getsockname()[1]}")
        monkeypatch.setenv("no_proxy", "127.0.0.1")
        assert run("script", "-i", data).stderr.count("check DEBUGINFOD_URLS") == 1
