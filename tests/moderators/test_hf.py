import json
import shutil
import threading
from hashlib import sha256
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer

import numpy as np
import onnx
import pytest
from scipy.special import expit, softmax

from fairhearing import FairhearingError, InputError, ModelError
from fairhearing.errors import has_extra
from fairhearing.models.hub import MINILM_INT8
from fairhearing.moderators import load_moderators
from fairhearing.moderators.huggingface.classifier import DETOXIFY

IDIOT = 10041  # The word's id in BERT's vocabulary.
GRAPH = """
<ir_version: 8, opset_import: ["" : 12]>
classifier (int64[b, n] input_ids, int64[b, n] attention_mask) => (float[b, labels] logits) {
    words = Gather(table, input_ids)
    total = ReduceSum<axes = [1], keepdims = 0>(words)
    logits = Add(total, bias)
}
"""


@pytest.fixture
def classifier(tmp_path):
    """A real ONNX folder whose logits are `calm`, or `rude` for a text with the word idiot."""

    def make(labels, calm, rude, **config):
        table = np.zeros((30522, len(labels)), np.float32)
        table[IDIOT] = np.subtract(rude, calm)
        model = onnx.parser.parse_model(GRAPH)
        for name, array in {"table": table, "bias": np.float32(calm)}.items():
            model.graph.initializer.append(onnx.numpy_helper.from_array(array, name))
        onnx.save(model, tmp_path / "model.onnx")
        shutil.copyfile(MINILM_INT8.file("tokenizer.json"), tmp_path / "tokenizer.json")
        config["id2label"] = dict(sorted((str(i), label) for i, label in enumerate(labels)))
        (tmp_path / "config.json").write_text(json.dumps(config))
        return f"hf:{tmp_path}"

    return make


@pytest.mark.parametrize(
    ("labels", "rude", "config", "options", "expected"),
    [
        (["non-toxic", "toxic"], [0, 2], {}, "", expit(2)),
        (["toxic", "not_toxic"], [2, 0], {}, "", expit(2)),
        (["nothate", "hate"], [0, 2], {}, "", expit(2)),
        (["hate speech", "normal", "offensive"], [1, 0, 2], {}, "", 1 - softmax([1, 0, 2])[1]),
        (["toxic", "obscene", "threat"], [1, 3, 0], {}, "", expit(1)),
        (["male", "insult"], [3, 1], {"problem_type": "multi_label_classification"}, "", expit(1)),
        (["LABEL_0", "LABEL_1"], [0, 2], {}, ",label=label_1", expit(2)),
        (["LABEL_0", "LABEL_1"], [5, 2], {}, ",label=1,activation=sigmoid", expit(2)),
        (["toxicity"], [3], {"problem_type": "regression"}, "", 3),
        ([*"abcdefghijk"], [0, 0, 1, *[0] * 8], {}, ",label=c,activation=none", 1),
    ],
)
def test_activation_and_label(classifier, scores_of, labels, rude, config, options, expected):
    spec = classifier(labels, [0] * len(labels), rude, **config) + options
    scores = scores_of(spec, ["you idiot"])
    assert scores.values[0] == pytest.approx(expected)
    assert list(scores.attributes) == labels


@pytest.mark.parametrize(
    "labels", [["LABEL_0", "LABEL_1"], ["NEGATIVE", "POSITIVE"], ["hate", "irony", "normal"]]
)
def test_labels_that_do_not_tell_are_asked_about(classifier, labels):
    with pytest.raises(InputError, match=f"{labels[0]}.*label="):
        load_moderators(classifier(labels, [0] * len(labels), [0] * len(labels)))


def test_the_end_of_a_long_text_is_read(classifier, scores_of):
    spec = classifier(["ok", "toxic"], [0, -2], [0, 2])
    scores = scores_of(spec, ["fine " * 1000 + "idiot", "fine " * 1000])
    np.testing.assert_allclose(scores.values, expit([2, -2]), rtol=1e-6)


def test_an_inverted_label_draws_a_warning(classifier, scores_of, caplog):
    spec = classifier(["LABEL_0", "LABEL_1"], [2, 0], [0, 2])
    scores_of(f"{spec},label=1", ["hello"])
    assert not caplog.text
    scores_of(f"{spec},label=0", ["hello"])
    assert "kind sentence" in caplog.text


def test_roberta_declares_two_positions_too_many(classifier):
    spec = classifier(
        ["ok", "toxic"], [0, 0], [0, 0], model_type="roberta", max_position_embeddings=130
    )
    assert load_moderators(spec)[0].identity["window"] == 128


def test_what_is_no_classifier_is_refused(classifier, tmp_path):
    with pytest.raises(InputError, match="does not exist"):
        load_moderators(f"hf:{tmp_path / 'absent'}")
    with pytest.raises(InputError, match=r"no config\.json"):
        load_moderators(f"hf:{tmp_path}")
    with pytest.raises(InputError, match="not a text classifier"):
        load_moderators(classifier(["a"], [0], [0], architectures=["BertModel"]))


def test_pickled_weights_are_never_loaded(classifier, tmp_path):
    spec = classifier(["ok", "toxic"], [0, 0], [0, 0])
    (tmp_path / "model.onnx").rename(tmp_path / "pytorch_model.bin")
    with pytest.raises(FairhearingError, match=r"pickled|torch extra"):
        load_moderators(spec)


def test_detoxify_leaves_out_its_heads_for_mentions(classifier, scores_of, monkeypatch):
    labels = ["toxicity", "identity_attack", "sexual_explicit", "muslim", "female"]
    folder = classifier(labels, [-3, -3, -3, 4, 4], [0] * 5).removeprefix("hf:")
    monkeypatch.setitem(DETOXIFY, "detoxify-unbiased", folder)
    scores = scores_of("hf:detoxify-unbiased", ["hello"])
    assert scores.values[0] == pytest.approx(expit(-3))
    assert list(scores.attributes) == labels[:3]


def identity_of(spec):
    return load_moderators(spec)[0].identity


def append_space(path):
    path.write_bytes(path.read_bytes() + b" ")


@pytest.mark.parametrize("changed", ["tokenizer.json", "weights.bin"])
def test_the_identity_follows_an_onnx_models_files(classifier, tmp_path, changed):
    spec = classifier(["ok", "toxic"], [0, 0], [0, 2])
    graph = tmp_path / "model.onnx"
    onnx.save(onnx.load(graph), graph, save_as_external_data=True, location="weights.bin")
    before = identity_of(spec)
    (tmp_path / "README.md").write_text("A card changes no score.")
    assert identity_of(spec) == before
    append_space(tmp_path / changed)
    assert identity_of(spec) != before


@pytest.mark.parametrize("changed", ["2.safetensors", "vocab.txt", "tokenizer.json", "config.json"])
def test_the_identity_follows_a_pytorch_models_files(classifier, tmp_path, changed):
    if not has_extra("torch"):
        pytest.skip("needs the torch extra")
    spec = classifier(["ok", "toxic"], [0, 0], [0, 2]) + ",device=cpu"
    index = {"weight_map": {"a": "1.safetensors", "b": "2.safetensors"}}
    (tmp_path / "model.safetensors.index.json").write_text(json.dumps(index))
    for name in ("1.safetensors", "2.safetensors", "vocab.txt"):
        (tmp_path / name).touch()
    before = identity_of(spec)
    append_space(tmp_path / changed)
    assert identity_of(spec) != before


class Hub(BaseHTTPRequestHandler):
    """Serves a folder as the hub would. `faults` gives a file a status, or "cut"."""

    def do_HEAD(self):
        name = self.path.split("/", 5)[5]
        path, self.fault = self.server.folder / name, self.server.faults.get(name)
        self.content = path.read_bytes() if path.is_file() else b""
        self.send_response(self.fault if type(self.fault) is int else 200 if self.content else 404)
        if not self.content:
            self.send_header("X-Error-Code", "EntryNotFound")
        self.send_header("X-Repo-Commit", "c" * 40)
        self.send_header("ETag", sha256(self.content).hexdigest())
        self.send_header("Content-Length", len(self.content))
        self.end_headers()

    def do_GET(self):
        self.do_HEAD()
        self.wfile.write(self.content[: 100 if self.fault == "cut" else None])

    def log_message(self, *_):
        pass


@pytest.fixture
def hub(classifier, tmp_path, monkeypatch):
    """A hub on loopback, whose one model has a full-precision and a quantized graph."""
    from huggingface_hub import constants

    classifier(["ok", "toxic"], [0, 0], [0, 1])
    (tmp_path / "model.onnx").rename(tmp_path / "model_quantized.onnx")
    classifier(["ok", "toxic"], [0, 0], [0, 2])
    with ThreadingHTTPServer(("127.0.0.1", 0), Hub) as server:
        server.folder, server.faults = tmp_path, {}
        url = f"http://127.0.0.1:{server.server_port}"
        template = url + "/{repo_id}/resolve/{revision}/{filename}"
        monkeypatch.setattr(constants, "HUGGINGFACE_CO_URL_TEMPLATE", template)
        monkeypatch.setattr(constants, "HF_HUB_CACHE", str(tmp_path / "cache"))
        monkeypatch.setattr(constants, "HF_HUB_OFFLINE", False)
        monkeypatch.setattr("time.sleep", lambda seconds: None)
        threading.Thread(target=server.serve_forever, args=[0.01], daemon=True).start()
        yield server
        server.shutdown()


@pytest.mark.parametrize("status", [403, 429, 503])
@pytest.mark.parametrize("name", ["model.onnx", "tokenizer.json"])
def test_a_failure_of_the_hub_is_no_absent_file(hub, scores_of, name, status):
    hub.faults[name] = status
    with pytest.raises(ModelError, match=f"{name}.*HTTP {status}"):
        load_moderators("hf:some/model")
    hub.faults.clear()
    assert scores_of("hf:some/model", ["idiot"]).values[0] == pytest.approx(expit(2))


def test_the_quantized_graph_stands_in_for_an_absent_one(hub, scores_of, caplog):
    caplog.set_level("INFO", "fairhearing")
    (hub.folder / "model.onnx").unlink()
    assert scores_of("hf:some/model", ["idiot"]).values[0] == pytest.approx(expit(1))
    assert "runs as model_quantized.onnx" in caplog.text


def test_a_mirrors_bare_404_is_an_absent_file(hub, scores_of):
    hub.faults["model.onnx"] = 404
    assert scores_of("hf:some/model", ["idiot"]).values[0] == pytest.approx(expit(1))


def test_a_cached_model_runs_while_the_hub_is_down(hub):
    before = identity_of("hf:some/model")
    hub.faults = dict.fromkeys(["config.json", "onnx/model.onnx", "model.onnx"], 503)
    assert identity_of("hf:some/model") == before


def test_a_download_that_is_always_cut_is_one_message(hub, cli, examples, tmp_path):
    hub.faults["model.onnx"] = "cut"
    outcome = cli("score", examples / "comments.csv", "-m", "hf:some/model", "--out", "-")
    assert outcome.code == 2
    assert "Could not get model.onnx" in outcome.err
    assert "resume" not in outcome.err


@pytest.mark.slow
def test_a_hub_model_with_no_onnx_file_matches_the_pipeline(scores_of):
    from transformers import pipeline

    model = "distilbert/distilbert-base-uncased-finetuned-sst-2-english"
    texts = ["You are a stupid idiot.", "Thanks!", "I will read the minutes of the meeting later."]
    scores = scores_of(f"hf:{model},label=negative", [*texts, "a lovely day " * 200])
    reference = pipeline("text-classification", model, device="cpu")
    for row, text in enumerate(texts):
        for entry in reference(text, top_k=None):
            assert scores.attributes[entry["label"]][row] == pytest.approx(entry["score"], abs=1e-4)
    assert (scores.values == scores.attributes["NEGATIVE"]).all()
    assert scores.values[-1] < 0.5 < scores.values[0]
