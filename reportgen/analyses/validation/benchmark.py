"""What our own models reach on the scored rows, when they are fitted honestly on the table's columns."""

from concurrent.futures import Executor, Future

from reportgen.config.schema import Algorithm
from reportgen.models.contract import Model, cross_predict
from reportgen.models.experiment import Experiment
from reportgen.models.l1.model import L1Model
from reportgen.models.metrics import Predictions
from reportgen.models.sample import Sample
from reportgen.models.suite import SuiteMember
from reportgen.workers import start

MAX_ROWS, FOLDS = 20_000, 5
MAX_FOREST_ROWS = 4000
"""A forest is slow on more rows, and there boosting does as well."""
MIN_ROWS = 50


def start_benchmarks(experiment: Experiment, workers: Executor) -> dict[str, Future[Predictions]]:
    """They are fitted on the development sample, or else cross-validated on the scored rows."""
    dataset, config, train = experiment.dataset, experiment.config, experiment.sample.at_most(MAX_ROWS)
    if not dataset.features or len(train) < MIN_ROWS:
        return {}
    models: list[Model] = [L1Model(config), SuiteMember(Algorithm(name="gradient_boosting"), config.seed)]
    if len(train) <= MAX_FOREST_ROWS:
        models.append(SuiteMember(Algorithm(name="random_forest"), config.seed))
    if not dataset.split.own_test_file:
        folds = train.rows.folds(FOLDS, seed=config.seed)
        return {model.traits.name: start(workers, cross_predict, model, train, folds) for model in models}
    test = experiment.as_new_rows(dataset.test.take(dataset.test.sample(MAX_ROWS)))
    return {model.traits.name: start(workers, _fitted_and_scored, model, train, test) for model in models}


def _fitted_and_scored(model: Model, train: Sample, test: Sample) -> Predictions:
    # As one fold, in which the L1 model chooses its own penalty.
    return Model.fit(model, train).predict(test)
