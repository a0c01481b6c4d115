"""What the checks of the data judge. Measurements that several of them need are made once, on first use."""

from collections.abc import Iterable
from dataclasses import replace
from functools import cached_property

import numpy as np

from reportgen.analyses.data import sentinels
from reportgen.analyses.data.correlation import correlate
from reportgen.analyses.data.dependence import Dependence, within_series
from reportgen.analyses.data.entities import Entity, find_entities
from reportgen.analyses.data.group_leaks import GroupLeak, find_group_leaks
from reportgen.analyses.data.leaks import Leak, find_leaks, leaked
from reportgen.analyses.data.series import Series, find_series
from reportgen.analyses.inflation import (
    MAX_ROWS,
    Inflation,
    check_score,
    inflation_by_copies,
    measure_inflation,
    reference_predictions,
)
from reportgen.analyses.statistics import score_alone, score_of_order
from reportgen.data.privacy import Privacy
from reportgen.data.rows import Rows
from reportgen.errors import NotAssessed
from reportgen.faults import Guard
from reportgen.models.experiment import Experiment
from reportgen.models.sample import Sample

MIN_ROWS, MIN_MINORITY_ROWS = 30, 8


class DataMeasurements:
    def __init__(self, experiment: Experiment, guard: Guard, hidden: frozenset[str] = frozenset()) -> None:
        """`hidden` holds the columns that an earlier look at the table found private."""
        self.experiment, self.config, self.dataset = experiment, experiment.config, experiment.dataset
        self.task, self.limits = experiment.task, experiment.config.checks.thresholds
        self.reference_scores: dict[frozenset[str], float] = {}
        self.correlation = guard.attempt("correlation", correlate, self.dataset, self.limits.correlation)
        # If the search for groups crashes, any column might be one, and no value is shown.
        privacy = guard.attempt("data", self._settle_privacy) or Privacy(frozenset(self.dataset.columns))
        self.privacy = replace(privacy, hidden=privacy.hidden | hidden)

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
    def related_rows(self) -> Rows:
        """As `sample`, but all that the folds use, for measurements that cost little."""
        rows = self.experiment.sample.rows
        return rows.take(~self.target_sentinels[1][rows.index])

    @cached_property
    def can_relate(self) -> bool:
        """Whether there are enough rows to tell a column that predicts the target from a lucky one."""
        rows = self.sample.rows
        return (
            bool(self.dataset.features)
            and len(rows) >= MIN_ROWS
            and (not self.task.classes or len(rows) - np.bincount(rows.y).max() >= MIN_MINORITY_ROWS)
        )

    def score_alone(self, name: str) -> float:
        rows = self.sample.rows
        return score_alone(self.task, rows, self.dataset.columns[name].values[rows.index])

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
        return find_leaks(self.dataset, self.sample, self.entities, self.config.data.known)

    @cached_property
    def entities(self) -> list[Entity]:
        found = find_entities(self.dataset, self.task, self.limits.significance)
        # In a series, every column that changes slowly seems to describe the others.
        return [one for one in found if one.certain or not (self.series and self.series.is_cut_up_by(one.groups))]

    @cached_property
    def group_leaks(self) -> list[GroupLeak]:
        dataset = self.dataset
        if dataset.split.rule == "time" or not ("group" in dataset.declared or (self.can_relate and self.entities)):
            return []
        train = dataset.train.take(~self.target_sentinels[1][dataset.train.index])
        return list(find_group_leaks(self.experiment, train, self.entities, leaked(self.leaks)))

    @cached_property
    def series(self) -> Series | None:
        return find_series(self.dataset)

    @cached_property
    def serial_dependence(self) -> Dependence | None:
        """What shuffled folds gain from a series, if that matters and the rows' entities do not account for it."""
        if self.dataset.split.rule not in ("stratified", "random") or not self.series:
            return None
        if any(leak.lowers_error for leak in self.group_leaks):
            return None
        real = replace(self.series, rows=self.series.rows.take(~self.target_sentinels[1][self.series.rows.index]))
        dependence = within_series(self.experiment, real, leaked(self.leaks))
        return dependence if dependence.proves_series else None

    def score_in_order_of(self, places: np.ndarray, significance: float) -> float | None:
        """`places` covers the whole dataset."""
        rows = self.sample.rows.take(self.sample.rows.once())
        return score_of_order(self.task, rows, places[rows.index].astype(float), significance)

    def score_without(self, columns: Iterable[str]) -> float:
        """That of the reference model."""
        if (gone := frozenset(columns)) not in self.reference_scores:
            self.reference_scores[gone] = check_score(self.sample, reference_predictions(self.sample.without(gone)))
        return self.reference_scores[gone]

    def inflation_by_columns(self, columns: Iterable[str]) -> Inflation:
        return Inflation(self.task.check_metric, self.score_without([]), self.score_without(columns))

    def inflation_by_sentinels(self) -> Inflation:
        return measure_inflation(self.experiment.sample.at_most(MAX_ROWS), self.sample, reference_predictions)

    def inflation_by_overlap(self, share: float) -> Inflation:
        return inflation_by_copies(self.sample.without(leaked(self.leaks)), share)

    def _settle_privacy(self) -> Privacy:
        groups = [one.column for one in self.entities]
        data = self.config.data
        return Privacy.of(self.dataset, data.sensitive, groups, data.public, [one.column for one in data.subgroups])
