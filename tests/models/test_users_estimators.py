"""An estimator is judged as it behaves in its owner's hands."""

import numpy as np
import pandas as pd
import pytest
from lightgbm import LGBMClassifier
from sklearn import metrics
from sklearn.calibration import CalibratedClassifierCV
from sklearn.compose import TransformedTargetRegressor, make_column_transformer
from sklearn.ensemble import BaggingClassifier, StackingClassifier, VotingClassifier
from sklearn.frozen import FrozenEstimator
from sklearn.linear_model import LinearRegression, LogisticRegression, LogisticRegressionCV, SGDClassifier
from sklearn.model_selection import FixedThresholdClassifier, GridSearchCV, GroupKFold, train_test_split
from sklearn.pipeline import make_pipeline
from sklearn.preprocessing import OneHotEncoder, StandardScaler, TargetEncoder
from sklearn.svm import SVC
from xgboost import XGBClassifier

from reportgen import InputError
from reportgen.analyses.model.scores import assess
from reportgen.models.estimator import UsersEstimator
from reportgen.models.experiment import folds_of
from reportgen.workers import fixed_settings
from tests.data.studies import experiment
from tests.tables import cross_validated, table


def encoded(model):
    words = make_column_transformer((OneHotEncoder(), ["region", "plan"]), remainder="passthrough")
    return make_pipeline(words, model)


@fixed_settings()
def assessed(frame, estimator, **settings):
    prepared = experiment(frame, **{"split": {"method": "random"}, "cross_validation": {"folds": 3}} | settings)
    model = UsersEstimator.of(prepared, estimator)
    cv = cross_validated(model, prepared)
    return assess(
        prepared,
        model.traits,
        model.fit(prepared.sample),
        folds_of(prepared.sample.rows, prepared.config),
        cv.predictions,
    )


def by_hand(frame, estimator):
    train, test = train_test_split(frame, test_size=0.2, random_state=42)
    return estimator.fit(train.drop(columns="y"), train.y), test.drop(columns="y"), test.y


def test_an_estimators_own_threshold_counts_unless_the_config_sets_one():
    frame, model = table(rows=1500), FixedThresholdClassifier(encoded(LogisticRegression()), threshold=0.12)
    own, overruled = assessed(frame, model), assessed(frame, model, model={"threshold": 0.5})
    fitted, X, y = by_hand(frame, model)
    assert own.scores["test"]["recall"].value == pytest.approx(
        metrics.recall_score(y, fitted.predict(X), pos_label="yes")
    )
    assert own.threshold == pytest.approx(0.12, abs=0.002)
    assert own.scores["cv"]["recall"].value > 0.9 > 0.7 > overruled.scores["cv"]["recall"].value


def test_margins_of_any_size_keep_their_order():
    frame = table().assign(a=lambda rows: 1000 * rows.a)
    model = encoded(SGDClassifier(random_state=0))
    area = assessed(frame, model).scores["test"]["roc_auc"].value
    fitted, X, y = by_hand(frame, model)
    assert area == pytest.approx(metrics.roc_auc_score(y, fitted.decision_function(X)))


def test_margins_between_pairs_of_classes_are_not_taken_for_classes():
    frame, model = table("multiclass"), encoded(SVC(decision_function_shape="ovo"))
    scores = assessed(frame, model).scores["test"]
    fitted, X, y = by_hand(frame, model)
    assert scores["accuracy"].value == pytest.approx(fitted.score(X, y)) and scores["roc_auc"].value > 0.7


@pytest.mark.parametrize(
    "wrap",
    [
        lambda frozen: frozen,
        lambda frozen: make_pipeline(CalibratedClassifierCV(frozen)),
        lambda frozen: VotingClassifier([("old", frozen), ("new", encoded(LogisticRegression()))]),
        lambda frozen: GridSearchCV(make_pipeline(LogisticRegression()), {"logisticregression": [frozen]}),
    ],
)
def test_a_frozen_model_is_refused_at_any_depth(wrap):
    frozen = FrozenEstimator(by_hand(table(), encoded(LogisticRegression()))[0])
    with pytest.raises(InputError, match=r"frozen LogisticRegression.*`fitted`"):
        assessed(table(), wrap(frozen))


def test_a_frozen_step_is_refused_only_if_it_learned_from_outcomes():
    frame = table().drop(columns=["region", "plan"])
    harmless, leaky = (
        FrozenEstimator(step.fit(frame[list("abcde")], frame.y)) for step in (StandardScaler(), TargetEncoder())
    )
    assert assessed(frame, make_pipeline(harmless, LogisticRegression())).scores["cv"]["roc_auc"].value > 0.75
    with pytest.raises(InputError, match="frozen TargetEncoder"):
        assessed(frame, make_pipeline(leaky, LogisticRegression()))


@pytest.mark.parametrize(
    ("task", "model"),
    [
        ("binary", VotingClassifier([("one", encoded(LogisticRegression())), ("two", encoded(SVC()))])),
        ("binary", StackingClassifier([("one", encoded(LogisticRegression()))], cv=2)),
        (
            "regression",
            TransformedTargetRegressor(encoded(LinearRegression()), func=np.negative, inverse_func=np.negative),
        ),
    ],
)
def test_a_pipeline_inside_a_wrapper_gets_the_frame(task, model):
    scores = assessed(table(task), model).scores["test"]
    fitted, X, y = by_hand(table(task), model)
    assert scores["accuracy" if task == "binary" else "r2"].value == pytest.approx(fitted.score(X, y))


def typed_table():
    frame = table(rows=200)
    return frame.assign(
        a=frame.a.astype("float32"),
        b=(10 * frame.b).astype("int16"),
        c=(10 * frame.c).astype(int),
        d=(10 * frame.d).round().mask(frame.e > 1).astype("Int64"),
        member=frame.e > 0,
        region=pd.Categorical(frame.region, ["west", "south", "north", "east", "unused"], ordered=True),
        store=pd.Categorical(frame.index % 3 + 7),
        since=pd.date_range("2021-03-01 08:30", periods=200, freq="31h", tz="Europe/Paris"),
        waited=pd.to_timedelta(frame.index % 9, unit="h"),
        code=np.where(frame.e > 0, "007", "NA"),
    )


@pytest.mark.parametrize("source", ["frame", "missing", "parquet", "test file"])
def test_a_pipeline_gets_the_users_own_values_and_dtypes(source, tmp_path):
    frame, settings = typed_table(), {}
    data = frame
    if source == "missing":
        settings = {"missing": ["-999"]}
    elif source == "parquet":
        frame.to_parquet(tmp_path / "all.parquet")
        data, settings = None, {"path": str(tmp_path / "all.parquet")}
    elif source == "test file":
        frame[150:].to_parquet(tmp_path / "test.parquet")
        data, settings = frame[:150], {"test_path": str(tmp_path / "test.parquet")}
    given = UsersEstimator.of(experiment(data, **settings), encoded(LogisticRegression())).inputs.frame
    pd.testing.assert_frame_equal(given, frame.drop(columns="y"))


def test_from_text_a_pipeline_gets_what_pandas_would_read(tmp_path):
    frame = typed_table().drop(columns=["since", "waited", "code", "store"])
    frame.to_csv(tmp_path / "t.csv", index=False)
    given = UsersEstimator.of(
        experiment(None, path=str(tmp_path / "t.csv")), encoded(LogisticRegression())
    ).inputs.frame
    pd.testing.assert_frame_equal(given, pd.read_csv(tmp_path / "t.csv").drop(columns="y"))


def test_declared_markers_reach_a_pipeline_as_gaps():
    frame = table().assign(a=lambda rows: rows.a.mask(rows.index < 30, -999))
    given = UsersEstimator.of(experiment(frame, missing=["-999"]), encoded(LogisticRegression())).inputs.frame
    assert given.a.isna().sum() == 30


class WatchedFolds(GroupKFold):
    seen = []  # noqa: RUF012

    def split(self, X, y=None, groups=None):
        self.seen.append(np.bincount(groups).max())
        return super().split(X, y, groups)


@pytest.mark.parametrize(
    "model",
    [
        GridSearchCV(encoded(LogisticRegression()), {"logisticregression__C": [0.1, 1]}, cv=WatchedFolds(2)),
        encoded(LogisticRegressionCV(Cs=2, cv=WatchedFolds(2))),
        StackingClassifier([("one", encoded(LogisticRegression()))], cv=WatchedFolds(2)),
        GridSearchCV(CalibratedClassifierCV(LogisticRegression(), cv=WatchedFolds(2)), {}, cv=WatchedFolds(2)),
    ],
)
def test_a_splitter_gets_the_groups(model):
    frame = table(rows=300).assign(shop=lambda rows: rows.index // 6)
    WatchedFolds.seen.clear()
    assert assessed(frame, model, group="shop", split={}).scores["cv"]["roc_auc"].value > 0.7
    assert set(WatchedFolds.seen) == {6}
    with pytest.raises(InputError, match="needs groups"):
        assessed(frame, model)


@pytest.mark.parametrize("task", ["binary", "multiclass"])
@pytest.mark.parametrize(
    "model",
    [
        XGBClassifier(n_jobs=1, n_estimators=10, max_depth=2),
        make_pipeline(XGBClassifier(n_jobs=1, n_estimators=10, max_depth=2, enable_categorical=True)),
        BaggingClassifier(XGBClassifier(n_jobs=1, n_estimators=10, max_depth=2), n_estimators=2),
        make_pipeline(LGBMClassifier(n_jobs=1, n_estimators=20, num_leaves=4, verbose=-1)),
    ],
)
def test_boosting_libraries_are_audited_on_labels_that_are_words(model, task):
    frame = table(task).astype({"region": "category", "plan": "category"})
    if task == "multiclass":
        frame.loc[0, "y"] = "amber"  # which one fold lacks
    assert assessed(frame, model).scores["cv"]["roc_auc"].value > 0.72


def test_an_estimator_is_fitted_to_the_logarithm_when_the_config_asks():
    frame = table("regression")[["a", "b"]].assign(y=lambda f: np.exp(5 + f.a - f.b))
    plain, logged = (
        assessed(frame, LinearRegression(), **settings).scores["cv"]["r2"].value
        for settings in ({}, {"target_transform": "log"})
    )
    assert plain < 0.7 and logged > 0.9
