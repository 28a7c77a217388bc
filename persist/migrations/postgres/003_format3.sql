-- +goose Up

-- No history is rewritten, so this takes as long for a billion entries as for ten.
SET LOCAL statement_timeout = 0;
SET LOCAL lock_timeout = '10s';
