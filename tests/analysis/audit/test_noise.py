"""The audit's figures, against scikit-learn and plain arithmetic. All comments are invented."""

import json
from pathlib import Path

import numpy as np
import polars as pl
import pytest
from hypothesis import given
from hypothesis import strategies as st
from sklearn import metrics

import fairhearing
from fairhearing.agreement.shares import Grouping
from fairhearing.agreement.tally import Tally
from fairhearing.analysis.audit.verdicts import describe
from fairhearing.runs.log import open_log
from fairhearing.tables.reservoir import Reservoir


def test_figures_match_a_direct_count(audit, recorded):
    flags = pl.read_csv(recorded).select(pl.col("a", "b", "c") >= 0.5)
    votes = np.bincount(flags.sum_horizontal())
    result = audit(recorded)

    assert result.votes == votes.tolist()
    assert [each.flag_rate.value for each in result.moderators] == list(flags.mean().row(0))
    for pair in result.pairs:
        expected = metrics.cohen_kappa_score(flags[pair.a], flags[pair.b])
        assert pair.cohen_kappa.value == pytest.approx(expected)
    assert result.contested.value == pytest.approx(votes[1:3].sum() / votes[1:].sum())
    assert result.stands_apart.name == "c"
    with_c = [pair.cohen_kappa.value for pair in result.pairs if pair.b == "c"]
    assert result.stands_apart.with_others.value == pytest.approx(np.mean(with_c))
    assert json.loads((result.folder / "summary.json").read_text()) == result.to_dict()
    assert result.table("pairs")["cohen_kappa"].to_list()[1:] == with_c
    assert all(len(set(each.flagged.values())) == 2 for each in result.disputed)


def test_slices_and_truth_match_their_own_rows(audit, recorded):
    frame = pl.read_csv(recorded)
    result = audit(recorded, by=" FORUM", topics={"guns": ["Gun"]}, truth="label")
    parts = {
        "news": frame.filter(forum="news"),
        "games": frame.filter(forum="games"),
        "guns": frame.gather_every(5),
    }
    assert {part.value for part in result.slices} == set(parts)
    for found, rows in [(result, frame), *((part, parts[part.value]) for part in result.slices)]:
        truth, quality = rows["label"] == "yes", found.moderators[0].truth
        assert found.comments == rows.height
        assert quality.auc.value == pytest.approx(metrics.roc_auc_score(truth, rows["a"]))
        precision = metrics.precision_score(truth, rows["a"] >= 0.5)
        assert quality.precision.value == pytest.approx(precision)


def test_equal_rates_tell_a_threshold_from_an_opinion(audit):
    scores = np.linspace(0, 1, 400)
    result = audit(
        pl.DataFrame({"text": "hello", "a": scores, "b": scores**4}), ["column:a", "column:b"]
    )

    assert result.fleiss_kappa.value < 0.3
    assert result.equal_rates.fleiss_kappa.value == 1
    assert "mostly in where they draw the line" in (result.folder / "report.html").read_text(
        "utf-8"
    )


def test_a_missing_score_is_no_vote_and_a_skipped_row_no_comment(cli, tmp_path):
    path = tmp_path / "gaps.csv"
    path.write_text("text,a,b\nNA,0.9,\nfine,0.1,0.2\n[removed],1,1\n,1,1\nbad,0.5,0.7\n")
    arguments = ("-m", "column:a", "-m", "column:b", "--no-recalls", "--json")
    outcome = cli("audit", path, *arguments, "--out", tmp_path / "run")
    summary = outcome.json

    assert outcome.code == 3
    assert (summary["comments"], summary["skipped"]) == (3, {"empty": 1, "removed": 1})
    assert (summary["votes"], summary["votes_incomplete"]) == ([1, 0, 1], 1)
    assert summary["moderators"][1]["missing_reasons"] == {"blank": 1}
    assert summary["moderators"][1]["flag_rate"]["value"] == 0.5
    assert summary["pairs"][0]["cohen_kappa"]["n"] == 2


def test_one_moderator_is_enough(audit, recorded):
    result = audit(recorded, "column:a", by="forum")

    assert (result.pairs, result.equal_rates, len(result.votes)) == ([], None, 2)
    assert result.fleiss_kappa.value is None
    assert result.fleiss_kappa.why


@pytest.mark.parametrize(
    ("column", "cells", "expected"),
    [
        ("day", ["2024-01-31T23:00:00Z", "2024-02-01", None], ["(blank)", "2024-01", "2024-02"]),
        ("created_utc", ["1706742000", "1706832000"], ["2024-01", "2024-02"]),
        ("channel", ["1706742000", "1706832000"], ["1706742000", "1706832000"]),
        # Only the last shard tells the day from the month.
        ("day", ["01/02/2024"] * 1500 + ["25/03/2024"], ["2024-02", "2024-03"]),
        ("*", ["x ", "x", "y"], ["x", "y"]),
    ],
)
def test_dates_go_by_month_and_ids_do_not(audit, column, cells, expected):
    frame = pl.DataFrame({"text": ["hi"] * len(cells), "a": [0.7] * len(cells), column: cells})

    assert [part.value for part in audit(frame, "column:a", by=column).slices] == expected


def test_rare_values_share_one_slice(audit, recorded):
    slices = audit(recorded, "column:a", by="text").slices

    assert (len(slices), slices[-1].value, slices[-1].comments) == (51, "(all others)", 2450)


def test_the_panel_on_the_example_hears_acts_and_recalls(audit, examples):
    result = audit(examples / "comments.csv", None, recalls=True)
    tcc = next(each for each in result.moderators if each.name == "tcc")

    assert len(result.moderators) == 7
    assert result.speech.recalls.value > 0.05
    assert tcc.recalls_flagged.n == round(result.speech.recalls.value * result.comments)
    assert all(any(each.flagged.values()) for each in result.speech.silenced)
    assert "share an encoder" in (result.folder / "report.html").read_text("utf-8")


def test_a_model_does_not_grade_itself(audit, examples):
    comments = pl.read_csv(examples / "comments.csv").head(40)
    result = audit(comments, ["acts:small", "panel:tcc"], recalls=True)
    own, other = result.moderators

    assert (own.acts_flagged.value, own.recalls_flagged.value) == (None, None)
    assert other.acts_flagged.n > 0
    assert "cannot grade small" in (result.folder / "report.html").read_text("utf-8")


def test_tables_have_a_flat_row_for_each_slice_and_moderator(audit, recorded):
    result = audit(recorded, by="forum", topics="guns=gun", truth="label")
    slices, equal = result.table("slices"), result.table("equal_rates")

    assert slices["value"].to_list() == [part.value for part in result.slices]
    assert slices["moderators.b.flag_rate"][2] == result.slices[2].moderators[1].flag_rate.value
    assert equal["name"].to_list() == ["a", "b", "c"]
    assert equal["threshold"].to_list() == [m.threshold for m in result.equal_rates.moderators]
    assert equal["fleiss_kappa"][0] == result.equal_rates.fleiss_kappa.value
    assert all(pl.read_csv(each.write_csv().encode()).height == 3 for each in (slices, equal))


def test_comments_that_a_moderator_cannot_read_are_counted_and_sliced(audit, findings):
    texts = ["The children are playing in the garden"] * 6 + ["Die Kinder spielen im Garten"] * 2
    comments = pl.DataFrame({"text": [*texts, "👍"], "a": 0.1})
    result = audit(comments, ["panel:tcc", "column:a"], by="Language")

    assert [each.unread.value for each in result.moderators] == [2 / 9, 0]
    assert "tcc cannot read 2 of the comments (22.2%), such as those in German" in findings(result)
    assert [each.id for each in result.behind["unread:tcc",].shown] in (["7", "8"], ["8", "7"])
    assert {part.value: part.comments for part in result.slices} == {
        "English": 6,
        "German": 2,
        "(unclear)": 1,
    }


def test_a_stray_comment_in_a_rare_language_gets_no_slice_of_its_own(audit):
    greek, hebrew = "Τα παιδιά παίζουν στον κήπο", "הילדים משחקים בגינה עכשיו"
    texts = [greek] * 120 + [hebrew, "Die Kinder spielen im Garten"]
    result = audit(pl.DataFrame({"text": texts, "a": 0.1}), "column:a", by="language")

    assert [part.value for part in result.slices] == ["el", "German", "(all others)"]


def test_a_servers_log_is_audited_with_the_scores_that_it_holds(audit, findings):
    log = Path(__file__).parents[2] / "compatibility" / "stored" / "log-1"
    result = audit(log, None, by="source")

    assert [(each.name, each.threshold) for each in result.moderators] == [
        (each.name, each.threshold) for each in open_log(log).served
    ]
    assert result.comments == sum(part.comments for part in result.slices) > 0
    # The server sent a German comment to another moderator, which is no failure of the audit's.
    assert (result.moderators[0].missing, result.missing) == (1, 0)
    assert "The log holds no score from live for 1 comment" in findings(result)
    assert "cannot read" not in findings(result)


def test_a_run_is_no_input_and_the_message_says_how_to_add_to_it(audit):
    run = audit(pl.DataFrame({"text": ["hi"], "a": 0.9}), "column:a").folder

    with pytest.raises(fairhearing.InputError, match="audit its input again"):
        audit(run, "column:a", out="other")


@pytest.mark.parametrize(
    ("options", "message"),
    [
        ({"truth": "label", "positive": "yse"}, "'no', 'yes'"),
        ({"truth": "late"}, "neither yes nor no"),
        ({"truth": "blank"}, "no label"),
        ({"positive": "yes"}, "Add truth="),
        ({"cluster": "thraed"}, "thraed"),
        ({"max_change": 0.1}, "Add against="),
        ({"moderators": [f"column:a,name=m{n}" for n in range(51)]}, "50 moderators at most"),
    ],
)
def test_bad_input_is_refused_and_leaves_the_old_run(audit, recorded, options, message):
    old = audit(pl.DataFrame({"text": ["hi"], "a": 0.9}), "column:a").folder
    late = pl.Series(["yes"] * 2499 + ["maybe"])
    with pytest.raises(fairhearing.InputError, match=message):
        audit(
            pl.read_csv(recorded).with_columns(late=late, blank=pl.lit("")), replace=True, **options
        )

    assert fairhearing.open_run(old).comments == 1
    assert (old / "report.html").exists()


@given(st.lists(st.tuples(*[st.integers(-1, 1)] * 4), min_size=1, max_size=30), st.booleans())
def test_any_verdicts_give_strict_json_that_accounts_for_every_comment(rows, weighted):
    places = np.arange(len(rows))
    grouping = Grouping(places % 5, 40.0 ** (places % 2 * weighted), weighted, weighted)
    found = describe(Tally.of(np.array(rows), grouping), dict.fromkeys("abcd", 0.5))

    assert sum(found.votes) + found.votes_incomplete == len(rows)
    for estimate in (found.fleiss_kappa, found.contested, found.half_flagged):
        assert estimate.why if estimate.value is None else np.isfinite(estimate.value)


@given(st.permutations(range(40)), st.integers(1, 12), st.integers(1, 40))
def test_a_reservoir_keeps_the_lowest_keys_however_they_are_batched(keys, size, step):
    reservoir = Reservoir(size)
    for start in range(0, len(keys), step):
        part = keys[start : start + step]
        reservoir.add(pl.DataFrame({"key": part}), np.array(part, np.uint64))

    assert reservoir.rows()["key"].to_list() == list(range(size))
