-- What /metrics counts. It is kept apart from the rows counted, which are pruned.
CREATE TABLE tallies (
    measure TEXT NOT NULL,
    kind    TEXT NOT NULL,
    outcome TEXT NOT NULL,
    value   BIGINT NOT NULL,
    PRIMARY KEY (measure, kind, outcome)
);

-- The runs and deliveries that had not ended when the count passed them.
CREATE TABLE untallied (
    line TEXT NOT NULL,
    id   BIGINT NOT NULL,
    PRIMARY KEY (line, id)
);

-- Pruning dates an address when it first comes across it.
ALTER TABLE addresses ADD COLUMN dated_at TIMESTAMP;
CREATE INDEX addresses_by_date ON addresses (dated_at);
