"""The target's task and labels."""

import numpy as np
import pytest

from reportgen import InputError
from tests.data.studies import dataset, experiment
from tests.tables import table

ROW = np.arange(600)


@pytest.mark.parametrize(
    ("y", "settings", "task", "labels"),
    [
        (ROW % 3 == 0, {}, "binary", ("False", "True")),
        (ROW % 3 > 0, {}, "binary", ("True", "False")),
        (ROW % 3 > 0, {"positive_class": True}, "binary", ("False", "True")),
        (ROW % 3 * 1.0, {}, "multiclass", ("0", "1", "2")),
        (ROW % 3, {"labels": {0: "low", 1: "low"}}, "binary", ("low", "2")),
        (ROW % 3, {"task": "regression"}, "regression", ()),
        (ROW % 3 / 2, {}, "regression", ()),
        (ROW % 90, {}, "regression", ()),
    ],
)
def test_task_and_labels(y, settings, task, labels):
    target = dataset(table().assign(y=y), **settings).target
    assert (target.task, target.labels) == (task, labels)


def test_a_rare_class_is_not_judged_by_accuracy():
    assert experiment(table().assign(y=ROW % 30 == 0)).task.main_metric == "average_precision"


@pytest.mark.parametrize(
    ("y", "settings", "message"),
    [
        ("same", {}, "a single class"),
        (np.nan, {}, "empty in every row"),
        ([f"c{row % 101}" for row in ROW], {}, "the limit is 100 classes"),
        (ROW * 1e200, {}, "too large to square"),
        (ROW * 1e-200, {}, "too little to square"),
        (ROW % 3, {"task": "binary"}, "has 3 classes"),
        (["yes", "no"] * 300, {"task": "regression"}, "holds text"),
        (["yes", "no"] * 300, {"positive_class": "yess"}, "Did you mean 'yes'"),
        (ROW / 7, {"cross_validation": {"metric": "f1"}}, "Choose from: r2, rmse, mae"),
        (ROW % 3, {"model": {"threshold": 0.3}}, "needs two classes"),
        (ROW % 2, {"drop": ["y"]}, "is the target"),
    ],
)
def test_a_target_that_cannot_work_says_why(y, settings, message):
    with pytest.raises(InputError, match=message):
        experiment(table().assign(y=y), **settings)


def test_test_labels_that_no_training_row_has_point_to_the_labels_key(tmp_path):
    test = table(rows=50, seed=1)
    test.assign(y=test.y + ".").to_csv(path := tmp_path / "test.csv", index=False)
    with pytest.raises(InputError, match=r"Training labels: 'no', 'yes'\. Test labels: 'no\.', 'yes\.'.*`data.labels`"):
        dataset(table(), test_path=path)
    mended = dataset(table(), test_path=path, labels={"no.": "no", "yes.": "yes"})
    assert mended.target.y[600:].tolist() == (test.y == "yes").tolist()
    assert sorted(mended.test.index) == list(range(600, 650))
