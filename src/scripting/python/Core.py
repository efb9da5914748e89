"""Words for a tracepoint's numbers, and small containers. Scripts import all of it, `defaultdict` included."""
from collections import defaultdict
from typing import Any as _Any


def autodict() -> _Any:
    """A dict in which every missing key holds another."""
    return defaultdict(autodict)


# By event and field: "values" maps numbers to words, and "delim" is what stands between two flags.
flag_fields = autodict()
symbolic_fields = autodict()

# The bits of common_flags().
trace_flags = {0: "NONE", **{1 << bit: name for bit, name in enumerate(
    ["IRQS_OFF", "IRQS_NOSUPPORT", "NEED_RESCHED", "HARDIRQ", "SOFTIRQ"])}}


def define_flag_field(event_name: str, field_name: str, delim: str) -> None:
    flag_fields[event_name][field_name]["delim"] = delim


def define_flag_value(event_name: str, field_name: str, value: int, field_str: str) -> None:
    flag_fields[event_name][field_name]["values"][value] = field_str


def define_symbolic_field(event_name: str, field_name: str) -> None:
    symbolic_fields[event_name][field_name].setdefault("values", autodict())


def define_symbolic_value(event_name: str, field_name: str, value: int, field_str: str) -> None:
    symbolic_fields[event_name][field_name]["values"][value] = field_str


def _join_flags(words: "dict[int, str]", value: int, between: str) -> str:
    if not value:
        return words.get(0, "")
    found = []
    for mask in sorted(filter(None, words)):
        if value & mask == mask:
            found.append(words[mask])
            value ^= mask
    return between.join(found)


def flag_str(event_name: str, field_name: str, value: int) -> str:
    field = flag_fields[event_name][field_name]
    return _join_flags(field.get("values", {}), value, f" {field['delim']} " if field.get("delim") else "")


def symbol_str(event_name: str, field_name: str, value: int) -> str:
    return str(symbolic_fields[event_name][field_name].get("values", {}).get(value, ""))


def trace_flag_str(value: int) -> str:
    return _join_flags(trace_flags, value, " | ")


def taskState(state: int) -> str:
    return {0: "R", 1: "S", 2: "D", 64: "DEAD"}.get(state, "Unknown")


class EventHeaders:
    """A handler's common arguments, kept together."""

    def __init__(self, common_cpu: int, common_secs: int, common_nsecs: int, common_pid: int, common_comm: str,
                 common_callchain: object) -> None:
        self.cpu, self.secs, self.nsecs = common_cpu, common_secs, common_nsecs
        self.pid, self.comm, self.callchain = common_pid, common_comm, common_callchain

    def ts(self) -> int:
        return self.secs * 1_000_000_000 + self.nsecs

    def ts_format(self) -> str:
        return f"{self.secs}.{self.nsecs // 1000}"
