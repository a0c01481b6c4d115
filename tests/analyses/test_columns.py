"""Each column's relation to the target, the bins of its picture, and the effect curves."""

import numpy as np
import pandas as pd
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from scipy import stats
from sklearn.compose import make_column_transformer
from sklearn.linear_model import LinearRegression, RidgeClassifier
from sklearn.pipeline import make_pipeline
from sklearn.preprocessing import OneHotEncoder, PolynomialFeatures

from reportgen.analyses.data.measurements import DataMeasurements
from reportgen.analyses.data.overview import overview
from reportgen.analyses.model.drivers import Driver
from reportgen.analyses.model.effects import trace_effects
from reportgen.data.privacy import Privacy
from reportgen.faults import Guard
from reportgen.models.contract import Traits
from reportgen.models.l1.model import L1Model
from reportgen.report.figures.columns import column_picture
from reportgen.workers import fixed_settings
from tests.checks.helpers import days, noise, two_files
from tests.data.studies import experiment
from tests.report.reading import content_of
from tests.tables import TASKS, audit, table


def looked_at(frame, **options):
    guard = Guard()
    with fixed_settings():
        data = DataMeasurements(experiment(frame, **options), guard)
        found = overview(data, guard)
    assert guard.faults == []
    return found, data.dataset


def test_with_target_is_cramers_v_for_two_classes_and_the_correlation_ratio_of_ranks_for_numbers():
    frame = table(rows=6000).assign(side=lambda f: np.sign(f.a).map({1: "up", -1: "down"}))
    found, data = looked_at(frame)
    train = frame.iloc[data.train.index]
    cramer = stats.contingency.association(pd.crosstab(train.side, train.y))
    assert found.shapes.with_target["side"] == pytest.approx(cramer, abs=0.005)

    frame["y"] = np.exp(3 * frame.a + noise(6000))
    found, data = looked_at(frame)
    train = frame.iloc[data.train.index]
    ratio = train.y.rank().groupby(train.side).transform("mean").std() / train.y.rank().std()
    assert found.shapes.with_target["side"] == pytest.approx(ratio, abs=0.005)


@pytest.mark.parametrize("task", TASKS)
def test_chance_gives_nothing_and_a_copy_gives_all(task):
    frame, rng = table(task), np.random.default_rng(3)
    chance = {f"n{one}": noise(600, one + 10) for one in range(20)}
    chance |= {f"c{one}": [f"k{code}" for code in rng.integers(0, 40, 600)] for one in range(20)}
    remark = [f"call {row} went on about the bill" for row in range(600)]
    strengths = looked_at(frame.assign(**chance, copy=frame.y, same=1, remark=remark))[0].shapes.with_target
    assert sum(strengths[name] == 0 for name in chance) >= 34
    assert max(strengths[name] for name in chance) < 0.25 < strengths["a"]
    assert strengths["copy"] > 0.99
    assert (strengths["same"], strengths["remark"], strengths["y"]) == (0, None, None)


def test_it_sees_curves_gaps_and_dates():
    frame = table("regression").assign(y=lambda f: f.a**2)
    frame["late"] = frame.b.mask(frame.y > 0.5)
    frame["when"] = days(600)[frame.y.rank(method="first").astype(int) - 1]
    strengths = looked_at(frame)[0].shapes.with_target
    assert min(strengths["a"], strengths["late"], strengths["when"]) > 0.8


def test_nothing_rests_on_the_test_rows_labels(tmp_path):
    def measured(frame):
        files = two_files(frame, tmp_path, 200)
        found, _ = looked_at(None, path=files["data"], test_path=files["test_path"])
        return found.shapes.with_target, found.shapes.by_column, found.heatmap.matrix.tolist(), found.profile.columns

    frame = table("regression")
    assert measured(frame) == measured(frame.assign(y=[*frame.y[:400], *frame.y[400:][::-1]]))


def test_the_target_is_in_the_heatmap_and_in_no_pair():
    found, _ = looked_at(table("regression").assign(y=lambda f: f.a + f.b / 10))
    assert found.heatmap.names[-1] == "y" and found.heatmap.matrix[-1, 0] > 0.99
    assert found.correlation.strong == found.correlation.combinations == []


def test_the_bins_hold_the_training_rows_and_their_outcome():
    frame = table().assign(region=lambda f: f.region.mask(f.e > 1), kids=lambda f: (f.a > 0).astype(int) + (f.b > 0))
    found, data = looked_at(frame)
    train, (profile,) = frame.iloc[data.train.index], [one for one in found.profile.columns if one.name == "region"]
    outcome = train.y == found.labels[1]
    by_level = outcome.groupby(train.region.fillna("gap")).mean()[[*(one.name for one in profile.levels), "gap"]]
    assert [one.outcome[0] for one in found.shapes.by_column["region"].stretches] == pytest.approx(list(by_level))
    kids = found.shapes.by_column["kids"]
    assert kids.rows == [*np.bincount(train.kids), 0, 0]
    assert [one.outcome[0] for one in kids.stretches] == pytest.approx(list(outcome.groupby(train.kids).mean()))


@settings(max_examples=25, deadline=None, derandomize=True)
@given(st.sampled_from(TASKS), st.integers(40, 300), st.floats(0, 6), st.floats(0, 0.9), st.integers(-1, 3))
def test_no_outcome_is_shown_for_fewer_than_ten_rows(task, rows, skew, gaps, decimals):
    frame, rng = table(task, rows), np.random.default_rng(rows)
    frame["amount"] = np.exp(skew * frame.a).round(decimals).mask(rng.random(rows) < gaps)
    frame["sort"] = pd.Series([f"k{code}" for code in rng.geometric(0.3, rows)]).mask(rng.random(rows) < gaps / 10)
    shapes = looked_at(frame)[0].shapes
    for name, shape in shapes.by_column.items():
        assert sum(shape.rows) == shapes.rows
        assert all(sum(shape.rows[one.first : one.last + 1]) >= 10 for one in shape.stretches)
        assert 0 <= (shapes.with_target[name] or 0) <= 1
        assert "." not in "".join(
            part.split('"')[0] for part in column_picture(shape, shapes, "").replace("h.1", "").split(' d="')[1:]
        )


def test_a_column_without_values_says_why_and_a_hidden_one_is_only_filled_in_or_not():
    frame = table().assign(
        a=lambda f: f.a.mask(f.b > 0),
        c=lambda f: f.c.mask(f.index > 30),
        email=[f"p{row}@example.org" for row in range(600)],
        colour=[f"shade {row % 55}" for row in range(600)],
    )
    found, _ = looked_at(frame, sensitive=["a"], drop=["d"])
    reasons = {one.name: one.unshown for one in found.profile.columns if one.unshown}
    assert reasons == {
        "a": "sensitive",
        "c": "few_values",
        "d": "dropped",
        "email": "personal",
        "colour": "many_levels",
    }
    assert len(found.shapes.by_column["a"].rows) == 2


def effects_of(frame, names, hidden=(), has_probabilities=True):
    study = experiment(frame)
    drivers = [Driver(name, 0.2, 0.1, 0.3, 10, True, 0, True) for name in names]
    fitted, traits = L1Model(study.config).fit(study.sample), Traits("ours", "l1", has_probabilities)
    return trace_effects(fitted, traits, study.sample, drivers, study.dataset, Privacy(frozenset(hidden)))


def test_a_linear_model_has_straight_curves_with_its_own_slopes():
    frame = table("regression").assign(a=lambda f: np.exp(f.a))
    frame["y"] = 3 * frame.a + 5 * (frame.region == "north") + noise(600) / 10
    curve, levels = effects_of(frame, ["a", "region"]).curves
    places, heights = np.array([(point.at, *point.prediction) for point in curve.points]).T
    assert np.diff(heights) / np.diff(places) == pytest.approx(3, rel=0.05)
    assert not set(curve.ends) & set(frame.a)
    by_level = {point.at: point.prediction[0] for point in levels.points}
    assert by_level["north"] - by_level["south"] == pytest.approx(5, rel=0.05)


def test_curves_skip_hidden_columns_and_rare_levels_and_follow_the_class_that_moves():
    frame = table("multiclass").assign(
        region=lambda f: f.region.mask(f.index < 9, "isle"), b=lambda f: f.b.mask(f.e > 1)
    )
    effects = effects_of(frame, ["a", "d", "region", "b"], hidden=["a"])
    by_d, by_region, by_b = effects.curves
    assert effects.unshown == ["a"]
    assert sorted(set(frame.y))[by_d.classes[0]] == "green"
    assert {point.at for point in by_region.points} == {"north", "south", "east", "west"} and by_region.more_levels
    assert by_b.points[-1].at is None


@pytest.mark.parametrize("given_as", ["estimator", "fitted"])
def test_a_users_model_gets_the_curve_of_its_own_predictions(given_as):
    frame = table("regression", rows=240)[["a", "region"]].assign(y=lambda f: 10 * f.a**2 + 3 * (f.region == "north"))
    features = frame.drop(columns="y")
    prepared = make_column_transformer((PolynomialFeatures(), ["a"]), (OneHotEncoder(), ["region"]))
    model = make_pipeline(prepared, LinearRegression()).fit(features, frame.y)
    curve = content_of(audit(frame, **{given_as: model})).model.effects.curves[0]
    places = [point.at for point in curve.points]
    expected = [model.predict(features.assign(a=place)).mean() for place in places]
    assert [point.prediction[0] for point in curve.points] == pytest.approx(expected, abs=0.5)


def test_without_probabilities_a_curve_follows_the_calls_and_scores_have_none():
    frame = table(rows=300)[["a", "b", "y"]]
    effects = content_of(audit(frame, fitted=RidgeClassifier().fit(frame[["a", "b"]], frame.y))).model.effects
    heights = [point.prediction[0] for curve in effects.curves for point in curve.points]
    assert effects.measure == "calls" and np.allclose(np.round(np.multiply(heights, 200)), np.multiply(heights, 200))
    assert (
        content_of(audit(frame.assign(score=stats.norm.cdf(frame.a)), model={"scores": "score"})).model.effects is None
    )
