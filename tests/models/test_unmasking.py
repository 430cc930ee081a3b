import re

import pytest
from hypothesis import given
from hypothesis import strategies as st

from fairhearing.models.unmasking import all_unmasked, unmasked

DISGUISES = ["i d i o t", "i.d.i.o.t", "1d10t", "ídíót", "idiiiiot", "іdіоt", "ｉｄｉｏｔ"]
DISGUISES += ["id\u200biot", "id!ot", "ⓘⓓⓘⓞⓣ", "&#105;diot"]


@pytest.mark.parametrize("disguise", DISGUISES)
def test_a_disguised_word_is_spelt_plainly(disguise):
    assert unmasked(f"you {disguise}") == all_unmasked([f"you {disguise}"])[0] == "you idiot"


@pytest.mark.parametrize(
    "text", ["I am a B2 learner.", "It cost $40 in 2015.", "Привет, как дела?", "so good"]
)
def test_plain_words_and_numbers_stay(text):
    assert unmasked(text) == text


@given(st.lists(st.text("aio1 0$!.*-é@&;", max_size=12), max_size=5))
def test_the_shortcut_for_many_texts_finds_the_same_words(texts):
    quick = [re.findall(r"\w+", text) for text in all_unmasked(texts)]
    assert quick == [re.findall(r"\w+", unmasked(text)) for text in texts]
