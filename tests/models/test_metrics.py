"""Scores against scikit-learn and SciPy, and their intervals against simulation."""

from functools import partial

import numpy as np
import pytest
from scipy import special, stats
from sklearn import metrics

from reportgen.data.rows import Rows
from reportgen.models.metrics import METRICS, Predictions, difference, estimate, value_of

OF_NUMBERS = {"rmse": metrics.root_mean_squared_error, "mae": metrics.mean_absolute_error, "r2": metrics.r2_score}


def predictions(y, values, unit=None):
    index = np.arange(len(y))
    return Predictions(Rows(index, y, index if unit is None else unit, np.zeros(len(y), int), np.ones(len(y))), values)


def draw(rng, rows, classes, group_size=1):
    """Honest predictions, or numbers if `classes` is 0. The rows of a group share their luck."""
    unit = np.arange(rows) // group_size

    def noise(distribution, width):
        return distribution(size=(unit.max() + 1, width))[unit]

    if not classes:
        signal = noise(rng.normal, 1)[:, 0]
        return predictions(signal + noise(rng.normal, 1)[:, 0], signal + 0.3 * rng.normal(size=rows), unit)
    margins = noise(rng.normal, classes) - 0.4 * np.arange(classes)
    y = (margins + noise(rng.gumbel, classes)).argmax(axis=1)
    with_ties = (margins + 0.3 * rng.normal(size=margins.shape)).round(1)
    return predictions(y, special.softmax(with_ties, axis=1), unit)


@pytest.mark.parametrize("classes", [2, 4])
def test_scores_of_classes(classes):
    p = draw(np.random.default_rng(0), 300, classes)
    two = classes == 2
    truth, score = (p.y, p.values[:, 1]) if two else (np.eye(classes)[p.y], p.values)
    called = (score >= 0.5).astype(int) if two else score.argmax(axis=1)
    expected = {
        "accuracy": metrics.accuracy_score(p.y, called),
        "balanced_accuracy": metrics.balanced_accuracy_score(p.y, called),
        "roc_auc": metrics.roc_auc_score(p.y, score, multi_class="ovr", average="weighted"),
        "average_precision": metrics.average_precision_score(truth, score),
        "f1": metrics.f1_score(p.y, called, average="binary" if two else "macro"),
        "log_loss": metrics.log_loss(p.y, p.values),
    }
    if two:
        expected["recall"] = metrics.recall_score(p.y, called)
        expected["specificity"] = metrics.recall_score(p.y, called, pos_label=0)
        expected["precision"] = metrics.precision_score(p.y, called)
    assert {name: value_of(name, p) for name in expected} == pytest.approx(expected)


@pytest.mark.parametrize("name", OF_NUMBERS)
def test_scores_of_numbers(name):
    p = draw(np.random.default_rng(0), 300, classes=0)
    assert value_of(name, p) == pytest.approx(OF_NUMBERS[name](p.y, p.values))


@pytest.mark.parametrize("right", [0, 57, 112, 114])
def test_accuracy_has_wilsons_interval(right):
    called = (np.arange(114) < right).astype(int)
    score = estimate("accuracy", predictions(np.ones(114, int), np.eye(2)[called]))
    assert (score.low, score.high) == pytest.approx(stats.binomtest(right, 114).proportion_ci(method="wilson"))


def test_an_undefined_score_is_none():
    no_positive = predictions(np.zeros(9, int), np.tile([0.8, 0.2], (9, 1)))
    for name in ("roc_auc", "average_precision", "recall", "precision", "f1", "balanced_accuracy"):
        assert estimate(name, no_positive) is None
    assert estimate("r2", predictions(np.ones(9), np.arange(9.0))) is None


@pytest.mark.parametrize("group_size", [1, 5])
@pytest.mark.parametrize("classes", [0, 2, 3])
def test_intervals_hold_the_true_score_about_95_times_in_100(classes, group_size):
    sample = partial(draw, np.random.default_rng(1), classes=classes)
    population = sample(200_000)
    samples = [sample(150 * group_size, group_size=group_size) for _ in range(400)]
    for name in [name for name, one in METRICS.items() if "binary" in one.tasks] if classes else OF_NUMBERS:
        truth = value_of(name, population)
        covered = np.mean([(score := estimate(name, p)).low <= truth <= score.high for p in samples])
        assert 0.9 <= covered <= 0.985, name


def test_a_difference_is_paired_like_a_t_test():
    rng = np.random.default_rng(2)
    first = draw(rng, 2000, classes=0)
    second = predictions(first.y, first.values + 0.2 * rng.normal(size=2000))
    gap = difference("mae", first, second)
    paired = stats.ttest_rel(np.abs(first.values - first.y), np.abs(second.values - first.y))
    assert (gap.low, gap.high) == pytest.approx(paired.confidence_interval(), abs=2e-5)


@pytest.mark.parametrize("digits", [1, 6])
def test_gini_ks_and_brier_agree_with_scipy_and_scikit_learn(digits):
    rng = np.random.default_rng(3)
    risk = rng.beta(1, 4, 800).round(digits)
    y = (rng.random(800) < risk).astype(int)
    scored = Predictions(Rows.independent(y), np.column_stack([1 - risk, risk]))
    theirs = {
        "gini": 2 * metrics.roc_auc_score(y, risk) - 1,
        "ks": stats.ks_2samp(risk[y == 1], risk[y == 0]).statistic,
        "brier": metrics.brier_score_loss(y, risk),
    }
    for name, value in theirs.items():
        ours = estimate(name, scored)
        assert ours.value == pytest.approx(value) and ours.low < value < ours.high
