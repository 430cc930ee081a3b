"""Moderators: anything that gives a text a score, and the SPECs that name them."""

from fairhearing.moderators.languages import (
    other_language_share,
    reads_english_only,
    warn_of_other_languages,
)
from fairhearing.moderators.loading import load_moderators
from fairhearing.moderators.protocol import Batch, Moderator, Scores, Traits, traits_of
from fairhearing.moderators.scoring import announce_calls, is_remote, score_batch, score_texts
from fairhearing.moderators.spec import Spec, parse_spec

__all__ = [
    "Batch",
    "Moderator",
    "Scores",
    "Spec",
    "Traits",
    "announce_calls",
    "is_remote",
    "load_moderators",
    "other_language_share",
    "parse_spec",
    "reads_english_only",
    "score_batch",
    "score_texts",
    "traits_of",
    "warn_of_other_languages",
]
