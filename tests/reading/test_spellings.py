"""Letter case and stray spaces, in names and in levels, and names that YAML would take for numbers."""

import numpy as np
import pandas as pd
import pytest

from reportgen import InputError, audit
from reportgen.config.loading import from_file, parse_assignments
from reportgen.data.dataset import build_dataset
from reportgen.data.loading import load_table, read_table, type_table
from reportgen.data.names import with_table_names
from tests.reading.helpers import cells, contents, notes


@pytest.fixture
def clean():
    rng = np.random.default_rng(0)
    spend = rng.normal(size=300).round(3)
    plan = rng.choice(["basic", "family pack", "plus"], 300)
    churned = np.where(spend + (plan == "plus") + rng.normal(size=300) > 0.8, "yes", "no")
    shop = [f"shop{number:02}" for number in rng.integers(0, 60, 300)]
    return pd.DataFrame(
        {"key": [f"k{row:03}" for row in range(300)], "shop": shop, "spend": spend, "plan": plan, "churned": churned}
    )


def sloppy(frame):
    """Most cells in capitals, so that the clean spelling is not even the commonest."""
    frame = frame.copy()
    for name in ("key", "shop", "plan", "churned"):
        column = frame[name]
        frame[name] = (
            column.str.upper().mask(frame.index % 5 == 0, column.str.title()).mask(frame.index % 7 == 0, " " + column)
        )
    return frame.rename(columns=lambda name: f"{name.upper()} ")


@pytest.fixture
def prepare(write):
    def prepare(frame, settings, assignments=()):
        write(frame.to_csv(index=False))
        job = from_file(write(f"data: {{path: table.csv, {settings}}}", "job.yaml"), parse_assignments(assignments))
        table = load_table(job.config.data)
        return build_dataset(table, with_table_names(job.config, table.columns)), job

    return prepare


@pytest.mark.parametrize("roles", ["drop: shop", "id: key", "group: shop", "group: shop, group_pattern: '(.{6})'"])
def test_capitals_and_spaces_give_the_clean_split(clean, prepare, roles):
    frames = (clean, sloppy(clean))
    first, second = (prepare(frame, f"target: churned, positive_class: yes, {roles}")[0] for frame in frames)
    assert np.array_equal(first.split.test, second.split.test)
    assert np.array_equal(first.target.y, second.target.y)
    assert np.array_equal(first.columns["plan"].values, second.columns["PLAN"].values)
    assert "PLAN" in notes(second.source)["merged-spellings"]["columns"]


def test_capitals_and_spaces_give_the_clean_audit_and_keep_a_sensitive_column_hidden(clean):
    settings = {
        "sensitive": ["Plan"],
        "drop": ["shop"],
        "tuning": {"calls": 0},
        "suite": {"algorithms": "linear"},
        "jobs": 1,
    }
    first, second = (audit(frame, "churned", **settings).to_dict() for frame in (clean, sloppy(clean)))
    assert (first["verdict"], first["model"]["cv"]) == (second["verdict"], second["model"]["cv"])
    assert "family pack" not in str(second).lower()


def test_a_muted_column_is_named_in_any_case(write):
    config = write("data: {path: t.csv, target: y}\nchecks: {mute: [{code: outliers, columns: [age, gone]}]}", "j.yaml")
    assert with_table_names(from_file(config, {}).config, ["AGE", "y"]).checks.mute[0].columns == ["AGE", "gone"]


def test_a_test_file_may_spell_names_and_labels_otherwise(read, write):
    table = read("x,y\n1,yes\n2,no\n3,yes\n4,no\n", test_path=write("Y,X\nYES,5\nNo ,6\n", "test.csv"))
    assert contents(table) == {"x": [1, 2, 3, 4, 5, 6], "y": ["yes", "no"] * 3}


def test_names_that_differ_only_in_case_stay_apart(prepare):
    frame = pd.DataFrame({"Ab": range(40), "AB": range(39, -1, -1), "y": [0, 1] * 20}) + 0.5
    dataset, _ = prepare(frame, "target: y")
    assert len(set(dataset.duplicates.identity)) == 40
    assert prepare(frame, "target: y, drop: AB")[0].roles == {"Ab": "feature", "AB": "dropped", "y": "target"}
    with pytest.raises(InputError, match="could be 'Ab' or 'AB'"):
        prepare(frame, "target: y, drop: ab")


@pytest.mark.parametrize(
    "levels",
    [["AA", "Aa", "aa"], ["A", "a", "b"], ["AaBb", "aaBB", "aabb"], ["mW", "MW"], ["CO", "Co"], ["aB3x", "Ab3X"]],
)
def test_case_that_may_carry_meaning_is_kept(column, levels):
    assert cells(column([*levels, f"{levels[0]} "])) == [*levels, levels[0]]


@pytest.mark.parametrize(
    "levels", [["No", "NO"], ["US", "us", "Us"], ["iPhone", "IPHONE"], ["New York", "new  york"], ["C001", "c001"]]
)
def test_spellings_of_one_value_are_merged_under_the_commonest(column, levels):
    assert column([*levels, levels[0], "able"]).levels.tolist() == ["able", levels[0]]


def test_one_letter_answers_are_merged_and_keep_case_overrules_a_merge(column):
    assert column(["Y", "y", "Y", "N"]).levels.tolist() == ["N", "Y"]
    assert column(["Polish", "polish"], keep_case=["X"]).levels.tolist() == ["Polish", "polish"]


@pytest.mark.parametrize("name", ["007", "1.10", "true", "1e3", "0x1F", "2024-01-31", "null"])
@pytest.mark.parametrize("by_set", [False, True])
def test_a_name_is_read_as_it_was_typed(clean, prepare, name, by_set):
    frame = clean.assign(**dict.fromkeys([name, "7", "1.1"], clean.spend))
    settings = {"drop": f"[{name}]", "types": f"{{{name}: category, 1.1: number}}"}
    in_file = "" if by_set else "".join(f", {key}: {value}" for key, value in settings.items())
    dataset, job = prepare(frame, "target: churned" + in_file, [f"data.{k}={v}" for k, v in settings.items() if by_set])
    assert [(column.name, column.kind) for column in dataset.with_role("dropped")] == [(name, "category")]
    assert not by_set or name in job.command.text(job.config.data, [])


def test_labels_are_read_as_they_were_typed(clean, prepare):
    frame = clean.assign(churned=["007", "7", "1.10"] * 100)
    dataset, _ = prepare(frame, "target: churned, types: {churned: category}, labels: {1.10: 7}, positive_class: 007")
    assert dataset.target.labels == ("7", "007")


def test_a_number_with_another_spelling_is_still_a_number(write):
    config = from_file(
        write("data: {path: t.csv, target: y}\nseed: 007\nsplit: {test_size: 0.20}", "j.yaml"), {}
    ).config
    assert (config.seed, config.split.test_size) == (7, 0.2)


def test_cells_can_be_typed_again_under_other_settings(write):
    config = from_file(write("x,y\ninf,a\n-9,b\n2,a\n"), {"data": {"target": "y"}}).config.data
    raw = read_table(config)
    assert cells(type_table(raw, config.model_copy(update={"missing": ["-9"]})).columns["x"]) == [None, None, 2]
    again = type_table(raw, config).columns["x"]
    assert (cells(again), again.non_finite) == ([None, -9, 2], 1)
