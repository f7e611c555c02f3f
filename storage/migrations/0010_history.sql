-- The run that a turn answers, and who may recall it: its owner in private, and anyone in its room.
ALTER TABLE turns ADD COLUMN run_id BIGINT NOT NULL DEFAULT 0;
ALTER TABLE turns ADD COLUMN owner TEXT NOT NULL DEFAULT '';
ALTER TABLE turns ADD COLUMN room TEXT NOT NULL DEFAULT '';

-- A conversation is named surface:person, or surface:readers:thread, where the readers are a person or a room.
UPDATE turns SET room = substr(ltrim(conversation, 'abcdefghijklmnopqrstuvwxyz'), 2);
UPDATE turns SET owner = room, room = '' WHERE room NOT LIKE '%:%';
UPDATE turns SET room = substr(room, 1, length(room) - length(thread) - 1) WHERE room <> '';
UPDATE turns SET owner = room, room = '' WHERE room IN (SELECT id FROM people);

-- A turn was committed with the end of its run, whose key ends in the message's id.
UPDATE turns SET run_id = runs.id, owner = runs.person FROM runs
    WHERE runs.kind = 'message' AND runs.ended_at = turns.created_at AND turns.ref <> ''
    AND (runs.person = turns.owner AND runs.key LIKE '%:' || turns.ref OR runs.key LIKE '%:' || turns.room || ':' || turns.ref);

CREATE INDEX turns_by_run ON turns (run_id);
CREATE INDEX turns_by_owner ON turns (owner, id);
CREATE INDEX turns_by_room ON turns (room, id);
