"""Checks of whole columns."""

from collections.abc import Iterator

import numpy as np

from reportgen.analyses.data.copies import Way, copied_columns
from reportgen.analyses.data.correlation import Combination, Correlation, Pair
from reportgen.analyses.data.measurements import DataMeasurements
from reportgen.checks.declaration import Need, check
from reportgen.checks.finding import ColumnFacts, Facts, Finding, dropping
from reportgen.data.hashing import factorize
from reportgen.data.personal import Evidence, Holds
from reportgen.data.privacy import MAX_LEVELS_TO_NAME
from reportgen.errors import NotAssessed

PAIRS_TOLD, SUMS_TOLD = 5, 3


class ConstantColumn(ColumnFacts):
    empty: bool


@check("constant-column", "data")
def constant_column(data: DataMeasurements) -> Iterator[Finding[ConstantColumn]]:
    for column in data.dataset.with_role("constant", "empty"):
        facts = ConstantColumn(column=column.name, empty=data.dataset.roles[column.name] == "empty")
        yield Finding("info", facts, fix=dropping(column.name))


class DuplicateColumn(ColumnFacts):
    first: str
    second: str
    way: Way


@check("duplicate-column", "correlation", needs=(Need.FEATURES,))
def duplicate_column(data: DataMeasurements) -> Iterator[Finding[DuplicateColumn]]:
    for pair, way in copied_columns(data.dataset, _correlation(data)):
        facts = DuplicateColumn(column=pair.first, first=pair.first, second=pair.second, way=way)
        yield Finding("info", facts, (pair.first, pair.second), dropping(pair.second))


class IdentifierColumn(ColumnFacts):
    kind: str
    distinct: int


@check("identifier-column", "data")
def identifier_column(data: DataMeasurements) -> Iterator[Finding[IdentifierColumn]]:
    for column in data.dataset.with_role("identifier", "text"):
        if column.name not in data.config.data.types:
            distinct = factorize(column.values[~column.gaps]).max() + 1
            facts = IdentifierColumn(column=column.name, kind=column.kind, distinct=distinct)
            yield Finding("info", facts, fix=dropping(column.name))


class PersonalData(ColumnFacts):
    holds: Holds
    by: Evidence
    stands_for: str | None


@check("personal-data", "columns")
def personal_data(data: DataMeasurements) -> Iterator[Finding[PersonalData]]:
    for name, found in data.privacy.personal.items():
        role = data.dataset.roles[name]
        goes_without_saying = role == "dropped" or (role in ("id", "group") and found.holds == "person's number")
        if not goes_without_saying:
            yield Finding("info", PersonalData(column=name, **vars(found)))


class HighCardinality(ColumnFacts):
    levels: int
    target_encoded: bool


@check("high-cardinality", "columns", explained_in_column_by=("group-leak", "target-leak"), needs=(Need.FITTING,))
def high_cardinality(data: DataMeasurements) -> Iterator[Finding[HighCardinality]]:
    categories = [column for column in data.dataset.features if not column.is_numeric]
    if not categories:
        raise NotAssessed("no_categories")
    for column in categories:
        counts = np.bincount(column.values[data.dataset.train.index] + 1)[1:]
        if (levels := np.count_nonzero(counts)) > MAX_LEVELS_TO_NAME:
            encoded = column.name in data.experiment.sample.encoder.level_numbers
            facts = HighCardinality(column=column.name, levels=levels, target_encoded=encoded)
            yield Finding("info", facts)


class Collinearity(Facts):
    pairs: int
    others_aside: bool
    threshold: float
    strongest: list[Pair]
    combinations: list[Combination]


@check("collinearity", "correlation", explained_in_column_by=("disguised-missing", "outliers"), needs=(Need.FEATURES,))
def collinearity(data: DataMeasurements) -> Iterator[Finding[Collinearity]]:
    correlation = _correlation(data)
    copies = {pair.second for pair, _ in copied_columns(data.dataset, correlation)}
    pairs = [pair for pair in correlation.strong if not {pair.first, pair.second} & copies]
    muted = data.muted("collinearity")
    pairs = [pair for pair in pairs if not {pair.first, pair.second} & muted] or pairs
    sums = [one for one in correlation.combinations if not {one.column, *one.weights} & muted]
    if not (pairs or sums):
        return
    columns = [name for pair in pairs for name in (pair.first, pair.second)]
    columns += [name for combination in sums for name in (combination.column, *combination.weights)]
    facts = Collinearity(
        pairs=correlation.strong_count - len(correlation.strong) + len(pairs),
        others_aside=len(pairs) < len(correlation.strong),
        threshold=data.limits.correlation,
        strongest=pairs[:PAIRS_TOLD],
        combinations=sums[:SUMS_TOLD],
    )
    # No lines to paste: any of these columns may be a leading driver.
    yield Finding("info", facts, tuple(dict.fromkeys(columns)))


def _correlation(data: DataMeasurements) -> Correlation:
    if data.correlation is None:
        raise NotAssessed("one_feature" if len(data.dataset.features) < 2 else "crashed_before")
    return data.correlation
