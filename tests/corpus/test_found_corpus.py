"""--find-functions on real recordings, against the symbols that were stripped."""
import shutil

import pytest

from support.found import judge_frames, strip
from support.program import ARCHITECTURES, CORPUS, corpus


@pytest.mark.parametrize("arch", ARCHITECTURES)
def test_frames_fall_in_their_own_functions(arch, tmp_path):
    symfs, bare = CORPUS / arch / "symfs", tmp_path / "symfs"
    shutil.copytree(symfs, bare, symlinks=True, ignore=shutil.ignore_patterns("debug"))
    for path in [*bare.rglob("mix"), *bare.rglob("libc.so.6")]:
        strip(path)
    arguments = [bare if argument == symfs else argument for argument in corpus(arch, "mix-dwarf")]
    verdict = judge_frames(arguments, symfs, ("mix", "libc.so.6"))
    print(arch, verdict)
    assert verdict.found > 1000, "the names were not stripped"
    assert verdict.right >= 0.98 * verdict.all and verdict.in_neighbour <= 0.005 * verdict.all
