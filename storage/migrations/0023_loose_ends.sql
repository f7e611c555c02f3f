-- A clock that reads earlier than void_before has been set back since look_at was worked out.
ALTER TABLE calendars ADD COLUMN void_before TIMESTAMP;
CREATE INDEX calendars_void ON calendars (void_before);
ALTER TABLE inboxes ADD COLUMN void_before TIMESTAMP;
CREATE INDEX inboxes_void ON inboxes (void_before);

-- The messages that a run's model was shown, though they were not sent to chief. A deletion finds its readers here.
CREATE TABLE copies (
    run_id  BIGINT NOT NULL REFERENCES runs ON DELETE CASCADE,
    channel TEXT NOT NULL,
    ref     TEXT NOT NULL,
    thread  TEXT NOT NULL,
    files   TEXT NOT NULL
);
CREATE INDEX copies_by_message ON copies (channel, ref);
CREATE INDEX copies_by_run ON copies (run_id);
