"""Finding a model's files, in the folder that the user names or on the Hugging Face hub."""

import hashlib
import logging
import os
from collections.abc import Iterator, Mapping
from contextlib import contextmanager
from dataclasses import dataclass
from functools import cache
from pathlib import Path

from fairhearing.errors import ModelError

FOLDER_VARIABLE = "FAIRHEARING_MODELS"

logger = logging.getLogger(__name__)


@dataclass(frozen=True)
class Base:
    """A published encoder, pinned to one revision, with the SHA-256 of each file that we use."""

    repository: str
    revision: str
    megabytes: int
    hashes: Mapping[str, str]

    def file(self, name: str) -> Path:
        """The checked path of one file, downloaded if this machine does not have it yet."""
        if folder := os.environ.get(FOLDER_VARIABLE):
            path = Path(folder, self.repository, name)
            if not path.is_file():
                raise ModelError(
                    f"{FOLDER_VARIABLE} is set, but {path} is missing. On a machine with a "
                    "network, run `fairhearing fetch --out FOLDER` and copy that folder here."
                )
        else:
            path = self.download(name)
        return self.checked(path, name)

    def download(self, name: str) -> Path:
        """One file from the hub's cache, or else from the hub."""
        from huggingface_hub import try_to_load_from_cache

        cached = try_to_load_from_cache(self.repository, name, revision=self.revision)
        if isinstance(cached, str):
            return Path(cached)
        if name != "tokenizer.json":
            logger.info("Downloading %s (%d MB), once.", self.repository, self.megabytes)
        return hub_file(self.repository, name, self.revision)

    def checked(self, path: Path, name: str) -> Path:
        """`path`, if it holds the recorded content of the file `name`."""
        status = path.stat()
        if _hash_once(path, status.st_size, status.st_mtime_ns) != self.hashes[name]:
            raise ModelError(
                f"The model file {path} is damaged: its hash is not the recorded one. "
                f"Delete {path.resolve()} and run `fairhearing fetch` to get it again."
            )
        return path


MINILM_INT8 = Base(
    "Xenova/all-MiniLM-L6-v2",
    "751bff37182d3f1213fa05d7196b954e230abad9",
    23,
    {
        "onnx/model_quantized.onnx": (
            "afdb6f1a0e45b715d0bb9b11772f032c399babd23bfc31fed1c170afc848bdb1"
        ),
        "tokenizer.json": "da0e79933b9ed51798a3ae27893d3c5fa4a201126cef75586296df9b4d2c62a0",
    },
)
MINILM = Base(
    "sentence-transformers/all-MiniLM-L6-v2",
    "1110a243fdf4706b3f48f1d95db1a4f5529b4d41",
    91,
    {
        "model.safetensors": "53aa51172d142c89d9012cce15ae4d6cc0ca6895895114379cacb4fab128d9db",
        "tokenizer.json": "be50c3628f2bf5bb5e3a7f17b1f74611b2561a3a27eeab05e5aa30f411572037",
    },
)
ROBERTA = Base(
    "FacebookAI/roberta-base",
    "e2da8e2f811d1448a5b465c236feacd80ffbac7b",
    499,
    {
        "model.safetensors": "5bde1d28afb363d0103324efeb5afc8b2b397fe5e04beabb9b1ef355255ade81",
        "tokenizer.json": "847bbeab6174d66a88898f729d52fa8d355fafe1bea101cf960dd404581df70e",
    },
)
MULTILINGUAL = Base(
    "sentence-transformers/paraphrase-multilingual-MiniLM-L12-v2",
    "e8f8c211226b894fcb81acc59f3b34ba3efd5f42",
    471,
    {
        "model.safetensors": "eaa086f0ffee582aeb45b36e34cdd1fe2d6de2bef61f8a559a1bbc9bd955917b",
        "tokenizer.json": "2c3387be76557bd40970cec13153b3bbf80407865484b209e655e5e4729076b8",
    },
)
BASES = {base.repository: base for base in (MINILM_INT8, MINILM, ROBERTA, MULTILINGUAL)}


class _AbsentFile(ModelError):
    """The model has no such file. Any other error leaves open whether it has."""


def hub_file(repository: str, name: str, revision: str | None = None) -> Path:
    """Download one file of any hub model, or find it in the hub's cache."""
    from huggingface_hub import errors, hf_hub_download

    try:
        with _without_retry_notices():
            return Path(hf_hub_download(repository, name, revision=revision))
    except (
        errors.RepositoryNotFoundError,
        errors.RevisionNotFoundError,
        errors.HFValidationError,
    ) as error:
        raise ModelError(
            f"The Hugging Face hub has no {name} for {repository}, or refused it. Check the "
            "model's name and revision; a private or gated model needs HF_TOKEN."
        ) from error
    except Exception as error:  # The client passes on those of its transports and of the disk.
        if _status(error) == 404:
            raise _AbsentFile(
                f"The Hugging Face hub has no {name} for {repository}. Check the model's name."
            ) from error
        elsewhere = (
            "run `fairhearing fetch --out FOLDER` elsewhere, copy the folder here, and set "
            f"{FOLDER_VARIABLE} to it"
            if repository in BASES
            else "download the model elsewhere, and name its folder"
        )
        raise ModelError(
            f"Could not get {name} of {repository} from the Hugging Face hub: {_failure(error)}. "
            f"Try again later. For a machine with no network, {elsewhere}."
        ) from error


def optional_hub_file(repository: str, name: str, revision: str | None = None) -> Path | None:
    """A file that a model may lack, of the commit last seen for `revision`. None if it does."""
    from huggingface_hub import is_offline_mode, try_to_load_from_cache

    cached = try_to_load_from_cache(repository, name, revision=revision)
    if isinstance(cached, str):
        return Path(cached)
    # The cache also records the files that the hub has said are absent.
    if cached is not None or is_offline_mode():
        return None
    try:
        return hub_file(repository, name, revision)
    except _AbsentFile:
        return None


def _status(error: BaseException | None) -> int | None:
    """The HTTP status behind an error. The client wraps those that it cannot explain."""
    from huggingface_hub.errors import HfHubHTTPError

    if isinstance(error, HfHubHTTPError):
        return error.response.status_code
    return None if error is None else _status(error.__cause__)


def _failure(error: BaseException) -> str:
    from huggingface_hub.errors import LocalEntryNotFoundError

    if status := _status(error):
        return f"it answered HTTP {status}"
    if isinstance(error, LocalEntryNotFoundError):
        return "it did not answer, and the file is not cached"
    said = str(error).partition("\n")[0] or type(error).__name__
    return f"the download failed ({said.rstrip('.')})"


@contextmanager
def _without_retry_notices() -> Iterator[None]:
    client = logging.getLogger("huggingface_hub")
    level = client.level
    client.setLevel(logging.ERROR)
    try:
        yield
    finally:
        client.setLevel(level)


def cache_folder() -> Path:
    """Where graphs built on first use are kept: beside the hub's own cache, under HF_HOME."""
    from huggingface_hub import constants

    folder = Path(constants.HF_ASSETS_CACHE, "fairhearing", "models", "graphs")
    folder.mkdir(parents=True, exist_ok=True)
    return folder


def file_hash(path: Path) -> str:
    """The SHA-256 of a file's content."""
    with path.open("rb") as file:
        return hashlib.file_digest(file, "sha256").hexdigest()


@cache
def _hash_once(path: Path, _size: int, _modified: int) -> str:
    return file_hash(path)
