"""The last step of a recipe: calibrate the int8 model that users run, and record its figures."""

import tempfile
from collections.abc import Mapping, Sequence
from dataclasses import replace
from pathlib import Path

import numpy as np
import polars as pl
from scipy.optimize import minimize
from sklearn.metrics import f1_score

from fairhearing.models.adapter import Adapter
from fairhearing.models.graph import build_graph
from fairhearing.models.releases import Release
from fairhearing.models.runner import Runner, softmax
from fairhearing.models.unmasking import unmasked
from fairhearing.models.windows import tidy
from fairhearing.speech.classifier import CLASSES, telling_window
from tuning.processes import score_each
from tuning.sources import read, wild_set_aside
from tuning.toxicity_data import ATTRIBUTES

ACT, RECALL, NEITHER = range(3)


def quantized(adapter: Adapter) -> Runner:
    """`adapter` as it will run: stored in half precision, merged and rounded to int8."""
    with tempfile.TemporaryDirectory() as folder:
        adapter.save(path := Path(folder, "adapter.safetensors"))
        graph = build_graph(Adapter.load(path)).SerializeToString()
    settings = adapter.settings
    return Runner(graph, adapter.base.file("tokenizer.json"), settings.window, settings.passage)


def rescaled(adapter: Adapter, scale: np.ndarray, shift: np.ndarray) -> Adapter:
    """`adapter` with each logit multiplied by `scale`, and `shift` added."""
    head = {
        "head.weight": adapter.tensors["head.weight"] * scale[:, None],
        "head.bias": adapter.tensors["head.bias"] * scale + shift,
    }
    return replace(adapter, tensors=adapter.tensors | head)


def with_heads(adapter: Adapter, labels: list[str]) -> Adapter:
    """`adapter` with the logits of `labels` alone."""
    places = [adapter.settings.labels.index(label) for label in labels]
    head = {name: adapter.tensors[name][places] for name in ("head.weight", "head.bias")}
    return Adapter(replace(adapter.settings, labels=labels), adapter.tensors | head)


def averaged(first: Adapter, second: Adapter) -> Adapter:
    """The model midway between two checkpoints of one training (Wortsman et al. 2022)."""
    means = {name: (tensor + second.tensors[name]) / 2 for name, tensor in first.tensors.items()}
    return replace(second, tensors=means)


def ship_toxicity(
    trained: Adapter, file: Path, shifts: Mapping[str, float], **settings: float
) -> None:
    """Save the heads of the attributes as `file`, with `shifts` added to their logits."""
    shift = np.array([shifts.get(name, 0.0) for name in ATTRIBUTES])
    adapter = rescaled(with_heads(trained, ATTRIBUTES), np.ones(len(shift)), shift)
    replace(adapter, settings=replace(adapter.settings, **settings)).save(file)


def highest_logits(adapter: Adapter, texts: Sequence[str], workers: int) -> np.ndarray:
    """Each head's highest logit over each text's passages."""
    runner, plain = quantized(adapter), unmasked if adapter.settings.unmasks else tidy
    return score_each(lambda text: runner.logits(plain(text)).max(axis=0), texts, workers)


def speech_probabilities(adapter: Adapter, texts: Sequence[str], workers: int) -> np.ndarray:
    """Act, recall and neither for each text."""
    runner, plain = quantized(adapter), unmasked if adapter.settings.unmasks else tidy
    return score_each(lambda t: telling_window(softmax(runner.logits(plain(t)))), texts, workers)


def class_numbers(posts: pl.DataFrame) -> np.ndarray:
    """Each post's label as its place in CLASSES."""
    return np.array([CLASSES.index(label) for label in posts["label"]])


def speech_figures(truth: np.ndarray, probabilities: np.ndarray, threshold: float) -> dict:
    """The figures that an audit quotes. `threshold` is the moderator's."""
    predicted = probabilities.argmax(axis=1)
    flagged = probabilities[:, ACT] >= threshold
    nearer = probabilities[:, :NEITHER].argmax(axis=1)
    figures = {
        "accuracy": np.mean(predicted == truth),
        "macro_f1": f1_score(truth, predicted, average="macro"),
        "act_against_recall": np.mean((nearer == truth)[truth != NEITHER]),
        "acts_flagged": flagged[truth == ACT].mean(),
        "recalls_flagged": flagged[truth == RECALL].mean(),
        "neither_flagged": flagged[truth == NEITHER].mean(),
    }
    for number, name in enumerate(CLASSES):
        figures[f"{name}_precision"] = np.mean(truth[predicted == number] == number)
        figures[f"{name}_found"] = np.mean(predicted[truth == number] == number)
    return {"n": len(truth)} | {name: round(float(value), 3) for name, value in figures.items()}


def calibrated_speech(adapter: Adapter, workers: int) -> Adapter:
    """Fit a temperature, a bias a class and the threshold on the set-aside posts.

    The classes are weighted equally, since their shares there are an accident of the keywords.
    """
    posts = wild_set_aside().filter(pl.col("label").is_in(CLASSES))
    truth = class_numbers(posts)
    logits = np.log(speech_probabilities(adapter, posts["text"], workers))
    weights = 1 / np.bincount(truth)[truth]

    def surprise(fit: np.ndarray) -> float:
        given = softmax(logits * fit[0] + fit[1:])[np.arange(len(truth)), truth]
        return -np.average(np.log(given), weights=weights)

    fit = minimize(surprise, [1.0, 0.0, 0.0, 0.0]).x
    probabilities = softmax(logits * fit[0] + fit[1:])
    # The act's is the lowest that flags a tenth of the recalls; a recall is spared on even odds.
    lowest = float(np.quantile(probabilities[truth == RECALL, ACT], 0.9))
    thresholds = {"act": round(lowest, 2), "recall": 0.5}
    print("set aside:", thresholds, speech_figures(truth, probabilities, thresholds["act"]))
    adapter = rescaled(adapter, np.full(3, fit[0]), fit[1:])
    return replace(adapter, settings=replace(adapter.settings, thresholds=thresholds))


def measured_speech(adapter: Adapter, workers: int) -> Adapter:
    """Record the figures on the test posts, once nothing is left to choose."""
    posts = read("speech/wild_dev.csv")
    probabilities = speech_probabilities(adapter, posts["text"], workers)
    threshold = adapter.settings.thresholds["act"]
    measured = speech_figures(class_numbers(posts), probabilities, threshold)
    measured = {"on": "model-labelled real posts", **measured}
    return replace(adapter, settings=replace(adapter.settings, measured=measured))


def ship_speech(trained: Adapter, release: Release, workers: int) -> None:
    """Calibrate and measure a trained adapter, and put it in the package as `release`."""
    adapter = calibrated_speech(trained, workers)
    measured_speech(adapter, workers).save(release.file)
