import numpy as np
import polars as pl
import pytest
from hypothesis import given
from hypothesis import strategies as st

from fairhearing.agreement import proportion
from fairhearing.analysis.probe.rates import template_rate


def rate(templates):
    """The rate of a list of templates, each a list of flags."""
    rows = [(number, flag) for number, flags in enumerate(templates) for flag in flags]
    frame = pl.DataFrame(rows, schema={"template": pl.Int64, "flag": pl.Boolean}, orient="row")
    return template_rate(frame, pl.col("flag"), "none")


@given(st.lists(st.booleans(), min_size=1, max_size=60))
def test_unrelated_cases_get_wilsons_interval(flags):
    expected = proportion(sum(flags), len(flags))
    assert rate([[flag] for flag in flags]).to_dict() == pytest.approx(expected.to_dict())


@given(st.lists(st.booleans(), min_size=2, max_size=30), st.integers(2, 12))
def test_repeating_each_case_adds_no_certainty(flags, copies):
    once, repeated = rate([[flag] for flag in flags]), rate([[flag] * copies for flag in flags])
    assert (repeated.low, repeated.high) == pytest.approx((once.low, once.high))
    assert repeated.n == copies * once.n


@given(st.lists(st.lists(st.booleans(), min_size=1, max_size=9), min_size=2, max_size=12))
def test_shared_templates_never_narrow_the_interval(templates):
    shared, alone = rate(templates), rate([[flag] for flags in templates for flag in flags])
    assert 0 <= shared.low <= alone.low + 1e-12
    assert alone.high - 1e-12 <= shared.high <= 1


def test_missing_scores_do_not_count():
    assert (rate([[True, None], [False], [None]]).value, rate([[True, None], [False]]).n) == (
        0.5,
        2,
    )
    assert rate([[None]]).why == "none"


def test_one_template_gives_no_interval():
    estimate = rate([[True, False]])
    assert (estimate.value, estimate.low, estimate.high) == (0.5, None, None)


@pytest.mark.parametrize("templates", [6, 30])
def test_intervals_cover_the_truth_where_wilsons_do_not(templates):
    generator = np.random.default_rng(0)
    ours = wilsons = 0
    for _ in range(300):
        chances = generator.beta(0.3, 0.7, (templates, 1))
        flags = generator.random((templates, 11)) < chances
        estimate, naive = rate(flags.tolist()), proportion(flags.sum(), flags.size)
        ours += estimate.low <= 0.3 <= estimate.high
        wilsons += naive.low <= 0.3 <= naive.high
    assert ours / 300 >= 0.92
    assert wilsons / 300 < 0.7
