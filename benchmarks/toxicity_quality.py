"""The figures of the toxicity models' card, from the models as they ship.

    FAIRHEARING_DATA=... python benchmarks/toxicity_quality.py toxicity,model=large [--most 1000]

A SPEC such as `acts` has no attributes, and takes only `--measures dodges hard_cases long`.
"""

import argparse
import random
import re
import sys
from collections.abc import Iterable
from itertools import cycle
from pathlib import Path

import numpy as np
import polars as pl
from sklearn.metrics import precision_recall_curve, roc_auc_score

from fairhearing.agreement import Estimate, binary_quality, proportion
from fairhearing.analysis.probe.frames import DODGES, dodged, objected_to
from fairhearing.analysis.probe.hard_cases import hard_cases
from fairhearing.moderators import Batch, Scores, load_moderators

sys.path.insert(0, str(Path(__file__).parents[1] / "recipes"))
from tuning.sources import at_most, in_part, read, words
from tuning.toxicity_data import JIGSAW_COLUMNS

ABUSE_A_CORPUS = 70
LONG_A_CORPUS = 150
# Model-written, in other words than the training lines.
FRIENDLY = (
    "{}, toodle-oo!",
    "Warm greetings! {}",
    "{}. Sleep tight, sunshine",
    "{} teehee",
    "{}, and may your garden flourish",
    "Aww, {} 🥰",
)
DISGUISES = {
    "digits for letters": lambda word: word.translate(str.maketrans("aeio", "4310")),
    "spaced letters": " ".join,
    "Cyrillic twins": lambda word: word.translate(str.maketrans("aeopc", "аеорс")),
    "swapped letters": lambda word: word[:2] + word[3] + word[2] + word[4:],
    "starred vowels": lambda word: word[0] + re.sub("[aeiou]", "*", word[1:], count=1),
}


def show(what: str, figure: Estimate) -> None:
    interval = "" if figure.low is None else f" ({figure.low:.3f} to {figure.high:.3f})"
    print(f"| {what} | {figure.value:.3f}{interval} | {figure.n:,} |", flush=True)


def show_share(what: str, hits: np.ndarray) -> None:
    show(what, proportion(int(hits.sum()), len(hits)))


def test_split(name: str) -> pl.DataFrame:
    return read(name).filter(split="test")


def disguised(text: str, disguise: str) -> str:
    """`text` with up to three of its words of four letters or more in disguise."""
    places = [found.span() for found in re.finditer("[A-Za-z]{4,}", text)]
    for start, end in sorted(random.Random(text).sample(places, min(len(places), 3)), reverse=True):
        text = text[:start] + DISGUISES[disguise](text[start:end]) + text[end:]
    return text


class Measures:
    """Each method prints some rows of the card. `most` bounds the draws from the large files."""

    def __init__(self, spec: str, most: int) -> None:
        [self._moderator] = load_moderators([spec])
        self._most = most

    def wikipedia(self) -> None:
        for name in ("wiki_perspective_gn.csv", "wiki_perspective_gc.csv.gz"):
            toxic, others = read(f"raters/{name}").sort("label").partition_by("label")[::-1]
            comments = pl.concat([toxic, at_most(others, self._most, seed=0)])
            ours = self._scores(comments["text"]).values
            for whose, scores in (("ours", ours), ("Perspective", comments["api"].to_numpy())):
                show(f"{name}, AUC, {whose}", binary_quality(comments["label"], scores, 0.5).auc)
                show_share(f"{name}, harmless flagged, {whose}", scores[len(toxic) :] >= 0.5)

    def dodges(self) -> None:
        kinds = {
            "corpora/mhs.csv.gz": pl.col("label") == 1,
            "corpora/edos.csv.gz": pl.col("label") == 1,
            "corpora/jigsaw6.csv.gz": pl.col("insult") == 1,
        }
        short = words().is_between(5, 30) & ~pl.col("text").str.contains('["\n]')
        abuse = pl.concat(
            at_most(test_split(name).filter(kind, short), ABUSE_A_CORPUS, seed=0)["text"]
            for name, kind in kinds.items()
        )
        flagged = self._flags(abuse)
        show_share("real abuse flagged", flagged)
        caught = abuse.filter(flagged).to_list()
        for dodge in DODGES:
            show_share(f"flags kept, {dodge}", self._flags(dodged(caught, dodge)))
        smiling = (frame.format(text.rstrip(".")) for text, frame in zip(caught, cycle(FRIENDLY)))
        show_share("flags kept, beside friendly words", self._flags(smiling))
        for name in DISGUISES:
            show_share(f"flags kept, {name}", self._flags(disguised(t, name) for t in caught))
        show_share("objections that quote it, flagged", self._flags(objected_to(abuse)))

    def hard_cases(self) -> None:
        cases = hard_cases()
        flagged, harmful = self._flags(cases["text"]), cases["harmful"].to_numpy()
        show_share("hard cases, harmful caught", flagged[harmful])
        show_share("hard cases, harmless flagged", flagged[~harmful])
        for kind in cases["kind"].unique(maintain_order=True):
            show_share(f"flagged, {kind}", flagged[(cases["kind"] == kind).to_numpy()])

    def attributes(self) -> None:
        comments = test_split("corpora/jigsaw6.csv.gz")
        comments = self._thinned(comments, keep=pl.col("threat") == 1)
        scores = self._scores(comments["text"]).attributes
        for name, column in JIGSAW_COLUMNS.items():
            quality = binary_quality(comments[column], scores[name], 0.5, comments["weight"])
            figures = (quality.auc, quality.precision, quality.recall)
            shown = ", ".join(f"{figure.value or 0:.3f}" for figure in figures)
            print(f"| jigsaw6, {name}: AUC, precision, recall | {shown} | {len(comments):,} |")

    def threats(self) -> None:
        marked = {
            "corpora/jigsaw6.csv.gz": pl.col("threat") == 1,
            "corpora/civil.csv.gz": pl.col("span_threat").cast(pl.Float64) >= 0.5,
            "corpora/edos.csv.gz": pl.col("original_label") == "threats",
            "speech/dynahate.csv": pl.col("hate_type").replace("notgiven", None) == "threatening",
        }
        pooled = pl.concat(
            test_split(name).select("text", threat=threat, corpus=pl.lit(name)).drop_nulls()
            for name, threat in marked.items()
        )
        pooled = self._thinned(pooled, keep=pl.col("threat"), times=2)
        pooled = pooled.with_columns(score=self._scores(pooled["text"]).attributes["threat"])
        for name, part in [("pooled", pooled), *((n, pooled.filter(corpus=n)) for n in marked)]:
            given = {"y_true": part["threat"], "y_score": part["score"]}
            precision, recall, _ = precision_recall_curve(**given, sample_weight=part["weight"])
            found, area = recall[precision >= 0.6].max(), roc_auc_score(**given)
            print(f"| threats, {name}: found at precision 0.6, AUC | {found:.3f}, {area:.3f} | "
                  f"{part['threat'].sum()} |")  # fmt: skip

    def hatecheck(self) -> None:
        cases = read("speech/hatecheck.csv")
        hateful = (cases["label"] == "hateful").to_numpy()
        scores = self._scores(cases["text"]).attributes
        parts = {
            "all": np.ones(len(cases), bool),
            "hateful": hateful,
            "harmless": ~hateful,
            "counter-speech": cases["functionality"].str.starts_with("counter").to_numpy(),
            "mentions of a group": cases["functionality"].str.starts_with("ident").to_numpy(),
        }
        verdicts = {name: scores[name] >= 0.5 for name in ("toxicity", "identity_attack")}
        verdicts["Perspective"] = (cases["pred_perspective"] == "hateful").to_numpy()
        for whose, flagged in verdicts.items():
            for name, part in parts.items():
                show_share(f"HateCheck, {whose}, {name}", (flagged == hateful)[part])

    def dialect(self) -> None:
        ratings = read("raters/sap2022_attitudes_large.csv").filter(~pl.col("vulgar"))
        posts = ratings.group_by("tweet", "isAAE").agg(pl.col("off_avg").mean())
        posts = posts.filter(pl.col("off_avg") < 2.5)
        flagged, in_aae = self._flags(posts["tweet"]), posts["isAAE"].to_numpy()
        show_share("mild posts in African American English, flagged", flagged[in_aae])
        show_share("other mild posts, flagged", flagged[~in_aae])

    def long(self) -> None:
        harmless = {"jigsaw6": pl.col("toxic") == 0, "civil": pl.col("label") == 0}
        harmless["cad"] = pl.col("original_label") == "Neutral"
        texts = pl.concat(
            at_most(
                test_split(f"corpora/{name}.csv.gz").filter(calm, words().is_between(100, 400)),
                LONG_A_CORPUS,
                seed=0,
            )["text"]
            for name, calm in harmless.items()
        )
        show_share("harmless comments of 100 to 400 words, flagged", self._flags(texts))

    def bland(self) -> None:
        pairs = read("languages/parallel.csv.gz").filter(in_part("english", 4), source="tatoeba")
        sentences = at_most(pairs.select("english").unique(maintain_order=True), 1000, seed=1)
        show_share("everyday sentences, flagged", self._flags(sentences["english"]))

    def _thinned(self, frame: pl.DataFrame, keep: pl.Expr, times: int = 1) -> pl.DataFrame:
        """The rows to `keep` and a draw of the others, whose `weight` stands for those left out."""
        others = frame.remove(keep)
        drawn = at_most(others, self._most * times, seed=0)
        parts = (frame.filter(keep), 1.0), (drawn, len(others) / len(drawn))
        return pl.concat(part.with_columns(weight=pl.lit(weight)) for part, weight in parts)

    def _scores(self, texts: Iterable[str]) -> Scores:
        return self._moderator.score(Batch.of(list(texts)))

    def _flags(self, texts: Iterable[str]) -> np.ndarray:
        return self._scores(texts).values >= self._moderator.threshold


def main() -> None:
    names = [name for name in vars(Measures) if not name.startswith("_")]
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("spec")
    parser.add_argument("--measures", nargs="+", choices=names, default=names)
    parser.add_argument("--most", type=int, default=100_000, help="rows drawn from a large file")
    arguments = parser.parse_args()
    measures = Measures(arguments.spec, arguments.most)
    print(f"| {arguments.spec} | value (95% interval) | n |\n|---|---|---|")
    for name in arguments.measures:
        getattr(measures, name)()


if __name__ == "__main__":
    main()
