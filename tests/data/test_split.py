"""Which rows test, and how the training rows are folded and sampled."""

import numpy as np
import pandas as pd
import pytest
from sklearn.model_selection import train_test_split

from reportgen import InputError
from tests.data.studies import dataset
from tests.tables import TASKS, table


def held_out(frame, **settings):
    return frame.iloc[dataset(frame, **settings).test.index]


def contents(frame):
    return sorted(frame.astype(str).agg("|".join, axis=1))


def with_people(frame, rows_each):
    return frame.assign(person=[f"p{row // rows_each}" for row in range(len(frame))])


def survey(rows=1500):
    """Answers that repeat by nature."""
    rng = np.random.default_rng(0)
    frame = pd.DataFrame(rng.choice(["low", "mid", "high"], (rows, 4)), columns=list("abcd"))
    return frame.assign(y=rng.choice(["yes", "no"], rows))


@pytest.mark.parametrize("task", ["binary", "multiclass"])
@pytest.mark.parametrize("share", [0.1, 0.35])
def test_each_class_gives_its_share(task, share):
    frame = table(task)
    test = held_out(frame, split={"test_size": share})
    assert (test.y.value_counts() - share * frame.y.value_counts()).abs().max() <= 0.5


@pytest.mark.parametrize(
    ("frame", "settings"),
    [
        *((table(task), {}) for task in TASKS),
        (survey(), {}),
        (with_people(table(), 4), {"group": "person"}),
        (table().assign(day=np.arange(600) // 7), {"time": "day"}),
    ],
)
def test_the_order_of_rows_and_columns_changes_neither_split_nor_folds(frame, settings):
    def parts(frame):
        data = dataset(frame, **settings)
        folds = [data.train.index[held] for held in data.train.folds(5).held]
        return [contents(frame.sort_index(axis=1).iloc[rows]) for rows in (data.test.index, *folds)]

    assert parts(frame) == parts(frame.sample(frac=1, random_state=1).iloc[:, ::-1])


def test_another_seed_draws_another_test_set():
    assert len(held_out(table()).index.intersection(held_out(table(), seed=1).index)) < 45


@pytest.mark.parametrize("task", TASKS)
def test_few_rows_change_sides_when_the_table_grows(task):
    grown = table(task, rows=1010)
    moved = held_out(grown.head(1000)).index.symmetric_difference(held_out(grown).index)
    assert (moved < 1000).sum() <= 8


@pytest.mark.parametrize(("role", "rows_each"), [("id", 1), ("group", 4)])
def test_ids_and_groups_keep_their_side_when_columns_change(role, rows_each):
    frame = with_people(table(), rows_each)
    before, after = (
        held_out(one, **{role: "person"}) for one in (frame, frame.drop(columns="a").assign(b=frame.b * 2))
    )
    assert set(before.person) == set(after.person)
    assert set(before.person).isdisjoint(frame.drop(before.index).person)
    assert len(before) == pytest.approx(120, abs=8)


def test_twins_stay_together_whatever_their_labels():
    original = table(rows=300)
    frame = pd.concat([original, original.head(100).assign(y="yes")], ignore_index=True)
    data, duplicate = dataset(frame), np.arange(400) % 300
    for part in (data.test.index, *(data.train.index[held] for held in data.train.folds(5).held)):
        assert set(duplicate[part]).isdisjoint(np.delete(duplicate, part))
    assert len(data.train.once()) + len(data.test.once()) == 300


def test_repeats_that_chance_explains_are_spread():
    frame = survey()
    assert len(held_out(frame).drop_duplicates(list("abcd"))) > 0.9 * 3**4


@pytest.mark.parametrize("seed", range(4))
def test_a_clump_of_equal_rows_is_spread(seed):
    frame = table().iloc[np.r_[np.zeros(300, int), 1:600]]
    assert 40 < (held_out(frame, seed=seed).index == 0).sum() < 80


def test_the_test_set_and_each_fold_come_later_than_what_is_fitted():
    frame = table().assign(day=np.arange(600) // 7).sample(frac=1, random_state=0)
    data, day = dataset(frame, time="day"), frame.day.to_numpy()
    assert day[data.train.index].max() < day[data.test.index].min()
    assert len(data.test) == pytest.approx(120, abs=4)
    for rows in (data.train, data.train.take(data.train.sample(100))):
        folds = rows.folds(5)
        assert len(folds) == 5
        for fit, held in zip(folds.fit, folds.held, strict=True):
            assert day[rows.index[fit]].max() < day[rows.index[held]].min()


def test_random_is_scikit_learns_split():
    data = dataset(table(), seed=7, split={"method": "random", "test_size": 0.3})
    train, test = train_test_split(list(range(600)), test_size=0.3, random_state=7)
    assert (data.train.index.tolist(), data.test.index.tolist()) == (train, test)


def test_folds_and_samples_take_whole_groups():
    frame = with_people(table(rows=3000), 3)
    train = dataset(frame, group="person").train
    person, folds = train.index // 3, train.folds(10)
    assert (folds.held.sum(axis=0) == 1).all()
    for part in (*folds.held, train.sample(600)):
        assert set(person[part]).isdisjoint(np.delete(person, part))


@pytest.mark.parametrize("settings", [{}, {"group": "few"}, {"group": "many"}, {"time": "many"}])
def test_a_sample_keeps_to_its_size_and_loses_no_class(settings):
    row = np.arange(20_000)
    frame = table(rows=20_000).assign(few=row // 2000, many=row // 100)
    frame.loc[[5, 4001, 9002], "y"] = "rare"
    train = dataset(frame, **settings).train
    sample = train.take(train.sample(300))
    assert len(sample) == pytest.approx(300, rel=0.25)
    assert set(sample.y) == set(train.y) == {0, 1, 2}
    assert sample.unit_count >= min(train.unit_count, 80)


@pytest.mark.parametrize("seed", range(6))
def test_a_group_with_most_of_the_rows_never_becomes_the_test_set(seed):
    frame = table(rows=200).assign(site=np.maximum(np.arange(200) - 130, 0) // 14)
    assert 20 <= len(held_out(frame, group="site", seed=seed)) <= 60


@pytest.mark.parametrize(
    ("frame", "settings", "message"),
    [
        (table(rows=9), {}, "at least 8 training rows and 2 test rows"),
        (with_people(table(), 200), {"group": "person"}, "at least 4 different values, and 'person' has 3"),
        (with_people(table(), 300), {"id": "person"}, "remove `data.id`"),
        (table().assign(person=np.nan), {"group": "person"}, "'person' has 0"),
        (table(), {"split": {"method": "time"}}, "set `data.time`"),
        (table().assign(day=np.arange(600) // 300), {"time": "day"}, "at least 3 different times"),
        (table().assign(day=[np.nan, *range(599)]), {"time": "day"}, "a time in every row"),
        (table().assign(day=range(600), y=np.arange(600) < 50), {"time": "day"}, "only in the earliest rows"),
        (table().assign(day=range(600), y=np.arange(600) > 550), {"time": "day"}, "nothing to learn"),
    ],
)
def test_a_split_that_cannot_work_says_what_it_needs(frame, settings, message):
    with pytest.raises(InputError, match=message):
        dataset(frame, **settings)


@pytest.mark.parametrize("task", TASKS)
def test_blocks_are_contiguous_and_whole_in_the_split_and_the_folds(task):
    data = dataset(table(task, 1000), split={"method": "blocks"})
    assert np.count_nonzero(np.diff(data.split.unit)) + 1 == len(set(data.split.unit)) == 32
    assert not set(data.train.unit) & set(data.test.unit) and 0.15 < len(data.test) / 1000 < 0.25
    folds = data.train.folds(5)
    for fit, held in zip(folds.fit, folds.held, strict=True):
        assert not set(data.train.unit[fit]) & set(data.train.unit[held])
    assert data.test.clusters.max() + 1 == len(set(data.test.unit))


def test_blocks_keep_their_side_as_rows_are_appended():
    frame = table("regression", 1000)
    before, after = (set(dataset(rows, split={"method": "blocks"}).test.index) for rows in (frame[:960], frame))
    assert len(before & after) >= 0.8 * len(before)


def test_blocks_of_a_file_sorted_by_class_leave_every_class_on_both_sides():
    data = dataset(table(rows=900).assign(y=[f"class {row // 30}" for row in range(900)]), split={"method": "blocks"})
    assert len(set(data.train.y)) == len(set(data.test.y)) == 30
