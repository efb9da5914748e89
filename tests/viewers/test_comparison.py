"""The web report's comparisons, against `compare`."""
import json
import random
import re
import shlex

import pytest
from selenium.webdriver import Keys
from support.page import ROW_HEIGHT
from support.program import run
from support.runs import write_run
from support.synthetic import DEFAULT_FIELDS, USER, Field, Recording

SECOND = 10**9
PHASES = 12
FUNCTIONS = ["main", *(f"step{number}" for number in range(10)), "hash.cold", "hash", "std::sort", "__libc_read"]


def changing_program(folder, seed):
    """In each second, random stacks have other weights: a function, a call or a thread changes, or stacks are cut."""
    generator = random.Random(seed)
    stacks = [["_start", "main", *sorted(generator.choices(FUNCTIONS[1:], k=generator.randrange(1, 6)),
                                         key=FUNCTIONS.index)] for _ in range(40)]
    weights = {(tid, tuple(stack)): generator.random() ** 2 for stack in stacks for tid in (1, 2)}
    names = ["_start", *FUNCTIONS, "fresh"]
    recording = Recording()
    recording.add_event("cpu-clock", DEFAULT_FIELDS | Field.CALLCHAIN)
    recording.comm(1, "program")
    recording.comm(1, "worker", tid=2)
    recording.mmap(1, 0x10000, 0x10000, "//anon")
    (folder / "perf-1.map").write_text("".join(f"{0x10000 + 0x100 * i:x} 100 {name}\n" for i, name in enumerate(names)))
    for phase in range(PHASES):
        name, factor = generator.choice(FUNCTIONS[1:]), generator.choice([0, 0.3, 3, 6])
        is_changed = [lambda tid, stack: name in stack, lambda tid, stack: stack[-1] == name,
                      lambda tid, stack: tid == 2 and name in stack,
                      lambda tid, stack: name in stack and stack[-1] >= "step5"][phase % 4]
        now = {key: weight * (factor if is_changed(*key) else 1) for key, weight in weights.items()}
        if phase % 5 == 2:
            now.update({(tid, (*stack, "fresh")): weight for (tid, stack), weight in now.items() if name in stack})
        chosen = generator.choices(list(now), now.values(), k=round(1200 * sum(now.values()) / sum(weights.values())))
        for index, (tid, stack) in enumerate(chosen):
            chain = [0x10008 + 0x100 * names.index(name) for name in reversed(stack)][:3 if phase == 7 else None]
            recording.sample(1, chain[0], tid=tid, chain=[USER, *chain], period=generator.randrange(10**5, 2 * 10**5),
                             time=(10 + phase) * SECOND + index * SECOND // len(chosen))
    return recording.write(folder / "perf.data")


def shown_findings(page):
    page.wait(lambda: page.find("#comparison").get_attribute("aria-busy") is None)
    return list(zip(page.texts("#changes .count"), page.texts("#changes div")))


def assert_findings_are_those_of_compare(page, *args):
    """Gives the kinds of the findings."""
    shown = shown_findings(page)
    text = " ".join(run("compare", "-v", *args).stdout.split())
    findings = json.loads(run("compare", "--json", *args).stdout)["findings"]
    assert len(shown) == len(findings) and page.text("#total-change") in text, (args, shown, text)
    for (change, words), facts, finding in zip(shown, page.texts("#changes p"), findings):
        figures = " ".join([change, *facts.split(" · ")[0].split(" -> ")])
        assert re.search(rf"{re.escape(figures)} (\S+ )?{re.escape(words)} ", text), (args, shown, text)
        assert " > ".join(finding["path"][-6:]) in facts, (args, shown, text)
    return {finding["kind"] for finding in findings}


@pytest.mark.parametrize("seed", [2, 3])
def test_stretches_have_the_findings_of_compare(show, tmp_path, seed):
    path = changing_program(tmp_path, seed)
    page = show("a.html", "-i", path)
    kinds = set()
    for phase in range(1, PHASES):
        against = "rest" if phase % 3 == 0 else f"{phase - 1},{phase}" if phase % 3 == 1 else "0,1.5"
        page.go(f"time={phase},{phase + 1}&against={against}")
        shown_findings(page)
        kinds |= assert_findings_are_those_of_compare(page, path, *shlex.split(page.text("#compared")))
    assert len(kinds) >= 3


def test_a_stretch_is_set_against_the_rest_or_another(show, tmp_path):
    calm, spike = {"main;parse": 250, "main;render": 250}, {"main;parse": 450, "main;render": 50}
    recording = None
    for counts in calm, spike, calm, calm:
        recording = write_run(tmp_path / "a.data", counts, recording=recording)
    page = show("a.html", "-i", tmp_path / "a.data")
    page.drag("#activity", [0.25], [0.5])
    page.click("#against-rest")
    assert [words for _, words in shown_findings(page)] == ["parse, in its own code", "render, in its own code"]
    page.click("#changes tr:last-child button")
    assert page.text("#selected-name") == "render"
    page.click("#against-other")
    page.drag("#activity", [0.5], [0.75])
    assert float(shown_findings(page)[0][0].split()[0]) == pytest.approx(200, abs=10)
    assert float(page.text("#compared").split()[1].split(",")[0]) == pytest.approx(2, abs=0.01)
    page.press(Keys.ESCAPE)
    assert not page.find("#comparison").is_displayed()


def test_a_baseline_gives_findings_colours_and_old_figures(show, tmp_path):
    write_run(tmp_path / "old/run.data", {"main;parse.isra.0": 50, "main;render": 50, "main;gone": 25})
    write_run(tmp_path / "new/run.data", {"clone3;main;parse": 150, "clone3;main;render": 50})
    page = show("a.html", "-i", tmp_path / "new/run.data", "--baseline", tmp_path / "old/run.data")
    assert assert_findings_are_those_of_compare(page, tmp_path / "old/run.data", tmp_path / "new/run.data")
    assert page.rows("#functions")[:2] == [
        ["50.0 ms", "150.0 ms", "50.0 ms", "150.0 ms", "+100.0 ms", "parse", "[JIT] tid 1"],
        ["50.0 ms", "50.0 ms", "50.0 ms", "50.0 ms", "+0.0 ms", "render", "[JIT] tid 1"]]
    page.press("g", *[Keys.ARROW_DOWN] * 3)
    assert re.match(r"main: .*\+75.0 ms, was 125.0 ms", page.text("#frame"))
    parse, render = (page.ink("#flame-canvas", x, 4.5 * ROW_HEIGHT / page.box("#flame-canvas")["height"])
                     for x in (0.7, 0.97))
    assert parse[0] > 1.5 * parse[2] and render[0] <= render[2]
    page.drag("#activity", [0.1], [0.5])
    assert "all samples" in page.text("#caveats") and "grew" not in page.text("#legend")


@pytest.mark.parametrize("flag, figures", [("--no-relative", ["100.0 ms", "300.0 ms", "+200.0 ms"]),
                                           ("--relative", ["50.00%", "75.00%", "+25.00%"])])
def test_a_baseline_of_several_runs(show, tmp_path, flag, figures):
    for side, counts in ("old", range(99, 102)), ("new", range(298, 303)):
        for count in counts:
            write_run(tmp_path / side / f"{count}.data", {"main;parse": count, "main;render": 100})
    old, new = tmp_path / "old/*.data", tmp_path / "new/*.data"
    page = show("a.html", "-i", new, "--baseline", old, flag)
    assert assert_findings_are_those_of_compare(page, old, new, flag)
    assert page.rows("#functions")[0][2:6] == [*figures, "parse"]
