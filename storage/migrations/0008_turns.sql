-- The line in which a row waits at a limit, and its turn there. Why is what its person is told if it still waits at tell_at.
ALTER TABLE runs ADD COLUMN line TEXT NOT NULL DEFAULT '';
ALTER TABLE runs ADD COLUMN turn BIGINT NOT NULL DEFAULT 0;
ALTER TABLE runs ADD COLUMN why TEXT NOT NULL DEFAULT '';
ALTER TABLE runs ADD COLUMN tell_at TIMESTAMP NOT NULL DEFAULT '0001-01-01 00:00:00+00:00';
ALTER TABLE runs ADD COLUMN told BOOLEAN NOT NULL DEFAULT FALSE;
CREATE INDEX runs_in_line ON runs (line, turn, id) WHERE state = 'delayed' AND line <> '';
CREATE INDEX runs_in_line_by_person ON runs (line, person, turn) WHERE state = 'delayed' AND line <> '';
CREATE INDEX runs_to_explain ON runs (tell_at) WHERE why <> '';
CREATE INDEX runs_explained ON runs (person) WHERE told AND state IN ('waiting', 'queued', 'running', 'delayed');

ALTER TABLE deliveries ADD COLUMN line TEXT NOT NULL DEFAULT '';
ALTER TABLE deliveries ADD COLUMN turn BIGINT NOT NULL DEFAULT 0;
ALTER TABLE deliveries ADD COLUMN why TEXT NOT NULL DEFAULT '';
ALTER TABLE deliveries ADD COLUMN tell_at TIMESTAMP NOT NULL DEFAULT '0001-01-01 00:00:00+00:00';
ALTER TABLE deliveries ADD COLUMN told BOOLEAN NOT NULL DEFAULT FALSE;
CREATE INDEX deliveries_in_line ON deliveries (line, turn, id) WHERE state = 'delayed' AND line <> '';
CREATE INDEX deliveries_in_line_by_person ON deliveries (line, owner, turn) WHERE state = 'delayed' AND line <> '';
CREATE INDEX deliveries_to_explain ON deliveries (tell_at) WHERE why <> '';
CREATE INDEX deliveries_explained ON deliveries (owner) WHERE told AND state IN ('waiting', 'queued', 'running', 'delayed');
