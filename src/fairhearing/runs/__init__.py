"""The run folder: the audited comments and every score, in shards that survive interruption."""

from fairhearing.runs.cluster import Cluster
from fairhearing.runs.comments import Comments, open_comments
from fairhearing.runs.filling import add_moderators, fill_scores
from fairhearing.runs.folder import Run, Shard, is_run, open_run
from fairhearing.runs.manifest import Selection, StoredModerator
from fairhearing.runs.scoring import score_comments
from fairhearing.runs.session import REPORT, SUMMARY, hold_run, pinned_to_run

__all__ = [
    "REPORT",
    "SUMMARY",
    "Cluster",
    "Comments",
    "Run",
    "Selection",
    "Shard",
    "StoredModerator",
    "add_moderators",
    "fill_scores",
    "hold_run",
    "is_run",
    "open_comments",
    "open_run",
    "pinned_to_run",
    "score_comments",
]
