import numpy as np
import polars as pl
import pytest
from hypothesis import given
from hypothesis import strategies as st

from fairhearing.analysis.sample.drawing import allocate, draw, strata_of


@given(st.lists(st.integers(1, 50), min_size=1, max_size=8), st.integers(8, 500))
def test_quotas_are_as_even_as_the_cells_allow(sizes, total):
    quotas = allocate(sizes, total)
    assert sum(quotas) == min(total, sum(sizes))
    for quota, size in zip(quotas, sizes, strict=True):
        assert 1 <= quota <= size
        assert quota == size or quota >= max(quotas) - 1


@pytest.mark.parametrize(
    ("moderators", "expected"),
    [
        (1, "none most"),
        (3, "none half half most"),
        (7, "none few few half half half most most"),
    ],
)
def test_strata_follow_the_share_of_flags(moderators, expected):
    scores = pl.DataFrame(np.tri(moderators + 1, moderators, -1), orient="row")
    assert " ".join(strata_of(scores, dict.fromkeys(scores.columns, 1.0))) == expected


def test_a_missing_score_is_not_a_pass():
    scores = pl.DataFrame({"a": [0.9, None], "b": [None, None]}, schema_overrides={"b": pl.Float64})
    assert strata_of(scores, {"a": 0.5, "b": 0.5}).to_list() == ["most", None]


def batches(step):
    cells = pl.DataFrame({"cell": ["rare", None, "usual", "usual", "usual"] * 20})
    return ((np.arange(100)[at : at + step], cells[at : at + step]) for at in range(0, 100, step))


@given(st.integers(1, 100), st.integers(0, 5))
def test_a_draw_does_not_depend_on_the_batches(step, seed):
    expected = draw(batches(100), 12, seed)
    assert draw(batches(step), 12, seed).row_numbers.tolist() == expected.row_numbers.tolist()
    assert expected.weights.sum() == 100


def test_weights_undo_the_design():
    totals = np.zeros(100)
    for seed in range(200):
        drawn = draw(batches(100), 30, seed)
        totals[drawn.row_numbers] += drawn.weights
    assert np.abs(totals / 200 - 1).max() < 0.6
