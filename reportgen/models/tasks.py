"""What differs between two classes, many classes and regression."""

from dataclasses import dataclass

import numpy as np

from reportgen.config.schema import Config
from reportgen.data.dataset import Dataset
from reportgen.data.rows import Rows
from reportgen.data.target import TaskName
from reportgen.errors import InputError
from reportgen.models.l1.solver import Loss, link
from reportgen.models.metrics import Predictions


@dataclass(frozen=True)
class Task:
    name: TaskName
    classes: int
    loss: Loss
    metrics: tuple[str, ...]
    headline: tuple[str, ...]
    """The scores of page one. The first leads everywhere."""
    tuned_on: str
    skill: str
    """The score that checks judge by: 1 is perfect, and imbalance cannot fool it."""
    chance: float
    """The skill of guessing."""

    @property
    def lead(self) -> str:
        return self.headline[0]

    def above_chance(self, skill: float) -> float:
        """0 for guessing and 1 for perfection."""
        return (skill - self.chance) / (1 - self.chance)

    def indicators(self, y: np.ndarray) -> np.ndarray:
        """(output, row): what a model of this task is fitted to."""
        if not self.classes:
            return y[None].astype(float)
        return (y == np.arange(self.classes)[1 if self.loss == "logistic" else 0 :, None]).astype(np.float32)

    def target_scale(self, y: np.ndarray, fit: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
        """Each fold's centre and spread of a numeric target, so that one range of alpha fits any unit."""
        if self.classes:
            return np.zeros(len(fit)), np.ones(len(fit))
        return np.array([y[mask].mean() for mask in fit]), np.array([y[mask].std() or 1.0 for mask in fit])

    def values(self, margins: np.ndarray, centre: float = 0.0, spread: float = 1.0) -> np.ndarray:
        """One model's margins (output, row) as probabilities (row, class), or as numbers in the target's unit."""
        if not self.classes:
            return margins[0].astype(float) * spread + centre
        if self.loss == "logistic":
            margins = np.concatenate([np.zeros_like(margins), margins])
        return link(margins[None].astype(float), "softmax")[0].T

    def empty_values(self, rows: int) -> np.ndarray:
        return np.zeros((rows, self.classes) if self.classes else rows)

    def guess(self, train: Rows, rows: Rows) -> Predictions:
        """The naive baseline: the training rows' class shares, or their mean, for every row."""
        guess = np.bincount(train.y, minlength=self.classes) / len(train) if self.classes else train.y.mean()
        return Predictions(rows, self.empty_values(len(rows)) + guess)

    def row_loss(self, y: np.ndarray, values: np.ndarray) -> np.ndarray:
        """A loss that no single row can dominate as it can log loss: the Brier score, or the absolute error."""
        if not self.classes:
            return np.abs(values - y)
        return np.square(values - np.eye(self.classes)[y]).sum(axis=1)


def choose_task(dataset: Dataset, config: Config) -> Task:
    name, classes = dataset.target.task, len(dataset.target.labels)
    shared = ("accuracy", "balanced_accuracy", "roc_auc", "average_precision", "f1", "log_loss")
    evenness = np.bincount(dataset.train.stratum, minlength=classes).min() * classes / len(dataset.train)
    metrics: tuple[str, ...]
    headline: tuple[str, ...]
    if name == "regression":
        metrics = headline = ("r2", "rmse", "mae")
    elif name == "multiclass":
        metrics, headline = shared, ("balanced_accuracy", "accuracy", "roc_auc")
    else:
        metrics = (*shared[:4], "recall", "specificity", "precision", *shared[4:])
        rare = evenness < 2 * config.checks.thresholds.minority_share
        headline = ("roc_auc", "accuracy" if evenness > 0.5 else "balanced_accuracy", "recall", "precision")
        if rare:
            headline = ("average_precision", "roc_auc", "recall", "precision")

    named = config.cross_validation.metric
    if named != "auto":
        if named not in metrics:
            usable = ", ".join(m for m in metrics if m not in ("recall", "specificity", "precision"))
            raise InputError(
                f"'{named}' does not apply to a {name} target. Choose from: {usable}.", "cross_validation.metric"
            )
        headline = (named, *(metric for metric in headline if metric != named))[:4]
    if name != "binary" and (config.model.costs or config.model.threshold != 0.5):
        key = "model.costs" if config.model.costs else "model.threshold"
        raise InputError(f"`{key}` needs two classes, and this is a {name} target. Remove it.", key)

    losses: dict[TaskName, Loss] = {"binary": "logistic", "multiclass": "softmax", "regression": "squared"}
    default_loss, skill, chance = ("log_loss", "roc_auc", 0.5) if classes else ("rmse", "r2", 0.0)
    return Task(
        name, classes, losses[name], metrics, headline, default_loss if named == "auto" else named, skill, chance
    )
