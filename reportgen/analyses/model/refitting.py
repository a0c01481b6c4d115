"""The scheme for a model that can be refitted: it is cross-validated beside our own models."""

from collections.abc import Callable
from concurrent.futures import Executor, Future
from functools import cached_property

from reportgen.analyses.data.measurements import DataMeasurements
from reportgen.analyses.inflation import reference_predictions
from reportgen.analyses.l1.measurements import L1Measurements, measure_l1
from reportgen.analyses.model.evaluation import Evaluation
from reportgen.analyses.model.reliance import Reliance, measure_reliance
from reportgen.analyses.model.rival import compare
from reportgen.analyses.model.scheme import Scheme
from reportgen.analyses.model.scores import Assessment, Scores
from reportgen.analyses.model.suite import MemberRun, Suite, compare_sides, run_member, suite_rows
from reportgen.config.schema import Algorithm
from reportgen.faults import Guard
from reportgen.models.contract import Model
from reportgen.models.experiment import Experiment
from reportgen.models.l1.model import L1Model
from reportgen.models.metrics import Predictions
from reportgen.models.reference import REFERENCE
from reportgen.models.suite import DUMMIES, SuiteMember, is_affordable, members
from reportgen.workers import start

MAX_RIVAL_ROWS = 20_000
MORE_ROWS = 1.2
"""From this many times the rows that reliance is measured on, the reference gains enough to be fitted again on all."""


class Refitting(Scheme):
    stage = "fitting and tuning"

    def __init__(self, given: Experiment, own: Model | None, workers: Executor, guard: Guard) -> None:
        super().__init__(given, own, workers, guard)
        self._l1 = self._l1_on_given = self._start_l1(given)  # needed either way: as the score, or as the inflated one

    def start_rivals(self, data: DataMeasurements) -> None:
        self.data, self._suite_rows = data, suite_rows(data.experiment)
        if data.experiment is not self.given:
            self._l1 = self._start_l1(data.experiment)
        _ = self._l1.tuning
        self._reliance = self._on_more_rows = None
        if self.own is None:
            about_columns = data.correlation, data.config.data.known
            self._reliance = start(self.workers, measure_reliance, REFERENCE, data.sample, *about_columns)
        large = data.experiment.sample.at_most(MAX_RIVAL_ROWS)
        if self.own or len(large) > MORE_ROWS * len(data.sample):
            self._on_more_rows = start(self.workers, reference_predictions, large)
        slowest_first = members(data.config)[::-1]  # so that no worker is left alone with a forest at the end
        self._started = [start(self.workers, run_member, one, self._suite_rows) for one in slowest_first][::-1]

    def evaluate(self, own: Model | None) -> Callable[[], L1Measurements]:
        model, experiment = own or self._chosen_member(), self.data.experiment
        self.audited = Evaluation(model, experiment, self.workers, self.guard, audited=True) if model else self._l1
        return measure_l1(self._l1, self.workers, self.guard)

    def rivals(self) -> list[tuple[str, Predictions]]:
        own = getattr(self.audited.model, "algorithm", None)
        found = [(str(algorithm.name), held) for algorithm, held in self._held_out if algorithm != own]
        l1 = None if self.audited is self._l1 else self._l1.cross_validation
        return [*found, ("l1", l1.predictions)] if l1 else found

    def parts_dependent_rows(self) -> bool:
        return bool(self.data.can_relate and self.data.serial_dependence)

    def panel(self) -> list[list[Predictions]]:
        model, with_test = self.audited.assessment, self.data.experiment.shows_test
        others = [[run.held, run.test] if with_test else [run.held] for run in self._learners]
        if self._reference and len(self._reference.rows) > MORE_ROWS * len(self._suite_rows.train):
            others.append([self._reference])
        return [model.held_out_parts, *others] if model else []

    def reliance(self) -> Reliance | None:
        """A user's model may read only some columns, and then the question is about those."""
        if self.own is None:
            return self._reliance_of_reference
        options = {"correlation": self.data.correlation, "known": self.data.config.data.known}
        return self.guard.attempt("drivers", measure_reliance, self.audited.model, self._suite_rows.train, **options)

    def suite(self) -> Suite | None:
        return self.guard.attempt("suite", compare_sides, self.data.experiment, self._suite_rows, self._runs)

    def benchmark(self) -> Assessment | None:
        return None if self.audited is self._l1 else self._l1.assessment

    def inflated_scores(self) -> Scores | None:
        if self.audited is self._l1:
            return self._l1_on_given.cv_scores()
        return Evaluation(self.own or self.audited.model, self.given, self.workers, self.guard, False).cv_scores()

    def _start_l1(self, experiment: Experiment) -> Evaluation[L1Model]:
        return Evaluation(L1Model(experiment.config), experiment, self.workers, self.guard, audited=self.own is None)

    @cached_property
    def _runs(self) -> list[MemberRun]:
        return [run for future in self._started if (run := self.guard.attempt("suite", Future.result, future))]

    @property
    def _learners(self) -> list[MemberRun]:
        return [run for run in self._runs if run.algorithm.name not in DUMMIES]

    @cached_property
    def _reliance_of_reference(self) -> Reliance | None:
        if reliance := self.guard.attempt("drivers", Future.result, self._reliance):
            self.data.reference_scores |= reliance.check_scores
        return reliance

    @cached_property
    def _reference(self) -> Predictions | None:
        if self._on_more_rows:
            return self.guard.attempt("suite", Future.result, self._on_more_rows)
        return self._reliance_of_reference.predictions if self._reliance_of_reference else None

    @property
    def _held_out(self) -> list[tuple[Algorithm, Predictions]]:
        """The reference model stands for the suite's own boosting, so that a report gives one score for it."""
        found = {run.algorithm.model_dump_json(): (run.algorithm, run.held) for run in self._learners}
        if self._reference:
            boosting = Algorithm(name="gradient_boosting")
            found[boosting.model_dump_json()] = boosting, self._reference
        return list(found.values())

    def _chosen_member(self) -> SuiteMember | None:
        """By `model.algorithm`. None stands for the L1 model."""
        config, rows = self.data.config, len(self.data.dataset.train)
        if config.model.algorithm != "l1" and config.model.algorithm != "best":
            return SuiteMember(Algorithm(name=config.model.algorithm, params=config.model.params), config.seed)
        if config.model.algorithm == "l1" or (l1 := self._l1.cross_validation) is None:
            return None
        gains = {}
        for algorithm, held in self._held_out:
            member = SuiteMember(algorithm, config.seed)
            usable = member.traits.has_probabilities and is_affordable(algorithm.name, rows)
            if usable and (rival := compare(self.data.task.main_metric, l1.predictions, algorithm.name, held)):
                gains[member] = rival.gain.value
        return max((member for member, gain in gains.items() if gain > 0), key=gains.__getitem__, default=None)
