"""Recordings to export, and the answers that an export must agree with."""
import os
import subprocess
from collections import Counter

from support.program import run
from support.synthetic import DEFAULT_FIELDS, HARDWARE, KERNEL, MODE_KERNEL, USER, Field, Recording

FORMATS = ["folded", "svg", "pprof", "firefox", "speedscope", "jsonl", "html"]
FOREIGN = "s390x"

MARKUP = "</script><img src=x onerror=window.ran=1>]]><!--"
HOSTILE = MARKUP.encode() + b" a;b \"q\" 'r' & \\ \n\x1b[31m\xff\xc3 \xc3\xa9 \xe2\x80\xa8 12"
# As every output spells it.
SPELLED = MARKUP + " a;b \"q\" 'r' & \\ \\x0a\\x1b[31m\\xff\\xc3 é \u2028 12"


def export(path, *args):
    """The format follows from the path, which is returned."""
    run("export", "-o", path, *args)
    return path


def report_totals(recording, key="sym"):
    """Two counters of what `report` gives each function, or thread name: period and samples."""
    text = run("report", *recording, "--stdio", "--no-children", "-g", "none", "-q", "-t", "|",
               "-F", f"period,sample,{key}").stdout
    periods, samples = Counter(), Counter()
    for period, count, name in (line.split("|") for line in text.splitlines() if line):
        name = name.strip().removeprefix("[.] ").removeprefix("[k] ")
        periods[name] += int(period)
        samples[name] += int(count)
    assert periods
    return periods, samples


class Program:
    """Builds a recording of functions that need no file: they are named as BPF programs are."""

    def __init__(self, events=("cycles:P",), arch=FOREIGN):
        self.recording = Recording(arch=arch)
        self.events = {name: self.recording.add_event(name, DEFAULT_FIELDS | Field.CALLCHAIN, type=HARDWARE,
                                                      config="instructions" in name) for name in events}
        self.addresses = {}

    def address(self, function):
        if function not in self.addresses:
            self.addresses[function] = 0xffffffffc0000000 + 0x100 * len(self.addresses)
            self.recording.ksymbol(self.addresses[function], 0x100, function)
        return self.addresses[function] + 0x10

    def sample(self, stack, period, pid=1, event=None, **common):
        """stack is the functions' names, outermost first."""
        chain = [self.address(function) for function in reversed(stack.split())]
        self.recording.sample(pid, chain[0], chain=[KERNEL, *chain], mode=MODE_KERNEL, period=period,
                              event=self.events.get(event), **common)

    def write(self, path):
        return ["-i", self.recording.write(path)]


def two_events(folder):
    """cycles:P has 1000 in three samples of two threads; instructions:P has 7 in one."""
    program = Program(["cycles:P", "instructions:P"])
    program.recording.comm(1, "first")
    program.recording.comm(2, "second")
    program.sample("main walk walk visit", 600)
    program.sample("main parse", 7, event="instructions:P")
    program.sample("main walk", 100)
    program.sample("main parse visit", 300, pid=2)
    return program.write(folder / "two.data")


def hostile(folder):
    """One sample of period 5, whose event, thread, function, binary and source have HOSTILE in them."""
    source = folder / os.fsdecode(b"source " + HOSTILE)
    binary = folder / os.fsdecode(b"binary " + HOSTILE)
    for path in (source, binary):
        path.parent.mkdir()
    source.write_bytes(b"int plain(int x) { return x; } /* " + HOSTILE.replace(b"\n", b"") + b" */\n")
    subprocess.run(["gcc", "-g", "-shared", "-nostdlib", "-x", "c", source, "-o", binary], check=True)
    address = int(subprocess.check_output(["nm", "-D", binary]).split()[0], 16)
    subprocess.run(["objcopy", "--redefine-sym", b"plain=function " + HOSTILE, binary], check=True)

    recording = Recording(arch=os.uname().machine)
    recording.add_event(b"event " + HOSTILE, DEFAULT_FIELDS | Field.CALLCHAIN, type=HARDWARE)
    recording.comm(1, b"thread " + HOSTILE)
    recording.mmap(1, 0x10000, 0x10000, os.fsencode(binary))
    recording.sample(1, 0x10000 + address, chain=[USER, 0x10000 + address], period=5)
    return ["-i", recording.write(source.with_name(source.name + ".data"))]


# Long names, and what the pictures make of them where they do not fit.
FILLER = "std::basic_string<char>," * 20
FOLDED_NAMES = {
    f"map<{FILLER}int>::find": "map<…>::find",
    f"set<{FILLER}int>::operator<<": "set<…>::operator<<",
    f"ptr<{FILLER}int>::operator->": "ptr<…>::operator->",
    f"box<int>::operator><{FILLER}int>": "box<int>::operator><…>",
    f"<Vec<fn()->{FILLER}u8>>::drop": "<Vec<…>>::drop",
}


def long_names(folder):
    """One sample, whose stack is the keys of FOLDED_NAMES."""
    program = Program()
    program.sample(" ".join(FOLDED_NAMES), 1)
    return program.write(folder / "long.data")
