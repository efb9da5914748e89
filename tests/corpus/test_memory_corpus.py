"""`mem report` on real recordings. The figures are those of perf 7.3."""
import re

from support.program import CORPUS, run

PUBLIC = CORPUS / "public/quipper"


def cells(*args):
    text = run(*args, "--stdio", "-g", "none", "-q").stdout
    return [re.sub(r"  +", "|", line.strip()) for line in text.splitlines() if line]


def test_levels_of_pebs_loads():
    assert cells("mem", "report", "-i", PUBLIC / "perf.data.weight_struct", "-s", "mem,tlb") == [
        "42.26%|5|LFB/MAB hit|L1 or L2 hit", "23.88%|4|L1 hit|L1 or L2 hit", "15.48%|3|L3 hit|L1 or L2 hit",
        "13.91%|1|L3 hit|L2 miss", "4.46%|1|L2 hit|L1 or L2 hit"]


def test_cgroup_namespaces():
    assert cells("report", "-i", PUBLIC / "perf.data.ctx_switch_namespaces-4.14", "-s", "cgroup_id") == [
        "100.00%|3/0xeffffffb"]
