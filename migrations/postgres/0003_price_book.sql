-- `customer` hides a claim from other customers' agents. `next_at` is when its scheduled value takes effect.
ALTER TABLE claims ADD COLUMN customer TEXT COLLATE "C";
ALTER TABLE claims ADD COLUMN next_at BIGINT;
ALTER TABLE claims_versions ADD COLUMN customer TEXT COLLATE "C";
ALTER TABLE claims_versions ADD COLUMN next_at BIGINT;
CREATE INDEX claims_scheduled ON claims (next_at) WHERE next_at IS NOT NULL;
