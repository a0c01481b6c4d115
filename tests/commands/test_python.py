"""`reportgen.audit`, and the user's own estimator."""

import gc
import html
import logging
import os
import signal
import subprocess
import sys
import warnings
from pathlib import Path

import matplotlib
import numpy as np
import pandas as pd
import pytest
from sklearn import metrics
from sklearn.compose import make_column_transformer
from sklearn.ensemble import RandomForestClassifier
from sklearn.linear_model import LinearRegression, LogisticRegression, RidgeClassifier
from sklearn.model_selection import train_test_split
from sklearn.pipeline import make_pipeline
from sklearn.preprocessing import OneHotEncoder, StandardScaler
from threadpoolctl import threadpool_info

import reportgen
from tests.analyses.audits import audit, results
from tests.commands.outputs import report as written
from tests.tables import table


def test_a_frame_a_path_and_a_config_give_one_result(config):
    path, frame = config(), table(rows=300)
    expected = results(audit(frame))
    pd.testing.assert_frame_equal(frame, table(rows=300))
    assert results(audit(path.with_name("table.csv"))) == expected
    assert results(reportgen.audit(config=path)) == expected
    assert reportgen.audit(frame.head(100), config=path).to_dict()["dataset"]["rows"] == 100


def test_settings_may_be_pythons_own_collections_and_numbers():
    frame = table(rows=100)
    report = audit(frame, drop=frame.columns[3:5], sensitive=("plan",), seed=np.int64(3))
    given = report.to_dict()["provenance"]["config"]
    assert (given["data"]["drop"], given["data"]["sensitive"], given["seed"]) == (["d", "e"], ["plan"], 3)


@pytest.mark.parametrize(
    ("arguments", "settings", "message"),
    [
        ((table(),), {}, "Say which column"),
        ((np.zeros((9, 2)), "y"), {}, "DataFrame or a path"),
        ((table(), "y"), {"grup": "a"}, "Did you mean 'group'"),
        ((table(), "y"), {"tuning": {"cals": 1}}, "Did you mean 'calls'"),
        ((table(), "y"), {"estimator": LinearRegression()}, "a scikit-learn classifier"),
        ((table(), "y"), {"estimator": LogisticRegression}, "a scikit-learn classifier"),
    ],
)
def test_a_mistake_is_an_input_error(arguments, settings, message):
    with pytest.raises(reportgen.InputError, match=message):
        reportgen.audit(*arguments, **settings, jobs=1)


def test_writing_twice_makes_a_history(tmp_path):
    report = audit(table(rows=100))
    assert report.write(tmp_path, ["json"]) == [tmp_path / "report.json"]
    assert (written(tmp_path)["verdict"], written(tmp_path)["changes"]) == (report.verdict, None)
    report.write(tmp_path, ["json"])
    assert written(tmp_path)["changes"]["new"] == []


def test_the_notebook_view_is_silent_and_leaves_the_callers_state_alone(capfd):
    def state():
        return (
            np.random.get_state()[1].tolist(),
            np.geterr(),
            list(warnings.filters),
            {key: value for key, value in dict.items(matplotlib.rcParams) if key != "backend"},
            dict(os.environ),
            gc.get_threshold(),
            [signal.getsignal(number) for number in (signal.SIGINT, signal.SIGTERM)],
            {pool["filepath"]: pool["num_threads"] for pool in threadpool_info()},
            list(logging.root.handlers),
        )

    frame = table(rows=100)
    audit(frame)  # libraries add warning filters of their own when first imported
    before = state()
    view = audit(frame, title='A "quoted" title')._repr_html_()
    assert state() == before
    assert view.startswith("<iframe")
    assert 'A "quoted" title' in html.unescape(html.unescape(view))
    assert capfd.readouterr() == ("", "")


def test_workers_do_not_hang_after_the_caller_has_used_openmp():
    script = """
from sklearn.ensemble import HistGradientBoostingClassifier
from tests.tables import audit, table
if __name__ == "__main__":
    frame = table(rows=100)
    HistGradientBoostingClassifier(max_iter=2).fit(frame[["a", "b"]], frame.y)
    print(audit(frame, jobs=2, suite={"algorithms": ["gradient_boosting", "nearest_neighbours"]}).to_dict()["faults"])
"""
    options = {"cwd": Path(__file__).parents[2], "env": os.environ | {"OMP_NUM_THREADS": "2"}, "timeout": 200}
    assert subprocess.check_output([sys.executable, "-c", script], text=True, **options) == "[]\n"


def pipeline(model):
    return make_pipeline(make_column_transformer((StandardScaler(), ["a", "b"]), (OneHotEncoder(), ["region"])), model)


@pytest.mark.parametrize(
    ("task", "labels", "model", "metric", "score"),
    [
        ("binary", {}, LogisticRegression(class_weight={"no": 1, "yes": 5}), "accuracy", metrics.accuracy_score),
        ("binary", {"yes": 0, "no": 1}, LogisticRegression(class_weight={0: 5}), "accuracy", metrics.accuracy_score),
        ("binary", {"yes": False, "no": True}, RidgeClassifier(), "accuracy", metrics.accuracy_score),
        ("multiclass", {}, RidgeClassifier(), "balanced_accuracy", metrics.balanced_accuracy_score),
        ("regression", {}, LinearRegression(), "r2", metrics.r2_score),
    ],
)
def test_a_pipeline_scores_as_it_does_in_the_users_hands(task, labels, model, metric, score):
    frame, theirs = table(task, rows=200), pipeline(model)
    frame["y"] = frame.y.map(labels) if labels else frame.y
    document = audit(frame, estimator=theirs, split={"method": "random"}, cross_validation={"folds": 3}).to_dict()
    assert not hasattr(model, "coef_"), "the user's own object was fitted"
    train, test = train_test_split(frame, test_size=0.2, random_state=42)
    expected = score(test.y, theirs.fit(train.drop(columns="y"), train.y).predict(test.drop(columns="y")))
    assert document["model"]["test"][metric]["value"] == pytest.approx(expected)
    assert (document["faults"], document["model"]["name"]) == ([], type(model).__name__)
    assert document["l1_model"]["cv"] != document["model"]["cv"]


def test_a_model_without_probabilities_gets_no_score_that_needs_them():
    model = audit(table(rows=200), estimator=RidgeClassifier()).to_dict()["model"]
    assert model["cv"]["roc_auc"]["value"] > 0.7
    assert "log_loss" not in model["cv"]
    assert model["mean_probability"] is None


def test_a_bare_estimator_gets_our_preprocessing_and_our_seed():
    frame = table(rows=150).assign(a=lambda rows: rows.a.mask(rows.e > 1))
    first, second = (results(audit(frame, estimator=RandomForestClassifier(5))) for _ in range(2))
    assert first == second
    assert first["model"]["train"]["accuracy"]["value"] > 0.9


def test_an_estimator_that_fails_is_the_users_to_mend():
    with pytest.raises(reportgen.InputError, match="`estimator` failed"):
        audit(table(rows=100).drop(columns="region"), estimator=pipeline(LogisticRegression()))
