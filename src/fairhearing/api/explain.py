"""`explain`: which words drove a verdict, in one comment or across a file."""

import logging
from collections.abc import Mapping, Sequence
from dataclasses import replace
from os import PathLike, fspath
from pathlib import Path

from fairhearing.analysis.explain.comment import CommentExplanation, explain_comment
from fairhearing.analysis.explain.corpus import FileExplanation
from fairhearing.analysis.explain.grounds import Grounds, examples_for_rules, find_grounds
from fairhearing.analysis.explain.sample import judge_by_class, judge_by_moderator, summarise
from fairhearing.analysis.explain.verdicts import ClassExplainer, ModeratorExplainer, choose_method
from fairhearing.api.explain_input import as_comment, read_sample, read_themes
from fairhearing.errors import InputError, option, require_counts
from fairhearing.moderators import Moderator, load_moderators, parse_spec
from fairhearing.moderators.loading import Specs
from fairhearing.moderators.local.acts import ActsModerator
from fairhearing.moderators.spare import SparingModerator
from fairhearing.report.pages.explain import explanation_document
from fairhearing.report.pages.explain.notice import Restriction, draft_notice, reasons
from fairhearing.report.render.html import write_report
from fairhearing.report.wording import listing
from fairhearing.runs import Comments, open_comments
from fairhearing.runs.replay import Replay
from fairhearing.speech import SpeechClassifier, load_classifier
from fairhearing.tables import Source, check_outputs, write_table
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
    action: str = "",
    rule: str = "",
    appeal: str = "",
    reported: bool = False,
    automatic: bool = False,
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
    `moderators` are explained by word deletion, unless `method` is `gradients`.

    `notice` drafts a note to a comment's author. Given the `action` taken, the `rule` and how to
    `appeal`, it is a statement of reasons; `reported` says that somebody reported the comment, and
    `automatic` that no person decided.

    Of a table or a run folder, `sample` comments get a class (from the model, the one moderator, or
    the column `label`) and `per_class` of each are explained. `out` takes each occurrence of the
    `top` words. With `guidelines`, `report` is a draft page of examples for a community's rules.
    """
    comment = as_comment(source, literal=literal)
    word_themes = read_themes(themes, theme_file)
    method = choose_method(method, moderated=bool(moderators))
    stated = (action, rule, appeal, reported, automatic)
    restriction = Restriction(*stated) if any(stated) else None
    if restriction and not notice:
        raise InputError(f"{option('action')} belongs to {option('notice', True)}. Add that.")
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
            "is for a file of comments, and no file has the name that you gave. Check the path, "
            "or leave it out.",
            {"guidelines": guidelines, "label": label, "out": out, "show_text": not show_text}
            | {"text": text, "encoding": encoding, "sheet": sheet},
        )
        loaded = load_moderators(moderators, threads=threads) if moderators else []
        explainers = [ModeratorExplainer(each, method, threads) for each in loaded]
        classifier = (
            load_classifier(model, threads) if model else _classifier_beside(loaded, threads)
        )
        result = explain_comment(
            comment, ClassExplainer(classifier, method, threads), explainers, word_themes
        )
        if notice:
            grounds = find_grounds(result, explainers, classifier)
            _advise(result, grounds, restriction)
            result = replace(result, notice=draft_notice(comment, grounds, restriction))
    else:
        _refuse("is for one comment. Give its text in place of the file.", {"notice": notice})
        require_counts(top=top, sample=sample, per_class=per_class)
        if moderators:
            _refuse(
                f"is about acts and recalls, and {option('moderators')} about a moderator's "
                "flags. Leave one out.",
                {"guidelines": guidelines, "label": label, "model": model},
            )
        comments = open_comments(source, text=text, encoding=encoding, sheet=sheet)
        rows = read_sample(comments, label, sample, seed)
        if moderators:
            moderator, stored = _one_moderator(comments, moderators, threads)
            explainer = ModeratorExplainer(moderator, method, threads, comments.ledger)
            judged = judge_by_moderator(rows, explainer, stored, per_class)
        else:
            classifier = load_classifier(model or "acts:small", threads)
            judged = judge_by_class(rows, ClassExplainer(classifier, method, threads), per_class)
        result = summarise(rows, judged, word_themes, top)
        if guidelines:
            result = replace(result, examples=examples_for_rules(result, threads))
        if out:
            write_table(result.occurrences, out, inputs=inputs)
    if guidelines and not report:
        logger.info("To save this draft as a page, add %s.", option("report", "guidelines.html"))
    if report:
        page = explanation_document(result, guidelines=guidelines)
        write_report(page, report, show_text=show_text, inputs=inputs)
    return replace(result, written=tuple(Path(path) for path in (out, report) if path))


def _classifier_beside(moderators: Sequence[Moderator], threads: int | None) -> SpeechClassifier:
    """The moderators' own classifier, which another could contradict; or else the default."""
    for each in moderators:
        if isinstance(each, SparingModerator):
            return load_classifier(each.classifier, threads, revision=each.revision)
        if isinstance(each, ActsModerator):
            return load_classifier(each.release.model, threads, revision=each.release.revision)
    return load_classifier("acts:small" if moderators else "acts", threads)


def _one_moderator(
    comments: Comments, specs: Specs, threads: int | None
) -> tuple[Moderator, Replay | None]:
    """The moderator that scores the altered comments, and its stored scores if a run has them."""
    moderator, *others = comments.load(specs, threads)
    if others:
        raise InputError(
            f"A file is explained for one moderator at a time, and these are {1 + len(others)}. "
            f"Name one, as in {option('moderators', 'panel:tcc')}."
        )
    if not isinstance(moderator, Replay):
        return moderator, None
    if spec := moderator.traits.spec:
        specs = str(
            parse_spec(spec).changed(name=moderator.name, threshold=str(moderator.threshold))
        )
    return load_moderators(specs, threads=threads)[0], moderator


def _advise(
    result: CommentExplanation, grounds: Grounds | None, restriction: Restriction | None
) -> None:
    """Tell the sender of a notice what the draft lacks."""
    if grounds is None:
        why = (
            "no moderator flagged the comment"
            if result.moderators
            else f"{result.model} finds no act or recall. Name what flagged the comment with "
            f"{option('moderators')}"
        )
        lack = "The draft rests on no check" if restriction else "There is no notice to send"
        logger.info("%s: %s.", lack, why)
    else:
        logger.info("This draft rests on an estimate. Read the comment before you send the notice.")
    if result.unread_by:
        logger.warning("%s cannot read the comment's language.", listing(result.unread_by))
    if not restriction:
        if grounds:
            logger.info(
                "If you remove or restrict the comment, the EU asks for more. Add %s, %s and %s.",
                *map(option, ("action", "rule", "appeal")),
            )
    elif grounds and grounds.speech == "recall":
        logger.warning("The comment seems to recount abuse, and not to commit it. Look again.")
    elif not (grounds and reasons(grounds)):
        logger.warning(
            "The evidence gives no reason. Say in %s why the comment breaks it.", option("rule")
        )


def _refuse(why: str, given: Mapping[str, object]) -> None:
    for name, value in given.items():
        if value:
            raise InputError(f"{option(name, False if name == 'show_text' else None)} {why}")
