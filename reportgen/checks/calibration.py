"""The check of whether predictions can be taken at face value."""

from collections.abc import Iterator
from typing import Literal

from reportgen.analyses.measurements import Measurements, needed
from reportgen.analyses.model.calibration import Calibration, OverallRate
from reportgen.checks.declaration import check
from reportgen.checks.finding import Facts, Finding, warn_if
from reportgen.checks.model import BROKEN_FIT, MIN_ROWS, follows_outcome
from reportgen.config.schema import Thresholds
from reportgen.data.rounding import MIN_ROWS_TO_NAME
from reportgen.errors import NotAssessed
from reportgen.models.intervals import Estimate

Direction = Literal["too_low", "too_high", "too_confident", "too_timid"]

ROOT_MEAN_TO_MEAN = 1.3
"""The most that a root mean square gap may exceed the mean gap, so that one small bin cannot raise a warning."""
RATE_FACTOR = 1.25
"""A class that is this many times as common as predicted, or as rare, is misjudged however few points that is."""
RATE_SIGNIFICANCE = 10
"""Times `significance`. Rare outcomes give little evidence, so the check spends most of its false alarms here."""
WRONG_SLOPE, SURELY_WRONG_SLOPE = 1.5, 1.15
"""The slope is this many times too steep or too flat, and its whole interval lies beyond the second."""
RELATIVE_GAP = 0.25
"""A wrong slope matters once the mean gap is this share of the rarer class's rate."""
LOST_R2, CLEAR_Z = 0.05, 3


class Miscalibration(Facts):
    direction: Direction
    error: float | None
    """The mean gap between predicted and observed rates. None in a regression."""
    overconfident: bool
    label: str | None
    predicted: float
    observed: Estimate
    ratio: Estimate | None
    slope: Estimate | None


@check("miscalibration", "calibration", explained_by=(*BROKEN_FIT, "overfitting", "underfitting", "seen-rows"))
def miscalibration(measured: Measurements) -> Iterator[Finding[Miscalibration]]:
    model, task, limits = needed(measured.model.audited), measured.data.task, measured.data.limits
    if not (model.traits.has_probabilities if task.classes else measured.model.calibration):
        raise NotAssessed("no_probabilities")
    if len(model.judged.rows) < MIN_ROWS:
        raise NotAssessed("too_few_rows")
    calibration = needed(measured.model.calibration)
    curve, rate = calibration.curves.get(model.judged_side), calibration.rates[0]
    wide_gap = False
    if curve:
        size = min(curve.excess, ROOT_MEAN_TO_MEAN * curve.error)
        wide_gap = curve.p_value < limits.significance and size >= limits.calibration_error
        direction = _of_classes(calibration, model.judged_side, wide_gap, limits)
    else:
        direction = _of_numbers(calibration, limits)
    if direction is None:
        return
    fix = measured.audited.default_settings()
    # A penalty that was tuned on log loss brings some timidity, and folds in time lag behind a rate that moves.
    by_design = model.traits.is_linear and not (wide_gap and curve and (curve.overconfident or fix))
    facts = Miscalibration(
        direction=direction,
        error=curve and curve.error,
        overconfident=direction == "too_confident",
        label=rate.label,
        predicted=rate.predicted,
        observed=rate.observed,
        ratio=rate.ratio,
        slope=calibration.slope,
    )
    # Nothing about our own fitting explains the predictions of a model that we did not fit.
    validation = measured.model.validation
    stands_alone = validation is not None and follows_outcome(measured) and validation.suspicion is None
    bins = zip(curve.predicted, curve.observed, curve.rows, strict=True) if curve else ()
    points = [(predicted, observed.value) for predicted, observed, rows in bins if rows >= MIN_ROWS_TO_NAME]
    yield Finding(warn_if(not by_design), facts, fix=fix, evidence=points, stands_alone=stands_alone)


def _of_classes(calibration: Calibration, side: str, wide_gap: bool, limits: Thresholds) -> Direction | None:
    curve, rate, slope = calibration.curves[side], calibration.rates[0], calibration.slope
    rate_differs = rate.p_value * len(calibration.rates) < RATE_SIGNIFICANCE * limits.significance
    rate_is_the_gap = wide_gap and abs(rate.predicted - rate.observed.value) >= curve.error / ROOT_MEAN_TO_MEAN
    if rate_differs and (rate.factor >= RATE_FACTOR or rate_is_the_gap):
        return _by_level(rate)
    rarer = min(rate.observed.value, 1 - rate.observed.value)
    if slope and (wide_gap or (len(calibration.rates) == 1 and curve.error >= RELATIVE_GAP * rarer)):
        if slope.value <= 1 / WRONG_SLOPE and slope.high <= 1 / SURELY_WRONG_SLOPE and curve.beyond_chance:
            return "too_confident"
        if slope.value >= WRONG_SLOPE and slope.low >= SURELY_WRONG_SLOPE and curve.beyond_chance:
            return "too_timid"
    return ("too_confident" if curve.overconfident else "too_timid") if wide_gap else None


def _of_numbers(calibration: Calibration, limits: Thresholds) -> Direction | None:
    rate, slope = calibration.rates[0], calibration.slope
    if slope is None or calibration.lost < LOST_R2:
        return None
    if rate.p_value < limits.significance:
        return _by_level(rate)
    if abs(slope.value - 1) > CLEAR_Z * slope.error:
        return "too_confident" if slope.value < 1 else "too_timid"
    return None


def _by_level(rate: OverallRate) -> Direction:
    return "too_low" if rate.too_low else "too_high"
