"""Tables and settings that break similar tools: the audit gives the right value, or says what it needs."""

import html
import json

import numpy as np
import pandas as pd
import pytest

from tests.analyses.audits import audit
from tests.tables import TASKS, findings, table

ROW = np.arange(120)


def profile(report):
    return {column["name"]: column for column in report.to_dict()["dataset"]["profile"]}


def flagged(report, code):
    return [column for finding in findings(report, code) for column in finding.columns]


def test_awkward_columns(tmp_path):
    frame = table(rows=200).assign(
        invoice=[f"{'C' * (row % 5 == 0)}{536365 + row // 8}" for row in range(200)], void=""
    )
    frame.loc[:29, "region"] = None
    frame.loc[:2, "a"], frame.loc[3:7, "a"], frame.loc[193:, "y"] = np.inf, np.nan, None
    frame.to_csv(tmp_path / "table.csv", index=False)
    report = audit(tmp_path / "table.csv")
    columns, document = profile(report), report.to_dict()
    assert (columns["invoice"]["kind"], flagged(report, "mixed-types")) == ("category", ["invoice"])
    assert (columns["void"]["role"], flagged(report, "constant-column")) == ("empty", ["void"])
    assert (columns["a"]["missing"], flagged(report, "non-finite")) == (5, ["a"])
    assert sum(one["column"] == "region" for one in document["model"]["coefficients"]) == 4 + 1
    assert (document["dataset"]["rows"], document["dataset"]["rows_without_target"]) == (200, 7)
    assert document["split"]["train_rows"] + document["split"]["test_rows"] == 193


def test_names_are_shown_as_typed_and_private_values_nowhere(tmp_path):
    typed = ["2024", "2024", "", "cost ($$) : 5%", "<b>{{ 7 * 7 }}</b>"]
    frame = table(rows=200).assign(
        illness=lambda rows: np.where(rows.y == "yes", "secret-gout", "secret-flu"),
        income=lambda rows: np.where(rows.a > 0, 86753.25, 91827.5),
        ticket=[f"secret-{row:05}" for row in range(200)],
        note=[f"the secret-word of caller {row} was never given out" for row in range(200)],
        region=lambda rows: rows.region.mask(rows.index < 8, "secret-isle"),
    )
    frame.to_csv(tmp_path / "table.csv", index=False, header=[*typed, *frame.columns[5:]])
    report = audit(tmp_path / "table.csv", sensitive=["illness", "income"])
    report.write(tmp_path / "out", ["html", "json"])
    shown = ["2024", "2024 (2)", "column_3", *typed[3:]]
    assert list(profile(report))[:5] == shown
    page = (tmp_path / "out/report.html").read_text(encoding="utf-8")
    assert all(html.escape(name) in page for name in shown)
    assert typed[4] not in page
    for path in filter(lambda path: path.is_file(), (tmp_path / "out").rglob("*")):
        for value in ("secret-", "86753.2", "86,753", "91827.5", "91,82"):
            assert value.encode() not in path.read_bytes(), path


@pytest.mark.parametrize("rows", [1, 2, 6])
def test_a_tiny_class_is_named_and_the_audit_goes_on(rows):
    frame = table("multiclass", rows=120)
    report = audit(frame.assign(y=frame.y.mask(rows > ROW, "violet")))
    assert report.to_dict()["dataset"]["class_counts"]["violet"] == rows
    assert "violet" in findings(report, "rare-class")[0].message
    assert report.verdict != "incomplete"


TABLES = {
    "twelve rows": lambda frame: (frame.head(12), {"tuning": {"calls": 1}}),
    "one feature": lambda frame: (frame[["a", "y"]], {"cross_validation": {"folds": 2}}),
    "one yes-or-no feature": lambda frame: (frame[["plan", "y"]], {"test_scores": "none"}),
    "more folds than rows": lambda frame: (frame.head(30), {"cross_validation": {"folds": 50}, "tuning": {"calls": 2}}),
    "four groups": lambda frame: (frame.assign(site=ROW % 4), {"group": "site", "test_scores": "all"}),
    "three moments": lambda frame: (frame.assign(day=ROW // 40), {"time": "day", "tuning": {"calls": 2}}),
    "constant but for one row": lambda frame: (frame[["y"]].assign(a=ROW == 0, b=np.where(ROW, np.nan, 1)), {}),
    "extreme numbers": lambda frame: (frame.assign(a=frame.a * 1e300, b=frame.b.mask(ROW == 0, -1.7e308)), {}),
    "steps that diverge": lambda frame: (frame, {"tuning": {"calls": 3, "space": {"learning_rate": [1e3, 1e6]}}}),
}


@pytest.mark.parametrize("task", TASKS)
@pytest.mark.parametrize("name", TABLES)
def test_the_audit_finishes(name, task):
    frame, settings = TABLES[name](table(task, rows=120))
    document = audit(frame, **settings).to_dict()
    assert document["faults"] == []
    score = document["model"]["cv"][document["model"]["metric"]]
    assert None not in score.values()  # which is how JSON holds a number that is not finite
    assert sum(fold["rows"] for fold in document["model"]["folds"]) >= document["split"]["train_rows"] / 2
    assert json.loads(json.dumps(document, allow_nan=False)) == document


@pytest.mark.parametrize(
    ("y", "settings"),
    [
        (np.where(ROW == 0, "one", "rest"), {}),
        ([f"class {row % 60}" for row in ROW], {}),
        (np.where(ROW > 115, "new", np.where(ROW % 2, "odd", "even")), {"time": "day"}),
        ([f"class {row // 24}" for row in ROW], {"group": "site"}),
        (np.random.default_rng(0).standard_cauchy(120) ** 3, {}),
    ],
    ids=["one positive", "two rows a class", "a class only in the future", "a class a group", "a heavy tail"],
)
def test_the_audit_of_an_awkward_target_finishes(y, settings):
    report = audit(table(rows=120).assign(y=y, day=ROW, site=ROW // 24), **settings)
    assert report.verdict in ("review", "fail")


@pytest.mark.parametrize(
    ("task", "metric"),
    [
        *(("binary", metric) for metric in ("accuracy", "roc_auc", "average_precision")),
        *(("multiclass", metric) for metric in ("balanced_accuracy", "f1", "log_loss")),
        *(("regression", metric) for metric in ("rmse", "mae", "r2")),
    ],
)
def test_a_named_metric_leads_and_is_tuned_in_its_own_direction(task, metric):
    document = audit(table(task, rows=60), cross_validation={"metric": metric}, tuning={"calls": 4}).to_dict()
    tuning, best = document["tuning"], min if metric in ("log_loss", "rmse", "mae") else max
    assert (document["faults"], document["model"]["metric"], tuning["metric"]) == ([], metric, metric)
    assert tuning["best_score"] == pytest.approx(best(pd.DataFrame(tuning["trials"]).score))
