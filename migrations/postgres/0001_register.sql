-- Times are microseconds since 1970, and flags are 0 or 1.

-- The one row whose lock orders all writes. `revision` rises when a record changes.
CREATE TABLE head (
    register_id TEXT COLLATE "C" NOT NULL,
    seq BIGINT NOT NULL,
    at BIGINT NOT NULL,
    revision BIGINT NOT NULL,
    event_id BIGINT NOT NULL,
    checkpoint_at BIGINT
);

-- An entry is a little over the size at which PostgreSQL would compress it, which costs more than it saves.
CREATE TABLE ledger (
    seq BIGINT PRIMARY KEY,
    hash TEXT COLLATE "C" NOT NULL,
    entry TEXT COLLATE "C" NOT NULL,
    personal TEXT COLLATE "C"
) WITH (toast_tuple_target = 8160);

CREATE TABLE tree (
    level BIGINT NOT NULL,
    place BIGINT NOT NULL,
    hash TEXT COLLATE "C" NOT NULL,
    PRIMARY KEY (level, place)
);

-- Records: the ledger's current state. `doc` is the record, and the other columns are derived from it for queries.

CREATE TABLE people (
    id TEXT COLLATE "C" NOT NULL PRIMARY KEY,
    doc TEXT COLLATE "C" NOT NULL,
    active BIGINT NOT NULL
);
CREATE TABLE people_versions (
    id TEXT COLLATE "C" NOT NULL,
    doc TEXT COLLATE "C" NOT NULL,
    active BIGINT NOT NULL,
    seq BIGINT NOT NULL,
    at BIGINT NOT NULL,
    type TEXT COLLATE "C" NOT NULL,
    actor TEXT COLLATE "C" NOT NULL,
    note TEXT COLLATE "C",
    PRIMARY KEY (id, seq)
);

CREATE TABLE api_keys (
    id TEXT COLLATE "C" NOT NULL PRIMARY KEY,
    doc TEXT COLLATE "C" NOT NULL
);

CREATE TABLE sources (
    id TEXT COLLATE "C" NOT NULL PRIMARY KEY,
    doc TEXT COLLATE "C" NOT NULL,
    read_at BIGINT,
    due_at BIGINT,
    announce_at BIGINT
);
CREATE TABLE sources_versions (
    id TEXT COLLATE "C" NOT NULL,
    doc TEXT COLLATE "C" NOT NULL,
    read_at BIGINT,
    due_at BIGINT,
    announce_at BIGINT,
    seq BIGINT NOT NULL,
    at BIGINT NOT NULL,
    type TEXT COLLATE "C" NOT NULL,
    actor TEXT COLLATE "C" NOT NULL,
    note TEXT COLLATE "C",
    PRIMARY KEY (id, seq)
);

CREATE TABLE webhooks (
    id TEXT COLLATE "C" NOT NULL PRIMARY KEY,
    doc TEXT COLLATE "C" NOT NULL
);

CREATE TABLE claims (
    id TEXT COLLATE "C" NOT NULL PRIMARY KEY,
    doc TEXT COLLATE "C" NOT NULL,
    owner TEXT COLLATE "C",
    subject TEXT COLLATE "C",
    retired BIGINT NOT NULL,
    disputed BIGINT NOT NULL,
    due_at BIGINT NOT NULL,
    due_soon_at BIGINT NOT NULL,
    follows TEXT COLLATE "C",
    tags TEXT COLLATE "C" NOT NULL,
    words TEXT COLLATE "C" NOT NULL,
    stems TEXT COLLATE "C" NOT NULL,
    term BIGINT NOT NULL,
    announce_at BIGINT
);
CREATE TABLE claims_versions (
    id TEXT COLLATE "C" NOT NULL,
    doc TEXT COLLATE "C" NOT NULL,
    owner TEXT COLLATE "C",
    subject TEXT COLLATE "C",
    retired BIGINT NOT NULL,
    disputed BIGINT NOT NULL,
    due_at BIGINT NOT NULL,
    due_soon_at BIGINT NOT NULL,
    follows TEXT COLLATE "C",
    tags TEXT COLLATE "C" NOT NULL,
    words TEXT COLLATE "C" NOT NULL,
    stems TEXT COLLATE "C" NOT NULL,
    term BIGINT NOT NULL,
    announce_at BIGINT,
    seq BIGINT NOT NULL,
    at BIGINT NOT NULL,
    type TEXT COLLATE "C" NOT NULL,
    actor TEXT COLLATE "C" NOT NULL,
    note TEXT COLLATE "C",
    PRIMARY KEY (id, seq)
);
CREATE INDEX claims_by_owner ON claims (owner, id);
CREATE INDEX claims_by_subject ON claims (subject) WHERE subject IS NOT NULL;
CREATE INDEX claims_by_source ON claims (follows) WHERE follows IS NOT NULL;
CREATE INDEX claims_to_announce ON claims (announce_at) WHERE announce_at IS NOT NULL;

CREATE TABLE escalations (
    id TEXT COLLATE "C" NOT NULL PRIMARY KEY,
    doc TEXT COLLATE "C" NOT NULL,
    status TEXT COLLATE "C" NOT NULL,
    open_key TEXT COLLATE "C",
    opened_at BIGINT NOT NULL,
    ended_at BIGINT,
    widen_at BIGINT
);
CREATE INDEX escalations_open ON escalations (open_key) WHERE open_key IS NOT NULL;
CREATE INDEX escalations_to_widen ON escalations (widen_at) WHERE widen_at IS NOT NULL;

CREATE TABLE outcomes (
    id TEXT COLLATE "C" NOT NULL PRIMARY KEY,
    doc TEXT COLLATE "C" NOT NULL,
    check_seq BIGINT NOT NULL UNIQUE,
    outcome TEXT COLLATE "C" NOT NULL,
    altered BIGINT NOT NULL
);

CREATE TABLE grants (
    id TEXT COLLATE "C" NOT NULL PRIMARY KEY,
    doc TEXT COLLATE "C" NOT NULL,
    seq BIGINT NOT NULL UNIQUE,
    ends_at BIGINT NOT NULL
);

CREATE TABLE watches (
    id TEXT COLLATE "C" NOT NULL PRIMARY KEY,
    doc TEXT COLLATE "C" NOT NULL,
    grant_id TEXT COLLATE "C" NOT NULL,
    live_key TEXT COLLATE "C",
    blind_key TEXT COLLATE "C"
);
CREATE INDEX watches_by_grant ON watches (grant_id);
CREATE INDEX watches_live ON watches (live_key) WHERE live_key IS NOT NULL;
CREATE INDEX watches_blind ON watches (blind_key) WHERE blind_key IS NOT NULL;

CREATE TABLE revisits (
    id TEXT COLLATE "C" NOT NULL PRIMARY KEY,
    doc TEXT COLLATE "C" NOT NULL,
    seq BIGINT NOT NULL,
    grant_id TEXT COLLATE "C" NOT NULL,
    due_at BIGINT
);
CREATE INDEX revisits_by_grant ON revisits (grant_id);
CREATE INDEX revisits_due ON revisits (due_at) WHERE due_at IS NOT NULL;

-- Indexes into the ledger.

CREATE TABLE checks (
    seq BIGINT PRIMARY KEY,
    at BIGINT NOT NULL,
    agent TEXT COLLATE "C" NOT NULL,
    allowed BIGINT NOT NULL,
    declared BIGINT NOT NULL,
    action_seq BIGINT,
    objections TEXT COLLATE "C"
);
CREATE INDEX checks_by_time ON checks (at);

-- `block` leads so that a batch of checks writes to a few recent pages, however large the table is.
CREATE TABLE terms (
    block BIGINT NOT NULL,
    term BIGINT NOT NULL,
    seq BIGINT NOT NULL,
    PRIMARY KEY (block, term, seq)
);

-- `body_digest` is set for an idempotency key, and null for the first refused attempt at an action.
CREATE TABLE first_seen (
    id TEXT COLLATE "C" NOT NULL PRIMARY KEY,
    seq BIGINT NOT NULL,
    at BIGINT NOT NULL,
    body_digest TEXT COLLATE "C"
);

CREATE TABLE events (
    id BIGINT PRIMARY KEY,
    at BIGINT NOT NULL,
    type TEXT COLLATE "C" NOT NULL,
    data TEXT COLLATE "C" NOT NULL
);

-- Outside the ledger: credentials, sign-ins, delivery attempts and leases.

CREATE TABLE secrets (
    id TEXT COLLATE "C" NOT NULL PRIMARY KEY,
    secret TEXT COLLATE "C" NOT NULL
);

CREATE TABLE tokens (
    digest TEXT COLLATE "C" NOT NULL PRIMARY KEY,
    kind TEXT COLLATE "C" NOT NULL,
    holder TEXT COLLATE "C" NOT NULL,
    expires_at BIGINT NOT NULL
);

CREATE TABLE sign_in_attempts (
    id TEXT COLLATE "C" NOT NULL PRIMARY KEY,
    attempts BIGINT NOT NULL,
    expires_at BIGINT NOT NULL
);

-- `target` is a webhook's id or a person's email. `due_at` is null once no attempt is left to make.
CREATE TABLE deliveries (
    target TEXT COLLATE "C" NOT NULL,
    event_id BIGINT NOT NULL,
    due_at BIGINT,
    attempts BIGINT NOT NULL,
    status TEXT COLLATE "C" NOT NULL,
    detail TEXT COLLATE "C",
    at BIGINT NOT NULL,
    PRIMARY KEY (target, event_id)
);
CREATE INDEX deliveries_due ON deliveries (due_at) WHERE due_at IS NOT NULL;

CREATE TABLE leases (
    id TEXT COLLATE "C" NOT NULL PRIMARY KEY,
    due_at BIGINT NOT NULL
);
