"""`mem report` and the keys of memory accesses. Unless a test says otherwise, the texts are those of perf 7.3."""
import re

import pytest

from support.accesses import FIELDS, HEAP, L1_HIT, memory_accesses
from support.packs import assert_pack_answers_alike
from support.program import run, tiny
from support.synthetic import Field, Recording


@pytest.fixture(scope="module")
def source(tmp_path_factory):
    folder = tmp_path_factory.mktemp("accesses")
    data = memory_accesses(folder, fields=FIELDS | Field.CALLCHAIN).write(folder / "perf.data")
    return ["-i", data, "--kallsyms", folder / "kallsyms"]


def cells(*args):
    text = run(*args, "--stdio", "-g", "none", "-q").stdout
    return [re.sub(r"  +", "|", line.strip()) for line in text.splitlines() if line]


def heading(*args):
    return [line for line in run(*args, "--stdio").stdout.splitlines() if line.startswith("# ")][2:]


def test_the_default_table(source):
    assert cells("mem", "report", *source) == [
        "68.18%|2|300|RAM hit|[.] work|program|[.] table+0x8|program|Miss|L1 or L2 miss|No|Addr|320|5",
        "13.64%|1|120|L3 hit|[.] work|program|[.] table+0x48|program|HitM|L1 or L2 hit|No|Data|130|5",
        "10.23%|1|90|LFB/MAB hit|[.] main|program|[.] 0x0000600000000048|[heap]|None|L1 or L2 hit|No|N/A|95|5",
        "4.55%|1|40|L1 hit|[.] main|program|[.] counter+0x0|program|None|L1 or L2 hit|Yes|N/A|44|5",
        "2.27%|1|20|L1 hit|[k] tick|[kernel.kallsyms]|[k] jiffies+0x0|[kernel.kallsyms]|None|L1 or L2 hit|No|N/A|0|0",
        "1.02%|1|9|L1 hit|[.] work|program|[.] main|program|None|L1 or L2 hit|No|N/A|44|5",
        "0.11%|1|0|L1 hit|[.] main|program|[.] 0x0000000000001234|[unknown]|N/A|L1 hit|No|N/A|0|5"]
    *lines, dots = heading("report", "--mem-mode", *source)
    assert lines[1:3] == ["# Total weight : 880", "# Sort order   : local_weight,mem,sym,dso,symbol_daddr,dso_daddr,"
                          "snoop,tlb,locked,blocked,local_ins_lat,local_p_stage_cyc"]
    assert [len(column) for column in dots.split()[1:]] == [8, 12, 39, 8, 17, 29, 17, 12, 22, 6, 10, 19, 20]


@pytest.mark.parametrize("keys, first, last", [
    ("weight,ins_lat,p_stage_cyc", "68.18%|2|600|640|10", "0.11%|1|0|0|5"),
    ("data_page_size,code_page_size,transaction", "87.39%|5|4K|4K", "0.11%|1|4K|4K|TX SYNC CON"),
    ("comm_nodigit,socket,cgroup_id", *["100.00%|8|worker<N>-<N>|-001|0/0x0"] * 2),
    ("dso,dso_size", "97.73%|7|program|4096", "2.27%|1|[kernel.kallsyms]|4096")])
def test_keys(source, keys, first, last):
    rows = cells("mem", "report", *source, "-s", keys)
    assert (rows[0], rows[-1]) == (first, last)


def test_means_and_breakdowns(source):
    text = run("mem", "report", *source, "--stdio", "-g", "none", "-s", "sym", "-F", "+weight1,cache,mem,dtlb").stdout
    assert """
#                                   ---------- Cache -----------  --- Memory ---  ------- D-TLB -------
# Overhead       Samples   Weight1       L1     L3 L1-buf  Other      RAM  Other   L1-Hit L?-Hit   Miss  Symbol
# ........  ............  ........  ............................  ..............  .....................  ........
#
    82.84%             4     182.2     1.0%  13.6%   0.0%  68.2%    68.2%  14.7%     0.0%  14.7%  68.2%  [.] work
    14.89%             3      43.3     4.7%   0.0%  10.2%   0.0%     0.0%  14.9%     0.1%  14.8%   0.0%  [.] main
     2.27%             1      20.0     2.3%   0.0%   0.0%   0.0%     0.0%   2.3%     0.0%   2.3%   0.0%  [k] tick
""" in re.sub(r" +\n", "\n", text)
    assert cells("mem", "report", *source, "-F", "op,snoop") == ["99.9%|0.1%|13.6%|68.2%|18.2%"]


def test_a_plain_report_counts_periods(source):
    assert cells("report", *source, "--no-children", "-s", "locked") == ["87.50%|No", "12.50%|Yes"]


def test_call_graphs_are_weighed_too(source):
    text = run("mem", "report", *source, "--stdio", "-s", "dso", "-g", "folded,0,period").stdout
    assert re.findall(r"(?m)^\d.*", text) == ["729 main;work", "131 main", "20 tick"]


def test_cache_lines(source, tmp_path):
    """By construction: perf's offsets mean nothing."""
    assert cells("mem", "report", *source, "-s", "dcacheline")[:4] == [
        "68.18%|2|[.] table+0x0", "13.64%|1|[.] table+0x40", "10.23%|1|[.] 0x0000600000000040",
        "4.55%|1|[.] counter+0x0"]
    recording = Recording("s390x")
    recording.add_event("loads", FIELDS)
    recording.features[20] = recording.pack("6I", 1, 1, 1, 256, 0, 0)
    for pid in 7, 8:
        recording.mmap(pid, HEAP, 0x1000, "[heap]", offset=HEAP, protection=3)
        recording.mmap(pid, pid << 20, 0x1000, "/read/only", protection=1)
        for address in HEAP + 8, HEAP + 0xf8, (pid << 20) + 0x110:
            recording.sample(pid, 0x10, address=address, weight=10)
    assert cells("mem", "report", "-i", recording.write(tmp_path / "perf.data"), "-s", "dcacheline") == [
        "33.33%|2|[.] 0x0000000000000100", *["33.33%|2|[.] 0x0000600000000000"] * 2]


def test_levels_that_differ_only_in_their_number_have_their_own_rows(tmp_path):
    """perf gives both the name of the first."""
    recording = Recording("aarch64")
    recording.add_event("loads", FIELDS)
    for level, weight in (2, 10), (13, 30):
        recording.sample(7, 0x10, data_source=level << 33 | 0x42, weight=weight)
    assert cells("mem", "report", "-i", recording.write(tmp_path / "perf.data"), "-s", "mem") == [
        "75.00%|1|RAM hit", "25.00%|1|L2 hit"]


@pytest.mark.parametrize("arch, titles", [
    ("i686", "Local INSTR Latency  Local Retire Latency"), ("ppc64", "Finish Cyc     Dispatch Cyc"),
    ("aarch64", "Blocked     Local INSTR Latency")])
def test_the_weights_titles_follow_the_machine(tmp_path, arch, titles):
    recording = Recording(arch)
    recording.add_event("loads", FIELDS)
    recording.sample(7, 0x10, data_source=L1_HIT)
    assert heading("mem", "report", "-i", recording.write(tmp_path / "perf.data"))[3].rstrip().endswith(titles)


@pytest.mark.parametrize("words, order", [
    ("-t store report", "mem,sym,dso,symbol_daddr,dso_daddr,tlb,locked"),
    ("-p rep --data-page-size", "tlb,locked,blocked,phys_daddr,data_page_size"), ("report -s +cpu", "_cyc,cpu")])
def test_flags_choose_the_keys(source, words, order):
    assert heading("mem", *words.split(), *source)[2].endswith(order)


def test_a_line_for_each_access(source):
    lines = run("mem", "report", "-D", "-x,", "--data-page-size", "-C", "1", *source).stdout.splitlines()
    assert lines[0] == "# PID, TID, IP, ADDR, DATA PAGE SIZE, LOCAL WEIGHT, DSRC, SYMBOL" and len(lines) == 4
    assert re.fullmatch(r"7,7,0x401\w+,0x1234,4K,0,0x10228080144,/.*/program:main", lines[3])


def test_packs(source, tmp_path):
    assert_pack_answers_alike(tmp_path, source, [
        ["mem", "report", "--stdio", "-s", "+dcacheline,symbol_iaddr,phys_daddr,transaction,dso_size", "-F", "+op"],
        ["mem", "report", "-D", "-p"]])


def test_the_browser(source, terminal):
    terminal.start("mem", "report", *source, "-s", "sym", "-F", "+weight1,op")
    terminal.expect(r"Total weight: 880(?s:.*)Weight1 +Load +Store")
    terminal.expect_selected(r"82\.84% +4 +182\.2 +82\.8% +0\.0% +\[\.\] work")


def test_errors(source, tmp_path):
    assert "perf mem record" in run("mem", "report", "-i", Recording().write(tmp_path / "perf.data"), status=1).stderr
    assert "load, store or both" in run("mem", "-t", "fetch", "report", *source, status=2).stderr
    assert "does not go with" in run("report", "--mem-mode", "-b", *source, status=2).stderr
    assert "--phys-data" in run("report", "--stdio", "-s", "phys_daddr", *tiny("x86_64")).stderr
