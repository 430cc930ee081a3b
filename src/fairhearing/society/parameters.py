"""Every parameter of the model: its name, meaning, range and default.

The first 83 keep the names of Sprinz (2022), and default to that paper's first trial.
"""

from collections.abc import Iterable, Iterator, Mapping
from dataclasses import dataclass
from itertools import product

from fairhearing.errors import InputError, suggestion

MAX_POPULATION = 10_000_000
MAX_TICKS = 100_000
MAX_SEED = 2**53 - 1  # The largest whole number that every reader of JSON keeps.

GROUPS = {"p": "non-marginalized", "m": "marginalized"}
CONVICTIONS = ("c1", "c2")
BANDS = {
    "negative": "at or below the negative threshold",
    "neutral": "between the negative and positive thresholds",
    "positive": "from the positive threshold up to the action threshold",
    "action": "at or above the action threshold",
}
MARGIN_SIZES = ("margin_size", "margin_size_2", "margin_size_3", "margin_size_4")


@dataclass(frozen=True)
class Parameter:
    """One number that a scenario can set. `at_setup` ones only shape the starting society."""

    name: str
    section: str
    meaning: str
    default: float
    low: float = 0
    high: float = 100
    whole: bool = False
    at_setup: bool = False

    def check(self, value: object) -> float:
        """`value` as a number in this parameter's range, or an InputError that names it."""
        wanted = f"a {'whole ' if self.whole else ''}number from {self.low:,} to {self.high:,}"
        refusal = InputError(f"{self.name} must be {wanted}, not {str(value)[:40]!r}.")
        try:
            number = float(str(value))
        except ValueError:
            raise refusal from None
        if not self.low <= number <= self.high or (self.whole and not number.is_integer()):
            raise refusal
        return int(number) if number.is_integer() else number


def _society() -> Iterator[Parameter]:
    section = "Society"
    yield Parameter(
        "population", section, "Number of agents", 500, 2, MAX_POPULATION, whole=True, at_setup=True
    )
    yield Parameter("margin_size", section, "Percent who are marginalized", 10.5, at_setup=True)
    yield Parameter("stealth", section, "Percent chance that an m agent is taken for p", 1)
    yield Parameter("critical_faculty", section, "Percent chance that criticism is accepted", 50)
    yield Parameter("action_threshold", section, "Lowest c1 that can act", 66.6)
    yield Parameter("positive_threshold", section, "Lowest c1 that can approve", 50)
    yield Parameter("negative_threshold", section, "Highest c1 that can object", 15)


def _starting_convictions() -> Iterator[Parameter]:
    defaults = {"p_c1": (45, 20), "p_c2": (33.3, 33.3), "m_c1": (20, 20), "m_c2": (1, 1)}
    for group, conviction in product(GROUPS, CONVICTIONS):
        name, whose = f"{group}_{conviction}", f"{conviction} of the {GROUPS[group]}"
        section, (mean, deviation) = "Starting convictions", defaults[name]
        yield Parameter(f"{name}_mean", section, f"Mean {whose}", mean, at_setup=True)
        yield Parameter(
            f"{name}_deviation", section, f"Standard deviation in {whose}", deviation, at_setup=True
        )


def _drift() -> Iterator[Parameter]:
    for group, conviction in product(GROUPS, CONVICTIONS):
        name, whose = f"{group}_{conviction}", f"{conviction} of the {GROUPS[group]}"
        deviation = 1.5 if conviction == "c1" else 1
        yield Parameter(f"{name}_noise_mean", "Noise", f"Mean noise a tick in {whose}", 0, -100)
        yield Parameter(
            f"{name}_noise_deviation", "Noise", f"Deviation of the noise in {whose}", deviation
        )
    for group, conviction in product(GROUPS, CONVICTIONS):
        meaning = f"Change in {conviction} when {group} has an uneventful encounter"
        yield Parameter(f"{group}_{conviction}_on_idle", "Idle encounters", meaning, -0.1, -100)


# Event: its section, what happened, and the default points for c1 and c2 with (p, m) opposite.
EVENTS = {
    "positive_to": ("Approving", "approves of an act by", (2.5, 2.5), (0, 0)),
    "positive_from": ("Being approved of", "is approved of by", (5, 5), (0, 0)),
    "neutral_to": ("Staying silent", "lets pass an act by", (1, 2), (0, 0)),
    "neutral_from": ("Meeting silence", "meets silence from", (2.5, 2.5), (0, 0)),
    "negative_to": ("Objecting", "objects to an act by", (-5, -10), (-10, -50)),
    "negative_accepted_from": (
        "Accepting criticism",
        "accepts criticism from",
        (-10, -10),
        (-10, -50),
    ),
    "negative_rejected_from": ("Rejecting criticism", "rejects criticism from", (15, 30), (0, 50)),
}


def _events() -> Iterator[Parameter]:
    for event, (section, happened, *defaults) in EVENTS.items():
        for group, (conviction, points) in product(GROUPS, zip(CONVICTIONS, defaults, strict=True)):
            for other, default in zip(GROUPS, points, strict=True):
                meaning = f"Change in {conviction} when {group} {happened} {other}"
                name = f"{group}_{conviction}_on_{event}_{other}"
                yield Parameter(name, section, meaning, default, -100)


def _endings() -> Iterator[Parameter]:
    section = "Endings"
    yield Parameter("deadlock_low", section, "Deadlock needs every c1 at or below this, or…", 5)
    yield Parameter("deadlock_high", section, "…at or above this", 95)
    yield Parameter(
        "tick_limit", section, "Ticks before giving up", 10_000, 1, MAX_TICKS, whole=True
    )


def _moderation() -> Iterator[Parameter]:
    section = "Moderation"
    yield Parameter("acts_removed", section, "Percent of acts removed before anyone sees them", 0)
    yield Parameter("objections_removed", section, "Percent of objections removed by mistake", 0)


def _extensions() -> Iterator[Parameter]:
    section = "Overlapping kinds"
    for name, ordinal in zip(MARGIN_SIZES[1:], ("second", "third", "fourth"), strict=True):
        meaning = f"Percent who are marginalized in a {ordinal} way"
        yield Parameter(name, section, meaning, 0, at_setup=True)
    meaning = "Percent of each further kind drawn from the first; others overlap only by chance"
    yield Parameter("margin_overlap", section, meaning, 0, at_setup=True)

    section = "Perception and coupling"
    yield Parameter("false_positive_clock", section, "Percent chance that p is taken for m", 0)
    meaning = "Change in critical_faculty for each point of c1 above the action threshold"
    yield Parameter("critical_faculty_slope", section, meaning, 0, -10, 10)
    yield Parameter("c1_toward_c2", section, "Percent of the way to c2 that c1 moves a tick", 0)
    yield Parameter("c2_toward_c1", section, "Percent of the way to c1 that c2 moves a tick", 0)

    section = "Noise by band"
    for (band, where), conviction in product(BANDS.items(), CONVICTIONS):
        name, when = f"{band}_{conviction}_noise", f"in {conviction} when c1 is {where}"
        yield Parameter(f"{name}_shift", section, f"Added to the mean noise {when}", 0, -100)
        yield Parameter(f"{name}_scale", section, f"Multiplies the deviation {when}", 1, 0, 10)


ORIGINAL = (*_society(), *_starting_convictions(), *_drift(), *_events())
EXTENSIONS = tuple(_extensions())
PARAMETERS = {each.name: each for each in (*ORIGINAL, *_endings(), *_moderation(), *EXTENSIONS)}
SEED = Parameter("seed", "", "", 0, high=MAX_SEED, whole=True)
AFTER_TICK = Parameter("after_tick", "", "", 1, 1, MAX_TICKS, whole=True)


def find_parameter(name: str) -> Parameter:
    """The parameter of that name, or an InputError that suggests the nearest."""
    key = name.strip().lower().replace("-", "_")
    if key in PARAMETERS:
        return PARAMETERS[key]
    raise InputError(
        f"There is no parameter {name[:80]!r}.{suggestion(key, PARAMETERS)} "
        "`fairhearing simulate --list` names them all."
    )


def check_parameters(values: Mapping[str, object]) -> dict[str, float]:
    """`values` under their proper names, each a number in its range."""
    found = ((find_parameter(name), value) for name, value in values.items())
    return {parameter.name: parameter.check(value) for parameter, value in found}


def parse_settings(settings: Mapping[str, object] | Iterable[str]) -> dict[str, float]:
    """Checked values from a mapping, or from texts of the form KEY=VALUE."""
    if isinstance(settings, Mapping):
        return check_parameters(settings)
    values: dict[str, float] = {}
    for text in [settings] if isinstance(settings, str) else settings:
        name, equals, value = text.partition("=")
        if not equals:
            raise InputError(f"Write a setting as KEY=VALUE, like p_c1_mean=50, not {text[:80]!r}.")
        values |= check_parameters({name: value})
    return values


def spell_settings(settings: Mapping[str, float]) -> str:
    """Settings as they read in a sentence."""
    return ", ".join(f"{name} = {value:.10g}" for name, value in settings.items())
