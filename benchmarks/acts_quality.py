"""The figures of the card of `acts` and `acts:small`, from the models as they ship.

FAIRHEARING_DATA=... python benchmarks/acts_quality.py [acts acts:small spare]

toxicity_quality.py measures them under dodges.
"""

import sys
from pathlib import Path

import numpy as np
import polars as pl
from toxicity_quality import show, show_share

from fairhearing.agreement import binary_quality, class_quality
from fairhearing.moderators import load_moderators
from fairhearing.runs import score_comments
from fairhearing.speech import CLASSES, load_classifier

sys.path.insert(0, str(Path(__file__).parents[1] / "recipes"))
from tuning.sources import read, selfma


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


def flags(specs: list[str], texts: pl.Series) -> list[np.ndarray]:
    moderators = load_moderators([f"{spec},name={n}" for n, spec in enumerate(specs)])
    scores = score_comments(moderators, texts.to_list())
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
    for name in sys.argv[1:] or ["acts", "acts:small", "spare"]:
        print(f"\n| {name} | value (95% interval) | n |\n|---|---|---|")
        spare() if name == "spare" else speech(name)


if __name__ == "__main__":
    main()
