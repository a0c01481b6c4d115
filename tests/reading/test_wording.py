"""Every note that the reader can make has its wording."""

import json
import re
from pathlib import Path

import jinja2
import pytest

from reportgen.sources.source import ReadingNote

TEMPLATES = Path(__file__).parents[2] / "templates"
CODES = re.findall(r'^  "([a-z-]+)": "[A-Z]', (TEMPLATES / "reading.j2").read_text(encoding="utf-8"), re.MULTILINE)
FACTS = {"columns": ["<b>"], "pattern": "<b>*", "sheet": "<b>", "separator": "<", "kind": "date", "spelling": "serial"}
FACTS |= {"encoding": "<b>", "declared": False, "order": "day", "present": True, "padded": True, "filled": False}
FACTS |= dict.fromkeys(["rows", "line", "lines", "count", "matches", "sheets"], 3)


@pytest.fixture(scope="module")
def wording():
    environment = jinja2.Environment(
        loader=jinja2.FileSystemLoader(TEMPLATES), autoescape=True, undefined=jinja2.StrictUndefined
    )
    environment.filters.update(count=str, plural=lambda number, *words: f"{number} {words[-1]}", columns=", ".join)
    return environment.get_template("reading.j2").module


@pytest.mark.parametrize("code", CODES)
def test_a_note_has_a_short_topic_and_one_escaped_sentence(wording, code):
    note = ReadingNote(code, FACTS)
    assert 2 <= len(wording.topic(note).split()) <= 3
    assert re.fullmatch(r"[A-Z<][^\n]+\w(</code>|;)?\.", wording.words(note))
    assert "<b>" not in wording.words(note)


def test_the_codes_that_reading_can_give_are_those_that_are_worded():
    package = TEMPLATES.parent / "reportgen"
    source = "".join(path.read_text("utf-8") for part in ("sources", "data") for path in (package / part).rglob("*.py"))
    makes_note = r'(?:ReadingNote\(|_note\(|changes\.append\(|_drop\(.*, (?="\w+-))\s*'
    calls = re.findall(makes_note + r'"([a-z-]+)"(?: if .* else "([a-z-]+)")?', source)
    assert CODES
    assert {code for call in calls for code in call if code} == set(CODES)


def test_one_note_covers_all_its_columns_and_is_json(read):
    table = read("Prices\n\na;b;c;y\n1,5 €;2,5 €;31.01.2024;0\n1.000 €;3 €;01.02.2024;1\n;;;\n")
    facts = json.loads(json.dumps({note.code: note.facts for note in table.source.notes}))
    assert facts["decimal-comma"] == facts["currency"] == {"columns": ["a", "b"]}
    assert facts["thousands"] == {"columns": ["a"]}
