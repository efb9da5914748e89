"""What users stored with the release opens whole in this build: archives and the build-id cache."""
import os

import pytest

from release.case import opening
from release.comparison import check_same
from release.programs import RELEASED, output
from support.binaries import tool
from support.kernels import build_kernel, kernel_recording
from support.program import ARCHITECTURES, CORPUS, REPERF

SCRIPT = ["script", "-F", "+srcline"]
ANNOTATE = ["annotate", "--stdio", "--percent-limit", "10"]


def check_reads_as(originals, stored, *commands):
    """This build reads both, so what it has corrected since the release makes no difference."""
    for command in commands:
        expected = output(REPERF, *command, *originals)
        assert expected
        check_same(expected, output(REPERF, *command, *stored), f"{command} {stored}, against {originals}")


def members(archive):
    return set(tool("tar", "--zstd", "-tf", archive).splitlines())


@pytest.mark.parametrize("recording", [*(f"{arch}/tiny-dwarf" for arch in ARCHITECTURES), "armhf/mix-dwarf",
                                       "s390x/system-wide", "x86_64/compat", "x86_64/threads"])
def test_archive(tmp_path, recording):
    for program, name in (RELEASED, "old"), (REPERF, "new"):
        output(program, "archive", *opening(recording), "--source", "--output", tmp_path / name)
    check_reads_as(opening(recording), ["-i", tmp_path / "old"], SCRIPT, ANNOTATE)
    assert members(tmp_path / "old") <= members(tmp_path / "new")


def test_archive_with_a_kernel_and_generated_code(tmp_path):
    vmlinux, symfs = build_kernel(tmp_path), tmp_path / "symfs"
    recording = kernel_recording(vmlinux)
    recording.mmap(7, 0x1000, 0x1000, "//anon")
    recording.sample(7, 0x1010)
    (symfs / "tmp").mkdir(parents=True)
    (symfs / "tmp/perf-7.map").write_text("1000 100 generated\n")
    originals = ["-i", recording.write(tmp_path / "perf.data"), "--vmlinux", vmlinux, "--symfs", symfs]
    expected = output(RELEASED, *SCRIPT, *originals)
    assert "vmlinux.c:" in expected and "generated" in expected
    check_same(expected, output(REPERF, *SCRIPT, *originals), "--vmlinux")
    output(RELEASED, "archive", *originals)
    for path in vmlinux, symfs / "tmp/perf-7.map":
        path.unlink()
    check_same(expected, output(REPERF, *SCRIPT, "-i", tmp_path / "perf.data.tar.zst"), "the archive")


def elf_files(arch):
    paths = [*(CORPUS / arch).glob("symfs/*/**/*"), *(CORPUS / arch).glob("vdso/*")]
    return [str(path) for path in sorted(paths) if path.is_file() and path.parent.name != "src"]


@pytest.mark.parametrize("arch", ["x86_64", "s390x", "armhf"])
def test_cache(tmp_path, arch):
    cache = ["--buildid-dir", tmp_path]
    output(RELEASED, "buildid-cache", *cache, "--add", ",".join(elf_files(arch)))
    stored = ["-i", f"{arch}/mix-dwarf/perf.data", "--kallsyms", f"{arch}/kallsyms", *cache]
    check_reads_as(opening(f"{arch}/mix-dwarf"), stored, SCRIPT)
    check_same(*(output(program, "buildid-cache", *cache, "--list") for program in (RELEASED, REPERF)), "--list")


def contents(folder):
    return {path.relative_to(folder): os.readlink(path) if path.is_symlink() else path.is_file() and path.read_bytes()
            for path in folder.rglob("*")}


@pytest.mark.parametrize("change", ["--add {mix}", "--update {tiny}", "--remove {tiny}", "--purge {tiny}",
                                    "--purge-all"])
def test_changing_a_cache_leaves_what_the_release_would(tmp_path, change):
    files = {name: CORPUS / "s390x/symfs/opt/demo" / name for name in ("tiny", "child", "mix")}
    for program, name in (RELEASED, "old"), (REPERF, "new"):
        cache = ["buildid-cache", "--buildid-dir", tmp_path / name, "--verbose", "--force"]
        output(RELEASED, *cache, "--add", f"{files['tiny']},{files['child']}")
        output(program, *cache, *(word.format(**files) for word in change.split()))
    assert contents(tmp_path / "old") == contents(tmp_path / "new")
