"""What `report` adds up, to hold the library's sums against."""
from collections import Counter

from support.program import run


def report_sums(arguments, key="inline"):
    """The periods of the named functions, and under None those of all samples."""
    lines = run("report", "--stdio", "-q", "--no-children", "--no-group", "-g", "none", "-t", "\t", "-s", key,
                "-F", f"period,{key}", *arguments).stdout.splitlines()
    sums = Counter()
    for period, name in (line.split("\t") for line in lines if line.strip()):
        sums[None] += int(period)
        if not name[4:].startswith("0x"):
            sums[name[4:].strip()] += int(period)
    return dict(sums)


def named_sums(rows):
    """The same of pairs of a label and a period. An unnamed function's label is in brackets."""
    sums = Counter()
    for label, period in rows:
        sums[None] += int(period)
        if not label.startswith("["):
            sums[label] += int(period)
    return dict(sums)


def library_input(arguments):
    """The command line's -i and its other options, as a name and Python's keywords."""
    options = {}
    for flag, value in zip(arguments[2::2], arguments[3::2]):
        options.setdefault(flag[2:], []).append(str(value))
    return str(arguments[1]), options
