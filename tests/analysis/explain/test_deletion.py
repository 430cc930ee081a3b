"""Word deletion, against scores whose causes are known."""

import numpy as np
import pytest

import fairhearing
from fairhearing.analysis.explain.deletion import delete_words


def counting(word):
    return lambda texts: np.array([text.count(word) for text in texts], dtype=float)


def test_the_weight_falls_on_the_whole_word_that_causes_the_score():
    words = delete_words("Don’t be a half-wit 😀!", counting("wit"))
    assert [(word.word, word.weight) for word in words] == [
        *[("Don’t", 0), ("be", 0), ("a", 0)],
        *[("half-wit", 1), ("😀", 0)],
    ]


def test_a_long_text_is_deleted_in_runs_that_cover_it():
    text = "fine " * 299 + "bad"
    words = delete_words(text, counting("bad"), most=10)
    assert [word.weight for word in words] == [0] * 9 + [1]
    assert " ".join(word.word for word in words) == text


def test_a_missing_score_is_no_weight_rather_than_zero():
    words = delete_words("a b", lambda texts: np.array([1, np.nan, 0.25]))
    assert [word.weight for word in words] == [None, 0.75]


def test_an_accent_stored_apart_stays_in_its_word():
    words = delete_words("nai\u0308ve cafe\u0301", lambda texts: np.zeros(len(texts)))
    assert [each.word for each in words] == ["nai\u0308ve", "cafe\u0301"]


def listing(*phrases):
    return lambda texts: np.array([any(p in text for p in phrases) for text in texts], dtype=float)


def marked(words):
    return {word.word: word.weight for word in words if word.weight}


def test_two_insults_share_a_score_that_either_would_keep_up():
    words = delete_words("you idiot moron, what a thug", listing("idiot", "moron", "thug"))
    assert marked(words) == pytest.approx(dict.fromkeys(["idiot", "moron", "thug"], 1 / 3))


def test_a_phrase_is_found_beside_another_cause():
    words = delete_words("oh shut up you thug", listing("shut up", "thug"))
    assert marked(words) == {"shut": 0.25, "up": 0.25, "thug": 0.5}


def test_a_score_that_no_word_causes_is_blamed_on_none():
    assert marked(delete_words("have a nice day", lambda texts: np.ones(len(texts)))) == {}


@pytest.mark.parametrize(("text", "calls"), [("bad" + " fine" * 998, 1), ("bad fine " * 499, 2)])
def test_the_cost_is_bounded_and_only_a_hidden_cause_adds_to_it(text, calls):
    asked = []
    delete_words(text, lambda texts: asked.append(texts) or listing("bad")(texts), most=20)
    assert len(asked) == calls
    assert sum(map(len, asked)) <= 3 * 20 + 1
    assert sum(len(each) for texts in asked for each in texts) <= (20 + 4) * len(text)


def test_the_toxicity_model_is_shown_to_react_to_both_insults():
    text = "You are an idiot and your brother is a moron"
    result = fairhearing.explain(text, moderators="toxicity", method="deletion")
    heaviest = sorted(result.moderators[0].words, key=lambda word: -word.weight)[:2]
    assert {word.word for word in heaviest} == {"idiot", "moron"}
    assert heaviest[1].weight > 0.2
