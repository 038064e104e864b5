-- A row for each `check.reviewed` entry. Of a check's reviews, the latest counts.
CREATE TABLE reviews (
    seq BIGINT NOT NULL PRIMARY KEY,
    check_seq BIGINT NOT NULL,
    verdict TEXT COLLATE "C" NOT NULL
);
CREATE INDEX reviews_by_check ON reviews (check_seq, seq);
