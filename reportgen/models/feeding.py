"""The frame that a fitted model gets: what pandas would read, unless the model shows that it was fitted on another."""

from collections.abc import Callable, Hashable
from contextlib import suppress
from dataclasses import dataclass
from functools import cached_property
from itertools import combinations
from typing import Any

import numpy as np
import pandas as pd

from reportgen.data import originals
from reportgen.data.readings import Readings
from reportgen.errors import InputError
from reportgen.models import boosters, parts
from reportgen.models.boosters import Codes
from reportgen.models.experiment import Experiment
from reportgen.models.levels import KnownLevels, as_levels, known_levels
from reportgen.models.trained import TrainedModel

TRIAL_ROWS = 2000
"""Enough to see whether a model runs, and whether shuffling a column moves any prediction."""
MAX_UNKNOWN_SHARE = 0.5
"""If more rows than this have a level that the model does not know, the column is coded differently."""
COMMON_SHARE, COMMON_ROWS = 0.01, 3
"""Rarer levels count towards that only if they are spelt differently, since names and keys are new in any table."""
PROBE_LEVELS, PROBE_ROWS = 50, 20
"""So many levels are each tried in so many rows, to see which of them the model tells apart."""
_MADE_UP_LEVEL = 987_654_321
_KINDS = ("dates", "numbers", "category", "text")
"""The other readings of a column, the likeliest first."""
_RECODE = (
    "so the column seems to be coded differently than in its training. Code it the same way. If the levels really are "
    "new, save the model's predictions as a column and name that in `model.scores`."
)

Changes = dict[Hashable, pd.Series]


@dataclass(frozen=True, eq=False)
class Feeder:
    model: Any
    answer: Callable[[pd.DataFrame], np.ndarray]
    names: dict[Hashable, str]
    experiment: Experiment

    @cached_property
    def readings(self) -> dict[Hashable, Readings]:
        dataset, config = self.experiment.dataset, self.experiment.config.data
        return {label: Readings.of(dataset, name, config) for label, name in self.names.items()}

    @cached_property
    def trial(self) -> np.ndarray:
        """A sample of the scored rows, and a row with a gap for each column that has one."""
        test = self.experiment.dataset.test
        gaps = [test.index[one.column.gaps[test.index]][:1] for one in self.readings.values()]
        return np.unique(np.concatenate([test.take(test.sample(TRIAL_ROWS)).index, *gaps]))

    def frame(self) -> tuple[pd.DataFrame, list[str]]:
        """All rows of the dataset, and the columns whose codes had to be guessed."""
        dataset = self.experiment.dataset
        if isinstance(self.model, TrainedModel):  # it was fitted on the audit's own reading
            columns = {label: originals.cells_and_column(dataset, name) for label, name in self.names.items()}
            return pd.DataFrame({label: originals.as_it_stands(*pair) for label, pair in columns.items()}), []
        frame = pd.DataFrame({label: one.default for label, one in self.readings.items()})
        known = {one.label: one for one in known_levels(self.model, frame.iloc[self.trial]) if one.is_direct}
        frame = _changed(frame, {label: self._recoded(one) for label, one in known.items()})
        others = [label for label in frame if label not in known]
        if not self.runs(frame):
            options = {label: self.readings[label].alternatives() for label in others}
            frame = _changed(frame, self._changes_needed(frame, options))
        for label in others:
            frame[label] = self._best_understood(frame, label)
        as_given = [one for one in known_levels(self.model, frame.iloc[self.trial]) if one.levels and not one.is_direct]
        for one in as_given:
            self._require_known(one.label, one.arriving, one.levels or [])
        self._require_heeded(frame.iloc[self.trial].reset_index(drop=True))
        return frame, [self.names[label] for label, one in known.items() if one.levels is None]

    def runs(self, frame: pd.DataFrame) -> bool:
        with suppress(Exception):
            self.answer(frame.iloc[self.trial].reset_index(drop=True))
            return True
        return False

    def _recoded(self, known: KnownLevels) -> pd.Series:
        readings, scored = self.readings[known.label], self.experiment.dataset.test.index
        if known.levels is None:
            return self._with_guessed_codes(readings.default, known.label, known.codes or Codes(0))
        values = as_levels(readings, known.levels, scored)
        self._require_known(known.label, values.iloc[scored], known.levels)
        if not known.wants_category:
            return values
        codes = pd.Index(known.levels).get_indexer(values.astype(object))  # a new level is a missing one
        return pd.Series(pd.Categorical.from_codes(codes, known.levels))

    def _with_guessed_codes(self, values: pd.Series, label: Hashable, codes: Codes) -> pd.Series:
        """The codes are those of the user's own dtype, or else of the development sample's sorted levels."""
        dataset = self.experiment.dataset
        is_declared = isinstance(values.dtype, pd.CategoricalDtype)
        sample = values if is_declared else values.iloc[dataset.train.index].astype("category")
        levels = sample.cat.categories
        is_checked = codes.are_checked and len(levels) == codes.fewest
        if len(levels) < codes.fewest or not (is_declared or is_checked or dataset.split.own_test_file):
            raise InputError(
                f"The model knows the levels of '{self.names[label]}' only by their codes, since XGBoost "
                + ("garbles levels that are not ASCII" if codes.are_checked else "stores no levels before version 3.1")
                + ", and the table does not show which level had which code. Give the training rows as `data.path` and "
                "these as `data.test_path`, or give a DataFrame or a Parquet file in which the column has the "
                "categories of the training rows."
            )
        return pd.Series(pd.Categorical.from_codes(levels.get_indexer(values.astype(object)), levels))

    def _require_known(self, label: Hashable, values: pd.Series, levels: list[Any]) -> None:
        counts = values.astype(object).value_counts()
        unknown = counts[~counts.index.isin(levels)]
        none_known, spellings = len(unknown) == len(counts), {str(level).casefold() for level in levels}
        is_other_type = none_known and not _shapes(unknown.index) & _shapes(levels)
        is_common = unknown >= max(COMMON_ROWS, 0 if none_known else COMMON_SHARE * counts.sum())
        is_misspelt = np.array([str(level).casefold() in spellings for level in unknown.index], bool)
        if unknown[is_common | is_misspelt | is_other_type].sum() <= MAX_UNKNOWN_SHARE * counts.sum():
            return
        if label in self.readings and self.readings[label].column.kind == "date" and not is_other_type:
            return  # later rows have later dates
        name = self.names.get(label, label)
        raise InputError(
            f"The model does not know the level of '{name}' in {unknown.sum():,} of {counts.sum():,} rows, {_RECODE}"
        )

    def _require_heeded(self, rows: pd.DataFrame) -> None:
        """CatBoost hashes its levels, and a wrapper may respell them, so ours are known only if they have an effect."""
        for one in (one for held in parts.held_by(self.model) for one in known_levels(held, rows)):
            if one.levels and one.is_direct and self._has_no_effect(rows, one.label):
                self._require_known(one.label, one.arriving, one.levels)
        for label in boosters.catboost_categories(parts.unwrapped(self.model), rows):
            counts = rows[label].value_counts()
            repeats = counts[counts >= COMMON_ROWS].sum() > MAX_UNKNOWN_SHARE * len(rows)
            if repeats and self.readings[label].column.kind != "date" and self._has_no_effect(rows, label):
                raise InputError(f"The model uses '{self.names[label]}' and responds to none of its levels, {_RECODE}")

    def _has_no_effect(self, rows: pd.DataFrame, label: Hashable) -> bool:
        made_up = pd.Series(str(_MADE_UP_LEVEL), rows.index, "category" if rows[label].dtype == "category" else None)
        with suppress(Exception):
            return np.array_equal(self.answer(rows), self.answer(_changed(rows, {label: made_up})))
        return False

    def _changes_needed(self, frame: pd.DataFrame, options: dict[Hashable, dict[str, pd.Series]]) -> Changes:
        """The fewest other readings with which the model runs, such as dates in place of their text."""
        if self._takes_categories(frame):
            for label in options:
                if frame[label].dtype.kind == "O":
                    options[label]["category"] = frame[label].astype("category")
        kinds = [kind for kind in _KINDS if any(kind in found for found in options.values())]
        together = [
            {label: found[kind] for kind in chosen[::-1] for label, found in options.items() if kind in found}
            for size in range(1, len(kinds) + 1)
            for chosen in combinations(kinds, size)
        ]
        alone = [{label: values} for label, found in options.items() for values in found.values()]
        changes = next((one for one in (*together, *alone) if self.runs(_changed(frame, one))), {})
        for label in list(changes):
            fewer = {other: values for other, values in changes.items() if other != label}
            changes = fewer if self.runs(_changed(frame, fewer)) else changes
        return changes

    def _takes_categories(self, frame: pd.DataFrame) -> bool:
        """Whether it wraps a booster that finds its own codes for a column of the dtype `category`."""
        inner = [one for held in parts.held_by(self.model) for one in known_levels(held, frame.iloc[self.trial])]
        return any(one.wants_category for one in inner) and all(one.levels is not None for one in inner)

    def _best_understood(self, frame: pd.DataFrame, label: Hashable) -> pd.Series:
        """CatBoost and wrappers do not list their levels. They knew 01, and not 1, if they tell more apart that way."""
        readings, values = self.readings[label], frame[label]
        if not readings.is_respelled or not values.astype(object).equals(readings.default.astype(object)):
            return values
        written, is_category = readings.text.mask(values.isna()), values.dtype == "category"
        written = written.astype("category") if is_category else written
        examples = written.iloc[self.trial].dropna().drop_duplicates().index[:PROBE_LEVELS]
        base = frame.iloc[self.trial[:PROBE_ROWS]]

        def told_apart(column: pd.Series) -> int:
            levels = column.iloc[examples].tolist()
            made_up = type(levels[0])(_MADE_UP_LEVEL)
            for tried in ([*levels, made_up], levels):  # a model may refuse a level that it does not know
                rows = pd.concat([base] * len(tried), ignore_index=True)
                rows[label] = pd.Series(np.repeat(tried, len(base)), dtype="category" if is_category else None)
                with suppress(Exception):
                    answers = pd.DataFrame(self.answer(rows).reshape(len(tried), -1))
                    return len(answers.drop_duplicates()) + (tried is levels)
            return 0

        return written if len(examples) and told_apart(written) > told_apart(values) > 0 else values


def _changed(frame: pd.DataFrame, changes: Changes) -> pd.DataFrame:
    return pd.DataFrame({label: changes.get(label, values) for label, values in frame.items()})


def _shapes(levels: Any) -> set[str]:
    """How levels are written, as 9-9 for 2024-01 and a for a word."""
    return set(
        pd.Series(list(map(str, levels))).str.replace(r"[^\W\d]+", "a", regex=True).str.replace(r"\d+", "9", regex=True)
    )
