"""Moderators: anything that gives a text a score, and the SPECs that name them."""

from fairhearing.moderators.loading import load_moderators
from fairhearing.moderators.protocol import Batch, Moderator, Scores, Traits, traits_of
from fairhearing.moderators.scoring import score_batch, score_texts
from fairhearing.moderators.spec import Spec, parse_spec

__all__ = [
    "Batch",
    "Moderator",
    "Scores",
    "Spec",
    "Traits",
    "load_moderators",
    "parse_spec",
    "score_batch",
    "score_texts",
    "traits_of",
]
