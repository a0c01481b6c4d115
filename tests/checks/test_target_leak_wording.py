"""Each form of proof is told in the table's own numbers."""

import pytest

from reportgen.analyses.data.leaks.leak import Leak, Marker
from reportgen.analyses.inflation import Inflation
from reportgen.checks.finding import Finding, Items
from reportgen.checks.leakage import DominantFeature, TargetLeak
from tests.checks.helpers import NOT_PROSE, worded

INFLATION = Inflation("roc_auc", 0.999, 0.8)
X, XZ = ("x",), ("x", "z")


def told(code, facts, columns):
    finding = Finding("critical", facts, columns, code=code)
    text = worded(finding).as_text()["message"]
    assert not NOT_PROSE.search(text), text
    return text


@pytest.mark.parametrize(
    ("leak", "sentence"),
    [
        (
            Leak("missingness", X, 900, marker=Marker("filled", 90, 100, 3, 800, label="yes")),
            "`x` is filled in for 90 of the 100 with outcome “yes” and for 3 of the 800 others. That suggests",
        ),
        (
            Leak("missingness", X, 900, marker=Marker("blank", 90, 100, 0, 800, side="from", cut=12.5)),
            "`x` is blank for 90 of the 100 with an outcome of at least 12.5 and for none of the 800 others.",
        ),
        (
            Leak("marker", X, 60, marker=Marker("not_zero", 60, 100, 0, 800, label="1"), wrong=0, others_wrong=31),
            "is other than zero for 60 of the 100 with outcome “1” and for none of the 800 others. "
            "A model of the other columns is wrong for 31 of the 60 rows that this settles.",
        ),
        (Leak("recoding", X, 900, levels=2), "`x` is `y` under other names"),
        (Leak("bands", X, 900, levels=4), "`x` cuts `y` into 4 ranges that do not overlap."),
        (
            Leak("levels", X, 4000, levels=600, wrong=0, others_wrong=1200),
            "The 600 values of `x` that occur more than once give `y` for all 4,000 training rows that were compared, "
            "while a model of the other columns is wrong for 1,200.",
        ),
        (Leak("cut", X, 900, wrong=1, others_wrong=80), "Cutting `x` into ranges gives `y` for all but 1 of the 900"),
        (Leak("value", X, 900, r2=1.0), "`x` follows `y` with R² 1.000. That suggests"),
        (
            Leak("value", X, 900, r2=0.998, ranked=True, others_r2=0.4),
            "with R² 0.998 between their ranks, while a model of the other columns reaches R² 0.400.",
        ),
        (Leak("sum", XZ, 900, r2=0.993, others_r2=0.8), "A weighted sum of `x` and `z` gives `y` with R² 0.993"),
        (Leak("product", XZ, 900, r2=1, others_r2=0.8), "A product or ratio of `x` and `z` gives `y`, on a log scale,"),
        (Leak("sum_cut", XZ, 900, wrong=0, others_wrong=80), "Cutting a weighted sum of `x` and `z` into ranges"),
        (Leak("product_cut", XZ, 900, wrong=0, others_wrong=80), "Cutting a product or ratio of `x` and `z` into"),
        (Leak("comparison", XZ, 900, wrong=0, others_wrong=80), "Comparing `x` with `z` gives `y` for all 900"),
        (
            Leak("comparison", X, 900, beside=("year", "month", "day"), wrong=9, others_wrong=80),
            "Comparing `x` with the date in `year`, `month` and `day` gives `y`",
        ),
    ],
)
def test_the_proof_is_stated(leak, sentence):
    facts = Items(items=[TargetLeak(column="x", proof=leak, inflation=INFLATION)])
    text = told("target-leak", facts, leak.columns)
    assert sentence in text and "AUC 0.999 with the leaking columns, and 0.800 without" in text


def test_the_score_without_leaks_is_that_without_all_of_them():
    first = TargetLeak(column="x", proof=Leak("recoding", X, 900), inflation=Inflation("roc_auc", 1, 0.99))
    later = TargetLeak(column="z", proof=Leak("recoding", ("z",), 900), inflation=Inflation("roc_auc", 0.99, 0.7))
    assert "1.000 with the leaking columns, and 0.700 without" in told("target-leak", Items(items=[first, later]), XZ)


@pytest.mark.parametrize(("carries", "title"), [(True, "carries the model"), (False, "all but predicts the outcome")])
def test_a_dominant_column_is_a_question(carries, title):
    text = told("dominant-feature", DominantFeature(alone=0.95, inflation=INFLATION, carries=carries), X)
    assert f"`x` {title}" in text and "Alone, it reaches AUC 0.950" in text
