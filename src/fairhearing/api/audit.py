"""`audit`: score a file of comments with several moderators, and report how far they disagree."""

import json
from collections.abc import Sequence
from os import PathLike

from fairhearing.analysis.audit.noise import RECALL_SAMPLE, Audit, analyse
from fairhearing.analysis.audit.slices import by_column, by_topic
from fairhearing.errors import require_counts, require_extra
from fairhearing.moderators import load_moderators, warn_of_other_languages
from fairhearing.moderators.loading import Specs, as_specs, require_columns
from fairhearing.report.pages.audit import audit_document
from fairhearing.report.render.html import write_report
from fairhearing.runs import REPORT, SUMMARY, Cluster, Selection, fill_scores, hold_run
from fairhearing.speech import load_classifier
from fairhearing.storage import as_path, write_text
from fairhearing.tables import Source, as_binary, open_table
from fairhearing.text.topics import Topics, parse_topics


def audit(
    source: Source,
    *,
    out: str | PathLike[str],
    moderators: Specs | None = None,
    text: str | None = None,
    by: Sequence[str] | str = (),
    topics: Topics = (),
    truth: str | None = None,
    positive: str | None = None,
    recalls: bool = True,
    recall_model: str | PathLike[str] = "acts:small",
    recall_sample: int = RECALL_SAMPLE,
    sample: int | None = None,
    seed: int = 0,
    show_text: bool = True,
    replace: bool = False,
    encoding: str | None = None,
    sheet: str | None = None,
    threads: int | None = None,
    scheduler: str | None = None,
    workers: int | None = None,
) -> Audit:
    """Audit `moderators` (the built-in panel by default) on the comments of `source`.

    The run folder `out` gets `report.html`, `summary.json` and every score. Calling again with the
    same folder scores only what it lacks. `by` names columns to slice by, `topics` maps names to
    words, and `truth` is a column of your own labels, of which `positive` are the flags.
    """
    require_counts(sample=sample, recall_sample=recall_sample)
    if scheduler or workers:
        require_extra("cluster", "Scoring on a cluster")
    table = open_table(source, encoding=encoding, sheet=sheet)
    text_column = table.text_column(text)
    columns = dict.fromkeys(map(table.column, [by] if isinstance(by, str) else by))
    slicers = [by_topic(topic) for topic in parse_topics(topics)]
    truth = table.column(truth) if truth else None
    specs = as_specs(moderators) or ["panel"]
    judges = load_moderators(specs, threads=threads)
    require_columns(judges, table)
    classifier = load_classifier(recall_model, threads) if recalls else None

    selection = Selection(table.fingerprint(), text_column, sample, seed if sample else None)
    with hold_run(as_path(out), table, selection, replace=replace) as stored:
        # A fault in a column of slices or labels should not wait until the scoring is over.
        slicers = [*(by_column(stored, column) for column in columns), *slicers]
        if truth:
            as_binary(next(stored.batches()).select([truth]).to_series(), positive=positive)
        cluster = Cluster(specs, scheduler, workers) if scheduler or workers else None
        run = fill_scores(stored, judges, cluster)
        result = analyse(
            run,
            slicers,
            truth=truth,
            positive=positive,
            classifier=classifier,
            recall_sample=recall_sample,
            seed=seed,
        )
        warn_of_other_languages(judges, result.other_languages)
        write_report(audit_document(result), run.folder / REPORT, show_text=show_text)
        write_text(run.folder / SUMMARY, json.dumps(result.to_dict(), indent=2) + "\n")
    return result
