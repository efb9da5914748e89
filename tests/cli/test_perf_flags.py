"""perf's less common flags, on recordings known by construction and against perf itself."""
import itertools
import re
import subprocess

import pytest

from support import specimens
from support.kernels import build_kernel, kernel_recording
from support.packs import assert_pack_answers_alike
from support.program import ARCHITECTURES, FIXTURES, run, tiny
from support.synthetic import (BRANCH_ANY, DEFAULT_FIELDS, KERNEL, MODE_KERNEL, MODE_USER, USER, Field, Read, Recording,
                               Type, c_string)

NAMESPACES, BPF_EVENT, CGROUP, TEXT_POKE, THROTTLE = 16, 18, 19, 20, 5
AUX, ID_INDEX, THREAD_MAP, CPU_MAP, EVENT_UPDATE = 11, 69, 73, 74, 78
CPU_COUNTS, CPU_TOPOLOGY = 7, 13


def on(tmp_path, recording, *args, **options):
    return run(*args, "-i", recording.write(tmp_path / "perf.data"), **options).stdout


def perf(*args):
    return subprocess.run(["perf", *map(str, args)], capture_output=True, text=True, check=True).stdout


def rare_records(arch="x86_64"):
    recording = Recording(arch)
    recording.comm(7, "demo")
    recording.side_band(NAMESPACES, recording.pack("iiQ10Q", 7, 7, 5, *range(10)), 7)
    recording.side_band(CGROUP, recording.words([9]) + c_string("/jobs"), 7)
    recording.ksymbol(2**63, 16, "bpf_prog_x")
    recording.side_band(BPF_EVENT, recording.pack("HHI8x", 1, 0, 33), 7)
    recording.side_band(TEXT_POKE, recording.pack("QHH", 2**63 + 64, 2, 2) + b"\x66\x90\xeb\x05", 7)
    recording.side_band(THROTTLE, bytes(24), 7)
    recording.sample(7, 0x20, time=3 * 10**9)
    recording.round()
    recording.sample(7, 0x10, time=2 * 10**9)
    return recording


@pytest.mark.parametrize("arch", ["x86_64", "s390x"])
@pytest.mark.parametrize("kind, texts", [
    ("namespace", ["NAMESPACES 7/7 - nr_namespaces: 5\n\t\t[0/net: 0/0x1, 1/uts: 2/0x3, 2/ipc: 4/0x5, 3/pid: 6/0x7, \n"
                   "\t\t 4/user: 8/0x9]\n"]),
    ("cgroup", ["CGROUP cgroup: 9 /jobs\n"]),
    ("bpf", ["KSYMBOL addr 8000000000000000 len 16 type 1 flags 0x0 name bpf_prog_x\n",
             "BPF_EVENT type 1, flags 0, id 33\n"]),
    ("text-poke", ["KSYMBOL", "TEXT_POKE 8000000000000040 old len 2 new len 2\n"
                   "            Old bytes: 66 90\n            New bytes: eb 05\n"]),
    ("round", ["FINISHED_ROUND\n"]),
])
def test_other_records(tmp_path, arch, kind, texts):
    found = on(tmp_path, rare_records(arch), "script", f"--show-{kind}-events").split("PERF_RECORD_")[1:]
    assert [record[:len(text)] for record, text in zip(found, texts, strict=True)] == texts


def test_a_pack_keeps_other_records_but_cannot_be_dumped(tmp_path):
    source = ["-i", rare_records().write(tmp_path / "perf.data")]
    pack = assert_pack_answers_alike(tmp_path, source, [["script", "--show-namespace-events", "--show-bpf-events"]])
    assert "is a pack" in run("report", "-D", "-i", pack, status=1).stderr


def test_order(tmp_path):
    def addresses(*flags):
        return re.findall(r"SAMPLE\(.*: (0x\w+) period", on(tmp_path, rare_records(), *flags))

    assert addresses("script", "-D") == addresses("annotate", "-D") == ["0x10", "0x20"]
    assert addresses("script", "--dump-unsorted-raw-trace") == addresses("report", "-D", "--disable-order") == [
        "0x20", "0x10"]
    data = tmp_path / "perf.data"
    assert run("diff", "-D", data, data).stdout.count("PERF_RECORD_THROTTLE") == 2
    assert "Misordered timestamps: 0" in run("script", "-d", "-i", data).stderr
    assert "Misordered timestamps: 1" in run("script", "-d", "--show-round-events", "-i", data).stderr


@pytest.mark.parametrize("make", [rare_records, specimens.every_field, specimens.deferred_chains])
@pytest.mark.parametrize("arch", ["x86_64", "s390x"])
def test_a_dump_has_each_records_bytes_at_its_offset(tmp_path, make, arch):
    recording = make(arch)
    text, data = on(tmp_path, recording, "report", "-D"), (tmp_path / "perf.data").read_bytes()
    dumped = [(int(offset, 16), bytes.fromhex("".join(line[9:57] for line in lines.splitlines())))
              for offset, lines in re.findall(r"^(0x\w+)@.*\n.\n.*\n((?:\.  .*\n)+)", text, re.MULTILINE)]
    assert all(data[offset:offset + len(record)] == record for offset, record in dumped)
    assert [record for _, record in sorted(dumped)] == recording.records


def test_a_dump_has_perfs_lines_for_samples():
    data = FIXTURES / "i686/tiny-dwarf/perf.data"
    lines = re.compile(r"^(?:.*PERF_RECORD_(?:SAMPLE|MMAP2|COMM|EXIT).*|\.\.\.\. [A-Z].*|\.\.\. us.*)$", re.MULTILINE)
    assert lines.findall(run("report", "-D", "-i", data).stdout) == lines.findall(perf("report", "-fD", "-i", data))


def two_events():
    recording = Recording()
    work, on_event, off_event, _ = (recording.add_event(name, config=index)
                                    for index, name in enumerate(["w", "on", "a/b", "unused"]))
    for ip, event in enumerate([work, on_event, work, on_event, off_event, work, off_event, on_event, work], 1):
        recording.sample(7 if event is work else 8, ip, event=event, cpu=ip % 2)
    return recording


@pytest.mark.parametrize("flags, addresses", [
    ("--switch-on on", "3456789"), ("--switch-off a/b", "1234"), ("--switch-on on --switch-off a/b", "349"),
    ("--switch-on on --switch-off a/b --show-on-off-events", "234589"), ("--switch-on on --tid 7", "369"),
    ("-S 0x3,0x7", "37"), ("-S 0x3 --addr-range 3", "345")])
def test_selecting(tmp_path, flags, addresses):
    assert "".join(on(tmp_path, two_events(), "script", "-F", "ip", *flags.split()).split()) == addresses


def test_an_unknown_event_to_switch_by():
    assert "no event 'nope'" in run("report", "--switch-on", "nope", *tiny("x86_64"), status=1).stderr


def test_a_file_for_each_event(tmp_path):
    assert on(tmp_path, two_events(), "script", "-F", "ip", "--per-event-dump") == ""
    assert {path.name: "".join(path.read_text().split()) for path in tmp_path.glob("*.dump")} == {
        "perf.data.w.dump": "1369", "perf.data.on.dump": "248", "perf.data.a_b.dump": "57", "perf.data.unused.dump": ""}


def test_empty_events_and_sockets(tmp_path):
    recording = two_events()
    assert "'unused'" not in on(tmp_path, recording, "report")
    assert "Samples: 0  of event 'unused'" in on(tmp_path, recording, "report", "--no-skip-empty")
    assert "unused stats:" in on(tmp_path, recording, "report", "--no-skip-empty", "--stats")
    recording.features[CPU_COUNTS] = recording.pack("II", 2, 2)
    recording.features[CPU_TOPOLOGY] = (recording.pack("I", 1) + recording.string("0-1")) * 2 + recording.pack(
        "4I", 0, 1, 0, 0)
    assert set(on(tmp_path, recording, "report", "-q", "-F", "cpu", "--socket-filter", "0").split()) == {"001"}
    on(tmp_path, recording, "report", "--socket-filter", "2", status=1)


def test_narrow_columns(tmp_path):
    recording = Recording()
    recording.comm(7, "a-long-name")
    recording.sample(7, 1, cpu=3)
    assert on(tmp_path, recording, "script", "-L", "-F", "comm,cpu") == "a-long-n   3 \n"


def test_cutting_stacks():
    stacks = run("script", "--no-inline", "-F", "ip,sym", "--stop-bt", "main,nope", *tiny("s390x")).stdout
    assert {stack.split()[-1] for stack in stacks.strip().split("\n\n")} == {"main"}
    flat = ["report", "-q", "-g", "none", "-s", "sym", *tiny("s390x")]
    with_callees = re.search(r"([\d.]+%) +[\d.]+% +\[\.\] recurse", run(*flat).stdout)[1]
    assert re.search(rf"{with_callees} +\[\.\] recurse", run(*flat, "--no-children", "--ignore-callees", "^rec").stdout)


@pytest.mark.parametrize("arch", ARCHITECTURES)
def test_instructions_are_those_of_the_listing(arch):
    listing = run("annotate", "--stdio", "--no-source", *tiny(arch)).stdout
    listed = {int(address, 16): word for address, word in re.findall(r": +([0-9a-f]+): +(\S+)", listing)}
    following = {int(a, 16): int(b, 16) for function in listing.split("Percent")
                 for a, b in itertools.pairwise(re.findall(r": +([0-9a-f]+): +\S", function))}
    code = (FIXTURES / arch / "symfs/opt/demo/tiny").read_bytes()
    lines = re.findall(r"(\w+) \(.*\+0x(\w+)\) ilen: (\d+) insn:([ \w]+)\t\t(\S+)",
                       run("script", "-G", "-F", "ip,dsoff,insn,insnlen,disasm", *tiny(arch)).stdout)
    assert len(lines) > 50
    for address, offset, size, encoding, word in lines:
        assert listed[int(address, 16)] == word
        assert bytes.fromhex(encoding) == code[int(offset, 16):][:int(size)]
        assert int(address, 16) not in following or following[int(address, 16)] == int(address, 16) + int(size)


def test_the_kernels_path_file_and_names(tmp_path):
    source = 'void _text(void) {} int idle(int x) __asm__("_ZN2rs4idleE"); int idle(int x) { return x + 1; }'
    vmlinux = build_kernel(tmp_path, source + 'asm("schedule = _ZN2rs4idleE + 0; .local schedule");')
    recording = kernel_recording(vmlinux)
    fields = ["script", "-F", "ip,sym,dso", "-k", vmlinux]
    assert on(tmp_path, recording, *fields, "--show-kernel-path").split()[1:] == ["rs::idle", f"({vmlinux})"]
    assert on(tmp_path, recording, *fields, "--no-demangle-kernel").endswith(" _ZN2rs4idleE ([kernel.kallsyms])\n")
    assert "idle" in on(tmp_path, recording, "report", "-k", vmlinux)
    assert "idle" not in on(tmp_path, recording, "report", "-k", vmlinux, "--ignore-vmlinux")


def test_an_address_outside_the_kernel_is_not_the_kernels(tmp_path):
    text, recording = 0xffffffff81000000, Recording()
    recording.add_event(fields=DEFAULT_FIELDS | Field.CALLCHAIN)
    recording.mmap(-1, text, 0x1000, "[kernel.kallsyms]_text", offset=text, mode=MODE_KERNEL)
    recording.sample(7, text, mode=MODE_KERNEL, chain=[KERNEL, text, 0x7f1671bcf6c1, text + 0x2008, text - 8])
    kallsyms = tmp_path / "kallsyms"
    kallsyms.write_text(f"{text:x} T _text\n{text + 0x2000:x} t start_kernel\n{text + 0x3000:x} D _edata\n")
    assert re.findall(r"\((.*)\)", on(tmp_path, recording, "script", "-F", "ip,dso", "--kallsyms", kallsyms)) == [
        "[kernel.kallsyms]", "[unknown]", "[kernel.kallsyms]", "[unknown]"]


def test_mappings_and_build_ids(tmp_path):
    recording = Recording()
    recording.comm(7, "demo")
    recording.mmap(7, 0x1000, 0x3000, "/z", inode=5)
    recording.mmap(7, 0x2000, 0x1000, "/a", offset=0x40, protection=7)
    recording.mmap(7, 0x8000, 0x1000, "/never-hit")
    recording.sample(7, 0x1000)
    recording.sample(7, 0x2000)
    assert [line.strip() for line in on(tmp_path, recording, "report", "--mmaps").splitlines()[3:6]] == [
        "1000-2000 r-xp 00000000 5 /z", "2000-3000 rwxp 00000040 0 /a", "3000-4000 r-xp 00002000 5 /z"]
    assert on(tmp_path, recording, "buildid-list") == f"{'':41}/a\n{'':41}/z\n"


def test_what_the_cache_lacks():
    missing = ["buildid-cache", "-M", FIXTURES / "x86_64/tiny-dwarf/perf.data"]
    assert "/opt/demo/tiny" in run(*missing).stdout
    assert "/opt/demo/tiny" not in run(*missing, "-a", FIXTURES / "x86_64/symfs/opt/demo/tiny").stdout


def test_named_branches_have_no_blank_before_them(tmp_path):
    recording = Recording()
    recording.add_event(fields=DEFAULT_FIELDS | Field.BRANCH_STACK, branch_type=BRANCH_ANY)
    recording.sample(7, 0x10, branches=[(1, 2), (3, 4)])
    assert on(tmp_path, recording, "script", "-F", "brstacksym") == "[unknown]/[unknown]/-/-/-/0//- " * 2 + "\n"


def test_raw_trace(tmp_path):
    recording = specimens.tracepoint("s390x", '"formatted"', count=3)
    assert "count=3" in on(tmp_path, recording, "report", "--raw-trace")
    assert "count=3" not in on(tmp_path, recording, "report")


@pytest.mark.parametrize("method, formula", [
    ("delta", "(2000 * 100 / 2000) - (1000 * 100 / 1000)"), ("ratio", "2000 / 1000"),
    ("wdiff:2,3", "(2000 * 3) - (1000 * 2)")])
def test_formulas(tmp_path, method, formula):
    recording = Recording()
    for name in "ab":
        recording.sample(7, 1)
        recording.write(tmp_path / name)
    assert f" {formula}  :7" in run("diff", "-F", "-c", method, "-s", "comm", tmp_path / "a", tmp_path / "b").stdout


def test_the_older_spelling_of_cpu_utilization():
    assert "usr" in run("report", "--showcpuutilization", *tiny("x86_64")).stdout


def test_a_malformed_record_is_named_with_its_place(tmp_path):
    recording = Recording()
    recording.sample(7, 1)
    recording.raw(Type.MMAP2, bytes(8), MODE_USER)
    recording.sample(7, 1, chain=[USER])
    data = recording.write(tmp_path / "perf.data")
    offset = data.read_bytes().index(recording.records[1])
    assert f"MMAP2 (10) at offset {offset:#x}:" in run("script", "-i", data).stderr


@pytest.mark.parametrize("arch", ["x86_64", "s390x"])
def test_a_dump_has_the_fields_that_no_view_reads(tmp_path, arch):
    """The texts are those of perf 7.3."""
    recording = Recording(arch)
    fields = DEFAULT_FIELDS | Field.READ | Field.DATA_PAGE_SIZE
    group = [recording.add_event(name, fields, read_format=Read.GROUP | Read.ID) for name in "ab"]
    recording.add_group(group)
    recording.raw(ID_INDEX, recording.words([1, 100, 0, 3, 2**64 - 1]))
    recording.raw(THREAD_MAP, recording.pack("QQ16xQ16x", 2, 7, 8))
    recording.raw(CPU_MAP, recording.pack("3H4xQ6x", 1, 1, 8, 0b1011 | 1 << 40))
    recording.raw(EVENT_UPDATE, recording.pack("QQd", 1, 100, 0.25))
    recording.side_band(AUX, recording.words([0x10, 0x20, 5]), 7)
    recording.lost_samples(4)
    recording.sample(7, 0x10, period=9, counters=[(group[0], 0x30), (group[1], 0x40)], page_sizes=(4096, 0))
    text = on(tmp_path, recording, "report", "-D")
    for wanted in ("ID_INDEX nr: 1\n ... id: 100  idx: 0  cpu: 3  tid: -1\n", "THREAD_MAP nr: 2 threads: 7, 8\n",
                   "CPU_MAP: 0-1,3,40\n", "EVENT_UPDATE\n... id:    100\n... scale: 0.250000\n",
                   "AUX offset: 0x10 size: 0x20 flags: 0x5 [TP]\n", "LOST_SAMPLES: id:100: lost samples :4\n",
                   "period: 9 addr: 0\n .. data page size: 4K\n... sample_read:\n.... group nr 2\n"
                   "..... id 0000000000000064, value 0000000000000030\n", "RECORD_SAMPLE"):
        assert text.count(wanted) == 1, wanted
    assert text.count("... thread: ") == 2


def test_bpf_output(tmp_path):
    recording = Recording()
    recording.add_event("bpf-output", DEFAULT_FIELDS | Field.RAW, config=10)
    recording.sample(7, 0x10, raw=b"hello world")
    recording.sample(7, 0x10, raw=b"\1abc")
    assert on(tmp_path, recording, "script", "-F", "bpf-output").splitlines() == [
        "", "      BPF output: 0000: 68 65 6c 6c 6f 20 77 6f  hello wo",
        "                  0008: 72 6c 64 00              rld.    ", '      BPF string: "hello world"', "",
        "", "      BPF output: 0000: 01 61 62 63              .abc    ", ""]
    assert "BPF string" in on(tmp_path, recording, "script")


def test_mappings_show_their_inode_though_the_header_lists_a_build_id(tmp_path):
    recording = Recording()
    recording.add_build_id("/z", "ab" * 20)
    recording.comm(7, "demo")
    recording.mmap(7, 0x1000, 0x1000, "/z", inode=5)
    assert "r-xp 00000000 5 /z" in on(tmp_path, recording, "report", "--mmaps")
