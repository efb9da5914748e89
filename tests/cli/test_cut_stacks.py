"""Stacks that outgrow their copy: what doctor says, and what --stitch makes of them."""
import json
import re

import pytest

from support import stacks
from support.packs import assert_pack_answers_alike
from support.program import run
from support.programs import compile_c, record
from support.synthetic import MODE_KERNEL, Recording

RECURSIONS = """
static volatile unsigned sink;
#define WORK(n) for (unsigned i = 0; i < (n); i++) sink += i
#define RECURSION(name) __attribute__((noipa)) void name(int depth) { \\
    volatile char frame[200]; frame[0] = 0; WORK(DESCENT); \\
    if (depth) name(depth - 1); else WORK(BOTTOM); \\
    frame[1] = frame[0]; }
RECURSION(first) RECURSION(second)
__attribute__((noipa)) void caller_a(void) { first(100); sink++; }
__attribute__((noipa)) void caller_b(void) { OTHER(100); sink++; }
int main(void) { for (int round = 0; round < 6; round++) { caller_a(); caller_b(); WORK(1000); } }
"""


def recursions(tmp_path, other, copy_size=8192):
    program = compile_c(tmp_path, RECURSIONS, f"-DOTHER={other}", "-DDESCENT=400000", "-DBOTTOM=10000000")
    return record(program, "-F", "2000", "-m", "8M", "--call-graph", f"dwarf,{copy_size}")


def caller_of(names):
    return next((name for name in names if name.startswith("caller_")), None)


def test_stitching_two_recursions(tmp_path):
    data = recursions(tmp_path, "second")
    plain = stacks.names(run("script", "-i", data).stdout)
    result = run("script", "-i", data, "--stitch")
    stitched = stacks.names(result.stdout)
    assert sum(names[-1] == "_start" for names in plain) < 0.6 * len(plain)
    assert sum(names[-1] == "_start" for names in stitched) >= 0.9 * len(stitched)
    pairs = {(names[0], caller_of(names)) for names in stitched}
    assert not pairs & {("first", "caller_b"), ("second", "caller_a")}
    assert max(names.count("first") for names in stitched) == 101
    assert "completed from earlier samples" in result.stderr
    assert run("script", "-i", data, "--stitch", "-j", "5").stdout == result.stdout
    assert_pack_answers_alike(tmp_path, ["-i", data], [["script", "--stitch"], ["doctor"]])


def test_stitching_one_recursion_with_two_callers(tmp_path):
    data = recursions(tmp_path, "first")
    plain = stacks.names(run("script", "-i", data).stdout)
    stitched = stacks.names(run("script", "-i", data, "--stitch").stdout)
    current = None  # The descent is slow, so a whole stack shows each change of caller.
    for unstitched, names in zip(plain, stitched, strict=True):
        current = caller_of(unstitched) or current
        assert caller_of(names) in (current, None)
    assert sum(names[-1] == "_start" for names in stitched) >= 0.9 * len(stitched)


def test_doctors_copy_size_is_enough(tmp_path):
    finding = json.loads(run("doctor", "-i", recursions(tmp_path, "second"), "--json").stdout)["findings"][0]
    assert finding["cause"] == "stack-copy-too-small"
    size = int(re.search(r"dwarf,(\d+)", finding["remedy"])[1])
    again = json.loads(run("doctor", "-i", recursions(tmp_path, "second", size), "--json").stdout)
    # The frames take 22 KB; the environment and a random gap lie above them.
    assert size in (32768, 65528) and again["whole_stacks"] > 0.98 * again["samples"]


@pytest.mark.parametrize("address, is_hidden", [(0, True), (0xffffffff81000000, False)])
def test_doctor_reports_losses_and_a_hidden_kernel(tmp_path, address, is_hidden):
    recording = Recording()
    recording.mmap(-1, address, 0x1000, "[kernel.kallsyms]_text", offset=address, mode=MODE_KERNEL)
    recording.sample(7, 0xffffffff81000010, mode=MODE_KERNEL)
    recording.lost(9)
    report = json.loads(run("doctor", "-i", recording.write(tmp_path / "perf.data"), "--json").stdout)
    causes = [finding["cause"] for finding in report["findings"]]
    assert (report["lost_samples"], causes[0]) == (9, "lost-samples")
    assert ("kernel-hidden" in causes) == is_hidden
