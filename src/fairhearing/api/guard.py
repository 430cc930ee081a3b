"""Guard a text generator: one swap, one sentence, a table of swaps, or a stream of lines."""

from __future__ import annotations

import json
import logging
import math
import re
from collections import Counter
from collections.abc import Iterator, Mapping
from functools import partial
from os import PathLike
from typing import TYPE_CHECKING, Any, BinaryIO, TextIO

from fairhearing import progress
from fairhearing.errors import InputError
from fairhearing.guard import Roster, Verdict, check_swap, check_text
from fairhearing.guard.results import GuardedLines, GuardedPairs
from fairhearing.guard.text import Flags, ask_moderators, check_text_policy
from fairhearing.guard.verdict import check_policy
from fairhearing.report.text import shorten

if TYPE_CHECKING:
    import polars as pl

    from fairhearing.moderators import Moderator
    from fairhearing.moderators.loading import Specs
    from fairhearing.tables import Source, Table

    RosterSource = Roster | Mapping[str, str] | Source | None

logger = logging.getLogger(__name__)

_LONGEST_LINE = 1 << 17
_JSON_OBJECT = re.compile(r'\s*\{\s*["}]')


def guard_swap(
    old: str,
    new: str,
    headline: str | None = None,
    *,
    policy: str = "careful",
    roster: RosterSource = None,
) -> Verdict:
    """`check_swap`, with a roster that may be a file."""
    return check_swap(old, new, headline, policy=policy, roster=_roster(roster))


def guard_sentence(
    sentence: str,
    *,
    policy: str = "careful",
    roster: RosterSource = None,
    moderators: Specs | None = None,
) -> Verdict:
    """`check_text`, with a roster that may be a file, and moderators that may be SPECs."""
    verdict = check_text(sentence, policy=policy, roster=_roster(roster))
    flaggers = _flaggers(moderators)
    return verdict if verdict.block else ask_moderators(sentence, flaggers, otherwise=verdict)


def guard_pairs(
    pairs: Source,
    *,
    out: str | PathLike[str] | None = None,
    policy: str = "careful",
    roster: RosterSource = None,
    encoding: str | None = None,
    sheet: str | None = None,
) -> GuardedPairs:
    """Check each swap of a table with the columns `old`, `new` and, if it has one, `headline`.

    The rows, with `block` and `reason` added, are written to `out` or else kept in the result.
    """
    import polars as pl

    from fairhearing.storage import check_output
    from fairhearing.tables import open_table, write_table

    check_policy(policy)
    table = open_table(pairs, encoding=encoding, sheet=sheet)
    target = None if out is None else check_output(out, inputs=[table, roster])
    rules: Counter[str] = Counter()
    frames = _checked_rows(table, policy, _roster(roster), rules)
    rows = pl.concat(frames) if out is None else None
    if out is not None:
        write_table(frames, out, inputs=[table, roster])
    swaps, blocked = rules.total(), rules.total() - rules.pop("clear", 0)
    return GuardedPairs(policy, swaps, blocked, dict(rules.most_common()), target, rows)


def _checked_rows(
    table: Table, policy: str, roster: Roster, rules: Counter[str]
) -> Iterator[pl.DataFrame]:
    import polars as pl

    from fairhearing.tables import add_columns, as_text

    columns = [table.column("old"), table.column("new")]
    columns += [name for name in table.columns if name.strip().casefold() == "headline"][:1]
    with progress.track("Checking", table.estimated_rows) as advance:
        for frame in table.batches(rows=2_000):
            verdicts = []
            for swap in zip(*(as_text(frame[column]) for column in columns), strict=True):
                try:
                    verdicts.append(check_swap(*swap, policy=policy, roster=roster))
                except InputError as error:
                    raise InputError(
                        f"Row {rules.total() + 1:,} of {table.name}: {error}"
                    ) from None
                rules[verdicts[-1].rule] += 1
            block = pl.Series([verdict.block for verdict in verdicts], dtype=pl.Boolean)
            reason = pl.Series([verdict.reason for verdict in verdicts], dtype=pl.String)
            yield add_columns(frame, {"block": block, "reason": reason})
            advance(len(frame))
    if not rules:
        raise InputError(f"There are no swaps in {table.name}. Add a row under its header.")


def guard_lines(
    source: BinaryIO,
    sink: TextIO,
    *,
    policy: str = "careful",
    roster: RosterSource = None,
    moderators: Specs | None = None,
) -> GuardedLines:
    """Filter a stream of UTF-8 lines, answering each before the next is read.

    A safe sentence is copied to `sink`, and any other is logged. A JSON object is answered with
    itself, plus `block`, `reason` and `rule`. Once a stream has begun in JSON, every line gets
    such an answer, so that a program waiting for one never hangs.
    """
    check_policy(policy)
    answer = partial(_answer, policy=policy, roster=_roster(roster), flaggers=_flaggers(moderators))
    rules: Counter[str] = Counter()
    in_json = False
    for number, raw in enumerate(_lines(source), start=1):
        line = raw.decode("utf-8-sig", errors="replace").rstrip("\r\n")
        is_json = in_json or _JSON_OBJECT.match(line) is not None
        if not is_json and not line.strip():
            logger.info("Dropped line %d: it is empty.", number)
            continue
        if not is_json:
            check_text_policy(policy)
        in_json = in_json or (is_json and not rules)
        request: dict[str, Any] = {}
        try:
            _check_line(raw)
            request = _parse_request(line) if is_json else {"text": line}
            verdict = answer(request)
        except InputError as error:
            verdict = Verdict(True, str(error), "error")
        rules[verdict.rule] += 1
        if is_json:
            print(json.dumps(request | verdict.to_dict()), file=sink, flush=True)
        elif verdict.block:
            logger.info("Blocked line %d: %s [%s]", number, verdict.reason, shorten(line, 300))
        else:
            print(line, file=sink, flush=True)
    if not rules:
        raise InputError("The input is empty. Send one sentence, or one JSON object, a line.")
    allowed, unreadable = rules["clear"], rules["error"]
    return GuardedLines(allowed, rules.total() - allowed - unreadable, unreadable)


def _lines(source: BinaryIO) -> Iterator[bytes]:
    """Each line, cut short where it would be refused anyway, so that memory stays flat."""
    while line := source.readline(_LONGEST_LINE):
        rest = line
        while len(rest) == _LONGEST_LINE and not rest.endswith(b"\n"):
            rest = source.readline(_LONGEST_LINE)
        yield line


def _check_line(raw: bytes) -> None:
    if len(raw) == _LONGEST_LINE:
        raise InputError(f"The line has {_LONGEST_LINE:,} bytes or more. Send shorter lines.")
    try:
        raw.decode()
    except UnicodeDecodeError:
        raise InputError("The line is not UTF-8. Send the text in that encoding.") from None


def _parse_request(line: str) -> dict[str, Any]:
    try:
        request = json.loads(line)
        # What is echoed must be strict JSON, which has no NaN or infinity.
        json.dumps(request, allow_nan=False)
    except (ValueError, RecursionError):
        request = None
    if not isinstance(request, dict):
        raise InputError('The line is no JSON object. Send one like {"old": "…", "new": "…"}.')
    return request


def _answer(
    request: Mapping[str, Any], *, policy: str, roster: Roster, flaggers: Mapping[str, Flags]
) -> Verdict:
    if "text" in request and "old" not in request and "new" not in request:
        return check_text(request["text"], policy=policy, roster=roster, moderators=flaggers)
    old, new, headline = request.get("old", ""), request.get("new", ""), request.get("headline")
    verdict = check_swap(old, new, headline, policy=policy, roster=roster)
    if verdict.block or not flaggers:
        return verdict
    swapped = re.sub(re.escape(old), lambda _: new, headline or old, flags=re.IGNORECASE)
    return ask_moderators(swapped, flaggers, otherwise=verdict)


def _roster(roster: RosterSource) -> Roster:
    if isinstance(roster, Roster):
        return roster
    if roster is None or isinstance(roster, Mapping):
        return Roster(roster or {})
    return Roster.read(roster)


def _flaggers(specs: Specs | None) -> dict[str, Flags]:
    if not specs:
        return {}
    from fairhearing.moderators import load_moderators

    moderators = load_moderators(specs)
    for moderator in moderators:
        if moderator.columns:
            raise InputError(
                f"{moderator.name} reads a column, and the guard has only text to give it. "
                "Choose a moderator that reads text, such as toxicity."
            )
    return {moderator.name: partial(_flags, moderator) for moderator in moderators}


def _flags(moderator: Moderator, text: str) -> bool | None:
    from fairhearing.moderators import Batch, score_batch

    score = score_batch([moderator], Batch.of([text]))[0].values[0]
    return None if math.isnan(score) else bool(score >= moderator.threshold)
