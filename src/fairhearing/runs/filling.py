"""Filling in the scores that a run lacks."""

import logging
from collections.abc import Iterator, Sequence
from dataclasses import replace

from fairhearing.errors import option
from fairhearing.moderators import Batch, Moderator, traits_of
from fairhearing.runs import shards
from fairhearing.runs.cluster import Cluster
from fairhearing.runs.comments import Comments
from fairhearing.runs.folder import Run, Shard
from fairhearing.runs.frames import to_frame
from fairhearing.runs.manifest import StoredModerator, identity_key, installed_versions
from fairhearing.runs.scoring import score_batches
from fairhearing.runs.session import locked, put_in_place

logger = logging.getLogger(__name__)


def fill_scores(run: Run, moderators: Sequence[Moderator], cluster: Cluster | None = None) -> Run:
    """Score whatever is not yet stored, and return the run with these as its moderators."""
    _score(run, moderators, cluster)
    return put_in_place(_record(run, [StoredModerator.of(each) for each in moderators]))


def add_moderators(run: Run, moderators: Sequence[Moderator]) -> Run:
    """The run with these beside its own moderators. One of the same name gives way."""
    with locked(run.folder):
        _score(run, moderators, None)
        together = (*run.moderators, *map(StoredModerator.of, moderators))
        return _record(run, list({each.name: each for each in together}.values()))


def _score(run: Run, moderators: Sequence[Moderator], cluster: Cluster | None) -> None:
    distinct = {identity_key(each.identity): each for each in moderators}
    remote = {key: each for key, each in distinct.items() if traits_of(each).remote}
    local = {key: each for key, each in distinct.items() if key not in remote}
    spread = {key: each for key, each in local.items() if cluster and cluster.can_build(each)}
    _warn_of_another_runtime(run)
    comments = Comments(run.source or run, run.text_column)

    # Remote moderators go first, so that a wrong key stops the run at once. They stay in this
    # process, since one rate limit covers all their calls.
    here = {key: each for key, each in local.items() if key not in spread}
    for group, place in ((remote, None), (spread, cluster), (here, None)):
        for keys, lacking in _gaps(run, list(group)).items():
            _fill(run, comments, {key: group[key] for key in keys}, lacking, place)


def _warn_of_another_runtime(run: Run) -> None:
    then, now = (each["onnxruntime"] for each in (run.manifest.versions, installed_versions()))
    if then != now:
        logger.warning(
            "This run began with ONNX Runtime %s, and now has %s. A built-in model's scores can "
            "differ by up to about 0.03 between versions; %s scores them all afresh.",
            then,
            now,
            option("replace", True),
        )


def _gaps(run: Run, keys: Sequence[str]) -> dict[tuple[str, ...], list[int]]:
    """The shards that lack scores, or hold damaged ones, by the moderators that they need."""
    gaps: dict[tuple[str, ...], list[int]] = {}
    for index in range(len(run.manifest.shards)):
        paths = {key: shards.scores_path(run.folder, key, index) for key in keys}
        if lacking := tuple(key for key, path in paths.items() if not shards.is_sound(path)):
            gaps.setdefault(lacking, []).append(index)
    return gaps


def _fill(
    run: Run,
    comments: Comments,
    by_key: dict[str, Moderator],
    indices: Sequence[int],
    cluster: Cluster | None,
) -> None:
    moderators = list(by_key.values())
    needs_rows = any(each.columns or traits_of(each).reads_parent for each in moderators)

    def work() -> Iterator[tuple[int, Batch]]:
        for shard in (Shard(run, index) for index in indices):
            batch = comments.batch(shard.rows, moderators) if needs_rows else Batch(shard.texts)
            yield shard.index, batch

    total = sum(run.manifest.shards[index] for index in indices)
    scored = score_batches(moderators, work, total, ledger=run.ledger, cluster=cluster)
    for index, results in scored:
        for key, scores in zip(by_key, results, strict=True):
            whole = shards.scores_path(run.folder, key, index)
            partial = shards.scores_path(run.folder, key, index, partial=True)
            kept, stale = (partial, whole) if scores.retry else (whole, partial)
            shards.write_shard(to_frame(scores), kept)
            stale.unlink(missing_ok=True)


def _record(run: Run, current: list[StoredModerator]) -> Run:
    earlier = {each.key: each for each in (*run.manifest.earlier, *run.moderators)}
    for each in current:
        earlier.pop(each.key, None)
    manifest = replace(run.manifest, moderators=current, earlier=list(earlier.values()))
    manifest.write(run.folder)
    return Run(run.folder, manifest)
