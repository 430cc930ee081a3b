"""Reading the corpora, and keeping every test text out of training."""

import hashlib
import html
import os
import re
from functools import cache
from pathlib import Path

import polars as pl

from fairhearing.models.windows import tidy

GROUP_WORD = (
    r"(?i)\b(black|white|asian|chinese|japanese|korean|indian|mexican|latin[oax]|hispanic|arab|"
    r"african|native|immigra|migrant|refugee|foreign|illegals|rac[ei]|ethnic|jew|muslim|islam|"
    r"christian|catholic|hindu|sikh|atheis|wom[ae]n|girl|female|lad(y|ies)|m[ae]n\b|male|boy|"
    r"femin|sexis|gender|gay|lesbian|homo|bisex|queer|trans\b|transg|transs|trann|lgbt|straight|"
    r"disab|autis|wheelchair|deaf|blind|retard|nigg|fag|dyke|kike|spic\b|chink|paki)"
)
_TESTS_ONLY = [
    "speech/wild_dev.csv",
    "speech/hatecheck.csv",
    "speech/sbic.csv",
    "raters/wiki_perspective_gn.csv",
    "raters/wiki_perspective_gc.csv.gz",
]
_PLACEHOLDER = re.compile(r"@\w+|u/user|user:user|<\w+>|\[(user|url|email|phone)\]|https?://\S+")


def data_folder() -> Path:
    """The folder of corpora, named by FAIRHEARING_DATA."""
    return Path(os.environ["FAIRHEARING_DATA"])


def read(name: str) -> pl.DataFrame:
    """One file of the data folder, such as `corpora/cad.csv.gz`."""
    return pl.read_csv(data_folder() / name, infer_schema_length=None)


def digest(text: str) -> str:
    """The SHA-256 by which a text is named where it may not be copied."""
    return hashlib.sha256(text.encode()).hexdigest()


def in_part(column: str, parts: int) -> pl.Expr:
    """Whether a row falls in the first of `parts` equal parts, by the hash of `column`."""
    return (
        pl.col(column)
        .cast(pl.String)
        .map_elements(lambda text: int(digest(text), 16) % parts == 0, pl.Boolean)
    )


def letters(text: str) -> str:
    """A text's letters alone, by which copies are matched across corpora."""
    return re.sub("[^a-z]", "", _PLACEHOLDER.sub("", html.unescape(text).lower()))


def wild_set_aside() -> pl.DataFrame:
    """The tenth of `wild_train` on which models, calibration and thresholds are chosen."""
    return read("speech/wild_train.csv.gz").filter(in_part("text", 10))


def selfma(*, test: bool) -> pl.DataFrame:
    """SelfMA split by post, a fifth for testing: each quote as an act, each post as a recall."""
    posts = read("speech/selfma.csv").filter(
        pl.col("kind") != "other", in_part("post_id", 5) == test
    )
    acts = posts.filter(pl.col("kind") == "quote").select(text="quote", label=pl.lit("act"))
    told = (pl.col("kind") == "story") | (pl.col("account").str.count_matches(r"\S+") >= 8)
    recalls = posts.filter(told).select("text", label=pl.lit("recall"))
    return pl.concat([acts, recalls]).drop_nulls()


@cache
def held_out() -> frozenset[str]:
    """The letters of every text that is tested or chosen on."""
    frames = [wild_set_aside(), selfma(test=True), *map(read, _TESTS_ONLY)]
    frames.append(read("voiced/voiced_items.csv").select(text="comment_text"))
    for folder in ("corpora", "speech"):
        for path in sorted((data_folder() / folder).glob("*.csv*")):
            frame = read(f"{folder}/{path.name}")
            if "split" in frame.columns:
                frames.append(frame.filter(pl.col("split") == "test"))
    return frozenset(letters(text) for frame in frames for text in frame["text"].drop_nulls())


def runs(text: str, length: int = 8) -> set[tuple[str, ...]]:
    """Each run of `length` words in `text`."""
    parts = re.findall("[a-z]+", text.lower().replace("'", "").replace("’", ""))
    return set(zip(*(parts[start:] for start in range(length)), strict=False))


@cache
def _held_out_runs() -> frozenset[tuple[str, ...]]:
    """Each run of eight words in the real posts: other corpora hold them cut and edited."""
    texts = [*read("speech/wild_dev.csv")["text"], *wild_set_aside()["text"]]
    return frozenset().union(*map(runs, texts))


def for_training(frame: pl.DataFrame) -> pl.DataFrame:
    """`frame` without held-out texts, and with the rest tidied as they are when scored."""
    frame = frame.drop_nulls("text")
    allowed = [
        letters(text) not in held_out() and _held_out_runs().isdisjoint(runs(text))
        for text in frame["text"]
    ]
    return frame.filter(allowed).with_columns(pl.col("text").map_elements(tidy, pl.String))


def words() -> pl.Expr:
    """The length of `text` in words."""
    return pl.col("text").str.count_matches(r"\S+")


def at_most(frame: pl.DataFrame, rows: int, seed: int) -> pl.DataFrame:
    """A seeded sample of `rows` rows, or all of them."""
    return frame.sample(min(rows, len(frame)), shuffle=True, seed=seed)
