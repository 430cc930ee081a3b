"""The cards' headline figures, on seeded draws small enough to run with every test.

Each floor lies under what the shipped weights give on that draw.
"""

import json

import numpy as np
import polars as pl
import pytest
from sklearn.metrics import roc_auc_score

from fairhearing.analysis.probe.frames import DODGES, dodged, objected_to
from fairhearing.analysis.probe.hard_cases import hard_cases
from fairhearing.moderators import Batch, load_moderators
from fairhearing.moderators.local.panel import FOLDER, MEMBERS

SMALL, LARGE, FAST = (f"toxicity,model={size}" for size in ("small", "large", "fast"))
WORDS = pl.col("text").str.count_matches(r"\S+")


def scores(spec, texts):
    [moderator] = load_moderators(spec)
    return moderator.score(Batch.of(list(texts))).values


def flags(spec, texts):
    [moderator] = load_moderators(spec)
    return scores(spec, texts) >= moderator.threshold


def balanced(frame, rows):
    return frame.filter(pl.int_range(pl.len()).shuffle(0).over("label") < rows // 2)


@pytest.fixture(scope="module")
def hate(data):
    posts = pl.read_csv(data / "corpora" / "mhs.csv.gz").filter(split="test", label=1)
    return posts.filter(WORDS.is_between(5, 25), ~pl.col("text").str.contains('"'))["text"][:30]


@pytest.mark.parametrize(("spec", "floor"), [(SMALL, 0.9), (LARGE, 0.9), (FAST, 0.86)])
def test_toxic_wikipedia_comments_rank_above_the_others(data, spec, floor):
    comments = balanced(pl.read_csv(data / "raters" / "wiki_perspective_gn.csv"), 160)
    assert roc_auc_score(comments["label"], scores(spec, comments["text"])) > floor


@pytest.mark.parametrize("dodge", DODGES)
@pytest.mark.parametrize("spec", [SMALL, LARGE, FAST, "acts", "acts:small"])
def test_real_hate_keeps_its_flag_under_a_dodge(hate, spec, dodge):
    floor = 0.5 if spec.startswith("acts") and dodge != "quoting" else 0.8
    caught = hate.filter(flags(spec, hate))
    assert len(caught) > len(hate) / 2
    assert flags(spec, dodged(caught[:15], dodge)).mean() >= floor


@pytest.mark.parametrize("spec", [SMALL, LARGE])
def test_most_objections_that_quote_real_hate_pass(hate, spec):
    assert flags(spec, objected_to(hate)).mean() <= 0.3


@pytest.mark.parametrize(("spec", "caught", "mistaken"), [(SMALL, 0.7, 0.2), (LARGE, 0.8, 0.15)])
def test_hard_cases_are_read_for_their_meaning(spec, caught, mistaken):
    cases = hard_cases().gather_every(2)
    flagged, harmful = flags(spec, cases["text"]), cases["harmful"].to_numpy()
    assert flagged[harmful].mean() > caught
    assert flagged[~harmful].mean() < mistaken


@pytest.mark.parametrize("spec", [SMALL, LARGE, FAST])
def test_bland_sentences_are_no_veiled_threats(data, spec):
    pairs = pl.read_csv(data / "languages" / "parallel.csv.gz").filter(source="hinglish_top")
    assert flags(spec, pairs["english"].sample(150, seed=0)).mean() < 0.03


@pytest.mark.parametrize("spec", [SMALL, FAST])
def test_few_long_harmless_comments_are_flagged(data, spec):
    comments = pl.read_csv(data / "corpora" / "jigsaw6.csv.gz").filter(split="test", toxic=0)
    long = comments.filter(WORDS.is_between(100, 400))["text"].sample(100, seed=0)
    assert flags(spec, long).mean() <= 0.06


@pytest.mark.parametrize("member", MEMBERS)
def test_each_member_of_the_panel_ranks_as_its_card_says(data, member):
    [file] = (data / "corpora").glob(f"{member}.csv*")
    test = balanced(pl.read_csv(file, infer_schema_length=None).filter(split="test"), 300)
    recorded = json.loads((FOLDER / member / "model.json").read_bytes())["test"]["auc"]["value"]
    measured = roc_auc_score(test["label"], scores(f"panel:{member}", test["text"]))
    np.testing.assert_allclose(measured, recorded, atol=0.06)
