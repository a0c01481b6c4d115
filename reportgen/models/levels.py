"""The levels that a fitted model knows, and the table's values spelled as those."""

from collections.abc import Hashable, Iterator
from contextlib import suppress
from dataclasses import dataclass
from datetime import date
from typing import Any

import numpy as np
import pandas as pd
from sklearn.compose import ColumnTransformer

from reportgen.data.readings import Readings
from reportgen.errors import InputError
from reportgen.models import boosters, regressions
from reportgen.models.parts import comes_from, unwrapped
from reportgen.sources.frames import spell


@dataclass(frozen=True, eq=False)
class KnownLevels:
    label: Hashable
    levels: list[Any] | None
    """None if the model kept only their codes."""
    arriving: pd.Series
    """The values that reach the step which knows them."""
    is_direct: bool
    """Whether those are a column of the table, which earlier steps have at most filled in."""
    wants_category: bool = False
    codes: boosters.Codes | None = None


def known_levels(model: Any, rows: pd.DataFrame) -> list[KnownLevels]:
    """The rows are passed through the model's steps, as far as those accept them."""
    return list(_within(model, rows, list(rows), rows))


def _within(step: Any, given: Any, labels: list[Any], rows: pd.DataFrame) -> Iterator[KnownLevels]:
    step = unwrapped(step)
    with suppress(Exception):  # the model's own prediction will fail too, and be explained then
        if hasattr(step, "steps"):
            for inner in [one for _, one in step.steps if one not in (None, "passthrough")]:
                yield from _within(inner, given, labels, rows)
                given = inner.transform(given)
                labels = _labels_after(inner, given, labels)
        elif isinstance(step, ColumnTransformer):
            frame = _framed(given, labels)
            for name, inner, _ in step.transformers_:
                part = frame.iloc[:, step._transformer_to_input_indices[name]]
                yield from _within(inner, part, list(part), rows)
        elif hasattr(step, "named_estimators_") or hasattr(step, "transformer_list"):
            for inner in dict(getattr(step, "named_estimators_", None) or step.transformer_list).values():
                yield from _within(inner, given, labels, rows)
        else:
            yield from _of_step(step, given, labels, rows)


def _of_step(step: Any, given: Any, labels: list[Any], rows: pd.DataFrame) -> Iterator[KnownLevels]:
    booster, encoder = boosters.booster_of(step), getattr(step, "_preprocessor", None)
    found: dict[Hashable, Any] = {}
    if encoder is not None:  # of histogram gradient boosting
        yield from _within(encoder, given, labels, rows)
    elif booster is not None and isinstance(given, pd.DataFrame):
        found = (boosters.xgboost_levels if comes_from(booster, "xgboost") else boosters.lightgbm_levels)(
            booster, given
        )
    elif regressions.is_results(step):
        found = regressions.formula_levels(step)
    elif hasattr(step, "categories_"):
        found = dict(zip(labels, step.categories_, strict=True))
    for label, known in found.items():
        arriving = _framed(given, labels)[label].set_axis(rows.index)
        is_direct = label in rows and bool((rows[label].isna() | (_objects(rows[label]) == _objects(arriving))).all())
        if isinstance(known, boosters.Codes):
            yield KnownLevels(label, None, arriving, is_direct, wants_category=True, codes=known)
        else:
            levels = [level for level in pd.Index(known).tolist() if not pd.isna(level)]
            yield KnownLevels(label, levels, arriving, is_direct, wants_category=booster is not None)


def _objects(values: pd.Series) -> np.ndarray:
    return values.astype(object).to_numpy(na_value=None)


def _framed(given: Any, labels: list[Any]) -> pd.DataFrame:
    return pd.DataFrame(given).set_axis(labels, axis=1)


def _labels_after(step: Any, output: Any, labels: list[Any]) -> list[Any]:
    if isinstance(output, pd.DataFrame):
        return list(output)
    with suppress(Exception):  # not every step names its outputs
        return list(step.get_feature_names_out(labels))
    return labels if output.shape[1] == len(labels) else list(range(output.shape[1]))


def as_levels(readings: Readings, levels: list[Any]) -> pd.Series:
    """The column, with each value that stands for one of the levels replaced by it. Others stay as they were read."""
    values = readings.default
    if levels and isinstance(levels[0], date):
        values = readings.alternatives().get("dates", values)
    if values.isin(levels).all():
        return values
    is_marked = "?" in levels and readings.format == "text" and readings.cells.texts is None  # see `parsing.MAX_LEVELS`
    codes, texts = pd.factorize(readings.text.fillna("?") if is_marked else readings.text, use_na_sentinel=False)
    read = values.iloc[np.unique(codes, return_index=True)[1]].tolist()
    own = {level: level for level in levels}
    exact = [
        own.get(value if isinstance(value, str) else text, own.get(value))
        for text, value in zip(texts, read, strict=True)
    ]
    # A stray " basic" beside "basic" is new to the model, as it would be in use. Only absent levels can be misspelt.
    in_use = set(exact)
    absent: dict[Any, list[Any]] = {}
    for level in levels:
        if level not in in_use or not isinstance(level, str):
            absent.setdefault(_meaning(level), []).append(level)
    are_texts, recoded = all(isinstance(level, str) for level in levels), []
    for text, value, level in zip(texts, read, exact, strict=True):
        alike = [] if level is not None or pd.isna(value) else absent.get(_meaning(value), [])
        if len(alike) > 1:
            raise InputError(
                f"The model knows several levels of '{readings.column.name}' that differ only in spelling, as 01 and 1 "
                "do, and the table does not tell them apart. Give that column as the text that it was fitted on."
            )
        is_new_text = are_texts and not (pd.isna(value) or isinstance(value, str))
        recoded.append(level if level is not None else alike[0] if alike else text if is_new_text else value)
    if all(new is old or (type(new) is type(old) and new == old) for new, old in zip(recoded, read, strict=True)):
        return values
    return pd.Series(np.array(recoded, object)[codes], values.index, object).infer_objects()


def _meaning(value: Any) -> Any:
    """What is left of a value whichever way pandas reads it: " 01", "1.0" and 1 are the same."""
    text = spell(value).strip()
    if text.isdecimal():
        return int(text)
    with suppress(ValueError):
        return float(text.replace(",", ".") if isinstance(value, str) and text[-4:-3] != "," else text)
    return text.lower() if text.lower() in ("true", "false") else text
