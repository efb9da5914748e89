"""`script` on real recordings of src/tiny.c, whose every stack is known."""
import re
import subprocess

import pytest

from support import stacks
from support.known_stacks import KnownStacks
from support.program import ARCHITECTURES, FIXTURES, REPERF, run, tiny
from support.synthetic import MODE_KERNEL, Feature, Recording, Type

EXPECTED = FIXTURES / "x86_64/tiny-dwarf/expected"
POSSIBLE_STACK = re.compile(
    r"_start( main( outer( middle| tail_caller| tail_target)?|( recurse){1,3})?)?"
    r"((?<=middle)|(?<=recurse))?( leaf(\.cold)?( step( scramble)?| rare)?)?")


def script(*args, arch="x86_64"):
    return run("script", *tiny(arch), *args).stdout


@pytest.mark.parametrize("arch", ARCHITECTURES)
def test_every_stack_is_one_that_the_program_has(arch):
    result = run("script", *tiny(arch))
    found = {" ".join(reversed(names)) for names in stacks.names(result.stdout)}
    assert [stack for stack in found if not POSSIBLE_STACK.fullmatch(stack)] == []
    for path in "outer middle", "recurse recurse recurse":
        assert any(stack.startswith(f"_start main {path} leaf step") for stack in found)
    assert result.stderr == ""


def test_text_is_perfs():
    assert script("--no-inline") == (EXPECTED / "script.txt").read_text()


@pytest.mark.parametrize("name, args", [
    ("script-inline.txt", []), ("script-srcline.txt", ["-F", "+srcline"]),
])
def test_inlined_text_is_perfs(name, args):
    pairs = zip(script(*args).split("\n\n"), (EXPECTED / name).read_text().split("\n\n"), strict=True)
    # perf takes the real frame leaf.cold for an inlined one.
    comparable = [(ours, theirs) for ours, theirs in pairs if "leaf.cold" not in ours]
    assert len(comparable) > 200 and all(ours == theirs for ours, theirs in comparable)


@pytest.mark.parametrize("arch", ["i686", "s390x"])
def test_foreign_frames_are_those_of_the_targets_perf(arch):
    def frames(text):
        return [[frame[1:] for frame in sample.frames] for sample in stacks.parse(text)]

    expected = (FIXTURES / arch / "tiny-dwarf/expected/script.txt").read_text()
    assert frames(script("--no-inline", arch=arch)) == frames(expected)


@pytest.mark.parametrize("args, start", [
    ("-G", "            tiny     142    13.314394:    1001001 cpu-clock:            400229 leaf+0x19 (/opt"),
    ("-G -F pid,ip,sym,dsoff", "    142            400229 leaf (/opt/demo/tiny+0x229)\n"),
    ("-F comm,pid,tid,ip,sym", "tiny     142/142     \n\t          400229 scramble (inlined)\n"),
    ("-F period", "   1001001 \n   1001001 \n"),
    ("-F -period,-event -F -symoff --no-inline", "tiny     142    13.314394: \n\t          400229 leaf (/"),
    ("-F time --ns", "   13.314394972: \n"),
    ("-F time --reltime", "    0.000000: \n    0.001000: \n    0.002001: \n"),
    ("-F time --deltatime", "    0.000000: \n    0.001000: \n    0.001001: \n"),
    ("-G -F ip,addr", "               0           400229\n"),
    ("-F ip,uregs --max-stack 1 --no-inline", "\n\t          400229\n ABI:2    AX:0xd9c50008    BX:0x179 "),
    ("-G -F ip,srcline --full-source-path", "           400229\n  /src/tiny.c:18\n"),
    ("-G -F ip,srccode", "           400229\n|18               x ^= x >> 17;\n"),
    ("-F tid,unwind", "    142 unwind:whole \n"),
    ("-F tid,unwind --max-stack 2", "    142 unwind:depth-limit \n"),
    ("-F sw:tid -F trace:time", "    142 \n"),
])
def test_fields(args, start):
    assert script(*args.split())[:len(start)] == start


@pytest.mark.parametrize("args, count", [
    ("", 242), ("--symbols leaf", 165), ("-S rare,middle", 11), ("--dsos tiny", 242),
    ("--dsos /opt/demo/tiny", 242), ("--dsos libc.so.6", 0), ("--comms tiny", 242), ("-c other", 0),
    ("--pid 142", 242), ("--tid 1,143", 0), ("--time 13.315,13.3175", 3), ("--time ,13.315", 1),
    ("--time 13.555,", 1), ("--time 0%-100%", 242),
])
def test_filters(args, count):
    assert len(script("-F", "tid", *args.split()).splitlines()) == count


def test_shares_of_time_split_the_samples():
    quarters = [script("-F", "time", "--time", f"25%/{n}") for n in (1, 2, 3, 4)]
    assert "".join(quarters) == script("-F", "time")
    assert all(58 <= len(quarter.splitlines()) <= 63 for quarter in quarters)


@pytest.mark.parametrize("content", [b"rare\nmiddle\n", b"\xef\xbb\xbfrare \r\n\r\nmiddle"])
def test_symbols_from_a_file(tmp_path, content):
    (tmp_path / "list").write_bytes(content)
    assert len(script("-F", "tid", "-S", f"file://{tmp_path}/list").splitlines()) == 11


def test_header():
    def lasting(text):
        return [line for line in text.splitlines() if not line.startswith("# captured on")]

    assert lasting(script("--header-only")) == lasting((EXPECTED / "header.txt").read_text())
    assert script("--header") == script("--header-only") + script()


@pytest.mark.parametrize("args, status, message", [
    ("script --itrace=i", 2, "--itrace is an option of perf that reperf script does not support"),
    ("script -l", 2, "-l is an option of perf"),
    ("script --simfs x", 2, "did you mean --symfs?"),
    ("script --no-inlin=1", 2, "--no-inline takes no value"),
    ("script --show", 2, "could be --show-"),
    ("script --max-stack", 2, "--max-stack needs a value"),
    ("script -j 0", 2, "--jobs takes a number from 1"),
    ("script -F sim", 2, "did you mean sym?"),
    ("script -F ipc", 2, "does not support"),
    ("script -F tid,+time", 2, "not both"),
    ("script --time 2,1", 2, "--time takes"),
    ("script --pid x", 2, "--pid takes numbers"),
    ("script perf.data", 2, "-i FILE"),
    ("scrpt", 2, "did you mean script?"),
    ("script -F cpu", 1, "no cpu field; record with `perf record --sample-cpu`"),
    ("script -F +tod", 1, "no tod field; record with `perf record -k mono`"),
    ("script --cpu 0", 1, "--sample-cpu"),
    ("script --kallsyms absent", 1, "cannot open --kallsyms absent"),
    ("script -i absent.data", 1, "absent.data"),
])
def test_refusals(args, status, message):
    command, *rest = args.split()
    result = run(command, *tiny("x86_64"), *rest, status=status)
    assert message in result.stderr and result.stdout == ""


def test_help_and_version():
    assert re.fullmatch(r"reperf \d+\.\d+\.\d+\n", run("--version").stdout)
    assert "buildid-cache" in run("--help").stdout
    assert "--symfs DIR" in run("script", "-h").stdout


def test_closed_pipe_ends_quietly():
    with subprocess.Popen([REPERF, "script", *tiny("x86_64"), "-F", "+uregs"], stdout=subprocess.PIPE,
                          stderr=subprocess.PIPE) as process:
        process.stdout.close()
        assert process.stderr.read() == b""


def test_full_disk_is_an_error():
    with open("/dev/full", "w") as full:
        result = subprocess.run([REPERF, "script", *tiny("x86_64")], stdout=full, stderr=subprocess.PIPE)
    assert result.returncode == 1 and b"No space left" in result.stderr


def test_timing_goes_to_stderr():
    result = run("script", *tiny("x86_64"), "--timing")
    assert result.stdout == script()
    assert "242 samples" in result.stderr and "hit rate" in result.stderr


@pytest.mark.parametrize("words", [["script"], ["report", "--stdio"]])
def test_stages_of_one_thread_fit_in_the_wall_time(words):
    table = run(*words, *tiny("x86_64"), "-j1", "--timing").stderr.split("\n\n")[0]
    *stages, wall = (float(line[36:46]) for line in table.splitlines()[1:])
    assert 0 < sum(stages) <= wall + 0.05 * (len(stages) + 1)


@pytest.mark.parametrize("flag", ["--reltime", "--deltatime"])
def test_relative_times_count_from_samples_that_are_shown(tmp_path, flag):
    recording = Recording()
    recording.mmap(7, 0x1000, 0x1000, "/lib/shown.so")
    for number in range(3000):
        recording.sample(7, 0x1000 if number % 3 == 2 else 0x9000, time=(number + 2) * 10**9)
    text = run("script", "-i", recording.write(tmp_path / "perf.data"), "-j4", "-F", "time", flag,
               "--dsos", "shown.so").stdout
    seconds = range(0, 3000, 3) if flag == "--reltime" else [0] + [3] * 999
    assert text.split() == [f"{second}.000000:" for second in seconds]


@pytest.mark.parametrize("flag, seconds", [("--reltime", [0, 0, 2, 3, 7]), ("--deltatime", [0, 0, 2, 1, 4])])
def test_relative_times_count_from_other_records_too(tmp_path, flag, seconds):
    recording = Recording()
    recording.comm(7, "made up by perf", time=0)
    recording.switch(7, False, time=10 * 10**9)
    recording.switch(7, True, time=12 * 10**9)
    recording.switch(7, False, time=13 * 10**9)
    recording.sample(7, 0x1000, time=17 * 10**9)
    text = run("script", "-i", recording.write(tmp_path / "perf.data"), "-F", "time", flag,
               "--show-task-events", "--show-switch-events").stdout
    assert [line.split()[0] for line in text.splitlines()] == [f"{second}.000000:" for second in seconds]


def test_misc_has_a_letter_for_the_kind_of_record(tmp_path):
    recording = Recording()
    recording.comm(7, "new", is_exec=True)
    recording.mmap(7, 0x1000, 0x1000, "/code")
    recording.mmap(7, 0x2000, 0x1000, "/data", protection=3)
    recording.switch(7, True)
    recording.side_band(Type.SWITCH, b"", 7, misc=1 << 13 | 1 << 14)
    recording.switch(7, False)
    recording.sample(7, 0x1000, mode=MODE_KERNEL)
    text = run("script", "-i", recording.write(tmp_path / "perf.data"), "-F", "misc", "--show-task-events",
               "--show-mmap-events", "--show-switch-events").stdout
    assert [line.split("PERF_RECORD")[0] for line in text.splitlines()] == [
        letters.ljust(6) for letters in ("UE", "U", "UM", "S", "Sp", "", "K")]


@pytest.mark.parametrize("arch", ["x86_64", "s390x"])
def test_time_of_day(tmp_path, arch):
    recording = Recording(arch=arch)
    recording.features[Feature.CLOCK_DATA] = recording.pack("IIQQ", 1, 1, 86_400_250_000_000, 100 * 10**9)
    recording.sample(7, 0x1000, time=99 * 10**9)
    recording.sample(7, 0x1000, time=161 * 10**9 + 7)
    args = ["script", "-i", recording.write(tmp_path / "perf.data")]
    assert run(*args, "-F", "tod,time", env={"TZ": "UTC"}).stdout.splitlines() == [
        "1970-01-01 23:59:59.250000    99.000000: ", "1970-01-02 00:01:01.250000   161.000000: "]
    assert run(*args, "-F", "tod", "--ns", env={"TZ": "CET-1"}).stdout.endswith("01:01:01.250000007 \n")


def test_the_kernel_has_no_offsets(tmp_path):
    known = KnownStacks(["schedule"])
    known.add(["schedule"])
    known.recording.mmap(1, 0x5000, 0x1000, "/lib/a.so", offset=0x2000)
    known.recording.sample(1, 0x5010)
    assert run("script", *known.write(tmp_path), "-G", "-F", "ip,dsoff").stdout.split()[1::2] == [
        "([kernel.kallsyms])", "(/lib/a.so+0x2010)"]


def test_a_module_goes_by_its_name(tmp_path):
    recording = Recording()
    recording.mmap(-1, 0xffffffffc0000000, 0x1000, "/lib/modules/6.1/snd-hda.ko.xz", mode=MODE_KERNEL)
    recording.sample(7, 0xffffffffc0000010, mode=MODE_KERNEL)
    assert run("script", "-i", recording.write(tmp_path / "perf.data"), "-F", "ip,dso").stdout.split() == [
        "ffffffffc0000010", "([snd_hda])"]
