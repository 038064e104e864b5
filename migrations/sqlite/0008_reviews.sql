-- A row for each `check.reviewed` entry. Of a check's reviews, the latest counts.
CREATE TABLE reviews (
    seq INTEGER PRIMARY KEY,
    check_seq INTEGER NOT NULL,
    verdict TEXT NOT NULL
);
CREATE INDEX reviews_by_check ON reviews (check_seq, seq);
