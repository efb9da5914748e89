"""--find-functions, against the symbols that were stripped."""
import json
import shutil
import subprocess

import pytest

from support import stacks
from support.compiled import Compiled, has_gcc
from support.known_stacks import rows
from support.program import run

# Functions that only a pointer leads to, after a switch, a tail call and a call that does not return.
SOURCE = """#define F __attribute__((noinline))
volatile int sink;
F __attribute__((noreturn)) void stop(void) { for (;;) sink = 1; }
F int helper(int x) { while (sink) sink = x * 0x12345; return x; }
F int checked(int x) { if (helper(x) > 3) stop(); return sink; }
F int pointed_with_frame(int x) { return helper(x) + helper(sink); }
F void failing(int x) { sink = helper(x); stop(); }
F int pointed_leaf(int x) { return x * 3 + sink; }
F int jumping(int x) { sink = 5; return helper(x + 1); }
F int pointed_loop(int x) { int sum = 0; while (x--) sum += sink ? sink : x; return sum; }
F int switching(int x) {
    switch (x) {
    case 0: sink = 11; break;
    case 1: sink = helper(7); break;
    case 2: sink += 13; break;
    case 3: sink ^= helper(sink) * 2; break;
    case 4: sink <<= 3; break;
    case 5: sink -= helper(9); break;
    case 6: sink |= 64; break;
    }
    return helper(sink) + 1;
}
F int early_exit(int x) { if (__builtin_expect(x < 2, 1)) return x; return helper(x) * helper(x + 1); }
void *volatile table[] = { pointed_with_frame, pointed_leaf, pointed_loop, failing, early_exit };
void start(void) { sink = checked(sink) + jumping(sink) + switching(sink); stop(); }
"""
NO_TABLES = ["-fno-asynchronous-unwind-tables", "-fno-unwind-tables"]


def stripped(folder, machine="x86_64", compiler="gcc", *flags, source=SOURCE):
    program = Compiled(folder, machine, compiler, {"main.c": source}, *flags)
    subprocess.run(["llvm-strip-19", program.path], check=True)
    return program


def found_name(program, function):
    return f"fun_{program.functions[function].start:x}"


def samples_in_helper(program, name="perf.data", count=3):
    inside = [address for address, _ in program.instructions if address in program.functions["helper"]][:3]
    return program.record([[inside[i % 3], program.return_address("checked")] for i in range(count)], name)


@pytest.fixture(scope="module")
def program(tmp_path_factory):
    return stripped(tmp_path_factory.mktemp("found"))


@pytest.mark.parametrize("machine, compiler, flags", [
    ("x86_64", "gcc", ["-O2"]), ("x86_64", "clang", ["-Os", *NO_TABLES]),
    ("x86_64", "gcc", ["-O2", *NO_TABLES, "-fno-ipa-stack-alignment"]), ("thumb", "clang", ["-O2", "-funwind-tables"]),
    *((machine, "clang", ["-O2", "-fasynchronous-unwind-tables"]) for machine in ("i686", "ppc64le", "s390x")),
    *((machine, compiler, ["-Os", *NO_TABLES]) for machine in ("aarch64", "arm", "thumb", "riscv64", "mips64el")
      for compiler in ("clang", "gcc") if compiler == "clang" or has_gcc(machine)),
], ids=lambda value: "".join(value[:2]) if isinstance(value, list) else value)
def test_every_instruction_is_in_its_own_function(tmp_path, machine, compiler, flags):
    program = stripped(tmp_path, machine, compiler, *flags)
    wanted = {address: (name, found_name(program, name)) for name, extent in program.functions.items()
              for address, mnemonic in program.instructions if address in extent and mnemonic != "nop"}
    text = run("script", *program.record([[address] for address in wanted]), "--find-functions").stdout
    assert len(wanted) > 50
    assert [(name, names[0]) for (name, _), names in zip(wanted.values(), stacks.names(text))] == list(wanted.values())


def test_only_views_for_people_have_it_by_default(program):
    opening, name = samples_in_helper(program), found_name(program, "helper")
    for line in "script", "report --stdio", "export --format folded", "export --format jsonl":
        assert name not in run(*line.split(), *opening).stdout
        assert name in run(*line.split(), *opening, "--find-functions").stdout
    for form in "svg", "speedscope", "firefox":
        assert name in run("export", "--format", form, *opening).stdout
        assert name not in run("export", "--format", form, *opening, "--no-find-functions").stdout


def test_it_is_one_row_and_works_in_filters(program):
    report = ["report", *samples_in_helper(program), "--find-functions", "--stdio", "-q", "--no-children", "-g", "none",
              "--sort", "sym"]
    helper, checked = found_name(program, "helper"), found_name(program, "checked")
    assert rows(run(*report).stdout) == rows(run(*report, "--focus", checked).stdout) == [f"100.00% [.] {helper}"]
    assert rows(run(*report, "--drop-frames", helper).stdout) == [f"100.00% [.] {checked}"]
    assert rows(run(*report, "--symbols", helper).stdout) and not rows(run(*report, "--symbols", checked).stdout)


def test_its_name_in_a_filter_turns_it_on(program):
    name = found_name(program, "checked")
    assert name in run("script", *samples_in_helper(program), "--focus", name).stdout


def test_annotate_lists_it_and_names_its_calls(program):
    opening = samples_in_helper(program)
    assert found_name(program, "helper") in run("annotate", *opening, "--stdio", found_name(program, "checked")).stdout
    assert "add --find-functions" in run("annotate", *opening, "--stdio", status=1).stderr
    assert found_name(program, "helper") in run("annotate", *opening, "--stdio", "--find-functions").stdout


def test_doctor_counts_it_as_unnamed(program):
    opening = samples_in_helper(program)
    verdicts = [run("doctor", *opening, "--json", *flags, status=None).stdout for flags in ([], ["--find-functions"])]
    assert verdicts[0] == verdicts[1] and json.loads(verdicts[0])["named_frames"] == 0


def test_a_pack_lets_its_reader_choose(tmp_path):
    program = stripped(tmp_path)
    opening = samples_in_helper(program)
    wanted = [run("script", *opening, *flags).stdout for flags in ([], ["--find-functions"])]
    run("pack", *opening, "-o", tmp_path / "perf.pack")
    program.path.unlink()
    packed = [run("script", "-i", tmp_path / "perf.pack", *flags).stdout for flags in ([], ["--find-functions"])]
    assert packed == wanted


def test_compare_matches_addresses_within_one_build_only(tmp_path, program):
    old, new = samples_in_helper(program, "old.data", 300)[1], samples_in_helper(program, "new.data", 900)[1]
    assert "fun_" in run("compare", old, new).stdout
    other = shutil.copy(program.path, tmp_path / "program")
    rebuilt = program.path.read_bytes().replace(b"\xcd" * 20, b"\xef" * 20)
    other.write_bytes(rebuilt)
    (tmp_path / "new.data").write_bytes(new.read_bytes().replace(b"\xcd" * 20, b"\xef" * 20))
    text = run("compare", old, tmp_path / "new.data", "--symfs", "/", "--symfs", tmp_path).stdout
    assert "[program]" in text and "fun_" not in text
