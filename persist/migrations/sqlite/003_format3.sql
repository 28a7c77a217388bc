-- +goose Up

-- The Postgres schema gives the reasons.

SELECT 1;
