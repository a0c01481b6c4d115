"""Train against test for a suite of algorithms, each pair at equal training size."""

from dataclasses import dataclass

import numpy as np
from scipy import special, stats

from reportgen.config.schema import Algorithm
from reportgen.data.hashing import factorize
from reportgen.models.experiment import Experiment
from reportgen.models.l1.fitting import Sample, pooled
from reportgen.models.metrics import METRICS, Estimate, Predictions, estimate, value_of
from reportgen.models.suite import DUMMIES, MAX_TERMS, fit_folds
from reportgen.models.tasks import Task

MAX_TRAIN_ROWS, MAX_TEST_ROWS, MAX_REFIT_ROWS = 2500, 2000, 600
FOLDS, REFIT_FOLDS = 5, 3
MIN_REFIT_ROWS = 15
_OWN_ROWS = 200
_FLOOR = 0.01


@dataclass(frozen=True, eq=False)
class SuiteRows:
    train: Sample
    test: Sample
    refit: tuple[Sample, Sample] | None
    """Equal samples of the two sides, if the scatter is shown and the test set is large enough."""


@dataclass(frozen=True, eq=False)
class MemberRun:
    algorithm: Algorithm
    own: Predictions
    held: Predictions
    test: Predictions
    refit: list[Predictions]


@dataclass(frozen=True)
class Point:
    train: Estimate
    test: Estimate

    @property
    def far(self) -> bool:
        """Further from the diagonal than the two error bars allow."""
        towards = self.train.value > self.test.value
        reach = (self.train.value - self.train.low, self.test.high - self.test.value)
        other = (self.train.high - self.train.value, self.test.value - self.test.low)
        return abs(self.train.value - self.test.value) > max(1.3 * np.hypot(*(reach if towards else other)), 0.01)


@dataclass(frozen=True)
class Member:
    algorithm: Algorithm
    own: float | None
    """On rows that it was fitted to."""
    train: Estimate | None
    """On held-out training rows."""
    test: Estimate | None
    """None unless `test_scores` is `all`."""

    @property
    def is_dummy(self) -> bool:
        return self.algorithm.name in DUMMIES

    @property
    def memorises(self) -> bool:
        return bool(self.own and self.train and not self.is_dummy and self.own - self.train.high > 0.05)


@dataclass(frozen=True)
class Gap:
    """Test rows against held-out training rows, in one test on the loss pooled over the algorithms."""

    ratio: float
    p_value: float

    @property
    def worse(self) -> bool:
        return self.ratio > 1


@dataclass(frozen=True, eq=False)
class Suite:
    metric: str
    members: list[Member]
    transfer: list[Point]
    refit: list[Point]
    gap: Gap | None
    train_rows: int
    test_rows: int
    refit_rows: int
    screened: bool

    @property
    def beats_dummies(self) -> bool:
        dummies = [member.train.high for member in self.members if member.train and member.is_dummy]
        return bool(dummies) and any(member.train.low > max(dummies) + 0.05 for member in self.members if member.train)


def suite_rows(experiment: Experiment) -> SuiteRows:
    test = experiment.encode(experiment.dataset.test.take(experiment.dataset.test.sample(MAX_TEST_ROWS)))
    size = min(len(test), len(experiment.sample), MAX_REFIT_ROWS)
    refit = (experiment.sample.at_most(size), test.at_most(size))
    drawable = experiment.shows_test and min(map(len, refit)) >= MIN_REFIT_ROWS
    return SuiteRows(experiment.sample.at_most(MAX_TRAIN_ROWS), test, refit if drawable else None)


def cross_predict(algorithm: Algorithm, sample: Sample, count: int, seed: int) -> Predictions:
    folds = sample.rows.folds(count, seed=seed)
    return pooled(sample.rows, folds, fit_folds(algorithm, sample, folds, seed)[0])


def run_member(algorithm: Algorithm, rows: SuiteRows, seed: int) -> MemberRun:
    """Each fold's model scores its held rows and its share of the test rows, so both sides get like predictions."""
    train, test = rows.train, rows.test
    folds = train.rows.folds(FOLDS, seed=seed)
    own = [np.flatnonzero(fit)[fold :: max(len(folds), fit.sum() // _OWN_ROWS)] for fold, fit in enumerate(folds.fit)]
    shares = [np.arange(fold, len(test), len(folds)) for fold in range(len(folds))]
    extra = [[train.matrix[part] for part in own], [test.matrix[part] for part in shares]]
    on_held, on_own, on_test = fit_folds(algorithm, train, folds, seed, extra)
    return MemberRun(
        algorithm,
        Predictions(train.rows.take(np.concatenate(own)), np.concatenate(on_own)),
        pooled(train.rows, folds, on_held),
        Predictions(test.rows, np.concatenate(on_test)[np.argsort(np.concatenate(shares))]),
        [cross_predict(algorithm, side, REFIT_FOLDS, seed) for side in rows.refit or ()],
    )


def compare_sides(experiment: Experiment, rows: SuiteRows, runs: list[MemberRun]) -> Suite:
    task = experiment.task
    named = experiment.config.cross_validation.metric
    metric = named if named != "auto" and METRICS[named].higher_is_better else task.skill

    def points(pairs: list[list[Predictions]]) -> list[Point]:
        scores = [[estimate(metric, side) for side in pair] for pair in pairs if pair and experiment.shows_test]
        # Sorted, so that not even the order of drawing says which algorithm a point is.
        return sorted((Point(a, b) for a, b in scores if a and b), key=lambda point: point.train.value)

    members = [
        Member(
            run.algorithm,
            value_of(metric, run.own),
            estimate(metric, run.held),
            estimate(metric, run.test) if experiment.config.test_scores == "all" else None,
        )
        for run in runs
    ]
    return Suite(
        metric,
        members,
        points([[run.held, run.test] for run in runs]),
        points([run.refit for run in runs]),
        _gap(task, [run for run in runs if run.algorithm.name not in DUMMIES]),
        len(rows.train),
        len(rows.test),
        len(rows.refit[1]) if rows.refit else 0,
        rows.train.matrix.shape[1] > MAX_TERMS,
    )


def _gap(task: Task, runs: list[MemberRun]) -> Gap | None:
    if not runs:
        return None
    held, test = _unit_losses(task, [run.held for run in runs]), _unit_losses(task, [run.test for run in runs])
    if min(len(held), len(test)) < 5:
        return None
    both = np.concatenate([held, test])
    # Errors in numbers can have long tails, which ranks tame; the loss of classes is bounded as it is.
    both = both if task.classes else stats.rankdata(both)
    spread = both.std() * np.sqrt(1 / len(held) + 1 / len(test))
    z = (both[len(held) :].mean() - both[: len(held)].mean()) / spread if spread else 0.0
    return Gap(float((test.mean() + 1e-12) / (held.mean() + 1e-12)), float(2 * special.ndtr(-abs(z))))


def _unit_losses(task: Task, by_algorithm: list[Predictions]) -> np.ndarray:
    rows = by_algorithm[0].rows
    if task.classes:
        # Log loss notices a label that all algorithms thought unlikely; the floor keeps one such row from deciding.
        given = np.mean([one.values[np.arange(len(rows)), rows.y] for one in by_algorithm], axis=0)
        losses = np.log((1 + _FLOOR) / (given + _FLOOR))
    else:
        losses = np.mean([task.row_loss(rows.y, one.values) for one in by_algorithm], axis=0)
    unit = factorize(rows.unit)
    return np.bincount(unit, losses) / np.bincount(unit)
