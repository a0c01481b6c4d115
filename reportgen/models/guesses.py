"""What had to be guessed to score a finished model. A result that is worse than chance is blamed on that."""

from dataclasses import dataclass

import numpy as np
from scipy.optimize import linear_sum_assignment

from reportgen.data.dataset import Dataset
from reportgen.errors import InputError
from reportgen.models.experiment import Experiment
from reportgen.models.failures import quoted
from reportgen.models.metrics import Predictions, estimate
from reportgen.sources.source import facts_of

PERCENT_RATIO = 10
"""Numbers that are so many times the size of others are nearer to 100 times them than to the same unit."""


@dataclass(frozen=True)
class Guesses:
    order: list[str]
    """The columns, if they were given in the table's order for want of names."""
    codes: list[str]
    """The columns whose levels the model knows only by their codes."""
    classes: bool
    """Whether the model numbers its classes, and the table names them."""

    def check(self, predictions: Predictions, experiment: Experiment) -> None:
        task, target = experiment.task, experiment.dataset.target
        if not (self.order or self.codes or self.classes):
            return
        score = estimate(task.check_metric, predictions)
        if score and score.value < task.chance:
            outcome = "does worse than chance"
        elif self.classes and task.classes > 2 and not _is_best_pairing(predictions):
            outcome = "would do better with its classes in another order"
        else:
            return
        sentences = [f"The model {outcome}, which is likely the fault of a guess that the audit had to make."]
        if self.order:
            sentences.append(
                f"It does not know its columns' names, so it got them in the table's order: {quoted(self.order)}. Put "
                "them in the order of its training, or fit it on a DataFrame."
            )
        if self.codes:
            sentences.append(
                f"It knows the levels of {quoted(self.codes)} only by their codes. Give a DataFrame or a Parquet file "
                "with the categories of its training, in their order."
            )
        if self.classes:
            taken = f"its 1 for '{target.labels[1]}'" if task.classes == 2 else "them to be in sorted order"
            sentences.append(
                f"It numbers its classes, and the audit took {taken}. Give each class of '{target.name}' the model's "
                "number for it in `data.labels`."
            )
        sentences.append("If the guess was right, save its predictions as a column and name that in `model.scores`.")
        raise InputError(" ".join(sentences))


def refuse_percent_points(predicted: np.ndarray, y: np.ndarray, dataset: Dataset, scores: str | None = None) -> None:
    """Reading 12% as 0.12 is a guess, which was wrong if the other side of the comparison is in percent points."""
    divided = facts_of(dataset.source.notes, "percent").get("columns", [])
    sides = [(dataset.target.name, y, predicted, "predictions"), (scores, predicted, y, "outcomes")]
    for (name, fractions, others, what), (other_name, *_) in zip(sides, sides[::-1], strict=True):
        is_far_smaller = np.nanmean(np.abs(others)) > PERCENT_RATIO * np.nanmean(np.abs(fractions))
        if name in divided and other_name not in divided and is_far_smaller:
            raise InputError(
                f"The audit read the percentages in '{name}' as fractions of 1, so that 12% is 0.12, and the {what} "
                f"seem to be in percent points. Write '{name}' without the percent sign, in the unit of the {what}."
            )


def _is_best_pairing(predictions: Predictions) -> bool:
    """Of many classes, two can be swapped while the whole stays better than chance."""
    present = np.unique(predictions.y)
    means = [predictions.values[predictions.y == one].mean(axis=0) for one in present]
    return bool((linear_sum_assignment(means, maximize=True)[1] == present).all())
