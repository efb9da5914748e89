"""Reads annotate's text, and objdump's for comparison."""
import re
import subprocess
from collections import namedtuple

from support.program import run
from support.synthetic import DEFAULT_FIELDS, USER, Field, Recording

DISASSEMBLERS = ["objdump", "llvm-objdump-19"]
Instruction = namedtuple("Instruction", "figures address text")
Function = namedtuple("Function", "name start instructions source")


def parse_stdio(text):
    functions = []
    for line in text.splitlines():
        if match := re.fullmatch(r" +: +([0-9a-f]{8,16}) <(.*)>:", line):
            functions.append(Function(match[2], int(match[1], 16), [], []))
        elif match := re.fullmatch(r"((?: +[\d.]+)+) :   ([0-9a-f]+): +(.*)", line):
            figures = [float(word) for word in match[1].split()]
            functions[-1].instructions.append(Instruction(figures, int(match[2], 16), match[3]))
        elif match := re.fullmatch(r" +: (\d+) +(.*)", line):
            functions[-1].source.append((int(match[1]), match[2]))
    return functions


def annotate(*args):
    return parse_stdio(run("annotate", "--stdio", *args).stdout)


def brief_lines(*args):
    """The instructions of --stdio2 as "LABEL: ARROW MNEMONIC OPERANDS", with single spaces."""
    lines = run("annotate", "--stdio2", "--no-source", *args).stdout.splitlines()
    return [" ".join(line[8:].split()) for line in lines[3:]]


def objdump(tool, path, *options):
    """{address: text}"""
    text = subprocess.run([tool, "-d", "-z", "--no-show-raw-insn", *options, path], check=True,
                          capture_output=True, text=True).stdout
    return {int(address, 16): rest for address, rest in re.findall(r"(?m)^ *([0-9a-f]+):.*?\t(.*)$", text)}


def without_names(text):
    """An instruction without what annotate spells its own way: names, spaces and the 0x of addresses."""
    return "".join(re.sub(r" <.*>|0x", "", text).split())


def map_program(recording, program):
    """Into process 1, at its own addresses."""
    segments = subprocess.run(["readelf", "-lW", program], check=True, capture_output=True, text=True).stdout
    for offset, start, size in re.findall(r"LOAD +(\S+) (\S+) \S+ (\S+) \S+ R E", segments):
        recording.mmap(1, int(start, 16), int(size, 16), str(program), offset=int(offset, 16))


def record_samples(program, machine, addresses, events=("cpu-clock",), callers=()):
    """A recording of a program with a sample of each event at each address, and the arguments to open it.

    callers are the return addresses of every sample.
    """
    recording = Recording(machine)
    fields = DEFAULT_FIELDS | Field.CALLCHAIN if callers else DEFAULT_FIELDS
    added = [recording.add_event(name, fields) for name in events]
    recording.comm(1, program.name)
    map_program(recording, program)
    for event in added:
        for address in addresses:
            recording.sample(1, address, event=event, chain=[USER, address, *callers])
    path = program.with_suffix(".data")
    recording.write(path)
    return ["-i", path]
