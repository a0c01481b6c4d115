"""Checks that the test rows are like the training rows."""

from collections.abc import Iterator
from typing import Any

import numpy as np
from scipy import special, stats

from reportgen.analyses.evidence import Evidence
from reportgen.checks.finding import Finding, NotAssessed, warn_if
from reportgen.checks.probe import Probe
from reportgen.checks.statistics import shift_in_counts, shift_in_numbers
from reportgen.data.rows import Rows
from reportgen.data.table import Column

MAX_ROWS, MIN_ROWS = 20_000, 15
_JOINT_ROWS, _JOINT_COLUMNS, _JOINT_PAIRS = 5000, 200, 20


def feature_shift(probe: Probe) -> Iterator[Finding]:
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
    if not found:
        yield from _joint_shift(probe, train.take(train.sample(_JOINT_ROWS)), test.take(test.sample(_JOINT_ROWS)))


def target_shift(probe: Probe) -> Iterator[Finding]:
    train, test = _sides(probe)
    target, limits = probe.dataset.target, probe.limits
    if target.labels:
        distance, p_value = shift_in_counts(
            *(np.bincount(rows.y, minlength=len(target.labels)) for rows in (train, test))
        )
        before, after = (
            np.bincount(rows.y, minlength=len(target.labels)) / len(rows)
            for rows in (probe.dataset.train, probe.dataset.test)
        )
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


def unseen_category(probe: Probe) -> Iterator[Finding]:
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
        p_value = (
            special.bdtrc(count - 1, count + singles, len(test_once) / (len(test_once) + len(train_once)))
            if count
            else 1
        )
        if unseen.mean() >= 0.01 and p_value * len(categories) < probe.limits.significance:
            named = probe.privacy.named_levels(column)
            levels = np.unique(values[unseen])
            facts = {
                "rows": int(unseen.sum()),
                "share": unseen.mean(),
                "levels": len(levels),
                "examples": [named[level] for level in levels if level in named][:3],
            }
            yield Finding(
                "unseen-category",
                warn_if(unseen.mean() >= 0.02),
                (column.name,),
                facts,
                {"data": {"drop": [column.name]}},
            )


def score_gap(probe: Probe, evidence: Evidence) -> Iterator[Finding]:
    if evidence.suite is None:
        raise NotAssessed("crashed_before")
    if (gap := evidence.suite.gap) is None:
        raise NotAssessed("no_comparison")
    if gap.p_value < 3 * probe.limits.significance and abs(np.log(gap.ratio)) >= 4 * probe.limits.score_gap:
        facts: dict[str, Any] = {"worse": gap.worse, "method": probe.dataset.split.method}
        if probe.study.shows_test:
            facts |= {"loss_change": abs(gap.ratio - 1), "p_value": gap.p_value}
        yield Finding("score-gap", "warning", (), facts)


def _sides(probe: Probe) -> tuple[Rows, Rows]:
    """Independent rows of each side."""
    train, test = (rows.take(rows.once()) for rows in (probe.dataset.train, probe.dataset.test))
    if min(len(train), len(test)) < MIN_ROWS:
        raise NotAssessed("too_few_groups" if probe.dataset.split.rule == "group" else "too_few_rows")
    return train.take(train.sample(MAX_ROWS)), test.take(test.sample(MAX_ROWS))


def _shifts(probe: Probe, column: Column, train: Rows, test: Rows) -> Iterator[dict[str, Any]]:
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


def _joint_shift(probe: Probe, train: Rows, test: Rows) -> Iterator[Finding]:
    """Small moves in many numbers at once, or a change in how they go together: Hotelling's test on ranks."""
    index = np.concatenate([train.index, test.index])
    numbers = [column for column in probe.dataset.features if column.is_numeric][: min(_JOINT_COLUMNS, len(index) // 5)]
    if len(numbers) < 2:
        return
    values = np.array([column.values[index] for column in numbers])
    ranks = _unit_scores(
        stats.rankdata(np.where(np.isnan(values), np.nanmedian(values, axis=1, keepdims=True), values), axis=1)
    )
    first, second = np.triu_indices(len(numbers), 1)
    related = np.argsort(-np.abs((ranks @ ranks.T)[first, second]), kind="stable")[: min(_JOINT_PAIRS, len(test) // 5)]
    first, second = first[related], second[related]
    views = (
        ("together", ranks, np.arange(len(numbers))[:, None]),
        ("relations", _unit_scores(ranks[first] * ranks[second]), np.column_stack([first, second])),
    )
    for way, scores, owners in views:
        gap = scores[:, len(train) :].mean(axis=1) - scores[:, : len(train)].mean(axis=1)
        noise = 1 / len(train) + 1 / len(test)
        squared = gap @ np.linalg.solve(scores @ scores.T / len(index) + 1e-3 * np.eye(len(gap)), gap)
        p_value = float(special.chdtrc(len(gap), squared / noise))
        distance = float(2 * special.ndtr(np.sqrt(max(squared - len(gap) * noise, 0)) / 2) - 1)
        if p_value < probe.limits.significance / 2 and distance >= 1.5 * probe.limits.shift:
            moved = np.argsort(-np.abs(gap))[: max(2, int((np.abs(gap) > 2.5 * np.sqrt(noise)).sum()))]
            names = tuple(dict.fromkeys(numbers[i].name for i in owners[moved].ravel()))
            yield Finding(
                "feature-shift",
                "warning",
                names,
                {"aspect": way, "distance": distance, "p_value": p_value, "parts": names},
            )
            return


def _unit_scores(values: np.ndarray) -> np.ndarray:
    centred = np.nan_to_num(values - values.mean(axis=1, keepdims=True))
    return centred / np.maximum(centred.std(axis=1, keepdims=True), 1e-12)
