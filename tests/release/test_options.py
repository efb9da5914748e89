"""Every option, and every abbreviation of one, that the release accepted keeps its meaning."""
import re

import pytest

from release.programs import RELEASED, commands, execute, options, output
from release.word_cases import prefixes
from support.program import REPERF


def option_meant(program, command, word, value):
    """The option's whole name, from the complaint that it gets the wrong number of values; or None."""
    dashes = "--no-" if value.startswith("[") else "--"
    probe = dashes + word + ("" if value and dashes == "--" else "=x")
    complaint = execute(program, command, probe).stderr.decode()
    found = re.search(rf"{dashes}([\w-]+) (?:takes no|needs a) value", complaint)
    return found and found[1]


@pytest.mark.parametrize("command", commands(RELEASED))
def test_options_keep_their_letters_and_abbreviations(command):
    released, current = options(RELEASED, command), options(REPERF, command)
    negations = []
    for name, (letter, value) in released.items():
        assert name in current and letter in ("", current[name][0])
        assert value.startswith("[") == current[name][1].startswith("["), "an optional value takes the next word"
        for word in prefixes(name):
            if word != name and sum(other.startswith(word) for other in released) > 1:
                continue
            if option_meant(REPERF, command, word, value) == name:
                negations.append(f"--no-{word}")
            else:
                assert option_meant(RELEASED, command, word, value) is None, f"--{word} was --{name}"
    assert len(negations) >= len(released)
    for program in RELEASED, REPERF:
        output(program, command, *negations, "--help")


@pytest.mark.parametrize("command", commands(REPERF))
def test_no_new_option_is_named_as_a_released_abbreviation(command):
    """It could never be given, so it needs another name."""
    released = options(RELEASED, command) if command in commands(RELEASED) else {}
    for name, (_, value) in options(REPERF, command).items():
        if name not in released:
            assert option_meant(REPERF, command, name, value) == name
