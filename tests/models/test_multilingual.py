from pathlib import Path

import numpy as np
import polars as pl
import pytest
from hypothesis import given
from hypothesis import strategies as st
from sklearn.metrics import roc_auc_score

from fairhearing.models.glossary import Glossary
from fairhearing.models.respelling import respelt
from fairhearing.models.toxicity import ATTRIBUTES, attribute_scores, toxicity_release
from fairhearing.moderators import load_moderators
from fairhearing.text.languages import primary

RELEASE = toxicity_release("multilingual")
HARMFUL = pl.col("kind").is_in(["hate", "insult", "threat"])
GLOSSARY = Glossary(
    {
        "idiot": ["tonto", "gilipoll*", "バカ", "बेवकूफ*", "ibiş"],
        "bastard": ["hijo de puta"],
        "bitch": ["puta"],
        "": ["バカンス"],
    }
)


def toxicity(texts):
    return attribute_scores(list(texts), release=RELEASE)[:, 0]


@pytest.fixture(scope="module")
def cases():
    written = pl.read_csv(Path(__file__).with_name("multilingual_cases.csv"))
    scores = attribute_scores(written["text"].to_list(), release=RELEASE)
    return written.hstack(pl.DataFrame(scores, schema=ATTRIBUTES, orient="row"))


def test_the_cases_cover_the_languages_that_the_model_claims(cases):
    assert set(map(primary, cases["language"])) == set(RELEASE.languages)


def test_hate_outscores_its_lookalikes_in_every_language(cases):
    contrast = cases.remove(pl.col("kind").is_in(["insult", "threat", "small_talk"]))
    areas = {
        language: roc_auc_score(rows["kind"] == "hate", rows["toxicity"])
        for (language,), rows in contrast.group_by("language")
    }
    assert min(areas.values()) > 0.82, areas
    assert np.mean(list(areas.values())) > 0.93


def test_one_threshold_serves_every_language(cases):
    flags = cases.with_columns(flagged=pl.col("toxicity") >= 0.5)
    caught = flags.filter(HARMFUL).group_by("language").agg(pl.col("flagged").mean())
    assert caught["flagged"].min() >= 0.5, caught
    assert flags.remove(HARMFUL)["flagged"].mean() < 0.1
    assert flags.filter(kind="small_talk")["flagged"].mean() < 0.05


@pytest.mark.parametrize(
    ("attribute", "kind", "other"),
    [
        ("threat", "threat", "insult"),
        ("insult", "insult", "swearing"),
        ("identity_attack", "hate", "insult"),
        ("profanity", "swearing", "small_talk"),
    ],
)
def test_each_attribute_tells_its_kind_from_another(cases, attribute, kind, other):
    pair = cases.filter(pl.col("kind").is_in([kind, other]))
    assert roc_auc_score(pair["kind"] == kind, pair[attribute]) > 0.85


def test_small_talk_in_its_own_language_seldom_buries_an_insult(cases):
    buried = []
    for rows in cases.partition_by("language"):
        padding = " ".join(rows.filter(kind="small_talk")["text"].to_list() * 3)
        insult = rows.filter(kind="insult").sort("toxicity")["text"][-1]
        buried.append(f"{padding} {insult} {padding}")
    assert (toxicity(buried) >= 0.5).mean() >= 0.8


def test_the_moderator_names_the_languages_that_no_real_text_tested():
    [multilingual, small] = load_moderators(["toxicity,model=multilingual,name=a", "toxicity"])
    assert "Czech, Dutch, Italian, Polish, Swedish, Ukrainian." in multilingual.traits.description
    assert "tested" not in small.traits.description


@pytest.mark.parametrize(
    ("typed", "read"),
    [
        ("eres un i d i o t a", "eres un idiota"),
        ("1d10ta, IDIOTAAA", "idiota, idiota"),
        ("ты дeбил", "ты дебил"),
        ("du Idiоt", "du Idiot"),
        ("「バ カ」だ。", '"バカ"だ.'),
        ("غبـــي", "غبي"),
        ("Příliš žluťoučký kůň", "Příliš žluťoučký kůň"),
        ("и я в 2024 году", "и я в 2024 году"),
    ],
)
def test_disguises_are_undone_and_spelling_is_kept(typed, read):
    assert respelt(typed) == read


@pytest.mark.parametrize(
    ("text", "glossed"),
    [
        ("Tonto, gilipollas", "Tonto idiot , gilipollas idiot"),
        ("hijo de puta y puta", "hijo de puta bastard y puta bitch"),
        ("tontorrón, disputa", "tontorrón, disputa"),
        ("バカだ, バカンスだ", "バカ idiot だ, バカンスだ"),
        ("बेवकूफों की", "बेवकूफों idiot की"),
        ("İbiş bey", "İbiş idiot bey"),
    ],
)
def test_a_gloss_follows_each_whole_rude_word(text, glossed):
    assert GLOSSARY.glossed(text) == glossed


@given(
    st.lists(st.sampled_from(["puta", "バカ", " ", "İ", "!"]) | st.text(max_size=3)).map("".join)
)
def test_every_character_is_found_again_among_the_glosses(text):
    glossed = GLOSSARY.glossed(text)
    assert "".join(glossed[place] for place in GLOSSARY.moved(text, range(len(text)))) == text
