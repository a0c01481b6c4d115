"""The fits of the other algorithms: the suite, and a flexible model on more rows than the suite can afford."""

from concurrent.futures import Executor, Future
from functools import cached_property

from reportgen.analyses.data.measurements import DataMeasurements
from reportgen.analyses.model import suite
from reportgen.analyses.model.reliance import Reliance, measure_reliance
from reportgen.config.schema import Algorithm, AlgorithmName
from reportgen.data.rows import Folds
from reportgen.faults import Guard
from reportgen.models.contract import Model, cross_predict
from reportgen.models.metrics import Predictions
from reportgen.models.sample import Sample
from reportgen.models.suite import DUMMIES, SuiteMember, members
from reportgen.workers import start

MAX_ROWS = 20_000
MAX_RELIANCE_ROWS = 5000
"""What the score rests on takes four times the fits of a score, and a column that matters shows on far fewer rows."""
FEW_FOLDS, FEW_FOLDS_FROM = 3, 4000
"""With this many rows, a model loses little by fitting two thirds of them instead of four fifths."""
HANDICAP = 1.2
"""From this many times the suite's rows, boosting gains enough from the others to be judged on them."""
MAX_BOOSTED_CLASSES = 3
"""Boosting grows a tree for each class, so with more a forest is much quicker to refit."""


class Comparison:
    """Making one starts the fits."""

    def __init__(self, data: DataMeasurements, workers: Executor, guard: Guard, with_reliance: bool) -> None:
        self._data, self._guard, self.rows = data, guard, suite.suite_rows(data.experiment)
        large, boosting = self._folded(data.experiment.sample.at_most(MAX_ROWS)), self._member("gradient_boosting")
        self._is_large = len(large[0]) > HANDICAP * len(self.rows.train)
        boosts = data.task.outputs <= MAX_BOOSTED_CLASSES
        self._reliance = self._boosting = None
        if with_reliance:
            flexible = boosting if boosts else self._member("random_forest")
            rows = self._folded(large[0].at_most(MAX_RELIANCE_ROWS) if boosts else self.rows.train)
            self._reliance = start(workers, measure_reliance, flexible, *rows, data.correlation, data.config.data.known)
        if self._is_large and not (with_reliance and boosts and len(large[0]) <= MAX_RELIANCE_ROWS):
            self._boosting = start(workers, cross_predict, boosting, *large)
        self._runs = [start(workers, suite.run_member, one, self.rows) for one in members(data.config)]

    @cached_property
    def runs(self) -> list[suite.MemberRun]:
        return [run for future in self._runs if (run := self._guard.attempt("suite", Future.result, future))]

    @cached_property
    def reliance(self) -> Reliance | None:
        return self._guard.attempt("drivers", Future.result, self._reliance)

    @cached_property
    def boosting(self) -> Predictions | None:
        """Where the table has clearly more rows than the suite takes."""
        if self._boosting:
            return self._guard.attempt("suite", Future.result, self._boosting)
        return self.reliance.predictions if self._is_large and self.reliance else None

    @property
    def held_out(self) -> list[tuple[Algorithm, Predictions]]:
        """Of each algorithm that learns."""
        found = [(run.algorithm, run.held) for run in self.runs if run.algorithm.name not in DUMMIES]
        default = Algorithm(name="gradient_boosting")
        return [(default, self.boosting), *(one for one in found if one[0] != default)] if self.boosting else found

    def by_model(self, with_test: bool) -> list[list[Predictions]]:
        """Every prediction that a model which learns has made for a row that it had not seen."""
        learners = [run for run in self.runs if run.algorithm.name not in DUMMIES]
        found = [[run.held, run.test] if with_test else [run.held] for run in learners]
        return [*found, [self.boosting]] if self.boosting else found

    def reliance_of(self, model: Model) -> Reliance | None:
        """A user's model may read only some columns, and then the question is about those."""
        data, rows = self._data, self._folded(self.rows.train)
        options = {"correlation": data.correlation, "known": data.config.data.known}
        return self._guard.attempt("drivers", measure_reliance, model, *rows, **options)

    def _member(self, name: AlgorithmName) -> SuiteMember:
        return SuiteMember(Algorithm(name=name), self._data.config.seed)

    def _folded(self, sample: Sample) -> tuple[Sample, Folds]:
        count = FEW_FOLDS if len(sample) >= FEW_FOLDS_FROM else suite.FOLDS
        return sample, sample.rows.folds(count, seed=self._data.config.seed)
