"""A chart as a picture, drawn offline in the shared style."""

import re
from dataclasses import dataclass
from typing import Any

from fairhearing.report.charts import STYLE
from fairhearing.report.document import Chart
from fairhearing.report.text import printable

#: The room that a phone's page has for a chart, in pixels.
PHONE_WIDTH = 340

_NARROWEST_PLOT, _NARROWEST_STEP, _NARROW_LABEL = 150, 37, 120


@dataclass(frozen=True)
class Picture:
    """A drawn chart, and the specification that it was drawn from."""

    svg: str
    specification: dict[str, Any]

    @classmethod
    def of(cls, chart: Chart) -> "Picture":
        """Draw a chart at its full size."""
        return _draw(_cleaned(chart.draw().to_dict()) | {"config": STYLE})

    @property
    def width(self) -> int:
        """The width in pixels."""
        return int(re.findall(r' width="(\d+)', self.svg[: self.svg.index(">")])[0])

    def for_phone(self) -> "Picture":
        """The chart with a narrower plot and text of the same size, which scaling would shrink."""
        plot = self.specification.get("width")
        if self.width <= PHONE_WIDTH or plot is None:
            return self
        if isinstance(plot, dict):
            plot = plot | {"step": min(plot["step"], _NARROWEST_STEP)}
        else:
            margins = min(self.width - plot, PHONE_WIDTH - _NARROWEST_PLOT)
            plot = min(plot, PHONE_WIDTH - margins)
        style = STYLE | {
            "axisY": {"labelLimit": _NARROW_LABEL},
            "legend": STYLE["legend"] | {"direction": "vertical"},
            "text": STYLE["text"] | {"fontSize": 12},
        }
        return _draw(self.specification | {"width": plot, "config": style})

    def pdf(self) -> bytes:
        """The same picture as PDF."""
        import vl_convert

        return vl_convert.svg_to_pdf(self.svg)


def _draw(specification: dict[str, Any]) -> Picture:
    import vl_convert

    return Picture(vl_convert.vegalite_to_svg(specification, allowed_base_urls=[]), specification)


def _cleaned(value: Any) -> Any:
    # A control character in a label makes the renderer abort the whole process.
    if isinstance(value, dict):
        return {key: _cleaned(entry) for key, entry in value.items()}
    if isinstance(value, list):
        return [_cleaned(entry) for entry in value]
    return printable(value) if isinstance(value, str) else value
