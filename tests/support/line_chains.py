"""Comparing inline chains with llvm-symbolizer's."""
import random
import re
import subprocess

from support.program import run

SYMBOLIZER = ["llvm-symbolizer-19", "--output-style=GNU", "--no-demangle"]


def code_sections(binary):
    """The address and size of each section with code."""
    listing = subprocess.check_output(["readelf", "-SW", binary], text=True, stderr=subprocess.DEVNULL)
    rows = re.findall(r"(?:PROGBITS|NOBITS) +(\w+) \w+ (\w+) \w\w +\w*X", listing)
    return [(int(address, 16), int(size, 16)) for address, size in rows]


def code_addresses(binary, count):
    """Seeded random addresses of code, or all of them if there are no more than count."""
    sections = [range(start, start + size) for start, size in code_sections(binary)]
    if sum(map(len, sections)) <= count:
        return [address for section in sections for address in section]
    generator = random.Random(1)
    return [generator.choice(section) for section in generator.choices(sections, map(len, sections), k=count)]


def parse(text):
    """The output of -a -f -i as a list of (function, file, line) for each address."""
    chains = []
    for answer in re.split(r"^0x[0-9a-f]+\n", text, flags=re.M)[1:]:
        lines = answer.splitlines()
        places = [re.sub(r" \(discriminator \d+\)", "", line).rsplit(":", 1) for line in lines[1::2]]
        chains.append([(name, file, int(line.replace("?", "0")))
                       for name, (file, line) in zip(lines[0::2], places)])
    return chains


def questions(addresses):
    return "".join(f"{address:#x}\n" for address in addresses)


def our_chains(binary, addresses, *options):
    result = run("addr2line", "-afi", "-e", binary, *options, input=questions(addresses))
    assert result.stderr == ""
    return parse(result.stdout)


def llvm_chains(binary, addresses):
    return parse(subprocess.run([*SYMBOLIZER, "-a", "-f", "-i", "-e", binary], input=questions(addresses),
                                text=True, capture_output=True, check=True).stdout)


def comparable(chain):
    """Without what comes from the symbol table: the outermost name, and a file with no line."""
    *inlined, (_, file, line) = chain
    return [*inlined, (file if line else None, line)]


def differences(addresses, ours, theirs):
    assert len(addresses) == len(ours) == len(theirs)
    return [(hex(address), a, b) for address, a, b in zip(addresses, ours, theirs)
            if comparable(a) != comparable(b)]


def assert_same_as_llvm(binary, reference=None, count=4000):
    """reference has the same code, for debug formats that llvm does not read."""
    addresses = code_addresses(binary, count)
    ours = our_chains(binary, addresses)
    assert differences(addresses, ours, llvm_chains(reference or binary, addresses))[:5] == []
    assert any(len(chain) > 1 for chain in ours)
