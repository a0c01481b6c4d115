"""A sentence is a result: each is checked on data that should produce it, and on data that should not."""

import re
from functools import cache, partial

import numpy as np
import pandas as pd
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from sklearn.ensemble import ExtraTreesClassifier

from reportgen.report import formatting
from tests import tables
from tests.report.conftest import faulty_table
from tests.report.reading import sections, words
from tests.tables import table

audit = partial(tables.audit)
TREES = {"algorithms": ["linear", "decision_tree", "gradient_boosting", "constant_dummy"]}


def random(seed=9):
    return np.random.default_rng(seed)


def curved():
    frame = table(rows=1200)
    return frame.assign(y=np.where(frame.a * frame.b + 0.4 * frame.c > 0, "yes", "no"))


def many_weak_columns():
    values = random().normal(size=(500, 60))
    return pd.DataFrame(values).assign(y=values.sum(axis=1) + random(1).normal(size=500) > 0)


def two_directions():
    causes = random().normal(size=(500, 2))
    values = causes @ random(1).normal(size=(2, 6)) + 0.05 * random(2).normal(size=(500, 6))
    return pd.DataFrame(values).assign(y=causes[:, 0] > 0)


def fanning():
    frame = table("regression", rows=1500)
    return frame.assign(y=np.exp(frame.a / 2 + random().normal(0, 0.3, 1500)))


def late_jump():
    frame = table("regression").assign(day=pd.date_range("2024-01-01", periods=600))
    return frame.assign(y=frame.y + 30 * (frame.index >= 480))


def reversed_late():
    frame = table(rows=1000).assign(day=pd.date_range("2024-01-01", periods=1000))
    return frame.assign(y=(frame.y == "yes") != (frame.index >= 800))


def separable_classes():
    frame = table("multiclass", rows=300)
    return frame.assign(a=frame.a + 20 * (frame.y == "red"), b=frame.b + 20 * (frame.y == "blue"))


CASES = {
    "plain": lambda: audit(table(), tuning={"calls": 20}),
    "large": lambda: audit(table(rows=6000), suite=TREES),
    "regression": lambda: audit(table("regression", rows=1500)),
    "multiclass": lambda: audit(table("multiclass")),
    "faulty": lambda: audit(faulty_table()),
    "skewed classes": lambda: audit(table().assign(y=table().a + random().normal(size=600) > 1.2)),
    "rare class": lambda: audit(table("multiclass").assign(y=lambda frame: frame.y.mask(frame.index < 6, "rare"))),
    "noise": lambda: audit(table().assign(y=random().permutation(["yes", "no"] * 300)), model={"alpha": 1}),
    "curved": lambda: audit(curved(), suite=TREES),
    "weak columns": lambda: audit(many_weak_columns(), model={"alpha": 0.0001}),
    "two directions": lambda: audit(two_directions()),
    "fanning": lambda: audit(fanning()),
    "late jump": lambda: audit(late_jump(), time="day"),
    "grouped": lambda: audit(table().assign(shop=np.arange(600) % 100), group="shop"),
    "random split": lambda: audit(pd.concat([table(), table()[:90]]), split={"method": "random"}),
    "survey": lambda: audit(table().assign(**{name: table()[name] > 0 for name in "abcde"})),
    "unfinished": lambda: audit(
        table(), model={"learning_rate": 0.05, "epochs": 30}, tuning={"calls": 3, "refit": False}
    ),
    "costs": lambda: audit(table(), model={"costs": {"false_positive": 1, "false_negative": 5}}, test_scores="none"),
    "separable": lambda: audit(separable_classes()),
    "only a leak": lambda: audit(table().assign(copy=lambda frame: frame.y.str[0])[["copy", "y"]]),
    "confirmed": lambda: audit(table(), known=list("abc")),
    "random, no copies": lambda: audit(table(), split={"method": "random"}),
    "reversed": lambda: audit(reversed_late(), time="day"),
    "own model": lambda: audit(table(), estimator=ExtraTreesClassifier(10)),
}

SENTENCES = [
    # section, sentence, a case that should say it, a case that should not
    ("front", "No check found a fault that needs action", "plain", "faulty"),
    ("front", "cannot be trusted. refund gives the outcome away", "faulty", "plain"),
    ("front", "with the critical fault set aside", "faulty", "noise"),
    ("front", "of no proven use. The model is not clearly better than guessing", "noise", "curved"),
    (
        "front",
        "can be trusted for new data like this, provided that [abc], [abc] and [abc] are known",
        "plain",
        "confirmed",
    ),
    ("front", r"can be trusted for new data like this\.", "confirmed", "plain"),
    ("front", r"boosting scores AUC 0\.\d+ with every column, 0\.\d+ without [ab],", "faulty", "noise"),
    ("front", "boosting would predict y better. It scored AUC 0.9", "curved", "large"),
    ("front", "worse than guessing on the test rows", "reversed", "noise"),
    ("front", "needs? a decision", "unfinished", "plain"),
    ("front", "since test scores are hidden", "costs", "plain"),
    ("front", "more cases found are worth", "plain", "costs"),
    ("front", "We trained ExtraTreesClassifier", "own model", "plain"),
    ("front", "We took “yes”, not “no”, as the class to find, since it is the rarer", "plain", "regression"),
    ("front", "It finds no row of “rare”", "rare class", "multiclass"),
    ("folds", "Some folds lack a class", "rare class", "multiclass"),
    ("folds", "The folds agree closely", "separable", "plain"),
    ("errors", "mend the critical findings first", "only a leak", "faulty"),
    ("data", "1 column holds a code", "faulty", "plain"),
    ("data", "No value is missing", "plain", "faulty"),
    ("data", "A gap in a number is filled", "faulty", "plain"),
    ("data", "No row repeats another", "plain", "random split"),
    ("data", "chance could explain", "survey", "random split"),
    ("data", "Left out: constant same", "faulty", "plain"),
    ("target", "The classes are (about )?even", "two directions", "skewed classes"),
    ("target", "a long upper tail", "fanning", "regression"),
    ("split", "with each class in proportion", "plain", "regression"),
    ("split", "the latest by day, from about .* 2025 on", "late jump", "plain"),
    ("split", "All rows of one shop stay on one side", "grouped", "plain"),
    ("split", "plain shuffled split, with seed 42", "random, no copies", "plain"),
    ("split", "The two sides differ", "late jump", "regression"),
    ("correlation", "carr(y|ies) nearly the same information", "two directions", "plain"),
    ("correlation", "No pair of features is related above 0.9", "plain", "two directions"),
    ("model", "include a critical fault that could not be set aside", "only a leak", "faulty"),
    ("model", "found by tuning", "plain", "unfinished"),
    ("model", "settings chosen without it", "plain", "unfinished"),
    ("model", "to convergence", "plain", "unfinished"),
    ("model", "of its weights are exactly zero", "noise", "plain"),
    ("model", "No weight is exactly zero", "weak columns", "regression"),
    ("model", "L1 model, test rows", "own model", "plain"),
    ("drivers", "a, b and c account for", "large", "curved"),
    ("drivers", "No column drives the predictions", "noise", "plain"),
    ("regions", "a fair view", "two directions", "weak columns"),
    ("regions", "the same answer all over", "noise", "plain"),
    ("learning", "still rising with more rows", "weak columns", "large"),
    ("learning", "would add little", "large", "weak columns"),
    ("learning", "is still falling", "unfinished", "plain"),
    ("learning", "and then rises", "weak columns", "large"),
    ("learning", "fitting does not lower it", "noise", "plain"),
    ("calibration", "less sure than it could be", "unfinished", "plain"),
    ("calibration", "Chance alone could explain that", "plain", "unfinished"),
    ("errors", "too low", "late jump", "regression"),
    ("errors", "times as large in the highest third", "fanning", "regression"),
    ("errors", "gets all 60 test rows right", "separable", "multiclass"),
    ("errors", "held-out training rows", "costs", "plain"),
    ("threshold", "the cheapest threshold on held-out", "costs", "plain"),
    ("folds", "a stretch of time", "late jump", "plain"),
    ("folds", "holds whole groups", "grouped", "plain"),
    ("tuning", "advice only", "unfinished", "plain"),
    ("tuning", "too few trials", "unfinished", "plain"),
    ("tuning", "more trials are unlikely to help", "plain", "unfinished"),
    ("suite", "not representative: taken together, the algorithms do worse", "late jump", "plain"),
    ("suite", "Gradient boosting clearly beats the L1 model", "curved", "large"),
    ("suite", "which is overfitting", "large", "separable"),
    ("suite", "well above the dummies", "large", "noise"),
    ("suite", "seeded samples of 2,50. training", "large", "plain"),
    ("suite", "The scatter plot is left out", "costs", "plain"),
]


@cache
def told(case):
    report = CASES[case]()
    return sections(report), report.to_dict()


@pytest.mark.xdist_group("sentences")
@pytest.mark.parametrize(("section", "sentence", "true_of", "untrue_of"), SENTENCES)
def test_a_sentence_appears_only_where_it_is_true(section, sentence, true_of, untrue_of):
    assert re.search(sentence, told(true_of)[0][section])
    assert not re.search(sentence, told(untrue_of)[0][section])


@pytest.mark.xdist_group("sentences")
@pytest.mark.parametrize("case", CASES)
def test_the_prose_has_no_programmers_leftovers(case):
    text, document = told(case)
    prose = " ".join(body for name, body in text.items() if name not in ("provenance", "findings"))
    assert document["faults"] == []
    assert not re.findall(
        r"\bnan\b|\binf\b|\bNone\b(?! of| is)|np\.|\(s\)|\[['\"]|\{|\b1 rows| [,.;] |\.\.|−0\.0+\b", prose
    )


@pytest.mark.xdist_group("sentences")
def test_page_one_turns_the_test_confusions_into_counts():
    text, document = told("plain")
    (_, false_alarms), (missed, found) = document["model"]["confusion"]["counts"]
    real = found + missed
    assert (
        f"finds {round(100 * found / real)}, and it raises {round(100 * false_alarms / real)} false alarms"
        in text["front"]
    )
    assert f"finds {found} of the {real} “yes” rows, and wrongly flags {false_alarms} of" in text["errors"]


@pytest.mark.xdist_group("sentences")
def test_page_one_leads_with_the_honest_score_and_marks_the_inflated_one():
    text, document = told("faulty")
    mended, inflated = (document["model"][side]["roc_auc"]["value"] for side in ("test", "inflated"))
    assert mended < 0.9 < 0.99 < inflated
    assert f"{mended:.3f} AUC" in text["front"] and f"a misleading AUC {inflated:.3f}" in text["front"]
    assert [name for name, words in text.items() if "a misleading" in words] == ["front"]


def test_figures_are_captioned_and_the_json_is_strict(each):
    after_page_one = each.html.partition('id="findings"')[2]
    assert after_page_one.count("<figcaption>") == after_page_one.count("<figure") >= after_page_one.count("<img") >= 8
    assert "NaN" not in (each.folder / "report.json").read_text()
    assert not re.findall(r"\bnan\b|\(s\)", words(each.html))


@settings(derandomize=True, max_examples=200)
@given(st.floats(0, 1))
def test_a_percentage_never_rounds_some_to_none_or_most_to_all(share):
    assert (formatting.percent(share) == "0%") == (share == 0)
    assert (formatting.percent(share) == "100%") == (share == 1)


@settings(derandomize=True, max_examples=200)
@given(st.floats(1e-5, 9e11), st.sampled_from([1, -1]))
def test_a_number_reads_back_to_three_digits(size, sign):
    text = formatting.number(sign * size)
    assert float(text.replace(",", "").replace("−", "-")) == pytest.approx(sign * size, rel=0.0051)


def test_page_one_says_how_many_rows_lie_behind_what_the_score_rests_on():
    """The same model is also the rival, on more rows and with another score."""
    report = audit(table(rows=500))
    assert "In cross-validation on 400 rows, gradient boosting scores" in words(report.to_html())
