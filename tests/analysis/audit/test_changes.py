"""An audit against an earlier run. All comments are invented."""

import numpy as np
import polars as pl
import pytest

import fairhearing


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
