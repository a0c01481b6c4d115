"""Every check, in the order of the report's checklist. Each module is one family."""

from reportgen.checks import (
    calibration,
    columns,
    dependence,
    l1,
    labels,
    leakage,
    model,
    order,
    over_time,
    rows,
    split,
    subgroups,
    target,
    validation,
    values,
)
from reportgen.checks.declaration import Check
from reportgen.config.schema import Mute
from reportgen.errors import InputError, suggestion

FAMILIES = (
    values,
    columns,
    rows,
    order,
    target,
    leakage,
    dependence,
    split,
    model,
    calibration,
    validation,
    labels,
    subgroups,
    l1,
    over_time,
)
CHECKS = {one.code: one for family in FAMILIES for one in vars(family).values() if isinstance(one, Check)}


def require_known_codes(mutes: list[Mute]) -> None:
    for position, mute in enumerate(mutes):
        if mute.code not in CHECKS:
            message = f"'{mute.code}' in `checks.mute` is not a finding code. {suggestion(mute.code, CHECKS)}"
            raise InputError(message, f"checks.mute.{position}")
