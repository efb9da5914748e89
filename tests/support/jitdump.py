"""Writes the jit-PID.dump files of a runtime."""
import struct

LOAD, MOVE, DEBUG_INFO = range(3)
V8_PADDING = 0xdeadbeef


class Jitdump:
    def __init__(self, big_endian=False, padding=0):
        self.order = ">" if big_endian else "<"
        self.data = self.pack("6IQQ", 0x4a695444, 1, 40, 62, padding, 7, 0, 0)
        self.loads = 0

    def pack(self, layout, *values):
        return struct.pack(self.order + layout, *values)

    def record(self, kind, time, body):
        self.data += self.pack("IIQ", kind, 16 + len(body), time) + body

    def load(self, time, start, name, code, lines=(), pid=7):
        """lines: (address, line, file name as bytes). Gives the code's index."""
        if lines:
            self.record(DEBUG_INFO, time, self.pack("QQ", start, len(lines)) + b"".join(
                self.pack("QII", address, line, 0) + file + b"\0" for address, line, file in lines))
        self.loads += 1
        self.record(LOAD, time, self.pack("II4Q", pid, pid, start, start, len(code), self.loads) +
                    name.encode() + b"\0" + code)
        return self.loads

    def move(self, time, index, start, size):
        self.record(MOVE, time, self.pack("II5Q", 7, 7, start, 0, start, size, index))
