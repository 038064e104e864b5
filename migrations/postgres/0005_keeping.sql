-- How far something has come, outside the ledger: a key's last use, and the last entry that `--keep-text` has reached.
CREATE TABLE marks (
    id TEXT COLLATE "C" NOT NULL PRIMARY KEY,
    mark BIGINT NOT NULL
);

-- An erasure removes its entries' rows.
CREATE INDEX first_seen_by_seq ON first_seen (seq);

-- A source's address may hold a token, so it is kept with the secrets. New entries get only its origin.
INSERT INTO secrets (id, secret)
SELECT 'address:' || id, doc::json ->> 'url' FROM sources WHERE doc::json ->> 'url' IS NOT NULL AND doc::json ->> 'removed_at' IS NULL;
