"""The order of the pipeline's output and its sums, on synthetic recordings."""
import json
import os
import random
import threading
from collections import Counter
from itertools import groupby

import pytest

from support.program import run
from support.synthetic import DEFAULT_FIELDS, KERNEL, MODE_KERNEL, USER, Field, Recording, Type

KERNEL_START = 0xffffffff81000000


@pytest.mark.parametrize("name_size", [300, 700])
@pytest.mark.parametrize("jobs", [1, 16])
def test_large_texts_come_out_in_order(tmp_path, jobs, name_size):
    """Shallow stacks make the batches long. Deep ones then give each more pieces than may wait at once.

    The longer frames are written from where they lie, in more parts than one writev() takes.
    """
    recording, expected = Recording(), []
    recording.add_event(fields=DEFAULT_FIELDS | Field.CALLCHAIN)
    recording.mmap(7, 0x1000, 0x1000, "/none/" + "x" * name_size)
    for depth in ([1] * 768 + [100] * 256) * 2:
        chain = [0x1001 + (len(expected) + i) % 200 for i in range(depth)]
        recording.sample(7, chain[0], chain=[USER, *chain])
        expected += chain
    text = run("script", "-i", recording.write(tmp_path / "perf.data"), "-F", "ip,dso", "-j", jobs).stdout
    assert [int(line.split()[0], 16) for line in text.splitlines() if line.strip()] == expected


@pytest.mark.parametrize("name_size", [5, 3000])
@pytest.mark.parametrize("jobs", [1, 8])
def test_recurring_callers_keep_their_own_addresses_binaries_and_fields(tmp_path, jobs, name_size):
    """Their lines are kept as one text. With the long names, that runs out of room on the way."""
    generator, recording, expected = random.Random(3), Recording(), []
    named = recording.add_event("cpu-clock", fields=DEFAULT_FIELDS | Field.CALLCHAIN | Field.IDENTIFIER)
    bare = recording.add_event("cycles", type=0, fields=DEFAULT_FIELDS | Field.CALLCHAIN | Field.IDENTIFIER)
    first, second = ("/none/" + letter * name_size for letter in "ab")
    processes = {7: (0x1000, first), 8: (0x1000, second), 9: (0x5000, first)}
    for pid, (start, path) in processes.items():
        recording.mmap(pid, start, 0x1000, path)
    usual = [[generator.randrange(1, 9) for _ in range(generator.randrange(16))] for _ in range(100)]
    for _ in range(5000):
        pid, event = generator.choice(list(processes)), generator.choice([named, bare])
        start, path = processes[pid]
        chain = [start + offset for offset in (generator.randrange(1, 99), *generator.choice(usual))]
        recording.sample(pid, chain[0], event=event, chain=[USER, *chain])
        expected += [f"{address:x} ({path})" if event is named else f"{address:x}" for address in chain]
    text = run("script", "-i", recording.write(tmp_path / "perf.data"), "-F", "sw:ip,dso", "-F", "hw:ip", "-j", jobs)
    assert [line.strip() for line in text.stdout.splitlines() if line.strip()] == expected


@pytest.mark.parametrize("jobs", [2, 3])
def test_compressed_records_outlast_the_wait_for_names(tmp_path, jobs):
    """While the kernel's names come slowly, batches wait and the unpacking goes on past them."""
    recording = Recording()
    recording.add_event(fields=DEFAULT_FIELDS | Field.CALLCHAIN | Field.REGS_INTR | Field.RAW, interrupt_mask=1)
    recording.mmap(7, 0x1000, 0x1000, "/none/program")
    for number in range(4000):
        recording.sample(7, KERNEL_START, mode=MODE_KERNEL, chain=[KERNEL, KERNEL_START, USER, 0x1001 + number],
                         interrupt_registers=[number], raw=bytes(8004))
        if number % 100 == 0:
            recording.round()
    data, names = recording.write(tmp_path / "perf.data", compression=Type.COMPRESSED), tmp_path / "kallsyms"
    os.mkfifo(names)
    for fields, rest in ("ip,sym", ""), ("ip,sym,iregs", "ABI:2 AX:{:#x}"):
        late = threading.Timer(0.3, names.write_text, [f"{KERNEL_START:x} T _text\n{KERNEL_START:x} T start\n"])
        late.start()
        text = run("script", "-i", data, "--kallsyms", names, "-F", fields, "-j", jobs).stdout
        late.join()
        assert text.split() == " ".join(f"{KERNEL_START:x} start {0x1001 + number:x} [unknown] {rest.format(number)}"
                                        for number in range(4000)).split()


@pytest.fixture(scope="module")
def repeating(tmp_path_factory):
    """Chains that repeat across threads and across a new mapping at the same address, among some that never do."""
    generator, recording, samples = random.Random(5), Recording(), []
    recording.add_event(fields=DEFAULT_FIELDS | Field.CALLCHAIN)
    recording.mmap(7, 0x1000, 0x1000, "/none/base")
    for tid in 7, 8:
        recording.comm(7, f"thread{tid}", tid=tid)
    usual = [[generator.randrange(0x1001, 0x1010) for _ in range(generator.randrange(1, 6))] for _ in range(20)]
    for plugin in "first", "second":
        recording.mmap(7, 0x2000, 0x1000, f"/none/{plugin}")
        for _ in range(2500):
            rare = [generator.randrange(0x1001, 0x1100) for _ in range(90)]
            callers = rare if generator.random() < 0.4 else generator.choice(usual)
            tid, leaf = generator.choice([7, 8]), generator.choice([0x1800, 0x2800])
            period = generator.randrange(1, 99)
            recording.sample(7, leaf, tid=tid, period=period, chain=[USER, leaf, *callers])
            samples.append((tid, ";".join([f"thread{tid}", *["[base]"] * len(callers),
                                           "[base]" if leaf < 0x2000 else f"[{plugin}]"]), period))
    folder = tmp_path_factory.mktemp("repeating")
    run("pack", "-o", folder / "pack", recording.write(folder / "recording"))
    return folder, samples


def in_runs(samples):
    return [(stack, sum(weight for _, weight in run)) for stack, run in groupby(samples, lambda sample: sample[0])]


# With many threads each has little memory for what it has seen, and so starts afresh on the way.
@pytest.mark.parametrize("source", ["recording", "pack"])
@pytest.mark.parametrize("jobs", [1, 2, 48])
def test_repeated_samples_add_up(repeating, source, jobs):
    folder, samples = repeating
    given, periods = ["-i", folder / source, "-j", jobs], Counter()
    for _, stack, period in samples:
        periods[stack] += period
    folded = run("export", "--format", "folded", "--weight", "period", *given)
    assert {stack: int(weight) for stack, weight in map(str.split, folded.stdout.splitlines())} == periods
    assert f"affects {len(samples)} of {len(samples)} samples" in folded.stderr
    profile = json.loads(run("export", "--format", "speedscope", "--weight", "period", *given).stdout)
    names = [frame["name"] for frame in profile["shared"]["frames"]]
    for thread in profile["profiles"]:
        own = [(stack.split(";")[1:], period) for tid, stack, period in samples if f"thread{tid}" in thread["name"]]
        assert own and in_runs(([names[frame] for frame in stack], weight)
                               for stack, weight in zip(thread["samples"], thread["weights"])) == in_runs(own)


def test_compression_leaves_the_order_of_late_records(tmp_path):
    """Compressed rounds are unpacked ahead of need. A record that is too late for its round still waits."""
    generator, recording = random.Random(3), Recording()
    for number in range(4000):
        recording.sample(7, 0x1000, period=number + 1, time=10**6 + number - generator.choice([0, 0, 300, 2000]))
        if number % 500 == 499:
            recording.round()
    plain, compressed = (
        run("script", "-F", "period", "-i", recording.write(tmp_path / "data", compression=kind)).stdout
        for kind in (None, Type.COMPRESSED2))
    assert plain == compressed and len(plain.split()) == 4000
