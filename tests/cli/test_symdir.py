"""--symdir: binaries and debug files anywhere in a tree, also inside zip files."""
import os
import shutil
import struct
import zipfile

import pytest

from support.binaries import BASE, PAGE, build_id, code_segment, leaves, sampling, split_debug, tool
from support.packs import assert_pack_answers_alike
from support.program import FIXTURES, run, tiny
from support.programs import compile_c, symbols
from support.synthetic import Recording

SOURCE = """static __attribute__((noinline)) int NAME(int x) { return x * FACTOR; }
int play(int x) { return NAME(x) + 1; }"""
ON_TARGET = "/opt/game/lib/libgame.so"
WITH_LINES = {"fields": "ip,sym,srcline"}


@pytest.fixture(scope="module")
def builds(tmp_path_factory):
    """Two builds, each also without a build id."""
    folder = tmp_path_factory.mktemp("builds")
    return {name + suffix: compile_c(folder, SOURCE, "-shared", f"-DNAME={name}", f"-DFACTOR={factor}",
                                     f"-Wl,--build-id={style}", name=name + suffix)
            for name, factor in [("old", 3), ("new", 5)] for suffix, style in [("", "md5"), ("-bare", "none")]}


def place(source, path):
    path.parent.mkdir(parents=True, exist_ok=True)
    shutil.copy(source, path)
    return path


def recorded(tmp_path, library, function="new", with_id=True):
    mmap = {"build_id": build_id(library)} if with_id else {}
    return sampling(library, [function], ON_TARGET, **mmap).write(tmp_path / "perf.data")


def write_zip(path, members, compression=zipfile.ZIP_DEFLATED):
    path.parent.mkdir(parents=True, exist_ok=True)
    with zipfile.ZipFile(path, "w", compression) as archive:
        archive.writestr("AndroidManifest.xml", "<manifest/>")
        for name, source in members.items():
            archive.write(source, name)
    return path


def test_found_by_id_under_any_name_in_an_untidy_tree(tmp_path, builds):
    tree = tmp_path / "tree"
    place(builds["old"], tree / "1.0/libgame.so")
    place(builds["new"], tmp_path / "elsewhere/deep/er/renamed.bin")
    for name, target in {"loop": ".", "up": "..", "root": "/", "self": "self", "gone": "nowhere", "zero": "/dev/zero",
                         "proc": "/proc", "2.0": "../elsewhere"}.items():
        (tree / name).symlink_to(target)
    os.mkfifo(tree / "pipe")
    (tree / "empty").touch()
    (tree / "cut.so").write_bytes(builds["new"].read_bytes()[:40])
    (tree / "cut.apk").write_bytes(write_zip(tmp_path / "x.apk", {"a.so": builds["new"]}).read_bytes()[:200])
    place(builds["old"], tree / "secret/libgame.so").parent.chmod(0)
    try:
        assert leaves(recorded(tmp_path, builds["new"]), "--symdir", tree, timeout=20) == (["new"], "")
    finally:
        (tree / "secret").chmod(0o700)


@pytest.mark.parametrize("build, debug_name", [("new", "x/anything"), ("new-bare", "usr/lib/.debug/libgame.so")])
def test_stripped_root_with_a_separate_debug_tree(tmp_path, builds, build, debug_name):
    data = recorded(tmp_path, builds[build], with_id=build == "new")
    split_debug(place(builds[build], tmp_path / "root/lib/libgame.so"), tmp_path / "debug" / debug_name)
    assert leaves(data, "--symdir", tmp_path / "root")[0] == ["[unknown]"]
    for trees in (["root", "debug"], ["debug", "root"]):
        flags = [f"--symdir={tmp_path / tree}" for tree in trees]
        assert leaves(data, *flags, **WITH_LINES) == ([f"new {build}.c:1"], "")


@pytest.mark.parametrize("build", ["new", "new-bare"])
def test_stripped_and_unstripped_copies(tmp_path, builds, build):
    tool("strip", place(builds[build], tmp_path / "tree/stripped/opt/game/lib/libgame.so"))
    place(builds[build], tmp_path / "tree/obj/libgame.so")
    data = recorded(tmp_path, builds[build], with_id=False)
    assert leaves(data, "--symdir", tmp_path / "tree", **WITH_LINES) == ([f"new {build}.c:1"], "")


def test_without_an_id_the_machine_and_the_path_decide_or_nothing_does(tmp_path, builds):
    data, tree = recorded(tmp_path, builds["new-bare"], with_id=False), tmp_path / "tree"
    place(FIXTURES / "aarch64/symfs/opt/demo/tiny", tree / "arm64/opt/game/lib/libgame.so")
    assert "is for another machine" in leaves(data, "--symdir", tree)[1]
    place(builds["new-bare"], tree / "a/libgame.so")
    assert leaves(data, "--symdir", tree) == (["new"], "")
    place(builds["old-bare"], tree / "b/libgame.so")
    names, notes = leaves(data, "--symdir", tree)
    assert names == ["[unknown]"] and "no build id was recorded to choose between" in notes
    place(builds["new-bare"], tree / "c/game/lib/libgame.so")
    assert leaves(data, "--symdir", tree) == (["new"], "")


def test_right_name_with_the_wrong_id(tmp_path, builds):
    wrong = place(builds["old"], tmp_path / "tree/1.0/libgame.so")
    names, notes = leaves(recorded(tmp_path, builds["new"]), "--symdir", tmp_path / "tree")
    assert names == ["[unknown]"] and f"{wrong} has build id {build_id(wrong)}" in notes


@pytest.mark.parametrize("compression", [zipfile.ZIP_STORED, zipfile.ZIP_DEFLATED])
@pytest.mark.parametrize("is_zip64", [False, True])
def test_app_bundle_with_its_native_symbols(tmp_path, builds, monkeypatch, compression, is_zip64):
    if is_zip64:
        monkeypatch.setattr(zipfile, "ZIP64_LIMIT", 1)
    stripped = place(builds["new"], tmp_path / "stripped")
    split_debug(stripped, tmp_path / "debug", link=False)
    bundle = write_zip(tmp_path / "tree/outputs/app.aab", {
        "base/lib/x86_64/libother.so": builds["old"], "base/lib/x86_64/librenamed.so": stripped,
        "BUNDLE-METADATA/com.android.tools.build.debugsymbols/x86_64/librenamed.so.dbg": tmp_path / "debug"},
        compression)
    data = recorded(tmp_path, builds["new"])
    for tree in (tmp_path / "tree", bundle):
        assert leaves(data, "--symdir", tree, **WITH_LINES) == (["new new.c:1"], "")


def write_aligned_apk(path, libraries):
    """As zipalign leaves it. Gives each library's offset."""
    path.parent.mkdir(parents=True, exist_ok=True)
    offsets = []
    with zipfile.ZipFile(path, "w") as apk:
        for number, library in enumerate(libraries):
            member = zipfile.ZipInfo(f"lib/x86_64/lib{number}.so")
            start = apk.fp.tell() + 30 + len(member.filename) + 4
            member.extra = struct.pack("<HH", 0xd935, -start % PAGE) + bytes(-start % PAGE)
            apk.writestr(member, library.read_bytes())
            offsets.append(start + -start % PAGE)
    return offsets


def test_library_recorded_as_an_apk_and_an_offset(tmp_path, builds):
    stripped = place(builds["new"], tmp_path / "stripped")
    tool("strip", stripped)
    place(builds["new"], tmp_path / "tree/obj/libgame.so")
    offsets = write_aligned_apk(tmp_path / "tree/outputs/app-release.apk", [builds["old"], stripped])
    recording = Recording()
    for number, (name, offset) in enumerate(zip(["old", "new"], offsets)):
        code_offset, address, _ = code_segment(builds[name])
        recording.mmap(7, BASE + number * PAGE, PAGE, "/data/app/game/base.apk", offset=offset + code_offset, inode=9)
        recording.sample(7, BASE + number * PAGE + symbols(builds[name])[name] - address)
    data, tree = recording.write(tmp_path / "perf.data"), ["--symdir", tmp_path / "tree"]
    wanted = [f"{name} (/data/app/game/base.apk!/lib/x86_64/lib{number}.so)"
              for number, name in enumerate(["old", "new"])]
    assert leaves(data, *tree, fields="ip,sym,dso") == (wanted, "")
    run("archive", data, *tree)
    assert leaves(f"{data}.tar.zst", fields="ip,sym,dso") == (wanted, "")
    assert_pack_answers_alike(tmp_path, ["-i", data, *tree], [["script"]])

    write_aligned_apk(tmp_path / "tree/outputs/app-debug.apk", [builds["new"], builds["old"]])
    names, notes = leaves(data, *tree)
    assert names == ["[unknown]"] * 2 and "leave only the APK that ran" in notes
    place(tmp_path / "tree/outputs/app-release.apk", tmp_path / "root/base.apk")
    assert leaves(data, *tree, "--symfs", tmp_path / "root") == (["old", "new"], "")


def test_cache_takes_a_tree(tmp_path, builds):
    stripped = place(builds["new"], tmp_path / "stripped")
    tool("strip", stripped)
    write_zip(tmp_path / "tree/app.apk", {"lib/libgame.so": stripped, "lib/libother.so": builds["old"]})
    place(builds["new"], tmp_path / "tree/a,b/libgame.so")
    place(builds["new-bare"], tmp_path / "tree/bare.so")
    cache = ["--buildid-dir", tmp_path / "cache"]
    run("buildid-cache", *cache, "-a", tmp_path / "tree")
    listed = {line.split()[0] for line in run("buildid-cache", *cache, "-l").stdout.splitlines()}
    assert listed == {build_id(builds["old"]), build_id(builds["new"])}
    assert leaves(recorded(tmp_path, builds["new"]), *cache, **WITH_LINES) == (["new new.c:1"], "")
    (tmp_path / "empty").mkdir()
    assert "holds no ELF file" in run("buildid-cache", *cache, "-a", tmp_path / "empty", status=1).stderr


def test_addr2line_finds_the_debug_file(tmp_path, builds):
    stripped = place(builds["new"], tmp_path / "stripped")
    split_debug(stripped, tmp_path / "tree/x/y", link=False)
    address = hex(symbols(builds["new"])["new"])
    assert run("addr2line", "-sfe", stripped, "--symdir", tmp_path / "tree", address).stdout == "new\nnew.c:1\n"


def test_sources_in_a_debug_tree(tmp_path):
    library = compile_c(tmp_path, SOURCE, "-shared", "-DNAME=new", "-DFACTOR=5",
                        f"-fdebug-prefix-map={tmp_path}=/usr/src/debug/game", name="game")
    place(library, tmp_path / "root/libgame.so")
    place(tmp_path / "game.c", tmp_path / "debug/usr/src/debug/game/game.c")
    flags = ["-i", recorded(tmp_path, library), "--symdir", tmp_path / "root", "--symdir", tmp_path / "debug"]
    for command in ["annotate", "--stdio"], ["export", "--format", "html"], ["script", "-F", "ip,srccode"]:
        assert "x * FACTOR" in run(*command, *flags).stdout
    place(tmp_path / "game.c", tmp_path / "root/usr/src/debug/game/game.c")
    assert "x * FACTOR" not in run("annotate", "--stdio", *flags).stdout


def test_stacks_are_those_of_a_symfs():
    assert run("script", *tiny("aarch64")[:2], "--symdir", FIXTURES).stdout == run("script", *tiny("aarch64")).stdout


def test_repeated_symfs_and_a_missing_tree_are_explained(tmp_path):
    result = run("script", "--symfs", tmp_path, *tiny("x86_64"))
    assert "leaf" in result.stdout and "only the last --symfs" in result.stderr and "--symdir" in result.stderr
    assert "cannot open --symdir" in run("script", *tiny("x86_64"), "--symdir", tmp_path / "no", status=1).stderr
