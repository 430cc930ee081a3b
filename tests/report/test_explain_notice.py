"""Notices, for each verdict that an invented comment could get."""

from dataclasses import replace

import pytest

from fairhearing.analysis.explain.comment import CommentExplanation
from fairhearing.analysis.explain.deletion import Attribution
from fairhearing.analysis.explain.verdicts import ModeratorVerdict
from fairhearing.report.pages.explain.notice import draft_notice
from fairhearing.speech.kinds import KindTag
from fairhearing.text.spans import Span

WORDS = [Attribution("the", 0, 3, 2.0), Attribution("Martians", 4, 12, 1.0)]
SURE = dict.fromkeys(("act", "recall", "neither"), 0.9)
ACT = CommentExplanation(
    "the Martians", "acts", "act", SURE, "deletion", WORDS, None, [], [], [], KindTag(None), {}
)


def judged(speech, flagged):
    verdict = ModeratorVerdict(
        "m", 0.5, None if flagged is None else float(flagged), flagged, WORDS
    )
    return replace(ACT, speech=speech, moderators=[verdict])


def test_an_act_is_told_what_weighed_and_that_the_check_may_be_wrong():
    notice = draft_notice(ACT)
    assert "may demean" in notice and "make mistakes" in notice
    assert "most to “Martians”." in notice
    assert len(notice.split()) < 80


def test_a_kind_says_how_the_wording_can_be_heard():
    kind = KindTag("not a true citizen", [Span("really\x1b from", 0, 12)])
    notice = draft_notice(replace(ACT, kind=kind))
    assert "“really\ufffd from” can be heard as saying that someone is a foreigner" in notice


def test_a_flagged_recall_gets_an_apology():
    notice = draft_notice(judged("recall", True))
    assert "we think that was a mistake" in notice and "sorry" in notice


@pytest.mark.parametrize(
    "result", [judged("neither", True), replace(judged("act", True), probabilities={"act": 0.4})]
)
def test_no_bias_is_alleged_unless_it_is_more_likely_than_not(result):
    notice = draft_notice(result)
    assert "“Martians”" in notice and "demean" not in notice


@pytest.mark.parametrize(
    "result", [replace(ACT, speech="neither"), judged("act", False), judged("recall", None)]
)
def test_nobody_is_told_of_a_flag_that_was_not_raised(result):
    assert draft_notice(result) is None
