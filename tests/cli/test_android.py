"""The binaries of simpleperf's recordings."""
import struct
import zipfile

import pytest

from support.binaries import build_id, leaves, sampling
from support.program import run
from support.programs import compile_c
from support.specimens import SIMPLEPERF_FILE
from support.synthetic import MODE_KERNEL, Recording

KERNEL, MODULE, ELF, DEX = range(4)
GENERATED_CODE = 0x4000
IN_APK = "/data/app/base.apk!/lib/x86_64/libgame.so"


def embedded_file(path, kind, lowest, address, tail):
    body = path.encode() + struct.pack("<xIQIQI", kind, lowest, 1, address, 16) + b"found\0" + tail
    return struct.pack("<I", len(body)) + body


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
    recording.features[SIMPLEPERF_FILE] = embedded_file(path, kind, lowest, address, tail)
    recording.mmap(7, 0x70000, 0x1000, path, **mmap)
    recording.sample(7, 0x70104, **{key: mmap[key] for key in mmap if key == "mode"})
    assert leaves(recording.write(tmp_path / "perf.data"), fields="ip,sym,symoff") == (["found+0x4"], "")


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


def test_compressed_library_inside_an_apk_is_explained(tmp_path, library, data):
    write_apk(tmp_path / "root/data/app/base.apk", library, zipfile.ZIP_DEFLATED)
    assert "is compressed" in leaves(data, "--symfs", tmp_path / "root")[1]


def test_binary_cache_lists_files_by_build_id(tmp_path, library, data):
    (tmp_path / "build_id_list").write_text(f"0x{'1' * 40}=other\n0x{build_id(library)}={library.name}\n")
    assert leaves(data, "--symfs", tmp_path) == (["play"], "")
