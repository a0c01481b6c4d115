"""Faults that show in the model."""

import numpy as np
import pandas as pd
from numpy.random import Generator

from benchmarks.scorecard.clean import Needs
from benchmarks.scorecard.faults.kind import CLASSES, Kind, pick
from benchmarks.scorecard.table import TARGET, Table

UNTUNED = {"tuning": {"calls": 0}}


def noise_target(table: Table, _: None, rng: Generator) -> list[str]:
    table.frame[TARGET] = rng.permutation(table.frame[TARGET].to_numpy())
    return []


def weak_segment(table: Table, share: float, rng: Generator) -> list[str]:
    """In one level of a category, or at one end of a number, the outcome runs against the rule."""
    place = rng.random(len(table))
    if rng.random() < 0.5:
        table.frame["branch"] = np.where(place < share, "harbour", rng.choice(["hill", "lake", "park"], len(table)))
    else:
        table.frame["branch"] = (100 * place).round(1)
    rows = np.flatnonzero(place < share)
    outcomes = table.frame[TARGET].to_numpy().copy()
    if table.task == "regression":
        outcomes[rows] = (2 * outcomes.mean() - outcomes[rows]).round(2)
    else:
        outcomes[rows] = rng.choice(np.unique(outcomes), len(rows))
    table.frame[TARGET] = outcomes
    return ["branch"]


def hard_stretch(table: Table, share: float, rng: Generator) -> list[str]:
    """One stretch of the file has outcomes that are pure luck, and the folds follow the file."""
    rows = np.arange(round(share * len(table))) + len(table) // 3
    table.frame.loc[rows, TARGET] = rng.permutation(table.frame[TARGET].to_numpy()[rows])
    table.settings["cross_validation"] = {"shuffle": False}
    return []


def unpenalised_noise(table: Table, share: float, rng: Generator) -> list[str]:
    """Columns of noise, `share` as many as there are rows, and a model that is free to use them."""
    noise = pd.DataFrame(rng.normal(size=(len(table), round(share * len(table)))).round(3)).add_prefix("noise_")
    table.frame = pd.concat([noise, table.frame], axis=1)
    table.settings |= UNTUNED | {"model": {"alpha": 1e-4}}
    return []


def curved_rule(table: Table, form: str, rng: Generator) -> list[str]:
    first = pick(table.numbers, rng)
    second = pick([name for name in table.numbers if name != first], rng)
    a, b = (table.frame[name].rank(pct=True).fillna(0.5).to_numpy() - 0.5 for name in (first, second))
    signal = {"product": a * b, "ring": a**2 + b**2, "wave": np.cos(9 * a)}[form]
    y = signal / signal.std() + rng.normal(0, 0.4, len(table))
    table.frame[TARGET] = y.round(3) if table.task == "regression" else np.where(y > np.median(y), "yes", "no")
    return []


def stopped_early(table: Table, epochs: int, rng: Generator) -> list[str]:
    table.settings |= UNTUNED | {"model": {"learning_rate": 0.01, "epochs": epochs}}
    return []


def heavy_penalty(table: Table, alpha: float, rng: Generator) -> list[str]:
    table.settings |= UNTUNED | {"model": {"alpha": alpha}}
    return []


KINDS = [
    Kind("target is noise", "no-signal", noise_target, (None,)),
    Kind("weak segment", "weak-segment", weak_segment, (0.1, 0.15, 0.25), Needs(min_rows=1000, min_signal=1.5)),
    Kind(
        "a hard stretch",
        "unstable-folds",
        hard_stretch,
        (0.15, 0.25),
        Needs(min_rows=1000, min_signal=1.5, test_file=False),
    ),
    Kind("overfitting", "overfitting", unpenalised_noise, (0.3, 0.5, 0.8), Needs(max_rows=300)),
    Kind("curved rule", "underfitting", curved_rule, ("product", "ring", "wave"), Needs(min_rows=500, numbers=2)),
    Kind("heavy penalty", "underfitting", heavy_penalty, (1.0, 5.0), Needs(CLASSES, 500, min_signal=1.0)),
    Kind("stopped early", "not-converged", stopped_early, (100, 20, 3)),
]
