"""`reperf archive`, and archives as input."""
import os
import shutil
import signal
import subprocess
import tarfile

import pytest

from support.binaries import build_id, leaves, sampling, tool
from support.program import FIXTURES, REPERF, run, tiny
from support.programs import compile_c
from support.synthetic import Recording

KEPT = FIXTURES / "archives/format-1.tar.zst"
DATA = FIXTURES / "x86_64/tiny-dwarf/perf.data"


@pytest.fixture(autouse=True)
def scratch(tmp_path_factory, monkeypatch):
    """No run may leave anything behind."""
    folder = tmp_path_factory.mktemp("scratch")
    monkeypatch.setenv("TMPDIR", str(folder))
    yield folder
    assert not os.listdir(folder)


@pytest.fixture(scope="module")
def packed(tmp_path_factory):
    path = tmp_path_factory.mktemp("packed") / "tiny.tar.zst"
    run("archive", *tiny("s390x"), "--source", "-o", path)
    return path


@pytest.mark.parametrize("command", [
    ["script", "--header", "-F", "+srcline"], ["report", "--stdio"], ["annotate", "--stdio"], ["doctor"],
    ["export", "--format", "folded", "-o", "-"],
])
def test_commands_print_the_same(packed, command):
    assert run(*command, "-i", packed).stdout == run(*command, *tiny("s390x")).stdout != ""


@pytest.mark.parametrize("command", ["evlist", "buildid-list"])
def test_commands_without_binaries(packed, command):
    assert run(command, "-i", packed).stdout == run(command, *tiny("s390x")[:2]).stdout != ""


def test_diff_of_two_archives(packed):
    assert "leaf" in run("diff", packed, packed).stdout


def test_archive_of_the_first_format_is_still_read():
    for command in (["script"], ["annotate", "--stdio"]):
        assert run(*command, "-i", KEPT).stdout == run(*command, *tiny("x86_64")).stdout


def test_tar_reads_it_and_sources_are_optional(tmp_path):
    for jobs in ("1", "3"):
        run("archive", *tiny("x86_64"), "-j", jobs, "-o", tmp_path / jobs)
    assert tool("tar", "tf", tmp_path / "1").split() == ["reperf-archive", "perf.data", "symfs/opt/demo/tiny"]
    assert (tmp_path / "1").read_bytes() == (tmp_path / "3").read_bytes()


def test_symfs_adds_what_an_archive_lacks(tmp_path):
    assert "/opt/demo/tiny" in run("archive", DATA, "-o", tmp_path / "bare").stderr
    assert run("script", "-i", tmp_path / "bare", *tiny("x86_64")[2:]).stdout == run("script", *tiny("x86_64")).stdout


def test_two_builds_of_one_path(tmp_path):
    recording = Recording()
    for name in ("first", "second"):
        program = compile_c(tmp_path, f"int {name}(void) {{ return 1; }}", "-shared", name=name)
        run("buildid-cache", "-a", program)
        recording.records += sampling(program, [name], "/lib/é x.so", build_id=build_id(program),
                                      time=recording.stamp(None) - 1000).records
        recording.round()
        recording.round()
    run("archive", recording.write(tmp_path / "perf.data"))
    assert leaves(tmp_path / "perf.data.tar.zst", "--buildid-dir", tmp_path) == (["first", "second"], "")


def test_paths_with_dots_stay_inside_and_are_found(tmp_path):
    for folder in ("build", "src"):
        (tmp_path / folder).mkdir()
    (tmp_path / "src/lib.c").write_text("int dotted(int x) { return x * 99; /* remark */ }\n")
    tool("gcc", "-g", "-O2", "-shared", "../src/lib.c", "-o", "lib.so", cwd=tmp_path / "build")
    data = sampling(tmp_path / "build/lib.so", ["dotted"], f"/../..{tmp_path}/build/lib.so")
    run("archive", data.write(tmp_path / "perf.data"), "--source", "-o", tmp_path / "out")
    assert ".." not in tool("tar", "tf", tmp_path / "out")
    for folder in ("build", "src"):
        shutil.rmtree(tmp_path / folder)
    assert "remark" in run("annotate", "--stdio", "-i", tmp_path / "out").stdout


def test_archive_is_as_private_as_its_recording(tmp_path):
    os.chmod(copy := shutil.copy(DATA, tmp_path), 0o600)
    run("archive", copy, umask=0o022)
    assert os.stat(f"{copy}.tar.zst").st_mode & 0o777 == 0o600


def test_a_piped_archive_is_read():
    piped = run("script", "-i", "-", input=KEPT.read_bytes(), text=False).stdout
    assert piped.decode() == run("script", *tiny("x86_64")).stdout


def test_refusals_to_pack(tmp_path):
    copy = shutil.copy(DATA, tmp_path)
    assert "is an input" in run("archive", copy, "-o", copy, status=2).stderr
    assert "pipe" in run("archive", "-i", "-", status=2).stderr
    assert "cannot open" in run("archive", tmp_path / "absent", status=1).stderr
    assert os.listdir(tmp_path) == ["perf.data"]


def test_no_input_is_overwritten(tmp_path):
    (tmp_path / "threads").mkdir()
    part, names = shutil.copy(DATA, tmp_path / "threads/data"), shutil.copy(DATA, tmp_path / "kallsyms")
    assert "is an input" in run("archive", tmp_path / "threads", "-o", part, status=2).stderr
    assert "is an input" in run("archive", DATA, "--kallsyms", names, "-o", names, status=2).stderr
    assert "is a binary" in run("archive", DATA, "-o", shutil.copy(REPERF, tmp_path), status=2).stderr


def member(name, content=b"", **fields):
    info = tarfile.TarInfo(name)
    info.size = len(content)
    for field, value in fields.items():
        setattr(info, field, value)
    return info.tobuf(tarfile.GNU_FORMAT) + content + bytes(-len(content) % tarfile.BLOCKSIZE)


def handmade(folder, content):
    path = folder / "made.tar.zst"
    path.write_bytes(subprocess.run(["zstd"], input=content, capture_output=True, check=True).stdout)
    return path


FORMAT, END = member("reperf-archive", b"1\n"), bytes(1024)


@pytest.mark.parametrize("content, cause", [
    (member("reperf-archive", b"2\n"), "archive format 2"),
    (member("reperf-archive", b"two\n"), "damaged"),
    (member("notes.txt", b"text"), "not from `reperf archive`"),
    (b"PERFILE3" * 100, "no recording, and not from"),
    (FORMAT, "holds no recording"),
    (FORMAT + member("../escaped", b"x"), "leads outside"),
    (FORMAT + member("symfs/../../escaped", b"x"), "leads outside"),
    (FORMAT + member("/dev/null/escaped", b"x"), "leads outside"),
    (FORMAT + member("symfs", type=tarfile.SYMTYPE, linkname="..") + member("symfs/escaped", b"x"), "is a link"),
    (FORMAT + member("perf.data", type=tarfile.LNKTYPE, linkname="../escaped"), "is a link"),
    (FORMAT + member("perf.data", type=tarfile.FIFOTYPE), "special file"),
    (FORMAT + member("perf.data", size=1 << 40), "past the limit"),
    (FORMAT + member("a/" * 200 + "b"), "past the limit"),
    (FORMAT + member("perf.data") * 2, "File exists"),
], ids=lambda value: value if isinstance(value, str) else "")
def test_bad_archive_is_refused(tmp_path, content, cause):
    path = handmade(tmp_path, content + END)
    error = run("script", "-i", path, status=1).stderr
    assert cause in error and str(path) in error


def test_cut_archive_keeps_its_recording(tmp_path):
    filler = member("kallsyms", os.urandom(1 << 20))
    path = handmade(tmp_path, FORMAT + member("perf.data", DATA.read_bytes()) + filler + END)
    os.truncate(path, path.stat().st_size - 1000)
    result = run("script", "-i", path, "-F", "period")
    assert len(result.stdout.split()) == 242 and "is cut off" in result.stderr
    os.truncate(path, 100)
    assert "is cut off" in run("script", "-i", path, status=1).stderr


@pytest.mark.parametrize("position", [200, 3000, -1])
def test_changed_byte_is_noticed(tmp_path, position):
    content = bytearray(KEPT.read_bytes())
    content[position] ^= 1
    (tmp_path / "changed").write_bytes(content)
    assert "changed" in run("script", "-i", tmp_path / "changed", status=1).stderr


@pytest.mark.parametrize("number", [signal.SIGINT, signal.SIGTERM, signal.SIGPIPE, signal.SIGKILL])
def test_nothing_is_left_after_a_signal(scratch, number):
    with subprocess.Popen([REPERF, "script", "-i", KEPT, "-F", "+srcline"], stdout=subprocess.PIPE,
                          stderr=subprocess.PIPE, pipesize=4096,
                          preexec_fn=lambda: signal.signal(signal.SIGINT, signal.SIG_DFL)) as process:
        assert process.stdout.read(1) and os.listdir(scratch)
        if number == signal.SIGPIPE:
            process.stdout.close()
        else:
            process.send_signal(number)
        assert process.wait() == -number
        if number == signal.SIGKILL:
            process.stderr.read()
        assert not os.listdir(scratch)
