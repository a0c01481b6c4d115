"""What the score rests on: the few columns that carry a flexible model, and its score without them."""

from dataclasses import dataclass, replace

from reportgen.analyses.data.correlation import Correlation
from reportgen.analyses.inflation import check_score, comparison_folds
from reportgen.analyses.model.drivers import cross_validate
from reportgen.data.rows import Folds
from reportgen.models.contract import Model, Traits, cross_predict
from reportgen.models.metrics import METRICS, Predictions, value_of
from reportgen.models.sample import Sample

MAX_SUPPORTS, MAX_FAMILY = 3, 3
"""More columns than these are no longer a question that a reader can answer."""
LEAST_LOSS = 0.02
"""Of the model's gain over guessing. A refit moves the score by about this much, whatever is left out."""


@dataclass(frozen=True)
class Support:
    columns: tuple[str, ...]
    """A column with its near copies, which would stand in for it."""
    metric: str
    with_them: float
    without_them: float
    is_replaceable: bool = False
    """Whether the model leans on the columns, and yet does as well when it is refitted without them."""

    @property
    def worth(self) -> float:
        return (self.with_them - self.without_them) * METRICS[self.metric].sign


@dataclass(frozen=True, eq=False)
class Reliance:
    model: Traits
    predictions: Predictions
    supports: list[Support]
    """The weightiest first, without those that the user has confirmed."""
    check_scores: dict[frozenset[str], float]
    """By the columns that were left out, so that no check has to fit the same model again."""


def measure_reliance(
    model: Model, sample: Sample, correlation: Correlation | None, known: list[str], folds: Folds | None = None
) -> Reliance:
    families, folds = _families(model.columns(sample), correlation), folds or comparison_folds(sample)
    held_out = cross_validate(model, sample, folds, families)
    predictions, metric = held_out.predictions, sample.task.main_metric
    full, guessing = value_of(metric, predictions), value_of(metric, sample.task.guess(sample.rows, predictions.rows))
    scores = {frozenset[str](): check_score(sample, predictions)}
    if full is None or guessing is None:
        return Reliance(model.traits, predictions, [], scores)
    family_of, tried = {family[0]: family for family in families}, {}
    for rank, driver in enumerate([one for one in held_out.drivers if one.matters][:MAX_SUPPORTS]):
        columns = tuple(name for name in family_of[driver.column] if name not in known)
        if columns:
            refitted = cross_predict(model, sample.without(columns), folds)
            scores[frozenset(columns)] = check_score(sample, refitted)
            if (without := value_of(metric, refitted)) is not None:
                tried[rank] = Support(columns, metric, full, without)
    supports = [one for one in tried.values() if one.worth >= LEAST_LOSS * abs(full - guessing)]
    # Two leaks can stand in for each other, so the leading column is asked about even if none is needed.
    if not supports and 0 in tried:
        supports = [replace(tried[0], is_replaceable=True)]
    return Reliance(model.traits, predictions, sorted(supports, key=lambda one: -one.worth), scores)


def _families(columns: list[str], correlation: Correlation | None) -> list[tuple[str, ...]]:
    """Every column once, with the closest pairs joined first."""
    family_of: dict[str, tuple[str, ...]] = {name: (name,) for name in columns}
    for pair in correlation.strong if correlation else ():
        first, second = family_of.get(pair.first), family_of.get(pair.second)
        if first and second and first != second and len(first + second) <= MAX_FAMILY:
            family_of |= dict.fromkeys(first + second, first + second)
    return list(dict.fromkeys(family_of.values()))
