"""Our L1 model behind the contract of the audited model. It fits all folds in one batch."""

from dataclasses import dataclass, replace
from typing import Any, Self

import numpy as np

from reportgen.config.schema import Config, TuningConfig
from reportgen.models.contract import Model, Traits
from reportgen.models.experiment import search_rows
from reportgen.models.l1.fitting import ROUGH_TOLERANCE, Batch, L1Fit, Settings
from reportgen.models.l1.nested import choose_within_folds
from reportgen.models.l1.tuning import Tuning, tune
from reportgen.models.sample import Sample

ENLARGED = 1.25
"""A sample may exceed its size by this much just from taking groups whole."""
ENOUGH_CALLS = 5
"""From here, more trials barely move the best penalty, so they are no remedy."""


@dataclass(frozen=True, eq=False)
class L1Model(Model):
    config: Config
    is_settled: bool = False
    tuning: Tuning | None = None

    @property
    def traits(self) -> Traits:
        return Traits("l1", "l1", is_linear=True)

    @property
    def winner(self) -> Tuning | None:
        """The search, if the model takes its result."""
        return self.tuning if self.config.tuning.refit else None

    @property
    def settings(self) -> Settings:
        return self.winner.settings if self.winner else Settings.of(self.config.model)

    def tuned(self, sample: Sample) -> Self:
        tuning = tune(sample.take(_searched(sample)), self.config) if self.config.tuning.calls else None
        return replace(self, is_settled=True, tuning=tuning)

    def fit(self, sample: Sample) -> L1Fit:
        start = self.winner.weights if self.winner else None
        return Batch(sample, np.ones((1, len(sample)), bool)).fit(self.settings, start)[0]

    def fit_folds(self, sample: Sample, masks: np.ndarray) -> list[L1Fit]:
        if self.is_settled:  # from a cold start, since the winner's weights have seen every row
            return Batch(sample, masks).fit(self.settings, tolerance=ROUGH_TOLERANCE)
        if self.config.tuning.nested:
            rows = _searched(sample)
            settings, weights = choose_within_folds(sample.take(rows), masks[:, rows], self.config)
            return Batch(sample, masks).fit(settings, weights)
        return Batch(sample, masks).fit(self.settings)

    def default_settings(self) -> dict[str, Any]:
        """The default is alpha tuned on the default loss, and run to convergence."""
        config, tuning, default = self.config, self.config.tuning, TuningConfig()
        departures = [key for key in ("calls", "epochs", "refit") if getattr(tuning, key) != getattr(default, key)]
        changes: dict[str, dict[str, Any]] = {
            "model": {key: "auto" for key in ("learning_rate", "epochs") if getattr(config.model, key) != "auto"},
            "tuning": {key: getattr(default, key) for key in departures},
            "cross_validation": {"metric": "auto"} if config.cross_validation.metric != "auto" else {},
        }
        if tuning.calls >= ENOUGH_CALLS:
            changes["tuning"].pop("calls", None)
        if tuning.space != default.space:
            unsearched = {"learning_rate": None} if tuning.space.learning_rate else {}
            changes["tuning"]["space"] = default.space.ranges | unsearched
        return {section: keys for section, keys in changes.items() if keys}


def _searched(sample: Sample) -> np.ndarray:
    """The rows that settings are chosen on: all of the sample, unless it was enlarged for its many classes."""
    size = search_rows(len(sample.encoder.terms), sample.task)
    return sample.rows.sample(size) if len(sample) > ENLARGED * size else np.arange(len(sample))
