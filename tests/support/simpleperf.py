"""Writes recordings as simpleperf does, with the names of their functions inside."""
import struct

from support.specimens import SIMPLEPERF_FILE, SIMPLEPERF_META_INFO
from support.synthetic import DEFAULT_FIELDS, USER, Field, Recording

KERNEL, MODULE, ELF, DEX, SYMBOL_MAP = range(5)
GENERATED_CODE = 0x4000
FUNCTION_SIZE = 16
PID = 7


def embedded_file(path, kind, lowest, symbols, tail):
    """symbols maps names to addresses. tail is what follows them, which depends on the kind and the version."""
    body = path.encode() + struct.pack("<xIQI", kind, lowest, len(symbols)) + b"".join(
        struct.pack("<QI", address, FUNCTION_SIZE) + name.encode() + b"\0" for name, address in symbols.items()) + tail
    return struct.pack("<I", len(body)) + body


class App(Recording):
    """One process, whose files each get an address range of their own."""

    def __init__(self, **meta_info):
        super().__init__(arch="aarch64")
        self.add_event(None, DEFAULT_FIELDS | Field.CALLCHAIN, exclude_kernel=1)
        meta_info = {"event_type_info": "cpu-clock,1,0", **meta_info}
        self.features[SIMPLEPERF_META_INFO] = "".join(f"{key}\0{value}\0" for key, value in meta_info.items()).encode()
        self.features[SIMPLEPERF_FILE] = b""
        self.next_start = 0x100000
        self.comm(PID, "app")

    def add_file(self, path, *names, start=None):
        """The kind follows from the path. Gives an address in each function."""
        start = start or self.next_start
        self.next_start += 0x10000
        is_jit, is_dex = "_cache:" in path or "TemporaryFile" in path, path.endswith((".jar", "classes.dex"))
        offsets = [FUNCTION_SIZE * number for number in range(len(names))]
        symbols = {name: offset + start * is_jit for name, offset in zip(names, offsets)}
        self.features[SIMPLEPERF_FILE] += embedded_file(path, DEX if is_dex else ELF, 0, symbols,
                                                        bytes(4 if is_dex else 8))
        self.mmap(PID, start, 0x10000, path, protection=GENERATED_CODE if is_jit else 5)
        return [start + offset + 4 for offset in offsets]

    def stack(self, *addresses):
        """Leaf first."""
        self.sample(PID, addresses[0], chain=[USER, *addresses])
