"""What is made of branch stacks, on a program whose every instruction is known."""
import re
import shutil
import subprocess

import pytest

from support.packs import assert_pack_answers_alike
from support.program import run
from support.synthetic import (BRANCH_ANY, BRANCH_CALL_STACK, BRANCH_COUNTERS, BRANCH_HW_INDEX, DEFAULT_FIELDS,
                               HARDWARE, USER, Field, Recording)

SOURCE = """\
outer:  xor %eax, %eax
1:      inc %eax
        call inner
        cmp $9, %eax
        jne 1b
        ret
inner:  test %eax, %eax
        js 2f
        nop
2:      ret
.type outer, @function; .size outer, inner - outer
.type inner, @function; .size inner, . - inner
"""
OUTER = 0x401000
TOP, CALL, BACK, AGAIN, INNER, SKIP, NOP, RETURN = (OUTER + n for n in (2, 4, 9, 12, 15, 17, 19, 20))
CONDITIONAL, DIRECT_CALL, RETURNING = 1, 4, 6
ONLY_CALLS = 1 << 4
BRANCH_STACK_FEATURE, CPU_CAPABILITIES_FEATURE = 15, 28


def branch(source, target, cycles, kind, **flags):
    return source, target, {"cycles": cycles, "type": kind, **(flags or {"predicted": 1})}


def turn(call=4, skips=False, leave=6, again=2):
    """The branches of one turn of the loop with their cycles, the oldest first."""
    skip = [branch(SKIP, RETURN, 10, CONDITIONAL, mispredicted=1)] * skips
    return [branch(CALL, INNER, call, DIRECT_CALL), *skip, branch(RETURN, BACK, leave, RETURNING),
            branch(AGAIN, TOP, again, CONDITIONAL)]


@pytest.fixture(scope="module")
def program(tmp_path_factory):
    folder = tmp_path_factory.mktemp("branches")
    (folder / "loop.s").write_text(SOURCE)
    subprocess.run(["gcc", "-g", "-nostdlib", "-static", f"-Wl,-Ttext={OUTER:#x},-e,{OUTER:#x}", "loop.s",
                    "-o", "loop"], check=True, cwd=folder)
    return folder / "loop"


def start(program, branch_type=BRANCH_ANY, fields=Field(0), capabilities=None, big_endian=False):
    recording = Recording(big_endian=big_endian)
    recording.features[BRANCH_STACK_FEATURE] = b""
    if capabilities:
        recording.features[CPU_CAPABILITIES_FEATURE] = recording.pack("I", len(capabilities)) + b"".join(
            recording.string(name) + recording.string(str(value)) for name, value in capabilities.items())
    recording.add_event("cycles", DEFAULT_FIELDS | Field.BRANCH_STACK | fields, type=HARDWARE, branch_type=branch_type)
    recording.comm(7, "loop", is_exec=True)
    recording.mmap(7, OUTER, 0x1000, str(program), offset=0x1000)
    return recording


def record(path, program, *histories, ip=CALL, chain=(), **options):
    recording = start(program, fields=Field.CALLCHAIN if chain else Field(0), **options)
    for history in histories:
        recording.sample(7, ip, branches=history[::-1], chain=chain)
    return recording.write(path)


@pytest.fixture(scope="module")
def data(program):
    return record(program.with_name("perf.data"), program, turn() + turn(skips=True, leave=1), turn() + turn(8))


def rows(*args):
    return [" ".join(line.split()) for line in run(*args).stdout.splitlines() if line.strip(" |") and line[0] != "#"]


def test_history_of_one_sample(tmp_path, program):
    path = record(tmp_path / "perf.data", program, turn(skips=True))
    oldest_first = ["inner loop.s:7 (CALL)", "outer loop.s:3 (cycles:4)",
                    "inner loop.s:10 (COND_FWD predicted:0.0%)", "inner loop.s:8 (cycles:10)",
                    "outer loop.s:4 (RET)", "inner loop.s:10 (cycles:6)",
                    "outer loop.s:2 (COND_BWD)", "outer loop.s:5 (cycles:2)"]
    row, *graph = rows("report", "-i", path, "--branch-history")
    assert row == "100.00% loop.s:3 [.] outer loop 75.0% 0 5 - -"
    assert [line.lstrip("-") for line in graph] == oldest_first
    newest_first = [line for pair in range(6, -1, -2) for line in oldest_first[pair:pair + 2]]
    graph = rows("report", "-i", path, "--branch-history", "--no-children")[1:]
    assert [line.lstrip("-") for line in graph] == newest_first


def test_histories_share_their_start_and_average_it(tmp_path, program):
    path = record(tmp_path / "perf.data", program, turn(2), turn(4), turn(12, skips=True)[:2], turn(2, leave=9))
    assert rows("report", "-i", path, "--branch-history")[1:] == [
        "---inner loop.s:7 (CALL)", "outer loop.s:3 (cycles:5)",
        "|--75.00%--outer loop.s:4 (RET)", "| inner loop.s:10 (cycles:7)",
        "| outer loop.s:2 (COND_BWD)", "| outer loop.s:5 (cycles:2)",
        "--25.00%--inner loop.s:10 (COND_FWD predicted:0.0%)", "inner loop.s:8 (cycles:10)"]


@pytest.mark.parametrize("after, last", [([], "outer loop.s:5 (cycles:2 iter:4 avg_cycles:12)"),
                                         (turn(7)[:1], "outer loop.s:3 (cycles:7 iter:4 avg_cycles:12)")])
def test_loops_are_folded(tmp_path, program, after, last):
    graph = rows("report", "-i", record(tmp_path / "perf.data", program, turn() * 5 + after), "--branch-history")[1:]
    assert len(graph) == 6 + 2 * len(after) and graph[-1] == last


def test_the_stack_follows_the_history(tmp_path, program):
    path = record(tmp_path / "perf.data", program, [(0, 0), *turn()[:1]], ip=NOP, chain=[USER, NOP, BACK])
    assert rows("report", "-i", path, "--branch-history", "--no-children")[1:] == [
        "---inner loop.s:7 (CALL)", "outer loop.s:3 (cycles:4)", "inner loop.s:9 (calltrace)",
        "outer loop.s:3 (calltrace)"]
    assert rows("report", "-i", path, "--no-branch-stack", "--no-children", "-g", "branch,folded") == [
        "100.00% loop loop [.] inner", "100.00% inner;outer;inner;outer"]


def test_nothing_is_said_that_the_cpu_did_not(tmp_path, program):
    path = record(tmp_path / "perf.data", program, [entry[:2] for entry in turn() + turn()[:1]])
    row, *graph = rows("report", "-i", path, "--branch-history")
    assert row.endswith("N/A 0 0 - -") and "(" not in "".join(graph)
    assert "# +100.00%" in run("annotate", "-i", path).stdout and "p:" not in run("annotate", "-i", path).stdout
    result = run("report", "-i", path, "--total-cycles")
    assert "have no cycles" in result.stderr and "->" not in result.stdout


def test_histories_nest_and_merge(tmp_path, program, data):
    shutil.copy(data, tmp_path)
    record(tmp_path / "other.data", program, turn(40), ip=NOP)
    assert rows("report", "-i", tmp_path / "*.data", "--branch-history", "-g", "none", "-H",
                "-s", "comm,callchain_branch_cycles,sym") == [
        "100.00% loop", "100.00% 6", "66.67% [.] outer", "33.33% [.] inner"]


def test_total_cycles(data):
    # 57 cycles in all, and the averages add up to 21.
    assert rows("report", "-i", data, "--total-cycles") == [
        "35.09% 20 23.81% 5 [loop.s:2 -> loop.s:3] loop", "33.33% 19 19.05% 4 [loop.s:7 -> loop.s:10] loop",
        "17.54% 10 47.62% 10 [loop.s:7 -> loop.s:8] loop", "14.04% 8 9.52% 2 [loop.s:4 -> loop.s:5] loop"]
    assert len(rows("report", "-i", data, "--total-cycles", "--percent-limit", "20")) == 2
    inner = rows("report", "-i", data, "--total-cycles", "--symbols", "inner")
    assert [row.split()[1] for row in inner] == ["19", "10"]


def test_blocks_of_several_recordings_add_up(tmp_path, program, data):
    shutil.copy(data, tmp_path)
    record(tmp_path / "other.data", program, turn(leave=1981))
    hottest = rows("report", "-i", tmp_path / "*.data", "--total-cycles")[0]
    assert hottest.split()[1::2] == ["2.0K", "400", "->", "loop"]


def test_a_filtered_branch_stack_has_no_blocks(tmp_path, program):
    path = record(tmp_path / "perf.data", program, turn()[:1] * 2, branch_type=ONLY_CALLS)
    assert rows("report", "-i", path, "--total-cycles") == ["100.00% 8 100.00% 4 [?? -> loop.s:3] loop"]
    assert "perf record -b" in run("script", "-i", path, "-F", "brstackinsn", status=1).stderr


def test_diff_of_cycles(tmp_path, program, data):
    slower = record(tmp_path / "new.data", program, turn(5) + turn(25, again=0))
    assert rows("diff", "-c", "cycles", data, slower) == [
        "100.00% [loop.s:2 -> loop.s:3] 10 loop [.] outer", "100.00% [loop.s:4 -> loop.s:5] 0 loop [.] outer"]


def test_keys(tmp_path, program, data):
    # outer: 2 runs of 2 instructions in 12 cycles, and 4 of 2 in 8. inner: 3 of 4 in 18, and 1 of 2 in 10.
    assert rows("report", "-i", data, "-s", "symbol,ipc_lbr") == [
        "61.54% [.] outer 0.60 [ 66.7%]", "38.46% [.] inner 0.50 [100.0%]"]
    path = record(tmp_path / "perf.data", program, [*turn(), branch(CALL, INNER, 1, 0, in_tx=1, abort=1)])
    assert rows("report", "-i", path, "-s", "abort,in_tx") == ["75.00% . .", "25.00% A T"]


def test_shares_in_listings(tmp_path, program):
    path = record(tmp_path / "perf.data", program, turn() * 3 + turn(skips=True), ip=NOP)
    text = run("annotate", "-i", path, "inner").stdout
    assert re.findall(r"(\w+): .*\t# (.*)", text) == [
        (f"{INNER:x}", "+100.00%"), (f"{SKIP:x}", "-25.00% (p:0.00%)"), (f"{RETURN:x}", "+25.00% -100.00% (p:100.00%)")]
    assert "\t#" not in run("annotate", "-i", path, "--no-branch-stack").stdout
    lines = rows("annotate", "-i", path, "--stdio2", "--no-source")
    assert lines[2].startswith("Percent IPC Cycle")
    assert [line.split()[:2] for line in lines if re.search("js|ret", line)] == [["0.20", "10"], ["0.67", "6"]]


def test_instructions(tmp_path, program):
    path = record(tmp_path / "perf.data", program, turn(skips=True))
    assert run("script", "-i", path, "-F", "brstackinsn").stdout == f"""
\touter+4:
\t0000000000401004\t{"insn: e8 06 00 00 00":30}\t# PRED 4 cycles [4]
\tinner:
\t000000000040100f\tinsn: 85 c0{" "}
\t0000000000401011\t{"insn: 78 01":30}\t# MISPRED 10 cycles [14] 0.20 IPC
\t0000000000401014\t{"insn: c3":30}\t# PRED 6 cycles [20] 0.17 IPC
\touter+9:
\t0000000000401009\tinsn: 83 f8 09{" "}
\t000000000040100c\t{"insn: 75 f4":30}\t# PRED 2 cycles [22] 1.00 IPC
\t0000000000401002\tinsn: ff c0{" "}
\t0000000000401004\tinsn: e8 06 00 00 00{" "}

"""


def test_forms_of_instructions(data):
    assert rows("script", "-i", data, "-F", "brstackdisasm,brstackinsnlen", "--max-blocks", "1")[:4] == [
        "inner+5:", "0000000000401014 ret ilen: 1 # PRED 1 cycles [1]", "outer+9:",
        "0000000000401009 cmp $0x9,%eax ilen: 3"]
    assert "--max-blocks" in run("script", "-i", data, "--max-blocks", "1").stderr
    assert run("script", "-i", data, "-F", "flags,ip").stdout == f"{CALL:41x}\n" * 2


def test_branches_that_do_not_fit_the_code(tmp_path, program):
    path = record(tmp_path / "perf.data", program, [(AGAIN, TOP), (CALL + 1, TOP)], ip=AGAIN)
    lines = rows("script", "-i", path, "-F", "brstackinsn")
    assert [line for line in lines if not line.startswith("0")] == [
        "outer+12:", "mismatch of LBR data and executable", "... not reaching sample ..."]


def test_missing_code_is_reported(tmp_path):
    result = run("script", "-i", record(tmp_path / "perf.data", tmp_path / "gone", turn()), "-F", "brstackinsn")
    assert not result.stdout.strip() and "for want of its code" in result.stderr


def test_branch_counters(tmp_path, program, data):
    options = BRANCH_ANY | BRANCH_COUNTERS
    recording = start(program, options, capabilities={"branch_counter_nr": 4, "branch_counter_width": 2})
    first = recording.events[0]
    second = recording.add_event("misses", first.fields, type=HARDWARE, config=5, branch_type=options)
    recording.add_group([first, second])
    recording.sample(7, TOP, branches=turn()[::-1], branch_counters=[0b1101, 0, 0b0010])
    text = run("script", "-i", recording.write(tmp_path / "perf.data"), "-F", "+brcntr").stdout
    assert re.findall(r"br_cntr: (\S+)", text) == ["AA", "-", "ABBB+"]
    assert "-j any,counter" in run("script", "-i", data, "-F", "+brcntr", status=1).stderr


def lbr_stacks(tmp_path, program, stacks, **options):
    """Each stack is a list of calls, the outermost first, of which a CPU with four registers kept the last."""
    options = {"capabilities": {"branches": 4}, **options}
    recording = start(program, BRANCH_CALL_STACK | BRANCH_HW_INDEX, Field.CALLCHAIN, **options)
    for tid, calls in stacks:
        recording.sample(7, NOP, tid=tid, chain=[USER, NOP], newest_branch_register=len(calls) % 4,
                         branches=[(OUTER + call, INNER) for call in calls[:-5:-1]])
    return recording.write(tmp_path / "perf.data")


@pytest.mark.parametrize("big_endian", [False, True])
def test_stitching_lbr(tmp_path, program, big_endian):
    stacks = [(7, [1, 2, 3]), (8, [1, 2, 3, 4, 5]), (7, [1, 2, 3, 4, 5]), (7, [1, 2, 3, 4, 5, 6, 7, 8]),
              (7, [1, 2, 3, 4, 5, 6, 9]), (7, [1, 2, 3, 4, 5, 6, 10]), (7, [11, 12, 13, 14, 15])]
    path = lbr_stacks(tmp_path, program, stacks, big_endian=big_endian)
    command = ["script", "--stitch-lbr", "-F", "ip,unwind"]
    samples = [block.split() for block in run(*command, "-i", path).stdout.strip().split("\n\n")]
    assert [[int(word, 16) - OUTER for word in words[:1:-1]] for words in samples] == [
        [1, 2, 3], [2, 3, 4, 5], [1, 2, 3, 4, 5], [1, 2, 3, 4, 5, 6, 7, 8], [4, 5, 6, 9], [4, 5, 6, 10],
        [12, 13, 14, 15]]
    assert [words[0] == "unwind:stitched" for words in samples] == [False, False, True, True, False, False, False]
    assert_pack_answers_alike(tmp_path, ["-i", path], [command, ["report", "--stitch-lbr"]])


def test_stitching_says_what_it_lacks(tmp_path, program, data):
    path = lbr_stacks(tmp_path, program, [(7, [1])], capabilities=None)
    assert "which registers" in run("script", "--stitch-lbr", "-i", path).stderr
    assert "--call-graph lbr" in run("export", "--format", "folded", "-o", "-", "--stitch-lbr", "-i", data).stderr


def test_packs(tmp_path, data):
    pack = assert_pack_answers_alike(tmp_path, ["-i", data], [
        ["report", "--branch-history"], ["report", "--total-cycles"], ["report", "-s", "abort,in_tx"]])
    for command in (["annotate"], ["annotate", "--stdio2"], ["script", "-F", "+brstackinsn"],
                    ["report", "-s", "ipc_lbr"]):
        assert run(*command, "-i", pack).stdout == run(*command, "-i", data).stdout, command
    assert rows("diff", "-c", "cycles", pack, data) == rows("diff", "-c", "cycles", data, data)


@pytest.mark.parametrize("flags, words", [
    ("--branch-history -b", "does not go with"), ("--branch-history --total-cycles", "does not go with"),
    ("-s callchain_branch_abort", "needs --branch-history"), ("--total-cycles --tui", "is for text")])
def test_refusals(data, flags, words):
    assert words in run("report", "-i", data, *flags.split(), status=2).stderr


@pytest.mark.parametrize("command", ["report --branch-history -i", "report --total-cycles -i", "report -g branch -i",
                                     "report -s ipc_lbr -i", "diff -c cycles {}"])
def test_without_branches(tmp_path, command):
    recording = Recording()
    recording.sample(7, 0x10)
    path = recording.write(tmp_path / "perf.data")
    assert "perf record -b" in run(*command.format(path).split(), path, status=1).stderr
