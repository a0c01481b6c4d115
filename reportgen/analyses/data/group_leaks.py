"""What a person or thing on both sides of a split adds to the score."""

from collections.abc import Iterator
from dataclasses import dataclass, replace

import numpy as np

from reportgen.analyses.data.groups import Grouping, find_groupings, row_groups
from reportgen.analyses.inflation import MAX_ROWS, Inflation, forest_predictions, regrouped, skill, ungrouped
from reportgen.data.hashing import factorize, mix
from reportgen.data.rows import Rows
from reportgen.models.experiment import Experiment
from reportgen.models.metrics import difference

GROUPINGS_MEASURED = 2


@dataclass(frozen=True, eq=False)
class GroupLeak:
    column: str
    pattern: str | None
    groups: np.ndarray
    declared: bool
    shared_rows: int
    """The test rows whose group is also in training."""
    inflation: Inflation
    inflates: bool
    """Whether the inflation is material, and beyond chance."""
    can_split: bool = True
    """A split follows one column, which serves for two groupings only if it keeps the first groups whole."""


@dataclass(frozen=True, eq=False)
class GroupLeakSearch:
    experiment: Experiment
    train: Rows
    """The training rows with a real target."""
    leaked: list[str]

    def find(self, suspects: list[Grouping]) -> Iterator[GroupLeak]:
        dataset = self.experiment.dataset
        if column := dataset.declared.get("group"):
            first = row_groups(column)
            if self._shared_rows(first):
                rows = self.train if dataset.split.rule == "group" else self.train.take(self.train.once())
                yield replace(self._measure(Grouping(column.name, None, first, 1.0, False), rows), declared=True)
        elif leak := self._undeclared(suspects, self.train):
            yield leak
            first = leak.groups
        else:
            return
        # Whatever describes a group also clusters by it, so a second grouping has to show in one row of each.
        names, sample = {one.column for one in suspects}, self.experiment.sample
        again = find_groupings(self.experiment, replace(sample, rows=regrouped(sample.rows, first))) if names else []
        if leak := self._undeclared([one for one in again if one.column in names], regrouped(self.train, first)):
            yield replace(leak, can_split=factorize(mix(first, leak.groups)).max() == factorize(first).max())

    def _undeclared(self, suspects: list[Grouping], rows: Rows) -> GroupLeak | None:
        likeliest = [one for one in suspects if one.column not in self.leaked][:GROUPINGS_MEASURED]
        leaks = (self._measure(grouping, rows.take(rows.once())) for grouping in likeliest)
        return next((leak for leak in leaks if leak.inflates), None)

    def _measure(self, grouping: Grouping, rows: Rows) -> GroupLeak:
        """Shuffled folds against grouped ones."""
        # Any category helps less with levels it has not seen; that alone is no leak, so its own column is left out.
        left_out = self.leaked + ([grouping.column] if grouping.recognisable else [])
        rows, metric = regrouped(rows, grouping.groups), self.experiment.task.skill
        sample = self.experiment.encode(rows.take(rows.sample(MAX_ROWS))).without(left_out)
        grouped, shuffled = forest_predictions(sample), forest_predictions(ungrouped(sample))
        inflation = Inflation(metric, skill(sample, shuffled), skill(sample, grouped))
        gap = difference(metric, grouped, shuffled)
        material = inflation.size >= self.experiment.config.checks.thresholds.inflation
        shared, inflates = self._shared_rows(grouping.groups), material and gap is not None and gap.high < 0
        return GroupLeak(grouping.column, grouping.pattern, grouping.groups, False, shared, inflation, inflates)

    def _shared_rows(self, groups: np.ndarray) -> int:
        dataset = self.experiment.dataset
        return int(np.isin(groups[dataset.test.index], groups[dataset.train.index]).sum())
