"""Which file ran: replaced and deleted files, other classes, moved code, and very many files."""
import json
import os
import platform
import resource
import shutil
import socket
import struct
import subprocess
import time

import pytest

from support.binaries import BASE, PAGE, build_id, code_segment, leaves, sampling, split_debug, tool
from support.jitdump import Jitdump
from support.packs import assert_pack_answers_alike
from support.program import REPERF, run
from support.programs import compile_c, symbols
from support.synthetic import Feature, Recording

HUGE_PAGE = 2 << 20
UNKNOWN = "[unknown]"


def build(folder, function, *flags, name="program", padding=0):
    """Builds that differ only in the name of their function have the same layout."""
    source = f'int {function}(int x) {{ return x * 7; }}\nvoid pad(void) {{ __asm__(".skip {padding + 1}"); }}\n'
    return compile_c(folder, source, "-shared", "-fPIC", "-Wl,--build-id", *flags, name=name)


def inode_of(path):
    status = path.stat()
    return {"device": (os.major(status.st_dev), os.minor(status.st_dev)), "inode": status.st_ino}


def made_here(recording, path):
    recording.features[Feature.ARCH] = recording.string(platform.machine())
    recording.features[Feature.HOSTNAME] = recording.string(platform.node())
    recording.features[Feature.OS_RELEASE] = recording.string(platform.release())
    return recording.write(path)


def map_code(recording, pid, path, function, base=BASE, recorded_as=None, **mmap):
    """Gives the mapping's size and the function's address."""
    offset, address, size = code_segment(path)
    size = -(-(offset % PAGE + size) // PAGE) * PAGE
    recording.mmap(pid, base, size, str(recorded_as or path), offset=offset - offset % PAGE, **mmap)
    return size, base + offset % PAGE + symbols(path)[function] - address


def causes(data, *args):
    return [finding["cause"] for finding in json.loads(run("doctor", "-i", data, "--json", *args).stdout)["findings"]]


def test_file_in_the_place_of_a_deleted_one_lends_no_names(tmp_path):
    (tmp_path / "kept").mkdir()
    ran = build(tmp_path / "kept", "ran")
    recording = sampling(ran, ["ran"], f"{build(tmp_path, 'new')} (deleted)", **inode_of(ran))
    data = made_here(recording, tmp_path / "perf.data")
    names, notes = leaves(data)
    assert names == [UNKNOWN] and "has taken the place of the deleted file" in notes and "--symfs DIR" in notes
    assert leaves(data, "--symfs", tmp_path / "kept") == (["ran"], "")


@pytest.mark.parametrize("listings", [0, 1, 2])
def test_earlier_mapping_of_a_replaced_plugin(tmp_path, listings):
    (tmp_path / "kept").mkdir()
    earlier, later = build(tmp_path / "kept", "old"), build(tmp_path, "new")
    recording = Recording()
    for file, function in (earlier, "old"), (later, "new"):
        recording.sample(7, map_code(recording, 7, file, function, recorded_as=later, **inode_of(file))[1])
    for _ in range(listings):
        recording.add_build_id(str(later), build_id(later))
    data = made_here(recording, tmp_path / "perf.data")
    names, notes = leaves(data)
    assert names == [UNKNOWN, "new"] and notes.count("is missing") == 1 and "may be wrong" not in notes
    assert "--symfs DIR" in notes and "buildid-cache" not in notes
    if listings:
        assert leaves(data, "--symfs", tmp_path / "kept") == (["old", "new"], "")
    run("archive", data)
    later.unlink()
    assert leaves(f"{data}.tar.zst")[0] == [UNKNOWN, "new"]
    assert leaves(f"{data}.tar.zst", "--symfs", tmp_path / "kept") == (["old", "new"], "")


def test_same_build_installed_again_keeps_its_names(tmp_path):
    library = build(tmp_path, "work")
    recording = sampling(library, ["work"], **inode_of(library))
    recording.add_build_id(str(library), build_id(library))
    os.replace(shutil.copy(library, tmp_path / "copy"), library)
    assert leaves(made_here(recording, tmp_path / "perf.data")) == (["work"], "")


def test_file_that_was_written_over_in_place_is_doubted(tmp_path):
    library = build(tmp_path, "later")
    written = library.stat().st_mtime

    def notes(mapped_before_end, ended_after_writing, has_id=True):
        recording = Recording()
        recording.sample(7, map_code(recording, 7, library, "later", **inode_of(library))[1])
        recording.features[Feature.SAMPLE_TIME] = recording.words(
            [1, recording.newest_time + mapped_before_end * 10**9])
        if has_id:
            recording.add_build_id(str(library), build_id(library))
        data = made_here(recording, tmp_path / "perf.data")
        os.utime(data, (0, written + ended_after_writing))
        return leaves(data)[1]

    assert "was written to during the recording" in notes(60, 30) and notes(20, 30) == ""
    os.utime(library, (0, written - 1000))
    assert "has been changed since the recording" in notes(20, -30, has_id=False) and notes(20, -30) == ""


def test_id_of_a_fresh_file_beside_a_chroot_is_doubted(tmp_path):
    (tmp_path / "root").mkdir()
    ran, bystander = build(tmp_path / "root", "ran"), build(tmp_path, "bystander")
    recording = Recording()
    recording.newest_time = int(time.monotonic() * 1e9)
    recording.sample(7, map_code(recording, 7, ran, "ran", recorded_as=bystander, **inode_of(ran))[1])
    recording.exit(7)
    recording.add_build_id(str(bystander), build_id(bystander))
    names, notes = leaves(made_here(recording, tmp_path / "perf.data"))
    assert names == [UNKNOWN] or "its names may be wrong" in notes


def test_file_of_another_file_system_is_doubted_or_refused(tmp_path):
    library = build(tmp_path, "work")

    def recorded_at(seconds):
        recording = Recording()
        recording.newest_time = int(seconds * 1e9)
        recording.sample(7, map_code(recording, 7, library, "work", device=(0, 999), inode=2**31 - 1)[1])
        return made_here(recording, tmp_path / "perf.data")

    names, notes = leaves(recorded_at(time.monotonic()))
    assert names == [UNKNOWN] and "was in a container" in notes
    in_another_boot = recorded_at(time.monotonic() + 10**5)
    names, notes = leaves(in_another_boot)
    assert names == ["work"] and "its names may be wrong" in notes and "doubtful-binary" in causes(in_another_boot)
    assert leaves(in_another_boot, "--symfs", "/") == (["work"], "")


def test_device_that_stat_does_not_show_is_no_alarm(tmp_path):
    """As on btrfs and overlayfs. tmpfs shows the true one."""
    library = build(tmp_path, "work")
    recording = sampling(library, ["work"], device=(0, 999), inode=library.stat().st_ino)
    is_tmpfs = tool("stat", "-fc%T", library).strip() == "tmpfs"
    assert (leaves(made_here(recording, tmp_path / "perf.data")) == (["work"], "")) != is_tmpfs


@pytest.mark.parametrize("padding, names", [(0, [UNKNOWN, UNKNOWN]), (16 * PAGE, ["one", "two"])])
def test_path_with_two_recorded_ids(tmp_path, padding, names):
    recording = Recording()
    for pid, function in enumerate(["one", "two"], 7):
        file = build(tmp_path, function, name=function, padding=padding * (pid - 7))
        address = map_code(recording, pid, file, function, recorded_as="/none/lib", device=(0, pid), inode=5)[1]
        recording.sample(pid, address)
        recording.add_build_id("/none/lib", build_id(file))
        run("buildid-cache", "-a", file)
    assert leaves(recording.write(tmp_path / "perf.data"))[0] == names


def test_copies_of_one_build_are_one_row(tmp_path):
    library, recording = build(tmp_path, "work"), Recording()
    for pid in 7, 8:
        recording.sample(pid, map_code(recording, pid, library, "work", device=(0, pid), inode=5)[1])
    source, report = ["-i", recording.write(tmp_path / "perf.data")], ["report", "--stdio", "-q", "--sort", "dso,sym"]
    assert run(*report, *source).stdout.split() == ["100.00%", "program", "[.]", "work"]
    assert_pack_answers_alike(tmp_path, source, [report])


@pytest.mark.parametrize("file_bits, process_bits", [(32, 32), (32, 64), (64, 32), (64, 64)])
def test_file_must_have_the_class_of_its_process(tmp_path, file_bits, process_bits):
    target = "aarch64-linux-gnu" if file_bits == 64 else "arm-linux-gnueabi"
    library = compile_c(tmp_path, "int work(int x) { return x * 7; }", f"--target={target}", "-fuse-ld=lld", "-shared",
                        "-nostdlib", compiler="clang-19")
    recording = Recording(arch="aarch64")
    address = map_code(recording, 7, library, "work", base=0x400000)[1]
    recording.mmap(7, BASE if process_bits == 64 else 0xf7000000, PAGE, "[vdso]")
    recording.sample(7, address)
    names, notes = leaves(recording.write(tmp_path / "perf.data"), "--symfs", tmp_path)
    assert names == ["work" if file_bits == process_bits else UNKNOWN]
    assert (f"is not for a {process_bits}-bit process" in notes) == (file_bits != process_bits)


def injected_file(name, text_offset=0x80, has_segment=True):
    """As `perf inject --jit` writes one."""
    names = b"\0.text\0.symtab\0.strtab\0" + name.encode() + b"\0"
    table = bytes(24) + struct.pack("<IBBHQQ", 23, 0x12, 0, 1, text_offset, 16)
    table_at = text_offset + 16
    sections = bytes(64) + b"".join(struct.pack("<IIQQQQIIQQ", *fields) for fields in [
        (1, 1, 6, text_offset, text_offset, 16, 0, 0, 16, 0), (7, 2, 0, 0, table_at, 48, 3, 1, 8, 24),
        (15, 3, 0, 0, table_at + 48 + 256, len(names), 0, 0, 1, 0)])
    header = b"\x7fELF\2\1\1".ljust(16, b"\0") + struct.pack(
        "<HHI3QI6H", 3, 62, 1, text_offset, 64 * has_segment, table_at + 48, 0, 64, 56, has_segment, 64, 4, 3)
    segment = struct.pack("<II6Q", 1, 5, text_offset, text_offset, text_offset, 16, 16, 8) * has_segment
    return (header + segment).ljust(table_at, b"\0") + table + sections + names


@pytest.mark.parametrize("text_offset, has_segment", [(0x40, False), (0x80, True)])
def test_injected_files_raise_no_alarm(tmp_path, text_offset, has_segment):
    (path := tmp_path / "jitted-7-1.so").write_bytes(injected_file("hot", text_offset, has_segment))
    recording = Recording()
    recording.mmap(7, BASE, 16, str(path), offset=text_offset, **inode_of(tmp_path))
    recording.sample(7, BASE + 4)
    assert leaves(recording.write(tmp_path / "perf.data")) == (["hot"], "")


def test_injected_file_has_lines(tmp_path):
    data = sampling(build(tmp_path, "work", name="jitted-7-1.so"), ["work", "pad"]).write(tmp_path / "perf.data")
    assert leaves(data, fields="ip,sym,srcline") == (["work jitted-7-1.so.c:1", "pad jitted-7-1.so.c:2"], "")


def test_small_files_take_no_mappings(tmp_path):
    """A process may have 65,530 mappings, and `perf inject --jit` can make more files than that."""
    count, recording = 2000, Recording()
    for number in range(count):
        (path := tmp_path / f"jitted-7-{number}.so").write_bytes(injected_file(f"f{number}"))
        recording.mmap(7, BASE + 16 * number, 16, str(path), offset=0x80)
    for number in range(count * 4):
        recording.sample(7, BASE + 16 * (number % count))
    command = [REPERF, "script", "-j1", "-i", recording.write(tmp_path / "perf.data")]
    with subprocess.Popen(command, stdout=subprocess.PIPE, text=True) as reader:
        # The rest of the output does not fit the pipe, so the process waits with all its files open.
        names = [reader.stdout.readline().split()[-2] for _ in range(count)]
        with open(f"/proc/{reader.pid}/maps") as maps:
            mapped = maps.read()
        reader.stdout.read()
    assert names == [f"f{number}+0x0" for number in range(count)]
    assert "perf.data" in mapped and "jitted" not in mapped


@pytest.mark.parametrize("is_program, padding, extra, is_guessed", [
    (True, 0, 0, True), (True, 0, PAGE, False), (False, 0, 0, False), (False, 1 << 17, 0, True),
    (False, 1 << 17, PAGE, False)])
def test_anonymous_memory_over_just_the_text(tmp_path, is_program, padding, extra, is_guessed):
    file, recording = build(tmp_path, "work", padding=padding), Recording()
    if not is_program:
        recording.mmap(7, 0x400000, PAGE, "/none/program")
    size, address = map_code(recording, 7, file, "work")
    recording.mmap(7, BASE, size + extra, "//anon", protection=3)
    recording.mmap(7, BASE, size + extra, "//anon")
    recording.sample(7, address)
    data = recording.write(tmp_path / "perf.data")
    names, notes = leaves(data)
    assert names == ["work" if is_guessed else UNKNOWN] and ("are a guess" in notes) == is_guessed
    assert ("doubtful-binary" in causes(data)) == is_guessed
    assert_pack_answers_alike(tmp_path, ["-i", data], [["script"]])
    (tmp_path / "perf-7.map").write_text(f"{address:x} 4 compiled\n")
    assert leaves(data)[0] == ["compiled"]


def test_text_that_was_moved_before_the_recorder_came(tmp_path):
    file, recording = build(tmp_path, "work", padding=2 * HUGE_PAGE), Recording()
    recording.mmap(7, BASE - PAGE, PAGE, str(file), offset=code_segment(file)[0])
    recording.mmap(7, BASE, HUGE_PAGE, "/anon_hugepage (deleted)")
    recording.sample(7, BASE + 100)
    names, notes = leaves(recording.write(tmp_path / "perf.data"))
    assert names == ["pad"] and "are a guess" in notes


def test_map_file_names_code_of_a_file_that_is_not_elf(tmp_path):
    (assembly := tmp_path / "System.dll").write_bytes(b"MZ" + bytes(PAGE))
    library, recording = build(tmp_path, "work", name="plugin"), Recording()
    recording.mmap(7, 0x400000, PAGE, "/none/dotnet")
    recording.mmap(7, 0x800000, PAGE, str(assembly))
    address = map_code(recording, 7, library, "work")[1]
    for sampled in 0x800010, 0x800100, address:
        recording.sample(7, sampled)
    (tmp_path / "perf-7.map").write_text(f"800010 10 String.Concat\n{address:x} 4 stale\n")
    assert leaves(recording.write(tmp_path / "perf.data"))[0] == ["String.Concat", UNKNOWN, "work"]


def test_forked_child_keeps_the_jitdump_of_its_parent(tmp_path):
    dump, recording = Jitdump(), Recording()
    recording.add_event(use_clockid=1, clock_id=1)
    dump.load(10, BASE, "before", bytes(16))
    dump.load(30, BASE + 16, "parents", bytes(16))
    dump.load(31, BASE + 16, "childs", bytes(16), pid=8)
    (tmp_path / "jit-7.dump").write_bytes(dump.data)
    recording.mmap(7, 0x1000, PAGE, "/none/jit-7.dump", time=5)
    recording.fork(8, 7, time=20)
    recording.fork(9, 7, time=21)
    recording.mmap(8, BASE, PAGE, "//anon", time=22)
    for pid in 7, 8, 9:
        recording.sample(pid, BASE)
        recording.sample(pid, BASE + 16)
    names = leaves(recording.write(tmp_path / "perf.data"))[0]
    assert names == ["before", "parents", "before", "childs", "before", UNKNOWN]


def test_reused_pid_is_another_process(tmp_path):
    recording = Recording()
    for name in "one", "two":
        recording.fork(7, 1)
        recording.comm(7, name, is_exec=True)
        recording.mmap(7, BASE, PAGE, "//anon")
        recording.sample(7, BASE)
        recording.exit(7)
    (tmp_path / "perf-7.map").write_text(f"{BASE:x} 4 compiled\n")
    source = ["-i", recording.write(tmp_path / "perf.data")]
    for key in "pid", "tgid", "tid":
        result = run("report", "--stdio", "-q", "--sort", key, *source)
        assert sorted(result.stdout.split()) == ["50.00%", "50.00%", "7:one", "7:two"]
    assert "several processes that had the same pid" in leaves(source[1])[1]
    tracks = json.loads(run("export", "--format", "speedscope", *source).stdout)["profiles"]
    assert [track["name"].split()[0] for track in tracks] == ["one", "two"]
    run("export", "--format", "firefox", "-o", tmp_path / "firefox.json", *source)
    threads = json.loads(tool("zcat", "-f", tmp_path / "firefox.json"))["threads"]
    assert [(thread["processName"], thread["pid"], thread["tid"]) for thread in threads] == [
        ("one", "7", 7), ("two", "7.1", "7.1")]


@pytest.mark.parametrize("has_binary", [True, False])
def test_build_id_of_32_bytes(tmp_path, has_binary):
    whole = "ab" * 20 + "cd" * 12
    library = build(tmp_path, "work", f"-Wl,--build-id=0x{whole}", "-fvisibility=hidden")
    data = sampling(library, ["work"], "/none/program", build_id=whole[:40]).write(tmp_path / "perf.data")
    split_debug(library, tmp_path / f".build-id/ab/{whole[2:]}.debug", link=False)
    if not has_binary:
        library.unlink()
    assert leaves(data, "--symfs", tmp_path, fields="ip,sym,srcline")[0] == ["work program.c:1"]
    run("archive", data, "--symfs", tmp_path)
    assert leaves(f"{data}.tar.zst")[0] == ["work"]


def test_addr2line_of_more_binaries_than_descriptors(tmp_path):
    library, recording, count = build(tmp_path, "work"), Recording(), 24
    first = map_code(recording, 7, library, "work")[1]
    for pid in range(count):
        recording.mmap(pid + 10, BASE, PAGE, shutil.copy(library, f"{library}{pid}"), offset=code_segment(library)[0])
    for step in range(2 * count):
        recording.sample(step % count + 10, first + step // count)
    names, notes = leaves(recording.write(tmp_path / "perf.data"), "--addr2line=addr2line", fields="ip,sym,srcline",
                          preexec_fn=lambda: resource.setrlimit(resource.RLIMIT_NOFILE, (40, 40)))
    assert (names, notes) == (["work program.c:1"] * 2 * count, "")


def test_silent_debuginfod_is_waited_for_once(tmp_path, home, monkeypatch):
    library, recording = build(tmp_path, "work"), Recording()
    for pid in range(1, 9):
        recording.mmap(pid, BASE, PAGE, f"/none/{pid}", build_id=f"{pid:040x}")
        recording.sample(pid, BASE)
    recording.sample(9, map_code(recording, 9, library, "work", recorded_as="/none/9", build_id=build_id(library))[1])
    (cached := home / "downloads" / build_id(library)).mkdir(parents=True)
    library.rename(cached / "executable")
    with socket.create_server(("127.0.0.1", 0), backlog=64) as silent:
        for name, value in {"URLS": f"http://127.0.0.1:{silent.getsockname()[1]}", "TIMEOUT": "1", "RETRY_LIMIT": "0",
                            "CACHE_PATH": str(cached.parent)}.items():
            monkeypatch.setenv(f"DEBUGINFOD_{name}", value)
        monkeypatch.setenv("no_proxy", "127.0.0.1")
        names, notes = leaves(recording.write(tmp_path / "perf.data"), "-j1")
        silent.setblocking(False)
        silent.accept()[0].close()
        with pytest.raises(BlockingIOError):
            silent.accept()
    assert names[-1] == "work" and notes.count("does not answer") == 1
    assert [path.parent for path in cached.parent.glob("*/*")] == [cached], "no file may be remembered as absent"
