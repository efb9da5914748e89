"""libreperf as its users get it: installed, found by pkg-config, and with the ABI that was promised."""
import os
import re
import subprocess

import pytest

from support.program import ARCHITECTURES, BUILD, ROOT, corpus, run, tiny
from support.sums import named_sums, report_sums

HEADER = (ROOT / "src/api/reperf.h").read_text()
STORED_ABI = ROOT / "tests/library/libreperf.abi"


def output(*command, **options):
    return subprocess.run(command, check=True, stdout=subprocess.PIPE, text=True, **options).stdout


@pytest.fixture(scope="module")
def root(tmp_path_factory):
    folder = tmp_path_factory.mktemp("root")
    output("meson", "install", "-C", BUILD, "--no-rebuild", "--tags", "runtime,devel", "--destdir", folder)
    return folder


@pytest.fixture(scope="module")
def library(root):
    return next(root.rglob("libreperf.so"))


@pytest.fixture(scope="module")
def flags(root, library):
    environment = {**os.environ, "PKG_CONFIG_LIBDIR": library.parent / "pkgconfig", "PKG_CONFIG_SYSROOT_DIR": root}
    return output("pkg-config", "--cflags", "--libs", "reperf", env=environment).split()


@pytest.fixture(scope="module")
def example(root, library, flags):
    output("gcc", "-std=c99", "-pedantic", "-Wall", "-Wextra", "-Werror", "-o", root / "top",
           ROOT / "docs/examples/top_functions.c", *flags, f"-Wl,-rpath,{library.parent}")
    return root / "top"


@pytest.mark.parametrize("arch", ARCHITECTURES)
def test_the_example_adds_up_as_report_does(example, arch):
    arguments = corpus(arch, "mix-dwarf")
    total, *rows = [line.split(maxsplit=2) for line in output(example, *arguments[1:]).splitlines()]
    sums = report_sums(arguments)
    assert len(sums) > 10 and int(total[0]) == sums[None]
    assert named_sums((name, period) for period, _, name in rows) == sums


def test_every_option_that_the_views_share_reaches_the_library(example):
    shared = set.intersection(*(set(re.findall(r"^  (?:-., |    )(--[\w-]+)", run(command, "--help").stdout, re.M))
                                for command in ("script", "report", "export")))
    unknown = {flag for flag in shared if "there is no option" in
               subprocess.run([example, *tiny("s390x")[1:], flag], capture_output=True, text=True).stderr}
    assert len(shared) > 25 and unknown == {"--input", "--timing", "--help"}


def test_the_header_is_also_cxx(flags):
    output("g++", "-fsyntax-only", "-Wall", "-Wextra", "-Werror", "-x", "c++", "-",
           *(flag for flag in flags if flag.startswith("-I")), input="#include <reperf.h>\n")


def test_it_exports_the_header_and_no_more(library):
    symbols = {line.split()[-1] for line in output("nm", "-D", "--defined-only", library).splitlines()}
    assert symbols - {"REPERF_1"} == {f"{name}@@REPERF_1" for name in re.findall(r"\b(reperf_\w+)\(", HEADER)}


def test_it_leaves_the_terminal_and_the_signals_alone(library):
    dynamic = output("readelf", "-d", library)
    assert "soname: [libreperf.so.1]" in dynamic and "curses" not in dynamic and "tinfo" not in dynamic
    imported = set(re.findall(r"\w+", output("nm", "-Du", library)))
    assert "mmap64" in imported and not imported & {"sigaction", "signal", "stdout", "puts", "printf"}


def compare_abi(old, new):
    """New functions and new enumerators are no break."""
    return subprocess.run(["abidiff", "--no-added-syms", old, new], capture_output=True, text=True)


def test_the_abi_is_the_stored_one(library, tmp_path):
    built, changed = tmp_path / "built.abi", tmp_path / "changed.abi"
    built.write_text(output(ROOT / "scripts/describe-abi", library))
    result = compare_abi(STORED_ABI, built)
    assert result.returncode == 0, result.stdout + result.stderr
    # The check can fail: here a member of struct reperf_sample has moved.
    text, count = re.subn(r"(offset-in-bits=')\d+('>\s*<var-decl name='period')", r"\g<1>8\2", built.read_text())
    changed.write_text(text)
    assert count and compare_abi(STORED_ABI, changed).returncode
