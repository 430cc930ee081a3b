"""Weighted and clustered figures, against scikit-learn and against repeated sampling."""

import numpy as np
import pytest
from scipy import stats
from sklearn import metrics

from fairhearing.agreement import Patterns, all_pairs, panel_agreement
from fairhearing.agreement.shares import GROUPS, Grouping, chance_of_gap, holm
from fairhearing.agreement.tally import Tally


def verdicts(random, threads, each, heat=1.0):
    """Three judges of comments whose harm is partly their thread's."""
    harm = np.repeat(random.normal(0, heat, threads), each) + random.normal(size=threads * each)
    return (harm[:, None] + random.normal(size=(len(harm), 3)) > 1.5).astype(np.int8)


def alone(size):
    return Grouping(np.arange(size) % GROUPS, np.ones(size))


def test_a_tally_gives_what_the_patterns_give():
    codes = np.random.default_rng(0).integers(-1, 2, (500, 4)).astype(np.int8)
    tally, patterns = Tally.of(codes, alone(500)), Patterns.count(codes)

    assert tally.pairs("abcd") == all_pairs(patterns, "abcd")
    assert tally.panel() == panel_agreement(patterns)


def test_a_weight_counts_as_so_many_copies_but_is_less_sure():
    random = np.random.default_rng(0)
    codes, weights = verdicts(random, 300, 1), random.integers(1, 30, 300)
    tally = Tally.of(codes, Grouping(np.arange(300) % GROUPS, 1.0 * weights, is_weighted=True))
    copied = panel_agreement(Patterns.count(np.repeat(codes, weights, axis=0))).fleiss_kappa
    kappa = tally.panel().fleiss_kappa

    assert (kappa.value, kappa.n) == (pytest.approx(copied.value), 300)
    assert kappa.high - kappa.low > 3 * (copied.high - copied.low)
    assert tally.pairs("abc")[0].cohen_kappa.value == pytest.approx(
        metrics.cohen_kappa_score(codes[:, 0], codes[:, 1], sample_weight=weights)
    )
    assert tally.yes_rate(2).value == pytest.approx(np.average(codes[:, 2], weights=weights))


def test_intervals_hold_when_threads_dominate_only_if_they_are_named():
    def figures(tally):
        kappa = tally.pairs("abc")[0].cohen_kappa
        return tally.yes_rate(0).estimate(), tally.panel().fleiss_kappa, kappa

    random = np.random.default_rng(0)
    truths = figures(Tally.of(verdicts(random, 200_000, 1), alone(200_000)))
    threads = Grouping(np.repeat(np.arange(40), 100), np.ones(4000), is_clustered=True)
    samples = [verdicts(random, 40, 100) for _ in range(150)]

    def coverage(grouping):
        found = (zip(figures(Tally.of(codes, grouping)), truths, strict=True) for codes in samples)
        return np.mean([[e.low <= t.value <= e.high for e, t in each] for each in found], axis=0)

    assert coverage(threads).min() > 0.88
    assert coverage(alone(4000)).max() < 0.75


@pytest.mark.parametrize("table", [(3, 40, 20, 4000), (12, 100, 30, 900), (0, 200, 150, 3000)])
def test_a_gap_is_about_as_unlikely_as_fishers_test_says(table):
    def share(hits, n):
        return alone(n).share(np.arange(n) < hits, np.ones(n, bool))

    a, n, b, m = table
    exact = stats.fisher_exact([[a, n - a], [b, m - b]]).pvalue

    assert exact / 2 < chance_of_gap(share(a, n), share(b, m)) < exact * 5


def test_holm_scales_each_chance_by_the_tests_left():
    assert holm([0.04, 0.01, 0.03, 0.9]) == pytest.approx([0.09, 0.04, 0.09, 0.9])
    assert holm([]) == []
