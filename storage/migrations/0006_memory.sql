-- The content of the files that came with a message, until its run has taken them in.
CREATE TABLE attachments (
    run_id   BIGINT NOT NULL REFERENCES runs ON DELETE CASCADE,
    position INTEGER NOT NULL,
    data     BYTEA NOT NULL,
    PRIMARY KEY (run_id, position)
);
