-- A message that follows may join the run ahead of it, which is then its host. An edit or a deletion has its message's key as its origin.
ALTER TABLE runs ADD COLUMN follows BOOLEAN NOT NULL DEFAULT FALSE;
ALTER TABLE runs ADD COLUMN host BIGINT NOT NULL DEFAULT 0;
ALTER TABLE runs ADD COLUMN origin TEXT NOT NULL DEFAULT '';
ALTER TABLE runs ADD COLUMN forgotten BOOLEAN NOT NULL DEFAULT FALSE;
ALTER TABLE runs ADD COLUMN by_app BOOLEAN NOT NULL DEFAULT FALSE;
CREATE INDEX runs_following ON runs (lane) WHERE follows AND state = 'waiting';
CREATE INDEX runs_by_host ON runs (host) WHERE host <> 0;
CREATE INDEX runs_by_origin ON runs (origin) WHERE origin <> '';
CREATE INDEX runs_by_app ON runs (person, created_at) WHERE by_app;
CREATE INDEX runs_open_by_person ON runs (person) WHERE state IN ('waiting', 'queued', 'running', 'delayed');

-- Who has the word in each shared thread that chief has a part in.
CREATE TABLE threads (
    place      TEXT PRIMARY KEY,
    person     TEXT NOT NULL,
    asked      TEXT NOT NULL DEFAULT '',
    spoke      TEXT NOT NULL DEFAULT '',
    heard      TEXT NOT NULL DEFAULT '',
    began      BOOLEAN NOT NULL,
    muted      BOOLEAN NOT NULL DEFAULT FALSE,
    updated_at TIMESTAMP NOT NULL
);

-- In the threads that it is in already, chief is taken to have spoken last.
INSERT INTO threads (place, person, began, updated_at)
SELECT opening.conversation, coalesce(runs.person, ''), opening.ref = '', history.ended_at
FROM (SELECT min(id) AS id, max(created_at) AS ended_at FROM turns WHERE conversation LIKE 'slack:%:%' GROUP BY conversation) AS history
JOIN turns AS opening ON opening.id = history.id
LEFT JOIN (SELECT lane, max(id) AS id FROM runs WHERE kind = 'message' GROUP BY lane) AS latest ON latest.lane = opening.conversation
LEFT JOIN runs ON runs.id = latest.id;
