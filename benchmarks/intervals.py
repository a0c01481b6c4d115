"""How often each kind of 95% interval holds the true value, in simulated tables with clusters and weights.

    python -m benchmarks.intervals [--repeats N]

A cluster shifts both the model's scores and the outcomes that the model cannot explain, and clusters differ in size.
Weights vary by row and by outcome. The true value is the same statistic on a very large table.
"""

import argparse
from collections import defaultdict
from dataclasses import replace
from itertools import product

import numpy as np

from reportgen.analyses.model.calibration import calibrate
from reportgen.analyses.model.scores import Assessment
from reportgen.analyses.shift.stability import of_score
from reportgen.analyses.validation.deciles import deciles
from reportgen.data.rows import Rows
from reportgen.models.contract import Traits
from reportgen.models.intervals import Estimate
from reportgen.models.metrics import METRICS, Predictions, difference, estimate
from reportgen.models.tasks import Binary, Multiclass, Regression, Task

TASKS = (Binary(("no", "yes"), (), ""), Multiclass(("a", "b", "c"), (), ""), Regression((), (), ""))
CLUSTERS, ROWS = (8, 40, 1000), 2000
POPULATION = 40_000, 800_000
"""Its clusters and its rows."""
FOR_SUBGROUPS = {
    "binary": ("outcome_rate", "selection_rate", "mean_probability", "calibration_gap"),
    "multiclass": ("calibration_gap",),
    "regression": ("mean_outcome", "mean_prediction", "bias"),
}


def simulated(task: Task, clusters: int, rows: int, weighted: bool, rng: np.random.Generator, move: float = 0) -> list:
    """The predictions of a model, and those of a weaker one for the same rows."""
    size = rng.lognormal(0, 0.4, clusters)
    cluster = np.sort(rng.choice(clusters, rows, p=size / size.sum()))

    def varying(between: float, within: float) -> np.ndarray:
        outputs = task.outputs
        return between * rng.normal(size=(outputs, clusters))[:, cluster] + within * rng.normal(size=(outputs, rows))

    margin = varying(0.4, 1.1) + move
    if task.classes:
        chances = task.values(margin + varying(0.5, 0), None)
        y = (chances.cumsum(axis=1)[:, :-1] < rng.random((rows, 1))).sum(axis=1)
    else:
        y = (margin + varying(0.4, 1))[0] + 10
    weight = rng.lognormal(0, 0.6, rows) * np.where(y < np.mean(y) + 1e-9 if task.classes else y < 10, 2, 1)
    table = Rows(np.arange(rows), y, cluster, np.zeros(rows, int), weight if weighted else np.ones(rows))
    margins = margin, margin + varying(0.2, 0.6)
    return [Predictions(table, task.values(one, None) if task.classes else one[0] + 10) for one in margins]


def estimates(task: Task, clusters: int, rows: int, weighted: bool, rng: np.random.Generator) -> dict[str, Estimate]:
    model, weaker = simulated(task, clusters, rows, weighted, rng)
    found = {name: estimate(name, model) for name in (*task.metrics, *FOR_SUBGROUPS[task.name])}
    found["lead over a rival"] = difference(task.check_metric, model, weaker)
    calibration = calibrate(Assessment(Traits("", "scores"), {"test": model}, {}, {}, 0.5), task)
    found["calibration slope"] = calibration.slope
    if task.name == "binary":
        curve = calibration.curves["test"]
        for tenth in (1, 4, 8):
            points = [seen for said, seen in zip(curve.predicted, curve.observed, strict=True) if said // 0.1 == tenth]
            found[f"calibration curve at 0.{tenth}5"] = points[0] if points else None
        rate = calibration.rates[0]
        found["observed over predicted"] = rate.ratio
    if tenths := deciles(model, task):
        for number in (0, 4, 9):
            found[f"outcome in decile {number + 1}"] = tenths[number].outcome
        found |= {"lift": tenths[0].lift, "gains": tenths[2].gains}
        later, _ = simulated(task, clusters, rows, weighted, rng, move=0.6)
        later = replace(later, rows=replace(later.rows, unit=later.rows.unit + clusters))
        found["PSI"] = of_score(model, later, task).psi
    return {name: one for name, one in found.items() if one}


def coverage(task: Task, weighted: bool, repeats: int, population: tuple[int, int] = POPULATION) -> dict[str, list]:
    """By kind of interval, the share that holds the true value, for each number of clusters."""
    rng, shares = np.random.default_rng(0), defaultdict(list)
    truth = estimates(task, *population, weighted, rng)
    for clusters in CLUSTERS:
        runs = [estimates(task, clusters, ROWS, weighted, rng) for _ in range(repeats)]
        for name, true in truth.items():
            shares[name].append(np.mean([run[name].low <= true.value <= run[name].high for run in runs if name in run]))
    return shares


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("--repeats", type=int, default=2000)
    repeats = parser.parse_args().repeats
    print(f"{'clusters':>52}", *(f"{count:>6}" for count in CLUSTERS))
    for task, weighted in product(TASKS, (False, True)):
        for name, shares in coverage(task, weighted, repeats).items():
            label = METRICS[name].label if name in METRICS else name
            print(f"{task.name:<11}{'weighted' if weighted else '':<9}{label:<32}", *(f"{one:6.1%}" for one in shares))


if __name__ == "__main__":
    main()
