"""Every kind of planted fault."""

from benchmarks.scorecard.faults import leaks, model, rows, shifts, values

KINDS = {kind.name: kind for family in (values, rows, leaks, shifts, model) for kind in family.KINDS}
