import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from reportgen.data.rounding import rounded, rounded_quantiles
from reportgen.data.table import Column

SHARES = [0.05, 0.25, 0.5, 0.75, 0.95]


@settings(max_examples=150, derandomize=True, deadline=None)
@given(st.integers(0, 99), st.sampled_from([0, 40, 10**6]), st.sampled_from([5, 300]), st.integers(0, 4), st.booleans())
def test_a_quantile_stays_near_and_is_no_rare_value(seed, centre, spread, decimals, long_tail):
    draws = np.random.default_rng(seed).normal(size=120)
    values = (centre + spread * (np.exp(draws) if long_tail else draws)).round(decimals)
    exact = np.sort(values)[(np.array(SHARES) * 120).astype(int)]
    shown = rounded_quantiles(Column("x", "number", values), SHARES)
    assert all(not 0 < (values == number).sum() < 10 for number in shown)
    assert shown == pytest.approx(exact, abs=max(np.ptp(exact) / 10, 0.5))


@pytest.mark.parametrize(("centre", "step"), [(1e15, 1), (-1e15, 1), (1e17, 16), (1, 1e-15), (1e300, 1e290)])
@pytest.mark.parametrize("inward", [False, True])
def test_a_narrow_range_at_the_end_of_a_floats_digits(centre, step, inward):
    values = centre + step * np.random.default_rng(0).integers(0, 50, 150).astype(float)
    shown = rounded_quantiles(Column("x", "number", values), SHARES, inward=inward)
    assert shown == pytest.approx(np.quantile(values, SHARES), rel=1e-9)


def test_a_shared_value_stands():
    assert rounded(Column("x", "number", np.r_[[19.99] * 10, np.arange(100) + 0.37]), [19.99, 54.37]) == [19.99, 54]


@pytest.mark.parametrize(("kind", "start"), [("number", 1900), ("date", 19_000)])
def test_years_and_dates_stay_whole(kind, start):
    values = start + np.random.default_rng(0).integers(0, 120, 70).astype(float)
    shown = rounded_quantiles(Column("x", kind, values), SHARES)
    assert all(number % 1 == 0 and number not in values for number in shown)
    assert shown == pytest.approx(np.quantile(values, SHARES), abs=6)


@pytest.mark.parametrize("far", [2207, 1_000_000, -98_765.4, 1e300])
def test_an_outlier_is_rounded_towards_the_rest(far):
    (shown,) = rounded(Column("x", "number", np.r_[np.arange(100.0), far]), [far], inward=True)
    assert 0.9 <= shown / far < 1
