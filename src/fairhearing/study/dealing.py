"""Sharing items out, so that each gets its quota from each group and no more.

A task *holds* its item from the deal onwards. It lets go if it is still unanswered when its rater
finishes or is found to have left, or if that rater is excluded or withdraws.
"""

import random
import sqlite3

from fairhearing.study.design import Design, KnownItem


def stock_pool(db: sqlite3.Connection, design: Design) -> None:
    """Offer every item to each group that has not been offered it yet."""
    items = [row["id"] for row in db.execute("SELECT id FROM items ORDER BY id")]
    random.Random(design.seed).shuffle(items)
    db.executemany(
        "INSERT INTO pool (group_name, item, turn) VALUES (?, ?, ?) "
        "ON CONFLICT (group_name, item) "
        "DO UPDATE SET turn = excluded.turn WHERE turn != excluded.turn",
        ((group, item, turn) for group in design.group_names for turn, item in enumerate(items)),
    )


def deal(db: sqlite3.Connection, design: Design, rater: int, group: str, now: float) -> None:
    """Fill a rater's batch with the items that their group has rated least.

    Least first means that the last places are on different items, which one rater can take.
    """
    _release_abandoned(db, design, now)
    tasks, dealt = db.execute(
        "SELECT count(*), count(item) FROM tasks WHERE rater = ?", (rater,)
    ).fetchone()
    wanted = db.execute(
        "SELECT item FROM pool WHERE group_name = ? AND taken < ? "
        "AND item NOT IN (SELECT item FROM tasks WHERE rater = ? AND item IS NOT NULL) "
        "ORDER BY taken, turn LIMIT ?",
        (group, design.quota, rater, max(design.batch_size - dealt, 0)),
    )
    batch: list[tuple[str, int | None, str | None]] = [("item", row[0], None) for row in wanted]
    chance = random.Random(f"{design.seed}/{rater}")
    chance.shuffle(batch)
    if batch and not tasks:
        for check in chance.sample(design.checks, design.checks_per_batch):
            batch.insert(chance.randint(1, len(batch)), _known_task("check", check))
        batch[:0] = [_known_task("practice", example) for example in design.practice]
    db.executemany(
        "INSERT INTO tasks (rater, group_name, kind, item, known) VALUES (?, ?, ?, ?, ?)",
        ((rater, group, *task) for task in batch),
    )


def release(db: sqlite3.Connection, design: Design, rater: int, state: str) -> None:
    """Return a rater's unanswered items to the pool; all of them, if too many checks failed.

    A skipped check can be answered until the rater finishes, so only then has it failed.
    """
    (failed,) = db.execute(
        "SELECT count(*) FROM tasks WHERE rater = ? AND kind = 'check' AND NOT passed "
        "AND (state = 'answered' OR ?)",
        (rater, state == "finished"),
    ).fetchone()
    excluded = design.allowed_failed_checks is not None and failed > design.allowed_failed_checks
    db.execute(
        "UPDATE tasks SET held = 0 "
        "WHERE rater = ? AND kind = 'item' AND (state != 'answered' OR ?)",
        (rater, excluded),
    )
    db.execute(
        "UPDATE raters SET state = ? WHERE id = ?", ("excluded" if excluded else state, rater)
    )


def reclaim(db: sqlite3.Connection, design: Design, rater: int) -> None:
    """Give a returning rater back those of their items that still have room."""
    db.execute(
        "UPDATE tasks SET held = 1 WHERE rater = ? AND NOT held AND ? > (SELECT taken FROM pool "
        "WHERE pool.group_name = tasks.group_name AND pool.item = tasks.item)",
        (rater, design.quota),
    )
    db.execute("DELETE FROM tasks WHERE rater = ? AND NOT held AND state = 'open'", (rater,))
    db.execute("UPDATE raters SET state = 'active' WHERE id = ?", (rater,))


def abandoned_before(design: Design, now: float) -> float:
    """The moment such that a rater last seen before it has abandoned their batch."""
    return now - 60 * design.abandon_after_minutes


def _release_abandoned(db: sqlite3.Connection, design: Design, now: float) -> None:
    absent = db.execute(
        "SELECT id FROM raters WHERE state = 'active' AND seen_at < ?",
        (abandoned_before(design, now),),
    )
    for row in absent.fetchall():
        release(db, design, row["id"], "abandoned")


def _known_task(kind: str, known: KnownItem) -> tuple[str, None, str]:
    return kind, None, known.model_dump_json()
