"""What `fetch` got, and what to do with it."""

from collections.abc import Sequence
from pathlib import Path

from fairhearing.models.hub import FOLDER_VARIABLE
from fairhearing.report.document import Document
from fairhearing.report.wording import listing


def fetch_document(models: Sequence[str], out: Path | None) -> Document:
    """The models that are ready, and the next step."""
    step = (
        f"Copy {out} to the other machine, and there set {FOLDER_VARIABLE} to its path."
        if out
        else "This machine needs no network to run them."
    )
    findings = [f"Fetched and checked: {listing(models)}.", step]
    return Document("Models", findings=findings, written=[out] if out else [])
