"""From SPECs to moderators, through the entry point that every kind is registered under."""

import logging
from collections.abc import Callable, Iterable, Sequence
from contextlib import suppress
from dataclasses import replace
from importlib.metadata import EntryPoint, entry_points
from itertools import count

import polars as pl

from fairhearing.errors import InputError, ModelError, option, suggestion
from fairhearing.moderators.local.column import ColumnModerator
from fairhearing.moderators.protocol import Moderator, Traits
from fairhearing.moderators.revisions import revision_of
from fairhearing.moderators.spec import Spec, parse_spec
from fairhearing.tables import Table, check_labels
from fairhearing.tables.names import fold

ENTRY_POINT_GROUP = "fairhearing.moderators"

Build = Callable[[Spec], Moderator | list[Moderator]]

#: A SPEC or a ready-made moderator, or several of either.
Specs = str | Moderator | Sequence[str | Moderator]

logger = logging.getLogger(__name__)
_SPARING = {"recalls": "acts", "recalls:small": "acts:small"}


def installed_kinds() -> dict[str, EntryPoint]:
    """Every kind by name. No other package can take the name of a built-in one."""
    found = sorted(entry_points(group=ENTRY_POINT_GROUP), key=is_built_in)
    return dict(sorted({entry.name.lower(): entry for entry in found}.items()))


def is_built_in(entry: EntryPoint) -> bool:
    """Whether a kind is this package's own."""
    return entry.module.startswith("fairhearing.")


def load_kind(kind: str) -> Build:
    """The function that builds moderators of one kind."""
    kinds = installed_kinds()
    if kind not in kinds:
        raise InputError(
            f"There is no moderator of the kind {kind!r}.{suggestion(kind, kinds)} "
            f"The kinds are {', '.join(kinds)}; `fairhearing moderators` describes them."
        )
    try:
        build: Build = kinds[kind].load()
    except Exception as error:  # Another package's import can fail in any way.
        raise ModelError(
            f"The {kind} moderator could not be loaded from {kinds[kind].value} "
            f"({type(error).__name__}: {error}). Reinstall the package that provides it."
        ) from error
    return build


def as_specs(specs: Specs | None) -> list[str | Moderator]:
    """None, one or several as a list."""
    return [specs] if isinstance(specs, str | Moderator) else list(specs or ())


def load_moderators(specs: Specs, *, threads: int | None = None) -> list[Moderator]:
    """Build the moderators that SPECs name; ready-made ones pass through. No call is made yet.

    `panel` gives all its members. A default name that is already taken gets a number.
    """
    specs = as_specs(specs)
    if not specs:
        raise InputError(
            f"No moderator was named. Give one, as in {option('moderators', 'panel')}."
        )
    # Every SPEC is read before any model is, so that a slip in the last costs no download.
    parsed = [replace(parse_spec(s), threads=threads) if isinstance(s, str) else s for s in specs]
    built = [(source, moderator) for source in parsed for moderator in _build(source)]
    _share_passes([moderator for _, moderator in built])
    built = [(source, _spared(source, moderator)) for source, moderator in built]
    _make_names_distinct(built)
    for source, moderator in built:
        if isinstance(source, Spec):
            _remember(source, moderator)
    return [moderator for _, moderator in built]


def require_columns(moderators: Sequence[Moderator], table: Table) -> None:
    """Refuse, before any scoring, a moderator that names a column or label which `table` lacks."""

    def cells(name: str) -> Iterable[pl.Series]:
        column = table.column(name)
        return (rows[column] for rows in table.batches([column]))

    require_cells(moderators, cells)


def require_cells(
    moderators: Sequence[Moderator], cells: Callable[[str], Iterable[pl.Series]]
) -> None:
    """As `require_columns`, where `cells` finds a column or refuses, and reads it as needed."""
    for moderator in moderators:
        inner = getattr(moderator, "inner", moderator)
        for column in map(cells, moderator.columns):
            if isinstance(inner, ColumnModerator) and inner.positive is not None:
                check_labels(column, positive=inner.positive)


def _build(source: Spec | Moderator) -> list[Moderator]:
    made = load_kind(source.kind)(source) if isinstance(source, Spec) else source
    moderators = made if isinstance(made, list) else [made]
    for moderator in moderators:
        if not isinstance(moderator, Moderator):
            raise InputError(
                f"A {type(moderator).__name__} is not a moderator. Give a SPEC such as 'panel', or "
                "an object with name, threshold, identity, columns and score(batch)."
            )
    return moderators


def _share_passes(moderators: Sequence[Moderator]) -> None:
    """Introduce the moderators that can do their work together, as heads on one encoder can."""
    for moderator in moderators:
        if join := getattr(moderator, "join", None):
            join(moderators)


def _spared(source: Spec | Moderator, moderator: Moderator) -> Moderator:
    if not isinstance(source, Spec) or not (spare := source.choice("spare", _SPARING)):
        return moderator
    from fairhearing.moderators.spare import spare_recalls

    return spare_recalls(
        moderator, threads=source.threads, classifier=_SPARING[spare], revision=revision_of(source)
    )


def _remember(source: Spec, moderator: Moderator) -> None:
    """Put the SPEC among the traits. A kind may have given a more exact one, such as a member's."""
    traits = getattr(moderator, "traits", Traits())
    if isinstance(traits, Traits):
        spec = parse_spec(traits.spec) if traits.spec else source
        spec = spec.changed(name=None, threshold=None)
        if "spare" in source.options:
            spec = spec.changed(spare=source.options["spare"], revision=str(revision_of(source)))
        with suppress(AttributeError):  # Another package's moderator may be frozen.
            moderator.traits = replace(traits, spec=str(spec))  # type: ignore[attr-defined]


def _make_names_distinct(built: Sequence[tuple[Spec | Moderator, Moderator]]) -> None:
    taken = {fold(moderator.name) for _, moderator in built}
    first: dict[str, Moderator] = {}
    for source, moderator in built:
        name = moderator.name
        if (earlier := first.get(fold(name))) is None:
            first[fold(name)] = moderator
        elif (earlier.identity, earlier.threshold) == (moderator.identity, moderator.threshold):
            raise InputError(
                f"The moderator {name!r} was given twice, which would count its vote twice. "
                "Leave one out."
            )
        elif not isinstance(source, Spec) or "name" in source.options:
            raise InputError(f"Two moderators are named {name!r}. Give one another, with name=.")
        else:
            numbered = (f"{name}_{number}" for number in count(2))
            moderator.name = next(each for each in numbered if fold(each) not in taken)
            taken.add(fold(moderator.name))
            logger.info("Another %s is called %s here; name= chooses a name.", name, moderator.name)
