"""Recordings of runs whose stacks and sample counts a test chooses."""
from support.synthetic import DEFAULT_FIELDS, USER, Field, Recording

BASE = 0x10000
FUNCTION_SIZE = 0x100
MILLISECOND = 10**6


def write_run(path, counts, *, pid=1, arch="x86_64", period=MILLISECOND, event="cpu-clock", recording=None):
    """counts gives the samples of each stack: "main;parse", outermost first, or "worker:main;parse".

    The functions are generated code, so a map beside the recording names them. The samples are a
    period apart. To add to a recording, give the same functions in the same order.
    """
    stacks = {stack: stack.removeprefix("worker:").split(";") for stack in counts}
    names = dict.fromkeys(name for stack in stacks.values() for name in stack)
    addresses = {name: BASE + FUNCTION_SIZE * index for index, name in enumerate(names)}
    if not recording:
        recording = Recording(arch=arch)
        recording.add_event(event, DEFAULT_FIELDS | Field.CALLCHAIN, config=event != "cpu-clock" and 2)
        recording.comm(pid, "program")
        recording.comm(pid, "worker", tid=pid + 1)
        recording.mmap(pid, BASE, FUNCTION_SIZE * (len(names) + 1), "//anon")
    for stack, count in counts.items():
        chain = [addresses[name] + 8 for name in reversed(stacks[stack])]
        for _ in range(count):
            recording.sample(pid, chain[0], tid=pid + stack.startswith("worker:"), chain=[USER, *chain],
                             period=period, time=recording.newest_time + period)
    path.parent.mkdir(exist_ok=True)
    lines = [f"{address:x} {FUNCTION_SIZE:x} {name}\n" for name, address in addresses.items()]
    (path.parent / f"perf-{pid}.map").write_text("".join(lines))
    recording.write(path)
    return recording


def write_runs(folder, runs, **options):
    """Each run has a process of its own. Gives the pattern that names them all."""
    for index, counts in enumerate(runs):
        write_run(folder / f"{index}.data", counts, pid=10 + 2 * index, **options)
    return folder / "*.data"
