"""Synthetic recordings of the scheduler's tracepoints, as `perf sched record` makes them."""
import random

from support.synthetic import DEFAULT_FIELDS, KERNEL, MODE_KERNEL, TRACEPOINT, Field, Recording

STATES = "SDTtXZPI"
WAKE_FIELDS = "comm pid prio target_cpu"
TRACEPOINTS = {
    "switch": "prev_comm prev_pid prev_prio prev_state next_comm next_pid next_prio",
    "waking": WAKE_FIELDS, "wakeup_new": WAKE_FIELDS, "wakeup": WAKE_FIELDS,
    "migrate_task": "comm pid prio orig_cpu dest_cpu", "stat_runtime": "comm pid runtime"}
USUAL_TRACEPOINTS = ("switch", "waking", "wakeup_new", "migrate_task", "stat_runtime")
CPU_COUNTS = 7
START = 100 * 10**9


def declaration(field):
    """Its C form, and its code for struct.pack()."""
    if field.endswith("comm"):
        return f"char {field}[16]", "16s", 16
    return (f"long {field}", "q", 8) if field in ("prev_state", "runtime") else (f"int {field}", "i", 4)


def format_text(name, number):
    lines = [f"\tfield:{form};\toffset:{offset};\tsize:{size};\tsigned:0;\n" for form, offset, size in [
        ("unsigned short common_type", 0, 2), ("unsigned char common_flags", 2, 1),
        ("unsigned char common_preempt_count", 3, 1), ("int common_pid", 4, 4)]] + ["\n"]
    offset = 8
    for form, _, size in map(declaration, TRACEPOINTS[name].split()):
        lines.append(f"\tfield:{form};\toffset:{offset};\tsize:{size};\tsigned:1;\n")
        offset += size
    letters = ", ".join(f'{{ {1 << bit:#x}, "{letter}" }}' for bit, letter in enumerate(STATES))
    printed = (f'"prev_state=%s", REC->prev_state ? __print_flags(REC->prev_state, "|", {letters}) : "R"'
               if name == "switch" else '"pid=%d", REC->pid')
    return f"name: sched_{name}\nID: {number}\nformat:\n{''.join(lines)}\nprint fmt: {printed}\n"


class Schedule:
    """Times are microseconds from second 100. Tid 0 is a CPU's idle task."""

    def __init__(self, names, arch="x86_64", cpus=2, tracepoints=USUAL_TRACEPOINTS, chains=False, tid_shift=0):
        """names maps tids to names. Payloads add tid_shift to each tid, as the kernel does outside a container."""
        self.recording = Recording(arch)
        self.names, self.tid_shift = {0: "swapper", **names}, tid_shift
        self.running, self.priorities, self.processes = [0] * cpus, {}, {}
        fields = DEFAULT_FIELDS | Field.RAW | (Field.CALLCHAIN if chains else 0)
        self.events = {name: self.recording.add_event(f"sched:sched_{name}", fields, type=TRACEPOINT,
                                                      config=300 + index, period=1)
                       for index, name in enumerate(tracepoints)}
        self.recording.set_tracepoints({"sched": [format_text(name, 300 + index)
                                                  for index, name in enumerate(tracepoints)]})
        self.recording.features[CPU_COUNTS] = self.recording.pack("II", cpus, cpus)
        for tid, name in names.items():
            self.recording.comm(tid, name, time=0)

    def task(self, tid):
        return self.names[tid].encode(), tid and tid + self.tid_shift, self.priorities.get(tid, 120)

    def add(self, name, time, cpu, *values, chain=(), flags=0):
        tid = self.running[cpu]
        layout = "".join(declaration(field)[1] for field in TRACEPOINTS[name].split())
        payload = self.recording.pack("HBBi" + layout, self.events[name].id + 200, flags, 0, self.task(tid)[1],
                                      *values)
        self.recording.sample(self.processes.get(tid, tid), chain[0] if chain else 2**64 - 4096, tid=tid, cpu=cpu,
                              time=START + round(time * 1000), event=self.events[name], period=1, raw=payload,
                              mode=MODE_KERNEL, chain=[KERNEL, *chain])

    def switch(self, time, cpu, to, state="S", chain=()):
        bits = 0 if state == "R" or not self.running[cpu] else 1 << STATES.index(state)
        self.add("switch", time, cpu, *self.task(self.running[cpu]), bits, *self.task(to), chain=chain)
        self.running[cpu] = to

    def wake(self, time, cpu, tid, by="waking"):
        self.add(by, time, cpu, *self.task(tid), cpu)

    def migrate(self, time, cpu, tid, source, target):
        self.add("migrate_task", time, cpu, *self.task(tid), source, target)

    def account(self, time, cpu, runtime):
        self.add("stat_runtime", time, cpu, *self.task(self.running[cpu])[:2], round(runtime * 1000))

    def write(self, path):
        return self.recording.write(path)


def random_schedule(seed, steps=300, chains=(), **options):
    """Eight threads of three names, which sleep, wake, move and are preempted on two CPUs."""
    generator = random.Random(seed)
    schedule = Schedule({tid: ("red", "green", "blue")[tid % 3] for tid in range(11, 19)}, chains=bool(chains),
                        **options)
    schedule.priorities = {11: 100, 12: 139}
    asleep, time = set(range(11, 16)), 0
    for _ in range(steps):
        time += generator.choice([1, 20, 400, 9000]) * (0.5 + generator.random())
        cpu, tid = generator.randrange(2), generator.randrange(11, 19)
        if tid in asleep or generator.random() < 0.1:
            schedule.wake(time, cpu, tid)
            asleep.discard(tid)
        elif generator.random() < 0.2 and tid not in schedule.running:
            schedule.migrate(time, cpu, tid, cpu, 1 - cpu)
        elif schedule.running[cpu] or tid not in schedule.running:
            state = generator.choice("RSSD")
            if schedule.running[cpu]:
                schedule.account(time - 0.2, cpu, generator.random() * 900)
                asleep |= {schedule.running[cpu]} if state != "R" else set()
            schedule.switch(time, cpu, 0 if tid in schedule.running else tid, state,
                            generator.choice(chains) if chains else ())
    return schedule


def parallel_program():
    """make runs alone for 6 ms, then with three of cc for 4 ms. Each is sampled every millisecond."""
    recording = Recording()
    recording.add_event(context_switch=1)
    recording.comm(1, "make")
    for _ in range(6):
        recording.sample(1, 0x1000, period=10**6)
    for pid in 2, 3, 4:
        recording.fork(pid, 1)
        recording.switch(pid, is_out=False)
        recording.comm(pid, "cc", is_exec=True)
    for pid in [1, 2, 3, 4] * 4:
        recording.sample(pid, 0x1000, period=10**6)
    return recording
