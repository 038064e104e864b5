-- How far something has come, outside the ledger: a key's last use, and the last entry that `--keep-text` has reached.
CREATE TABLE marks (
    id TEXT NOT NULL PRIMARY KEY,
    mark INTEGER NOT NULL
);

-- An erasure removes its entries' rows.
CREATE INDEX first_seen_by_seq ON first_seen (seq);

-- A source's address may hold a token, so it is kept with the secrets. New entries get only its origin.
INSERT INTO secrets (id, secret)
SELECT 'address:' || id, doc ->> 'url' FROM sources WHERE doc ->> 'url' IS NOT NULL AND doc ->> 'removed_at' IS NULL;
