import polars as pl
import pytest

from fairhearing import InputError
from fairhearing.text.topics import parse_topics


def test_a_topic_matches_whole_words_in_any_case_and_number():
    (topic,) = parse_topics(["guns=gun, second amendment,c++"])
    texts = ["GUNS!", "the Second\nAmendment", "I write C++.", "begun", "gunther", None]

    assert topic.matches(pl.Series(texts)).to_list() == [True] * 3 + [False] * 3


@pytest.mark.parametrize("topics", [["guns="], ["=gun"], ["a=x", "a=y"]])
def test_a_bad_topic_is_named(topics):
    with pytest.raises(InputError, match="topic"):
        parse_topics(topics)
