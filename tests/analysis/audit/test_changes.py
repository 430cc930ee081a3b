"""An audit against an earlier run. All comments are invented."""

from datetime import UTC, datetime

import numpy as np
import polars as pl
import pytest

import fairhearing
from fairhearing.moderators import Traits
from fairhearing.runs import StoredModerator
from fairhearing.runs.log import LogEntry, LogWriter


def day(seed, insults=0.05, in_news=None):
    random = np.random.default_rng(seed)
    forums = random.choice(["news", "games", "sport", "food"], 3000, p=[0.05, 0.35, 0.3, 0.3])
    chances = np.where(forums == "news", in_news or insults, insults)
    words = np.where(random.random(3000) < 0.1, "pumpkin", "friend")
    words = np.where(random.random(3000) < chances, "turnip", words)
    texts = [f"you {word} {seed}-{number}" for number, word in enumerate(words)]
    return pl.DataFrame({"text": texts, "forum": forums, "old": 0.6 * (words == "turnip")})


@pytest.fixture
def banning(tmp_path):
    def spec(*words):
        path = tmp_path / f"{len(words)}.txt"
        path.write_text("\n".join(words))
        return f"words:{path},name=list"

    return spec


@pytest.mark.parametrize(
    ("today", "words", "cause"),
    [
        ({}, ["turnip"], None),
        ({"insults": 0.15}, ["turnip"], "comments"),
        ({"in_news": 0.3}, ["turnip"], "comments"),
        ({}, ["turnip", "pumpkin"], "moderator"),
        ({"insults": 0.2}, ["turnip", "pumpkin"], "both"),
    ],
)
def test_a_change_is_laid_to_its_cause(audit, banning, today, words, cause):
    earlier = audit(day(1), banning("turnip"), out="earlier").folder
    result = audit(day(2, **today), banning(*words), by="forum", against=earlier, max_change="2%")

    assert result.changes.moderators[0].cause == cause
    assert result.changes.over_limit == (["list"] if cause else [])
    assert len(result.changes.rates) == 5


def test_recorded_scores_tell_the_cause_only_on_shared_comments(audit, findings):
    earlier = audit(day(1), "column:old", out="earlier").folder
    same = audit(day(1), "column:old,threshold=0.7", against=earlier, out="same")
    other = audit(day(2, insults=0.2), "column:old", against=earlier)

    assert "The moderator changed: its threshold went from 0.5 to 0.7" in findings(same)
    assert "cannot be told" in findings(other)


def test_copies_of_a_text_with_different_recorded_scores_show_no_change(audit):
    earlier = audit(day(1).with_columns(text=pl.lit("ok")), "column:old", out="earlier").folder
    today = day(2).with_columns(text=pl.lit("ok"))
    changes = audit(today, "column:old", against=earlier, max_change=0).changes

    assert (changes.moderators[0].cause, changes.over_limit) == (None, [])


def serve(log, on, comments, flagged, weights=1, **traits):
    """Log a day on which a moderator flagged so many of so many comments."""
    writer = LogWriter(log, 30, [StoredModerator("live", 0.5, {"w": weights}, Traits(**traits))])
    for number in range(comments):
        scores, time = {"live": float(number < flagged)}, datetime(2026, 3, on, tzinfo=UTC)
        writer.write(LogEntry("api", None, f"no. {number}", None, "en", "live", None, scores, time))


@pytest.mark.parametrize(
    ("today", "cause", "sentence"),
    [
        ({}, "comments", "The comments changed"),
        ({"weights": 2}, "unknown", "The moderator changed: its model is not the same"),
        ({"remote": True}, "unknown", "Whether it or the comments changed cannot be told"),
    ],
)
def test_a_logs_new_comments_are_compared_apart_from_those_it_held(
    audit, findings, tmp_path, today, cause, sentence
):
    log = tmp_path / "log"
    serve(log, 1, 2000, 100)
    earlier = audit(log, None, out="earlier").folder
    serve(log, 2, 100, 25, **today)
    result = audit(log, None, by="source", against=earlier, max_change="5%")
    changes = result.changes

    assert (result.comments, changes.comments_now, changes.over_limit) == (2100, 100, ["live"])
    assert changes.moderators[0].cause == cause
    assert f"live now flags 25.0%, against 5.0% before. {sentence}" in findings(result)
    assert result.behind["flagged:live", *changes.where].total == 25
    assert result.behind["flagged:live", "in:source=api", *changes.where].total == 25


def test_a_log_with_nothing_new_has_not_changed(audit, tmp_path):
    serve(tmp_path / "log", 1, 100, 5)
    earlier = audit(tmp_path / "log", None, out="earlier").folder
    changes = audit(tmp_path / "log", None, against=earlier, max_change=0).changes

    assert (changes.since, changes.moderators[0].cause, changes.over_limit) == (None, None, [])


def test_a_nightly_job_exits_1_only_over_its_limit(audit, cli, tmp_path):
    earlier = audit(day(1), "column:old", out="earlier").folder
    day(2, insults=0.15).write_csv(tmp_path / "today.csv")
    command = ("audit", tmp_path / "today.csv", "-m", "column:old", "--no-recalls")
    command += ("--against", earlier, "--out", tmp_path / "run")
    limits = [(), ("--max-change", "20%"), ("--max-change", "0.02"), ("--max-change", "2")]

    assert [cli(*command, *limit).code for limit in limits] == [0, 0, 1, 2]


def test_runs_that_cannot_be_compared_are_refused(audit):
    earlier = audit(day(1), "column:old", out="earlier").folder

    with pytest.raises(fairhearing.InputError, match="has only 'old'"):
        audit(day(2), "column:old,name=new", against=earlier)
    with pytest.raises(fairhearing.InputError, match="same folder"):
        audit(day(2), "column:old", against=earlier, out="earlier", replace=True)
