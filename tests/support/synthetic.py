"""Writes perf.data recordings whose contents a test knows by construction.

    recording = Recording(arch="s390x")
    recording.add_event("cpu-clock", DEFAULT_FIELDS | Field.CALLCHAIN)
    recording.comm(7, "demo")
    recording.mmap(7, 0x1000, 0x2000, "/bin/demo")
    recording.sample(7, 0x1234, chain=[USER, 0x1234, 0x1800])
    recording.write(tmp_path / "perf.data")

Each record takes tid (default: pid), cpu, event (default: the first) and time (default: a
microsecond after the newest so far). Without add_event() there is one cpu-clock event.
"""
import enum
import struct
import subprocess
from dataclasses import dataclass
from pathlib import Path

Field = enum.IntFlag("Field", """IP TID TIME ADDR READ CALLCHAIN ID CPU PERIOD STREAM_ID RAW BRANCH_STACK
    REGS_USER STACK_USER WEIGHT DATA_SRC IDENTIFIER TRANSACTION REGS_INTR PHYS_ADDR AUX CGROUP
    DATA_PAGE_SIZE CODE_PAGE_SIZE WEIGHT_STRUCT""")
Read = enum.IntFlag("Read", "TIME_ENABLED TIME_RUNNING ID GROUP LOST")
DEFAULT_FIELDS = Field.IDENTIFIER | Field.IP | Field.TID | Field.TIME | Field.CPU | Field.PERIOD

# Call chain markers.
KERNEL, USER, USER_DEFERRED = (2**64 - n for n in (128, 512, 640))
MODE_KERNEL, MODE_USER = 1, 2
ABI_32, ABI_64 = 1, 2
HARDWARE, SOFTWARE, TRACEPOINT, HARDWARE_CACHE, RAW_EVENT, BREAKPOINT = range(6)
BRANCH_ANY, BRANCH_CALL_STACK, BRANCH_HW_INDEX, BRANCH_COUNTERS = 1 << 3, 1 << 11, 1 << 17, 1 << 19
BIG_ENDIAN_ARCHITECTURES = {"s390x", "ppc64", "ppc", "mips", "sparc64"}

# Bit fields: the first bit and the width.
ATTR_FLAGS = {"disabled": (0, 1), "inherit": (1, 1), "exclude_user": (4, 1), "exclude_kernel": (5, 1),
              "exclude_hv": (6, 1), "freq": (10, 1), "enable_on_exec": (12, 1),
              "precise_ip": (15, 2), "sample_id_all": (18, 1),
              "exclude_host": (19, 1), "exclude_guest": (20, 1), "use_clockid": (25, 1),
              "context_switch": (26, 1), "defer_callchain": (38, 1)}
BRANCH_FLAGS = {"mispredicted": (0, 1), "predicted": (1, 1), "in_tx": (2, 1), "abort": (3, 1),
                "cycles": (4, 16), "type": (20, 4)}


class Type(enum.IntEnum):
    MMAP, LOST, COMM, EXIT = 1, 2, 3, 4
    FORK, SAMPLE, MMAP2, LOST_SAMPLES, SWITCH, KSYMBOL, CALLCHAIN_DEFERRED = 7, 9, 10, 13, 14, 17, 22
    CGROUP = 19
    ATTR, TRACING_DATA, BUILD_ID, FINISHED_ROUND, AUXTRACE = 64, 66, 67, 68, 71
    FEATURE, COMPRESSED, COMPRESSED2 = 80, 81, 83


class Feature(enum.IntEnum):
    TRACING_DATA, BUILD_ID, HOSTNAME, OS_RELEASE, VERSION, ARCH, NRCPUS = range(1, 8)
    CMDLINE, EVENT_DESC, GROUP_DESC, SAMPLE_TIME, DIR_FORMAT, COMPRESSED = 11, 12, 17, 21, 24, 27
    CLOCK_DATA = 29


@dataclass
class Event:
    id: int
    name: str
    fields: Field
    attr: bytes
    read_format: Read
    branch_type: int
    stack_size: int
    has_trailer: bool


def padded(data, alignment=8):
    return data + bytes(-len(data) % alignment)


def c_string(text):
    return padded((text if isinstance(text, bytes) else text.encode()) + b"\0")


class Recording:
    def __init__(self, arch="x86_64", big_endian=None, attr_size=136):
        """arch is what `uname -m` prints; None leaves it out."""
        self.big_endian = arch in BIG_ENDIAN_ARCHITECTURES if big_endian is None else big_endian
        self.attr_size = attr_size
        self.events, self.groups, self.records, self.build_ids = [], [], [], []
        self.newest_time = 10**9
        self.features = {Feature.HOSTNAME: self.string("synthetic")}
        if arch:
            self.features[Feature.ARCH] = self.string(arch)

    def pack(self, layout, *values):
        return struct.pack((">" if self.big_endian else "<") + layout, *values)

    def words(self, values):
        return self.pack(f"{len(values)}Q", *values)

    def string(self, text):
        """A string as feature sections hold it."""
        return self.pack("I", len(c_string(text))) + c_string(text)

    def bit_fields(self, layout, values):
        word = 0
        for name, value in values.items():
            first, width = layout[name]
            word |= int(value) << (64 - first - width if self.big_endian else first)
        return word

    # What the header says

    def add_event(self, name="cpu-clock", fields=DEFAULT_FIELDS, *, type=SOFTWARE, config=0, period=1000,
                  read_format=Read(0), branch_type=0, register_mask=0, interrupt_mask=0, stack_size=0,
                  clock_id=0, max_stack=0, **flags):
        """name=None leaves the name to be derived. flags are those of ATTR_FLAGS."""
        flags = {"sample_id_all": 1, "exclude_guest": 1, **flags}
        attr = self.pack("IIQQQQQ24xQQIiQ4xH", type, self.attr_size, config, period, fields, read_format,
                         self.bit_fields(ATTR_FLAGS, flags), branch_type, register_mask, stack_size,
                         clock_id, interrupt_mask, max_stack)
        attr = attr.ljust(self.attr_size, b"\0")[:self.attr_size]
        self.events.append(Event(100 + len(self.events), name, fields, attr, read_format, branch_type,
                                 stack_size, bool(flags["sample_id_all"])))
        return self.events[-1]

    def add_group(self, members, name="{anon_group}"):
        self.groups.append(self.string(name) + self.pack("II", self.events.index(members[0]), len(members)))

    def add_build_id(self, path, build_id, mode=MODE_USER):
        """build_id is hexadecimal text."""
        identity = bytes.fromhex(build_id)
        body = self.pack("i20sB3x", -1, identity, len(identity)) + c_string(path) + bytes(4)
        self.build_ids.append(self.frame(Type.BUILD_ID, body, mode | 1 << 15))

    def set_tracepoints(self, formats, long_size=8):
        """formats maps each system's name to the texts of its format files."""
        data = b"\x17\x08\x44tracing0.6\0" + self.pack("BBI", self.big_endian, long_size, 4096)
        page = "".join(f"\tfield: u64 {name};\toffset:{8 * index};\tsize:8;\tsigned:0;\n"
                       for index, name in enumerate(["timestamp", "commit", "data"])).encode()  # perf needs it.
        data += b"header_page\0" + self.pack("Q", len(page)) + page
        data += b"header_event\0" + bytes(8) + self.pack("II", 0, len(formats))
        for system, texts in formats.items():
            data += system.encode() + b"\0" + self.pack("I", len(texts))
            data += b"".join(self.pack("Q", len(text.encode())) + text.encode() for text in texts)
        self.features[Feature.TRACING_DATA] = data + bytes(16)

    # Records

    def frame(self, kind, body=b"", misc=0):
        return self.pack("IHH", kind, misc, 8 + len(body)) + body

    def raw(self, kind, body=b"", misc=0):
        self.records.append(self.frame(kind, body, misc))

    def round(self):
        self.raw(Type.FINISHED_ROUND)

    def first_event(self):
        return self.events[0] if self.events else self.add_event()

    def stamp(self, time):
        time = self.newest_time + 1000 if time is None else time
        self.newest_time = max(self.newest_time, time)
        return time

    def common_fields(self, event, pid, tid, time, cpu):
        identity = self.pack("Q", event.id)
        return {Field.IDENTIFIER: identity, Field.ID: identity, Field.STREAM_ID: identity,
                Field.TID: self.pack("ii", pid, pid if tid is None else tid),
                Field.TIME: self.pack("Q", self.stamp(time)), Field.CPU: self.pack("II", cpu, 0)}

    def side_band(self, kind, body, pid, tid=None, *, misc=MODE_USER, time=None, cpu=0, event=None):
        """Any record of the kernel's but a sample."""
        event = event or self.first_event()
        values = self.common_fields(event, pid, tid, time, cpu)
        order = (Field.TID, Field.TIME, Field.ID, Field.STREAM_ID, Field.CPU, Field.IDENTIFIER)
        trailer = b"".join(values[field] for field in order if field in event.fields and event.has_trailer)
        self.raw(kind, body + trailer, misc)

    def comm(self, pid, name, *, tid=None, is_exec=False, **common):
        body = self.pack("ii", pid, pid if tid is None else tid) + c_string(name)
        self.side_band(Type.COMM, body, pid, tid, misc=MODE_USER | is_exec << 13, **common)

    def task(self, kind, pid, parent, *, tid=None, parent_tid=None, time=None, **common):
        time = self.stamp(time)
        body = self.pack("iiiiQ", pid, parent, pid if tid is None else tid,
                         parent if parent_tid is None else parent_tid, time)
        self.side_band(kind, body, pid, tid, time=time, **common)

    def fork(self, pid, parent, **common):
        """For a new thread, give its process as both pid and parent, and a tid."""
        self.task(Type.FORK, pid, parent, **common)

    def exit(self, pid, parent=1, **common):
        self.task(Type.EXIT, pid, parent, **common)

    def mmap(self, pid, start, size, path, *, offset=0, tid=None, build_id=None, inode=0, protection=5,
             mode=MODE_USER, version=2, device=(0, 0), **common):
        """The kernel's own mappings have pid -1 and MODE_KERNEL."""
        body = self.pack("iiQQQ", pid, pid if tid is None else tid, start, size, offset)
        misc = mode | (0 if protection & 4 else 1 << 13)
        if build_id:
            body += self.pack("B3x20sII", len(build_id) // 2, bytes.fromhex(build_id), protection, 2)
            misc |= 1 << 14
        elif version == 2:
            body += self.pack("IIQQII", *device, inode, 0, protection, 2)
        self.side_band(Type.MMAP2 if version == 2 else Type.MMAP, body + c_string(path), pid, tid,
                       misc=misc, **common)

    def switch(self, pid, is_out, is_preempted=False, **common):
        self.side_band(Type.SWITCH, b"", pid, misc=is_out << 13 | is_preempted << 14, **common)

    def lost(self, count, pid=0, **common):
        self.side_band(Type.LOST, self.words([self.first_event().id, count]), pid, **common)

    def lost_samples(self, count, pid=0, **common):
        self.side_band(Type.LOST_SAMPLES, self.words([count]), pid, **common)

    def ksymbol(self, start, size, name, is_unregister=False, **common):
        body = self.pack("QIHH", start, size, 1, is_unregister) + c_string(name)
        self.side_band(Type.KSYMBOL, body, 0, misc=MODE_KERNEL, **common)

    def cgroup(self, number, path, **common):
        self.side_band(Type.CGROUP, self.words([number]) + c_string(path), 0, **common)

    def deferred_chain(self, pid, cookie, chain, **common):
        self.side_band(Type.CALLCHAIN_DEFERRED, self.words([cookie, len(chain), *chain]), pid, **common)

    def read_field(self, event, counters):
        form = event.read_format
        times = [0] * ((Read.TIME_ENABLED in form) + (Read.TIME_RUNNING in form))
        entries = [[value] + [member.id] * (Read.ID in form) + [0] * (Read.LOST in form)
                   for member, value in counters or [(event, 0)]]
        if Read.GROUP in form:
            return self.words([len(entries), *times, *sum(entries, [])])
        return self.words([entries[0][0], *times, *entries[0][1:]])

    def branch_field(self, event, branches, newest_register, counters):
        words = [len(branches)] + [newest_register] * bool(event.branch_type & BRANCH_HW_INDEX)
        for source, target, *flags in branches:
            words += [source, target, self.bit_fields(BRANCH_FLAGS, flags[0] if flags else {})]
        counters = list(counters) or [0] * len(branches)
        return self.words(words + counters * bool(event.branch_type & BRANCH_COUNTERS))

    def stack_field(self, event, stack):
        copy = padded(stack.ljust(event.stack_size, b"\0"))
        return self.words([len(copy)]) + copy + self.words([len(stack)]) if stack else self.words([0])

    def sample(self, pid, ip, *, tid=None, time=None, cpu=0, event=None, period=1000, mode=MODE_USER,
               address=0, counters=(), chain=(), raw=b"", branches=(), registers=(), abi=ABI_64, stack=b"",
               interrupt_registers=(), weight=0, data_source=0, physical_address=0, page_sizes=(0, 0),
               newest_branch_register=0, branch_counters=(), cgroup=0, transaction=0):
        """Only the event's fields are written.

        counters: (event, running total) pairs. registers: a value for each bit of the mask.
        branches: (from, to) or (from, to, {name in BRANCH_FLAGS: value}), the newest first.
        """
        event = event or self.first_event()
        common = self.common_fields(event, pid, tid, time, cpu)
        raw = padded(bytes(4) + raw)[4:]
        layout = [
            (Field.IDENTIFIER, None), (Field.IP, [ip]), (Field.TID, None), (Field.TIME, None),
            (Field.ADDR, [address]), (Field.ID, None), (Field.STREAM_ID, None), (Field.CPU, None),
            (Field.PERIOD, [period]), (Field.READ, self.read_field(event, counters)),
            (Field.CALLCHAIN, [len(chain), *chain]), (Field.RAW, self.pack("I", len(raw)) + raw),
            (Field.BRANCH_STACK, self.branch_field(event, branches, newest_branch_register, branch_counters)),
            (Field.REGS_USER, [abi, *registers] if registers else [0]),
            (Field.STACK_USER, self.stack_field(event, stack)),
            (Field.WEIGHT, [weight]), (Field.WEIGHT_STRUCT, [weight]), (Field.DATA_SRC, [data_source]),
            (Field.TRANSACTION, [transaction]),
            (Field.REGS_INTR, [abi, *interrupt_registers] if interrupt_registers else [0]),
            (Field.PHYS_ADDR, [physical_address]), (Field.CGROUP, [cgroup]),
            (Field.DATA_PAGE_SIZE, page_sizes[:1]),
            (Field.CODE_PAGE_SIZE, page_sizes[1:]), (Field.AUX, [0])]
        parts = (common.get(field, value) for field, value in layout if field in event.fields)
        self.raw(Type.SAMPLE, b"".join(p if isinstance(p, bytes) else self.words(p) for p in parts), mode)

    # Output

    def all_features(self):
        features = dict(self.features)
        if self.build_ids:
            features[Feature.BUILD_ID] = b"".join(self.build_ids)
        if self.groups:
            features[Feature.GROUP_DESC] = self.pack("I", len(self.groups)) + b"".join(self.groups)
        if any(event.name for event in self.events):
            features[Feature.EVENT_DESC] = self.pack("II", len(self.events), self.attr_size) + b"".join(
                event.attr + self.pack("I", 1) + self.string(event.name or "") + self.words([event.id])
                for event in self.events)
        return dict(sorted(features.items()))

    def compress(self, data, kind, piece_size=1001):
        """One zstd stream, cut into records without regard to those inside."""
        packed = subprocess.run(["zstd", "-1c"], input=data, capture_output=True, check=True).stdout
        pieces = (packed[start:start + piece_size] for start in range(0, len(packed), piece_size))
        if kind == Type.COMPRESSED2:
            pieces = (self.words([len(piece)]) + padded(piece) for piece in pieces)
        return b"".join(self.frame(kind, piece) for piece in pieces)

    def magic(self):
        return b"2ELIFREP" if self.big_endian else b"PERFILE2"

    def pipe_header(self):
        """All that precedes the records in the pipe format."""
        self.first_event()
        parts = [self.magic(), self.words([16])]
        parts += [self.frame(Type.ATTR, event.attr + self.words([event.id])) for event in self.events]
        for number, data in self.all_features().items():
            if number == Feature.TRACING_DATA:
                parts += [self.frame(Type.TRACING_DATA, self.pack("II", len(padded(data)), 0)), padded(data)]
            elif number == Feature.BUILD_ID:
                parts.append(data)
            else:
                parts.append(self.frame(Type.FEATURE, self.words([number]) + padded(data)))
        return b"".join(parts)

    def file_around(self, data):
        self.first_event()
        header_size, stride, features = 104, self.attr_size + 16, self.all_features()
        ids = self.words([event.id for event in self.events])
        attrs = b"".join(event.attr + self.words([header_size + 8 * index, 8])
                         for index, event in enumerate(self.events))
        data_offset = header_size + len(ids) + len(attrs)
        bitmap = sum(1 << number for number in features)
        header = self.words([header_size, stride, header_size + len(ids), len(attrs), data_offset, len(data),
                             0, 0, *(bitmap >> shift & (2**64 - 1) for shift in range(0, 256, 64))])
        table, offset = [], data_offset + len(data) + 16 * len(features)
        for section in features.values():
            table += [offset, len(section)]
            offset += len(section)
        return b"".join([self.magic(), header, ids, attrs, data, self.words(table), *features.values()])

    def to_bytes(self, pipe=False, compression=None):
        """compression is Type.COMPRESSED or Type.COMPRESSED2."""
        data = b"".join(self.records)
        if compression:
            self.features[Feature.COMPRESSED] = self.pack("5I", 0, 1, 1, 1, (len(data) // 4096 + 1) * 4096)
            data = self.compress(data, compression)
        return self.pipe_header() + data if pipe else self.file_around(data)

    def write(self, path, **options):
        """Takes the options of to_bytes(), and gives the path."""
        Path(path).write_bytes(self.to_bytes(**options))
        return Path(path)
