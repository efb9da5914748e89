"""The binaries of simpleperf's recordings, and what those say of themselves."""
import gzip
import struct
import zipfile

import pytest

from support.binaries import build_id, leaves, sampling
from support.program import run
from support.programs import compile_c
from support.simpleperf import DEX, ELF, GENERATED_CODE, KERNEL, MODULE, PID, SYMBOL_MAP, App, embedded_file
from support.specimens import SIMPLEPERF_FILE
from support.synthetic import MODE_KERNEL, Feature, Recording

IN_APK = "/data/app/base.apk!/lib/x86_64/libgame.so"


@pytest.mark.parametrize("path, kind, lowest, address, tail, mmap", [
    ("/system/lib/libc.so", ELF, 0x5000, 0x5100, struct.pack("<Q", 0x3000), {"offset": 0x3000}),
    ("/system/lib/early.so", ELF, 0x5000, 0x5100, b"", {"offset": 0x3000}),
    ("/system/core.jar", DEX, 0, 0x3100, bytes(4), {"offset": 0x3000, "protection": 1}),
    ("jit_app_cache:0-784", ELF, 0, 0x70100, bytes(8), {"offset": 0x310, "protection": GENERATED_CODE}),
    ("[kernel.kallsyms]", KERNEL, 0, 0x70100, b"", {"mode": MODE_KERNEL}),
    ("/vendor/wlan.ko", MODULE, 0x40, 0x120, struct.pack("<Q", 0x20), {"mode": MODE_KERNEL}),
    ("/vendor/early.ko", MODULE, 0, 0x70100, b"", {"mode": MODE_KERNEL}),
])
def test_names_in_the_recording(tmp_path, path, kind, lowest, address, tail, mmap):
    recording = Recording(arch="aarch64")
    recording.features[SIMPLEPERF_FILE] = embedded_file(path, kind, lowest, {"found": address}, tail)
    recording.mmap(7, 0x70000, 0x1000, path, **mmap)
    recording.sample(7, 0x70104, **{key: mmap[key] for key in mmap if key == "mode"})
    assert leaves(recording.write(tmp_path / "perf.data"), fields="ip,sym,symoff") == (["found+0x4"], "")


def test_early_versions_count_from_each_mapping(tmp_path):
    app = App()
    app.features[SIMPLEPERF_FILE] = embedded_file("/system/boot.oat", ELF, 0x5000, {"a.B.run": 0x5100}, b"")
    app.mmap(PID, 0x70000, 0x5000, "/system/boot.oat")
    app.mmap(PID, 0x75000, 0x1000, "/system/boot.oat", offset=0x5000)
    app.stack(0x75104)
    assert leaves(app.write(tmp_path / "perf.data")) == (["a.B.run"], "")


@pytest.mark.parametrize("is_mapped", [False, True])
def test_stored_symbol_map(tmp_path, is_mapped):
    app = App()
    app.add_file("/system/bin/engine", "main")
    app.features[SIMPLEPERF_FILE] += embedded_file(f"perf-{PID}.map", SYMBOL_MAP, 0, {"script": 0x70100}, b"")
    if is_mapped:
        app.mmap(PID, 0x70000, 0x1000, "//anon")
    app.stack(0x70104)
    data = app.write(tmp_path / "perf.data")
    assert leaves(data) == (["script"], "")
    assert f"[JIT] tid {PID}" in run("report", "--stdio", "-i", data).stdout


def test_only_the_linkers_names_lose_their_prefix(tmp_path):
    app = App()
    app.stack(*app.add_file("/lib/libc.so.6", "__dl_iterate_phdr"))
    for address in app.add_file("/system/bin/linker64", "__dl__ZN6soinfo4linkEv", "__dl_open"):
        app.stack(address)
    data = app.write(tmp_path / "perf.data")
    assert leaves(data)[0] == ["__dl_iterate_phdr", "[linker]soinfo::link", "[linker]open"]
    assert leaves(data, "--no-demangle")[0][2] == "__dl_open"


@pytest.fixture
def described(tmp_path):
    app = App(product_props="Acme:Phone <5>:kiwi", android_version="14", app_package_name="com.example.game",
              app_type="debuggable", timestamp=1700000000)
    app.stack(*app.add_file("/system/lib64/libc.so", "read"))
    for size in (8, 16, 20):
        app.add_build_id(f"/lib{size}.so", ("ab" * size).ljust(40, "0"))
    return app.write(tmp_path / "perf.data")


def test_header_has_the_recordings_facts(described):
    header = run("report", "--header-only", "-i", described, env={"TZ": "UTC"}).stdout
    assert "# captured on    : Tue Nov 14 22:13:20 2023\n" in header
    assert "# device : Acme Phone <5> (kiwi)\n# android : 14\n" in header
    assert "# app : com.example.game\n# app_type : debuggable\n" in header
    assert run("evlist", "-i", described).stdout == "cpu-clock:u\n"
    assert run("buildid-list", "-i", described).stdout.split()[::2] == ["ab" * 8, "ab" * 16, "ab" * 20]


@pytest.mark.parametrize("recorder, is_debuggable", [
    ("/data/user/10/com.game/simpleperf", True), ("/data/data/com.game/simpleperf", True),
    ("/system/bin/simpleperf", False), ("/data/local/tmp/com.game/simpleperf", False)])
def test_recorder_in_the_apps_folder_shows_that_it_was_debuggable(tmp_path, recorder, is_debuggable):
    app = App(app_package_name="com.game")
    app.features[Feature.CMDLINE] = app.pack("I", 1) + app.string(recorder)
    header = run("report", "--header-only", "-i", app.write(tmp_path / "perf.data")).stdout
    assert ("# app_type : debuggable" in header) == is_debuggable


@pytest.mark.parametrize("format", ["svg", "html", "firefox", "speedscope", "pprof", "jsonl"])
def test_exports_have_the_recordings_facts(described, format):
    written = run("export", "--format", format, "-i", described, text=False).stdout
    written = gzip.decompress(written) if format == "pprof" else written
    for fact in (b"Acme Phone", b"com.example.game", b"debuggable", b"2023-11-14 22:13:20 UTC"):
        assert fact in written


@pytest.fixture
def library(tmp_path):
    return compile_c(tmp_path, "int play(int x) { return x * 3; }", "-shared")


@pytest.fixture
def data(tmp_path, library):
    return sampling(library, ["play"], IN_APK, build_id=build_id(library)).write(tmp_path / "perf.data")


def write_apk(path, library, compression):
    path.parent.mkdir(parents=True, exist_ok=True)
    with zipfile.ZipFile(path, "w", compression) as apk:
        apk.comment = b"signed"
        apk.writestr("AndroidManifest.xml", "<manifest/>")
        apk.write(library, "lib/x86_64/libgame.so")


def test_library_inside_an_apk(tmp_path, library, data):
    write_apk(tmp_path / "root/data/app/base.apk", library, zipfile.ZIP_STORED)
    assert leaves(data, "--symfs", tmp_path / "root") == (["play"], "")
    run("archive", data, "--symfs", tmp_path / "root")
    assert leaves(f"{data}.tar.zst") == (["play"], "")


def test_compressed_library_inside_an_apk(tmp_path, library, data):
    write_apk(tmp_path / "root/data/app/base.apk", library, zipfile.ZIP_DEFLATED)
    assert leaves(data, "--symfs", tmp_path / "root") == (["play"], "")


def test_binary_cache_lists_files_by_build_id(tmp_path, library, data):
    (tmp_path / "build_id_list").write_text(f"0x{'1' * 40}=other\n0x{build_id(library)}={library.name}\n")
    assert leaves(data, "--symfs", tmp_path) == (["play"], "")


@pytest.mark.parametrize("flag", ["--symfs", "--symdir"])
def test_stored_names_do_not_hide_a_wrong_build(tmp_path, library, flag):
    app = App()
    app.stack(*app.add_file(f"/data/app/{library.name}", "stored"))
    app.add_build_id(f"/data/app/{library.name}", "ab" * 20)
    data = app.write(tmp_path / "perf.data")
    names, notes = leaves(data, flag, tmp_path)
    assert names == ["stored"] and f"{library} has build id {build_id(library)}" in notes
    assert "wrong-build-id" in run("doctor", "--json", "-i", data, flag, tmp_path).stdout


def test_remedies_fit_a_phone(tmp_path):
    app = App(product_props="Acme:Phone:kiwi")
    app.stack(*app.add_file("perf.data_jit_app_cache:0-99", "a.B.work"))
    for start, path in (0x70000, "/system/framework/framework.jar"), (0x80000, "/system/lib64/libc.so"):
        app.mmap(PID, start, 0x1000, path)
        app.stack(start)
    data = app.write(tmp_path / "perf.data")
    of_bytecode, of_library = sorted(leaves(data)[1].splitlines())
    assert "simpleperf record" in of_bytecode and "give --symdir a folder" in of_library
    assert "only the names of Java" in run("annotate", "--stdio", "-i", data, status=1).stderr
    assert "`reperf pack` keeps them" in run("export", "-i", data, "-o", tmp_path / "out.data").stderr
