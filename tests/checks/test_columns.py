import numpy as np
import pytest

from tests.checks.helpers import follow, judge, noise, passed, skipped, the
from tests.tables import audit, table


def test_constant_and_empty_columns():
    frame = table(rows=200).assign(source="web", remark=np.nan)
    finding = the(audit(frame), "constant-column", "info")
    assert "`source` has the same value in every row. `remark` is empty." in finding.message
    assert passed(follow(finding, frame), "constant-column")
    alone = the(audit(frame.drop(columns="remark")), "constant-column")
    assert "empty" not in alone.message and "does without it" in alone.message


COPIES = {
    "has the same values as `a`": lambda frame: frame.a,
    "is, to within rounding, a rescaled copy of `a`": lambda frame: (1.8 * frame.a + 32).round(3),
    "matches, value for value, `region`": lambda frame: frame.region.str[0],
}


@pytest.mark.parametrize("words", COPIES)
def test_one_variable_under_two_names(words):
    frame = table(rows=200).assign(again=COPIES[words])
    report = audit(frame)
    finding = the(report, "duplicate-column", "info")
    assert f"`again` {words}" in finding.message and "one variable under two names" in finding.title
    assert passed(report, "collinearity")
    assert passed(follow(finding, frame), "duplicate-column")


@pytest.mark.parametrize("as_dates", [False, True])
def test_the_start_and_the_end_of_a_trip_are_two_variables(as_dates):
    rng = np.random.default_rng(0)
    start = rng.integers(0, 3_000_000, 3000).repeat(2)
    times = {"start": start, "end": start + rng.integers(100, 3000, 6000)}
    frame = table(rows=6000).assign(**{key: one.astype("M8[s]") if as_dates else one for key, one in times.items()})
    assert not judge("duplicate-column", frame)


def test_a_square_is_no_copy_and_a_category_outlives_its_numbering():
    frame = table().assign(age=np.resize(np.arange(30, 60), 600))
    assert not judge("duplicate-column", frame.assign(squared=frame.age**2))
    frame.insert(0, "number", frame.region.factorize()[0])
    assert [one.fix for one in judge("duplicate-column", frame)] == [{"data": {"drop": ["number"]}}]


def test_several_copies_are_told_together():
    frame = table(rows=200).assign(a2=lambda f: f.a, b2=lambda f: f.b)
    assert the(audit(frame), "duplicate-column").title == "2 columns repeat other columns"


def test_identifiers_and_free_text():
    frame = table(rows=200)
    frame["customer_id"] = np.random.default_rng(0).permutation(200)
    frame["remark"] = [f"called about order {n} and left a message" for n in range(200)]
    finding = the(audit(frame), "identifier-column", "info")
    assert "`customer_id` looks like an identifier, with 200 different values" in finding.message
    assert "`remark` looks like names or free text" in finding.message
    assert passed(follow(finding, frame), "identifier-column")


@pytest.mark.parametrize(("levels", "is_encoded"), [(60, False), (250, True)])
def test_many_levels(levels, is_encoded):
    frame = table(rows=900).assign(town=[f"town {n % levels}" for n in range(900)])
    finding = the(audit(frame), "high-cardinality", "info")
    assert f"`town` has {finding.facts['items'][0]['levels']} levels" in finding.message
    assert finding.facts["items"][0]["levels"] == pytest.approx(levels, abs=3)
    assert ("the mean outcome of each level" in finding.message) == is_encoded
    assert not finding.config


def test_many_levels_need_categories(only_numbers):
    assert skipped(only_numbers, "high-cardinality") == "No feature is a category."


def test_a_related_pair_is_collinear_and_no_copy():
    frame = table(rows=200).assign(near=lambda f: f.a + 0.2 * noise(200))
    report = audit(frame)
    finding = the(report, "collinearity", "info")
    assert "1 pair is related above 0.9: `a` and `near` (0.9" in finding.message
    assert passed(report, "duplicate-column") and not finding.config


def test_several_related_pairs():
    frame = table(rows=200).assign(near=lambda f: f.a + 0.1 * noise(200), far=lambda f: f.b + 0.3 * noise(200, 2))
    assert "2 pairs are related above 0.9, led by `a` and `near`" in the(audit(frame), "collinearity").message


def test_an_exact_sum_is_spelt_out():
    frame = table(rows=200).assign(total=lambda f: f.d - 2 * f.e + f.c)
    finding = the(audit(frame), "collinearity")
    assert "`total` is exactly `c` + `d` − 2 × `e`," in finding.message and "pair" not in finding.message


def test_one_feature_has_nothing_to_be_compared_with():
    report = audit(table(rows=200)[["a", "y"]])
    for code in ("collinearity", "duplicate-column", "dominant-feature"):
        assert skipped(report, code) == "There is only one feature."


def test_personal_data_is_a_note_unless_it_is_declared():
    frame = table().assign(contact=[f"zq{row % 9}@example.org" for row in range(600)])
    (finding,) = judge("personal-data", frame)
    assert (finding.severity, finding.columns, finding.facts.holds) == ("info", ("contact",), "email")
    assert not any(judge("personal-data", frame, **{key: ["contact"]}) for key in ("sensitive", "public", "drop"))
