CREATE TABLE summary (
    version  INTEGER NOT NULL,
    folder   TEXT    NOT NULL,
    passages INTEGER NOT NULL DEFAULT 0,
    length   INTEGER NOT NULL DEFAULT 0 -- of all passages, in terms
);

CREATE TABLE files (
    id      INTEGER PRIMARY KEY,
    name    TEXT NOT NULL UNIQUE,
    stamp   TEXT NOT NULL, -- changes when the file does
    problem TEXT NOT NULL -- why it has no text, or what its text lacks
);

CREATE TABLE texts (
    file INTEGER PRIMARY KEY REFERENCES files ON DELETE CASCADE,
    text TEXT NOT NULL
);

CREATE TABLE passages (
    id      INTEGER PRIMARY KEY,
    file    INTEGER NOT NULL REFERENCES files ON DELETE CASCADE,
    length  INTEGER NOT NULL,
    heading TEXT    NOT NULL,
    text    TEXT    NOT NULL
);
CREATE INDEX passages_by_file ON passages (file);

-- A row for each passage, under its id. Terms arrive folded and stemmed, so the tokenizer only splits at spaces.
-- topic holds those that the passage is about: its headings, its file's name, and what it repeats.
CREATE VIRTUAL TABLE search USING fts4(terms, topic, tokenize=simple, matchinfo=fts3);
CREATE VIRTUAL TABLE vocabulary USING fts4aux(search);

CREATE TRIGGER passage_added AFTER INSERT ON passages BEGIN
    UPDATE summary SET passages = passages + 1, length = length + new.length;
END;

CREATE TRIGGER passage_removed AFTER DELETE ON passages BEGIN
    UPDATE summary SET passages = passages - 1, length = length - old.length;
    DELETE FROM search WHERE docid = old.id;
END;
