"""Each warning carries a figure that shows its fault, and the figures keep the rules of privacy."""

import ast
import inspect
import re
from html import unescape
from xml.etree import ElementTree

import numpy as np
import pandas as pd
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from reportgen.analyses.evidence import distributions, leaks
from reportgen.checks.catalogue import CHECKS
from reportgen.data.privacy import Privacy
from reportgen.data.table import Column
from reportgen.report.figures import charts
from reportgen.report.page import Page
from reportgen.workers import fixed_settings
from tests.checks.helpers import NOT_PROSE, noise
from tests.history.conftest import night  # noqa: F401
from tests.report import planted
from tests.report.conftest import HOSTILE
from tests.report.reading import content_of, words
from tests.tables import audit, table

OPEN = Privacy(frozenset())


def can_warn(check):
    """Unless each finding in its function is a note, in so many words."""
    calls = [node for node in ast.walk(ast.parse(inspect.getsource(check.judge))) if isinstance(node, ast.Call)]
    severities = [ast.unparse(call.args[0]) for call in calls if ast.unparse(call.func) == "Finding"]
    return set(severities) != {"'info'"}


def card(report, code):
    """The HTML of the worst finding with this code."""
    page = Page(content_of(report))
    html = page.html({})
    assert page.result.faults == []
    anchor = next(one.anchor for one in page.worded if one.finding.code == code)
    return re.search(rf'(?s)id="{anchor}">(.*?Next step)', html)[1]


def figures(report, code):
    return re.findall(r"(?s)<figure>.*?</figure>", card(report, code))


def alt(figure):
    return unescape(re.search(r"<title>(.*?)</title>", figure)[1])


def measured(report, code):
    return next(one.evidence for one in content_of(report).findings if one.code == code)


def test_every_code_that_can_warn_is_planted():
    assert {code for code, _ in planted.CASES} == {code for code, check in CHECKS.items() if can_warn(check)}


@pytest.mark.parametrize(("code", "form"), planted.CASES)
def test_a_warning_has_a_figure(code, form, night, tmp_path):  # noqa: F811
    planted.CASES[code, form](night, tmp_path)
    assert next(one for one in night.report.findings if one.code == code).severity != "info"
    drawn = figures(night.report, code)
    assert drawn and (code != "target-leak" or "forest" not in drawn[0])  # a leak shows its rule first
    for figure in drawn:
        assert not NOT_PROSE.search(words(re.sub("<title>.*</title>", "", figure))), figure
        if "<table" not in figure:
            assert ElementTree.fromstring(re.search("<svg.*</svg>", figure)[0]).findall("path") and alt(figure)


def test_a_leak_that_was_set_aside_shows_the_outcome_by_its_gaps_and_has_no_link():
    frame = table()
    frame[HOSTILE] = frame.a.where((frame.y == "yes") & (frame.index % 10 > 0))
    report = audit(frame)
    marker = content_of(report).findings[0].facts.items[0].proof.marker
    blank, missed = marker.other_rows + marker.rows - marker.hits, marker.rows - marker.hits
    told = alt(figures(report, "target-leak")[0])
    assert HOSTILE in told and "<b>{{" not in card(report, "target-leak")
    assert f"Filled in: Outcome “yes” in 100% of {marker.hits}" in told
    assert f"Blank: Outcome “yes” in {missed / blank:.1%} of {blank}" in told
    assert "href" not in card(report, "target-leak")


def test_a_link_leads_only_to_a_section_that_names_the_column():
    report = audit(table().assign(same=1, twin=lambda f: f.a, d=lambda f: f.d.mask(f.index < 9, np.inf)))
    assert 'href="#data"' in card(report, "constant-column")
    assert 'href="#correlation"' in card(report, "duplicate-column")
    assert "href" not in card(report, "non-finite")
    constants = {f"same{number}": 1 for number in range(14)}
    mute = {"code": "constant-column", "columns": list(constants)[:13]}
    assert "href" not in card(audit(table().assign(**constants), checks={"mute": [mute]}), "constant-column")


def test_a_hidden_test_score_has_neither_figure_nor_link(night, tmp_path):  # noqa: F811
    planted.CASES["score-gap", ""](lambda data, **keys: night(data, test_scores="none", **keys), tmp_path)
    assert not re.search("<figure|href", card(night.report, "score-gap"))


@pytest.mark.parametrize("hidden", [False, True])
def test_a_hidden_column_shows_shapes_without_values(hidden, night, tmp_path):  # noqa: F811
    def run(data, **keys):
        night(data, **keys, sensitive=["pay", "town", "grade", "later"] if hidden else [])

    frame = planted.changed(
        "regression",
        800,
        pay=lambda f: (7_654_000 + 100 * noise(800) + 150 * planted.in_test()).round(2),
        town=lambda f: np.where(planted.in_test() | (f.a > 0), "SECRET north", "SECRET south"),
        grade=lambda f: "SECRET" + pd.qcut(f.y, 4, False).astype(str),
        later=lambda f: 7_654_000 + f.y,
    )
    planted.split(frame)(run, tmp_path)
    drawn = figures(night.report, "feature-shift")[:2] + figures(night.report, "target-leak")[:2]
    assert [bool(re.search(r"SECRET|7,?65\d,?\d{3}", figure)) for figure in drawn] == [not hidden] * 4


def test_a_level_of_under_ten_rows_is_left_out():
    frame = table("multiclass")
    frame["status"] = frame.y.str.upper().mask(frame.index.isin(frame.index[frame.y == "red"][:9]), "SECRET")
    report = audit(frame)
    (picture,) = measured(report, "target-leak")
    assert isinstance(picture, leaks.ClassesByLevel) and len(picture.groups) == 3
    assert all(sum(row) == max(row) >= 10 for row in picture.rows)


def test_a_crash_in_a_figure_keeps_the_finding(monkeypatch):
    monkeypatch.setattr(distributions, "without_thin_bins", lambda rows: 1 / 0)
    report = audit(table().assign(d=lambda f: f.d.mask(f.index < 80, -999)))
    assert report.verdict == "incomplete" and report.findings[0].code == "disguised-missing"


@given(st.lists(st.floats(allow_nan=False, allow_infinity=False), min_size=1, max_size=4), st.integers(1, 40))
@settings(derandomize=True, deadline=None, max_examples=40)
def test_any_numbers_can_be_drawn(values, repeats):
    column = Column("x", "number", np.array([*values * repeats, *[-999.5] * 12]))
    with fixed_settings():
        piled = distributions.around_codes(column, [-999.5], (min(values), max(values)), OPEN)
        paired = distributions.paired_histogram(column, np.arange(len(column.values) - 12), np.arange(-12, 0), OPEN)
    assert "12 rows" in charts.histogram("x", piled) and "nan" not in charts.paired_histogram("x", paired, "ab")


@given(st.lists(st.integers(0, 25), min_size=1, max_size=30))
@settings(derandomize=True, deadline=None)
def test_thin_bins_are_pooled_or_dropped_and_full_ones_stay(counts):
    rows = np.array(counts)
    shown = distributions.without_thin_bins(rows)
    assert (shown[rows >= 20] == rows[rows >= 20]).all() and shown.sum() <= rows.sum() + 1e-9
    for run in np.split(shown, np.flatnonzero(np.diff(shown)) + 1):
        assert run.sum() == 0 or run.sum() >= 10 - 1e-9


@pytest.mark.parametrize("decimals", [0, 2])
def test_piles_at_limits_stand_right_beside_the_outermost_bins(decimals):
    values = (50 + 20 * noise(2000)).round(decimals).clip(20, 81)
    histogram = distributions.up_to_limits(Column("y", "number", values), values, [81, 20], OPEN)
    assert [pile.bin for pile in histogram.piles] == [0, len(histogram.rows)]
    assert sum(histogram.rows) + sum(pile.rows for pile in histogram.piles) == pytest.approx(2000, abs=9)


@pytest.mark.parametrize("seed", range(6))
def test_a_histogram_counts_its_rows_and_names_no_single_rows_value(seed):
    rng = np.random.default_rng(seed)
    values = rng.lognormal(3, 0.5, 3000).round(seed % 3) * 10.0 ** (seed - 3)
    column = Column("x", "number", np.r_[values, [-999] * 300, np.nan])
    histogram = distributions.around_codes(column, [-999], np.quantile(values, [0.01, 0.99]), OPEN)
    assert [(pile.value, pile.rows, pile.bin) for pile in histogram.piles] == [(-999, 300, -1)]
    (_, low), (_, high) = histogram.ticks
    assert sum(histogram.rows) == pytest.approx(((values >= low) & (values <= high)).sum(), rel=0.02)
    assert not any(0 < (values == end).sum() < 10 for end in (low, high))
