-- Each replica keeps its index of names up to date from the latest changes.
CREATE INDEX claims_versions_by_seq ON claims_versions (seq);
