"""Checks that the test rows are like the training rows."""

from collections.abc import Iterator
from dataclasses import asdict
from functools import partial
from typing import Any

import numpy as np
from scipy import special

from reportgen.analyses.data.joint_shift import joint_shifts
from reportgen.analyses.data.measurements import DataMeasurements
from reportgen.analyses.model.measurements import ModelMeasurements
from reportgen.analyses.statistics import shift_in_counts, shift_in_numbers
from reportgen.checks.finding import Finding, warn_if
from reportgen.checks.outliers import NOTE_RARITY, beyond_the_tail, swamp
from reportgen.data.rows import Rows
from reportgen.data.table import Column
from reportgen.errors import NotAssessed

MAX_ROWS, MIN_ROWS = 20_000, 15
WORSE_SIGNIFICANCE = 3
UNSEEN_NOTE, UNSEEN_WARNING, MIN_UNSEEN_ROWS = 0.01, 0.02, 3


def feature_shift(probe: DataMeasurements) -> Iterator[Finding]:
    train, test = _sides(probe)
    features, limits = probe.dataset.features, probe.limits
    shifts = [(column, shift) for column in features for shift in _shifts(probe, column, train, test)]
    found = {
        column.name: facts
        for column, facts in sorted(shifts, key=lambda entry: entry[1]["distance"])
        if facts["distance"] >= limits.shift and facts["p_value"] * len(shifts) < limits.significance
    }
    for name, facts in sorted(found.items(), key=lambda item: -item[1]["distance"]):
        fix = {"data": {"drop": [name]}} if len(found) <= min(3, len(features) - 1) else {}
        yield Finding("feature-shift", "warning", (name,), facts, fix)
    for joint in () if found else joint_shifts(features, train, test):
        if joint.p_value < limits.significance / 2 and joint.distance >= 1.5 * limits.shift:
            yield Finding("feature-shift", "warning", joint.parts, asdict(joint))
            return


def target_shift(probe: DataMeasurements) -> Iterator[Finding]:
    train, test = _sides(probe)
    target, limits = probe.dataset.target, probe.limits
    if target.labels:
        counts = partial(np.bincount, minlength=len(target.labels))
        distance, p_value = shift_in_counts(counts(train.y), counts(test.y))
        before, after = (counts(rows.y) / len(rows) for rows in (probe.dataset.train, probe.dataset.test))
        moved = 1 if len(before) == 2 else int(np.abs(after - before).argmax())
        facts = {"label": target.labels[moved], "train": before[moved], "test": after[moved]}
        # A rare class can double while few rows change.
        matters = distance >= limits.shift * min(0.5, 4 * before[moved], 4 * (1 - before[moved]))
    else:
        distance, p_value = shift_in_numbers(train.y, test.y)
        facts = {"label": None, "train": np.median(probe.dataset.train.y), "test": np.median(probe.dataset.test.y)}
        matters = distance >= limits.shift
    if matters and p_value < limits.significance:
        yield Finding("target-shift", "warning", (target.name,), facts | {"distance": distance, "p_value": p_value})
    elif not target.labels:
        yield from _extreme_test_targets(probe)


def _extreme_test_targets(probe: DataMeasurements) -> Iterator[Finding]:
    """A few absurd values move no distribution, and still ruin the test scores."""
    dataset = probe.dataset
    y = np.concatenate([dataset.test.y, dataset.train.y])
    on_test, on_train = np.split(beyond_the_tail(y, NOTE_RARITY), [len(dataset.test)])
    if on_test.any() and not on_train.any() and not on_test.all() and swamp(dataset.test.y, on_test):
        facts = {"extreme_rows": int(on_test.sum()), "low": dataset.train.y.min(), "high": dataset.train.y.max()}
        yield Finding("target-shift", "warning", (dataset.target.name,), facts)


def unseen_category(probe: DataMeasurements) -> Iterator[Finding]:
    dataset = probe.dataset
    categories = [column for column in dataset.features if not column.is_numeric]
    if not categories:
        raise NotAssessed("no_categories")
    train, test = dataset.train, dataset.test
    train_once, test_once = train.once(), test.once()
    for column in categories:
        known, values = column.values[train.index], column.values[test.index]
        unseen = (np.bincount(known + 1, minlength=values.max() + 2)[values + 1] == 0) & (values >= 0)
        if not unseen.any():
            continue
        # As many new levels are to be expected as the training rows hold levels seen just once (Good and Turing).
        singles, count = int((np.bincount(known[train_once] + 1) == 1).sum()), int(unseen[test_once].sum())
        test_share = len(test_once) / (len(test_once) + len(train_once))
        p_value = special.bdtrc(count - 1, count + singles, test_share) if count else 1.0
        surprising = p_value * len(categories) < probe.limits.significance or (count >= MIN_UNSEEN_ROWS and not singles)
        if not surprising or unseen.mean() < UNSEEN_NOTE:
            continue
        named, levels = probe.privacy.named_levels(column), np.unique(values[unseen])
        examples = [named[level] for level in levels if level in named][:3]
        facts = {"rows": int(unseen.sum()), "share": unseen.mean(), "levels": len(levels), "examples": examples}
        severity = warn_if(unseen.mean() >= UNSEEN_WARNING)
        yield Finding("unseen-category", severity, (column.name,), facts, {"data": {"drop": [column.name]}})


def score_gap(probe: DataMeasurements, evidence: ModelMeasurements) -> Iterator[Finding]:
    if evidence.suite is None:
        raise NotAssessed("crashed_before")
    if (gap := evidence.suite.gap) is None:
        raise NotAssessed("no_comparison")
    # A test set that is worse is what users need to hear of, so most of the check's false alarms are spent on it.
    significance = probe.limits.significance * (WORSE_SIGNIFICANCE if gap.worse else 1)
    # Among many classes even a good model's loss is near that of guessing, so it has less room to rise.
    least_change = probe.limits.score_gap * (2 if probe.task.classes > 2 else 4)
    if gap.p_value < significance and abs(np.log(gap.ratio)) >= least_change:
        facts: dict[str, Any] = {"worse": gap.worse, "method": probe.dataset.split.method}
        if probe.experiment.shows_test:
            facts |= {"loss_change": abs(gap.ratio - 1), "p_value": gap.p_value}
        yield Finding("score-gap", "warning", (), facts, stands_alone=gap.worse)  # overlap can only flatter


def _sides(probe: DataMeasurements) -> tuple[Rows, Rows]:
    """Independent rows of each side."""
    train, test = (rows.take(rows.once()) for rows in (probe.dataset.train, probe.dataset.test))
    if min(len(train), len(test)) < MIN_ROWS:
        raise NotAssessed("too_few_groups" if probe.dataset.split.rule == "group" else "too_few_rows")
    return train.take(train.sample(MAX_ROWS)), test.take(test.sample(MAX_ROWS))


def _shifts(probe: DataMeasurements, column: Column, train: Rows, test: Rows) -> Iterator[dict[str, Any]]:
    sides = [column.take(rows.index) for rows in (train, test)]
    gaps = [side.gaps for side in sides]
    if any(side.any() for side in gaps):
        distance, p_value = shift_in_counts(*(np.bincount(side, minlength=2) for side in gaps))
        yield {
            "aspect": "gaps",
            "distance": distance,
            "p_value": p_value,
            "train": gaps[0].mean(),
            "test": gaps[1].mean(),
        }
    before, after = (side.values[~side_gaps] for side, side_gaps in zip(sides, gaps, strict=True))
    if min(len(before), len(after)) < MIN_ROWS:
        return
    if column.levels is None:
        distance, p_value = shift_in_numbers(before, after)
        facts = {"aspect": "numbers", "distance": distance, "p_value": p_value, "train": None, "kind": column.kind}
        if p_value < 0.01 and probe.privacy.shows_values(column):
            facts["train"], facts["test"] = (
                np.quantile(side, [0.1, 0.5, 0.9], method="nearest").tolist() for side in (before, after)
            )
        yield facts
        return
    counts = [np.bincount(side, minlength=len(column.levels)) for side in (before, after)]
    distance, p_value = shift_in_counts(*counts)
    level = int(np.abs(counts[0] / len(before) - counts[1] / len(after)).argmax())
    name = probe.privacy.named_levels(column).get(level) if p_value < 0.01 else None
    shares = {"train": counts[0][level] / len(before), "test": counts[1][level] / len(after)}
    yield {"aspect": "levels", "distance": distance, "p_value": p_value, "level": name, **shares}
