"""What a run of a server's log knows beyond a run of a file."""

from fairhearing.moderators import Moderator
from fairhearing.runs import Run, StoredModerator

#: A log's column of times. They are all in UTC and of one form, so they sort as text.
TIME = "time"


def logged_revisions(moderator: Moderator | StoredModerator) -> list[str]:
    """The models that gave a moderator's logged scores; none if the audit scores with it."""
    identity = moderator.identity
    return list(identity.get("revisions", ())) if identity.get("kind") == "column" else []


def last_logged(earlier: Run, run: Run) -> str | None:
    """The time of the earlier run's last comment, if `run` is the same log and has later ones."""
    if earlier.manifest.input != run.manifest.input or not (_is_log(earlier) and _is_log(run)):
        return None
    then, now = (max(str(cells.max()) for cells in each.cells(TIME)) for each in (earlier, run))
    return then if then < now else None


def _is_log(run: Run) -> bool:
    return TIME in run.columns and any(name.startswith("revision.") for name in run.columns)
