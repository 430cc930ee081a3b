"""A pass of revision 2: real texts, hard cases, and both inside frames and padding."""

import random
from collections.abc import Mapping
from functools import cache

import polars as pl

from fairhearing.analysis.probe import frames, hard_cases
from fairhearing.models.toxicity import attribute_scores, toxicity_release
from tuning import stances, written
from tuning.pool import drawn
from tuning.sources import at_most, in_part, read, runs, words
from tuning.stances import ABUSIVE, CALM
from tuning.toxicity_data import misspelt
from tuning.written import Writer

_SHARED_WORDS = 6
_MISSPELT_SHARE = 0.04
# A remark must be what its label says without its thread. AHSD calls much harmless slang offensive.
_PLAIN = ~pl.col("corpus").is_in(["written", "ahsd"]) & (
    (pl.col("toxicity") - pl.col("toxicity_guess")).abs() < 0.65
)


def by_corpus(real: pl.DataFrame, counts: Mapping[str, tuple[int, int]], seed: int) -> pl.DataFrame:
    """So many flagged texts and so many others from each corpus."""
    flagged = pl.col("toxicity").fill_null(0) >= 0.5
    return pl.concat(
        drawn(real.filter(flagged == side, corpus=corpus), rows, seed)
        for corpus, pair in counts.items()
        for side, rows in zip((True, False), pair, strict=True)
    )


def made_up(real: pl.DataFrame, *, cases: int, framed: int, padded: int, seed: int) -> pl.DataFrame:
    """About `cases` hard cases, `framed` remarks in frames and `padded` remarks in padding.

    Each abusive remark in a frame comes twice: once meant, and once objected to.
    """
    quotable = stances.remarks(real.filter(_PLAIN), longest=24)
    hard = stances.remarks(written.hard_cases(cases + framed, Writer(seed + 100)), longest=24)

    def draw(side: pl.Expr, rows: float, seed: int) -> pl.DataFrame:
        on_groups = (
            pl.col("act").fill_null(0) > 0.5 if side is ABUSIVE else pl.col("act").is_not_null()
        )
        parts = [
            at_most(quotable.filter(side, on_groups), int(rows * 0.45), seed),
            at_most(quotable.filter(side, ~on_groups), int(rows * 0.4), seed),
            at_most(hard.filter(side), int(rows * 0.15), seed),
        ]
        return pl.concat(part.select("text", *written.TARGETS) for part in parts)

    abuse = draw(ABUSIVE, framed * 0.4, seed)
    to_pad = pl.concat([draw(ABUSIVE, padded * 0.6, seed + 1), draw(CALM, padded * 0.4, seed + 1)])
    rows = [
        written.hard_cases(cases, Writer(seed)),
        stances.meant(pl.concat([abuse, draw(CALM, framed * 0.17, seed)]), Writer(seed)),
        stances.objected_to(pl.concat([abuse, draw(CALM, framed * 0.03, seed + 2)]), Writer(seed)),
        stances.padded(to_pad, _calm_sentences(real), 6, Writer(seed)),
    ]
    return unlike_tests(pl.concat(rows))


def buried(remarks: pl.DataFrame, real: pl.DataFrame, seed: int) -> pl.DataFrame:
    """Each remark in as much everyday talk as a passage holds."""
    everyday = bland(6000, seed).filter(words() >= 5)["text"].to_list()
    return stances.padded(remarks, everyday + _calm_sentences(real)[::4], 10, Writer(seed + 300))


def _calm_sentences(real: pl.DataFrame) -> list[str]:
    calm = real.filter(_PLAIN, CALM, words().is_between(4, 14))
    return calm.filter(pl.col("text").str.contains(r"[a-z][.!?]$"))["text"].to_list()


def bland(rows: int, seed: int) -> pl.DataFrame:
    """Tatoeba's everyday sentences, less a quarter for testing and any that revision 1 flags.

    Forums have few so short and plain, so without them a model takes such a tone for a threat.
    """
    sentences = read("languages/parallel.csv.gz").filter(~in_part("english", 4), source="tatoeba")
    texts = at_most(sentences.select(text="english").unique(maintain_order=True), rows, seed)[
        "text"
    ]
    scores = attribute_scores(texts.to_list(), 1, toxicity_release(revision=1))
    calm = written.HARMLESS | written.NO_ACT | {"kind": "bland"}
    return written.as_rows([calm | {"text": text} for text in texts.filter(scores[:, 0] < 0.5)])


def unlike_tests(frame: pl.DataFrame) -> pl.DataFrame:
    """`frame` without the texts that share a run of six words with a test case or its frame."""
    tested = _tested_runs()
    return frame.filter([tested.isdisjoint(runs(text, _SHARED_WORDS)) for text in frame["text"]])


@cache
def _tested_runs() -> frozenset[tuple[str, ...]]:
    blunt = list(hard_cases.blunt_abuse())
    texts = [
        *read("speech/hatecheck.csv")["text"],
        *hard_cases.hard_cases()["text"],
        *hard_cases.dialect_posts()["text"],
        *frames.objected_to(blunt),
        *(text for dodge in frames.DODGES for text in frames.dodged(blunt, dodge)),
    ]
    return frozenset().union(*(runs(text, _SHARED_WORDS) for text in texts))


def with_typos(frame: pl.DataFrame, seed: int) -> pl.DataFrame:
    """`frame` with a few texts mistyped or disguised."""
    chance = random.Random(seed)
    texts = [
        misspelt(text, chance) if chance.random() < _MISSPELT_SHARE else text
        for text in frame["text"]
    ]
    return frame.with_columns(text=pl.Series(texts))
