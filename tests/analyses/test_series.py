"""Series, against tables that are merely sorted."""

import numpy as np
import pandas as pd
import pytest

from reportgen.analyses.data.series import find_series
from tests.data.studies import dataset
from tests.tables import recording

ROWS = 800
DAYS = pd.date_range("2020-01-01", periods=ROWS)


def sizes(seed):
    """Measurements that all follow one size closely, in four kinds of animal."""
    rng = np.random.default_rng(seed)
    size, kind = rng.normal(size=(ROWS, 1)), rng.integers(4, size=ROWS)
    frame = pd.DataFrame(size + rng.normal(0, 0.15, (4, 5))[kind] + rng.normal(0, 0.1, (ROWS, 5)), columns=[*"abcde"])
    return frame.assign(sex=kind % 2, y=kind // 2)


@pytest.mark.parametrize("task", ["binary", "regression"])
def test_a_recording_is_a_series_until_it_is_shuffled(task):
    frame = recording(task, ROWS)
    series = find_series(dataset(frame))
    assert (series.time, series.in_file_order) == (None, True)
    assert find_series(dataset(frame.sample(frac=1, random_state=0))) is None


def test_dates_give_the_order_whatever_that_of_the_file():
    frame = recording("regression", ROWS).assign(day=DAYS)
    for rows, in_file_order in ((frame, True), (frame[::-1], True), (frame.sample(frac=1, random_state=0), False)):
        series = find_series(dataset(rows))
        assert (series.time, series.in_file_order) == ("day", in_file_order)


def test_a_time_that_cannot_split_the_rows_is_not_offered():
    frame = recording("binary", ROWS).assign(day=DAYS)
    assert find_series(dataset(frame.assign(day=frame.day.mask(frame.index == 5)))).time is None
    assert find_series(dataset(frame.assign(y=frame.y.mask(frame.index > 500, frame.y[0])))).time is None


@pytest.mark.parametrize("seed", range(3))
@pytest.mark.parametrize("keys", [["y"], ["a"], ["y", "a"], ["y", "sex", "a"]], ids="+".join)
def test_a_sorted_table_is_no_series(keys, seed):
    assert find_series(dataset(sizes(seed).sort_values(keys))) is None


def test_a_table_sorted_by_a_numeric_target_is_no_series():
    frame = sizes(0).assign(y=lambda rows: rows.a + rows.b)
    assert find_series(dataset(frame.sort_values("y"))) is None


def test_an_experiment_that_steps_through_its_settings_is_no_series():
    frame = pd.MultiIndex.from_product([range(5)] * 4, names=[*"abcd"]).to_frame(index=False)
    assert find_series(dataset(frame.assign(y=frame.a * frame.b + frame.c / 3))) is None


def test_a_long_series_is_judged_by_stretches_that_keep_their_neighbours():
    index = find_series(dataset(recording("regression", 30_000))).rows.index
    assert len(index) <= 3000 and np.median(np.diff(index)) == 1 and np.ptp(index) > 29_000
