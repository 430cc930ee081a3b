"""What `explain` was given: a comment or a file, a sample of that file, and a user's themes."""

import logging
import os
import re
from collections import Counter
from collections.abc import Sequence
from difflib import get_close_matches
from pathlib import Path

import polars as pl

from fairhearing.analysis.explain.sample import SampledComments
from fairhearing.errors import InputError, option
from fairhearing.runs import Comments, Run
from fairhearing.runs.shards import ROW
from fairhearing.speech import CLASSES
from fairhearing.speech.themes import built_in_themes
from fairhearing.tables import (
    Source,
    as_labels,
    as_text,
    open_table,
    seeded_keys,
    skip_reasons,
)
from fairhearing.tables.names import shown
from fairhearing.tables.reservoir import Reservoir
from fairhearing.text.topics import Topic, Topics, parse_topics

#: The most characters of a comment given alone, and of one in a file, which skips longer ones.
LONGEST_COMMENT, LONGEST_IN_FILE = 20_000, 5_000

_TABLE_ENDINGS = r"csv|tsv|txt|json|jsonl|ndjson|xlsx?|ods|parquet|gz|zst|zip|bz2|xz"
_LIKE_A_FILE = re.compile(
    rf".*\.(?:{_TABLE_ENDINGS})"
    r"|(?:\S+ ){0,3}\S*\w\.[a-z]\w{1,7}"  # a few words with some other ending
    r"|(?!https?:)\S*[/\\]\S*"
    r"|(?:\.{1,2}|~|[a-z]:)[/\\]\S.*|/\S+/.*",
    re.IGNORECASE,
)
_LONGEST_PATH = 1024
_ROWS_A_BATCH = 20_000
_SURROGATE = re.compile("[\ud800-\udfff]")

logger = logging.getLogger(__name__)


def as_comment(source: Source, *, literal: bool) -> str | None:
    """The comment that `source` is, or None if it is a table.

    A string that looks like the name of a missing file is refused, and never explained.
    """
    if not isinstance(source, str):
        if literal:
            raise InputError(
                f"{option('literal', True)} explains one comment. Give it as a string."
            )
        return None
    if not literal and len(source) <= _LONGEST_PATH:
        # Unlike pathlib's, this test does not raise for a comment that no path could be.
        if source == "-" or os.path.lexists(os.path.expanduser(source)):  # noqa: PTH111
            return None
        _refuse_missing_file(source.strip())
    if not source.strip():
        raise InputError("The comment is empty. Give its text in quotation marks, or name a file.")
    if len(source) > LONGEST_COMMENT:
        raise InputError(
            f"The comment has {len(source):,} characters, and the limit is {LONGEST_COMMENT:,}. "
            "Explain it in parts."
        )
    return _SURROGATE.sub("\N{REPLACEMENT CHARACTER}", source)


def _refuse_missing_file(name: str) -> None:
    one_word = len(name.split()) == 1
    if not (one_word or _LIKE_A_FILE.fullmatch(name)):
        return
    files = [path.name for path in Path().glob("*") if path.is_file()]
    close = [file for file in files if Path(file).stem == name]
    close += get_close_matches(name, files, n=1, cutoff=0.8)
    if close or _LIKE_A_FILE.fullmatch(name):
        cure = f"Did you mean {close[0]}?" if close else "Check the path."
        raise InputError(
            f"There is no file {shown(name, 200)}. {cure} If it is a comment, add "
            f"{option('literal', True)}."
        )
    logger.info("No file is named %s, so it is explained as a comment.", shown(name))


def read_sample(source: Comments, label: str | None, size: int, seed: int) -> SampledComments:
    """A seeded sample of the comments, in one pass and in bounded memory."""
    table, column = source.source, source.text_column
    name = str(table.folder) if isinstance(table, Run) else table.name
    label = label and table.column(label)
    reservoir, comments = Reservoir(size), 0
    skipped: Counter[str] = Counter()
    for batch in source.numbered(_ROWS_A_BATCH):
        numbers = batch[ROW].to_numpy()
        rows = pl.DataFrame({"row": numbers + 1, "text": as_text(batch[column])})
        too_long = pl.when(pl.col("text").str.len_chars() > LONGEST_IN_FILE).then(
            pl.lit("too long")
        )
        reasons = [pl.lit(skip_reasons(rows["text"])), too_long]
        if label:
            rows = rows.with_columns(verdict=as_labels(batch[label]))
            known = pl.col("verdict").is_in(CLASSES).fill_null(False)
            reasons.append(pl.when(~known).then(pl.lit("with another label or none")))
        why = rows.select(pl.coalesce(reasons)).to_series()
        kept = why.is_null().to_numpy()
        reservoir.add(rows.filter(kept), seeded_keys(numbers[kept], seed))
        skipped.update(why.drop_nulls())
        comments += int(kept.sum())
    if not comments and label:
        raise InputError(
            f"No comment in {name} has act, recall or neither in the column {shown(label)}. "
            f"Name another with {option('label')}, or leave it out to use the model's classes."
        )
    if not comments:
        raise InputError(
            f"The column {shown(column)} of {name} holds no comment of up to "
            f"{LONGEST_IN_FILE:,} characters. Name another with {option('text')}."
        )
    return SampledComments(name, reservoir.rows(), label, comments, dict(skipped))


def read_themes(theme: Topics | None, theme_file: Source | None) -> Sequence[Topic]:
    """Themes from `NAME=WORD,WORD` and a table of `theme` and `word`; or the paper's."""
    words = {topic.name: list(topic.words) for topic in parse_topics(theme or [], "theme")}
    if theme_file is not None:
        table = open_table(theme_file)
        rows = table.read([table.column("theme"), table.column("word")])
        cells = zip(
            *(as_text(series).fill_null("").str.strip_chars() for series in rows), strict=True
        )
        pairs = [(name, word) for name, word in cells if name and word]
        if not pairs:
            raise InputError(f"No row of {table.name} has both a theme and a word. Fill some in.")
        for name, word in pairs:
            words.setdefault(name, []).append(word)
    themes = [Topic(name, tuple(dict.fromkeys(own))) for name, own in words.items()]
    return themes or built_in_themes()
