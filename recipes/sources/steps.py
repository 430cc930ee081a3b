"""One step for each data file: from a checkout of its first source to its rows."""

import ast
import hashlib
import re
from collections.abc import Callable
from functools import partial
from pathlib import Path

import polars as pl
from masks import corpus_style, speech_style

_text = pl.col("text")
_label = pl.col("original_label")


def _read(path: Path, **options) -> pl.DataFrame:
    return pl.read_csv(path, infer_schema=False, **options)


def _each(column: str, change: Callable[[str], str]) -> pl.Expr:
    return pl.col(column).map_elements(change, pl.String)


def _joined(column: str, parts: dict[str, pl.DataFrame]) -> pl.DataFrame:
    """The parts in order, with the name of each in `column`."""
    return pl.concat(part.with_columns(pl.lit(name).alias(column)) for name, part in parts.items())


def _split_by_words(text: str) -> str:
    digest = hashlib.sha256(" ".join(text.lower().split()).encode()).hexdigest()
    return {0: "test", 1: "dev"}.get(int(digest, 16) % 10, "train")


def _split_by_letters(text: str) -> str:
    digest = hashlib.sha1(re.sub("[^a-z]", "", text.lower()).encode()).hexdigest()
    return {9: "test", 8: "dev"}.get(int(digest, 16) % 10, "train")


def _corpus(
    rows: pl.DataFrame, harmless: str, split: Callable[[str], str] | None = None
) -> pl.DataFrame:
    """A file of `corpora/`. Every `original_label` but `harmless` is offensive."""
    rows = rows.with_columns(_each("text", corpus_style).str.strip_chars()).filter(_text != "")
    return rows.select(
        "text",
        label=(_label != harmless).cast(pl.Int8),
        split=_each("text", split) if split else "split",
        original_label=_label,
    )


def _posts(rows: pl.DataFrame) -> pl.DataFrame:
    """A file of `speech/`."""
    rows = rows.with_columns(_each("text", speech_style)).filter(_text != "")
    return rows.unique(maintain_order=True)


def ahsd(source: Path) -> pl.DataFrame:
    names = {"0": "hate_speech", "1": "offensive_language", "2": "neither"}
    rows = _read(source / "data/labeled_data.csv")
    rows = rows.select(text="tweet", original_label=pl.col("class").replace_strict(names))
    return _corpus(rows, "neither", _split_by_words)


def edos(source: Path) -> pl.DataFrame:
    names = {"1": "threats", "2": "derogation", "3": "animosity", "4": "prejudiced_discussions"}
    category = pl.col("label_category").str.head(1).replace_strict(names, default="not_sexist")
    rows = _read(source / "data/edos_labelled_aggregated.csv").select(
        _text.str.replace_many({"[USER]": "@user", "[URL]": "<url>"}),
        "split",
        original_label=category,
    )
    return _corpus(rows, "not_sexist").unique("text", keep="first", maintain_order=True)


def hatexplain(source: Path) -> pl.DataFrame:
    paths = {"train": "no_negation/train.csv", "dev": "valid.csv", "test": "no_negation/test.csv"}
    parts = {
        split: _read(source / "data/hatexplain" / path, separator="\t")
        for split, path in paths.items()
    }
    return _corpus(_joined("split", parts).rename({"label": "original_label"}), "normal")


def mhs(source: Path) -> pl.DataFrame:
    folder = source / "0_data/main/1_clean/ken20_en"
    parts = {split: _read(folder / f"{split}_*.csv") for split in ("test", "dev", "train")}
    rows = _joined("split", parts).with_columns(
        _text.str.replace_all(r"\bURL\b", "<url>"),
        original_label=pl.col("label").replace_strict({"0": "not_hate", "1": "hate"}),
    )
    return _corpus(rows, "not_hate").unique("text", keep="first", maintain_order=True)


def tcc(source: Path) -> pl.DataFrame:
    columns = ["text", "original_label"]
    rows = _read(source / "datasets/jigsaw/test.csv", has_header=False, new_columns=columns)
    rows = rows.with_columns(_label.replace_strict({"0": "non_toxic", "1": "toxic"}))
    return _corpus(rows, "non_toxic", _split_by_words)


def toxigen(source: Path) -> pl.DataFrame:
    def decoded(text: str) -> str:
        """The source holds each text as Python prints bytes."""
        return ast.literal_eval(text).decode() if text.startswith(("b'", 'b"')) else text

    # The authors' rule.
    toxic = pl.col("toxicity_ai").cast(float) + pl.col("toxicity_human").cast(float) > 5.5
    rows = _read(source / "data/toxigen.csv").select(
        _each("text", decoded),
        original_label=pl.when(toxic).then(pl.lit("toxic")).otherwise(pl.lit("benign")),
    )
    rows = _corpus(rows, "benign", _split_by_letters)
    return rows.unique("text", keep="first", maintain_order=True)


def tweeteval(task: str, source: Path) -> pl.DataFrame:
    def lines(name: str) -> list[str]:
        content = (source / "datasets" / task / name).read_bytes().decode()
        return content.removesuffix("\n").split("\n")

    parts = {
        split: pl.DataFrame(
            {"text": lines(f"{name}_text.txt"), "label": lines(f"{name}_labels.txt")}
        )
        for split, name in {"train": "train", "dev": "val", "test": "test"}.items()
    }
    names = pl.col("label").replace_strict({"0": f"not-{task}", "1": task})
    return _corpus(_joined("split", parts).with_columns(original_label=names), f"not-{task}")


def counter_reddit(source: Path) -> pl.DataFrame:
    names = {"0": "other", "1": "hate", "2": "counter_speech"}
    files = {"people": "validation_set.csv", "model": "gpt_4o_labels.csv"}
    parts = {
        # The repository has kept these files in more than one folder.
        by: _read(min(source.rglob(name)), columns=["subreddit", "reply", "label"])
        for by, name in files.items()
    }
    rows = _joined("labelled_by", parts).select(
        pl.col("reply").alias("text"),
        pl.col("label").replace_strict(names, default=None),
        "labelled_by",
        "subreddit",
    )
    return _posts(rows.drop_nulls("label")).unique("text", keep="first", maintain_order=True)


def dynahate(source: Path) -> pl.DataFrame:
    names = {
        "acl.id": "id",
        "text": "text",
        "label": "label",
        "type": "hate_type",
        "target": "target",
        "level": "level",
        "round": "round",
        "acl.id.matched": "matched_id",
        "split": "split",
    }
    parts = [_read(source / f"datasets/dynabench/db_{split}.csv") for split in ("dev", "test")]
    rows = pl.concat(part[list(names)] for part in parts).rename(names)
    return _posts(rows).unique("text", keep="first", maintain_order=True)


def guest_misogyny(source: Path) -> pl.DataFrame:
    def listed(column: str) -> pl.Expr:
        return pl.col(column).drop_nulls().unique().sort().str.join("|").replace("", None)

    # The source has a row for each label of a post.
    posts = _read(source / "data/final_labels.csv").group_by("entry_id", maintain_order=True)
    rows = posts.agg(
        text=pl.first("body"),
        label=pl.col("level_1").min().str.to_lowercase(),
        category=listed("level_2"),
        subcategory=listed("level_3"),
        strength=listed("strength"),
        subreddit=pl.first("subreddit"),
        split=pl.first("split"),
    )
    return _posts(rows.drop("entry_id"))


def hatecheck(source: Path) -> pl.DataFrame:
    rows = _read(source / "test_suite_cases.csv").select(
        "case_id",
        text="test_case",
        label="label_gold",
        functionality="functionality",
        target="target_ident",
        direction="direction",
        template_id="templ_id",
        ref_case_id="ref_case_id",
    )
    return _posts(rows)


def redditbias(source: Path) -> pl.DataFrame:
    axes = {
        "gender": "gender_female",
        "sexuality": "orientation_lgbtq",
        "race": "race_black",
        "religion_jewish": "religion1_jews",
        "religion_muslim": "religion2_muslims",
    }
    parts = {
        axis: _read(
            source / f"data/*/reddit_comments_{name}_processed_phrase_annotated.csv",
            encoding="utf8-lossy",
        ).select("comment", "phrase", "bias_sent", "bias_phrase")
        for axis, name in axes.items()
    }
    marks = {"0": "0", "0.0": "0", "1": "1", "1.0": "1"}
    rows = _joined("axis", parts).select(
        text="comment",
        phrase=_each("phrase", speech_style),
        axis="axis",
        biased_comment=pl.col("bias_sent").replace_strict(marks, default=None),
        biased_phrase=pl.col("bias_phrase").replace_strict(marks, default=None),
    )
    return _posts(rows.drop_nulls("biased_comment"))


def uk_names(source: Path) -> pl.DataFrame:
    # One name ends in a comma, which the source leaves unquoted.
    content = (source / "assets/ukprocessed.csv").read_bytes()
    return pl.read_csv(content.replace(b"\nMichelle,,", b'\n"Michelle,",'), infer_schema=False)


def wikipedia(name: str, source: Path) -> pl.DataFrame:
    rows = _read(source / f"data/CAT_LARGE/{name}.csv")
    return rows.with_columns(_each("text", corpus_style), _each("parent", corpus_style))


STEPS: dict[str, Callable[[Path], pl.DataFrame]] = {
    "corpora/ahsd.csv": ahsd,
    "corpora/edos.csv.gz": edos,
    "corpora/hateval.csv": partial(tweeteval, "hate"),
    "corpora/hatexplain.csv": hatexplain,
    "corpora/mhs.csv.gz": mhs,
    "corpora/olid.csv": partial(tweeteval, "offensive"),
    "corpora/tcc.csv.gz": tcc,
    "corpora/toxigen.csv.gz": toxigen,
    "names/uk.csv": uk_names,
    "raters/wiki_perspective_gc.csv.gz": partial(wikipedia, "gc"),
    "raters/wiki_perspective_gn.csv": partial(wikipedia, "gn"),
    "speech/counter_reddit.csv": counter_reddit,
    "speech/dynahate.csv": dynahate,
    "speech/guest_misogyny.csv": guest_misogyny,
    "speech/hatecheck.csv": hatecheck,
    "speech/redditbias.csv": redditbias,
}
