-- Times are microseconds since 1970, and flags are 0 or 1.

-- The one row whose lock orders all writes. `revision` rises when a record changes.
CREATE TABLE head (
    register_id TEXT NOT NULL,
    seq INTEGER NOT NULL,
    at INTEGER NOT NULL,
    revision INTEGER NOT NULL,
    event_id INTEGER NOT NULL,
    checkpoint_at INTEGER
);

CREATE TABLE ledger (
    seq INTEGER PRIMARY KEY,
    hash TEXT NOT NULL,
    entry TEXT NOT NULL,
    personal TEXT
);

CREATE TABLE tree (
    level INTEGER NOT NULL,
    place INTEGER NOT NULL,
    hash TEXT NOT NULL,
    PRIMARY KEY (level, place)
) WITHOUT ROWID;

-- Records: the ledger's current state. `doc` is the record, and the other columns are derived from it for queries.

CREATE TABLE people (
    id TEXT NOT NULL PRIMARY KEY,
    doc TEXT NOT NULL,
    active INTEGER NOT NULL
);
CREATE TABLE people_versions (
    id TEXT NOT NULL,
    doc TEXT NOT NULL,
    active INTEGER NOT NULL,
    seq INTEGER NOT NULL,
    at INTEGER NOT NULL,
    type TEXT NOT NULL,
    actor TEXT NOT NULL,
    note TEXT,
    PRIMARY KEY (id, seq)
);

CREATE TABLE api_keys (
    id TEXT NOT NULL PRIMARY KEY,
    doc TEXT NOT NULL
);

CREATE TABLE sources (
    id TEXT NOT NULL PRIMARY KEY,
    doc TEXT NOT NULL,
    read_at INTEGER,
    due_at INTEGER,
    announce_at INTEGER
);
CREATE TABLE sources_versions (
    id TEXT NOT NULL,
    doc TEXT NOT NULL,
    read_at INTEGER,
    due_at INTEGER,
    announce_at INTEGER,
    seq INTEGER NOT NULL,
    at INTEGER NOT NULL,
    type TEXT NOT NULL,
    actor TEXT NOT NULL,
    note TEXT,
    PRIMARY KEY (id, seq)
);

CREATE TABLE webhooks (
    id TEXT NOT NULL PRIMARY KEY,
    doc TEXT NOT NULL
);

CREATE TABLE claims (
    id TEXT NOT NULL PRIMARY KEY,
    doc TEXT NOT NULL,
    owner TEXT,
    subject TEXT,
    retired INTEGER NOT NULL,
    disputed INTEGER NOT NULL,
    due_at INTEGER NOT NULL,
    due_soon_at INTEGER NOT NULL,
    follows TEXT,
    tags TEXT NOT NULL,
    words TEXT NOT NULL,
    stems TEXT NOT NULL,
    term INTEGER NOT NULL,
    announce_at INTEGER
);
CREATE TABLE claims_versions (
    id TEXT NOT NULL,
    doc TEXT NOT NULL,
    owner TEXT,
    subject TEXT,
    retired INTEGER NOT NULL,
    disputed INTEGER NOT NULL,
    due_at INTEGER NOT NULL,
    due_soon_at INTEGER NOT NULL,
    follows TEXT,
    tags TEXT NOT NULL,
    words TEXT NOT NULL,
    stems TEXT NOT NULL,
    term INTEGER NOT NULL,
    announce_at INTEGER,
    seq INTEGER NOT NULL,
    at INTEGER NOT NULL,
    type TEXT NOT NULL,
    actor TEXT NOT NULL,
    note TEXT,
    PRIMARY KEY (id, seq)
);
CREATE INDEX claims_by_owner ON claims (owner, id);
CREATE INDEX claims_by_subject ON claims (subject) WHERE subject IS NOT NULL;
CREATE INDEX claims_by_source ON claims (follows) WHERE follows IS NOT NULL;
CREATE INDEX claims_to_announce ON claims (announce_at) WHERE announce_at IS NOT NULL;

CREATE TABLE escalations (
    id TEXT NOT NULL PRIMARY KEY,
    doc TEXT NOT NULL,
    status TEXT NOT NULL,
    open_key TEXT,
    opened_at INTEGER NOT NULL,
    ended_at INTEGER,
    widen_at INTEGER
);
CREATE INDEX escalations_open ON escalations (open_key) WHERE open_key IS NOT NULL;
CREATE INDEX escalations_to_widen ON escalations (widen_at) WHERE widen_at IS NOT NULL;

CREATE TABLE outcomes (
    id TEXT NOT NULL PRIMARY KEY,
    doc TEXT NOT NULL,
    check_seq INTEGER NOT NULL UNIQUE,
    outcome TEXT NOT NULL,
    altered INTEGER NOT NULL
);

CREATE TABLE grants (
    id TEXT NOT NULL PRIMARY KEY,
    doc TEXT NOT NULL,
    seq INTEGER NOT NULL UNIQUE,
    ends_at INTEGER NOT NULL
);

CREATE TABLE watches (
    id TEXT NOT NULL PRIMARY KEY,
    doc TEXT NOT NULL,
    grant_id TEXT NOT NULL,
    live_key TEXT,
    blind_key TEXT
);
CREATE INDEX watches_by_grant ON watches (grant_id);
CREATE INDEX watches_live ON watches (live_key) WHERE live_key IS NOT NULL;
CREATE INDEX watches_blind ON watches (blind_key) WHERE blind_key IS NOT NULL;

CREATE TABLE revisits (
    id TEXT NOT NULL PRIMARY KEY,
    doc TEXT NOT NULL,
    seq INTEGER NOT NULL,
    grant_id TEXT NOT NULL,
    due_at INTEGER
);
CREATE INDEX revisits_by_grant ON revisits (grant_id);
CREATE INDEX revisits_due ON revisits (due_at) WHERE due_at IS NOT NULL;

-- Indexes into the ledger.

CREATE TABLE checks (
    seq INTEGER PRIMARY KEY,
    at INTEGER NOT NULL,
    agent TEXT NOT NULL,
    allowed INTEGER NOT NULL,
    declared INTEGER NOT NULL,
    action_seq INTEGER,
    objections TEXT
);
CREATE INDEX checks_by_time ON checks (at);

-- `block` leads so that a batch of checks writes to a few recent pages, however large the table is.
-- SQLite logs each page that a commit touches whole, so new terms gather in a small table and are moved in bulk.
CREATE TABLE settled_terms (
    block INTEGER NOT NULL,
    term INTEGER NOT NULL,
    seq INTEGER NOT NULL,
    PRIMARY KEY (block, term, seq)
) WITHOUT ROWID;
CREATE TABLE new_terms (
    block INTEGER NOT NULL,
    term INTEGER NOT NULL,
    seq INTEGER NOT NULL,
    PRIMARY KEY (block, term, seq)
) WITHOUT ROWID;
CREATE VIEW terms AS SELECT * FROM settled_terms UNION ALL SELECT * FROM new_terms;
CREATE TRIGGER add_term INSTEAD OF INSERT ON terms BEGIN
    INSERT INTO new_terms VALUES (NEW.block, NEW.term, NEW.seq);
END;
CREATE TRIGGER remove_term INSTEAD OF DELETE ON terms BEGIN
    DELETE FROM settled_terms WHERE block = OLD.block AND term = OLD.term AND seq = OLD.seq;
    DELETE FROM new_terms WHERE block = OLD.block AND term = OLD.term AND seq = OLD.seq;
END;
-- Once in 512 entries. The columns are named because `SELECT *` into an empty table ends a trigger early in SQLite 3.54.
CREATE TRIGGER settle_terms AFTER INSERT ON tree WHEN NEW.level = 1 AND NEW.place % 2 = 1 BEGIN
    INSERT INTO settled_terms SELECT block, term, seq FROM new_terms;
    DELETE FROM new_terms;
END;

-- `body_digest` is set for an idempotency key, and null for the first refused attempt at an action.
CREATE TABLE first_seen (
    id TEXT NOT NULL PRIMARY KEY,
    seq INTEGER NOT NULL,
    at INTEGER NOT NULL,
    body_digest TEXT
) WITHOUT ROWID;

CREATE TABLE events (
    id INTEGER PRIMARY KEY,
    at INTEGER NOT NULL,
    type TEXT NOT NULL,
    data TEXT NOT NULL
);

-- Outside the ledger: credentials, sign-ins, delivery attempts and leases.

CREATE TABLE secrets (
    id TEXT NOT NULL PRIMARY KEY,
    secret TEXT NOT NULL
);

CREATE TABLE tokens (
    digest TEXT NOT NULL PRIMARY KEY,
    kind TEXT NOT NULL,
    holder TEXT NOT NULL,
    expires_at INTEGER NOT NULL
);

CREATE TABLE sign_in_attempts (
    id TEXT NOT NULL PRIMARY KEY,
    attempts INTEGER NOT NULL,
    expires_at INTEGER NOT NULL
);

-- `target` is a webhook's id or a person's email. `due_at` is null once no attempt is left to make.
CREATE TABLE deliveries (
    target TEXT NOT NULL,
    event_id INTEGER NOT NULL,
    due_at INTEGER,
    attempts INTEGER NOT NULL,
    status TEXT NOT NULL,
    detail TEXT,
    at INTEGER NOT NULL,
    PRIMARY KEY (target, event_id)
);
CREATE INDEX deliveries_due ON deliveries (due_at) WHERE due_at IS NOT NULL;

CREATE TABLE leases (
    id TEXT NOT NULL PRIMARY KEY,
    due_at INTEGER NOT NULL
);
