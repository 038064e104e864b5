-- Large work is done in slices, with checks between them. These tables hold what is still to do.

-- An import that is stored whole, until its last slice is applied. Whoever has its lease carries it on.
CREATE TABLE imports (
    id TEXT NOT NULL PRIMARY KEY,
    actor TEXT NOT NULL,
    role TEXT NOT NULL,
    accepted INTEGER NOT NULL,
    due_at INTEGER NOT NULL
);

CREATE TABLE import_slices (
    import_id TEXT NOT NULL,
    place INTEGER NOT NULL,
    doc TEXT NOT NULL,
    PRIMARY KEY (import_id, place)
);

-- The events that sum up a series of slices, as far as it has come.
CREATE TABLE held_events (
    id TEXT NOT NULL PRIMARY KEY,
    doc TEXT NOT NULL,
    at INTEGER NOT NULL
);

-- Claims whose escalation, and whose watches after `last_watch`, have yet to see a change.
CREATE TABLE unsettled (
    id TEXT NOT NULL PRIMARY KEY,
    last_watch TEXT NOT NULL
);

DROP INDEX watches_live;
CREATE INDEX watches_live ON watches (live_key, id) WHERE live_key IS NOT NULL;

-- How many escalations on keys that are not in the register an event tells of. Those deliveries go last, and are summed up.
ALTER TABLE deliveries ADD COLUMN unknown_keys INTEGER NOT NULL DEFAULT 0;
CREATE INDEX deliveries_in_order ON deliveries (target, unknown_keys, due_at, event_id) WHERE due_at IS NOT NULL;
