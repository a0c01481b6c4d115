"""The rows that the findings are about, as a table and as rows.csv. Nothing here enters a report or the history."""

import re
from collections.abc import Iterable
from dataclasses import dataclass

import numpy as np
import pandas as pd

from reportgen.analyses.measurements import Measurements
from reportgen.checks.finding import AffectedRows, ColumnFacts, Finding
from reportgen.config.data import DataConfig
from reportgen.data.dataset import Dataset
from reportgen.data.personal import recognise
from reportgen.models.metrics import Predictions
from reportgen.models.tasks import Task
from reportgen.sources.cells import spell_number

WORST_ERROR, WORST_ERRORS = "worst-error", 20
"""No finding has this code. It marks the held-out rows that the audited model gets most wrong."""
HEADER = ("file", "line", "id", "side", "code", "column", "prediction", "score", "same_as_line")

# A spreadsheet may split cells at a semicolon or a tab instead, so a formula can also start after one.
_FORMULA = re.compile(r"(^|[;\t\r\n])(?=[\s\"]*[=+\-@＝＋－＠])")
_PLAIN_NUMBER = re.compile(r"0|[1-9]\d{0,10}")
"""Longer numbers are shown, and then saved, as 1.23457E+11."""
_MONTH = r"(jan|feb|mar|apr|may|jun|jul|aug|sep|oct|nov|dec)[a-z]*"
_NUMBER_OR_DATE = re.compile(rf"(?i)(?=.*\d)([\d\s.,:/%$€£()+-]|(?<=\d)(e(?=[\d+-])|[ap]m)|{_MONTH})+")


@dataclass(frozen=True, eq=False)
class Listing:
    code: str
    affected: AffectedRows
    dataset: Dataset
    """The one whose split gives each row's side."""
    column: str | None = None


def list_rows(findings: Iterable[Finding], given: Dataset, measured: Measurements) -> pd.DataFrame:
    """`given` is the table before any fault was set aside, so it has all the rows."""
    data, model = measured.data, measured.model.audited
    mended, held_out = data.dataset, model.held_out_parts if model else []
    listings = [
        Listing(one.code, one.rows, given if one.set_aside else mended, _column_of(one)) for one in findings if one.rows
    ]
    worst = AffectedRows.in_order(mended.table_rows[_worst_errors(held_out, data.task)])
    listings.append(Listing(WORST_ERROR, worst, mended))

    rows = np.concatenate([one.affected.rows for one in listings])
    sizes = [len(one.affected.rows) for one in listings]
    same_as = np.concatenate([one.affected.same_as for one in listings])
    files = np.array([given.source.name, (given.test_source or given.source).name], object)
    table = pd.DataFrame(
        {
            "file": files[(rows >= given.source.rows).astype(int)],
            "line": given.lines[rows],
            "id": _ids(given, rows, data.config.data),
            "side": np.concatenate([_sides(one.dataset, len(given.lines))[one.affected.rows] for one in listings]),
            "code": np.repeat(np.array([one.code for one in listings], object), sizes),
            "column": np.repeat(np.array([one.column for one in listings], object), sizes),
            "same_as_line": pd.Series(given.lines[same_as], dtype="Int64").mask(same_as < 0),
        },
        columns=HEADER,
    )
    if held_out and not {*data.config.model.score_columns} & {*data.config.data.sensitive}:
        predictions = pd.concat([_predictions(part, measured) for part in held_out])
        table[predictions.columns] = predictions.reindex(rows).reset_index(drop=True)
    return table


def as_csv(table: pd.DataFrame) -> bytes:
    """With the mark that tells a spreadsheet that it is UTF-8."""
    texts = [name for name in table if not pd.api.types.is_numeric_dtype(table[name])]
    safe = {name: table[name].map({text: as_text(text) for text in table[name].dropna().unique()}) for name in texts}
    text = table.assign(**safe).to_csv(index=False, float_format="%.10g", lineterminator="\r\n")
    return text.encode("utf-8-sig", errors="replace")


def as_text(cell: str) -> str:
    """With an apostrophe before what a spreadsheet would run as a formula, or turn into a number or a date."""
    cell = _FORMULA.sub(r"\1'", cell)
    changes = cell[:1] in ("\t", "\r") or (_NUMBER_OR_DATE.fullmatch(cell) and not _PLAIN_NUMBER.fullmatch(cell))
    return f"'{cell}" if changes else cell


def _column_of(finding: Finding) -> str | None:
    return finding.facts.column if isinstance(finding.facts, ColumnFacts) else None


def _worst_errors(held_out: list[Predictions], task: Task) -> np.ndarray:
    if not held_out:
        return np.empty(0, int)
    index = np.concatenate([part.rows.index for part in held_out])
    loss = np.concatenate([task.row_loss(part.y, part.values) * (task.row_error(part) > 0) for part in held_out])
    worst = np.argsort(-loss, kind="stable")[:WORST_ERRORS]
    return index[worst[loss[worst] > 0]]


def _ids(dataset: Dataset, rows: np.ndarray, config: DataConfig) -> pd.Series:
    """As the source spells them."""
    ids = dataset.declared.get("id")
    is_personal = ids is not None and ids.name not in config.public and recognise(ids, level_by_level=True)
    if ids is None or ids.name in config.sensitive or is_personal:
        return pd.Series([None] * len(rows), dtype=object)
    cells = dataset.cells[ids.name]
    if cells.texts is None:
        return pd.Series(cells.values[rows]).map(spell_number, na_action="ignore").astype(object)
    return pd.Series(cells.texts[cells.values[rows]], dtype=object).mask(cells.values[rows] < 0)


def _sides(dataset: Dataset, table_rows: int) -> np.ndarray:
    sides = np.full(table_rows, None)
    sides[dataset.table_rows[dataset.train.index]] = "train"
    sides[dataset.table_rows[dataset.test.index]] = "test"
    return sides


def _predictions(part: Predictions, measured: Measurements) -> pd.DataFrame:
    task, traits = measured.data.task, measured.model.traits
    table = pd.DataFrame(index=measured.data.dataset.table_rows[part.rows.index])
    table["prediction"] = np.array(task.labels, object)[part.called] if task.classes else part.values
    if task.classes and (traits.has_probabilities or (traits.kind == "scores" and not part.is_bare_calls)):
        table["score"] = part.forecast
    return table
