"""Go programs, whose runtime's table outlasts stripping."""
import os
import re
import shutil
import subprocess

import pytest

from support import stacks
from support.binaries import code_segment, tool
from support.program import ROOT, run
from support.programs import record
from support.synthetic import ABI_32, ABI_64, DEFAULT_FIELDS, Field, Recording

SOURCE = """package main

var sink int

//go:noinline
func spin() { for i := 0; i < 100000000; i++ { sink += i } }

//go:noinline
func descend(n int) int {
    var room [40]int
    if room[n] = n; n == 0 { spin() } else { descend(n - 1) }
    return room[sink & 7]
}

func main() { descend(2) }
"""


# It writes out its stack while it handles a fault, and dies with the runtime's own traceback.
FAULT = """package main

import ("syscall"; "unsafe")

var nowhere *int

//go:noinline
func grow() byte { var room [30000]byte; return room[len(syscall.Environ())] }

//go:noinline
func dump() {
    var here [8]byte
    start := uintptr(unsafe.Pointer(&here)) - 256
    println("copy", start)
    syscall.RawSyscall(syscall.SYS_WRITE, 1, start, 2048)
    panic("done")
}

//go:noinline
func store(p *int) { *p = 1 }

//go:noinline
func outer() { defer dump(); store(nowhere) }

//go:noinline
func padded() byte { var room [2048]byte; outer(); return room[*nowhere] }

func main() { grow(); padded() }
"""
CALLBACK = """package main

// extern void back(void);
// static void forth(void) { back(); }
import "C"

func main() { C.forth() }
"""
BACK = """package main

import "C"

var sink int

//export back
func back() { for i := 0; i < 100000000; i++ { sink += i } }
"""
# GOARCH: qemu's name, `uname -m`, and the places of pc and sp among the sampled registers.
MACHINES = {"arm": ("arm", "armv7l", 15, 13), "arm64": ("aarch64", "aarch64", 32, 31),
            "ppc64le": ("ppc64le", "ppc64le", 32, 1)}
# Shared by all runs, as Go takes seconds to compile its runtime for each machine.
GO_CACHE = ROOT / "build/go-cache"


def build(folder, sources, *flags, **environment):
    for index, source in enumerate(sources):
        (folder / f"part{index}.go").write_text(source)
    tool("go", "build", *flags, "-o", "program", *sorted(folder.glob("*.go")), cwd=folder,
         env={**os.environ, "GOCACHE": str(GO_CACHE), **environment})
    return folder / "program"


def stacks_of(data, *options):
    """{(why it ends, leaf, callers...)}"""
    text = run("script", "-i", data, "--no-inline", "-F", "+unwind", *options).stdout.replace(".abi0", "")
    return {(sample.header.split("unwind:")[1].strip(), *(frame.name for frame in sample.frames))
            for sample in stacks.parse(text)}


def recorded_stacks(program, leaf):
    return {stack for stack in stacks_of(record(program, "-F", "499", "--call-graph", "dwarf,2048"))
            if stack[1] == leaf}


@pytest.mark.parametrize("flags", [
    [], ["-ldflags=-s -w"], ["-ldflags=-s -w -linkmode=external"],
    ["-buildmode=pie", "-ldflags=-s -w -linkmode=external"],
    ["-buildmode=pie", "-ldflags=-s -w -linkmode=external -extldflags=-fuse-ld=lld"],
])
def test_names_and_whole_stacks(tmp_path, flags):
    assert recorded_stacks(build(tmp_path, [SOURCE], *flags), "main.spin") == {
        ("whole", "main.spin", *["main.descend"] * 3, "main.main", "runtime.main", "runtime.goexit")}


def test_call_back_from_c(tmp_path):
    program = build(tmp_path, [CALLBACK, BACK], "-gcflags=-l", "-ldflags=-s -w")
    assert {(stack[0], *stack[-6:]) for stack in recorded_stacks(program, "main.back")} == {
        ("whole", "runtime.systemstack_switch", "runtime.cgocall", "main._Cfunc_forth", "main.main", "runtime.main",
         "runtime.goexit")}


@pytest.mark.parametrize("machine", MACHINES)
def test_through_a_fault_in_a_function_without_a_frame(tmp_path, machine):
    qemu, uname, pc_place, sp_place = MACHINES[machine]
    if not shutil.which(f"qemu-{qemu}"):
        pytest.skip("qemu-user is not installed")
    program = build(tmp_path, [FAULT], "-ldflags=-s -w", GOARCH=machine)
    death = subprocess.run([f"qemu-{qemu}", program], capture_output=True, env={"GOTRACEBACK": "system"}, timeout=60)
    traceback = death.stderr.decode()
    sp, pc = (int(word, 16) for word in re.search(r"main\.dump\(\)\n.* sp=(\w+) pc=(\w+)", traceback).groups())
    registers = [{pc_place: pc, sp_place: sp}.get(place, 0) for place in range(max(pc_place, sp_place) + 1)]
    offset, address, size = code_segment(program)
    recording = Recording(arch=uname)
    recording.add_event(fields=DEFAULT_FIELDS | Field.CALLCHAIN | Field.REGS_USER | Field.STACK_USER,
                        register_mask=2**len(registers) - 1, stack_size=2048)
    recording.mmap(7, address, size, str(program), offset=offset)
    recording.sample(7, pc, registers=registers, abi=ABI_32 if machine == "arm" else ABI_64,
                     stack=death.stdout[sp - int(re.search(r"copy (\d+)", traceback)[1]):])
    (stack,) = stacks_of(recording.write(tmp_path / "perf.data"), "--symfs", "/")
    assert stack[1] == "main.dump"
    assert stack[stack.index("runtime.sigpanic") + 1:] == ("main.store", "main.outer", "main.padded", "main.main")
