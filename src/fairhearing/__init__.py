"""Audit, choose and serve content moderators on your own community's comments.

Each command is one function here. They load on first use, so importing the package is instant.
"""

from importlib import import_module
from typing import Any

from fairhearing.errors import FairhearingError, InputError, ModelError, RemoteError

__version__ = "0.1.0"

_HOMES = {
    "Estimate": "agreement",
    "agree": "api.agree",
    "align": "api.align",
    "audit": "api.audit",
    "choose": "api.choose",
    "classify": "api.classify",
    "compare": "api.compare",
    "explain": "api.explain",
    "export_study": "api.study",
    "fetch": "api.fetch",
    "guard_pairs": "api.guard",
    "init_study": "api.study",
    "list_moderators": "api.moderators",
    "list_scenarios": "api.simulate",
    "open_run": "runs",
    "probe": "api.probe",
    "sample": "api.sample",
    "save_scenario": "api.simulate",
    "score": "api.score",
    "serve": "web.moderation",
    "check": "web.moderation",
    "serve_study": "web.study",
    "simulate": "api.simulate",
    "study_status": "api.study",
    "train": "api.train",
    "transfer": "api.transfer",
}

_PUBLIC_PACKAGES = ("guard", "moderators", "society")

__all__ = ["FairhearingError", "InputError", "ModelError", "RemoteError", *_HOMES]


def __getattr__(name: str) -> Any:
    if name in _PUBLIC_PACKAGES:
        return import_module(f"{__name__}.{name}")
    if name not in _HOMES:
        raise AttributeError(f"module {__name__!r} has no attribute {name!r}")
    return getattr(import_module(f"{__name__}.{_HOMES[name]}"), name)


def __dir__() -> list[str]:
    return list(__all__)
