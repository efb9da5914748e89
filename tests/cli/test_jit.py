"""Generated code, named by perf-PID.map and by jitdump."""
import os
import platform
import re
import shutil

import pytest

from support import stacks
from support.binaries import code_segment, leaves, tool
from support.jitdump import V8_PADDING, Jitdump
from support.program import run
from support.programs import compile_c, record
from support.synthetic import DEFAULT_FIELDS, Feature, Field, Recording

CODE, STACK, SECOND, MONOTONIC = 0x10000, 0x7f000000, 10**9, 1
NOPS = b"\x90" * 16
MAP = "10000 10 first\n10010 20 JS:*two words é.js:1:2\n"


def mapped(*addresses, pid=7):
    recording = Recording()
    recording.mmap(pid, CODE, 0x1000, "//anon")
    for address in addresses:
        recording.sample(pid, address)
    return recording


@pytest.mark.parametrize("text", [
    MAP, MAP.replace("\n", "\r\n"), MAP.replace("\n", "\r"), "\ufeff" + MAP, MAP.strip(), MAP.replace("\n", " \n\n"),
    "# title\n" + MAP, "0x10000\t0x10\tfirst\n  0X10010  20  JS:*two words é.js:1:2\n",
])
def test_map_in_the_forms_that_people_save(tmp_path, text):
    (tmp_path / "perf-7.map").write_bytes(text.encode())
    data = mapped(CODE + 15, CODE + 16, CODE + 48).write(tmp_path / "perf.data")
    assert leaves(data) == (["first", "JS:*two words é.js:1:2", "[unknown]"], "")


@pytest.mark.parametrize("content, cause", [(MAP.encode("utf-16"), "UTF-16"), (b"a,b,c\n", "START SIZE NAME")])
def test_unreadable_map_names_the_cause(tmp_path, content, cause):
    (tmp_path / "perf-7.map").write_bytes(content)
    assert cause in leaves(mapped(CODE).write(tmp_path / "perf.data"))[1]


def test_later_lines_of_a_map_win_with_a_note(tmp_path):
    (tmp_path / "perf-7.map").write_text("10000 10 a_long_old_name\n10000 8 new\n10024 4 old\n10020 10 cover\n")
    names, notes = leaves(mapped(CODE, CODE + 0x25).write(tmp_path / "perf.data"))
    assert names == ["new", "cover"] and "reuses addresses (2 times)" in notes


def test_map_in_tmp_is_used_only_where_the_recording_was_made(tmp_path):
    pid = os.getpid()
    recording = mapped(CODE, pid=pid)
    with open(f"/tmp/perf-{pid}.map", "x") as file:
        file.write(MAP)
    try:
        assert leaves(recording.write(tmp_path / "perf.data"))[0] == ["[unknown]"]
        for feature, value in ((Feature.HOSTNAME, platform.node()), (Feature.OS_RELEASE, platform.release()),
                               (Feature.ARCH, platform.machine())):
            recording.features[feature] = recording.string(value)
        assert leaves(recording.write(tmp_path / "perf.data"))[0] == ["first"]
    finally:
        os.unlink(file.name)


def dumped(folder, dump, samples, arch="x86_64", is_monotonic=True, origin=SECOND):
    """samples: (time after the dump was mapped, address)."""
    (folder / "jit-7.dump").write_bytes(dump.data)
    recording = Recording(arch=arch)
    recording.add_event(use_clockid=is_monotonic, clock_id=MONOTONIC)
    recording.mmap(7, 0x9000, 0x1000, "/var/run/jit-7.dump", time=origin)
    for time, address in samples:
        # Runtimes make the pages executable again and again.
        recording.mmap(7, CODE, 0x1000, "//anon", time=origin + time - 1)
        recording.sample(7, address, time=origin + time)
    return recording.write(folder / "perf.data")


def reusing(big_endian=False):
    dump = Jitdump(big_endian)
    old = dump.load(SECOND, CODE, "old", NOPS)
    dump.move(SECOND + 200, old, CODE + 0x100, len(NOPS))
    dump.load(SECOND + 200, CODE + 4, "new", b"\xb8\x34\x12\x00\x00\xc3")
    return dump


REUSE_SAMPLES = [(100, CODE + 4), (150, CODE + 0x104), (300, CODE + 4), (400, CODE + 0x104)]
REUSE_NAMES = ["old+0x4", "[unknown]", "new+0x0", "old+0x4"]


@pytest.mark.parametrize("arch", ["x86_64", "s390x"])
def test_reused_addresses_are_resolved_by_time(tmp_path, arch):
    data = dumped(tmp_path, reusing(arch == "s390x"), REUSE_SAMPLES, arch)
    assert leaves(data, fields="ip,sym,symoff")[0] == REUSE_NAMES


def test_another_clock_is_aligned_with_a_note(tmp_path):
    data = dumped(tmp_path, reusing(), [(100, CODE + 4), (300, CODE + 4)], is_monotonic=False, origin=9 * SECOND)
    names, notes = leaves(data)
    assert names == ["old", "new"] and "-k mono" in notes


def test_code_is_annotated_also_from_an_archive(tmp_path):
    data = dumped(tmp_path, reusing(), REUSE_SAMPLES)
    (tmp_path / "perf-7.map").write_text("10100 10 listed\n")
    run("archive", data, "-o", tmp_path / "all.tar.zst")
    for name in ("jit-7.dump", "perf-7.map"):
        (tmp_path / name).unlink()
    assert leaves(tmp_path / "all.tar.zst") == (["old", "listed", "new", "old"], "")
    assert "$0x1234" in run("annotate", "--stdio", "-i", tmp_path / "all.tar.zst", "-s", "new").stdout


@pytest.mark.parametrize("name", ["f /a.js:1:1", "f /a.js:1"])
@pytest.mark.parametrize("padding, shift, files", [
    (0, 0, [b"/a.js", b"\xff"]), (V8_PADDING, 0x40, [b"/a.js"] * 2), (V8_PADDING, 0x40, [b"@\x19\0\0?"] * 2),
    (V8_PADDING, 0x40, [b"@\x19\0\0?", b"\xff"]), (0, 0x40, [b"/a.js"] * 2),
])
def test_lines(tmp_path, name, padding, shift, files):
    dump = Jitdump(padding=padding)
    dump.load(SECOND, CODE, name, NOPS, [(CODE + shift, 3, files[0]), (CODE + shift + 8, 5, files[1])])
    data = dumped(tmp_path, dump, [(100, CODE + 7), (200, CODE + 8)])
    assert leaves(data, fields="ip,srcline")[0] == ["a.js:3", "a.js:5"]


@pytest.mark.parametrize("other_first, line", [(0x40, "a.c:5"), (0, "a.c:3")])
def test_llvms_shift_is_told_from_a_long_prologue(tmp_path, other_first, line):
    dump = Jitdump()
    dump.load(SECOND, CODE, "f", NOPS * 16, [(CODE + 0x40, 3, b"/a.c"), (CODE + 0x90, 5, b"/a.c")])
    dump.load(SECOND, CODE + 0x100, "g", NOPS * 16, [(CODE + 0x100 + other_first, 9, b"/a.c")])
    assert leaves(dumped(tmp_path, dump, [(100, CODE + 0x50)]), fields="ip,srcline")[0] == [line]


def test_cut_dump_keeps_its_whole_records(tmp_path):
    dump = reusing()
    dump.data = dump.data[:-1]
    names, notes = leaves(dumped(tmp_path, dump, REUSE_SAMPLES[:1]))
    assert names == ["old"] and "jit-7.dump is cut off" in notes


def test_missing_dump_is_named(tmp_path):
    data = dumped(tmp_path, reusing(), REUSE_SAMPLES)
    (tmp_path / "jit-7.dump").unlink()
    assert "/var/run/jit-7.dump, which names generated code, is missing" in leaves(data)[1]


@pytest.mark.skipif(not shutil.which("node"), reason="node is not installed")
@pytest.mark.parametrize("flag", ["--perf-basic-prof", "--perf-prof"])
def test_node(tmp_path, flag):
    (tmp_path / "a.js").write_text("""function hot(n) {
        let s = 0; for (let i = 0; i < n; i++) s = (s * 31 + i) | 0; return s; }
        function outer() { let t = 0; for (let j = 0; j < 30; j++) t ^= hot(1e6); return t; }
        outer();""")
    driver = tmp_path / "driver"
    driver.write_text(f"#!/bin/sh\ncd {tmp_path}\n"
                      f"exec node {flag} --no-turbo-inlining --interpreted-frames-native-stack a.js\n")
    driver.chmod(0o755)
    data = record(driver, "-g", "-k", "mono")
    text = run("script", "-i", data).stdout
    for path in set(re.findall(r"\((/tmp/perf-\d+\.map)\)", text)):
        if os.path.exists(path):
            os.unlink(path)
    hot = [names for names in stacks.names(text) if "hot" in names[0]]
    assert len(hot) > 20 and sum("outer" in names[1] for names in hot) > len(hot) * 0.9
    if flag == "--perf-prof":
        assert sum(line.endswith("a.js:2") for line in leaves(data, fields="ip,sym,srcline")[0]) > len(hot) / 2


def unwound(folder, code, has_code, words, registers):
    """The stack of a sample with these bp, sp and ip, among functions 16 bytes apart."""
    starts = {name: CODE + 16 * index for index, name in enumerate(code)}
    recording, dump = Recording(), Jitdump()
    recording.add_event(fields=DEFAULT_FIELDS | Field.CALLCHAIN | Field.REGS_USER | Field.STACK_USER,
                        register_mask=0b111000000, stack_size=64, use_clockid=1, clock_id=MONOTONIC)
    recording.mmap(7, CODE, 0x1000, "//anon")
    for name, start in starts.items():
        dump.load(1, start, name, code[name])
    if has_code:
        (folder / "jit-7.dump").write_bytes(dump.data)
        recording.mmap(7, 0x900000, 0x1000, "/jit-7.dump")
    else:
        (folder / "perf-7.map").write_text("".join(f"{start:x} 10 {name}\n" for name, start in starts.items()))
    recording.sample(7, registers[-1], stack=recording.words(words), registers=registers)
    return stacks.names(run("script", "-i", recording.write(folder / "perf.data")).stdout)[0]


# cmp, push %rbp, mov %rsp,%rbp, call *%rax, pop %rbp, ret
FUNCTION = bytes.fromhex("4839c1" "55" "4889e5" "ffd0" "5d" "c3")


@pytest.mark.parametrize("offset, words_pushed, has_own_frame, has_code", [
    (0, 0, False, False), (0, 0, False, True), (3, 0, False, True), (4, 1, False, True), (7, 1, True, True),
    (9, 1, True, True), (10, 0, False, True)])
def test_leaf_keeps_its_caller_in_prologue_and_epilogue(tmp_path, offset, words_pushed, has_own_frame, has_code):
    names = ["leaf", "middle", "outer"]
    words = [STACK + 16, CODE + 16 + 9, 0, CODE + 32 + 9][1 - words_pushed:]
    registers = [STACK + (0 if has_own_frame else 16), STACK + 8 * (1 - words_pushed), CODE + offset]
    assert unwound(tmp_path, dict.fromkeys(names, FUNCTION), has_code, words, registers) == names


def test_through_trampolines_without_frame_pointers(tmp_path):
    """As Python's: sub $8,%rsp, call *%rcx, add $8,%rsp, ret."""
    names = ["leaf", "middle", "outer"]
    code = dict.fromkeys(names, bytes.fromhex("4883ec08" "ffd1" "4883c408" "c3"))
    words = [0, CODE + 16 + 6, 0, CODE + 32 + 6]
    assert unwound(tmp_path, code, True, words, [0, STACK, CODE + 4]) == names


@pytest.mark.skipif(platform.machine() != "x86_64", reason="the generated code is x86-64")
def test_code_that_the_runtime_enters_by_a_tail_call(tmp_path):
    program = compile_c(tmp_path, r"""
        #include <string.h>
        #include <sys/mman.h>
        volatile long sink;
        void (*generated)(void (*)(void));
        void spin(void) { for (long i = 0; i < 100000000; i++) sink += i; }
        __attribute__((noipa)) void enter(int n) { for (int i = 0; i < n; i++) sink++; generated(spin); }
        int main(int n, char **v) { /* push %rbp, mov %rsp,%rbp, call *%rdi, pop %rbp, ret */
            generated = memcpy(mmap(0, 4096, 7, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0), "UH\x89\xe5\xff\xd7]\xc3", 8);
            enter(n);
            return 0;
        }""")
    text = run("script", "-i", record(program, "-F", "499", "--call-graph", "dwarf,1024")).stdout
    assert {tuple(names[:3]) for names in stacks.names(text) if names[0] == "spin"} == {("spin", "[unknown]", "main")}


@pytest.mark.parametrize("distance, end", [(64, "stack-copy-too-small"), (1 << 30, "no-unwind-information")])
def test_frame_pointer_past_the_copy(tmp_path, distance, end):
    assert unwound(tmp_path, {"leaf": FUNCTION}, False, [0] * 8, [STACK + distance, STACK, CODE + 7]) == ["leaf"]
    assert f"unwind:{end}" in run("script", "-i", tmp_path / "perf.data", "-F", "+unwind").stdout


def test_files_of_perf_inject_are_no_programs(tmp_path):
    """Each names its one function as its entry point."""
    recording = Recording()
    recording.add_event(fields=DEFAULT_FIELDS | Field.CALLCHAIN | Field.REGS_USER | Field.STACK_USER,
                        register_mask=0b111000000, stack_size=64)
    names = ["leaf", "middle", "outer"]
    for index, name in enumerate(names):
        path = tmp_path / f"jitted-7-{index}.so"
        tool("clang-19", "--target=x86_64-linux-gnu", "-nostdlib", "-shared", "-fuse-ld=lld", f"-Wl,-e,{name}",
             "-o", path, "-x", "assembler", "-",
             input=f".globl {name}\n{name}: .byte {','.join(map(str, FUNCTION))}\n.size {name}, . - {name}\n")
        recording.mmap(7, CODE + 16 * index, 16, str(path), offset=code_segment(path)[0])
    recording.sample(7, CODE + 7, stack=recording.words([STACK + 16, CODE + 16 + 9, 0, CODE + 32 + 9]),
                     registers=[STACK, STACK, CODE + 7])
    assert stacks.names(run("script", "-i", recording.write(tmp_path / "perf.data")).stdout) == [names]


def test_leaf_that_a_builtin_enters_by_a_tail_call(tmp_path):
    """It loops for ever, so that only its frame pointer tells of its caller."""
    runtime = tmp_path / "runtime"
    tool("clang-19", "--target=x86_64-linux-gnu", "-nostdlib", "-static", "-fuse-ld=lld", "-o", runtime,
         "-x", "assembler", "-", input=".globl _start\n_start: call enter\nhlt\nenter: .fill 9, 1, 0xf8\njmp *%rax\n")
    offset, address, size = code_segment(runtime)
    recording, dump = Recording(), Jitdump()
    recording.add_event(fields=DEFAULT_FIELDS | Field.CALLCHAIN | Field.REGS_USER | Field.STACK_USER,
                        register_mask=0b111000000, stack_size=64, use_clockid=1, clock_id=MONOTONIC)
    dump.load(1, CODE, "leaf", bytes.fromhex("55" "4889e5" "ffd0" "ebfc"))
    (tmp_path / "jit-7.dump").write_bytes(dump.data)
    recording.mmap(7, 0x900000, 0x1000, "/jit-7.dump")
    recording.mmap(7, address, size, str(runtime), offset=offset)
    recording.sample(7, CODE + 6, stack=recording.words([0, address + 5]), registers=[STACK, STACK, CODE + 6])
    assert stacks.names(run("script", "-i", recording.write(tmp_path / "perf.data")).stdout) == [["leaf", "_start"]]
