"""Times, futex constants, and the names of system calls and errors. Scripts import all of it, `os` included."""
import errno
import functools as _functools
import os  # noqa: F401
import sys as _sys

FUTEX_WAIT, FUTEX_WAKE = 0, 1
FUTEX_PRIVATE_FLAG, FUTEX_CLOCK_REALTIME = 1 << 7, 1 << 8
FUTEX_CMD_MASK = ~(FUTEX_PRIVATE_FLAG | FUTEX_CLOCK_REALTIME)
NSECS_PER_SEC = 10**9


def avg(total: float, n: float) -> float:
    return total / n


def nsecs(secs: int, nsecs: int) -> int:
    return NSECS_PER_SEC * secs + nsecs


def nsecs_secs(nsecs: int) -> float:
    return nsecs / NSECS_PER_SEC


def nsecs_nsecs(nsecs: int) -> int:
    return nsecs % NSECS_PER_SEC


def nsecs_str(nsecs: int) -> "tuple[str]":
    """A tuple of one text, as scripts have always had it."""
    return ("%5d.%09d" % divmod(nsecs, NSECS_PER_SEC),)


def add_stats(dict: "dict[object, tuple[float, float, float, int]]", key: object, value: float) -> None:
    """Keeps the least, the most, an average that weighs the newest value by half, and the count."""
    if key in dict:
        least, most, average, count = dict[key]
        dict[key] = min(least, value), max(most, value), (average + value) / 2, count + 1
    else:
        dict[key] = value, value, value, 1


def clear_term() -> None:
    print("\033[H\033[2J")


def strerror(nr: int) -> str:
    return errno.errorcode.get(abs(nr), f"Unknown {nr} errno")


@_functools.lru_cache(maxsize=None)
def _audit_machine(machine: str) -> int:
    """The audit library's number for what `uname -m` prints; negative if there is none."""
    try:
        import audit  # type: ignore[import]
    except ImportError:
        print("reperf: system calls are shown by number; install python3-audit for their names", file=_sys.stderr)
        return -1
    try:
        return int(audit.audit_name_to_machine(machine))
    except OSError:
        return -1


def syscall_name(id: int) -> str:
    """By the table of the machine that was recorded."""
    machine = _audit_machine(globals()["_context"].machine or "")
    try:
        return (machine >= 0 and _sys.modules["audit"].audit_syscall_to_name(id, machine)) or str(id)
    except (OSError, OverflowError, TypeError):
        return str(id)
