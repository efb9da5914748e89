"""The command lines that both programs are given."""
from release.comparison import Case
from support.program import ARCHITECTURES, CORPUS, public_recordings

OWN_RECORDINGS = [f"{arch}/{path.parent.name}" for arch in ARCHITECTURES
                  for path in sorted(CORPUS.glob(f"{arch}/*/perf.data"))]
PUBLIC_RECORDINGS = [f"public/{entry['file']}" for entry in public_recordings() if int(entry["samples"])]

EVERYWHERE = ["script --header", "report --stdio", "doctor --json", "evlist -v", "buildid-list",
              "export --format folded"]
EXPORTS = [f"export --format {form}" for form in ("svg", "pprof", "firefox", "speedscope", "jsonl", "html")]

CORPUS_CASES = [
    *(Case(recording, line) for recording in OWN_RECORDINGS + PUBLIC_RECORDINGS for line in EVERYWHERE),
    *(Case(f"{arch}/mix-dwarf", line) for arch in ARCHITECTURES for line in EXPORTS),
]
