"""The table of columns, the effect curves and the coefficients, as a reader meets them."""

import re
from dataclasses import replace

import numpy as np
import pandas as pd
import pytest

from reportgen.report import column_table
from reportgen.report.figures.svg import Bar, bars
from reportgen.report.page import Page
from reportgen.report.pdf import SCREEN_ONLY, print_pdf
from tests.checks.helpers import noise
from tests.report.reading import content_of, pdf_pages, sections
from tests.tables import audit, table

pytestmark = pytest.mark.xdist_group("columns")


@pytest.fixture(scope="module")
def wide():
    frame = table().join(pd.DataFrame({f"n{one}": noise(600, one + 10) for one in range(50)}))
    frame.loc[::2, "n49"] = np.nan
    frame["shop"] = np.where(frame.index < 48, "k" + (frame.index // 8).astype(str), frame.plan)
    frame.loc[:47, "y"] = np.where(frame.index[:48] // 8 % 2, "yes", "no")
    frame["refund"] = np.where(frame.y == "yes", frame.a.abs() + 1, np.nan)
    return audit(frame, sensitive=["b", "region"], suite={"algorithms": ["linear"]})


def listed(html):
    return dict(re.findall(r"(?s)<tr><td><code>(\w+)</code> <small>(.*?)</tr>", html))


def test_the_screen_has_every_column_and_paper_those_that_matter(wide):
    html = Page(content_of(wide)).html({})
    profile = {one["name"]: one["with_target"] for one in wide.to_dict()["dataset"]["profile"]}
    on_screen, on_paper = listed(html), listed(SCREEN_ONLY.sub("", html))
    assert on_screen.keys() == profile.keys()
    assert {name for name, row in on_screen.items() if "<svg" not in row} == {"b", "region"}
    assert "declared sensitive" in on_screen["b"] and f"{profile['b']:.2f}" in on_screen["b"]
    assert list(on_paper)[:2] == ["y", "refund"] and {"a", "b", "c", "n49"} <= on_paper.keys()
    assert len(on_paper) == column_table.USUAL_ROWS


def test_pictures_give_way_before_rows_do(wide, monkeypatch):
    monkeypatch.setattr(column_table, "SHARED_BYTES", 0)
    monkeypatch.setattr(column_table, "LEAST_BYTES", 14_000)
    rows = listed(html := Page(content_of(wide)).html({}))
    assert len(rows) == 60 > sum("<svg" in row for row in rows.values()) + 10
    assert "have no picture" in html and "<svg" in rows["n49"]


def test_unnamed_levels_are_told_once_and_a_hidden_driver_has_no_curve(wide):
    text = sections(wide)
    assert "Chance of “yes”, by a" in text["drivers"] and "by b" not in text["drivers"]
    assert re.search(r"\bb\b[^.]* no effect curve", text["drivers"])
    result = content_of(wide)
    weights = [replace(one, value=1.0) for one in result.l1.final.coefficients if one.term.column in ("shop", "region")]
    final = replace(result.l1.final, coefficients=weights)
    told = final.told_apart(result.data.level_names)
    assert [(one.columns[0], one.rare) for one in told if one.columns[1:]] in (
        [("shop", True), ("region", False)],
        [("region", False), ("shop", True)],
    )
    html = Page(replace(result, l1=replace(result.l1, final=final))).html({})
    assert html.count("rare levels, in") == html.count("of 4 withheld levels") == 1


def test_a_charts_labels_stay_text_and_are_printed_whole(tmp_path):
    chart = bars([Bar("<b>x</b>", 0.123456, "12%"), Bar("שלום", 1, "all")], "<i>alt</i>")
    assert "<b>" not in chart and "<i>" not in chart and "123" not in chart
    (tmp_path / "chart.pdf").write_bytes(print_pdf(str(chart)))
    assert "<b>x</b>" in pdf_pages(tmp_path / "chart.pdf")[0]
