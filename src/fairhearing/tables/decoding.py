"""Bytes in any encoding to UTF-8, which is all that the parsers read."""

import codecs
import os
from collections.abc import Generator
from contextlib import suppress

import polars as pl

from fairhearing.errors import InputError, option
from fairhearing.tables.files import File, NoTableError
from fairhearing.tables.limits import MAX_WHOLE_BYTES, MIB

# What spreadsheets and editors save. Among all that chardet knows, a short file fits too many.
_LIKELY = (
    *("utf-8", "utf-8-sig", "utf-16", "utf-16-le", "utf-16-be", "utf-32"),
    *("cp1252", "cp1251", "cp932", "cp949", "gb18030", "big5"),
)


class TextFile:
    """A text file, which can be read from its start many times."""

    def __init__(self, file: File, encoding: str | None = None) -> None:
        self.file = file
        self.name = file.name
        self._encoding = encoding
        if encoding is not None:
            try:
                "".encode(encoding)
            except (LookupError, ValueError):
                raise InputError(
                    f"{encoding!r} is not a known encoding. Try utf-8, utf-16 or windows-1252."
                ) from None

    def chunks(self) -> Generator[bytes, None, None]:
        """The content as valid UTF-8 without a byte-order mark, a few megabytes at a time."""
        recode = None
        offset = 0
        try:
            for chunk in (chunks := self.file.chunks()):
                # ASCII tells nothing, so the choice waits for the first bytes that do.
                if recode is None and (self._encoding or not chunk.isascii() or b"\0" in chunk):
                    if not chunk[-1:].isascii():  # the only such character may be cut in two
                        chunk += next(chunks, b"")
                    self._encoding = self._encoding or self._detect(chunk)
                    recode = _Recoder(self._encoding)
                text = chunk if recode is None else recode(chunk)
                yield text if offset else text.removeprefix(codecs.BOM_UTF8)
                offset += len(chunk)
            if recode is not None:
                recode.finish()
        except UnicodeError as error:
            position = offset + getattr(error, "start", 0)
            raise InputError(
                f"{self.name} is not valid {self._encoding} text near byte {position:,}. It is "
                f"damaged or mixes encodings: save it again as UTF-8, or give {option('encoding')}."
            ) from None

    def _detect(self, chunk: bytes) -> str:
        import chardet

        sample = chunk if b"\0" in chunk else _telling_lines(chunk)
        guess = chardet.detect(sample, include_encodings=_LIKELY)["encoding"]
        if guess and guess.lower().startswith("utf"):
            return guess
        if _is_flawed_utf8(chunk):
            return "utf-8"
        if guess is None:
            raise NoTableError(
                f"{self.name} is neither text nor a table format that can be read. Save it as "
                f"CSV, JSON Lines, Parquet or Excel; if it is text, give {option('encoding')}."
            )
        self.file.tell(f"reading it as {guess}; {option('encoding')} names another encoding.")
        return guess


def _telling_lines(chunk: bytes) -> bytes:
    """The first lines and those beyond ASCII: much English would outvote a little Russian."""
    lines = enumerate(chunk.split(b"\n"))
    return b"\n".join(line for place, line in lines if place < 2 or not line.isascii())


def _is_flawed_utf8(chunk: bytes) -> bool:
    """chardet rules UTF-8 out for a stray NUL or one damaged byte, which is better named."""
    text = chunk.decode(errors="replace")
    beyond_ascii = len(text) - len(text.encode("ascii", "ignore"))
    return beyond_ascii >= 3 * text.count("\ufffd") and text.count("\0") < len(text) / 5


class _Recoder:
    """Turns chunks into UTF-8 that ends on a whole character."""

    def __init__(self, encoding: str) -> None:
        self._decoder = codecs.getincrementaldecoder(encoding)()
        self._is_utf8 = codecs.lookup(encoding).name == "utf-8"

    def __call__(self, chunk: bytes) -> bytes:
        # UTF-8 needs only checking, which Polars does much faster than Python decodes it.
        if self._is_utf8 and not self._decoder.getstate()[0]:
            with suppress(pl.exceptions.ComputeError):
                pl.Series([chunk]).cast(pl.String)
                return chunk
        return self._decoder.decode(chunk).encode()

    def finish(self) -> None:
        """Raise if the text ends inside a character."""
        self._decoder.decode(b"", final=True)


def read_text(path: str | os.PathLike[str], *, encoding: str | None = None) -> str:
    """Read a small text file, such as a word list, in any encoding and with any line ends."""
    text = TextFile(File(path), encoding)
    content = bytearray()
    for chunk in text.chunks():
        content += chunk
        if len(content) > MAX_WHOLE_BYTES:
            raise InputError(
                f"{text.name} is larger than the limit of {MAX_WHOLE_BYTES // MIB} MiB. "
                "Check that it is the right file."
            )
    return content.decode().replace("\r\n", "\n").replace("\r", "\n")
