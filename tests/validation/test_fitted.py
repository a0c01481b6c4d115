"""A fitted model is scored as it is, and the model that an audit fits can be used afterwards."""

import pickle

import lightgbm
import numpy as np
import pandas as pd
import pytest
import xgboost
from sklearn import metrics
from sklearn.compose import make_column_transformer
from sklearn.ensemble import RandomForestClassifier, RandomForestRegressor
from sklearn.linear_model import LinearRegression, LogisticRegression
from sklearn.model_selection import FixedThresholdClassifier, train_test_split
from sklearn.pipeline import make_pipeline
from sklearn.preprocessing import OneHotEncoder
from sklearn.svm import SVC

from reportgen import InputError
from tests.checks.helpers import the
from tests.tables import TASKS, audit, table
from tests.validation.portfolios import alarms, values

FEW_FOLDS = {"cross_validation": {"folds": 3}}
NUMBERS = ["c", "a", "b"]


def encoded(model):
    return make_pipeline(make_column_transformer((OneHotEncoder(), ["region"]), remainder="passthrough"), model)


def trained(model, columns, task="binary"):
    earlier = table(task, rows=1000, seed=1).astype({"region": "category"})
    return model.fit(earlier[columns], earlier.y)


class Unfittable(LogisticRegression):
    def fit(self, X, y):
        assert not hasattr(self, "coef_"), "it was fitted again"
        return super().fit(X, y)

    def __sklearn_clone__(self):
        raise AssertionError("it was cloned")


@pytest.mark.usefixtures("without_benchmarks")
def test_it_gets_its_own_columns_in_its_own_order_and_is_never_refitted():
    frame, model = table(rows=300), trained(Unfittable(), NUMBERS)
    report = audit(frame, fitted=model, drop=["b"], **FEW_FOLDS)
    assert values(report)["log_loss"] == pytest.approx(metrics.log_loss(frame.y, model.predict_proba(frame[NUMBERS])))
    document = report.to_dict()
    assert (report.verdict, report.model, document["model"]["cv"]) == ("pass", model, None)
    assert {one["column"] for one in document["drivers"]} == set(NUMBERS)


@pytest.mark.parametrize(
    ("task", "model"),
    [
        ("binary", FixedThresholdClassifier(encoded(LogisticRegression()), threshold=0.2)),
        ("multiclass", encoded(SVC(decision_function_shape="ovo"))),
        ("multiclass", lightgbm.LGBMClassifier(n_jobs=1, n_estimators=15, num_leaves=4, verbose=-1)),
        ("regression", encoded(LinearRegression())),
        ("regression", xgboost.XGBRegressor(n_jobs=1, n_estimators=15, max_depth=2, enable_categorical=True)),
    ],
)
@pytest.mark.usefixtures("without_benchmarks")
def test_its_scores_from_a_text_file_are_its_own(task, model, tmp_path):
    frame, columns = table(task, rows=200), ["region", *NUMBERS]
    frame.to_csv(tmp_path / "t.csv", index=False)
    report = audit(tmp_path / "t.csv", fitted=trained(model, columns, task), **FEW_FOLDS)
    own = model.score(frame[columns].astype({"region": "category"}), frame.y)
    assert values(report)["r2" if task == "regression" else "accuracy"] == pytest.approx(own)
    assert report.to_dict()["faults"] == [] and "Limitations" in report.to_html()


@pytest.mark.parametrize("library", ["lightgbm", "xgboost"])
@pytest.mark.usefixtures("without_benchmarks")
def test_a_native_booster_with_numbered_categories_and_spaces_in_names(library, tmp_path):
    def typed(frame):
        shop = frame.region.map({"north": 40, "south": 7, "east": 12, "west": 3})
        return frame[NUMBERS].rename(columns={"a": "net income"}).assign(shop=shop.astype("category"))

    earlier, frame = table(rows=1000, seed=1), table(rows=200)
    if library == "lightgbm":
        data = lightgbm.Dataset(typed(earlier), earlier.y == "yes")
        booster = lightgbm.train({"objective": "binary", "num_leaves": 6, "verbose": -1, "num_threads": 1}, data, 30)
        own = booster.predict(typed(frame), num_threads=1)
    else:
        data = xgboost.DMatrix(typed(earlier), earlier.y == "yes", enable_categorical=True)
        booster = xgboost.train({"objective": "binary:logistic", "max_depth": 2, "nthread": 1}, data, 20)
        own = booster.inplace_predict(typed(frame))
    typed(frame).assign(y=frame.y).to_csv(tmp_path / "t.csv", index=False)
    report = audit(tmp_path / "t.csv", fitted=booster, **FEW_FOLDS)
    assert values(report)["brier"] == pytest.approx(metrics.brier_score_loss(frame.y == "yes", own), rel=1e-5)


@pytest.mark.usefixtures("without_benchmarks")
def test_a_model_that_was_fitted_on_an_array_gets_the_features_in_order():
    frame = table(rows=200).drop(columns=["region", "plan"])
    model = LogisticRegression().fit(frame.drop(columns="y").to_numpy(), frame.y)
    assert values(audit(frame, fitted=model))["accuracy"] == model.score(frame.drop(columns="y").to_numpy(), frame.y)
    with pytest.raises(InputError, match="takes 5 columns and does not know their names"):
        audit(frame.drop(columns="e"), fitted=model)


@pytest.mark.parametrize("task", TASKS)
def test_a_model_that_has_seen_the_rows_fails_and_one_that_has_not_is_cleared(task):
    frame, forest = (
        table(task, rows=300),
        (RandomForestRegressor if task == "regression" else RandomForestClassifier)(15),
    )
    forest.set_params(random_state=0)
    assert "seen-rows" not in alarms(audit(frame, fitted=trained(forest, NUMBERS, task), **FEW_FOLDS))
    report = audit(frame, fitted=forest.fit(frame[NUMBERS], frame.y), **FEW_FOLDS)
    assert the(report, "seen-rows", "critical") and "not to be trusted" in report.to_dict()["summary"]["caveat"]


def test_a_leak_is_critical_only_if_the_model_reads_it():
    earlier, frame = (table(rows=300, seed=seed).assign(closed=lambda rows: (rows.y == "yes") * 1.0) for seed in (1, 0))
    reader = LogisticRegression().fit(earlier[[*NUMBERS, "closed"]], earlier.y)
    ignorer = make_pipeline(make_column_transformer(("passthrough", NUMBERS)), LogisticRegression())
    leaky, sound = (audit(frame, fitted=model, **FEW_FOLDS) for model in (reader, ignorer.fit(earlier, earlier.y)))
    assert alarms(leaky) == {"target-leak": "critical"} and values(leaky)["roc_auc"] == 1
    assert leaky.to_dict()["set_aside"] == [] and the(leaky, "target-leak").config == {}
    assert alarms(sound) == {"target-leak": "warning"} and "does not read it" in the(sound, "target-leak").message
    assert alarms(audit(frame, fitted=reader, drop=["closed"], **FEW_FOLDS)) == {"seen-rows": "critical"}


@pytest.mark.parametrize(
    ("model", "message"),
    [
        (LogisticRegression(), "has not been fitted"),
        (encoded(LogisticRegression()), "has not been fitted"),
        (lightgbm.LGBMClassifier(), "has not been fitted"),
        ({"model": 1}, "this dict has none"),
        (trained(LinearRegression(), NUMBERS, "regression"), "predicts numbers"),
        (trained(LogisticRegression(), NUMBERS, "multiclass"), "knows the classes blue, green, red"),
        (LogisticRegression().fit(pd.DataFrame({"regoin": [0, 1]}), ["no", "yes"]), "table lacks. Is it 'region'"),
        (LogisticRegression().fit(pd.DataFrame({"plan": [0, 1]}), ["no", "yes"]), "wants numbers in 'plan'"),
    ],
)
def test_a_model_that_does_not_suit_the_table(model, message):
    with pytest.raises(InputError, match=message):
        audit(table(rows=100), fitted=model)


def awkward_table(task):
    frame, rng = table(task, rows=500), np.random.default_rng(4)
    return frame.assign(
        a=frame.a.mask(frame.e > 1.5, -999),
        town=[f"town {number}" for number in rng.integers(90, size=500)],
        since=pd.Timestamp("2020-01-01") + pd.to_timedelta(rng.integers(900, size=500), unit="D"),
        member=frame.d > 0,
    )


@pytest.mark.parametrize(
    ("task", "settings"),
    [
        *((task, {}) for task in TASKS),
        ("binary", {"model": {"algorithm": "gradient_boosting", "threshold": 0.3}}),
        ("multiclass", {"estimator": xgboost.XGBClassifier(n_jobs=1, n_estimators=5)}),
        (
            "binary",
            {
                "estimator": make_pipeline(
                    make_column_transformer(("passthrough", NUMBERS)), xgboost.XGBClassifier(n_jobs=1, n_estimators=5)
                )
            },
        ),
    ],
)
@pytest.mark.usefixtures("without_benchmarks")
def test_the_reports_model_repeats_the_test_scores_from_a_frame(task, settings):
    frame = awkward_table(task)
    report = audit(frame, split={"method": "random"}, missing={"a": ["-999"]}, **FEW_FOLDS, **settings)
    model, test = pickle.loads(pickle.dumps(report.model)), train_test_split(frame, test_size=0.2, random_state=42)[1]
    predicted = model.predict(test[test.columns[::-1]])
    if task == "regression":
        assert metrics.r2_score(test.y, predicted) == pytest.approx(values(report)["r2"], abs=1e-5)
    else:
        assert metrics.accuracy_score(test.y, predicted) == values(report)["accuracy"]
        assert metrics.log_loss(test.y, model.predict_proba(test).astype(np.float32)) == pytest.approx(
            values(report)["log_loss"], abs=1e-4
        )
    assert len(model.predict(test[:1].assign(region="moon", town="new", b=np.nan))) == 1
    assert values(audit(test, fitted=model, **FEW_FOLDS)).keys() == values(report).keys()
    with pytest.raises(InputError, match="needs a column 'b'"):
        model.predict(test.drop(columns="b"))
