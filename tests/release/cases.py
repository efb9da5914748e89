"""Every command and format of the release, over the corpus."""
from release.case import Case
from support.program import ARCHITECTURES, CORPUS, public_recordings

OWN_RECORDINGS = [f"{arch}/{path.parent.name}" for arch in ARCHITECTURES
                  for path in sorted(CORPUS.glob(f"{arch}/*/perf.data"))]
PUBLIC_RECORDINGS = [f"public/{entry['file']}" for entry in public_recordings() if int(entry["samples"])]
SPECIMENS = [f"specimens/{name}" for name in ("every_field", "counter_group", "deferred_chains", "off_cpu",
                                              "tracepoint")]

# These show all that is read from a recording, and every frame that is found and named.
EVERYWHERE = ["script --header", "report --stdio", "doctor --json", "evlist -v", "export --format folded"]
# The other outputs start from the same frames, so they need a recording of each kind, not all.
VIEWS = ["doctor", "buildid-list --with-hits",
         *(f"export --format {form}" for form in ("svg", "pprof", "firefox", "speedscope", "jsonl", "html"))]
KINDS = ["aarch64/compat", "x86_64/group", "s390x/system-wide", "ppc64le/mix-fp",
         "public/quipper/perf.data.callgraph-3.8", "public/linuxtracepoints/perf.data",
         "public/simpleperf/perf_with_jit_symbol.data"]


def of_architecture(arch):
    return [
        *(Case(f"{arch}/tiny-dwarf", line) for line in VIEWS),
        Case(f"{arch}/tiny-dwarf", "annotate --stdio2"),
        Case(f"{arch}/tiny-dwarf", "annotate --by-line"),
        Case(f"{arch}/mix-dwarf", "annotate --stdio -d mix,libdemo.so"),
        Case(f"{arch}/mix-dwarf", "script -F +srcline"),
        Case(f"{arch}/mix-dwarf", "buildid-list"),
        Case(f"{arch}/mix-dwarf", f"diff {arch}/mix-fp/perf.data"),
        Case("", f"script -i {arch}/mix-dwarf/perf.data"),
        Case("", f"buildid-list -i {arch}/symfs/opt/demo/mix"),
        Case("", f"addr2line -afiC -e {arch}/symfs/opt/demo/mix -j .text 0 10 80 100 200 400 800 c00 1000"),
    ]


CORPUS_CASES = [
    *(Case(recording, line) for recording in OWN_RECORDINGS + PUBLIC_RECORDINGS + SPECIMENS for line in EVERYWHERE),
    *(Case(recording, line) for recording in KINDS for line in VIEWS),
    *(case for arch in ARCHITECTURES for case in of_architecture(arch)),
]
