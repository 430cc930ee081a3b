"""Google's batch format: HTTP messages inside `multipart/mixed`."""

import json
import re
import secrets
from collections.abc import Iterable, Mapping
from dataclasses import dataclass
from email.message import Message
from http import HTTPStatus
from typing import Any

from fairhearing.web.moderation.refusal import Refusal

MOST_PARTS = 1_000

_BLANK_LINE = re.compile(rb"(?:^|\r?\n)\r?\n")
_FOLD = re.compile(r"\r?\n(?=[ \t])")
_UNPRINTABLE = re.compile(r"[^ -~]")


@dataclass(frozen=True)
class Part:
    """One request of a batch. Header names are in lower case."""

    content_id: str | None
    method: str
    target: str
    headers: Mapping[str, str]
    body: bytes


def read_batch(content_type: str, body: bytes) -> list[Part]:
    """The requests in a batch, whose lines may end in LF or CRLF.

    The standard library's parser would recurse into nested parts without limit, and recode bodies.
    """
    header = Message()
    header["Content-Type"] = content_type
    boundary = header.get_boundary()
    if header.get_content_type() != "multipart/mixed" or not boundary:
        raise _malformed("Its Content-Type must be multipart/mixed, with a boundary.")
    delimiter = rb"(?:^|\r?\n)--" + re.escape(boundary.encode(errors="replace"))
    parts, *after = re.split(delimiter + rb"--[ \t]*(?:\r?\n|\Z)", body, maxsplit=1)
    _, *pieces = re.split(delimiter + rb"[ \t]*\r?\n", parts, maxsplit=MOST_PARTS + 1)
    if not after or not pieces:
        raise _malformed("It has no parts, or lacks its closing boundary.")
    if len(pieces) > MOST_PARTS:
        raise _malformed(f"It may have at most {MOST_PARTS:,} parts.")
    return [_part(piece) for piece in pieces]


def write_batch(replies: Iterable[tuple[Part, int, Any]]) -> tuple[str, bytes]:
    """The content type and body of the reply. Google's client needs CRLF inside each part."""
    boundary = f"batch_{secrets.token_hex(16)}"
    lines = []
    for part, status, reply in replies:
        lines += [f"--{boundary}", "Content-Type: application/http"]
        if part.content_id:
            lines.append(f"Content-ID: <response-{_UNPRINTABLE.sub('?', part.content_id)}>")
        payload = json.dumps(reply)
        lines += ["", f"HTTP/1.1 {status} {HTTPStatus(status).phrase}"]
        lines += ["Content-Type: application/json; charset=UTF-8"]
        lines += [f"Content-Length: {len(payload)}", "", payload]
    body = "\r\n".join([*lines, f"--{boundary}--", ""])
    return f"multipart/mixed; boundary={boundary}", body.encode()


def _part(piece: bytes) -> Part:
    outer, message = _head_and_body(piece)
    inner, body = _head_and_body(message)
    method, _, rest = inner[0].partition(" ")
    content_id = _headers(outer).get("content-id", "").removeprefix("<").removesuffix(">")
    return Part(content_id or None, method, rest.partition(" ")[0], _headers(inner[1:]), body)


def _head_and_body(message: bytes) -> tuple[list[str], bytes]:
    head, *body = _BLANK_LINE.split(message, maxsplit=1)
    return _FOLD.sub("", head.decode("latin-1")).split("\n"), b"".join(body)


def _headers(lines: list[str]) -> dict[str, str]:
    pairs = (line.partition(":") for line in lines)
    return {name.strip().lower(): value.strip() for name, _, value in pairs}


def _malformed(cause: str) -> Refusal:
    return Refusal(400, f"The batch could not be read. {cause}", "INVALID_REQUEST")
