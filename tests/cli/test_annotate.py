"""annotate against objdump, llvm-symbolizer and recordings whose answers are known."""
import re
import shutil
import subprocess
from collections import Counter

import pytest

from support.listings import DISASSEMBLERS, annotate, brief_lines, objdump, record_samples, without_names
from support.program import ARCHITECTURES, FIXTURES, run, tiny
from support.programs import compile_c, symbols
from support.synthetic import MODE_KERNEL, Recording

SOURCE = (FIXTURES / "x86_64/symfs/src/tiny.c").read_text().expandtabs().splitlines()


def binary(arch):
    return FIXTURES / arch / "symfs/opt/demo/tiny"


def line_of(text):
    return next(number for number, line in enumerate(SOURCE, 1) if text in line)


def by_line(*args):
    """{line number: (own, calls)}"""
    rows = re.findall(r"(?m)^(.{8})(.{8}) : +(\d+)", run("annotate", "--by-line", *args).stdout)
    return {int(number): (float(own.strip() or 0), float(calls.strip() or 0)) for own, calls, number in rows}


@pytest.mark.parametrize("tool", DISASSEMBLERS)
@pytest.mark.parametrize("arch", ARCHITECTURES)
def test_leaf_has_objdumps_instructions_and_the_source(arch, tool):
    [leaf] = annotate(*tiny(arch), "-s", "leaf", "--objdump", tool)
    options = ["--disassemble=leaf"] if tool == "objdump" else ["--disassemble-symbols=leaf"]
    expected = objdump(tool, binary(arch), *options, *["--mcpu=z15"] * (arch == "s390x" and "llvm" in tool))
    sizes = subprocess.run(["nm", "-S", binary(arch)], capture_output=True, text=True).stdout
    end = leaf.start + int(re.search(r"(\w+) T leaf\n", sizes)[1], 16)
    if arch == "mips64el":  # LLVM cuts its targets to 32 bits.
        expected = {address: re.sub(r"0x(2000\w{4}) <", r"1\1 <", text) for address, text in expected.items()}
    assert [(i.address, without_names(i.text)) for i in leaf.instructions] == [
        (address, without_names(text)) for address, text in expected.items() if address < end]
    assert sum(i.figures[0] for i in leaf.instructions) == pytest.approx(100, abs=0.15)
    for number, text in leaf.source:
        assert text.split("  (inlined from")[0] == SOURCE[number - 1].strip()
    number = line_of("x ^= x >> 17")
    assert (number, f"x ^= x >> 17;  (inlined from scramble at tiny.c:{number})") in leaf.source


@pytest.mark.parametrize("tool", DISASSEMBLERS)
@pytest.mark.parametrize("arch", ARCHITECTURES)
def test_stdio2_marks_the_loop_and_the_way_out(arch, tool):
    lines = brief_lines(*tiny(arch), "leaf", "--objdump", tool)
    loop = next(line for line in lines if "↑" in line)
    label = re.split("[ ,]", loop)[-1]
    assert any(line.startswith(f"{label}: ") for line in lines[:lines.index(loop)])
    assert [line.split()[-1] for line in lines if "→" in line] == ["rare" if arch == "armhf" else "leaf.cold"]
    assert any("←" in line for line in lines)


@pytest.mark.parametrize("arch", ARCHITECTURES)
def test_counts_are_those_of_script_and_hottest_comes_first(arch):
    samples = [line.split() for line in run("script", *tiny(arch), "-G", "-F", "ip,sym").stdout.splitlines()]
    functions = annotate(*tiny(arch), "-n")
    assert {i.address: i.figures[0] for f in functions for i in f.instructions if i.figures[0]} == Counter(
        int(address, 16) for address, name in samples if name != "[unknown]")
    totals = [sum(i.figures[0] for i in f.instructions) for f in functions]
    assert totals == sorted(totals, reverse=True)


@pytest.mark.parametrize("arch", ARCHITECTURES)
def test_by_line_charges_inlined_code_and_calls_to_their_line(arch):
    stacks = [re.findall(r"(?m)^\s+\w+ (\S+)", sample) for sample in
              run("script", *tiny(arch), "--no-inline", "-F", "ip,sym").stdout.split("\n\n")]
    leaf = by_line(*tiny(arch), "leaf", "-n")
    assert list(leaf) == sorted(leaf) and line_of("x ^= x >> 17") not in leaf
    assert max(leaf, key=lambda number: leaf[number][0]) == line_of("x = step(x, i)")
    assert sum(own for own, _ in leaf.values()) == sum(stack[:1] == ["leaf"] for stack in stacks)
    middle = by_line(*tiny(arch), "middle", "-n")
    [(number, calls)] = [(number, calls) for number, (_, calls) in middle.items() if calls]
    assert "leaf(" in SOURCE[number - 1]
    assert calls == sum("middle" in stack[1:] for stack in stacks)


def test_units_and_percent_types():
    def total(*options):
        return sum(i.figures[0] for i in annotate(*tiny("x86_64"), "leaf", *options)[0].instructions)

    everything = len(run("script", *tiny("x86_64"), "-G").stdout.splitlines())
    assert total("--show-total-period") == total("-n") * 1001001
    assert total("--percent-type", "global-hits") == pytest.approx(100 * total("-n") / everything, abs=0.1)
    assert [f.name for f in annotate(*tiny("x86_64"), "--percent-limit", "50")] == ["leaf"]
    assert "local-period" in run("annotate", *tiny("x86_64"), "--percent-type", "x", status=2).stderr


def test_line_summary_agrees_with_llvm_symbolizer():
    expected = Counter()
    for instruction in annotate(*tiny("aarch64"), "leaf", "-n")[0].instructions:
        if instruction.figures[0]:
            place = subprocess.check_output(["llvm-symbolizer-19", "-e", binary("aarch64"),
                                             hex(instruction.address)], text=True).splitlines()[1]
            expected[place.rsplit(":", 1)[0]] += instruction.figures[0]
    text = run("annotate", *tiny("aarch64"), "leaf", "-n", "-l", "-P").stdout
    assert {place: int(count) for count, place in re.findall(r"(?m)^ +(\d+) (/\S+)$", text)} == expected
    assert "// /src/tiny.c:" in text


@pytest.mark.parametrize("arch", ARCHITECTURES)
def test_raw_bytes_are_objdumps(arch):
    [leaf] = annotate(*tiny(arch), "leaf", "--asm-raw")
    expected = objdump("objdump", binary(arch), "--show-raw-insn", "--insn-width=16")
    for instruction in leaf.instructions:
        assert instruction.text.startswith(expected[instruction.address].split("\t")[0].strip() + " ")


def test_source_is_found_through_a_prefix_or_shown_as_a_place(tmp_path):
    shutil.copytree(FIXTURES / "s390x/symfs/opt", tmp_path / "root/opt")
    shutil.copytree(FIXTURES / "s390x/symfs/src", tmp_path / "checkout")
    arguments = [*tiny("s390x")[:2], "--symfs", tmp_path / "root", "leaf"]
    number = line_of("x = step(x, i)")
    assert (number, f"tiny.c:{number}") in annotate(*arguments)[0].source
    assert (number, "x = step(x, i);") in annotate(
        *arguments, "--prefix", tmp_path / "checkout", "--prefix-strip", "1")[0].source
    assert not annotate(*arguments, "--no-source")[0].source
    assert "cannot open --prefix" in run("annotate", *arguments, "--prefix", tmp_path / "typo", status=1).stderr


@pytest.mark.parametrize("tool", DISASSEMBLERS)
@pytest.mark.parametrize("arch", ARCHITECTURES)
def test_a_style_that_the_target_lacks_is_refused_unless_it_is_a_setting(arch, tool, home):
    arguments = ["annotate", *tiny(arch), "leaf", "--objdump", tool]
    plain = run(*arguments).stdout
    assert f"{tool} has no -M intle for" in run(*arguments, "-M", "intle", status=1).stderr
    (home / ".perfconfig").write_text("[annotate]\ndisassembler_style = intel\n")
    assert (run(*arguments).stdout != plain) == (arch in ("i686", "x86_64"))


def test_colour_only_when_asked_for():
    assert "\x1b[" not in run("annotate", *tiny("i686")).stdout
    assert "\x1b[31m" in run("annotate", *tiny("i686"), "--stdio-color", "always").stdout


def test_output_is_the_same_for_any_thread_count():
    assert len({run("annotate", *tiny("armhf"), "-j", jobs).stdout for jobs in (1, 2, 7)}) == 1


@pytest.fixture
def twins(tmp_path):
    """Two static functions called twin, and idle(), which has no samples."""
    twin = "static __attribute__((noipa)) int twin(int x) { return x * %d; }\n"
    (tmp_path / "b.c").write_text(twin % 77 + "int idle(int x) { return twin(x) + 1; }\n")
    program = compile_c(tmp_path, twin % 99 + "int main(int n) { return twin(n) /* \x1b[2J */; }\n",
                        tmp_path / "b.c", "-no-pie", "-w")
    listed = subprocess.check_output(["nm", program], text=True)
    first, second = (int(address, 16) for address in re.findall(r"(\w+) t twin", listed))
    return program, [first, second, second, symbols(program)["main"]]


def test_static_functions_of_one_name_and_events_side_by_side(twins):
    program, addresses = twins
    arguments = [*record_samples(program, "x86_64", addresses, ["cycles", "faults"]), "twin", "-n"]
    assert [(f.start, f.instructions[0].figures) for f in annotate(*arguments)] == [
        (addresses[1], [2, 2]), (addresses[0], [1, 1])]
    assert [f.instructions[0].figures for f in annotate(*arguments, "--no-group")] == [[2], [2], [1], [1]]


def test_a_function_without_samples_and_source_with_escape_codes(twins):
    arguments = record_samples(twins[0], "x86_64", twins[1])
    assert "→ call twin" in brief_lines(*arguments, "idle")
    text = run("annotate", *arguments, "main").stdout
    assert "\\x1b[2J" in text and "\x1b" not in text


def test_messages_say_what_to_supply(twins):
    program, addresses = twins
    arguments = record_samples(program, "x86_64", addresses)

    def complaint(*more):
        return run("annotate", *arguments, *more, status=1).stderr

    assert "nearest with samples: twin" in complaint("twine")
    assert "none that pass the filters" in complaint("twin", "--tid", "2")
    assert "--objdump" in complaint("twin", "--objdump", "false")
    subprocess.run(["strip", "-g", program], check=True)
    assert "build it with -g" in complaint("twin", "--by-line")
    subprocess.run(["strip", program], check=True)
    assert f"{program} is stripped" in complaint("twin")
    program.unlink()
    assert f"{program} is missing" in complaint()


def test_the_first_disassembler_that_knows_the_target_is_used(tmp_path):
    def first_branch(**variables):
        result = run("annotate", *tiny("armhf"), "leaf", env={"PATH": str(tmp_path), **variables}, status=None)
        return re.findall(r"beq\S*", result.stdout)[0] if result.stdout else result.stderr

    assert "binutils-multiarch" in first_branch()
    (tmp_path / "objdump").symlink_to(shutil.which("false"))
    assert "binutils-multiarch" in first_branch()
    (tmp_path / "llvm-objdump-19").symlink_to(shutil.which("llvm-objdump-19"))
    assert first_branch() == "beq"
    (tmp_path / "board-objdump").symlink_to(shutil.which("objdump"))
    assert first_branch(CROSS_COMPILE="board-") == "beq.n"


def test_cxx_functions_are_found_by_the_names_that_report_shows(tmp_path):
    program = compile_c(tmp_path, """
        #define KEPT __attribute__((noipa))
        KEPT int pick(int x) { return x * 3; }
        KEPT int pick(double x) { return x * 5; }
        struct Box { int v; KEPT ~Box() { v = pick(v); } KEPT bool operator<(int x) { return v < x; } };
        int main(int n, char **) { Box box{n}; return (box < 2) + [](int x) KEPT { return x + 7; }(n); }
        """, "-no-pie", compiler="g++")
    at = symbols(program)
    arguments = record_samples(program, "x86_64", [at["_Z4picki"], at["_Z4picki"], at["_Z4pickd"]])
    assert [f.start for f in annotate(*arguments, "pick")] == [at["_Z4picki"], at["_Z4pickd"]]
    assert [f.start for f in annotate(*arguments, "pick(double)")] == [at["_Z4pickd"]]
    assert run("annotate", *arguments, "pick(char)", status=1).stderr.endswith("with samples: pick\n")
    for name in "Box::~Box", "Box::operator<", "main::{lambda(int)#1}::operator()":
        assert [f.name for f in annotate(*arguments, name)] == [name]


def test_cxx_names_in_filters_and_suggestions(tmp_path):
    program = compile_c(tmp_path, """
        #define KEPT __attribute__((noipa))
        KEPT int normal(int x) { return x * 7; }
        namespace geo { KEPT int norm(int x) { return x * 3; } KEPT int norm(double x) { return x * 5; } }
        int main() {}
        """, "-no-pie", compiler="g++")
    at = symbols(program)
    sampled = [at["_Z6normali"]] * 4 + [at["_ZN3geo4normEi"]] * 2 + [at["_ZN3geo4normEd"]]
    arguments = record_samples(program, "x86_64", sampled)
    for name, counts in ("geo::norm", [1, 2]), ("geo::norm(double)", [1]), ("geo::norm(char)", []):
        for form in [], ["-v"]:
            assert len(run("script", *arguments, *form, "-F", "ip", "-S", name).stdout.split()) == sum(counts)
            rows = run("report", *arguments, *form, "-q", "-F", "sample", "-s", "sym,dso", "-S", name).stdout
            assert sorted(int(row.split()[0]) for row in rows.splitlines() if row[:1] == " ") == counts
    assert "with samples: geo::norm, normal" in run("annotate", *arguments, "norm", status=1).stderr


def test_an_inlined_function_leads_to_those_that_hold_it():
    assert [f.name for f in annotate(*tiny("s390x"), "scramble")][0] == "leaf"
    assert "scramble was inlined" in run("annotate", *tiny("s390x"), "scramble").stderr


def test_a_kernel_sample_does_not_hide_that_the_program_is_stripped(twins, tmp_path):
    program, kernel = twins[0], 0xffffffff81000000
    subprocess.run(["strip", program], check=True)
    (tmp_path / "kallsyms").write_text(f"{kernel:x} T _text\n{kernel + 16:x} T fault\n{kernel + 64:x} T _etext\n")

    def complaint(in_program, *more):
        recording = Recording("x86_64")
        recording.add_event("cycles")
        recording.mmap(-1, kernel, 0x1000, "[kernel.kallsyms]_text", offset=kernel, mode=MODE_KERNEL)
        recording.mmap(1, 0x401000, 0x1000, str(program), offset=0x1000)
        recording.sample(1, kernel + 16, mode=MODE_KERNEL)
        for address in in_program:
            recording.sample(1, address)
        return run("annotate", "-i", recording.write(tmp_path / "perf.data"), *more, status=1).stderr

    assert f"{program} is stripped" in complaint(twins[1], "--kallsyms", tmp_path / "kallsyms")
    assert "give its vmlinux with -k" in complaint([])


def test_no_inline_keeps_to_the_functions_own_lines():
    [leaf] = annotate(*tiny("aarch64"), "leaf", "--no-inline")
    numbers = {number for number, _ in leaf.source}
    assert line_of("x = step(x, i)") in numbers and line_of("x ^= x >> 17") not in numbers


def test_by_line_takes_no_source_and_print_line():
    text = run("annotate", *tiny("aarch64"), "leaf", "--by-line", "--no-source", "-l").stdout
    assert "Sorted summary" in text and "step(x, i)" not in text
    assert re.search(r"(?m)\d\.\d\d +: +{0}  tiny.c:{0}$".format(line_of("x = step(x, i)")), text)


def test_a_nul_byte_costs_no_source_but_utf16_is_named(tmp_path):
    source = shutil.copytree(FIXTURES / "x86_64/symfs", tmp_path / "root") / "src/tiny.c"
    arguments = [*tiny("x86_64")[:2], "--symfs", tmp_path / "root", "leaf"]
    text = source.read_text()
    source.write_text(text.replace("x = step", "x =\0step"))
    assert annotate(*arguments)[0].source == annotate(*tiny("x86_64"), "leaf")[0].source
    source.write_text(text, encoding="utf-16")
    assert "tiny.c holds NUL bytes, as UTF-16 does" in run("annotate", "--stdio", *arguments).stderr


def test_targets_named_after_mapping_symbols_are_still_jumps(tmp_path):
    """LLVM 14 does that, and shows the bytes of data. The tool here rewrites a later one's text in its way."""
    tool = tmp_path / "llvm-objdump"
    tool.write_text("""#!/bin/sh
        llvm-objdump-19 "$@" | sed 's/<_at_[0-9a-f]*/<$t/; s/\\tpush.*/\\t0e 33 00 00\\t.word\\t0x0000330e/'""")
    tool.chmod(0o755)
    lines = brief_lines(*tiny("armhf"), "--objdump", "llvm-objdump-19")
    expected = [re.sub("push.*", ".word 0x0000330e", line) for line in lines]
    assert any("↑" in line for line in expected) and expected != lines
    assert brief_lines(*tiny("armhf"), "--objdump", tool) == expected
