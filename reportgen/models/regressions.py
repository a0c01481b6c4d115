"""What the results of statsmodels do differently from scikit-learn. It is not imported here."""

import re
from collections.abc import Callable, Hashable
from typing import Any

import numpy as np
import pandas as pd

from reportgen.errors import InputError
from reportgen.models.boosters import Scale
from reportgen.models.parts import comes_from

_OF_CLASSES = {"BinaryModel", "MultinomialModel", "OrderedModel", "Binomial"}
"""The models, and the family of a GLM, that predict probabilities."""


def is_results(model: Any) -> bool:
    return comes_from(model, "statsmodels") and hasattr(model, "params")


def lost_names(model: Any) -> bool:
    """Without a formula, `remove_data` takes the columns' names away with the data."""
    return is_results(model) and model.model.exog_names is None


def feature_names(results: Any) -> list[str]:
    """The columns that a formula mentions, or else those of the design matrix without its constant."""
    if terms := _terms(results):
        columns = map(str, results.model.data.frame)
        return [name for name in columns if _mentions(terms, name)]
    return [name for position, name in enumerate(_design(results)) if position != _constant(results)]


def transform_of(results: Any, target: str) -> str | None:
    """The left side of a formula that does more to the target than name it, without any level that it quotes."""
    outcome = str(getattr(results.model, "formula", None) or "").partition("~")[0].strip()
    outcome = re.sub(r"""\bQ\((['"])(.*?)\1\)""", r"\2", outcome)
    if not _mentions(outcome, target) or re.fullmatch(rf"(C\(\s*)?{re.escape(target)}\s*(,.*)?(?(1)\))", outcome):
        return None
    return re.sub(r"""(['"]).*?\1""", "...", outcome)


def formula_levels(results: Any) -> dict[Hashable, list[Any]]:
    """A formula keeps the frame that it was fitted on, and takes text and whatever is in `C()` as categories."""
    if not (terms := _terms(results)):
        return {}
    return {
        name: list(values.astype("category").cat.categories)
        for name, values in results.model.data.frame[feature_names(results)].items()
        if values.dtype.kind == "O" or re.search(rf"""\bC\(\s*(Q\(['"])?{re.escape(name)}['"]?\s*[,)]""", terms)
    }


def output(results: Any) -> tuple[Callable[[pd.DataFrame], Any], Scale]:
    model = results.model
    if any(np.any(getattr(model, name, None)) for name in ("offset", "exposure")):
        raise InputError(
            "The model was fitted with an offset or an exposure, and does not say which column held it. Save its "
            "predictions as a column, and name that in `model.scores`."
        )

    def predict(rows: pd.DataFrame) -> Any:
        if _terms(results):
            return results.predict(rows).reindex(rows.index)
        design, constant = rows.to_numpy(float), _constant(results)
        return results.predict(design if constant is None else np.insert(design, constant, 1, axis=1))

    kinds = {kind.__name__ for one in (model, getattr(model, "family", None)) for kind in type(one).__mro__}
    return predict, "probabilities" if kinds & _OF_CLASSES else "numbers"


def classes(results: Any) -> list[Any] | None:
    """In the order of the predicted probabilities, of which a single one is that of the second class."""
    model = results.model
    if hasattr(model, "labels"):
        return list(model.labels)
    by_code = getattr(model, "_ynames_map", None)
    if by_code is None and not (_terms(results) and isinstance(model.data.ynames, list)):
        return None
    names = list(by_code.values()) if by_code else model.data.ynames[::-1]  # of two columns, a GLM predicts the first
    if not _terms(results):
        return names
    # A formula turns an outcome in words into one column for each, such as y[no] and y[yes].
    matches = [re.fullmatch(r".*?\[(.*)\]", name) for name in names]
    return [match[1] for match in matches if match] if all(matches) else names if by_code else None


def _mentions(formula: str, name: str) -> bool:
    return bool(re.search(rf"(?<![\w.]){re.escape(name)}(?![\w(])", formula))


def _terms(results: Any) -> str:
    return str(getattr(results.model, "formula", None) or "").partition("~")[2]


def _design(results: Any) -> list[str]:
    """Some models list further parameters, such as thresholds, after the names of their columns."""
    model = results.model
    width = len(results.params) - getattr(model, "k_extra", 0) if model.exog is None else model.exog.shape[1]
    return (
        [f"x{position}" for position in range(width)] if lost_names(results) else [*map(str, model.exog_names)][:width]
    )


def _constant(results: Any) -> int | None:
    position, design = results.model.data.const_idx, results.model.exog
    return None if position is None or (design is not None and design[0, position] != 1) else int(position)
