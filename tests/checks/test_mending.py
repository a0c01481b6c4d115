"""Proven faults are set aside, and the report is about the table that is left."""

from functools import reduce

import numpy as np
import pytest
from sklearn.compose import make_column_transformer
from sklearn.ensemble import HistGradientBoostingClassifier
from sklearn.pipeline import make_pipeline

from reportgen.checks.advice import combined
from tests.checks.helpers import noise, two_files, visits
from tests.tables import audit, table


def leaking():
    return table().assign(later=lambda f: (f.y == "yes") + 0.05 * noise(600))


def grouped():
    frame, person = visits(table(), 10)
    return frame.assign(who=[f"P{one}" for one in person])


def coded():
    frame = table("regression")
    frame.loc[:59, ["y", "e"]] = -200
    return frame


FAULTS = {
    "a leak": (leaking, [("target-leak", ["later"])]),
    "groups": (grouped, [("group-leak", ["who"])]),
    "a code in the target": (coded, [("disguised-missing", ["y"])]),
    "groups behind a leak": (
        lambda: grouped().assign(later=lambda f: np.where(f.y == "yes", noise(600), np.nan)),
        [("target-leak", ["later"]), ("group-leak", ["who"])],
    ),
}


@pytest.mark.parametrize("name", FAULTS)
def test_following_the_lines_gives_the_same_scores_and_no_surprise(name):
    frame, expected = FAULTS[name][0](), FAULTS[name][1]
    first = audit(frame).to_dict()
    assert [(one["code"], one["columns"]) for one in first["set_aside"]] == expected
    lines = reduce(combined, [one["config"] for one in first["findings"] if one["severity"] == "critical"])
    second = audit(frame, **lines.pop("data", {}), **lines).to_dict()
    assert second["set_aside"] == [] and second["model"]["honest"] is second["model"]["inflated"] is None
    for key in ("train", "cv", "test", "coefficients"):
        assert first["model"][key] == second["model"][key]
    remaining = [one for one in first["findings"] if one["code"] not in dict(expected) or one["severity"] != "critical"]
    assert [one["code"] for one in second["findings"] if one["severity"] != "info"] == [
        one["code"] for one in remaining if one["severity"] != "info"
    ]
    model, metric = first["model"], first["model"]["metric"]
    assert model["honest"] == model["cv"] and model["inflated"][metric]["value"] > model["cv"][metric]["high"]


def test_copied_test_rows_are_left_out(tmp_path):
    frame = table()
    frame.iloc[450:550] = frame.iloc[:100].to_numpy()
    document = audit(**two_files(frame, tmp_path, 150)).to_dict()
    assert document["set_aside"] == [{"code": "train-test-overlap", "columns": []}]
    assert (document["dataset"]["rows"], document["split"]["test_rows"]) == (600, 50)


@pytest.mark.parametrize("settings", [{"checks": {"mute": ["target-leak"]}}, {"known": ["later"]}])
def test_a_muted_or_known_column_stays_in(settings):
    document = audit(leaking(), **settings).to_dict()
    assert document["set_aside"] == [] and document["model"]["cv"]["roc_auc"]["value"] > 0.99


def test_a_fault_that_leaves_nothing_to_audit_stays_in_and_is_told():
    frame = table().assign(copy=lambda f: f.y.str[0])[["copy", "y"]]
    document = audit(frame).to_dict()
    assert (document["verdict"], document["set_aside"]) == ("fail", [])
    assert "could not be set aside" in document["summary"]["caveat"]


def test_a_pipeline_that_names_the_leak_is_scored_without_it():
    frame = leaking().assign(y=lambda f: np.where(f.a * f.b > 0, "yes", "no"), later=lambda f: 1.0 * (f.a * f.b > 0))
    columns = make_column_transformer(("passthrough", ["a", "b", "later"]))
    frame.loc[::20, "a"] *= -1
    model = audit(frame, estimator=make_pipeline(columns, HistGradientBoostingClassifier(max_iter=30))).to_dict()[
        "model"
    ]
    assert 0.85 < model["cv"]["roc_auc"]["value"] < 0.99 < model["inflated"]["roc_auc"]["value"]
