CREATE TABLE mailboxes (
    account TEXT PRIMARY KEY,
    reached TEXT NOT NULL
);

CREATE TABLE sent_mails (
    token       TEXT PRIMARY KEY,
    owner       TEXT NOT NULL,
    delivery_id BIGINT NOT NULL,
    thread      TEXT NOT NULL,
    outline     TEXT NOT NULL,
    created_at  TIMESTAMP NOT NULL
);
CREATE INDEX sent_mails_by_thread ON sent_mails (thread);

CREATE TABLE letters (
    seq        INTEGER PRIMARY KEY AUTOINCREMENT,
    key        TEXT NOT NULL UNIQUE,
    owner      TEXT NOT NULL,
    sender     TEXT NOT NULL,
    thread     TEXT NOT NULL,
    fate       TEXT NOT NULL,
    run_id     BIGINT NOT NULL,
    heading    TEXT NOT NULL,
    quoted     TEXT NOT NULL,
    held       TEXT,
    created_at TIMESTAMP NOT NULL
);
CREATE INDEX letters_by_sender ON letters (sender, created_at);
CREATE INDEX letters_by_thread ON letters (thread, seq);
