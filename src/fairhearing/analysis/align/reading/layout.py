"""How a user describes a file of ratings, and how its columns are found."""

import logging
import re
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field

from fairhearing.errors import InputError, option
from fairhearing.tables.names import fold, quoted, text_candidates
from fairhearing.tables.ratings import RatingsFile

logger = logging.getLogger(__name__)

#: The fewest raters that a group needs before anything is said about it.
MIN_RATERS = 3

_USUAL_NAMES = {
    "item": ("item", "item_id"),
    "rater": ("rater", "rater_id"),
    "group": ("group", "party"),
    "label": ("label", "offensive", "speech"),
}


@dataclass(frozen=True)
class Layout:
    """Which column holds what, and how its answers read. See `fairhearing.align`."""

    item: str | None = None
    rater: str | None = None
    group: Sequence[str] = ()
    label: str | None = None
    groups: Sequence[str] = ()
    vicarious: str | None = None
    codes: Mapping[str, str] = field(default_factory=dict)
    text: str | None = None
    weight: str | None = None
    positive: str | None = None
    missing: str | None = None
    nominal: bool = False
    min_raters: int = MIN_RATERS
    items_id: str | None = None
    raters_id: str | None = None
    predictions_group: Sequence[str] = ()
    #: Further columns about the items, for topics and moderators.
    item_columns: Sequence[str] = ()


@dataclass(frozen=True)
class Files:
    """The ratings, and the files to join to them."""

    ratings: RatingsFile
    raters: RatingsFile | None = None
    items: RatingsFile | None = None
    predictions: RatingsFile | None = None


def listed(names: str | Sequence[str] | None) -> list[str]:
    """Names given as a list, as one string with commas, or as both."""
    entries = [names] if isinstance(names, str) else names or ()
    return [name.strip() for entry in entries for name in entry.split(",") if name.strip()]


def parse_codes(codes: Mapping[str, str] | str | Sequence[str]) -> Mapping[str, str]:
    """Read `Democrat=DEM,Republican=REP`."""
    if isinstance(codes, Mapping):
        return codes
    pairs = [entry.rpartition("=") for entry in listed(codes)]
    if not all(name and code for name, _, code in pairs):
        raise InputError(
            f"Write {option('codes')} as a group's name and its code: Democrat=DEM,Republican=REP."
        )
    return {name.strip(): code.strip() for name, _, code in pairs}


def _group_key(name: str) -> str:
    """A group's name as it is matched: whatever its case and spaces."""
    return fold(name).replace(" ", "")


def first_column(file: RatingsFile, *names: str) -> str | None:
    """The first of these columns that the file has."""
    columns = set(map(fold, file.table.columns))
    found = (name for name in names if fold(name) in columns)
    return next(map(file.table.column, found), None)


def usual_column(file: RatingsFile, role: str) -> str | None:
    """The column that plays a role when the user names none."""
    return file.roles.get(role) or first_column(file, *_USUAL_NAMES[role])


def role_column(file: RatingsFile, role: str, named: str | None) -> str:
    """The column that plays a role that no file of ratings can do without."""
    if column := file.table.column(named) if named else usual_column(file, role):
        return column
    raise InputError(
        f"Which column of {file.name} holds the {role}? Name it with {option(role)}, or use "
        f"{option('groups')} if the file has one row an item. Its columns are "
        f"{quoted(file.table.columns[-30:])}."
    )


def likely_columns(file: RatingsFile, layout: Layout) -> list[str]:
    """The columns that the layout will probably ask for, so that one pass can read them all."""
    named = [layout.item, layout.rater, layout.label, layout.text, layout.weight, "weight"]
    named += [*layout.group, *layout.predictions_group, *layout.item_columns, *file.roles.values()]
    named += [code_of(group, layout.codes) for group in layout.groups]
    named += [name for names in _USUAL_NAMES.values() for name in names]
    wanted = {fold(name) for name in listed(list(filter(None, named)))}
    predictions = _pattern(layout.vicarious or f"{layout.label or 'label'}_{{about}}")
    columns = [c for c in file.table.columns if fold(c) in wanted or predictions.fullmatch(c)]
    return columns if layout.text else columns + text_candidates(file.table.columns)[:1]


def _pattern(template: str) -> re.Pattern[str]:
    pattern = re.escape(template).replace(r"\{about\}", "(.+)", 1).replace(r"\{by\}", ".+")
    return re.compile(pattern, re.IGNORECASE)


def find_group(name: str, groups: Sequence[str], argument: str) -> str:
    """The group that an option names."""
    for group in groups:
        if _group_key(group) == _group_key(name):
            return group
    raise InputError(f"{option(argument)} names {name!r}, but the groups are: {', '.join(groups)}.")


def code_of(group: str, codes: Mapping[str, str]) -> str:
    """What stands for a group in column names."""
    return next(
        (code for name, code in codes.items() if _group_key(name) == _group_key(group)), group
    )


def vicarious_columns(
    file: RatingsFile,
    template: str,
    predictors: Sequence[str],
    groups: Sequence[str],
    codes: Mapping[str, str],
) -> dict[tuple[str, str], str]:
    """The column that holds each prediction, under (by, about). Not every one need exist."""
    columns = {}
    for by in predictors:
        for about in groups:
            name = template.replace("{by}", code_of(by, codes))
            name = name.replace("{about}", code_of(about, codes))
            if column := first_column(file, name, name.replace("_", " ")):
                columns[by, about] = column
    return columns


def abbreviations(file: RatingsFile, template: str, groups: Sequence[str]) -> dict[str, str]:
    """Codes in the file's column names that begin exactly one group's name: DEM, or f."""
    names = map(_pattern(template).fullmatch, file.table.columns)
    fitting: dict[str, set[str]] = {group: set() for group in groups}
    for code in (name[1] for name in names if name):
        begun = [group for group in groups if _group_key(group).startswith(_group_key(code))]
        if len(begun) == 1:
            fitting[begun[0]].add(code)
    return {group: codes.pop() for group, codes in fitting.items() if len(codes) == 1}


def require_vicarious_columns(
    file: RatingsFile, layout: Layout, predictors: Sequence[str], groups: Sequence[str]
) -> dict[tuple[str, str], str]:
    """The columns that `vicarious` describes, or a refusal that shows what was looked for."""
    template = layout.vicarious or ""
    if "{about}" not in template:
        example = "'{by}_{about}'" if layout.groups else "'{about}_TOXIC'"
        raise InputError(
            f"{option('vicarious')} needs {{about}} where a group's name stands, as in {example}."
        )
    guessed = {
        group: code
        for group, code in abbreviations(file, template, groups).items()
        if code_of(group, layout.codes) == group and _group_key(code) != _group_key(group)
    }
    columns = vicarious_columns(file, template, predictors, groups, {**layout.codes, **guessed})
    if not columns:
        raise InputError(
            f"No column of {file.name} fits {option('vicarious', template)} for the groups "
            f"{', '.join(groups)}. If the columns use codes, say so: "
            f"{option('codes', groups[0] + '=CODE')}. Its columns are {quoted(file.table.columns)}."
        )
    if guessed:
        spelt = ", ".join(f"{code} as {group}" for group, code in guessed.items())
        logger.info("In column names, reading %s. %s says otherwise.", spelt, option("codes"))
    if absent := [group for group in groups if all(about != group for _, about in columns)]:
        logger.info("No column holds predictions about %s.", ", ".join(absent))
    return columns
