"""The results of `simulate`."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field

import polars as pl

from fairhearing.results import UNLISTED, Result
from fairhearing.society.batch import SeedRun
from fairhearing.society.model import Changes
from fairhearing.society.moderation import ModeratorComparison
from fairhearing.society.outcomes import Outcomes
from fairhearing.society.parameters import Parameter
from fairhearing.society.scenario import Scenario
from fairhearing.society.sweep import Sweep

CAVEAT = (
    "This is a thought experiment, not a forecast. Its rules and values have not been checked "
    "against any real community."
)


@dataclass(frozen=True)
class Simulation(Result):
    """Every run, and what they add up to: `outcomes`, a `sweep` or a `moderation` comparison.

    `settings` are the changes to the scenario, and `parameters` all the values that resulted.
    `changes` are those that the scenario makes during a run, by tick.
    `bands` has the 5th, 50th and 95th percentile of each monitor by tick, with counts as
    percentages of their group; a sweep has none.
    """

    scenario: str
    description: str
    settings: Mapping[str, float]
    runs: Sequence[SeedRun]
    outcomes: Outcomes | None
    sweep: Sweep | None
    moderation: ModeratorComparison | None
    parameters: Mapping[str, float]
    bands: pl.DataFrame | None = field(metadata=UNLISTED, repr=False, compare=False)
    changes: Changes
    caveat: str = CAVEAT


@dataclass(frozen=True)
class ScenarioList(Result):
    """The built-in scenarios, every parameter, and the scenario that was asked about."""

    scenarios: Sequence[Scenario]
    parameters: Sequence[Parameter]
    chosen: Scenario
