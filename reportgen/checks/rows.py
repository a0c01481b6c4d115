"""Checks of the rows: repeats, order and numbers."""

from collections.abc import Iterator
from typing import Any

import numpy as np
import pandas as pd

from reportgen.analyses.data.measurements import DataMeasurements
from reportgen.analyses.data.profile import whole_rows
from reportgen.analyses.inflation import MAX_ROWS, price, regrouped, ungrouped
from reportgen.analyses.statistics import skill_of_order
from reportgen.checks.finding import Finding, warn_if
from reportgen.data.hashing import factorize, occurrence
from reportgen.errors import NotAssessed
from reportgen.models.metrics import wilson

MIN_TEST_ROWS, MIN_GROUPS = 20, 15


def duplicate_rows(probe: DataMeasurements) -> Iterator[Finding]:
    dataset = probe.dataset
    duplicates = dataset.duplicates
    if not duplicates.copied.any():
        return
    # A test file's copies of training rows are overlap, and are told as that.
    side = np.zeros(len(dataset), int)
    side[dataset.test.index] = dataset.split.own_test_file
    repeated = occurrence(2 * whole_rows(dataset) + side) > 0
    repeats = int(repeated.sum())
    if not (repeated & duplicates.copied).any():
        return
    pattern = factorize(duplicates.identity)
    sizes = np.bincount(pattern, duplicates.copied)
    largest = pattern == sizes.argmax()
    matters = repeats >= max(probe.limits.duplicate_share * len(dataset), 3)
    facts: dict[str, object] = {
        "rows": repeats,
        "share": repeats / len(dataset),
        "clump": int(largest.sum()) if duplicates.in_clump[largest].any() else None,
        "clump_outcomes": len(np.unique(dataset.target.y[largest])),
        "kept_together": dataset.split.rule == "stratified" and bool(duplicates.together.any()),
        "price": None,
    }
    if matters and (duplicates.together.sum() >= repeats / 10):
        units = np.where(duplicates.together, pattern, len(pattern) + np.arange(len(pattern)))
        rows = regrouped(dataset.train, units)
        sample = probe.experiment.encode(rows.take(rows.sample(MAX_ROWS)))
        facts["price"] = price(ungrouped(sample), sample)
    yield Finding("duplicate-rows", warn_if(matters), (), facts, {"data": {"deduplicate": True}})


def conflicting_labels(probe: DataMeasurements) -> Iterator[Finding]:
    dataset = probe.dataset
    copied = dataset.duplicates.copied
    if not copied.any():
        return
    counts = pd.DataFrame(
        {"duplicates": dataset.duplicates.identity[copied], "y": dataset.target.y[copied]}
    ).value_counts()
    by_twins = counts.groupby(level="duplicates").agg(["sum", "max"])
    mixed = by_twins[by_twins["sum"] > by_twins["max"]]
    if len(mixed):
        outvoted = int((mixed["sum"] - mixed["max"]).sum())
        facts = {
            "sets": len(mixed),
            "rows": int(mixed["sum"].sum()),
            "outvoted": outvoted,
            "share": outvoted / len(dataset),
        }
        matters = outvoted >= max(probe.limits.duplicate_share / 2 * len(dataset), 3)
        yield Finding("conflicting-labels", warn_if(matters), (dataset.target.name,), facts)


def sorted_rows(probe: DataMeasurements) -> Iterator[Finding]:
    dataset, task = probe.dataset, probe.task
    if dataset.split.rule == "time":
        raise NotAssessed("time_split")
    probe.require_rows()
    rows = probe.sample.rows.take(probe.sample.rows.once())
    score = skill_of_order(task, rows, rows.index.astype(float), probe.limits.significance)
    in_file = np.sort(dataset.train.index)
    dates = [column for column in dataset.features if column.kind == "date" and _is_monotone(column.values[in_file])]
    if score is None and not dates:
        return
    y, date = dataset.target.y[in_file], dates[0].name if dates else None
    by_target = _is_monotone(y) or np.count_nonzero(np.diff(y)) < task.classes
    unshuffled = score is not None and not probe.config.cross_validation.shuffle and dataset.split.rule != "random"
    facts = {"metric": task.skill, "score": score, "by_target": bool(by_target), "date": date, "unshuffled": unshuffled}
    fix: dict[str, Any] = {}
    if date:
        fix = {"data": {"time": date}}
    elif unshuffled:
        fix = {"cross_validation": {"shuffle": True}}
    yield Finding("sorted-rows", warn_if(unshuffled), (date or dataset.target.name,), facts, fix)


def class_imbalance(probe: DataMeasurements) -> Iterator[Finding]:
    dataset, model = probe.dataset, probe.config.model
    counts = _class_counts(probe)
    rarest, commonest = int(np.where(counts > 0, counts, len(dataset)).argmin()), int(counts.argmax())
    # Of many classes, each is measured against its even share.
    limit = probe.limits.minority_share * 2 / len(counts)
    share = wilson(counts[rarest] / counts.sum(), counts.sum())
    if share.high >= 1.5 * limit:
        return
    if model.costs:
        raise NotAssessed("costs_given")
    decided = model.threshold != 0.5
    totals = np.bincount(dataset.target.y)
    facts = {
        "rarest": dataset.target.labels[rarest],
        "rows": int(totals[rarest]),
        "share": totals[rarest] / len(dataset),
        "commonest": dataset.target.labels[commonest],
        "commonest_share": totals[commonest] / len(dataset),
        "decided": decided,
    }
    fix = {}
    if len(counts) == 2 and not decided:
        costs = dict.fromkeys(("false_positive", "false_negative"), 1)
        costs["false_negative" if rarest else "false_positive"] = round(counts[commonest] / counts[rarest])
        fix = {"model": {"costs": costs}}
    # A table that sits right at the limit is a note, so that it does not flip from night to night.
    severity = warn_if(share.value < 0.9 * limit and share.high < 1.15 * limit and not decided)
    yield Finding("class-imbalance", severity, (dataset.target.name,), facts, fix)


def rare_class(probe: DataMeasurements) -> Iterator[Finding]:
    dataset = probe.dataset
    labels, train = dataset.target.labels, _class_counts(probe)
    test = np.bincount(dataset.test.y, minlength=len(labels))
    rare = (train < probe.limits.rare_class_rows) | (test == 0)
    if not rare.any():
        return
    classes = [{"label": labels[i], "train": int(train[i]), "test": int(test[i])} for i in np.argsort(train) if rare[i]]
    fix = {}
    if (~rare).sum() >= 2 and all(label.lstrip("-").isdecimal() for label in labels) and not probe.config.data.labels:
        common = [int(label) for label, is_rare in zip(labels, rare, strict=True) if not is_rare]
        numbers = [int(label) for label, is_rare in zip(labels, rare, strict=True) if is_rare]
        fix = {"data": {"labels": {n: common[np.abs(np.subtract(common, n)).argmin()] for n in numbers}}}
    yield Finding("rare-class", "warning", (dataset.target.name,), {"classes": classes}, fix)


def small_sample(probe: DataMeasurements) -> Iterator[Finding]:
    dataset = probe.dataset
    train, rule = dataset.train, dataset.split.rule
    distinct = train.unit_count if rule in ("stratified", "random") else len(train)
    facts = {
        "rows": distinct,
        "test_rows": len(dataset.test),
        "features": len(dataset.features),
        "groups": train.unit_count,
    }
    fix = {}
    if distinct < probe.limits.min_rows:
        short_of = "rows"
    elif rule == "group" and train.unit_count < MIN_GROUPS:
        short_of = "groups"
    elif distinct < len(dataset.features):
        short_of = "rows_for_columns"
    elif len(dataset.test) < MIN_TEST_ROWS:
        short_of = "test_rows"
        fix = {} if dataset.split.own_test_file else {"split": {"test_size": 0.2}}
    else:
        return
    yield Finding("small-sample", "warning", (), facts | {"short_of": short_of}, fix)


def _class_counts(probe: DataMeasurements) -> np.ndarray:
    if not probe.task.classes:
        raise NotAssessed("no_classes")
    return np.bincount(probe.dataset.train.y, minlength=probe.task.classes)


def _is_monotone(values: np.ndarray) -> bool:
    steps = np.diff(values[~np.isnan(values)])
    return bool(steps.any() and ((steps >= 0).all() or (steps <= 0).all()))
