-- What a run may do. A zero byte, which PostgreSQL will not read as JSON, plays no part in it.
ALTER TABLE runs ADD COLUMN granted TEXT NOT NULL DEFAULT '{}';
UPDATE runs SET granted = '{"presence":"attended","places":[' || place || '],"room":' ||
    CASE WHEN json(replace(place, '\u0000', '\u0020')) ->> 'person' IS NOT NULL THEN '""'
    ELSE coalesce(CAST(json(replace(place, '\u0000', '\u0020')) -> 'channel' AS TEXT), '""') END || '}'
    WHERE kind IN ('message', 'command', 'click', 'stop', 'home');
-- A task's title moves up too. Escaped backslashes are respelled first, or the text \u0000 would pass for a zero byte.
UPDATE runs SET granted = replace(replace(firing, '\\', '\u005c'), '\u0000', '\u0020') WHERE kind = 'task';
UPDATE runs SET granted = '{"presence":"unattended","places":' || coalesce(CAST(json(granted) -> 'spec' -> 'destinations' AS TEXT), '[]') ||
    ',"room":' || coalesce(CAST(json(granted) -> 'room' AS TEXT), '""') || '}',
    firing = coalesce('{"title":' || CAST(json(granted) -> 'spec' -> 'title' AS TEXT) || ',' || substr(firing, 2), firing)
    WHERE kind = 'task';

-- Where outside text has come in. Of what is stored already that is not known, so it counts as outside.
ALTER TABLE runs ADD COLUMN exposed BOOLEAN NOT NULL DEFAULT TRUE;
ALTER TABLE results ADD COLUMN effect TEXT NOT NULL DEFAULT '{"outside":true}';
ALTER TABLE turns ADD COLUMN author TEXT NOT NULL DEFAULT '';
ALTER TABLE people ADD COLUMN exposed BOOLEAN NOT NULL DEFAULT FALSE;
UPDATE people SET exposed = TRUE;

-- A run with a receipt waiting has changed something, and its answer must not be told otherwise.
UPDATE results SET effect = '{"outside":true,"changed":[{"what":"a change"}]}' WHERE run_id IN (SELECT run_id FROM cards WHERE delivery_id = 0);

-- The arguments of a call to a connected tool have a field of their own.
UPDATE deliveries SET body = replace(body, '"note":', '"arguments":') WHERE lane LIKE 'tool:%';

CREATE INDEX cards_by_subject ON cards (subject);
DROP INDEX cards_unsettled;
CREATE INDEX approvals_by_owner ON approvals (owner, created_at);

-- Pruning gives an expiry to the relays that have none.
ALTER TABLE relays ADD COLUMN expires_at TIMESTAMP;

-- The rows on which a sweep has failed.
CREATE TABLE set_aside (
    sweep    TEXT NOT NULL,
    row_id   TEXT NOT NULL,
    owner    TEXT NOT NULL,
    retry_at TIMESTAMP NOT NULL,
    PRIMARY KEY (sweep, row_id)
);
