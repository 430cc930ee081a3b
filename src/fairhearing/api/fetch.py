"""`fetch`: get the built-in models now, for use without a network later."""

import os
import shutil
from collections.abc import Sequence
from dataclasses import dataclass
from pathlib import Path

from fairhearing import progress
from fairhearing.errors import InputError
from fairhearing.models.adapter import read_settings
from fairhearing.models.hub import BASES, FOLDER_VARIABLE, MINILM_INT8, Base
from fairhearing.models.releases import RELEASES
from fairhearing.models.tuned import cached_graph
from fairhearing.results import Result
from fairhearing.storage import claim_folder, whole_file, write_text

# The newest weights of each model. Older ones rest on the same published encoders.
_NEWEST = {each.model.replace("toxicity:small", "toxicity"): each for each in RELEASES}
_ADAPTERS = {name: each.file for name, each in _NEWEST.items() if each.is_adapter}
MODELS = ("panel", *_NEWEST)

_MARKER = "fairhearing-models.txt"


@dataclass(frozen=True)
class Fetched(Result):
    """The models that are ready, and the checked files that they rest on."""

    models: list[str]
    files: list[Path]
    out: Path | None


def fetch(models: Sequence[str] = (), *, out: str | os.PathLike[str] | None = None) -> Fetched:
    """Download and check `models`, by default all of them.

    Without `out`, they are made ready in this machine's cache. With it, their files are copied to
    that folder, which another machine names in the variable FAIRHEARING_MODELS.
    """
    asked = [models] if isinstance(models, str) else models
    names = list(dict.fromkeys(name.strip().lower() for name in asked)) or list(MODELS)
    bases = {base.repository: base for base in map(_base_of, names) if base}
    folder = None if out is None else claim_folder(out, _MARKER)
    if folder:
        write_text(folder / _MARKER, f"Set {FOLDER_VARIABLE} to this folder to use its models.\n")
    files = []
    with progress.track("Fetching", len(bases)) as advance:
        for base in bases.values():
            files += [_fetch_file(base, name, folder) for name in base.hashes]
            advance(1)
    if folder is None:
        for name in sorted(_ADAPTERS.keys() & names):
            cached_graph(_ADAPTERS[name])
    return Fetched(names, files, folder)


def _base_of(name: str) -> Base | None:
    """The published encoder that a model rests on. None if it is whole in the package."""
    if name not in MODELS:
        raise InputError(f"There is no model {name!r} to fetch. Choose from {', '.join(MODELS)}.")
    if name == "panel":
        return MINILM_INT8
    return BASES[read_settings(_ADAPTERS[name]).base] if name in _ADAPTERS else None


def _fetch_file(base: Base, name: str, folder: Path | None) -> Path:
    if folder is None:
        return base.file(name)
    target = folder / base.repository / name
    with whole_file(target) as temporary:
        shutil.copyfile(base.checked(base.download(name), name), temporary)
    return target
