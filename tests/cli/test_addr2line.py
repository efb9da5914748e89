"""reperf addr2line, and --addr2line with outside tools."""
import os
import re
import signal
import subprocess
import time
from pathlib import Path

import pytest

from support.line_chains import code_addresses, llvm_chains, our_chains, questions
from support.program import FIXTURES, REPERF, run, tiny
from support.programs import compile_c, require_perf_record, symbols


def program_of(arch):
    return FIXTURES / arch / "symfs/opt/demo/tiny"


PROGRAM = program_of("x86_64")


def without_discriminators(text):
    """GNU's repeats the innermost frame's on each caller."""
    return re.sub(r" \(discriminator \d+\)", "", text)


@pytest.mark.parametrize("arch", ["x86_64", "i686", "s390x"])
@pytest.mark.parametrize("flags", ["-i", "-a", "-fi", "-afip", "-sp", "-Cfs"])
def test_text_is_that_of_gnu(arch, flags):
    program = program_of(arch)
    addresses = code_addresses(program, 500)
    # GNU's gives the padding after a function that function's name.
    known = [address for address, [(name, _, line), *_] in zip(addresses, llvm_chains(program, addresses))
             if line and name != "??"]
    text = questions(known) + f",\n\n0\nfffffff0\nunknown\n  {known[0]:X}\r\n{known[1]:x}"
    expected = subprocess.check_output(["addr2line", flags, "-e", program], input=text, text=True)
    assert len(known) > 100
    assert without_discriminators(run("addr2line", flags, "-e", program, input=text).stdout) == \
        without_discriminators(expected)


def test_symbols_name_code_without_debug_data(tmp_path):
    (tmp_path / "a.cpp").write_text("namespace n { int f(int x) { return x; } } int main() {}")
    subprocess.run(["g++", "a.cpp"], cwd=tmp_path, check=True)
    assert run("addr2line", "-fCp", "_ZN1n1fEi+2", "main", cwd=tmp_path).stdout == \
        "n::f(int) at ??:?\nmain at ??:?\n"


def test_separate_debug_file(tmp_path):
    stripped = tmp_path / "tiny"
    subprocess.run(["strip", "-o", stripped, PROGRAM], check=True)
    notes = subprocess.check_output(["readelf", "-n", PROGRAM], text=True)
    build_id = re.search(r"Build ID: (\w+)", notes)[1]
    debug_file = tmp_path / f"usr/lib/debug/.build-id/{build_id[:2]}/{build_id[2:]}.debug"
    debug_file.parent.mkdir(parents=True)
    subprocess.run(["objcopy", "--only-keep-debug", PROGRAM, debug_file], check=True)
    addresses = code_addresses(PROGRAM, 500)
    assert our_chains(stripped, addresses, "--symfs", tmp_path) == our_chains(PROGRAM, addresses)
    assert our_chains(stripped, addresses) != our_chains(PROGRAM, addresses)


def test_each_line_is_answered_at_once_under_the_name_addr2line(tmp_path):
    link = tmp_path / "x86_64-linux-gnu-addr2line"
    link.symlink_to(REPERF)
    with subprocess.Popen(["timeout", "60", link, "-e", PROGRAM], stdin=subprocess.PIPE,
                          stdout=subprocess.PIPE, text=True) as process:
        for address in code_addresses(PROGRAM, 5):
            print(f"{address:x}", file=process.stdin, flush=True)
            assert process.stdout.readline() == run("addr2line", "-e", PROGRAM, f"{address:x}").stdout


def test_stock_perf_can_use_it(tmp_path):
    (tmp_path / "a.c").write_text("""volatile int sink;
static inline void step(int i) { sink += i * sink; }
int main(void) { for (int i = 0; i < 50000000; i++) step(i); }
""")
    subprocess.run(["gcc", "-O2", "-g", "a.c"], cwd=tmp_path, check=True)
    record = "perf record -q --call-graph dwarf,1024 -F 999 -e cpu-clock:u ./a.out"
    require_perf_record()
    subprocess.run(record.split(), cwd=tmp_path, check=True)

    def source_lines(path):
        command = ["perf", "script", "-F", "ip,sym,srcline", "--inline"]
        text = subprocess.check_output(command, cwd=tmp_path, env={**os.environ, "PATH": path}, text=True,
                                       timeout=60)
        return [line for line in text.splitlines() if "a.c:" in line or "step" in line]

    wrapper = write_tool(tmp_path / "addr2line", f'touch "$0.used"; exec "{REPERF}" addr2line "$@"')
    ours = source_lines(f"{tmp_path}:{os.environ['PATH']}")
    if not wrapper.with_suffix(".used").exists():
        pytest.skip("this perf does not run addr2line")
    assert any("a.c:2 (inlined)" in line for line in ours)
    assert ours == source_lines(os.environ["PATH"])


@pytest.mark.parametrize("args, message", [
    (["-e", "/nonexistent"], "/nonexistent"), (["-e", __file__], "is not an ELF file"),
    (["-e", PROGRAM, "-j", ".none"], "has no section .none")])
def test_bad_input(args, message):
    assert message in run("addr2line", *args, "0", status=1).stderr


def test_endless_line_is_refused():
    assert "line of over 1 MiB" in run("addr2line", "-e", PROGRAM, input="1" * (3 << 20), status=1).stderr


def write_tool(path, script):
    path.write_text(f"#!/bin/sh\n{script}\n")
    path.chmod(0o755)
    return path


def script_lines(arch, *options, **how):
    return run("script", *tiny(arch), "-F", "+srcline", *options, **how)


@pytest.mark.parametrize("arch", ["x86_64", "armhf", "s390x"])
@pytest.mark.parametrize("tool", ["auto", "addr2line", "llvm-addr2line-19", "llvm-symbolizer-19"])
def test_outside_tool_gives_the_same_lines(arch, tool):
    expected = script_lines(arch).stdout
    assert "(inlined)" in expected
    assert script_lines(arch, f"--addr2line={tool}").stdout == expected


def test_auto_prefers_cross_compile_and_passes_over_a_broken_tool(tmp_path, monkeypatch):
    log = tmp_path / "log"
    write_tool(tmp_path / "mine-addr2line", f"echo cross >>{log}; exit 1")
    write_tool(tmp_path / "aarch64-linux-gnu-addr2line", f'echo triplet >>{log}; exec llvm-addr2line-19 "$@"')
    monkeypatch.setenv("CROSS_COMPILE", f"{tmp_path}/mine-")
    monkeypatch.setenv("PATH", f"{tmp_path}:{os.environ['PATH']}")
    assert script_lines("aarch64", "--addr2line=auto").stdout == script_lines("aarch64").stdout
    assert log.read_text().split() == ["cross", "triplet"]


@pytest.mark.parametrize("script, message", [
    (None, "no such program"),
    ("echo out of luck >&2; exit 4", "status 4: out of luck"),
    ("kill -TERM $$", "died"),
    ("exec yes", "printed 'y'"),
    ("read address; echo $address; exec yes", "FILE:LINE"),
    ("read address; echo $address; exec yes a:1", "more than 4096 frames"),
    ("exec cat /dev/zero", "more than 16777216 bytes"),
    ('head -n 2 | addr2line "$@"', "exited"),
    ("exec sleep 600", "did not answer")])
def test_broken_outside_tool(tmp_path, script, message):
    tool = write_tool(tmp_path / "tool", script) if script else tmp_path / "tool"
    error = script_lines("x86_64", f"--addr2line={tool}", status=1).stderr
    assert message in error and str(tool) in error


def wait_until(condition):
    for _ in range(3000):
        if condition():
            return
        time.sleep(0.01)
    pytest.fail("it never happened")


def is_running(pid):
    try:
        return ") Z " not in Path(f"/proc/{pid}/stat").read_text()
    except (FileNotFoundError, ProcessLookupError):
        return False


def test_interrupt_leaves_no_child(tmp_path):
    pid_file = tmp_path / "pid"
    tool = write_tool(tmp_path / "tool", f"cd {tmp_path}; echo $$ >new; mv new pid; exec sleep 600")
    with subprocess.Popen([REPERF, "script", *tiny("x86_64"), f"--addr2line={tool}"],
                          preexec_fn=lambda: signal.signal(signal.SIGINT, signal.SIG_DFL)) as process:
        wait_until(pid_file.exists)
        process.send_signal(signal.SIGINT)
    wait_until(lambda: not is_running(int(pid_file.read_text())))


def test_long_and_deep_names(tmp_path):
    wide = "_Z1fIJ" + "Lm7E" * 500 + "EEvv"
    deep = ["_Z1f" + step * (8000 // len(step)) + "i" for step in ("P", "1aI", "PF", "DTng", "Z1f")]
    names = [wide, *deep, "_Z1fIiEv" + "1aIiERT_" * 1000]
    program = compile_c(tmp_path, "int main(void) {}" + "".join(f"void {name}(void) {{}}" for name in names), "-O0")
    at = symbols(program)
    lines = run("addr2line", "-Cfe", program, *(hex(at[name]) for name in names)).stdout.splitlines()
    assert lines[:4:2] == [f"void f<{', '.join(['7ul'] * 500)}>()", f"f(int{'*' * 8000})"]
    assert lines[4:-2:2] == deep[1:] and lines[-2].startswith("void f<int>(a<int>, int&, ")
