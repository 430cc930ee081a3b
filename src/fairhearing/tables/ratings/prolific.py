"""Prolific's demographic export: one row a submission, with no ratings."""

import polars as pl

from fairhearing.tables import Table
from fairhearing.tables.ratings.export import Export, require_rows

_UNUSABLE = ["RETURNED", "REJECTED", "TIMED-OUT", "SCREENED OUT"]


def read_prolific(table: Table) -> Export | None:
    """The participants whose work stands; None for any other table."""
    # The headers were once written like participant_id.
    names = {column.lower().replace("_", " "): column for column in table.columns}
    submission = "submission id" in names or "session id" in names
    if not submission or not {"participant id", "status", "time taken"} <= names.keys():
        return None
    rows = table.read()
    unusable = pl.col(names["status"]).str.to_uppercase().is_in(_UNUSABLE).fill_null(False)
    kept = rows.filter(~unusable)
    left_out = {"returned, rejected or unfinished Prolific submissions": rows.height - kept.height}
    roles = {"rater": names["participant id"]}
    return Export(require_rows(kept, table.name, left_out), roles, left_out)
