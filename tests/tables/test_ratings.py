"""The sample exports and every other input here are invented."""

import csv
import json
from pathlib import Path

import polars as pl
import pytest
from hypothesis import given
from hypothesis import strategies as st

from fairhearing import align
from fairhearing.errors import InputError
from fairhearing.tables.ratings import open_ratings

SAMPLES = Path(__file__).parent / "samples"
HIT = {"HITId": "H", "WorkerId": "W"}


def ratings(source, label=None, item="item"):
    file = open_ratings(source)
    columns = [file.roles[item], file.roles["rater"], label or file.roles["label"]]
    return file.table.read(columns).rows()


@pytest.mark.parametrize("name", ["mturk_batch_results.csv", "mturk_task_answers.csv"])
def test_mturk_without_rejected_work(name):
    assert ratings(SAMPLES / name) == [
        ("001", "ASAMPLEWORKER1", "not_toxic"),
        ("001", "ASAMPLEWORKER2", "not_toxic"),
        ("002", "ASAMPLEWORKER1", "toxic"),
        ("002", "ASAMPLEWORKER2", "toxic"),
    ]


@pytest.mark.parametrize(
    "answer",
    [
        {"Answer.tone": "rude"},
        {"Answer.tone.label": "rude"},
        {"Answer.tone.kind": "false", "Answer.tone.rude": "TRUE"},
        {"Answer.taskAnswers": '[{"tone": "rude"}]'},
        {"Answer.taskAnswers": '[{"tone": {"label": "rude"}}]'},
    ],
)
def test_each_form_of_an_mturk_answer(answer):
    assert ratings([HIT | answer]) == [("H", "W", "rude")]


@given(st.permutations(range(1, 13)))
def test_an_assignment_of_several_items_is_stacked_by_number(order):
    row = HIT | {f"Input.text{n}": f"text {n}" for n in range(1, 13)}
    row |= {f"Answer.label{n}": f"label {n}" for n in order}
    assert ratings([row]) == [(f"text {n}", "W", f"label {n}") for n in range(1, 13)]


def test_damaged_task_answers_are_refused():
    with pytest.raises(InputError, match="not a JSON list"):
        open_ratings([HIT | {"Answer.taskAnswers": "[{"}])


def test_label_studio_by_question_without_skips_or_predictions():
    path = SAMPLES / "label_studio.json"
    labels = [label for *_, label in ratings(path, "toxicity")]
    assert labels == ["Not toxic", "Not toxic", "Toxic", "Toxic", "Toxic"]
    assert ratings(path, "severity")[2:4] == [("002", "1", "4"), ("002", "2", "3")]
    assert open_ratings(path).left_out == {"skipped annotations": 1}


def test_label_studio_with_raters_as_objects(tmp_path):
    tasks = json.loads((SAMPLES / "label_studio.json").read_text("utf-8"))[:1]
    tasks[0]["annotations"][0]["completed_by"] = {"id": 7, "email": "rater@example.org"}
    (path := tmp_path / "tasks.json").write_text(json.dumps(tasks), "utf-8")
    assert ratings(path) == [("001", "7", "Not toxic"), ("001", "2", "Not toxic")]

    del tasks[0]["annotations"][1]["completed_by"]
    path.write_text(json.dumps(tasks), "utf-8")
    with pytest.raises(InputError, match="malformed"):
        open_ratings(path)


def test_label_studio_json_min(tmp_path):
    flat = [{"text": "hi", "id": 4, "annotator": 1, "annotation_id": 9, "stars": [{"rating": 4}]}]
    (path := tmp_path / "min.json").write_text(json.dumps(flat), "utf-8")
    assert ratings(path, "stars") == [("4", "1", "4")]


def test_qualtrics_becomes_a_row_a_rating_without_previews_or_addresses():
    file = open_ratings(SAMPLES / "qualtrics.csv")
    rows = file.table.read()
    assert rows.height == 9
    assert rows["text"].unique(maintain_order=True).to_list() == [
        'Thanks, that was "really" helpful.\nGreat loaf!',
        "Only an idiot would bake it that long.",
        "Well, that is one way to ruin bread.",
    ]
    assert file.left_out == {"survey previews": 1}
    assert not {"IPAddress", "RecipientEmail", "LocationLatitude"} & set(rows.columns)


def survey(path, columns, wordings, *responses, encoding="utf-8", separator=","):
    names = ["StartDate", "Status", "ResponseId", *columns]
    rows = [["Start Date", "Type", "ID", *wordings], [f'{{"ImportId":"{n}"}}' for n in names]]
    rows += [["2026-03-02", *response] for response in responses]
    text = pl.DataFrame(rows, names, orient="row").write_csv(separator=separator)
    path.write_text(text, encoding)
    return path


def test_qualtrics_loops_in_utf_16(tmp_path):
    path = survey(
        tmp_path / "survey.tsv",
        ["1_Q2", "2_Q2"],
        ["a - b - Is it rude?", "c - Is it rude?"],
        ["0", "R1", "1", "-99"],
        ["8", "R2", "1", "1"],
        ["0", "R3", "0", "1"],
        encoding="utf-16",
        separator="\t",
    )
    expected = [("a - b", "R1", "1"), ("a - b", "R3", "0"), ("c", "R3", "1")]
    assert ratings(path, item="text") == expected


def test_qualtrics_matrices_meet_by_their_text(tmp_path):
    path = survey(
        tmp_path / "survey.csv",
        ["own_1", "own_2", "own_B_1", "own_B_2"],
        ["You? - x", "You? - y", "They? - y", "They? - x"],
        ["0", "R1", "own x", "own y", "B y", "B x"],
    )
    rows = open_ratings(path).table.read(["text", "own", "own_B"]).rows()
    assert rows == [("x", "own x", "B x"), ("y", "own y", "B y")]


def test_qualtrics_with_an_added_column_and_empty_rows(tmp_path):
    with (SAMPLES / "qualtrics.csv").open(encoding="utf-8", newline="") as sample:
        rows = [each for row in csv.reader(sample) for each in ([*row, "checked"], [])]
    with (tmp_path / "edited.csv").open("w", encoding="utf-8", newline="") as edited:
        csv.writer(edited).writerows(rows)
    assert ratings(tmp_path / "edited.csv") == ratings(SAMPLES / "qualtrics.csv")


def test_legacy_qualtrics(tmp_path):
    lines = [
        "V1,V2,V3,Q1_1,Q1_2",
        "ResponseID,ResponseSet,Status,Rude?-x,Rude?-y",
        "R1,Default,0,1,0",
    ]
    (path := tmp_path / "legacy.csv").write_text("\n".join(lines), "utf-8")
    assert ratings(path, item="text") == [("x", "R1", "1"), ("y", "R1", "0")]


def test_prolific_joins_to_qualtrics():
    result = align(
        SAMPLES / "qualtrics.csv",
        raters=SAMPLES / "prolific_demographics.csv",
        group="Student status",
        positive="Slightly toxic,Very toxic",
        min_raters=1,
    )
    assert [(group.name, group.ratings) for group in result.groups] == [("No", 3), ("Yes", 2)]
    assert result.left_out["ratings by raters with no group"] == 4


def task(kind, value):
    result = [{"from_name": "q", "type": kind, "value": value}]
    return [
        {"id": 1, "data": {"text": "a"}, "annotations": [{"completed_by": 2, "result": result}]}
    ]


def test_label_studio_taxonomy(tmp_path):
    answer = {"taxonomy": [["spam"], ["hate", "race"]]}
    flat = [{"id": 1, "annotator": 2, "annotation_id": 9, "q": [answer]}]
    for tasks in (task("taxonomy", answer), flat):
        (path := tmp_path / "tasks.json").write_text(json.dumps(tasks), "utf-8")
        assert ratings(path, "q") == [("1", "2", "hate > race|spam")]
    path.write_text(json.dumps(task("labels", {"start": 0, "labels": ["x"]})), "utf-8")
    with pytest.raises(InputError, match="of the kind 'labels'"):
        open_ratings(path)


def test_a_qualtrics_loop_has_only_its_own_items(tmp_path):
    path = survey(
        tmp_path / "survey.csv",
        ["1_Q2", "1_Q3", "2_Q2", "2_Q3", "Q9_1", "Q9_2"],
        ["x - Rude?", "Why x?", "y - Rude?", "Why y?", "Trust? - news", "Trust? - courts"],
        ["0", "R1", "1", "tone", "0", "fair", "3", "4"],
    )
    rows = open_ratings(path).asking("Q2").table.read(["text", "Q2", "Q3"]).rows()
    assert rows == [("x", "1", "tone"), ("y", "0", "fair")]
