"""Each remedy for stacks and names is taken from what is printed, and followed."""
import json
import os
import re
import shlex
import shutil
import subprocess

import pytest

from support import stacks
from support.binaries import build_id, code_segment, leaves, sampling, split_debug, tool
from support.program import ROOT, run
from support.programs import compile_c, record, require_perf_record, symbols
from support.synthetic import DEFAULT_FIELDS, MODE_KERNEL, USER, Field, Recording

SPIN = "volatile long sink; __attribute__((noinline)) void spin(void) { for (int i = 0; i < 20000000; i++) sink++; }"
OFTEN = ["-F", "999", "--no-bpf-event"]


def findings(data, *options):
    return json.loads(run("doctor", "-i", data, "--json", *options).stdout)["findings"]


def remedy(data, cause, binary=""):
    """Of the costliest such finding."""
    return next(finding["remedy"] for finding in findings(data)
                if finding["cause"] == cause and binary in (finding["binary"] or ""))


def causes(data, *options):
    return {finding["cause"] for finding in findings(data, *options)} - {"kernel-hidden", "lost-samples"}


def flags_after(words, text):
    """The flags in a remedy that follow these words."""
    return shlex.split(re.search(rf"{words} (-.*?)(?:, | and | after |;|$)", text)[1])


def stacks_of(data, leaf):
    """[(how it ends or is judged to, names)] of the samples in functions of such a name."""
    samples = map(json.loads, run("export", "-i", data, "--format", "jsonl", "--no-inline").stdout.splitlines())
    found = [(sample.get("judged_end", sample["stack_end"]), [frame["function"] or "" for frame in sample["frames"]])
             for sample in samples]
    found = [stack for stack in found if leaf in stack[1][0]]
    assert found
    return found


def ends(data, leaf="spin"):
    return {end for end, _ in stacks_of(data, leaf)}


def recursion(folder, depth, frame_size, *flags):
    return compile_c(folder, SPIN + f"""
        __attribute__((noinline)) void down(int n) {{
            volatile char room[{frame_size}]; room[0] = 0; n ? down(n - 1) : spin(); room[1] = room[0]; }}
        int main(void) {{ down({depth}); }}""", "-O0", "-fomit-frame-pointer", *flags)


def test_recording_without_stacks_and_with_broken_chains(tmp_path):
    program = recursion(tmp_path, 2, 8)
    for options, cause in ([], "no-user-registers"), (["-g"], "chain-broken"):
        advice = remedy(record(program, *OFTEN, *options), cause)
        assert ends(record(program, *OFTEN, *flags_after("record with", advice))) == {"whole"}


@pytest.mark.parametrize("depth, frame_size, cause", [(40, 3000, "stack-copy-too-small"),
                                                      (1, 100000, "stack-not-copied")])
def test_no_copy_is_advised_where_none_is_large_enough(tmp_path, depth, frame_size, cause):
    advice = remedy(record(recursion(tmp_path, depth, frame_size), *OFTEN, "--call-graph", "dwarf"), cause)
    assert "dwarf" not in advice and "sysctl" not in advice
    program = recursion(tmp_path, depth, frame_size, *flags_after("build with", advice))
    assert ends(record(program, *OFTEN, *flags_after("record with", advice))) == {"whole"}


def test_deep_stacks_are_sent_to_chains_with_a_higher_limit(tmp_path):
    """Only root may raise the limit, and for the whole machine. So the chain that it allows is made up."""
    program = recursion(tmp_path, 600, 200, "-fno-omit-frame-pointer")
    limits = [int(re.search(r"kernel.perf_event_max_stack=(\d+)", remedy(record(program, *OFTEN, *options), cause))[1])
              for options, cause in ((["--call-graph", "dwarf"], "stack-copy-too-small"), (["-g"], "chain-limit"))]
    assert min(limits) > 604

    advice = remedy(record(recursion(tmp_path, 50, 8, "-fno-omit-frame-pointer"), *OFTEN, "--call-graph", "fp,20"),
                    "chain-limit")
    assert ends(record(program, *OFTEN, *flags_after("record with", advice))) == {"whole"}


def test_chains_through_code_without_frame_pointers(tmp_path):
    source = SPIN + """
        __attribute__((noinline)) void middle(void) { spin(); sink++; }
        int main(void) { void *volatile junk[2] = { 0, &junk };
            __asm__("mov %0, %%rbp" :: "r"(junk) : "rbp"); middle(); }"""
    advice = remedy(record(compile_c(tmp_path, source, "-O1"), *OFTEN, "-g"), "false-frames")
    assert ends(record(tmp_path / "program", *OFTEN, *flags_after("record with", advice))) == {"whole"}
    program = compile_c(tmp_path, source.replace(' : "rbp"', "").replace("mov %0, %%rbp", ""), "-O0",
                        *flags_after("build all code with", advice))
    assert ends(record(program, *OFTEN, "-g")) == {"whole"}


def test_code_without_tables_or_names(tmp_path):
    """The analyser cannot tell the size of a frame that a stripped function builds after a computed jump."""
    source = SPIN + """
        __attribute__((noinline, noreturn)) void endless(int n) {
            static void *volatile next; volatile char room[64]; next = &&on; goto *(n ? next : &&off);
            on: room[0] = 0; spin(); off: __asm__ volatile("mov $231, %eax; xor %edi, %edi; syscall"); for (;;); }
        int main(int n, char **v) { endless(n); }"""

    def stripped(*flags):
        program = compile_c(tmp_path, source, "-Os", "-fno-asynchronous-unwind-tables",
                            "-Wl,--export-dynamic-symbol=spin", "-fno-ipa-stack-alignment",
                            "-mpreferred-stack-boundary=3", "-mno-sse", *flags)
        split_debug(program, tmp_path / "apart/program.debug", link=False)
        return record(program, *OFTEN, "--call-graph", "dwarf,2048", "--buildid-mmap")

    data = stripped()
    advice = remedy(data, "no-unwind-information", "program")
    identity = build_id(tmp_path / "program")
    assert identity in advice and identity in remedy(data, "no-symbols", "program")
    run("buildid-cache", "-a", tmp_path / "apart/program.debug")
    assert {(end, *names[:3]) for end, names in stacks_of(data, "spin")} == {("whole", "spin", "endless", "main")}
    assert ends(stripped(*flags_after("build it with", advice))) == {"whole"}


def test_assembly_with_wrong_cfi(tmp_path):
    def recorded(directive):
        return record(compile_c(tmp_path, SPIN + f"""
            void shim(void);
            __asm__(".type shim, @function; shim: .cfi_startproc; push $7; {directive}; call spin; pop %rax; ret;"
                    ".cfi_endproc; .size shim, . - shim");
            int main(void) {{ shim(); sink++; }}"""), *OFTEN, "--call-graph", "dwarf,2048")

    assert "CFI directives" in remedy(recorded(""), "bad-frame")
    assert ends(recorded(".cfi_adjust_cfa_offset 8")) == {"whole"}


def test_depth_limit(tmp_path):
    data = record(recursion(tmp_path, 9, 8), *OFTEN, "--call-graph", "dwarf,2048")
    assert "raise --max-stack" in [finding["remedy"] for finding in findings(data, "--max-stack", "8")]
    assert "depth-limit" not in causes(data, "--max-stack", "100")


def test_go_is_given_no_flags_of_gcc(tmp_path):
    (tmp_path / "a.go").write_text("""package main
        var sink int
        //go:noinline
        func spin() { for i := 0; i < 60000000; i++ { sink += i } }
        //go:noinline
        func down(n int) int { var room [400]int; if room[n] = n; n == 0 { spin() } else { down(n - 1) }
            return room[sink & 7] }
        func main() { down(40) }""".replace("        //", "//"))
    tool("go", "build", "-gcflags=-N", "-o", "program", "a.go", cwd=tmp_path,
         env={**os.environ, "GOCACHE": str(ROOT / "build/go-cache")})
    advice = remedy(record(tmp_path / "program", *OFTEN, "--call-graph", "dwarf,65528"), "stack-copy-too-small")
    assert advice.startswith("record with -g")
    assert ends(record(tmp_path / "program", *OFTEN, "-g")) == {"whole"}


@pytest.mark.skipif(not shutil.which("rustc"), reason="needs rustc")
def test_rust_is_given_its_own_flags(tmp_path, monkeypatch):
    monkeypatch.delenv("HOME")  # rustup finds its toolchains there.

    def built(*flags):
        tool("rustc", "-", "-o", tmp_path / "program", *flags, input="""
            fn spin() { let mut i = 0u64; while i < 30000000 { i += 1 } }
            fn main() { let room = [0u8; 100000]; spin(); std::hint::black_box(&room); }""")
        return tmp_path / "program"

    advice = remedy(record(built(), *OFTEN, "--call-graph", "dwarf"), "stack-not-copied")
    data = record(built(*flags_after("build with", advice)), *OFTEN, *flags_after("record with", advice))
    assert all(names[1].endswith("::main") for _, names in stacks_of(data, "spin"))


@pytest.fixture
def runtime(tmp_path):
    """Records a command, and moves the perf map that it writes beside the recording."""
    def recorded(command, *options):
        driver = tmp_path / "driver"
        driver.write_text(f"#!/bin/sh\ncd {tmp_path}\necho $$ >pid\nexec {shlex.join(command)}\n")
        driver.chmod(0o755)
        data = record(driver, "-F", "499", "--no-bpf-event", "-m", "8M", *options)
        written = f"/tmp/perf-{(tmp_path / 'pid').read_text().strip()}.map"
        if os.path.exists(written):
            shutil.move(written, tmp_path)
        return data
    return recorded


@pytest.mark.skipif(not shutil.which("node"), reason="node is not installed")
def test_node(tmp_path, runtime):
    (tmp_path / "a.js").write_text("function fib(n) { return n < 2 ? n : fib(n - 1) + fib(n - 2); } fib(35);")
    copies = ["--call-graph", "dwarf,8192"]
    naming = flags_after("run node with", remedy(runtime(["node", "a.js"]), "binary-missing", "/tmp/perf-"))
    data = runtime(["node", *naming, "a.js"], *copies)
    before = [end for end, _ in stacks_of(data, "fib")]
    advice = remedy(data, "may-skip-frames")
    data = runtime(["node", *flags_after("run node with", advice), "a.js"], *copies,
                   *flags_after("record with", advice))
    after = [end for end, _ in stacks_of(data, "fib")]
    assert after.count("whole") / len(after) > max(before.count("whole") / len(before), 0.9)


@pytest.mark.skipif(not shutil.which("javac"), reason="needs a JDK")
def test_java(tmp_path, runtime):
    (tmp_path / "A.java").write_text("""class A { static int fib(int n) { return n < 2 ? n : fib(n - 1) + fib(n - 2); }
        public static void main(String[] a) { for (int i = 0; i < 4; i++) fib(35); } }""")
    tool("javac", "-J-XX:TieredStopAtLevel=1", tmp_path / "A.java")
    copies = ["--call-graph", "dwarf,8192"]
    java = ["java", *flags_after("run java with", remedy(runtime(["java", "A"]), "binary-missing", "/tmp/perf-"))]
    data = runtime([*java, "A"], *copies)
    advice = next(finding["remedy"] for finding in findings(data) if "[JIT]" in finding["problem"])
    assert not any(end == "whole" and sum("fib" in name for name in names) < 3 for end, names in stacks_of(data, "fib"))
    after = stacks_of(runtime([*java, *flags_after("run java with", advice), "A"], *copies), "fib")
    assert sum("JavaMain" in names for _, names in after) > 0.9 * len(after)


@pytest.mark.parametrize("library, words", [
    ("/usr/lib/libpython3.12.so.1.0", "run python with -X perf"), ("/system/lib64/libart.so", "simpleperf record"),
    ("/usr/lib/libluajit.so", "have its runtime write a perf map")])
def test_each_runtime_is_told_its_own_way_to_a_map(tmp_path, library, words):
    recording = Recording()
    recording.mmap(7, 0x1000, 0x1000, library)
    recording.mmap(7, 0x9000, 0x1000, "//anon")
    recording.sample(7, 0x9008)
    data = recording.write(tmp_path / "perf.data")
    notes = leaves(data)[1]
    assert words in remedy(data, "binary-missing") and words in notes and "node" not in notes
    (tmp_path / "perf-7.map").write_text("9000 10 named\n")
    assert leaves(data) == (["named"], "")


def test_missing_and_damaged_files(tmp_path, home):
    program = compile_c(tmp_path, "int main(void) {}")
    data = sampling(program, ["main"], "/opt/gone", build_id=build_id(program)).write(tmp_path / "perf.data")
    assert remedy(data, "binary-missing") == ("put the target's file under --symfs DIR, "
                                              "or run `reperf buildid-cache -a FILE`")
    (tmp_path / "root/opt").mkdir(parents=True)
    (tmp_path / "root/opt/gone").write_bytes(b"MZ" + bytes(200))
    notes = leaves(data, "--symfs", tmp_path / "root")[1]
    assert "cannot be used" in notes and "is missing" not in notes and "intact copy under --symfs" in notes
    shutil.copy(program, tmp_path / "root/opt/gone")
    assert leaves(data, "--symfs", tmp_path / "root") == (["main"], "")
    run("buildid-cache", "-a", program)
    assert leaves(data) == (["main"], "")


def test_missing_vdso(tmp_path):
    vdso = compile_c(tmp_path, "void now(void) {}", "-shared", "-nostdlib", "-Wl,-z,noseparate-code")
    data = sampling(vdso, ["now"], "[vdso]", build_id=build_id(vdso)).write(tmp_path / "perf.data")
    assert remedy(data, "binary-missing") == "give the target's vdso with --vdso FILE or `reperf buildid-cache -a FILE`"
    assert leaves(data, "--vdso", vdso) == (["now"], "")
    run("buildid-cache", "-a", vdso)
    assert leaves(data) == (["now"], "")


def test_kernel_without_names(tmp_path):
    recording = Recording()
    recording.mmap(-1, 0xffffffff81000000, 0x1000, "[kernel.kallsyms]_text", offset=0xffffffff81000000,
                   mode=MODE_KERNEL)
    recording.sample(7, 0xffffffff81000010, mode=MODE_KERNEL)
    data = recording.write(tmp_path / "perf.data")
    assert "--kallsyms FILE" in remedy(data, "binary-missing")
    (tmp_path / "kallsyms").write_text("ffffffff81000000 T _text\nffffffff81000008 T work\nffffffff81000100 T _etext\n")
    assert leaves(data, "--kallsyms", tmp_path / "kallsyms")[0] == ["work"]


def test_mappings_that_perf_did_not_list(tmp_path):
    require_perf_record()
    program = compile_c(tmp_path, r"""
        #include <stdio.h>
        #include <string.h>
        #include <sys/mman.h>
        int main(void) {
            for (int i = 0; i < 30000; i++) mmap(0, 4096, i & 1, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0);
            puts("ready"); fflush(stdout);
            static char room[100000];
            for (;;) ((void *(*volatile)(void *, int, size_t))memset)(room, 1, sizeof(room));
        }""")

    def attached(*options):
        tool("perf", "record", "-N", "-e", "cpu-clock:u", "-o", tmp_path / "perf.data", "-p", child.pid, *options,
             "--", "sleep", "0.3")
        return tmp_path / "perf.data"

    with subprocess.Popen([program], stdout=subprocess.PIPE) as child:
        try:
            child.stdout.readline()
            data = attached("--proc-map-timeout", "1")
            notes = leaves(data)[1]
            assert "--synth" not in notes and "--proc-map-timeout" in notes
            assert "unmapped" not in causes(attached(*flags_after("record with", remedy(data, "unmapped"))))
            assert "without --synth=no" in remedy(attached("--synth=no"), "unmapped")
        finally:
            child.kill()


def test_nothing_is_wrong_only_when_that_is_so(tmp_path):
    program = compile_c(tmp_path, "int main(void) {}", "-no-pie")
    offset, code_address, size = code_segment(program)

    def report(*addresses):
        recording = Recording()
        recording.add_event(fields=DEFAULT_FIELDS | Field.CALLCHAIN)
        recording.mmap(7, code_address, size, str(program), offset=offset, build_id=build_id(program))
        recording.mmap(-1, 0xffffffff81000000, 0x1000, "[kernel.kallsyms]_text", offset=1, mode=MODE_KERNEL)
        recording.mmap(7, 0x9000, 0x1000, "//anon")
        recording.mmap(7, 0xa000, 0x1000, "[heap]")
        for address in addresses:
            recording.sample(7, address, chain=[USER, address])
        return run("doctor", "-i", recording.write(tmp_path / "perf.data")).stdout

    (tmp_path / "perf-7.map").write_text("9000 10 named\n")
    assert "Nothing is wrong." in report(symbols(program)["_start"])
    assert "there are no samples" in report()
    assert "samples lie in no recorded mapping" in report(0x42)
    assert "has functions without names" in report(0x9800)
    assert "Nothing is wrong." not in report(0xa008)


def test_architecture_without_a_table(tmp_path):
    def recorded(fields, **sample):
        recording = Recording(arch="sparc64")
        recording.add_event(fields=DEFAULT_FIELDS | Field.CALLCHAIN | fields, register_mask=1, stack_size=8)
        recording.mmap(7, 0x1000, 0x1000, "/lost.so")
        recording.sample(7, 0x1008, **sample)
        return recording.write(tmp_path / "perf.data")

    data = recorded(Field.REGS_USER | Field.STACK_USER, registers=[1], stack=bytes(8))
    assert remedy(data, "no-unwind-information").endswith("record with -g")
    data = recorded(Field(0), chain=[USER, 0x1008, 0x1100])
    assert "no-unwind-information" not in causes(data)
    assert [len(names) for names in stacks.names(run("script", "-i", data).stdout)] == [2]
