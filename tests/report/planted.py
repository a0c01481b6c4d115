"""For each code that can warn, tables that make it do so: one for each form of its figure.

A case takes `run`, which audits a table as one night of a series, and a folder. Its last audit has the finding.
"""

import numpy as np
import pandas as pd
from scipy.special import expit
from sklearn.tree import DecisionTreeClassifier

from tests.checks.helpers import days, noise, two_files, visits
from tests.tables import recording, table


def one(frame, **settings):
    return lambda run, _: run(frame(), **settings)


def split(frame, test_rows=200, **settings):
    def case(run, folder):
        files = two_files(frame(), folder, test_rows)
        run(files.pop("data"), **files, **settings)

    return case


def nights(*frames, **settings):
    return lambda run, _: [run(frame(), **settings) for frame in frames]


def changed(task="binary", rows=600, **columns):
    return lambda: table(task, rows).assign(**columns)


def in_test(rows=800):
    return np.arange(rows) >= rows - 200


def first(frame, rows):
    return frame.index < rows


def yes(frame):
    return frame.y == "yes"


def person_rows():
    frame, person = visits(table(), 6)
    return frame.assign(patient=[f"p{one:03}" for one in person])


def due_dates():
    due = pd.to_datetime(days(600))[np.random.default_rng(0).permutation(600)]
    frame = table()
    lag = pd.to_timedelta(np.where(yes(frame), 1, -1) * np.random.default_rng(1).integers(1, 30, 600), "D")
    return frame.assign(due=due, paid=due + lag)


def moved_a_little():
    frame = table(rows=2000).assign(**{f"x{n}": noise(2000, n + 1) for n in range(40)})
    frame.loc[1400:, "x0":] += 0.09
    return frame


def worn_out(run, _):
    for alpha in (0.001, 0.002, 0.003):
        run(table(rows=200), model={"alpha": alpha}, checks={"thresholds": {"holdout_configs": 2}})


def with_a_broken_line(run, folder):
    lines = table().to_csv(index=False).splitlines()
    (folder / "broken.csv").write_text("\n".join([*lines[:300], lines[300] + ",1,2", *lines[301:]]))
    run(folder / "broken.csv")


def stale(run, _):
    run(run.exported(table(rows=200), days_old=9), max_age_days=2)


def stopped(run, _):
    for night in (0, 1, 2, 3, 4):
        run(table(rows=200 + night))
    run(table(rows=204), days_later=12)


def scored(rows=1500, steepness=1.0, **columns):
    """A table whose column `p` holds the true chance of "yes", with its log odds times `steepness`."""

    def frame():
        base = table(rows=rows)
        odds = base.a - 0.9 * base.b + 0.8 * base.c + 0.7 * (base.region == "north") - 0.7
        return base.assign(p=expit(steepness * odds).round(5)).assign(**columns)

    return frame


def ring(frame):
    return np.where(frame.a * frame.b > 0, "yes", "no")


SCORES = {"model": {"scores": "p"}, "positive_class": "yes"}
LEAKS = {
    "gaps": one(changed(boat=lambda f: f.a.where(yes(f)))),
    "gaps at one end": one(changed("regression", bonus=lambda f: f.d.where(f.y > 65))),
    "not zero": one(changed(fee=lambda f: np.where(yes(f) & (f.index % 4 > 0), f.d.abs() + 1, 0))),
    "recoding": one(changed("multiclass", hue=lambda f: f.y.str.upper() + "ISH")),
    "many levels": one(changed(reason=lambda f: f.y + (f.index % 23).astype(str))),
    "bands": one(changed("regression", grade=lambda f: pd.qcut(f.y, 5, list("EDCBA")).astype(str))),
    "many bands": one(changed("regression", grade=lambda f: "g" + pd.qcut(f.y, 30, False).astype(str))),
    "cut": one(changed(later=noise(600), y=lambda f: np.where(f.later > 0.5, "yes", "no"))),
    "copy": one(changed("regression", cents=lambda f: 100 * f.y)),
    "sum": one(changed("regression", y=lambda f: 20 + f.a + f.b + f.d)),
    "product": one(changed("regression", a=lambda f: np.exp(f.a), b=lambda f: np.exp(f.b), y=lambda f: f.a * f.b)),
    "cut sum": one(changed(y=lambda f: np.where(f.a + 2 * f.b - f.d > 0.5, "yes", "no"))),
    "dates": one(due_dates),
}

CASES = {
    **{("target-leak", form): case for form, case in LEAKS.items()},
    ("missing-values", ""): one(changed(d=lambda f: f.d.mask(first(f, 400)), e=lambda f: f.e.mask(first(f, 300)))),
    ("malformed-rows", ""): with_a_broken_line,
    ("missing-target", ""): one(changed(y=lambda f: f.y.mask(first(f, 90)))),
    ("disguised-missing", "feature"): one(changed(d=lambda f: f.d.mask(first(f, 80), -999))),
    ("disguised-missing", "hidden"): one(changed(d=lambda f: f.d.mask(first(f, 80), 999)), sensitive=["d"]),
    ("disguised-missing", "target"): one(changed("regression", y=lambda f: f.y.mask(first(f, 40), -200))),
    ("disguised-missing", "class"): one(changed(y=lambda f: (1 * yes(f)).mask(first(f, 40), 99))),
    ("non-finite", ""): one(changed(d=lambda f: f.d.mask(first(f, 14), np.inf))),
    ("mixed-types", ""): one(changed(d=lambda f: f.d.astype(str).mask(first(f, 40), "see notes"))),
    ("spelling-variants", ""): one(changed(sex=np.resize(["Male", "Female", "Male", "Female", "M", "F", "Male"], 600))),
    ("outliers", "shown"): one(changed(d=lambda f: f.d.mask(first(f, 2), 4321.5))),
    ("outliers", "hidden"): one(changed(d=lambda f: f.d.mask(first(f, 2), 4321.5)), sensitive=["d"]),
    ("duplicate-rows", ""): one(lambda: pd.concat([table(), table()[:150]], ignore_index=True)),
    ("conflicting-labels", ""): one(
        lambda: pd.concat([table(), table()[:40].assign(y=lambda f: np.where(yes(f), "no", "yes"))], ignore_index=True)
    ),
    ("sorted-rows", ""): one(
        lambda: table("regression").sort_values("y", ignore_index=True), cross_validation={"shuffle": False}
    ),
    ("serial-rows", ""): one(recording),
    ("class-imbalance", ""): one(changed(rows=1500, y=lambda f: np.where(f.a + noise(1500) > 2.6, "yes", "no"))),
    ("rare-class", ""): one(changed("multiclass", y=lambda f: f.y.mask(first(f, 6), "mauve"))),
    ("capped-target", ""): one(changed("regression", y=lambda f: f.y.clip(upper=75))),
    ("skewed-target", ""): one(changed("regression", 1500, y=lambda f: np.exp(f.a + f.b + 0.2 * noise(1500)))),
    ("small-sample", ""): one(changed(rows=80)),
    ("group-leak", ""): one(person_rows),
    ("train-test-overlap", ""): split(lambda: pd.concat([table(rows=700), table(rows=700)[:100]], ignore_index=True)),
    ("time-overlap", ""): split(changed(rows=800, day=np.random.default_rng(0).permutation(days(800))), time="day"),
    ("feature-shift", "columns"): split(
        changed(
            rows=800,
            c=lambda f: f.c + 1.2 * in_test(),
            d=lambda f: f.d.mask(in_test() & (f.a > 0)),
            e=lambda f: f.e * (1 + 2 * in_test()),
            region=lambda f: f.region.mask(in_test() & (f.b > 0), "east"),
        ),
        sensitive=["e"],
    ),
    ("feature-shift", "together"): split(moved_a_little, 600),
    ("feature-shift", "relations"): split(
        changed(rows=800, e=lambda f: 0.8 * f.d * np.where(in_test(), -1, 1) + 0.6 * f.e)
    ),
    ("target-shift", "numbers"): split(changed("regression", 800, y=lambda f: f.y + 20 * in_test())),
    ("target-shift", "classes"): split(changed(rows=800, y=lambda f: f.y.mask(in_test() & (f.d > 0), "yes"))),
    ("target-shift", "extremes"): split(changed("regression", 800, y=lambda f: f.y.mask(f.index == 790, 98765))),
    ("unseen-category", ""): split(changed(rows=800, plan=lambda f: f.plan.mask(f.index >= 770, "gold"))),
    ("score-gap", ""): split(
        changed("regression", 800, y=lambda f: f.y + 25 * noise(800) * in_test()), suite={"algorithms": ["linear"]}
    ),
    ("no-signal", "noise"): one(changed(y=np.where(noise(600) > 0, "yes", "no"))),
    ("no-signal", "reversed"): split(changed(rows=800, y=lambda f: yes(f) != in_test())),
    ("overfitting", ""): one(table, estimator=DecisionTreeClassifier(random_state=0)),
    ("underfitting", ""): one(changed(y=ring), suite={"algorithms": ["linear", "gradient_boosting"]}),
    ("miscalibration", "confident"): one(scored(steepness=4), **SCORES),
    ("miscalibration", "too low"): one(scored(600, p=lambda f: f.p / 2), **SCORES),
    ("seen-rows", "benchmark"): one(scored(400, p=lambda f: 0.1 + 0.6 * yes(f) + 0.2 * f.p), **SCORES),
    ("seen-rows", "alone"): one(
        lambda: scored(400, p=lambda f: 0.1 + 0.6 * yes(f) + 0.2 * f.p)()[["p", "y"]], **SCORES
    ),
    ("missing-scores", ""): one(scored(400, p=lambda f: f.p.mask(f.a > 1)), **SCORES),
    ("invalid-scores", ""): one(scored(400, p=lambda f: f.p.mask(f.index < 2, -1)), **SCORES),
    ("score-shift", ""): split(lambda: scored()().sort_values("a", key=lambda a: a + noise(1500)), 500, **SCORES),
    ("score-decay", ""): one(
        scored(day=days(1500), p=lambda f: f.p.where(first(f, 1000), f.p[::-1].to_numpy())), time="day", **SCORES
    ),
    ("unstable-folds", ""): one(
        changed("regression", 1000, y=lambda f: f.y + 25 * noise(1000) * first(f, 200)),
        cross_validation={"shuffle": False},
    ),
    ("weak-segment", ""): one(changed("regression", 1500, y=lambda f: f.y.mask(f.d > 1.2, 100 - f.y))),
    ("subgroup-gap", "numbers"): one(
        changed("regression", 1500, y=lambda f: f.y + 12 * (f.plan == "plus")), subgroups=["plan"], drop=["plan"]
    ),
    ("subgroup-gap", "classes"): one(
        scored(3000, p=lambda f: f.p * np.where(f.plan == "plus", 0.4, 1)), subgroups=["plan"], **SCORES
    ),
    ("not-converged", "diverged"): one(changed("regression"), model={"learning_rate": 50, "epochs": 40}),
    ("not-converged", "early"): one(table, model={"learning_rate": 0.01, "epochs": 5}),
    ("row-loss", ""): nights(*(changed(rows=rows) for rows in (400, 410, 405, 160))),
    ("stale-data", "limit"): stale,
    ("stale-data", "rhythm"): stopped,
    ("schema-change", ""): nights(
        table, lambda: table().drop(columns="e").rename(columns={"region": "area"}).assign(d="x" + table().plan)
    ),
    ("data-drift", "shown"): nights(
        table,
        changed(c=lambda f: f.c + 1, d=lambda f: f.d.mask(f.a > 0), region=lambda f: f.region.mask(f.b > 0, "east")),
    ),
    ("data-drift", "hidden"): nights(
        table,
        changed(e=lambda f: 1000 * f.e, region=lambda f: f.region.mask(f.b > -1, "east")),
        sensitive=["e", "region"],
    ),
    ("score-drop", ""): nights(
        *[changed("regression", 600 + rows) for rows in (0, 5)],
        changed("regression", y=lambda f: f.y + 20 * noise(600)),
    ),
    ("holdout-reuse", ""): worn_out,
}
