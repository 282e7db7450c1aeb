import numpy as np
import pytest
from scipy import stats
from statsmodels.regression.linear_model import OLS

from crosshead.evaluation.statistics import interval, paired_test, partial_correlation


@pytest.fixture
def random():
    return np.random.default_rng(1)


@pytest.mark.parametrize("decimals", [0, 9])
def test_the_interval_is_that_of_drawing_items(random, decimals):
    scores = random.exponential(3, 400).round(decimals)
    expected = stats.bootstrap([scores], np.mean, method="percentile", random_state=random)
    assert interval(scores) == pytest.approx(tuple(expected.confidence_interval), abs=0.04)


def test_equal_scores_leave_no_doubt():
    assert interval([40.0]) == interval([40.0] * 9) == (40, 40)


@pytest.mark.parametrize("lead", [0, 1, 2])
def test_p_is_that_of_trying_every_swap(random, lead):
    ours, theirs = (random.integers(0, 5, 12) + lead) / 3, random.integers(0, 5, 12) / 3
    exact = stats.permutation_test([ours - theirs], np.mean, permutation_type="samples")
    found = paired_test(ours, theirs)
    assert found.p == pytest.approx(exact.pvalue, abs=0.015)
    assert found.difference == pytest.approx(ours.mean() - theirs.mean())


def test_pairing_finds_a_lead_that_the_intervals_hide(random):
    theirs = random.uniform(0, 90, 200)
    ours = theirs + random.uniform(0, 2, 200)
    assert interval(ours)[0] < interval(theirs)[1]
    assert paired_test(ours, theirs).p < 0.001
    assert paired_test(ours, ours).p == 1


@pytest.mark.parametrize("size", [4, 30, 1000])
@pytest.mark.parametrize("effect", [-0.5, 0, 0.3])
def test_partial_correlation_agrees_with_statsmodels(random, size, effect):
    length = random.integers(1, 20, size)
    y = 0.3 * length + random.normal(size=size)
    x = effect * y - length + random.normal(size=size)
    fit = OLS(x, np.column_stack([y, length, np.ones(size)])).fit()
    found = partial_correlation(x, y, length)
    assert found.r == pytest.approx(fit.tvalues[0] / np.sqrt(fit.tvalues[0] ** 2 + fit.df_resid))
    assert found.p == pytest.approx(fit.pvalues[0], rel=1e-6, abs=0)


def test_a_constant_control_leaves_the_plain_correlation(random):
    x, y = random.normal(size=(2, 20))
    found = partial_correlation(x, y, [3] * 20)
    assert (found.r, found.p) == pytest.approx(tuple(stats.pearsonr(x, y)))


@pytest.mark.parametrize(
    ("x", "y", "control"),
    [
        ([1], [2], [3]),
        ([1, 5, 2], [2, 1, 7], [1, 2, 3]),
        ([0] * 5, [1, 3, 2, 5, 4], [1, 2, 3, 4, 5]),
        ([1, 3, 2, 5, 4], [2, 4, 6, 8, 10], [1, 2, 3, 4, 5]),
    ],
)
def test_an_undefined_correlation_is_none(x, y, control):
    assert partial_correlation(x, y, control) is None
