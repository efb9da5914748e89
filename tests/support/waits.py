"""Recordings of threads that wait, and what reperf makes of them. Times are microseconds."""
from collections import Counter

from support.program import FIXTURES, run
from support.schedules import START, Schedule
from support.synthetic import DEFAULT_FIELDS, KERNEL, MODE_KERNEL, Field

IN_INTERRUPT = 0x08
CONTEXT_SWITCHES = 3
FOREIGN_WAITS = ["-i", FIXTURES / "s390x/waits/perf.data", "--symfs", FIXTURES / "s390x/symfs"]


class Story(Schedule):
    """A schedule with stacks and samples. A stack is its functions' names, outermost first.

    source says what tells of a switch: "tracepoint" alone, or switch records with "records+tracepoint",
    "records+counter" or "records".
    """

    def __init__(self, names, source="tracepoint", clock="cpu-clock", wakeups=("waking",), **options):
        tracepoints = ("switch", *wakeups) if "tracepoint" in source else ()
        super().__init__(names, arch="s390x", tracepoints=tracepoints, chains=True, **options)
        fields = DEFAULT_FIELDS | Field.CALLCHAIN
        self.has_records, self.addresses = "records" in source, {}
        self.clock = self.recording.add_event(clock, fields, type=int(clock == "cpu-clock"),
                                              context_switch=self.has_records)
        self.counter = "counter" in source and self.recording.add_event("cs", fields, config=CONTEXT_SWITCHES)

    def chain(self, stack):
        for function in stack.split():
            if function not in self.addresses:
                self.addresses[function] = 0xffffffffc0000000 + 0x100 * len(self.addresses)
                self.recording.ksymbol(self.addresses[function], 0x100, function, time=0)
        return [self.addresses[function] + 0x10 for function in reversed(stack.split())]

    def at(self, time, cpu=0):
        return {"time": START + round(time * 1000), "cpu": cpu}

    def sample(self, time, cpu, stack, event=None):
        chain = self.chain(stack)
        self.recording.sample(self.running[cpu], chain[0], chain=[KERNEL, *chain], mode=MODE_KERNEL, period=7,
                              event=event or self.clock, **self.at(time, cpu))

    def switch(self, time, cpu, to, state="S", stack="idle"):
        leaving = self.running[cpu]
        if self.counter:
            self.sample(time, cpu, stack, self.counter)
        if "switch" in self.events:
            super().switch(time, cpu, to, state, self.chain(stack))
        for tid, is_out in (leaving, True), (to, False):
            if tid and self.has_records:
                self.recording.switch(tid, is_out, is_out and state == "R", **self.at(time, cpu))
        self.running[cpu] = to

    def wake(self, time, cpu, tid, by="waking", interrupt=None):
        """interrupt is the stack of the interrupt that does it."""
        if by in self.events:
            self.add(by, time, cpu, *self.task(tid), cpu, chain=self.chain(interrupt or "wake"),
                     flags=IN_INTERRUPT if interrupt else 0)

    def open(self, folder, name="perf.data"):
        """The arguments that open it."""
        return ["-i", self.write(folder / name)]


def chain_of_three(source="tracepoint", **options):
    """front waits for middle from 100 to 900, which waits for back from 200 to 700. It ends at 1000."""
    story = Story({1: "front", 2: "middle", 3: "back"}, source, cpus=3, **options)
    for cpu in range(3):
        story.switch(0, cpu, cpu + 1)
    story.sample(100, 0, "main prepare")
    story.switch(100, 0, 0, stack="main lock")
    story.sample(200, 1, "serve parse")
    story.switch(200, 1, 0, stack="serve ask")
    story.sample(300, 2, "store compute")
    story.switch(300, 2, 0, "D", stack="store write")
    story.wake(600, 2, 3, interrupt="handle_irq_event disk_done wake_up wake")
    story.switch(650, 2, 3)
    story.wake(700, 2, 2)
    story.switch(720, 1, 2)
    story.sample(800, 2, "store finish")
    story.wake(900, 1, 1)
    story.switch(910, 0, 1)
    for cpu, stack in enumerate(["main show", "serve answer", "store rest"]):
        story.sample(1000, cpu, stack)
    return story


def folded(*args, unit=1000):
    lines = run("export", "--format", "folded", *args).stdout.splitlines()
    return {stack: int(weight) / unit for stack, _, weight in (line.rpartition(" ") for line in lines)}


def table(keys, *args):
    """The times of `report`, by the keys' values with "|" between."""
    text = run("report", "--stdio", "-q", "--no-children", "-g", "none", "-t", "|", "-F", f"period,{keys}",
               *args).stdout
    rows = [[cell.strip() for cell in line.split("|")] for line in text.splitlines() if line]
    return {"|".join(row[1:]): int(row[0]) / 1000 for row in rows}


def inclusive(stacks):
    totals = Counter()
    for stack, weight in stacks.items():
        totals.update(dict.fromkeys(stack.split(";"), weight))
    return totals


def own_times(text):
    """What tests/recipe/src/waits.c prints, as two counters by function: wall time, and time off the CPU."""
    wall, off_cpu = Counter(), Counter()
    for name, whole, on_cpu in map(str.split, text.splitlines()):
        wall[name] += int(whole) / 1000
        off_cpu[name] += (int(whole) - int(on_cpu)) / 1000
    return wall, off_cpu
