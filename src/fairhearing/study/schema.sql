-- One row.
CREATE TABLE study (
    name        TEXT NOT NULL,              -- random; keeps two studies' cookies apart
    withdrawals INTEGER NOT NULL DEFAULT 0  -- all that remains of those who withdrew
);

CREATE TABLE items (
    id      INTEGER PRIMARY KEY,
    name    TEXT NOT NULL UNIQUE,
    text    TEXT NOT NULL,
    columns TEXT NOT NULL  -- JSON: the rest of the input's row
);

CREATE TABLE raters (
    id          INTEGER PRIMARY KEY AUTOINCREMENT,
    pseudonym   TEXT NOT NULL UNIQUE,
    participant TEXT UNIQUE,  -- the recruiting service's id
    code        TEXT NOT NULL,  -- the rater's own, for a design that has none
    profile     TEXT,         -- JSON: answers to the rater questions; NULL until given
    group_name  TEXT,         -- NULL until then, and for a group with no quota
    state       TEXT NOT NULL DEFAULT 'active'
                CHECK (state IN ('active', 'abandoned', 'screened_out', 'finished', 'excluded')),
    joined_at   REAL NOT NULL,
    seen_at     REAL NOT NULL,
    shown_code  TEXT          -- the completion code that they got; NULL until they finish
);
CREATE INDEX raters_by_state ON raters (state, seen_at);

-- SHA-256 of each secret that opens a rater's batch.
CREATE TABLE keys (
    digest BLOB PRIMARY KEY,
    rater  INTEGER NOT NULL REFERENCES raters ON DELETE CASCADE
) WITHOUT ROWID;
CREATE INDEX keys_by_rater ON keys (rater);

-- SHA-256 of the secrets and ids of those who got no place and then withdrew.
CREATE TABLE barred (digest BLOB PRIMARY KEY) WITHOUT ROWID;

-- One page of a rater's batch, in order of id.
CREATE TABLE tasks (
    id         INTEGER PRIMARY KEY AUTOINCREMENT,
    rater      INTEGER NOT NULL REFERENCES raters ON DELETE CASCADE,
    kind       TEXT NOT NULL CHECK (kind IN ('item', 'check', 'practice')),
    item       INTEGER REFERENCES items,
    group_name TEXT,
    known      TEXT,                        -- JSON: a check or practice item, as it was dealt
    held       INTEGER NOT NULL DEFAULT 1,  -- 0 once it has gone back to the pool
    state      TEXT NOT NULL DEFAULT 'open' CHECK (state IN ('open', 'answered', 'skipped')),
    passed     INTEGER,                     -- whether a known item got the expected answer
    shown_at   REAL,                        -- since when its clock has been running
    seconds    REAL NOT NULL DEFAULT 0,
    UNIQUE (rater, item)
);

CREATE TABLE answers (
    task     INTEGER NOT NULL REFERENCES tasks ON DELETE CASCADE,
    question TEXT NOT NULL,
    about    TEXT NOT NULL,  -- the group answered for; '' for the rater's own view
    answer   TEXT NOT NULL,
    PRIMARY KEY (task, question, about)
) WITHOUT ROWID;

-- How many tasks hold each item in each group, so that a deal reads only what it deals.
-- The triggers keep the count.
CREATE TABLE pool (
    group_name TEXT NOT NULL,
    item       INTEGER NOT NULL REFERENCES items,
    turn       INTEGER NOT NULL,  -- a seeded order, the same in every group
    taken      INTEGER NOT NULL DEFAULT 0,
    PRIMARY KEY (group_name, item)
) WITHOUT ROWID;
CREATE INDEX pool_by_need ON pool (group_name, taken, turn);

CREATE TRIGGER task_dealt AFTER INSERT ON tasks BEGIN
    UPDATE pool SET taken = taken + NEW.held WHERE group_name = NEW.group_name AND item = NEW.item;
END;
CREATE TRIGGER task_moved AFTER UPDATE OF held ON tasks BEGIN
    UPDATE pool SET taken = taken + NEW.held - OLD.held
    WHERE group_name = NEW.group_name AND item = NEW.item;
END;
CREATE TRIGGER task_erased AFTER DELETE ON tasks BEGIN
    UPDATE pool SET taken = taken - OLD.held WHERE group_name = OLD.group_name AND item = OLD.item;
END;
