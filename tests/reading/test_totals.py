"""Rows of totals and subtotals, and records that only look like them."""

import numpy as np
import pandas as pd
import pytest

from tests.reading.helpers import contents, load, notes

RNG = np.random.default_rng(0)
SALES = pd.DataFrame(
    {
        "land": np.repeat(["Alba", "Cymru"], 30),
        "shop": np.tile(np.repeat(["North", "South"], 15), 2),
        "item": RNG.choice(["tea", "jam"], 60),
        "size": RNG.integers(1, 9, 60),
        "y": RNG.uniform(10, 90, 60).round(2),
    }
)


def with_totals(frame, keys, label, sums, how="sum", above=False):
    if not keys:
        return frame
    pieces = []
    for name, rows in frame.groupby(keys[0]):
        total = pd.DataFrame([{keys[0]: label.format(name), **rows[sums].agg(how)}])
        pieces += [with_totals(rows, keys[1:], label, sums, how, above), total][:: -1 if above else 1]
    return pd.concat(pieces)[frame.columns]


@pytest.mark.parametrize("form", ["csv", "xlsx"])
@pytest.mark.parametrize(
    ("keys", "label", "sums", "options", "grand"),
    [
        (["land"], "{} Total", ["y"], {}, "Grand Total"),
        (["land"], "Total {}", ["size", "y"], {}, "Total"),
        (["land"], "{} Ergebnis", ["y"], {}, "Gesamtergebnis"),
        (["land"], "{} Average", ["y"], {"how": "mean"}, "Grand Average"),
        (["land"], "Subtotal", ["size", "y"], {}, None),
        (["land"], "{} Total", ["y"], {"above": True}, None),
        (["land", "shop"], "{} Total", ["y"], {}, "Grand Total"),
    ],
)
def test_subtotals_are_no_records(tmp_path, form, keys, label, sums, options, grand):
    last = pd.DataFrame([{"land": grand, **SALES[sums].agg(options.get("how", "sum"))}] if grand else [])
    report, path = pd.concat([with_totals(SALES, keys, label, sums, **options), last]), tmp_path / f"t.{form}"
    report.to_csv(path, index=False) if form == "csv" else report.to_excel(path, index=False)
    table = load(path)
    assert contents(table) == contents(load(SALES))
    assert (
        sum(next(iter(notes(table.source).get(code, {0: 0}).values())) for code in ("totals-row", "footer-lines"))
        == len(report) - 60
    )


def test_subtotals_that_fill_every_column_are_known_by_their_sums(read):
    frame = SALES[["land", "size", "y"]]
    assert read(with_totals(frame, ["land"], "{} Total", ["size", "y"]).to_csv(index=False)).source.rows == 60


@pytest.mark.parametrize("seed", range(20))
def test_records_with_such_names_stay(read, seed):
    rng = np.random.default_rng(seed)
    names = rng.choice(["Good", "Very Good", "Total", "Total Recall", "Shell", "Colgate Total"], 60)
    frame = pd.DataFrame({"name": np.sort(names) if seed % 2 else names, "size": SALES["size"], "y": seed % 3})
    frame.loc[rng.integers(60), "size"] = None
    assert read(frame.to_csv(index=False)).source.rows == 60


@pytest.mark.parametrize("label", ["", "Zwischensumme", "Razem"])
@pytest.mark.parametrize("keys", [[], ["land"]])
def test_totals_without_a_known_label_are_found_by_their_sums(read, keys, label):
    last = pd.DataFrame([{"land": label, "y": SALES.y.sum()}])
    report = pd.concat([with_totals(SALES, keys, label, ["size", "y"]), last])
    assert contents(read(report.to_csv(index=False))) == contents(load(SALES))


@pytest.mark.parametrize("amounts", [[1, 2, 3, 9, 4, 1, 2], [1, 2, 50, 3, 4, 1, 2]])
def test_a_record_with_a_gap_stays_if_it_is_a_sum_by_chance_or_only_large(read, amounts):
    frame = pd.DataFrame({"item": ["tea", "jam", None, "tea", "jam", "tea", "jam"], "y": amounts})
    assert read(frame.to_csv(index=False)).source.rows == 7
