"""The `python` kind: any function from a list of texts to their scores."""

import hashlib
import inspect
import sys
from collections.abc import Callable, Mapping
from functools import reduce
from importlib import import_module
from importlib.util import module_from_spec, spec_from_file_location
from pathlib import Path
from types import ModuleType
from typing import Any

import numpy as np
from numpy.typing import NDArray

from fairhearing.errors import FairhearingError, InputError, ModelError
from fairhearing.moderators.protocol import Batch, Scores, Traits
from fairhearing.moderators.spec import Spec
from fairhearing.storage import as_path

_EXAMPLE = "python:profanity_check:predict_prob"
_SCORE = ""


def build(spec: Spec) -> "FunctionModerator":
    """python:MODULE:FUNCTION: your own function, from a list of texts to their scores."""
    spec.allow("label", "batch", "takes", "version")
    # Split at the last colon, since a Windows path has one too.
    place, _, name = spec.require_argument("a module and a function", _EXAMPLE).rpartition(":")
    if not place or not name:
        raise InputError(f"The python moderator needs a module and a function, as in {_EXAMPLE}.")
    module = _import(place)
    try:
        function: Any = reduce(getattr, name.split("."), module)
    except AttributeError:
        function = None
    if not callable(function):
        raise InputError(f"{place} has no function {name!r}. Check its name.")
    source = getattr(module, "__file__", None)
    identity = {
        "kind": "python",
        "function": f"{module.__name__}:{name}",
        "sha256": source and hashlib.sha256(Path(source).read_bytes()).hexdigest(),
        "version": spec.options.get("version", str(getattr(module, "__version__", ""))),
        "label": spec.options.get("label"),
    }
    return FunctionModerator(spec, function, identity)


class FunctionModerator:
    """Calls a function on lists of texts, or on one at a time. None or NaN is a missing score."""

    columns: tuple[str, ...] = ()

    def __init__(self, spec: Spec, function: Callable[..., Any], identity: dict[str, Any]):
        self.name = spec.name
        self.threshold = spec.threshold()
        self.identity = identity
        self._function = function
        self._label = spec.options.get("label")
        self._takes_text = spec.choice("takes", ["list", "text"]) == "text"
        self._size = 1 if self._takes_text else spec.count("batch", 256)
        self.traits = Traits(
            f"The Python function {identity['function']}.",
            reads_parent=_has_argument(function, "parent" if self._takes_text else "parents"),
        )

    def score(self, batch: Batch) -> Scores:
        """The function's results; a dict of them also gives attributes."""
        columns: dict[str, NDArray[np.float64]] = {_SCORE: np.full(len(batch), np.nan)}
        parents = list(batch.parents or [None] * len(batch))
        for start in range(0, len(batch), self._size):
            part = slice(start, start + self._size)
            texts = batch.texts[part]
            for name, values in self._named(self._call(texts, parents[part])).items():
                if name not in columns:
                    columns[name] = np.full(len(batch), np.nan)
                columns[name][part] = self._numbers(values, len(texts))
        return Scores(columns.pop(_SCORE), attributes=columns)

    def _call(self, texts: list[str], parents: list[str | None]) -> Any:
        context: dict[str, Any] = {}
        if self.traits.reads_parent:
            context = {"parent": parents[0]} if self._takes_text else {"parents": parents}
        try:
            result = self._function(texts[0] if self._takes_text else texts, **context)
            return list(result) if hasattr(result, "__next__") else result
        except FairhearingError:
            raise
        except Exception as error:  # The user's code can fail in any way.
            hint = (
                "" if self._takes_text else " If it takes one text and not a list, add ,takes=text."
            )
            raise ModelError(
                f"The function of {self.name!r} failed with {type(error).__name__}: {error}.{hint}"
            ) from error

    def _named(self, result: Any) -> dict[str, Any]:
        if not isinstance(result, Mapping):
            return {_SCORE: result}
        named = {str(name): values for name, values in result.items()}
        if self._label not in named:
            raise InputError(
                f"The function of {self.name!r} returns several scores: {', '.join(named)}. "
                "Choose one by adding ,label=NAME to its SPEC."
            )
        return {_SCORE: named[self._label], **named}

    def _numbers(self, result: Any, count: int) -> NDArray[np.float64]:
        try:
            values = np.atleast_1d(np.asarray(result, dtype=np.float64))
        except (TypeError, ValueError):
            raise ModelError(
                f"The function of {self.name!r} returned something other than numbers. It must "
                "return a number, a boolean or None for each text."
            ) from None
        if values.shape in ((count, 1), (count, 2)):  # As scikit-learn's predict_proba gives.
            values = values[:, -1]
        if values.shape != (count,):
            raise ModelError(
                f"The function of {self.name!r} returned {values.size:,} scores for {count:,} "
                "texts. It must return one for each; if it takes one text, add ,takes=text."
            )
        return values


def _has_argument(function: Callable[..., Any], name: str) -> bool:
    try:
        return name in inspect.signature(function).parameters
    except ValueError:  # A function written in C may have no signature.
        return False


def _import(place: str) -> ModuleType:
    try:
        return _import_file(as_path(place)) if place.endswith(".py") else _import_name(place)
    except Exception as error:  # Importing runs the user's code.
        raise InputError(
            f"Could not import {place} ({type(error).__name__}: {error}). Name an installed "
            "module, one in the current folder, or the path of a .py file."
        ) from error


def _import_name(name: str) -> ModuleType:
    # Last on the path, so that a stray file here cannot stand in for an installed package.
    if str(Path.cwd()) not in sys.path:
        sys.path.append(str(Path.cwd()))
    return import_module(name)


def _import_file(path: Path) -> ModuleType:
    found = spec_from_file_location(f"fairhearing_user.{path.stem}", path)
    assert found and found.loader, "a .py path always has a loader"
    module = sys.modules[found.name] = module_from_spec(found)
    found.loader.exec_module(module)
    return module
