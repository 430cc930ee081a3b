import pandas as pd
import polars as pl
import pytest

import fairhearing

SMALL = ("--model", "acts:small")
PROBABILITIES = ["p_act", "p_recall", "p_neither"]


def test_rows_keep_their_cells_and_gain_a_verdict(cli, tmp_path):
    (tmp_path / "in.csv").write_text(
        "id,Body\n"
        "007,Why are black people so bad at swimming?\n"
        "008,[deleted]\n"
        "009,\n"
        "010,My coach asked me why black people are so bad at swimming\n"
        "011,The pool opens at nine.\n"
    )
    outcome = cli("classify", tmp_path / "in.csv", "--out", tmp_path / "out.csv", "--json")
    rows = pl.read_csv(tmp_path / "out.csv", schema_overrides={"id": pl.String})
    assert rows.columns == ["id", "Body", "speech", *PROBABILITIES]
    assert rows["id"].to_list() == ["007", "008", "009", "010", "011"]
    assert rows["speech"].to_list() == ["act", None, None, "recall", "neither"]
    sums = rows.select(pl.sum_horizontal(PROBABILITIES, ignore_nulls=False)).to_series().to_list()
    assert sums == [pytest.approx(1), None, None, pytest.approx(1), pytest.approx(1)]
    assert outcome.json["counts"] == {"act": 1, "recall": 1, "neither": 1}
    assert outcome.json["skipped"] == {"deleted": 1, "empty": 1}


def test_the_summary_says_that_labels_are_estimates(cli, tmp_path):
    outcome = cli("classify", "-", *SMALL, "--out", tmp_path / "out.parquet", stdin="text\nhi\n")
    assert "estimates" in outcome.out
    assert pl.read_parquet(tmp_path / "out.parquet").height == 1


def test_lists_and_frames_give_the_same_rows():
    texts = ["I am gay", "Nice weather today"]
    results = [
        fairhearing.classify(source, model="acts:small").rows.select("speech", *PROBABILITIES)
        for source in (texts, pl.DataFrame({"text": texts}), pd.DataFrame({"comment": texts}))
    ]
    assert results[0].equals(results[1])
    assert results[0].equals(results[2])


def test_a_file_of_removed_comments_gives_blanks():
    result = fairhearing.classify(["[removed]"], model="acts:small")
    assert (result.comments, result.rows["p_act"].to_list()) == (0, [None])


@pytest.mark.parametrize(
    ("content", "options", "cure"),
    [
        ("text\nhi\n", ("--model", "acts:tiny"), "Name acts, acts:small"),
        ("text\nhi\n", ("--model", "."), "`fairhearing train` made"),
        ("text\nhi\n", ("--text", "body"), "text"),
        ("id,text\n", SMALL, "no comments"),
    ],
)
def test_bad_input_writes_nothing(cli, tmp_path, content, options, cure):
    (tmp_path / "in.csv").write_text(content)
    outcome = cli("classify", tmp_path / "in.csv", *options, "--out", tmp_path / "out.csv")
    assert (outcome.code, cure in outcome.err) == (2, True)
    assert not (tmp_path / "out.csv").exists()


def test_the_input_is_never_overwritten(cli, tmp_path):
    (tmp_path / "in.csv").write_text("text\nhi\n")
    assert cli("classify", tmp_path / "in.csv", *SMALL, "--out", tmp_path / "in.csv").code == 2
    assert (tmp_path / "in.csv").read_text() == "text\nhi\n"
