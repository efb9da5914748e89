"""A name that our code asks for is in the table of options.

The program checks each name that it is asked for. This finds those on paths that no test takes.
"""
import re

from support.program import ROOT

LOOKUP = re.compile(r'\b(?:arguments_\w+|option_is|analysis_note_idle)\(\s*[^,()"]+,\s*"([^"]*)"')
UNCHECKED = re.compile(r'(?:string_equals|strcmp)\(\s*[\w.>-]*option->name,\s*"')
SOURCES = {path: path.read_text() for path in (ROOT / "src/cli").rglob("*.c")}


def test_each_name_is_in_the_table():
    table = set(re.findall(r'\{ "([\w-]+)",', SOURCES[ROOT / "src/cli/options/option_table.c"]))
    asked = {name for text in SOURCES.values() for name in LOOKUP.findall(text)}
    assert len(asked) > 50 and not asked - table


def test_no_name_is_compared_without_the_check():
    assert not [path.name for path, text in SOURCES.items() if UNCHECKED.search(text)]
