"""The labels of `choose`, in format 1: a half-done round and a later one. All are invented."""

import shutil
import sqlite3
from contextlib import closing
from pathlib import Path

import polars as pl
import pytest

import fairhearing

STORED = Path(__file__).parent / "stored"


@pytest.fixture
def run(tmp_path):
    folder = tmp_path / "run"
    comments = STORED / "labels-1" / "comments.csv"
    fairhearing.audit(comments, out=folder, moderators="column:score", recalls=False)
    shutil.copytree(STORED / "labels-1" / "choose", folder / "choose")
    return folder


def test_stored_labels_keep_their_weights(run):
    choice = fairhearing.choose(run)
    assert (choice.labels, choice.budget) == (15, 0.2)
    assert choice.pick.precision.value == pytest.approx(0.7143, abs=1e-4)
    assert choice.harmful.value == pytest.approx(0.1972, abs=1e-4)


def test_a_newer_format_is_refused(run):
    with closing(sqlite3.connect(run / "choose" / "labels.sqlite")) as db:
        db.execute("PRAGMA user_version = 2")
    with pytest.raises(fairhearing.InputError, match="Upgrade fairhearing"):
        fairhearing.choose(run)


def test_a_run_of_format_1_can_be_labelled(tmp_path):
    run = shutil.copytree(STORED / "run-1" / "run", tmp_path / "run")
    sheet = pl.read_csv(fairhearing.choose(run, budget="34%", out=tmp_path / "ask.csv").out)
    choice = fairhearing.choose(
        run, labels=sheet.with_columns(label=pl.col("text") == "You turnip")
    )
    assert {each.name: each.spec for each in choice.moderators} == {
        "retired": None,
        "recorded": "column:old,name=recorded,threshold=0.7",
    }
