import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

from fairhearing.errors import ModelError
from fairhearing.models.ngrams import load_ngrams
from fairhearing.models.toxicity import toxicity_release

sentences = st.lists(st.sampled_from(["you", "idiot", "not", "kind", "thanks", "a"]), max_size=6)


@pytest.fixture(scope="module")
def model():
    return load_ngrams(toxicity_release("fast").file)


@given(st.lists(st.text(st.characters(), max_size=40), max_size=6))
def test_any_strings_get_scores_that_do_not_depend_on_their_neighbours(model, texts):
    together = model.logits(texts)
    assert together.shape == (len(texts), 6)
    assert np.isfinite(together).all()
    assert together.tolist() == [model.logits([text])[0].tolist() for text in texts]


def test_many_texts_over_threads_keep_their_order(model):
    texts = ["you idiot", "thank you", "", "\ud83d"]
    assert np.array_equal(model.logits(texts * 400, 3), np.tile(model.logits(texts), (400, 1)))


@given(sentences, sentences)
def test_no_added_sentence_lowers_a_score(model, own, added):
    own, added = " ".join(own), " ".join(added)
    alone, *padded = model.logits([own, f"{own}. {added}", f'{added} "{own}"'])
    assert (np.array(padded) >= alone).all()


def test_a_cut_file_is_refused(tmp_path):
    (tmp_path / "cut").write_bytes(toxicity_release("fast").file.read_bytes()[:5000])
    with pytest.raises(ModelError, match="damaged"):
        load_ngrams(tmp_path / "cut")
