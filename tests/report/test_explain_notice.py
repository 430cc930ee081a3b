"""Notices, for each verdict that an invented comment could get."""

from dataclasses import replace

import pytest

import fairhearing
from fairhearing.analysis.explain.grounds import Grounds, find_grounds
from fairhearing.analysis.explain.verdicts import ModeratorExplainer
from fairhearing.errors import InputError
from fairhearing.moderators import load_moderators
from fairhearing.report.pages.explain.notice import draft_notice
from fairhearing.speech.kinds import KindTag, tag_kind

STATED = {"action": "We removed it", "rule": "Rule 2 forbids insults.", "appeal": "Write to us"}


@pytest.fixture
def words(tmp_path):
    (tmp_path / "rude.txt").write_text("idiot\nshut up\nreally from\nnurses\n", "utf-8")
    return f"words:{tmp_path / 'rude.txt'}"


def grounds(text, spec, act=0.0, recall=0.0, **changes):
    """The grounds of the moderator's flag, had the classifier given these probabilities."""
    result = fairhearing.explain(text, moderators=spec, literal=True)
    result = replace(result, probabilities={"act": act, "recall": recall}, **changes)
    return find_grounds(result, [ModeratorExplainer(*load_moderators(spec), None, None)], None)


@pytest.mark.parametrize(
    ("text", "quotes"),
    [
        ("You utter idiot", ["idiot"]),
        ("Oh, shut up already", ["shut up"]),
        ("Idiot. An idiot!", ["Idiot", "idiot"]),
    ],
)
def test_only_what_is_flagged_by_itself_is_quoted(words, text, quotes):
    assert grounds(text, words).quotes == quotes


def test_a_heavy_word_that_is_harmless_alone_is_no_reason(tmp_path, monkeypatch):
    rule = "def score(texts): return [float('you' in t and 'again' in t) for t in texts]"
    (tmp_path / "far_apart.py").write_text(rule, "utf-8")
    monkeypatch.syspath_prepend(tmp_path)
    alone = grounds("So you came back again", "python:far_apart:score")
    assert draft_notice("", alone, None).count("“") == 0
    among_others = grounds("Good morning. So you came back again.", "python:far_apart:score")
    assert among_others.quotes == ["So you came back again."]


@pytest.mark.parametrize("chosen", [{"moderators": "acts:small"}, {"model": "acts:small"}])
def test_the_name_of_a_group_is_never_the_reason_for_an_act(chosen):
    text = "Women shouldn't run a council, they get too emotional. The meeting is at six."
    notice = fairhearing.explain(text, notice=True, method="deletion", **chosen).notice
    assert "“Women shouldn't run a council, they get too emotional.”" in notice


@pytest.mark.parametrize(("act", "alleged"), [(0.95, True), (0.8, False)])
def test_bias_is_alleged_only_when_the_classifier_is_sure(words, act, alleged):
    notice = draft_notice("", grounds("You utter idiot", words, act=act), None)
    assert ("may demean" in notice) == alleged
    assert "“idiot”" in notice and "make mistakes" in notice


def test_a_kind_is_named_only_when_the_wording_bears_it_out(words):
    clear = tag_kind(text := "Nice hat. Where are you really from?")
    notice = draft_notice("", grounds(text, words, act=0.95, kind=clear), None)
    assert (
        "“Where are you really from?” can be heard as saying that someone is a foreigner" in notice
    )
    guessed = KindTag("not a true citizen")
    assert grounds("Half the nurses are immigrants", words, act=0.95, kind=guessed).heard_as is None


def test_a_flagged_recall_gets_an_apology(words):
    notice = draft_notice("", grounds("He called me an idiot", words, recall=0.9), None)
    assert "we think that was a mistake" in notice and "sorry" in notice


def test_nobody_is_told_of_a_flag_that_was_not_raised(words):
    assert grounds("Good morning all", words, act=0.99) is None
    assert grounds("Good morning all", words, recall=0.99) is None


def test_quoted_words_cannot_command_a_terminal():
    assert "\x1b" not in draft_notice("", Grounds(None, ["a\x1b[2J"], None), None)


@pytest.mark.parametrize(
    ("circumstances", "told"),
    [
        ({}, ["of our own accord", "A person made the decision"]),
        ({"reported": True, "automatic": True}, ["Somebody reported", "No person took part"]),
    ],
)
def test_a_statement_of_reasons_holds_what_is_owed(words, circumstances, told):
    options = {"moderators": words, "notice": True, **STATED, **circumstances}
    notice = fairhearing.explain("You utter idiot", **options).notice
    owed = ["“You utter idiot”", "automated check", "reacted to “idiot”", "out-of-court", "a court"]
    assert [part for part in (*STATED.values(), *owed, *told) if part not in notice] == []


def test_a_removal_that_no_check_flagged_gets_a_statement_that_claims_none(words):
    options = {"moderators": words, "notice": True, "reported": True, **STATED}
    notice = fairhearing.explain("Buy my watches today", **options).notice
    assert "Somebody reported it. A person made the decision." in notice
    assert "check" not in notice


def test_half_a_statement_is_refused():
    with pytest.raises(InputError, match="Add rule= and appeal="):
        fairhearing.explain("You utter idiot", notice=True, action="We removed it")


def test_a_word_is_quoted_whole_in_a_script_without_spaces(tmp_path):
    (tmp_path / "list.txt").write_text("白痴", "utf-8")
    assert grounds("你这个白痴，快走吧。", f"words:{tmp_path / 'list.txt'}").quotes == ["白痴"]


def test_no_reason_comes_from_a_model_that_cannot_read_the_comment(words):
    text = "Die Kinder spielen heute im Garten, du Idiot. Danach gehen wir nach Hause."
    for verdict in ("act", "recall"):
        assert grounds(text, words, **{verdict: 0.99}) == Grounds(None, ["Idiot"], None)
    assert grounds(text, "panel:tcc,threshold=0") == Grounds(None, [], None)
