"""What one browser tab watches: a society, and the same seed without its moderator."""

import math
import threading
from collections.abc import Mapping
from dataclasses import replace
from typing import Any

import numpy as np
from numpy.typing import NDArray

from fairhearing.society import Scenario, Society
from fairhearing.society.kernel import Outcome
from fairhearing.society.parameters import PARAMETERS

_NO_MODERATOR = {"acts_removed": 0, "objections_removed": 0}
_STEERED = " Some values were then changed during the run."

Frame = dict[str, Any]


class Twins:
    """Two societies in step. Until a moderator is set, they are the same.

    `scenario` takes in each change that they are given, so that it replays them.
    """

    def __init__(self, scenario: Scenario, seed: int) -> None:
        self.scenario = replace(scenario, seed=seed)
        bare = scenario.with_settings(_NO_MODERATOR)
        self._moderated = Society(scenario.parameters, seed, scenario.changes)
        self._unmoderated = Society(bare.parameters, seed, bare.changes)
        self._lock = threading.Lock()

    def opening(self) -> Frame:
        """The frame at tick 0."""
        monitors = self._moderated.monitors()[np.newaxis]
        groups = self._moderated.agents["group"].tolist()
        return {"groups": groups, **self._frame(monitors, monitors)}

    def advance(self, settings: Mapping[str, float], ticks: int) -> Frame:
        """Run both societies on, after taking up the sliders that have moved."""
        with self._lock:
            self._steer(settings)
            return self._frame(self._moderated.advance(ticks), self._unmoderated.advance(ticks))

    def _steer(self, settings: Mapping[str, float]) -> None:
        running = [each for each in (self._moderated, self._unmoderated) if not each.ending]
        settings = {
            name: value for name, value in settings.items() if not PARAMETERS[name].at_setup
        }
        if not running or not settings:
            return
        for society in running:
            fixed = _NO_MODERATOR if society is self._unmoderated else {}
            society.adopt({**society.parameters, **settings, **fixed})
        scenario, tick = self.scenario, running[0].tick
        if tick == 0:
            self.scenario = replace(scenario, parameters={**scenario.parameters, **settings})
        else:
            merged = {**scenario.changes.get(tick, {}), **settings}
            description = scenario.description.removesuffix(_STEERED) + _STEERED
            changes = {**scenario.changes, tick: merged}
            self.scenario = replace(scenario, description=description, changes=changes)

    def _frame(self, moderated: NDArray[np.float64], unmoderated: NDArray[np.float64]) -> Frame:
        moments = {0: self.scenario.parameters, **self.scenario.changes}
        with_moderator = [
            tick
            for tick, values in moments.items()
            if tick < max(self._moderated.tick, 1) and any(map(values.get, _NO_MODERATOR))
        ]
        return {
            "moderated_from": min(with_moderator, default=None),
            "moderated": _view(self._moderated, moderated),
            "unmoderated": _view(self._unmoderated, unmoderated),
        }


def _view(society: Society, monitors: NDArray[np.float64]) -> Frame:
    acts = society.turns[society.turns["outcome"] != Outcome.IDLE]
    return {
        "tick": society.tick,
        "ending": society.ending and society.ending.label,
        "parameters": society.parameters,
        "c1": society.agents["c1"].round(1).tolist(),
        "c2": society.agents["c2"].round(1).tolist(),
        "acts": acts.tolist(),
        "monitors": [
            [None if math.isnan(value) else value for value in row]
            for row in monitors.round(3).tolist()
        ],
    }
