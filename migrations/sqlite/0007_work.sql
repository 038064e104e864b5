-- All large work is one kind of job. A row is a job, and each of its steps commits together with its new `progress`.
CREATE TABLE work (
    id TEXT NOT NULL PRIMARY KEY,
    lane TEXT NOT NULL,
    place INTEGER NOT NULL,
    actor TEXT NOT NULL,
    role TEXT NOT NULL,
    at INTEGER NOT NULL,
    task TEXT NOT NULL,
    steps INTEGER NOT NULL,
    progress TEXT NOT NULL,
    stepped_at INTEGER NOT NULL,
    is_open INTEGER NOT NULL
);
CREATE INDEX work_in_order ON work (lane, place) WHERE is_open = 1;

-- What a job goes through. These rows are stored before the job is accepted.
CREATE TABLE work_slices (
    work TEXT NOT NULL,
    place INTEGER NOT NULL,
    at INTEGER NOT NULL,
    doc TEXT NOT NULL,
    PRIMARY KEY (work, place)
);

-- What was under way becomes such jobs: imports, events that were held back, and watches that a change has yet to reach.
INSERT INTO work
SELECT i.id, 'claims', ROW_NUMBER() OVER (ORDER BY i.id), i.actor, i.role, (SELECT at FROM head), '"import"', 0,
    '{"cursor":{"slice":' || COALESCE((SELECT MIN(place) FROM import_slices WHERE import_id = i.id), 0)
        || '},"held_events":' || COALESCE((SELECT doc FROM held_events WHERE id = i.id), '[]') || '}', 0, 1
FROM imports i WHERE i.accepted = 1;

INSERT INTO work_slices
SELECT s.import_id, s.place, 0,
    json_set(s.doc, '$.rows', json((SELECT json_group_array(json(value -> 0)) FROM json_each(s.doc, '$.rows'))))
FROM import_slices s WHERE s.import_id IN (SELECT id FROM work);

INSERT INTO work
SELECT id, 'ageing', ROW_NUMBER() OVER (ORDER BY at, id), 'system', 'admin', at, '"ageing"', 0, '{"held_events":' || doc || '}', 0, 1
FROM held_events WHERE id NOT IN (SELECT id FROM work);

INSERT INTO work
SELECT 'unsettled', 'watches', 1, 'system', 'admin', at, '"settling"', 0, '{}', 0, 1
FROM head WHERE EXISTS (SELECT 1 FROM unsettled);

INSERT INTO work_slices
SELECT id, 0, 0, (SELECT json_group_array(id ORDER BY id) FROM unsettled) FROM work WHERE id = 'unsettled';

DROP TABLE imports;
DROP TABLE import_slices;
DROP TABLE held_events;
DROP TABLE unsettled;
