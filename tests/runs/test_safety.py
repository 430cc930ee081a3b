"""Nothing stored is lost, or changed in silence. Comments are invented."""

import shutil
import threading
from pathlib import Path

import numpy as np
import polars as pl
import pytest

import fairhearing
from fairhearing import InputError, ModelError
from fairhearing.moderators import Scores
from fairhearing.runs.shards import read_shard, write_shard
from fairhearing.storage import whole_file, write_text


class Failing:
    """Scores its first `good` batches, and counts the comments."""

    name, threshold, columns = "failing", 0.5, ()

    def __init__(self, good):
        self.identity, self.good, self.scored = {"kind": "failing"}, good, 0

    def score(self, batch):
        self.good -= 1
        if self.good < 0:
            raise ModelError("Out of order.")
        self.scored += len(batch)
        return Scores(np.ones(len(batch)))


def audit(source, folder, moderator="column:a", **options):
    return fairhearing.audit(source, out=folder, moderators=moderator, recalls=False, **options)


def contents(folder):
    files = (path for path in folder.rglob("[!.]*") if path.is_file())
    return {path: path.read_bytes() for path in files if ".replacement" not in path.parts}


def test_no_flipped_bit_changes_a_score(tmp_path):
    frame, path = pl.DataFrame({"score": np.random.default_rng(0).random(20)}), tmp_path / "s"
    write_shard(frame, path)
    sound, refused = path.read_bytes(), 0
    for place in range(len(sound)):
        damaged = bytearray(sound)
        damaged[place] ^= 1 << place % 8
        path.write_bytes(damaged)
        try:
            assert read_shard(path).equals(frame)
        except InputError:
            refused += 1
    assert refused > 0.9 * len(sound)


def test_a_damaged_shard_is_scored_again(recorded, tmp_path):
    audit(recorded, tmp_path / "run", Failing(3))
    shard = next((tmp_path / "run").glob("scores/*/000002.parquet"))
    damaged = bytearray(shard.read_bytes())
    damaged[30] ^= 4
    shard.write_bytes(damaged)

    assert audit(recorded, tmp_path / "run", again := Failing(3)).votes == [0, 2500]
    assert again.scored == 500


def test_the_old_run_stays_until_the_new_one_can_take_its_place(recorded, tmp_path):
    run = audit(recorded, tmp_path / "run").folder
    before = contents(run)
    ragged = tmp_path / "ragged.csv"
    ragged.write_text("text,a\n" + "fine,0.1\n" * 60_000 + "one,cell,too,many\n")
    with pytest.raises(InputError, match="ragged"):
        audit(ragged, run, replace=True)
    with pytest.raises(ModelError):
        audit(recorded, run, Failing(1), replace=True)
    assert contents(run) == before

    result = audit(recorded, run, resumed := Failing(3), replace=True)
    assert (result.votes, resumed.scored, result.folder) == ([0, 2500], 1500, run)
    assert [each.name for each in fairhearing.open_run(run).moderators] == ["failing"]
    assert not (run / ".replacement").exists()


def test_a_replacement_that_was_cut_off_half_way_is_finished(recorded, tmp_path, monkeypatch):
    run, rename = audit(recorded, tmp_path / "run").folder, Path.replace

    def dying(path, target):
        if path.name == "scores":
            raise KeyboardInterrupt
        return rename(path, target)

    with monkeypatch.context() as patch, pytest.raises(KeyboardInterrupt):
        patch.setattr(Path, "replace", dying)
        audit(recorded, run, Failing(3), replace=True)

    assert audit(recorded, run, Failing(0)).votes == [0, 2500]


def test_the_next_write_clears_away_what_a_killed_one_left(tmp_path):
    (folder := tmp_path / "out").mkdir()
    with whole_file(folder / "scores.csv") as temporary:
        temporary.write_text("half")
        killed = shutil.copytree(folder, tmp_path / "killed")
    assert list(killed.iterdir())

    write_text(killed / "scores.csv", "whole")
    assert [path.name for path in killed.iterdir()] == ["scores.csv"]


def test_writers_of_one_file_take_turns(tmp_path):
    texts = [letter * 100_000 for letter in "abcd"]
    writers = [threading.Thread(target=write_text, args=[tmp_path / "f", text]) for text in texts]
    for writer in writers:
        writer.start()
    for writer in writers:
        writer.join()

    assert (tmp_path / "f").read_text() in texts
    assert len(list(tmp_path.iterdir())) == 1
