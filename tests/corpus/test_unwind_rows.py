"""Unwind rows on each libc: CFI against readelf, and the code analyser against CFI."""
import os
import re
import subprocess

import pytest

from support.program import ARCHITECTURES, CORPUS
from support.unwinding import analyser_counts, check_cfi, percent

# REPERF_ONE_IN=1 compares every function.
ONE_IN = int(os.environ.get("REPERF_ONE_IN", 16))
FOLDERS = {"i686": "i386-*", "armhf": "arm-*", "ppc64le": "powerpc64le-*"}


def libc(arch):
    """The library and its debug file."""
    root = CORPUS / arch / "symfs/usr/lib"
    (path,) = root.glob(FOLDERS.get(arch, f"{arch}-*") + "/libc.so.6")
    notes = subprocess.run(["readelf", "-n", path], capture_output=True, text=True, check=True).stdout
    first, rest = re.search(r"Build ID: (..)(\w+)", notes).groups()
    return path, root / f"debug/.build-id/{first}/{rest}.debug"


@pytest.mark.parametrize("arch", ARCHITECTURES)
def test_cfi_agrees_with_readelf(arch):
    library, debug_file = libc(arch)
    assert check_cfi(arch, library, "eh_frame") + check_cfi(arch, debug_file, "debug_frame") > 5000


@pytest.mark.parametrize("arch", ARCHITECTURES)
def test_analyser_agrees_with_cfi(arch):
    counts = analyser_counts(*libc(arch), one_in=ONE_IN)
    assert counts["named-leaf"]["right"] > 5000
    # Only i386 leaves arguments on the stack across calls, so it alone suffers from one that does not return.
    slack = 4 if arch == "i686" else 1
    for trial, most_wrong, most_refused in (("named-leaf", 0.3, 1), ("named-caller", 0.3, 2),
                                            ("stripped-leaf", 1, 2), ("stripped-caller", 1.5, 4)):
        assert percent(counts[trial], "wrong") <= most_wrong * slack, counts
        assert percent(counts[trial], "refused") <= most_refused * slack, counts


def test_exidx_and_thumb_agree_with_cfi_and_mapping_symbols():
    counts = analyser_counts(*libc("armhf"), one_in=ONE_IN)
    assert counts["exidx"]["right"] > 100 and counts["exidx"]["wrong"] == 0
    assert percent(counts["thumb"], "right") > 99.5
