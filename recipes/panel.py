"""Rebuild the built-in panel's weights and cards, with the code that `fairhearing train` runs.

    FAIRHEARING_DATA=data python recipes/panel.py [MEMBER ...]

All seven take about 12 minutes of one core.
"""

import argparse
from dataclasses import dataclass

import numpy as np
import polars as pl
from sklearn.feature_extraction.text import TfidfVectorizer
from sklearn.linear_model import LogisticRegression
from tuning.sources import held_out, letters, read

from fairhearing.agreement import Quality, binary_quality
from fairhearing.moderators import load_moderators, score_texts
from fairhearing.moderators.local.panel import FOLDER, MEMBERS
from fairhearing.storage import write_text
from fairhearing.training.head import best_threshold
from fairhearing.training.splits import divide
from fairhearing.training.trained import Trained, train_head


@dataclass(frozen=True)
class Corpus:
    file: str
    credit: str
    licence: str
    limits: str
    #: How many scraps of harmless texts to add to the training rows.
    scraps: int = 0


CORPORA = {
    "ahsd": Corpus(
        "ahsd.csv",
        "Davidson et al. 2017, Automated Hate Speech Detection and the Problem of Offensive "
        "Language",
        "MIT, copyright 2017 Tom Davidson",
        "The tweets were found by searching for slurs and swear words, and 83% are labelled "
        "offensive. So it flags swearing whoever it is aimed at, including reclaimed words, and "
        "its scores run high on ordinary text. Few of its short texts are harmless, so scraps of "
        "harmless tweets are added to the training rows.",
        scraps=4000,
    ),
    "hatexplain": Corpus(
        "hatexplain.csv",
        "Mathew et al. 2021, HateXplain",
        "MIT, copyright 2020 Punyajoy Saha",
        "The posts were found by searching for slurs, and are stored in lower case without "
        "punctuation. It leans on words for groups, and passes many insults that name none.",
    ),
    "tcc": Corpus(
        "tcc.csv.gz",
        "Jigsaw 2018, Toxic Comment Classification Challenge; Wulczyn et al. 2017, Ex Machina",
        "CC0; the comments themselves are CC BY-SA 3.0 and are not shipped",
        "The sample is half toxic, so its probabilities are too high where toxicity is rare. The "
        "split is by a hash of the text, so the figures cannot be set beside published ones. "
        "Few of its short texts are harmless, so scraps of harmless comments are added to the "
        "training rows.",
        scraps=2000,
    ),
    "civil": Corpus(
        "civil.csv.gz",
        "Borkan et al. 2019, Nuanced Metrics for Measuring Unintended Bias; Pavlopoulos et al. "
        "2021, SemEval-2021 Task 5",
        "CC0",
        "The corpus joins samples whose length and punctuation give the label away. Rows are "
        "weighted so that each form of text is half toxic, in training, calibration and the "
        "choice of threshold. The test split is unweighted and mostly toxic, which shows as "
        "calibration error. Where toxicity is rare, its probabilities are too high.",
    ),
    "cad": Corpus(
        "cad.csv.gz",
        "Vidgen et al. 2021, Introducing CAD: the Contextual Abuse Dataset",
        "CC BY 4.0",
        "The raters saw each comment's thread, and the model does not. Attacks on political "
        "affiliations count as abuse.",
    ),
    "mhs": Corpus(
        "mhs.csv.gz",
        "Kennedy et al. 2020 and Sachdeva et al. 2022, Measuring Hate Speech; the sample of "
        "Röttger et al. 2022",
        "CC BY 4.0",
        "The sample is half hateful, so its probabilities are too high where hate is rare. The "
        "dev split is small, which makes its threshold less sure than the others'.",
    ),
    "edos": Corpus(
        "edos.csv.gz",
        "Kirk et al. 2023, SemEval-2023 Task 10: Explainable Detection of Online Sexism",
        "CC0",
        "It knows sexism alone: other abuse was labelled as harmless.",
    ),
}


def corpus_rows(corpus: Corpus) -> pl.DataFrame:
    """A corpus in its own parts, without any text that some test set holds."""
    frame = read(f"corpora/{corpus.file}").drop_nulls("text")
    frame = frame.with_columns(label=pl.col("label") == 1, part="split")
    leaks = pl.Series([is_held_out(text) for text in frame["text"]])
    frame = frame.filter((pl.col("part") == "test") | ~leaks)
    if "source" in frame.columns:
        frame = frame.with_columns(weight=_balancing_weights())
    scraps = harmless_scraps(frame, corpus.scraps)
    return divide(pl.concat([frame, scraps], how="diagonal"), seed=0)


def harmless_scraps(frame: pl.DataFrame, count: int) -> pl.DataFrame:
    """Runs of one to five words from harmless training texts, without which brevity is a flag."""
    random = np.random.default_rng(0)
    harmless = frame.filter(~pl.col("label"), part="train")["text"]
    scraps = []
    for text in harmless.gather(random.integers(len(harmless), size=count)):
        words, size = text.split(), random.integers(1, 6)
        start = random.integers(max(len(words) - size, 0) + 1)
        scraps.append(" ".join(words[start : start + size]))
    kept = pl.Series([scrap for scrap in scraps if not is_held_out(scrap)], dtype=pl.String)
    return pl.DataFrame({"text": kept}).with_columns(label=False, part=pl.lit("train"))


def is_held_out(text: str) -> bool:
    """Whether some test set holds a text. One of emoji or digits alone has no letters to match."""
    return letters(text) in held_out() and letters(text) != ""


def _balancing_weights() -> pl.Expr:
    """Weights under which a text's form says nothing of its label."""
    form = [pl.col("source") == "lowercased", pl.col("text").str.len_chars() > 400]
    return pl.len().over(form) / pl.len().over([*form, "label"]) / 2


def tfidf_baseline(rows: pl.DataFrame) -> Quality:
    """Words and word pairs with logistic regression; its penalty and threshold are tuned on dev."""
    train, dev, test = (rows.filter(part=part) for part in ("train", "dev", "test"))
    words = TfidfVectorizer(ngram_range=(1, 2), min_df=2, sublinear_tf=True)
    features, dev_features = words.fit_transform(train["text"]), words.transform(dev["text"])
    labels = dev["label"].to_numpy()
    candidates = []
    for penalty in (1, 4, 16):
        model = LogisticRegression(C=penalty, max_iter=1000).fit(features, train["label"])
        threshold = best_threshold(model.decision_function(dev_features), labels, np.ones(len(dev)))
        quality = binary_quality(labels, model.predict_proba(dev_features)[:, 1], threshold)
        candidates.append((quality.macro_f1.value, model, threshold))
    _, model, threshold = max(candidates, key=lambda candidate: candidate[0])
    scores = model.predict_proba(words.transform(test["text"]))[:, 1]
    return binary_quality(test["label"].to_numpy(), scores, threshold)


def natural_rate_note(member: str, rows: pl.DataFrame) -> str:
    """Figures on the part of a corpus's test split that was sampled at the natural rate."""
    if "source" not in rows.columns:
        return ""
    natural = rows.filter(part="test", source="autolabel")
    (moderator,) = load_moderators(f"panel:{member}")
    (scores,) = score_texts([moderator], natural["text"].to_list())
    quality = binary_quality(natural["label"].to_numpy(), scores.values, moderator.threshold)
    return (
        f"\nOn the {len(natural)} test comments that were sampled at the natural rate "
        f"({natural['label'].mean():.0%} toxic), precision is {quality.precision}, recall "
        f"{quality.recall} and AUC {quality.auc}.\n"
    )


def card(member: str, rows: pl.DataFrame, trained: Trained, baseline: Quality) -> str:
    """A member's model card."""
    corpus = CORPORA[member]
    measures = {
        "Macro F1": "macro_f1",
        "Precision": "precision",
        "Recall": "recall",
        "AUC": "auc",
        "Calibration error": "calibration_error",
    }
    figures = "\n".join(
        f"| {title} | {getattr(trained.test, name)} | {getattr(baseline, name)} |"
        for title, name in measures.items()
    )
    sizes = "; ".join(
        f"{name} {part.comments:,} ({part.flagged / part.comments:.0%} flagged)"
        for name, part in trained.parts.items()
    )
    return f"""# panel:{member}

Flags {MEMBERS[member]}, from a score of {trained.threshold:g}.

| | |
|---|---|
| Model | A head on the first two layers of `Xenova/all-MiniLM-L6-v2` (int8, Apache-2.0) |
| Data | {corpus.credit} |
| Data's licence | {corpus.licence} |
| Rows | {sizes} |
| Rebuild | `python recipes/panel.py {member}` |

No text that occurs in any of the project's test sets, going by its letters, was trained or tuned
on. The calibration and the threshold come from the dev split.

## Test figures

Measured on the shipped weights, with 95% intervals. The baseline is TF-IDF on words and word pairs
with logistic regression, trained on the same rows, with its penalty and threshold tuned on dev.

| | This model | Baseline |
|---|---|---|
{figures}
{natural_rate_note(member, rows)}
## Limits

{corpus.limits}

It reads English only, and one comment at a time. It cannot tell an insult from a report of one,
and it flags some harmless mentions of an identity; `fairhearing probe` measures both.
The figures hold for this corpus; expect worse on other text. It is made for measuring how
moderators differ, and should not remove anything without a person's review.
"""


def main() -> None:
    parser = argparse.ArgumentParser(description="Rebuild the built-in panel.")
    parser.add_argument("members", nargs="*", default=list(MEMBERS))
    for member in parser.parse_args().members:
        rows = corpus_rows(CORPORA[member])
        trained = train_head(rows, FOLDER / member)
        baseline = tfidf_baseline(rows)
        write_text(FOLDER / member / "README.md", card(member, rows, trained, baseline))
        print(f"{member}: macro F1 {trained.test.macro_f1}; TF-IDF {baseline.macro_f1}", flush=True)


if __name__ == "__main__":
    main()
