"""Reads an Arrow C stream into plain values, by the specification. Debian has no Arrow for Python."""
import ctypes
from ctypes import CFUNCTYPE, POINTER, c_char_p, c_int, c_int32, c_int64, c_uint8, c_uint64, c_void_p

NUMBERS = {b"i": c_int32, b"l": c_int64, b"L": c_uint64, b"tsu:UTC": c_int64}


class Schema(ctypes.Structure):
    pass


class Array(ctypes.Structure):
    pass


Schema._fields_ = [("format", c_char_p), ("name", c_char_p), ("metadata", c_void_p), ("flags", c_int64),
                   ("n_children", c_int64), ("children", POINTER(POINTER(Schema))), ("dictionary", c_void_p),
                   ("release", CFUNCTYPE(None, POINTER(Schema))), ("private_data", c_void_p)]
Array._fields_ = [("length", c_int64), ("null_count", c_int64), ("offset", c_int64), ("n_buffers", c_int64),
                  ("n_children", c_int64), ("buffers", POINTER(c_void_p)), ("children", POINTER(POINTER(Array))),
                  ("dictionary", c_void_p), ("release", CFUNCTYPE(None, POINTER(Array))), ("private_data", c_void_p)]


class Stream(ctypes.Structure):
    _fields_ = [("get_schema", CFUNCTYPE(c_int, c_void_p, POINTER(Schema))),
                ("get_next", CFUNCTYPE(c_int, c_void_p, POINTER(Array))),
                ("get_last_error", CFUNCTYPE(c_char_p, c_void_p))]


def items(array, buffer, kind, count):
    return ctypes.cast(array.buffers[buffer], POINTER(kind))[:count]


def bits(array, buffer):
    data = items(array, buffer, c_uint8, (array.length + 7) // 8)
    return [bool(data[i // 8] >> i % 8 & 1) for i in range(array.length)]


def stored_values(schema, array):
    children = {schema.children[i][0].name.decode(): values(schema.children[i][0], array.children[i][0])
                for i in range(schema.n_children)}
    if schema.format in NUMBERS:
        return items(array, 1, NUMBERS[schema.format], array.length)
    if schema.format == b"b":
        return bits(array, 1)
    if schema.format == b"+s":
        return [dict(zip(children, row)) for row in zip(*children.values(), strict=True)]
    offsets = items(array, 1, c_int32, array.length + 1)
    whole = ctypes.string_at(array.buffers[2], offsets[-1]) if schema.format == b"u" else children.popitem()[1]
    convert = {b"u": bytes.decode, b"+l": list, b"+m": lambda pairs: {pair["key"]: pair["value"] for pair in pairs}}
    return [convert[schema.format](whole[start:end]) for start, end in zip(offsets, offsets[1:])]


def values(schema, array):
    are_valid = bits(array, 0) if array.buffers[0] else [True] * array.length
    assert are_valid.count(False) == array.null_count and not array.offset
    return [value if valid else None for value, valid in zip(stored_values(schema, array), are_valid, strict=True)]


def batches(table, convert=values):
    capsule = table.__arrow_c_stream__()
    get_pointer = ctypes.PYFUNCTYPE(c_void_p, ctypes.py_object, c_char_p)(("PyCapsule_GetPointer", ctypes.pythonapi))
    address = get_pointer(capsule, b"arrow_array_stream")
    stream, schema, array = Stream.from_address(address), Schema(), Array()
    assert stream.get_schema(address, schema) == 0
    while not (failure := stream.get_next(address, array)) and array.release:
        yield convert(schema, array)
        array.release(array)
    schema.release(schema)
    if failure:
        raise OSError(stream.get_last_error(address).decode())


def read_rows(table):
    return [row for batch in batches(table) for row in batch]


def count_rows(table):
    return sum(batches(table, lambda schema, array: array.length))
