"""Levels and numbers as columns of the matrix, and the limits on its size."""

import numpy as np
import pandas as pd
import pytest
from sklearn.linear_model import LogisticRegression, Ridge
from sklearn.model_selection import cross_val_score
from sklearn.pipeline import make_pipeline
from sklearn.preprocessing import TargetEncoder

from reportgen import InputError
from reportgen.data.calendar_parts import calendar_part
from reportgen.models.contract import cross_predict
from reportgen.models.l1.model import L1Model
from reportgen.models.metrics import value_of
from tests.data.studies import experiment
from tests.tables import TASKS, table


def standardised(sample, column):
    scaling = sample.scaling(np.ones((1, len(sample)), bool))
    return scaling.apply(sample.matrix)[:, sample.encoder.positions[column]]


def test_rare_levels_have_no_term_and_a_gap_is_a_level():
    frame = table().assign(region=["rare"] * 3 + [None] * 97 + ["north", "south"] * 250)
    prepared = experiment(frame)
    levels = [*prepared.dataset.columns["region"].levels, "gap"]
    terms = [levels[term.level] for term in prepared.sample.encoder.terms if term.column == "region"]
    assert terms == ["gap", "north", "south"]


@pytest.mark.parametrize("unit", [1e-300, 1e300])
def test_the_unit_of_a_number_does_not_matter(unit):
    frame, settings = table(), {"split": {"method": "random"}}
    plain, extreme = (experiment(one, **settings).sample for one in (frame, frame.assign(a=frame.a * unit)))
    assert standardised(extreme, "a") == pytest.approx(standardised(plain, "a"), abs=1e-5)


def test_a_small_sample_of_a_large_table_keeps_its_levels():
    frame = table(rows=40_000).assign(shop=[f"shop {row % 25}" for row in range(40_000)])
    assert standardised(experiment(frame).sample.at_most(1000), "shop").std(axis=0) == pytest.approx(
        np.ones(25), abs=1e-3
    )


def test_many_levels_share_a_budget_that_the_commonest_get(monkeypatch):
    monkeypatch.setattr("reportgen.data.encoding.LEVEL_TERMS", 100)
    shops = pd.DataFrame(np.random.default_rng(0).integers(45, size=(2000, 5))).map("shop {}".format)
    terms = experiment(table(rows=2000).join(shops)).sample.encoder.positions
    assert 50 < sum(len(terms[column]) for column in ["region", "plan", *"01234"]) <= 100
    assert len(terms["region"]) == 4


@pytest.mark.parametrize("limit", ["MAX_MATRIX_CELLS", "MAX_PROBABILITIES", "MAX_COEFFICIENTS"])
def test_a_model_too_large_for_memory_is_refused_before_any_fit(limit, monkeypatch):
    monkeypatch.setattr(f"reportgen.models.experiment.{limit}", 20)
    with pytest.raises(InputError, match="the limit is 20"):
        experiment(table("multiclass"))


def with_products(task, rows=6000, levels=300):
    rng = np.random.default_rng(0)
    product = rng.integers(levels, size=rows)
    signal = 2 * rng.normal(size=levels)[product] + rng.normal(size=rows)
    y = {"regression": signal, "binary": signal > 0, "multiclass": np.digitize(signal, [-1, 1]).astype(str)}[task]
    return pd.DataFrame({"product": [f"kind {one}" for one in product], "a": rng.normal(size=rows), "y": y})


def held_out_score(frame, **settings):
    prepared = experiment(frame, tuning={"calls": 0}, **settings)
    predictions = cross_predict(L1Model(prepared.config), prepared.sample, prepared.sample.rows.folds(5))
    return value_of(prepared.task.check_metric, predictions)


@pytest.mark.parametrize("task", TASKS)
def test_a_category_of_many_levels_scores_as_with_scikit_learns_target_encoder(task):
    frame = with_products(task)
    model, scoring = (Ridge(), "r2") if task == "regression" else (LogisticRegression(), "roc_auc_ovr_weighted")
    theirs = cross_val_score(make_pipeline(TargetEncoder(), model), frame[["product"]], frame.y, scoring=scoring).mean()
    assert held_out_score(frame) == pytest.approx(theirs, abs=0.02)


def test_target_encoding_finds_nothing_in_noise_even_on_the_fitting_rows():
    frame = with_products("binary", levels=1000).assign(y=np.random.default_rng(1).random(6000) < 0.5)
    sample = experiment(frame).sample
    assert abs(np.nan_to_num(np.corrcoef(standardised(sample, "product")[:, -1], sample.rows.y)[0, 1])) < 0.06


@pytest.mark.parametrize("part", ["month", "weekday", "hour"])
def test_a_date_gives_its_calendar_parts(part):
    rng = np.random.default_rng(0)
    when = pd.Series(pd.Timestamp("1968-01-01") + pd.to_timedelta(rng.integers(0, 24 * 1500, 1500), "h"))
    own = getattr(when.dt, part.replace("weekday", "day_of_week"))
    assert list(calendar_part((when - pd.Timestamp(0)).to_numpy() / np.timedelta64(1, "D"), part)) == list(
        own - own.min()
    )
    assert held_out_score(pd.DataFrame({"when": when, "y": 3 * (own % 2) + rng.normal(size=1500)})) > 0.6


@pytest.mark.parametrize("zeros", [False, True])
def test_the_logarithm_is_fitted_and_the_mean_comes_back_in_the_targets_unit(zeros):
    frame = table(rows=3000).assign(y=lambda f: np.exp(5 + 0.8 * f.a - 0.6 * f.b + 0.5 * f.pop("e")), e=0.0)
    frame.loc[frame.y.idxmin(), "y"] *= not zeros
    prepared = experiment(frame, target_transform="log", model={"alpha": 0.0}, tuning={"calls": 0})
    ours = L1Model(prepared.config).fit(prepared.sample).predict(prepared.all_test_rows())
    true_mean = np.exp(5 + 0.8 * frame.a - 0.6 * frame.b + 0.5**2 / 2).to_numpy()[ours.rows.index]
    assert np.median(ours.values / true_mean) == pytest.approx(1, abs=0.04)
    assert held_out_score(frame, target_transform="log") > held_out_score(frame) + 0.1


@pytest.mark.parametrize(("task", "why"), [("binary", "holds classes"), ("regression", "holds negative values")])
def test_a_logarithm_that_cannot_be_taken_is_refused(task, why):
    frame = table(task).assign(y=lambda f: f.y if task == "binary" else f.y - 50)
    with pytest.raises(InputError, match=why):
        experiment(frame, target_transform="log")
