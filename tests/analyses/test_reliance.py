"""What the score rests on, the best rival, and the choice of the audited algorithm."""

from functools import partial

import numpy as np
import pytest
from sklearn.compose import make_column_transformer
from sklearn.datasets import make_friedman1
from sklearn.ensemble import HistGradientBoostingRegressor
from sklearn.linear_model import LogisticRegression
from sklearn.model_selection import cross_val_score
from sklearn.pipeline import make_pipeline

from reportgen import InputError
from tests import tables
from tests.checks.helpers import noise
from tests.report.reading import words
from tests.tables import table

audit = partial(tables.audit)
BOOSTING = {"algorithms": ["gradient_boosting", "constant_dummy"]}


def curved(rows=800):
    return table("regression", rows).assign(y=lambda f: 2 * np.abs(f.a) + f.b + 0.7 * noise(rows))


def test_the_score_without_a_column_is_that_of_a_refitted_flexible_model():
    frame = curved(1500)
    first, second = audit(frame).to_dict()["rests_on"][:2]
    assert (first["columns"], second["columns"], first["metric"]) == (["a"], ["b"], "r2")
    for ours, columns in ((first["with"], "abcde"), (first["without"], "bcde")):
        theirs = cross_val_score(HistGradientBoostingRegressor(), frame[list(columns)], frame.y).mean()
        assert ours == pytest.approx(theirs, abs=0.08)


def test_near_copies_are_left_out_together():
    first = audit(curved().assign(twin=lambda f: f.a + 0.1 * noise(800, 5))).to_dict()["rests_on"][0]
    assert sorted(first["columns"]) == ["a", "twin"] and first["without"] < first["with"] - 0.3


def test_a_known_column_is_no_longer_asked_about():
    assert [one["columns"] for one in audit(curved(), known="a").to_dict()["rests_on"]][:1] == [["b"]]


def test_a_users_model_rests_only_on_what_it_reads():
    pipeline = make_pipeline(make_column_transformer(("passthrough", ["b", "c"])), LogisticRegression())
    rests_on = audit(table(), estimator=pipeline).to_dict()["rests_on"]
    assert sorted(name for one in rests_on for name in one["columns"]) == ["b", "c"]


@pytest.mark.parametrize("rows", [1000, 8000])
def test_boosting_is_as_good_as_scikit_learns_default(rows):
    X, y = make_friedman1(rows, noise=1, random_state=0)
    frame = table(rows=rows)[[]].assign(**{f"x{i}": X[:, i] for i in range(10)}, y=y)
    document = audit(frame, suite=BOOSTING).to_dict()
    theirs = cross_val_score(HistGradientBoostingRegressor(), X[: rows * 4 // 5], y[: rows * 4 // 5]).mean()
    assert document["model"]["rival"]["name"] == "gradient_boosting"
    assert document["model"]["rival"]["score"]["value"] > theirs - 0.02


def test_a_rival_in_a_loss_is_the_one_with_the_lower_loss():
    model = audit(curved(), suite=BOOSTING, cross_validation={"metric": "mae"})._result.model
    assert model.rival.metric == "mae" and model.rival.clearly_better and model.rival.score.value < model.rival.audited


def test_the_constant_dummy_ranks_nothing():
    assert audit(table(rows=203), suite=BOOSTING).to_dict()["suite"][1]["train"]["value"] == 0.5


@pytest.mark.parametrize("algorithm", ["gradient_boosting", "best"])
def test_another_algorithm_is_audited_with_its_own_drivers(algorithm):
    document = audit(curved(), suite=BOOSTING, model={"algorithm": algorithm}).to_dict()
    assert (document["model"]["name"], document["model"]["rival"]["name"]) == ("gradient_boosting", "l1")
    assert document["model"]["test"]["r2"]["value"] > document["l1_model"]["test"]["r2"]["value"] + 0.3
    assert document["drivers"][0]["column"] == "a" and document["faults"] == []


def test_the_best_is_the_l1_model_where_nothing_beats_it():
    assert audit(table("regression"), suite=BOOSTING, model={"algorithm": "best"}).to_dict()["model"]["name"] == "l1"


@pytest.mark.parametrize(
    ("settings", "message"),
    [
        ({"model": {"params": {"max_depth": 2}}}, "name one under `algorithm`"),
        ({"model": {"algorithm": "decision_tree", "params": {"max_dept": 2}}}, "Did you mean 'max_depth'"),
        ({"model": {"algorithm": "linear"}, "estimator": LogisticRegression()}, "not both"),
    ],
)
def test_a_choice_that_cannot_work_is_refused(settings, message):
    with pytest.raises(InputError, match=message):
        audit(table(), **settings)


def test_a_column_that_costs_nothing_is_not_named_beside_one_that_does():
    frame = table("regression", 1500).assign(y=lambda f: 3 * f.a + f.b + f.c + 0.3 * noise(1500))
    frame["sum"] = frame.b + frame.c
    report = audit(frame)
    assert [one["columns"] for one in report.to_dict()["rests_on"]] == [["a"]]
    assert "rests most on it" in words(report.to_html()) and "stand in" not in words(report.to_html())


def test_the_leading_column_is_asked_about_even_if_others_can_stand_in():
    frame = table("regression", 1500).assign(y=lambda f: f.b + f.c + 0.3 * noise(1500))
    report = audit(frame.assign(sum=frame.b + frame.c))
    assert [one["columns"] for one in report.to_dict()["rests_on"]] == [["sum"]]
    assert "other columns can stand in" in words(report.to_html()) and "rests most" not in words(report.to_html())
