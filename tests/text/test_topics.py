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


@pytest.mark.parametrize(
    ("word", "on", "off"),
    [
        ("枪支", "反对枪支管制", "枪手支持"),
        ("移民", "100万移民abc", "移动"),
        ("gun", "买gun吗", "买gunther吗"),
        ("이민자", "이민자들은 어디", "반이민자"),
        ("هجرة", "لا هجرة، أبدا", "مهاجرة"),
    ],
)
def test_a_topic_is_found_where_words_run_together(word, on, off):
    (topic,) = parse_topics([word])

    assert topic.matches(pl.Series([on, off])).to_list() == [True, False]
    assert [span.text for text in (on, off) for span in topic.spans(text)] == [word]
