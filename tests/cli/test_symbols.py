"""Which code a symbol names, where it has no size or shares its code."""
from dataclasses import replace

import pytest

from support.binaries import leaves, sampling, tool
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
