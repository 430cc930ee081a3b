"""How fast each local candidate is on this machine, and on these comments."""

import time
from collections.abc import Sequence

import polars as pl

from fairhearing.errors import FairhearingError
from fairhearing.moderators import Batch, load_moderators, parse_spec
from fairhearing.runs import Run, StoredModerator

# A run folder may come from someone else, so a SPEC in it must never import their code.
_KINDS_TIMED = ("acts", "hf", "model", "panel", "toxicity", "words")
_STEP, _SECONDS = 8, 0.25


def speed_of(run: Run, moderator: StoredModerator, texts: Sequence[str]) -> float | None:
    """Comments a second on one core, timed once for each run. None where it cannot be timed."""
    spec = moderator.traits.spec
    if not spec or moderator.traits.remote or parse_spec(spec).kind not in _KINDS_TIMED:
        return None
    try:
        timed = run.remember({"speed": moderator.key}, lambda: _time(spec, texts))
    except FairhearingError:  # Its files may have moved since the audit.
        return None
    return float(f"{timed.item():.2g}")


def _time(spec: str, texts: Sequence[str]) -> pl.DataFrame:
    [moderator] = load_moderators(spec, threads=1)
    moderator.score(Batch.of(["The first call loads the model."]))
    # CPU time, which other programs on the machine hardly change.
    started, done = time.process_time(), 0
    while done < len(texts) and time.process_time() - started < _SECONDS:
        done += len(moderator.score(Batch.of(texts[done : done + _STEP])).values)
    return pl.DataFrame({"speed": [done / max(time.process_time() - started, 1e-3)]})
