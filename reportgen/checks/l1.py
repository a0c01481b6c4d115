"""Checks of how the L1 model was fitted. They are not assessed when another model is audited."""

from collections.abc import Iterator
from typing import Literal

import numpy as np

from reportgen.analyses.measurements import Measurements, needed
from reportgen.checks.declaration import Harm, Need, check
from reportgen.checks.finding import Facts, Finding
from reportgen.errors import NotAssessed
from reportgen.models.l1.fitting import MAX_EPOCHS
from reportgen.models.tasks import PerTask

EDGE, INSIDE = 0.03, 0.1
"""Distances from the end of a search range, as shares of its logarithmic width."""
SAME_SCORE, SAME_LOSS = 0.005, PerTask(classes=1e-3, numbers=0.0)
"""Trials this close, relatively or in a loss without a unit, are equally good."""
NO_PENALTY = 1e-5
"""Below this alpha the penalty has stopped mattering, and a wider range would change nothing."""
WIDER, WIDER_RATE = 1000, 10
"""How much further to search. Larger steps soon diverge, so a learning rate is raised by less."""


class NotConverged(Facts):
    epochs: int
    learning_rate: float | None
    diverged: bool


@check("not-converged", "learning", harm=Harm.WEAK_FIT, needs=(Need.FITTING,))
def not_converged(measured: Measurements) -> Iterator[Finding[NotConverged]]:
    final, tuning = needed(measured.audited_l1.final), measured.data.config.tuning
    if final.tuned and tuning.space.learning_rate and not final.diverged:
        raise NotAssessed("budget_was_tuned")
    if not final.converged:
        epochs, rate = final.settings.epochs or MAX_EPOCHS, final.settings.learning_rate
        fix = {section: keys for section, keys in measured.audited.default_settings().items() if section == "model"}
        if final.tuned and tuning.epochs != "auto":
            fix["tuning"] = {"epochs": "auto"}
        yield Finding("warning", NotConverged(epochs=epochs, learning_rate=rate, diverged=final.diverged), fix=fix)


class TuningAtBound(Facts):
    parameter: str
    value: float
    side: Literal["lower", "upper"]
    low: float
    high: float


@check("tuning-at-bound", "tuning", explained_by=("no-signal", "target-leak"), needs=(Need.FITTING,))
def tuning_at_bound(measured: Measurements) -> Iterator[Finding[TuningAtBound]]:
    l1 = measured.audited_l1
    if not measured.data.config.tuning.calls:
        raise NotAssessed("no_tuning")
    tuning = needed(l1.tuning)
    for name, (low, high) in tuning.ranges.items():
        places = np.log([trial.settings[name] / low for trial in tuning.trials]) / np.log(high / low)
        if EDGE < (place := places[tuning.best_index]) < 1 - EDGE:
            continue
        inside = np.array([trial.score for trial in tuning.trials])[(places > INSIDE) & (places < 1 - INSIDE)]
        flat = np.isclose(inside, tuning.best.score, rtol=SAME_SCORE, atol=SAME_LOSS[measured.data.task]).any()
        if flat and name == "alpha" and low <= NO_PENALTY:
            continue
        side: Literal["lower", "upper"] = "lower" if place <= EDGE else "upper"
        wider = [low / WIDER, high] if side == "lower" else [low, high * (WIDER if name == "alpha" else WIDER_RATE)]
        facts = TuningAtBound(parameter=name, value=tuning.best.settings[name], side=side, low=low, high=high)
        space = tuning.ranges | {name: [float(f"{bound:.3g}") for bound in wider]}
        yield Finding("info", facts, fix={"tuning": {"space": space}})
