"""A head on disk: `head.safetensors`, and `model.json` with its threshold and figures."""

import json
from collections.abc import Mapping
from pathlib import Path
from typing import Any

from fairhearing.models.head_encoders import ENCODERS
from fairhearing.models.heads import Head
from fairhearing.models.manifest import MANIFEST, damaged_file, read_manifest
from fairhearing.storage import check_format, whole_file, write_text

FORMAT = 1
KIND = "head"
WEIGHTS = "head.safetensors"


def read_head(folder: Path) -> tuple[Head, dict[str, Any]]:
    """A folder's head, checked against its recorded hash, and its manifest."""
    manifest = read_manifest(folder)
    check_format(manifest.get("format"), FORMAT, f"The model in {folder}")
    encoder = next((e for e in ENCODERS.values() if e.record == manifest.get("encoder")), None)
    if encoder is None or not isinstance(manifest.get("threshold"), float):
        raise damaged_file(folder / MANIFEST)
    try:
        head = Head.from_bytes(encoder, (folder / WEIGHTS).read_bytes())
    except (FileNotFoundError, ValueError):
        raise damaged_file(folder / WEIGHTS) from None
    if head.sha256 != manifest.get("sha256"):
        raise damaged_file(folder / WEIGHTS)
    return head, manifest


def write_head(folder: Path, head: Head, threshold: float, notes: Mapping[str, Any]) -> None:
    """Store a head. `notes` is JSON data on how it was trained and how it did."""
    with whole_file(folder / WEIGHTS) as temporary:
        temporary.write_bytes(head.to_bytes())
    manifest = {
        "format": FORMAT,
        "kind": KIND,
        "encoder": head.encoder.record,
        "sha256": head.sha256,
        "threshold": float(threshold),
        **notes,
    }
    write_text(folder / MANIFEST, json.dumps(manifest, indent=2, allow_nan=False) + "\n")
