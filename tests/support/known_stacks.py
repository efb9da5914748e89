"""Recordings whose stacks are lists of names, and readers for the tables made of them."""
from support.synthetic import DEFAULT_FIELDS, KERNEL, MODE_KERNEL, Field, Recording

BASE = 0xffffffff81000000
FUNCTION_SIZE = 0x100


class KnownStacks:
    """The functions are the kernel's, since a text file is enough to name those."""

    def __init__(self, names, events=("cpu-clock",), fields=Field.CALLCHAIN, arch="x86_64", **attr):
        self.names = ["_text", *names, "_etext"]
        self.recording = Recording(arch=arch)
        self.events = [self.recording.add_event(name, DEFAULT_FIELDS | fields, config=index, **attr)
                       for index, name in enumerate(events)]
        self.recording.mmap(-1, BASE, len(self.names) * FUNCTION_SIZE, "[kernel.kallsyms]_text", offset=BASE,
                            mode=MODE_KERNEL)
        self.recording.comm(1, "one")
        self.recording.comm(2, "two")

    def address(self, name, offset=8):
        return BASE + self.names.index(name) * FUNCTION_SIZE + offset

    def add(self, stack, period=1, pid=1, offset=8, **fields):
        """stack names the outermost function first."""
        chain = [self.address(name, offset) for name in reversed(stack)]
        self.recording.sample(pid, chain[0], chain=[KERNEL, *chain], period=period, mode=MODE_KERNEL,
                              **fields)

    def write(self, folder):
        """Gives the arguments that open it."""
        folder.mkdir(exist_ok=True)
        (folder / "kallsyms").write_text("".join(f"{self.address(name, 0):x} T {name}\n"
                                                 for name in self.names))
        return ["-i", self.recording.write(folder / "perf.data"), "--kallsyms", folder / "kallsyms"]


def rows(text):
    """The lines that are neither comments nor empty, with single blanks between their words."""
    return [" ".join(line.split()) for line in text.splitlines() if line.strip() and line[0] != "#"]
