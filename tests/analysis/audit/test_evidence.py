"""What an audit claims, and what it does not claim from noise. All comments are invented."""

import numpy as np
import polars as pl
import pytest

import fairhearing
from fairhearing.analysis.audit import behind
from fairhearing.analysis.audit.conditions import Selector

TWO = ["column:a", "column:b"]


def flags(chances, seed=0, **columns):
    """Comments that two moderators each flag by chance."""
    drawn = np.random.default_rng(seed).random((2, len(chances))) < chances
    return pl.DataFrame({"a": 1 * drawn[0], "b": 1 * drawn[1], **columns}).with_columns(
        text=pl.lit("ok")
    )


def test_a_slice_whose_rate_tripled_is_a_finding_and_no_other_is(audit, findings):
    forums = np.arange(12_000) % 30
    result = audit(flags(np.where(forums == 7, 0.15, 0.05), forum=forums), TWO, by="forum")

    assert {(each.value, each.moderator) for each in result.differences} == {("7", "a"), ("7", "b")}
    assert result.differences_tested >= 60
    assert "In forum “7”" in findings(result)


def test_a_few_heated_threads_do_not_make_a_forum_differ(audit):
    threads = np.arange(8_000) // 200
    chances = np.where(np.isin(threads, [0, 2, 4, 1]), 0.6, 0.03)
    comments = flags(chances, thread=threads, forum=threads % 2, mine=chances > 0.5)
    naive = audit(comments, TWO, by="forum", truth="mine")
    result = audit(comments, TWO, by="forum", truth="mine", cluster="thread")

    assert naive.differences
    assert not result.differences
    for figure in (lambda m: m.flag_rate, lambda m: m.truth.precision):
        narrow, wide = figure(naive.moderators[0]), figure(result.moderators[0])
        assert (wide.value, wide.n) == (pytest.approx(narrow.value), narrow.n)
        assert wide.high - wide.low > 3 * (narrow.high - narrow.low)


def test_a_labelled_sample_stands_for_the_whole_file(audit, findings, recorded):
    whole = audit(recorded, truth="label")
    rows = fairhearing.sample(whole.folder, size=400).rows.select("item", "text", "weight")
    drawn = rows.hstack(pl.read_csv(recorded).drop("text")[rows["item"].cast(int) - 1])
    weighted = audit(drawn, out="weighted", truth="label")
    naive = audit(drawn.drop("weight"), out="naive", truth="label")

    def holds(result, figure):
        return figure(result).low <= figure(whole).value <= figure(result).high

    for figure in (lambda r: r.moderators[2].truth.recall, lambda r: r.moderators[0].flag_rate):
        assert holds(weighted, figure)
        assert not holds(naive, figure)
    assert weighted.vote_shares == pytest.approx(whole.vote_shares, abs=0.04)
    assert "weighted by the column “weight”" in findings(weighted)


def test_a_weight_that_is_no_samples_is_passed_over_and_a_damaged_one_refused(audit):
    comments = flags([0.5] * 3, weight=["2", "", "5"])

    assert audit(comments, TWO).weight is None
    with pytest.raises(fairhearing.InputError, match="above 0"):
        audit(comments.with_columns(item=1), TWO, out="sample")


def test_labels_name_a_winner_only_when_it_is_clear(audit, findings, recorded):
    comments = pl.read_csv(recorded)
    few = audit(comments.head(40), TWO, truth="label", out="few")
    many = audit(comments, ["column:a", "column:c"], truth="label")

    assert not few.best.decided
    assert "too close to call" in findings(few)
    assert "highest" not in findings(few)
    assert "a has clearly the highest F1" in findings(many)


def test_each_figure_opens_the_very_comments_that_it_counts(audit, recorded):
    comments = pl.read_csv(recorded).with_row_index("id", 100).rename({"forum": "k=v"})
    result = audit(comments, ["column:a,name=a+b", "column:b"], by="k=v", truth="label")
    a, b, news = pl.col("a") >= 0.5, pl.col("b") >= 0.5, pl.col("k=v") == "news"
    expected = {
        ("flagged:a+b",): a,
        ("split:a+b+b",): a != b,
        ("votes:2",): a & b,
        ("passed:b", "yes:label"): ~b & (pl.col("label") == "yes"),
        ("flagged:b", "in:k=v=news"): b & news,
    }
    selector = Selector(fairhearing.open_run(result.folder))
    for where, meets in expected.items():
        ids, members = comments.filter(meets)["id"].cast(str).to_list(), result.behind[where]
        selected = [s.ids.filter(selector.select(s, where)) for s in result.run.batches()]
        assert (members.total, pl.concat(selected).to_list()) == (len(ids), ids)
        assert len({each.id for each in members.shown} & set(ids)) == 10


def test_a_page_holds_a_bounded_number_of_comments(audit, recorded, monkeypatch):
    monkeypatch.setattr(behind, "MOST_COMMENTS", 25)
    result = audit(recorded, by="forum")

    assert len({each.id for members in result.behind.values() for each in members.shown}) <= 25
    assert all(members.shown for members in result.behind.values())


@pytest.mark.parametrize(
    ("condition", "message"),
    [
        ("flagged:z", "'a', 'b'"),
        ("split:a", "'a', 'b'"),
        ("in:forum=nwes", "'news'"),
        ("votes:9", "0 to 2"),
        ("yes:forum=nwes", "'news'"),
        ("speech:act", "No model has read"),
        ("after:2026-03-01", "no column 'time'"),
        ("forum=news", "in:COL=VALUE"),
    ],
)
def test_a_condition_that_names_nothing_lists_what_there_is(audit, condition, message):
    run = audit(flags([0.5], forum=["news"]), TWO).run

    with pytest.raises(fairhearing.InputError, match=message):
        Selector(run).check([condition])
