"""Inline chains in real programs and libraries of every architecture."""
import pytest

from support.line_chains import assert_same_as_llvm
from support.program import ARCHITECTURES, CORPUS


@pytest.mark.parametrize("arch", ARCHITECTURES)
def test_mix(arch):
    assert_same_as_llvm(CORPUS / arch / "symfs/opt/demo/mix")


@pytest.mark.parametrize("arch", ARCHITECTURES)
def test_libc(arch):
    debug_files = (CORPUS / arch / "symfs/usr/lib/debug").rglob("*.debug")
    assert_same_as_llvm(max(debug_files, key=lambda path: path.stat().st_size))
