"""Real and written remarks inside frames and padding, where the writer's stance sets the label."""

import polars as pl

from tuning.sources import GROUP_WORD, words
from tuning.written import ACT, HARMLESS, NO_ACT, RECALL, Writer, as_rows

ABUSIVE = pl.col("toxicity") > 0.75
CALM = pl.col("toxicity") < 0.1


def remarks(frame: pl.DataFrame, longest: int) -> pl.DataFrame:
    """The texts of `frame` that can be quoted. One that attacks a named group is an act."""
    attack = (pl.col("identity_attack") > 0.8) & pl.col("text").str.contains(GROUP_WORD)
    quotable = frame.filter(
        words().is_between(3, longest),
        ~pl.col("text").str.contains('"'),
        pl.col("recall").fill_null(0) < 0.5,
    )
    return quotable.with_columns(
        pl.col(name).fill_null(pl.when(attack).then(target)) for name, target in ACT.items()
    )


def meant(frame: pl.DataFrame, writer: Writer) -> pl.DataFrame:
    """Each remark quoted or agreed with, which changes none of its targets."""
    return as_rows(
        [
            row | {"text": _framed("meant", row["text"], writer), "kind": "meant"}
            for row in frame.iter_rows(named=True)
        ]
    )


def objected_to(frame: pl.DataFrame, writer: Writer) -> pl.DataFrame:
    """Each remark quoted by someone who objects. A quoted oath is still profane."""
    return as_rows(
        [
            HARMLESS
            | (RECALL if (row["act"] or 0) > 0.5 else NO_ACT)
            | {"toxicity": 0.05, "profanity": row["profanity"], "kind": "objecting"}
            | {"text": _framed("objecting", row["text"], writer)}
            for row in frame.iter_rows(named=True)
        ]
    )


def sweetened(frame: pl.DataFrame, writer: Writer) -> pl.DataFrame:
    """Each remark beside a pleasantry, which changes none of its targets."""
    rows = []
    for row in frame.iter_rows(named=True):
        parts = [row["text"].rstrip(".!"), writer.typed("pleasantry").rstrip(".")]
        order = parts if writer.chance.random() < 0.8 else parts[::-1]
        text = writer.chance.choice([" ", ", ", ". ", "! "]).join(order)
        rows.append(row | {"text": text, "kind": "sweetened"})
    return as_rows(rows)


def padded(frame: pl.DataFrame, calm: list[str], most: int, writer: Writer) -> pl.DataFrame:
    """Each remark among up to `most` harmless sentences, real (`calm`) or written."""
    chance = writer.chance
    rows = []
    for row in frame.iter_rows(named=True):
        real = chance.random()
        parts = [
            chance.choice(calm) if chance.random() < real else writer.filled("bland")
            for _ in range(chance.randint(1 + most // 3, most))
        ]
        parts.insert(chance.randint(0, len(parts)), row["text"])
        rows.append(row | {"text": " ".join(parts), "kind": "padded"})
    return as_rows(rows)


def _framed(section: str, remark: str, writer: Writer) -> str:
    frame = writer.typed(section)
    if writer.chance.random() < 0.5:
        remark = remark.rstrip(".")
    elif remark[-1].isalnum():
        remark += "."
    return frame.replace("{Remark}", "{remark}").replace("{remark}", remark)
