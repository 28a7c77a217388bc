-- +goose Up

-- The Postgres schema gives the reasons.

ALTER TABLE partitions RENAME TO partition_cursors;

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
