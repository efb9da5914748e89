"""What becomes of the file, descriptor or cache entry that a command writes to."""
import os
import resource
import shutil
import socket
import stat
import struct
import subprocess

import pytest

from support.binaries import build_id, tool
from support.namespaces import unshare
from support.program import FIXTURES, REPERF, run, tiny

EXPORT = ["export", *tiny("x86_64"), "--format", "folded"]
PROGRAM = next((FIXTURES / "x86_64/symfs").rglob("tiny"))
OLD = "an older and longer text\n" * 1000
IS_ROOT = os.geteuid() == 0


@pytest.fixture(scope="module")
def folded():
    return run(*EXPORT, "-o", "-").stdout


@pytest.fixture
def old(tmp_path):
    (tmp_path / "old").write_text(OLD)
    return tmp_path / "old"


def mode(path):
    return stat.S_IMODE(path.stat().st_mode)


def export_in_shell(script, folder, launcher=()):
    """In the script, "$@" is the export without its -o."""
    tool(*launcher, "sh", "-ec", script, "-", REPERF, *EXPORT, cwd=folder)


@pytest.mark.parametrize("redirection", ["/dev/stdout", "/dev/fd/1", "/proc/self/fd/1", "/dev/fd/5 5>&1", "link"])
def test_a_descriptor_is_written_where_it_stands(tmp_path, folded, redirection):
    (tmp_path / "link").symlink_to("/dev/stdout")
    export_in_shell(f'{{ echo before; "$@" -o {redirection}; echo after; }} > log',
                    tmp_path)
    assert (tmp_path / "log").read_text() == f"before\n{folded}after\n"


def test_a_log_is_added_to(old, folded):
    export_in_shell('"$@" -o /dev/stdout >> old', old.parent)
    with old.open("a") as log:
        run(*EXPORT, "-o", f"/proc/{os.getpid()}/fd/{log.fileno()}")
    assert old.read_text() == OLD + 2 * folded


def test_standard_output_may_be_a_socket(folded):
    ours, theirs = socket.socketpair()
    with ours, theirs:
        subprocess.run([REPERF, *EXPORT, "-o", "/dev/stdout"], stdout=theirs, check=True)
        assert ours.recv(len(folded), socket.MSG_WAITALL).decode() == folded


@pytest.mark.parametrize("permissions", [0o600, 0o666, 0o444, 0o750])
def test_a_file_keeps_its_mode_and_owner(old, folded, permissions):
    owner = (1234, 5678) if IS_ROOT else (os.geteuid(), os.getegid())
    os.chown(old, *owner)
    old.chmod(permissions)
    run(*EXPORT, "-o", old)
    assert (old.read_text(), mode(old), old.stat().st_uid, old.stat().st_gid) == (folded, permissions, *owner)
    assert os.listdir(old.parent) == ["old"]


def test_a_file_keeps_its_access_list(old, folded):
    nobody = 2**32 - 1
    entries = [(1, 6, nobody), (2, 4, os.geteuid()), (4, 0, nobody), (0x10, 4, nobody), (0x20, 0, nobody)]
    access = struct.pack("<I", 2) + b"".join(struct.pack("<HHI", *entry) for entry in entries)
    os.setxattr(old, "system.posix_acl_access", access)
    run(*EXPORT, "-o", old)
    assert (old.read_text(), os.getxattr(old, "system.posix_acl_access")) == (folded, access)


def test_an_archive_is_as_private_as_its_recording_and_the_old_file(old, tmp_path):
    data = shutil.copy(FIXTURES / "x86_64/tiny-dwarf/perf.data", tmp_path)
    for recording, before, after in (0o600, 0o644, 0o600), (0o644, 0o640, 0o640):
        os.chmod(data, recording)
        old.chmod(before)
        run("archive", data, "-o", old)
        assert mode(old) == after


def test_links_lead_to_the_new_text(old, tmp_path, folded):
    os.link(old, tmp_path / "hard")
    (tmp_path / "soft").symlink_to("old")
    (tmp_path / "dangling").symlink_to("new")
    for name in "soft", "dangling":
        run(*EXPORT, "-o", tmp_path / name)
        assert (tmp_path / name).is_symlink()
    assert {(tmp_path / name).read_text() for name in ("old", "hard", "new")} == {folded}


def test_the_longest_name(tmp_path, folded):
    run(*EXPORT, "-o", tmp_path / ("n" * 255))
    assert (tmp_path / ("n" * 255)).read_text() == folded


@pytest.mark.parametrize("folder_access", ["rw", "ro"])
def test_a_file_that_is_mounted_by_itself(old, folded, folder_access):
    export_in_shell(f"""mkdir inside; mount -t tmpfs none inside; : > inside/out
                        mount --bind old inside/out; mount -o remount,bind,{folder_access} inside
                        "$@" -o inside/out; [ "$(ls -A inside)" = out ]""",
                    old.parent, unshare())
    assert old.read_text() == folded


def test_a_failed_write_leaves_the_old_file(old):
    result = run(*EXPORT, "-o", old, status=1, preexec_fn=lambda: resource.setrlimit(resource.RLIMIT_FSIZE, (9, 9)))
    assert f"cannot write {old}: File too large" in result.stderr
    assert (old.read_text(), os.listdir(old.parent)) == (OLD, ["old"])


def cached(home):
    identity = build_id(PROGRAM)
    return home / ".debug/.build-id" / identity[:2] / identity[2:]


@pytest.mark.parametrize("permissions", [0o755, 0o700, 0o644])
def test_a_cached_file_has_the_permissions_of_its_source(home, tmp_path, permissions):
    os.chmod(shutil.copy(PROGRAM, tmp_path), permissions)
    run("buildid-cache", "-a", tmp_path / "tiny", umask=0o022)
    assert mode(cached(home) / "elf") == permissions


def test_an_update_does_not_write_through_the_hard_link_that_perf_makes(home, old):
    run("buildid-cache", "-a", PROGRAM)
    (cached(home) / "elf").unlink()
    os.link(old, cached(home) / "elf")
    run("buildid-cache", "-u", PROGRAM)
    assert (old.read_text(), (cached(home) / "elf").read_bytes()) == (OLD, PROGRAM.read_bytes())


def test_adding_in_parallel(home, tmp_path):
    tool("objcopy", "--only-keep-debug", PROGRAM, tmp_path / "debug")
    for _ in range(8):
        adds = [subprocess.Popen([REPERF, "buildid-cache", "-a", path]) for path in [PROGRAM, tmp_path / "debug"] * 3]
        assert [add.wait() for add in adds] == [0] * len(adds)
        assert sorted(os.listdir(cached(home))) == ["debug", "elf"]
        shutil.rmtree(home / ".debug")
