"""Where this build means to differ from the release. Any other difference fails the comparison."""
import hashlib
import re
from dataclasses import dataclass

ART_DEFAULTS_OFF = ["--art-frames", "--no-merge-methods"]
# For each view for people, the flags that turn off what it has come to do by default. This build
# must draw the release's stacks with them, and the release's totals without them.
NAME_DEFAULTS_OFF = ["--no-find-functions", "--no-inline-scopes"]
NEW_DEFAULTS_OFF = {
    "svg": [*ART_DEFAULTS_OFF, *NAME_DEFAULTS_OFF, "--no-merge-rare-threads"],
    "firefox": [*ART_DEFAULTS_OFF, *NAME_DEFAULTS_OFF],
    "speedscope": [*ART_DEFAULTS_OFF, *NAME_DEFAULTS_OFF],
    "html": [*ART_DEFAULTS_OFF, *NAME_DEFAULTS_OFF],
}


@dataclass(frozen=True)
class Difference:
    """A wrong result of the release. With it corrected, the outputs must be the same to the byte."""
    wrong: str  # What the release got wrong, in a sentence.
    cases: str  # A pattern for the whole name of each case in which it shows: "RECORDING: COMMAND LINE".
    old: str  # A pattern for the release's text, in which ^ and $ match at each line.
    new: str  # What stands in its place, as for re.sub.

    def applies_to(self, case):
        return re.fullmatch(self.cases, case.name) is not None

    def correct(self, case, released, current):
        return re.sub(self.old, self.new, released, flags=re.MULTILINE)


def digest(text):
    return hashlib.sha256(text.encode()).hexdigest()[:12]


@dataclass(frozen=True)
class Resummed:
    """For a correction that no pattern can describe, such as a longer stack that moves all of a report's figures.

    It accepts one output for each case, so the next change to that output fails again. Show the
    correction itself with a Difference in `script`, or in a test against an independent answer.
    """
    wrong: str
    digests: dict  # By the name of the case. A failing case prints its entry.

    def applies_to(self, case):
        return case.name in self.digests

    def correct(self, case, released, current):
        return current if digest(current) == self.digests[case.name] else released


# A row that corrects nothing fails. For example:
#   Difference("A thread that is named by exec kept its parent's name",
#              r"x86_64/compat: script.*", r"^sh( +212 )", r"mix\1"),
DIFFERENCES = [
    Resummed("doctor took no recorded chain for whole or cut, and missed nameless frames outside ordinary files", {
        "aarch64/mix-cycles: doctor --json": "cbb229e77abd",
        "aarch64/mix-fp: doctor --json": "e3a72ccd6109",
        "armhf/mix-dwarf: doctor --json": "e4718fd33c13",
        "armhf/mix-fp: doctor --json": "136686ddec8c",
        "i686/mix-dwarf: doctor --json": "b82fb9c83cf5",
        "i686/mix-fp: doctor --json": "cb5c41d3d4da",
        "mips64el/mix-dwarf: doctor --json": "b0ef0234b425",
        "mips64el/mix-fp: doctor --json": "a03ba4b0d092",
        "ppc64le/mix-fp: doctor --json": "5d0784d2fba5",
        "ppc64le/mix-fp: doctor": "bc4215cf3907",
        "public/linux-perf-data/fibo.compressed2.pipe.data: doctor --json": "aa1914d84f4c",
        "public/linuxtracepoints/perf.data: doctor": "680890cd111f",
        "public/quipper/perf.data.armv7-3.4: doctor --json": "5ff5e330bb6f",
        "public/quipper/perf.data.callgraph-3.8: doctor --json": "1d654754b36e",
        "public/quipper/perf.data.callgraph-3.8: doctor": "9eb4f71a3fa6",
        "public/quipper/perf.data.lost_samples-4.4: doctor --json": "19feb83ad2bb",
        "public/quipper/perf.data.raw_callgraph_branch-3.4: doctor --json": "e609b3183d40",
        "public/simpleperf/perf_merge1.data: doctor --json": "278adb4a7ba3",
        "public/simpleperf/perf_with_add_counter.data: doctor --json": "70b27d302ec0",
        "public/simpleperf/perf_with_callchain_record.data: doctor --json": "5d3db5e1f00d",
        "public/simpleperf/perf_with_jit_symbol.data: doctor --json": "f8376e4e975a",
        "public/simpleperf/perf_with_jit_symbol.data: doctor": "522fb8814160",
        "riscv64/mix-fp: doctor --json": "5524d2ed513d",
        "s390x/compressed: doctor --json": "9b15a0ba4b74",
        "s390x/mix-dwarf: doctor --json": "01ff90e51a5a",
        "s390x/mix-fp: doctor --json": "21f83a07bfa0",
        "s390x/pipe: doctor --json": "1fcb8328f742",
        "s390x/system-wide: doctor --json": "b784ae82fcef",
        "s390x/system-wide: doctor": "470d45b39e26",
        "specimens/counter_group: doctor --json": "32497377ffa9",
        "specimens/deferred_chains: doctor --json": "13155a17b309",
        "specimens/off_cpu: doctor --json": "a56502bf2177",
        "specimens/tracepoint: doctor --json": "6a6167fd0d52",
        "x86_64/mix-fp: doctor --json --max-stack 2 --no-demangle --dsos mix": "8e854ac2386c",
        "x86_64/mix-fp: doctor --json --verbose --dsos mix": "a396c81c46d8",
        "x86_64/mix-fp: doctor --json": "758078a803d8",
    }),
    Difference("An address outside every mapping of the kernel was put in [kernel.kallsyms]",
               r"(armhf/mix-(dwarf|fp)|public/quipper/perf.data.lost_samples-4.4): script (--header|-F \+srcline)"
               r"|: script -i armhf/mix-dwarf/perf.data",
               r" (be\w{6}|f0\w{6}|7f\w{10}) \[unknown\] \(\[kernel.kallsyms\]\)", r" \1 [unknown] ([unknown])"),
    Resummed("The same addresses were summed under [kernel.kallsyms]", {
        "armhf/mix-dwarf: export --format folded": "7ed75f34b54b",
        "armhf/mix-dwarf: report --stdio": "1ff5ca037b28",
        "armhf/mix-fp: export --format folded": "cbf53f602c98",
        "armhf/mix-fp: report --stdio": "80229766f44c",
        "public/quipper/perf.data.lost_samples-4.4: export --format folded": "2915bdb9c667",
        "public/quipper/perf.data.lost_samples-4.4: report --stdio": "32e640792617",
    }),
    Difference("A high address in a user's call chain was marked as the kernel's",
               r"public/quipper/perf.data.callgraph-3.8: report --stdio", r"(\[unknown\] +)\[k\]", r"\1[.]"),
    Difference("brstacksym began with a blank that perf does not print", r".*: script .*brstacksym",
               r"^( *\d+ )? (?=\[unknown\]/)", r"\1"),
    Resummed("The names of Android's linker stayed mangled behind their prefix", {
        "public/simpleperf/perf_merge1.data: export --format folded": "9f26f9e0ca81",
        "public/simpleperf/perf_merge1.data: report --stdio": "c9b5966f2e13",
        "public/simpleperf/perf_with_callchain_record.data: export --format folded": "3402cdf59a95",
        "public/simpleperf/perf_with_callchain_record.data: report --stdio": "cafd24f8f344",
    }),
    Resummed("simpleperf's date and device were not shown; these cases show its other corrections too", {
        "public/simpleperf/perf_merge1.data: script --header": "9b3e2c80dfad",
        "public/simpleperf/perf_with_add_counter.data: script --header": "591b3af77877",
        "public/simpleperf/perf_with_arm_regs.data: script --header": "4c714568c6da",
        "public/simpleperf/perf_with_callchain_record.data: script --header": "ae756a14007b",
        "public/simpleperf/perf_with_jit_symbol.data: export --format pprof": "370037060661",
        "public/simpleperf/perf_with_jit_symbol.data: script --header": "0f74f902a1e9",
        "public/simpleperf/perf_with_trace_offcpu_v2.data: script --header": "06f75efe7d77",
        "public/simpleperf/perf_with_tracepoint_event.data: script --header": "78a95f9304a1",
    }),
    Resummed("simpleperf's short build ids were padded with zeros", {
        "public/simpleperf/perf_test_max_stack_and_percent_limit.data: doctor --json": "a4e1f83ba1fc",
        "public/simpleperf/perf_with_jit_symbol.data: buildid-list --with-hits": "a583f22fe347",
    }),
    Resummed("simpleperf's events did not have the names that they were recorded with", {
        "public/simpleperf/perf_test_max_stack_and_percent_limit.data: evlist -v": "eaf92691fe51",
        "public/simpleperf/perf_test_max_stack_and_percent_limit.data: report --stdio": "d58389c65a36",
        "public/simpleperf/perf_test_max_stack_and_percent_limit.data: script --header": "96a949e51368",
        "public/simpleperf/perf_with_symbols.data: evlist -v": "e165005f1c0f",
        "public/simpleperf/perf_with_symbols.data: report --stdio": "d42064084bb4",
        "public/simpleperf/perf_with_symbols.data: script --header": "10d4a1aecdd6",
        "public/simpleperf/perf_with_symbols_for_nonzero_minvaddr_dso.data: evlist -v": "e165005f1c0f",
        "public/simpleperf/perf_with_symbols_for_nonzero_minvaddr_dso.data: report --stdio": "661236c7b16c",
        "public/simpleperf/perf_with_symbols_for_nonzero_minvaddr_dso.data: script --header": "a0acf2bc9fec",
        "public/simpleperf/perf_with_trace_offcpu_v2.data: evlist -v": "170b547fb836",
        "public/simpleperf/perf_with_trace_offcpu_v2.data: report --stdio": "14fbf3498d6e",
        "public/simpleperf/perf_with_two_event_types.data: evlist -v": "dca290ceb323",
        "public/simpleperf/perf_with_two_event_types.data: report --stdio": "589609ebd072",
        "public/simpleperf/perf_with_two_event_types.data: script --header": "77d6b68c0e0e",
    }),
    Resummed("ART's JIT code was in pieces, each called [JIT] tid N", {
        "public/simpleperf/perf_with_jit_symbol.data: export --format jsonl": "db82cbced4c2",
        "public/simpleperf/perf_with_jit_symbol.data: report --stdio": "0573239c9c69",
    }),
    Resummed("On Android, a library without names was sent to a distribution's debug packages", {
        "public/simpleperf/perf_with_trace_offcpu_v2.data: doctor --json": "ae6103f43e42",
    }),
]
