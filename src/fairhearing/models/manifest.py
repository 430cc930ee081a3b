"""`model.json`, which every folder that `train` writes has."""

import json
from pathlib import Path
from typing import Any

from fairhearing.errors import InputError, ModelError

MANIFEST = "model.json"


def read_manifest(folder: Path) -> dict[str, Any]:
    """A folder's manifest."""
    try:
        manifest = json.loads((folder / MANIFEST).read_bytes())
    except (FileNotFoundError, NotADirectoryError):
        raise InputError(
            f"{folder} is not a model's folder: it has no {MANIFEST}. Name the folder that "
            "`fairhearing train` made. A Hugging Face model is a "
            "moderator under hf:."
        ) from None
    except ValueError:
        raise damaged_file(folder / MANIFEST) from None
    if not isinstance(manifest, dict):
        raise damaged_file(folder / MANIFEST)
    return manifest


def damaged_file(file: Path) -> ModelError:
    """The refusal of a trained model whose files do not fit together."""
    return ModelError(
        f"The model file {file} is missing or damaged. Restore it from a copy, or train it again."
    )
