"""Comparing a pack with what it was made from, and taking one apart."""
import ctypes
import struct
import subprocess

from support.program import run

START = b"REPERFPK\1\0\0\0"
END, MEMBER, HEADER, BINARIES, FRAMES, STACKS, RECORDS = range(1, 8)


def assert_pack_answers_alike(folder, source, commands):
    """source is the arguments that open a recording. The pack is read with none of the files that they name."""
    pack, nothing = folder / "the.pack", folder / "nothing"
    nothing.mkdir(exist_ok=True)
    run("pack", *source, "-o", pack)
    for command in commands:
        wanted = run(*command, *source)
        assert run(*command, "-i", pack, "--symfs", nothing).stdout == wanted.stdout, command
    return pack


def opened(pack):
    """The pack's sections, each as a byte of kind, four bytes of size and the contents. By docs/packs.md."""
    plain, position = b"", len(START)
    while position < len(pack):
        _, kind, size, stored = struct.unpack_from("<QIII", pack, position)
        position += 20 + stored
        plain += struct.pack("<BI", kind, size) + (zstd(pack[position - stored:position], "-d") if size else b"")
    return plain


def sections(plain):
    """The (kind, contents) pairs in what opened() gives."""
    while len(plain) >= 5:
        kind, size = struct.unpack_from("<BI", plain)
        yield kind, bytes(plain[5:5 + size])
        plain = plain[5 + size:]


def sealed(pairs):
    """A pack of these sections, with checksums that hold."""
    xxh3 = ctypes.CDLL("libxxhash.so.0").XXH3_64bits
    xxh3.restype, xxh3.argtypes = ctypes.c_uint64, [ctypes.c_char_p, ctypes.c_size_t]
    pack = START
    for kind, contents in pairs:
        stored = raw_zstd_frame(contents) if contents else b""
        checked = struct.pack("<III", kind, len(contents), len(stored)) + stored
        pack += struct.pack("<Q", xxh3(checked, len(checked))) + checked
    return pack


def raw_zstd_frame(data):
    """With blocks that are not compressed, which saves starting zstd for each."""
    step = 1 << 17
    blocks = (((len(data[at:at + step]) << 3) | (at + step >= len(data))).to_bytes(3, "little") + data[at:at + step]
              for at in range(0, len(data), step))
    return b"\x28\xb5\x2f\xfd\x00\x38" + b"".join(blocks)


def zstd(data, *options):
    return subprocess.run(["zstd", *options], input=data, capture_output=True, check=True).stdout
