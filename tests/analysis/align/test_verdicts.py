from collections import Counter

import numpy as np
import polars as pl
import pytest
from hypothesis import given
from hypothesis import strategies as st

from fairhearing import align

RATINGS = st.tuples(st.integers(0, 6), st.integers(0, 4), st.sampled_from(["red", "green", "blue"]))


@given(st.lists(RATINGS, min_size=1, max_size=30))
def test_the_verdict_is_the_commonest_of_each_raters_first_answer(rows):
    first = {(item, rater): label for item, rater, label in reversed(rows)}
    expected = {}
    for item in {item for item, _ in first}:
        top, *rest = Counter(v for (i, _), v in first.items() if i == item).most_common()
        if not rest or rest[0][1] < top[1]:
            expected[str(item)] = top[0]
    frame = pl.DataFrame(rows, ["item", "rater", "label"], orient="row")
    result = align(frame, min_raters=1, gold="all raters")
    assert dict(result.labels["item", "label"].rows()) == expected
    assert result.groups[0].ties == result.items - len(expected)


def test_one_rating_suffices_and_a_tie_is_counted(spelt_out):
    result = align(spelt_out(A="101 0.1 ..0", B="101 101 101"))
    assert (result.groups[0].verdicts, result.groups[0].ties) == (2, 1)
    assert result.pairs[0].cohen_kappa.n == 2


@pytest.mark.parametrize("classes", [2, 3])
def test_dawid_skene_sees_through_careless_raters(classes):
    random = np.random.default_rng(0)
    truth = random.integers(classes, size=400)
    rows = [
        {"item": item, "rater": rater, "label": f"class {label}"}
        for rater, careless in enumerate([0.05, 0.05, 0.2, 1, 1, 1, 1])
        for item, label in enumerate(
            np.where(random.random(400) < careless, random.integers(classes, size=400), truth)
        )
    ]

    def right(method):
        labels = align(rows, method=method, gold="all raters").labels
        return sum(
            label == f"class {truth[int(item)]}" for item, label in labels["item", "label"].rows()
        )

    assert right("dawid-skene") > 385
    assert right("majority") < 375


def test_dawid_skene_keeps_a_lone_rating_and_an_even_split(spelt_out):
    rows = spelt_out(A="0000001.1 000000.00")
    result = align(rows, method="dawid-skene", min_raters=1, gold="A")
    assert result.labels.filter(pl.col("item") == "i6")["label"].item() == 1
    assert align(spelt_out(A="1 0"), method="dawid-skene", min_raters=1).groups[0].ties == 1


def test_more_ratings_of_the_same_items_do_not_narrow_an_interval(spelt_out):
    a, b = "1100110011010010", "1101100011010110"
    few = align(spelt_out(A=f"{a} " * 3, B=f"{b} " * 3), shuffles=0)
    many = align(spelt_out(A=f"{a} " * 30, B=f"{b} " * 30), shuffles=0)
    assert few.pairs == many.pairs
