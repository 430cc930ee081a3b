from fairhearing.moderators import Traits, load_moderators
from fairhearing.moderators.languages import count_languages, unread_share, warn_of_unread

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
    assert "About 50%" in caplog.text
    assert "Spanish" in caplog.text
