import numpy as np
import pytest

from reportgen.analyses.data.target_shape import find_caps, gain_from_logarithm
from tests.data.studies import dataset
from tests.tables import table

rng = np.random.default_rng(0)
normal = rng.normal(size=2000)


@pytest.mark.parametrize("decimals", [0, 2])
def test_piles_at_both_limits(decimals):
    y = np.clip(50 + 10 * normal, 38, 62).round(decimals)
    found = [(cap.end, cap.value, cap.rows) for cap in find_caps(y)]
    assert found == [("top", 62, (y == 62).sum()), ("bottom", 38, (y == 38).sum())]


UNCAPPED = {
    "a measurement": normal.round(1),
    "stars": rng.choice([1, 2, 3, 4, 5], 2000, p=[0.05, 0.05, 0.1, 0.1, 0.7]),
    "a count": rng.zipf(2.5, 2000),
    "claims": np.maximum(normal, 0),
    "round answers": np.where(normal > 0, rng.integers(2, 11, 2000) * 10, rng.integers(20, 101, 2000)),
}


@pytest.mark.parametrize("name", UNCAPPED)
def test_ordinary_ends(name):
    assert not find_caps(UNCAPPED[name].astype(float))


def gain(target):
    frame = table(rows=2000, seed=1)
    rows = dataset(frame.assign(y=target(frame))).train
    return gain_from_logarithm(frame[list("abc")].to_numpy()[rows.index], rows)


@pytest.mark.parametrize("level", [1, 6])
def test_effects_that_multiply_are_fitted_better_on_the_logarithm(level):
    found = gain(lambda frame: np.exp(level + frame.a - 0.6 * frame.b + 0.4 * normal).round())
    assert found.logged.r2 > found.plain.r2 + 0.2 and found.logged.mae < 0.7 * found.plain.mae


def test_a_long_tail_alone_is_not_enough():
    assert gain(lambda frame: np.exp(1.5 * normal)) is None
    assert gain(lambda frame: 40 + 8 * frame.a + np.exp(1.4 * normal)) is None
    assert gain(lambda frame: np.exp(frame.a) - 1) is None
