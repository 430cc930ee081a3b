"""A document as one HTML file that needs no network and runs no script."""

import re
from base64 import b64encode
from collections.abc import Iterable
from os import PathLike
from typing import Any

from jinja2 import Environment, PackageLoader, StrictUndefined
from markupsafe import Markup, escape

from fairhearing import __version__
from fairhearing.report.document import Behind, Document, Excerpt
from fairhearing.report.render.svg import Picture
from fairhearing.report.text import as_typed, printable
from fairhearing.storage import write_text

#: A page holds this many characters of one comment, and says how many it left out.
LONGEST_EXCERPT = 20_000

_FOLDED_CHARACTERS, _FOLDED_LINES = 700, 10
_RTL = "\u0590-\u08ff\ufb1d-\ufdff\ufe70-\ufefc"
# A name in quotation marks, digits and all, or else a run of right-to-left words.
_RIGHT_TO_LEFT = re.compile(
    f"((?<=“)[^“”{_RTL}]*[{_RTL}][^“”]*(?=”)|[{_RTL}](?:[{_RTL} \u200c\u200d]*[{_RTL}])?)"
)


class _Drawer:
    """The figures that lead to comments, numbered as the page meets them, and those comments."""

    def __init__(self) -> None:
        self.figures: list[Behind] = []
        self._comments: dict[tuple[str, str], tuple[Excerpt, list[int]]] = {}

    def add(self, behind: Behind) -> int:
        self.figures.append(behind)
        for excerpt in behind.items:
            held = self._comments.setdefault((excerpt.source, excerpt.text), (excerpt, []))
            held[1].append(len(self.figures))
        return len(self.figures)

    @property
    def comments(self) -> list[tuple[Excerpt, list[int]]]:
        """Each comment once, with the numbers of the figures that show it."""
        return list(self._comments.values())


def render(document: Document, *, show_text: bool = True) -> str:
    """The document's page. Without `show_text`, it holds none of the excerpts."""
    environment = Environment(
        loader=PackageLoader("fairhearing.report"),
        autoescape=True,
        undefined=StrictUndefined,
        trim_blocks=True,
        lstrip_blocks=True,
        finalize=_clean,
    )
    environment.filters |= {
        "kind": lambda value: type(value).__name__,
        "thousands": "{:,}".format,
        "as_typed": lambda text: escape(as_typed(text)),
        "prose": _prose,
        "picture": Picture.of,
        "address": _address,
    }
    environment.tests["long"] = _is_long
    return environment.get_template("report.html").render(
        document=document,
        show_text=show_text,
        drawer=_Drawer(),
        longest=LONGEST_EXCERPT,
        version=__version__,
    )


def write_report(
    document: Document,
    path: str | PathLike[str],
    *,
    show_text: bool = True,
    inputs: Iterable[Any] = (),
) -> None:
    """Write the document's page whole, and never over one of `inputs`."""
    write_text(path, render(document, show_text=show_text), inputs=tuple(inputs))


def _clean(value: object) -> object:
    return printable(value) if isinstance(value, str) and not isinstance(value, Markup) else value


def _prose(text: str) -> Markup:
    """A sentence whose right-to-left names do not pull the figures beside them out of order."""
    pieces = _RIGHT_TO_LEFT.split(printable(text))
    return Markup().join(
        Markup("<bdi>{}</bdi>").format(piece) if place % 2 else piece
        for place, piece in enumerate(pieces)
    )


def _is_long(text: str) -> bool:
    return len(text) > _FOLDED_CHARACTERS or len(text.splitlines()) > _FOLDED_LINES


def _address(picture: Picture) -> Markup:
    # As an image, a chart's ids cannot clash with another's, and nothing in it can run.
    return Markup("data:image/svg+xml;base64,{}").format(b64encode(picture.svg.encode()).decode())
