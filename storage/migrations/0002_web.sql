-- +goose Up
CREATE TABLE credentials (
    id         TEXT PRIMARY KEY,
    hash       TEXT NOT NULL UNIQUE,
    person     TEXT NOT NULL,
    kind       TEXT NOT NULL,
    name       TEXT NOT NULL,
    created_at TIMESTAMP NOT NULL,
    used_at    TIMESTAMP NOT NULL,
    expires_at TIMESTAMP NOT NULL
);
CREATE INDEX credentials_by_person ON credentials (person, kind);

CREATE TABLE chats (
    id         TEXT PRIMARY KEY,
    person     TEXT NOT NULL,
    title      TEXT NOT NULL,
    latest     BIGINT NOT NULL,
    updated_at TIMESTAMP NOT NULL
);
CREATE INDEX chats_by_person ON chats (person, latest);

CREATE TABLE messages (
    id          INTEGER PRIMARY KEY AUTOINCREMENT,
    key         TEXT NOT NULL UNIQUE,
    person      TEXT NOT NULL,
    chat        TEXT NOT NULL,
    run_id      BIGINT NOT NULL,
    delivery_id BIGINT NOT NULL,
    content     TEXT NOT NULL,
    unread      BOOLEAN NOT NULL,
    created_at  TIMESTAMP NOT NULL
);
CREATE INDEX messages_by_person ON messages (person, id);
CREATE INDEX messages_by_chat ON messages (person, chat, id);
CREATE INDEX messages_by_run ON messages (run_id);
CREATE INDEX messages_unread ON messages (person, chat) WHERE unread;

CREATE TABLE idempotency (
    person      TEXT NOT NULL,
    key         TEXT NOT NULL,
    fingerprint TEXT NOT NULL,
    response    TEXT NOT NULL,
    created_at  TIMESTAMP NOT NULL,
    PRIMARY KEY (person, key)
);
