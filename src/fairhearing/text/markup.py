"""The text that a reader sees in a post's HTML."""

import re
import threading
from collections.abc import Mapping

_PARAGRAPHS = frozenset({"p", "blockquote", "pre", "ul", "ol", "table", "hr", "aside"}) | {
    f"h{level}" for level in range(1, 7)
}
_LINES = frozenset({"div", "li", "tr", "dt", "dd", "details", "summary", "figcaption", "section"})
_UNSEEN = frozenset({"script", "style", "template", "svg"})
_INSERTED = {"q": '"', "td": " ", "th": " "}
_HALF_CHARACTER = re.compile("[\ud800-\udfff]")
_DEEPEST_QUOTE = 10
_THREAD = threading.local()


def visible_text(html: str) -> str:
    """`html` without its tags and entities. Each line of a quoted block starts with `> `.

    A line break in the source stays one, since blogs show it. An emoji's picture gives its name,
    and the preview of a linked page gives its address.
    """
    return _page().read(html)


def _page() -> "_Page":
    """A parser takes longer to make than a comment to read, so each thread keeps its own."""
    if not hasattr(_THREAD, "page"):
        _THREAD.page = _Page()
    page: _Page = _THREAD.page
    return page


class _Page:
    """Lays out the events of a parser as lines. Unlike a tree, events have no limit of depth."""

    def __init__(self) -> None:
        from lxml import etree

        self._text: list[str] = []
        self.data = self._text.append
        self._parser = etree.HTMLParser(target=self, huge_tree=True)  # type: ignore[arg-type]

    def read(self, html: str) -> str:
        self._pieces: list[str] = []
        self._open: list[str] = []
        self._hidden_from: int | None = None
        self._quotes = self._breaks = 0
        self._after_tag = False
        self._parser.feed("<body>" + _HALF_CHARACTER.sub("\ufffd", html))
        self._parser.close()
        lines = "".join(self._pieces).split("\n")
        return "\n".join(" ".join(line.split()) for line in lines).strip()

    def start(self, tag: str, attributes: Mapping[str, str]) -> None:
        self._flush()
        classes = attributes.get("class", "").split()
        self._mark(tag)
        if tag == "img" and "emoji" in classes:
            self._write(attributes.get("alt", ""))
        if is_preview := tag == "aside" and "onebox" in classes:
            self._write(attributes.get("data-onebox-src", ""))
        # Discourse heads a quotation with its author's name, and captions a picture with its size.
        is_furniture = tag == "div" and (
            (classes == ["title"] and self._open[-1:] == ["aside"])
            or (classes == ["meta"] and self._open[-1:] == ["a"])
        )
        if self._hidden_from is None and (tag in _UNSEEN or is_preview or is_furniture):
            self._hidden_from = len(self._open)
        self._open.append(tag)
        self._quotes += tag == "blockquote"

    def end(self, tag: str) -> None:
        self._flush()
        self._quotes -= self._open.pop() == "blockquote"
        if self._hidden_from == len(self._open):
            self._hidden_from = None
        if tag != "br":
            self._mark(tag)

    def _mark(self, tag: str) -> None:
        if tag in _INSERTED:
            self._write(_INSERTED[tag])
        elif tag == "br" or tag in _LINES or tag in _PARAGRAPHS:
            self._breaks = max(self._breaks + (tag == "br"), 2 if tag in _PARAGRAPHS else 1)
            self._after_tag = True

    def _flush(self) -> None:
        if self._text:
            self._write("".join(self._text))
            self._text.clear()

    def _write(self, text: str) -> None:
        if self._hidden_from is not None:
            return
        for place, line in enumerate(text.split("\n")):
            # Beside a tag that ends the line, a line break is only the source's layout.
            self._breaks += place > 0 and not self._after_tag
            if not line.strip() and (self._breaks or not self._pieces):
                continue
            if self._breaks or not self._pieces:
                marks = "> " * min(self._quotes, _DEEPEST_QUOTE)
                self._pieces.append("\n" * min(self._breaks, 2) + marks)
            self._pieces.append(line)
            self._breaks, self._after_tag = 0, False

    def close(self) -> None:
        self._flush()
