"""Any fitted model behind scikit-learn's methods, with only those that its answers deserve."""

from collections.abc import Callable
from dataclasses import dataclass
from functools import partial
from types import SimpleNamespace
from typing import Any

import numpy as np
import pandas as pd
from scipy.optimize import linear_sum_assignment

from reportgen.data.scores import CERTAINTY
from reportgen.data.target import find_label
from reportgen.errors import InputError
from reportgen.models import boosters, parts, regressions
from reportgen.models.boosters import Scale
from reportgen.models.estimator import typed_labels
from reportgen.sources.frames import spell

SUM_TOLERANCE = 0.01
"""A wrapper may round its probabilities, so that a row's need not add up to exactly 1."""
_SAY_WHICH = "Have it answer with its scores alone, or save them as a column and name that in `model.scores`."


@dataclass(frozen=True, eq=False)
class Output:
    """The richest answer that a model gives."""

    method: Callable[[pd.DataFrame], Any]
    scale: Scale | None = None
    """None where only the answers can tell."""
    labels: Callable[[pd.DataFrame], Any] | None = None
    """Its `predict`, if that is another method."""

    def __call__(self, rows: pd.DataFrame) -> np.ndarray:
        return np.asarray(_in_order(self.method, rows)).reshape(len(rows), -1)


def _in_order(method: Callable[[pd.DataFrame], Any], rows: pd.DataFrame) -> Any:
    """An answer that has the rows' index goes by it, unless that is a column of theirs which counts from 0."""
    answers = method(rows)
    if len(answers) != len(rows):
        raise InputError(f"The fitted model gives {len(answers):,} answers for {len(rows):,} rows.")
    if not isinstance(answers, pd.Series | pd.DataFrame) or answers.index.equals(rows.index):
        return answers
    is_theirs = rows.index.isin(answers.index).all()
    is_column = any(answers.index.equals(pd.Index(values)) for _, values in rows.items())
    return answers.loc[rows.index] if is_theirs and not is_column else answers


def output_of(model: Any) -> Output:
    if regressions.is_results(model):
        return Output(*regressions.output(model))
    if native := boosters.native_output(model):
        return Output(*native)
    predict = getattr(model, "predict", None)
    if hasattr(model, "predict_proba"):
        return Output(
            model.predict_proba, "margins" if boosters.gives_margins(parts.last_step(model)) else None, predict
        )
    if hasattr(model, "decision_function"):
        return Output(model.decision_function, "margins", predict)
    return Output(model.predict)


def own_classes(model: Any) -> list[Any] | None:
    classes = regressions.classes(model) if regressions.is_results(model) else getattr(model, "classes_", None)
    return None if classes is None or not len(classes) else np.asarray(classes).tolist()


def as_regressor(output: Output, rows: pd.DataFrame) -> Any:
    predict = Output(output.labels) if output.labels else output
    if (width := predict(rows).shape[1]) > 1:
        raise InputError(f"The fitted model answers with {width} columns. {_SAY_WHICH}")
    return SimpleNamespace(predict=predict)


def as_classifier(model: Any, output: Output, rows: pd.DataFrame, labels: tuple[str, ...]) -> Any:
    """If neither the model nor its answers name the table's `labels`, its classes are 0, 1 and so on."""
    is_array = not isinstance(output.method(rows), pd.Series | pd.DataFrame)
    output, named = _without_labels(output, rows, labels)
    answers, classes = output(rows), named or own_classes(model)
    scale, width = output.scale or _scale_of(answers, model, labels), max(2, answers.shape[1])
    is_usual = (scale == "probabilities" and answers.shape[1] > 1) or not hasattr(model, "predict_proba")
    if classes and is_usual and is_array and parts.is_scikit_learns(model):
        return model
    predict = (
        output if scale == "labels" and answers.shape[1] == 1 else output.labels and partial(_in_order, output.labels)
    )
    called = np.ravel(predict(rows)) if predict else np.empty(0)
    scores = partial(_probabilities if scale == "probabilities" else _margins, output, scale)
    has_scores = predict is not output and width == len(classes or labels)
    if classes is None:
        classes = _classes_called(called, scores(rows) if has_scores else None, labels)
    if len(called) != len(rows) or not set(called.tolist()) <= set(classes):
        if not has_scores:
            raise InputError(
                f"The fitted {parts.name_of(model)} gives neither the table's classes nor a score for each of the "
                f"{len(labels)}. Save its predictions as a column, and name that in `model.scores`."
            )
        predict = partial(_likeliest, scores, np.array(classes))
    methods = {"predict_proba" if scale == "probabilities" else "decision_function": scores}
    return SimpleNamespace(
        classes_=np.array(classes), predict=predict, **methods if has_scores and scale != "labels" else {}
    )


def _without_labels(output: Output, rows: pd.DataFrame, labels: tuple[str, ...]) -> tuple[Output, list[Any] | None]:
    """Several columns need not be a score for each class. Gives the scores, and their classes if they name them."""
    table = pd.DataFrame(_in_order(output.method, rows)).infer_objects()
    if table.shape[1] == 1:
        return output, None
    are_called = np.array([_holds_classes(values, labels) for _, values in table.items()])
    if output.scale is None and are_called.sum() == 1 and not _is_distribution(table):
        called, rest = int(are_called.argmax()), np.flatnonzero(~are_called)
        if len(rest) == 1 and not _is_cut(table.iloc[:, called], table.iloc[:, rest[0]]):
            raise InputError(
                "The fitted model answers with a class and a score that does not rise with it, and which may be the "
                f"confidence in whichever class was predicted. {_SAY_WHICH}"
            )
        output = Output(partial(_columns, output.method, rest), None, partial(_columns, output.method, called))
        table = table.iloc[:, rest]
    names = table.columns.tolist()
    are_numbered = pd.api.types.is_integer_dtype(table.columns) and table.columns.is_monotonic_increasing
    if len(names) == 1 or are_numbered:
        return output, None
    if {find_label(spell(name), labels) for name in names} == set(labels):
        return output, names
    if output.scale is None and not _is_distribution(table):
        raise InputError(
            f"The fitted model answers with {len(names)} columns that neither add up to 1 nor are named after the "
            f"classes. {_SAY_WHICH}"
        )
    return output, None


def _holds_classes(values: pd.Series, labels: tuple[str, ...]) -> bool:
    return values.dtype.kind not in "iuf" or (1 < values.nunique() <= len(labels) and not (values % 1).any())


def _is_distribution(table: pd.DataFrame) -> bool:
    return all(dtype.kind in "iufb" for dtype in table.dtypes) and are_probabilities(table.to_numpy(float))


def _is_cut(called: pd.Series, scores: pd.Series) -> bool:
    """Whether a threshold on the scores gives the classes. Of numbered classes, the higher must lie above it."""
    spans = scores.groupby(called).agg(["min", "max"])
    spans = spans if called.dtype.kind in "iufb" else spans.sort_values("min")
    return len(spans) == 2 and bool(spans["max"].iloc[0] <= spans["min"].iloc[1])


def _columns(method: Callable[[pd.DataFrame], Any], positions: int | np.ndarray, rows: pd.DataFrame) -> Any:
    return pd.DataFrame(method(rows)).iloc[:, positions].infer_objects()


def _scale_of(answers: np.ndarray, model: Any, labels: tuple[str, ...]) -> Scale:
    if answers.dtype.kind not in "iuf" and pd.api.types.infer_dtype(answers.ravel()) != "floating":
        return "labels"
    values = answers.astype(float)
    # A deep tree does mean its probabilities of 0 and 1.
    is_certain = np.isin(values, (0, 1)).all() and not (
        hasattr(model, "predict_proba") and parts.is_scikit_learns(model)
    )
    is_numbered = values.shape[1] == 1 and not (values % 1).any() and len(np.unique(values)) <= len(labels)
    return "labels" if is_certain or is_numbered else "probabilities" if are_probabilities(values) else "margins"


def are_probabilities(values: np.ndarray) -> bool:
    adds_up = values.shape[1] == 1 or not (np.abs(values.sum(axis=1) - 1) > SUM_TOLERANCE).any()
    return adds_up and not ((values < 1 - CERTAINTY) | (values > CERTAINTY)).any()


def _probabilities(output: Output, scale: Scale, rows: pd.DataFrame) -> np.ndarray:
    values = output(rows).astype(float)
    if not are_probabilities(values):
        raise InputError(
            "The fitted model's probabilities lie outside 0 to 1 for a few rows. Mend it, or leave them out."
        )
    return np.column_stack([1 - values, values]) if values.shape[1] == 1 else values


def _margins(output: Output, scale: Scale, rows: pd.DataFrame) -> np.ndarray:
    """One for each class. A regression on 0 and 1 turns to the second class at a half."""
    values = output(rows).astype(float) - (0.5 if scale == "numbers" else 0)
    values = np.diff(values) if values.shape[1] == 2 else values
    return np.column_stack([-values, values]) if values.shape[1] == 1 else values


def _likeliest(scores: Callable[[pd.DataFrame], np.ndarray], classes: np.ndarray, rows: pd.DataFrame) -> np.ndarray:
    return classes[scores(rows).argmax(axis=1)]


def _classes_called(called: np.ndarray, scores: np.ndarray | None, labels: tuple[str, ...]) -> list[Any]:
    """Where `predict` names the table's classes, each belongs to the score that is highest when it is named."""
    numbered, distinct = list(range(len(labels))), pd.unique(called)[: len(labels) + 1].tolist()
    named = {find_label(spell(value), labels): value for value in distinct}
    if not named or None in named or set(labels) == set(map(str, numbered)):
        return numbered
    classes = [named.get(label, typed) for label, typed in zip(labels, typed_labels(labels).tolist(), strict=True)]
    if scores is None:
        return classes
    means = [scores[called == one].sum(axis=0) / max(1, np.sum(called == one)) for one in classes]
    return [classes[position] for position in linear_sum_assignment(np.transpose(means), maximize=True)[1]]
