import numpy as np
import pytest
from scipy.stats import beta
from sklearn import metrics

from fairhearing.agreement.weighted import WeightedLabels


def community(generator, size=20_000, noises=(1.0, 1.0)):
    """Invented comments, 3% of them harmful, and a moderator's scores for each level of noise."""
    harm = generator.normal(size=size)
    scores = [harm + noise * generator.normal(size=size) for noise in noises]
    return harm > np.quantile(harm, 0.97), scores


def top(scores):
    return scores >= np.quantile(scores, 0.97)


def test_values_are_scikit_learns_with_the_same_weights():
    generator = np.random.default_rng(0)
    truth, (a, b) = community(generator, 2000)
    weights = generator.uniform(1, 30, 2000)
    labels = WeightedLabels(truth, weights)
    for by, peer in [
        ("precision", metrics.precision_score),
        ("recall", metrics.recall_score),
        ("f1", metrics.f1_score),
    ]:
        of_a, of_b = (peer(truth, top(scores), sample_weight=weights) for scores in (a, b))
        assert getattr(labels, by)(top(a)).value == pytest.approx(of_a)
        assert labels.lead(top(a), top(b), by).value == pytest.approx(of_a - of_b)
    of_a, of_b = (metrics.roc_auc_score(truth, s, sample_weight=weights) for s in (a, b))
    assert labels.lead(a, b, "auc").value == pytest.approx(of_a - of_b)


def test_equal_weights_give_jeffreys_interval_whatever_their_size():
    for labels in (WeightedLabels([1] * 3 + [0] * 17), WeightedLabels([1, 0], [50, 50], [3, 17])):
        share = labels.share()
        assert [share.low, share.high] == pytest.approx(beta.ppf([0.025, 0.975], 3.5, 17.5))
        assert share.n == 20


def test_intervals_hold_the_truth_when_most_misses_hide_among_heavy_labels():
    generator = np.random.default_rng(1)
    truth, (a, b) = community(generator)
    chances = np.where(top(a) | top(b), 0.3, 0.005)
    true_recall = top(a)[truth].mean()
    wanted = [truth[top(a)].mean(), true_recall, truth.sum(), true_recall - top(b)[truth].mean()]
    held = []
    for _ in range(300):
        asked = generator.random(len(truth)) < chances
        labels = WeightedLabels(truth[asked], 1 / chances[asked])
        first, second = top(a)[asked], top(b)[asked]
        found = [labels.precision(first), labels.recall(first), labels.total()]
        found.append(labels.lead(first, second, "recall"))
        held.append([e.low <= value <= e.high for e, value in zip(found, wanted, strict=True)])
    assert np.mean(held, axis=0).min() >= 0.93


@pytest.mark.parametrize("by", ["precision", "f1", "auc"])
@pytest.mark.parametrize("equals", [2, 5])
def test_equals_seldom_have_a_winner(by, equals):
    generator = np.random.default_rng(2)
    decided = []
    for _ in range(150):
        truth, scores = community(generator, 1000, [1.0] * equals)
        given = {str(k): s if by == "auc" else top(s) for k, s in enumerate(scores)}
        decided.append(WeightedLabels(truth).contest(given, by).decided)
    assert np.mean(decided) <= 0.06


def test_a_clear_lead_wins_and_a_near_one_says_how_many_labels_it_lacks():
    truth, (good, near, poor) = community(np.random.default_rng(3), 3000, (0.5, 0.6, 3.0))
    labels = WeightedLabels(truth)
    clear = labels.contest({"poor": top(poor), "good": top(good)}, "precision")
    assert (clear.leader, clear.decided, clear.more_labels) == ("good", True, None)
    close = labels.contest({"poor": top(poor), "good": top(good), "near": top(near)}, "precision")
    assert not close.decided
    assert {close.leader, *close.too_close} == {"good", "near"}
    assert close.more_labels > 3000


def test_a_clean_sweep_of_four_labels_is_no_win():
    labels = WeightedLabels([1, 1, 1, 1])
    assert not labels.contest({"all": [1] * 4, "none": [0] * 4}, "recall").decided


def test_what_the_labels_cannot_give_is_undefined():
    labels = WeightedLabels([0, 0, np.nan, 1])
    assert labels.precision([0, 0, 1, 0]).why == "it flagged no labelled comment"
    assert labels.recall([1, 0, 1, np.nan]).why == "no label is positive"
    twins = labels.contest({"a": [1, 0, 0, 1], "b": [1, 0, 1, 1]}, "f1")
    assert (twins.decided, twins.more_labels) == (False, None)
    assert WeightedLabels([0, 0]).contest({"a": [1, 0]}, "recall").leader is None


def test_rounding_parts_no_moderators_whose_flags_are_all_right():
    for weights in np.random.default_rng(0).random((50, 4)):
        labels = WeightedLabels([1, 1, 1, 0], weights)
        lead = labels.lead([1, 1, 1, 0], [1, 0, 0, 0], "precision", (0.7, 0.7))
        assert (lead.low, lead.why) == (None, "no label tells them apart")
