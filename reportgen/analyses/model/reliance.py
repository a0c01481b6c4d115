"""What the score rests on: the few columns that carry a flexible model, and its score without them."""

from dataclasses import dataclass

from reportgen.analyses.data.correlation import Correlation
from reportgen.analyses.model.drivers import Importance, rank_drivers
from reportgen.data.rows import Folds
from reportgen.models.contract import Model, Traits, cross_predict, pooled
from reportgen.models.metrics import METRICS, Predictions, value_of
from reportgen.models.sample import Sample

MAX_SUPPORTS, MAX_FAMILY = 3, 3
"""More columns than these are no longer a question that a reader can answer."""


@dataclass(frozen=True)
class Support:
    columns: tuple[str, ...]
    """A column with its near copies, which would stand in for it."""
    metric: str
    with_them: float
    without_them: float

    @property
    def worth(self) -> float:
        return (self.with_them - self.without_them) * METRICS[self.metric].sign


@dataclass(frozen=True, eq=False)
class Reliance:
    model: Traits
    predictions: Predictions
    supports: list[Support]
    """The weightiest first, without those that the user has confirmed."""


def measure_reliance(
    model: Model, sample: Sample, folds: Folds, correlation: Correlation | None, known: list[str]
) -> Reliance:
    families = _families(model.columns(sample), correlation)
    importance, by_fold = Importance(families), []
    for fitted, mask in zip(model.fit_folds(sample, folds.fit), folds.held, strict=True):
        by_fold.append(fitted.predict(sample.take(mask)))
        importance.add_fold(fitted, sample.take(mask))
    predictions, metric = pooled(sample.rows, folds, by_fold), sample.task.lead
    full, family_of, supports = value_of(metric, predictions), {family[0]: family for family in families}, []
    for driver in [one for one in rank_drivers(importance) if one.matters][:MAX_SUPPORTS]:
        if columns := tuple(name for name in family_of[driver.column] if name not in known):
            without = value_of(metric, cross_predict(model, sample.without(columns), folds))
            supports += [] if full is None or without is None else [Support(columns, metric, full, without)]
    return Reliance(model.traits, predictions, sorted(supports, key=lambda one: -one.worth))


def _families(columns: list[str], correlation: Correlation | None) -> list[tuple[str, ...]]:
    """Every column once, with the closest pairs joined first."""
    family_of: dict[str, tuple[str, ...]] = {name: (name,) for name in columns}
    for pair in correlation.strong if correlation else ():
        first, second = family_of.get(pair.first), family_of.get(pair.second)
        if first and second and first != second and len(first + second) <= MAX_FAMILY:
            family_of |= dict.fromkeys(first + second, first + second)
    return list(dict.fromkeys(family_of.values()))
