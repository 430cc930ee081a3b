"""`score` keeps every row. All comments are invented."""

import pandas as pd
import pytest

import fairhearing
from fairhearing.tables import as_numbers, open_table


@pytest.fixture
def words(tmp_path):
    (tmp_path / "list.txt").write_text("idiot\n")
    return f"words:{tmp_path / 'list.txt'},name=rude"


@pytest.mark.parametrize("suffix", ["csv", "parquet", "jsonl", "xlsx"])
def test_every_row_stays_in_order_and_a_skipped_one_has_no_score(cli, words, tmp_path, suffix):
    source, out = tmp_path / "in.csv", tmp_path / f"out.{suffix}"
    source.write_text("id,Comment\n007,You idiot\n008,\n009,NA\n010,[deleted]\n011,=1+1\n")
    outcome = cli("score", source, "-m", words, "--out", out)
    rows = open_table(out).read()

    assert outcome.code == 0
    assert rows.columns == ["id", "Comment", "rude"]
    assert rows["id"].to_list() == ["007", "008", "009", "010", "011"]
    assert rows["Comment"].to_list() == ["You idiot", None, "NA", "[deleted]", "=1+1"]
    assert as_numbers(rows["rude"]).to_list() == [1, None, 0, None, 0]


def test_standard_input_to_standard_output_carries_only_rows(cli, words):
    outcome = cli("score", "-", "-m", words, "--out", "-", stdin="text\nidiot\nhello\n")

    assert outcome.out == "text,rude\nidiot,1.0\nhello,0.0\n"


@pytest.mark.parametrize("make", [list, lambda texts: pd.DataFrame({"body": texts})])
def test_lists_and_frames_give_a_frame(words, make):
    result = fairhearing.score(make(["idiot", "hello"]), moderators=words)

    assert result.rows["rude"].to_list() == [1, 0]
    assert result.flagged == {"rude": 1}


def test_a_missing_score_exits_3_and_the_input_is_safe(cli, tmp_path):
    source = tmp_path / "in.csv"
    source.write_text("text,old\nhello,\nbye,0.2\n")

    assert cli("score", source, "-m", "column:old,name=new", "--out", tmp_path / "o.csv").code == 3
    assert cli("score", source, "-m", "column:old", "--out", source).code == 2
    assert source.read_text() == "text,old\nhello,\nbye,0.2\n"


def test_a_spared_comment_says_that_it_quotes_abuse():
    texts = ['My boss called me a "worthless stupid idiot" today and I cried.', "", "Nice weather."]
    rows = fairhearing.score(texts, moderators="toxicity,spare=recalls:small").rows

    assert rows["toxicity_quotes_abuse"].to_list() == [True, None, False]
