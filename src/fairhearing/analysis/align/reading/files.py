"""Files of ratings, one row a rating or one row an item, read into `Ratings`."""

import logging
from collections import Counter
from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass, replace

import polars as pl

from fairhearing.analysis.align.ratings import Answers, Ratings
from fairhearing.analysis.align.reading.joins import id_column, look_up, read_ids, read_items
from fairhearing.analysis.align.reading.layout import (
    Files,
    Layout,
    code_of,
    find_group,
    first_column,
    likely_columns,
    require_vicarious_columns,
    role_column,
    usual_column,
    vicarious_columns,
)
from fairhearing.analysis.align.reading.membership import (
    MAX_GROUPS,
    group_names,
    in_order,
    shown_groups,
)
from fairhearing.analysis.align.reading.scale import blank_non_answers, decode
from fairhearing.errors import InputError, option
from fairhearing.tables.ratings import RatingsFile

logger = logging.getLogger(__name__)


@dataclass(frozen=True)
class _Sheet:
    """A file's rows as `item`, `rater` and `group`, and the groups that may be shown."""

    file: RatingsFile
    rows: pl.DataFrame
    groups: list[str]
    item_keys: list[str]
    per_rater: bool = True


def read_ratings(files: Files, layout: Layout) -> Ratings:
    """Read and join the files, as the layout describes them."""
    left_out: Counter[str] = Counter()
    for file in filter(None, (files.ratings, files.raters, files.predictions)):
        left_out.update(file.left_out)
    files.ratings.read(likely_columns(files.ratings, layout))
    if layout.groups:
        sheet = _wide_sheet(files.ratings, layout)
        own = {name: sheet.file.table.column(code_of(name, layout.codes)) for name in sheet.groups}
    else:
        label = role_column(files.ratings, "label", layout.label)
        files = replace(files, ratings=files.ratings.asking(label))
        sheet = _long_sheet(files.ratings, files.raters, layout, layout.group, left_out, "ratings")
        own = dict.fromkeys(sheet.groups, label)
    _check_codes(layout, sheet)
    predictors = _predictors(files, layout, sheet, left_out)
    predicted = _predicted_columns(predictors, layout, own)

    decoded = decode(_read(sheet, own.values()), _read(predictors, predicted.values()), layout)
    ids = sheet.rows["item"].drop_nulls().unique(maintain_order=True)
    rows = _numbered(sheet, ids)
    predictor_rows = rows if predictors is sheet else _numbered(predictors, ids)
    left_out["rows with no item or rater"] += _unidentified(sheet)
    left_out["repeated rows"] += _repeats(sheet)
    if predictors is not sheet:
        left_out["repeated predictions"] += _repeats(predictors)
        unrated = predictor_rows["item"].null_count()
        if unrated == predictor_rows.height:
            raise InputError(
                f"No item of {predictors.file.name} is in {sheet.file.name}. "
                f"Both files need the same ids in the column that {option('item')} names."
            )
        left_out["predictions about items that nobody rated"] += unrated
    predictions = {
        (by, about): _answers(predictor_rows, by, decoded.predicted[column], decoded.rates)
        for (by, about), column in predicted.items()
    }
    return Ratings(
        name=sheet.file.name,
        items=read_items(files, layout, ids, rows["item"], sheet.item_keys),
        classes=decoded.classes,
        binary=decoded.binary,
        own={group: _answers(rows, group, decoded.own[column]) for group, column in own.items()},
        predicted={pair: answers for pair, answers in predictions.items() if len(answers)},
        raters=_people(rows, sheet.groups, *decoded.own.values()) if sheet.per_rater else None,
        left_out=dict(+left_out),
    )


def _item_keys(file: RatingsFile, named: str | None) -> list[str]:
    if named and not first_column(file, named):
        return [file.table.column(name) for name in named.split(",")]
    return [role_column(file, "item", named)]


def _wide_sheet(file: RatingsFile, layout: Layout) -> _Sheet:
    if layout.label or layout.group or (layout.rater and not layout.predictions_group):
        raise InputError(
            f"{option('groups')} is for one row an item, and {option('rater')}, {option('group')} "
            f"and {option('label')} are for one row a rating. Use the options that fit the file."
        )
    # A group given a code keeps the name that the user chose. Others keep their column's spelling.
    names = [
        file.table.column(name) if code_of(name, layout.codes) == name else name
        for name in layout.groups
    ]
    if len(set(names)) < len(names) or len(names) > MAX_GROUPS:
        raise InputError(f"{option('groups')} takes up to {MAX_GROUPS} columns, each named once.")
    keys = _item_keys(file, layout.item) if layout.item else []
    if keys:
        ids = read_ids(file, keys)
    else:
        height = file.read([file.table.column(code_of(names[0], layout.codes))]).height
        ids = pl.int_range(1, height + 1, eager=True).cast(pl.String)
    rows = pl.DataFrame({"item": ids}).with_columns(rater=pl.lit(""))
    return _Sheet(file, rows, names, keys, per_rater=False)


def _long_sheet(
    file: RatingsFile,
    raters: RatingsFile | None,
    layout: Layout,
    grouping: Sequence[str],
    left_out: Counter[str],
    noun: str,
) -> _Sheet:
    keys = _item_keys(file, layout.item)
    rater = role_column(file, "rater", layout.rater)
    rows = pl.DataFrame({"item": read_ids(file, keys), "rater": read_ids(file, [rater])})
    if rows.is_empty():
        raise InputError(f"{file.name} has a header but no {noun}. Export it again when it has.")
    if rows.drop_nulls().is_empty():
        raise InputError(f"No row of {file.name} has both an item and a rater. Check the columns.")
    sources = [source for source in (raters, file) if source]
    if not grouping:
        grouping = [name for source in sources if (name := usual_column(source, "group"))][:1]
    if not grouping:
        logger.info(
            "%s has no column of groups, so its raters form one. See %s.",
            file.name,
            option("group"),
        )
    columns = []
    for name in grouping:
        source = next((source for source in sources if first_column(source, name)), sources[0])
        column = source.table.column(name)
        if source is file:
            columns.append(file.read([column]).to_series())
        else:
            usual = [*source.roles.values(), rater, "rater", "id"]
            key = id_column(source, layout.raters_id, usual, "raters_id")
            columns += look_up(rows["rater"], source, [key], [column], "raters_id").get_columns()
    rows = rows.with_columns(group=group_names(columns, rows.height))
    # A rater who skipped everything hides nobody, and so does not count towards a group's size.
    answering = rows.drop_nulls(["item", "rater"])
    if noun == "ratings":
        labels = file.read([role_column(file, "label", layout.label)]).to_series()
        if (answered := blank_non_answers(labels).is_not_null()).any():
            answering = rows.filter(answered).drop_nulls(["item", "rater"])
    groups = shown_groups(answering, layout.min_raters, file.name, left_out, noun)
    return _Sheet(file, rows, groups, keys)


def _check_codes(layout: Layout, sheet: _Sheet) -> None:
    """Refuse a code for a group that the file lacks. A withheld group may keep its code."""
    if layout.predictions_group:
        return
    named = sheet.rows["group"].drop_nulls().unique() if sheet.per_rater else sheet.groups
    for name in layout.codes:
        find_group(name, in_order(list(named)), "codes")


def _predictors(files: Files, layout: Layout, sheet: _Sheet, left_out: Counter[str]) -> _Sheet:
    if files.predictions and not layout.vicarious:
        raise InputError(
            f"{option('predictions')} needs {option('vicarious')} to find its columns: "
            "'answer_{about}'."
        )
    if not files.predictions and not layout.predictions_group:
        return sheet
    file, grouping = files.predictions or files.ratings, layout.predictions_group or layout.group
    return _long_sheet(file, files.raters, layout, grouping, left_out, "predictions")


def _predicted_columns(
    predictors: _Sheet, layout: Layout, own: Mapping[str, str]
) -> dict[tuple[str, str], str]:
    groups = list(own)
    if not layout.vicarious:
        usual = f"{own[groups[0]]}_{{about}}" if predictors.per_rater else "{by}_{about}"
        return vicarious_columns(predictors.file, usual, predictors.groups, groups, layout.codes)
    if not predictors.per_rater and "{by}" not in layout.vicarious:
        raise InputError(
            f"With one row an item, {option('vicarious')} needs {{by}} as well as {{about}}: "
            "'{by}_{about}'."
        )
    return require_vicarious_columns(predictors.file, layout, predictors.groups, groups)


def _read(sheet: _Sheet, columns: Iterable[str]) -> list[pl.Series]:
    return sheet.file.read(list(columns)).get_columns()


def _numbered(sheet: _Sheet, ids: pl.Series) -> pl.DataFrame:
    """The rows with numbers for ids. A rater who gives two groups gets a number in each."""
    item = pl.col("item").replace_strict(ids, pl.int_range(len(ids), eager=True), default=None)
    rater = pl.struct(pl.exclude("item")).rank("dense").cast(pl.Int64) - 1
    return sheet.rows.with_columns(
        item=item, rater=pl.when(pl.col("rater").is_not_null()).then(rater), person="rater"
    )


def _answers(rows: pl.DataFrame, group: str, values: pl.Series, rates: bool = False) -> Answers:
    """A group's answers in one column. Of a rater's answers about one item, the first counts."""
    given = rows.with_columns(value=values).drop_nulls(["item", "rater", "value"])
    given = given.filter(pl.struct("item", "person").is_first_distinct())
    if "group" in given.columns:
        given = given.filter(pl.col("group") == group)
    item, rater, value = (given[name].to_numpy() for name in ("item", "rater", "value"))
    return Answers(item, rater, value, rates)


def _people(rows: pl.DataFrame, groups: Sequence[str], labels: pl.Series) -> int:
    answering = rows.filter(labels.is_not_null(), pl.col("group").is_in(groups)).drop_nulls()
    return answering["person"].n_unique()


def _unidentified(sheet: _Sheet) -> int:
    return sheet.rows.height - sheet.rows.select("item", "rater").drop_nulls().height


def _repeats(sheet: _Sheet) -> int:
    pairs = sheet.rows.select("item", "rater").drop_nulls()
    return pairs.height - pairs.n_unique()
