"""The numbers behind the decision regions and the learning curve."""

import numpy as np
import pandas as pd
from sklearn.neighbors import KNeighborsClassifier
from sklearn.pipeline import make_pipeline

from tests.tables import audit, table


def test_two_rows_of_gaps_do_not_claim_an_axis_of_the_regions():
    frame = table()
    frame.loc[:3, ["a", "b", "c", "d", "e"]] = np.nan
    points = audit(frame)._result.l1.regions.points
    assert np.abs(points).max() < 5 * points.std(axis=0).min()


def test_the_learning_curve_does_not_know_its_validation_rows():
    rng = np.random.default_rng(0)
    noise = pd.DataFrame(rng.normal(size=(150, 100))).assign(y=rng.random(150) < 0.5)
    curve = audit(noise, model={"alpha": 1e-4})._result.model.row_curve
    assert min(curve.train) > 0.99
    assert all(score.low < 0.6 for score in curve.validation)


def test_a_pipeline_that_cannot_fit_few_rows_loses_only_its_learning_curve():
    pipeline = make_pipeline(KNeighborsClassifier(100))
    report = audit(table()[["a", "b", "c", "y"]], estimator=pipeline)
    assert report.verdict != "incomplete"
    assert report._result.model.row_curve is None
    assert report.to_dict()["model"]["cv"]["roc_auc"]["value"] > 0.75
