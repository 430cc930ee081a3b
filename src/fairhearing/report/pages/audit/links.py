"""From the audit's figures to the comments behind them."""

from collections.abc import Sequence
from dataclasses import replace
from pathlib import PurePath

from fairhearing.analysis.audit.conditions import Where, votes_between
from fairhearing.analysis.audit.examples import Example
from fairhearing.analysis.audit.noise import Audit, Slice
from fairhearing.analysis.audit.verdicts import about_half
from fairhearing.report.document import Behind, Command, Excerpt, Excerpts, Figure, Tag
from fairhearing.report.text import shorten

_NAME_LENGTH = 60


class Links:
    """Makes excerpts, and what a figure opens. Commands call the run folder `folder`."""

    def __init__(self, audit: Audit, folder: PurePath) -> None:
        self._audit, self.folder = audit, folder.as_posix()
        self._source = "id" if audit.run.id_column() else "row"
        self._excerpts: dict[tuple[str, str], Excerpt] = {}

    def behind(self, title: str, *where: str) -> Behind | None:
        """The comments that meet these conditions, or None if there is none to open."""
        members = self._audit.behind.get(where)
        if not members or not members.total:
            return None
        command = Command.of(
            *("sample", self.folder),
            *(word for condition in where for word in ("--where", condition)),
            *("--out", "found.csv"),
        )
        return Behind(title, members.total, [*map(self._excerpt, members.shown)], command)

    def flagged(self, name: str, part: Slice | None = None) -> Behind | None:
        """The comments that a moderator flags."""
        return self._within(part, f"Comments that {name} flags", f"flagged:{name}")

    def newly_flagged(self, name: str, part: Slice | None, since: Where) -> Behind | None:
        """The comments that a moderator flags, of those that are compared with an earlier run."""
        title = f"{'New comments' if since else 'Comments'} that {name} flags"
        return self._within(part, title, f"flagged:{name}", *since)

    def evenly_split(self) -> Behind | None:
        """The comments that about half of the moderators flag."""
        half = about_half(len(self._audit.moderators))
        title = "Comments that about half of the moderators flag"
        return self.behind(title, votes_between(half[0], half[-1]))

    def contested(self, part: Slice | None = None) -> Behind | None:
        """The comments that some flag and some pass."""
        votes = votes_between(1, len(self._audit.moderators) - 1)
        return self._within(part, "Comments that one moderator flags and another passes", votes)

    def any_flagged(self, part: Slice) -> Behind | None:
        """A slice's comments that any moderator flags."""
        votes = votes_between(1, len(self._audit.moderators))
        return self._within(part, "Comments that any moderator flags", votes)

    def false_alarms(self, name: str) -> Behind | None:
        """The comments that a moderator flags against the user's labels."""
        labels, title = self._audit.labels, f"Comments that {name} flags and you passed"
        return self.behind(title, f"flagged:{name}", labels.condition(False)) if labels else None

    def misses(self, name: str) -> Behind | None:
        """The comments that a moderator passes against the user's labels."""
        labels, title = self._audit.labels, f"Comments that you flagged and {name} passes"
        return self.behind(title, f"passed:{name}", labels.condition(True)) if labels else None

    def recalls_flagged(self, name: str) -> Behind | None:
        """The likely recalls that a moderator flags."""
        return self.behind(f"Likely recalls that {name} flags", f"flagged:{name}", "speech:recall")

    def acts_passed(self, name: str) -> Behind | None:
        """The likely acts that a moderator passes."""
        return self.behind(f"Likely acts that {name} passes", f"passed:{name}", "speech:act")

    def unscored(self, name: str) -> Behind | None:
        """The comments for which a moderator has no score."""
        return self.behind(f"Comments that {name} could not score", f"unscored:{name}")

    def unread(self, name: str) -> Behind | None:
        """The comments in a language that a moderator does not read."""
        return self.behind(f"Comments that {name} cannot read", f"unread:{name}")

    def excerpts(self, caption: str, examples: Sequence[Example]) -> Excerpts:
        """Comments to show in the page itself."""
        return Excerpts(caption, [*map(self._excerpt, examples)])

    def _within(self, part: Slice | None, title: str, first: str, *more: str) -> Behind | None:
        if part:
            title, more = f"{title} in {slice_name(part.by, part.value)}", (part.condition, *more)
        return self.behind(title, first, *more)

    def _excerpt(self, example: Example) -> Excerpt:
        """A comment, with its flags first and then its passes."""
        if (key := (example.id, example.text)) not in self._excerpts:
            tags = sorted((_tag(example, n) for n in example.scores), key=lambda t: not t.flagged)
            self._excerpts[key] = Excerpt(example.text, tags, source=f"{self._source} {example.id}")
        return self._excerpts[key]


def linked(figure: Figure, behind: Behind | None) -> Figure:
    """A figure that opens some comments."""
    return replace(figure, behind=behind)


def slice_name(by: str, value: str) -> str:
    """A slice, as a sentence names it."""
    return f"{shorten(by, _NAME_LENGTH)} “{shorten(value, _NAME_LENGTH)}”"


def _tag(example: Example, name: str) -> Tag:
    score, flagged = example.scores[name], bool(example.flagged[name])
    if score is None:
        return Tag(f"{name}: no score")
    return Tag(f"{name} {'flags' if flagged else 'passes'} {score:.2f}", flagged)
