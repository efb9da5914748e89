"""`sched latency`, `sched timehist` and `report --latency`, on schedules known by construction and against perf."""
import re
import subprocess

import pytest

from support.packs import assert_pack_answers_alike
from support.program import FIXTURES, run, tiny
from support.schedules import START, Schedule, parallel_program, random_schedule
from support.synthetic import MODE_KERNEL

# What perf 7.3 prints for random_schedule(7, steps=40).
EXPECTED = FIXTURES / "sched"
TEXT = 0xffffffff81000000
FUNCTIONS = ["_text", "__schedule", "schedule", "do_nanosleep", "sys_nanosleep", "entry"]


def two_threads(**options):
    schedule = Schedule({5: "reader", 6: "writer"}, **options)
    chain = [TEXT + 0x100 * index + 8 for index in range(1, len(FUNCTIONS))]
    schedule.recording.mmap(-1, TEXT, 0x10000, "[kernel.kallsyms]_text", offset=TEXT, mode=MODE_KERNEL, time=0)
    schedule.switch(0, 0, 5)
    schedule.account(999, 0, 1000)
    schedule.switch(1000, 0, 6, "D", chain)
    schedule.wake(3000, 0, 5, by=next(name for name in ("waking", "wakeup") if name in schedule.events))
    schedule.switch(3500, 0, 5, "R")
    schedule.switch(4500, 0, 6, "S")
    schedule.switch(5000, 0, 0, "S", chain)
    schedule.switch(8000, 0, 5)
    return schedule


def sched(tmp_path, schedule, *args):
    return run("sched", *args, "-i", schedule.write(tmp_path / "sched.data")).stdout


def latency_rows(text):
    return {cells[0]: cells[1:5] for line in text.splitlines()[4:]
            if len(cells := [cell.strip() for cell in line.split("|")]) > 5}


def turns(text):
    return [line.split()[2:6] for line in text.splitlines()[3:]]


@pytest.mark.parametrize("options", [{}, dict(arch="s390x"), dict(tid_shift=1), dict(tid_shift=4000),
                                     dict(tracepoints=["switch", "wakeup", "stat_runtime"])], ids=str)
def test_figures(tmp_path, options):
    assert latency_rows(sched(tmp_path, two_threads(**options), "latency")) == {
        "writer:6": ["0 ns", "2", "500.000 us", "1.000 ms"], "reader:5": ["1.000 ms", "2", "250.000 us", "500.000 us"]}
    assert turns(sched(tmp_path, two_threads(**options), "timehist"))[1:] == [
        ["reader[5]", "0.000", "0.000", "1.000"], ["writer[6]", "0.000", "0.000", "2.500"],
        ["reader[5]", "2.500", "0.500", "1.000"], ["writer[6]", "1.000", "1.000", "0.500"],
        ["<idle>", "5.000", "5.000", "3.000"]]


def test_a_delay_counts_from_a_threads_running_before_switches_are_recorded(tmp_path):
    schedule = Schedule({5: "early", 6: "late"})
    schedule.running[0] = 5
    schedule.account(100, 0, 50)
    schedule.running[0] = 6
    schedule.switch(400, 0, 5)
    assert latency_rows(sched(tmp_path, schedule, "latency"))["early:5"][1:3] == ["1", "300.000 us"]


@pytest.mark.parametrize("arch", ["x86_64", "s390x"])
@pytest.mark.parametrize("line", (EXPECTED / "commands").read_text().splitlines())
def test_text_is_perfs(tmp_path, arch, line):
    name, *args = line.split()
    found, wanted = sched(tmp_path, random_schedule(7, steps=40, arch=arch), *args), (EXPECTED / name).read_text()
    # perf's summary is in the order of a hash table.
    assert found == wanted or ("summary" in name and sorted(found.splitlines()) == sorted(wanted.splitlines()))


def test_a_wakeup_that_two_tracepoints_record_is_shown_once(tmp_path):
    schedule = two_threads(tracepoints=["switch", "waking", "wakeup", "stat_runtime"])
    schedule.wake(3100, 0, 5, by="wakeup")
    assert sched(tmp_path, schedule, "timehist", "-w").count("awakened: reader[5]") == 1


def test_filters_leave_the_figures_of_what_they_select(tmp_path):
    assert turns(sched(tmp_path, two_threads(), "timehist", "--comms", "reader"))[1] == [
        "reader[5]", "2.500", "0.500", "1.000"]
    assert latency_rows(sched(tmp_path, two_threads(), "latency", "--time", "100.004,")) == {
        "writer:6": ["0 ns", "1", "1.000 ms", "1.000 ms"]}
    assert latency_rows(sched(tmp_path, two_threads(), "latency", "--CPU", "1")) == {}


@pytest.mark.parametrize("flags", ["--exclude-comms writer", "--exclude-tid 6", "--exclude-pid 6", "--comms reader"])
def test_threads_are_left_out_of_both_views(tmp_path, flags):
    assert latency_rows(sched(tmp_path, two_threads(), "latency", *flags.split())) == {
        "reader:5": ["1.000 ms", "2", "250.000 us", "500.000 us"]}
    names = {turn[0] for turn in turns(sched(tmp_path, two_threads(), "timehist", *flags.split()))}
    assert names - {"<idle>"} == {"reader[5]"}


def test_numbered_threads_share_a_row(tmp_path):
    schedule = Schedule({5: "worker-1", 6: "worker-2"})
    for step, tid in enumerate([5, 6, 5, 6]):
        schedule.switch(100 * step, 0, tid, "R")
    assert list(latency_rows(sched(tmp_path, schedule, "latency", "--merge-threads"))) == ["worker-*:(2)"]


def test_a_thread_keeps_its_sums_past_its_exit_and_a_new_one_does_not_inherit_them(tmp_path):
    schedule = two_threads()
    schedule.recording.exit(5, time=START + 8500_000)
    schedule.switch(9000, 0, 6, "Z")
    schedule.recording.fork(5, 6, time=START + 9500_000)
    schedule.switch(10000, 0, 5)
    schedule.switch(10250, 0, 0)
    text = sched(tmp_path, schedule, "timehist", "-s")
    assert [line.split()[:4] for line in text.splitlines() if "[5]" in line] == [
        ["reader[5]", "-1", "3", "3.000"], ["writer[5]", "6", "1", "0.250"]]


def test_a_cpu_that_was_never_idle(tmp_path):
    schedule = Schedule({5: "a", 6: "b"})
    schedule.running[0] = 5
    schedule.switch(0, 0, 6)
    schedule.switch(10, 0, 5)
    text = sched(tmp_path, schedule, "timehist", "-s")
    assert "CPU  0 idle for      0.000  msec  (  0.00%)\n    CPU  1 idle entire" in text


def test_stacks_packs_and_archives(tmp_path):
    kallsyms = tmp_path / "kallsyms"
    kallsyms.write_text("".join(f"{TEXT + 0x100 * index:x} T {name}\n" for index, name in enumerate(FUNCTIONS + ["z"])))
    source = ["-i", two_threads(chains=True).write(tmp_path / "sched.data"), "--kallsyms", kallsyms]
    text = run("sched", "timehist", *source).stdout
    assert "1.000    do_nanosleep <- sys_nanosleep <- entry\n" in text
    assert "1.000    do_nanosleep\n" in run("sched", "timehist", "--max-stack", "1", *source).stdout
    assert "do_nanosleep" not in run("sched", "timehist", "--no-call-graph", *source).stdout
    assert "3.000         1  do_nanosleep <- sys_nanosleep" in run("sched", "timehist", "-sI", *source).stdout
    assert_pack_answers_alike(tmp_path, source, [["sched", "latency", "-H"], ["sched", "timehist", "-SwV"]])
    run("archive", *source, "-o", tmp_path / "all.tar.zst")
    assert run("sched", "timehist", "-i", tmp_path / "all.tar.zst").stdout == text


def test_lost_records_are_shown(tmp_path):
    schedule = two_threads()
    schedule.recording.lost(7, time=START + 9000_000)
    assert "100.009000 lost 7 events on cpu 0\n" in sched(tmp_path, schedule, "timehist")
    assert "lost events (7 out of 12, in 1 chunks)" in sched(tmp_path, schedule, "latency")


def test_several_recordings_follow_one_another(tmp_path):
    for name in "ab":
        two_threads().write(tmp_path / f"{name}.data")
    text = run("sched", "-i", tmp_path, "lat").stdout
    assert re.findall(r"# recording : .*/(.*)|(reader:5)", text) == [
        ("a.data", ""), ("", "reader:5"), ("b.data", ""), ("", "reader:5")]


def test_the_output_is_the_same_on_any_number_of_threads(tmp_path):
    schedule = random_schedule(3, steps=1500)
    assert len({sched(tmp_path, schedule, "timehist", "-Sw", "-j", jobs) for jobs in (1, 5)}) == 1


def test_what_is_missing_is_said():
    assert "perf sched record" in run("sched", "latency", *tiny("x86_64"), status=1).stderr
    assert "--switch-events" in run("report", "--stdio", "--latency", *tiny("x86_64"), status=1).stderr
    assert "not 'bogus'" in run("sched", "latency", "-s", "bogus", status=2).stderr


def test_a_real_recording_has_a_line_for_each_switch(tmp_path):
    data = tmp_path / "sched.data"
    if subprocess.run(["perf", "sched", "record", "-N", "-o", data, "sleep", "0.01"], capture_output=True).returncode:
        pytest.skip("the kernel does not let this user record")
    lines = re.findall(r"^ *[\d.]+ \[\d+\]  (.{30})", run("sched", "timehist", "-i", data).stdout, re.MULTILINE)
    assert len(lines) == run("script", "-F", "event", "-i", data).stdout.count("sched_switch")
    assert any(line.startswith("sleep[") for line in lines)


def report(tmp_path, recording, *args):
    text = run("report", "--stdio", "-q", "-i", recording.write(tmp_path / "perf.data"), *args).stdout
    return [line.split() for line in text.splitlines() if line]


@pytest.mark.parametrize("args, rows", [
    ("-s comm", [["54.55%", "cc"], ["45.45%", "make"]]),
    ("-s comm --latency", [["70.00%", "45.45%", "make"], ["30.00%", "54.55%", "cc"]]),
    ("-s parallelism", [["72.73%", "4"], ["27.27%", "1"]]),
    ("-s latency,parallelism,comm -H", [["60.00%", "1"], ["60.00%", "make"], ["40.00%", "4"], ["30.00%", "cc"],
                                        ["10.00%", "make"]]),
    ("-s comm --latency --parallelism 2-8", [["30.00%", "54.55%", "cc"], ["10.00%", "18.18%", "make"]]),
    ("-F latency,comm --parallelism 4 --percentage relative", [["75.00%", "cc"], ["25.00%", "make"]]),
])
def test_latency_of_a_parallel_program(tmp_path, args, rows):
    assert report(tmp_path, parallel_program(), *args.split()) == rows


def test_threads_stop_counting_when_they_leave_the_cpu_or_exit(tmp_path):
    recording = parallel_program()
    recording.switch(2, is_out=True)
    recording.exit(3)
    recording.sample(4, 0x1000, period=10**6)
    assert report(tmp_path, recording, "-F", "sample,comm", "--parallelism", "2") == [["1", "cc"]]
    assert_pack_answers_alike(tmp_path, ["-i", tmp_path / "perf.data"], [["report", "--stdio", "--latency"]])
