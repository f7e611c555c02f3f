-- The mailbox's latest refresh token, sealed with the one in the settings, from which it descends.
CREATE TABLE mail_tokens (
    lineage TEXT PRIMARY KEY,
    sealed  TEXT NOT NULL
);
