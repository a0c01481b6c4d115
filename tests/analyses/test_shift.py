"""The one comparison of two samples, against scipy and in each of its three uses."""

import numpy as np
import pytest
from scipy import stats
from scipy.special import expit

from reportgen.analyses.shift.comparison import Tally, compare
from reportgen.analyses.shift.nights import distances
from reportgen.analyses.shift.split import shift_in_values
from reportgen.analyses.shift.stability import of_columns
from reportgen.data.privacy import Privacy
from reportgen.data.rows import Rows
from reportgen.data.table import Column
from reportgen.history.summaries import summarise
from tests.tables import audit, findings, table


def sides(rows, units=None):
    index = np.arange(2 * rows)
    both = Rows(index, np.zeros(2 * rows), index if units is None else units, np.zeros_like(index), np.ones(2 * rows))
    return both.take(index < rows), both.take(index >= rows)


def test_levels_get_the_likelihood_ratio_test():
    counts = np.array([[200, 120, 80], [170, 150, 60]])
    shift = compare(*(Tally(side / side.sum(), side.sum()) for side in counts), ordered=False)
    assert shift.p_value == pytest.approx(stats.chi2_contingency(counts, lambda_="log-likelihood").pvalue, rel=1e-4)


def test_the_distance_of_numbers_is_kolmogorov_and_smirnovs():
    values = np.random.default_rng(0).normal(np.repeat([0, 0.4], 3000))
    expected = stats.ks_2samp(values[:3000], values[3000:]).statistic
    assert shift_in_values(values, *sides(3000), 1).distance == pytest.approx(expected, abs=0.01)


def test_groups_that_merely_differ_are_no_shift():
    rng, units = np.random.default_rng(0), np.arange(4000) // 100
    p_values = [
        shift_in_values(rng.normal(rng.normal(size=40)[units]), *sides(2000, units), 1).p_value for _ in range(200)
    ]
    assert np.mean(np.array(p_values) < 0.05) <= 0.08


def test_a_large_move_of_the_scores_is_a_warning_beside_groups():
    old, new = (table(rows=2000, seed=seed).assign(branch=lambda f: f.index % 40) for seed in (0, 1))
    old, new = old.assign(p=expit(old.a - 1)), new.assign(p=expit(new.a), branch=new.branch + 40)
    report = audit(old, test_path=new, group="branch", model={"scores": "p"})
    assert findings(report, "score-shift")[0].severity == "warning"


@pytest.mark.parametrize("rare", [0.05, 0.001])
def test_rows_that_move_between_neighbouring_codes_are_seen_in_every_use(rare):
    rng, shares = np.random.default_rng(0), ([rare, 0.75 - rare, 0.25], [0.7, 0.05, 0.25])
    grade = Column("grade", "number", np.concatenate([rng.choice([1.0, 2, 3], 2000, p=one) for one in shares]))
    before, after = sides(2000)
    assert shift_in_values(grade.values, before, after, 1).distance > 0.6
    assert of_columns([grade], before, after)[0].psi.value > 3
    stored = summarise(grade.take(before.index), Privacy(frozenset()))
    assert max(one.distance for one in distances(stored, 2000, grade.take(after.index))) > 0.6
