"""Run one command line with both programs, and say how their outputs differ."""
import difflib
import gzip
import itertools
import json
import shlex

import pytest

from release import views
from release.differences import DIFFERENCES, NEW_DEFAULTS_OFF, digest
from release.programs import RELEASED, execute, output
from support.program import CORPUS, REPERF

LINES_SHOWN = 40


def without_new_fields(new, old):
    if isinstance(new, dict) and isinstance(old, dict):
        return {key: without_new_fields(new[key], old[key]) for key in old if key in new}
    if isinstance(new, list) and isinstance(old, list):
        return [*map(without_new_fields, new, old), *new[len(old):]]
    return new


def json_texts(old, new):
    """Of two lists of documents, each on a line."""
    return ["".join(json.dumps(document) + "\n" for document in documents)
            for documents in (old, without_new_fields(new, old))]


def printed(program, case, *more):
    if case.format != "pprof":
        return output(program, *case.words, *more, input=case.input)
    result = execute(program, *case.words, *more, input=case.input)
    assert result.returncode == 0, result.stderr
    return gzip.decompress(result.stdout).hex("\n", -32)


def outputs(case):
    """The release's output and this build's, as texts that should be equal."""
    form, old, new = case.format, printed(RELEASED, case), printed(REPERF, case)
    assert old, f"the release prints nothing for {case.name}, so there is nothing to compare"
    if form == "json":
        return (json.dumps(json.loads(old), indent=1),
                json.dumps(without_new_fields(json.loads(new), json.loads(old)), indent=1))
    if form == "jsonl" and old != new:
        return json_texts(*([json.loads(line) for line in text.split("\n")[:-1]] for text in (old, new)))
    if form in NEW_DEFAULTS_OFF:
        plain = printed(REPERF, case, *NEW_DEFAULTS_OFF[form]) if NEW_DEFAULTS_OFF[form] else new
        return (views.total_lines(form, old) + views.stack_lines(form, old),
                views.total_lines(form, new) + views.stack_lines(form, plain))
    return old, new


def check_same(expected, found, title):
    """Shows only the first lines that differ, since a whole diff of long outputs takes minutes."""
    if expected == found:
        return
    old, new = expected.split("\n"), found.split("\n")
    first = next(number for number, pair in enumerate(itertools.zip_longest(old, new)) if pair[0] != pair[1])
    window = slice(max(first - 3, 0), first + 10 * LINES_SHOWN)
    lines = difflib.unified_diff(old[window], new[window], "the release", "this build", lineterm="")
    pytest.fail("\n".join([f"{title}: differs from line {first + 1}", *itertools.islice(lines, LINES_SHOWN),
                           "If the release is wrong, say so in tests/release/differences.py."]), pytrace=False)


def check(case, differences=DIFFERENCES):
    old, new = outputs(case)
    for difference in differences:
        if difference.applies_to(case):
            old = difference.correct(case, old, new)
    check_same(old, new, f'"{case.name}": "{digest(new)}"\nIn {CORPUS}, reperf {shlex.join(case.words)}')


def occurs(difference, cases):
    def corrects(case):
        old, new = outputs(case)
        return old != new and difference.correct(case, old, new) != old

    return any(corrects(case) for case in cases if difference.applies_to(case))
