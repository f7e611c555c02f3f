CREATE TABLE bookmarks (
    id         TEXT PRIMARY KEY,
    owner      TEXT NOT NULL,
    room       TEXT NOT NULL,
    title      TEXT NOT NULL,
    url        TEXT NOT NULL,
    created_at TIMESTAMP NOT NULL
);
CREATE INDEX bookmarks_by_owner ON bookmarks (owner);
CREATE INDEX bookmarks_by_room ON bookmarks (room);
