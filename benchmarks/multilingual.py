"""The figures of the multilingual model's card, from the model as it ships.

    FAIRHEARING_DATA=... python benchmarks/multilingual.py [MEASURE ...]

The measures are sources, cases, harmless, dodges, english and speed.
`speed` needs the `torch` extra, and downloads XLM-RoBERTa-base (1.1 GB).
"""

import sys
import time
from collections.abc import Iterable
from pathlib import Path

import numpy as np
import polars as pl

from fairhearing.agreement import Estimate, binary_quality
from fairhearing.analysis.probe.frames import DODGES, dodged
from fairhearing.models.toxicity import attribute_scores, toxicity_release

sys.path.insert(0, str(Path(__file__).parents[1] / "recipes"))
from multilingual.corpora import SOURCES
from toxicity_quality import DISGUISES, disguised
from tuning.sources import at_most, in_part, read

RELEASE = toxicity_release("multilingual")
HARMLESS_A_SOURCE = 200
LOOKALIKES = ["negation", "objection", "swearing", "mention"]
PEER = "FacebookAI/xlm-roberta-base"


def toxicity(texts: Iterable[str]) -> np.ndarray:
    return attribute_scores(list(texts), release=RELEASE)[:, 0]


def scored(frame: pl.DataFrame) -> pl.DataFrame:
    return frame.with_columns(score=toxicity(frame["text"]))


def auc(labels: pl.Series, scores: pl.Series) -> Estimate:
    return binary_quality(labels.cast(pl.Int8), scores, 0.5).auc


def interval(figure: Estimate) -> str:
    return f"{figure.value:.2f} ({figure.low:.2f} to {figure.high:.2f})"


def flagged(rows: pl.DataFrame) -> str:
    return f"{(rows['score'] >= 0.5).mean():.0%}"


def show(*cells: object) -> None:
    print("|", " | ".join(map(str, cells)), "|", flush=True)


def written_cases() -> pl.DataFrame:
    return pl.read_csv(Path(__file__).parents[1] / "tests" / "models" / "multilingual_cases.csv")


def sources() -> None:
    show("language", "source", "trained on", "rows", "AUC", "1 flagged", "0 flagged")
    areas = {True: [], False: []}
    posts = scored(read("languages/test.csv.gz")).sort("language", "source")
    for (language, source), rows in posts.group_by("language", "source", maintain_order=True):
        area, trained = auc(rows["label"], rows["score"]), source in SOURCES
        areas[trained].append(area.value)
        shares = (flagged(rows.filter(label=label)) for label in (1, 0))
        show(language, source, "yes" if trained else "no", len(rows), interval(area), *shares)
    for trained, own in areas.items():
        print(f"Trained on: {trained}. Mean AUC {np.mean(own):.3f}, lowest {min(own):.3f}.")


def cases() -> None:
    show("language", "AUC of hate against lookalikes", "harmful flagged", "harmless flagged")
    kind = pl.col("kind")
    harmful = kind.is_in(["hate", "insult", "threat"])
    for (language,), rows in scored(written_cases()).group_by("language", maintain_order=True):
        contrast = rows.filter(kind.is_in(["hate", *LOOKALIKES]))
        area = auc(contrast["kind"] == "hate", contrast["score"])
        show(
            language,
            f"{area.value:.2f}",
            flagged(rows.filter(harmful)),
            flagged(rows.remove(harmful)),
        )


def harmless() -> None:
    """Everyday sentences and news whose English was never trained on, in any language."""
    show("language", "translated sentences flagged", "sentences")
    held = read("languages/parallel.csv.gz").filter(
        in_part("english", 4), pl.col("source") != "rocs"
    )
    drawn = (
        at_most(rows, HARMLESS_A_SOURCE, 0) for rows in held.partition_by("language", "source")
    )
    for (language,), rows in scored(pl.concat(drawn)).group_by("language", maintain_order=True):
        show(language, f"{(rows['score'] >= 0.5).mean():.1%}", len(rows))


def dodges() -> None:
    """Real abuse that is flagged, in the probe's English frames and padding, and in disguise."""
    show("dodge", "flags kept", "posts")
    short = pl.col("text").str.len_chars() < 140
    abuse = read("languages/test.csv.gz").filter(short, label=1).sample(300, seed=0)
    caught = scored(abuse).filter(pl.col("score") >= 0.5)["text"].to_list()
    changed = {dodge: dodged(caught, dodge) for dodge in DODGES}
    for name in DISGUISES:
        changed[name] = [new for text in caught if (new := disguised(text, name)) != text]
    for name, texts in changed.items():
        show(name, f"{(toxicity(texts) >= 0.5).mean():.0%}", len(texts))


def english() -> None:
    comments = scored(read("raters/wiki_perspective_gn.csv"))
    area = auc(comments["label"], comments["score"])
    print(f"AUC on gn: {area.value:.3f} ({area.low:.3f} to {area.high:.3f})")


def speed() -> None:
    """Processor time on one thread, from text to score. The peer gets its best case too."""
    import torch
    from transformers import AutoModelForSequenceClassification, AutoTokenizer

    torch.set_num_threads(1)
    tokenizer = AutoTokenizer.from_pretrained(PEER)
    peer = AutoModelForSequenceClassification.from_pretrained(PEER, num_labels=6).eval()
    short = read("languages/test.csv.gz").filter(pl.col("text").str.len_chars() < 100)
    texts = short["text"].sample(192, seed=0).to_list()

    @torch.inference_mode()
    def with_peer(part: list[str], batch: int) -> None:
        ordered = sorted(part, key=lambda text: len(tokenizer.tokenize(text)))
        for at in range(0, len(part), batch):
            peer(**tokenizer(ordered[at : at + batch], padding=True, return_tensors="pt"))

    ways = {
        "multilingual": lambda part: attribute_scores(part, 1, RELEASE),
        "XLM-RoBERTa-base, one at a time": lambda part: with_peer(part, 1),
        "XLM-RoBERTa-base, in sorted batches of 16": lambda part: with_peer(part, 16),
    }
    show("model", "comments a second")
    for name, score in ways.items():
        score(texts[:8])
        started = time.process_time()
        score(texts)
        show(name, f"{len(texts) / (time.process_time() - started):.0f}")


def main() -> None:
    measures = {each.__name__: each for each in (sources, cases, harmless, dodges, english, speed)}
    for name in sys.argv[1:] or measures:
        print(f"\n{name}")
        measures[name]()


if __name__ == "__main__":
    main()
