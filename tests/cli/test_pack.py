"""A pack answers as its recordings do, and needs none of their files."""
import json
import shutil

import pytest

from support import specimens
from support.exports import Program, two_events
from support.jitdump import Jitdump
from support.packs import FRAMES, HEADER, RECORDS, START, assert_pack_answers_alike, opened, sealed, sections
from support.program import ARCHITECTURES, FIXTURES, run, tiny
from support.synthetic import DEFAULT_FIELDS, MODE_KERNEL, USER, Field, Recording

KEPT = FIXTURES / "packs"
EVERY_RECORD = ["--show-task-events", "--show-mmap-events", "--show-switch-events", "--show-lost-events"]


def packed(path, *args):
    run("pack", "-o", path, *args)
    return path


def counts(path, key):
    rows = run("report", "-i", path, "--stdio", "-q", "--no-children", "-g", "none", "-t", "|", "-F", f"sample,{key}")
    return {name.strip(): int(count) for count, name in (row.split("|") for row in rows.stdout.splitlines() if row)}


@pytest.mark.parametrize("arch", ARCHITECTURES)
def test_each_architecture(tmp_path, arch):
    assert_pack_answers_alike(tmp_path, tiny(arch), [["script", "--header", "-F", "+srcline,+dsoff,+unwind,+misc"]])


def test_the_readers_flags_choose(tmp_path):
    assert_pack_answers_alike(tmp_path, tiny("s390x"), [command.split() for command in (
        "script --no-inline", "script -G", "script --max-stack 0", "script --max-stack 3 -F +unwind",
        "script --time 25%-50% --reltime", "script --symbols main", "script --dsos tiny --comms tiny",
        "report --stdio --header -I", "report --stdio -s srcline,sym --no-children", "report --stats",
        "report --tasks", "report --stdio --hierarchy -s tid,time,sym --time-quantum 10ms", "doctor -v",
        "export --format svg --title t", "export --format firefox --title t", "export --format speedscope --title t",
        "export --format folded", "export --format pprof", "export --format jsonl",
    )])


def test_evlist_and_diff(tmp_path):
    recording = two_events(tmp_path)
    pack = packed(tmp_path / "pack", *recording)
    assert run("evlist", "-v", "-i", pack).stdout == run("evlist", "-v", *recording).stdout
    assert run("diff", pack, recording[1]).stdout == run("diff", recording[1], recording[1]).stdout


@pytest.mark.parametrize("name", specimens.all_specimens())
def test_rarer_forms(tmp_path, name):
    (tmp_path / "perf.data").write_bytes(specimens.all_specimens()[name])
    fields = ["-F", "+addr,+weight,+data_src,+phys_addr,+brstacksym"] if name.startswith("every") else []
    assert_pack_answers_alike(tmp_path, ["-i", tmp_path / "perf.data"], [["script", "--ns", *EVERY_RECORD, *fields]])


def test_names_are_demangled_by_the_reader(tmp_path):
    program = Program()
    program.sample("_ZN2ns4workEi", 1)
    pack = packed(tmp_path / "pack", *program.write(tmp_path / "perf.data"))
    names = [run("script", "-i", pack, "-G", "-F", "ip,sym", *flags).stdout.split()[1]
             for flags in ([], ["-v"], ["--no-demangle"])]
    assert names == ["ns::work", "ns::work(int)", "_ZN2ns4workEi"]


def test_one_binary_at_many_addresses(tmp_path):
    recording = Recording()
    recording.add_event(fields=DEFAULT_FIELDS | Field.CALLCHAIN)
    for pid, base in (7, 0x10000), (8, 0x50000):
        recording.mmap(pid, base, 0x1000, "/twice.so")
        recording.mmap(pid, base + 0x8000, 0x1000, "/twice.so")
        recording.sample(pid, base + 0x20, chain=[USER, base + 0x10, base + 0x8010, 0x999, base + 0x30])
    assert_pack_answers_alike(tmp_path, ["-i", recording.write(tmp_path / "perf.data")], [["script"], ["script", "-G"]])


def test_generated_code_keeps_its_names(tmp_path):
    (tmp_path / "perf-7.map").write_text("10000 10 from_map\n")
    dump = Jitdump()
    dump.load(1, 0x10000, "from_dump", b"\x90" * 16)
    (tmp_path / "jit-8.dump").write_bytes(dump.data)
    recording = Recording()
    recording.mmap(8, 0x9000, 0x1000, "/jit-8.dump")
    for pid in 7, 8:
        recording.mmap(pid, 0x10000, 0x1000, "//anon")
        recording.sample(pid, 0x10004)
    pack = packed(tmp_path / "pack", recording.write(tmp_path / "perf.data"))
    (tmp_path / "perf-7.map").unlink()
    (tmp_path / "jit-8.dump").unlink()
    result = run("script", "-i", pack, "-F", "ip,sym")
    assert (result.stdout.split(), result.stderr) == (["10004", "from_map", "10004", "from_dump"], "")


def test_a_payload_keeps_the_kernel_function_that_it_names(tmp_path):
    text = specimens.FORMAT.replace("int count;\toffset:8;\tsize:4", "unsigned long count;\toffset:8;\tsize:8")
    recording = specimens.tracepoint("x86_64")
    recording.set_tracepoints({"demo": [text.format('"%pS", REC->count')]})
    recording.records.clear()
    recording.mmap(-1, 0xffffffff81000000, 0x1000, "[kernel.kallsyms]_text", offset=0xffffffff81000000,
                   mode=MODE_KERNEL)
    recording.sample(7, 0x10, raw=recording.pack("HBBiQI", 77, 0, 0, 7, 0xffffffff81000104, 20))
    (tmp_path / "kallsyms").write_text("ffffffff81000000 T _text\nffffffff81000100 T timer\nffffffff81000200 T z\n")
    pack = packed(tmp_path / "pack", recording.write(tmp_path / "perf.data"), "--kallsyms", tmp_path / "kallsyms")
    assert run("script", "-i", pack, "-F", "trace").stdout.strip() == "timer+0x4"


def test_annotate_takes_code_from_the_binaries(tmp_path):
    pack, symfs = packed(tmp_path / "pack", *tiny("aarch64")), tiny("aarch64")[2:]
    assert run("annotate", "--stdio", "-i", pack, *symfs).stdout == run("annotate", "--stdio", *tiny("aarch64")).stdout
    assert "--symfs" in run("annotate", "--stdio", "-i", pack, status=1).stderr
    page = ["export", "--format", "html", "--title", "t"]
    assert run(*page, "-i", pack, *symfs).stdout == run(*page, *tiny("aarch64")).stdout


def test_what_was_missing_is_still_reported(tmp_path):
    pack = packed(tmp_path / "pack", *tiny("s390x")[:2])
    findings = json.loads(run("doctor", "--json", "-i", pack, *tiny("s390x")[2:]).stdout)["findings"]
    assert (findings[0]["cause"], findings[0]["binary"]) == ("binary-missing", "/opt/demo/tiny")
    assert "pack the recording again" in run("script", "-i", pack).stderr


def test_damage_to_the_recording_is_still_reported(tmp_path):
    (tmp_path / "cut.data").write_bytes(tiny("s390x")[1].read_bytes()[:30000])
    assert "cut.data is damaged" in run("script", "-i", packed(tmp_path / "pack", tmp_path / "cut.data")).stderr


@pytest.mark.parametrize("field", ["uregs", "iregs"])
def test_dropped_fields_are_an_error(tmp_path, field):
    pack = packed(tmp_path / "pack", specimens.every_field("x86_64").write(tmp_path / "perf.data"))
    assert "a pack, which keeps no registers" in run("script", "-i", pack, "-F", f"+{field}", status=1).stderr


def test_no_stack_memory_or_registers(tmp_path):
    recording = Recording()
    recording.add_event(fields=DEFAULT_FIELDS | Field.REGS_USER | Field.STACK_USER | Field.WEIGHT, register_mask=1,
                        stack_size=32)
    recording.sample(7, 0x10, registers=[int.from_bytes(b"register", "little")], stack=b"password" * 4,
                     weight=int.from_bytes(b"a weight", "little"))
    contents = opened(packed(tmp_path / "pack", recording.write(tmp_path / "perf.data")).read_bytes())
    assert b"a weight" in contents and b"register" not in contents and b"password" not in contents


def test_filters_leave_samples_out(tmp_path):
    assert counts(packed(tmp_path / "pack", *two_events(tmp_path), "--comms", "second"), "comm") == {"second": 1}


def test_packs_merge_and_tell_their_recordings_apart(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    samples = {}
    for arch in "s390x", "armhf", "x86_64":
        shutil.copy(tiny(arch)[1], f"{arch}.data")
        packed(f"{arch}.pack", f"{arch}.data", *tiny(arch)[2:])
        samples[f"{arch}.data"] = sum(counts(f"{arch}.data", "comm").values())
    packed("two.pack", "s390x.pack", "armhf.pack")
    assert counts(packed("all.pack", "two.pack", "x86_64.pack"), "recording") == samples
    assert run("script", "-i", "all.pack").stdout == "".join(
        run("script", *tiny(name.removesuffix(".data"))).stdout for name in samples)


def long_recording(folder):
    """More records than one block holds."""
    recording = Recording()
    recording.add_event()
    recording.sample(7, 0x10, period=1)
    recording.sample(8, 0x20, period=2)
    recording.records *= 35000
    return recording.write(folder / "long.data")


def test_the_bytes_depend_on_nothing_but_the_recordings(tmp_path):
    inputs = [long_recording(tmp_path), tiny("x86_64")[1], *tiny("x86_64")[2:]]
    first = packed(tmp_path / "first", *inputs, "-j", "1").read_bytes()
    assert packed(tmp_path / "second", *inputs, "-j", "7").read_bytes() == first
    assert packed(tmp_path / "again", tmp_path / "first").read_bytes() == first


def test_a_damaged_block_costs_only_its_records(tmp_path):
    data = bytearray(packed(tmp_path / "pack", long_recording(tmp_path)).read_bytes())
    data[-25] ^= 1
    (tmp_path / "pack").write_bytes(data)
    result = run("script", "-F", "period", "-i", tmp_path / "pack")
    assert len(result.stdout.split()) == 65536 and "a checksum is wrong" in result.stderr


def test_every_changed_byte_is_noticed(tmp_path):
    data = packed(tmp_path / "pack", *two_events(tmp_path)).read_bytes()
    for place in range(0, len(data), 13):
        (tmp_path / "bad").write_bytes(data[:place] + bytes([data[place] ^ 0x10]) + data[place + 1:])
        assert str(tmp_path / "bad") in run("script", "-i", tmp_path / "bad", status=None).stderr, place


def test_a_cut_costs_only_the_recordings_after_it(tmp_path):
    first = packed(tmp_path / "first", *tiny("s390x"))
    both = packed(tmp_path / "both", first, packed(tmp_path / "second", *tiny("armhf")))
    both.write_bytes(both.read_bytes()[:first.stat().st_size + 500])
    result = run("script", "-i", both)
    assert result.stdout == run("script", *tiny("s390x")).stdout and "cut off" in result.stderr


def test_a_newer_format_is_refused(tmp_path):
    (tmp_path / "pack").write_bytes(START[:8] + b"\2\0\0\0")
    assert "use a newer reperf" in run("report", "-i", tmp_path / "pack", status=1).stderr


def test_later_sections_and_columns_are_stepped_over(tmp_path):
    grown = []
    for kind, contents in sections(opened(packed(tmp_path / "pack", *tiny("s390x")).read_bytes())):
        grown += [(kind, contents + b"\3new" * (kind in (HEADER, FRAMES, RECORDS))), *[(99, b"new")] * (kind == FRAMES)]
    (tmp_path / "pack").write_bytes(sealed(grown))
    assert run("script", "-i", tmp_path / "pack").stdout == run("script", *tiny("s390x")).stdout


def test_a_pack_of_format_1_opens_whole():
    """The pack is never made again: it stands for those that users keep."""
    result = run("script", "-i", KEPT / "format-1.pack", "--ns", "-F", "+srcline,+unwind", *EVERY_RECORD)
    assert result.stdout == (KEPT / "format-1.txt").read_text()


def test_an_input_is_never_replaced(tmp_path):
    pack = packed(tmp_path / "pack", *tiny("s390x"))
    assert "is an input" in run("pack", "-o", pack, tmp_path, status=None).stderr


def test_a_pack_is_not_archived(tmp_path):
    pack = packed(tmp_path / "pack", *tiny("s390x"))
    assert "is a pack" in run("archive", pack, "-o", tmp_path / "archive", status=None).stderr
