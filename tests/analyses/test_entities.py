"""Entities, against the measurements, places and categories that resemble them."""

import numpy as np
import pandas as pd
import pytest

from reportgen.analyses.data.entities import find_entities
from tests.data.studies import experiment

ROWS = 1200


def entities(frame, **settings):
    prepared = experiment(frame, **settings)
    return [(one.column, one.certain) for one in find_entities(prepared.dataset, prepared.task, significance=0.002)]


def clustered(groups, describing, seed=0):
    """Eight columns, of which some are fixed within a group, and a target with a level for each group."""
    rng = np.random.default_rng(seed)
    group = rng.permutation(ROWS) % groups
    frame = pd.DataFrame(rng.normal(size=(ROWS, 8)).round(3), columns=list("abcdefgh"))
    for name in frame.columns[:describing]:
        frame[name] = rng.normal(size=groups).round(3)[group]
    return frame.assign(y=rng.normal(size=groups)[group] + frame.h + rng.normal(0, 0.3, ROWS)), group


def texts(group):
    return [f"K{one}" for one in group]


@pytest.mark.parametrize("spell", [texts, lambda group: group + 1], ids=["text", "number"])
@pytest.mark.parametrize(
    ("name", "describing", "expected"),
    [
        ("patient", 0, True),
        ("subjectid", 1, True),
        ("id", 0, True),
        ("column_9", 4, False),
        ("f_code", 2, False),
        ("column_9", 1, None),
        ("closure_code", 0, None),
        ("product_id", 4, None),
        ("zipcode", 4, None),
        ("patient_age", 4, None),
    ],
)
def test_the_name_and_the_describing_columns_count_together(name, describing, expected, spell):
    frame, group = clustered(120, describing)
    assert entities(frame.assign(**{name: spell(group)})) == ([] if expected is None else [(name, expected)])


def test_a_name_is_not_enough():
    frame, group = clustered(120, 0)
    assert entities(frame.assign(patient=texts(np.sort(group)))) == []


@pytest.mark.parametrize("name", ["school", "column_9"])
def test_a_number_whose_neighbours_are_alike_is_a_measurement(name):
    frame, group = clustered(60, 0)
    frame = frame.assign(a=group**2, b=np.sqrt(group), c=-group + frame.c, y=group + frame.h)
    assert entities(frame.assign(**{name: group})) == []


def test_a_measurement_that_repeats_with_its_entity_is_none_itself():
    frame, group = clustered(120, 4)
    lot = np.random.default_rng(1).lognormal(9, 1, 120).round()[group]
    assert entities(frame.assign(lot=lot)) == []
    assert entities(frame.assign(lot=lot, rooms=group * 7 % 31, owner=texts(group))) == [("owner", False)]


def test_a_place_is_an_entity_in_a_panel_and_the_year_is_not():
    frame, group = clustered(40, 0)
    frame = frame.assign(state=texts(group), year=1980 + pd.Series(group).groupby(group).cumcount())
    frame["y"] += frame.year / 2  # growth that dwarfs the differences between states
    assert entities(frame) == [("state", True)]
    assert entities(frame.assign(year=np.random.default_rng(1).permutation(frame.year))) == []


def test_codes_that_fix_the_outcome_do_not_describe_what_follows_the_outcome():
    frame, group = clustered(120, 0)
    frame["y"] = group % 2
    frame[list("abcd")] += 6 * frame[["y"]].to_numpy()
    assert entities(frame.assign(k=texts(group))) == []


def test_answers_that_repeat_by_nature_describe_nothing():
    frame, group = clustered(20, 0)
    frame = (frame[list("abc")] > 0).assign(k=texts(group), y=frame.y)
    assert entities(frame) == []


def test_a_speaker_who_has_every_outcome_is_a_suspect():
    frame, group = clustered(15, 3)
    assert entities(frame.assign(speaker=group, y=frame.h > 0)) == [("speaker", False)]


@pytest.mark.parametrize("seed", range(3))
def test_the_order_of_the_rows_does_not_matter(seed):
    frame, group = clustered(100, 4, seed)
    frame["sample"] = [f"S{one}_{row}" for row, one in enumerate(group)]
    for rows in (frame, frame.sort_values("sample"), frame.sort_values("y")):
        assert entities(rows) == [("sample", False)]
