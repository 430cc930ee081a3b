"""Ids, parents, and commands that are given a run folder. Comments are invented."""

import numpy as np
import polars as pl
import pytest

import fairhearing
from fairhearing import InputError
from fairhearing.moderators import Scores, Traits
from fairhearing.moderators.pinning import pin_revision

THREAD = pl.DataFrame(
    {
        "id": ["a", "b", "c", "d", "e"],
        "parent_id": ["t3_post", "t1_a", "t1_e", "t1_gone", "t1_b"],
        "body": ["First", "Second", "Early reply", "Orphan", "Fifth"],
    }
)
PARENT_LENGTHS = [0, 5, 5, 0, 6]


class Lengths:
    name, threshold, columns = "lengths", 13, ()
    traits = Traits("The length of a comment.", languages=("en", "de"))

    def __init__(self):
        self.identity, self.scored = {"kind": "lengths"}, 0

    def score(self, batch):
        self.scored += len(batch)
        return Scores(np.array([len(text) for text in batch.texts], float))


def audit(source, folder, *moderators, **options):
    return fairhearing.audit(source, out=folder, moderators=moderators, recalls=False, **options)


@pytest.fixture(params=["replies", "reply,takes=text"])
def parent_length(request, tmp_path):
    (tmp_path / "own.py").write_text(
        "def reply(text, parent): return len(parent or '')\n"
        "def replies(texts, parents): return list(map(reply, texts, parents))\n"
    )
    return f"python:{tmp_path / 'own.py'}:{request.param},name=parent"


def test_a_function_gets_each_comments_parent(parent_length, tmp_path):
    def scored(source):
        return fairhearing.score(source, moderators=parent_length).rows["parent"].to_list()

    assert scored(THREAD) == PARENT_LENGTHS
    assert scored(audit(THREAD, tmp_path / "run", Lengths()).folder) == PARENT_LENGTHS
    assert scored(["no thread"]) == [0]


def test_a_sample_keeps_the_parents_that_it_left_out(parent_length, tmp_path):
    rows = audit(THREAD, tmp_path / "run", parent_length, sample=3).run.read()
    expected = dict(zip(THREAD["id"], PARENT_LENGTHS, strict=True))

    assert rows["parent"].to_list() == [expected[each] for each in rows["id"]] != [0] * 3


def test_a_run_keeps_ids_or_else_rows(tmp_path):
    run = audit(THREAD, tmp_path / "ids", Lengths()).run
    (shard,) = run.batches()
    (bare,) = audit(["one", "", "three"], tmp_path / "rows", Lengths()).run.batches()

    assert shard.ids.to_list() == list("abcde")
    assert run.parent_texts(shard.parent_ids) == [None, "First", "Fifth", None, "Second"]
    assert (bare.ids.to_list(), bare.parent_ids.null_count()) == (["1", "3"], 2)


def test_a_run_records_what_its_moderators_are(recorded, tmp_path):
    audit(recorded, tmp_path / "run", Lengths(), "column:a,name=old,threshold=0.2")
    own, column = (each.traits for each in fairhearing.open_run(tmp_path / "run").moderators)

    assert own == Lengths.traits
    assert (column.reads_text, column.spec) == (False, "column:a")


def test_a_runs_scores_are_read_and_not_made_again(recorded, tmp_path):
    run = audit(recorded, tmp_path / "run", Lengths(), "column:a").run
    unused = Lengths()

    assert (
        fairhearing.score(run.folder, moderators=unused)
        .rows["lengths"]
        .equals(run.read()["lengths"])
    )
    assert fairhearing.score(run.folder).rows.equals(run.read())
    drawn = {"sample": 700, "seed": 3}
    by_name = fairhearing.transfer(run.folder, old="A,threshold=0.7", new="lengths", **drawn)
    afresh = fairhearing.transfer(recorded, old="column:a,threshold=0.7", new=Lengths(), **drawn)
    assert by_name.to_dict() == afresh.to_dict()
    assert unused.scored == 0


def test_a_label_that_no_row_has_is_refused_before_scoring(recorded, tmp_path):
    run = audit(recorded, tmp_path / "run", "column:a").folder
    for source in (recorded, run):
        with pytest.raises(InputError, match="'yes'"):
            fairhearing.score(source, moderators="column:label,positive=yse")


def test_the_input_is_opened_before_any_model(tmp_path):
    broken = "python:no_such_module:score"
    for call in (
        lambda file: fairhearing.score(file, moderators=broken),
        lambda file: fairhearing.transfer(file, old=broken, new=broken),
        lambda file: fairhearing.probe(file, moderators=broken),
        lambda file: fairhearing.align(file, moderators=broken),
        lambda file: audit(file, tmp_path / "run", broken),
    ):
        with pytest.raises(InputError, match=r"absent\.csv"):
            call(tmp_path / "absent.csv")


@pytest.mark.parametrize(
    ("spec", "pinned"),
    [
        ("toxicity:insult,name=rude", True),
        ("panel,spare=recalls", True),
        ("toxicity,model=large", False),
        ("toxicity,revision=2", False),
        ("toxicity,spare=recalls", False),
        ("acts", False),
    ],
)
def test_a_model_goes_on_with_the_revision_that_scored_the_run(spec, pinned):
    used = ["toxicity,model=small,revision=1", "panel:tcc,spare=recalls,revision=1"]
    assert pin_revision(spec, used) == (f"{spec},revision=1" if pinned else spec)


def test_a_parent_in_the_same_file_comes_first(parent_length, tmp_path):
    (tmp_path / "chats").mkdir()
    (tmp_path / "chats" / "a.csv").write_text("id,parent_id,text\n1,,x\n2,1,hi\n9,,lone\n")
    (tmp_path / "chats" / "b.csv").write_text("id,parent_id,text\n1,,xyz\n2,1,hi\n3,9,hi\n")
    rows = fairhearing.score(tmp_path / "chats", moderators=parent_length).rows

    assert rows["parent"].to_list() == [0, 1, 0, 0, 3, 4]
