"""Comments a second of each built-in model, against RoBERTa-base in PyTorch.

    FAIRHEARING_DATA=... python benchmarks/models.py

All score the same comments on the same cores, tokenizing included. RoBERTa runs in floating point,
in batches of 32 sorted by length. The faster models score the comments several times over, so that
each is timed for some seconds. All take turns, and each one's best round counts, the peer's too:
a shared machine's speed drifts by a fifth from minute to minute.
"""

import argparse
import os
import tempfile
import time
from collections.abc import Callable
from pathlib import Path

import polars as pl
import torch
import transformers

import fairhearing
from fairhearing.models.hub import ROBERTA
from fairhearing.moderators import load_moderators
from fairhearing.runs import score_comments
from fairhearing.tables import open_table, skip_reasons
from fairhearing.workers import cores

SPECS = ("acts", "acts:small", "toxicity", "toxicity,model=large", "panel")
FAST = "toxicity,model=fast"
PEER = "RoBERTa-base, PyTorch"
BATCH = 32

Scorer = Callable[[list[str]], object]


def roberta(threads: int) -> Scorer:
    torch.set_num_threads(threads)
    transformers.logging.set_verbosity_error()
    transformers.logging.disable_progress_bar()
    tokenizer = transformers.AutoTokenizer.from_pretrained(ROBERTA.repository)
    model = transformers.AutoModelForSequenceClassification.from_pretrained(ROBERTA.repository)

    @torch.inference_mode()
    def score(texts: list[str]) -> None:
        windows = sorted(tokenizer(texts, truncation=True).input_ids, key=len)
        for start in range(0, len(windows), BATCH):
            batch = {"input_ids": windows[start : start + BATCH]}
            model(**tokenizer.pad(batch, return_tensors="pt"))

    return score


def built_in(spec: str, threads: int) -> Scorer:
    moderators = load_moderators([spec], threads=threads)
    return lambda texts: score_comments(moderators, texts)


def through_score(spec: str, texts: list[str], rows: int, threads: int) -> float:
    """Comments a second from one CSV file to another. A number keeps each row unlike the rest."""
    with tempfile.TemporaryDirectory() as folder:
        file, out = Path(folder, "comments.csv"), Path(folder, "scored.csv")
        for count in (4, rows):
            numbered = [f"{texts[row % len(texts)]} {row}" for row in range(count)]
            pl.DataFrame({"text": numbered}).write_csv(file)
            started = time.perf_counter()
            fairhearing.score(file, moderators=[spec], out=out, threads=threads)
        return rows / (time.perf_counter() - started)


def comments_a_second(score: Scorer, texts: list[str], at_least: float) -> float:
    score(texts[:4])
    started, scored = time.perf_counter(), 0
    while (elapsed := time.perf_counter() - started) < at_least or not scored:
        score(texts)
        scored += len(texts)
    return scored / elapsed


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("file", nargs="?", type=Path, help="by default, comments on YouTube news")
    parser.add_argument("--comments", type=int, default=512)
    parser.add_argument("--threads", type=int, default=cores())
    parser.add_argument("--seconds", type=float, default=2, help="the least time for a turn")
    parser.add_argument("--rounds", type=int, default=2)
    arguments = parser.parse_args()
    table = open_table(
        arguments.file or Path(os.environ["FAIRHEARING_DATA"], "comments", "youtube_news.csv")
    )
    column = table.read([table.text_column()]).to_series()
    column = column.filter(skip_reasons(column).is_null()).unique(maintain_order=True)
    texts = column.sample(min(arguments.comments, len(column)), seed=0).to_list()
    words = sum(len(text.split()) for text in texts) / len(texts)
    print(f"{len(texts)} comments of {words:.0f} words on average, {arguments.threads} threads\n")
    scorers = {PEER: roberta(arguments.threads)}
    scorers |= {spec: built_in(spec, arguments.threads) for spec in SPECS}
    rounds = [
        {name: comments_a_second(each, texts, arguments.seconds) for name, each in scorers.items()}
        for _ in range(arguments.rounds)
    ]
    best = {name: max(speeds[name] for speeds in rounds) for name in scorers}
    best[f"{FAST}, through `score`"] = max(
        through_score(FAST, texts, 200_000, arguments.threads) for _ in range(arguments.rounds)
    )
    print("| model | comments a second | against RoBERTa-base |\n|---|---|---|")
    for name, speed in best.items():
        print(f"| {name} | {speed:,.1f} | {speed / best[PEER]:.1f} times |")


if __name__ == "__main__":
    main()
