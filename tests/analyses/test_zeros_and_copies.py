"""Zeros that are real, and copies that chance does not explain."""

import numpy as np
import pandas as pd

from reportgen.analyses.data.sentinels import feature_sentinels
from tests.data.studies import dataset
from tests.tables import table


def test_zeros_of_an_amount_are_real():
    frame = table()
    values = np.r_[[0] * 100, 1500 + 200 * frame.d[100:]].round()
    frame = frame.drop(columns="d")
    assert set(feature_sentinels(dataset(frame.assign(x=values)))) == {"x"}
    assert not feature_sentinels(dataset(frame.assign(RevolvingBalance=values)))
    assert not feature_sentinels(dataset(frame.assign(x=values, share_used=values / np.exp(10 + 1.5 * frame.e))))


def test_zeros_at_the_low_end_of_a_related_column_are_real():
    frame = table()
    grade = np.where((frame.a < -0.3) & (frame.b > 1), 0, 60 + 8 * frame.a + 3 * frame.c).round()
    assert not feature_sentinels(dataset(frame.assign(x=grade)))
    assert feature_sentinels(dataset(frame.assign(x=np.where(frame.e > 1.5, 0, 60 + 8 * frame.a).round())))


def test_copies_show_beside_a_crowd_of_rows_that_repeat_by_nature():
    rng = np.random.default_rng(0)
    varied = rng.integers(0, 30, (2000, 6))
    crowd = np.c_[rng.integers(0, 3, (700, 4)), np.zeros((700, 2), int)]
    natural = pd.DataFrame(np.r_[varied, varied + 30, varied + 60, crowd]).add_prefix("x")
    copied = pd.concat([natural, natural[:2500]])
    for frame, expected in ((natural, False), (copied, True)):
        assert dataset(frame.assign(y=frame.x5 % 2 == frame.x4 % 2)).duplicates.copied.any() == expected
