"""The frame that a fitted model gets: what pandas would read, unless the model shows that it was fitted on another."""

from collections.abc import Callable, Hashable
from contextlib import suppress
from dataclasses import dataclass, replace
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
_MADE_UP_LEVEL, _MADE_UP_WORD = 987_654_321, "qzx"
_KINDS = ("levels", "dates", "numbers", "category", "text")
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
    is_development: bool = False
    """Whether it feeds the development sample, and not the rows that are scored."""

    @cached_property
    def readings(self) -> dict[Hashable, Readings]:
        dataset, config = self.experiment.dataset, self.experiment.config.data
        return {label: Readings.of(dataset, name, config, self.is_development) for label, name in self.names.items()}

    @cached_property
    def other(self) -> "Feeder":
        """That of the other file, or of the same one if there is no other."""
        has_two = self.experiment.dataset.split.own_test_file
        return replace(self, is_development=not self.is_development) if has_two else self

    @cached_property
    def trial(self) -> np.ndarray:
        """A sample of the rows, and a row with a gap for each column that has one."""
        rows = self.experiment.dataset.train if self.is_development else self.experiment.dataset.test
        gaps = [one.rows.index[one.column.gaps][:1] for one in self.readings.values()]
        return np.unique(np.concatenate([rows.take(rows.sample(TRIAL_ROWS)).index, *gaps]))

    def frame(self) -> tuple[pd.DataFrame, list[str]]:
        """The rows of its file, and the columns whose codes had to be guessed."""
        dataset = self.experiment.dataset
        if isinstance(self.model, TrainedModel):  # it was fitted on the audit's own reading
            columns = {label: originals.cells_and_column(dataset, name) for label, name in self.names.items()}
            return pd.DataFrame({label: originals.as_it_stands(*pair) for label, pair in columns.items()}), []
        frame = pd.DataFrame({label: one.default for label, one in self.readings.items()})
        known = {one.label: one for one in known_levels(self.model, self.tried(frame)) if one.is_direct}
        frame = _changed(frame, {label: self._recoded(one) for label, one in known.items()})
        others = [label for label in frame if label not in known]
        held = {
            one.label: as_levels(self.readings[one.label], one.levels)
            for one in self._held_levels(frame)
            if one.levels and one.is_direct and one.label in others
        }
        if not self.runs(frame):
            options = {label: self.readings[label].alternatives() for label in others}
            for label, values in held.items():
                options[label]["levels"] = values
            frame = _changed(frame, self._changes_needed(frame, options))
        for label in others:
            frame[label] = self._best_understood(frame, label, held.get(label))
        if not self.is_development:
            self._require_understood(self.tried(frame))
        return frame, [self.names[label] for label, one in known.items() if one.levels is None]

    def development(self, scored: pd.DataFrame) -> pd.DataFrame:
        """A gap makes floats of whole numbers. If the model minds that, it gets the rows without one, as integers."""
        frame = self.other.frame()[0]
        whole = {label: scored[label].dtype for label in frame if scored[label].dtype.kind in "iu"}
        whole = {label: dtype for label, dtype in whole.items() if _are_whole_floats(frame[label])}
        complete = frame.dropna(subset=list(whole))
        if not whole or complete.empty:
            return frame
        rows = complete[:TRIAL_ROWS]
        as_integers = self._answers(rows.astype(whole))
        minds = not (self.other.runs(frame) and _are_same(self._answers(rows), as_integers))
        return complete.astype(whole) if minds and as_integers is not None else frame

    def tried(self, frame: pd.DataFrame) -> pd.DataFrame:
        return frame.loc[self.trial].reset_index(drop=True)

    def runs(self, frame: pd.DataFrame) -> bool:
        return self._answers(self.tried(frame)) is not None

    def _answers(self, rows: pd.DataFrame) -> np.ndarray | None:
        """None if the model fails."""
        with suppress(Exception):
            return self.answer(rows.reset_index(drop=True))
        return None

    def _held_levels(self, frame: pd.DataFrame) -> list[KnownLevels]:
        return [one for held in parts.held_by(self.model) for one in known_levels(held, self.tried(frame))]

    def _recoded(self, known: KnownLevels) -> pd.Series:
        readings = self.readings[known.label]
        if known.levels is None:
            return self._with_guessed_codes(readings.default, known.label, known.codes or Codes(0))
        values = as_levels(readings, known.levels)
        if not self.is_development:
            self._require_known(known.label, values, known.levels)
        if not known.wants_category:
            return values
        return _as_category(values, pd.Index(known.levels))

    def _with_guessed_codes(self, values: pd.Series, label: Hashable, codes: Codes) -> pd.Series:
        """The codes are those of the user's own dtype, or else of the development sample's sorted levels."""
        dataset = self.experiment.dataset
        is_declared = isinstance(values.dtype, pd.CategoricalDtype)
        development = self if self.is_development else self.other
        sample = values if is_declared else development.readings[label].default.astype("category")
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
        if not is_declared and not values.isin(levels).any():  # one file was read as text, and the other as numbers
            values = as_levels(self.readings[label], levels.tolist())
        return _as_category(values, levels)

    def _require_understood(self, rows: pd.DataFrame) -> None:
        for one in known_levels(self.model, rows):
            if one.levels and not one.is_direct:
                self._require_known(one.label, one.arriving, one.levels)
        self._require_heeded(rows)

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
        answers = self._answers(rows)
        return answers is not None and _are_same(answers, self._answers(_changed(rows, {label: made_up})))

    def _changes_needed(self, frame: pd.DataFrame, options: dict[Hashable, dict[str, pd.Series]]) -> Changes:
        """The fewest other readings with which the model runs, such as dates in place of their text."""
        if self._takes_categories(frame):
            for label in options:
                if frame[label].dtype.kind == "O":
                    options[label]["category"] = options[label].get("levels", frame[label]).astype("category")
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
        inner = self._held_levels(frame)
        return any(one.wants_category for one in inner) and all(one.levels is not None for one in inner)

    def _best_understood(self, frame: pd.DataFrame, label: Hashable, held: pd.Series | None) -> pd.Series:
        """CatBoost and wrappers do not list their levels. They knew 01, and not 1, if they tell more apart that way.

        `held` is the column in the levels of a model inside the wrapper, which may or may not respell them for it.
        """
        readings, values = self.readings[label], frame[label]
        if not _are_alike(values, readings.default):
            return values
        probe, best = _Probe(self._answers, frame, self.trial, label), values
        if held is not None and not _are_alike(held, values) and probe.told_apart(held) >= probe.told_apart(values):
            best = held
        elif words := [word for word in readings.gap_words if probe.knows(word)]:
            best = readings.text.mask(values.isna() & ~readings.text.isin(words))
        else:
            for other in readings.spellings(self.other.readings[label]):
                best = other if probe.told_apart(other) > probe.told_apart(best) > 0 else best
        return best.astype("category") if values.dtype == "category" else best


@dataclass(frozen=True, eq=False)
class _Probe:
    """Tries levels of one column on a model, with all else the same."""

    answers: Callable[[pd.DataFrame], np.ndarray | None]
    frame: pd.DataFrame
    trial: np.ndarray
    label: Hashable

    def told_apart(self, column: pd.Series) -> int:
        """How many different answers a reading of the column gets, in the rows where it has no gap as it stands."""
        examples = self.frame.loc[self.trial, self.label].dropna().drop_duplicates().index[:PROBE_LEVELS]
        if not (levels := column.loc[examples].tolist()):
            return 0
        made_up = type(levels[0])(_MADE_UP_LEVEL) if type(levels[0]) in (int, float) else str(_MADE_UP_LEVEL)
        for tried in ([*levels, made_up], levels):  # a model may refuse a level that it does not know
            if (answers := self._with(tried)) is not None:
                return len(pd.DataFrame(answers.reshape(len(tried), -1)).drop_duplicates()) + (tried is levels)
        return 0

    def knows(self, word: str) -> bool:
        """Whether it is a level, and neither a gap nor new, to a model that treats all new levels alike."""
        own, gap, new, other = (self._with([one]) for one in (word, np.nan, str(_MADE_UP_LEVEL), _MADE_UP_WORD))
        return own is not None and _are_same(new, other) and not (_are_same(own, new) or _are_same(own, gap))

    @cached_property
    def _base(self) -> pd.DataFrame:
        """The fullest rows, since the model may refuse the gaps of another column."""
        rows = self.frame.loc[self.trial]
        return rows.iloc[np.argsort(rows.isna().sum(axis=1).to_numpy(), kind="stable")[:PROBE_ROWS]]

    def _with(self, levels: list[Any]) -> np.ndarray | None:
        rows = pd.concat([self._base] * len(levels), ignore_index=True)
        values = pd.Series(levels).repeat(len(self._base)).reset_index(drop=True)
        return self.answers(
            _changed(rows, {self.label: values.astype("category") if rows[self.label].dtype == "category" else values})
        )


def _are_same(answers: np.ndarray | None, others: np.ndarray | None) -> bool:
    return answers is others if answers is None or others is None else np.array_equal(answers, others)


def _are_alike(values: pd.Series, others: pd.Series) -> bool:
    return values is others or values.equals(others) or values.astype(object).equals(others.astype(object))


def _are_whole_floats(values: pd.Series) -> bool:
    return values.dtype.kind == "f" and bool((values.dropna() % 1 == 0).all())


def _as_category(values: pd.Series, levels: pd.Index) -> pd.Series:
    """A new level is a missing one."""
    return pd.Series(pd.Categorical.from_codes(levels.get_indexer(values.astype(object)), levels), values.index)


def _changed(frame: pd.DataFrame, changes: Changes) -> pd.DataFrame:
    return pd.DataFrame({label: changes.get(label, values) for label, values in frame.items()})


def _shapes(levels: Any) -> set[str]:
    """How levels are written, as 9-9 for 2024-01 and a for a word."""
    return set(
        pd.Series(list(map(str, levels))).str.replace(r"[^\W\d]+", "a", regex=True).str.replace(r"\d+", "9", regex=True)
    )
