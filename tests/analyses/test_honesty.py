"""Nothing learns from rows that it is scored on, and nothing depends on chance or on how a table is saved."""

import csv
from functools import cache

import numpy as np
import pandas as pd
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from reportgen.models.experiment import folds_of
from reportgen.models.l1.model import L1Model
from reportgen.models.metrics import estimate
from tests.analyses.audits import audit, results
from tests.data.studies import experiment
from tests.tables import TASKS, cross_validated, table


@pytest.mark.parametrize("task", TASKS)
def test_other_test_labels_leave_the_fitted_model_as_it_was(task, tmp_path):
    def with_test_labels(y):
        test.assign(y=y).to_csv(tmp_path / "test.csv", index=False)
        return results(audit(table(task, rows=200), test_path=tmp_path / "test.csv", tuning={"calls": 4}, model=model))

    test = table(task, rows=150, seed=1)
    model = {"costs": {"false_positive": 1, "false_negative": 4}} if task == "binary" else {}
    first, second = with_test_labels(test.y), with_test_labels(np.where(test.index < 140, test.y.max(), test.y))
    assert first["model"]["test"] != second["model"]["test"]
    assert (first["tuning"], first["suite"]) == (second["tuning"], second["suite"])
    for key in ("coefficients", "settings", "threshold", "train", "cv", "folds"):
        assert first["model"][key] == second["model"][key]


def test_a_folds_own_labels_do_not_choose_its_settings():
    prepared = experiment(table("regression", rows=200))
    sample, honest = prepared.sample, cross_validated(L1Model(prepared.config), prepared)
    held = folds_of(sample.rows, prepared.config).held[0]
    sample.rows.y[held] = 100 - sample.rows.y[held]
    misled = cross_validated(L1Model(prepared.config), prepared, sample)
    assert misled.predictions.values[held] == pytest.approx(honest.predictions.values[held], abs=0.05)
    assert misled.predictions.values[~held] != pytest.approx(honest.predictions.values[~held], abs=0.05)


def test_on_pure_noise_the_tuned_cross_validated_score_is_at_chance():
    scores = []
    for seed in range(20):
        rng = np.random.default_rng(seed)
        noise = pd.DataFrame(rng.normal(size=(150, 20))).assign(y=np.arange(150) % 2)
        prepared = experiment(noise, cross_validation={"metric": "accuracy"})
        scores.append(estimate("accuracy", cross_validated(L1Model(prepared.config), prepared).predictions))
    assert np.mean([score.value for score in scores]) == pytest.approx(0.5, abs=0.025)
    assert sum(score.low > 0.5 for score in scores) <= 2


@pytest.mark.parametrize("task", TASKS)
def test_the_same_input_and_seed_give_the_same_numbers(task):
    random = {"tuning": {"calls": 9}, "suite": {"algorithms": ["decision_tree", "random_dummy"]}}
    first, second = (results(audit(table(task, rows=120), **random)) for _ in range(2))
    assert first == second


def test_the_unit_of_a_numeric_target_changes_no_choice():
    frame, tuned = table("regression", rows=200), {"tuning": {"calls": 8}}
    plain, tiny = (results(audit(one, **tuned)) for one in (frame, frame.assign(y=frame.y * 1e-15)))
    assert tiny["tuning"]["best"] == plain["tuning"]["best"]
    assert tiny["model"]["cv"]["r2"] == pytest.approx(plain["model"]["cv"]["r2"], abs=1e-4)
    assert tiny["model"]["test"]["rmse"]["value"] * 1e15 == pytest.approx(plain["model"]["test"]["rmse"]["value"])


@cache
def flawed(task):
    frame = table(task, rows=150).assign(day=pd.date_range("2024-01-01", periods=150, freq="3D"))
    frame["a"] = frame.a.mask(frame.b > 1)
    frame = pd.concat([frame, frame.head(20)], ignore_index=True)
    return frame, results(audit(frame))


TEXT_STYLES = st.fixed_dictionaries(
    {
        "sep": st.sampled_from(";\t|"),
        "decimal": st.sampled_from(".,"),
        "lineterminator": st.sampled_from(["\n", "\r\n"]),
        "quoting": st.sampled_from([csv.QUOTE_MINIMAL, csv.QUOTE_ALL]),
        "na_rep": st.sampled_from(["", "?", "NA"]),
        "date_format": st.sampled_from(["%Y-%m-%d", "%d/%m/%Y", "%m/%d/%Y"]),
    }
)


@pytest.mark.parametrize("form", ["text", "text under a title", "xlsx", "parquet"])
@settings(max_examples=4, derandomize=True, deadline=None, database=None)
@given(task=st.sampled_from(TASKS), order=st.integers(0, 1000), style=TEXT_STYLES)
def test_any_way_of_saving_and_any_order_of_rows_gives_the_same_audit(tmp_path_factory, form, task, order, style):
    frame, expected = flawed(task)
    frame, path = frame.sample(frac=1, random_state=order), tmp_path_factory.mktemp("saved") / "table"
    if form == "xlsx":
        frame.to_excel(path := path.with_suffix(".xlsx"), index=False, startrow=1)
    elif form == "parquet":
        frame.to_parquet(path, index=False)
    else:
        title = "\ufeffMonthly export\n\n" if "title" in form else ""
        path.write_bytes((title + frame.to_csv(index=False, **style)).encode())
    assert results(audit(path)) == expected
