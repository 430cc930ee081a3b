"""Scenarios: named and explained parameter values, kept as TOML files that a person can edit."""

import json
import tomllib
from collections.abc import Mapping
from dataclasses import dataclass, replace
from importlib import resources
from itertools import groupby
from os import PathLike
from pathlib import Path

from fairhearing.errors import InputError
from fairhearing.results import Result
from fairhearing.society.parameters import PARAMETERS, check_parameters, spell_settings
from fairhearing.storage import as_path, check_format
from fairhearing.tables import read_text

FORMAT = 1
BUILT_IN = (
    *("trial-1", "trial-2", "tipping-point", "open-minds", "unrecognized"),
    *("removing-acts", "removing-objections", "overlapping-margins"),
)
_MAX_BYTES = 1_000_000
_FIELDS = ("format", "name", "description", "parameters")


@dataclass(frozen=True)
class Scenario(Result):
    """A value for every parameter, with a name and an explanation."""

    name: str
    description: str
    parameters: Mapping[str, float]

    def with_settings(self, settings: Mapping[str, object]) -> "Scenario":
        """This scenario with some parameters changed. Names and ranges are checked."""
        return replace(self, parameters={**self.parameters, **check_parameters(settings)})

    def derive(self, name: str, settings: Mapping[str, object]) -> "Scenario":
        """A new scenario whose explanation says how it differs from this one."""
        values = self.with_settings(settings).parameters
        changed = {key: value for key, value in values.items() if value != self.parameters[key]}
        explanation = (
            f"{self.name}, with {spell_settings(changed)}." if changed else self.description
        )
        return Scenario(name, explanation, values)

    def to_toml(self) -> str:
        """The scenario as a file that lists and explains every parameter."""
        lines = [
            "# A scenario for `fairhearing simulate --scenario FILE`.",
            "# A parameter that is left out has its value in trial-1.",
            f"format = {FORMAT}",
            f"name = {_quoted(self.name)}",
            f"description = {_quoted(self.description)}",
            "",
            "[parameters]",
        ]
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
        raise InputError(f"{source} does not say its format. Begin it with: format = {FORMAT}")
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
        return Scenario(name, description.strip(), defaults).with_settings(settings)
    except InputError as error:
        raise InputError(f"In {source}: {error}") from error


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
