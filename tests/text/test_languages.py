"""Telling a comment's language. The sentences are invented, but for those of the public data."""

import polars as pl
import pytest
from hypothesis import given
from hypothesis import strategies as st

from fairhearing.text.languages import Guess, guess_language, language_name, languages_of


@pytest.mark.parametrize(
    ("text", "language"),
    [
        ("Die Kinder spielen im Garten", "de"),
        ("Voy a encontrarte y lo vas a pagar muy caro", "es"),
        ("Ты идиот", "ru"),
        ("aaj mausam bahut accha hai, chalo chai peete hain", "hi"),
        ("你这个白痴", "zh"),
        ("@someone THIS IS THE WORST THING I HAVE READ https://example.org/die-kinder", "en"),
    ],
)
def test_a_plain_sentence_is_told_whatever_was_declared(text, language):
    assert guess_language(text) == guess_language(text, "pt-BR") == Guess(language, sure=True)


@pytest.mark.parametrize(
    "text", ["you idiot", "lol", "bye", "ok", "kys", "Hahahaha", "noooooooooooooo", "👍", "123", ""]
)
def test_a_few_words_of_slang_are_never_surely_foreign(text):
    assert languages_of([text]) in ([None], ["en"])


def test_a_hint_settles_a_close_call():
    assert [guess_language("idiota", hint).language for hint in ("pt_BR", "it")] == ["pt", "it"]
    assert guess_language("👍", "de") == Guess("de", sure=False)


@given(st.text(st.characters()))
def test_no_text_breaks_the_detector(text):
    assert guess_language(text).language.isalpha()


def test_real_comments_are_rarely_mistaken(data):
    english = pl.read_csv(data / "corpora" / "cad.csv.gz")["text"].sample(1000, seed=0)
    foreign = pl.read_csv(data / "languages" / "test.csv.gz").filter(
        pl.col("language") != "hi-Latn"
    )
    guesses = [guess_language(text).language for text in foreign["text"].sample(1000, seed=0)]

    assert sum(found not in ("en", None) for found in languages_of(english)) <= 10
    assert guesses.count("en") <= 15


def test_a_language_without_a_name_does_not_read_as_an_english_word():
    assert [language_name("es"), language_name("he")] == ["Spanish", "the language “he”"]
