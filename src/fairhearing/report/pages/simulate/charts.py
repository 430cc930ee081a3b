"""The charts of a simulation's report."""

from collections.abc import Collection, Mapping, Sequence
from typing import Any

import polars as pl

from fairhearing.report.charts import INK, PALETTE, WIDTH, labels
from fairhearing.report.document import Drawing
from fairhearing.society.model import Ending
from fairhearing.society.sweep import Sweep

ENDING_NAMES = {
    Ending.NO_PERPETRATORS: "No perpetrators",
    Ending.NO_NEGATIVE_REACTORS: "No negative reactors",
    Ending.DEADLOCK: "Deadlock",
    Ending.TICK_LIMIT: "Tick limit",
}
MONITOR_NAMES = {
    "mean_c1": "Mean c1: microaggressions are acceptable",
    "mean_c2": "Mean c2: marginalized people overreact",
    "perpetrators": "Potential perpetrators",
    "positive_reactors": "Potential positive reactors",
    "negative_reactors": "Potential negative reactors",
}
_WIDTH, _HEIGHT = WIDTH + 120, 200


def unmoderated_name(moderators: Collection[str]) -> str:
    """What the runs without a moderator are called, which no moderator is."""
    name = "No moderator"
    while name in moderators:
        name = f"({name})"
    return name


def by_group(bands: pl.DataFrame, monitor: str) -> Drawing:
    """One monitor over time, for each group and for everyone."""
    groups = {"All": "", "Non-marginalized": "_p", "Marginalized": "_m"}
    lines = {name: bands.filter(monitor=monitor + suffix) for name, suffix in groups.items()}
    return _over_time(lines, monitor)


def by_moderator(bands: pl.DataFrame, monitor: str) -> Drawing:
    """One monitor over time, under each moderator and under none."""
    named = pl.col("moderator").fill_null(unmoderated_name(bands["moderator"].to_list()))
    rows = bands.filter(monitor=monitor).with_columns(named)
    label = labels(rows["moderator"].to_list())
    return _over_time({label[name]: rows.filter(moderator=name) for name in label}, monitor)


def _over_time(lines: Mapping[str, pl.DataFrame], monitor: str) -> Drawing:
    points = [
        {"name": name, "x": tick, "low": low, "value": median, "high": high}
        for name, rows in lines.items()
        for tick, low, median, high in rows.select("tick", "low", "median", "high")
        .drop_nulls()
        .rows()
    ]
    y_title = "Conviction, 0 to 100" if monitor.startswith("mean") else "Percent"
    drawing: Drawing = _banded_lines(points, list(lines), [INK, *PALETTE], "Tick", y_title, "~f")
    return drawing


def chances(sweep: Sweep, endings: Sequence[Ending]) -> Drawing:
    """The chance of each ending along one parameter, with the tipping point marked."""
    import altair as alt

    key = sweep.axes[0].key
    points = [
        {"name": ENDING_NAMES[ending], "x": point.settings[key], **point.endings[ending].to_dict()}
        for ending in endings
        for point in sweep.points
    ]
    names = [ENDING_NAMES[ending] for ending in endings]
    chart = _banded_lines(points, names, PALETTE, key, "Chance", "%")
    tips = [{"x": tip.at.value} for tip in sweep.tipping_points if tip.at.value is not None]
    rule = alt.Chart({"values": tips}).mark_rule(strokeDash=[2, 3], color=INK).encode(x="x:Q")
    drawing: Drawing = chart + rule
    return drawing


def chance_grid(sweep: Sweep) -> Drawing:
    """The chance of the sweep's ending over two parameters."""
    import altair as alt

    across, up = (axis.key for axis in sweep.axes)
    cells = [
        {
            "x": point.settings[across],
            "y": point.settings[up],
            "chance": point.endings[sweep.ending].value,
        }
        for point in sweep.points
    ]
    shades = alt.Scale(domain=[0, 1], range=["#eef3f8", "#0b3d6b"])
    drawing: Drawing = (
        alt.Chart({"values": cells}, width=_WIDTH, height=_HEIGHT + 80)
        .mark_rect()
        .encode(
            x=alt.X("x:O").axis(title=across, labelAngle=0, labelOverlap=True),
            y=alt.Y("y:O", sort="descending").axis(title=up, labelOverlap=True),
            color=alt.Color("chance:Q", scale=shades).legend(title=None, format="%"),
        )
    )
    return drawing


def _banded_lines(
    points: Sequence[Mapping[str, Any]],
    names: Sequence[str],
    colours: Sequence[str],
    x_title: str,
    y_title: str,
    y_format: str,
) -> Any:
    import altair as alt

    legend = alt.Legend(title=None, columns=3, symbolType="stroke", symbolSize=400, symbolOpacity=1)
    shade = alt.Scale(domain=list(names), range=list(colours))
    base = alt.Chart({"values": list(points)}, width=_WIDTH, height=_HEIGHT).encode(
        x=alt.X("x:Q").axis(title=x_title, tickCount=6).scale(zero=False, nice=False)
    )
    y_axis = alt.Axis(title=y_title, format=y_format, tickCount=5)
    band = base.mark_area(opacity=0.16 if len(names) < 5 else 0.07).encode(
        y=alt.Y("low:Q", axis=y_axis),
        y2="high:Q",
        fill=alt.Fill("name:N", scale=shade, legend=None),
    )
    line = base.mark_line(strokeWidth=2).encode(
        y="value:Q",
        stroke=alt.Stroke("name:N", scale=shade, legend=legend),
        strokeDash=alt.StrokeDash("name:N", scale=alt.Scale(domain=list(names)), legend=legend),
    )
    return band + line
