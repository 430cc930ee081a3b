"""Scenarios: named and explained parameter values, kept as TOML files that a person can edit."""

import json
import tomllib
from collections.abc import Mapping
from dataclasses import dataclass, field, replace
from importlib import resources
from itertools import groupby
from os import PathLike
from pathlib import Path

from fairhearing.errors import InputError
from fairhearing.results import Result
from fairhearing.society.model import Changes
from fairhearing.society.parameters import (
    AFTER_TICK,
    PARAMETERS,
    SEED,
    check_parameters,
    spell_settings,
)
from fairhearing.storage import as_path, check_format
from fairhearing.tables import read_text

FORMAT = 2  # Format 1 has no seed and no changes, and is still written where it will do.
BUILT_IN = (
    *("trial-1", "trial-2", "tipping-point", "open-minds", "unrecognized"),
    *("removing-acts", "removing-objections", "overlapping-margins"),
)
_MAX_BYTES = 1_000_000
_FIELDS = ("format", "name", "description", "seed", "changes", "parameters")


@dataclass(frozen=True)
class Scenario(Result):
    """A value for every parameter, with a name and an explanation.

    It may have a `seed` of its own, and `changes`: by tick, the values that come into force once
    so many ticks have passed.
    """

    name: str
    description: str
    parameters: Mapping[str, float]
    seed: int | None = None
    changes: Changes = field(default_factory=dict)

    def with_settings(self, settings: Mapping[str, object]) -> "Scenario":
        """This scenario with some parameters set for the whole run. They are checked."""
        held = check_parameters(settings)
        changes = {
            tick: rest
            for tick, values in self.changes.items()
            if (rest := {name: value for name, value in values.items() if name not in held})
        }
        return replace(self, parameters={**self.parameters, **held}, changes=changes)

    def derive(self, name: str, settings: Mapping[str, object]) -> "Scenario":
        """A new scenario whose explanation says how it differs from this one."""
        derived = self.with_settings(settings)
        values = derived.parameters
        changed = {key: value for key, value in values.items() if value != self.parameters[key]}
        explanation = (
            f"{self.name}, with {spell_settings(changed)}." if changed else self.description
        )
        return replace(derived, name=name, description=explanation)

    def to_toml(self) -> str:
        """The scenario as a file that lists and explains every parameter."""
        lines = [
            "# A scenario for `fairhearing simulate --scenario FILE`.",
            "# A parameter that is left out has its value in trial-1.",
            f"format = {FORMAT if self.changes or self.seed is not None else 1}",
            f"name = {_quoted(self.name)}",
            f"description = {_quoted(self.description)}",
        ]
        if self.seed is not None:
            lines.append(f"seed = {self.seed}")
        for tick, values in sorted(self.changes.items()):
            lines += ["", "[[changes]]", f"after_tick = {tick}"]
            lines += [f"{name} = {value}" for name, value in values.items()]
        lines += ["", "[parameters]"]
        for section, members in groupby(PARAMETERS.values(), lambda each: each.section):
            lines += ["", f"# {section}"]
            lines += [
                f"{each.name} = {self.parameters[each.name]}  # {each.meaning}" for each in members
            ]
        return "\n".join(lines) + "\n"


def _quoted(text: str) -> str:
    # A JSON string is a TOML string, except that TOML wants DEL escaped too.
    return json.dumps(text, ensure_ascii=False).replace("\x7f", r"\u007f")


def parse_scenario(text: str, source: str) -> Scenario:
    """The scenario in a file's text. `source` names the file, in errors and by default."""
    try:
        fields = tomllib.loads(text)
    except (ValueError, RecursionError) as error:
        raise InputError(
            f"{source} is not a scenario file: {error}. "
            "`fairhearing simulate --save-scenario FILE` writes one to edit."
        ) from error
    if "format" not in fields:
        raise InputError(f"{source} does not say its format. Begin it with: format = 1")
    check_format(fields["format"], FORMAT, source)
    if stray := [key for key in fields if key not in _FIELDS]:
        raise InputError(
            f"{source} has the unknown key {stray[0]!r}. Only {', '.join(_FIELDS[:-1])} stand at "
            "the top; parameters go under [parameters]."
        )
    name, description = fields.get("name", Path(source).stem), fields.get("description", "")
    settings = fields.get("parameters", {})
    if not (isinstance(name, str) and isinstance(description, str) and isinstance(settings, dict)):
        raise InputError(
            f"In {source}, name and description must be quoted text, and [parameters] a table."
        )
    defaults = {each.name: each.default for each in PARAMETERS.values()}
    try:
        seed = int(SEED.check(fields["seed"])) if "seed" in fields else None
        parameters = defaults | check_parameters(settings)
        changes = _read_changes(fields.get("changes", []))
        return Scenario(name, description.strip(), parameters, seed, changes)
    except InputError as error:
        raise InputError(f"In {source}: {error}") from error


def _read_changes(entries: object) -> Changes:
    if not isinstance(entries, list) or not all(
        isinstance(entry, dict) and "after_tick" in entry for entry in entries
    ):
        raise InputError(
            "Begin each change with two lines, such as [[changes]] and after_tick = 100."
        )
    changes: dict[int, dict[str, float]] = {}
    for entry in entries:
        tick = int(AFTER_TICK.check(entry.pop("after_tick")))
        for name, value in check_parameters(entry).items():
            if PARAMETERS[name].at_setup:
                raise InputError(f"{name} cannot change during a run. Put it under [parameters].")
            changes.setdefault(tick, {})[name] = value
    return changes


def load_scenario(source: str | PathLike[str] | Scenario) -> Scenario:
    """A built-in scenario by its name, or the scenario in a file."""
    if isinstance(source, Scenario):
        return source
    name = source.strip().lower().replace("_", "-") if isinstance(source, str) else None
    if name in BUILT_IN:
        file = resources.files(__package__) / "scenarios" / f"{name}.toml"
        return parse_scenario(file.read_text(encoding="utf-8"), file.name)
    path = as_path(source)
    if not path.is_file():
        raise InputError(
            f"There is no scenario {str(source)!r}. Give a file, or one of: {', '.join(BUILT_IN)}."
        )
    if path.stat().st_size > _MAX_BYTES:
        raise InputError(f"{path} is over 1 MB, so it is not a scenario. Check the path.")
    return parse_scenario(read_text(path), str(path))
