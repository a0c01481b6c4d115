"""Train against test for a suite of algorithms, each pair at equal training size."""

from collections.abc import Sequence
from dataclasses import dataclass, replace

import numpy as np
from scipy import special

from reportgen.config.schema import Algorithm
from reportgen.data.hashing import factorize
from reportgen.models.contract import cross_predict, pooled
from reportgen.models.experiment import Experiment
from reportgen.models.intervals import Estimate
from reportgen.models.metrics import METRICS, Predictions, estimate, value_of
from reportgen.models.sample import Sample
from reportgen.models.suite import DUMMIES, MAX_TERMS, SuiteMember
from reportgen.models.tasks import Task

MAX_TRAIN_ROWS, MAX_TEST_ROWS, MAX_REFIT_ROWS = 2500, 2000, 600
FOLDS, REFIT_FOLDS = 5, 3
MIN_REFIT_ROWS = 15
_OWN_ROWS = 200
MIN_UNITS = 5
FAR_ERRORS, FAR_DISTANCE = 1.3, 0.01
"""A point is far from the diagonal from this many joint error bars, which allows for there being eight points."""
CLEAR_MARGIN = 0.05
"""One score is well above another from this far beyond the end of its interval."""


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
        allowed = max(FAR_ERRORS * np.hypot(*(reach if towards else other)), FAR_DISTANCE)
        return abs(self.train.value - self.test.value) > allowed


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
        return bool(self.own and self.train and not self.is_dummy and self.own - self.train.high > CLEAR_MARGIN)


@dataclass(frozen=True)
class SideGap:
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
    gap: SideGap | None
    train_rows: int
    test_rows: int
    refit_rows: int
    screened: bool

    @property
    def beats_dummies(self) -> bool:
        dummies = [member.train.high for member in self.members if member.train and member.is_dummy]
        return bool(dummies) and any(one.train.low > max(dummies) + CLEAR_MARGIN for one in self.members if one.train)


def suite_rows(experiment: Experiment) -> SuiteRows:
    test = experiment.encode(experiment.dataset.test.take(experiment.dataset.test.sample(MAX_TEST_ROWS)))
    size = min(len(test), len(experiment.sample), MAX_REFIT_ROWS)
    refit = (experiment.sample.at_most(size), test.at_most(size))
    drawable = experiment.shows_test and min(map(len, refit)) >= MIN_REFIT_ROWS
    return SuiteRows(experiment.sample.at_most(MAX_TRAIN_ROWS), test, refit if drawable else None)


def run_member(member: SuiteMember, rows: SuiteRows) -> MemberRun:
    """Each fold's model scores its held rows and its share of the test rows, so both sides get like predictions."""
    train, both = rows.train, rows.train.followed_by(rows.test)
    folds = train.rows.folds(FOLDS, seed=member.seed)
    on_held, own, tested, values = [], [], [], []
    for fold, fitted in enumerate(member.fit_folds(train, folds.fit)):
        fit, held = np.flatnonzero(folds.fit[fold]), np.flatnonzero(folds.held[fold])
        own.append(fit[fold :: max(len(folds), len(fit) // _OWN_ROWS)])
        tested.append(np.arange(len(train) + fold, len(both), len(folds)))
        predictions = fitted.predict(both.take(np.r_[held, own[-1], tested[-1]]))  # in one call, which is quicker
        on_held.append(predictions.take(np.arange(len(held))))
        values.append(np.split(predictions.values[len(held) :], [len(own[-1])]))
    on_own, on_test = (np.concatenate(side) for side in zip(*values, strict=True))
    run = MemberRun(
        member.algorithm,
        Predictions(train.rows.take(np.concatenate(own)), on_own),
        pooled(train.rows, folds, on_held),
        Predictions(rows.test.rows, on_test[np.argsort(np.concatenate(tested))]),
        [cross_predict(member, side, side.rows.folds(REFIT_FOLDS, seed=member.seed)) for side in rows.refit or ()],
    )
    if member.algorithm.name != "constant_dummy":
        return run
    return MemberRun(
        run.algorithm, _levelled(run.own), _levelled(run.held), _levelled(run.test), list(map(_levelled, run.refit))
    )


def _levelled(predictions: Predictions) -> Predictions:
    """Each fold's constant differs a little, and pooled they would seem to rank the rows."""
    return replace(predictions, values=np.zeros_like(predictions.values) + predictions.values.mean(axis=0))


def compare_sides(experiment: Experiment, rows: SuiteRows, runs: list[MemberRun]) -> Suite:
    task = experiment.task
    named = experiment.config.cross_validation.metric
    metric = named if named != "auto" and METRICS[named].higher_is_better else task.check_metric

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


def _gap(task: Task, runs: list[MemberRun]) -> SideGap | None:
    if not runs:
        return None
    held, test = (_joint_losses(task, side) for side in zip(*((run.held, run.test) for run in runs), strict=True))
    rows = runs[0].held.rows, runs[0].test.rows
    if min(side.unit_count for side in rows) < MIN_UNITS:
        return None
    # Both sides have one variance unless they differ, and units are what varies independently.
    units = [factorize(side.unit) for side in rows]
    losses = [side.means_by(unit, loss) for side, unit, loss in zip(rows, units, (held, test), strict=True)]
    shares = [side.means_by(unit, side.weight) for side, unit in zip(rows, units, strict=True)]
    first, second = (share / share.sum() for share in shares)
    both = task.bounded(np.concatenate(losses))
    spread = both.std() * np.sqrt(first @ first + second @ second)
    z = (both[len(first) :] @ second - both[: len(first)] @ first) / spread if spread else 0.0
    return SideGap(float((losses[1] @ second + 1e-12) / (losses[0] @ first + 1e-12)), float(2 * special.ndtr(-abs(z))))


def _joint_losses(task: Task, by_algorithm: Sequence[Predictions]) -> np.ndarray:
    return task.joint_loss(by_algorithm[0].y, np.array([one.values for one in by_algorithm]))
