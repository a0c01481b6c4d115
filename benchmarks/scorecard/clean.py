"""Tables without a fault."""

from collections.abc import Callable
from dataclasses import dataclass

import numpy as np
import pandas as pd
from numpy.random import Generator
from sklearn.datasets import make_classification, make_regression

from benchmarks.scorecard import columns
from benchmarks.scorecard.table import TARGET, Table

TASKS = ("binary", "binary", "multiclass", "regression", "regression")
ROWS = {200: 10, 300: 12, 500: 18, 800: 14, 1000: 20, 1500: 12, 2500: 8, 5000: 4, 15_000: 1.2, 50_000: 0.8}
"""Each size with its weight. Most tables are small, as small ones are quick and are the hard case."""
WIDTHS = (3, 4, 5, 6, 8, 8, 10, 10, 12, 15, 20, 28, 40)
MAX_SIGNAL = 2.5
LABELS = (("no", "yes"), (0, 1), ("stayed", "left"))


@dataclass(frozen=True)
class Needs:
    """What a table must be like for a fault to be planted in it."""

    tasks: tuple[str, ...] = TASKS
    min_rows: int = 0
    max_rows: int = max(ROWS)
    min_signal: float = 0.0
    """The standard deviation of the signal, in units of the noise."""
    test_file: bool | None = None
    numbers: int = 0
    categories: int = 0
    roles: bool = False
    """Whether it may have an id, a date or a declared group or time."""


@dataclass(frozen=True)
class Plan:
    task: str
    rows: int
    width: int
    signal: float


def clean_table(rng: Generator, needs: Needs) -> Table:
    sizes = [rows for rows in ROWS if needs.min_rows <= rows <= needs.max_rows]
    weights = np.array([ROWS[rows] for rows in sizes])
    rows, task = int(rng.choice(sizes, p=weights / weights.sum())), str(rng.choice(needs.tasks))
    # A signal too weak for its rows to show is rightly reported as no signal, so it would not be a clean table.
    weakest = max(needs.min_signal, 0.45, 17 / np.sqrt(rows))
    while True:
        width = int(rng.choice([width for width in WIDTHS if width <= rows / 12]))
        style = STYLES[rng.integers(len(STYLES))]
        table = style(Plan(task, rows, width, rng.uniform(weakest, MAX_SIGNAL)), rng)
        if len(table.numbers) >= needs.numbers and len(table.categories) >= needs.categories:
            break
    if needs.test_file or (needs.test_file is None and rng.random() < 0.35):
        table.in_test[-round(rows * rng.choice([0.2, 0.25, 0.3])) :] = True
    if needs.roles:
        _add_roles(table, rng)
    return table


def mixed(plan: Plan, rng: Generator) -> Table:
    """Columns of every shape, partly correlated, and some with gaps."""
    latent = _correlated(plan, rng, strongest=rng.choice([0.0, 0.6, 0.85]))
    frame, numbers, categories, effects = {}, [], [], []
    for position, z in enumerate(latent.T):
        family = (columns.MEASUREMENTS, columns.OTHERS, columns.CATEGORIES)[rng.choice(3, p=[0.5, 0.27, 0.23])]
        shape = family[rng.integers(len(family))]
        name, values = f"{shape.__name__}_{position}", shape(z, rng)
        if family is columns.MEASUREMENTS:
            numbers.append(name)
        if shape is columns.few_levels:
            categories.append(name)
        if family is columns.CATEGORIES:
            level = pd.factorize(values)[0]
            effects.append(rng.normal(size=level.max() + 1)[level] * (0.3 if shape is columns.many_levels else 1))
        else:  # the outcome follows either the value itself or, as with money, something like its logarithm
            effects.append(_standard(values) if rng.random() < 0.5 else z)
        gaps = rng.random(plan.rows) < (rng.uniform(0.01, 0.2) if rng.random() < 0.15 else 0)
        frame[name] = pd.Series(values).mask(gaps)
    return _table(plan, "mixed", frame, _outcome(plan, np.column_stack(effects), rng), numbers, categories)


def survey(plan: Plan, rng: Generator) -> Table:
    """Few-valued, correlated answers, so that whole rows repeat by nature."""
    latent = _correlated(plan, rng, strongest=rng.choice([0.0, 0.7, 0.9]))
    points = int(rng.choice([2, 3, 3, 4, 5, 5, 7]))
    answers = np.column_stack([columns.likert(z, rng, points) for z in latent.T])
    as_words = rng.random() < 0.4
    frame = {f"q{i}": np.array(columns.WORDS)[answer] if as_words else answer for i, answer in enumerate(answers.T)}
    outcome = _outcome(plan, _standard(answers), rng)
    return _table(plan, "survey", frame, outcome, [], list(frame) if as_words else [])


def factors(plan: Plan, rng: Generator) -> Table:
    """The outcome follows hidden causes, of which each column is a noisy measure."""
    causes = rng.normal(size=(plan.rows, min(4, plan.width // 3)))
    frame, numbers = {}, [f"x{i}" for i in range(plan.width - plan.width // 5)]
    for position, name in enumerate(numbers):
        z = _standard(causes[:, position % causes.shape[1]] + 0.4 * causes @ rng.normal(size=causes.shape[1]))
        z = _standard(z + rng.normal(0, 0.7, plan.rows))
        values = columns.skewed(z, rng) if position % 3 == 0 else z.round(4)
        frame[name] = np.where(rng.random(plan.rows) < 0.03 * (position % 5 == 1), np.nan, values)
    categories = [f"c{i}" for i in range(plan.width // 5)]
    frame |= {name: columns.few_levels(rng.normal(size=plan.rows), rng) for name in categories}
    return _table(plan, "factors", frame, _outcome(plan, causes, rng), numbers, categories)


def textbook(plan: Plan, rng: Generator) -> Table:
    """scikit-learn's own generators, with noise."""
    seed, informative = int(rng.integers(2**31)), int(rng.integers(3, min(plan.width, 8) + 1))
    if plan.task == "regression":
        x, y = make_regression(plan.rows, plan.width, n_informative=informative, random_state=seed)
        y = (y + rng.normal(0, y.std() / plan.signal, plan.rows)).round(3)
    else:
        x, y = make_classification(
            plan.rows,
            plan.width,
            n_informative=informative,
            n_redundant=min(plan.width - informative, rng.integers(3)),
            n_classes=2 if plan.task == "binary" else 3,
            n_clusters_per_class=rng.integers(1, 3),
            flip_y=rng.uniform(0.01, 0.1),
            class_sep=0.4 + 0.35 * plan.signal,
            random_state=seed,
        )
    frame = {f"f{i}": values.round(5) for i, values in enumerate(x.T)}
    return _table(plan, "textbook", frame, y, list(frame), [])


STYLES: tuple[Callable[[Plan, Generator], Table], ...] = (mixed, mixed, mixed, mixed, survey, factors, textbook)


def dates(rows: int, rng: Generator) -> np.ndarray:
    """Days of three years, in no order."""
    return (np.datetime64("2021-01-01") + rng.integers(1095, size=rows)).astype(str)


def _standard(values: np.ndarray) -> np.ndarray:
    return (values - values.mean(axis=0)) / np.maximum(values.std(axis=0), 1e-12)


def _correlated(plan: Plan, rng: Generator, strongest: float) -> np.ndarray:
    """Standard normal columns, each leaning on one of a few shared factors."""
    shared = rng.normal(size=(plan.rows, 1 + plan.width // 8))
    loading = rng.uniform(0.5, 1, plan.width) * strongest
    own = rng.normal(size=(plan.rows, plan.width))
    return shared[:, rng.integers(shared.shape[1], size=plan.width)] * loading + own * np.sqrt(1 - loading**2)


def _signal(effects: np.ndarray, rng: Generator) -> np.ndarray:
    count = min(effects.shape[1], rng.integers(3, 9))
    used = effects[:, rng.permutation(effects.shape[1])[:count]]
    weights = rng.uniform(0.4, 1, count) * rng.choice([-1, 1], count)
    weights[0] *= 2.5 if rng.random() < 0.25 else 1  # one clearly strongest feature
    signal = _standard(used @ weights)
    if rng.random() < 0.3:  # a mild interaction, or with one column a curve
        signal = _standard(signal + 0.25 * _standard(np.tanh(used[:, 0]) * np.tanh(used[:, -1])))
    return signal


def _outcome(plan: Plan, effects: np.ndarray, rng: Generator) -> np.ndarray:
    signal = plan.signal * _signal(effects, rng)
    if plan.task == "binary":
        score = signal + rng.logistic(0, 0.6, plan.rows)
        rare = score > np.quantile(score, rng.choice([0.5, 0.6, 0.7, 0.8, 0.85]))
        return np.array(LABELS[rng.integers(len(LABELS))])[rare.astype(int)]
    if plan.task == "multiclass":
        count = rng.integers(3, 5 if plan.rows < 500 else 7)
        if rng.random() < 0.4:  # ordered grades
            grade = pd.qcut(signal + rng.logistic(0, 0.6, plan.rows), count, labels=False)
            return np.array(columns.WORDS)[grade]
        scores = np.column_stack([plan.signal * _signal(effects, rng) for _ in range(count)])
        scores += rng.gumbel(size=scores.shape)
        for _ in range(20):  # even the classes out, since one that is starved of rows would be a fault
            scores -= 0.5 * np.log(np.bincount(scores.argmax(axis=1), minlength=count) + 5)
        return np.array(columns.WORDS)[(scores + rng.normal(0, 0.25, count)).argmax(axis=1)]
    noise = rng.normal(size=plan.rows) if rng.random() < 0.75 else rng.standard_t(4, plan.rows) / np.sqrt(2)
    if rng.random() < 0.3:  # noise that grows with the outcome, or with one column
        noise *= np.exp(0.25 * np.clip(signal / plan.signal if rng.random() < 0.5 else effects[:, 0], -2, 2))
    y = _standard(signal + noise)
    return (200 * np.exp(0.4 * y) if rng.random() < 0.25 else 60 + 12 * y).round(2)


def _table(plan: Plan, style: str, frame: dict, y: np.ndarray, numbers: list[str], categories: list[str]) -> Table:
    return Table(pd.DataFrame(frame | {TARGET: y}), plan.task, style, numbers, categories, np.zeros(plan.rows, bool))


def _add_roles(table: Table, rng: Generator) -> None:
    rows, frame, draw = len(table), table.frame, rng.random()
    if rng.random() < 0.3:
        numbers = np.arange(1, rows + 1) if rng.random() < 0.5 else rng.permutation(rows) + 10_000
        frame.insert(0, "record_id", numbers if rng.random() < 0.5 else [f"R-{n:06d}" for n in numbers])
    if draw < 0.12:
        frame["joined"] = dates(rows, rng)
    elif draw < 0.22:
        frame["day"] = np.sort(dates(rows, rng))
        table.settings["time"] = "day"
    elif draw < 0.32:
        # Rows of a group resemble each other, and no group is in both files.
        likeness = table.y + rng.normal(0, 2 * table.y.std(), rows)
        place = np.argsort(np.lexsort((likeness, table.in_test))) // rng.integers(3, 7)
        frame["household"] = [
            f"H{group:05d}{'t' if test else ''}" for group, test in zip(place, table.in_test, strict=True)
        ]
        table.settings["group"] = "household"
