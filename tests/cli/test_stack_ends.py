"""Where stacks end and why: signed addresses, vector frames, the entries of threads, and other stacks."""
import json
import platform
from dataclasses import replace

import pytest

from support import stacks
from support.binaries import tool
from support.packs import assert_pack_answers_alike
from support.program import run
from support.programs import compile_c, record
from support.synthetic import DEFAULT_FIELDS, Field, Recording
from support.targets import AARCH64, ARM, BUILD_ID, RISCV, SP, X86_64, Process, Target, functions, with_cfi

I686 = Target("i686", "i686-linux-gnu", 4, X86_64.registers, "")
S390X = Target("s390x", "s390x-linux-gnu", 8, [*range(14), "link", "sp", *range(16, 33), "pc"], "")
CODE, DATA = 5, 3  # Protections.
JIT = 0x900000
SPIN = "volatile long sink; __attribute__((noinline)) void spin(void) { for (int i = 0; i < 30000000; i++) sink++; }"


@pytest.mark.parametrize("bits", [39, 42, 48, 52])
def test_signature_is_taken_off_whatever_the_kernels_address_size(tmp_path, bits):
    process = Process(tmp_path, AARCH64)
    signed = {label: process.at[label] | 0x7f_ffff_ffff_ffff >> bits << bits for label in ("in_outer", "in_start")}
    top = [(2**bits - 0x2000, 0x1000, "[vdso]", CODE)]
    assert process.unwind({24: signed["in_start"]}, pc="leaf", link=signed["in_outer"], mappings=top) == (
        "whole", process.stack("leaf", "in_outer", "in_start"))
    assert process.unwind(chain=["in_outer", signed["in_start"]], pc="in_outer", mappings=top)[1] == [
        process.at["in_outer"], process.at["in_start"]]


def test_bits_that_addresses_use_are_no_signature(tmp_path):
    process = Process(tmp_path, AARCH64)
    top = [(2**48 - 0x2000, 0x1000, "[vdso]", CODE)]
    end, frames = process.unwind({24: process.at["in_start"] | 1 << 44}, pc="in_outer", mappings=top)
    assert end != "whole" and frames == process.stack("in_outer")


def test_frame_that_holds_a_vector_needs_vg(tmp_path):
    """vector's CFA is sp + 16 + 8 * vg. The frame below it has no table, and so forgets registers."""
    source = ".arch armv8.2-a+sve\n" + AARCH64.source + functions(vector=with_cfi(
        "stp x29, x30, [sp, #-16]!\naddvl sp, sp, #-1\n.cfi_offset 30, -8\n"
        ".cfi_escape 0x0f, 8, 0x8f, 16, 0x92, 46, 0, 0x38, 0x1e, 0x22\nbl outer\nin_vector: brk #0"))
    process = Process(tmp_path, replace(AARCH64, source=source, registers=[*AARCH64.registers, *[None] * 13, "vg"]))
    for vg in 2, 8:
        assert process.unwind({24: "in_vector", 40 + 8 * vg: "in_start"}, pc="in_outer", vg=vg) == (
            "whole", process.stack("in_outer", "in_vector", "in_start"))
    assert " vg:0x8" in run("script", "-i", tmp_path / "perf.data", "-F", "uregs").stdout

    process.target = AARCH64
    assert process.unwind({24: "in_start"}, pc="in_vector") == ("no-user-registers", process.stack("in_vector"))
    assert "such as SVE's vg" in run("doctor", "-i", tmp_path / "perf.data").stdout


@pytest.mark.parametrize("target, call, leaf", [
    (X86_64, "call *%r9\nin_clone: mov %eax, %edi\nxor %eax, %eax\nmov $60, %al\nsyscall\nhlt", "ret"),
    (X86_64, with_cfi("call *%r9\nin_clone: mov %eax, %edi\nxor %eax, %eax\nmov $60, %al\nsyscall\nhlt"), "ret"),
    (I686, "call *%ebp\nin_clone: mov %eax, %ebx\nxor %eax, %eax\ninc %eax\nint $128\nhlt", "ret"),
    (AARCH64, "blr x1\nin_clone: mov x8, #93\nsvc #0", "ret"),
    (ARM, "bl 1f\nin_clone: mov r7, #1\nsvc 0\nb in_clone\n1: bx r5", "bx lr"),
    (RISCV, "jalr a1\nin_clone: li a7, 93\necall", "ret"),
    (S390X, "basr %r14, %r1\nin_clone: svc 1", "br %r14"),
])
def test_entry_of_a_thread_as_musl_has_it(tmp_path, target, call, leaf):
    process = Process(tmp_path, replace(target, source=functions(_start=leaf, leaf=leaf, clone=call)), is_stripped=True)
    assert process.unwind({0: "in_clone", target.word: 77}, pc="leaf", link="in_clone") == (
        "whole", process.stack("leaf", "in_clone"))


@pytest.mark.parametrize("target, runs_main, leaf", [
    (AARCH64, "stp x29, x30, [sp, #-16]!\nmov x29, sp\nblr x1\nin_libc: bl", "ret"),
    (ARM, "push {r4, lr}\nblx r1\nin_libc: bl", "bx lr"),
    (RISCV, "addi sp, sp, -16\nsd ra, 8(sp)\njalr a1\nin_libc: jal", "ret"),
])
@pytest.mark.parametrize("callee, end", [("exit", "whole"), ("fail", "no-unwind-information")])
def test_caller_of_main_that_musl_jumps_to(tmp_path, target, runs_main, leaf, callee, end):
    source = functions(_start=leaf, main=leaf, **{callee: leaf}, stage2=f"{runs_main} {callee}")
    process = Process(tmp_path, replace(target, source=source))
    assert process.unwind(pc="main", link="in_libc") == (end, process.stack("main", "in_libc"))


def stacks_in_spin(program):
    """{(why it ends, leaf, callers...)}"""
    data = record(program, "-F", "999", "--no-bpf-event", "--call-graph", "dwarf,2048")
    text = run("script", "-i", data, "--no-inline", "-F", "+unwind").stdout
    return {(end, *names) for end, names in zip(stacks.ends(text), stacks.names(text)) if names[0] == "spin"}


@pytest.mark.parametrize("flags", [[], ["-static"]])
def test_threads_of_musl(tmp_path, flags):
    program = compile_c(tmp_path, "#include <pthread.h>\n" + SPIN + """
        void *worker(void *p) { spin(); return p; }
        int main(void) { pthread_t t; pthread_create(&t, 0, worker, 0); spin(); return pthread_join(t, 0); }""",
                        *flags, compiler="musl-gcc")
    found = stacks_in_spin(program)
    assert {stack[:3] for stack in found} == {("whole", "spin", "worker"), ("whole", "spin", "main")}
    assert not any("memset" in stack for stack in found)


def test_fibers_of_boost(tmp_path):
    source = "#include <boost/context/detail/fcontext.hpp>\nusing namespace boost::context::detail;\nextern \"C\" {"
    source += SPIN + """
        static char stack[65536];
        void fiber(transfer_t from) { spin(); jump_fcontext(from.fctx, 0); sink++; } }
        int main() { jump_fcontext(make_fcontext(stack + 60000, 60000, fiber), 0); }"""
    assert stacks_in_spin(compile_c(tmp_path, source, "-lboost_context", compiler="g++")) == {
        ("whole", "spin", "fiber", "make_fcontext")}
    hidden = compile_c(tmp_path, source, "-l:libboost_context.a", compiler="g++")
    tool("objcopy", "--strip-symbol=make_fcontext", "--strip-symbol=finish", "--strip-symbol=trampoline", hidden)
    assert {stack[:3] for stack in stacks_in_spin(hidden)} == {("whole", "spin", "fiber")}


@pytest.mark.parametrize("cfa, frame_pointer, end", [
    (".cfi_def_cfa %rbp, 16", SP + 2000, "stack-copy-too-small"),
    (".cfi_def_cfa %rbp, 16", SP + 0x1000000, "stack-not-copied"),
    (".cfi_def_cfa %rbp, 16", SP - 0x1000000, "stack-not-copied"),
    (".cfi_def_cfa %rbp, 16", SP + 0x2000000, "bad-frame"),
    (".cfi_def_cfa %rsp, 100000", 0, "stack-not-copied"),
    (".cfi_escape 0x0f, 5, 0x77, 0x70, 0x06, 0x23, 8", 0, "stack-not-copied"),  # Below sp, as in OpenSSL.
])
def test_caller_where_no_copy_reaches(tmp_path, cfa, frame_pointer, end):
    source = functions(_start="hlt", leaf=with_cfi("ret"), far=with_cfi(f"{cfa}\ncall leaf\nin_far: hlt"))
    process = Process(tmp_path, replace(X86_64, source=source))
    mappings = [(start, 0x100000, "//anon", DATA) for start in (SP - 0x1000000, SP, SP + 0x1000000)]
    assert process.unwind({0: "in_far"}, pc="leaf", fp=frame_pointer, copy_size=1024, mappings=mappings) == (
        end, process.stack("leaf", "in_far"))


def through_generated_code(folder, target, name, size, stack, **registers):
    (folder / "perf-7.map").write_text(f"{JIT:x} {size:x} {name}\n{JIT + 0x100:x} 20 other\n")
    process = Process(folder, target)
    end, frames = process.unwind(stack, mappings=[(JIT, 0x1000, "//anon", CODE)], **registers)
    names = {address - label.startswith("in_"): label for label, address in process.at.items()
             if label == "leaf" or label.startswith("in_")}
    return end, [names.get(address, "generated") for address in frames]


FRAMED = replace(X86_64, source=functions(
    _start="call *%rax\nin_start: hlt", leaf=with_cfi("ret"),
    runtime=with_cfi("push %rbp\n.cfi_def_cfa_offset 16\nmov %rsp, %rbp\n.cfi_def_cfa_register %rbp\n"
                     "call *%rax\nin_runtime: leave\nret")))


@pytest.mark.parametrize("size, return_offset", [(11, 6), (15, 10), (8, 6), (12, 10)])
def test_trampolines_of_python_are_known_without_their_code(tmp_path, size, return_offset):
    stack = {0: JIT + return_offset, 8: SP + 24, 16: "in_runtime", 32: "in_start"}
    assert through_generated_code(tmp_path, FRAMED, "py::f:/a.py", size, stack, pc="leaf", fp=SP + (
        24 if size in (11, 15) else 8)) == ("whole", ["leaf", "generated", "in_runtime", "in_start"])


@pytest.mark.parametrize("target, size, return_offset, slot", [(AARCH64, 20, 12, 8), (AARCH64, 28, 16, 8),
                                                               (RISCV, 12, 6, 8)])
def test_trampolines_of_python_elsewhere(tmp_path, target, size, return_offset, slot):
    assert through_generated_code(tmp_path, target, "py::f:/a.py", size, {slot: "in_outer", 40: "in_start"}, pc="leaf",
                                  link=JIT + return_offset) == ("whole", ["leaf", "generated", "in_outer", "in_start"])


@pytest.mark.parametrize("words, end", [
    ({}, "whole"),
    ({32: JIT + 0x108}, "whole"),  # What a finished call has left.
    ({0: JIT + 0x108}, "may-skip-frames"),
    ({24: SP + 64, 32: JIT + 0x108}, "may-skip-frames"),
    ({32: "in_runtime"}, "may-skip-frames"),
])
def test_generated_code_that_may_have_no_frame_pointer(tmp_path, words, end):
    assert through_generated_code(tmp_path, FRAMED, "f", 32, {72: "in_start", **words}, pc=JIT + 8, fp=SP + 64) == (
        end, ["generated", "in_start"])
    report = json.loads(run("doctor", "-i", tmp_path / "perf.data", "--json").stdout)
    assert report["whole_stacks"] == (end == "whole")
    assert (report["findings"][0]["cause"] == "may-skip-frames") == (end != "whole")
    assert_pack_answers_alike(tmp_path, ["-i", tmp_path / "perf.data"], [["doctor", "-v"]])


@pytest.mark.parametrize("link, end", [(JIT + 4, "whole"), (JIT + 0x108, "may-skip-frames")])
def test_generated_leaf_whose_caller_is_in_the_link_register(tmp_path, link, end):
    assert through_generated_code(tmp_path, AARCH64, "f", 32, {24: "in_dispatch", 16: SP + 32, 40: "in_start"},
                                  pc=JIT + 8, link=link, fp=SP + 16) == (end, ["generated", "in_dispatch", "in_start"])


def judged(data):
    """What jsonl says of each stack, with doctor's counts checked against it."""
    samples = list(map(json.loads, run("export", "-i", data, "--format", "jsonl").stdout.splitlines()))
    assert {sample["stack_end"] for sample in samples} == {"as-recorded"}
    ends = [sample.get("judged_end") for sample in samples]
    report = json.loads(run("doctor", "-i", data, "--json").stdout)
    assert (report["whole_stacks"], report["judged_stacks"]) == (ends.count("whole"), len(ends) - ends.count(None))
    assert set(ends) - {"whole", None} <= {finding["cause"] for finding in report["findings"]}
    return ends


@pytest.mark.parametrize("max_stack, deep", [(0, "chain-limit"), (127, "chain-limit"), (1024, "chain-broken")])
def test_recorded_chains_are_judged(tmp_path, max_stack, deep):
    process = Process(tmp_path, FRAMED)
    chains = [
        (["in_runtime", "in_runtime", "in_start"], "whole"),
        (["in_runtime"] * 126 + ["in_start"], "whole"),
        (["leaf", "in_runtime", "in_start"], "may-skip-frames"),
        (["in_runtime"] * 126, "chain-broken"),
        (["in_runtime"] * 127, deep),
        (["in_runtime", 0x50000000], None),
    ]
    recording = Recording()
    recording.add_event(fields=DEFAULT_FIELDS | Field.CALLCHAIN, max_stack=max_stack)
    recording.mmap(7, 0x10000, 0x40000, str(process.path), build_id=BUILD_ID)
    recording.mmap(7, 0x4ffff000, 0x2000, "/lost.so")
    for labels, _ in chains:
        addresses = [process.at.get(label, label) for label in labels]
        recording.sample(7, addresses[0], chain=[2**64 - 512, *addresses])
    data = recording.write(tmp_path / "perf.data")
    assert judged(data) == [end for _, end in chains]
    assert_pack_answers_alike(tmp_path, ["-i", data], [["doctor", "-v"], ["export", "--format", "jsonl"]])
    assert ("cut at the kernel's limit" in run("script", "-i", data).stderr) == (deep == "chain-limit")


@pytest.mark.skipif(platform.machine() != "x86_64", reason="other compilers keep frame pointers unasked")
@pytest.mark.parametrize("flag, end", [("-fno-omit-frame-pointer", "whole"), ("-fomit-frame-pointer", "chain-broken")])
def test_chains_of_the_kernel(tmp_path, flag, end):
    source = '#include <thread>\nextern "C" {' + SPIN + "} int main() { std::thread t(spin); spin(); t.join(); }"
    program = compile_c(tmp_path, source, "-O0", flag, compiler="g++")
    data = record(program, "-F", "999", "--no-bpf-event", "-g")
    samples = map(json.loads, run("export", "-i", data, "--format", "jsonl").stdout.splitlines())
    assert {sample["judged_end"] for sample in samples if sample["frames"][0]["function"] == "spin"} == {end}
