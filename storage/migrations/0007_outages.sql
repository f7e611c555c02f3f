-- When an allowance was last changed, in microseconds since 1970. It tells a step of the clock from a long wait.
ALTER TABLE allowances ADD COLUMN set_at BIGINT NOT NULL DEFAULT 0;

-- One row: since when chief answers for Slack's messages, and when any replica last heard Slack.
CREATE TABLE slack_presence (
    id       INTEGER PRIMARY KEY,
    began_at TIMESTAMP NOT NULL,
    heard_at TIMESTAMP NOT NULL
);

-- What is still to be read back after an outage: a channel, a person's DM, or '*' for all of those.
CREATE TABLE slack_unread (
    source   TEXT PRIMARY KEY,
    turn     BIGINT NOT NULL,
    since_at TIMESTAMP NOT NULL,
    until_at TIMESTAMP NOT NULL
);
CREATE INDEX slack_unread_in_turn ON slack_unread (turn, source);
