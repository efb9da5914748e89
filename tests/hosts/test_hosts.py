"""Builds for other hosts print what the native build prints. scripts/test-hosts makes them."""
import os
import subprocess

import pytest

from support.program import ARCHITECTURES, BUILD, CORPUS, corpus, run, tiny

HOSTS = os.environ["REPERF_HOSTS"].split()
COMMANDS = [
    "script -F +srcline",
    "report --stdio --header",
    "report --stdio --no-children -s dso,sym,srcline",
    "annotate --stdio leaf",
    "doctor",
    "export --format folded",
    "export --format pprof",
    "export --format html",
]
LARGE_COMMANDS = [command for command in COMMANDS if not command.startswith("annotate")]


def check_same(host, args):
    native = run(*args, text=False)
    foreign = subprocess.run([BUILD / "hosts" / host / "reperf", *args], capture_output=True, timeout=600)
    assert native.stdout
    assert (foreign.returncode, foreign.stderr) == (0, native.stderr)
    assert foreign.stdout.splitlines(keepends=True) == native.stdout.splitlines(keepends=True)


@pytest.mark.parametrize("command", COMMANDS)
@pytest.mark.parametrize("arch", ARCHITECTURES)
@pytest.mark.parametrize("host", HOSTS)
def test_fixture(host, arch, command):
    check_same(host, [*command.split(), *tiny(arch)])


@pytest.mark.skipif(not CORPUS.is_dir(), reason="REPERF_CORPUS names no unpacked corpus")
@pytest.mark.parametrize("command", LARGE_COMMANDS)
@pytest.mark.parametrize("arch", ["x86_64", "s390x", "armhf"])
@pytest.mark.parametrize("host", HOSTS)
def test_libraries_and_kernel(host, arch, command):
    check_same(host, [*command.split(), *corpus(arch, "mix-dwarf")])
