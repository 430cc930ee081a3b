"""Properties of the batch parser and the sentence splitter."""

import contextlib

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from fairhearing.text.sentences import MOST_SPANS, sentence_spans
from fairhearing.web.moderation.protocols.multipart import read_batch, write_batch
from fairhearing.web.moderation.refusal import Refusal

MIXED = 'multipart/mixed; boundary="==b+=="'
PIECES = [
    b"--==b+==",
    b"--",
    b"\n",
    b"\r\n",
    b"Content-ID: <a>",
    b"POST /x HTTP/1.1",
    b"\xff",
    b" ",
]


def batch(bodies, end="\n"):
    head = f"--==b+=={end}Content-ID: <a + {{}}>{end}{end}POST /x?key=k HTTP/1.1{end}A: b{end}{end}"
    parts = (head.format(n).encode() + body + end.encode() for n, body in enumerate(bodies))
    return b"".join(parts) + b"--==b+==--"


@given(
    st.lists(st.binary().map(lambda body: body + b"}"), min_size=1), st.sampled_from(["\n", "\r\n"])
)
def test_any_bodies_come_out_as_they_went_in(bodies, end):
    parts = read_batch(MIXED, batch(bodies, end))

    assert [part.body for part in parts] == bodies
    assert (parts[0].content_id, parts[0].target, parts[0].headers) == (
        "a + 0",
        "/x?key=k",
        {"a": "b"},
    )


@settings(max_examples=300)
@given(
    st.lists(st.sampled_from(PIECES), max_size=12), st.sampled_from([MIXED, "", "multipart/mixed"])
)
def test_anything_else_is_answered_or_refused(pieces, content_type):
    body = b"--==b+==\n" + b"".join(pieces) + b"\n--==b+==--"
    with contextlib.suppress(Refusal):
        parts = read_batch(content_type, body)
        assert write_batch((part, 400, {}) for part in parts)[1].count(b" 400 ") == len(parts)


@pytest.mark.parametrize(
    ("body", "cause"),
    [(batch([b"{}"] * 1001), "at most"), (batch([b"{}"])[:-2], "closing")],
    ids=["many", "cut"],
)
def test_too_many_parts_and_a_cut_batch_are_refused(body, cause):
    with pytest.raises(Refusal, match=cause):
        read_batch(MIXED, body)


@given(st.text('ab .!\n"。😀', max_size=600))
def test_sentences_cover_the_text_in_order(text):
    spans = sentence_spans(text)

    assert len(spans) <= MOST_SPANS
    assert "".join("".join(text[a:b] for a, b in spans).split()) == "".join(text.split())


def test_an_abbreviation_ends_no_sentence():
    text = 'Dr. Lee said "no." Fine\n\nBye'

    assert [text[a:b] for a, b in sentence_spans(text)] == ['Dr. Lee said "no."', "Fine", "Bye"]
