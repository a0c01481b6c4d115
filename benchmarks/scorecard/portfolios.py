"""Scored loans whose true risks are known, with scores that are those risks or a spoilt form of them."""

import zlib
from collections.abc import Callable, Iterator
from dataclasses import dataclass

import numpy as np
import pandas as pd
from scipy import optimize, special

import reportgen

ROWS, OUTCOME_RATES = 20_000, (0.01, 0.03, 0.1, 0.3)
DECLINED = 0.38
SHIFT = 0.53
"""In log odds. Where the sexes have equal risks, it has 54% of women approved and 70% of men."""


@dataclass(frozen=True)
class Scoring:
    codes: tuple[str, ...]
    """The findings that are counted."""
    real_gaps: tuple[float, ...]
    """How much riskier women really are, in log odds. The runs take these in turn."""
    score: Callable[[np.ndarray, np.ndarray], np.ndarray]
    """From the true log odds and who is a woman."""


BOTH = ("miscalibration", "subgroup-gap")
SCORINGS = {
    "true risks, equal between the sexes": Scoring(BOTH, (0,), lambda odds, _: special.expit(odds)),
    "true risks that differ between them": Scoring(BOTH, (0.25, SHIFT, 1), lambda odds, _: special.expit(odds)),
    "a third of the risk": Scoring(BOTH[:1], (0,), lambda odds, _: special.expit(odds) / 3),
    "scores shifted for women": Scoring(BOTH[1:], (0,), lambda odds, women: special.expit(odds + SHIFT * women)),
}


@dataclass(frozen=True)
class Portfolio:
    seed: int
    scoring: str
    outcome_rate: float
    number: int
    rows: int = ROWS

    def build(self) -> pd.DataFrame:
        scoring = SCORINGS[self.scoring]
        rng = np.random.default_rng([self.seed, zlib.crc32(f"{self.scoring}{self.outcome_rate}".encode()), self.number])
        women, age = rng.random(self.rows) < 0.5, rng.normal(42, 12, self.rows).clip(18).round()
        real_gap = scoring.real_gaps[self.number % len(scoring.real_gaps)]
        odds = rng.normal(0, 1.15, self.rows) - 0.04 * (age - 42) + real_gap * women
        odds += optimize.brentq(lambda level: special.expit(odds + level).mean() - self.outcome_rate, -20, 20)
        defaulted = (rng.random(self.rows) < special.expit(odds)).astype(int)
        columns = {"sex": np.where(women, "woman", "man"), "age": age, "defaulted": defaulted}
        return pd.DataFrame(columns | {"score": scoring.score(odds, women)})

    def is_flagged(self) -> bool:
        frame = self.build()
        report = reportgen.audit(
            frame,
            "defaulted",
            subgroups=["sex", {"column": "age", "bins": [25, 45]}],
            drop=["sex", "age"],
            model={"scores": "score", "threshold": float(frame.score.quantile(1 - DECLINED))},
            jobs=1,
        )
        assert report.verdict != "incomplete"
        return any(one.code in SCORINGS[self.scoring].codes and one.severity != "info" for one in report.findings)


def list_portfolios(seed: int, each: int, rows: int, only: list[str]) -> list[Portfolio]:
    """`only` holds finding codes; if it is empty, every scoring is tried."""
    names = [name for name, scoring in SCORINGS.items() if not only or {*only} & {*scoring.codes}]
    return [Portfolio(seed, name, rate, run, rows) for name in names for rate in OUTCOME_RATES for run in range(each)]


def portfolio_summary(flagged: dict[Portfolio, bool]) -> Iterator[str]:
    if not flagged:
        return
    rates = " | ".join(f"{rate:.0%}" for rate in OUTCOME_RATES)
    yield f"| Portfolios with a warning, by outcome rate | Code | {rates} |\n|---|---|{'---|' * len(OUTCOME_RATES)}"
    for name in dict.fromkeys(one.scoring for one in flagged):
        own = {one: warned for one, warned in flagged.items() if one.scoring == name}
        by_rate = [[warned for one, warned in own.items() if one.outcome_rate == rate] for rate in OUTCOME_RATES]
        codes = " or ".join(f"`{code}`" for code in SCORINGS[name].codes)
        yield f"| {name} | {codes} | {' | '.join(f'{sum(runs)} of {len(runs)}' for runs in by_rate)} |"
    yield ""
