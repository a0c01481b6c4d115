"""The list of audits that make up a scorecard. A case is wholly set by its seed, its kind and its number."""

import zlib
from dataclasses import dataclass, replace
from pathlib import Path

import numpy as np

from benchmarks.scorecard.clean import Needs, clean_table
from benchmarks.scorecard.faults import KINDS as FAULTS
from benchmarks.scorecard.faults.kind import CLASSES, Kind
from benchmarks.scorecard.real import real_table
from benchmarks.scorecard.table import Table

CLEAN = "clean"
SCALE_ROWS = 1000


def _for_scale(name: str, fault: str, strength: float, **needs: object) -> Kind:
    kind = FAULTS[fault]
    on_scale = replace(kind.needs, min_rows=SCALE_ROWS, max_rows=SCALE_ROWS, **needs)
    return replace(kind, name=name, strengths=(strength,), needs=on_scale)


SCALE = {
    kind.name: kind
    for kind in (
        _for_scale("a mean shift of 0.6 standard deviations", "shift of a mean", 0.6),
        _for_scale("20% duplicate rows", "duplicates", 0.2),
        _for_scale("5% conflicting duplicates", "conflicting duplicates", 0.05),
        _for_scale("a code in 8% of a column", "code such as -200 or 999", 0.08),
        _for_scale("a tenth of the test rows copied", "train rows in test", 0.1),
        _for_scale("a fifth of the test labels flipped", "flipped test labels", 0.2, tasks=CLASSES),
    )
}
KINDS = FAULTS | SCALE


@dataclass(frozen=True)
class Case:
    seed: int
    kind: str
    number: int
    listing: Path | None = None
    """The list of real tables to plant the fault in, instead of a generated one."""

    @property
    def strength(self) -> object:
        strengths = KINDS[self.kind].strengths
        return strengths[self.number % len(strengths)]

    def build(self) -> tuple[Table, list[str]]:
        """The table, and the columns that a finding has to name."""
        rng = np.random.default_rng([self.seed, zlib.crc32(self.kind.encode()), self.number])
        if self.kind == CLEAN:
            return clean_table(rng, Needs(roles=True)), []
        needs = KINDS[self.kind].needs
        table = real_table(self.listing, rng, needs) if self.listing else clean_table(rng, needs)
        assert table is not None
        return table, KINDS[self.kind].plant(table, self.strength, rng)


def list_cases(seed: int, clean: int, each: int, only: list[str], listing: Path | None = None) -> list[Case]:
    """`only` holds names of kinds or finding codes; if it is empty, every kind is planted."""
    names = [name for name, kind in KINDS.items() if not only or name in only or kind.code in only]
    if listing:
        rng = np.random.default_rng(seed)
        names, clean = [name for name in names if name in FAULTS and real_table(listing, rng, KINDS[name].needs)], 0
    planted = [Case(seed, name, number, listing) for name in names for number in range(each)]
    return [Case(seed, CLEAN, number) for number in range(clean)] + planted
