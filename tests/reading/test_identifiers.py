"""Identifiers and free text, against the measurements and categories that resemble them."""

import numpy as np
import pandas as pd
import pytest

from tests.reading.helpers import load

ROWS = 400
rng = np.random.default_rng(0)
WORDS = ["".join(rng.choice(list("abcdefgh"), 6)) for _ in range(ROWS)]


def table(name, values):
    other = np.random.default_rng(1).normal(size=(len(values), 3))
    return pd.DataFrame({name: values, "a": other[:, 0], "b": other[:, 1], "y": other[:, 2]})


def distinct(values):
    return np.unique(np.round(values))


CASES = {
    "row number": ("n", np.arange(ROWS), "identifier"),
    "row number of a sample": ("n", rng.choice(5 * ROWS, ROWS, replace=False), "identifier"),
    "account number": ("n", rng.integers(10**8, 10**9, ROWS), "identifier"),
    "keys of several lengths": ("n", distinct(rng.uniform(8, 10, ROWS) * 10 ** rng.integers(5, 9, ROWS)), "identifier"),
    "named key": ("customerID", rng.choice(10**6, 20, replace=False), "identifier"),
    "codes": ("n", [f"{row:04}-{word}" for row, word in enumerate(WORDS)], "identifier"),
    "names": ("n", [f"{word}, Mr. {word[::-1]}" for word in WORDS], "text"),
    "comments": ("n", [f"it was all rather {word} in the end" for word in WORDS[:200]] * 2, "text"),
    "repeated customer": ("customer_id", [f"C{row // 2}" for row in range(ROWS)], "category"),
    "prices": ("n", distinct(rng.lognormal(12, 0.5, 100)), "number"),
    "populations": ("n", distinct(rng.lognormal(15, 2, 200)), "number"),
    "counts that rarely tie": ("n", rng.integers(0, 7000, ROWS), "number"),
    "paid": ("paid", distinct(rng.lognormal(9, 1, 50)), "number"),
    "years": ("n", np.arange(1950, 2020), "number"),
    "decimals": ("id_score", rng.random(ROWS), "number"),
    "known noun and id": ("jobid", distinct(rng.lognormal(12, 1, ROWS)), "identifier"),
    "any word and id": ("flurbid", rng.choice(10**6, ROWS, replace=False), "identifier"),
    "letters and id": ("videoid", WORDS, "identifier"),
    "word that ends in id": ("totalpaid", distinct(rng.lognormal(11, 0.3, ROWS)), "number"),
    "row number that repeats": ("n", np.r_[np.arange(ROWS), rng.choice(ROWS, 30)], "identifier"),
    "account number that repeats": ("n", rng.integers(10**8, 10**9, ROWS)[np.r_[:ROWS, :20]], "identifier"),
    "named key that repeats": ("order_no", rng.choice(10**6, ROWS)[np.r_[:ROWS, :80]], "identifier"),
    "codes that repeat": ("n", [f"R{row % 370}" for row in range(ROWS)], "identifier"),
    "count named like a key": ("views_num", rng.integers(0, 900, ROWS), "number"),
}


@pytest.mark.parametrize(("name", "values", "kind"), CASES.values(), ids=CASES)
def test_the_kind_holds_when_rows_are_shuffled_or_repeated(name, values, kind):
    frame = table(name, values)
    for rows in (frame, frame.sample(frac=1, random_state=0), pd.concat([frame, frame[::3], frame[::4]])):
        assert load(rows).columns[name].kind == kind


@pytest.mark.parametrize("copied", [True, False])
def test_test_rows_do_not_spoil_an_identifier(write, copied):
    frame = table("n", np.arange(100))
    test = frame[:60] if copied else frame[:60].assign(a=0.5)
    assert load(frame, test_path=write(test.to_csv(index=False))).columns["n"].kind == "identifier"


def test_roles_limit_the_kinds():
    frame = table("n", np.arange(100)).assign(code=[f"C{row}" for row in range(100)])
    assert load(frame, "n").columns["n"].kind == "number"
    assert load(frame, "code").columns["code"].kind == "category"
    assert load(frame, time="n").columns["n"].kind == "number"
    assert load(frame, id="a").columns["a"].kind == "identifier"
