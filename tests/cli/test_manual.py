"""The manual's examples run and print what it shows; its links and the flags that it names exist."""
import functools
import os
import re
import shutil
import subprocess

import pytest

from support.accesses import memory_accesses
from support.manual import refused_flags
from support.program import BUILD, FIXTURES, ROOT, run
from support.schedules import parallel_program, random_schedule

PAGES = [ROOT / "README.md", *sorted(ROOT.glob("docs/*.md"))]
FENCED = re.compile(r"^ *```(\w*)\n(.*?)^ *```$", re.MULTILINE | re.DOTALL)
EXAMPLE = re.compile(r"(\w+=\S+ )*(build/)?reperf ")
FLAG = re.compile(r"(?<!\S)(--?[a-zA-Z][\w-]*)")

# Their blocks are scripts that record, which test_compare_recorded.py runs.
RUN_WHOLE = {"ci.md"}

# What the names in examples stand for, under tests/fixtures.
NAMES = {
    "perf.data": "x86_64/tiny-dwarf/perf.data",
    "before.data": "x86_64/tiny-dwarf/perf.data",
    "x86.data": "x86_64/tiny-dwarf/perf.data",
    "old.data": "i686/tiny-dwarf/perf.data",
    "after.data": "i686/tiny-dwarf/perf.data",
    "arm.data": "aarch64/tiny-dwarf/perf.data",
    "waits.data": "s390x/waits/perf.data",
    "waits-root": "s390x/symfs",
    "sysroot": "x86_64/symfs",
    "x86-root": "x86_64/symfs",
    "arm-root": "aarch64/symfs",
    "binary_cache": "x86_64/symfs",
    "rootfs": "x86_64/symfs",
    "rootfs-dbg": "x86_64/symfs",
    "app": "x86_64/symfs",
    "program": "x86_64/symfs/opt/demo/tiny",
    "tests": "..",
}

each_page = pytest.mark.parametrize("page", PAGES, ids=lambda page: page.name)


def prose(page):
    return FENCED.sub("", page.read_text())


def examples(language, block):
    """Each reperf command of a block with the output shown for it, which only console blocks have."""
    block = block.replace("\\\n", "")
    entries = re.split(r"^\$ ", block, flags=re.MULTILINE) if language == "console" else block.splitlines()
    parts = [entry.strip().partition("\n") for entry in entries]
    return [(command, shown) for command, _, shown in parts if EXAMPLE.match(command)]


def blocks_with_examples():
    for page in (page for page in PAGES if page.name not in RUN_WHOLE):
        text = page.read_text()
        for match in FENCED.finditer(text):
            if found := examples(*match.groups()):
                line = text.count("\n", 0, match.start()) + 1
                yield pytest.param(found, id=f"{page.name}:{line}")


def shows(output, shown):
    """Whether the shown lines follow one another in the output. A line of "..." stands for any number."""
    pattern = "".join(r"(?:.*\n)*?" if line.strip() == "..." else re.escape(line.rstrip()) + r" *\n"
                      for line in shown.splitlines())
    return re.search("^" + pattern, output, re.MULTILINE)


@pytest.fixture
def folder(tmp_path):
    for name, fixture in NAMES.items():
        (shutil.copy if (FIXTURES / fixture).is_file() else os.symlink)(FIXTURES / fixture, tmp_path / name)
    random_schedule(1).write(tmp_path / "sched.data")
    parallel_program().write(tmp_path / "parallel.data")
    (tmp_path / "fleet").mkdir()
    for name in "web1.data", "web2.data", "db1.data":
        shutil.copy(tmp_path / "perf.data", tmp_path / "fleet" / name)
    (tmp_path / "list.txt").write_text("fleet/web1.data\nfleet/db1.data\n")
    (tmp_path / "mapping.txt").write_text("com.example.Game -> a.a:\n")
    (tmp_path / "build").mkdir()
    (tmp_path / "build/reperf").symlink_to(BUILD / "reperf")
    (tmp_path / "kallsyms").write_text("ffffffff81000000 T _text\nffffffff81000000 T _stext\n")
    # As perf record does.
    for arch in ("x86_64", "i686"):
        run("buildid-cache", "-a", FIXTURES / arch / "symfs/opt/demo/tiny")
    return tmp_path


@pytest.mark.parametrize("block", blocks_with_examples())
def test_examples(block, folder, monkeypatch):
    if "mem.data" in block[0][0]:
        (folder / "accesses").mkdir()
        memory_accesses(folder / "accesses").write(folder / "mem.data")
    monkeypatch.setenv("PATH", str(folder / "build"), prepend=os.pathsep)
    for command, shown in block:
        result = subprocess.run(["bash", "-o", "pipefail", "-c", command], cwd=folder, stdin=subprocess.DEVNULL,
                                stdout=subprocess.PIPE, stderr=subprocess.STDOUT, text=True, timeout=120)
        assert result.returncode == 0, f"{command}\n{result.stdout}"
        assert shows(result.stdout, shown), f"{command}\n{result.stdout}"


@each_page
def test_no_example_escapes(page):
    """A command is run only if it starts a line of a fenced block, after a prompt in a console block alone."""
    written = re.findall(r"^(?: {4,}|\s*\$ )(?:build/)?reperf .*", page.read_text(), re.MULTILINE)
    found = [command for block in FENCED.findall(page.read_text()) for command, _ in examples(*block)]
    for line in written:
        assert any(command.startswith(line.strip(" \n$\\")) for command in found), line


def anchors(page):
    headings = re.findall(r"^#+ (.*)", prose(page), re.MULTILINE)
    return {re.sub(r"[^\w -]", "", heading.lower()).replace(" ", "-") for heading in headings}


@each_page
def test_links(page):
    for path, anchor in re.findall(r"\]\((?!\w+:)([^)#]*)#?([^)]*)\)", prose(page)):
        target = page.parent / path if path else page
        assert target.exists(), path
        assert not anchor or anchor in anchors(target), f"{path}#{anchor}"


@functools.cache
def flags_by_command():
    flags = {}
    for command in run("generate", "commands").stdout.split():
        rows = re.findall(r"^  (?:(-.), |    )--([\w-]+)", run(command, "--help").stdout, re.MULTILINE)
        flags[command] = {"--help"} | {flag for letter, name in rows for flag in (letter, f"--{name}", f"--no-{name}")}
    return flags


@functools.cache
def flags_of_recorders():
    helps = [subprocess.run(command, stdout=subprocess.PIPE, stderr=subprocess.STDOUT, text=True).stdout
             for command in (["perf", "record", "-h"], ["node", "--v8-options"])]
    return set(FLAG.findall("".join(helps)))


def listed_as_refused():
    """test_standing_in.py checks these."""
    return {flag for _, flag in refused_flags()}


def is_compiler_flag(flag):
    return re.match(r"-[fg].", flag) and subprocess.run(["gcc", flag, "-E", "-"], input=b"",
                                                        capture_output=True).returncode == 0


def is_refused(command, flag):
    return "not support" in run(command, flag, status=2).stderr


def missing_flags(span, sentence, subject):
    """The flags of a code span that do not exist. subject is the command that the page is about, or None."""
    known = flags_by_command()
    first = span.removeprefix("reperf ").replace("sched ", "sched-").split()[0]
    flags = FLAG.findall(span)
    if first in known and (span.startswith("reperf ") or first != "addr2line"):
        return [flag for flag in flags if flag not in known[first]]
    if not first.startswith("-"):
        return []  # Another program's command line.
    if subject:
        return [flag for flag in flags if flag not in known[subject] and not
                ("not supported" in sentence and is_refused(subject, flag))]
    anywhere = flags_of_recorders().union(*known.values())
    return [flag for flag in flags if flag not in anywhere | listed_as_refused() and not is_compiler_flag(flag)]


@each_page
def test_flags(page):
    subject = page.stem if page.stem in flags_by_command() else None
    sentences = re.split(r"(?<=[a-z`)]\.) ", prose(page).replace("\n", " "))
    assert [flag for sentence in sentences for span in re.findall(r"`([^`]+)`", sentence) if span.strip()
            for flag in missing_flags(span, sentence, subject)] == []
