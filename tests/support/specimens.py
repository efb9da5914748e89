"""Small recordings that each use one of the format's rarer parts.

Tests know their contents; `python3 -m support.specimens DIRECTORY` writes them as seeds for fuzzing.
"""
import dataclasses
import sys
from pathlib import Path

from support.synthetic import (BRANCH_ANY, BRANCH_COUNTERS, BRANCH_HW_INDEX, DEFAULT_FIELDS, KERNEL,
                               TRACEPOINT, USER, USER_DEFERRED, Feature, Field, Read, Recording, Type,
                               c_string)

FORMAT = """name: hit
ID: 77
format:
\tfield:unsigned short common_type;\toffset:0;\tsize:2;\tsigned:0;
\tfield:unsigned char common_flags;\toffset:2;\tsize:1;\tsigned:0;
\tfield:unsigned char common_preempt_count;\toffset:3;\tsize:1;\tsigned:0;
\tfield:int common_pid;\toffset:4;\tsize:4;\tsigned:1;

\tfield:int count;\toffset:8;\tsize:4;\tsigned:1;
\tfield:char tag[4];\toffset:12;\tsize:4;\tsigned:0;
\tfield:__data_loc char[] path;\toffset:16;\tsize:4;\tsigned:0;

print fmt: {}
"""
PRINT_FORMAT = '"count=%d tag=%s path=%s", REC->count, REC->tag, __get_str(path)'
SIMPLEPERF_KERNEL_SYMBOL, SIMPLEPERF_DSO, SIMPLEPERF_SYMBOL = 32769, 32770, 32771
SIMPLEPERF_SPLIT, SIMPLEPERF_SPLIT_END, SIMPLEPERF_EVENT_ID = 32772, 32773, 32774
SIMPLEPERF_FILE, SIMPLEPERF_META_INFO, SIMPLEPERF_FILE2, SIMPLEPERF_INIT_MAP = 128, 129, 132, 134


def every_field(arch):
    recording = Recording(arch)
    recording.add_event("all", ~Field.WEIGHT_STRUCT, register_mask=0b101, interrupt_mask=0b1, stack_size=32,
                        read_format=Read.TIME_ENABLED | Read.LOST,
                        branch_type=BRANCH_ANY | BRANCH_HW_INDEX | BRANCH_COUNTERS)
    recording.comm(7, "demo")
    recording.mmap(7, 0x1000, 0x1000, "/demo", build_id="ab" * 20)
    recording.add_build_id("/demo", "ab" * 20)
    recording.fork(7, 7, tid=8)
    recording.switch(7, True)
    recording.ksymbol(2**63, 16, "bpf_prog")
    recording.sample(7, 0x1234, tid=8, cpu=3, period=55, address=0xabc, chain=[USER, 0x1234], raw=b"12345",
                     branches=[(0x10, 0x20, {"mispredicted": 1, "cycles": 300})], registers=[0x11, 0x22],
                     stack=bytes(16), interrupt_registers=[0x33])
    recording.lost(3, 7)
    recording.exit(7)
    return recording


def counter_group(arch):
    recording = Recording(arch)
    options = {"fields": DEFAULT_FIELDS | Field.READ, "read_format": Read.ID | Read.GROUP | Read.LOST}
    leader = recording.add_event("leader", **options)
    member = recording.add_event("member", config=2, **options)
    recording.add_group([leader, member], "pair")
    for totals in (10, 3), (25, 3), (26, 10):
        recording.sample(7, 0x1234, counters=list(zip((leader, member), totals)))
    return recording


def deferred_chains(arch):
    recording = Recording(arch)
    recording.add_event(fields=DEFAULT_FIELDS | Field.CALLCHAIN, defer_callchain=1)
    for pid, ip, cookie in (7, 0xa1, 1), (8, 0xa2, 1), (7, 0xa3, 1), (9, 0xa4, 5):
        recording.sample(pid, ip, chain=[KERNEL, ip, USER_DEFERRED, cookie])
    recording.deferred_chain(7, 1, [0xb1, 0xb2])
    recording.deferred_chain(8, 2, [0xc1])
    return recording


def off_cpu(arch):
    recording = Recording(arch)
    recording.add_event("offcpu-time", DEFAULT_FIELDS | Field.RAW | Field.CALLCHAIN, config=10)
    recording.sample(1, 0, raw=recording.pack("II", 7, 8) + recording.words([5000, 3, USER, 0xb1, 0xb2, 0]))
    return recording


def tracepoint(arch, print_format=PRINT_FORMAT, count=-5, path_place=20, payload_size=None):
    recording = Recording(arch)
    recording.add_event(None, DEFAULT_FIELDS | Field.RAW, type=TRACEPOINT, config=77)
    recording.set_tracepoints({"demo": [FORMAT.format(print_format)]})
    payload = recording.pack("HBBii4sI", 77, 0, 0, 7, count, b"abc", 5 << 16 | path_place) + b"/a\x1bb\0"
    recording.sample(7, 0x1234, raw=payload[:payload_size])
    return recording


def protobuf(*fields):
    """For numbers and lengths below 128."""
    return b"".join(bytes([number << 3, value]) if isinstance(value, int)
                    else bytes([number << 3 | 2, len(value)]) + value for number, value in fields)


def simpleperf(symbols_in):
    """symbols_in is "file", "file2" or "records". The sample is in `work`, at 0x10 of /lib.so."""
    recording = Recording("aarch64")
    recording.add_event(None)
    event = recording.add_event(None, config=2)
    recording.features[Feature.CMDLINE] = recording.pack("I", 1) + recording.string("/bin/simpleperf")
    recording.mmap(7, 0x1000, 0x1000, "/lib.so", time=0)
    if symbols_in != "records":
        recording.features[SIMPLEPERF_INIT_MAP] = recording.records.pop()
        recording.features[SIMPLEPERF_META_INFO] = b"event_type_info\0clock,1,0\nfaults,1,2\0"
    kallsyms = b"ffff000000001000 T _stext\n"
    whole = recording.frame(SIMPLEPERF_KERNEL_SYMBOL, recording.pack("I", len(kallsyms)) + kallsyms)
    recording.raw(SIMPLEPERF_SPLIT, whole[:11])
    recording.raw(SIMPLEPERF_SPLIT, whole[11:])
    recording.raw(SIMPLEPERF_SPLIT_END)
    recording.comm(7, "app")
    recording.raw(SIMPLEPERF_EVENT_ID, recording.words([1, 1, 999]))
    recording.sample(7, 0x1014, event=dataclasses.replace(event, id=999))
    if symbols_in == "records":
        recording.raw(SIMPLEPERF_DSO, recording.words([2, 5, 0]) + c_string("/lib.so"))
        recording.raw(SIMPLEPERF_SYMBOL, recording.words([0x10, 8, 5]) + c_string("work"))
        return recording
    symbol = protobuf((1, 0x10), (2, 8), (3, b"work"))
    number, entry = {
        "file": (SIMPLEPERF_FILE,
                 b"/lib.so\0" + recording.pack("IQIQI", 2, 0, 1, 0x10, 8) + b"work\0" + bytes(8)),
        "file2": (SIMPLEPERF_FILE2, protobuf((1, b"/lib.so"), (2, 2), (4, symbol), (6, b""))),
    }[symbols_in]
    recording.features[number] = recording.pack("I", len(entry)) + entry
    return recording


def all_specimens():
    """Their bytes, by name."""
    recordings = {f"simpleperf-{kind}": simpleperf(kind) for kind in ("file", "file2", "records")}
    for make in every_field, counter_group, deferred_chains, off_cpu, tracepoint:
        recordings.update({f"{make.__name__}-{arch}": make(arch) for arch in ("x86_64", "s390x")})
    specimens = {}
    for name, recording in recordings.items():
        specimens[name] = recording.to_bytes()
        if Feature.TRACING_DATA in recording.features or name.startswith("every"):
            specimens[f"{name}-pipe"] = recording.to_bytes(pipe=True)
            specimens[f"{name}-zstd"] = recording.to_bytes(compression=Type.COMPRESSED2)
    return specimens


if __name__ == "__main__":
    for file_name, data in all_specimens().items():
        Path(sys.argv[1], file_name).write_bytes(data)
