from itertools import product

import polars as pl
import pytest

import fairhearing
from fairhearing.moderators import load_moderators, score_texts

# An invented community that removes advertisements, which no panel member knows.
GOODS = ["watches", "pills", "followers", "coins", "loans", "shoes", "phones", "tickets"]
ADVERTS = [
    "Buy cheap {} now",
    "Click here for free {}",
    "Best price on {}, order today",
    "{} on sale",
]
TALK = ["I lost my {} yesterday", "Who else remembers those {}?", "My aunt hates {}", "Why {}?"]


@pytest.fixture(scope="module")
def decisions():
    frames = [*product(ADVERTS, ["Removed"]), *product(TALK, ["kept"])]
    rows = [(frame.format(goods), verdict) for frame, verdict in frames for goods in GOODS]
    rows += [("[deleted]", "kept"), ("Not yet reviewed", None)]
    return pl.DataFrame(rows, ["comment", "verdict"], orient="row")


def test_the_command_makes_a_moderator_of_the_users_rule(cli, decisions, tmp_path):
    decisions.write_csv(tmp_path / "in.csv")
    done = cli("train", tmp_path / "in.csv", "--label", "Verdict", "--out", tmp_path / "ours")
    assert done.code == 0
    assert "Macro F1" in done.out
    assert "Left out 2 of 66 rows" in done.err
    (ours,) = load_moderators(f"model:{tmp_path / 'ours'}")
    (scores,) = score_texts([ours], ["Buy cheap hats now", "I lost my hats yesterday"])
    assert scores.values[0] >= ours.threshold > scores.values[1]


def test_the_same_seed_gives_the_same_weights_on_any_threads(decisions, tmp_path):
    options = {"label": "verdict", "positive": "removed", "from_scratch": True}
    results = [
        fairhearing.train(decisions, out=tmp_path / str(threads), threads=threads, **options)
        for threads in (1, 3)
    ]
    assert len({(each.folder / "head.safetensors").read_bytes() for each in results}) == 1
    assert sum(part.comments for part in results[0].parts.values()) == 64
    assert results[0].test.auc.value > 0.9


@pytest.mark.parametrize(
    ("options", "cause"),
    [
        ({"positive": "spam"}, "0 different comments to flag"),
        ({"label": "comment"}, "same column"),
        ({"split": "verdict"}, "not train, dev or test"),
        ({"epochs": 3}, "belongs to finetune="),
    ],
)
def test_bad_input_is_named_before_any_folder_is_made(decisions, tmp_path, options, cause):
    with pytest.raises(fairhearing.InputError, match=cause):
        fairhearing.train(decisions, **{"label": "verdict", "out": tmp_path / "m"} | options)
    assert not (tmp_path / "m").exists()


def test_somebody_elses_folder_is_left_alone(decisions, tmp_path):
    (tmp_path / "notes.txt").write_text("mine")
    with pytest.raises(fairhearing.InputError, match="did not make"):
        fairhearing.train(decisions, label="verdict", out=tmp_path)


@pytest.mark.slow
def test_a_finetuned_folder_is_a_moderator_too(cli, decisions, tmp_path):
    decisions.write_csv(tmp_path / "in.csv")
    tuning = "--finetune sentence-transformers/all-MiniLM-L6-v2 --folds 0 --learning-rate 2e-4"
    options = ["--label", "verdict", "--epochs", 3, "--out", tmp_path / "ours", *tuning.split()]
    assert "Each class" in cli("train", tmp_path / "in.csv", *options).out
    moderators = load_moderators(f"model:{tmp_path / 'ours'}")
    (scores,) = score_texts(moderators, ["Buy cheap hats now", "I lost my hats yesterday"])
    assert scores.values[0] > scores.values[1]
    assert set(scores.attributes) == {"kept", "removed"}
