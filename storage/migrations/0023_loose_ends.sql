-- A clock that reads earlier than void_before has been set back since look_at was worked out.
ALTER TABLE calendars ADD COLUMN void_before TIMESTAMP;
CREATE INDEX calendars_void ON calendars (void_before);
ALTER TABLE inboxes ADD COLUMN void_before TIMESTAMP;
CREATE INDEX inboxes_void ON inboxes (void_before);
