"""Whole stacks on every recording of the corpus, with and without debug files."""
import json
import os
import shutil
import subprocess
import sys

import pytest

from support import stacks
from support.program import ARCHITECTURES, CORPUS, REPERF, ROOT, corpus, run


def check_stacks(program, folder):
    return subprocess.run([sys.executable, ROOT / "tests/tools/check-stacks", program, folder, "--whole", "98"],
                          capture_output=True, text=True)


@pytest.mark.parametrize("arch", ARCHITECTURES)
def test_stacks_agree_with_perf_and_gdb(arch):
    result = check_stacks(REPERF, CORPUS / arch)
    assert result.returncode == 0, result.stdout + result.stderr


def test_right_stacks_do_not_excuse_a_failure(tmp_path):
    """A sanitizer reports a leak only after the last stack is printed."""
    program = tmp_path / "failing"
    program.write_text(f'#!/bin/sh\n"{REPERF}" "$@"\nexit 99\n')
    program.chmod(0o755)
    result = check_stacks(program, CORPUS / "x86_64/tiny-dwarf")
    assert result.returncode == 1 and "status 99" in result.stderr


def unwound(arguments):
    """[(is whole, [address])]"""
    text = run("script", *arguments, "--no-inline", "-F", "+unwind").stdout
    return [("unwind:whole" in sample.header, [frame.address for frame in sample.frames])
            for sample in stacks.parse(text)]


@pytest.mark.parametrize("arch, recording", [(arch, "mix-dwarf") for arch in ARCHITECTURES]
                         + [("x86_64", "compat"), ("aarch64", "compat"), ("aarch64", "mix-cycles")])
def test_same_stacks_without_debug_files(arch, recording, tmp_path):
    """check-stacks cannot judge these, as it needs libc's local names."""
    symfs, arguments = CORPUS / arch / "symfs", corpus(arch, recording)
    shutil.copytree(symfs, tmp_path / "symfs", copy_function=os.symlink, ignore=shutil.ignore_patterns("debug"))
    bare = unwound([tmp_path / "symfs" if argument == symfs else argument for argument in arguments])
    assert sum(is_whole for is_whole, _ in bare) >= 0.98 * len(bare)
    for (is_whole, frames), (was_whole, known) in zip(bare, unwound(arguments), strict=True):
        if was_whole:
            assert frames == (known if is_whole else known[:len(frames)])


@pytest.mark.parametrize("missing", ["libdemo.so", "mix", "vdso"])
@pytest.mark.parametrize("arch", ARCHITECTURES)
def test_no_frame_is_invented_past_a_missing_binary(arch, missing, tmp_path):
    symfs, arguments = CORPUS / arch / "symfs", corpus(arch, "mix-dwarf")
    shutil.copytree(symfs, tmp_path / "symfs", copy_function=os.symlink, ignore=shutil.ignore_patterns(missing))
    fewer = arguments[:arguments.index("--vdso")] if missing == "vdso" else arguments
    guessed = unwound([tmp_path / "symfs" if argument == symfs else argument for argument in fewer])
    for (_, frames), (was_whole, known) in zip(guessed, unwound(arguments), strict=True):
        # An unrecognised signal trampoline is stepped back like a call.
        assert not was_whole or all(address in known or address + 1 in known for address in frames)


def test_chains_that_reach_a_versioned_entry_are_whole():
    """ppc64 always has a back chain, which leads to __libc_start_main@@GLIBC_2.34."""
    report = json.loads(run("doctor", "--json", *corpus("ppc64le", "mix-fp")).stdout)
    assert report["whole_stacks"] > 0.9 * report["judged_stacks"] > 500
