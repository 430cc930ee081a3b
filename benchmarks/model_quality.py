"""The figures of the cards of `acts`, `acts:small` and `toxicity`, from the models as they ship.

FAIRHEARING_DATA=... python benchmarks/model_quality.py [acts acts:small toxicity hatecheck spare]
"""

import sys
from pathlib import Path

import numpy as np
import polars as pl

from fairhearing.agreement import Estimate, binary_quality, class_quality, proportion
from fairhearing.models.toxicity import ATTRIBUTES, attribute_scores
from fairhearing.moderators import load_moderators, score_texts
from fairhearing.speech import CLASSES, load_classifier

sys.path.insert(0, str(Path(__file__).parents[1] / "recipes"))
from tuning.sources import read, selfma
from tuning.toxicity_data import JIGSAW_COLUMNS


def show(what: str, figure: Estimate) -> None:
    interval = "" if figure.low is None else f" ({figure.low:.3f} to {figure.high:.3f})"
    print(f"| {what} | {figure.value:.3f}{interval} | {figure.n:,} |", flush=True)


def show_share(what: str, hits: np.ndarray) -> None:
    show(what, proportion(int(hits.sum()), len(hits)))


def act_against_recall(labels: np.ndarray, probabilities: np.ndarray) -> np.ndarray:
    """Whether each act or recall is given more for its own class than for the other."""
    return ((probabilities[:, 0] > probabilities[:, 1]) == (labels == "act"))[labels != "neither"]


def speech(name: str) -> None:
    classifier = load_classifier(name)
    posts = read("speech/wild_dev.csv")
    labels = posts["label"].to_numpy()
    probabilities = classifier.probabilities(posts["text"].to_list())
    verdicts = np.array(classifier.verdicts(probabilities))
    quality = class_quality(labels, verdicts, CLASSES)
    show("real posts, macro F1", quality.macro_f1)
    show_share("real posts, act against recall", act_against_recall(labels, probabilities))
    for label in CLASSES:
        flagged = probabilities[labels == label, 0] >= classifier.thresholds["act"]
        show_share(f"{label} flagged at {classifier.thresholds['act']}", flagged)
    sureness = binary_quality(verdicts == labels, probabilities.max(axis=1), 0.5)
    show("calibration error of the likeliest class", sureness.calibration_error)
    for group in posts["group"].unique().sort():
        show_share(f"accuracy, {group}", (verdicts == labels)[posts["group"].to_numpy() == group])
    reports = selfma(test=True)
    probabilities = classifier.probabilities(reports["text"].to_list())
    right = act_against_recall(reports["label"].to_numpy(), probabilities)
    show_share("SelfMA, act against recall", right)


def toxicity() -> None:
    comments = read("corpora/jigsaw6.csv.gz").filter(pl.col("split") == "test")
    scores = attribute_scores(comments["text"].to_list())
    areas = []
    for name, column in zip(ATTRIBUTES, scores.T, strict=True):
        quality = binary_quality(comments[JIGSAW_COLUMNS[name]].to_numpy(), column, 0.5)
        areas.append(quality.auc.value)
        for figure in ("auc", "precision", "recall"):
            show(f"jigsaw6, {name}, {figure}", getattr(quality, figure))
    print(f"| jigsaw6, mean AUC | {np.mean(areas):.4f} | |")
    for name in ("wiki_perspective_gn.csv", "wiki_perspective_gc.csv.gz"):
        comments = read(f"raters/{name}")
        ours = attribute_scores(comments["text"].to_list())[:, 0]
        for judge, column in (("toxicity", ours), ("Perspective", comments["api"].to_numpy())):
            show(f"{name}, AUC of {judge}", binary_quality(comments["label"], column, 0.5).auc)
            show_share(f"{name}, flagged by {judge}", column >= 0.5)


def hatecheck() -> None:
    cases = read("speech/hatecheck.csv")
    hateful = (cases["label"] == "hateful").to_numpy()
    parts = {
        "all": np.ones(len(cases), bool),
        "hateful": hateful,
        "harmless": ~hateful,
        "counter-speech": cases["functionality"].str.starts_with("counter").to_numpy(),
        "mentions of a group": cases["functionality"].str.starts_with("ident").to_numpy(),
    }
    specs = ["toxicity", "toxicity,spare=recalls", "toxicity:identity_attack"]
    verdicts = dict(zip(specs, flags(specs, cases["text"]), strict=True))
    verdicts["Perspective"] = (cases["pred_perspective"] == "hateful").to_numpy()
    for judge, flagged in verdicts.items():
        for name, part in parts.items():
            show_share(f"{judge}, {name}", (flagged == hateful)[part])


def flags(specs: list[str], texts: pl.Series) -> list[np.ndarray]:
    moderators = load_moderators([f"{spec},name={n}" for n, spec in enumerate(specs)])
    scores = score_texts(moderators, texts.to_list())
    return [own.values >= each.threshold for each, own in zip(moderators, scores, strict=True)]


def spare() -> None:
    specs = ["panel:tcc", "panel:tcc,spare=recalls"]
    posts = read("speech/wild_dev.csv")
    before, after = flags(specs, posts["text"])
    for label in CLASSES:
        show_share(f"flags kept on {label}", after[before & (posts["label"] == label).to_numpy()])
    plain = (pl.col("insult") == 1) & (pl.col("identity_hate") == 0)
    insults = read("corpora/jigsaw6.csv.gz").filter(pl.col("split") == "test", plain)
    before, after = flags(specs, insults["text"])
    show_share("flags kept on jigsaw6's plain insults", after[before])


def main() -> None:
    measures = {"toxicity": toxicity, "hatecheck": hatecheck, "spare": spare}
    for name in sys.argv[1:] or ["acts", "acts:small", *measures]:
        print(f"\n| {name} | value (95% interval) | n |\n|---|---|---|")
        measures[name]() if name in measures else speech(name)


if __name__ == "__main__":
    main()
