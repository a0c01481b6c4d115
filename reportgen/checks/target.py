"""Checks of the target, and of how many rows there are to learn it from."""

from collections.abc import Iterator
from dataclasses import replace
from functools import partial
from typing import Literal

import numpy as np

from reportgen.analyses.data.measurements import DataMeasurements
from reportgen.analyses.data.target_shape import Cap, LinearFit, find_caps, gain_from_logarithm
from reportgen.analyses.evidence.distributions import up_to_limits
from reportgen.checks.declaration import Harm, Need, check
from reportgen.checks.finding import Facts, Finding, warn_if
from reportgen.config.schema import ModelConfig, SplitConfig
from reportgen.data.rows import Rows
from reportgen.errors import NotAssessed
from reportgen.models.intervals import estimate_mean

NEAR_LIMIT, CLEARLY_UNDER, SURELY_NEAR = 1.5, 0.9, 1.15
"""Multiples of `minority_share`. A table right at the limit is a note, so that it does not flip from night to night."""
MIN_TEST_ROWS, MIN_GROUPS = 20, 15
"""With fewer, a single row or group moves a score by more than five points."""
POOR_FIT = 0.5
"""The R² below which most of the target's variance is left unexplained."""


class ClassImbalance(Facts):
    rarest: str
    rows: int
    share: float
    commonest: str
    commonest_share: float
    decided: bool
    is_weighted: bool = False
    """Then the shares are of the weight, while `rows` still counts rows."""


def _imbalance_as_a_note(data: DataMeasurements) -> Iterator[Finding[ClassImbalance]]:
    """Rare outcomes are what a finished model is usually for."""
    return (replace(finding, severity="info", fix={}) for finding in class_imbalance.judge(data))


@check("class-imbalance", "target", without_fitting=_imbalance_as_a_note)
def class_imbalance(data: DataMeasurements) -> Iterator[Finding[ClassImbalance]]:
    dataset, model, counts = data.dataset, data.config.model, _class_counts(data)
    # A stray class beside two ordinary ones is told as a rare class, and does not make accuracy misleading.
    learnable = counts >= data.limits.rare_class_rows
    weighed = learnable if learnable.sum() > 1 else counts > 0
    train, counts = dataset.train, dataset.train.counts(dataset.train.y, data.task.classes)
    rarest, commonest = int(np.where(weighed, counts, len(dataset)).argmin()), int(counts.argmax())
    limit = data.limits.minority_share * 2 / weighed.sum()  # of many classes, each is measured against its even share
    share = estimate_mean(train.y == rarest, train)
    if share.high >= NEAR_LIMIT * limit:
        return
    if model.costs:
        raise NotAssessed("costs_given")
    shares = np.bincount(dataset.target.y, dataset.weight) / dataset.weight.sum()
    facts = ClassImbalance(
        rarest=dataset.target.labels[rarest],
        rows=np.count_nonzero(dataset.target.y == rarest),
        share=shares[rarest],
        commonest=dataset.target.labels[commonest],
        commonest_share=shares[commonest],
        decided=model.threshold != ModelConfig().threshold,
        is_weighted=train.is_weighted,
    )
    fix = {}
    if data.task.has_threshold and not facts.decided:
        costs = dict.fromkeys(("false_positive", "false_negative"), 1)
        costs["false_negative" if rarest else "false_positive"] = round(counts[commonest] / counts[rarest])
        fix = {"model": {"costs": costs}}
    severe = share.value < CLEARLY_UNDER * limit and share.high < SURELY_NEAR * limit and not facts.decided
    yield Finding(warn_if(severe), facts, (dataset.target.name,), fix, fix_is_choice=True)


class ClassRows(Facts):
    label: str
    train: int
    test: int


class RareClass(Facts):
    classes: list[ClassRows]


def _rare_among_test_rows(data: DataMeasurements) -> Iterator[Finding[RareClass]]:
    return _rare_among(data, data.dataset.test)


@check("rare-class", "target", without_fitting=_rare_among_test_rows)
def rare_class(data: DataMeasurements) -> Iterator[Finding[RareClass]]:
    return _rare_among(data, data.dataset.train)


def _rare_among(data: DataMeasurements, counted: Rows) -> Iterator[Finding[RareClass]]:
    dataset = data.dataset
    labels, train = dataset.target.labels, _class_counts(data)
    test = np.bincount(dataset.test.y, minlength=len(labels))
    rare = (np.bincount(counted.y, minlength=len(labels)) < data.limits.rare_class_rows) | (test == 0)
    if not rare.any():
        return
    classes = [ClassRows(label=labels[i], train=train[i], test=test[i]) for i in np.argsort(train) if rare[i]]
    # No lines to paste: classes with neighbouring numbers need have nothing in common.
    yield Finding("warning", RareClass(classes=classes), (dataset.target.name,))


class CappedTarget(Facts):
    caps: list[Cap]
    rows: int
    """The training rows that were examined."""


@check("capped-target", "target", harm=Harm.DOUBTFUL_SCORE)
def capped_target(data: DataMeasurements) -> Iterator[Finding[CappedTarget]]:
    _require_numbers(data)
    train = data.dataset.train
    real = train.take(~data.target_sentinels[1][train.index])
    if caps := find_caps(real.y):
        histogram = _target_histogram(data, real, [cap.value for cap in caps])
        yield Finding(
            "warning", CappedTarget(caps=caps, rows=len(real)), (data.dataset.target.name,), evidence=histogram
        )


class SkewedTarget(Facts):
    plain: LinearFit
    logged: LinearFit


@check("skewed-target", "target", harm=Harm.WEAK_FIT, needs=(Need.FITTING,))
def skewed_target(data: DataMeasurements) -> Iterator[Finding[SkewedTarget]]:
    _require_numbers(data)
    data.require_rows()
    if data.config.data.target_transform == "log":
        raise NotAssessed("target_transformed")
    if data.dataset.target.y.min() < 0:  # in any row, so that the lines to paste work
        return
    if gain := gain_from_logarithm(data.sample.matrix, data.sample.rows):
        matters = gain.plain.r2 < POOR_FIT and gain.logged.r2 - gain.plain.r2 >= data.limits.score_gap
        fix = {"data": {"target_transform": "log"}}
        histogram = _target_histogram(data, data.sample.rows, [])
        yield Finding(
            warn_if(matters), SkewedTarget(**vars(gain)), (data.dataset.target.name,), fix, evidence=histogram
        )


Shortage = Literal["rows", "groups", "rows_for_columns", "test_rows", "weights", "test_weights"]


class SmallSample(Facts):
    rows: int
    test_rows: int
    features: int
    groups: int
    short_of: Shortage
    effective_rows: int | None = None
    """Where uneven weights are the cause: how many rows of equal weight the training or the test rows are worth."""


def _few_test_rows(data: DataMeasurements) -> Iterator[Finding[SmallSample]]:
    return _too_few(data, data.dataset.test, fitted_columns=0)


@check("small-sample", "split", harm=Harm.WEAK_FIT, without_fitting=_few_test_rows)
def small_sample(data: DataMeasurements) -> Iterator[Finding[SmallSample]]:
    return _too_few(data, data.dataset.train, fitted_columns=len(data.dataset.features))


def _too_few(data: DataMeasurements, counted: Rows, fitted_columns: int) -> Iterator[Finding[SmallSample]]:
    dataset, rule = data.dataset, data.dataset.split.rule
    groups, test_rows, features = counted.unit_count, len(dataset.test), len(dataset.features)
    rows = groups if rule in ("stratified", "random") else len(counted)
    found_and_needed: dict[Shortage, tuple[int, int]] = {
        "rows": (rows, data.limits.min_rows),
        "groups": (groups, MIN_GROUPS if rule == "group" else 0),
        "rows_for_columns": (rows, fitted_columns),
        "test_rows": (test_rows, MIN_TEST_ROWS),
        "weights": (round(counted.effective_size), data.limits.min_rows),
        "test_weights": (round(dataset.test.effective_size), MIN_TEST_ROWS),
    }
    if short_of := next((name for name, (found, least) in found_and_needed.items() if found < least), None):
        found, least = found_and_needed[short_of]
        counts = {"rows": rows, "test_rows": test_rows, "features": features, "groups": groups}
        facts = SmallSample(**counts, short_of=short_of, effective_rows=found if "weights" in short_of else None)
        is_narrowed = data.config.split.test_size < SplitConfig().test_size
        can_enlarge = short_of == "test_rows" and is_narrowed and not dataset.split.own_test_file
        fix = {"split": {"test_size": SplitConfig().test_size}} if can_enlarge else {}
        yield Finding("warning", facts, fix=fix, evidence=least)


def _target_histogram(data: DataMeasurements, rows: Rows, piles: list[float]) -> partial:
    return partial(up_to_limits, data.dataset.columns[data.dataset.target.name], rows.y, piles)


def _require_numbers(data: DataMeasurements) -> None:
    if data.task.classes:
        raise NotAssessed("has_classes")


def _class_counts(data: DataMeasurements) -> np.ndarray:
    if not data.task.classes:
        raise NotAssessed("no_classes")
    return np.bincount(data.dataset.train.y, minlength=data.task.classes)
