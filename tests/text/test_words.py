import pytest
from hypothesis import given
from hypothesis import strategies as st

from fairhearing.text.words import word_spans


@pytest.mark.parametrize(
    ("text", "words"),
    [
        ("Don’t, half-wit ❤️!", ["Don’t", "half-wit", "❤️"]),
        ("तुम बेवकूफ़ हो।", ["तुम", "बेवकूफ़", "हो"]),
        ("\u200fأنتَ غبي، حقًا؟", ["أنتَ", "غبي", "حقًا"]),
        ("نمی\u200cدانم چرا", ["نمی\u200cدانم", "چرا"]),
        ("你是idiot吗？「白痴」", ["你", "是", "idiot", "吗", "白", "痴"]),
        ("お前はバカだな。", ["お", "前", "は", "バカ", "だな"]),
        ("너 바보야", ["너", "바보야"]),
        ("โง่", ["โ", "ง่"]),
    ],
)
def test_words_in_any_script(text, words):
    assert [text[start:end] for start, end in word_spans(text)] == words


@given(st.text("a1'-ि्क白のカーง่。😀\u200d \n"))
def test_every_letter_is_in_exactly_one_word(text):
    places = [place for span in word_spans(text) for place in range(*span)]
    assert places == sorted(set(places))
    assert {place for place, each in enumerate(text) if each.isalnum()} <= set(places)
