"""Checks of whole columns."""

from collections import Counter
from collections.abc import Iterator

import numpy as np

from reportgen.analyses.data.correlation import Correlation, Pair
from reportgen.analyses.data.measurements import DataMeasurements
from reportgen.checks.finding import Finding
from reportgen.data.encoding import standardised
from reportgen.data.hashing import factorize
from reportgen.data.privacy import MAX_LEVELS_TO_NAME
from reportgen.errors import NotAssessed

COPY_ASSOCIATION = 0.97
"""Only pairs this closely related are compared value by value."""
MAX_DROPPED = 12
"""Advice to drop more columns than this is a choice for the user, not lines to paste."""
_ROWS_COMPARED = 100_000


def constant_column(probe: DataMeasurements) -> Iterator[Finding]:
    for column in probe.dataset.with_role("constant", "empty"):
        facts = {"empty": probe.dataset.roles[column.name] == "empty"}
        yield Finding("constant-column", "info", (column.name,), facts, {"data": {"drop": [column.name]}})


def duplicate_column(probe: DataMeasurements) -> Iterator[Finding]:
    for pair, way in _duplicates(probe):
        facts = {"first": pair.first, "second": pair.second, "way": way}
        yield Finding("duplicate-column", "info", (pair.first, pair.second), facts, {"data": {"drop": [pair.second]}})


def identifier_column(probe: DataMeasurements) -> Iterator[Finding]:
    for column in probe.dataset.with_role("identifier", "text"):
        if column.name not in probe.config.data.types:
            facts = {"kind": column.kind, "distinct": int(factorize(column.values[~column.gaps]).max()) + 1}
            yield Finding("identifier-column", "info", (column.name,), facts, {"data": {"drop": [column.name]}})


def high_cardinality(probe: DataMeasurements) -> Iterator[Finding]:
    categories = [column for column in probe.dataset.features if not column.is_numeric]
    if not categories:
        raise NotAssessed("no_categories")
    min_rows = probe.experiment.sample.encoder.min_level_rows
    for column in categories:
        counts = np.bincount(column.values[probe.dataset.train.index] + 1)[1:]
        if (levels := np.count_nonzero(counts)) > MAX_LEVELS_TO_NAME:
            facts = {
                "levels": levels,
                "rare_share": counts[counts < min_rows].sum() / counts.sum(),
                "min_rows": min_rows,
            }
            yield Finding("high-cardinality", "info", (column.name,), facts, {"data": {"drop": [column.name]}})


def collinearity(probe: DataMeasurements) -> Iterator[Finding]:
    correlation = _correlation(probe)
    copies = {pair.second for pair, _ in _duplicates(probe)}
    pairs = [pair for pair in correlation.strong if not {pair.first, pair.second} & copies]
    muted = probe.muted("collinearity")
    pairs = [pair for pair in pairs if not {pair.first, pair.second} & muted] or pairs
    sums = [one for one in correlation.combinations if not {one.column, *one.weights} & muted]
    if not (pairs or sums):
        return
    columns = [name for pair in pairs for name in (pair.first, pair.second)]
    columns += [name for combination in sums for name in (combination.column, *combination.weights)]
    facts = {
        "pairs": correlation.strong_count - len(correlation.strong) + len(pairs),
        "others_aside": len(pairs) < len(correlation.strong),
        "threshold": probe.limits.correlation,
        "strongest": pairs[:5],
        "combinations": sums[:3],
    }
    redundant = _covering(probe, pairs, [combination.column for combination in sums])
    fix = {"data": {"drop": redundant}} if len(redundant) <= MAX_DROPPED else {}
    yield Finding("collinearity", "info", tuple(dict.fromkeys(columns)), facts, fix)


def _correlation(probe: DataMeasurements) -> Correlation:
    if probe.correlation is None:
        raise NotAssessed("one_feature" if len(probe.dataset.features) < 2 else "crashed_before")
    return probe.correlation


def _duplicates(probe: DataMeasurements) -> Iterator[tuple[Pair, str]]:
    copies = set()
    for pair in _correlation(probe).strong:
        if abs(pair.value) < COPY_ASSOCIATION or pair.second in copies:
            continue
        first, second = (probe.dataset.columns[name].values[:_ROWS_COMPARED] for name in (pair.first, pair.second))
        a, b = factorize(first), factorize(second)
        if pair.numeric and np.array_equal(first, second, equal_nan=True):
            way = "equal"
        elif pair.numeric and abs(pair.value) > 0.9999 and _on_one_line(first, second):
            way = "rescaled"
        elif a.max() < len(a) / 5 and np.array_equal(a, b):
            way = "recoded"
        else:
            continue
        copies.add(pair.second)
        yield pair, way


def _on_one_line(first: np.ndarray, second: np.ndarray) -> bool:
    """For typical rows too: a shared extreme value can make any two columns correlate."""
    both = ~np.isnan(first) & ~np.isnan(second)
    x, y = standardised(first[both]), standardised(second[both])
    return bool(min(np.quantile(np.abs(x - sign * y), 0.9) for sign in (1, -1)) < 0.02)


def _covering(probe: DataMeasurements, pairs: list[Pair], dropped: list[str]) -> list[str]:
    """Few columns whose removal leaves no strong pair. Of two, the one that says less of the target goes."""
    dropped = list(dropped)
    while len(dropped) <= MAX_DROPPED and (
        pairs := [p for p in pairs if p.first not in dropped and p.second not in dropped]
    ):
        weaker = (min(pair.second, pair.first, key=probe.alone.__getitem__) for pair in pairs)
        dropped.append(Counter(weaker).most_common(1)[0][0])
    return dropped
