"""Recordings of made-up tracepoints."""
from support.synthetic import DEFAULT_FIELDS, TRACEPOINT, Field, Recording

COMMON_FIELDS = [("unsigned short common_type", 2, 0), ("unsigned char common_flags", 1, 0),
                 ("unsigned char common_preempt_count", 1, 0), ("int common_pid", 4, 1)]


def format_file(name, number, fields, print_format):
    """fields are (declaration, size, is_signed), and lie one after another."""
    lines, offset = [], 0
    for declaration, size, is_signed in COMMON_FIELDS + fields:
        lines.append(f"\tfield:{declaration};\toffset:{offset};\tsize:{size};\tsigned:{is_signed};\n")
        offset += size
    common, own = "".join(lines[:len(COMMON_FIELDS)]), "".join(lines[len(COMMON_FIELDS):])
    return f"name: {name}\nID: {number}\nformat:\n{common}\n{own}\nprint fmt: {print_format}\n"


def every_field(arch, states=(1,), sample_fields=Field(0), **sample):
    """The event demo:all, with a field of each kind, and a sample for each state."""
    word, size = ("I", 4) if arch == "armhf" else ("Q", 8)
    fields = [("short small", 2, 1), ("u64 big", 8, 0), ("void * owner", size, 0), ("char comm[TASK_COMM_LEN]", 8, 0),
              ("unsigned long args[2]", 2 * size, 0), ("s16 deltas[2]", 4, 1), ("__data_loc char[] path", 4, 0),
              ("__rel_loc char[] near", 4, 0), ("__data_loc u32[] cpus", 4, 0), ("int state", 4, 1),
              ("char rest[]", 0, 0)]
    print_format = ('"small=%hd comm=%s state=%s", REC->small, REC->comm, '
                    'REC->state ? __print_flags(REC->state, "|", { 1, "S" }, { 2, "D" }) : "R"')
    recording = Recording(arch)
    recording.add_event(None, DEFAULT_FIELDS | Field.RAW | sample_fields, type=TRACEPOINT, config=78)
    recording.set_tracepoints({"demo": [format_file("all", 78, fields, print_format)]}, long_size=size)
    end = 46 + 3 * size
    for state in states:
        payload = recording.pack(f"HBBihQ{word}8s2{word}2h3Ii", 78, 9, 2, 7, -2, 2**64 - 1, 0x1000, b"a b\0junk", 1, 2,
                                 -1, 3, 5 << 16 | end + 4, 4 << 16 | 17, 8 << 16 | end + 13, state)
        recording.sample(7, 0x1234, raw=payload + b"end\0/tmp\0rel\0" + recording.pack("2I", 5, 6), **sample)
    return recording
