"""Single analyses against independent answers."""

import numpy as np
import pandas as pd
import pytest
from scipy import stats

from reportgen.analyses.data.correlation import correlate, heatmap
from reportgen.analyses.model.threshold import cheapest_threshold
from reportgen.config.schema import Costs
from reportgen.models.metrics import Predictions
from tests.analyses.audits import audit
from tests.data.studies import dataset
from tests.tables import table


def test_associations_are_pearsons_r_the_correlation_ratio_and_cramers_v():
    frame = table(rows=3000)
    frame["b"] = (frame.a + frame.b).mask(frame.c > 1)
    frame["d"] += 2 * (frame.region == "north")
    frame["plan"] = frame.plan.mask(frame.region == "south", "plus")
    data = dataset(frame)
    found = correlate(data, threshold=0.6)
    picture = heatmap(data, found, data.train, {})
    matrix = pd.DataFrame(picture.matrix, picture.names, picture.names)
    train = frame.iloc[data.train.index]
    assert matrix.y.a == pytest.approx(train.a.corr(train.y == "yes"), abs=1e-4)
    assert matrix.a.b == pytest.approx(frame.a.corr(frame.b), abs=1e-4)
    assert matrix.d.region == pytest.approx(frame.groupby("region").d.transform("mean").std() / frame.d.std(), abs=2e-3)
    cramer = stats.contingency.association(pd.crosstab(frame.plan, frame.region))
    assert matrix.plan.region == pytest.approx(cramer, abs=2e-3)
    assert {(pair.first, pair.second) for pair in found.strong} == {("a", "b"), ("d", "region")}


def test_an_exact_sum_is_found_in_the_columns_own_units():
    (found,) = correlate(dataset(table().eval("total = 2 * a + 30 * b + 5")), 0.9).combinations
    assert (found.column, found.weights) == ("total", pytest.approx({"a": 2, "b": 30}))


def test_the_heatmap_of_a_wide_table_holds_the_strong_pair_and_the_target_and_does_not_grow():
    frame = pd.DataFrame(np.random.default_rng(0).normal(size=(100, 500))).add_prefix("x")
    data = dataset(frame.assign(x499=frame.x300 + frame.x499 / 10, y=frame.x0 > 0))
    names = heatmap(data, correlate(data, 0.9), data.train, {"x0": 0.9}).names
    assert len(names) == 31 and names[-1] == "y"
    assert {"x0", "x300", "x499"} <= set(names)


def test_the_cheapest_threshold_of_exact_probabilities_is_the_ratio_of_the_costs():
    rows = dataset(table(rows=20_000)).train
    chance = np.random.default_rng(0).beta(1 + rows.y, 2 - rows.y)  # makes the odds those of `chance` times the prior
    odds = chance / (1 - chance) * rows.y.mean() / (1 - rows.y.mean())
    exact = Predictions(rows, np.column_stack([1 / (1 + odds), odds / (1 + odds)]))
    assert cheapest_threshold(exact, Costs(false_positive=1, false_negative=4)) == pytest.approx(0.2, abs=0.04)


def test_regression_coefficients_are_in_the_targets_unit_per_standard_deviation():
    model = audit(table("regression", rows=3000), model={"alpha": 0}).to_dict()["model"]
    found = {one["column"]: one["value"] for one in model["coefficients"] if one["kind"] == "number"}
    assert found == pytest.approx({"a": 10, "b": -9, "c": 8, "d": 0, "e": 0}, abs=0.6)
    assert model["cv"]["rmse"]["low"] < 10 < model["cv"]["rmse"]["high"]
