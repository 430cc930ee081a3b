"""One society, from its setup to its ending."""

from collections.abc import Mapping
from enum import StrEnum

import numpy as np
from numpy.typing import NDArray

from fairhearing.society import kernel, state

MONITORS = ("perpetrators", "positive_reactors", "negative_reactors", "mean_c1", "mean_c2")
COLUMNS = tuple(f"{monitor}{group}" for monitor in MONITORS for group in ("", "_p", "_m"))

Changes = Mapping[int, Mapping[str, float]]


class Ending(StrEnum):
    """Why a run stopped."""

    NO_PERPETRATORS = "no_perpetrators"
    NO_NEGATIVE_REACTORS = "no_negative_reactors"
    DEADLOCK = "deadlock"
    TICK_LIMIT = "tick_limit"

    @property
    def label(self) -> str:
        """The ending as the original interface words it."""
        return _LABELS[self]


_LABELS = {
    Ending.NO_PERPETRATORS: "equilibrium: no potential perpetrators",
    Ending.NO_NEGATIVE_REACTORS: "equilibrium: no negative reactors",
    Ending.DEADLOCK: "deadlock: society is too polarized for change",
    Ending.TICK_LIMIT: "tick limit reached",
}
_ENDINGS = {
    kernel.NO_PERPETRATORS: Ending.NO_PERPETRATORS,
    kernel.NO_NEGATIVE_REACTORS: Ending.NO_NEGATIVE_REACTORS,
    kernel.DEADLOCK: Ending.DEADLOCK,
}


class Society:
    """The agents of one seed, given a value for every parameter.

    A run is the same whether it advances by one tick at a time or by thousands. `changes` gives,
    by tick, the values that come into force once so many ticks have passed.
    """

    def __init__(
        self, parameters: Mapping[str, float], seed: int, changes: Changes | None = None
    ) -> None:
        kinds, convictions, dice, self._noise = np.random.Generator(np.random.SFC64(seed)).spawn(4)
        self._dice = int(dice.integers(2**62))
        self.population = int(parameters["population"])
        self.agents = np.zeros(self.population, state.AGENT)
        self.turns = np.zeros(self.population, state.TURN)
        self._kinds = state.assign_kinds(self.agents, parameters, kinds)
        state.draw_convictions(self.agents, parameters, convictions)
        marginalized = int(np.count_nonzero(self.agents["group"]))
        self.sizes = {"p": self.population - marginalized, "m": marginalized}
        self.tick = 0
        self.ending: Ending | None = None
        self._changes = sorted((changes or {}).items())
        self.adopt(parameters)

    def adopt(self, parameters: Mapping[str, float]) -> None:
        """Follow other rules from the next tick on. The agents stay as they are."""
        self.parameters = parameters
        self._rules = state.make_rules(parameters, self._kinds)
        self._tick_limit = int(parameters["tick_limit"])

    def monitors(self) -> NDArray[np.float64]:
        """The monitors now, in the order of `COLUMNS`. The mean of an empty group is NaN."""
        sums = np.empty((1, len(MONITORS), 2))
        kernel.observe(self._rules, self.agents, sums[0])
        now: NDArray[np.float64] = self._tabulate(sums)[0]
        return now

    def advance(self, ticks: int) -> NDArray[np.float64]:
        """Run so many ticks, or up to the ending. Returns a row of monitors for each."""
        last, stretches = self.tick + ticks, []
        while self._changes and self._changes[0][0] <= last and not self.ending:
            tick, settings = self._changes.pop(0)
            stretches.append(self._run(tick - self.tick))
            if not self.ending:
                self.adopt({**self.parameters, **settings})
        return np.concatenate([*stretches, self._run(last - self.tick)])

    def _run(self, ticks: int) -> NDArray[np.float64]:
        ticks = 0 if self.ending else max(0, min(ticks, self._tick_limit - self.tick))
        sums = np.empty((ticks, len(MONITORS), 2))
        dice = self._dice + self.tick * self.population * kernel.DRAWS_PER_TURN
        done, ending = kernel.run_ticks(
            self._rules, self.agents, self.turns, dice, self._noise, sums
        )
        self.tick += done
        if self.ending is None:
            out_of_time = Ending.TICK_LIMIT if self.tick >= self._tick_limit else None
            self.ending = _ENDINGS.get(ending, out_of_time)
        return self._tabulate(sums[:done])

    def _tabulate(self, sums: NDArray[np.float64]) -> NDArray[np.float64]:
        table = np.concatenate([sums.sum(axis=2, keepdims=True), sums], axis=2)
        sizes = [size or np.nan for size in (self.population, *self.sizes.values())]
        table[:, kernel.SUM_C1 :] /= sizes
        return table.reshape(len(sums), len(COLUMNS))
