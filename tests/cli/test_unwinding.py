"""Unwinding without tables, on samples whose stacks are known by construction."""
from dataclasses import replace

import pytest

from support.program import run
from support.synthetic import DEFAULT_FIELDS, MODE_KERNEL, Field, Recording
from support.targets import (AARCH64, ARM, BUILD_ID, LOST_LIBRARY, RISCV, SP, TARGETS, USER_CHAIN, Process, Target,
                             functions, with_cfi)

# From sp to the saved pc, link register and sp in an SA_SIGINFO frame, by the kernel's headers.
SIGNAL_SLOTS = {"loongarch64": (304, 320, 336), "riscv64": (304, 312, 320), "aarch64": (568, 552, 560),
                "arm": (220, 216, 212), "thumb": (220, 216, 212), "mipsel": (184, 440, 424), "mips": (188, 444, 428)}


@pytest.mark.parametrize("is_stripped", [False, True])
@pytest.mark.parametrize("name", TARGETS)
def test_prologue_body_and_epilogue(tmp_path, name, is_stripped):
    process = Process(tmp_path, TARGETS[name], is_stripped)
    frame = {32 - process.target.word: "in_start"}
    assert process.unwind(frame, pc="leaf", link="in_outer") == ("whole", process.stack("leaf", "in_outer", "in_start"))
    assert process.unwind(frame, pc="in_outer", link="in_outer") == ("whole", process.stack("in_outer", "in_start"))
    stale = dict.fromkeys(range(0, 64, process.target.word), "in_outer")
    for pc in "outer", "unsaved", "released":
        assert process.unwind(stale, pc=pc, link="in_start") == ("whole", process.stack(pc, "in_start"))


@pytest.mark.parametrize("name", TARGETS)
def test_signal_frame(tmp_path, name):
    process = Process(tmp_path, TARGETS[name])
    pc, link, sp = SIGNAL_SLOTS[name]
    stack = {pc: "leaf", link: "in_outer", sp: SP + 800, 832 - process.target.word: "in_start"}
    expected = [process.at["leaf"], process.at["trampoline"], *process.stack("leaf", "in_outer", "in_start")]
    assert process.unwind(stack, pc="leaf", link="trampoline") == ("whole", expected)


@pytest.mark.parametrize("name", TARGETS)
def test_guess_that_follows_no_call_is_dropped(tmp_path, name):
    process = Process(tmp_path, TARGETS[name])
    end, frames = process.unwind({32 - process.target.word: "released"}, pc="in_outer")
    assert end != "whole" and frames == process.stack("in_outer")


def test_literals_after_a_call_that_does_not_return(tmp_path):
    """The literal reads as pop {r1, r3-r6, pc}."""
    source = ".syntax unified\n.thumb\n" + functions(
        _start="bl fatal\nin_start: udf #0",
        fatal="push {r4, lr}\nldr r0, 1f\nbl leaf\nin_fatal:\n.p2align 2\n1: .word 0xbd7abd7a",
        leaf="bx lr")
    process = Process(tmp_path, Target("armv7l", ARM.triple, 4, ARM.registers, source), is_stripped=True)
    stack = {4: "in_start", 20: "in_fatal"}
    assert process.unwind(stack, pc="leaf", link="in_fatal") == ("whole", process.stack("leaf", "in_fatal", "in_start"))


def test_through_a_missing_library(tmp_path):
    process = Process(tmp_path, AARCH64)
    expected = ("whole", process.stack(LOST_LIBRARY, "in_dispatch", "in_start"))
    callers = {64: 0, 72: "in_start"}
    assert process.unwind(callers, pc=LOST_LIBRARY, link="in_dispatch", fp=SP + 64) == expected
    assert process.unwind({16: SP + 64, 24: "in_dispatch", **callers}, pc=LOST_LIBRARY, fp=SP + 16) == expected
    # outer calls leaf, not the library, so this record is an ancestor's.
    assert process.unwind({16: SP + 64, 24: "in_outer"}, pc=LOST_LIBRARY, fp=SP + 16) == ("binary-missing",
                                                                                          [LOST_LIBRARY])


def test_no_caller_is_skipped_in_a_missing_library(tmp_path):
    process = Process(tmp_path, AARCH64)
    stack, cut = {16: SP + 64, 24: "in_dispatch", 72: "in_start"}, ("binary-missing", [LOST_LIBRARY])
    assert process.unwind(stack, pc=LOST_LIBRARY, link=LOST_LIBRARY + 64, fp=SP + 16) == cut
    assert process.unwind({8: LOST_LIBRARY + 64, **stack}, pc=LOST_LIBRARY, fp=SP + 16) == cut


def test_copy_that_the_kernel_ended_early(tmp_path):
    source = RISCV.source.replace("-32", "-2000").replace("24(sp)", "1992(sp)").replace("sp, 32", "sp, 2000")
    process = Process(tmp_path, Target(RISCV.uname, RISCV.triple, 8, RISCV.registers, source))
    assert process.unwind(pc="leaf", link="in_outer") == ("stack-not-copied", process.stack("leaf", "in_outer"))


@pytest.mark.parametrize("pc, end", [("leaf", "stack-not-copied"), ("in_kernel", "no-user-registers")])
def test_empty_copy_in_a_page_fault_or_a_system_call(tmp_path, pc, end):
    source = RISCV.source.replace("ecall", "ecall\nin_kernel: ret")
    process = Process(tmp_path, Target(RISCV.uname, RISCV.triple, 8, RISCV.registers, source))
    assert process.unwind(pc=pc, mode=MODE_KERNEL, copy_size=0) == (end, process.stack(pc))


@pytest.mark.parametrize("distance", [-0x100000, 0x100000])
def test_handler_on_an_alternate_stack(tmp_path, distance):
    process = Process(tmp_path, RISCV)
    pc, _, sp = SIGNAL_SLOTS["riscv64"]
    assert process.unwind({pc: "in_outer", sp: SP + distance}, pc="leaf", link="trampoline", copy_size=1024) == (
        "stack-not-copied", [process.at[label] for label in ("leaf", "trampoline", "in_outer")])


def test_child_of_clone_has_no_caller(tmp_path):
    source = functions(_start="nop\ncall clone\nin_start: hlt", child="hlt",
                       clone="syscall\nparted: test %eax, %eax\njz child\nret")
    process = Process(tmp_path, Target("x86_64", "x86_64-linux-gnu", 8, ["result", *range(6), "sp", "pc"], source))
    assert process.unwind({0: "in_start"}, pc="parted", result=9) == ("whole", process.stack("parted", "in_start"))
    assert process.unwind({0: 77}, pc="parted", result=0) == ("whole", process.stack("parted"))
    assert process.unwind({0: 77}, pc="parted", result=9)[0] == "no-unwind-information"


def test_coroutine_returns_to_the_start_of_a_function(tmp_path):
    source = functions(_start="ebreak", leaf=with_cfi("ret"), before=with_cfi("nop\nret"), finish=with_cfi("ebreak"))
    process = Process(tmp_path, Target(RISCV.uname, RISCV.triple, 8, RISCV.registers, source))
    assert process.unwind(pc="leaf", link="finish") == ("whole", [process.at["leaf"], process.at["finish"]])


def test_go_runtime_that_left_the_goroutines_stack(tmp_path):
    source = RISCV.source.replace("outer", "runtime.systemstack") + '.section .go.buildinfo, "a"\n.byte 0\n'
    process = Process(tmp_path, Target(RISCV.uname, RISCV.triple, 8, RISCV.registers, source))
    assert process.unwind({24: "in_start"}, pc="leaf", link="in_runtime.systemstack") == (
        "stack-not-copied", process.stack("leaf", "in_runtime.systemstack"))


def test_doctors_remedy_for_stripped_go(tmp_path):
    source = RISCV.source + '.section .go.buildinfo, "a"\n.byte 0\n'
    process = Process(tmp_path, Target(RISCV.uname, RISCV.triple, 8, RISCV.registers, source), is_stripped=True)
    assert process.unwind(pc="in_outer")[0] == "no-unwind-information"
    assert "-ldflags" in run("doctor", "-i", tmp_path / "perf.data").stdout


@pytest.mark.parametrize("body", ["", ".cfi_def_cfa_offset 32\n.cfi_offset 1, -8\n"])
def test_cfi_that_is_wrong_in_an_epilogue(tmp_path, body):
    source = RISCV.source.replace("outer:\n", "outer:\n.cfi_startproc\n", 1).replace("jal leaf", body + "jal leaf")
    source = source.replace("released: ret", "released: ret\n.cfi_endproc")
    process = Process(tmp_path, Target(RISCV.uname, RISCV.triple, 8, RISCV.registers, source))
    assert process.unwind({24: "in_outer"}, pc="released", link="in_start")[1] == process.stack("released", "in_start")
    expected = process.stack("leaf", "in_outer", "in_start")
    assert process.unwind({24: "in_start"}, pc="leaf", link="in_outer")[1] == expected


def chain_repairer(folder, target):
    process = Process(folder, target)
    names = {address: name for name, address in process.at.items()}
    return lambda *chain, link: [names[address] for address in process.unwind(chain=chain, pc=chain[0], link=link)[1]]


def test_riscv_chain_has_the_link_register_already(tmp_path):
    repaired = chain_repairer(tmp_path, RISCV)
    assert repaired("leaf", "in_outer", "in_start", link="in_outer") == ["leaf", "in_outer", "in_start"]
    assert repaired("leaf", link="in_outer") == ["leaf", "in_outer"]
    assert repaired("in_outer", "in_outer", "in_start", link="in_outer") == ["in_outer", "in_start"]
    assert repaired("unsaved", "in_start", link="in_start") == ["unsaved", "in_start"]


@pytest.mark.parametrize("caller, is_false", [("in_outer", False), ("released", True)])
def test_doctor_names_false_entries_of_chains(tmp_path, caller, is_false):
    process = Process(tmp_path, RISCV)
    recording = Recording(arch=RISCV.uname)
    recording.add_event(fields=DEFAULT_FIELDS | Field.CALLCHAIN)
    recording.mmap(7, 0x10000, 0x40000, str(process.path), build_id=BUILD_ID)
    recording.sample(7, process.at["leaf"], chain=[USER_CHAIN, process.at["leaf"], process.at[caller]])
    text = run("doctor", "-i", recording.write(tmp_path / "perf.data")).stdout
    assert (f"100.0%  -g chains lead from {process.path} to what is no caller" in text) == is_false


def test_go_chain_keeps_the_return_addresses_that_its_runtime_makes_up(tmp_path):
    go = replace(AARCH64, source=AARCH64.source + '.section .go.buildinfo, "a"\n.word 0\n')
    assert chain_repairer(tmp_path, go)("in_outer", "released", link="in_outer") == ["in_outer", "released"]


def test_chain_gains_the_caller_and_loses_false_frames(tmp_path):
    repaired = chain_repairer(tmp_path, AARCH64)
    assert repaired("leaf", "in_start", link="in_outer") == ["leaf", "in_outer", "in_start"]
    assert repaired("in_outer", "in_start", link="in_outer") == ["in_outer", "in_start"]
    assert repaired("in_outer", "released", 0x1234, "in_start", link="in_outer") == ["in_outer", "in_start"]
