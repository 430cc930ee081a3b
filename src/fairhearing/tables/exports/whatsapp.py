"""A WhatsApp chat, as Android and iOS export it. The phone's language shapes its dates."""

import re
from collections.abc import Iterator
from pathlib import PurePath

from fairhearing.tables.decoding import TextFile
from fairhearing.tables.exports.reading import DELETED, MEDIA, NOTICE, ExportRow, Reading, Record
from fairhearing.tables.formats.cursor import lines
from fairhearing.tables.limits import MAX_ROW_BYTES, row_too_long

_MARK = "\u200e"  # iOS puts this invisible character before whatever no person wrote
_MARKS = "\u200e\u200f\u202a\u202c\ufeff"
_AFTERNOON = r"p\.?\s?m\.?|nachm\.|下午|晚上|午後|오후|م"
_HALF_DAY = rf"{_AFTERNOON}|a\.?\s?m\.?|vorm\.|上午|凌晨|午前|오전|ص"
_START = re.compile(
    rf"(?i)[{_MARKS}]*(?P<ios>\[)?"
    r"(?!\d{4}-\d\d-\d\d \d\d:\d\d:\d\d - )"  # as a program's log starts its lines
    rf"(?P<date>\d{{1,4}}\u200f?[./-] ?\d\d?\u200f?[./-] ?\d{{1,4}})\.?[,،]?\s"
    r"(?:[^\W\d]{1,3}\.?\s)??"  # a word for "at"
    rf"(?:(?P<before>{_HALF_DAY})\s?)?(?P<clock>\d\d?[:.]\d\d(?:[:.]\d\d)?)"
    rf"(?:\s?(?P<after>{_HALF_DAY}))?(?(ios)\] ?|\s[-–]\s)"
)
# A name may quote a nickname. A colon inside quotes is in a notice, as of a group's new name.
_SENDER = re.compile(r'((?:[^:"“„«\n]|["“„«][^:"“”»\n]{0,50}["“”»]){1,100}):(?:\s|$)')
_STUB = re.compile(
    r"(?im)<[^<>\n]{0,30}"
    r"(?:\b(?:(?:multi)?m[eéí]d(?:ia|ien|ya)|медиа|omit|omis)|媒体|媒體|メディア)[^<>\n]{0,30}>"
    r"|<[^<>:\n]{1,30}: [^<>\n]{1,200}\.\w{2,5}>|^[^\n]{1,200}\.\w{2,5} \((?:file attached|"
    r"Datei angehängt|archivo adjunto|fichier joint|arquivo anexado|file allegato)\)|\Anull\Z"
    r"|(?:\A|\u200e)(?:image|video|audio|sticker|GIF|document|Contact card) omitted\Z"
    r"|\A(?:location: https://maps\.google\.com/\S*|live location shared)\Z"
)
_AUTOMATIC = re.compile(r"Missed (?:group )?(?:voice|video) call|Waiting for this message.*")
_EDITED = re.compile(r"(?i)\u200e?<[^<>]{0,30}\b(?:edit|bearbeitet|modifi|bewerkt)[^<>]{0,30}>$")
_DELETED = re.compile(
    r"(?:This message was deleted|You deleted this message|Diese Nachricht wurde gelöscht"
    r"|Du hast diese Nachricht gelöscht|Se eliminó este mensaje|Eliminaste este mensaje"
    r"|Ce message a été supprimé|Vous avez supprimé ce message|Mensagem apagada"
    r"|Questo messaggio è stato eliminato|Dit bericht is verwijderd)(?: by admin.*)?\.?"
)


def holds(head: str) -> bool:
    first = head.lstrip().splitlines()[:200]
    starts = [_START.match(line) for line in first]
    return bool(starts[0]) and any(s and _SENDER.match(s.string, s.end()) for s in starts)


def comments(text: TextFile, reading: Reading) -> Iterator[Record]:
    reading.converted = True
    day_first = _is_day_first(text)
    chat = PurePath(reading.file.label or text.name).stem
    for start, message in _messages(text):
        sender = _SENDER.match(message)
        body = _EDITED.sub("", message[sender.end() :].strip()) if sender else ""
        written = _STUB.sub("", body).strip(_MARKS + " \n")
        is_automatic = start["ios"] and body.startswith(_MARK) and body[1:2] != "@"
        is_attachment = start["ios"] and start.string.startswith(_MARK)
        if _DELETED.fullmatch(written):
            reading.skip(DELETED)
        elif sender and (not written or (is_attachment and is_automatic)):
            reading.skip(MEDIA)
        elif not sender or is_automatic or _AUTOMATIC.fullmatch(written):
            reading.skip(NOTICE)
        else:
            time, author = _time(start, day_first), sender[1].strip(_MARKS + "~\u202f ")
            own = {"text": written, "author": author}
            yield ExportRow(own, id=reading.new_id(), parent=None, time=time, thread=chat)


def _messages(text: TextFile) -> Iterator[tuple[re.Match[str], str]]:
    """Each message's date, and all that follows it up to the next date of the same style."""
    start, held, size = None, [], 0
    for number, line in enumerate(lines(text), start=1):
        found = _START.match(line)
        if found and (start is None or found["ios"] == start["ios"]):
            if start:
                yield start, "\n".join(held)
            start, held, size = found, [line[found.end() :]], 0
        else:
            held.append(line)
            if (size := size + len(line) + 1) > MAX_ROW_BYTES:
                raise row_too_long(text.name, number)
    if start:
        yield start, "\n".join(held)


def _numbers(written: str) -> list[int]:
    return [int(digits) for digits in re.findall(r"\d+", written)]


def _is_day_first(text: TextFile) -> bool:
    """Told by a day past the 12th. Failing that, a chat runs on by days rather than by months."""
    firsts, seconds, is_american = set(), set(), False
    for start, _ in _messages(text):
        first, second, _ = _numbers(start["date"])
        if max(first, second) > 12 or "." in start["date"]:
            return second <= 12
        firsts.add(first)
        seconds.add(second)
        is_american = start["after"] in ("AM", "PM")
    day_first = len(firsts) > len(seconds) if len(firsts) != len(seconds) else not is_american
    if len(firsts | seconds) > 1:
        order = "day/month" if day_first else "month/day"
        text.file.tell(f"its dates do not tell the day from the month; taking them as {order}.")
    return day_first


def _time(start: re.Match[str], day_first: bool) -> str:
    first, second, third = _numbers(start["date"])
    day, month, year = (first, second, third) if day_first else (second, first, third)
    if first > 31:
        year, month, day = first, second, third
    hour, minute, seconds = [*_numbers(start["clock"]), 0][:3]
    if half := start["before"] or start["after"]:
        hour = hour % 12 + 12 * bool(re.fullmatch(_AFTERNOON, half, re.IGNORECASE))
    return f"{year + 2000 * (year < 100)}-{month:02}-{day:02} {hour:02}:{minute:02}:{seconds:02}"
