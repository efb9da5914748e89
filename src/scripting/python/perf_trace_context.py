"""Facts about the sample at hand that are not among a handler's arguments."""
from __future__ import annotations

from typing import TYPE_CHECKING

if TYPE_CHECKING:
    from driver import Context

_context: Context  # The driver sets it.
perf_script_context = _context  # noqa: F821

__all__ = ["common_flags", "common_lock_depth", "common_pc", "perf_config_get", "perf_sample_insn",
           "perf_sample_srccode", "perf_sample_srcline", "perf_script_context", "perf_set_itrace_options"]


def common_pc(context: Context) -> int:
    return context.common_byte(0)


def common_flags(context: Context) -> int:
    return context.common_byte(1)


def common_lock_depth(context: Context) -> int:
    """Linux has not recorded it since 2.6.38."""
    return 0


def perf_sample_insn(context: Context) -> bytes | None:
    return context.code()[3] or None


def perf_sample_srcline(context: Context) -> tuple[str | None, int]:
    return context.code()[:2]


def perf_sample_srccode(context: Context) -> tuple[str | None, int, str | None]:
    return context.code()[:3]


def perf_set_itrace_options(context: Context, options: str) -> int:
    """-1 is perf's answer for a recording that has no hardware trace to decode."""
    return -1


def perf_config_get(name: str) -> str | None:
    """As `perf config` gives it; None if it is not set, or if there is no perf."""
    import subprocess
    try:
        line = subprocess.run(["perf", "config", name], capture_output=True, text=True).stdout
    except OSError:
        return None
    return line.rstrip("\n").partition("=")[2] or None
