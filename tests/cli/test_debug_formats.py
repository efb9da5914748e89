"""Inline chains and lines in each form that compilers and linkers give debug data."""
import re
import shutil
import subprocess

import pytest

from support.line_chains import (assert_same_as_llvm, code_addresses, differences, llvm_chains, our_chains,
                                 questions)
from support.program import ARCHITECTURES, FIXTURES, run

SOURCES = {
    "include/shared.h": """
struct totals { unsigned long sum, count, least, most; const char *name; };
static inline unsigned scramble(unsigned x) { return (x ^ x >> 7) * 2654435761u; }
static inline unsigned fold(unsigned n)
{
    unsigned sum = 0;
    for (unsigned i = 0; i < n; i++)
        sum += scramble(sum + i);
    return sum;
}
unsigned other(struct totals *totals, unsigned n);
#ifndef REPEAT
#define REPEAT TEN
#endif
__attribute__((cold)) void complain(unsigned n);
""",
    "main.c": """
#include "shared.h"
volatile unsigned sink;
#define TEN(x) x x x x x x x x x x
void discarded(void) { TEN(REPEAT(sink = scramble(sink);)) }
int main(int argc, char **argv)
{
    struct totals totals = { 0 };
    if (fold(argc) == 7) {
        complain(fold(sink));
        complain(**argv);
    }
    return other(&totals, fold(sink)) + totals.sum;
}
""",
    "other.c": """
#include "shared.h"
extern volatile unsigned sink;
__attribute__((noinline)) void complain(unsigned n) { sink = scramble(n); }
unsigned other(struct totals *totals, unsigned n)
{
    totals->sum += fold(n);
    return scramble(n + sink);
}
""",
    "nested.cpp": """
#include <algorithm>
namespace outer { namespace {
template <class T> struct box { T value; T twice() const { return value * 2; } };
} }
int main(int argc, char **argv)
{
    struct local { __attribute__((noinline)) static int call(int n) { return outer::box<int>{n}.twice(); } };
    auto order = [](char *a, char *b) __attribute__((noinline)) { return std::min(*a, *b) < a[1]; };
    std::sort(argv, argv + argc, order);
    return local::call(argc);
}
""",
    "program.rs": """
fn main() {
    let sum: usize = std::env::args().map(|word| word.len()).filter(|n| n % 2 == 1).sum();
    println!("{}", sum);
}
""",
}
C = "-O2 -Iinclude main.c other.c -o program"


@pytest.fixture
def build(tmp_path):
    """Runs commands among the sources, and gives the path of the program."""
    (tmp_path / "include").mkdir()
    for name, text in SOURCES.items():
        (tmp_path / name).write_text(text)

    def run_commands(*commands):
        for command in commands:
            subprocess.run(command.split(), cwd=tmp_path, check=True)
        return tmp_path / "program"
    return run_commands


@pytest.mark.parametrize("compiler", ["gcc", "clang"])
@pytest.mark.parametrize("flags", [
    "-gdwarf-2", "-gdwarf-3", "-gdwarf-4", "-gdwarf-5", "-g1", "-gdwarf-4 -gdwarf64", "-gdwarf-5 -gdwarf64",
    "-g -flto -fuse-ld=bfd", "-g -gz", "-g -ffunction-sections -no-pie", "-gdwarf-4 -gsplit-dwarf",
    "-gdwarf-5 -gsplit-dwarf", "-g -fdebug-prefix-map=/=./"])
def test_c(build, compiler, flags):
    if compiler == "clang":
        flags = flags.replace("=bfd", "=lld")
    assert_same_as_llvm(build(f"{compiler} {flags} {C}"))


@pytest.mark.parametrize("command", ["g++ -g", "clang++ -g", "g++ -g -flto",
                                     "g++ -gdwarf-4 -fdebug-types-section"])
def test_functions_in_namespaces_and_other_functions(build, command):
    assert_same_as_llvm(build(f"{command} -O2 nested.cpp -o program"))


@pytest.mark.skipif(not shutil.which("rustc"), reason="needs rustc")
def test_rust(build, monkeypatch):
    monkeypatch.delenv("HOME")  # rustup finds its toolchains there.
    assert_same_as_llvm(build("rustc -g -O program.rs"))


@pytest.mark.parametrize("arch", ARCHITECTURES)
def test_every_architecture(arch):
    assert_same_as_llvm(FIXTURES / arch / "symfs/opt/demo/tiny")


@pytest.mark.parametrize("change", ["--compress-debug-sections=zstd", "--compress-debug-sections=zlib-gnu",
                                    "--remove-section=.debug_aranges"])
def test_changed_sections(build, tmp_path, change):
    program = build(f"gcc -g {C}", "cp program plain", f"objcopy {change} program")
    assert_same_as_llvm(program, tmp_path / "plain")


def test_aranges_that_list_only_some_units(build):
    assert_same_as_llvm(build("clang -g -O2 -Iinclude -c other.c",
                              "gcc -g -O2 -Iinclude main.c other.o -o program"))


@pytest.mark.parametrize("linker", ["bfd", "gold", "lld"])
@pytest.mark.parametrize("version", [4, 5])
def test_discarded_code_claims_no_address(build, linker, version):
    """Its debug data, left at address 0, is long enough to cover the code that was kept."""
    program = build(f"gcc -gdwarf-{version} -DREPEAT(x)=TEN(TEN(x)) -ffunction-sections -Wl,--gc-sections "
                    f"-fuse-ld={linker} {C}")
    frames = {frame for chain in our_chains(program, code_addresses(program, 4000)) for frame in chain}
    assert {"main", "fold", "_start"} <= {name for name, _, _ in frames}
    for name, file, line in frames:
        assert name != "discarded" and not (file.endswith("main.c") and line == 5)
        assert name != "_start" or not line


@pytest.mark.parametrize("form", ["", "--dwarf-5"])
def test_dwz(build, tmp_path, form):
    program = build(f"gcc -g {C}", "cp program plain", "cp program twin",
                    f"dwz {form} -m common program twin")
    assert_same_as_llvm(program, tmp_path / "plain")

    build("gcc -g -O1 -Iinclude main.c other.c -o one", "cp one two", f"dwz {form} -m common one two")
    result = run("addr2line", "-fi", "-e", program, input=questions(code_addresses(program, 4000)))
    assert "dwz file common" in result.stderr
    assert "scramble" not in result.stdout and "shared.h:3" in result.stdout


@pytest.mark.parametrize("compiler, packer", [("gcc -gdwarf-4", "dwp"), ("clang -gdwarf-4", "llvm-dwp-19"),
                                              ("clang -gdwarf-5", "llvm-dwp-19")])
def test_package_of_split_units(build, tmp_path, compiler, packer):
    program = build(f"{compiler} {C}", "mv program plain", f"{compiler} -gsplit-dwarf {C}",
                    f"{packer} -e program -o program.dwp")
    for path in tmp_path.glob("*.dwo"):
        path.unlink()
    assert_same_as_llvm(program, tmp_path / "plain")


def test_split_units_are_found_after_a_move_and_checked(build, tmp_path):
    program = build(f"gcc -g -gsplit-dwarf {C}")
    addresses = code_addresses(program, 4000)
    expected = llvm_chains(program, addresses)
    symfs, moved = tmp_path / "symfs", tmp_path / "moved"
    under_symfs = symfs / tmp_path.relative_to("/")
    under_symfs.mkdir(parents=True)
    moved.mkdir()
    program = program.rename(moved / "program")
    objects = [path.rename(under_symfs / path.name) for path in tmp_path.glob("*.dwo")]
    assert differences(addresses, our_chains(program, addresses, "--symfs", symfs), expected) == []

    for path in objects:
        path.rename(moved / path.name)
    assert differences(addresses, our_chains(program, addresses), expected) == []

    build("gcc -g -gsplit-dwarf -O2 -Dscramble=renamed -Iinclude main.c other.c -o moved/rebuilt")
    for path in objects:
        (moved / path.name.replace("program", "rebuilt")).rename(moved / path.name)
    result = run("addr2line", "-fi", "-e", program, input=questions(addresses))
    assert ".dwo file is missing or from another build" in result.stderr
    assert "renamed" not in result.stdout and "shared.h:3" in result.stdout


@pytest.mark.parametrize("target", ["i686", "x86_64", "aarch64", "thumbv7", "s390x", "riscv64", "powerpc64le",
                                    "powerpc64", "mips64el", "mips64", "mips"])
def test_relocatable_file(build, target):
    assert_same_as_llvm(
        build(f"clang --target={target}-linux-gnu -g -gz -O2 -Iinclude -Dcold= -c other.c -o program"))


@pytest.mark.parametrize("relaxing", ["-relax", "+relax"])
def test_relocatable_file_of_loongarch(build, relaxing):
    """Where the linker may shorten code, each distance is a pair of relocations."""
    assert_same_as_llvm(build(f"clang-19 --target=loongarch64-linux-gnu -Xclang -target-feature -Xclang {relaxing} "
                              "-g -O2 -Iinclude -Dcold= -c other.c -o program"))


@pytest.mark.parametrize("flags", ["", "-gsplit-dwarf"])
def test_addresses_as_offsets_from_indexed_ones(build, flags):
    program = build(f"clang-19 -gdwarf-5 {flags} -mllvm -minimize-addr-in-v5=Form {C}")
    files = [program, *program.parent.glob("*.dwo")]
    assert b"LLVM_addrx_offset" in subprocess.check_output(["llvm-dwarfdump-19", "--debug-abbrev", *files])
    assert_same_as_llvm(program)


def test_sections_of_a_relocatable_file_are_told_apart(build):
    program = build("gcc -g -O2 -Iinclude -c other.c -o program")
    assert run("addr2line", "-fi", "-j", ".text.unlikely", "-e", program, 0).stdout.split()[-2] == "complain"
    assert run("addr2line", "-fi", "-j", ".text", "-e", program, 0).stdout.split()[-2] == "other"


def test_relocatable_file_with_a_separate_debug_file(build, tmp_path):
    """The two have their sections at different offsets."""
    folder = "usr/lib/debug/.build-id/12"
    program = build("gcc -g -O2 -Iinclude -c other.c", "ld -r --build-id=0x1234567890 other.o -o plain",
                    f"mkdir -p {folder}", f"objcopy --only-keep-debug plain {folder}/34567890.debug",
                    "strip -g plain -o program")
    for section in (".text", ".text.unlikely"):
        expected = our_chains(tmp_path / "plain", range(16), "-j", section)
        assert expected[0][0][2]
        assert our_chains(program, range(16), "-j", section, "--symfs", tmp_path) == expected


def test_a_very_deep_chain_keeps_its_outer_frames(build, tmp_path):
    (tmp_path / "deep.c").write_text(
        "volatile int sink;\n#define INLINE static inline __attribute__((always_inline)) void\n"
        "INLINE f300(void) { sink++; }\n"
        + "".join(f"INLINE f{i}(void) {{ f{i + 1}(); }}\n" for i in range(299, 0, -1))
        + "int main(void) { f1(); }\n")
    program = build("gcc -g -O2 deep.c -o program")
    deepest = max(our_chains(program, code_addresses(program, 4000)), key=len)
    assert [(name, line) for name, _, line in reversed(deepest)] == \
        [("main", 303)] + [(f"f{i}", 303 - i) for i in range(1, 256)]


def many_units(entry, abbreviation_offset):
    """Assembly for DWARF 4 units that have one entry each."""
    return f"""
.section .debug_info
.set number, 0
.rept 50000
.long 12; .short 4; .long {abbreviation_offset}; .byte 8; {entry}
.set number, number + 1
.endr
"""


@pytest.mark.parametrize("assembly", [
    many_units(".byte 1; .long 0", 0) + """
.section .debug_abbrev; .byte 1, 0x11, 0, 0x55, 0x17, 0, 0, 0
.section .debug_ranges; .rept 100000; .quad main, main + 1; .endr
""", many_units(".byte 1; .long 0", 0) + """
.section .debug_abbrev; .byte 1, 0x11, 0, 0x10, 0x17, 0, 0, 0
.section .debug_line; .long 2000014; .short 4; .long 8; .byte 1, 1, 1, 0, 1, 1, 0, 0; .fill 2000000, 1, 2
""", many_units(".byte 2; .long 0", "number * 5") + """
.section .debug_abbrev; .rept 400000; .byte 1, 0x11, 0, 0, 0; .endr
"""], ids=["ranges", "lines", "abbreviations"])
def test_units_that_all_refer_to_one_long_table_are_cut_short(build, tmp_path, assembly):
    (tmp_path / "main.s").write_text(".globl main\nmain: .long 0\n" + assembly)
    result = run("addr2line", "-f", "-e", build("gcc -z noexecstack main.s -o program"), "main")
    assert "read only in part" in result.stderr
    assert result.stdout == "main\n??:?\n"


def test_huge_range_lists_are_right_when_every_unit_is_in_use(tmp_path):
    """Part of the way through, inflating them table by table is given up."""
    units = "".join(f"""
        .section .debug_info
        .long 2f - 1f; 1: .short 5; .byte 1, 8; .long 0
        .byte 1; .long 3f; .byte 2; .asciz "f{number}"; .long 3f; .byte 0; 2:
        .section .debug_rnglists
        .long 2f - 1f; 1: .short 5; .byte 8, 0; .long 0
        3: .byte 7; .quad main + {number + 1}; .byte 1, 0; .fill 20000; 2:""" for number in range(1000))
    (tmp_path / "main.s").write_text(""".globl main; .type main, @function; main: .fill 1001; .size main, 1
        .section .note.GNU-stack
        .section .debug_aranges; .long 0
        .section .debug_abbrev; .byte 1, 0x11, 1, 0x55, 0x17, 0, 0, 2, 0x2e, 0, 3, 8, 0x55, 0x17, 0, 0, 0""" + units)
    subprocess.run(["gcc", "main.s", "-Wl,--compress-debug-sections=zlib", "-o", "packed"], cwd=tmp_path, check=True)
    symbols = subprocess.run(["nm", tmp_path / "packed"], capture_output=True, text=True, check=True).stdout
    main = int(re.search(r"(\w+) T main", symbols)[1], 16)
    text = run("addr2line", "-fe", tmp_path / "packed", input=questions(range(main + 1, main + 1001))).stdout
    assert text.splitlines()[::2] == [f"f{number}" for number in range(1000)]


@pytest.mark.parametrize("compiler", ["gcc", "clang-19"])
def test_huge_compressed_entries_are_inflated_unit_by_unit(tmp_path, compiler):
    """Units of an unknown kind lie between the real ones, and make two sections large."""
    for name, text in SOURCES.items():
        (tmp_path / name).parent.mkdir(exist_ok=True)
        (tmp_path / name).write_text(text)
    (tmp_path / "filler.s").write_text(""".section .note.GNU-stack
        .section .debug_info
        .rept 7
        .long 10000004; .short 5; .byte 0x80, 8; .fill 10000000
        .endr
        .section .debug_rnglists
        .rept 7
        .long 10000000; .fill 10000000
        .endr""")
    subprocess.run([compiler, "-O2", "-g", *(["-gdwarf-aranges"] if compiler != "gcc" else []), "-Iinclude", "main.c",
                    "filler.s", "other.c", "-o", "plain"], cwd=tmp_path, check=True)
    plain, packed = tmp_path / "plain", tmp_path / "packed"
    subprocess.run(["objcopy", "--compress-debug-sections=zlib", plain, packed], check=True)
    asked = questions(code_addresses(plain, 2000))
    wanted = run("addr2line", "-fie", plain, input=asked).stdout
    result = run("addr2line", "-fie", packed, input=asked, launcher=["time", "-f", "%M"])
    assert result.stdout == wanted and "scramble" in wanted and "other.c" in wanted
    assert int(result.stderr) < 60_000

    headers = subprocess.run(["readelf", "-SW", packed], capture_output=True, text=True, check=True).stdout
    start, size = (int(number, 16) for number in re.search(r"\.debug_info +\w+ +\w+ (\w+) (\w+)", headers).groups())
    damaged = bytearray(packed.read_bytes())
    damaged[start + size - 1] ^= 1
    packed.write_bytes(damaged)
    result = run("addr2line", "-fie", packed, input=asked)
    assert ".debug_info is damaged" in result.stderr and "scramble" not in result.stdout
