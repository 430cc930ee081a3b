"""`manifest.json`: what a run read, who scored it, and with which versions."""

import hashlib
import json
from collections.abc import Mapping
from dataclasses import asdict, dataclass, field
from importlib.metadata import version
from pathlib import Path
from typing import Any

from fairhearing import __version__
from fairhearing.errors import InputError, option
from fairhearing.moderators import Moderator, Traits, traits_of
from fairhearing.moderators.identities import traits_from_identity
from fairhearing.storage import check_format, write_text

FORMAT = 2
FILE_NAME = "manifest.json"

_LIBRARIES = ("numpy", "onnxruntime", "polars", "tokenizers")


@dataclass(frozen=True)
class Selection:
    """All that decides which comments a run holds. Scores are reused only while it is unchanged."""

    fingerprint: str
    text_column: str
    sample: int | None = None
    seed: int | None = None

    def difference(self, other: "Selection") -> str | None:
        """How a run of this selection differs from one of `other`, as the end of a sentence."""
        if self.fingerprint != other.fingerprint:
            return "another input, or of this one before it changed"
        if self.text_column != other.text_column:
            return f"the column {self.text_column!r}"
        if (self.sample, self.seed) != (other.sample, other.seed):
            drawn = f"{option('sample', self.sample)} and {option('seed', self.seed)}"
            return drawn if self.sample else "the whole input, not a sample"
        return None


@dataclass(frozen=True)
class StoredModerator:
    """A moderator whose scores lie in `scores/<key>`."""

    name: str
    threshold: float
    identity: Mapping[str, Any]
    traits: Traits

    @classmethod
    def of(cls, moderator: Moderator) -> "StoredModerator":
        """The record of a moderator."""
        return cls(moderator.name, moderator.threshold, moderator.identity, traits_of(moderator))

    @property
    def key(self) -> str:
        """Names the scores by what made them, so a new name or threshold finds them again."""
        return identity_key(self.identity)


def identity_key(identity: Mapping[str, Any]) -> str:
    """A short, stable digest of JSON data."""
    return hashlib.sha256(json.dumps(dict(identity), sort_keys=True).encode()).hexdigest()[:16]


def installed_versions() -> dict[str, str]:
    """The versions of this package and of the libraries that its scores depend on."""
    return {"fairhearing": __version__} | {name: version(name) for name in _LIBRARIES}


@dataclass(frozen=True)
class Manifest:
    """A run's record. It is first written once every comment is stored."""

    input: str
    selection: Selection
    columns: list[str]
    #: Rows in the input; the skipped ones, by reason; and those stored in each shard.
    rows: int
    skipped: dict[str, int]
    shards: list[int]
    #: The moderators of the last audit that finished, then those of earlier ones.
    moderators: list[StoredModerator] = field(default_factory=list)
    earlier: list[StoredModerator] = field(default_factory=list)
    #: The libraries that the run began with. Another ONNX Runtime moves scores a little.
    versions: dict[str, str] = field(default_factory=installed_versions)

    def write(self, folder: Path) -> None:
        """Replace the folder's manifest, whole."""
        record = {"format": FORMAT} | asdict(self)
        for group in ("moderators", "earlier"):
            record[group] = [asdict(entry) | {"key": entry.key} for entry in getattr(self, group)]
        write_text(folder / FILE_NAME, json.dumps(record, indent=2) + "\n")

    @classmethod
    def read(cls, folder: Path) -> "Manifest":
        """Read the folder's manifest."""
        path = folder / FILE_NAME
        try:
            record = json.loads(path.read_bytes())
            check_format(record.get("format"), FORMAT, f"The run folder {folder}")
            return cls(
                record["input"],
                Selection(**record["selection"]),
                record["columns"],
                record["rows"],
                record["skipped"],
                record["shards"],
                list(map(_moderator, record["moderators"])),
                list(map(_moderator, record["earlier"])),
                record["versions"],
            )
        except (json.JSONDecodeError, UnicodeError, AttributeError, KeyError, TypeError) as error:
            raise InputError(
                f"{path} is damaged. Restore it from a copy, or audit into a new folder."
            ) from error


def _moderator(record: dict[str, Any]) -> StoredModerator:
    if stated := record.get("traits"):
        languages = stated["languages"]
        traits = Traits(**stated | {"languages": languages and tuple(languages)})
    else:
        traits = traits_from_identity(record["identity"])
    return StoredModerator(record["name"], record["threshold"], record["identity"], traits)
