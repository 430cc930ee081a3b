"""Many runs, spread over threads or a cluster, with the same results however they are spread."""

import threading
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass, field
from functools import partial

import numpy as np
from numpy.typing import NDArray

from fairhearing import progress
from fairhearing.errors import InputError, option
from fairhearing.results import Result
from fairhearing.society.model import COLUMNS, Ending, Society
from fairhearing.society.parameters import MAX_SEED
from fairhearing.society.scenario import Scenario
from fairhearing.workers import map_tasks

MAX_RUNS = 100_000
MAX_AGENT_TICKS = 10**13

_AGENT_TICKS_BETWEEN_CHECKS = 2_000_000
_FEWEST_TASKS, _MOST_SEEDS_A_TASK = 64, 16

Series = NDArray[np.float64]


@dataclass(frozen=True)
class Variant:
    """Settings to run on top of a scenario, once for each seed."""

    settings: Mapping[str, float] = field(default_factory=dict)
    moderator: str | None = None
    keep_series: bool = True


@dataclass(frozen=True)
class SeedRun(Result):
    """How one seed ended. `settings` are what a sweep or a moderator changed in the scenario."""

    seed: int
    ending: Ending
    ticks: int
    mean_c1: float
    mean_c2: float
    monitors: Mapping[str, float]
    sizes: Mapping[str, int]
    settings: Mapping[str, float]
    moderator: str | None


class _Abandoned(threading.Event):
    """Tells threads that nobody waits for their runs any more. A cluster cancels its own."""

    def __reduce__(self) -> tuple[type, tuple[()]]:
        return type(self), ()


def check_size(scenario: Scenario, variants: Sequence[Variant], seeds: range) -> None:
    """Refuse seeds, or an amount of work, beyond the stated limits."""
    runs = (seeds.stop - seeds.start) * len(variants)
    if runs < 1:
        raise InputError(f"{option('runs')} must be at least 1.")
    if runs > MAX_RUNS:
        raise InputError(
            f"That makes {runs:,} runs, and the limit is {MAX_RUNS:,}. "
            f"Lower {option('runs')}, or sweep in larger steps."
        )
    if seeds[0] < 0 or seeds[-1] > MAX_SEED:
        raise InputError(f"Seeds must lie between 0 and {MAX_SEED:,}. Change {option('seed')}.")
    longest = max((each.get("tick_limit", 0) for each in scenario.changes.values()), default=0)
    merged = ({**scenario.parameters, **variant.settings} for variant in variants)
    work = len(seeds) * sum(
        each["population"] * max(each["tick_limit"], longest) for each in merged
    )
    if work > MAX_AGENT_TICKS:
        raise InputError(
            f"That could take {work:.1e} agent-ticks (population × tick_limit × runs), and the "
            f"limit is {MAX_AGENT_TICKS:.0e}. Lower one of the three."
        )


def run_all(
    scenario: Scenario,
    variants: Sequence[Variant],
    seeds: range,
    recorded: range = range(0),
    *,
    threads: int | None = None,
    scheduler: str | None = None,
    workers: int | None = None,
) -> Iterator[tuple[SeedRun, Series | None]]:
    """Every seed of every variant, in order. `recorded` seeds come with each tick's monitors."""
    runs = len(variants) * len(seeds)
    size = min(max(runs // _FEWEST_TASKS, 1), _MOST_SEEDS_A_TASK)
    tasks = (
        (each, seeds[at : at + size]) for each in variants for at in range(0, len(seeds), size)
    )
    abandoned = _Abandoned()
    work = partial(_run_task, scenario, recorded, abandoned)
    finished = map_tasks(
        work, tasks, threads=threads, scheduler=scheduler, workers=workers, stop=abandoned
    )
    with progress.track("Simulating", runs) as advance:
        for done in finished:
            yield from done
            advance(len(done))


def _run_task(
    scenario: Scenario,
    recorded: range,
    abandoned: _Abandoned,
    task: tuple[Variant, range],
) -> list[tuple[SeedRun, Series | None]]:
    variant, seeds = task
    varied, done = scenario.with_settings(variant.settings), []
    for seed in seeds:
        society = Society(varied.parameters, seed, varied.changes)
        stretches = [society.monitors()[np.newaxis]]
        while society.ending is None:
            if abandoned.is_set():
                return []
            stretches.append(society.advance(1 + _AGENT_TICKS_BETWEEN_CHECKS // society.population))
        final = dict(zip(COLUMNS, stretches[-1][-1].tolist(), strict=True))
        run = SeedRun(
            seed=seed,
            ending=society.ending,
            ticks=society.tick,
            mean_c1=final["mean_c1"],
            mean_c2=final["mean_c2"],
            monitors={
                name: value if name.startswith("mean") else int(value)
                for name, value in final.items()
            },
            sizes=society.sizes,
            settings=variant.settings,
            moderator=variant.moderator,
        )
        kept = variant.keep_series and seed in recorded
        done.append((run, np.concatenate(stretches) if kept else None))
    return done
