"""When memory or descriptors run out, or an input changes under the reader, reperf says just that."""
import os
import re
import resource
import shutil
import signal
import struct
import subprocess

import pytest

from support.binaries import sampling, tool
from support.program import FIXTURES, REPERF, run, tiny
from support.programs import compile_c
from support.synthetic import MODE_KERNEL, Recording, Type

MIB = 1 << 20
# More than any other allocation here needs, and less than the inputs below ask for.
MEMORY = 150 * MIB
CLAIM = 250 * MIB
KEPT = FIXTURES / "archives/format-1.tar.zst"
PROGRAM = FIXTURES / "x86_64/symfs/opt/demo/tiny"
IS_SANITIZED = b"__asan_init" in REPERF.read_bytes()


def limited(kind, amount):
    return {"preexec_fn": lambda: resource.setrlimit(kind, (amount, amount))}


def little_memory(amount=MEMORY):
    """Options for run(). A sanitizer needs all the address space, and has a limit of its own."""
    if not IS_SANITIZED:
        return limited(resource.RLIMIT_DATA, amount)
    limit = f"allocator_may_return_null=1:max_allocation_size_mb={amount // MIB}"
    return {"env": {**os.environ, "ASAN_OPTIONS": f"{os.environ.get('ASAN_OPTIONS', '')}:{limit}"}}


def expect_no_memory(name, *args, **options):
    stderr = run(*args, "-j1", status=1, **little_memory(), **options).stderr
    [message] = [line for line in stderr.splitlines() if line.startswith("reperf")]
    assert re.fullmatch(rf"reperf: not enough memory for .*{re.escape(str(name))}; raise `ulimit -v`.*", message)


@pytest.fixture(scope="module")
def zeros():
    """A zstd frame of CLAIM bytes."""
    return subprocess.run(f"head -c {CLAIM} /dev/zero | zstd -1c", shell=True, capture_output=True, check=True).stdout


@pytest.mark.parametrize("section", [".debug_abbrev", ".debug_line", ".gnu_debugdata"])
def test_a_section_larger_than_memory_is_not_called_damaged(tmp_path, zeros, section):
    program = compile_c(tmp_path, "int main(void) { return 0; }")
    data = sampling(program, ["main"]).write(tmp_path / "data")
    if section == ".gnu_debugdata":
        (tmp_path / "packed").write_bytes(zeros)
        tool("objcopy", "--strip-all", f"--add-section={section}={tmp_path}/packed", program)
    else:
        # The older form of compressed section, with a claim that deflate could just fulfil.
        (tmp_path / "packed").write_bytes(b"ZLIB" + struct.pack(">Q", CLAIM) + bytes(CLAIM // 1000))
        tool("objcopy", f"--remove-section={section}", f"--add-section=.z{section[1:]}={tmp_path}/packed", program)
    expect_no_memory(program, "script", "-i", data, "-F", "ip,sym,srcline")


def test_a_packed_binary_larger_than_memory(tmp_path, zeros):
    data = sampling(PROGRAM, ["leaf"], recorded_as=tmp_path / "packed").write(tmp_path / "data")
    (tmp_path / "packed").write_bytes(zeros)
    expect_no_memory(tmp_path / "packed", "report", "--stdio", "-i", data)


def test_a_symbol_list_larger_than_memory(tmp_path):
    recording = Recording()
    recording.mmap(-1, 2**64 - MIB, MIB // 2, "[kernel.kallsyms]_text", mode=MODE_KERNEL)
    recording.sample(1, 2**64 - MIB, mode=MODE_KERNEL)
    with open(tmp_path / "list", "w") as names:
        names.truncate(CLAIM)
    expect_no_memory(tmp_path / "list", "script", "-i", recording.write(tmp_path / "data"),
                     "--kallsyms", tmp_path / "list")


def test_a_list_larger_than_memory(tmp_path):
    with open(tmp_path / "list", "w") as names:
        names.truncate(CLAIM)
    expect_no_memory(tmp_path / "list", "script", *tiny("x86_64"), "--comms", f"file://{tmp_path}/list")


def test_a_pipe_that_claims_more_than_memory(tmp_path):
    recording = Recording()
    (tmp_path / "data").write_bytes(recording.pipe_header() +
                                    recording.frame(Type.TRACING_DATA, recording.pack("II", CLAIM, 0)))
    os.truncate(tmp_path / "data", CLAIM + MIB)
    expect_no_memory(tmp_path / "data", "script", "-i", tmp_path / "data")
    if not IS_SANITIZED:  # Its limit does not bind mmap().
        expect_no_memory("-", "script", "-i", "-", input=(tmp_path / "data").open(encoding="latin-1").read(4096),
                         encoding="latin-1")


def test_small_allocations_end_in_one_message(tmp_path):
    recording = Recording()
    for number in range(3000):
        recording.comm(number, f"{number:02000}")
        for _ in range(45):  # A sanitizer limits only single blocks, such as the timeline.
            recording.sample(number, 0x1000)
    data = recording.write(tmp_path / "data")
    result = run("export", "-i", data, "-j1", "-o", tmp_path / "out.json", status=1, **little_memory(3 * MIB))
    assert result.stderr.count("reperf: ") == 1 and "reperf: out of memory" in result.stderr
    assert os.listdir(tmp_path) == ["data"]


def long_recording(path, **options):
    recording = Recording()
    recording.comm(1, "n" * 2000)
    recording.sample(1, 0x1000)
    recording.records += recording.records[-1:] * 60000
    return recording.write(path, **options)


@pytest.mark.parametrize("change", ["emptied", "cut inside a page", "cut by a byte", "written over"])
def test_a_recording_that_changes_while_it_is_read(tmp_path, change):
    data = long_recording(tmp_path / "perf.data")
    size = data.stat().st_size
    with subprocess.Popen(["timeout", "100", REPERF, "script", "-i", data, "-j1", "-F", "comm"],
                          stdout=subprocess.PIPE, stderr=subprocess.PIPE) as process:
        process.stdout.read(1)
        if change == "written over":
            with data.open("r+b") as file:
                file.write(b"\xff" * size + b"more")
        else:
            os.truncate(data, {"emptied": 0, "cut inside a page": size // 2 | 100, "cut by a byte": size - 1}[change])
        while process.stdout.read(MIB):
            pass
        assert re.fullmatch(rf"reperf: {data} (shrank|changed) .*\n", process.stderr.read().decode())
    assert process.returncode == 1


def test_a_binary_that_shrinks_under_the_browser(terminal, tmp_path):
    symfs = shutil.copytree(FIXTURES / "x86_64/symfs", tmp_path / "symfs")
    os.truncate(symfs / "opt/demo/tiny", MIB)  # A small file is read whole, and not mapped.
    terminal.start("report", *tiny("x86_64")[:2], "--symfs", symfs, "--no-children", width=250)
    terminal.expect("h help")
    os.truncate(symfs / "opt/demo/tiny", 0)
    terminal.press("a")
    terminal.expect_restored(1)
    terminal.expect("reperf: .*/opt/demo/tiny shrank")


def test_a_signal_does_not_wait_for_a_tool(tmp_path):
    (tmp_path / "tool").write_text(f"#!/bin/sh\necho > {tmp_path}/started\nexec sleep 1000\n")
    (tmp_path / "tool").chmod(0o755)
    (tmp_path / "scratch").mkdir()
    os.mkfifo(tmp_path / "started")
    process = subprocess.Popen([REPERF, "script", "-i", KEPT, "-F", "+srcline", "--addr2line", tmp_path / "tool"],
                               stdout=subprocess.DEVNULL, env={**os.environ, "TMPDIR": str(tmp_path / "scratch")})
    try:
        (tmp_path / "started").read_text()
        process.terminate()
        assert process.wait(timeout=30) == -signal.SIGTERM
    finally:
        process.kill()
    assert not os.listdir(tmp_path / "scratch")


SCARCE = {"page": ["export", *tiny("x86_64"), "--format", "html", "-o", "-"],
          "annotate": ["annotate", "--stdio", *tiny("x86_64")],
          "archive": ["script", "-i", KEPT, "-F", "+srcline", "--addr2line", "auto"]}


@pytest.mark.parametrize("case", SCARCE)
def test_too_few_descriptors_give_the_whole_result_or_say_so(case, monkeypatch):
    monkeypatch.setenv("LSAN_OPTIONS", "detect_leaks=0")  # The check needs descriptors of its own.
    whole = run(*SCARCE[case], "-j1")
    for count in range(4, 40):
        result = run(*SCARCE[case], "-j1", status=None, **limited(resource.RLIMIT_NOFILE, count))
        if result.returncode == 0:
            break
        assert result.returncode == 1
        assert re.fullmatch(r"reperf: [^;]*Too many open files[^;]*; raise `ulimit -n`\n", result.stderr)
    assert count > 4 and (result.stdout, result.stderr) == (whole.stdout, whole.stderr)


def test_a_tool_without_memory_is_not_called_missing(tmp_path):
    (tmp_path / "objdump").write_text(f'#!/bin/sh\nulimit -v 8000\nexec {shutil.which("llvm-objdump-19")} "$@"\n')
    (tmp_path / "objdump").chmod(0o755)
    result = run("export", *tiny("x86_64"), "-o", tmp_path / "page.html", "--objdump", tmp_path / "objdump", status=1)
    assert "Cannot allocate memory" in result.stderr and "give --objdump" not in result.stderr
    assert os.listdir(tmp_path) == ["objdump"]
