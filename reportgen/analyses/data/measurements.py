"""What the checks work from. Measurements that several of them need are made once, on first use."""

from dataclasses import dataclass, replace
from functools import cached_property

import numpy as np

from reportgen.analyses.data import sentinels
from reportgen.analyses.data.correlation import Correlation
from reportgen.analyses.data.groups import Grouping, find_groupings
from reportgen.analyses.data.leaks import Leak, find_leaks
from reportgen.analyses.inflation import MAX_ROWS, regrouped
from reportgen.analyses.statistics import skill_alone
from reportgen.config.schema import Config, Thresholds
from reportgen.data.dataset import Dataset
from reportgen.data.privacy import Privacy
from reportgen.errors import NotAssessed
from reportgen.models.experiment import Experiment
from reportgen.models.l1.fitting import Sample
from reportgen.models.tasks import Task

MIN_ROWS, MIN_MINORITY_ROWS = 30, 8


@dataclass(frozen=True, eq=False)
class DataMeasurements:
    experiment: Experiment
    correlation: Correlation | None

    @property
    def config(self) -> Config:
        return self.experiment.config

    @property
    def limits(self) -> Thresholds:
        return self.experiment.config.checks.thresholds

    @property
    def dataset(self) -> Dataset:
        return self.experiment.dataset

    @property
    def task(self) -> Task:
        return self.experiment.task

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

    def groupings_beside(self, groups: np.ndarray) -> list[Grouping]:
        """Those that still show in one row of each of these groups. They are among `groupings`, to stay private."""
        suspects, sample = {one.column for one in self.groupings}, self.experiment.sample
        again = (
            find_groupings(self.experiment, replace(sample, rows=regrouped(sample.rows, groups))) if suspects else []
        )
        return [one for one in again if one.column in suspects]

    @cached_property
    def privacy(self) -> Privacy:
        # Any whole number may cluster with an entity that it describes, so of numbers only the likeliest is hidden.
        columns = self.dataset.columns
        suspected = [one for one in self.groupings if not columns[one.column].is_numeric] + self.groupings[:1]
        data = self.config.data
        return Privacy.of(self.dataset, data.sensitive, [one.column for one in suspected], public=data.public)
