"""Signatures and themes, on invented posts and against their stored frequencies."""

import polars as pl
import pytest
from hypothesis import given
from hypothesis import strategies as st

from fairhearing.speech.measured import signature_frequency
from fairhearing.speech.signatures import SIGNATURES
from fairhearing.speech.themes import built_in_themes
from fairhearing.text.topics import Topic

BY_NAME = {signature.name: signature for signature in SIGNATURES}


def found(name, text):
    return [span.text for span in BY_NAME[name].spans(text)]


@pytest.mark.parametrize(
    ("name", "text", "spans", "without"),
    [
        ("questions", "why do they shout", ["why do"], "That is why we left."),
        ("questions", "You can swim??", ["??"], "You can swim."),
        ("absolutes", "They ALWAYS do", ["ALWAYS"], "a tall wall"),
        ("statistics", "13% do, on average", ["13%", "on average"], "I have 13 cats"),
        ("modifying adverbs", "actually quite nice", ["actually"], "an actual sofa"),
        ("hedges", "Not to sound racist, but no", ["Not to sound racist"], "It is racist"),
        ("hedges", "I’m not racist", ["I’m not racist"], "I’m not hungry"),
        ("naming white people", "A white  lady came", ["white  lady"], "a white wall"),
        ("past tense", "She touched it and said so", ["touched", "said"], "I need a red bed"),
        ("being the only one", "the only Black nurse", ["the only Black"], "the only way"),
        ("first person", "im tired of my job", ["im", "my"], "It is his job"),
        ("us against them", "They take our jobs", ["They", "our"], "They took a bus"),
    ],
)
def test_a_signature_is_found_with_its_spans_and_not_in_a_near_miss(name, text, spans, without):
    assert found(name, text) == spans
    assert found(name, without) == []


@given(
    st.lists(st.sampled_from(["İ", "😀", "’", "I", "we", "they", "all", "?", " ", "\n", "hair"]))
)
def test_spans_are_places_in_the_original_text(pieces):
    text = "".join(pieces)
    for finder in (*SIGNATURES, *built_in_themes()):
        for span in finder.spans(text):
            assert span.text and text[span.start : span.end] == span.text


def test_the_stored_frequencies_are_those_of_todays_patterns(data):
    posts = pl.read_csv(data / "speech" / "wild_train.csv.gz")
    for index, label in enumerate(("act", "recall")):
        texts = posts.filter(label=label)["text"].to_list()
        for signature in SIGNATURES:
            share = sum(bool(signature.spans(text)) for text in texts) / len(texts)
            assert signature_frequency(signature.name)[index].value == pytest.approx(share)


def test_the_papers_themes_stand_under_their_classes():
    classes = [theme.typical_of for theme in built_in_themes()]
    assert classes == ["act"] * 3 + ["recall"] * 4 + ["both"] * 5


def test_a_users_words_are_whole_literal_and_may_be_plural():
    theme = Topic("mine", ("rice", "c++", "fried", "fried egg", "o’clock", "(a|b"))
    spans = theme.spans("The price of RICE, C++ and fried  eggs at 5 o'clock, a")
    assert [span.text for span in spans] == ["RICE", "C++", "fried  eggs", "o'clock"]
