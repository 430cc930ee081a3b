"""What one browser tab watches: a society, and the same seed without its moderator."""

import math
import threading
from collections.abc import Mapping
from typing import Any

import numpy as np
from numpy.typing import NDArray

from fairhearing.society import Society
from fairhearing.society.kernel import Outcome

_NO_MODERATOR = {"acts_removed": 0, "objections_removed": 0}

Frame = dict[str, Any]


class Twins:
    """Two societies in step. Until a moderator is set, they are the same."""

    def __init__(self, parameters: Mapping[str, float], seed: int) -> None:
        self._parameters = parameters
        self._moderated = Society(parameters, seed)
        self._unmoderated = Society({**parameters, **_NO_MODERATOR}, seed)
        self._lock = threading.Lock()

    def opening(self) -> Frame:
        """The frame at tick 0."""
        view = _view(self._moderated, self._moderated.monitors()[np.newaxis])
        return {
            "groups": self._moderated.agents["group"].tolist(),
            "moderated": view,
            "unmoderated": view,
        }

    def advance(self, parameters: Mapping[str, float], ticks: int) -> Frame:
        """Run both societies on, under the sliders as they now stand."""
        with self._lock:
            if parameters != self._parameters:
                self._parameters = parameters
                self._moderated.adopt(parameters)
                self._unmoderated.adopt({**parameters, **_NO_MODERATOR})
            return {
                "moderated": _view(self._moderated, self._moderated.advance(ticks)),
                "unmoderated": _view(self._unmoderated, self._unmoderated.advance(ticks)),
            }


def _view(society: Society, monitors: NDArray[np.float64]) -> Frame:
    acts = society.turns[society.turns["outcome"] != Outcome.IDLE]
    return {
        "tick": society.tick,
        "ending": society.ending and society.ending.label,
        "c1": society.agents["c1"].round(1).tolist(),
        "c2": society.agents["c2"].round(1).tolist(),
        "acts": acts.tolist(),
        "monitors": [
            [None if math.isnan(value) else value for value in row]
            for row in monitors.round(3).tolist()
        ],
    }
