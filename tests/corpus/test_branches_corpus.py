"""Real branch stacks, against objdump and against sums that are made here from the bare branches."""
import functools
import re
import subprocess
from collections import Counter

import pytest

from support.packs import assert_pack_answers_alike
from support.program import CASES, CORPUS, run

LBR = CASES / "lbr"
QUIPPER = CORPUS / "public/quipper"


@pytest.fixture(scope="module")
def gzip(tmp_path_factory):
    """The recording has no build ids, so its program must be at its recorded path."""
    symfs = tmp_path_factory.mktemp("lbr")
    (symfs / "export/hda3/tmp").mkdir(parents=True)
    (symfs / "export/hda3/tmp/test.binary").symlink_to(LBR / "test.binary")
    return ("-i", LBR / "test.lbr", "--symfs", symfs)


@functools.cache
def histories(*source):
    """For each sample, its (source, target, is predicted, cycles), the oldest first."""
    lines = run("script", *source, "-F", "brstack").stdout.splitlines()
    return [[(int(parts[0], 16), int(parts[1], 16), parts[2] == "P", int(parts[5]))
             for parts in (word.split("/") for word in reversed(line.split()))] for line in lines]


def test_instructions_are_objdumps(gzip):
    listing = subprocess.run(["objdump", "-dw", "--insn-width=16", LBR / "test.binary"], capture_output=True, text=True,
                             check=True).stdout
    code = {int(address, 16): raw.split() for address, raw in re.findall(r"^ +(\w+):\t([^\t\n]+)", listing, re.M)}
    text = run("script", *gzip, "-F", "brstackinsn", "--max-blocks", "2").stdout
    listed = set(re.findall(r"^\t(\w{16})\tinsn: ([^\t\n]+)", text, re.M))
    assert len(listed) > 1000 and all(code[int(address, 16)] == raw.split() for address, raw in listed)
    taken = [source for history in histories(*gzip) for source, *_ in history[-3:] if source in code]
    marked = [int(address, 16) for address in re.findall(r"^\t(\w{16})\t.*\t#", text, re.M)]
    assert not Counter(marked) - Counter(taken) and len(marked) > 0.99 * len(taken)


def test_shares_of_branches(gzip):
    text = run("annotate", *gzip, "--no-source", "longest_match").stdout
    addresses = [int(address, 16) for address in re.findall(r" : +(\w+): ", text)]
    blocks = Counter((before[1], now[0], now[2]) for history in histories(*gzip)
                     for before, now in zip(history, history[1:])
                     if addresses[0] <= before[1] <= now[0] <= addresses[-1])
    shown = re.findall(r" : +(\w+): .* -([\d.]+)% \(p:([\d.]+)%\)", text)
    assert len(shown) > 15
    for address, share, predicted in shown:
        here = int(address, 16)
        passes = sum(count for (start, end, _), count in blocks.items() if start <= here <= end)
        taken = [sum(count for (_, end, flag), count in blocks.items() if end == here and flag == wanted)
                 for wanted in (False, True)]
        assert (share, predicted) == (f"{100 * sum(taken) / passes:.2f}", f"{100 * taken[1] / sum(taken):.2f}")


def test_total_cycles(tmp_path):
    """The kernel has no symbols, so they are made up and named after their addresses."""
    source = ("-i", QUIPPER / "perf.data.branch-4.14")
    starts = range(0xffffffffb4201000, 0xffffffffb4d00000, 0x4000)
    (tmp_path / "kallsyms").write_text("ffffffffb4200000 T _text\n" + "".join(f"{at:x} T at_{at:x}\n" for at in starts))
    cycles = Counter()
    for history in histories(*source):
        for address, _, _, count in history:
            cycles[address] += count
    text = run("report", *source, "--kallsyms", tmp_path / "kallsyms", "--total-cycles", "-q").stdout
    shown = {int(start, 16) + int(offset): share
             for share, start, offset in re.findall(r"^ *(\S+)%.*-> at_(\w+)\+(\d+)]", text, re.M)}
    assert len(shown) > 50
    assert shown == {address: f"{100 * count / sum(cycles.values()):.2f}" for address, count in cycles.items()
                     if count and starts[0] <= address < starts[-1]}


@pytest.mark.parametrize("name", ["branch-4.14", "branch_stack_hw_index", "branch_stack_spec",
                                  "raw_callgraph_branch-3.4"])
def test_histories(tmp_path, name):
    source = ["-i", QUIPPER / f"perf.data.{name}"]
    flat = ["-g", "none", "--no-children", "-s", "comm,dso,sym"]
    plain = run("report", *source, "--no-branch-stack", *flat).stdout
    assert run("report", *source, "--branch-history", *flat).stdout == plain
    assert_pack_answers_alike(tmp_path, source, [["report", "--branch-history"]])
