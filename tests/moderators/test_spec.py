import contextlib

import pytest
from hypothesis import given
from hypothesis import strategies as st

from fairhearing import InputError
from fairhearing.moderators import Spec, parse_spec


@pytest.mark.parametrize(
    ("text", "expected"),
    [
        ("panel", Spec("panel")),
        (" Panel : tcc , Threshold = 0.8 ", Spec("panel", "tcc", {"threshold": "0.8"})),
        (r"words:C:\Lists\bad, worse.txt", Spec("words", r"C:\Lists\bad, worse.txt")),
        ("python:pkg.mod:score", Spec("python", "pkg.mod:score")),
        ("column:a=b", Spec("column", "a=b")),
        ("column:a,,b=c,name=x", Spec("column", "a,b=c", {"name": "x"})),
        ("column:stars,positive=4,5", Spec("column", "stars", {"positive": "4,5"})),
        ("openai,url=http://h:1/v1?a=b", Spec("openai", None, {"url": "http://h:1/v1?a=b"})),
        ("chat:guard:1b,url=http://[::1]:8", Spec("chat", "guard:1b", {"url": "http://[::1]:8"})),
    ],
)
def test_forms(text, expected):
    assert parse_spec(text) == expected


def test_default_name_and_decimal_comma():
    assert [parse_spec(s).name for s in ("acts", "panel:tcc", "x:y,name=Z")] == ["acts", "tcc", "Z"]
    assert parse_spec("panel,threshold=0,8").threshold() == 0.8
    assert parse_spec("panel").threshold() == 0.5


@pytest.mark.parametrize(
    ("text", "cause"),
    [
        ("", "not a kind"),
        ("panel,tcc", "not a kind"),
        ("panel,name=", "no value"),
        ("words:a\0.txt", "NUL"),
        ("panel,name=a,NAME=b", "twice"),
        ("panel,threshold=high", "must be a number"),
        ("panel,threshold=nan", "must be a number"),
        ("panel,treshold=1", "Did you mean 'threshold'"),
    ],
)
def test_slips_are_named(text, cause):
    with pytest.raises(InputError, match=cause):
        spec = parse_spec(text)
        spec.allow()
        spec.threshold()


values = st.text(st.sampled_from("ab ,=:\\/é"), min_size=1).map(str.strip).filter(bool)


@given(values, st.dictionaries(st.sampled_from(["url", "name", "label"]), values))
def test_doubling_commas_carries_any_value(argument, options):
    settings = "".join(f",{name}={value.replace(',', ',,')}" for name, value in options.items())
    text = f"kind:{argument.replace(',', ',,')}{settings}"
    assert parse_spec(text) == Spec("kind", argument, options)


@given(st.text() | st.text(st.sampled_from([*",=: a1", "threshold"]).map(lambda s: s[0])))
def test_any_text_is_a_spec_or_an_input_error(text):
    with contextlib.suppress(InputError):
        assert parse_spec(text).name


WORDS = st.text("ab,=:/. ", min_size=1).map(str.strip).filter(bool)


@given(WORDS, st.dictionaries(st.sampled_from(["name", "label"]), WORDS))
def test_a_spec_is_written_as_it_is_read(argument, options):
    spec = Spec("words", argument, options)
    assert parse_spec(str(spec)) == spec


def test_a_written_spec_holds_no_secret():
    spec = parse_spec("chat:m,url=https://me:hunter2@example.org/v1?key=hunter2,rate=2")
    assert str(spec) == "chat:m,url=https://example.org/v1,rate=2"
