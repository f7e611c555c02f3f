-- The words of each note, file and turn that recall has come across. A row goes with the one thing that it is about.
CREATE TABLE recall_index (
    note_id  TEXT UNIQUE REFERENCES notes ON DELETE CASCADE,
    file_seq BIGINT UNIQUE REFERENCES files ON DELETE CASCADE,
    turn_id  BIGINT UNIQUE REFERENCES turns ON DELETE CASCADE,
    terms    TEXT NOT NULL
);
ALTER TABLE files DROP COLUMN terms;

-- What an unfinished run's requests begin with.
ALTER TABLE runs ADD COLUMN frame TEXT NOT NULL DEFAULT '{}';
