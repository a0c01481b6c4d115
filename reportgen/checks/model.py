"""Checks of the audited model, on its out-of-fold predictions."""

from collections.abc import Iterator
from typing import Any, TypeVar

import numpy as np

from reportgen.analyses.data.measurements import DataMeasurements
from reportgen.analyses.model.measurements import ModelMeasurements
from reportgen.analyses.statistics import clustering, group_means
from reportgen.checks.finding import Finding, warn_if
from reportgen.config.schema import Config, TuningConfig
from reportgen.data.hashing import factorize
from reportgen.errors import NotAssessed
from reportgen.models.l1.fitting import MAX_EPOCHS
from reportgen.models.l1.solver import MAX_WEIGHT
from reportgen.models.metrics import METRICS, Estimate, standard_error

Part = TypeVar("Part")

MIN_ROWS = 50
SIGNAL_Z = 2.3
"""Standard errors above guessing; noise reaches that in one table of a hundred."""
AUC_ERROR_RATIO, R2_ERROR_RATIO = 3.0, 2.0
ONCE_TUNED = 1.5
"""A tuned penalty has already made the best of the rows, so the ratio has to be larger to need action."""
MISSED_BY_SETTINGS, MISSED_BY_FORM, CERTAIN_GAIN = 1 / 3, 2 / 3, 0.05
"""The share of a rival's lead over guessing that the model misses, where config can mend that and where it cannot."""
ENOUGH_CALLS = 5
"""From here, more trials barely move the best penalty, so they are no remedy."""
EDGE, INSIDE = 0.03, 0.1
"""Distances from the end of a search range, as shares of its logarithmic width."""


def no_signal(probe: DataMeasurements, evidence: ModelMeasurements) -> Iterator[Finding]:
    score = _cv_skill(probe, evidence)
    if not (_learns(probe, evidence) or _rival_learns(probe, evidence)):
        facts = {"metric": probe.task.skill, "score": score, "chance": probe.task.chance, "rival": evidence.challenger}
        yield Finding("no-signal", "critical", (), facts)


def overfitting(probe: DataMeasurements, evidence: ModelMeasurements) -> Iterator[Finding]:
    task, held, model = probe.task, _cv_skill(probe, evidence), needed(evidence.audited)
    own = model.scores["train"][task.skill]
    limit = probe.limits.score_gap * (1 if task.classes else 1.5)
    if own.value - held.value < 3 * limit or own.value - held.high < 2.5 * limit:
        return
    # Any model does somewhat better on its own few rows. One that knows them by heart errs several times less there.
    fix = {} if model.name else _default_fitting(probe.config)
    ratio = (AUC_ERROR_RATIO if task.classes else R2_ERROR_RATIO) * (1 if fix or model.name else ONCE_TUNED)
    by_heart = 1 - held.value >= ratio * (1 - own.value)
    # A forest fits its own rows perfectly by design. That does harm only if it then trails the plain L1 model.
    trails = model.name is None or held.value < needed(evidence.l1).scores["cv"][task.skill].low
    facts = {"metric": task.skill, "train": own.value, "cv": held.value, "own": model.name}
    facts |= {"by_heart": by_heart, "trails": trails}
    yield Finding("overfitting", warn_if(by_heart and trails), (), facts, fix)


def underfitting(probe: DataMeasurements, evidence: ModelMeasurements) -> Iterator[Finding]:
    task, rival = probe.task, evidence.challenger
    _cv_skill(probe, evidence)
    if rival is None:
        raise NotAssessed("no_comparison")
    learns = _learns(probe, evidence)
    outdone = rival.clearly_better and rival.gain.value >= probe.limits.score_gap
    if not _rival_learns(probe, evidence) or (learns and not outdone):
        return
    own = needed(evidence.audited).name
    fix = _default_fitting(probe.config) if own is None and (rival.algorithm == "linear" or not learns) else {}
    # A linear model misses something in most tables, which is a note. Nearer to guessing than to the rival is a fault.
    missed = 1 - max(task.above_chance(rival.audited), 0) / task.above_chance(rival.score.value)
    matters = missed >= (MISSED_BY_SETTINGS if fix else MISSED_BY_FORM) and rival.gain.low >= CERTAIN_GAIN
    facts = {"metric": task.skill, "rival": rival, "learns": learns, "own": own}
    yield Finding("underfitting", warn_if(matters or not learns), (), facts, fix)


def not_converged(probe: DataMeasurements, evidence: ModelMeasurements) -> Iterator[Finding]:
    final = needed(evidence.final)
    diverged = bool(np.abs(final.fits.weights).max() >= MAX_WEIGHT)
    if final.tuned and probe.config.tuning.space.learning_rate and not diverged:
        raise NotAssessed("budget_was_tuned")
    if not final.fits.converged:
        settings = final.settings
        facts = {"epochs": settings.epochs or MAX_EPOCHS, "learning_rate": settings.learning_rate, "diverged": diverged}
        fix = {section: keys for section, keys in _default_fitting(probe.config).items() if section == "model"}
        if final.tuned and probe.config.tuning.epochs != "auto":
            fix["tuning"] = {"epochs": "auto"}
        yield Finding("not-converged", "warning", (), facts, fix)


def miscalibration(probe: DataMeasurements, evidence: ModelMeasurements) -> Iterator[Finding]:
    model = needed(evidence.audited)
    if not (probe.task.classes and model.has_probabilities):
        raise NotAssessed("no_probabilities")
    if len(model.cv.rows) < MIN_ROWS:
        raise NotAssessed("too_few_rows")
    curve = needed(evidence.calibration).curves["cv"]
    size = min(curve.excess, 1.3 * curve.error)
    if curve.p_value < probe.limits.significance and size >= probe.limits.calibration_error:
        facts = {"error": curve.error, "overconfident": curve.overconfident, "own": model.name}
        fix = {} if model.name else _default_fitting(probe.config)
        # Some timidity is the price of a penalty that was tuned on log loss, and nothing is to be done about it.
        by_design = not (curve.overconfident or model.name or fix)
        yield Finding("miscalibration", warn_if(not by_design), (), facts, fix)


def unstable_folds(probe: DataMeasurements, evidence: ModelMeasurements) -> Iterator[Finding]:
    model, task = needed(evidence.audited), probe.task
    spread = needed(evidence.folds).spread.get(task.skill)
    if spread is None or len(model.cv.rows) < MIN_ROWS:
        raise NotAssessed("too_few_rows")
    # Small folds differ by chance; they are unstable when they differ more than their rows' own losses explain.
    unit = factorize(model.cv.rows.unit)
    by_unit = group_means(unit, np.column_stack([np.sqrt(task.row_loss(model.cv.y, model.cv.values)), model.fold]))
    p_value = clustering(by_unit[:, 1].round(), by_unit[:, :1])[1][0]
    if p_value < probe.limits.significance and spread.std >= 2 * probe.limits.score_gap:
        ordered = not probe.config.cross_validation.shuffle and probe.dataset.split.rule != "time"
        facts = {"metric": task.skill, "spread": spread, "rule": probe.dataset.split.rule, "unshuffled": ordered}
        fix = {"cross_validation": {"shuffle": True}} if ordered else {}
        yield Finding("unstable-folds", "warning", (), facts, fix)


def tuning_at_bound(probe: DataMeasurements, evidence: ModelMeasurements) -> Iterator[Finding]:
    if not probe.config.tuning.calls:
        raise NotAssessed("no_tuning")
    tuning = needed(evidence.tuning)
    for name, (low, high) in tuning.ranges.items():
        value = tuning.best.settings[name]
        place = _place(value, low, high)
        if EDGE < place < 1 - EDGE:
            continue
        side = "lower" if place <= EDGE else "upper"
        wider = [low / 1000, high] if side == "lower" else [low, high * (1000 if name == "alpha" else 10)]
        inside = [one.score for one in tuning.trials if INSIDE < _place(one.settings[name], low, high) < 1 - INSIDE]
        flat = np.isclose(inside, tuning.best.score, rtol=0.005, atol=1e-3 if probe.task.classes else 0).any()
        if flat and name == "alpha" and low <= 1e-5:
            continue  # the penalty has already stopped mattering, and a wider range would change nothing
        facts = {"parameter": name, "value": value, "side": side, "low": low, "high": high}
        space = tuning.ranges | {name: [float(f"{bound:.3g}") for bound in wider]}
        yield Finding("tuning-at-bound", "info", (), facts, {"tuning": {"space": space}})


def needed(part: Part | None) -> Part:
    if part is None:
        raise NotAssessed("crashed_before")
    return part


def _place(value: float, low: float, high: float) -> float:
    return float(np.log(value / low) / np.log(high / low))


def _cv_skill(probe: DataMeasurements, evidence: ModelMeasurements) -> Estimate:
    if (score := needed(evidence.audited).scores["cv"].get(probe.task.skill)) is None:
        raise NotAssessed("too_few_rows")
    return score


def _learns(probe: DataMeasurements, evidence: ModelMeasurements) -> bool:
    task, cv = probe.task, needed(evidence.audited).cv
    measured = METRICS[task.skill].measure(cv)
    if measured is None or task.above_chance(measured.value) < (0.06 if task.classes else 0.01):
        return False
    if task.classes:
        return bool(measured.value - task.chance > SIGNAL_Z * standard_error(measured.influence, cv.rows.clusters))
    # A small R² is noisy, but predictions that follow the target beyond chance have learned something.
    return bool(np.corrcoef(cv.values, cv.y)[0, 1] * np.sqrt(cv.rows.unit_count) > SIGNAL_Z)


def _rival_learns(probe: DataMeasurements, evidence: ModelMeasurements) -> bool:
    """The best of several algorithms beats chance by luck more easily, so it needs a wider margin."""
    if (rival := evidence.challenger) is None:
        return False
    score, task = rival.score, probe.task
    return task.above_chance(score.value) >= 0.08 and score.value - task.chance > 1.7 * (score.value - score.low)


def _default_fitting(config: Config) -> dict[str, Any]:
    """The keys that would bring back the default: alpha tuned on the default loss, and run to convergence."""
    tuning, default = config.tuning, TuningConfig()
    changes: dict[str, dict[str, Any]] = {
        "model": {key: "auto" for key in ("learning_rate", "epochs") if getattr(config.model, key) != "auto"},
        "tuning": {
            key: getattr(default, key)
            for key in ("calls", "epochs", "refit")
            if getattr(tuning, key) != getattr(default, key)
        },
        "cross_validation": {"metric": "auto"} if config.cross_validation.metric != "auto" else {},
    }
    if tuning.calls >= ENOUGH_CALLS:
        changes["tuning"].pop("calls", None)
    if tuning.space != default.space:
        changes["tuning"]["space"] = default.space.ranges | (
            {"learning_rate": None} if tuning.space.learning_rate else {}
        )
    return {section: keys for section, keys in changes.items() if keys}
