"""A document as files for a paper: charts, tables and a paragraph of methods."""

import platform
import re
from collections.abc import Iterable, Iterator
from importlib.metadata import version
from itertools import count
from pathlib import Path

import polars as pl

from fairhearing import __version__, progress
from fairhearing.report.document import Block, Cell, Chart, Details, Document, Figure, Grid
from fairhearing.report.render.svg import Picture
from fairhearing.report.text import one_line
from fairhearing.report.wording import listing
from fairhearing.storage import PathLike, claim_folder, whole_file, write_text
from fairhearing.tables import write_table

_MARKER = "fairhearing-figures"
_OURS = re.compile(r"(?:chart|table)-\d+-[a-z0-9-]*\.(?:svg|pdf|csv|tex)")
_LIBRARIES = ("NumPy", "SciPy", "Polars", "onnxruntime")
_LATEX = str.maketrans(
    {mark: rf"\{mark}" for mark in "#$%&_{}"}
    | {mark: f"{{{mark}}}" for mark in "[]*"}  # After a row's end, they would be read as options.
    | {
        "\\": r"\textbackslash{}",
        "^": r"\textasciicircum{}",
        "~": r"\textasciitilde{}",
        "<": r"\textless{}",
        ">": r"\textgreater{}",
        "|": r"\textbar{}",
    }
)


def claim_figures(folder: PathLike) -> Path:
    """Take a folder for figures, or refuse one that holds other files. Call it before long work."""
    claimed = claim_folder(folder, _MARKER)
    (claimed / _MARKER).touch()
    return claimed


def write_figures(document: Document, folder: PathLike) -> Path:
    """Write each chart as SVG and PDF, each table as CSV and LaTeX, and `methods.txt`.

    Those of an earlier document go, so that the folder never mixes two. No excerpt is written.
    """
    claimed = claim_figures(folder)
    earlier = {path for path in claimed.iterdir() if _OURS.fullmatch(path.name)}
    blocks = list(_figures(block for section in document.sections for block in section.blocks))
    charts, tables = count(1), count(1)
    with progress.track("Writing figures", len(blocks)) as advance:
        for block in blocks:
            if isinstance(block, Chart):
                written = _write_chart(block, claimed / _name("chart", next(charts), block))
            else:
                written = _write_grid(block, claimed / _name("table", next(tables), block))
            earlier -= written
            advance(1)
    write_text(claimed / "methods.txt", _methods(document))
    for path in earlier:
        path.unlink()
    return claimed


def _figures(blocks: Iterable[Block]) -> Iterator[Chart | Grid]:
    for block in blocks:
        if isinstance(block, Details):
            yield from _figures(block.blocks)
        elif isinstance(block, Chart) or (isinstance(block, Grid) and block.rows):
            yield block


def _name(kind: str, number: int, block: Chart | Grid) -> str:
    subject = block.caption.lower().replace("'", "").partition(", with ")[0]
    return f"{kind}-{number:02}-{'-'.join(re.findall('[a-z0-9]+', subject)[:8])[:60]}"


def _write_chart(chart: Chart, stem: Path) -> set[Path]:
    picture, svg, pdf = Picture.of(chart), stem.with_suffix(".svg"), stem.with_suffix(".pdf")
    write_text(svg, picture.svg)
    with whole_file(pdf) as temporary:
        temporary.write_bytes(picture.pdf())
    return {svg, pdf}


def _write_grid(grid: Grid, stem: Path) -> set[Path]:
    csv, tex = stem.with_suffix(".csv"), stem.with_suffix(".tex")
    write_table(_frame(grid), csv)
    write_text(tex, _latex(grid, stem.name))
    return {csv, tex}


def _frame(grid: Grid) -> pl.DataFrame:
    """The table as data: an estimate is unrounded, and its interval has columns of its own."""
    columns: dict[str, pl.Series] = {}
    for place, (title, *cells) in enumerate(zip(grid.header, *grid.rows, strict=True), start=1):
        for ending, values in _columns(cells).items():
            name = f"{title}{ending}"
            name = name if name and name not in columns else f"{name} ({place})"
            columns[name] = pl.Series(values, strict=False)
    return pl.DataFrame(columns)


def _columns(cells: list[Cell]) -> dict[str, list[object]]:
    figures = [cell if isinstance(cell, Figure) else None for cell in cells]
    estimates = [figure and figure.estimate for figure in figures]
    shown: list[object] = [_shown(cell) if isinstance(cell, Figure) else cell for cell in cells]
    if any(estimates):
        return {
            "": [e.value if e else text or None for e, text in zip(estimates, shown, strict=True)],
            ".low": [each and each.low for each in estimates],
            ".high": [each and each.high for each in estimates],
            ".n": [each and each.n for each in estimates],
        }
    details: list[object] = [figure and figure.detail for figure in figures]
    return {"": shown, ".detail": details} if any(details) else {"": shown}


def _shown(figure: Figure) -> str:
    """A count without its separators, which would make it text to whatever reads the file."""
    return re.sub(r"(?<=\d),(?=\d{3}\b)", "", figure.value)


def _latex(grid: Grid, label: str) -> str:
    alignment = "".join("l" if isinstance(cell, str) else "r" for cell in grid.rows[0])
    header, *rows = (
        " & ".join(map(_latex_cell, row)) + r" \\" for row in [grid.header, *grid.rows]
    )
    lines = [
        r"% Needs \usepackage{booktabs}.",
        r"\begin{table}",
        r"\centering",
        rf"\caption{{{_latex_cell(grid.caption)}}}",
        rf"\label{{{label}}}",
        rf"\begin{{tabular}}{{{alignment}}}",
        *(r"\toprule", header, r"\midrule", *rows, r"\bottomrule"),
        r"\end{tabular}",
        r"\end{table}",
    ]
    return "\n".join(lines) + "\n"


def _latex_cell(cell: Cell) -> str:
    if isinstance(cell, Figure):
        detail = rf" {{\scriptsize({_latex_cell(cell.detail)})}}" if cell.detail else ""
        return _latex_cell(cell.value) + detail
    return one_line(cell).translate(_LATEX) if isinstance(cell, str) else f"{cell:,}"


def _methods(document: Document) -> str:
    libraries = [f"{name} {version(name)}" for name in _LIBRARIES]
    software = listing([f"Python {platform.python_version()}", *libraries])
    made = f"The figures were made with fairhearing {__version__}, on {software}."
    return one_line(f"{document.methods} {made}".strip()) + "\n"
