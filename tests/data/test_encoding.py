"""Levels and numbers as columns of the matrix, and the limits on its size."""

import numpy as np
import pandas as pd
import pytest

from reportgen import InputError
from tests.data.studies import experiment
from tests.tables import table


def standardised(sample, column):
    scaling = sample.encoder.scaling(sample.matrix, np.ones((1, len(sample)), bool))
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
    shops = pd.DataFrame(np.random.default_rng(0).integers(90, size=(2000, 5))).map("shop {}".format)
    terms = experiment(table(rows=2000).join(shops)).sample.encoder.positions
    assert 50 < sum(len(terms[column]) for column in ["region", "plan", *"01234"]) <= 100
    assert len(terms["region"]) == 4


@pytest.mark.parametrize("limit", ["MAX_MATRIX_CELLS", "MAX_PROBABILITIES", "MAX_COEFFICIENTS"])
def test_a_model_too_large_for_memory_is_refused_before_any_fit(limit, monkeypatch):
    monkeypatch.setattr(f"reportgen.models.experiment.{limit}", 20)
    with pytest.raises(InputError, match="the limit is 20"):
        experiment(table("multiclass"))
