"""Programs in each machine's assembly, and samples of them whose stacks are known by construction."""
import subprocess
from dataclasses import dataclass

from support import stacks
from support.program import run
from support.programs import symbols
from support.synthetic import ABI_32, ABI_64, DEFAULT_FIELDS, MODE_USER, Field, Recording

SP = 0x7F000000
LOST_LIBRARY = 0x50000000
BUILD_ID = "ab" * 20
USER_CHAIN = 2**64 - 512


@dataclass
class Target:
    uname: str
    triple: str
    word: int
    registers: list  # In the order of perf's mask; None for a bit that is not set.
    source: str


def functions(**bodies):
    """Assembly without CFI. Labels in the bodies stay out of the way of function names."""
    return ".text\n.globl _start\n" + "".join(
        f".type {name}, %function\n{name}:\n{body}\n.size {name}, . - {name}\n" for name, body in bodies.items())


def with_cfi(body):
    return f".cfi_startproc\n{body}\n.cfi_endproc"


# In each, _start calls outer, which has a frame of 32 bytes with the return address at its top, and
# calls leaf. The trampoline is what the kernel's vdso has.
LOONGARCH = Target("loongarch64", "loongarch64-linux-gnu", 8, ["pc", "link", "tp", "sp"], functions(
    _start="bl outer\nin_start: break 0",
    outer="addi.d $sp, $sp, -32\nunsaved: st.d $ra, $sp, 24\nbl leaf\n"
          "in_outer: ld.d $ra, $sp, 24\naddi.d $sp, $sp, 32\nreleased: ret",
    leaf="addi.d $a0, $a0, 1\nret",
    trampoline="li.w $a7, 139\nsyscall 0"))
RISCV = Target("riscv64", "riscv64-linux-gnu", 8, ["pc", "link", "sp"], functions(
    _start="jal outer\nin_start: ebreak",
    outer="addi sp, sp, -32\nunsaved: sd ra, 24(sp)\njal leaf\nin_outer: ld ra, 24(sp)\naddi sp, sp, 32\nreleased: ret",
    leaf="addi a0, a0, 1\nret",
    trampoline="li a7, 139\necall"))
AARCH64 = Target("aarch64", "aarch64-linux-gnu", 8, [*range(29), "fp", "link", "sp", "pc"], functions(
    _start="bl outer\nin_start: brk #0",
    outer="sub sp, sp, #32\nunsaved: stp x29, x30, [sp, #16]\nadd x29, sp, #16\nbl leaf\n"
          "in_outer: ldp x29, x30, [sp, #16]\nadd sp, sp, #32\nreleased: ret",
    leaf="add x0, x0, #1\nret",
    trampoline="mov x8, #139\nsvc #0",
    dispatch="stp x29, x30, [sp, #-32]!\nmov x29, sp\nblr x1\nin_dispatch: ldp x29, x30, [sp], #32\nret"))
ARM_SOURCE = functions(
    _start="bl outer\nin_start: udf #0",
    outer="sub sp, #32\nunsaved: str lr, [sp, #28]\nbl leaf\nin_outer: ldr lr, [sp, #28]\nadd sp, #32\nreleased: bx lr",
    leaf="adds r0, #1\nbx lr",
    trampoline="mov r7, #173\nsvc #0")
ARM = Target("armv7l", "armv7-linux-gnueabihf", 4, [*range(13), "sp", "link", "pc"], ARM_SOURCE)
THUMB = Target("armv7l", ARM.triple, 4, ARM.registers, ".syntax unified\n.thumb\n" + ARM_SOURCE)
MIPS_SOURCE = ".set noreorder\n" + functions(
    _start="bal outer\nnop\nin_start: break",
    outer="addiu $sp, $sp, -32\nunsaved: sw $ra, 28($sp)\nbal leaf\nnop\n"
          "in_outer: lw $ra, 28($sp)\naddiu $sp, $sp, 32\nreleased: jr $ra\nnop",
    leaf="jr $ra\naddiu $v0, $a0, 1",
    trampoline="li $v0, 4193\nsyscall")
MIPS_REGISTERS = ["pc", *range(1, 29), "sp", "fp", "link"]
MIPSEL = Target("mips", "mipsel-linux-gnu", 4, MIPS_REGISTERS, MIPS_SOURCE)
MIPS = Target("mips", "mips-linux-gnu", 4, MIPS_REGISTERS, MIPS_SOURCE)
X86_64 = Target("x86_64", "x86_64-linux-gnu", 8, [*range(6), "fp", "sp", "pc"], "")
TARGETS = {"loongarch64": LOONGARCH, "riscv64": RISCV, "aarch64": AARCH64, "arm": ARM, "thumb": THUMB,
           "mipsel": MIPSEL, "mips": MIPS}


class Process:
    """A target's program, and samples of it."""

    def __init__(self, folder, target, is_stripped=False):
        self.folder, self.target, self.path = folder, target, folder / "program"
        subprocess.run(["clang-19", f"--target={target.triple}", "-nostdlib", "-static", "-fuse-ld=lld", "-fno-pic",
                        f"-Wl,-e,_start,--image-base=0x10000,-z,separate-code,--build-id=0x{BUILD_ID}",
                        "-x", "assembler", "-", "-o", self.path],
                       input=target.source, text=True, check=True, capture_output=True)
        thumb_bit = int(target.uname == "armv7l")
        self.at = {name: address & ~thumb_bit for name, address in symbols(self.path).items()}
        if is_stripped:
            subprocess.run(["llvm-strip-19", self.path], check=True)

    def unwind(self, stack=(), chain=(), mode=MODE_USER, copy_size=1000, mappings=(), **registers):
        """(why it ends, [address]). stack maps offsets to words; labels stand for their addresses.

        mappings: (start, size, path, protection) of more than the program.
        """
        target = self.target
        recorded = [name for name in target.registers if name is not None]
        recording = Recording(arch=target.uname, big_endian=target is MIPS)
        fields = DEFAULT_FIELDS | Field.CALLCHAIN | Field.REGS_USER | (0 if chain else Field.STACK_USER)
        recording.add_event(fields=fields, stack_size=1024,
                            register_mask=sum(1 << target.registers.index(name) for name in recorded))
        recording.comm(7, "program")
        recording.mmap(7, 0x10000, 0x40000, str(self.path), build_id=BUILD_ID)
        recording.mmap(7, LOST_LIBRARY, 0x1000, "/lost.so")
        for start, size, path, protection in mappings:
            recording.mmap(7, start, size, path, protection=protection)
        values = {name: self.at.get(value, value) for name, value in {"sp": SP, **registers}.items()}
        words = (dict(stack).get(offset, 0) for offset in range(0, copy_size, target.word))
        copy = b"".join(recording.pack("Q" if target.word == 8 else "I", self.at.get(word, word)) for word in words)
        recording.sample(7, values["pc"], registers=[values.get(name, 0) for name in recorded], stack=copy,
                         abi=ABI_64 if target.word == 8 else ABI_32, mode=mode,
                         chain=[USER_CHAIN, *(self.at.get(entry, entry) for entry in chain)] if chain else [])
        text = run("script", "-i", recording.write(self.folder / "perf.data"), "-F", "+unwind").stdout
        (sample,) = stacks.parse(text)
        return sample.header.split("unwind:")[1].strip(), [frame.address for frame in sample.frames]

    def stack(self, leaf, *callers):
        return [self.at.get(leaf, leaf), *(self.at[caller] - 1 for caller in callers)]
