"""Which code a symbol names, where it has no size or shares its code."""
import re
from dataclasses import replace

import pytest

from support import stacks
from support.binaries import leaves, sampling, tool
from support.packs import assert_pack_answers_alike
from support.program import run
from support.programs import compile_c, record, symbols
from support.targets import AARCH64, ARM, BUILD_ID, MIPSEL, RISCV, THUMB, X86_64, Process, functions, with_cfi


def names_without(folder, target, source, hidden, places):
    """What is shown at labels, once those and the hidden functions have lost their symbols."""
    process = Process(folder, replace(target, source=functions(_start="nop") + source))
    addresses = [process.at[place] for place in places]
    tool("llvm-objcopy-19", *(f"--strip-symbol={name}" for name in {*hidden, *places}), process.path)
    recording = sampling(process.path, addresses, arch=target.uname, build_id=BUILD_ID)
    return leaves(recording.write(folder / "perf.data"))[0]


@pytest.mark.parametrize("target, prefix, branch, work, back", [
    (X86_64, "", "jz", "inc %rax", "ret"),
    (AARCH64, "", "b.eq", "add x0, x0, #1", "ret"),
    (ARM, "", "beq", "ldr r0, =0x12345678", "bx lr\n.ltorg"),
    (THUMB, ".syntax unified\n.thumb\n", "beq", "ldr r0, =0x12345678", "bx lr\n.ltorg"),
    (RISCV, "", "beqz a0,", "addi a0, a0, 1", "ret"),
    (MIPSEL, "", "beqz $a0,", "addiu $a0, $a0, 1", "jr $ra"),
])
def test_symbol_without_a_size_ends_with_the_code_that_it_leads_to(tmp_path, target, prefix, branch, work, back):
    source = (f"{prefix}.type sizeless, %function\nsizeless: {branch} tail\n{work}\n{back}\n.p2align 4\n"
              f"tail: {work}\n{back}\n.p2align 4\n.type hidden, %function\nhidden: {work}\n{back}\n")
    assert names_without(tmp_path, target, source, [], ["tail", "hidden"]) == ["sizeless", "[unknown]"]


@pytest.mark.parametrize("source, names", [
    # It runs on into a function that has a table.
    ("sizeless: inc %rax\nfirst: call _start\n" + with_cfi("second: ret"), ["sizeless", "[unknown]"]),
    # Its own table covers code that no jump leads to.
    (with_cfi("sizeless: ret\nfirst: ret") + "\nsecond: ret", ["sizeless", "[unknown]"]),
    # A computed jump may lead anywhere, short of a function that is called.
    ("sizeless: jmp *%rax\nfirst: ret\nsecond: call second\nret", ["sizeless", "[unknown]"]),
    # The jump of an earlier symbol passes over a label.
    ("before: jz first\nsizeless: ret\nfirst: ret\nsecond: ret", ["sizeless", "[unknown]"]),
    # It ends by jumping to a function further on.
    ("sizeless: jmp second\nfirst: ret\nsecond: ret", ["[unknown]", "[unknown]"]),
])
def test_signs_that_another_function_starts(tmp_path, source, names):
    assert names_without(tmp_path, X86_64, source + "\n", [], ["first", "second"]) == names


def test_exidx_starts_a_function(tmp_path):
    source = "".join(f".type {name}, %function\n{name}:\n.fnstart\n.save {{{saved}, lr}}\npush {{{saved}, lr}}\n"
                     f"in_{name}: bl _start\n.fnend\n" for name, saved in (("sizeless", "r4"), ("hidden", "r5")))
    source += ".globl __aeabi_unwind_cpp_pr0\n" + functions(__aeabi_unwind_cpp_pr0="bx lr")
    assert names_without(tmp_path, ARM, source, ["hidden"], ["in_sizeless", "in_hidden"]) == ["sizeless", "[unknown]"]


FOLDED = """
volatile long sink;
#define SPIN(name) __attribute__((noinline)) void name(void) { for (int i = 0; i < 30000000; i++) sink++; }
#define CALL(name, callee) __attribute__((noinline)) void name(void) { callee(); sink++; }
SPIN(never_called_at_all) SPIN(first) SPIN(second)
CALL(through_first, first) CALL(through_second, second)
void also_first(void) __attribute__((weak, alias("first")));
void (*volatile pointer)(void) = second;
int main(int n, char **v) { if (n > 5) never_called_at_all(); CALLS; sink++; }
"""


def folded(folder, calls, command="clang-19 -fuse-ld=lld", icf="all"):
    compiler, *flags = command.split()
    program = compile_c(folder, FOLDED, f"-DCALLS={calls}", "-ffunction-sections", f"-Wl,--icf={icf}", *flags,
                        compiler=compiler)
    return record(program, "-F", "999", "--no-bpf-event", "--call-graph", "dwarf")


def below_main(data, *options):
    """The stacks from the leaf up to main, and the notes on shared code."""
    result = run("script", "-i", data, *options)
    return {tuple(names[:names.index("main")]) for names in stacks.names(result.stdout) if "main" in names[1:]
            and not names[0].startswith("_")}, "".join(re.findall(".* share their code.*", result.stderr))


@pytest.mark.parametrize("command", ["clang-19 -fuse-ld=lld", "clang-19 -fuse-ld=lld -gdwarf-4 -gsplit-dwarf",
                                     "gcc -fno-ipa-icf -fuse-ld=gold", "gcc -fno-ipa-icf -gdwarf-4 -fuse-ld=mold"])
def test_caller_tells_folded_functions_apart(tmp_path, monkeypatch, command):
    monkeypatch.chdir(tmp_path)
    data = folded(tmp_path, "first(); second()", command)
    assert len({symbols(tmp_path / "program")[name] for name in ("first", "second", "never_called_at_all")}) == 1
    assert below_main(data) == ({("first",), ("second",)}, "")


def test_folded_functions_in_filters_lines_and_packs(tmp_path):
    data = folded(tmp_path, "first(); second()")
    for option in "--symbols", "--focus":
        assert below_main(data, option, "second")[0] == {("second",)}
    assert set(re.findall(r"second\+.*\n +(\S+)", run("script", "-i", data, "-F", "+srcline").stdout)) == {"??:0"}
    assert_pack_answers_alike(tmp_path, ["-i", data], [["script", "-F", "+srcline"], ["report", "--stdio"]])


@pytest.mark.parametrize("calls, callers", [("pointer()", ()), ("through_second()", ("through_second",))])
def test_names_that_share_the_code_are_told_where_the_caller_cannot(tmp_path, calls, callers):
    """The debug data of through_second's code is through_first's, which calls another function."""
    data = folded(tmp_path, calls)
    found, notes = below_main(data)
    assert found == {("never_called_at_all", *callers)}
    assert "above all never_called_at_all, which also stands for first and 1 more; link with -Wl,--icf=none" in notes
    assert_pack_answers_alike(tmp_path, ["-i", data], [["doctor", "--json"]])
    assert '"folded-functions"' in run("doctor", "-i", data, "--json").stdout
    assert below_main(folded(tmp_path, calls, icf="none")) == ({("second", *callers)}, "")


def test_aliases_are_not_taken_for_folded_functions(tmp_path):
    source = """struct thing { thing(); }; thing::thing() {}
        extern "C" { void get() {} void __libc_get() __attribute__((alias("get")));
                     void fetch() __attribute__((weak, alias("get"))); }
        int main() {}"""
    program = compile_c(tmp_path, source, "-fuse-ld=lld", compiler="g++")
    assert leaves(sampling(program, ["get", "_ZN5thingC1Ev"]).write(tmp_path / "perf.data")) == (
        ["get", "thing::thing"], "")
