"""Probe moderators with labelled cases."""

from collections.abc import Sequence
from dataclasses import replace
from os import PathLike
from pathlib import Path

import numpy as np
import polars as pl
from numpy.typing import NDArray

from fairhearing.analysis.probe.cases import Cases, read_cases
from fairhearing.analysis.probe.findings import Limit, Probe, check_limits, probe_cases
from fairhearing.analysis.probe.suite import built_in_cases
from fairhearing.errors import InputError
from fairhearing.moderators import Batch, Moderator, load_moderators, score_batch, score_texts
from fairhearing.moderators.loading import Specs, as_specs, require_columns
from fairhearing.moderators.spec import parse_spec
from fairhearing.report.pages.probe import probe_document
from fairhearing.report.render.html import write_report
from fairhearing.tables import Source, add_columns, check_outputs, open_table, write_table


def probe(
    cases: Source | None = None,
    *,
    moderators: Specs | None = None,
    text: str | None = None,
    label: str | None = None,
    group: str | None = None,
    template: str | None = None,
    max_recalls_flagged: float | None = None,
    min_acts_flagged: float | None = None,
    max_neither_flagged: float | None = None,
    out: str | PathLike[str] | None = None,
    report: str | PathLike[str] | None = None,
    show_text: bool = True,
    encoding: str | None = None,
    sheet: str | None = None,
    threads: int | None = None,
) -> Probe:
    """Measure how many recalls, acts and harmless posts each moderator flags.

    `cases` is a table with `text` and `label` (act, recall or neither), or HateCheck; by default
    it is the built-in suite. `moderators` is the built-in panel by default. A rate past one of
    the three limits is listed in the result's `breaches`. `out` takes each case with its scores.
    """
    shares = {
        "recall": max_recalls_flagged,
        "act": min_acts_flagged,
        "neither": max_neither_flagged,
    }
    limits = [Limit(name, share) for name, share in shares.items() if share is not None]
    if cases is not None:
        table = open_table(cases, encoding=encoding, sheet=sheet)
        labelled = read_cases(table, text=text, label=label, group=group, template=template)
    elif any((text, label, group, template, encoding, sheet)):
        raise InputError("Columns, encodings and sheets describe a file. Name it with --cases.")
    else:
        labelled = built_in_cases()
    check_limits(limits, labelled)
    check_outputs(tables={"--out": out}, others={"--report": report}, inputs=[cases])

    specs = as_specs(moderators) or ["panel"]
    judges = load_moderators([_completed(spec, labelled) for spec in specs], threads=threads)
    if cases is not None:
        require_columns(judges, table)
    scores = _score(judges, labelled)
    # Recorded scores are among the rows already.
    live = [judge.name for judge in judges if not judge.columns]
    columns = {name: pl.Series(scores[name], nan_to_null=True) for name in live}
    result = probe_cases(
        labelled,
        scores,
        {judge.name: judge.threshold for judge in judges},
        limits,
        rows=add_columns(labelled.rows, columns),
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


def _score(judges: Sequence[Moderator], cases: Cases) -> dict[str, NDArray[np.float64]]:
    recorded = [judge for judge in judges if judge.columns]
    live = [judge for judge in judges if not judge.columns]
    if recorded and cases.built_in:
        raise InputError(
            f"{recorded[0].name} reads recorded scores, and the built-in suite has none. "
            "Name a file that has them with --cases."
        )
    batch = Batch(cases.frame["text"], cases.rows)
    scored = [*score_batch(recorded, batch), *score_texts(live, batch.texts)]
    by_name = {judge.name: each for judge, each in zip(recorded + live, scored, strict=True)}
    return {judge.name: by_name[judge.name].values for judge in judges}
