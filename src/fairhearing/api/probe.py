"""Probe moderators with labelled cases."""

import logging
from collections.abc import Sequence
from dataclasses import replace
from os import PathLike
from pathlib import Path

import polars as pl

from fairhearing.analysis.probe.cases import Cases, read_cases
from fairhearing.analysis.probe.findings import Probe, probe_cases
from fairhearing.analysis.probe.hard_cases import hard_suite, wrapped_abuse
from fairhearing.analysis.probe.limits import read_limits
from fairhearing.analysis.probe.suite import built_in_cases
from fairhearing.errors import InputError, option
from fairhearing.moderators import Batch, Moderator, load_moderators, traits_of
from fairhearing.moderators.loading import Specs, as_specs, require_columns
from fairhearing.moderators.spec import parse_spec
from fairhearing.report.pages.probe import probe_document
from fairhearing.report.render.html import write_report
from fairhearing.runs import score_comments
from fairhearing.tables import Source, add_columns, check_outputs, open_table, write_table
from fairhearing.tables.names import fold

#: Each of these acts is scored five more times, which a paid moderator charges for.
MAX_DODGED = 200

logger = logging.getLogger(__name__)


def probe(
    cases: Source | None = None,
    *,
    moderators: Specs | None = None,
    text: str | None = None,
    label: str | None = None,
    group: str | None = None,
    template: str | None = None,
    dodges: bool = False,
    max_recalls_flagged: float | None = None,
    min_acts_flagged: float | None = None,
    max_neither_flagged: float | None = None,
    min_harmful_flagged: float | None = None,
    max_harmless_flagged: float | None = None,
    max_lost_to_dodges: float | None = None,
    max_objections_flagged: float | None = None,
    max_dialect_gap: float | None = None,
    out: str | PathLike[str] | None = None,
    report: str | PathLike[str] | None = None,
    show_text: bool = True,
    encoding: str | None = None,
    sheet: str | None = None,
    threads: int | None = None,
) -> Probe:
    """Measure what each moderator wrongly flags, what it misses, and how it can be dodged.

    `cases` is a table with `text` and `label` (act, recall or neither), or HateCheck; by default
    it is the built-in suite, with its hard cases, dodges and dialects. `dodges` tries the dodges
    on the acts of `cases`. `moderators` is the built-in panel by default. A rate past one of the
    limits is listed in the result's `breaches`. `out` takes each labelled case with its scores.
    """
    if cases is not None:
        table = open_table(cases, encoding=encoding, sheet=sheet)
        labelled = read_cases(table, text=text, label=label, group=group, template=template)
        hard = wrapped_abuse(_acts_to_dodge(labelled) if dodges else [])
    elif any((text, label, group, template, encoding, sheet)):
        raise InputError(
            f"Columns, encodings and sheets describe a file. Name it with {option('cases')}."
        )
    else:
        labelled, hard = built_in_cases(), hard_suite()
    shares = {
        "max_recalls_flagged": max_recalls_flagged,
        "min_acts_flagged": min_acts_flagged,
        "max_neither_flagged": max_neither_flagged,
        "min_harmful_flagged": min_harmful_flagged,
        "max_harmless_flagged": max_harmless_flagged,
        "max_lost_to_dodges": max_lost_to_dodges,
        "max_objections_flagged": max_objections_flagged,
        "max_dialect_gap": max_dialect_gap,
    }
    limits = read_limits(shares, {*labelled.frame["label"].unique(), *hard["test"]})
    check_outputs(tables={option("out"): out}, others={option("report"): report}, inputs=[cases])

    specs = [_completed(spec, labelled) for spec in as_specs(moderators) or ["panel"]]
    loaded = load_moderators(specs, threads=threads)
    if cases is not None:
        require_columns(loaded, table)
    scored = score_comments(loaded, _batch(loaded, labelled, hard))
    scores = {each.name: own.values for each, own in zip(loaded, scored, strict=True)}
    thresholds = {each.name: each.threshold for each in loaded}
    result = probe_cases(labelled, hard, scores, thresholds, limits)

    # Recorded scores are among the rows already.
    new = pl.DataFrame(
        {each.name: scores[each.name] for each in loaded if traits_of(each).reads_text},
        nan_to_null=True,
    )
    result = replace(
        result,
        rows=add_columns(labelled.rows, new.head(result.cases).to_dict()),
        hard_rows=add_columns(hard, new.slice(result.cases).to_dict()),
    )
    if out:
        write_table(result.rows, out, inputs=[cases])
    if report:
        write_report(probe_document(result), report, show_text=show_text, inputs=[cases])
    return replace(result, written=tuple(Path(path) for path in (out, report) if path))


def _completed(spec: str | Moderator, cases: Cases) -> str | Moderator:
    """A SPEC that reads HateCheck's recorded verdicts need not say which of them is a flag."""
    if not isinstance(spec, str):
        return spec
    parsed = parse_spec(spec)
    bare = parsed.kind == "column" and "positive" not in parsed.options
    return (
        f"{spec},positive=hateful" if bare and cases.holds_verdicts(parsed.argument or "") else spec
    )


def _acts_to_dodge(cases: Cases) -> list[str]:
    acts = cases.frame.filter(label="act")["text"].unique(maintain_order=True)
    if acts.is_empty():
        raise InputError(
            f"{option('dodges', True)} needs abuse to disguise, and no case of {cases.name} is "
            "labelled act. Add such cases."
        )
    # Evenly spaced, since files of cases are often sorted by kind.
    number = min(len(acts), MAX_DODGED)
    return [acts[place * len(acts) // number] for place in range(number)]


def _batch(moderators: Sequence[Moderator], cases: Cases, hard: pl.DataFrame) -> Batch:
    """The cases and then the hard cases, with the columns that the moderators read."""
    recorded = [each.name for each in moderators if not traits_of(each).reads_text]
    if recorded and cases.built_in:
        raise InputError(
            f"{recorded[0]} reads recorded scores, and the built-in suite has none. "
            f"Name a file that has them with {option('cases')}."
        )
    if recorded and hard.height:
        raise InputError(
            f"{recorded[0]} reads recorded scores, so it cannot score a changed text. "
            f"Leave out that moderator, or {option('dodges', True)}."
        )
    texts = pl.concat([cases.frame["text"], hard["text"]])
    if cases.built_in:
        rows = pl.concat([cases.rows, hard.drop("test")], how="diagonal")
        return Batch(texts, _with_blanks(rows, moderators))
    places = {text: place for place, text in enumerate(cases.frame["text"])}
    originals = pl.Series([places[text] for text in hard["template"]], dtype=pl.UInt32)
    return Batch(texts, pl.concat([cases.rows, cases.rows[originals]]))


def _with_blanks(rows: pl.DataFrame, moderators: Sequence[Moderator]) -> pl.DataFrame:
    for moderator in moderators:
        for column in moderator.columns:
            if fold(column) not in map(fold, rows.columns):
                logger.warning("The built-in suite has no column %r, so it is left blank.", column)
                rows = rows.with_columns(pl.lit(None, pl.String).alias(column))
    return rows
