"""How an audit gets held-out predictions, of the audited model and of the rivals that it is compared with."""

from abc import ABC, abstractmethod
from collections.abc import Callable
from concurrent.futures import Executor

from reportgen.analyses.data.measurements import DataMeasurements
from reportgen.analyses.l1.measurements import L1Measurements
from reportgen.analyses.model.evaluation import Evaluation
from reportgen.analyses.model.reliance import Reliance
from reportgen.analyses.model.scores import Assessment, Scores
from reportgen.analyses.model.suite import Suite
from reportgen.analyses.validation.measurements import Validation
from reportgen.faults import Guard
from reportgen.models.contract import Model
from reportgen.models.experiment import Experiment
from reportgen.models.metrics import Predictions


class Scheme(ABC):
    """Its steps come in the order below. What a scheme cannot measure is None, and is then not assessed."""

    stage: str
    """What the terminal says while the model is measured."""
    data: DataMeasurements
    audited: Evaluation

    def __init__(self, given: Experiment, own: Model | None, workers: Executor, guard: Guard) -> None:
        """`own` is the user's model, made for the table as given."""
        self.given, self.own, self.workers, self.guard = given, own, workers, guard

    @abstractmethod
    def start_rivals(self, data: DataMeasurements) -> None:
        """On the mended table."""

    @abstractmethod
    def evaluate(self, own: Model | None) -> Callable[[], L1Measurements]:
        """Set `audited`, and return the wait for what is measured of the L1 model alone."""

    @abstractmethod
    def rivals(self) -> list[tuple[str, Predictions]]: ...

    @abstractmethod
    def parts_dependent_rows(self) -> bool:
        """Whether their folds part rows that depend on one another."""

    @abstractmethod
    def panel(self) -> list[list[Predictions]]:
        """For each model, its probabilities for the rows that it had not seen."""

    @abstractmethod
    def reliance(self) -> Reliance | None: ...

    def rival_metric(self) -> str:
        return self.data.task.main_metric

    def suite(self) -> Suite | None:
        return None

    def benchmark(self) -> Assessment | None:
        return None

    def validation(self) -> Validation | None:
        return None

    def inflated_scores(self) -> Scores | None:
        """On the table as given, with its faults left in."""
        return None
