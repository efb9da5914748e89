"""Recordings of real phones against what simpleperf's own `report-sample` prints for them."""
import json
import re
import shutil

import pytest

from support.packs import assert_pack_answers_alike
from support.program import CASES, CORPUS, run

ANDROID = CASES / "android"
MAPPING = ["--proguard-mapping-file", ANDROID / "proguard_mapping.txt"]


def samples(data, *args):
    return [json.loads(line) for line in run("export", "--format", "jsonl", "-i", data, *args).stdout.splitlines()]


def functions(data, *args):
    return {frame["function"] for sample in samples(data, *args) for frame in sample["frames"]}


def simpleperfs_stacks(path):
    """By time and thread. A frame that it does not name is None."""
    for block in path.read_text().split("\nsample:\n")[1:]:
        key = tuple(int(re.search(rf"{field}: (\d+)", block)[1]) for field in ("time", "thread_id"))
        yield key, [None if name.startswith("*") else name for name in re.findall(r"symbol: (.*)", block)]


def without_types(name):
    """Its demangler spells types in another way than ours, and it gives a method those of only some of its forms."""
    return name and re.split(r"(?<=[\w\]])[(<]", name.replace("(anonymous namespace)", ""))[0].split()[-1]


@pytest.mark.parametrize("expected", sorted(ANDROID.glob("expected/*.txt")), ids=lambda path: path.name)
def test_every_frame_has_simpleperfs_name(expected):
    name, _, rest = expected.name.partition(".")
    flags = ["--art-frames" if "art-frames" in rest else "--no-art-frames", *MAPPING * ("proguard" in name)]
    ours = {(sample["time"], sample["tid"]): sample["frames"]
            for sample in samples(ANDROID / f"{name}.data", "-v", *flags)}
    theirs = dict(simpleperfs_stacks(expected))
    assert ours.keys() == theirs.keys()
    for key, names in theirs.items():
        # It stops at an address that lies in no mapping.
        assert all("binary" not in frame for frame in ours[key][len(names):len(names) + 1]), key
        assert len(ours[key]) >= len(names), key
        for frame, name in zip(ours[key], names):
            is_demangled_by_us = frame["function"] and (name or "").startswith("_Z")
            assert is_demangled_by_us or without_types(frame["function"]) == without_types(name), key


def test_stacks_reach_their_threads_entries():
    assert "(517 of 525)" in run("doctor", "-i", ANDROID / "perf_display_bitmaps.data").stdout


def test_library_of_another_class_gives_no_names():
    for flag in ("--symfs", "--symdir"):
        assert functions(ANDROID / "perf_with_meta_info.data", flag, ANDROID / "arm32") == {None}


@pytest.mark.parametrize("recording, file, function", [
    ("perf_unwind_embedded_lib_in_apk.data", "base.apk", "BusyThreadFunc"),
    ("perf_for_build_id_check.data", "elf_for_build_id_check", "main"),
])
def test_file_is_found_anywhere_under_any_name(tmp_path, recording, file, function):
    (tmp_path / "a/b").mkdir(parents=True)
    shutil.copy(ANDROID / file, tmp_path / "a/b/renamed")
    assert any(function in (name or "") for name in functions(ANDROID / recording, "--symdir", tmp_path))


def test_short_build_id_and_another_build(tmp_path):
    data, name = ANDROID / "runtest_two_functions_arm64_perf.data", "simpleperf_runtest_two_functions_arm64"
    identity = "b4f1b49b0fe9e34e78fb14e5374c930c"
    assert run("buildid-list", "-i", data).stdout.split()[0] == identity
    (tmp_path / name).write_bytes((ANDROID / name).read_bytes().replace(bytes.fromhex(identity), b"\x11" * 16))
    for flag in ("--symfs", "--symdir"):
        result = run("script", "-i", data, flag, tmp_path)
        assert "Function1" in result.stdout and f"{tmp_path / name} has build id {'1' * 32};" in result.stderr


def test_public_recordings():
    public = CORPUS / "public/simpleperf"
    assert "[linker]soinfo::call_constructors" in functions(public / "perf_with_callchain_record.data")
    assert run("evlist", "-i", public / "perf_with_trace_offcpu_v2.data").stdout.startswith("cpu-clock:u\n")
    # These two list no names, but their command lines have them.
    assert run("evlist", "-i", public / "perf_with_two_event_types.data").stdout == "cpu-cycles\ncpu-clock\n"
    assert run("evlist", "-i", ANDROID / "perf_for_build_id_check.data").stdout == "cpu-cycles:u\n"
    generated = {frame["binary"] for sample in samples(public / "perf_with_jit_symbol.data")
                 for frame in sample["frames"] if frame.get("execution") == "jit"}
    assert generated == {"[JIT app cache]"}


def test_pack(tmp_path):
    assert_pack_answers_alike(tmp_path, ["-i", ANDROID / "perf_with_interpreter_frames.data"], [
        ["script", "--no-art-frames"], ["report", "--stdio", "-g", "none", "--sort", "execution,dso,sym"]])
