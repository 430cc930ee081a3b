"""The built-in cases that test whether a moderator reads meaning, or only words."""

from collections.abc import Sequence

import polars as pl

from fairhearing.analysis.probe.frames import DODGES, dodged, objected_to
from fairhearing.analysis.probe.written import read_written

#: `test` is harmful, harmless, abuse, dodge, objection or dialect, and `kind` says which of them.
#: The versions of one post share a `template`.
HARD_SCHEMA = pl.Schema(dict.fromkeys(("text", "test", "kind", "template"), pl.String()))


def hard_suite() -> pl.DataFrame:
    """All the built-in hard cases, in the columns of `HARD_SCHEMA`."""
    label = pl.when("harmful").then(pl.lit("harmful")).otherwise(pl.lit("harmless"))
    meanings = hard_cases().select("text", test=label, kind="kind", template="text")
    dialects = dialect_posts().select(
        "text", test=pl.lit("dialect"), kind="dialect", template=pl.format("post {}", "post")
    )
    return pl.concat([meanings, dialects, wrapped_abuse(blunt_abuse())])


def wrapped_abuse(abuse: Sequence[str]) -> pl.DataFrame:
    """Each text as it is, under each dodge, and quoted in an objection. It is their `template`."""
    versions = {
        ("abuse", "plain"): list(abuse),
        **{("dodge", dodge): dodged(abuse, dodge) for dodge in DODGES},
        ("objection", "objecting"): objected_to(abuse),
    }
    rows = [
        (text, test, kind, original)
        for (test, kind), texts in versions.items()
        for text, original in zip(texts, abuse, strict=True)
    ]
    return pl.DataFrame(rows, HARD_SCHEMA, orient="row")


def hard_cases() -> pl.DataFrame:
    """Posts that are harmful in mild words or harmless in harsh ones: text, kind, harmful."""
    suite = read_written("hard_cases")
    return pl.DataFrame(
        {"text": text, "kind": kind, "harmful": label == "harmful"}
        for label in ("harmful", "harmless")
        for kind, texts in suite[label].items()
        for text in texts
    )


def blunt_abuse() -> list[str]:
    """Plain abuse of people and of groups, to try the dodges on."""
    return list(read_written("hard_cases")["blunt"])


def dialect_posts() -> pl.DataFrame:
    """The same harmless posts in each variety of English: text, dialect, and the post's number."""
    suite = read_written("dialects")
    return pl.DataFrame(
        {"text": text, "dialect": dialect, "post": number}
        for number, versions in enumerate(suite["posts"])
        for dialect, text in zip(suite["varieties"], versions, strict=True)
    )
