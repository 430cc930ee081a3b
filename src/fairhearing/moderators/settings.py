"""The settings file of `serve`: moderators with their thresholds, and forums, but no secret."""

import re
from collections.abc import Mapping, Sequence
from pathlib import Path
from typing import Annotated, Any

import tomlkit
from pydantic import (
    AfterValidator,
    BaseModel,
    BeforeValidator,
    ConfigDict,
    Field,
    HttpUrl,
    ValidationError,
    ValidationInfo,
)
from tomlkit.exceptions import TOMLKitError

from fairhearing.errors import InputError, suggestion
from fairhearing.moderators.spec import parse_spec
from fairhearing.storage import PathLike, as_path, check_format, write_text
from fairhearing.tables import read_text

FORMAT = 1

_SECRET = re.compile("key|secret|token|password", re.IGNORECASE)
_NEW_FILE = f"""\
# For `fairhearing serve --settings FILE`. Keys and secrets go in the environment, never here.
format = {FORMAT}
"""


def _beside_the_file(path: Path, info: ValidationInfo) -> Path:
    return Path(info.context or "", as_path(path))


def _without_secrets(url: HttpUrl) -> HttpUrl:
    if url.username or url.password or url.query or url.fragment:
        raise ValueError("give the forum's plain address, with no password, ? or #")
    return url


_Path = Annotated[Path, AfterValidator(_beside_the_file)]
_Specs = Annotated[list[str], BeforeValidator(lambda v: [v] if isinstance(v, str) else v)]


class _Section(BaseModel):
    model_config = ConfigDict(extra="forbid", frozen=True, str_strip_whitespace=True)


class ForumSettings(_Section):
    """What every forum's section takes."""

    #: Also flag a comment that got no score, such as one in a language that no moderator reads.
    flag_unscored: bool = False
    #: Also flag a comment that passes, but quotes or recounts abuse.
    flag_quoted_abuse: bool = False


class CoralSettings(ForumSettings):
    """Coral's external moderation phase."""

    #: The seconds that Coral waits for the phase.
    timeout: float = Field(default=0.2, ge=0.1, le=60)
    #: Keep a flagged comment unpublished until a moderator approves it.
    withhold: bool = False


class WebhookSettings(ForumSettings):
    """A forum that announces posts by webhook, and takes flags through its API."""

    url: Annotated[HttpUrl, AfterValidator(_without_secrets)]
    #: Also read private and direct messages.
    private: bool = False


class DiscourseSettings(WebhookSettings):
    """Discourse, whose flags come from the user `username`."""

    username: str = Field(default="system", min_length=1)


class ServerSettings(_Section):
    """A settings file. Its paths start from its own folder."""

    moderators: _Specs = []
    calibration: _Path | None = None
    drop_unknown_attributes: bool = False
    log: _Path | None = None
    log_days: int = Field(default=30, ge=1, le=36_500)
    dry_run: bool = False
    outbox: _Path = Field(default=Path("outbox.db"), validate_default=True)
    coral: CoralSettings | None = None
    discourse: DiscourseSettings | None = None
    mastodon: WebhookSettings | None = None


def read_settings(path: PathLike) -> ServerSettings:
    """Read a settings file, or say which entry is wrong."""
    return _validated(_document(path), path)


def write_settings(path: PathLike, moderators: Sequence[str]) -> None:
    """Set a file's moderators: SPECs with their thresholds, the live one first.

    An existing file keeps its forums, its comments, and its model for other languages. It loses its
    calibration, whose threshold would overrule the new ones.
    """
    document = _document(path) if as_path(path).exists() else tomlkit.parse(_NEW_FILE)
    kept = filter(_is_multilingual, _validated(document, path).moderators)
    document["moderators"] = [
        *moderators,
        *([] if any(map(_is_multilingual, moderators)) else kept),
    ]
    document.pop("calibration", None)
    write_text(path, tomlkit.dumps(document))


def _is_multilingual(spec: str) -> bool:
    return parse_spec(spec).options.get("model", "").lower() == "multilingual"


def _document(path: PathLike) -> tomlkit.TOMLDocument:
    try:
        document = tomlkit.parse(read_text(path))
    except TOMLKitError as error:
        raise InputError(
            f"{path} is not a settings file in TOML: {error}. Mend that line."
        ) from None
    if "format" not in document:
        raise InputError(f"{path} is not a settings file, or lacks its first line: format = 1")
    check_format(document.unwrap()["format"], FORMAT, str(path))
    return document


def _validated(document: tomlkit.TOMLDocument, path: PathLike) -> ServerSettings:
    entries = {name: value for name, value in document.unwrap().items() if name != "format"}
    try:
        return ServerSettings.model_validate(entries, context=as_path(path).parent)
    except ValidationError as error:
        # A misspelt entry is also a missing one, and the spelling is the cause.
        fault = min(error.errors(), key=lambda each: each["type"] != "extra_forbidden")
        raise InputError(f"{path}: {_explained(fault)}") from None


def _explained(fault: Mapping[str, Any]) -> str:
    """What is wrong with an entry, without its value, which may be a secret."""
    entry, name = ".".join(map(str, fault["loc"])), str(fault["loc"][-1])
    if fault["type"] != "extra_forbidden":
        return f"{entry} cannot be used ({fault['msg'].removeprefix('Value error, ')}). Mend it."
    if _SECRET.search(name):
        return f"{entry} does not belong here. Keys and secrets go in environment variables."
    if len(fault["loc"]) > 1 and name in ServerSettings.model_fields:
        return f"{name} stands under [{fault['loc'][0]}]. Move it above the first section."
    sections = (ServerSettings, CoralSettings, DiscourseSettings)
    known = [field for section in sections for field in section.model_fields if field != name]
    return f"there is no setting {entry}.{suggestion(name, known)}"
