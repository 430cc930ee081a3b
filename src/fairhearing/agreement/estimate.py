"""A figure with its uncertainty."""

import math
from dataclasses import dataclass
from html import escape
from typing import Any

from fairhearing.results import Result


@dataclass(frozen=True)
class Estimate(Result):
    """A `value` with its 95% interval, from `n` items. Where it is undefined, `why` says why."""

    value: float | None
    low: float | None
    high: float | None
    n: int
    why: str | None = None

    @classmethod
    def undefined(cls, why: str, n: int = 0) -> "Estimate":
        """A figure that these items cannot give."""
        return cls(None, None, None, n, why)

    def to_dict(self) -> dict[str, Any]:
        """The five fields. An audit can hold a hundred thousand, so they skip the general way."""
        return {
            "value": _finite(self.value),
            "low": _finite(self.low),
            "high": _finite(self.high),
            "n": int(self.n),
            "why": self.why,
        }

    def __str__(self) -> str:
        if self.value is None:
            return f"undefined: {self.why}"
        if self.low is None or self.high is None:
            return f"{self.value:.3f}"
        return f"{self.value:.3f} ({self.low:.3f} to {self.high:.3f})"

    def _repr_html_(self) -> str:
        return escape(str(self))


def _finite(number: float | None) -> float | None:
    return float(number) if number is not None and math.isfinite(number) else None
