"""Reads the text of `script`."""
import re
from collections import namedtuple

Sample = namedtuple("Sample", "header frames")
Frame = namedtuple("Frame", "address name offset binary")
FRAME = re.compile(r"\t\s*([0-9a-f]+) (.*?)(?:\+0x([0-9a-f]+))? \(([^()]*|.* \(deleted\))\)$")


def parse(text):
    samples = []
    for line in text.splitlines():
        if match := FRAME.match(line):
            address, name, offset, binary = match.groups()
            samples[-1].frames.append(Frame(int(address, 16), name, int(offset or "0", 16), binary))
        elif line.strip():
            samples.append(Sample(line, []))
    return samples


def ends(text):
    """Why each stack ends, from `script -F +unwind`."""
    return [sample.header.split("unwind:")[1].split()[0] for sample in parse(text)]


def names(text):
    """The function names of each stack, leaf first."""
    return [[frame.name for frame in sample.frames] for sample in parse(text)]
