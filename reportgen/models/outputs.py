"""What a scikit-learn estimator answers, as `Predictions`."""

from typing import Any

import numpy as np

from reportgen.errors import InputError
from reportgen.models.metrics import Predictions
from reportgen.models.parts import parts_of
from reportgen.models.sample import Sample

MIN_EXCESS, EXCESS_Z = 0.03, 2
"""How far the mean score must lie above the share of cases, and how far beyond chance, to be no probability of one."""


def predictions_of(estimator: Any, features: Any, sample: Sample, positions: np.ndarray | None) -> Predictions:
    """`positions` says where each of the estimator's classes stands among the task's, with -1 for one that is not."""
    answers = np.asarray(estimator.predict(features))
    if positions is None:
        return Predictions(sample.rows, answers.astype(float).reshape(len(sample)))
    # Only `predict` shows an estimator's own threshold, or its vote.
    called = answers.reshape(len(sample), 1) == np.asarray(estimator.classes_)
    values = _class_scores(estimator, features, called).astype(float) @ (
        positions[:, None] == range(sample.task.classes)
    )
    return Predictions(sample.rows, values, calls=positions[called.argmax(axis=1)])


def _class_scores(estimator: Any, features: Any, called: np.ndarray) -> np.ndarray:
    if hasattr(estimator, "predict_proba"):
        return np.asarray(estimator.predict_proba(features))
    by_pairs = any(getattr(part, "decision_function_shape", None) == "ovo" for part in parts_of(estimator))
    if not hasattr(estimator, "decision_function") or (by_pairs and called.shape[1] > 2):
        return called
    margins = np.asarray(estimator.decision_function(features), float)
    margins = np.column_stack([-margins, margins]) if margins.ndim == 1 else margins
    # Between 0 and 1 and in the same order. A softmax would turn large margins into ties.
    return 0.5 + 0.5 * margins / (1 + np.abs(margins))


def refuse_confidences(scores: np.ndarray, y: np.ndarray, subject: str, key: str | None = None) -> None:
    """The probability of whichever of two classes was predicted never falls below a half, however rare the cases.

    Where they are rare, it is all but the same column as the probability of the other class, so both are named.
    """
    excess = scores.mean() - y.mean()
    if scores.min() >= 0.5 and np.ptp(scores) > 0 and excess > MIN_EXCESS + EXCESS_Z * 0.5 / np.sqrt(len(y)):
        raise InputError(
            f"{subject} are never below 0.5, although only {y.mean():.0%} of the rows are of the positive class. They "
            "may be the probability of the other class: then name that class as `data.positive_class`. They may also "
            "be the confidence in whichever class was predicted: then give the probability of one class instead. If "
            "they only rank the rows, multiply them by 100.",
            key,
        )
