"""Running a user's model without showing what it says, since its errors, warnings and logs can quote cells."""

import io
import logging
import traceback
import warnings
from collections.abc import Callable, Iterator
from contextlib import contextmanager, redirect_stderr, redirect_stdout, suppress
from pathlib import Path
from typing import Any

import numpy as np
import pandas as pd

from reportgen.errors import InputError
from reportgen.faults import is_out_of_memory
from reportgen.models.levels import known_levels

_NAMES_SHOWN = 5
_TEXTS_TRIED = 20
"""Each try may be a whole fit."""


@contextmanager
def silenced() -> Iterator[None]:
    disabled = logging.root.manager.disable
    logging.disable()
    try:
        with redirect_stdout(io.StringIO()), redirect_stderr(io.StringIO()), warnings.catch_warnings(action="ignore"):
            yield
    finally:
        logging.disable(disabled)


@contextmanager
def contained(explain: Callable[[Exception], str]) -> Iterator[None]:
    """Silence the model, and raise our own words in place of its error."""
    with silenced():
        try:
            yield
        except InputError:
            raise
        except Exception as error:
            if is_out_of_memory(error):
                raise MemoryError from None
            raise InputError(explain(error)) from None


def described(error: Exception) -> str:
    """The error's type, and the innermost step or else the line that raised it."""
    frames = list(traceback.walk_tb(error.__traceback__))
    owners = [frame.f_locals.get("self") for frame, _ in frames]
    steps = [one for one in owners if hasattr(type(one), "transform") or hasattr(type(one), "predict")]
    steps = [one for one in steps if not type(one).__module__.startswith(("reportgen.", "pandas"))]
    frame, line = frames[-1]
    place = f"in {type(steps[-1]).__name__}" if steps else f"at {Path(frame.f_code.co_filename).name}:{line}"
    return f"{type(error).__name__} {place}"


def likely_causes(model: Any, rows: pd.DataFrame, attempt: Callable[[pd.DataFrame], object]) -> str:
    """Sentences on what `attempt` stumbles over, found by mending the rows until it succeeds, if it does."""
    with suppress(Exception):  # a second error would carry the first one's text along
        return _causes(model, rows, attempt)
    return ""


def _causes(model: Any, rows: pd.DataFrame, attempt: Callable[[pd.DataFrame], object]) -> str:
    known = {one.label: one.levels for one in known_levels(model, rows) if one.is_direct and one.levels is not None}
    faults = [(cause, label) for label in rows for cause in _mends(rows[label], known.get(label))]

    def succeeds(mended: list[tuple[str, Any]]) -> bool:
        trial = rows.copy()
        for cause, label in mended:
            trial[label] = _mends(rows[label], known.get(label))[cause](trial[label])
        with suppress(Exception):
            attempt(trial)
            return True
        return False

    # Text is a fault in some columns and wanted in others, so each column of it is also tried alone.
    others = [fault for fault in faults if fault[0] != _TEXT]
    texts = [fault for fault in faults if fault[0] == _TEXT]
    tries = [others, faults, *([*others, fault] for fault in texts[:_TEXTS_TRIED])]
    needed = next(filter(succeeds, tries), [])
    for fault in list(needed):
        if succeeds(fewer := [one for one in needed if one != fault]):
            needed = fewer
    by_cause = {cause: [label for other, label in needed if other == cause] for cause, _ in needed}
    return "".join(f" {cause.format(quoted(labels))}" for cause, labels in by_cause.items())


def quoted(labels: list[Any]) -> str:
    more = f" and {len(labels) - _NAMES_SHOWN:,} more" if len(labels) > _NAMES_SHOWN else ""
    return ", ".join(f"'{label}'" for label in labels[:_NAMES_SHOWN]) + more


_UNKNOWN = "It does not accept the unknown levels in {}: leave those rows out, or have its encoder ignore them."
_MISSING = "It does not accept the missing values in {}: fill them in as for its training, or leave those rows out."
_INFINITE = "It does not accept the infinite values in {}."
_TEXT = "It wants numbers in {}, where the table has text or dates: convert them as for its training."


def _mends(values: pd.Series, levels: list[Any] | None) -> dict[str, Callable[[pd.Series], pd.Series]]:
    """What may be wrong with a column, and for each a change that would remove it."""
    mends: dict[str, Callable[[pd.Series], pd.Series]] = {}
    present = values.dropna()
    if levels is not None and not present.isin(levels).all():
        mends[_UNKNOWN] = lambda one: one.astype(object).where(one.isin(levels) | one.isna(), levels[0]).infer_objects()
    if len(present) < len(values):
        mends[_MISSING] = lambda one: one.ffill().bfill() if len(present) else pd.Series(0, one.index)
    if values.dtype.kind == "f" and np.isinf(present).any():
        mends[_INFINITE] = lambda one: one.replace([np.inf, -np.inf], 0)
    if levels is None and values.dtype.kind not in "iufb":
        mends[_TEXT] = lambda one: pd.Series(1.0, one.index)
    return mends
