"""Checks that the test rows are like the training rows."""

from collections.abc import Iterator
from functools import partial
from typing import Literal

import numpy as np

from reportgen.analyses.data.measurements import DataMeasurements
from reportgen.analyses.data.outliers import share_of_variance
from reportgen.analyses.evidence.shifts import (
    above_the_median,
    across_split,
    changed_correlations,
    outcome_across_split,
)
from reportgen.analyses.measurements import Measurements, needed
from reportgen.analyses.shift import split as shift
from reportgen.analyses.shift.joint import joint_shifts
from reportgen.checks.declaration import Harm, Need, check
from reportgen.checks.finding import AffectedRows, ColumnFacts, Facts, Finding, dropping, warn_if
from reportgen.data.rounding import rounded
from reportgen.errors import NotAssessed
from reportgen.models.tasks import PerTask

MAX_DROPPED = 3
"""Where more columns have shifted, dropping them is no remedy."""
JOINT_DISTANCE = 1.5
"""Times `shift`: a direction that is chosen for its difference shows more of one than a single column."""
CLASS_DISTANCE, RARE_CLASS_DISTANCE = 0.5, 4
"""Times `shift`, and times that and a class's own share: a rare class can double while few rows change."""
UNSEEN_NOTE, UNSEEN_WARNING, MIN_UNSEEN_ROWS = 0.01, 0.02, 3
WORSE_SIGNIFICANCE = 3
"""A test set that is worse is what users need to hear of, so most of the check's false alarms are spent on it."""
LOSS_CHANGE = PerTask(classes=4, numbers=4, many_classes=2)
"""Times `score_gap`. Among many classes even a good model's loss is near that of guessing, with less room to rise."""


class FeatureShift(ColumnFacts):
    aspect: Literal["gaps", "numbers", "levels", "together", "relations"]
    distance: float
    p_value: float
    kind: str | None = None
    shares: tuple[float, float] | None = None
    """Of the gaps or of `level`, in training and in test."""
    level: str | None = None
    quantiles: tuple[list[float], list[float]] | None = None
    """The 10th, 50th and 90th percentiles, in training and in test."""
    parts: tuple[str, ...] = ()


@check(
    "feature-shift",
    harm=Harm.SHIFT,
    explained_in_column_by=("unseen-category", "spelling-variants", "group-leak"),
    needs=(Need.TWO_SAMPLES, Need.FEATURES),
    fix_needs_fitting=True,
)
def feature_shift(data: DataMeasurements) -> Iterator[Finding[FeatureShift]]:
    train, test = shift.compared_sides(data.dataset)
    features, limits = data.dataset.features, data.limits
    shifts = [(column, one) for column in features for one in shift.shifts_of(column, train, test)]
    if not shifts and train.in_time_order:
        raise NotAssessed("too_few_stretches")
    found = {
        column: one
        for column, one in sorted(shifts, key=lambda entry: entry[1].distance)
        if one.distance >= limits.shift and one.p_value * len(shifts) < limits.significance
    }
    for column, one in sorted(found.items(), key=lambda item: -item[1].distance):
        shown = one.aspect == "numbers" and data.privacy.shows_values(column)
        facts = FeatureShift(
            **vars(one) | {"level": None if one.level is None else data.privacy.named_levels(column).get(one.level)},
            column=column.name,
            kind=column.kind,
            quantiles=(shift.quantiles_of(column, train), shift.quantiles_of(column, test)) if shown else None,
        )
        can_drop = len(found) <= min(MAX_DROPPED, len(features) - 1)
        sides = None if one.aspect == "gaps" else partial(across_split, data.dataset, column)
        yield Finding(
            "warning", facts, fix=dropping(column.name) if can_drop else {}, fix_is_choice=True, evidence=sides
        )
    forgetful = [column for column in features if shift.memory(column.values, train) == 1]
    for joint in () if found else joint_shifts(forgetful, train, test):
        if joint.p_value < limits.significance / 2 and joint.distance >= JOINT_DISTANCE * limits.shift:
            measure = above_the_median if joint.aspect == "together" else changed_correlations
            facts = FeatureShift(column=joint.parts[0], **vars(joint))
            yield Finding("warning", facts, joint.parts, evidence=partial(measure, data.dataset, joint.parts))
            return


class TargetShift(Facts):
    label: str | None = None
    train: float
    test: float
    """The share of `label` on each side, or the medians of a number."""
    distance: float
    p_value: float
    extreme_rows: int = 0
    """Test rows far beyond all training rows, where that is the only difference."""
    carries_threshold: bool = False


@check("target-shift", harm=Harm.SHIFT, needs=(Need.TWO_SAMPLES,))
def target_shift(data: DataMeasurements) -> Iterator[Finding[TargetShift]]:
    if facts := PerTask(classes=_shift_in_classes, numbers=_shift_in_values)[data.task](data):
        dataset, sides = data.dataset, partial(outcome_across_split, data.dataset)
        weight = facts.extreme_rows and share_of_variance(dataset.test.y, shift.extreme_test_rows(dataset))
        yield Finding("warning", facts, (dataset.target.name,), evidence=weight or sides)


class UnseenCategory(ColumnFacts):
    rows: int
    share: float
    levels: int
    examples: list[str]


@check(
    "unseen-category",
    explained_in_column_by=("spelling-variants", "group-leak"),
    needs=(Need.TWO_SAMPLES, Need.FEATURES),
    fix_needs_fitting=True,
)
def unseen_category(data: DataMeasurements) -> Iterator[Finding[UnseenCategory]]:
    categories = [column for column in data.dataset.features if not column.is_numeric]
    if not categories:
        raise NotAssessed("no_categories")
    for column, unseen in shift.unseen_levels(data.dataset, categories):
        unexpected = unseen.independent_rows >= MIN_UNSEEN_ROWS and not unseen.expected
        surprising = unexpected or unseen.p_value * len(categories) < data.limits.significance
        if surprising and (share := unseen.rows.mean()) >= UNSEEN_NOTE:
            named, levels = (
                data.privacy.named_levels(column),
                np.unique(column.values[data.dataset.test.index[unseen.rows]]),
            )
            examples = [named[level] for level in levels if level in named][:3]
            facts = UnseenCategory(
                column=column.name, rows=unseen.rows.sum(), share=share, levels=len(levels), examples=examples
            )
            rows = AffectedRows.of(data.dataset, data.dataset.test.index[unseen.rows])
            severity = warn_if(share >= UNSEEN_WARNING)
            yield Finding(severity, facts, fix=dropping(column.name), rows=rows, fix_is_choice=True)


class ScoreGap(Facts):
    worse: bool
    method: str
    loss_change: float | None
    p_value: float | None
    """Both are None while test scores are hidden."""


@check("score-gap", "suite", harm=Harm.DOUBTFUL_SCORE, explained_by=("train-test-overlap",), needs=(Need.FITTING,))
def score_gap(measured: Measurements) -> Iterator[Finding[ScoreGap]]:
    data = measured.data
    if (gap := needed(measured.model.suite).gap) is None:
        raise NotAssessed("no_comparison")
    significance = data.limits.significance * (WORSE_SIGNIFICANCE if gap.worse else 1)
    if gap.p_value < significance and abs(np.log(gap.ratio)) >= data.limits.score_gap * LOSS_CHANGE[data.task]:
        change, p_value = (abs(gap.ratio - 1), gap.p_value) if data.experiment.shows_test else (None, None)
        facts = ScoreGap(worse=gap.worse, method=data.dataset.split.method, loss_change=change, p_value=p_value)
        yield Finding("warning", facts, stands_alone=gap.worse)  # overlap can only raise the test score


def _shift_in_classes(data: DataMeasurements) -> TargetShift | None:
    dataset, task, limits = data.dataset, data.task, data.limits
    # A threshold by costs is carried over from the first sample, so even a few groups are then worth testing.
    carries_threshold = data.config.model.costs is not None
    distance, p_value = shift.shift_in_outcome(dataset, 2 if carries_threshold else shift.MIN_ROWS)
    before, after = (rows.counts(rows.y, task.classes) / len(rows) for rows in (dataset.train, dataset.test))
    moved = max(task.classes_to_find, key=lambda label: abs(after[label] - before[label]))
    least = limits.shift * min(CLASS_DISTANCE, RARE_CLASS_DISTANCE * min(before[moved], 1 - before[moved]))
    if distance < least or p_value >= limits.significance:
        return None
    return TargetShift(
        label=task.labels[moved],
        train=before[moved],
        test=after[moved],
        distance=distance,
        p_value=p_value,
        carries_threshold=carries_threshold,
    )


def _shift_in_values(data: DataMeasurements) -> TargetShift | None:
    dataset, (distance, p_value) = data.dataset, shift.shift_in_outcome(data.dataset)
    medians = [float(rows.quantiles(rows.y, 0.5)) for rows in (dataset.train, dataset.test)]
    before, after = rounded(dataset.columns[dataset.target.name], medians)
    moved = distance >= data.limits.shift and p_value < data.limits.significance
    extreme = 0 if moved else int(shift.extreme_test_rows(dataset).sum())
    facts = TargetShift(train=before, test=after, distance=distance, p_value=p_value, extreme_rows=extreme)
    return facts if moved or extreme else None
