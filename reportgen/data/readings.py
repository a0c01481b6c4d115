"""A column as pandas would read it from the table's source, and as pandas' options would read it otherwise.

The cells are handed to pandas' own parsers, so its rules are not repeated here. A test file is read apart from the
main one, so that a gap or a word in one does not change the types of the other.
"""

import csv
import io
import json
import re
from contextlib import suppress
from dataclasses import dataclass, replace
from datetime import date, datetime, time
from functools import cached_property
from typing import Any, Literal, Self

import numpy as np
import pandas as pd
from pandas.io.parsers import TextParser

from reportgen.config.data import DataConfig
from reportgen.data import originals
from reportgen.data.dataset import Dataset
from reportgen.data.table import Column
from reportgen.sources.cells import Cells
from reportgen.sources.frames import spell
from reportgen.sources.gaps import is_gap

Format = Literal["text", "workbook", "query", "json", "frame"]

_BARE_NUMBER = re.compile(r"\s*[-+]?[\d.,]+(?:[eE][-+]?\d+)?\s*")
"""Without a unit or a percent sign, since 12% may have been made 12 or 0.12."""


@dataclass(frozen=True, eq=False)
class Readings:
    """Each reading has the dataset's rows from one source, and is indexed by their places in the dataset."""

    cells: Cells
    """All rows of the source, since those without a target also have a say in pandas' choice of a dtype."""
    column: Column
    rows: pd.Series
    """Where each of those rows stands among the cells."""
    format: Format
    padding: str
    """The space that stood before each cell, and that the reader skipped."""
    has_decimal_commas: bool

    @classmethod
    def of(cls, dataset: Dataset, name: str, config: DataConfig, development: bool = False) -> Self:
        """Of the source that is scored, unless the `development` sample is asked for."""
        cells, source, rows = dataset.cells[name], dataset.source, pd.Series(dataset.table_rows)
        if dataset.test_source and development:
            cells, rows = cells.files[0], rows[rows < source.rows]
        elif dataset.test_source:
            (main, cells), rows, source = cells.files, rows[rows >= source.rows] - source.rows, dataset.test_source
            if main.in_frame and isinstance(main.in_frame.dtype, pd.CategoricalDtype):  # the codes of its training
                cells = replace(cells, in_frame=main.in_frame)
        notes = {one.code: one.facts for one in source.notes}
        is_query = config.sql is not None and source is dataset.source
        dialect, format_ = notes.get("separator", {}), _format(notes, cells, is_query)
        padding = " " if dialect.get("padded") and name != next(iter(dataset.cells)) else ""
        column = dataset.columns[name].take(rows.index.to_numpy())
        # Only a file with another separator needs options at all, and its reader would also have set `decimal`.
        has_decimal_commas = dialect.get("separator", ",") != "," and column.kind == "number"
        return cls(cells, column, rows, format_, padding, has_decimal_commas)

    @cached_property
    def default(self) -> pd.Series:
        """What pandas gives with its default options."""
        cells = self.cells
        if cells.in_frame is not None:
            values = originals.as_it_stands(cells.take(self.rows.to_numpy()), self.column).set_axis(self.rows.index)
            if self.format == "text" and cells.texts is not None:  # a test file beside a frame
                return values.mask(cells.spread(self._parsed(cells.texts).isna().to_numpy())[self.rows] == 1)
            return values
        if self.format == "text":
            return self._of_rows(self._from_text())
        parse = {"workbook": _from_workbook, "query": _from_query, "json": _from_json}[self.format]
        return self._of_rows(parse(cells.as_objects(), self.column.name))

    @cached_property
    def text(self) -> pd.Series:
        """The cells as they are written, without padding. Only an empty one is missing."""
        cells = self.cells
        if cells.texts is not None and cells.originals is None:
            texts = pd.Series(np.append(cells.texts, "")[cells.values])
        else:
            texts = pd.Series(list(map(self._spelled, cells.as_objects())))
        return self._of_rows(texts.mask(texts == ""))

    @property
    def is_respelled(self) -> bool:
        """Whether pandas reads any text as something that is written differently, as it does 01."""
        if self.format == "frame" or self.cells.texts is None or self.default.dtype.kind in "Mm":
            return False
        first = self.text.mask(self.default.isna()).dropna().drop_duplicates()
        return any(str(value) != text for value, text in zip(self.default[first.index], first, strict=True))

    @property
    def gap_words(self) -> list[str]:
        """The texts that pandas takes for gaps, such as None."""
        has_none = self.format == "frame" or self.cells.texts is None or not self.default.hasnans
        return [] if has_none else self.text[self.default.isna()].dropna().unique().tolist()

    def spellings(self, other: "Readings") -> list[pd.Series]:
        """The same levels as they are written, and in the type that they have in the `other` file."""
        own, others = self.default.dtype.kind, other.default.dtype.kind
        as_text = [self.text.mask(self.default.isna())] if self.is_respelled or others == "O" != own else []
        return as_text + ([self.default.astype(float)] if own in "iu" and others == "f" else [])

    def alternatives(self) -> dict[str, pd.Series]:
        """What `parse_dates`, `na_values` with `thousands`, and `dtype=str` would give, where that differs."""
        as_str = self.text.mask(self.default.isna())
        found = {"dates": self._dates(), "numbers": self._numbers(), "text": as_str}
        is_text = pd.api.types.infer_dtype(self.default) == "string" and not self.padding
        return {kind: one for kind, one in found.items() if one is not None and not (kind == "text" and is_text)}

    def _dates(self) -> pd.Series | None:
        if self.default.dtype.kind in "Mfb":
            return None
        if self.default.dtype.kind not in "iu":
            with suppress(ValueError):  # this keeps a time zone, which the audit's own reading does not
                return pd.to_datetime(self.text.mask(self.default.isna()), format="ISO8601")
        return originals.moments(self.column.values).set_axis(self.rows.index) if self.column.kind == "date" else None

    def _numbers(self) -> pd.Series | None:
        if self.default.dtype.kind in "iufb" or self.column.kind == "date" or not self.column.is_numeric:
            return None
        if not all(_BARE_NUMBER.fullmatch(text) or is_gap(text) for text in self.text.dropna().unique()):
            return None
        # The audit has made gaps of the numbers in `data.missing`, and the model is to get them.
        return pd.Series(self.column.values, self.rows.index).fillna(
            pd.to_numeric(self.text, errors="coerce").astype(float)
        )

    def _from_text(self) -> pd.Series:
        cells = self.cells
        if cells.texts is None and cells.originals is None:
            is_whole = not cells.decimal_mark and (cells.values % 1 == 0).all()
            return pd.Series(cells.values.astype(np.int64) if is_whole else cells.values)
        if cells.originals is None:
            codes, texts = cells.values, cells.distinct
        else:
            codes, texts = pd.factorize(np.array(list(map(spell, cells.as_objects())), object))
        texts = np.append(texts, "") if (codes < 0).any() else texts
        return self._parsed(texts).iloc[codes]

    def _parsed(self, texts: np.ndarray) -> pd.Series:
        lines = io.StringIO()
        csv.writer(lines, quoting=csv.QUOTE_ALL).writerows([text and self.padding + text] for text in texts)
        decimal = "," if self.has_decimal_commas and any("," in text for text in texts) else "."
        options = {"header": None, "sep": ";", "decimal": decimal, "skip_blank_lines": False, "low_memory": False}
        return pd.read_csv(io.StringIO(lines.getvalue()), **options)[0]

    def _spelled(self, value: Any) -> str:
        if isinstance(value, float) and self.format == "text" and self.cells.decimal_mark:
            return repr(value).replace(".", self.cells.decimal_mark)
        return spell(value)

    def _of_rows(self, values: pd.Series) -> pd.Series:
        return values.iloc[self.rows.to_numpy()].set_axis(self.rows.index)


def _format(notes: dict[str, Any], cells: Cells, is_query: bool) -> Format:
    if "separator" in notes:
        return "text"
    if "sheet" in notes:
        return "workbook"
    return "frame" if cells.in_frame else "query" if is_query else "json"


def _from_workbook(values: np.ndarray, name: str) -> pd.Series:
    """`read_excel` converts each cell like this, and then parses the sheet as it does text."""

    def converted(value: Any) -> Any:
        if isinstance(value, float) and value.is_integer():
            return int(value)
        return datetime.combine(value, time()) if type(value) is date else "" if value is None else value

    return TextParser([[converted(value)] for value in values], header=None, skip_blank_lines=False).read()[0]


def _from_query(values: np.ndarray, name: str) -> pd.Series:
    column = pd.DataFrame.from_records([(value,) for value in values], coerce_float=True)[0]
    return column.dt.tz_convert("UTC") if isinstance(column.dtype, pd.DatetimeTZDtype) else column


def _from_json(values: np.ndarray, name: str) -> pd.Series:
    """The name matters, since `read_json` takes a column such as `created_at` for dates."""
    return pd.read_json(io.StringIO(json.dumps([{name: value} for value in values], default=spell)))[name]
