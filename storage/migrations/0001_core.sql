-- Times are UTC, and Go's zero time stands for "not yet". Apart from
-- the serial keys, which are translated, everything here is also PostgreSQL.

CREATE TABLE people (
    id         TEXT PRIMARY KEY,
    surface    TEXT NOT NULL,
    name       TEXT NOT NULL,
    email      TEXT NOT NULL,
    zone       TEXT NOT NULL,
    active     BOOLEAN NOT NULL,
    checked_at TIMESTAMP NOT NULL,
    home_page  INTEGER NOT NULL DEFAULT 0,
    home_stale BOOLEAN NOT NULL DEFAULT FALSE
);
CREATE INDEX people_with_stale_home ON people (id) WHERE home_stale;

CREATE TABLE runs (
    id            INTEGER PRIMARY KEY AUTOINCREMENT,
    key           TEXT NOT NULL UNIQUE,
    alias         TEXT NOT NULL UNIQUE,
    kind          TEXT NOT NULL,
    person        TEXT NOT NULL,
    place         TEXT NOT NULL,
    input         TEXT NOT NULL,
    prompt        TEXT,
    task_id       TEXT NOT NULL,
    firing        TEXT NOT NULL,
    summary       TEXT NOT NULL DEFAULT '',
    preview       TEXT NOT NULL DEFAULT '{}',
    stop          BOOLEAN NOT NULL DEFAULT FALSE,
    lane          TEXT NOT NULL,
    queue         TEXT NOT NULL,
    state         TEXT NOT NULL,
    reason        TEXT NOT NULL DEFAULT '',
    replica       TEXT NOT NULL DEFAULT '',
    claim         BIGINT NOT NULL DEFAULT 0,
    attempt       INTEGER NOT NULL DEFAULT 0,
    faults        INTEGER NOT NULL DEFAULT 0,
    interruptions INTEGER NOT NULL DEFAULT 0,
    crashes       INTEGER NOT NULL DEFAULT 0,
    created_at    TIMESTAMP NOT NULL,
    started_at    TIMESTAMP NOT NULL DEFAULT '0001-01-01 00:00:00+00:00',
    failing_since TIMESTAMP NOT NULL DEFAULT '0001-01-01 00:00:00+00:00',
    wake_at       TIMESTAMP NOT NULL DEFAULT '0001-01-01 00:00:00+00:00',
    ended_at      TIMESTAMP NOT NULL DEFAULT '0001-01-01 00:00:00+00:00'
);
CREATE INDEX runs_open ON runs (lane, id) WHERE state IN ('waiting', 'queued', 'running', 'delayed');
CREATE INDEX runs_delayed ON runs (wake_at) WHERE state = 'delayed';
CREATE INDEX runs_running ON runs (stop) WHERE state = 'running';
CREATE INDEX runs_by_task ON runs (task_id, id);

CREATE TABLE steps (
    run_id BIGINT NOT NULL REFERENCES runs ON DELETE CASCADE,
    step   INTEGER NOT NULL,
    body   TEXT NOT NULL,
    PRIMARY KEY (run_id, step)
);

CREATE TABLE results (
    run_id BIGINT NOT NULL REFERENCES runs ON DELETE CASCADE,
    step   INTEGER NOT NULL,
    call   INTEGER NOT NULL,
    body   TEXT NOT NULL,
    PRIMARY KEY (run_id, step, call)
);

CREATE TABLE turns (
    id           INTEGER PRIMARY KEY AUTOINCREMENT,
    conversation TEXT NOT NULL,
    thread       TEXT NOT NULL,
    ref          TEXT NOT NULL,
    messages     TEXT NOT NULL,
    created_at   TIMESTAMP NOT NULL
);
CREATE INDEX turns_by_conversation ON turns (conversation, id);
CREATE INDEX turns_by_thread ON turns (conversation, thread, id);

CREATE TABLE deliveries (
    id            INTEGER PRIMARY KEY AUTOINCREMENT,
    token         TEXT NOT NULL,
    purpose       TEXT NOT NULL,
    owner         TEXT NOT NULL,
    run_id        BIGINT NOT NULL,
    approval_id   TEXT NOT NULL,
    revises       BIGINT NOT NULL,
    place         TEXT NOT NULL,
    body          TEXT NOT NULL,
    progress      TEXT NOT NULL,
    unsure        BOOLEAN NOT NULL DEFAULT FALSE,
    lane          TEXT NOT NULL,
    queue         TEXT NOT NULL,
    state         TEXT NOT NULL,
    reason        TEXT NOT NULL DEFAULT '',
    replica       TEXT NOT NULL DEFAULT '',
    claim         BIGINT NOT NULL DEFAULT 0,
    attempt       INTEGER NOT NULL DEFAULT 0,
    faults        INTEGER NOT NULL DEFAULT 0,
    interruptions INTEGER NOT NULL DEFAULT 0,
    crashes       INTEGER NOT NULL DEFAULT 0,
    created_at    TIMESTAMP NOT NULL,
    started_at    TIMESTAMP NOT NULL DEFAULT '0001-01-01 00:00:00+00:00',
    failing_since TIMESTAMP NOT NULL DEFAULT '0001-01-01 00:00:00+00:00',
    wake_at       TIMESTAMP NOT NULL DEFAULT '0001-01-01 00:00:00+00:00',
    ended_at      TIMESTAMP NOT NULL DEFAULT '0001-01-01 00:00:00+00:00'
);
CREATE INDEX deliveries_open ON deliveries (lane, id) WHERE state IN ('waiting', 'queued', 'running', 'delayed');
CREATE INDEX deliveries_delayed ON deliveries (wake_at) WHERE state = 'delayed';
CREATE INDEX deliveries_running ON deliveries (replica) WHERE state = 'running';
CREATE INDEX deliveries_held ON deliveries (approval_id) WHERE state = 'held';
CREATE INDEX deliveries_by_run ON deliveries (run_id);

CREATE TABLE cards (
    id          INTEGER PRIMARY KEY AUTOINCREMENT,
    owner       TEXT NOT NULL,
    subject     TEXT NOT NULL,
    run_id      BIGINT NOT NULL,
    delivery_id BIGINT NOT NULL,
    face        TEXT NOT NULL,
    memo        TEXT,
    outcome     TEXT NOT NULL DEFAULT ''
);
CREATE INDEX cards_by_delivery ON cards (delivery_id, run_id);
CREATE INDEX cards_unsettled ON cards (subject) WHERE outcome = '';

CREATE TABLE approvals (
    id           TEXT PRIMARY KEY,
    owner        TEXT NOT NULL,
    run_id       BIGINT NOT NULL,
    conversation TEXT NOT NULL,
    topic        TEXT NOT NULL,
    title        TEXT NOT NULL,
    kind         TEXT NOT NULL,
    target       TEXT NOT NULL,
    proposal     TEXT,
    state        TEXT NOT NULL,
    created_at   TIMESTAMP NOT NULL,
    expires_at   TIMESTAMP NOT NULL,
    decided_at   TIMESTAMP NOT NULL
);
CREATE INDEX approvals_expiring ON approvals (expires_at) WHERE state = 'pending';
CREATE INDEX approvals_pending ON approvals (owner) WHERE state = 'pending';

CREATE TABLE tasks (
    id           TEXT PRIMARY KEY,
    owner        TEXT NOT NULL,
    room         TEXT NOT NULL,
    run_id       BIGINT NOT NULL,
    title_key    TEXT NOT NULL,
    spec         TEXT NOT NULL,
    chain        INTEGER NOT NULL,
    state        TEXT NOT NULL,
    pause_reason TEXT NOT NULL,
    failures     INTEGER NOT NULL,
    next_at      TIMESTAMP NOT NULL,
    resume_at    TIMESTAMP NOT NULL,
    created_at   TIMESTAMP NOT NULL
);
CREATE INDEX tasks_due ON tasks (next_at) WHERE state = 'active';
CREATE INDEX tasks_resuming ON tasks (resume_at) WHERE state = 'paused';
CREATE INDEX tasks_by_owner ON tasks (owner, state);
CREATE INDEX tasks_by_room ON tasks (room, state);
CREATE INDEX tasks_by_run ON tasks (run_id);

CREATE TABLE files (
    seq          INTEGER PRIMARY KEY AUTOINCREMENT,
    id           TEXT NOT NULL,
    revision     INTEGER NOT NULL,
    kind         TEXT NOT NULL,
    owner        TEXT NOT NULL,
    room         TEXT NOT NULL,
    run_id       BIGINT NOT NULL,
    conversation TEXT NOT NULL,
    title        TEXT NOT NULL,
    name         TEXT NOT NULL,
    mime         TEXT NOT NULL,
    format       TEXT NOT NULL,
    size         BIGINT NOT NULL,
    shape        TEXT,
    shared       BOOLEAN NOT NULL DEFAULT FALSE,
    created_at   TIMESTAMP NOT NULL,
    terms        TEXT NOT NULL,
    markdown     TEXT NOT NULL,
    data         BYTEA NOT NULL,
    UNIQUE (id, revision)
);
CREATE INDEX files_by_owner ON files (owner, seq);
CREATE INDEX files_by_room ON files (room, seq);
CREATE INDEX files_by_run ON files (run_id);
CREATE INDEX files_by_conversation ON files (conversation, seq);

CREATE TABLE transforms (
    owner TEXT NOT NULL,
    room  TEXT NOT NULL,
    name  TEXT NOT NULL,
    job   TEXT NOT NULL,
    PRIMARY KEY (owner, room, name)
);

CREATE TABLE lists (
    id    TEXT PRIMARY KEY,
    owner TEXT NOT NULL,
    room  TEXT NOT NULL,
    name  TEXT NOT NULL,
    UNIQUE (owner, room, name)
);

CREATE TABLE shares (
    list_id TEXT NOT NULL REFERENCES lists ON DELETE CASCADE,
    reader  TEXT NOT NULL,
    name    TEXT NOT NULL,
    PRIMARY KEY (list_id, reader)
);
CREATE INDEX shares_by_reader ON shares (reader);

CREATE TABLE todos (
    id         TEXT PRIMARY KEY,
    list_id    TEXT NOT NULL REFERENCES lists ON DELETE CASCADE,
    owner      TEXT NOT NULL,
    text       TEXT NOT NULL,
    text_key   TEXT NOT NULL,
    priority   INTEGER NOT NULL,
    state      TEXT NOT NULL,
    due_day    TEXT NOT NULL,
    due_at     TIMESTAMP NOT NULL,
    nudge      BOOLEAN NOT NULL,
    created_at TIMESTAMP NOT NULL
);
CREATE INDEX todos_by_list ON todos (list_id, state);
CREATE INDEX todos_to_nudge ON todos (due_at) WHERE nudge AND state = 'open';

CREATE TABLE notes (
    id         TEXT PRIMARY KEY,
    owner      TEXT NOT NULL,
    room       TEXT NOT NULL,
    text       TEXT NOT NULL,
    created_at TIMESTAMP NOT NULL
);
CREATE INDEX notes_by_owner ON notes (owner);
CREATE INDEX notes_by_room ON notes (room);

CREATE TABLE plans (
    scope TEXT PRIMARY KEY,
    body  TEXT NOT NULL
);

CREATE TABLE relays (
    place TEXT PRIMARY KEY,
    back  TEXT NOT NULL,
    title TEXT NOT NULL
);

CREATE TABLE addresses (
    scope     TEXT NOT NULL,
    key       TEXT NOT NULL,
    url       TEXT NOT NULL,
    trusted   BOOLEAN NOT NULL,
    opened_by BIGINT NOT NULL DEFAULT 0,
    PRIMARY KEY (scope, key)
);

CREATE TABLE usage (
    run_id  BIGINT NOT NULL,
    person  TEXT NOT NULL,
    task_id TEXT NOT NULL,
    model   TEXT NOT NULL,
    input   BIGINT NOT NULL,
    output  BIGINT NOT NULL,
    cached  BIGINT NOT NULL,
    used_at TIMESTAMP NOT NULL
);
CREATE INDEX usage_by_person ON usage (person, used_at);
CREATE INDEX usage_by_run ON usage (run_id);

CREATE TABLE once (
    key        TEXT PRIMARY KEY,
    created_at TIMESTAMP NOT NULL
);

-- The rest is used only where several replicas share the database.
CREATE TABLE replicas (
    id      TEXT PRIMARY KEY,
    seen_at TIMESTAMP NOT NULL
);

CREATE TABLE leases (
    name    TEXT PRIMARY KEY,
    replica TEXT NOT NULL
);

CREATE TABLE allowances (
    key      TEXT PRIMARY KEY,
    clear_at BIGINT NOT NULL -- in microseconds since 1970
);
