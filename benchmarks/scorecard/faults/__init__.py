"""Every kind of planted fault."""

from benchmarks.scorecard.faults import finished, leaks, model, rows, shifts, values

KINDS = {kind.name: kind for family in (values, rows, leaks, shifts, model, finished) for kind in family.KINDS}
