"""--off-cpu, --wall and --follow-waits on recordings whose times are known by construction."""
import json
import random
import re
from collections import Counter

import pytest

from support.exports import export
from support.packs import assert_pack_answers_alike
from support.program import run, tiny
from support.schedules import START
from support.synthetic import DEFAULT_FIELDS, TRACEPOINT, USER, Feature, Field, Recording
from support.waits import Story, chain_of_three, folded, table

WITH_STACKS = ["tracepoint", "records+tracepoint", "records+counter", "records+tracepoint+counter"]
WALL = {"front;main;prepare": 100, "front;main;lock": 810, "front;main;show": 90,
        "middle;serve;parse": 200, "middle;serve;ask": 520, "middle;serve;answer": 280,
        "back;store;compute": 300, "back;store;write": 350, "back;store;finish": 150, "back;store;rest": 200}
OFF_CPU = {stack: time for stack, time in WALL.items() if stack.endswith(("lock", "ask", "write"))}
BY_MIDDLE = "front;main;lock;[woken by middle];serve;"
BY_BACK = BY_MIDDLE + "ask;[woken by back];store;"
FOLLOWED = {"front;main;lock": 10, BY_MIDDLE + "parse": 100, BY_MIDDLE + "ask": 20, BY_MIDDLE + "answer": 180,
            BY_BACK + "compute": 100, BY_BACK + "write;[woken by an interrupt]": 300, BY_BACK + "write": 50,
            BY_BACK + "finish": 50}


@pytest.fixture
def chain(tmp_path):
    return chain_of_three().open(tmp_path)


@pytest.mark.parametrize("source", WITH_STACKS)
@pytest.mark.parametrize("clock", ["cpu-clock", "cycles"])
def test_every_source_gives_the_same_times(tmp_path, source, clock):
    recording = chain_of_three(source, clock=clock).open(tmp_path)
    assert folded(*recording, "--wall") == WALL
    assert folded(*recording, "--off-cpu") == OFF_CPU


def test_a_wait_without_a_stack_says_so(tmp_path):
    recording = chain_of_three("records").open(tmp_path)
    assert folded(*recording, "--off-cpu", "-c", "front") == {"front;[off CPU, no stack]": 810}
    assert "-e sched:sched_switch" in run("report", "--off-cpu", *recording).stderr


def test_a_switch_that_was_not_sampled_takes_no_other_stack(tmp_path):
    story = Story({1: "one"}, "records+counter")
    story.switch(0, 0, 1)
    story.switch(100, 0, 0, stack="nap")
    story.switch(200, 0, 1)
    story.counter = None
    story.switch(300, 0, 0)
    story.switch(700, 0, 1)
    recording = story.open(tmp_path)
    assert folded(*recording, "--off-cpu") == {"one;nap": 100, "one;[off CPU, no stack]": 400}
    assert "context-switches/period=1/" in run("report", "--off-cpu", *recording).stderr


def test_states_and_wakers(chain):
    assert table("state", *chain) == {"running": 1320, "sleeping": 1300, "uninterruptible": 300, "runnable": 80}
    assert table("comm,waker", "--off-cpu", *chain) == {"front|2:middle": 810, "middle|3:back": 520,
                                                        "back|[interrupt]": 350}
    assert folded(*chain, "--state", "uninterruptible,runnable", "-c", "back") == {"back;store;write": 350}


@pytest.mark.parametrize("source", ["tracepoint", "records"])
def test_preemption_is_runnable(tmp_path, source):
    story = Story({1: "one", 2: "two"}, source)
    story.switch(0, 0, 1)
    story.switch(300, 0, 2, "R")
    story.switch(700, 0, 1, "R")
    assert table("comm,state", "-c", "one", *story.open(tmp_path)) == {"running": 300, "runnable": 400}


def test_a_wakeup_that_names_no_waker_still_ends_the_sleep(tmp_path):
    story = Story({1: "one"}, wakeups=["wakeup"])
    story.switch(0, 0, 1)
    story.switch(100, 0, 0)
    story.wake(400, 0, 1, by="wakeup")
    story.switch(500, 0, 1)
    recording = story.open(tmp_path)
    assert table("state", "--off-cpu", *recording) == {"sleeping": 300, "runnable": 100}
    assert "sched:sched_waking" in run("report", "--follow-waits", *recording, status=1).stderr


@pytest.mark.parametrize("options", [{}, {"source": "records+tracepoint"},
                                     {"source": "records+tracepoint", "tid_shift": 500}])
def test_following_a_chain_of_three(tmp_path, options):
    recording = chain_of_three(**options).open(tmp_path)
    assert folded(*recording, "--off-cpu", "--follow-waits", "-c", "front") == FOLLOWED
    assert folded(*recording, "--follow-waits", "-c", "front") == {**FOLLOWED, "front;main;prepare": 100,
                                                                   "front;main;show": 90}


def test_ids_in_a_container_with_the_tracepoint_alone(tmp_path):
    assert folded(*chain_of_three(tid_shift=500).open(tmp_path), "--off-cpu") == OFF_CPU


@pytest.mark.parametrize("stack, name", [("hrtimer_interrupt hrtimer_wakeup wake", "a timer"),
                                         ("call_timer_fn handle_irq_event done wake", "an interrupt"),
                                         ("wake", "a timer or an interrupt")])
def test_an_interrupt_is_not_charged_to_the_running_thread(tmp_path, stack, name):
    story = Story({1: "sleeper", 2: "bystander"})
    story.switch(0, 0, 1)
    story.switch(100, 0, 2, stack="nap")
    story.sample(300, 0, "spin")
    story.wake(500, 0, 1, interrupt=stack)
    story.switch(500, 0, 1, "R")
    assert folded(*story.open(tmp_path), "--off-cpu", "--follow-waits", "-c", "sleeper") == {
        f"sleeper;nap;[woken by {name}]": 400}


@pytest.mark.parametrize("waits_in, is_child, delay, is_followed", [
    ("pthread_join", False, 9000, True), ("kernel_wait4", True, 9000, True), ("futex_wait", False, 50, True),
    ("futex_wait", False, 9000, False), ("do_nanosleep", False, 50, False), ("pthread_join", True, 50, False)])
def test_an_exit_ends_a_wait_without_a_recorded_wakeup(tmp_path, waits_in, is_child, delay, is_followed):
    story = Story({1: "parent", 2: "helper"}, "records+tracepoint")
    story.switch(0, 0, 1)
    story.switch(0, 1, 2)
    story.switch(100, 0, 0, stack=waits_in)
    story.sample(400, 1, "work")
    story.recording.comm(2 if is_child else 1, "helper", tid=2, **story.at(400, 1))
    story.recording.exit(2 if is_child else 1, tid=2, **story.at(400, 1))
    story.switch(400 + delay, 0, 1)
    wait, waker = f"parent;{waits_in}", "[woken by helper (guessed)]"
    assert folded(*story.open(tmp_path), "--off-cpu", "--follow-waits", "-c", "parent") == (
        {f"{wait};{waker};work": 300, f"{wait};{waker}": delay} if is_followed else {wait: 300 + delay})


@pytest.mark.parametrize("times, front", [
    ("100.000050,100.000400", {"front;main;prepare": 50, "front;main;lock": 300}),
    ("100.000300,100.000500 100.000400,100.000600", {"front;main;lock": 300}),
    ("100.000900,100.000950", {"front;main;lock": 10, "front;main;show": 40})])
def test_time_cuts_at_its_edges(chain, times, front):
    assert folded(*chain, "--wall", "-c", "front", "--time", times) == front
    assert sum(folded(*chain, "--follow-waits", "-c", "front", "--time", times).values()) == sum(front.values())


def test_other_filters(chain):
    assert folded(*chain, "--off-cpu", "--cpu", "1") == {"middle;serve;ask": 520}
    assert folded(*chain, "--wall", "--symbols", "write") == {"back;store;write": 350}
    assert folded(*chain, "--follow-waits", "--tid", "1", "--focus", "compute") == {BY_BACK + "compute": 100}


@pytest.mark.parametrize("source", ["tracepoint", "records+tracepoint"])
def test_a_life_from_its_fork_or_the_start_to_its_exit_or_the_end(tmp_path, source):
    story = Story({1: "parent", 3: "old"}, source)
    story.names[2] = "parent"
    story.switch(0, 0, 1)
    story.recording.fork(2, 1, **story.at(100))
    story.switch(150, 1, 2)
    story.recording.exit(2, **story.at(400, 1))
    story.switch(410, 1, 3, "Z")
    story.switch(600, 0, 0, stack="rest")
    story.sample(1000, 1, "work")
    assert table("pid,state", *story.open(tmp_path)) == {
        "1:parent|running": 600, "1:parent|sleeping": 400, "2:parent|runnable": 50, "2:parent|running": 250,
        "3:old|waiting": 410, "3:old|running": 590}


def random_story(seed, source):
    generator, time, asleep = random.Random(seed), 0, set()
    story = Story({tid: f"thread{tid}" for tid in range(1, 6)}, source)
    for tid in range(1, 6):
        story.switch(0, 0, tid, "R")
    for _ in range(1500):
        time += generator.choice([1, 30, 500])
        cpu, tid, stack = generator.randrange(2), generator.randrange(1, 6), f"main {generator.choice('abc')}"
        if tid in asleep:
            story.wake(time, cpu, tid, interrupt=generator.choice([None, None, None, "wake"]))
            asleep.remove(tid)
        elif generator.random() < 0.05:
            story.sample(time, cpu, stack)
        else:
            state = generator.choice("RSD")
            asleep |= {story.running[cpu]} - {0} if state != "R" else set()
            story.switch(time, cpu, 0 if tid in story.running else tid, state, stack)
    story.sample(time + 1, 0, "main")
    return story, time + 1


@pytest.mark.parametrize("seed, source", enumerate(["tracepoint", "records+tracepoint"]))
def test_each_thread_adds_up_to_its_life(tmp_path, seed, source):
    story, end = random_story(seed, source)
    recording, lives = story.open(tmp_path), {f"thread{tid}": end for tid in range(1, 6)}
    assert table("comm", "--wall", *recording) == lives
    assert table("comm", "--follow-waits", *recording) == lives
    assert table("comm", "--off-cpu", "--follow-waits", *recording) == table("comm", "--off-cpu", *recording)
    assert "unknown" not in table("state", *recording)
    assert folded("--follow-waits", *recording, "-j", "1") == folded("--follow-waits", *recording, "-j", "4")


@pytest.mark.parametrize("source", ["tracepoint", "records+tracepoint"])
def test_lost_records_make_a_gap(tmp_path, source):
    story = Story({1: "sleeper", 2: "busy"}, source)
    story.switch(0, 0, 1)
    story.switch(0, 1, 2)
    story.switch(100, 0, 0, stack="nap")
    story.sample(300, 0, "idle")
    story.recording.lost(9, **story.at(5000))
    story.switch(6000, 0, 1)
    story.sample(6000, 1, "work")
    recording = story.open(tmp_path)
    assert folded(*recording, "--off-cpu") == {"sleeper;nap": 200}
    assert folded(*recording, "--wall") == {"sleeper;[on CPU, no sample]": 100, "sleeper;nap": 200,
                                            "sleeper;[records lost]": 5700, "busy;work": 6000}
    assert "0.005700 s" in run("report", "--off-cpu", *recording).stderr


@pytest.mark.parametrize("clue, off_cpu", [("runtime", 700), ("wakeup", 700), (None, 0)])
def test_a_switch_from_idle_that_is_not_recorded(tmp_path, clue, off_cpu):
    story = Story({1: "one"}, wakeups=["waking", "stat_runtime"])
    story.switch(0, 0, 1)
    story.switch(100, 0, 0, stack="nap")
    if clue == "wakeup":
        story.wake(800, 1, 1)
    story.running[0] = 1
    if clue == "runtime":
        story.account(999, 0, 199)
    story.switch(1000, 0, 0, stack="nap")
    recording = story.open(tmp_path)
    assert sum(folded(*recording, "--off-cpu").values()) == off_cpu
    assert ("a switch is missing" in run("report", "--wall", *recording).stderr) == (not clue)


@pytest.mark.parametrize("is_raw", [True, False])
def test_perfs_own_off_cpu(tmp_path, is_raw):
    recording = Recording("s390x")
    recording.add_event(fields=DEFAULT_FIELDS | Field.CALLCHAIN)
    event = recording.add_event("offcpu-time", DEFAULT_FIELDS | (Field.RAW if is_raw else Field.CALLCHAIN), config=10)
    recording.comm(7, "app")
    recording.sample(7, 0x10, chain=[USER, 0x10], period=100_000, time=START + 100_000)
    for time, period in (START + 900_000, 600_000), ((2**32 - 1) << 32, 50_000):
        raw = recording.pack("II", 7, 7) + recording.words([period, 2, USER, 0x20, 0])
        recording.sample(7, 0x20, event=event, time=time, period=period, chain=[USER, 0x20], raw=raw)
    opened = ["-i", recording.write(tmp_path / "perf.data")]
    assert table("state", *opened) == {"running": 100, "sleeping": 650}
    assert table("state", *opened, "--time", "100.000050,100.000500") == {"running": 50, "sleeping": 200}
    assert "totals only" in run("report", "--off-cpu", *opened).stderr
    speedscope = json.loads(run("export", "--format", "speedscope", "--off-cpu", *opened).stdout)
    assert speedscope["profiles"][0]["weights"] == [600_000]


@pytest.mark.parametrize("has_records, times", [(False, {"running": 300, "waiting": 700}),
                                                (True, {"running": 2, "sleeping": 500})])
def test_both_forms_of_simpleperf(tmp_path, has_records, times):
    recording = Recording("aarch64")
    recording.add_event(context_switch=has_records)
    switch = recording.add_event("sched:sched_switch", type=TRACEPOINT, config=91)
    recording.features[Feature.CMDLINE] = recording.pack("I", 1) + recording.string("/bin/simpleperf")
    recording.features[129] = b"trace_offcpu\0true\0"
    recording.sample(7, 0x10, time=START)
    recording.sample(7, 0x20, time=START + 300_000, event=switch)
    if has_records:
        recording.switch(7, True, time=START + 301_000)
        recording.switch(7, False, time=START + 800_000)
    recording.sample(7, 0x10, time=START + 1_000_000)
    assert table("state", "-i", recording.write(tmp_path / "perf.data")) == times


def test_without_the_flag_there_is_one_note(chain):
    result = run("report", *chain)
    assert "off-cpu" not in result.stdout and result.stderr.count("--off-cpu") == 1
    assert "--off-cpu" not in run("script", *chain).stderr + run("report", *tiny("x86_64")).stderr


@pytest.mark.parametrize("command", ["report", "annotate", "export --format svg"])
def test_without_switches_the_error_says_how_to_record(command):
    assert "`perf record --switch-events" in run(*command.split(), "--wall", *tiny("x86_64"), status=1).stderr


def test_the_tracepoint_of_one_process_cannot_time_waits(tmp_path):
    story = chain_of_three()
    words = ["perf", "record", "-e", "sched:sched_switch", "-p", "1"]
    story.recording.features[Feature.CMDLINE] = (story.recording.pack("I", len(words)) +
                                                 b"".join(map(story.recording.string, words)))
    assert "--switch-events" in run("report", "--off-cpu", *story.open(tmp_path), status=1).stderr


@pytest.mark.parametrize("flags", ["--state asleep", "--state=", "--wall --off-cpu", "--off-cpu --state running"])
def test_wrong_flags(chain, flags):
    assert "--" in run("report", *chain, *flags.split(), status=2).stderr


@pytest.mark.parametrize("source, lacks", [("tracepoint", []), ("records+counter", ["no-states", "no-wakers"]),
                                           ("records", ["no-wait-stacks", "no-states", "no-wakers"]),
                                           ("counter", ["no-switches"])])
def test_doctor_says_what_is_lacking(tmp_path, source, lacks):
    recording = chain_of_three(source).open(tmp_path)
    assert [lack["cause"] for lack in json.loads(run("doctor", "--json", *recording).stdout)["waits"]] == lacks
    assert run("doctor", *recording).stderr.count("for waiting time") == len(lacks)


def test_diff_and_many_recordings(tmp_path, chain):
    other = chain_of_three("records+counter").open(tmp_path, "other.data")
    result = run("diff", "--off-cpu", chain[1], other[1])
    assert re.findall("# Event '(.*)'", result.stdout) == ["off-cpu"] and "48.21%" in result.stdout
    assert folded("-i", tmp_path / "*.data", "--off-cpu") == {stack: 2 * time for stack, time in OFF_CPU.items()}


@pytest.mark.parametrize("source", ["tracepoint", "records+tracepoint"])
def test_a_pack_has_the_waits(tmp_path, source):
    story, _ = random_story(2, source)
    story.recording.lost(1, time=START + 10**7)
    assert_pack_answers_alike(tmp_path, story.open(tmp_path), [
        ["report", "--wall", "--sort", "comm,state,waker"], ["export", "--format", "jsonl", "--follow-waits"]])


def test_firefox_has_waits_as_idle_time(tmp_path, chain):
    profile = json.loads(export(tmp_path / "a.json", *chain, "--wall", "-c", "front").read_text())
    samples, shared = profile["threads"][0]["samples"], profile["shared"]
    by_category = Counter()
    for stack, weight in zip(samples["stack"], samples["weight"], strict=True):
        category = shared["frameTable"]["category"][shared["stackTable"]["frame"][stack]]
        by_category[profile["meta"]["categories"][category]["name"]] += weight
    assert by_category == pytest.approx({"Idle": 0.81, "Kernel": 0.19})
    assert sum(samples["threadCPUDelta"]) == 190_000 and sum(samples["timeDeltas"]) == pytest.approx(1)


def test_other_exports(tmp_path, chain):
    svg = export(tmp_path / "a.svg", *chain, "--wall").read_text()
    assert 'class="uninterruptible shade' in svg and "runnable 0.050 ms, uninterruptible 0.300 ms" in svg
    scope = json.loads(export(tmp_path / "a.speedscope", *chain, "--wall", "-c", "front").read_text())
    assert scope["profiles"][0]["weights"] == [100_000, 810_000, 90_000]
    lines = run("export", "--format", "jsonl", *chain, "--off-cpu", "--event", "off-cpu", "-c", "front").stdout
    assert [(wait["time"] - START, wait["period"], wait["state"], wait["waker"])
            for wait in map(json.loads, lines.splitlines())] == [(100_000, 800_000, "sleeping", "2:middle"),
                                                                 (900_000, 10_000, "runnable", "2:middle")]


def test_the_browser_offers_waits(terminal, chain):
    terminal.start("report", *chain, width=120)
    terminal.expect("sched:sched_switch")
    terminal.press("BTab")
    terminal.expect(r"'wall'.*3000000")
    terminal.press("BTab")
    terminal.expect(r"'off-cpu'.*1680000")
    terminal.press("f", "Down")
    terminal.expect(r"main.*mostly sleeping")
