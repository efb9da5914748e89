"""Where things are, and how tests run reperf."""
import csv
import os
import subprocess
from pathlib import Path

ROOT = Path(__file__).resolve().parents[2]
BUILD = Path(os.environ.get("REPERF_BUILD", ROOT / "build")).resolve()
REPERF = BUILD / "reperf"
FIXTURES = ROOT / "tests/fixtures"
# The unpacked corpus, which only tests/corpus and tests/release use.
CORPUS = Path(os.environ.get("REPERF_CORPUS", ROOT / "build/corpus")).resolve()
CASES = Path(os.environ.get("REPERF_CASES", CORPUS / "cases")).resolve()
ARCHITECTURES = ["i686", "x86_64", "aarch64", "armhf", "s390x", "riscv64", "ppc64le", "mips64el"]


def run(*args, status=0, launcher=(), **options):
    """Run reperf, check its exit status (unless that is None) and return the finished process."""
    options = {"text": True, "errors": "replace", "timeout": 120, **options}
    if not options["text"]:
        del options["errors"]
    result = subprocess.run([*launcher, REPERF, *map(str, args)], capture_output=True, **options)
    assert status is None or result.returncode == status, result.stderr
    return result


def tiny(arch):
    """The arguments that open an architecture's fixture, a recording of src/tiny.c."""
    return ["-i", FIXTURES / arch / "tiny-dwarf/perf.data", "--symfs", FIXTURES / arch / "symfs"]


def corpus(arch, recording):
    """The arguments that open a recording of the corpus with everything that it needs."""
    bundle = CORPUS / arch
    vdsos = [arg for vdso in sorted(bundle.glob("vdso/*")) for arg in ("--vdso", vdso)]
    return ["-i", bundle / recording / "perf.data", "--symfs", bundle / "symfs",
            "--kallsyms", bundle / "kallsyms", *vdsos]


def require_corpus():
    missing = [name for name in (*ARCHITECTURES, "public") if not (CORPUS / name).is_dir()]
    if missing:
        raise FileNotFoundError(f"{CORPUS} lacks {', '.join(missing)}: unpack the corpus there, or set REPERF_CORPUS")


def public_recordings():
    """The rows of the manifest of other projects' recordings."""
    return list(csv.DictReader((CORPUS / "public/MANIFEST.tsv").read_text().splitlines(), delimiter="\t"))
