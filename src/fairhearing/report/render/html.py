"""A document as one HTML file that needs no network and runs no script."""

from base64 import b64encode
from collections.abc import Iterable
from os import PathLike
from typing import Any

from jinja2 import Environment, PackageLoader, StrictUndefined
from markupsafe import Markup

from fairhearing import __version__
from fairhearing.report.charts import to_svg
from fairhearing.report.document import Chart, Document
from fairhearing.report.text import printable
from fairhearing.storage import write_text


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
    environment.filters["kind"] = lambda value: type(value).__name__
    environment.filters["image"] = _image
    return environment.get_template("report.html").render(
        document=document, show_text=show_text, version=__version__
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


def _image(chart: Chart) -> str:
    # As an image, a chart's ids cannot clash with another's, and nothing in it can run.
    return "data:image/svg+xml;base64," + b64encode(to_svg(chart.draw()).encode()).decode()
