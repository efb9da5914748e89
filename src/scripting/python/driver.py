"""Runs a script that was written for perf's Python interface. interpreter.c starts this.

reperf sends pickles whose instructions call the script's handlers, and the methods of Driver.
"""
from __future__ import annotations

import dis
import os
import pickle
import signal
import sys
from collections import deque
from importlib import import_module
from importlib.machinery import ModuleSpec, PathFinder
from operator import itemgetter
from types import FunctionType, ModuleType
from typing import Any, BinaryIO, Callable, Sequence

# The bits of handlers.c's enum plan_bit, on top of a letter.
PLAN_BASE, HAS_HANDLER, IS_UNHANDLED, NEEDS_STACK, NEEDS_DICT = 0x40, 1, 2, 4, 8
# What a tracepoint's handler gets before the fields. The last of them is the stack.
COMMON_ARGUMENTS, UNHANDLED_ARGUMENTS = 8, 3
TAKES_ANY_NUMBER = 4  # The flag of code that has *args.
OLD_SWITCH_ARGUMENTS, SWITCH_ARGUMENTS = 9, 11  # perf 6.0 added two about guests.
# With these a function can reach a variable that it does not name.
INDIRECT_NAMES = {"locals", "vars", "eval", "exec", "_getframe", "currentframe", "stack", "breakpoint", "set_trace"}


def argument_count(function: object) -> int | None:
    return getattr(getattr(function, "__code__", None), "co_argcount", None)


def may_read_argument(function: object, position: int) -> bool:
    """False only if it is sure that the function ignores it. A stack that is not read is not unwound."""
    if not isinstance(function, FunctionType) or function.__code__.co_argcount <= position:
        return True
    code = function.__code__
    name = code.co_varnames[position]
    operands = (instruction.argval for instruction in dis.get_instructions(code))
    return bool(INDIRECT_NAMES.intersection(code.co_names)) or any(
        operand == name or (isinstance(operand, tuple) and name in operand) for operand in operands)


def takes(function: FunctionType, count: int) -> bool:
    most = function.__code__.co_argcount
    return most - len(function.__defaults__ or ()) <= count and (
        count <= most or bool(function.__code__.co_flags & TAKES_ANY_NUMBER))


def positions_by_name(function: object, fields: list[str]) -> list[int] | None:
    """Where each argument is among perf's, for a handler that was written for a kernel with other fields.

    None if perf's arguments fit as they are, or if the names do not settle it.
    """
    count = COMMON_ARGUMENTS + len(fields)
    if not isinstance(function, FunctionType) or takes(function, count):
        return None
    names = function.__code__.co_varnames[:function.__code__.co_argcount]
    known = {name: COMMON_ARGUMENTS + place for place, name in enumerate([*fields, "perf_sample_dict"])}
    # Handlers from before perf 3.17 lack the stack.
    common = COMMON_ARGUMENTS - (len(names) >= COMMON_ARGUMENTS and names[COMMON_ARGUMENTS - 1] in known)
    if len(names) < common or len(names) > count or not all(name in known for name in names[common:]):
        return None
    return [*range(common), *(known[name] for name in names[common:])]


class Context:
    """The `context` of a handler. It is always about the sample at hand."""

    def __init__(self, talk: int) -> None:
        self.answers, self.questions = open(talk, "rb"), open(talk, "wb", closefd=False)
        self.machine: str | None = None
        # One number: the id of the sample's frame, then a byte each of common_flags and common_preempt_count.
        self.sample: deque[int] = deque(maxlen=1)
        self.known_code: dict[int, tuple[str | None, int, str | None, bytes]] = {}

    def tell(self, line: str) -> None:
        self.questions.write(line.encode() + b"\n")
        self.questions.flush()

    def common_byte(self, position: int) -> int:
        return self.sample[0] >> 8 * position & 0xff if self.sample else 0

    def code(self) -> tuple[str | None, int, str | None, bytes]:
        """The source file, the line's number and text, and the instruction."""
        if not self.sample:
            return None, 0, None, b""
        frame = self.sample[0] >> 16
        if frame not in self.known_code:
            self.tell(f"code {frame}")
            self.known_code[frame] = pickle.load(self.answers)
        return self.known_code[frame]


class HelperModules:
    """Imports Core, Util and the rest from reperf. A module of the user's own that has such a name comes first."""

    def __init__(self, sources: dict[str, str], context: Context) -> None:
        self.sources, self.context = sources, context

    def find_spec(self, name: str, path: Sequence[str] | None, target: ModuleType | None = None) -> ModuleSpec | None:
        if name not in self.sources:
            return None
        other = PathFinder.find_spec(name)
        if other and other.origin and "Perf-Trace-Util" not in other.origin:
            return None
        return ModuleSpec(name, self)  # type: ignore[arg-type]

    def create_module(self, spec: ModuleSpec) -> None:
        return None

    def exec_module(self, module: ModuleType) -> None:
        vars(module)["_context"] = self.context
        exec(compile(self.sources[module.__name__], f"<reperf>/{module.__name__}.py", "exec"), vars(module))


class Driver(pickle.Unpickler):
    intern = staticmethod(sys.intern)

    def __init__(self, samples: BinaryIO, context: Context, script: ModuleType) -> None:
        super().__init__(samples)
        self.context, self.script = context, vars(script)
        self.set_sample = context.sample.append
        self.adapted: dict[str, Callable[..., object]] = {}
        self.is_finished = False

    def handler(self, name: str) -> Callable[..., object] | None:
        function = self.script.get(name)
        return function if callable(function) else None

    def call(self, name: str, *arguments: object) -> None:
        function = self.handler(name)
        if function:
            function(*arguments)

    def persistent_load(self, name: str) -> Any:
        owner, _, attribute = name.partition(".")
        return getattr(self, attribute) if owner == "driver" else self.adapted.get(attribute, self.script[attribute])

    def adapt(self, name: str, positions: Sequence[int]) -> None:
        function, choose = self.script[name], itemgetter(*positions)
        self.adapted[name] = lambda *arguments: function(*choose(arguments))

    @staticmethod
    def copier(original: dict[str, object]) -> Callable[[], dict[str, object]]:
        return original.copy

    def define(self, event: str, field: str, is_flag: bool, delimiter: str | None, value: int,
               text: str | None) -> None:
        kind = "flag" if is_flag else "symbolic"
        if text is not None:
            self.call(f"define_{kind}_value", event, field, value, text)
        else:
            self.call(f"define_{kind}_field", event, field, *([delimiter] if is_flag else []))

    def plan_for_tracepoint(self, name: str, fields: list[str]) -> int:
        function = self.handler(name)
        plan, count, stack = HAS_HANDLER, COMMON_ARGUMENTS + len(fields), COMMON_ARGUMENTS - 1
        if not function:
            function = self.handler("trace_unhandled")
            plan, count, stack = HAS_HANDLER | IS_UNHANDLED, UNHANDLED_ARGUMENTS, UNHANDLED_ARGUMENTS - 1
        elif positions := positions_by_name(function, fields):
            self.adapt(name, positions)
            plan |= (NEEDS_STACK | NEEDS_DICT) * (count in positions)
        if argument_count(function) == count + 1:
            plan |= NEEDS_STACK | NEEDS_DICT
        return plan | NEEDS_STACK * may_read_argument(function, stack) if function else 0

    def plan_for(self, full_name: str | None, fields: list[str] | None) -> int:
        name = (full_name or "").partition(".")[2]
        if fields is not None:
            return self.plan_for_tracepoint(name, fields)
        function = self.handler(name)
        if name == "context_switch" and isinstance(function, FunctionType) and not takes(function, SWITCH_ARGUMENTS):
            self.adapt(name, range(OLD_SWITCH_ARGUMENTS))
        return HAS_HANDLER | NEEDS_STACK | NEEDS_DICT if function else 0

    def plan(self, machine: str | None, *handlers: tuple[str | None, list[str] | None]) -> None:
        """Starts a recording. Each handler is its name and, for a tracepoint, the names of its fields."""
        self.context.machine = machine
        self.adapted.clear()
        self.context.tell("".join(chr(PLAN_BASE | self.plan_for(*handler)) for handler in handlers))

    def end_recording(self) -> None:
        self.context.sample.clear()
        self.context.known_code.clear()
        self.context.tell("done")

    def finish(self) -> None:
        self.is_finished = True

    def run(self, samples: Any) -> None:
        self.script["perf_script_context"] = self.context
        self.call("trace_begin")
        if self.script.get("perf_db_export_mode"):
            self.script = import_module("reperf_db_export").Tables(self.script).handlers()
        # At the first Ctrl-C reperf stops reading, and the script is to print what it has.
        if signal.getsignal(signal.SIGINT) is signal.default_int_handler:
            signal.signal(signal.SIGINT, lambda *_: signal.signal(signal.SIGINT, signal.SIG_DFL))
        while not self.is_finished and samples.peek(1):
            self.load()
        if self.is_finished:
            self.call("trace_end")


def hide_own_frames(kind: type[BaseException], error: BaseException, trace: Any) -> None:
    while trace and trace.tb_frame.f_globals is globals():
        trace = trace.tb_next
    sys.__excepthook__(kind, error.with_traceback(trace), trace)


def main(samples: BinaryIO, sources: dict[str, str]) -> None:
    context = Context(int(sys.argv[2]))
    for file in samples, context.answers:
        os.set_inheritable(file.fileno(), False)
    del sys.argv[:3]
    sys.path.insert(0, os.path.dirname(os.path.realpath(sys.argv[0])))
    sys.meta_path.insert(0, HelperModules(sources, context))
    sys.excepthook = hide_own_frames
    signal.signal(signal.SIGPIPE, signal.SIG_DFL)

    script = ModuleType("__main__")
    script.__file__ = sys.argv[0]
    sys.modules["reperf_driver"], sys.modules["__main__"] = sys.modules["__main__"], script
    with open(sys.argv[0], "rb") as file:
        code = compile(file.read(), sys.argv[0], "exec", dont_inherit=True)
    exec(code, vars(script))
    Driver(samples, context, script).run(samples)
