"""`fairhearing.sample`: pick comments for people to rate."""

from collections.abc import Sequence
from dataclasses import replace
from os import PathLike
from pathlib import Path

from fairhearing.analysis.align.reading.layout import listed
from fairhearing.analysis.sample.by_search import sample_search
from fairhearing.analysis.sample.drawing import Sample
from fairhearing.analysis.sample.from_run import sample_run
from fairhearing.errors import InputError, option, require_counts
from fairhearing.runs import open_run
from fairhearing.storage import as_path
from fairhearing.tables import Source, check_table_output, open_table, read_text, write_table
from fairhearing.text.topics import Topic, Topics, parse_topics

_USUAL_SIZE = 200


def sample(
    source: Source,
    *,
    out: str | PathLike[str] | None = None,
    size: int | None = None,
    where: str | Sequence[str] = (),
    by: str | Sequence[str] = (),
    strata: str | Sequence[str] = (),
    topics: Topics = (),
    keywords: str | Sequence[str] = (),
    keywords_file: str | PathLike[str] | None = None,
    community: str | Sequence[str] = (),
    community_column: str | None = None,
    text: str | None = None,
    seed: int = 0,
    encoding: str | None = None,
    sheet: str | None = None,
) -> Sample:
    """Draw a seeded sample from a run folder, or search a file of posts for keywords.

    From a run folder, `size` comments (200 by default) are drawn evenly over the `strata` (`none`,
    `few`, `half` or `most` of the moderators flagged it), crossed with `topics` and the columns
    `by`. With `where`, such as `"flagged:tcc"`, they are the comments behind one of the audit's
    figures. From a file, they are the posts that hold one of `keywords` and belong to a
    `community`. Those two gather all that match, unless `size` is given.

    The result's `rows`, which `out` also receives, begin with `item`, `text` and a `weight`: the
    number of comments that the row stands for.
    """
    require_counts(size=size)
    conditions = [where] if isinstance(where, str) else list(where)
    words = listed(keywords)
    if keywords_file:
        lines = map(str.strip, read_text(keywords_file).split("\n"))
        words += [line for line in lines if line and not line.startswith("#")]

    if isinstance(source, str | PathLike) and as_path(source).is_dir():
        if words or community or text:
            raise InputError(
                f"{option('keywords')}, {option('community')} and {option('text')} search a file "
                f"of posts. For a run folder, use {option('topics')} or {option('by')}."
            )
        run = open_run(source)
        inputs = [*filter(Path.is_file, run.folder.rglob("*")), run.manifest.input]
        if out:
            check_table_output(out, inputs=inputs)
        result = sample_run(
            run,
            size=size if conditions else size or _USUAL_SIZE,
            where=conditions,
            strata=[name.lower() for name in listed(strata)],
            by=listed(by),
            topics={topic.name: topic.matches for topic in parse_topics(topics)},
            seed=seed,
        )
    else:
        table = open_table(source, encoding=encoding, sheet=sheet)
        if not words or strata or topics or conditions:
            raise InputError(
                f"To search {table.name}, give {option('keywords')}. To sample by condition, "
                "stratum or topic, name the folder that `fairhearing audit` wrote."
            )
        if out:
            check_table_output(out, inputs=[table, keywords_file])
        result = sample_search(
            table,
            keywords={word: Topic(word, (word,)).matches for word in words},
            any_keyword=Topic("any", tuple(words)).matches,
            communities=listed(community),
            community_column=community_column,
            text=text,
            by=listed(by),
            size=size,
            seed=seed,
        )
    if not out:
        return result
    write_table(result.rows, out)
    return replace(result, written=[Path(out)])
