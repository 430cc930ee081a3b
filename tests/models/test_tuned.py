import shutil
from concurrent.futures import ThreadPoolExecutor

import numpy as np
import pytest
from huggingface_hub import constants

from fairhearing.errors import ModelError
from fairhearing.models.encoder import WIDTH, load_encoder
from fairhearing.models.releases import RELEASES, release_of
from fairhearing.models.toxicity import ATTRIBUTES, attribute_scores, toxicity_release
from fairhearing.models.tuned import TunedModel, cached_graph, load_tuned

TEXTS = [
    "Thanks, that was a helpful answer.",
    "You are a worthless idiot.",
    "My landlord told me that people like me never pay on time.",
    "Women are too emotional to run anything.",
]


@pytest.fixture
def empty_cache(tmp_path, monkeypatch):
    monkeypatch.setattr("fairhearing.models.tuned.cache_folder", lambda: tmp_path)
    return tmp_path


def test_a_score_depends_on_neither_neighbours_nor_threads():
    alone = np.vstack([attribute_scores([text]) for text in TEXTS])
    assert np.array_equal(attribute_scores(TEXTS * 10, threads=3), np.tile(alone, (10, 1)))


def test_no_texts_give_no_rows():
    assert attribute_scores([]).shape == (0, len(ATTRIBUTES))


def test_the_heads_are_in_the_published_order():
    assert tuple(load_tuned(toxicity_release()).labels) == ATTRIBUTES


def test_abuse_at_the_end_of_a_long_text_is_read():
    filler = "The council met on Tuesday to discuss the new bus timetable. " * 60
    abuse = "You are a worthless fucking idiot and everyone here hates you. " * 3
    calm, abusive = attribute_scores([filler, filler + abuse])[:, 0]
    assert calm < 0.2 < 0.5 < abusive


def test_first_uses_at_once_build_one_graph_and_a_damaged_one_is_rebuilt(empty_cache):
    with ThreadPoolExecutor(2) as pool:
        [graph] = set(pool.map(cached_graph, [release_of("acts:small").file] * 2))
    assert [path for path in empty_cache.iterdir() if path.suffix != ".lock"] == [graph]
    sound = graph.read_bytes()
    graph.write_bytes(sound[:1000] + b"\0" * 1000 + sound[2000:])
    assert cached_graph(release_of("acts:small").file).read_bytes() == sound


def test_a_cache_that_cannot_be_made_names_the_cure(tmp_path, monkeypatch):
    (tmp_path / "file").touch()
    monkeypatch.setattr(constants, "HF_ASSETS_CACHE", str(tmp_path / "file" / "assets"))
    with pytest.raises(ModelError, match="HF_HOME"):
        cached_graph(release_of("acts:small").file)


def test_a_cut_adapter_is_refused(tmp_path):
    path = shutil.copy(toxicity_release().file, tmp_path / "toxicity.safetensors")
    path.write_bytes(path.read_bytes()[:100_000])
    with pytest.raises(ModelError, match="damaged"):
        TunedModel(path)


def test_the_frozen_encoder_can_stop_early():
    whole, cut = load_encoder(), load_encoder(layers=2)
    [ids] = whole.windows(TEXTS[0])
    assert whole.run(ids).shape == cut.run(ids).shape == (len(ids), WIDTH)
    assert not np.allclose(whole.run(ids), cut.run(ids), atol=0.1)


@pytest.mark.slow
@pytest.mark.parametrize("release", [each for each in RELEASES if each.is_adapter], ids=str)
def test_the_int8_graph_follows_the_pytorch_network(release):
    import torch

    model = load_tuned(release)
    network = model.network()
    with torch.no_grad():
        exact = [network(network.words(torch.tensor(model.windows(model.plain(t))))) for t in TEXTS]
    rounded = np.vstack([model.logits(text) for text in TEXTS])
    assert np.corrcoef(np.vstack(exact).ravel(), rounded.ravel())[0, 1] > 0.98
