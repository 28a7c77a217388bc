-- +goose Up

-- The Postgres schema gives the reasons.

ALTER TABLE partitions RENAME TO partition_cursors;

DELETE FROM subtotals;
ALTER TABLE subtotals RENAME TO rollups;

CREATE TABLE upgrades (
    format integer NOT NULL PRIMARY KEY,
    at     integer NOT NULL
);
INSERT INTO upgrades SELECT 3, at FROM partition_cursors ORDER BY at DESC LIMIT 1;

CREATE TABLE locks (
    locked_before integer NOT NULL PRIMARY KEY,
    enforced_at   integer,
    actor         text
);

ALTER TABLE outbox RENAME TO old_outbox;
CREATE TABLE outbox (
    id         text NOT NULL,
    at         text NOT NULL,
    due_at     text,
    attempts   integer NOT NULL DEFAULT 0,
    body       text NOT NULL,
    receiver   text NOT NULL DEFAULT '',
    type       text NOT NULL DEFAULT '',
    account    text NOT NULL DEFAULT '',
    in_episode integer NOT NULL DEFAULT 0,
    since      text,
    failure    text NOT NULL DEFAULT '',
    CONSTRAINT outbox_by_id PRIMARY KEY (id, receiver)
) STRICT;
INSERT INTO outbox (id, at, due_at, attempts, body) SELECT id, at, due_at, attempts, body FROM old_outbox;
DROP TABLE old_outbox;
CREATE INDEX outbox_due ON outbox (due_at);
CREATE INDEX outbox_due_by_receiver ON outbox (receiver, due_at);
CREATE INDEX outbox_by_time ON outbox (at, id, receiver) WHERE receiver <> '';
