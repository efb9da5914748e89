"""Every form of recording gives the samples that were put into it."""
import os
import random
import subprocess

import pytest

from support import specimens
from support.program import REPERF, run
from support.synthetic import (BREAKPOINT, DEFAULT_FIELDS, HARDWARE, HARDWARE_CACHE, RAW_EVENT, Feature,
                               Field, Recording, Type)

both_byte_orders = pytest.mark.parametrize("arch", ["x86_64", "s390x"])


def words(path, fields, *options):
    return run("script", "-i", path, "-F", fields, *options).stdout.split()


def periods(path):
    return [int(word) for word in words(path, "period")]


def numbered(arch="x86_64", count=500):
    """Each sample's period is its place in time."""
    recording = Recording(arch)
    for number in range(1, count + 1):
        recording.sample(7, 0x1000, period=number)
    return recording


@both_byte_orders
@pytest.mark.parametrize("pipe", [False, True])
@pytest.mark.parametrize("compression", [None, Type.COMPRESSED, Type.COMPRESSED2])
def test_every_container(tmp_path, arch, pipe, compression):
    path = numbered(arch).write(tmp_path / "perf.data", pipe=pipe, compression=compression)
    assert periods(path) == list(range(1, 501))


@both_byte_orders
@pytest.mark.parametrize("size", [64, 72, 96, 136, 144, 256])
def test_any_attr_size(tmp_path, arch, size):
    recording = Recording(arch, attr_size=size)
    recording.sample(7, 0x1000, period=9)
    assert periods(recording.write(tmp_path / "perf.data")) == [9]


@both_byte_orders
def test_every_sample_field(tmp_path, arch):
    path = specimens.every_field(arch).write(tmp_path / "perf.data")
    assert words(path, "comm,pid,tid,cpu,period,addr") == ["demo", "7/8", "[003]", "55", "abc"]
    assert words(path, "brstack")[0].startswith("0x10/0x20/M/-/-/300")
    for field, values in ("uregs", ["0x11", "0x22"]), ("iregs", ["0x33"]):
        assert [word.split(":")[1] for word in words(path, field)] == ["2", *values]


@both_byte_orders
@pytest.mark.parametrize("id_field", [Field.ID, Field.IDENTIFIER])
def test_events_are_told_apart(tmp_path, arch, id_field):
    recording = Recording(arch)
    fields = Field.IP | Field.TID | Field.TIME | Field.CPU | id_field
    first = recording.add_event("first", fields, period=11)
    second = recording.add_event("second", fields | Field.PERIOD)
    recording.sample(7, 0x1000, event=second, period=22, time=30)
    recording.sample(7, 0x1000, event=first, time=10)
    recording.comm(7, "named", event=second, time=20)
    assert words(recording.write(tmp_path / "perf.data"), "comm,period,event") == [
        ":7", "11", "first:", "named", "22", "second:"]


@both_byte_orders
@pytest.mark.parametrize("name, attr", [
    ("cycles", dict(type=HARDWARE)),
    ("instructions:HG", dict(type=HARDWARE, config=1, exclude_guest=0)),
    ("cycles:pp", dict(type=HARDWARE, config=8 << 32, precise_ip=2, exclude_guest=0)),
    ("page-faults:upH", dict(config=2, precise_ip=1, exclude_kernel=1, exclude_hv=1)),
    ("LLC-store-misses", dict(type=HARDWARE_CACHE, config=0x10102)),
    ("raw 0xc4", dict(type=RAW_EVENT, config=0xc4)),
    ("mem:0x0:", dict(type=BREAKPOINT)),
])
def test_a_missing_name_is_derived(tmp_path, arch, name, attr):
    recording = Recording(arch)
    recording.add_event(None, **attr)
    assert run("evlist", "-i", recording.write(tmp_path / "perf.data")).stdout == name + "\n"


@pytest.mark.parametrize("has_rounds", [False, True])
def test_cpu_buffers_are_merged_with_ties_in_file_order(tmp_path, has_rounds):
    generator, recording, written = random.Random(1), Recording(), []
    for start in range(1000, 21000, 1000):
        for cpu in range(7):
            # A round reaches back into the one before it.
            for time in sorted(generator.randrange(start - 900, start + 1000, 10) for _ in range(200)):
                written.append((time, len(written) + 1))
                recording.sample(7, 0x1000, time=time, cpu=cpu, period=len(written))
        if has_rounds:
            recording.round()
    assert periods(recording.write(tmp_path / "perf.data")) == [number for _, number in sorted(written)]


def test_a_late_sample_is_still_delivered(tmp_path):
    recording = Recording()
    for time in 10, 20, 30, 5:
        recording.sample(7, 0x1000, time=time, period=time)
        recording.round()
    assert periods(recording.write(tmp_path / "perf.data")) == [10, 20, 5, 30]


def test_unknown_records_and_features_are_skipped_quietly(tmp_path):
    recording = Recording()
    recording.features[200] = b"from the future"
    for kind in 40, 120, 5000:
        recording.raw(kind, bytes(12))
        recording.sample(7, 0x1000, period=kind)
    result = run("script", "-F", "period", "-i", recording.write(tmp_path / "perf.data"))
    assert (result.stdout.split(), result.stderr) == (["40", "120", "5000"], "")


@pytest.mark.parametrize("compression", [None, Type.COMPRESSED2])
def test_a_directory_is_merged(tmp_path, compression):
    recording = numbered()
    for index in range(3):
        data = b"".join(recording.records[index::3])
        data = recording.compress(data, compression) if compression else data
        (tmp_path / f"data.{index}").write_bytes(data)
    (tmp_path / "data.3").touch()
    recording.records.clear()
    recording.round()
    recording.write(tmp_path / "data")
    assert periods(tmp_path) == list(range(1, 501))


@pytest.mark.parametrize("cpus", [3, 6], ids=["a file for each CPU", "two CPUs in a file"])
def test_compressed_files_of_threads_are_merged(tmp_path, cpus):
    recording, generator = Recording(), random.Random(1)
    recording.comm(7, "seven")
    head = recording.records[:]
    for number in range(1, 6001):
        recording.sample(7, generator.getrandbits(40), time=number * 100_000, period=number)
    buffers = [[] for _ in range(cpus)]
    for number, record in enumerate(recording.records[len(head):]):
        # The last CPU is idle at first, and the first one at the end.
        buffers[generator.randrange(number > 4000, cpus - (number < 2000))].append(record)
    for index in range(3):
        records = sum(buffers[index::3], [])
        records[50:52] = records[51], records[50]
        (tmp_path / f"data.{index}").write_bytes(b"".join(
            recording.compress(b"".join(records[start:start + 200]), Type.COMPRESSED2)
            for start in range(0, len(records), 200)))
    recording.records = head
    recording.features[Feature.NRCPUS] = recording.pack("II", cpus, cpus)
    recording.features[Feature.COMPRESSED] = recording.pack("5I", 0, 1, 1, 1, 1 << 20)
    recording.write(tmp_path / "data")
    assert periods(tmp_path) == list(range(1, 6001))


def test_a_directory_with_files_missing(tmp_path):
    recording = numbered(count=3)
    records, recording.records = recording.records, []
    recording.round()
    recording.features[Feature.DIR_FORMAT] = recording.words([1])
    header = recording.write(tmp_path / "data")
    assert "only the header" in run("script", "-i", tmp_path, status=1).stderr
    (tmp_path / "data.1").write_bytes(b"".join(records))
    result = run("script", "-F", "period", "-i", tmp_path)
    assert result.stdout.split() == ["1", "2", "3"] and "are missing" in result.stderr
    assert "only the header" in run("script", "-i", header, status=1).stderr


def test_a_pipe_is_printed_as_it_arrives(tmp_path):
    recording = numbered(count=3)
    recording.round()
    recording.round()
    early = recording.to_bytes(pipe=True)
    recording.sample(7, 0x1000, period=4)
    late = recording.to_bytes(pipe=True)[len(early):]
    os.mkfifo(tmp_path / "fifo")
    with subprocess.Popen(["timeout", "60", REPERF, "script", "-F", "period", "-i", tmp_path / "fifo"],
                          stdout=subprocess.PIPE) as reader:
        with open(tmp_path / "fifo", "wb", buffering=0) as fifo:
            fifo.write(early + late[:13])
            assert [int(reader.stdout.readline()) for _ in range(3)] == [1, 2, 3]
            fifo.write(late[13:])
        assert int(reader.stdout.read()) == 4
    assert reader.returncode == 0


def test_standard_input(tmp_path):
    recording, command = numbered(count=2), ("script", "-F", "period", "-i", "-")
    assert run(*command, input=recording.to_bytes(pipe=True), text=False).stdout.split() == [b"1", b"2"]
    with open(recording.write(tmp_path / "perf.data")) as file:
        assert run(*command, stdin=file).stdout.split() == ["1", "2"]
    assert b"-o -" in run(*command, input=recording.to_bytes(), text=False, status=1).stderr


@pytest.mark.parametrize("pipe", [False, True])
def test_a_hardware_trace_is_skipped_with_one_note(tmp_path, pipe):
    recording = Recording()
    for period in 1, 2:
        recording.raw(Type.AUXTRACE, recording.words([3 << 20, 0, 0, 0, 0]))
        recording.records.append(b"\x09" * (3 << 20))
        recording.sample(7, 0x1000, period=period)
    source = "-" if pipe else recording.write(tmp_path / "perf.data")
    result = run("script", "-F", "period", "-i", source, input=recording.to_bytes(pipe=True), text=False)
    assert result.stdout.split() == [b"1", b"2"]
    assert result.stderr.count(b"\n") == result.stderr.count(b"hardware trace") == 1


@both_byte_orders
def test_a_group_gives_each_counter_that_grew(tmp_path, arch):
    path = specimens.counter_group(arch).write(tmp_path / "perf.data")
    assert words(path, "period,event") == "10 leader: 3 member: 15 leader: 1 leader: 7 member:".split()


@both_byte_orders
def test_deferred_chains_match_by_thread_and_cookie(tmp_path, arch):
    path = specimens.deferred_chains(arch).write(tmp_path / "perf.data")
    assert words(path, "tid,ip") == "7 a1 b1 b2  7 a3 b1 b2  8 a2  9 a4".split()


@both_byte_orders
def test_off_cpu_samples(tmp_path, arch):
    path = specimens.off_cpu(arch).write(tmp_path / "perf.data")
    assert words(path, "pid,tid,period,ip") == ["7/8", "5000", "b1", "b2"]


@pytest.mark.parametrize("symbols_in, event", [("file", "faults:"), ("file2", "faults:"),
                                               ("records", "page-faults:")])
def test_simpleperf(tmp_path, symbols_in, event):
    path = specimens.simpleperf(symbols_in).write(tmp_path / "perf.data")
    assert words(path, "comm,event,ip,dso") == ["app", event, "1014", "(/lib.so)"]


def test_compressed_simpleperf(tmp_path):
    """Its first mappings are a zstd frame of their own, and no feature announces the compression."""
    recording = specimens.simpleperf("file2")
    recording.records = [recording.compress(b"".join(recording.records), Type.COMPRESSED, 33)]
    mappings = recording.features[specimens.SIMPLEPERF_INIT_MAP]
    recording.features[specimens.SIMPLEPERF_INIT_MAP] = recording.compress(mappings, Type.COMPRESSED, 33)
    assert words(recording.write(tmp_path / "perf.data"), "comm,event,ip,sym") == ["app", "faults:", "1014", "work"]


def test_samples_whose_mappings_were_overwritten(tmp_path):
    recording = Recording()
    for _ in range(30):
        recording.sample(7, 0x1000)
    notes = run("script", "-i", recording.write(tmp_path / "perf.data")).stderr
    assert "30 of 30 samples lie in no recorded mapping" in notes and "--tail-synthesize" in notes


def peak_megabytes(path):
    """Prints the periods beside path."""
    with open(f"{path}.out", "w") as output:
        result = subprocess.run(["time", "-f", "%M", REPERF, "script", "-j1", "-F", "period", "-i", path],
                                stdout=output, stderr=subprocess.PIPE, check=True)
    return int(result.stderr) // 1024


@pytest.mark.parametrize("compression", [None, Type.COMPRESSED2])
def test_memory_is_bounded_without_rounds(tmp_path, monkeypatch, compression):
    monkeypatch.setenv("TMPDIR", str(tmp_path))
    recording, count = Recording(), 4000
    recording.add_event(fields=DEFAULT_FIELDS | Field.RAW)
    baseline = peak_megabytes(recording.write(tmp_path / "empty.data"))
    noise = random.Random(2).randbytes
    for time in [*range(1, count, 2), *range(2, count + 1, 2)]:
        recording.sample(7, 0x1000, time=time, period=time, raw=noise(64) + bytes(60000))
    path = recording.write(tmp_path / "perf.data", compression=compression)
    assert peak_megabytes(path) - baseline < 120
    path.unlink()
    assert (tmp_path / "perf.data.out").read_text().split() == [str(n) for n in range(1, count + 1)]
