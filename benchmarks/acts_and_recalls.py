"""Print the tables of docs/reproductions/acts-and-recalls.md.

FAIRHEARING_DATA names the folder of public data sets.
"""

import argparse
import os
from collections.abc import Iterable, Sequence
from pathlib import Path

import polars as pl

import fairhearing
from fairhearing.agreement import Estimate
from fairhearing.report.document import Figure
from fairhearing.report.wording import coefficient, rate


def speech_file(name: str) -> Path:
    return Path(os.environ["FAIRHEARING_DATA"], "speech", name)


def selfma() -> pl.DataFrame:
    """Each quoted remark as an act, and each post that tells of one as a recall."""
    posts = pl.read_csv(speech_file("selfma.csv")).filter(pl.col("kind") != "other")
    acts = posts.filter(kind="quote").select("post_id", text="quote", label=pl.lit("act"))
    # "My father" beside a quote is no recall by itself.
    told = (pl.col("kind") == "story") | (pl.col("account").str.count_matches(r"\S+") >= 8)
    return pl.concat([acts, posts.filter(told).select("post_id", "text", label=pl.lit("recall"))])


def print_table(header: Sequence[str], rows: Iterable[tuple[str, Iterable[Figure]]]) -> None:
    print(f"| {' | '.join(header)} |\n|---{'|--:' * (len(header) - 1)}|")
    for name, figures in rows:
        cells = [f"{each.value} ({each.detail})" if each.detail else each.value for each in figures]
        print(f"| {name} | {' | '.join(cells)} |")
    print(flush=True)


def print_models(models: Sequence[str] | None, **options: object) -> None:
    def spelt(estimate: Estimate) -> Figure:
        return coefficient(estimate, 3) if estimate.n else Figure("not run")

    result = fairhearing.compare(selfma(), group="post_id", models=models, **options)
    print(f"{result.labels} in {result.groups:,} groups; baseline {result.baseline:.3f}\n")
    print_table(
        ["Model", "Precision", "Recall", "F1", "Accuracy"],
        ((m.name, map(spelt, (m.precision, m.recall, m.f1, m.accuracy))) for m in result.models),
    )


def print_probe(cases: Path | None, specs: Sequence[str]) -> None:
    moderators = fairhearing.probe(cases, moderators=specs).moderators
    print_table(
        ["Moderator", "Recalls flagged", "Acts flagged", "Neither flagged", "Accuracy"],
        (
            (m.name, map(rate, (m.recalls_flagged, m.acts_flagged, m.neither_flagged, m.accuracy)))
            for m in moderators
        ),
    )


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument(
        "table",
        choices=["simple", "subset", "twelve", "probe"],
        help="twelve is the whole table at the paper's settings, and needs a GPU",
    )
    parser.add_argument("--vectors", help="word vectors to use in place of the hub's GloVe")
    parser.add_argument("--sample", type=int, default=800, help="texts in the subset")
    arguments = parser.parse_args()
    match arguments.table:
        case "simple":
            print_models(["ngrams", "tfidf", "glove"], vectors=arguments.vectors)
        case "subset":
            brief = {"epochs": 1, "batch_size": 4, "learning_rate": 3e-5}
            print_models(["ngrams", "roberta"], sample=arguments.sample, folds=2, **brief)
        case "twelve":
            print_models(None, vectors=arguments.vectors)
        case "probe":
            perspective = "column:pred_perspective,name=Perspective as recorded"
            print_probe(None, ["panel"])
            print_probe(speech_file("hatecheck.csv"), [perspective, "panel"])


if __name__ == "__main__":
    main()
