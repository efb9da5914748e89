"""A damaged input gives every intact sample and one warning, or a clear error."""
import itertools
import random
import re
import struct
from collections.abc import Callable, Sequence
from dataclasses import dataclass

import pytest

from support import specimens
from support.exports import FORMATS
from support.packs import opened, sealed, sections, zstd
from support.program import ARCHITECTURES, FIXTURES, run, tiny
from support.synthetic import DEFAULT_FIELDS, TRACEPOINT, USER, Field, Recording, Type

DATA_SECTION_OFFSET = 40
BAD = 50
CRASH = re.compile("Sanitizer|out of memory|internal error")


def varied(arch="x86_64"):
    """Samples of many sizes, each with its number as the period."""
    recording = Recording(arch)
    recording.add_event(fields=DEFAULT_FIELDS | Field.CALLCHAIN)
    for number in range(100):
        recording.sample(7, 0x1000, period=number, chain=[USER] + [0x1000] * (number % 7))
    return recording


def salvage(tmp_path, data, through_pipe=False):
    """The periods that are left, after checking that there was one warning."""
    (tmp_path / "perf.data").write_bytes(data)
    result = run("script", "-F", "period", "-i", "-" if through_pipe else tmp_path / "perf.data",
                 input=data, text=False)
    assert result.stderr.count(b"\n") == result.stderr.count(b" is damaged: ") == 1
    return [int(word) for word in result.stdout.split()]


@pytest.mark.parametrize("pipe", [False, True])
@pytest.mark.parametrize("into_record", [1, 8, 30])
def test_cut_off(tmp_path, pipe, into_record):
    recording = varied()
    data = recording.to_bytes(pipe=pipe)
    assert salvage(tmp_path, data[:data.index(recording.records[BAD]) + into_record], pipe) == [*range(BAD)]


@pytest.mark.parametrize("arch", ARCHITECTURES)
@pytest.mark.parametrize("is_killed", [False, True])
def test_stacks_are_the_same_without_the_trailer(tmp_path, arch, is_killed):
    data = bytearray((FIXTURES / arch / "tiny-dwarf/perf.data").read_bytes())
    offset, size = struct.unpack_from(">QQ" if arch == "s390x" else "<QQ", data, DATA_SECTION_OFFSET)
    if is_killed:
        struct.pack_into("Q", data, DATA_SECTION_OFFSET + 8, 0)
    (tmp_path / "perf.data").write_bytes(data[:offset + size])
    fields = ("-F", "comm,tid,time,ip,sym,dso")
    result = run("script", *fields, *tiny(arch), "-i", tmp_path / "perf.data")
    assert result.stdout == run("script", *fields, *tiny(arch)).stdout
    assert result.stderr.count(" is damaged: ") == 1
    assert ("killed" if is_killed else "cut off") in result.stderr


@pytest.mark.parametrize("too_short_by", [8, 1000, 2004])
def test_a_header_that_understates_the_records(tmp_path, too_short_by):
    data = bytearray(varied().to_bytes())
    size, = struct.unpack_from("<Q", data, DATA_SECTION_OFFSET + 8)
    struct.pack_into("<Q", data, DATA_SECTION_OFFSET + 8, size - too_short_by)
    assert salvage(tmp_path, bytes(data)) == [*range(100)]


def test_tracepoints_without_their_names_stay_apart(tmp_path):
    recording = Recording()
    for number in 361, 359:
        recording.sample(7, 0x1000, event=recording.add_event(None, type=TRACEPOINT, config=number))
    names = run("evlist", "-i", recording.write(tmp_path / "perf.data")).stdout.splitlines()
    assert names[:2] == ["unknown tracepoint 361", "unknown tracepoint 359"]


def test_a_recording_of_nothing_is_not_damaged(tmp_path):
    assert "damaged" not in run("script", "-i", Recording().write(tmp_path / "perf.data")).stderr


@pytest.mark.parametrize("arch", ["x86_64", "s390x"])
@pytest.mark.parametrize("options", [{}, {"pipe": True}, {"compression": Type.COMPRESSED}])
@pytest.mark.parametrize("kind, size", [(9, 0), (9, 5), (9, 24), (9, 1004), (0, 80), (2**31, 80), (71, 80)])
def test_a_bad_header_costs_at_most_its_record(tmp_path, arch, options, kind, size):
    recording = varied(arch)
    recording.records[BAD] = recording.pack("IHH", kind, 2, size) + recording.records[BAD][8:]
    found = salvage(tmp_path, recording.to_bytes(**options), "pipe" in options)
    assert set(found) | {BAD} == set(range(100)) and found == sorted(set(found))


def test_a_size_past_the_end_is_not_taken_for_a_cut(tmp_path):
    recording = varied()
    recording.records[BAD] = recording.pack("IHH", 9, 2, 65528) + recording.records[BAD][8:]
    assert salvage(tmp_path, recording.to_bytes()) == [n for n in range(100) if n != BAD]


@pytest.mark.parametrize("pipe", [False, True])
@pytest.mark.parametrize("filler", [bytes(3 << 20), b"\xff" * 4099], ids=["zeros", "ones"])
def test_a_hole_is_skipped(tmp_path, pipe, filler):
    recording = varied()
    recording.records.insert(BAD, filler)
    assert salvage(tmp_path, recording.to_bytes(pipe=pipe), pipe) == [*range(100)]


def test_corrupt_compressed_data_keeps_what_precedes_it(tmp_path):
    recording = varied()
    recording.records = [recording.compress(b"".join(recording.records[:BAD]), Type.COMPRESSED),
                         recording.frame(Type.COMPRESSED, b"not zstd")]
    assert salvage(tmp_path, recording.to_bytes()) == [*range(BAD)]


def test_a_compression_bomb_is_stopped(tmp_path):
    recording = varied()
    frame_header, block_of_128k_zeros = b"\x28\xb5\x2f\xfd\x00\x58", b"\x02\x00\x10\x00"
    recording.raw(Type.COMPRESSED, frame_header + block_of_128k_zeros * 1000)
    for _ in range(100):
        recording.raw(Type.COMPRESSED, block_of_128k_zeros * 1000)
    result = run("script", "-F", "period", "-i", recording.write(tmp_path / "perf.data"))
    assert "expands past the limit" in result.stderr and len(result.stdout.split()) == 100


def too_many_events():
    recording = Recording(attr_size=64)
    recording.events = [recording.add_event(None)] * 65537
    return recording.to_bytes()


@pytest.mark.parametrize("make, cause", [
    (lambda: b"", "is empty"),
    (lambda: b"#!/bin/sh\n" * 20, "not a perf.data file"),
    (lambda: varied().to_bytes()[:12], "cut off inside its header"),
    (lambda: varied().to_bytes()[:50], "cut off inside its header"),
    (lambda: varied().to_bytes()[:130], "list of events is missing"),
    (lambda: varied().to_bytes(pipe=True)[:60], "describes no events"),
    (too_many_events, "more than 65536 events"),
])
def test_what_cannot_be_read_is_refused(tmp_path, make, cause):
    (tmp_path / "bad.data").write_bytes(make())
    message = run("script", "-i", tmp_path / "bad.data", status=1).stderr
    assert cause in message and "bad.data" in message


def corrupted(data, generator):
    copy = bytearray(data)
    for _ in range(generator.choice([1, 4, 30])):
        # The header and the trailer are small, and hold most of the structure.
        place = generator.choice([generator.randrange(len(data)), generator.randrange(min(len(data), 1500)),
                                  -generator.randrange(min(len(data), 3000))])
        copy[place] = generator.choice([0, 0xff, 0x80, generator.randrange(256)])
    return copy


@dataclass
class Victim:
    """An input to damage."""
    data: bytes
    options: Sequence = ()  # Those that it is opened with, besides -i.
    seal: Callable = bytes  # Applied after the damage: it compresses, or mends a checksum that would hide the rest.


def real_recording(arch):
    return [Victim((FIXTURES / arch / "tiny-dwarf/perf.data").read_bytes(), ["--symfs", FIXTURES / arch / "symfs"])]


def written_by(command, *options):
    return run(command, *tiny("s390x"), *options, "-o", "-", text=False).stdout


# For each kind of input: what makes its victims, and how many damaged copies of each are read.
KINDS = {
    "x86_64": (lambda: real_recording("x86_64"), 72),
    "s390x": (lambda: real_recording("s390x"), 72),
    "armhf": (lambda: real_recording("armhf"), 72),
    "rarer forms": (lambda: [Victim(data) for data in specimens.all_specimens().values()], 14),
    "archive": (lambda: [Victim(written_by("archive", "--source"))], 24),
    "inside an archive": (lambda: [Victim(zstd(written_by("archive", "--source"), "-d"), seal=zstd)], 60),
    "pack": (lambda: [Victim(written_by("pack"))], 12),
    "inside a pack": (lambda: [Victim(opened(written_by("pack")), seal=lambda data: sealed(sections(data)))], 96),
}
# The copies go to these in turn.
READERS = ["script --header -F +srcline", "report --stdio --header", "doctor", "annotate --stdio",
           "report --stdio --hierarchy -s comm,dso,srcline", *(f"export --format {form}" for form in FORMATS)]


@pytest.mark.parametrize("kind", KINDS)
def test_random_damage(tmp_path, monkeypatch, kind):
    # libtraceevent leaks a few bytes of a format that it fails to parse.
    (tmp_path / "leaks").write_text("leak:libtraceevent\n")
    monkeypatch.setenv("LSAN_OPTIONS", f"suppressions={tmp_path}/leaks:print_suppressions=0")
    (make, copies), generator, readers = KINDS[kind], random.Random(kind), itertools.cycle(READERS)
    path = tmp_path / "input"
    for victim in make():
        path.write_bytes(victim.seal(victim.data))
        assert run("script", "-i", path, *victim.options).stdout
        for reader in itertools.islice(readers, copies):
            path.write_bytes(victim.seal(corrupted(victim.data, generator)))
            result = run(*reader.split(), "-i", path, *victim.options, status=None, timeout=60)
            assert result.returncode in (0, 1) and not CRASH.search(result.stderr), f"{reader}: {result.stderr}"
            assert result.returncode == 0 or result.stderr, f"{reader} failed without a word"
