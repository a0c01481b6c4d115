"""What the checks of the data judge. Measurements that several of them need are made once, on first use."""

from functools import cached_property

import numpy as np

from reportgen.analyses.data import sentinels
from reportgen.analyses.data.correlation import correlate
from reportgen.analyses.data.group_leaks import GroupLeak, GroupLeakSearch
from reportgen.analyses.data.groups import Grouping, find_groupings
from reportgen.analyses.data.leaks import Leak, find_leaks, leaked
from reportgen.analyses.inflation import (
    MAX_ROWS,
    Inflation,
    inflation_by_copies,
    linear_predictions,
    measure_inflation,
    skill,
)
from reportgen.analyses.statistics import skill_alone, skill_of_order
from reportgen.data.privacy import Privacy
from reportgen.errors import NotAssessed
from reportgen.faults import Guard
from reportgen.models.experiment import Experiment
from reportgen.models.sample import Sample

MIN_ROWS, MIN_MINORITY_ROWS = 30, 8


class DataMeasurements:
    def __init__(self, experiment: Experiment, guard: Guard) -> None:
        self.experiment, self.config, self.dataset = experiment, experiment.config, experiment.dataset
        self.task, self.limits = experiment.task, experiment.config.checks.thresholds
        self.correlation = guard.attempt("correlation", correlate, self.dataset, self.limits.correlation)
        # If the search for groups crashes, any column might be one, and no value is shown.
        self.privacy = guard.attempt("data", self._settle_privacy) or Privacy(frozenset(self.dataset.columns))

    @cached_property
    def feature_sentinels(self) -> dict[str, list[sentinels.Sentinel]]:
        return sentinels.feature_sentinels(self.dataset)

    @cached_property
    def target_sentinels(self) -> tuple[list[sentinels.Sentinel], np.ndarray]:
        return sentinels.target_sentinels(self.dataset)

    @cached_property
    def sample(self) -> Sample:
        """Training rows with a real target: the only rows on which features are related to it."""
        sample = self.experiment.sample.at_most(MAX_ROWS)
        coded = self.target_sentinels[1][sample.rows.index]
        return sample.take(~coded) if coded.any() else sample

    @cached_property
    def can_relate(self) -> bool:
        """Whether there are enough rows to tell a column that predicts the target from a lucky one."""
        rows = self.sample.rows
        return len(rows) >= MIN_ROWS and (
            not self.task.classes or len(rows) - np.bincount(rows.y).max() >= MIN_MINORITY_ROWS
        )

    @cached_property
    def alone(self) -> dict[str, float]:
        rows = self.sample.rows
        return {
            column.name: skill_alone(self.task, rows, column.values[rows.index]) for column in self.dataset.features
        }

    def muted(self, code: str) -> set[str]:
        """For a check that tells only its worst case, which must not be one that the user has muted."""
        return {name for mute in self.config.checks.mute if mute.code == code for name in mute.columns}

    def require_rows(self) -> None:
        if not self.can_relate:
            raise NotAssessed("too_few_rows")

    @cached_property
    def leaks(self) -> list[Leak]:
        if not self.can_relate:
            return []
        # The name of a person predicts that person's outcome, which is a matter of groups and not of a leak.
        columns = self.dataset.columns
        entities = {one.column for one in self.groupings if one.recognisable or not columns[one.column].is_numeric}
        return find_leaks(self.dataset, self.sample, self.alone, entities)

    @cached_property
    def groupings(self) -> list[Grouping]:
        return find_groupings(self.experiment, self.experiment.sample)

    @cached_property
    def group_leaks(self) -> list[GroupLeak]:
        dataset = self.dataset
        if dataset.split.rule == "time" or not (self.can_relate or "group" in dataset.declared):
            return []
        train = dataset.train.take(~self.target_sentinels[1][dataset.train.index])
        leaks = leaked(self.leaks) if self.groupings or "group" in dataset.declared else []
        return list(GroupLeakSearch(self.experiment, train, leaks).find(self.groupings))

    def skill_in_order_of(self, places: np.ndarray, significance: float) -> float | None:
        """`places` covers the whole dataset."""
        rows = self.sample.rows.take(self.sample.rows.once())
        return skill_of_order(self.task, rows, places[rows.index].astype(float), significance)

    def linear_skill_without(self, columns: list[str]) -> float:
        return skill(self.sample, linear_predictions(self.sample.without(columns)))

    def inflation_by_leaks(self) -> Inflation:
        return measure_inflation(self.sample, self.sample.without(leaked(self.leaks)))

    def inflation_by_sentinels(self) -> Inflation:
        return measure_inflation(self.experiment.sample.at_most(MAX_ROWS), self.sample)

    def inflation_by_overlap(self, share: float) -> Inflation:
        return inflation_by_copies(self.sample.without(leaked(self.leaks)), share)

    def _settle_privacy(self) -> Privacy:
        # Any whole number may cluster with an entity that it describes, so of numbers only the likeliest is hidden.
        columns = self.dataset.columns
        suspects = [one for one in self.groupings if not columns[one.column].is_numeric] + self.groupings[:1]
        groups = [one.column for one in suspects] + [leak.column for leak in self.group_leaks]
        return Privacy.of(self.dataset, self.config.data.sensitive, groups, public=self.config.data.public)
