"""Branding, left-out sections, users' templates, and parts that crash."""

import json

import pytest
from PIL import Image
from pypdf import PdfReader

from reportgen import InputError
from reportgen.checks.catalogue import CHECKS
from reportgen.checks.finding import Facts, Finding
from reportgen.config.yaml_text import parse
from reportgen.report.figures import fonts, model
from reportgen.report.pdf import Printer
from reportgen.report.sections import SECTIONS
from reportgen.report.wording import WordedFinding, environment
from tests.report.reading import sections
from tests.tables import audit, table


def test_title_author_logo_and_accent_reach_both_formats(tmp_path):
    Image.new("RGB", (123, 45), "red").save(tmp_path / "logo.png")
    look = {"author": "Risk team", "logo": tmp_path / "logo.png", "accent": "#552211"}
    audit(table(), title="Churn audit", report=look).write(tmp_path)
    reader = PdfReader(tmp_path / "report.pdf")
    assert (reader.metadata.title, reader.metadata.author) == ("Churn audit", "Risk team")
    assert (123, 45) in [one.image.size for one in reader.pages[0].images]
    assert "color: #552211" in (tmp_path / "report.html").read_text()


def test_a_missing_logo_is_refused(tmp_path):
    with pytest.raises(InputError, match="PNG, JPEG or SVG"):
        audit(table(), report={"logo": tmp_path / "none.png"})


def test_sections_can_be_left_out():
    names = sections(audit(table(), report={"omit": ["regions", "glossary"]})).keys()
    assert {"front", "findings", "model", "checklist"} <= names
    assert not {"regions", "glossary"} & names


def with_template(folder, name, text):
    (folder / name).parent.mkdir(exist_ok=True)
    (folder / name).write_text(text)
    return audit(table().assign(same=1), report={"templates": folder})


def test_one_partial_can_be_replaced_and_the_rest_stay(tmp_path):
    own = '{% set heading = "House rules" %}<p>{{ data.rows|plural("row") }} were audited.</p>'
    text = sections(with_template(tmp_path, "sections/glossary.html", own))
    assert text["glossary"].endswith("House rules 600 rows were audited.")
    assert text["model"] == sections(audit(table().assign(same=1)))["model"]


@pytest.mark.parametrize(
    "attempt",
    [
        "title.__class__.__mro__",
        "config.report.templates.joinpath('made').touch()",
        "audited.fold.tofile(config.report.templates ~ '/made')",
    ],
)
def test_a_users_template_cannot_run_code_or_write_files(tmp_path, attempt):
    report = with_template(tmp_path, "sections/glossary.html", '{% set heading = "" %}{{ ' + attempt + " }}")
    with pytest.raises(InputError, match="unsafe"):
        sections(report)
    assert not (tmp_path / "made").exists()


def test_a_template_with_bad_syntax_is_told_with_its_line(tmp_path):
    with pytest.raises(InputError, match=r"glossary\.html, line 2"):
        with_template(tmp_path, "sections/glossary.html", "\n{% if %}")


@pytest.mark.parametrize(("module", "function", "part"), [(model, "loss", "model.loss"), (Printer, "print", "pdf")])
def test_a_crash_in_drawing_or_printing_spoils_only_that_part(tmp_path, monkeypatch, module, function, part):
    monkeypatch.setattr(module, function, lambda *_: 1 / 0)
    with pytest.warns(UserWarning, match="ZeroDivisionError"):
        audit(table(rows=200)).write(tmp_path)
    document, html = json.loads((tmp_path / "report.json").read_text()), (tmp_path / "report.html").read_text()
    assert (document["verdict"], [fault["part"] for fault in document["faults"]]) == ("incomplete", [part])
    assert "Part of this audit crashed" in html
    assert "ROC curve: real cases found" in html


def test_the_font_to_install_is_named_only_when_one_is_missing(monkeypatch):
    assert fonts.font_advice("Τιμή 价格 السعر") == []
    monkeypatch.setattr("matplotlib.font_manager.findSystemFonts", list)
    assert "fonts-noto-cjk" in fonts.font_advice("价格")[0]


def test_every_code_has_wording_a_name_and_one_section():
    env = environment()
    assert {f"findings/{code}.j2" for code in CHECKS} == {
        name for name in env.list_templates() if name.startswith("findings/")
    }
    assert env.globals["terms"].checks.keys() == set(CHECKS)
    assert sorted(code for section in SECTIONS for code in section.codes) == sorted(
        code for code in CHECKS if CHECKS[code].section
    )


@pytest.mark.parametrize(
    "fix",
    [
        {"data": {"missing": {"a: b": [0]}}},
        {"data": {"drop": ["no", "1", "x, y", "#z"], "id": None}},
        {"test_scores": "none"},
    ],
)
def test_the_lines_to_paste_are_yaml_for_the_advice(fix):
    assert parse(WordedFinding(Finding("info", Facts(), fix=fix), "", "", "", "", "").lines, "lines") == fix
