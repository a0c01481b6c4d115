"""Setting proven faults aside, so that the report is about the table that is left.

The audit mends a fault by following its own advice: it applies the finding's lines to the config, and prepares the
table again. So a second run with those lines has the same rows, the same split and the same scores.
"""

from collections.abc import Iterator
from dataclasses import dataclass, replace
from functools import reduce
from typing import Any, Self

import pandas as pd

from reportgen.analyses.data.measurements import DataMeasurements
from reportgen.checks import review
from reportgen.checks.advice import applied, combined
from reportgen.checks.catalogue import CHECKS
from reportgen.checks.finding import Finding
from reportgen.config.schema import Config
from reportgen.data.dataset import build_dataset, with_columns_withheld
from reportgen.data.loading import RawTable, read_table, type_table
from reportgen.data.names import with_table_names
from reportgen.errors import InputError
from reportgen.faults import Guard
from reportgen.models.experiment import Experiment

MAX_ROUNDS = 12
"""Each round sets a whole family of faults aside, so real tables need two or three."""


@dataclass(frozen=True, eq=False)
class Preparation:
    """The experiment that the user's config describes, and the cells from which others can be made."""

    experiment: Experiment
    raw: RawTable
    frame: pd.DataFrame | None
    has_fitted_model: bool

    @classmethod
    def of(cls, config: Config, frame: pd.DataFrame | None, has_fitted_model: bool = False) -> Self:
        raw = read_table(config.data, frame)
        config = with_table_names(config, raw.columns)
        dataset = build_dataset(type_table(raw, config.data), config, has_fitted_model)
        return cls(Experiment.of(dataset, config), raw, frame, has_fitted_model)

    def under(self, config: Config) -> Experiment:
        same_rows = bool(self.raw.test_source) == (config.data.test_path is not None)
        raw = self.raw if same_rows else read_table(config.data, self.frame)
        dataset = build_dataset(type_table(raw, config.data), config, self.has_fitted_model)
        return Experiment.of(with_columns_withheld(dataset, self.experiment.dataset), config)


@dataclass(frozen=True, eq=False)
class Mended:
    data: DataMeasurements
    set_aside: list[Finding]
    outcomes: dict[str, review.Outcome]
    """Of the checks that can set a fault aside, with their findings of every round."""


def mend(preparation: Preparation, guard: Guard) -> Mended:
    data, set_aside = DataMeasurements(preparation.experiment, guard), list[Finding]()
    for round_ in range(MAX_ROUNDS + 1):
        outcomes = {}
        for code, outcome in _outcomes_in_turn(data):
            outcomes[code] = outcome
            proven = [one for one in outcome.findings if one.severity == "critical" and one.fix]
            if proven and round_ < MAX_ROUNDS and (experiment := _without(proven, data, preparation)):
                set_aside += [replace(one, set_aside=True) for one in proven]
                data = DataMeasurements(experiment, guard, hidden=data.privacy.hidden)
                break
        else:
            break
    for finding in reversed(set_aside):
        outcomes[finding.code] = outcomes[finding.code].led_by(finding)
    return Mended(data, set_aside, outcomes)


def _outcomes_in_turn(data: DataMeasurements) -> Iterator[tuple[str, review.Outcome]]:
    for check in sorted((one for one in CHECKS.values() if one.sets_aside), key=lambda one: one.sets_aside or 0):
        yield check.code, review.run_check(check, data, data.config)


def _without(faults: list[Finding], data: DataMeasurements, preparation: Preparation) -> Experiment | None:
    """None if the lines change nothing, or leave nothing to audit. The faults then stay in, and the report says so."""
    lines: dict[str, Any] = reduce(combined, [fault.fix for fault in faults])
    config = applied(lines, data.config)
    try:
        return preparation.under(config) if config != data.config else None
    except InputError:
        return None
