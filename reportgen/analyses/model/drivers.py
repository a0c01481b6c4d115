"""Which columns move the L1 model's predictions, and how steadily across folds."""

from dataclasses import dataclass

import numpy as np

from reportgen.models.l1.fitting import Sample
from reportgen.models.l1.nested import Validation

_ROWS = 2000


@dataclass(frozen=True)
class Driver:
    column: str
    share: float
    """Of the summed spreads of all columns' contributions to the prediction, averaged over folds."""
    low: float
    high: float
    folds_used: int
    steady: bool
    direction: int
    """1 or -1 for a number that pushes one way in every fold that uses it; else 0."""
    matters: bool
    """Whether it has at least a fiftieth of the leading column's share."""


def find_drivers(sample: Sample, validation: Validation) -> list[Driver]:
    """Largest first; columns that no fold uses are left out."""
    fits, matrix = validation.fits, sample.at_most(_ROWS).matrix
    raw = fits.scaling.to_raw(fits.weights)
    positions = {name: terms for name, terms in sample.encoder.positions().items() if fits.weights[..., terms].any()}
    if not positions:
        return []
    pull = np.array([(raw[..., terms] @ matrix[:, terms].T).std(axis=-1).mean(axis=-1) for terms in positions.values()])
    shares = pull / np.maximum(pull.sum(axis=0), 1e-30)
    leading, drivers = float(shares.mean(axis=1).max()), []
    for (name, terms), share in zip(positions.items(), shares, strict=True):
        signs = set(np.sign(fits.weights[..., terms[0]]).ravel()) - {0}
        one_way = sample.encoder.terms[terms[0]].kind == "number" and raw.shape[1] == 1 and len(signs) == 1
        steady = bool(share.min() >= 0.4 * share.mean() > 0)
        direction = int(signs.pop()) if one_way else 0
        mean, low, high = float(share.mean()), float(share.min()), float(share.max())
        drivers.append(Driver(name, mean, low, high, int((share > 0).sum()), steady, direction, mean >= leading / 50))
    return sorted(drivers, key=lambda driver: -driver.share)
