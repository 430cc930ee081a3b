"""The draw and its weights, on invented comments."""

from dataclasses import replace

import numpy as np
import polars as pl
import pytest
from hypothesis import given
from hypothesis import strategies as st

from fairhearing.analysis.choose.constraint import Constraint
from fairhearing.analysis.choose.evidence import from_rounds
from fairhearing.analysis.choose.pool import Pool, text_keys
from fairhearing.analysis.choose.ranking import Ranking
from fairhearing.analysis.choose.rounds import chances_of, draw_round
from fairhearing.analysis.choose.standings import standings


def community(seed, size=5000, noises=(0.6, 0.7, 1.5), copies=1):
    """3% of the comments are harmful, and the first was posted `copies` times."""
    generator = np.random.default_rng(seed)
    harm = generator.normal(size=size)
    scores = np.column_stack([harm + noise * generator.normal(size=size) for noise in noises])
    rows = pl.DataFrame(
        [
            text_keys(map(str, range(size))),
            pl.Series("scores", scores),
            pl.Series("true", harm > 1.88),
        ]
    )
    return Pool(pl.concat([rows, rows[[0] * (copies - 1)]]))


def labelled(pool, earlier, size, seed, *, reached=1.0, focus=0.03):
    truth = dict(pool.rows.select("key", "true").rows())
    drawn = draw_round(pool, earlier, size=size, focus=focus, seed=seed)
    answers = {key: truth[key] for key in drawn.asked[: round(reached * size)]}
    return [*earlier, replace(drawn, answers=answers)]


def compared(pool, rounds, **constraint):
    names = "abcde"[: pool.ranking.scores.shape[1]]
    return standings(names, pool.ranking, from_rounds(pool, rounds), Constraint(**constraint))


@given(
    st.lists(st.sampled_from([0.0, 0.1, 0.1 + 1e-15, 0.5, 0.97, 1.0, np.nan]), min_size=1),
    st.floats(0.001, 1),
)
def test_a_threshold_flags_all_that_the_budget_allows_and_no_more(values, budget):
    scores = np.array(values)
    flagged = (scores >= Ranking(scores[:, None]).threshold(0, budget)).sum()
    possible = {0, *((scores >= each).sum() for each in scores)}
    assert flagged == max(count for count in possible if count <= budget * len(scores) + 1e-9)


def test_texts_are_asked_as_often_as_their_chances_say_over_half_done_rounds():
    pool = community(0, 300)
    asked, said = np.zeros(300), np.zeros(300)
    for seed in range(400):
        rounds = labelled(pool, labelled(pool, [], 40, seed, reached=0.5), 30, seed, focus=0.1)
        keys = [key for each in rounds for key in each.answers]
        assert len(set(keys)) == len(keys) == 50
        asked += np.isin(pool.keys, np.array(keys, dtype=np.uint64)) / 400
        said += chances_of(pool.keys, rounds) / 400
    assert said.min() > 0.01
    assert (np.abs(asked - said) <= 4 * np.sqrt(said * (1 - said) / 400) + 0.005).all()


def test_the_figures_are_unbiased_and_their_intervals_hold():
    pool = community(1)
    harmful = pool.rows["true"].to_numpy()
    flags = pool.ranking.scores >= pool.ranking.thresholds(0.03)
    true = np.array([[harmful[own].mean(), own[harmful].mean()] for own in flags.T])
    found = []
    for seed in range(80):
        rounds = labelled(pool, labelled(pool, [], 300, seed, reached=0.5), 150, seed)
        table = compared(pool, rounds, budget=0.03).of.values()
        found.append([[[e.low, e.value, e.high] for e in (s.precision, s.recall)] for s in table])
    low, value, high = np.moveaxis(found, -1, 0)
    assert value.mean(axis=0) == pytest.approx(true, abs=0.015)
    assert ((low <= true) & (true <= high)).mean(axis=0).min() >= 0.93
    assert np.sqrt(((value - true)[..., 0] ** 2).mean()) < 0.04


def test_skipping_half_of_the_flags_does_not_sink_recall():
    pool = community(2, noises=(0.6,))
    flags = pool.ranking.scores[:, 0] >= pool.ranking.threshold(0, 0.03)
    [whole] = labelled(pool, [], 5000, 0)
    skips = dict.fromkeys(pool.keys[flags][::2].tolist())
    skipping = replace(whole, answers=whole.answers | skips)
    with_skips, without = (compared(pool, [r], budget=0.03).of["a"] for r in (skipping, whole))
    assert with_skips.recall.value == pytest.approx(without.recall.value, abs=0.04)


def test_copies_are_asked_once_weigh_as_many_and_count_as_one_label():
    pool = community(3, 1000, copies=1001)
    rounds = labelled(pool, [], 100, 0)
    assert rounds[0].asked.count(int(pool.keys[0])) == 1
    evidence = from_rounds(pool, rounds)
    assert evidence.rows.filter(key=pool.keys[0])["weight"].sum() == pytest.approx(1001)
    assert evidence.weighted().share().n == 100


@pytest.mark.parametrize("constraint", [{"budget": 0.03}, {"precision": 0.4}])
def test_equal_moderators_seldom_have_a_winner(constraint):
    decided = 0
    for seed in range(25):
        pool = community(seed, noises=(0.6, 0.6))
        decided += compared(pool, labelled(pool, [], 200, seed), **constraint).contest.decided
    assert decided <= 2


def test_a_precision_is_reached_on_the_comments_that_were_never_asked_about():
    pool = community(4, 20_000, noises=(0.4,))
    harmful, scores = pool.rows["true"].to_numpy(), pool.ranking.scores[:, 0]
    for seed in range(10):
        own = compared(pool, labelled(pool, [], 400, seed), precision=0.8).of["a"]
        assert own.good_enough
        assert 0.8 <= harmful[scores >= own.threshold].mean() < 0.95


def test_a_few_sure_flags_do_not_beat_a_moderator_that_fills_the_budget():
    pool = community(5, noises=(0.6,))
    sure = pool.rows["true"].to_numpy() & (np.arange(5000) % 10 == 0)
    scores = np.column_stack([sure, pool.ranking.scores[:, 0], np.ones(5000)])
    pool = Pool(pool.rows.with_columns(pl.Series("scores", scores)))
    table = compared(pool, labelled(pool, [], 400, 0), budget=0.03)
    assert (table.contest.leader, table.contest.decided) == ("b", True)
    assert (table.of["a"].precision.value, table.of["a"].good_enough) == (1, False)
    assert table.of["c"].precision.why == "it flags nothing within the budget"
