-- +goose Up

-- The Postgres schema gives the reasons.

ALTER TABLE partitions RENAME TO partition_cursors;
