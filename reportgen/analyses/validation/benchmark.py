"""What our own models reach on the scored rows, when they are fitted honestly on the table's columns."""

from concurrent.futures import Executor, Future

from reportgen.config.schema import Algorithm
from reportgen.models.contract import Model, cross_predict
from reportgen.models.experiment import Experiment
from reportgen.models.l1.model import L1Model
from reportgen.models.metrics import Predictions
from reportgen.models.reference import REFERENCE
from reportgen.models.sample import Sample
from reportgen.models.suite import SuiteMember
from reportgen.workers import start

MAX_ROWS, FOLDS = 20_000, 5
MAX_SECOND_LOOK_ROWS = 4000
"""On more rows those algorithms are slow, and the reference model does as well."""
MIN_ROWS = 50
PATIENT_TREES, PATIENT_RATE = 300, 0.08


def start_benchmarks(experiment: Experiment, workers: Executor) -> dict[str, Future[Predictions]]:
    """They are fitted on the development sample, or else cross-validated on the scored rows."""
    if not experiment.dataset.features or len(experiment.sample) < MIN_ROWS:
        return {}
    return _start([L1Model(experiment.config), REFERENCE], experiment, workers)


def start_slower_benchmarks(experiment: Experiment, workers: Executor) -> dict[str, Future[Predictions]]:
    """For a second look where the quick ones fall far behind, as they can on a hard problem with few rows."""
    if len(experiment.sample) > MAX_SECOND_LOOK_ROWS:
        return {}
    algorithms = [
        Algorithm(name="random_forest"),
        Algorithm(name="extra_trees"),
        Algorithm(name="support_vector_machine"),
    ]
    if experiment.task.outputs == 1:
        patient = {"max_iter": PATIENT_TREES, "learning_rate": PATIENT_RATE}
        algorithms.append(Algorithm.model_validate({"name": "gradient_boosting", "params": patient}))
    return _start([SuiteMember(one, experiment.config.seed) for one in algorithms], experiment, workers)


def _start(models: list[Model], experiment: Experiment, workers: Executor) -> dict[str, Future[Predictions]]:
    dataset, train = experiment.dataset, experiment.sample.at_most(MAX_ROWS)
    if not dataset.split.own_test_file:
        folds = train.rows.folds(FOLDS, seed=experiment.config.seed)
        return {model.traits.name: start(workers, cross_predict, model, train, folds) for model in models}
    test = experiment.as_new_rows(dataset.test.take(dataset.test.sample(MAX_ROWS)))
    return {model.traits.name: start(workers, _fitted_and_scored, model, train, test) for model in models}


def _fitted_and_scored(model: Model, train: Sample, test: Sample) -> Predictions:
    # As one fold, in which the L1 model chooses its own penalty.
    return Model.fit(model, train).predict(test)
