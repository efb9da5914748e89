"""Each architecture's forms of jump, call and return, assembled here so that the answers are known."""
import re
import subprocess

import pytest

from support.listings import DISASSEMBLERS, brief_lines, record_samples
from support.programs import compile_c, symbols

# Each line is assembly, then after "=>" its arrow and how its operands end. Label 1 is at offset 0.
FORMS = {
    ("x86_64", "x86_64-linux-gnu"): """
        jne 1b => ↑ 0
        jne other + 2 => → other+0x2
        .byte 0xf2; jmp other => → other
        notrack jmp *%rax => → rax
        call subject => → subject
        call *8(%rax) => →
        loop 1b => ↑ 0
        incl counter(%rip) => - counter
        mov $0x401000, %eax => -
        rep; ret => ←
        ret $8 => ←""",
    ("aarch64", "aarch64-linux-gnu -march=armv8.3-a"): """
        cbz x0, 1b => ↑ 0
        tbnz w0, #3, other => → other
        b.ne other + 4 => → other+0x4
        bl other => → other
        blraa x1, x2 => →
        br x16 => → x16
        bic x0, x0, x1 => -
        brk #0x3e8 => -
        retaa => ←""",
    ("armv7l", "armv7a-linux-gnueabihf -marm"): """
        bls 1b => ↑ 0
        blt other => → other
        bllt other => → other
        bic r0, r0, #1 => -
        ldr pc, [r1] => →
        popeq {r4, pc} => ←
        ldr pc, [sp], #4 => ←
        .word 0xebfffffe => - 0xebfffffe
        .thumb; 2: ble 2b => ↑ 20
        bx lr => ←""",
    ("s390x", "s390x-linux-gnu -march=z13"): """
        brasl %r14, other => → other
        jg other + 2 => → other+0x2
        cgrjne %r1, %r2, 1b => ↑ 0
        clijh %r1, 7, 1b => ↑ 0
        brctg %r1, 1b => ↑ 0
        basr %r14, %r1 => →
        basr %r1, 0 => -
        bcr 14, %r0 => -
        bner %r14 => ←
        br %r14 => ←""",
    ("ppc64le", "powerpc64le-linux-gnu"): """
        bdnz 1b => ↑ 0
        bl other => → other
        bne 7, 1b => ↑ 0
        bctrl => →
        bpermd 3, 4, 5 => -
        beqlr => ←
        blr => ←""",
    ("riscv64", "riscv64-linux-gnu -mno-relax"): """
        c.bnez a0, 1b => ↑ 0
        bgeu a0, a1, 1b => ↑ 0
        call other => -
        => → other
        tail other => -
        => → other
        jalr a5 => → a5
        ret => ←""",
    ("mips64", "mips64el-linux-gnuabi64 -fno-pic -mno-abicalls"): """
        .set noreorder; bnez $4, 1b => ↑ 0
        daddiu $4, $4, 2 => - 2
        jal other => → other
        nop => -
        bal other => → other
        break => -
        rdhwr $3, $29 => - $29
        jr $31 => ←
        nop => -""",
    ("loongarch64", "loongarch64-linux-gnu"): """
        bnez $a0, 1b => ↑ 0
        bl other => → other
        b other => → other
        ret => ←""",
}
PROGRAM = """
    .globl subject
    .type subject, %function
subject:
1:  {body}
    .size subject, . - subject
    {mode}
    .p2align 2
    .type other, %function
other:
    nop
    nop
    nop
    {local_entry}
    .size other, . - other
    .data
    .type counter, %object
counter:
    .long 0
    .size counter, 4
"""


def assemble(folder, machine, target, body):
    source = folder / "forms.s"
    source.write_text(PROGRAM.format(body=body, mode=".arm" * (machine == "armv7l"),
                                     local_entry=".localentry other, 8" * (machine == "ppc64le")))
    subprocess.run(["clang-19", *f"--target={target}".split(), "-c", source, "-o", folder / "forms.o"],
                   check=True)
    subprocess.run(["ld.lld-19", "-e", "subject", folder / "forms.o", "-o", folder / "forms"], check=True)
    return record_samples(folder / "forms", machine, [symbols(folder / "forms")["subject"]])


@pytest.mark.parametrize("tool", DISASSEMBLERS)
@pytest.mark.parametrize("machine, target", FORMS)
def test_forms(tmp_path, machine, target, tool):
    if (machine, tool) == ("loongarch64", "objdump"):
        pytest.skip("Debian 12's binutils-multiarch lacks LoongArch")
    forms = [line.split("=>") for line in FORMS[machine, target].strip().splitlines()]
    arguments = assemble(tmp_path, machine, target, "\n".join(code for code, _ in forms))
    lines = [re.sub(r"^\w+: ", "", line) for line in brief_lines(*arguments, "--objdump", tool)]
    assert len(lines) == len(forms), lines
    for line, (_, answer) in zip(lines, forms):
        arrow, *ending = answer.split()
        assert (line[0] if line[0] in "↑↓→←" else "-") == arrow, line
        assert not ending or re.search(rf"[ ,%](0x)?{re.escape(ending[0])}$", line), line


@pytest.mark.parametrize("tool", DISASSEMBLERS)
@pytest.mark.parametrize("syntax", ["att", "intel"])
@pytest.mark.parametrize("flag, callee", [("-fplt", "puts@plt"), ("-fno-plt", "puts")])
def test_library_calls_and_variables_are_named(tmp_path, tool, syntax, flag, callee):
    program = compile_c(tmp_path, """#include <stdio.h>
        volatile int counter;
        int main(void) { while (counter) puts("x"); return 1; }""", flag, "-no-pie")
    arguments = record_samples(program, "x86_64", [symbols(program)["main"]])
    lines = brief_lines(*arguments, "--objdump", tool, "-M", syntax)
    assert any(re.search(rf"→ call.*[ *\[]{callee}\]?$", line) for line in lines), lines
    assert any("↑ j" in line for line in lines)
    assert any(("[counter]" if syntax == "intel" else " counter,") in line for line in lines), lines


def test_plt_calls_are_named_in_a_stripped_ppc64_library(tmp_path):
    library = compile_c(tmp_path, "void first(void), second(void); int subject(void) { first(); second(); return 1; }",
                        "--target=powerpc64le-linux-gnu", "-shared", "-fPIC", "-nostdlib", "--ld-path=ld.lld-19",
                        compiler="clang-19")
    arguments = record_samples(library, "ppc64le", [symbols(library)["subject"]])
    subprocess.run(["llvm-strip-19", library], check=True)
    assert [line for line in brief_lines(*arguments) if "→" in line] == ["→ bl first@plt", "→ bl second@plt"]


@pytest.mark.parametrize("tool", DISASSEMBLERS)
@pytest.mark.parametrize("branch, is_known", [("bnez $4,", True), ("bnezl $4,", False), ("b", False)])
def test_a_mips_call_may_be_prepared_in_a_delay_slot(tmp_path, tool, branch, is_known):
    body = f".set noreorder; {branch} 1b; ld $25, %got_disp(other)($28); jalr $25; nop"
    arguments = assemble(tmp_path, "mips64", "mips64el-linux-gnuabi64", f"{body}; .globl other")
    assert brief_lines(*arguments, "--objdump", tool)[2].endswith("other") == is_known
