"""Made-up tables of any size, with numbers, gaps and categories. The target is `outcome`."""

import numpy as np
import pandas as pd


def mixed_table(rows, columns, task="binary", seed=0):
    rng = np.random.default_rng(seed)
    causes = rng.normal(size=(rows, 3))
    table, signal = {}, causes @ [1.0, -0.8, 0.5]
    for number in range(columns):
        if number % 5 == 4:
            effects = rng.normal(0, 0.6 / np.sqrt(columns / 5), rng.choice([3, 8, 25]))
            codes = rng.integers(len(effects), size=rows)
            table[f"kind_{number}"] = pd.Categorical.from_codes(codes, [f"k{code}" for code in range(len(effects))])
            signal = signal + effects[codes]
            continue
        values = causes @ rng.normal(0, 0.6, 3) + rng.normal(size=rows)
        values = np.exp(0.4 * values + 4) if number % 5 == 0 else values
        table[f"size_{number}"] = np.where(rng.random(rows) < 0.04 * (number % 5 == 2), np.nan, values.round(4))
    if task == "regression":
        table["outcome"] = (20 + 3 * signal + rng.normal(0, 2, rows)).round(3)
    elif task == "multiclass":
        scores = np.column_stack([signal, -signal, causes[:, 1], causes[:, 2], np.zeros(rows)])
        table["outcome"] = np.array(list("ABCDE"))[(scores + rng.gumbel(size=scores.shape)).argmax(axis=1)]
    else:
        table["outcome"] = np.where(signal - 0.8 > rng.logistic(size=rows), "yes", "no")
    return pd.DataFrame(table)
