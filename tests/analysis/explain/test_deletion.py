"""Word deletion, against scores whose causes are known."""

import numpy as np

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
