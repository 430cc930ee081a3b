"""`explain`: which words drove a verdict, in one comment or across a file."""

import logging
from collections.abc import Mapping, Sequence
from dataclasses import replace
from os import PathLike, fspath
from pathlib import Path

from fairhearing.analysis.explain.comment import CommentExplanation, explain_comment
from fairhearing.analysis.explain.corpus import FileExplanation
from fairhearing.analysis.explain.sample import judge_by_class, judge_by_moderator, summarise
from fairhearing.analysis.explain.verdicts import ClassExplainer, choose_method
from fairhearing.api.explain_input import as_comment, read_sample, read_themes
from fairhearing.errors import InputError, option, require_counts
from fairhearing.moderators import Moderator, load_moderators
from fairhearing.moderators.loading import Specs
from fairhearing.report.pages.explain import explanation_document
from fairhearing.report.pages.explain.notice import draft_notice
from fairhearing.report.render.html import write_report
from fairhearing.speech import load_classifier
from fairhearing.tables import Source, check_outputs, open_table, write_table
from fairhearing.text.topics import Topics

logger = logging.getLogger(__name__)


def explain(
    source: Source,
    *,
    moderators: Specs | None = None,
    model: str | PathLike[str] | None = None,
    method: str | None = None,
    literal: bool = False,
    notice: bool = False,
    guidelines: bool = False,
    themes: Topics | None = None,
    theme_file: Source | None = None,
    label: str | None = None,
    top: int = 40,
    sample: int = 2000,
    per_class: int = 100,
    seed: int = 0,
    out: str | PathLike[str] | None = None,
    report: str | PathLike[str] | None = None,
    show_text: bool = True,
    text: str | None = None,
    encoding: str | None = None,
    sheet: str | None = None,
    threads: int | None = None,
) -> CommentExplanation | FileExplanation:
    """Show which words drove the verdict on a comment, or which tell each class of a table.

    A string that names a file is read as one, so pass `literal=True` with other people's text.
    `model` tells acts from recalls: by default `acts` for a comment alone, else `acts:small`.
    `moderators` are explained by word deletion. `notice` drafts a note to a comment's author.

    Of a table, `sample` comments get a class (from the model, the one moderator, or the column
    `label`) and `per_class` of each are explained. `out` takes each occurrence of the `top` words.
    With `guidelines`, `report` is a page of examples by theme, for a community's rules.
    """
    comment = as_comment(source, literal=literal)
    word_themes = read_themes(themes, theme_file)
    judges = load_moderators(moderators, threads=threads) if moderators else []
    name = fspath(model or _default_model(judges, alone=comment is not None))
    method = choose_method(method, name, moderated=bool(judges))
    inputs = [theme_file, source if comment is None else None]
    if out and Path(out).suffix.lower() in (".html", ".htm"):
        raise InputError(
            f"{option('out')} takes a table of occurrences. For a page, write "
            f"{option('report', fspath(out))}."
        )
    check_outputs(tables={option("out"): out}, others={option("report"): report}, inputs=inputs)

    result: CommentExplanation | FileExplanation
    if comment is not None:
        _refuse(
            {
                option("guidelines"): guidelines,
                option("label"): label,
                option("out"): out,
                option("show_text", False): not show_text,
            }
            | {option("text"): text, option("encoding"): encoding, option("sheet"): sheet},
            "is for a file of comments, and no file has the name that you gave. Check the path, "
            "or leave it out.",
        )
        explainer = ClassExplainer(load_classifier(name, threads), method, threads)
        result = explain_comment(comment, explainer, judges, word_themes)
        if notice:
            result = _with_notice(result)
    else:
        _refuse(
            {option("notice"): notice}, "is for one comment. Give its text in place of the file."
        )
        require_counts(top=top, sample=sample, per_class=per_class)
        if judges:
            _check_one(judges)
            _refuse(
                {option("guidelines"): guidelines, option("label"): label, option("model"): model},
                f"is about acts and recalls, and {option('moderators')} about a moderator's "
                "flags. Leave one out.",
            )
        table = open_table(source, encoding=encoding, sheet=sheet)
        rows = read_sample(table, text, label, sample, seed)
        if judges:
            judged = judge_by_moderator(rows, judges[0], per_class)
        else:
            explainer = ClassExplainer(load_classifier(name, threads), method, threads)
            judged = judge_by_class(rows, explainer, per_class)
        result = summarise(rows, judged, word_themes, top)
        if out:
            write_table(result.occurrences, out, inputs=inputs)
    if guidelines and not report:
        logger.info("To save this draft as a page, add %s.", option("report", "guidelines.html"))
    if report:
        page = explanation_document(result, guidelines=guidelines)
        write_report(page, report, show_text=show_text, inputs=inputs)
    return replace(result, written=tuple(Path(path) for path in (out, report) if path))


def _default_model(moderators: Sequence[Moderator], *, alone: bool) -> str:
    if alone and not moderators:
        return "acts"
    # Beside a moderator that tells acts from recalls itself, another model could contradict it.
    own = (getattr(moderator, "classifier", None) for moderator in moderators)
    return next((name for name in own if isinstance(name, str)), "acts:small")


def _with_notice(result: CommentExplanation) -> CommentExplanation:
    draft = draft_notice(result)
    chance = f"{result.model} gives “{result.speech}” {result.probabilities[result.speech]:.0%}"
    if draft:
        logger.info(
            "This draft rests on an estimate (%s). Read the comment before you send it.", chance
        )
    elif result.moderators:
        logger.info("No moderator flagged this comment, so there is no notice to send.")
    else:
        logger.info(
            "There is no notice to send: %s. Name what flagged the comment with %s.",
            chance,
            option("moderators"),
        )
    return replace(result, notice=draft)


def _refuse(options: Mapping[str, object], why: str) -> None:
    for flag, value in options.items():
        if value:
            raise InputError(f"{flag} {why}")


def _check_one(moderators: Sequence[Moderator]) -> None:
    if len(moderators) > 1:
        raise InputError(
            f"A file is explained for one moderator at a time, and these are {len(moderators)}. "
            f"Name one, as in {option('moderators', 'panel:tcc')}."
        )
