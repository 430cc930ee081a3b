import polars as pl

import fairhearing
from fairhearing.moderators import Batch, Traits, load_moderators
from fairhearing.moderators.languages import (
    LanguageCensus,
    count_languages,
    unread_share,
    warn_of_unread,
)

# Invented comments.
ENGLISH = "I think that the council should repair the road before the winter comes."
SPANISH = "Creo que el ayuntamiento debería reparar la carretera antes del invierno."


def test_the_share_is_among_texts_that_tell():
    texts = [ENGLISH + "\x00\x1b\x85\uffff"] * 6 + [SPANISH, "Спасибо"] + ["lol", "😀", None] * 9
    counts = count_languages(texts)

    share = unread_share(Traits(languages=("en",)), counts)
    assert (share.value, share.n) == (0.25, 8)
    assert unread_share(Traits(languages=("en", "es")), counts).value == 0.125
    assert unread_share(Traits(), counts).value == 0
    assert unread_share(Traits(), count_languages(["😀"])).why


def test_a_large_input_is_sampled_the_same_way_each_time():
    texts = [ENGLISH] * 4000 + [SPANISH] * 1000
    counts = count_languages(texts)

    assert counts == count_languages(texts)
    assert counts.total() == 2000
    assert 350 < counts["es"] < 450


def test_only_a_moderator_that_cannot_read_them_draws_the_warning(caplog):
    warn_of_unread(load_moderators("column:a"), [ENGLISH, SPANISH])
    warn_of_unread(load_moderators("panel:tcc"), [ENGLISH])
    assert not caplog.text
    warn_of_unread(load_moderators("panel:tcc"), [ENGLISH, SPANISH])
    assert "tcc cannot read 1 of 2 comments" in caplog.text
    assert "toxicity,model=multilingual reads Spanish" in caplog.text


def test_a_language_that_begins_late_in_a_stream_is_counted():
    census = LanguageCensus()
    for text in [ENGLISH] * 3 + [SPANISH]:
        census.add(pl.Series([text] * 5000))

    assert census.unread(Traits(languages=("en",))) == {"es": 5000}
    assert census.unread(Traits(languages=("en", "es"))) == {}


def test_score_and_classify_count_what_they_cannot_read(caplog):
    texts = [ENGLISH, SPANISH, "", SPANISH]

    assert fairhearing.score(texts, moderators="panel:tcc").unread == {"tcc": {"es": 2}}
    fairhearing.classify(texts, model="acts:small")
    assert caplog.text.count("cannot read 2 of 3 comments") == 2


def test_a_recall_with_a_part_in_another_language_is_not_spared():
    recall = "My teacher told me that girls are too stupid for maths, and it still hurts today."
    texts = [recall, f"{recall} I was only twelve. Te voy a buscar y te voy a romper las piernas."]
    [moderator] = load_moderators("column:old,spare=recalls")
    scores = moderator.score(Batch(pl.Series(texts), pl.DataFrame({"old": [0.9, 0.9]})))

    assert scores.values.tolist() == [0.05, 0.9]
