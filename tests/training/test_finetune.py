"""Fine-tuning tiny, randomly initialised encoders of real architectures on invented sentences."""

import json
import subprocess
import sys
from dataclasses import replace
from itertools import product

import numpy as np
import polars as pl
import pytest

import fairhearing
from fairhearing.errors import InputError, ModelError
from fairhearing.models.hub import MINILM, ROBERTA
from fairhearing.moderators import load_moderators
from fairhearing.runs import score_comments
from fairhearing.speech import load_classifier
from fairhearing.training import finetune as finetuning
from fairhearing.training.finetune import finetune, fit, label_of_windows
from fairhearing.training.tuning import Tuning

THINGS = {"fruit": ["apple", "pear", "lemon"], "tool": ["hammer", "saw", "drill"]}
FRAMES = ["a {} here", "my old {}", "one more {} please", "that {} again", "the {}", "no {} today"]
ROWS = [
    (frame.format(thing), label)
    for label, things in THINGS.items()
    for thing, frame in product(things, FRAMES)
]
TEXTS, LABELS = map(list, zip(*ROWS, strict=True))
QUICK = Tuning(epochs=12, batch_size=8, learning_rate=5e-3)


def labelled(labels=LABELS, **columns):
    return pl.DataFrame({"text": TEXTS, "label": labels, **columns})


def tiny_encoder(folder, base):
    import transformers

    config = transformers.AutoConfig.from_pretrained(base.repository)
    config.update(
        {
            "hidden_size": 16,
            "intermediate_size": 32,
            "num_hidden_layers": 1,
            "num_attention_heads": 2,
        }
    )
    transformers.set_seed(0)
    transformers.AutoModel.from_config(config).save_pretrained(folder)
    transformers.AutoTokenizer.from_pretrained(base.repository).save_pretrained(folder)
    return str(folder)


@pytest.mark.slow
@pytest.mark.parametrize("base", [MINILM, ROBERTA], ids=lambda base: base.repository)
def test_a_finetuned_folder_classifies_without_pytorch(tmp_path, base):
    encoder = tiny_encoder(tmp_path / "base", base)
    (folder := tmp_path / "model").mkdir()
    result = finetune(labelled(), folder, encoder, QUICK, folds=2)
    assert (result.train_size + result.test_size, len(result.folds)) == (len(TEXTS), 2)
    assert result.test.accuracy.value > 0.8 > result.majority.accuracy.value
    assert (result.measured_as, result.built_in) == ("classifier", None)
    script = (
        "import sys, json, fairhearing;"
        "rows = fairhearing.classify(['an apple', 'a hammer ' * 400], model=sys.argv[1]).rows;"
        "print(json.dumps([rows.columns[1:], rows['speech'].to_list(), 'torch' in sys.modules]))"
    )
    printed = subprocess.check_output([sys.executable, "-c", script, folder])
    assert json.loads(printed) == [["speech", "p_fruit", "p_tool"], ["fruit", "tool"], False]
    with pytest.raises(InputError, match="cannot tell acts from recalls"):
        load_classifier(folder)


@pytest.mark.slow
def test_a_corpus_of_acts_and_recalls_alone_gives_the_three_columns(tmp_path):
    encoder = tiny_encoder(tmp_path / "base", MINILM)
    (folder := tmp_path / "model").mkdir()
    labels = [{"fruit": "recall", "tool": "act"}[label] for label in LABELS]
    finetune(labelled(labels), folder, encoder, QUICK, folds=0)
    [row] = fairhearing.classify(["my old pear"], model=folder).rows.to_dicts()
    assert (row["speech"], row["p_neither"]) == ("recall", 0)


@pytest.mark.slow
def test_a_folder_without_a_model_names_the_cure(tmp_path):
    with pytest.raises(ModelError, match="safetensors"):
        fit(labelled(), str(tmp_path), QUICK, 0, "")


@pytest.mark.parametrize(
    ("labels", "options", "cause"),
    [
        (["fruit"] * len(TEXTS), {}, "2 to 100 different labels"),
        (["rare", *LABELS[1:]], {}, "rare.* too few"),
        (LABELS, {"group": LABELS}, "too few"),
    ],
)
def test_what_cannot_be_split_is_refused_before_any_download(tmp_path, labels, options, cause):
    with pytest.raises(InputError, match=cause):
        finetune(labelled(labels, **options), tmp_path, "unused", QUICK)


@pytest.mark.parametrize(
    ("classes", "windows", "label"),
    [
        (["kept", "removed"], [[0.9, 0.1], [0.9, 0.1], [0.2, 0.8]], "removed"),
        (["0", "1"], [[0.9, 0.1], [0.9, 0.1], [0.2, 0.8]], "1"),
        (["fruit", "tool"], [[0.9, 0.1], [0.9, 0.1], [0.2, 0.8]], "fruit"),
        (["act", "neither", "recall"], [[0.3, 0.7, 0], [0.3, 0.7, 0], [0.1, 0.1, 0.8]], "recall"),
    ],
)
def test_a_long_text_is_labelled_by_the_rule_that_will_run(classes, windows, label):
    assert label_of_windows(np.array(windows), classes) == label


@pytest.mark.slow
def test_long_texts_are_measured_as_the_moderator_flags_them(tmp_path, monkeypatch):
    tuners, real = [], finetuning.fit
    monkeypatch.setattr(finetuning, "fit", lambda *given: tuners.append(real(*given)) or tuners[0])
    labels = [{"fruit": "kept", "tool": "removed"}[label] for label in LABELS]
    encoder, tuning = tiny_encoder(tmp_path / "base", MINILM), replace(QUICK, window=16)
    result = finetune(labelled(labels), tmp_path / "model", encoder, tuning, folds=0)

    texts = ["the apple " * 60 + "the hammer " * n for n in (0, 8, 60)]
    (scores,) = score_comments(load_moderators(f"model:{result.folder}"), texts)
    assert (scores.values >= 0.5).tolist() == [False, True, True]
    assert finetuning.predict(tuners[0], texts) == ["kept", "removed", "removed"]
    assert result.measured_as == "moderator" and result.built_in.threshold


@pytest.mark.slow
def test_the_heavier_of_two_labels_wins(tmp_path):
    encoder = tiny_encoder(tmp_path / "base", MINILM)
    for heavy in ("a", "b"):
        rows = pl.concat(
            labelled([name] * len(TEXTS), weight=1 + 9 * (name == heavy)) for name in "ab"
        )
        tuner = fit(rows, encoder, replace(QUICK, epochs=3), 0, "")
        assert set(finetuning.predict(tuner, TEXTS)) == {heavy}
