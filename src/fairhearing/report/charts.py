"""The charts that reports share, in one style.

Field names are fixed and users' names are only ever values, since a dot or a quote in a field name
breaks a chart. Altair is imported by the functions that draw, so a terminal never waits for it.
"""

from __future__ import annotations

from collections.abc import Mapping, Sequence
from typing import TYPE_CHECKING, Any

from fairhearing.report.text import shorten
from fairhearing.report.wording import decimal, percent

if TYPE_CHECKING:
    from fairhearing.agreement import Estimate
    from fairhearing.report.document import Drawing

INK = "#1f2933"
#: Told apart without telling red from green.
PALETTE = (
    *("#1f5f99", "#d9730d", "#3a9188", "#8e5aa8", "#7a6a00"),
    *("#56b4e9", "#b03060", "#52606d", "#111111"),
)
#: A plot's width in pixels. A page draws it again, narrower, for a phone.
WIDTH = 340

_LABEL_LENGTH = 32
STYLE: dict[str, Any] = {
    "font": "Helvetica, Arial, sans-serif",
    "background": "white",
    "view": {"stroke": None},
    "range": {"category": list(PALETTE)},
    "axis": {
        "labelFontSize": 13,
        "titleFontSize": 13,
        "titleFontWeight": "normal",
        "labelColor": INK,
        "titleColor": INK,
        "gridColor": "#e6e9ec",
        "domainColor": "#9aa5b1",
        "tickColor": "#9aa5b1",
        "labelLimit": 220,
    },
    "legend": {"labelFontSize": 13, "titleFontSize": 13, "orient": "bottom", "labelLimit": 220},
    "header": {"labelFontSize": 13, "titleFontSize": 13},
    "text": {"fontSize": 13, "color": INK},
}


def labels(names: Sequence[str]) -> dict[str, str]:
    """A short label for each name. Names that shorten alike are numbered, to keep them apart."""
    short: dict[str, str] = {}
    for number, name in enumerate(dict.fromkeys(names), start=1):
        label = shorten(name, _LABEL_LENGTH)
        short[name] = f"{label} ({number})" if label in short.values() else label
    return short


def heat_map(
    rows: Sequence[str], columns: Sequence[str], kappas: Mapping[tuple[str, str], Estimate]
) -> Drawing:
    """Kappas by row and column. A pair that is absent stays blank; an undefined one is a dash."""
    import altair as alt

    label = labels([*rows, *columns])
    cells = [
        {
            "row": label[row],
            "column": label[column],
            "kappa": kappa.value or 0,
            "text": "–" if kappa.value is None else decimal(kappa.value),
        }
        for (row, column), kappa in kappas.items()
    ]
    bare: dict[str, Any] = {"domain": False, "ticks": False, "title": None, "labelPadding": 6}
    base = alt.Chart(alt.Data(values=cells), width=alt.Step(52), height=alt.Step(38)).encode(  # type: ignore[no-untyped-call]
        x=alt.X("column:N", sort=[label[name] for name in columns]).axis(labelAngle=-35, **bare),
        y=alt.Y("row:N", sort=[label[name] for name in rows]).axis(**bare),
    )
    shades = alt.Scale(domain=[-1, 0, 1], range=[PALETTE[1], "#f4f7fa", "#0b3d6b"])
    tiles = base.mark_rect(stroke="white", strokeWidth=2).encode(
        color=alt.Color("kappa:Q", scale=shades, legend=None)
    )
    numbers = base.mark_text().encode(
        text="text:N",
        color=alt.when(alt.datum.kappa > 0.6).then(alt.value("white")).otherwise(alt.value("#000")),
    )
    drawing: Drawing = tiles + numbers
    return drawing


def intervals(
    series: Mapping[str, Mapping[str, Estimate]], axis_title: str, *, as_percent: bool = True
) -> Drawing:
    """A dot and its interval for each name, in one colour for each series."""
    import altair as alt

    label = labels([name for estimates in series.values() for name in estimates])
    spell = percent if as_percent else decimal
    points = [
        {
            "series": shorten(title, 2 * _LABEL_LENGTH),
            "name": label[name],
            "value": estimate.value,
            "low": estimate.value if estimate.low is None else estimate.low,
            "high": estimate.value if estimate.high is None else estimate.high,
            "text": spell(estimate.value),
        }
        for title, estimates in series.items()
        for name, estimate in estimates.items()
        if estimate.value is not None
    ]
    order = [shorten(title, 2 * _LABEL_LENGTH) for title in series]
    legend = alt.Legend(title=None, direction="vertical") if len(series) > 1 else None
    height = len(label) * (14 + 15 * len(series))
    base = alt.Chart(alt.Data(values=points), width=WIDTH, height=height).encode(  # type: ignore[no-untyped-call]
        y=alt.Y("name:N", sort=list(label.values()))
        .axis(title=None, ticks=False, labelPadding=8)
        .scale(paddingInner=0.3),
        yOffset=alt.YOffset("series:N", sort=order),
    )
    colour = alt.Color("series:N", sort=order, legend=legend)
    axis = alt.Axis(title=axis_title, format="~%" if as_percent else "~f", tickCount=5)
    lines = base.mark_rule(strokeWidth=2).encode(
        x=alt.X("low:Q", axis=axis), x2="high:Q", color=colour
    )
    dots = base.mark_point(filled=True, size=70, opacity=1).encode(x="value:Q", color=colour)
    numbers = base.mark_text(align="left", dx=8).encode(x="high:Q", text="text:N")
    drawing: Drawing = lines + dots + numbers
    return drawing


def bars(shares: Mapping[str, float], x_title: str, y_title: str) -> Drawing:
    """One labelled bar for each share, in the order given."""
    import altair as alt

    label = labels(list(shares))
    values = [
        {"name": label[name], "share": share, "text": percent(share)}
        for name, share in shares.items()
    ]
    width = alt.Step(max(WIDTH // len(values), 48))
    base = alt.Chart(alt.Data(values=values), width=width, height=220).encode(  # type: ignore[no-untyped-call]
        x=alt.X("name:N", sort=list(label.values())).axis(title=x_title, labelAngle=0),
        y=alt.Y("share:Q").axis(title=y_title, format="~%", tickCount=4),
    )
    drawing: Drawing = base.mark_bar(color=PALETTE[0]) + base.mark_text(dy=-9).encode(text="text:N")
    return drawing
