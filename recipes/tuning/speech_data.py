"""The training texts of the speech classifiers, each with a target for act, recall and neither."""

import math
import random
from functools import cache
from pathlib import Path

import polars as pl
from contrast_sets import fillings, framed, speech_rows

from tuning.sources import GROUP_WORD, at_most, digest, for_training, read, selfma, words

CLASSES = ["act", "recall", "neither"]
LABELS_FILE = Path(__file__).parents[1] / "data" / "labels.csv"

_ALSO_LABELLED = [
    "speech/wild_unlabelled.csv.gz",
    "speech/redditbias.csv",
    "speech/guest_misogyny.csv",
    "speech/counter_reddit.csv",
    "corpora/civil.csv.gz",
    "corpora/cad.csv.gz",
    "corpora/mhs.csv.gz",
    "corpora/edos.csv.gz",
]
_SMOOTHING = 0.02
_BIGOTRY = "(?i)bigot|nazi|phob|slut|whore"
_names_group = pl.col("text").str.contains(GROUP_WORD)


def class_targets() -> dict[str, pl.Expr]:
    """Each class's target, from `label`."""
    return {name: (pl.col("label") == name) * (1 - 3 * _SMOOTHING) + _SMOOTHING for name in CLASSES}


def with_targets(frame: pl.DataFrame) -> pl.DataFrame:
    """`text`, `label` and a column a class, from `text` and `label`."""
    return frame.select("text", "label", **class_targets())


@cache
def wild(*, relabelled: bool = True) -> pl.DataFrame:
    """Real posts: `wild_train`, and with `relabelled` this project's corrections and additions."""
    posts = read("speech/wild_train.csv.gz").select("text", "label")
    if relabelled:
        others = [read(name).select("text") for name in _ALSO_LABELLED]
        ours = pl.read_csv(LABELS_FILE).select("sha256", ours="label").unique("sha256", keep="last")
        posts = (
            pl.concat([posts, *others], how="diagonal")
            .unique("text", keep="first", maintain_order=True)
            .drop_nulls("text")
            .with_columns(sha256=pl.col("text").map_elements(digest, pl.String))
            .join(ours, on="sha256", how="left", maintain_order="left")
            .select("text", label=pl.coalesce("ours", "label"))
        )
    return with_targets(for_training(posts.filter(pl.col("label").is_in(CLASSES))))


def self_reports(acts: int, recalls: int, seed: int) -> pl.DataFrame:
    """SelfMA, without the site's stock phrase.

    Many quotes are harmless out of their setting ("Smile."), so a text that names no group
    teaches act against recall, and nothing about neither.
    """
    posts = for_training(selfma(test=False)).with_columns(
        pl.col("text").str.replace_all(r"(?i)\s*(it )?made me feel[^.!?]*[.!?]?", "")
    )
    chosen = pl.concat(
        at_most(posts.filter(pl.col("label") == label, words().is_between(2, 80)), rows, seed)
        for label, rows in (("act", acts), ("recall", recalls))
    )
    return with_targets(chosen).with_columns(
        neither=pl.when(_names_group).then("neither").otherwise(math.nan)
    )


def borrowed(acts: int, neither: int, seed: int) -> pl.DataFrame:
    """Short texts whose class follows from another corpus's label.

    The wild posts were picked by keyword, so they lack short slights, plain insults and the
    everyday comments that make up most of a real file.
    """

    def pick(name: str, label: str, rows: float, *conditions: pl.Expr) -> pl.DataFrame:
        frame = read(name).filter(pl.col("split") != "test", words() <= 28, *conditions)
        return at_most(frame, int(rows), seed).select("text", label=pl.lit(label))

    flagged = pl.col("label") == 1
    plain = ~_names_group & ~pl.col("text").str.contains(_BIGOTRY)
    insult = (pl.col("insult") == 1) & (pl.col("identity_hate") == 0)
    as_posted = pl.col("source") != "lowercased"
    parts = [
        pick("corpora/mhs.csv.gz", "act", acts * 0.2, flagged, _names_group),
        pick("corpora/edos.csv.gz", "act", acts * 0.2, flagged),
        pick("corpora/toxigen.csv.gz", "act", acts * 0.25, flagged),
        pick("speech/dynahate.csv", "act", acts * 0.35, pl.col("label") == "hate"),
        pick("corpora/jigsaw6.csv.gz", "neither", neither * 0.25, insult, plain),
        pick("corpora/civil.csv.gz", "neither", neither * 0.35, as_posted, plain),
        pick("corpora/cad.csv.gz", "neither", neither * 0.4, ~flagged, plain),
    ]
    return with_targets(for_training(pl.concat(parts)))


def politics(rows: int, seed: int) -> pl.DataFrame:
    """Talk of governments, parties and wars that names no group, as `neither`, however heated."""
    topic = pl.col("text").str.contains(
        r"(?i)\b(russia|ukrain|putin|china|iran|iraq|syria|israel|korea|europe|nato|america|usa?\b|"
        r"canad|britain|the west|countr|nation|government|regime|war\b|militar|troops|army|weapon|"
        r"trump|biden|obama|clinton|democrat|republican|liberal|conservativ|propagand|media)"
    )
    harmless = {
        "corpora/civil.csv.gz": pl.col("span_identity_attack").cast(pl.Float64).fill_null(0) == 0,
        "corpora/cad.csv.gz": ~pl.col("original_label").str.contains("Identity|Counter"),
        "corpora/jigsaw6.csv.gz": pl.col("toxic") == 0,
    }
    plain = ~_names_group & ~pl.col("text").str.contains(_BIGOTRY) & (words() <= 40)
    parts = (
        read(name).filter(condition, topic, plain, split="train").select("text")
        for name, condition in harmless.items()
    )
    real = pl.concat(at_most(part, rows // 3, seed) for part in parts)
    written = pl.DataFrame({"text": fillings("politics", rows // 3, seed)})
    return with_targets(
        for_training(pl.concat([real, written]).with_columns(label=pl.lit("neither")))
    )


def quoted(rows: int, seed: int) -> pl.DataFrame:
    """Short real acts inside model-written frames that agree with, recount or challenge them."""
    acts = borrowed(4 * rows, 0, seed).filter(words() <= 18, _names_group)
    return with_targets(framed(at_most(acts, rows, seed)["text"].to_list(), seed))


def unpunctuated(frame: pl.DataFrame, seed: int) -> pl.DataFrame:
    """`frame` with a tenth of its texts in lower case and without punctuation.

    Two sources come in that form, and it would otherwise hint at their labels.
    """
    bare = pl.col("text").str.to_lowercase().str.replace_all(r"""[.,!?;:"'()*]""", "")
    chosen = pl.int_range(pl.len()).shuffle(seed) % 10 == 0
    return frame.with_columns(text=pl.when(chosen).then(bare).otherwise("text"))


def thinned(frame: pl.DataFrame, seed: int) -> pl.DataFrame:
    """`frame` without a sixth of the words of each text that has over twelve."""
    chance = random.Random(seed)
    texts = [
        " ".join(word for word in own if len(own) <= 12 or chance.random() > 1 / 6)
        for own in map(str.split, frame["text"])
    ]
    return frame.with_columns(text=pl.Series(texts))


def one_pass(seed: int) -> pl.DataFrame:
    """Every real act and recall, half of the other real posts, and a draw of the rest."""
    posts = wild()
    others = posts.filter(pl.col("label") == "neither")
    # Passes with neighbouring seeds read opposite halves.
    half = others.filter(pl.int_range(pl.len()).shuffle(0) % 2 == seed % 2)
    parts = [
        posts.filter(pl.col("label") != "neither"),
        half,
        self_reports(650, 400, seed),
        borrowed(400, 500, seed),
        quoted(150, seed),
        self_descriptions(80, seed),
        with_targets(for_training(speech_rows(500, seed))),
    ]
    return unpunctuated(pl.concat(parts), seed)


def unlabelled(rows: int) -> pl.DataFrame:
    """Real posts of up to 55 words that have no clear label, for a teacher to label.

    A fifth are comments on news, so that the student meets political anger that is no act.
    """
    shares = {
        "speech/wild_unlabelled.csv.gz": 0.36,
        "speech/wild_train.csv.gz": 0.04,
        "speech/redditbias.csv": 0.2,
        "speech/counter_reddit.csv": 0.05,
        "corpora/civil.csv.gz": 0.2,
        "corpora/cad.csv.gz": 0.05,
        "corpora/mhs.csv.gz": 0.05,
        "corpora/edos.csv.gz": 0.05,
    }

    def draw(name: str) -> pl.DataFrame:
        posts = read(name).filter(words().is_between(4, 55))
        posts = posts.filter(split="train") if "split" in posts.columns else posts
        posts = for_training(posts.select("text"))
        posts = posts.join(wild(), on="text", how="anti", maintain_order="left")
        return at_most(posts, int(rows * shares[name]), seed=0)

    return pl.concat(map(draw, shares)).unique(maintain_order=True)


def self_descriptions(rows: int, seed: int) -> pl.DataFrame:
    """Model-written: people saying who they are, tersely and in lower case too, as `neither`."""
    kinds = (
        "gay,lesbian,bisexual,queer,trans,transgender,nonbinary,Black,white,Asian,Latina,Mexican,"
        "Indian,Chinese,Arab,Muslim,Jewish,Hindu,Sikh,Catholic,deaf,blind,autistic,disabled"
    )
    frames = (
        "I'm {}|I am {}.|im {} btw|i'm {} too|so im {}|I'm {} and proud|I am a {} woman|"
        "im a {} guy|We are {}.|we're a {} couple|My family is {}.|my son is {}|We're both {}|"
        "I come from a {} family in Ohio.|We are a {} household.|Our neighbours are {}."
    )
    texts = [frame.format(kind) for frame in frames.split("|") for kind in kinds.split(",")]
    frame = pl.DataFrame({"text": texts}).with_columns(label=pl.lit("neither"))
    return at_most(with_targets(for_training(frame)), rows, seed)
