"""The rules of one tick, compiled by Numba.

Everything compiled is in this one file, because Numba renews its cache only when the file of the
cached function changes. `rules`, `agent` and `turn` are records: see `state.py` for their fields.
"""

import math
from collections.abc import Callable
from enum import IntEnum
from typing import Any, TypeVar, cast

import numpy as np
from numba import njit
from numpy.typing import NDArray

Record = Any
Records = NDArray[np.void]
Function = TypeVar("Function", bound=Callable[..., Any])

P, M = 0, 1
C1, C2 = 0, 1
RUNNING, NO_PERPETRATORS, NO_NEGATIVE_REACTORS, DEADLOCK = range(4)
PERPETRATORS, POSITIVE_REACTORS, NEGATIVE_REACTORS, SUM_C1, SUM_C2 = range(5)
NEGATIVE_BAND, NEUTRAL_BAND, POSITIVE_BAND, ACTION_BAND = range(4)


class Event(IntEnum):
    """What a party to a microaggression goes through, named as in the parameters."""

    POSITIVE_TO = 0
    POSITIVE_FROM = 1
    NEUTRAL_TO = 2
    NEUTRAL_FROM = 3
    NEGATIVE_TO = 4
    NEGATIVE_ACCEPTED_FROM = 5
    NEGATIVE_REJECTED_FROM = 6


class Outcome(IntEnum):
    """How a turn went."""

    IDLE = 0
    POSITIVE = 1
    NEUTRAL = 2
    ACCEPTED = 3
    REJECTED = 4
    ACT_REMOVED = 5
    OBJECTION_REMOVED = 6


class Chance(IntEnum):
    """The questions that a turn can put to chance. Their numbers are part of a seed's result."""

    ORDER = 0
    PARTNER = 1
    ACTS = 2
    APPROVES = 3
    OBJECTS = 4
    ACCEPTS = 5
    SEES_INITIATOR = 6
    SEES_PARTNER = 7
    REMOVES_ACT = 8
    REMOVES_OBJECTION = 9
    KIND = 10


DRAWS_PER_TURN = 16


def compiled(function: Function) -> Function:
    """Compile on first use, keep the code for the next start, and let other threads run."""
    return cast(Function, njit(function, cache=True, nogil=True))


@compiled
def draw(dice: int, question: int) -> float:
    """A uniform number in [0, 1): the SplitMix64 sequence at position `dice + question`.

    Each question of each turn has a position of its own, so asking one never shifts another.
    Two runs of a seed therefore share their luck, whatever their moderator or extensions.
    """
    bits = np.uint64(dice + question) * np.uint64(0x9E3779B97F4A7C15)
    bits = (bits ^ (bits >> np.uint64(30))) * np.uint64(0xBF58476D1CE4E5B9)
    bits = (bits ^ (bits >> np.uint64(27))) * np.uint64(0x94D049BB133111EB)
    return float(np.int64((bits ^ (bits >> np.uint64(31))) >> np.uint64(11))) * 2.0**-53


@compiled
def clamp(conviction: float) -> float:
    """A conviction, held within 0 and 100."""
    return min(max(conviction, 0.0), 100.0)


@compiled
def change(agent: Record, c1: float, c2: float) -> None:
    """Add points to both convictions."""
    agent.c1 = clamp(agent.c1 + c1)
    agent.c2 = clamp(agent.c2 + c2)


@compiled
def acts(rules: Record, c1: float, dice: int) -> bool:
    """c1 ≥ A and c1 ≥ Poisson((A + 100) / 2)."""
    return bool(c1 >= rules.action_threshold and draw(dice, Chance.ACTS) < rules.acts[int(c1)])


@compiled
def approves(rules: Record, c1: float, dice: int) -> bool:
    """c1 ≥ P and c1 ≥ Poisson((P + 100) / 2)."""
    return bool(
        c1 >= rules.positive_threshold and draw(dice, Chance.APPROVES) < rules.approves[int(c1)]
    )


@compiled
def objects(rules: Record, c1: float, dice: int) -> bool:
    """c1 ≤ N and c1 ≤ Poisson(N / 2)."""
    return bool(
        c1 <= rules.negative_threshold and draw(dice, Chance.OBJECTS) < rules.objects[math.ceil(c1)]
    )


@compiled
def accepts(rules: Record, c1: float, dice: int) -> bool:
    """Whether a perpetrator takes criticism to heart."""
    chance = rules.critical_faculty + rules.critical_faculty_slope * (c1 - rules.action_threshold)
    return bool(draw(dice, Chance.ACCEPTS) < chance)


@compiled
def encounter(rules: Record, initiator: Record, partner: Record, dice: int) -> Outcome:
    """Whether the initiator commits a microaggression, and what comes of it."""
    if not acts(rules, initiator.c1, dice):
        return Outcome.IDLE
    if rules.acts_removed and draw(dice, Chance.REMOVES_ACT) < rules.acts_removed:
        return Outcome.ACT_REMOVED
    if approves(rules, partner.c1, dice):
        return Outcome.POSITIVE
    if not objects(rules, partner.c1, dice):
        return Outcome.NEUTRAL
    if draw(dice, Chance.REMOVES_OBJECTION) < rules.objections_removed:
        return Outcome.OBJECTION_REMOVED
    return Outcome.ACCEPTED if accepts(rules, initiator.c1, dice) else Outcome.REJECTED


@compiled
def events(outcome: Outcome) -> tuple[Event, Event]:
    """The initiator's event and the partner's, after a microaggression that was seen."""
    if outcome == Outcome.POSITIVE:
        return Event.POSITIVE_FROM, Event.POSITIVE_TO
    if outcome == Outcome.ACCEPTED:
        return Event.NEGATIVE_ACCEPTED_FROM, Event.NEGATIVE_TO
    if outcome == Outcome.REJECTED:
        return Event.NEGATIVE_REJECTED_FROM, Event.NEGATIVE_TO
    return Event.NEUTRAL_FROM, Event.NEUTRAL_TO


@compiled
def perceived(rules: Record, group: int, dice: int, question: Chance) -> int:
    """The group that someone is taken for."""
    mistaken = rules.misread[group]
    return 1 - group if mistaken and draw(dice, question) < mistaken else group


@compiled
def undergo(rules: Record, agent: Record, group: int, event: Event, other: int) -> None:
    """Add `G_C_on_EVENT_O` to each conviction."""
    points = rules.on_event
    change(agent, points[group, event + 0, other, C1], points[group, event + 0, other, C2])


@compiled
def idle(rules: Record, agent: Record) -> None:
    """Add `G_C_on_idle` to each conviction."""
    change(agent, rules.on_idle[agent.group, C1], rules.on_idle[agent.group, C2])


@compiled
def take_turn(rules: Record, initiator: Record, partner: Record, dice: int) -> Outcome:
    """One encounter, and its effect on both parties."""
    outcome = encounter(rules, initiator, partner, dice)
    if outcome in (Outcome.IDLE, Outcome.ACT_REMOVED):
        idle(rules, initiator)
        idle(rules, partner)
        return outcome
    # An act aims at one kind of marginalization, and only those of that kind count as `m` in it.
    kind = int(draw(dice, Chance.KIND) * rules.kinds) if rules.kinds > 1 else 0
    initiator_group = (initiator.kinds >> kind) & 1
    partner_group = (partner.kinds >> kind) & 1
    initiator_seen_as = perceived(rules, initiator_group, dice, Chance.SEES_INITIATOR)
    partner_seen_as = perceived(rules, partner_group, dice, Chance.SEES_PARTNER)
    initiator_event, partner_event = events(outcome)
    undergo(rules, initiator, initiator_group, initiator_event, partner_seen_as)
    undergo(rules, partner, partner_group, partner_event, initiator_seen_as)
    return outcome


@compiled
def take_turns(rules: Record, agents: Records, turns: Records, first_dice: int) -> None:
    """Shuffle the agents, and let each meet one of the others."""
    population = len(agents)
    for place in range(population):
        swap = int(draw(first_dice + place * DRAWS_PER_TURN, Chance.ORDER) * (place + 1))
        turns[place].initiator = turns[swap].initiator
        turns[swap].initiator = place
    for place in range(population):
        turn, dice = turns[place], first_dice + place * DRAWS_PER_TURN
        other = int(draw(dice, Chance.PARTNER) * (population - 1))
        turn.partner = other + (other >= turn.initiator)
        turn.outcome = take_turn(rules, agents[turn.initiator], agents[turn.partner], dice).value


@compiled
def band(rules: Record, c1: float) -> int:
    """The band between the thresholds that c1 lies in."""
    if c1 >= rules.action_threshold:
        return ACTION_BAND
    if c1 >= rules.positive_threshold:
        return POSITIVE_BAND
    return NEGATIVE_BAND if c1 <= rules.negative_threshold else NEUTRAL_BAND


@compiled
def drift(rules: Record, agents: Records, noise: np.random.Generator) -> None:
    """Add normal noise to each conviction, and any pull of one toward the other."""
    mean, deviation = rules.noise_mean, rules.noise_deviation
    for index in range(len(agents)):
        agent = agents[index]
        group, gap = agent.group, agent.c2 - agent.c1
        at = band(rules, agent.c1) if rules.noise_by_band else NEUTRAL_BAND
        c1 = mean[group, at, C1] + deviation[group, at, C1] * noise.standard_normal()
        c2 = mean[group, at, C2] + deviation[group, at, C2] * noise.standard_normal()
        change(agent, c1 + rules.c1_toward_c2 * gap, c2 - rules.c2_toward_c1 * gap)


@compiled
def observe(rules: Record, agents: Records, monitors: NDArray[np.float64]) -> int:
    """Fill `monitors` [monitor, group], and return the first end condition that holds."""
    undecided = 0
    monitors[:] = 0
    for index in range(len(agents)):
        agent = agents[index]
        monitors[PERPETRATORS, agent.group] += agent.c1 >= rules.action_threshold
        monitors[POSITIVE_REACTORS, agent.group] += agent.c1 >= rules.positive_threshold
        monitors[NEGATIVE_REACTORS, agent.group] += agent.c1 <= rules.negative_threshold
        monitors[SUM_C1, agent.group] += agent.c1
        monitors[SUM_C2, agent.group] += agent.c2
        undecided += (agent.c1 > rules.deadlock_low) & (agent.c1 < rules.deadlock_high)
    if monitors[PERPETRATORS, P] + monitors[PERPETRATORS, M] == 0:
        return NO_PERPETRATORS
    if monitors[NEGATIVE_REACTORS, P] + monitors[NEGATIVE_REACTORS, M] == 0:
        return NO_NEGATIVE_REACTORS
    return RUNNING if undecided else DEADLOCK


@compiled
def run_ticks(
    rules: Record,
    agents: Records,
    turns: Records,
    dice: int,
    noise: np.random.Generator,
    monitors: NDArray[np.float64],
) -> tuple[int, int]:
    """Run a tick for each row of `monitors`, or to an ending. Returns the ticks and the ending."""
    for tick in range(len(monitors)):
        take_turns(rules, agents, turns, dice + tick * len(agents) * DRAWS_PER_TURN)
        drift(rules, agents, noise)
        ending = observe(rules, agents, monitors[tick])
        if ending != RUNNING:
            return tick + 1, ending
    return len(monitors), RUNNING
