"""Compares the unwinder's rows with independent answers."""
import re
import subprocess

from support.program import BUILD


def analyser_counts(*files, one_in=1):
    """{trial: {verdict: count}} from compare_rows, for a binary and perhaps its debug file."""
    text = subprocess.run([BUILD / "tests/unit/compare_rows", "-s", str(one_in), *files],
                          capture_output=True, text=True, check=True).stdout
    return {words[0]: dict(zip(words[1::2], map(int, words[2::2]))) for words in map(str.split, text.splitlines())}


def percent(counts, verdict):
    return 100 * counts[verdict] / sum(counts.values())


def readelf_rows(path, section):
    """[(address, {column: rule})] of one section."""
    text = subprocess.run(["readelf", "-wFN", path], capture_output=True, text=True).stdout
    part = text.partition(f"Contents of the .{section} section")[2].partition("Contents of the")[0]
    rows = []
    for entry in part.split("\n\n"):
        head, *lines = entry.strip().splitlines() or [""]
        if not (extent := re.search(r"FDE .*pc=(\w+)\.\.(\w+)", head)) or not lines or not int(extent[1], 16):
            continue
        columns = lines[0].split()[1:]
        cells = (re.sub(r" \(\w+\)", "", line).split() for line in lines[1:])
        last = {int(address, 16): dict(zip(columns, rules)) for address, *rules in cells}
        rows += [row for row in last.items() if row[0] < int(extent[2], 16)]
    return rows


def our_rows(path, section, addresses):
    """[[CFA, return address, register 0, ...]]"""
    text = subprocess.run([BUILD / "tests/unit/print_cfi", path, section], capture_output=True, text=True,
                          input="".join(f"{address:x}\n" for address in addresses), check=True).stdout
    return [line.split() for line in text.splitlines()]


def register_numbers(arch):
    """readelf's names of the first 32 DWARF registers."""
    names = {
        "x86_64": "rax rdx rcx rbx rsi rdi rbp rsp".split(),
        "i686": "eax ecx edx ebx esp ebp esi edi".split(),
        "aarch64": [f"x{n}" for n in range(31)] + ["sp"],
        "riscv64": ("zero ra sp gp tp t0 t1 t2 s0 s1 a0 a1 a2 a3 a4 a5 a6 a7 "
                    "s2 s3 s4 s5 s6 s7 s8 s9 s10 s11 t3 t4 t5 t6").split(),
    }.get(arch, [])
    return {f"r{n}": n for n in range(32)} | {name: n for n, name in enumerate(names)}


def check_cfi(arch, path, section):
    """Asserts that each row of readelf's is ours too, and gives their number."""
    expected, numbers = readelf_rows(path, section), register_numbers(arch)
    for (address, theirs), ours in zip(expected, our_rows(path, section, [row[0] for row in expected]), strict=True):
        cfa = re.sub(r"^\w+(?=[+-])", lambda name: f"r{numbers[name[0]]}", theirs.pop("CFA"))
        assert ours[0] == cfa, hex(address)
        for column, rule in theirs.items():
            if column == "ra" or column in numbers:
                assert ours[1 if column == "ra" else 2 + numbers[column]] == re.sub("^s$", "u", rule), hex(address)
    return len(expected)
