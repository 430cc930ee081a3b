import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from scipy.stats import false_discovery_control

from fairhearing import align
from fairhearing.agreement import panel_agreement
from fairhearing.analysis.align.cohesion import MAX_ITEMS_TESTED, measure_cohesion
from fairhearing.analysis.align.cohesion_measures import item_terms, measures
from fairhearing.analysis.align.permutation import benjamini_hochberg

A, B, B_ABOUT_A = "111000 111110 1100.0", "101000 1.1100 100000", "111010 110110 110000"
NAMES = ("irr", "xrr", "gai", "plurality_size", "negentropy", "cross_negentropy")


def counts(raters):
    items = list(zip(*raters.split(), strict=True))
    return np.array([[item.count(label) for item in items] for label in "01"], dtype=float)


@pytest.mark.parametrize(
    ("x", "y", "expected"),
    [
        (A, B, (0.314286, 0.282346, 1.113121, 0.805556, 0.365451, -0.047831)),
        (B, A, (0.515152, 0.282346, 1.824537, 0.888889, 0.480976, -0.026888)),
        (B_ABOUT_A, A, (0.362500, 0.504571, 0.718431, 0.833333, 0.374890, 0.269051)),
    ],
)
def test_worked_values(x, y, expected):
    found = measure_cohesion(counts(x), counts(y))
    found["irr"] = panel_agreement(counts(x).T).krippendorff_alpha
    assert [found[name].value for name in NAMES] == pytest.approx(expected, abs=1e-6)
    assert found["voting_agreement"].value == pytest.approx(0.64, abs=1e-6)


def test_normalized_xrr():
    found = measure_cohesion(counts(A), counts(B))["normalized_xrr"]
    assert found.value == pytest.approx(0.282346 / (0.314286 * 0.515152) ** 0.5, abs=1e-5)


def test_every_split_of_six_raters_is_tried(spelt_out):
    first, _ = align(spelt_out(A=A, B=B)).cohesion
    assert (first.tests["xrr"].p, first.tests["gai"].p) == pytest.approx((0.2, 0.9))


def test_opposed_groups_score_low_and_have_no_ratio():
    found = measure_cohesion(counts("1010 1010"), counts("0101 0101"))
    assert found["cross_negentropy"].value < 0
    assert found["xrr"].value == -1
    assert found["gai"].value is None
    assert "above chance" in found["gai"].why


@pytest.mark.parametrize(("x", "y"), [("00 00", "00 00"), ("01.. 01..", "..01 ..01")])
def test_xrr_is_undefined_without_variety_or_overlap(x, y):
    assert measure_cohesion(counts(x), counts(y))["xrr"].value is None


@given(st.lists(st.lists(st.integers(0, 4), min_size=3, max_size=3), min_size=2, max_size=12))
def test_the_shuffled_alpha_is_the_panels(votes):
    expected = panel_agreement(np.array(votes)).krippendorff_alpha
    x = np.array(votes, dtype=float).T
    sums = {name: term.sum(axis=1, keepdims=True) for name, term in item_terms(x, x).items()}
    if expected.value is not None:
        assert measures(sums)["irr"][0] == pytest.approx(expected.value)


@given(st.lists(st.floats(0, 1), min_size=1, max_size=8))
def test_adjustment_matches_scipy(p_values):
    assert benjamini_hochberg(p_values) == pytest.approx(false_discovery_control(p_values))


def test_a_group_with_its_own_view_stands_out(simulated):
    rows = simulated(0, items=200)
    other_view = simulated(1, items=200)["label"]
    rows = rows.with_columns(label=other_view.zip_with(rows["group"] == "C", rows["label"]))
    *_, apart = align(rows.drop("^label_.*$"), shuffles=200).cohesion
    assert apart.tests["xrr"].p == pytest.approx(2 / 201)
    assert apart.tests["xrr"].p_adjusted < 0.05


def test_groups_drawn_by_lot_seldom_stand_out(simulated):
    found = [align(simulated(s, items=60).drop("^label_.*$"), shuffles=99) for s in range(20)]
    p_values = [group.tests["gai"].p for result in found for group in result.cohesion]
    assert np.mean(np.array(p_values) < 0.05) <= 0.1
    assert 0.35 < np.mean(p_values) < 0.65


def test_a_large_file_is_tested_on_a_stated_part(simulated):
    rows = simulated(0, items=MAX_ITEMS_TESTED + 10, depth=(2, 2, 2)).drop("^label_.*$")
    first, *_ = align(rows, shuffles=5).cohesion
    assert (first.items_tested, first.xrr.n) == (MAX_ITEMS_TESTED, MAX_ITEMS_TESTED + 10)


def test_predictions_are_asked_each_question(simulated):
    found = align(simulated(0, misjudged=0.4), shuffles=0).vicarious_cohesion
    xrr = {(c.by, c.about, c.question, c.other): c.xrr.value for c in found}
    assert xrr["A", "C", "consensus", "B"] > 0.4 > xrr["A", "C", "accuracy", None]
    assert xrr["A", "B", "projection", None] > 0.4 > xrr["A", "B", "distinction", "C"]


def test_topics_share_the_items_that_are_tested(monkeypatch):
    monkeypatch.setattr("fairhearing.analysis.align.cohesion.MAX_ITEMS_TESTED", 220)
    rows = [
        {
            "item": i,
            "rater": r,
            "group": "AB"[r % 2],
            "label": (i * r + i // 2) % 3 % 2,
            "forum": i % 2,
        }
        for i in range(300)
        for r in range(6)
    ]
    result = align(rows, by="forum")
    assert [part.cohesion[0].items_tested for part in (result, *result.topics)] == [220, 110, 110]
    assert result.topics[0].cohesion[0].xrr.n == 150
