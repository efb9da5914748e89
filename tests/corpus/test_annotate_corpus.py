"""Every sampled function of a real program annotates, and goes where the symbol table says."""
import re
import subprocess
from collections import defaultdict

import pytest

from support.listings import DISASSEMBLERS, parse_stdio
from support.program import ARCHITECTURES, CORPUS, corpus, run


def symbol_table(arch, recorded_path):
    """{name: [(start, end)]} by readelf, from the file and from its debug file."""
    symfs = CORPUS / arch / "symfs"
    files = [symfs / recorded_path.lstrip("/")]
    notes = subprocess.run(["readelf", "-n", files[0]], capture_output=True, text=True).stdout
    for build_id in re.findall(r"Build ID: (\w+)", notes):
        files += symfs.glob(f"usr/lib/debug/.build-id/{build_id[:2]}/{build_id[2:]}.debug")
    text = subprocess.run(["readelf", "-sW", "--sym-base=16", *files], capture_output=True, text=True).stdout
    table = defaultdict(list)
    entry = r"(?m)^ *\d+: (\w+) +(\w+) (?:I?FUNC|NOTYPE|OBJECT) .* \d+ (\S+)"
    for value, size, name in re.findall(entry, text):
        start = int(value, 16) & ~(arch == "armhf")
        table[name.split("@")[0]].append((start, start + int(size, 16)))
    return table


def check_target(function, instruction, arrow, operands, table):
    """Gives whether the instruction had a target to check."""
    match = re.search(r"\b([0-9a-f]+) <(.+?)(?:\+0x(\w+))?>", instruction.text)
    if not match:
        assert arrow == "→", instruction
        return False
    target, name, offset = int(match[1], 16), match[2], int(match[3] or "0", 16)
    is_through_memory = "*" in operands or re.search(r"(t9|\$25) #", operands)
    if name.endswith("@plt") or is_through_memory:
        return False
    last_operand = re.split("[ ,]", operands)[-1]
    if name == function.name and arrow != "→":
        assert target == function.start + offset
        assert (arrow, last_operand) == ("↓" if target > instruction.address else "↑", f"{offset:x}")
        return True
    assert arrow == "→", instruction
    if name != function.name:
        assert last_operand.split("+")[0] == name, instruction
    assert any(start == target - offset and (target < end or start == end)
               for start, end in table[name.split("@")[0]]), instruction
    return True


@pytest.mark.parametrize("tool", DISASSEMBLERS)
@pytest.mark.parametrize("arch", ARCHITECTURES)
def test_targets_agree_with_the_symbol_table(arch, tool):
    arguments = [*corpus(arch, "mix-dwarf"), "--no-demangle"]
    options = [*arguments, "--no-source", "--objdump", tool]
    functions = parse_stdio(run("annotate", "--stdio", *options).stdout)
    pages = [page.splitlines() for page in run("annotate", "--stdio2", *options).stdout.split("Samples: ")[1:]]
    paths = [page[1].split("() ")[1] for page in pages]

    samples = re.findall(r"(?m)^ *\w+ (\S+) \((/.*)\)$", run("script", *arguments, "-G", "-F", "ip,sym,dso").stdout)
    assert {(name, path) for name, path in samples if name != "[unknown]"} == {
        (function.name, path) for function, path in zip(functions, paths) if path.startswith("/")}

    tables = {path: symbol_table(arch, path) for path in set(paths) if path.startswith("/")}
    checked = 0
    for function, page, path in zip(functions, pages, paths):
        assert len(page) - 3 == len(function.instructions)
        for instruction, line in zip(function.instructions, page[3:]):
            if path in tables and (match := re.search("([↑↓→]) (.*)", line)):
                checked += check_target(function, instruction, match[1], match[2], tables[path])
    assert checked > 300


@pytest.mark.parametrize("arch", ARCHITECTURES)
def test_titles_and_instructions_are_perfs(arch):
    def without_source(text):
        lines = [line for line in text.splitlines() if not re.match(r" +:", line)]
        # Releases of binutils spell RISC-V differently, and perf names constants as addresses.
        return [re.sub(r"(\w:) .*", r"\1", line) for line in lines] if arch == "riscv64" else lines

    ours = without_source(run("annotate", *corpus(arch, "tiny-dwarf"), "leaf").stdout)
    expected = without_source((CORPUS / arch / "tiny-dwarf/expected/annotate.txt").read_text())
    assert ours == expected
