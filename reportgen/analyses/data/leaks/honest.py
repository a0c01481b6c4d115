"""A leak is the outcome and nothing else. A measurement, or the name of a thing, also says more about its row."""

import numpy as np
from scipy import stats

from reportgen.analyses.data.leaks.leak import Outcomes, Suspect, leaked
from reportgen.analyses.statistics import clustering
from reportgen.data.binning import binned, group_means
from reportgen.models.sample import Sample

DESCRIBED_SHARE, FIXED_SHARE, SIGNIFICANCE = 0.1, 0.9, 1e-4
"""Of another column's variance, among rows with the same outcome."""
OUTCOME_BINS, MIN_VARYING_SHARE = 20, 0.05
NEAR_COPY = 0.9
"""A rank correlation, over the rows where the amount is not zero."""


def without_honest_columns(suspects: list[Suspect], sample: Sample, outcome: Outcomes) -> list[Suspect]:
    if all(one.groups is None and one.measured is None for one in suspects):
        return suspects
    same_outcome = outcome.y if outcome.labels else binned(outcome.y, OUTCOME_BINS)
    others = sample.without(leaked(one.leak for one in suspects))
    # A few extreme rows, or a rare level, would seem to be described by chance.
    ranks = stats.rankdata(others.matrix, axis=0)
    varies = (ranks != np.median(ranks, axis=0)).mean(axis=0) >= MIN_VARYING_SHARE
    rest = _within(same_outcome, ranks * varies)
    # Where several measurements each separate the classes, the classes lie apart by nature.
    several = bool(outcome.labels) and sum(one.leak.way == "value" for one in suspects) > 1

    # An amount that arises only with the outcome is no measurement, and neither is a near copy, such as its share.
    marking = set(leaked(one.leak for one in suspects if one.leak.marker and one.leak.marker.state == "not_zero"))
    amounts = [one.measured for one in suspects if one.measured is not None and one.leak.columns[0] in marking]

    def copies_an_amount(values: np.ndarray) -> bool:
        links = (stats.spearmanr(values[amount != 0], amount[amount != 0], nan_policy="omit") for amount in amounts)
        return any(abs(link.statistic) >= NEAR_COPY for link in links)

    def described(shares: np.ndarray, p_values: np.ndarray) -> set[str]:
        terms = np.flatnonzero((shares >= DESCRIBED_SHARE) & (p_values < SIGNIFICANCE))
        return {others.encoder.terms[term].column for term in terms}

    def is_honest(one: Suspect) -> bool:
        if one.measured is not None:
            measures = several or bool(described(*_correlations(one.measured, same_outcome, rest)))
            return measures and not copies_an_amount(one.measured)
        if one.groups is None:
            return False
        repeated = np.bincount(one.groups)[one.groups] > 1
        groups = one.groups[repeated]
        names = described(*clustering(groups, rest[repeated]))
        if len(names) != 1 or one.strength != "exact":
            return bool(names)
        # Exact codes may come with one coarser grouping of themselves, as subgrades do with grades.
        fixed = clustering(groups, ranks[repeated][:, others.encoder.positions[names.pop()]])[0]
        return bool(fixed.max() < FIXED_SHARE)

    return [one for one in suspects if not is_honest(one)]


def _within(groups: np.ndarray, values: np.ndarray) -> np.ndarray:
    return values - group_means(groups, values)[groups]


def _correlations(values: np.ndarray, same_outcome: np.ndarray, rest: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
    """With each column of `rest`, among rows with the same outcome: the squared correlation, and its p-value."""
    filled = ~np.isnan(values)
    own, rest = _within(same_outcome[filled], stats.rankdata(values[filled])[:, None])[:, 0], rest[filled]
    shares = np.square(own @ rest) / np.maximum(own @ own * np.square(rest).sum(axis=0), 1e-12)
    return shares, stats.beta.sf(shares, 1 / 2, (len(own) - 2) / 2)
